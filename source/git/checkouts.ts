// Which work trees an event reached, and which commit was checked out in each.
import type {Damage, ProviderContext, Reach} from '../files/provider.ts';
import type {Repository} from '../sources/collection.ts';
import {globBase, isGlob, shellGlob} from '../util/globs.ts';
import {partitionPoint} from '../util/lists.ts';
import {asPath, boundsBelow, isEitherWithin, isWithin, joinPath, relativeTo, type Path} from '../util/paths.ts';
import {currentHead} from './git-directory.ts';
import {repositoryOf} from './ref-moves/moves.ts';

export type Checkout = {
  damage: Damage;
  repository: Repository;
  /** Absent before the first commit. */
  commit?: string;
  /**
   * Where the work tree's own git directory went with it: the repository that stands in, and why it may be out of date.
   * `isMain`: the work tree was linked to it, so it also holds what was staged there.
   */
  standIn?: {name: string; doubt?: string; isMain?: boolean};
};

/** What an event reached in these ways, or in any. */
export const targetsOf = ({reaches}: Damage, ...hows: Array<Reach['how']>) =>
  reaches.filter(({how}) => hows.length === 0 || hows.includes(how)).map(({path}) => path);

export function checkoutsOf(damage: Damage, {trees, collection: {repositories}}: ProviderContext): Checkout[] {
  const {event, commands} = damage;
  const targets = targetsOf(damage);
  const holding = new Set([...targets, ...commands.flatMap(({folder}) => folder ?? [])].map(path => trees.containing(path)));
  // A reflog's clock has whole seconds, so by time alone the event's own move may seem to come before it.
  const move = trees.movesOf(damage).find(({verb}) => verb === 'reset' || verb === 'checkout');
  if (event.kind === 'ref') holding.add(repositoryOf(event));
  return repositories.filter(({name}) => holding.has(name) || targets.some(target => isWithin(name, target))).map(repository => {
    const commit = (move && repositoryOf(move.entries[0]) === repository.name ? move.entries[0].from : undefined)
      ?? trees.headAt(repository.name, event.time) ?? currentHead(repository);
    return {damage, repository, commit};
  });
}

/** Paths and patterns as the folders or files to ask git about, relative to a work tree. */
export const pathsBelow = (top: Path, targets: readonly Path[]) => [...new Set(targets)]
  .map(target => (isGlob(target) ? globBase(target) : target))
  .filter(path => isEitherWithin(path, top))
  .map(path => relativeTo(path, top) ?? '');

/** Files by their full path, to be picked from again and again. */
export function fileTable<File>(files: Iterable<readonly [Path, File]>) {
  const byPath = new Map(files);
  const paths = [...byPath.keys()].sort();
  const below = (folder: Path) => paths.slice(...boundsBelow(folder).map(bound => partitionPoint(paths, path => path < bound)));

  function named(target: Path) {
    const literal = byPath.has(target) ? [target] : below(target);
    if (literal.length > 0 || !isGlob(target)) return literal;
    const fits = shellGlob(target);
    return below(globBase(target)).filter(path => fits(path));
  }

  return {
    get: (path: Path) => byPath.get(path),
    /** The files at or below any of these paths or patterns. */
    among: (targets: readonly Path[]) => [...new Set(targets.flatMap(target => named(target)))].map(path => [path, byPath.get(path)!] as const),
  };
}

export type FileTable<File> = ReturnType<typeof fileTable<File>>;

/** The full path of a name that git gives. */
export const inWorkTree = ({name, spell = asPath}: Repository, path: string) => spell(joinPath(name, path));

/** A listing of git's. */
export const tableBelow = <File extends {path: string}>(repository: Repository, files: readonly File[]) =>
  fileTable(files.map(({path, ...file}) => [inWorkTree(repository, path), file] as const));
