import type {Attachments, Timeline} from '../evidence/event.ts';
import {resolvePath} from '../evidence/paths.ts';
import type {Source} from '../evidence/source.ts';
import {backupStep, type Backup} from './backups.ts';
import {copiesOf, printedBy, resultOf} from './call-records.ts';
import {countBefore, inOrder, orderOf, type Placed} from './order.ts';
import type {Witness} from './replay.ts';
import {shellSteps} from './shell-steps.ts';
import {copySteps, toolSteps, type Steps} from './tool-steps.ts';

/** A record that bears on a file, not yet read. */
export type Mark = Placed & {backup?: Source; time?: number};

export type FileRecord = Steps & Witness & {order: number};

/** A backup made while a file tool's call was open shows the file before that call. */
function placeBackup(timeline: Timeline, marks: readonly Mark[], {source, position, time}: Backup): Mark {
  const order = time === undefined ? orderOf(timeline, position) : timeline.positionAt(time);
  const reached = countBefore(marks, order + 1);
  const open = marks.slice(Math.max(0, reached - 8), reached).find(mark => {
    const {partner, tool} = timeline.entry(mark.position);
    return time !== undefined && partner !== undefined && tool !== 'Bash' && (timeline.entry(partner).time ?? 0) >= time;
  });
  return {position, order: Math.min(order, open?.order ?? order) - 0.5, backup: source, time};
}

export function marksOf(timeline: Timeline, path: string, host: string | undefined, backups: readonly Backup[]): Mark[] {
  const marks = inOrder(timeline, timeline.touching(path).filter(position => {
    const entry = timeline.entry(position);
    return entry.host === host && entry.kind !== 'backup';
  }));
  const placed = backups.filter(({position}) => timeline.entry(position).host === host).map(backup => placeBackup(timeline, marks, backup));
  return [...marks, ...placed].sort((a, b) => a.order - b.order);
}

function stepsAt(timeline: Timeline, attachments: Attachments, position: number, path: string): Steps {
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

export function readMark(timeline: Timeline, attachments: Attachments, mark: Mark, path: string): FileRecord {
  const {id, time} = timeline.entry(mark.position);
  const steps = mark.backup ? {before: backupStep(mark.backup, attachments), after: []} : stepsAt(timeline, attachments, mark.position, path);
  return {...steps, event: id, time: mark.time ?? time, order: mark.order};
}
