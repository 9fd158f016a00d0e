// Everything about a line of events.jsonl that does not depend on the lines before it, so it can be done on any thread.
import {sha256Hex} from '#sha256';
import type {Fact, Kind} from '../../evidence/fact.ts';
import type {RecordFormat} from '../../evidence/source.ts';
import {clip, isoTime} from '../../evidence/text.ts';
import {canonicalJson, type JsonObject} from '../../format/canonical-json.ts';
import {genesis, linkText, mostLineBytes} from '../../format/chain.ts';
import type {Opening} from '../../format/commitments.ts';
import type {SealedOrigin} from '../../format/extension.ts';
import type {Job} from '../../platform/job.ts';
import {readerOf, readingsOf} from '../../readers/index.ts';
import {eventFields, type Setting} from './event-fields.ts';
import {excerptLength} from './lean.ts';
import {createPayloads, type PayloadDraft} from './payload.ts';

export type Item = Setting & {
  id: string;
  /** Its place in the chain, and in the timeline. A gap that only the format demands has no place there, and has -1. */
  index: number;
  position: number;
  /** The timeline may know better than the record: in a subagent's log a prompt is a brief. */
  kind: Kind;
  time?: number;
  session?: string;
  subagent?: string;
  agent: string;
  parent?: string;
  fixed?: JsonObject;
  /** Where its record starts in the batch's bytes. */
  record?: {origin: SealedOrigin; format: RecordFormat; part: number; start: number};
  /** In place of a reading of the record, for a gap that the timeline worded. */
  fact?: Fact;
};

export type Batch = {items: Item[]; bytes: Uint8Array<ArrayBuffer>};

type Rendered = {
  /** Whole lines, each with zeros where its chain hash belongs. */
  lines: Uint8Array<ArrayBuffer>;
  linkTexts: string[];
  /** By event, the canonical JSON of each. */
  openings: Array<{position: number; texts: string[]}>;
  /** The positions of the events that change files. */
  changes: number[];
};

type RenderSetup = {secrets: string[]; seed: string};

export const chainHashKey = '"chainHash":"';
const usualRoom = 1_000_000;
const longestName = 256;

/** Takes text as UTF-8, in a buffer that grows and is used again for each batch. */
class Lines {
  bytes = Buffer.allocUnsafeSlow(1 << 20);
  length = 0;

  add(text: string) {
    const most = this.length + 3 * text.length;
    if (most > this.bytes.length) this.bytes = Buffer.concat([this.bytes.subarray(0, this.length)], 2 * most);
    const start = this.length;
    this.length += this.bytes.write(text, start);
    return start;
  }
}

function prepare({secrets, seed}: RenderSetup) {
  const {payloadOf, mask, recordHoldsSecret} = createPayloads(secrets, seed);
  const lines = new Lines();
  let lastSession = {raw: '', sealed: ''};

  function readRecord(bytes: Uint8Array, {origin, format, start}: NonNullable<Item['record']>) {
    const record = Buffer.from(bytes.buffer, start, origin.length);
    return {start, readings: readingsOf(readerOf(format)!, record), hash: sha256Hex(record), holdsSecret: recordHoldsSecret(record)};
  }

  /** Adds the event's line, in canonical order. Ids, hashes, types and times hold nothing that JSON escapes. */
  function render(item: Item, draft: PayloadDraft, room: number): {openings: Opening[]; link: string} {
    const {id, index, time, agent: agentId, session = '', parent: parentEventId = null} = item;
    if (session !== lastSession.raw) lastSession = {raw: session, sealed: clip(mask(session), longestName).toWellFormed()};
    const [monoNs, sessionId, type, wallTs] = [String(index), lastSession.sealed, draft.type, isoTime(time) ?? ''];
    const {text, openings} = payloadOf(draft, room);
    const parent = parentEventId === null ? 'null' : `"${parentEventId}"`;
    const lineStart = lines.add(
      `{"agentId":${JSON.stringify(agentId)},${chainHashKey}${genesis}","id":"${id}",`
      + `"monoNs":"${monoNs}","parentEventId":${parent},"payload":`,
    );
    const payloadStart = lines.add(text);
    const payloadHash = sha256Hex(lines.bytes.subarray(payloadStart, lines.length));
    lines.add(`,"payloadHash":"${payloadHash}","sessionId":${JSON.stringify(sessionId)},"type":"${type}","wallTs":"${wallTs}"}\n`);
    if (lines.length - lineStart <= mostLineBytes || room !== usualRoom) {
      return {openings, link: linkText({agentId, id, monoNs, parentEventId, payloadHash, sessionId, type, wallTs})};
    }

    lines.length = lineStart;
    return render(item, draft, excerptLength);
  }

  return ({items, bytes}: Batch): Rendered => {
    const rendered: Omit<Rendered, 'lines'> = {linkTexts: [], openings: [], changes: []};
    let read: ReturnType<typeof readRecord> | undefined;
    lines.length = 0;
    for (const item of items) {
      const {id, position, record, fixed} = item;
      if (record?.start !== read?.start) read = record && readRecord(bytes, record);
      const fact = item.fact ?? read!.readings[record!.part] as Fact;
      const [type, fields] = eventFields(fact.kind === item.kind ? fact : {...fact, kind: item.kind} as Fact, item);
      if (item.subagent !== undefined) fields['subagent'] = item.subagent;
      const {link, openings} = render(item, {id, type, fields, fixed, origin: record?.origin, record: read}, usualRoom);
      rendered.linkTexts.push(link);
      if (openings.length > 0) rendered.openings.push({position, texts: openings.map(opening => canonicalJson(opening))});
      if (fact.kind === 'call' && fact.changes?.length) rendered.changes.push(position);
    }

    // The records are done with, so their buffer carries the lines back, and then the next batch.
    const carrier = lines.length <= bytes.length ? bytes : new Uint8Array(lines.length);
    carrier.set(lines.bytes.subarray(0, lines.length));
    return {...rendered, lines: carrier.subarray(0, lines.length)};
  };
}

export const renderJob: Job<RenderSetup, Batch, Rendered> = {
  worker: 'events',
  name: 'render',
  prepare,
  inputBuffers: ({bytes}) => [bytes.buffer],
  outputBuffers: ({lines}) => [lines.buffer],
};
