import type {Attachments, EventOf, Timeline} from '../evidence/event.ts';
import type {FileCopy} from '../evidence/fact.ts';

export type CommandEvent = EventOf<'call' | 'shell'> & {command: string};

export function commandAt(timeline: Timeline, position: number) {
  const event = timeline.event(position);
  return (event.kind === 'call' || event.kind === 'shell') && event.command ? event as CommandEvent : undefined;
}

export function resultOf(timeline: Timeline, position: number) {
  const {partner} = timeline.entry(position);
  const event = partner === undefined ? undefined : timeline.event(partner);
  return event?.kind === 'result' ? event : undefined;
}

/** What a command wrote, without what the agent's program added for the model. */
export function printedBy(result: EventOf<'result'>, attachments: Attachments) {
  const stdout = (result.detail as {stdout?: unknown} | undefined)?.stdout;
  return typeof stdout === 'string' && !result.outputFile ? stdout : attachments.fullOutput(result);
}

// Codex repeats a patch in a notice, which lies beside the call or beside its result.
const noticeReach = 16;

/** The file contents that a call's result and notices recorded. */
export function copiesOf(timeline: Timeline, call: EventOf<'call'>): FileCopy[] {
  const copies = [...resultOf(timeline, call.position)?.files ?? []];
  let reach = call.changes && call.agent === 'codex' ? noticeReach : 0;
  for (const position of reach > 0 ? timeline.walk(call.position, 1) : []) {
    const {kind, partner} = timeline.entry(position);
    const notice = kind === 'notice' && partner === call.position ? timeline.event(position) : undefined;
    if (notice?.kind === 'notice') copies.push(...notice.files ?? []);
    if (--reach === 0) break;
  }

  return copies;
}
