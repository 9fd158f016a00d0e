import picomatch from 'picomatch';
import type {Case, Recovery} from '../case/case.ts';
import type {LostFile} from '../model/loss.ts';
import {usageError} from '../util/error.ts';
import {groupBy} from '../util/lists.ts';
import {folded, systemOf, unmounted, type PathSystem} from '../util/path-systems.ts';
import {asPath, isAbsolutePath, isWithin, resolvePath, type Path} from '../util/paths.ts';

/** `saved` is what `savedFiles` gave for the same choice. */
type Choice = {at?: string; patterns: readonly string[]; saved?: readonly LostFile[]};

// Each one multiplies the backtracking of the expression that a pattern becomes.
const mostStars = 5;

/** A pattern that does not start at the root may start in any folder. A folder's name stands for all that is in it. */
function matcher(given: string, paths: readonly Path[], system: PathSystem) {
  const fold = (path: string) => asPath(system.name === 'posix' ? path : folded(path));
  const pattern = fold(resolvePath(given, {system}));
  if ((pattern.match(/\*+/g)?.length ?? 0) > mostStars) {
    throw usageError(`--path ${given} has more than ${mostStars} wildcards.`, 'Give a simpler pattern, or repeat --path.');
  }

  function withLiteral(signs: RegExp) {
    const glob = pattern.replace(signs, sign => (sign.length > 1 ? sign : `\\${sign}`));
    const anywhere = isAbsolutePath(pattern) ? [glob] : [glob, `/**/${glob}`, `**/${glob}`];
    const fits = picomatch([...anywhere, ...anywhere.map(each => `${each}/**`)], {dot: true, nonegate: true, noextglob: true});
    return (path: Path) => isWithin(fold(path), pattern) || fold(path).endsWith(`/${pattern}`) || fits(fold(path));
  }

  // `(shop)`, `[id]` and `{$slug}` are names of folders. Brackets and braces are a choice only where nothing has that name.
  const readings = [/\\.|[()|+@!^$[\]{}]/g, /\\.|[()|+@$[\]]/g, /\\.|[()|+@$]/g].map(signs => withLiteral(signs));
  return readings.find(fits => paths.some(path => fits(path))) ?? readings[0]!;
}

export function matching(known: readonly Path[], patterns: readonly string[]) {
  return [...groupBy(known, path => systemOf(unmounted(path)))].flatMap(([system, own]) => {
    const matchers = patterns.map(pattern => matcher(pattern, own.map(path => asPath(unmounted(path))), system));
    return own.filter(path => matchers.length === 0 || matchers.some(fits => fits(asPath(unmounted(path)))));
  });
}

function positionOf({timeline}: Pick<Case, 'timeline'>, at: string) {
  const position = timeline.positionOf(at.trim().toUpperCase());
  if (position !== undefined) return position;
  throw usageError(`--at ${at} is no event of this evidence.`, 'Give the id of an event, as `depose-tui export --format jsonl` lists them.');
}

/** What an agent's checkpoint adds to the logs, for a moment. */
export const savedFiles = async (opened: Pick<Case, 'timeline'>, recovery: Recovery, {at, patterns}: Choice) =>
  (at === undefined ? [] : recovery.checkpointed(positionOf(opened, at), paths => matching(paths, patterns)));

/** The lost files, or with a moment or patterns, any files that the evidence holds. */
export function pickFiles({timeline}: Pick<Case, 'timeline'>, recovery: Recovery, {at, patterns, saved = []}: Choice): LostFile[] {
  if (at === undefined && patterns.length === 0) return recovery.files;
  const position = at === undefined ? undefined : positionOf({timeline}, at);
  if (recovery.byHost) {
    // Hosts' clocks differ, so a moment is one on its own host only.
    return recovery.byHost.filter(({host}) => position === undefined || host === timeline.hostAt(position))
      .flatMap(each => pickFiles(each, each.recovery, {at, patterns, saved}).map(file => ({...file, host: each.host ?? null})));
  }

  const lost = new Map(recovery.files.map(file => [file.path, file]));
  const checkpointed = new Map(saved.map(file => [file.path, file]));
  const paths = matching([...new Set([...lost.keys(), ...checkpointed.keys(), ...timeline.paths()])], patterns);
  return paths.sort().flatMap(path => {
    if (checkpointed.has(path)) return [checkpointed.get(path)!];
    const file = lost.get(path);
    const lostAt = file?.event === undefined ? undefined : timeline.positionOf(file.event);
    if (file && position === undefined) return [file];
    const state = () => recovery.fileAt(path, position);
    return (position !== undefined && lostAt === position) || state().grade !== 'none' ? [{path, state}] : [];
  });
}
