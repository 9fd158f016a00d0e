// Expands what is at stake on the disk: folders and patterns to files, without what is routine.
import {existsSync, lstatSync, opendirSync, realpathSync, statSync, type Dirent} from 'node:fs';
import {homedir} from 'node:os';
import {basename, dirname, isAbsolute, join, relative} from 'node:path';
import {isPrecious, isRoutine} from '../../detect/path-classes.ts';
import type {Reach} from '../../files/provider.ts';
import {isInside, nearestExisting, partialPath} from '../../runtime/files.ts';
import {errorCode, quietly} from '../../util/error.ts';
import {isGlob, searchGlob} from '../../util/globs.ts';
import {oncePerKey} from '../../util/once.ts';
import {asPath, isSharedFolder, namesOf} from '../../util/paths.ts';
import {stampOf, type CopyList, type Gathered, type Omission} from './list.ts';
import {askStandings, workTreeOf, type Standings} from './standings.ts';

export type Stake = {
  /** A file, a folder or a pattern. It may hold a variable. */
  path: string;
  how?: Reach['how'];
  /** A shell has expanded it, so it holds no pattern and no variable. */
  isName?: boolean;
  /** It reaches what a link leads to, as a write does. A deletion takes only the link. */
  isThroughLink?: boolean;
  /** It does nothing to a folder. */
  isShallow?: boolean;
  /** It changes only some of the files in a folder, as a formatter does. */
  isSweep?: boolean;
  /** Otherwise the ignored files in a folder are left, but for such as `.env`. */
  takesIgnored?: boolean;
  /** It only takes names away, and writes nothing. */
  isUnlinked?: boolean;
};

export type Bounds = {files: number; until: number; gitTime: number; store: string};

/** `base` is on the disk. For a pattern it is the folder to search, and `fits` tests a path in it. */
type Placed = Stake & {base: string; fits?: (path: string) => boolean};
type Tree = {top: string; standings?: Standings};
type Entry = Pick<Dirent, 'isFile' | 'isDirectory'>;

const mostOmissions = 200;

const isThere = (path: string) => quietly(() => lstatSync(path, {throwIfNoEntry: false})) !== undefined;

/** A whole home is never swept on a guess. */
const isTooWide = (folder: string) => isInside(homedir(), folder) || isSharedFolder(asPath(folder));

const isOfKernel = (folder: string) => /^\/(?:proc|sys|dev)$/.test(folder);

class Gathering {
  readonly found = new Map<string, Gathered>();
  readonly omitted = new Map<string, Omission>();
  private toKeep = 0;
  private readonly projects: string[];
  private readonly stakes: Placed[];

  constructor(given: Stake[], private readonly cwd: string, private readonly bounds: Bounds) {
    this.projects = [cwd, this.topOf(cwd) ?? [], homedir()].flat().filter(folder => !isSharedFolder(asPath(folder)));
    this.stakes = given.flatMap(stake => this.placed(stake));
  }

  /** Named files and edits come first, so that a large folder beside them cannot use up the budget. */
  run() {
    const folders: Array<[Placed, Tree | undefined]> = [];
    for (const stake of this.stakes) {
      const {base, fits, isShallow, isThroughLink} = stake;
      if (this.isStopped(base)) continue;
      this.attempt(base, () => {
        const entry = isThroughLink || fits ? statSync(base) : lstatSync(base);
        if (!entry.isDirectory()) return this.take(base, entry, {...stake, takesIgnored: true, isSweep: false}, this.treeAt(this.topOf(dirname(base))));
        if (isShallow && !fits) return;
        const tree = this.treeAt(this.topOf(base));
        const edited = (tree?.standings?.dirty ?? []).map(path => join(tree!.top, path)).filter(path => fits?.(path) ?? isInside(path, base));
        for (const path of edited.slice(0, this.bounds.files)) this.attempt(path, () => this.take(path, lstatSync(path), stake, tree));
        folders.push([stake, tree]);
      });
    }

    for (const [stake, tree] of folders) this.walk(stake, tree);
  }

  /** As far as a path is on the disk it is taken as it is, since a folder's name may hold a bracket or a dollar. */
  private placed(stake: Stake): Placed[] {
    const {path, isName, isSweep} = stake;
    if (isThere(path)) return isSweep && isTooWide(path) ? [] : [{...stake, base: path}];
    if (isName) return [];
    const base = isAbsolute(path) ? nearestExisting(path) : this.cwd;
    const below = (inner: string) => asPath(join('/', inner.slice(base.length)));
    if (!isAbsolute(path) || /\$[\w({@*]/.test(below(path))) {
      if (this.isRoutine(path)) return [];
      this.omit(path, 'unresolved');
      // A variable may stand for anything in the folder before it.
      return this.placed({path: base, how: stake.how, isSweep: true, isName: true});
    }

    if (!isGlob(below(path))) return [];
    const fits = searchGlob(below(path));
    return [{...stake, base, fits: inner => isInside(inner, base) && fits(below(inner))}];
  }

  /** The top of a folder's work tree, spelt as the folder is. */
  private readonly topOf = oncePerKey((folder: string) => {
    const root = workTreeOf(folder)?.root;
    for (let top = folder; root !== undefined && top !== '/'; top = dirname(top)) if (existsSync(top) && realpathSync(top) === root) return top;
    return undefined;
  });

  /** Git holds nothing if the call takes the repository too. */
  private readonly treeAt = oncePerKey((top: string | undefined): Tree | undefined => {
    const workTree = top === undefined ? undefined : workTreeOf(top);
    if (top === undefined || !workTree) return undefined;
    const objects = join(workTree.repository, 'objects').replace(workTree.root, () => top);
    const takesObjects = ({how, isShallow, isSweep, base, fits}: Placed) =>
      how === 'deleted' && !isShallow && !isSweep && (fits?.(objects) ?? isInside(objects, base));
    if (this.stakes.some(takesObjects)) return {top};
    const paths = this.stakes.flatMap(({base}) => (isInside(top, base) ? '' : isInside(base, top) ? relative(top, base) : []));
    return {top, standings: askStandings(workTree, paths, partialPath(this.bounds.store), this.bounds.gitTime)};
  });

  /** A project may lie in a temporary folder, so a path is judged from the project down. */
  private isRoutine(path: string) {
    if (isInside(this.cwd, path)) return false;
    const project = this.projects.find(folder => isInside(path, folder));
    return isRoutine(project === undefined ? path : path.slice(project.length + 1));
  }

  private omit(path: string, why: Omission) {
    if (this.omitted.size < mostOmissions || why === 'time' || why === 'count') this.omitted.set(path, why);
  }

  private isStopped(path: string) {
    const why = this.toKeep >= this.bounds.files ? 'count' : performance.now() > this.bounds.until ? 'time' : undefined;
    if (why && this.omitted.size < 2 * mostOmissions) this.omit(path, why);
    return why !== undefined;
  }

  private attempt(path: string, look: () => void) {
    try {
      look();
    } catch (error) {
      // A name that is not UTF-8 cannot be found again.
      if (errorCode(error) !== 'ENOENT' || path.includes('\uFFFD')) this.omit(path, 'unreadable');
    }
  }

  /** Breadth first, and an entry at a time, so that a folder of any size can be left when the budget ends. */
  private walk(stake: Placed, outer: Tree | undefined) {
    const {base, fits} = stake;
    const depth = stake.path.includes('**') ? Infinity : namesOf(stake.path).length;
    const folders = [{folder: base, tree: outer}];
    const repositories: typeof folders = [];
    const mayEnter = (path: string) => (fits?.(path) ?? true ? !stake.isShallow || depth === Infinity : namesOf(path).length < depth);

    for (const queue of [folders, repositories]) {
      for (const {folder, tree: around} of queue) {
        if (this.isStopped(base)) return;
        const tree = folder !== base && existsSync(`${folder}/.git`) ? this.treeAt(folder) : around;
        if (folder === this.bounds.store || isOfKernel(folder) || (!stake.takesIgnored && this.standingOf(folder, tree) === 'ignored')) continue;
        if (queue === folders && this.isRoutine(folder)) {
          this.omit(folder, 'routine');
          continue;
        }

        this.attempt(folder, () => {
          const entries = opendirSync(folder, {bufferSize: 512});
          try {
            for (let entry; (entry = entries.readSync()) && !this.isStopped(base);) {
              const path = join(folder, entry.name);
              if (!entry.isDirectory()) {
                if (fits?.(path) ?? true) this.attempt(path, () => this.take(path, entry!, stake, tree));
              } else if (entry.name === '.git') {
                if (stake.how === 'deleted' && !stake.isShallow && !tree?.standings && mayEnter(path)) repositories.push({folder: path, tree: undefined});
              } else if (mayEnter(path)) queue.push({folder: path, tree});
            }
          } finally {
            entries.closeSync();
          }
        });
      }
    }
  }

  private standingOf(path: string, tree: Tree | undefined) {
    return tree?.standings?.of(path.slice(tree.top.length + 1));
  }

  private take(path: string, entry: Entry, {how, isSweep, takesIgnored, isThroughLink, isUnlinked = false}: Stake, tree: Tree | undefined) {
    const known = this.found.get(path);
    if (known) {
      known.isUnlinked &&= isUnlinked;
      // Of a reset and a clean in one command, each has its own files.
      if (!known.file.how || (how && known.file.how === 'discarded' && known.file.standing !== 'dirty')) known.file.how = how;
      return;
    }

    if (!entry.isFile()) return this.omit(path, 'special');
    // Git holds a link, and not what it leads to.
    const standing = isThroughLink && lstatSync(path).isSymbolicLink() ? undefined : this.standingOf(path, tree);
    if (standing === 'dirty' && how === 'cleaned') return;
    if (standing === 'ignored' && !takesIgnored && !isPrecious(basename(path))) return;
    if (standing === 'clean' && (isSweep || !/^(?:deleted|overwritten)$/.test(how ?? '') || this.found.size - this.toKeep >= this.bounds.files)) return;
    if (standing !== 'clean' && standing !== 'dirty' && this.isRoutine(path)) return this.omit(path, 'routine');
    const stats = statSync(path);
    const held = standing === 'clean' ? {blob: tree!.standings!.blobOf(path.slice(tree!.top.length + 1)), omitted: 'git' as const} : undefined;
    if (!held) this.toKeep++;
    this.found.set(path, {file: {path, how, standing, size: stats.size, mode: stats.mode & 0o777, stamp: stampOf(stats), ...held}, isUnlinked});
  }
}

export function gather(stakes: Stake[], cwd: string, bounds: Bounds): {found: Gathered[]; omitted: CopyList['omitted']} {
  const gathering = new Gathering(stakes, cwd, bounds);
  gathering.run();
  return {found: [...gathering.found.values()], omitted: Array.from(gathering.omitted, ([path, why]) => ({path, why}))};
}
