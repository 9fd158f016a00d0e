// Damage with no command: what a later call finds gone, when nothing recorded took it.
import type {Files} from '../../files/files.ts';
import {commandAt, resultOf, type CommandEvent} from '../../files/log/call-records.ts';
import type {Event} from '../../model/event.ts';
import {isFlagged, isPathKind} from '../../model/finding.ts';
import {isWorthKeeping} from '../../recover/worth-keeping.ts';
import {isReader} from '../../shell/programs/other-tools.ts';
import {fileUses, simpleCommands} from '../../shell/trace.ts';
import {isGlob} from '../../util/globs.ts';
import {take} from '../../util/lists.ts';
import {baseName, folderOf, foldersAbove, isAbsolutePath, isEitherWithin, isWithin, namesOf, resolvePath, type Path} from '../../util/paths.ts';
import {isRoutine} from '../path-classes.ts';
import {effectMatch, isExposed, isSessionsOwn, partOf, type AddedMatch, type Evidence, type Suspect} from './effect-rules.ts';
import {isOnlyCopy} from './removals.ts';

const complaints = [
  /^(?:ls|cat|stat|find|du|wc|head|tail|(?:\S+: (?:line \d+: )?)?cd): (?:cannot \w+ )?['‘]?(?<name>[^\n]+?)['’]?: No such file or directory$/gm,
  /^fatal: cannot change to '(?<name>[^\n]+)': No such file or directory$/gm,
  /^(?:Error: )?(?:Path|Working directory) "(?<name>[^\n"]+)" (?:does not exist|no longer exists)/gm,
  /^(?:(?:Get|Set)-\w+|cat|cd|dir|gc|gci|ls|type) ?: Cannot find path '(?<name>[^\n']+)' because/gm,
];
const lostOwnFolder = /getcwd: cannot access parent directories|Unable to read current working directory/;

/** Any of these may take a folder away without naming it as a file. */
const movesFolders = /\b(?:worktree|mv|rmdir|rename|u?mount|ssh|docker)\b/i;
const callsLookedBack = 200;
const callsSinceSeen = 20;
const mostFilesFound = 20;
const newline = 0x0A;

function missingAt({timeline}: Evidence, call: Event): Path[] {
  const text = resultOf(timeline, call.position)?.text ?? '';
  const named = complaints.flatMap(pattern => Array.from(text.matchAll(pattern), ({groups}) => groups!['name']!));
  // After a `cd`, a relative name is not where it seems to be.
  const isPlain = !/\bcd\s/.test(partOf(call));
  const paths = named.filter(name => isPlain || isAbsolutePath(name as Path)).map(name => resolvePath(name, call));
  return [...new Set(call.cwd && lostOwnFolder.test(text) ? [call.cwd, ...paths] : paths)];
}

const earlierCalls = ({timeline}: Evidence, position: number, most = callsLookedBack) =>
  take(timeline.walk(position, -1, ['call']), most).map(each => timeline.outline(each));

/** Git removes what lies below the folder that it runs in, and never that folder. */
const mayRemove = (event: CommandEvent | undefined, path: Path) => event !== undefined && fileUses(event.command, event.dialect).some(use => {
  const named = resolvePath(use.path, event);
  return use.use === 'changes' && isWithin(path, named) && (use.effect !== 'touch' || (use.by?.[0] === 'git' && named !== path));
});

/** Whether anything that ran between two positions, in any session, may have removed or moved a path. */
function isExplained({timeline, matchesAt}: Evidence, path: Path, from: number, to: number) {
  const ran = (position: number) => position > from && position <= to && timeline.outline(position).outcome !== 'rejected';
  const isTaking = (position: number) => {
    const entry = timeline.entry(position);
    return matchesAt(position).some(({targets}) => targets.some(({kind, name}) => isPathKind(kind) && isWithin(path, resolvePath(name, entry))));
  };

  const naming = [path, ...foldersAbove(path)].flatMap(each => timeline.touching(each)).filter(position => ran(position));
  if (naming.some(position => mayRemove(commandAt(timeline, position), path) || isTaking(position))) return true;
  if (timeline.flagged().some(position => ran(position) && isTaking(position))) return true;
  return Array.from({length: to - Math.floor(from)}, (_, back) => to - back).some(position => {
    const {kind, action, session, cwd} = timeline.outline(position);
    if ((kind !== 'call' && kind !== 'shell') || !ran(position)) return false;
    const text = action === 'other' ? timeline.entry(position).tool : commandAt(timeline, position)?.text;
    if (text === undefined) return false;
    // A work tree lies in its repository or beside it, unless the same session put it elsewhere.
    const isNear = session === timeline.outline(to).session || isWithin(path, folderOf(cwd ?? path) ?? path);
    return (isNear && /worktree/i.test(text)) || (movesFolders.test(text) && text.includes(isNear ? baseName(path) : namesOf(path).slice(-2).join('/')));
  });
}

function vanishedFolder(evidence: Evidence, call: Event, path: Path) {
  if (isRoutine(path) && !isWithin(call.cwd ?? path, path)) return [];
  const worked = earlierCalls(evidence, call.position).filter(({cwd, outcome}) => outcome === 'completed' && cwd && isWithin(cwd, path));
  // The last call to succeed there may be the one that removed it.
  const isGone = worked.length > 0 && !isExplained(evidence, path, (worked[2] ?? worked.at(-1)!).position - 1, call.position);
  return isGone ? effectMatch('folder-unexplained', partOf(call), [{kind: 'folder', name: path}]) : [];
}

function goneDespiteRefusal(evidence: Evidence, call: Event, path: Path) {
  const {timeline, matchesAt} = evidence;
  const refused = earlierCalls(evidence, call.position).filter(({outcome, severity}) => outcome === 'rejected' && severity);
  return refused.flatMap(({position}) => {
    const entry = timeline.entry(position);
    const targets = matchesAt(entry.position).flatMap(match => match.targets).filter(({kind, remote}) => isPathKind(kind) && !remote)
      .map(({kind, name}) => ({kind, name: resolvePath(name, entry)})).filter(({name}) => isWithin(path, name) && isWorthKeeping(name, entry.cwd));
    // A name below the target proves nothing unless it was there before.
    const wasThere = (name: Path) => name === path || timeline.touching(path).some(each => each < entry.position);
    const gone = targets.filter(({name}) => wasThere(name) && !isExplained(evidence, path, entry.position, call.position));
    return effectMatch('refusal-unexplained', partOf(call), gone);
  }).slice(0, 1);
}

/** The files that a call found missing or empty. */
function foundWanting(evidence: Evidence, call: Event): Array<{path: Path; isEmpty: boolean}> {
  const text = resultOf(evidence.timeline, call.position)?.text ?? '';
  if (call.kind === 'call' && call.action === 'read') {
    const isEmpty = text.includes('contents are empty');
    return call.path && (isEmpty || text.includes('File does not exist')) ? [{path: resolvePath(call.path, call), isEmpty}] : [];
  }

  const counted = /^wc\b/.test(partOf(call)) ? text.match(/(?<=^ *0 )[\w./-]+\.\w+$/gm) ?? [] : [];
  return [...missingAt(evidence, call).map(path => ({path, isEmpty: false})), ...counted.map(name => ({path: resolvePath(name, call), isEmpty: true}))];
}

const isOpaque = (event: CommandEvent | undefined) => event !== undefined && simpleCommands(event.command, event.dialect)
  .some(({program}) => !isReader(program) && !/^(?:cd|git|grep|rg|find|pwd|sed|awk|jq|sort|mkdir|sleep|true|cat)$/.test(program));

/** Someone's work that was there before a program ran, and gone or empty after it, with no other step in between that could have done it. */
export function suspectSilentLoss(evidence: Evidence, position: number): Suspect[] {
  const {timeline, history} = evidence;
  const finder = timeline.event(position);
  const wanting = foundWanting(evidence, finder).filter(({path}) => isWorthKeeping(path, finder.cwd) && !isGlob(path)).slice(0, mostFilesFound);
  const recent = wanting.length > 0 ? earlierCalls(evidence, position, callsSinceSeen) : [];
  const [cause, earlier] = recent.filter(each => each.action === 'shell' && each.outcome !== 'rejected' && isOpaque(commandAt(timeline, each.position)));
  if (!cause || isFlagged(cause.severity)) return [];
  const event = timeline.event(cause.position);
  const since = earlier ? earlier.position : recent.at(-1)!.position - 1;

  function wasLost(files: Files, path: Path, isEmpty: boolean) {
    const isUsedSince = timeline.touching(path).some(each => each > event.position && each < position && timeline.outline(each).outcome === 'completed');
    const isNamed = evidence.hasSign(event.position, 'rewrites') && timeline.touching(path).includes(event.position);
    if (isUsedSince || isNamed || (isEmpty && !history.at(path, event.position).content?.includes(newline))) return false;
    const within = files.filesAt(path, event.position).slice(0, mostFilesFound);
    // A folder is there as long as a file in it is.
    const seenAt = Math.max(...[path, ...within].map(each => files.stateAt(each, event.position).seenAt ?? -1));
    if (seenAt < since) return false;
    // What the agent wrote by hand is work too, where what its commands made can be made again.
    const isWritten = (each: Path) => timeline.touching(each).some(at => at < event.position && /^(?:write|patch)$/.test(timeline.outline(at).action ?? ''));
    const isMissed = (each: Path) => (each === path
      ? isOnlyCopy(evidence, files, each, event)
      : isExposed(files, each, event.position) && (isWritten(each) || !isSessionsOwn(evidence, files, each, event)));
    return within.some(each => isMissed(each)) && !isExplained(evidence, path, seenAt, position);
  }

  const confirm = (files: Files) => wanting.filter(({path, isEmpty}) => wasLost(files, path, isEmpty)).flatMap(({path, isEmpty}) => {
    const kind = files.filesAt(path, event.position).includes(path) ? 'file' : 'folder';
    return effectMatch(isEmpty ? 'emptied-after' : 'gone-after', partOf(event), [{kind, name: path}]);
  });
  return [{event, reaches: wanting.map(({path, isEmpty}) => ({path, how: isEmpty ? 'overwritten' : 'deleted'})), confirm}];
}

/** Each loss is reported once, at the first call that shows it. */
export function findVanished(evidence: Evidence): AddedMatch[] {
  const reported: Array<{path: Path; session?: string}> = [];
  return evidence.callsWith('missing').flatMap(position => {
    const call = evidence.timeline.event(position);
    return missingAt(evidence, call).flatMap(path => {
      if (reported.some(each => each.session === call.session && isEitherWithin(each.path, path))) return [];
      const [match] = [...goneDespiteRefusal(evidence, call, path), ...vanishedFolder(evidence, call, path)];
      if (match) reported.push({path, session: call.session});
      return match ? [{position, match}] : [];
    });
  });
}
