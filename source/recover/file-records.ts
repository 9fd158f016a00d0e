import type {Attachments, Timeline} from '../evidence/event.ts';
import {resolvePath} from '../evidence/paths.ts';
import {backupStep, copyOf, type Backup} from './backups.ts';
import {copiesOf, printedBy, resultOf} from './call-records.ts';
import {countBefore, inOrder, orderOf, type Placed} from './order.ts';
import type {Step, Witness} from './replay.ts';
import {shellSteps} from './shell-steps.ts';
import {copySteps, toolSteps, type Steps} from './tool-steps.ts';

/** A record that bears on a file, not yet read. */
export type Mark = Placed & {stored?: Witness & {steps(): Step[]}};

export type FileRecord = Steps & Witness & {order: number};

/** A backup made while a file tool's call was open shows the file before that call. */
function placeBackup(timeline: Timeline, attachments: Attachments, marks: readonly Mark[], {source, position, time}: Backup): Mark {
  const order = time === undefined ? orderOf(timeline, position) : timeline.positionAt(time);
  const reached = countBefore(marks, order + 1);
  const open = marks.slice(Math.max(0, reached - 8), reached).find(mark => {
    const {partner, tool} = timeline.entry(mark.position);
    return time !== undefined && partner !== undefined && tool !== 'Bash' && (timeline.entry(partner).time ?? 0) >= time;
  });
  const stored = {event: timeline.entry(position).id, time, steps: () => backupStep(source, attachments)};
  return {position, order: Math.min(order, open?.order ?? order) - 0.5, stored};
}

export function marksOf(timeline: Timeline, attachments: Attachments, path: string, host: string | undefined, backups: readonly Backup[]): Mark[] {
  const marks = inOrder(timeline, timeline.touching(path).filter(position => {
    const entry = timeline.entry(position);
    return entry.host === host && entry.kind !== 'backup';
  }));
  const placed = backups.filter(({position}) => timeline.entry(position).host === host).map(backup => placeBackup(timeline, attachments, marks, backup));
  return [...marks, ...placed].sort((a, b) => a.order - b.order);
}

export function stepsAt(timeline: Timeline, attachments: Attachments, position: number, path: string): Steps {
  const event = timeline.event(position);
  const all: Steps[] = [];
  if (event.kind === 'call') all.push(toolSteps(event, event.command && !event.changes ? [] : copiesOf(timeline, event), path));
  if ((event.kind === 'call' || event.kind === 'shell') && event.command) {
    all.push(shellSteps({...event, command: event.command}, path, () => {
      const result = resultOf(timeline, position);
      return result && {text: printedBy(result, attachments), exitCode: result.exitCode};
    }));
  }

  // A record that belongs to a call was read with that call.
  if ((event.kind === 'notice' || event.kind === 'result') && event.partner === undefined) {
    const copies = (event.files ?? []).filter(copy => resolvePath(copy.path, event) === path);
    all.push(...copies.map(copy => copySteps(copy, event.tool ?? 'attached file')));
  }

  if (event.kind === 'gap') all.push({before: [], after: [{type: 'unknown', doubt: `event ${event.id} can no longer be read`}]});
  return {before: all.flatMap(steps => steps.before), after: all.flatMap(steps => steps.after)};
}

export function readMark(timeline: Timeline, attachments: Attachments, {position, order, stored}: Mark, path: string): FileRecord {
  if (stored) return {before: stored.steps(), after: [], event: stored.event, time: stored.time, order};
  const {id, time} = timeline.entry(position);
  return {...stepsAt(timeline, attachments, position, path), event: id, time, order};
}

/** A version from outside the logs, such as a commit, and when the file last changed to become it. */
export type Base = {bytes: Uint8Array; from: string; time?: number};

/** Puts a base before the first record that is newer than it. One that is dated after the moment asked for goes first of all. */
export function withBase(timeline: Timeline, marks: readonly Mark[], {bytes, from, time}: Base, moment: number): Mark[] {
  // Git's clock has whole seconds, and an edit usually comes just before its commit.
  const dated = time === undefined ? 0 : timeline.positionAt(time + 1000);
  const index = countBefore(marks, dated > moment + 1 ? 0 : Math.min(dated - 0.6, moment));
  const order = Math.min(marks[index]?.order ?? Infinity, moment, timeline.length) - 1e-8;
  return marks.toSpliced(index, 0, {position: -1, order, stored: {time, steps: () => [copyOf(bytes, from)]}});
}
