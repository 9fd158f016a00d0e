import {workTrees, type WorkTrees} from '../../git/work-trees.ts';
import type {Attachments, Timeline} from '../../model/event.ts';
import {globBase, isGlob} from '../../util/globs.ts';
import {lastUsed} from '../../util/last-used.ts';
import {addTo, partitionPoint, groupBy} from '../../util/lists.ts';
import {once, oncePerKey} from '../../util/once.ts';
import {foldersAbove, resolvePath, type Path} from '../../util/paths.ts';
import {backupStep, copyOf, type Backup} from './backups.ts';
import {commandAt, commandOutput, copiesOf, nameOfEvent} from './call-records.ts';
import type {Step, Witness} from './known.ts';
import {shellSteps} from './shell-steps.ts';
import {copySteps, diffSteps, toolSteps, type Steps} from './tool-steps.ts';

/** A record that bears on a file, not yet read. A stored copy is no event, so its position lies between two. */
export type Mark = {position: number; stored?: Witness & {steps(): Step[]; madeAt?: number}};

export type FileRecord = Steps & Witness & {position: number; madeAt?: number};

const mostOpenCalls = 8;
const mostBytesKept = 2_000_000;
const mostFilesKept = 8;
const bytesPerEvent = 20_000;

export const countBefore = (marks: readonly Mark[], limit: number) => partitionPoint(marks, ({position}) => position < limit);

/** A backup made while a file tool's call was open shows the file before that call. */
function placeBackup(timeline: Timeline, attachments: Attachments, marks: readonly Mark[], {source, position, time}: Backup): Mark {
  const made = time === undefined ? position : timeline.positionAt(time);
  const reached = countBefore(marks, made);
  const open = marks.slice(Math.max(0, reached - mostOpenCalls), reached).find(mark => {
    const {partner, action} = timeline.outline(mark.position);
    return partner !== undefined && partner >= made && action !== 'shell';
  });
  const stored = {event: timeline.idAt(position), time, steps: () => backupStep(source, attachments)};
  return {position: (open?.position ?? made) - 0.5, stored};
}

export function marksOf(
  timeline: Timeline,
  attachments: Attachments,
  path: Path,
  host: string | undefined,
  backups: readonly Backup[],
  printing: readonly number[],
): Mark[] {
  const marks = [...new Set([...timeline.touching(path), ...printing])].sort((a, b) => a - b)
    .filter(position => timeline.hostAt(position) === host && timeline.outline(position).kind !== 'backup').map(position => ({position}));
  const own = backups.filter(({position}) => timeline.hostAt(position) === host);
  return [...marks, ...own.map(backup => placeBackup(timeline, attachments, marks, backup))].sort((a, b) => a.position - b.position);
}

const isChange = ({type}: Step) => ['copy', 'append', 'from', 'removed', 'unknown', 'rewrite'].includes(type);

/** The agent's own diff of a command is better than a guess at what the command did, but has less than the text that it wrote. */
function withDiff(told: Steps, diff: Steps): Steps {
  const changes = told.after.filter(step => isChange(step));
  const isTold = changes.length > 0 && changes.every(({type}) => type === 'copy' || type === 'from');
  return {before: [...told.before, ...diff.before], after: isTold ? [...changes, diff.after.at(-1)!] : diff.after};
}

/** Reads one event, for the steps of any file. */
function readEvent(timeline: Timeline, attachments: Attachments, position: number, rootOf: WorkTrees['containing']) {
  const event = timeline.event(position);
  const command = commandAt(timeline, position);
  const ofCommand = command && shellSteps(command, once(() => commandOutput(timeline, attachments, command)), rootOf);
  const returned = once(() => (event.kind === 'call' ? copiesOf(timeline, event) : []));
  const ofTool = event.kind === 'call' ? once(() => toolSteps(event, returned())) : undefined;
  // A record that belongs to a call was read with that call.
  const isAlone = (event.kind === 'notice' || event.kind === 'result') && event.partner === undefined;
  const copies = groupBy((isAlone && event.files) || [], copy => resolvePath(copy.path, event));

  function stepsOf(path: Path): Steps {
    const all = ofCommand ? [ofCommand.stepsOf(path)] : [];
    const copy = ofCommand && returned().find(each => each.diff && resolvePath(each.path, event) === path);
    const diff = copy && diffSteps(copy, ofCommand.restores());
    if (diff) return withDiff(all[0]!, diff);

    // A command's result may name the files that changed while it ran, which adds nothing where the command itself tells what it did.
    const isTold = all.some(({after}) => after.some(step => isChange(step)));
    if (ofTool && (!isTold || (event.kind === 'call' && event.changes))) all.unshift(ofTool()(path));
    for (const each of copies.get(path) ?? []) all.push(copySteps(each, event));
    if (event.kind === 'gap') all.push({before: [], after: [{type: 'unknown', doubt: 'a later record of it can no longer be read'}]});
    return {before: all.flatMap(steps => steps.before), after: all.flatMap(steps => steps.after)};
  }

  return {stepsOf: oncePerKey(stepsOf, mostFilesKept), printed: () => ofCommand?.printed() ?? new Set<Path>()};
}

export type StepsAt = (position: number, path: Path) => Steps;

/** One command or patch can name thousands of files, so the last few events that were read are kept. */
export function createStepReader(timeline: Timeline, attachments: Attachments) {
  const lengthAt = (position?: number) => (position === undefined ? 0 : timeline.entry(position).origin?.length ?? 0);
  const kept = lastUsed<number, ReturnType<typeof readEvent>>(mostBytesKept);
  const {containing, topOf} = workTrees(timeline, []);
  function read(position: number) {
    const known = kept.get(position);
    if (known) return known;
    const event = readEvent(timeline, attachments, position, topOf);
    kept.set(position, event, bytesPerEvent + lengthAt(position) + lengthAt(timeline.outline(position).partner));
    return event;
  }

  const patternsByFolder = once(() => groupBy([...timeline.paths()].filter(path => isGlob(path)), glob => {
    const folder = globBase(glob);
    return containing(folder) ?? folder;
  }));
  const printedIn = oncePerKey((folder: Path) => {
    const byPath = new Map<Path, number[]>();
    for (const position of new Set(patternsByFolder().get(folder)?.flatMap(glob => timeline.touching(glob)))) {
      for (const path of timeline.outline(position).kind === 'call' ? read(position).printed() : []) addTo(byPath, path, position);
    }

    return byPath;
  });

  const stepsAt: StepsAt = (position, path) => read(position).stepsOf(path);
  /** The commands that printed a file without naming it. Only those that ran in its work tree, or in a folder above it, are read. */
  const printing = (path: Path) => foldersAbove(path).flatMap(folder => printedIn(folder).get(path) ?? []);
  return {stepsAt, printing};
}

export function readMark(timeline: Timeline, stepsAt: StepsAt, {position, stored}: Mark, path: Path): FileRecord {
  if (stored) return {before: stored.steps(), after: [], event: stored.event, time: stored.time, position, madeAt: stored.madeAt};
  const {id, time} = timeline.entry(position);
  const {before, after} = stepsAt(position, path);
  return {before, after, event: id, time, position, name: () => nameOfEvent(timeline.event(position))};
}

/** A version from outside the logs, such as a commit, and when the file last changed to become it: a time, or `after` a position. */
export type Base = {bytes: Uint8Array; from: string; time?: number; after?: number; isExact: boolean; doubt?: string; isCommitted?: boolean};

/** Puts a base before the first record that is newer than it. One that is dated after the moment asked for goes first of all. */
export function withBase(timeline: Timeline, marks: readonly Mark[], {bytes, from, time, after, isExact, doubt}: Base, moment: number): Mark[] {
  // Git's clock has whole seconds, and an edit usually comes just before its commit.
  const byClock = time === undefined ? 0 : timeline.positionAt(time % 1000 === 0 ? time + 1000 : time);
  const dated = after === undefined ? byClock : after + 1;
  const madeAt = dated > moment + 1 ? -0.5 : Math.min(dated - 0.5, moment);
  const index = countBefore(marks, madeAt);
  const position = Math.min(marks[index]?.position ?? Infinity, moment) - 0.25;
  const steps = (): Step[] => [{...copyOf(bytes, from), endings: isExact ? 'kept' : 'dropped', doubt}];
  return marks.toSpliced(index, 0, {position, stored: {time, steps, madeAt}});
}
