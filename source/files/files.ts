// The model of files: the questions that can be put to all that was observed and copied.
import {agents} from '../agents/index.ts';
import type {FileState} from '../model/loss.ts';
import {globBase, isGlob, namedBy, patternsFitting} from '../util/globs.ts';
import {concatMap, groupBy} from '../util/lists.ts';
import {once, oncePerKey} from '../util/once.ts';
import {asPath, baseName, folderOf, foldersAbove, isEitherWithin, isWithin, joinPath, type Path} from '../util/paths.ts';
import type {FileHistory} from './log/file-history.ts';
import type {Logs} from './log/observations.ts';
import {createObserver} from './log/observer.ts';
import {stateAt, type PathState} from './path-state.ts';
import {instant, justBefore, type Damage, type Observation, type Provider, type ProviderContext, type Standing} from './provider.ts';
import {providers} from './providers.ts';

/** Each answer is for the moment just before a position, on that event's host. Undefined means that the evidence does not say. */
export type Files = {
  /** What was observed around a position of a path, the folders above it and the patterns that fit it. Oldest first. */
  observed(path: Path, position: number): readonly Observation[];
  stateAt(path: Path, position: number): Readonly<PathState>;
  /** Every path at or below a path or pattern of which something is known, whether or not it was there. */
  pathsAt(target: Path, position: number): Path[];
  /** Those of them that were there. */
  presentAt(target: Path, position: number): Path[];
  /** Those that were there, and were files. */
  filesAt(target: Path, position: number): Path[];
  /** Was it uncommitted? */
  standingAt(path: Path, position: number): Standing | undefined;
  /** The position of the call that made it, or made a folder above it. */
  madeBy(path: Path, position: number): number | undefined;
  /** Where else the same version was kept, in words: a commit, or a copy that a command made. */
  otherCopy(path: Path, position: number): string | undefined;
  /** Its newest version in the logs. With no position, at the end of the evidence. */
  contentAt(path: Path, position?: number): FileState;
};

const dotFolders = new Set(['.git', '.github', '.idea', '.venv', '.vscode', ...agents.map(({home}) => home.folder)]);

/** A plain listing does not say which names are folders. */
export const looksLikeFile = (path: Path) => /\.|^[A-Z]+$|file$/.test(baseName(path)) && !dotFolders.has(baseName(path));

const mostCarried = 5000;
const mostPathsKept = 2000;
const mostStatesKept = 20_000;
const mostViewsAtOnePosition = 16;

const baseOf = (path: Path) => (isGlob(path) ? globBase(path) : path);
const byMoment = (a: Observation, b: Observation) => a.moment - b.moment;

/** It reads nothing until it is asked. `fromHost` is what the providers observed. */
export function createFiles(logs: Logs, history: FileHistory, fromHost: readonly Observation[] = []): Files {
  const {timeline} = logs;
  const observer = createObserver(logs);
  const ofHost = groupBy(fromHost, ({path}) => path);
  const named = once(() => [...new Set([...timeline.paths(), ...ofHost.keys()])].sort());
  const namedAt = oncePerKey((target: Path) => namedBy(target)(named()), 100);

  function openView(folders: readonly Path[], position: number) {
    const logged = observer(folders, position);
    const own = oncePerKey((path: Path) => logged.of(path).concat(ofHost.get(path) ?? []));
    const known = (target: Path) => [...namedAt(target), ...logged.pathsAt(target)];
    const patternsOver = patternsFitting(logged.patterns);

    /** Of a folder and those above it, outermost first. */
    const downTo: (folder: Path | undefined) => Observation[] = oncePerKey(folder => (folder === undefined ? [] : above(folder).concat(own(folder))));
    const above = (path: Path) => downTo(folderOf(path));

    /** What one move or copy brought, with the path that each had. */
    const carried = oncePerKey(({path, to, moment, pathOf, isByGit}: Observation): Observation[] => {
      const earlier = groupBy(arrivals(path, moment), each => each.path);
      const before = (each: Path) => stateAt(each, [...above(each), ...own(each), ...earlier.get(each) ?? []].sort(byMoment), moment - instant);
      return [...new Set([...known(path), ...namedBy(path)([...earlier.keys()].sort())])].slice(0, mostCarried)
        .filter(each => !isGlob(each) && before(each).exists).map(source => ({
          path: pathOf?.(source) ?? (isGlob(path) ? joinPath(globBase(to!), source.slice(globBase(path).length + 1)) : asPath(to! + source.slice(path.length))),
          says: isByGit && before(source).standing === 'dirty' ? 'dirty' : 'exists',
          source,
          moment,
        }));
    });
    const arrivals = (target: Path, until: number) => logged.transfers
      .filter(({to, moment}) => moment < until && isEitherWithin(baseOf(to!), baseOf(target))).flatMap(transfer => carried(transfer));
    const arrived = oncePerKey((folder: Path) => groupBy(arrivals(folder, position), ({path}) => path), 100);

    const observed = oncePerKey((path: Path) =>
      above(path).concat(concatMap(patternsOver(path), own), own(path), arrived(folderOf(path) ?? path).get(path) ?? []).sort(byMoment), mostPathsKept);
    const stateOf = oncePerKey((path: Path) => stateAt(path, observed(path), justBefore(position)), mostStatesKept);
    const pathsAt = (target: Path) => [...new Set([...known(target), ...namedBy(target)([...arrived(target).keys()].sort())])].sort();

    /** A folder that is emptied again and again has held many files, and only those named since it last went need looking into. */
    const presentAt = oncePerKey((target: Path) => {
      const emptied = own(target).findLast(({says, moment}) => says === 'absent' && moment < justBefore(position))?.moment ?? -1;
      const shown = new Set([...logged.pathsAt(target), ...arrived(target).keys()]);
      const mayBeThere = (path: Path) => shown.has(path) || ofHost.has(path) || timeline.touching(path).some(each => each > emptied - 1 && each <= position);
      return pathsAt(target).filter(path => mayBeThere(path) && stateOf(path).exists);
    }, 100);
    return {observed, stateOf, pathsAt, presentAt};
  }

  /** By position, and then by folders joined with NUL: the deletion of a home reaches into many. */
  const views = oncePerKey((position: number) =>
    oncePerKey((joined: string) => openView(joined.split('\0').map(folder => asPath(folder)), position), mostViewsAtOnePosition), 4);

  /** Commands in the event's own folder are read in any case, and those in the path's if that lies elsewhere. */
  function viewOf(path: Path, position: number) {
    const {cwd} = timeline.outline(Math.min(position, timeline.length - 1));
    const elsewhere = cwd && isEitherWithin(cwd, path) ? [] : [logs.trees.containing(path) ?? foldersAbove(path).slice(-4)[0] ?? path];
    return views(position)([...cwd ? [cwd] : [], ...elsewhere].join('\0'));
  }

  const files: Files = {
    observed: (path, position) => viewOf(path, position).observed(path),
    stateAt: (path, position) => viewOf(path, position).stateOf(path),
    pathsAt: (target, position) => viewOf(target, position).pathsAt(target),
    presentAt: (target, position) => viewOf(target, position).presentAt(target),
    filesAt(target, position) {
      const there = files.presentAt(target, position).map(path => ({path, ...files.stateAt(path, position)}));
      const folders = new Set(there.flatMap(({path}) => foldersAbove(path)));
      const isFile = ({path, isFolder, standingAt, madeAt}: (typeof there)[number]) =>
        (isFolder === undefined ? !isGlob(path) && (looksLikeFile(path) || (standingAt ?? madeAt) === files.stateAt(path, position).seenAt) : !isFolder);
      return there.filter(each => !folders.has(each.path) && isFile(each)).map(({path}) => path);
    },
    standingAt: (path, position) => files.stateAt(path, position).standing,
    madeBy(path, position) {
      const {madeAt} = files.stateAt(path, position);
      // `mkdir -p` also succeeds on a folder that is there.
      const wasThere = (each: Path) => stateAt(each, files.observed(each, position), madeAt! - instant).exists;
      return madeAt === undefined || files.pathsAt(path, position).some(each => wasThere(each)) ? undefined : Math.round(madeAt);
    },
    otherCopy(path, position) {
      const {standing, isTracked} = files.stateAt(path, position);
      if (standing === 'clean' && isTracked) return 'a commit';
      const last = files.observed(path, position).findLast(({says, moment}) => moment < position && /^(?:copied|changed|made)$/.test(says));
      return last?.says === 'copied' && !isWithin(last.to!, path) && files.stateAt(last.to!, position).exists !== false ? last.to : undefined;
    },
    contentAt: (path, position) => history.at(path, position),
  };
  return files;
}

/** The model with what the host knows of these events, and the providers that were asked. */
export async function openFiles(context: ProviderContext, history: FileHistory, damage: readonly Damage[]) {
  const opened: Provider[] = providers.map(open => open(context));
  const fromHost = (await Promise.all(opened.map(async provider => (await provider.observe?.(damage)) ?? []))).flat();
  return {...createFiles(context, history, fromHost), providers: opened, fromHost};
}
