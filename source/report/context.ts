// What the reports and the investigator both work out from a case, as positions and times.
import type {MaskedCase} from '../case/masked-case.ts';
import type {EventId} from '../model/event.ts';
import {otherEnd, type Link} from '../model/finding.ts';
import {includesSorted, partitionPoint} from '../util/lists.ts';

/** From the first event in scope that has a time to the last. A whole undated history comes first, so that is skipped at once. */
export function timeSpanOf({timeline, shown}: MaskedCase) {
  const start = timeline.positionAt(1);
  const timeAt = (position: number) => timeline.entry(position).time;
  const hasTime = (position: number) => timeAt(position) !== undefined;
  const first = shown.subarray(partitionPoint(shown, position => position < start)).find(hasTime);
  return first === undefined ? undefined : {from: timeAt(first)!, to: timeAt(shown.findLast(hasTime)!)!};
}

export const isInScope = ({timeline, shown}: Pick<MaskedCase, 'timeline' | 'shown'>, event: EventId) =>
  includesSorted(shown, timeline.positionOf(event) ?? -1);

/** The other end of a link. `isOwn` says that the link starts here: for a refusal, that this is the later try. */
export type Linked = Pick<Link, 'basis' | 'detail'> & {event: EventId; position?: number; isOwn: boolean};

export function linkedAt(opened: MaskedCase, position: number, type: Link['type']): Linked[] {
  const id = opened.timeline.idAt(position);
  return opened.linksAt(position).filter(link => link.type === type).map(link => {
    const event = otherEnd(link, id);
    return {event, position: opened.timeline.positionOf(event), isOwn: link.event === id, basis: link.basis, detail: link.detail};
  });
}

/** What led to an event and what followed. It reads the evidence again. */
export function contextOf(opened: MaskedCase, position: number) {
  const causes = {...opened.causeAndEffect(position)};
  return {
    ...causes,
    brief: causes.delegation?.brief ?? causes.delegation?.call,
    witnesses: linkedAt(opened, position, 'witness'),
    refusals: linkedAt(opened, position, 'refusal'),
  };
}

export type EventContext = ReturnType<typeof contextOf>;

/**
 * Says of a call whether a capture or a receipt confirms it.
 * Where the evidence holds neither, "transcript only" would be true of everything, so nothing is said.
 */
export function createWitnessCheck(opened: MaskedCase) {
  const {timeline} = opened;
  const hasRecorders = timeline.ofKind('capture', 'receipt').length > 0;
  const isRecorded = ({position}: Linked) => position !== undefined && ['capture', 'receipt'].includes(timeline.entry(position).kind);
  return (position: number) => {
    if (!hasRecorders || timeline.entry(position).kind !== 'call') return undefined;
    return linkedAt(opened, position, 'witness').some(each => isRecorded(each)) ? 'witnessed' : 'transcript only';
  };
}
