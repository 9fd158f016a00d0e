// Everything about a line of events.jsonl that does not depend on the lines before it, so it can be done on any thread.
import {sha256Hex} from '#sha256';
import type {Fact} from '../../evidence/fact.ts';
import {clip, isoTime} from '../../evidence/text.ts';
import {canonicalJson} from '../../format/canonical-json.ts';
import {genesis, mostLineBytes} from '../../format/chain.ts';
import type {Job} from '../../platform/job.ts';
import {readerOf, readingsOf} from '../../readers/index.ts';
import {type Batch, type Item, itemsOf, type Shared} from './batches.ts';
import {eventFields} from './event-fields.ts';
import {excerptLength} from './lean.ts';
import {createPayloads, type PayloadDraft} from './payload.ts';

export type Rendered = {
  /** Whole lines, each with zeros where its chain hash belongs. Then for each what that hash is taken of, with room for the last. */
  bytes: Uint8Array<ArrayBuffer>;
  linksStart: number;
  /** For each event, where its chain hash belongs and how long its link is. */
  hashStarts: number[];
  linkLengths: number[];
  /** By event, the canonical JSON of each. */
  openings: Array<{position: number; texts: string[]}>;
};

type RenderSetup = {secrets: string[]; seed: string};

const usualRoom = 1_000_000;
const longestName = 256;
const roomForPrevious = ' '.repeat(32);

/** Takes text as UTF-8, in a buffer that grows and is used again for each batch. */
class Written {
  bytes = Buffer.allocUnsafeSlow(1 << 20);
  length = 0;

  /** Returns how many bytes it took. */
  add(text: string) {
    const most = this.length + 3 * text.length;
    if (most > this.bytes.length) this.bytes = Buffer.concat([this.bytes.subarray(0, this.length)], 2 * most);
    const count = this.bytes.write(text, this.length);
    this.length += count;
    return count;
  }

  from(start: number) {
    return this.bytes.subarray(start, this.length);
  }
}

function prepare({secrets, seed}: RenderSetup) {
  const {payloadOf, mask, recordHoldsSecret} = createPayloads(secrets, seed);
  const lines = new Written();
  const links = new Written();

  /** The JSON that a run of events shares, in canonical order. */
  function spell(shared: Shared) {
    const {agent, session = '', copy} = shared;
    const opening = `{"agentId":${JSON.stringify(agent)},`;
    return {
      shared,
      opening,
      bytesBeforeHash: Buffer.byteLength(`${opening}"chainHash":"`),
      session: JSON.stringify(clip(mask(session), longestName).toWellFormed()),
      file: copy && canonicalJson({compression: copy.compression, file: copy.file}).slice(0, -1),
    };
  }

  const readRecord = (record: Buffer, {copy}: Shared) =>
    ({record, readings: readingsOf(readerOf(copy!.format)!, record), hash: sha256Hex(record), holdsSecret: recordHoldsSecret(record)});

  /** Adds the event's line and its `linkText`, spelled out for speed. Ids, hashes, types and times hold nothing that JSON escapes. */
  function render(item: Item, spelled: ReturnType<typeof spell>, draft: PayloadDraft, rendered: Omit<Rendered, 'bytes'>, room: number) {
    const {id, index, position, time, parent} = item;
    const {opening, session, bytesBeforeHash} = spelled;
    const {text, openings} = payloadOf(draft, room);
    const lineStart = lines.length;
    const ids = `"id":"${id}","monoNs":"${index}","parentEventId":${parent === undefined ? 'null' : `"${parent}"`}`;
    const payloadStart = lineStart + lines.add(`${opening}"chainHash":"${genesis}",${ids},"payload":`);
    lines.add(text);
    const payloadHash = sha256Hex(lines.from(payloadStart));
    const closing = `,"payloadHash":"${payloadHash}","sessionId":${session},"type":"${draft.type}","wallTs":"${isoTime(time) ?? ''}"}`;
    lines.add(`${closing}\n`);
    if (lines.length - lineStart > mostLineBytes && room === usualRoom) {
      lines.length = lineStart;
      render(item, spelled, draft, rendered, excerptLength);
      return;
    }

    rendered.hashStarts.push(lineStart + bytesBeforeHash);
    rendered.linkLengths.push(links.add(roomForPrevious + payloadHash + opening + ids + closing));
    if (openings.length > 0) rendered.openings.push({position, texts: openings.map(each => canonicalJson(each))});
  }

  return (batch: Batch): Rendered => {
    const rendered: Omit<Rendered, 'bytes'> = {linksStart: 0, hashStarts: [], linkLengths: [], openings: []};
    let read: ReturnType<typeof readRecord> | undefined;
    let spelled: ReturnType<typeof spell> | undefined;
    lines.length = links.length = 0;
    for (const item of itemsOf(batch)) {
      const {id, kind, record, shared, fixed} = item;
      if (record !== read?.record) read = record && readRecord(record, shared);
      if (shared !== spelled?.shared) spelled = spell(shared);
      const fact = item.fact ?? read!.readings[item.part] as Fact;
      const [type, fields] = eventFields(fact.kind === kind ? fact : {...fact, kind} as Fact, item);
      if (shared.subagent !== undefined) fields['subagent'] = shared.subagent;
      const origin = record && `${spelled.file},"length":${record.length},"line":${item.line},"offset":${item.offset}}`;
      render(item, spelled, {id, type, fields, fixed, origin, record: read}, rendered, usualRoom);
    }

    // The records are done with, so their buffer carries the lines back, and then the next batch.
    const length = lines.length + links.length;
    const bytes = length <= batch.bytes.length ? batch.bytes : new Uint8Array(length);
    bytes.set(lines.from(0));
    bytes.set(links.from(0), lines.length);
    return {...rendered, bytes, linksStart: lines.length};
  };
}

export const renderJob: Job<RenderSetup, Batch, Rendered> = {
  worker: 'events',
  name: 'render',
  prepare,
  inputBuffers: ({bytes}) => [bytes.buffer],
  outputBuffers: ({bytes}) => [bytes.buffer],
};
