// Everything about a line of events.jsonl that does not depend on the lines before it, so it can be done on any thread.
import {sha256Hex} from '#sha256';
import {createSearch, shortestRecurring} from '../detect/secrets/known.ts';
import {createMasker} from '../detect/secrets/mask.ts';
import type {Fact, Kind} from '../evidence/fact.ts';
import type {RecordFormat} from '../evidence/source.ts';
import {clip, isoTime} from '../evidence/text.ts';
import {canonicalJson, type JsonObject} from '../format/canonical-json.ts';
import {genesis, linkText, mostLineBytes} from '../format/chain.ts';
import type {SealedOrigin} from '../format/extension.ts';
import type {Job} from '../platform/worker-pool.ts';
import {readerOf, readingsOf} from '../readers/index.ts';
import {eventFields, type Setting} from './event-fields.ts';
import {excerptLength} from './lean.ts';
import {type PayloadDraft, sealedPayload} from './payload.ts';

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

export type Rendered = {
  /** Whole lines, each with zeros where its chain hash belongs. */
  lines: Uint8Array<ArrayBuffer>;
  linkTexts: string[];
  /** By event, the canonical JSON of each. */
  openings: Array<{position: number; texts: string[]}>;
  /** The positions of the events that change files. */
  changes: number[];
};

export type RenderSetup = {secrets: string[]; seed: string};

export const chainHashKey = '"chainHash":"';
const usualRoom = 1_000_000;
const longestName = 256;

function prepare({secrets, seed}: RenderSetup) {
  const masker = createMasker(secrets);
  const findKnown = createSearch(secrets);
  // The scan has run the patterns over these records already. Only a value too short to be searched for needs them again.
  const holdsSecret = secrets.some(({length}) => length < shortestRecurring) ? masker.holdsSecret : (text: string) => findKnown(text).length > 0;
  const asName = (text: string) => clip(masker.mask(text), longestName).toWellFormed();
  let lastSession = {raw: '', sealed: ''};

  function readRecord(bytes: Uint8Array, {origin, format, start}: NonNullable<Item['record']>) {
    const record = Buffer.from(bytes.buffer, bytes.byteOffset + start, origin.length);
    const readings = readingsOf(readerOf(format)!, record);
    return {start, readings, hash: sha256Hex(record), holdsSecret: secrets.length > 0 && holdsSecret(record.toString())};
  }

  function render(item: Item, draft: PayloadDraft, room: number) {
    const {id, index, time, agent: agentId, session = '', parent: parentEventId = null} = item;
    if (session !== lastSession.raw) lastSession = {raw: session, sealed: asName(session)};
    const {text, openings} = sealedPayload(draft, {masker, seed, room});
    const [monoNs, payloadHash, sessionId, type, wallTs] = [String(index), sha256Hex(text), lastSession.sealed, draft.type, isoTime(time) ?? ''];
    const before = JSON.stringify({id, monoNs, parentEventId}).slice(1, -1);
    const after = JSON.stringify({payloadHash, sessionId, type, wallTs}).slice(1);
    const line = `{"agentId":${JSON.stringify(agentId)},${chainHashKey}${genesis}",${before},"payload":${text},${after}\n`;
    return {line, openings, link: linkText({agentId, id, monoNs, parentEventId, payloadHash, sessionId, type, wallTs})};
  }

  return ({items, bytes}: Batch): Rendered => {
    const rendered: Omit<Rendered, 'lines'> = {linkTexts: [], openings: [], changes: []};
    let lines = '';
    let read: ReturnType<typeof readRecord> | undefined;
    for (const item of items) {
      const {id, position, record} = item;
      if (record?.start !== read?.start) read = record && readRecord(bytes, record);
      const fact = item.fact ?? read!.readings[record!.part] as Fact;
      const [type, fields] = eventFields(fact.kind === item.kind ? fact : {...fact, kind: item.kind} as Fact, item);
      fields['subagent'] = item.subagent;
      const fixed = {origin: record?.origin, ...item.fixed};
      for (const name in item.fixed) delete fields[name];
      const draft = {id, type, fields, fixed, hashes: read ? {originHash: read.hash} : {}, recordHoldsSecret: read?.holdsSecret ?? false};
      let event = render(item, draft, usualRoom);
      if (event.line.length > mostLineBytes / 3 && Buffer.byteLength(event.line) > mostLineBytes) event = render(item, draft, excerptLength);
      lines += event.line;
      rendered.linkTexts.push(event.link);
      if (event.openings.length > 0) rendered.openings.push({position, texts: event.openings.map(opening => canonicalJson(opening))});
      if (fact.kind === 'call' && fact.changes?.length) rendered.changes.push(position);
    }

    return {...rendered, lines: new TextEncoder().encode(lines)};
  };
}

export const renderJob: Job<RenderSetup, Batch, Rendered> = {
  worker: 'render-events',
  prepare,
  inputBuffers: ({bytes}) => [bytes.buffer],
  outputBuffers: ({lines}) => [lines.buffer],
};
