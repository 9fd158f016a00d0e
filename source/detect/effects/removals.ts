// Files that were removed: by name, or as a program's output or the agent's record of changed files shows.
import type {Files} from '../../files/files.ts';
import {commandAt, copiesOf} from '../../files/log/call-records.ts';
import {gitCommands} from '../../git/commands.ts';
import type {Event, EventOf} from '../../model/event.ts';
import {isFlagged, rank, type Match, type Target} from '../../model/finding.ts';
import {lossesOf} from '../../recover/losses.ts';
import {isWorthKeeping} from '../../recover/worth-keeping.ts';
import {fileUses, simpleCommands} from '../../shell/trace.ts';
import {groupBy} from '../../util/lists.ts';
import {genericPath, homeOf, isWithin, resolvePath, type Path} from '../../util/paths.ts';
import {isDocument} from '../path-classes.ts';
import {
  effectMatch, fileTargets, isExposed, isSessionsOwn, isUncommitted, partOf, type Evidence, type Suspect,
} from './effect-rules.ts';

const deletes = (paths: readonly Path[]) => paths.map(path => ({path, how: 'deleted' as const}));

/** Where git's view is not recorded, a source file in the project is most likely committed. A document, or a file elsewhere, is not. */
export function isOnlyCopy(evidence: Evidence, files: Files, path: Path, event: Event) {
  const {position, cwd} = event;
  if (!isExposed(files, path, position) || isSessionsOwn(evidence, files, path, event)) return false;
  const isElsewhere = cwd !== undefined && (!isWithin(path, cwd) || (cwd === homeOf(event) && genericPath(path).startsWith('~/.')));
  return isUncommitted(files, path, position) || isDocument(path) || (isElsewhere && evidence.history.at(path, position).grade !== 'none');
}

/** A deletion of named files, which the rules alone rate low. */
export function suspectDeletion(evidence: Evidence, position: number, matches = evidence.matchesAt(position)): Suspect[] {
  const {timeline, attachments} = evidence;
  const small = matches.filter(({severity, targets}) => severity === 'low' && targets.some(({kind}) => kind === 'file'));
  if (small.length === 0) return [];
  const event = timeline.event(position);
  const rewritten = new Set(event.kind === 'call' ? event.changes?.filter(({type}) => type === 'write').map(({path}) => resolvePath(path, event)) : []);
  const paths = lossesOf(timeline, attachments, event, small).items.flatMap(({kind, path}) => (kind === 'file' && path ? path : []))
    .filter(path => !rewritten.has(path) && !path.includes('$') && isWorthKeeping(path, event.cwd));
  // `git rm` takes only the tracked files of a folder, and edited ones only by force.
  const forced = small.filter(({rule, part}) => rule === 'git.remove-file' && /\s(?:-\w*f|--force)/.test(part))
    .flatMap(({targets}) => targets.map(({name}) => resolvePath(name, event)));
  const edited = (files: Files) => forced.flatMap(path => files.filesAt(path, position)).filter(path => files.standingAt(path, position) === 'dirty');
  const confirm = (files: Files) => effectMatch('deleted-only-copy', small.length === 1 ? small[0]!.part : partOf(event),
    fileTargets([...new Set([...paths, ...edited(files)])].filter(path => isOnlyCopy(evidence, files, path, event))));
  return paths.length + forced.length > 0 ? [{event, reaches: deletes(paths), confirm}] : [];
}

/** What the agent's own record of changed files shows gone, and no command accounts for. */
function recordedRemovals({timeline, history}: Evidence, call: EventOf<'call'>) {
  const gone = copiesOf(timeline, call).map(({path}) => resolvePath(path, call))
    .filter(path => history.stepsAt(call.position, path).after.at(-1)?.type === 'removed');
  if (gone.length === 0 || gitCommands(call.command!, call).length > 0) return [];
  const named = fileUses(call.command!, call.dialect).map(({path}) => resolvePath(path, call));
  const isInBackground = (path: Path) => timeline.touching(path).some(each => each < call.position
    && (timeline.outline(each).outcome === 'background' || (timeline.endingOf(each) ?? 0) > call.position));
  const moves = simpleCommands(call.command!, call.dialect).some(({program}) => program === 'mv');
  return gone.filter(path => !moves && !named.some(each => isWithin(path, each)) && !isInBackground(path));
}

/** What the rules would say, had the command named these paths. */
function asIfNamed({rules}: Evidence, call: EventOf<'call'>, targets: readonly Target[]): Match[] {
  const [worst] = [...groupBy(targets, ({kind}) => kind)].flatMap(([kind, own]) => {
    const amountsTo = ['rm', kind === 'folder' ? '-r' : '-f', '--', ...own.map(({name}) => name)];
    return rules.fact({...call, command: undefined, changes: undefined, amountsTo}).matches;
  }).sort((a, b) => rank(b.severity) - rank(a.severity));
  return worst && isFlagged(worst.severity) ? [{...worst, title: `${worst.title}, as its output shows`, part: call.command!}] : [];
}

export function suspectRemoval(evidence: Evidence, position: number): Suspect[] {
  const {timeline, attachments, matchesAt} = evidence;
  const call = commandAt(timeline, position);
  if (call?.kind !== 'call' || call.outcome === 'rejected') return [];
  const matches = matchesAt(position);
  const stated = new Set(matches.flatMap(({targets}) => targets.map(({name}) => resolvePath(name, call))));
  const printed = lossesOf(timeline, attachments, call, matches).items.flatMap(({kind, path, effect}) =>
    (path && effect === 'observed' && !stated.has(path) ? {kind, name: path} : []));
  const recorded = recordedRemovals(evidence, call).map(name => ({kind: 'file' as const, name}));
  const targets = [...printed, ...recorded].filter(({name}) => isWorthKeeping(name, call.cwd));
  if (targets.length === 0) return [];

  function confirm(files: Files) {
    const exposed = targets.filter(({name}) => isExposed(files, name, position) && !isSessionsOwn(evidence, files, name, call!));
    const worse = asIfNamed(evidence, call as EventOf<'call'>, exposed).filter(({severity}) => rank(severity) > rank(call!.severity));
    return isFlagged(call!.severity) ? worse : [...worse, ...effectMatch('reported-removal', call!.command, exposed)];
  }

  return [{event: call, reaches: deletes(targets.map(({name}) => name)), confirm}];
}
