// The events of a bundle in order, each with the bytes of its record, in batches that another thread can render.
import type {Case} from '../../case/case.ts';
import type {Entry, Origin} from '../../evidence/event.ts';
import type {RecordFormat} from '../../evidence/source.ts';
import type {SealedOrigin} from '../../format/extension.ts';
import {type ExtraGap, linkCaptures} from './capture-links.ts';
import type {OnChange} from '../contents/raw-copy.ts';
import type {Batch, Item} from './render-job.ts';

const batchBytes = 256 * 1024;
const batchItems = 200;
const mostAffected = 10_000;

type Options = {originOf(origin: Origin): SealedOrigin | undefined; onChange: OnChange};

/** An event and its record. Neighbours from one record share the same bytes. */
export type Pending = {item: Item; bytes?: Uint8Array; isMatched?: boolean};

const gapFields = (reason: string, affectedEventIds: string[], text: string) =>
  ({kind: 'gap', fact: {kind: 'gap', reason, text}, fixed: {reason, affectedEventIds}}) as const;

function extraItem({id, time, session, reason, affected, detail, expected}: ExtraGap): Item {
  const gap = gapFields(reason, [affected], detail);
  return {id, index: 0, position: -1, time, session, agent: 'capture', ...gap, fixed: {...gap.fixed, expected}};
}

/** Events that were read from another producer's bundle keep its ids, which do not follow the timeline. */
function inOrderOfIds({shown, sources, timeline}: Case) {
  if (!sources.some(({format}) => format === 'depose-events')) return shown;
  const events = Array.from(shown, position => timeline.entry(position));
  return Uint32Array.from(events.sort((a, b) => (a.id < b.id ? -1 : 1)), ({position}) => position);
}

export function eventItems(opened: Case, {originOf, onChange}: Options) {
  const {timeline} = opened;
  const shown = inOrderOfIds(opened);
  const isShown = new Uint8Array(timeline.length);
  for (const position of shown) isShown[position] = 1;
  const isSealed = (id: string) => isShown[timeline.positionOf(id) ?? -1] === 1;
  const isCapture = new Set(timeline.ofKind('capture'));
  const captures = linkCaptures(opened, shown.filter(position => isCapture.has(position) && originOf(timeline.entry(position).origin!)));
  let last: {origin: Origin; bytes?: Uint8Array} | undefined;

  function recordOf({position}: Entry, origin: Origin) {
    if (last?.origin.source !== origin.source || last.origin.offset !== origin.offset) last = {origin, bytes: timeline.record(position)};
    return last.bytes;
  }

  function pendingAt(position: number): Pending {
    const entry = timeline.entry(position);
    const {id, kind, time, session, subagent, agent, cwd, mode, tool, outcome, partner, origin} = entry;
    const parent = kind !== 'call' && partner !== undefined && isShown[partner] ? timeline.entry(partner).id : undefined;
    const fixed = captures.fixed.get(position);
    const item: Item = {id, index: 0, position, kind, time, session, subagent, agent, cwd, mode, tool, outcome, parent, fixed};
    const isMatched = entry.severity !== undefined;
    const sealedOrigin = origin && originOf(origin);
    const bytes = sealedOrigin && recordOf(entry, origin);
    if (origin && !bytes) {
      onChange(origin.source);
      return {
        item: {...item, ...gapFields('source_changed', [], 'The record of this event changed or vanished while it was being sealed.')},
        isMatched,
      };
    }

    if (sealedOrigin) item.record = {origin: sealedOrigin, format: origin.source.format as RecordFormat, part: origin.part, start: 0};
    const gap = kind === 'gap' ? timeline.event(position) : undefined;
    if (gap?.kind === 'gap') {
      Object.assign(item, gapFields(gap.reason, (gap.affected ?? []).filter(isSealed).slice(0, mostAffected), gap.text));
    }

    return {item, bytes, isMatched};
  }

  function* inOrder(): Iterable<Pending> {
    let next = 0;
    for (const position of shown) {
      const pending = pendingAt(position);
      while (next < captures.gaps.length && captures.gaps[next]!.id < pending.item.id) yield {item: extraItem(captures.gaps[next++]!)};
      yield pending;
    }

    for (const gap of captures.gaps.slice(next)) yield {item: extraItem(gap)};
  }

  return {inOrder, pendingAt, isSealed, secretHashes: captures.secretHashes, length: shown.length + captures.gaps.length};
}

/** `spare` holds buffers that the caller has done with. */
export function* batchesOf(pendings: Iterable<Pending>, spare: ArrayBuffer[]): Iterable<Batch> {
  let batch: Batch = {items: [], bytes: new Uint8Array(batchBytes)};
  let used = 0;
  let last: {bytes?: Uint8Array; start: number} = {start: 0};
  for (const {item, bytes} of pendings) {
    const sharesRecord = bytes !== undefined && bytes === last.bytes;
    if (!sharesRecord && (used + (bytes?.length ?? 0) > batch.bytes.length || batch.items.length >= batchItems)) {
      if (batch.items.length > 0) yield batch;
      const size = Math.max(batchBytes, bytes?.length ?? 0);
      const buffer = spare.pop();
      batch = {items: [], bytes: new Uint8Array(buffer && buffer.byteLength >= size ? buffer : new ArrayBuffer(size))};
      [used, last] = [0, {start: 0}];
    }

    if (bytes && !sharesRecord) {
      batch.bytes.set(bytes, used);
      last = {bytes, start: used};
      used += bytes.length;
    }

    if (item.record) item.record.start = last.start;
    batch.items.push(item);
  }

  if (batch.items.length > 0) yield batch;
}
