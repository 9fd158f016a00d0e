// The files that an event took: what it reached, expanded against what was known to be there and to be uncommitted.
import {isRoutine} from '../detect/path-classes.ts';
import {keepsStaged} from '../files/discards.ts';
import type {Files} from '../files/files.ts';
import {isUntouchedSince} from '../files/now.ts';
import type {PathState} from '../files/path-state.ts';
import {isWrite, justBefore, type Observation, type ProviderContext, type Reach} from '../files/provider.ts';
import type {TakenFile} from '../model/loss.ts';
import {globBase, isGlob} from '../util/globs.ts';
import {groupBy} from '../util/lists.ts';
import {baseName, folderOf, foldersAbove, hasVariable, inFolder, isWithin, namesOf, relativeTo, resolvePath, type Path} from '../util/paths.ts';
import {day, minute} from '../util/time.ts';
import type {Harm} from './damage.ts';
import {windowOf} from './losses.ts';

/** `versionAt` is the position before which the lost version stood. `intact` is what the command named and did not take. */
export type Taken = TakenFile & {harm: Harm; versionAt: number; isAside?: boolean};
/** `unopened` are names in a deleted folder that may be files or folders. */
export type Taking = {taken: Taken[]; unopened: Array<{path: Path; within: Path}>; intact: Set<Path>; doubts: string[]};

/** For this long, a status still says which files have edits. */
const statusLasts = 30 * minute;

/** In a longer call, a person may have saved the file. */
const briefCall = 10_000;

/** All that a name with variables can have stood for: they may be empty, or hold any number of folders. */
function widest(target: Path, cwd: Path | undefined) {
  const names = namesOf(target);
  const first = names.findIndex(name => name.includes('$'));
  const end = names.slice(names.findLastIndex(name => /[$)}]/.test(name)) + 1);
  return resolvePath([...names.slice(0, first), '**', ...end].join('/'), {cwd});
}

const isOutsideGit = ({standing}: PathState) => standing === 'untracked' || standing === 'ignored';

/** Ask in the order of events: a file that was lost is not lost again until the evidence shows it again. */
export function createTaker({timeline, trees, hostFiles}: ProviderContext, files: Files, fromHost: readonly Observation[]) {
  const lostAt = new Map<Path, number>();
  const trackedAt = new Set(fromHost.filter(({says}) => says === 'tracked').map(({moment}) => moment));
  const droppedAt = groupBy(fromHost, ({says, moment}) => (says === 'dropped' ? Math.round(moment) : undefined));

  return (harm: Harm): Taking => {
    const {event, commands, spared} = harm;
    // A line of history with no time may have run after anything that is known.
    const position = event.time === undefined && event.agent === 'shell' ? timeline.length : event.position;
    const disk = hostFiles.diskOf(event.host);
    const stateOf = (path: Path) => files.stateAt(path, position);
    const ageOf = (moment: number) => (event.time ?? 0) - (timeline.entry(Math.min(Math.round(moment), event.position)).time ?? 0);
    const isNew = (path: Path, since = stateOf(path).seenAt) => (since ?? -1) > (lostAt.get(path) ?? -2);
    const isRebuilt = (path: Path, target: Path) =>
      isRoutine(relativeTo(path, isGlob(target) ? globBase(target) : target) ?? '') && !stateOf(path).isTracked && stateOf(path).standing !== 'dirty';
    const filesAt = (target: Path) => files.filesAt(target, position).filter(path => isNew(path) && !isRebuilt(path, target));
    const isObserved = (path: Path) => harm.items.some(item => item.path === path && item.effect === 'observed');
    const doubts = new Set<string>();
    const unopened: Taking['unopened'] = [];

    /** What was next observed of a path, once the event had run. */
    const nextOf = (path: Path) => files.observed(path, position).filter(({moment}) => moment > justBefore(position));

    function isGoneAfterwards(path: Path) {
      const isLeftOut = ({says, names, path: folder}: Observation) =>
        says === 'listed' && folderOf(path) === folder && !names?.includes(baseName(path)) && !baseName(path).startsWith('.');
      const next = nextOf(path).find(each => each.path === path || isLeftOut(each));
      const isUnexplained = () => nextOf(path).every(({says}) => says !== 'absent' && says !== 'moved');
      if (next) return isLeftOut(next) || (next.says === 'absent' && Math.round(next.moment) === position);
      return disk.at(path)?.type === 'absent' && isUnexplained();
    }

    function isIntact(path: Path, how: Reach['how']) {
      const isUntouched = how !== 'overwritten' && isUntouchedSince(disk, path, event.time);
      if (!isUntouched && (event.outcome !== 'failed' || how === 'overwritten' || how === 'discarded')) return false;
      const next = nextOf(path).filter(each => each.path === path && each.says !== 'tracked');
      // A move keeps a file's time.
      return isUntouched ? !next.some(each => isWrite(each)) : next[0]?.says === 'exists';
    }

    function isListedInFull(folder: Path, found: readonly Path[]) {
      const paths = files.presentAt(folder, position);
      const isListed = (path: Path) => files.observed(path, position).some(each => each.path === path && each.says === 'listed' && each.moment < position);
      const known = new Set(found);
      return isListed(folder) && paths.every(path => known.has(path) || isListed(path));
    }

    function deleted(target: Path) {
      if (hasVariable(target)) {
        doubts.add(`What ${target} stood for is not recorded.`);
        return filesAt(widest(target, event.cwd)).filter(path => ageOf(stateOf(path).seenAt ?? position) < day && isGoneAfterwards(path));
      }

      const found = filesAt(target);
      const {isFolder, exists, movedTo} = stateOf(target);
      const isNamedFile = [harm.items, harm.expanded].some(items => items.some(({path, kind}) => path === target && kind === 'file'))
        && !isFolder && !isGlob(target);
      // `rm -f` succeeds on what is already gone, and a shim may report a step of a command that was counted.
      const isGone = (exists === false && movedTo) || (!isNew(target) && (event.kind === 'capture' || /\brm\s+-\w*f/.test(event.text)));
      if (found.includes(target) || (isNamedFile && found.length === 0)) return isGone ? [] : [target];
      const folder = isGlob(target) ? globBase(target) : target;
      if ((exists !== false || isGlob(target)) && stateOf(folder).exists !== false && !isListedInFull(folder, isGlob(target) ? filesAt(folder) : found)) doubts.add(`Nothing shows all that ${target} held.`);
      const told = new Set([target, ...found, ...found.flatMap(path => foldersAbove(path))]);
      const isUnopened = (path: Path) => !told.has(path) && !isGlob(path) && stateOf(path).isFolder === undefined && isNew(path)
        && !isRebuilt(path, target) && (disk.at(path)?.type ?? 'absent') === 'absent';
      if (!isGlob(target)) unopened.push(...files.presentAt(target, position).filter(path => isUnopened(path)).map(path => ({path, within: target})));
      return found;
    }

    function noteUnlessStatusOf(target: Path, what: string) {
      const isFresh = ({says, moment, path}: Observation) =>
        moment < position && (says === 'clean' || path === target) && /^(?:clean|dirty|untracked)$/.test(says) && ageOf(moment) < statusLasts;
      if (!files.observed(target, position).some(each => isFresh(each))) doubts.add(`No git status just before shows ${what} in ${target}.`);
    }

    function cleaned(target: Path) {
      if (isObserved(target)) return deleted(target).filter(path => !stateOf(path).isTracked || isOutsideGit(stateOf(path)));
      noteUnlessStatusOf(target, 'the untracked files');
      const takesIgnored = commands.some(({options}) => options.some(option => /^-[a-z]*x/i.test(option)));
      const isSwept = (path: Path) => stateOf(path).standing === 'untracked' || (takesIgnored && stateOf(path).standing === 'ignored');
      const found = filesAt(target).filter(path => isSwept(path) || (!stateOf(path).isTracked && isGoneAfterwards(path)));
      // A status names an untracked folder, and not the files in it.
      const unlisted = files.presentAt(target, position)
        .find(path => stateOf(path).isFolder && isSwept(path) && !isRebuilt(path, target) && !isListedInFull(path, found));
      if (unlisted) doubts.add(`Nothing shows all that ${unlisted} held.`);
      return found;
    }

    function hadEdits(path: Path) {
      const {standing, standingAt = 0, isStaged, isTracked} = stateOf(path);
      if (standing !== 'dirty' || !isNew(path, standingAt)) return false;
      if (isStaged && commands.length > 0 && commands.every(command => keepsStaged(command))) return false;
      if (!isTracked && !isStaged && trackedAt.has(justBefore(event.position))) return false;
      // With no reflog, a person's commits between two sessions leave no trace.
      return timeline.outline(Math.round(standingAt)).session === event.session || ageOf(standingAt) < day || trees.containing(path) !== undefined;
    }

    /** Forced to another commit, git writes that commit's files over untracked ones of the same name. */
    function wasInTheWay(path: Path) {
      const {isTracked, standing} = stateOf(path);
      if (isTracked || standing === 'dirty' || !trackedAt.has(justBefore(event.position)) || !isNew(path)) return false;
      const {from = Infinity, to = 0} = windowOf(timeline, event) ?? {};
      const entry = to - from < briefCall ? disk.at(path) : undefined;
      return entry?.type === 'file' && !isUntouchedSince(disk, path, from) && (entry.modified ?? Infinity) <= to
        && (entry.modified! >= from || !files.observed(path, position).some(({says, moment}) => isWrite({says}) && ageOf(moment) < 2000))
        && !nextOf(path).some(each => each.path === path && /^(?:changed|made|untracked|ignored)$/.test(each.says));
    }

    function discarded(target: Path) {
      noteUnlessStatusOf(target, 'the uncommitted edits');
      const isToOtherCommit = commands.some(({verb, operands: [first = 'HEAD']}) => /^(?:reset|checkout|switch)$/.test(verb)
        && first !== 'HEAD' && resolvePath(first, event) !== target);
      return files.filesAt(target, position).filter(path => hadEdits(path) || (isToOtherCommit && wasInTheWay(path)));
    }

    /** `rm -r link/` and `rm link/*` empty the folder that the link leads to. */
    function throughLink(target: Path) {
      const isEntered = (path: Path) => path !== target || event.text.includes(`${baseName(target)}/`);
      const link = files.observed(target, position).findLast(({says, path, moment}) => says === 'linked' && moment < position && isEntered(path));
      if (!link?.linksTo || disk.at(link.path)?.type === 'folder') return [];
      const real = resolvePath(link.linksTo + target.slice(link.path.length), inFolder(folderOf(link.path), event));
      return filesAt(real).filter(path => isGoneAfterwards(path));
    }

    const overwritten = (target: Path) => (isGlob(target) && !stateOf(target).exists ? filesAt(target) : [target]);
    const expand = {deleted: (target: Path) => [...deleted(target), ...throughLink(target)], cleaned, discarded, overwritten};
    const taken = new Map<Path, Taken>();
    const intact = new Set<Path>();
    for (const {path: target, how} of harm.reaches) {
      for (const path of expand[how](target).filter(each => !spared.has(each) && !taken.has(each))) {
        const within = path === target || how === 'discarded' ? undefined : target;
        if (!isObserved(path) && isIntact(path, how)) intact.add(path);
        else taken.set(path, {path, how, within, harm, position: event.position, versionAt: position});
      }
    }

    /** Where git has no objects to show, the logs may have seen what went into the stash. */
    function stashedFiles() {
      const drop = commands.find(({verb, operands: [action, name = '{0}']}) => verb === 'stash' && /^(?:clear|drop)$/.test(action ?? '') && name.endsWith('{0}'));
      const root = drop?.folder && (trees.containing(drop.folder) ?? drop.folder);
      const stashed = (root ? files.pathsAt(root, position) : []).map(path => ({path, ...stateOf(path)}))
        .filter(({path, stashedAt, isFolder}) => stashedAt !== undefined && !isFolder && isWithin(path, root!) && isNew(path, stashedAt));
      const last = Math.max(...stashed.map(({stashedAt}) => stashedAt!));
      return stashed.filter(({stashedAt}) => drop!.operands[0] === 'clear' || stashedAt === last)
        .map(({path, stashedAt}) => ({path, versionAt: Math.round(stashedAt!)}));
    }

    /** Where git has since pruned the commits that a reset dropped, the logs may have seen what went into them. */
    function prunedFiles() {
      const reset = commands.find(({verb, options, operands}) => verb === 'reset' && options.includes('--hard') && /^HEAD(?:~\d*|\^)$/.test(operands[0] ?? ''));
      const root = reset?.folder && (trees.containing(reset.folder) ?? reset.folder);
      const prunes = (at: number) => at >= event.position && timeline.outline(at).cwd === event.cwd && /\bgit gc\b.*--prune=(?:now|all)/.test(timeline.event(at).text);
      if (!root || event.outcome !== 'completed' || !timeline.flagged().some(at => prunes(at))) return [];
      const commits = files.observed(root, position).filter(({says, moment}) => says === 'committed' && moment < position)
        .slice(-Number(/\d+/.exec(reset.operands[0]!)?.[0] ?? 1)).map(({moment}) => Math.round(moment));
      const wentInto = (path: Path, at: number) => files.stateAt(path, at).standing === 'dirty' && files.stateAt(path, at + 1).standing === 'clean';
      return files.filesAt(root, position).filter(path => !taken.has(path)).flatMap(path => {
        const versionAt = commits.findLast(at => wentInto(path, at));
        return versionAt === undefined ? [] : {path, versionAt};
      });
    }

    const isBack = ({path, blob}: Observation) => blob !== undefined && disk.digest(path)?.blob === blob;
    const dropped = (droppedAt.get(event.position)?.filter(each => !isBack(each)).map(({path}) => ({path, versionAt: position})) ?? stashedFiles())
      .map((each): Taken => ({...each, how: 'dropped', harm, position: event.position}));
    for (const each of droppedAt.has(event.position) ? [] : prunedFiles()) taken.set(each.path, {...each, how: 'discarded', harm, position: event.position});
    for (const {path, how} of position === event.position ? taken.values() : []) if (how !== 'overwritten') lostAt.set(path, position + 0.5);
    return {taken: [...taken.values(), ...dropped], unopened, intact, doubts: harm.isListed ? [] : [...doubts]};
  };
}
