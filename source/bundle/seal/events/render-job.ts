// Everything about a line of events.jsonl that does not depend on the lines before it, so it can be done on any thread.
import {sha256Hex} from '#sha256';
import type {Capture, Fact} from '../../../model/fact.ts';
import type {Job} from '../../../runtime/job.ts';
import {readerOf, readingsOf} from '../../../sources/formats.ts';
import {isFields, type Fields} from '../../../util/json-values.ts';
import {oncePerKey} from '../../../util/once.ts';
import {clip, isoTime} from '../../../util/text.ts';
import {canonicalJson} from '../../format/canonical-json.ts';
import {genesis, linkText, mostLineBytes, type SealedEvent} from '../../format/chain.ts';
import {eventsOf, type PendingEvent, type RenderBatch, type RunContext} from './batches.ts';
import {createPayloads, type PayloadDraft} from './payload.ts';
import {excerptLength} from './truncate.ts';

function captureFields(fact: Capture, cwd: string | undefined): [string, Fields] {
  const {phase, tool: toolName, toolUseId, command, path, outcome, exitCode = null} = fact;
  if (phase === 'after') return ['tool_call_effect', {toolName, toolUseId, cwd, command, path, outcome, exitCode, durationMs: null}];
  const argv = fact.argv ?? (command === undefined ? [toolName.toLowerCase(), ...path ? [path] : []] : ['bash', '-c', command]);
  return ['shell_command_pre', {toolName, toolUseId, cwd, path, argv, dialect: fact.dialect}];
}

/**
 * What each kind of event is called in events.jsonl, and which of its fields go there. agents/depose/events.ts is the way back.
 * The item has what the timeline knows of an event and its record does not say.
 */
function eventFields(fact: Fact, item: PendingEvent): [type: string, fields: Fields] {
  const {shared: {cwd, mode, dialect}, tool, outcome, approval, provenance} = item;
  const {text} = fact;
  switch (fact.kind) {
    case 'prompt': return ['prompt', {text, mode}];
    case 'brief': return ['subagent_brief', {text}];
    case 'message': return ['assistant_message', {content: text}];
    case 'thinking': return ['assistant_thinking', {content: text}];
    case 'notice': return ['notice', {label: fact.label, content: text, toolUseId: fact.toolUseId}];
    case 'call': {
      const input = isFields(fact.input) ? fact.input : {};
      const command = input['command'] === fact.command ? undefined : fact.command;
      const path = input['file_path'] === fact.path ? undefined : fact.path;
      return [
        'tool_call_intent',
        {toolName: fact.tool, toolInput: fact.input ?? null, toolUseId: fact.toolUseId, command, path, cwd, mode, dialect, outcome, approval, provenance},
      ];
    }

    case 'result': {
      const {toolUseId, isError, exitCode = null} = fact;
      return ['tool_result', {toolName: tool ?? '', output: text, exitCode, toolUseId, isError, outcome: fact.outcome}];
    }

    case 'shell': return [
      'shell_command_pre',
      {toolName: fact.tool, argv: ['sh', '-c', fact.command], source: 'reconstructed', cwd, dialect, outcome},
    ];
    case 'ref': return ['ref_move', {from: fact.from, to: fact.to, author: fact.author, message: text, cwd}];
    case 'backup': return ['file_backup', {backups: fact.backups.map(({path, name}) => ({name, path})), content: text}];
    case 'capture': return captureFields(fact, cwd);
    case 'receipt': return [
      'receipt',
      {phase: fact.phase, toolName: fact.tool, toolUseId: fact.toolUseId, decision: fact.decision, content: text},
    ];
    case 'gap': return ['gap', {detail: text}];
  }
}

export type Rendered = {
  /** Whole lines, each with `genesis` where its chain hash belongs. */
  bytes: Uint8Array<ArrayBuffer>;
  length: number;
  /** For each event, where in `bytes` its chain hash belongs, and its `linkText`. */
  hashStarts: number[];
  links: string[];
  /** By event, the canonical JSON of each. */
  openings: Array<{position: number; texts: string[]}>;
};

type RenderSetup = {secrets: string[]; seed: string};

const usualRoom = 1_000_000;
const longestName = 256;
const mostSessionsRemembered = 500;

/** Takes text as UTF-8, in a buffer that grows and is used again for each batch. */
class Lines {
  bytes = Buffer.allocUnsafeSlow(1 << 20);
  length = 0;

  /** Returns where the text starts. */
  add(text: string) {
    const start = this.length;
    const most = start + 3 * text.length;
    if (most > this.bytes.length) this.bytes = Buffer.concat([this.bytes.subarray(0, start)], 2 * most);
    this.length += this.bytes.write(text, start);
    return start;
  }
}

function prepare({secrets, seed}: RenderSetup) {
  const {payloadOf, mask, recordHoldsSecret} = createPayloads(secrets, seed);
  const sessionIdOf = oncePerKey((session: string) => clip(mask(session), longestName), mostSessionsRemembered);
  const lines = new Lines();

  const readRecord = (record: Buffer, {copy}: RunContext) =>
    ({record, readings: readingsOf(readerOf(copy!.format)!, record), hash: sha256Hex(record), holdsSecret: recordHoldsSecret(record)});

  function render(item: PendingEvent, draft: PayloadDraft, rendered: Pick<Rendered, 'hashStarts' | 'links' | 'openings'>, room: number) {
    const {id, index, position, time, parent = null, shared} = item;
    const {payload, openings} = payloadOf(draft, room);
    const payloadJson = canonicalJson(payload);
    // The keys are in canonical order, which spares a sort.
    const event: SealedEvent = {
      agentId: shared.agent,
      chainHash: genesis,
      id,
      monoNs: String(index),
      parentEventId: parent,
      payload: 0,
      payloadHash: sha256Hex(payloadJson),
      sessionId: sessionIdOf(shared.session ?? ''),
      type: draft.type,
      wallTs: isoTime(time) ?? '',
    };
    // The payload is most of the line, so it is printed only once. A quote within a value is escaped, so these are keys.
    const [head, tail] = canonicalJson(event).split('"payload":0') as [string, string];
    const start = lines.add(`${head}"payload":${payloadJson}${tail}\n`);
    if (lines.length - start > mostLineBytes && room === usualRoom) {
      lines.length = start;
      render(item, draft, rendered, excerptLength);
      return;
    }

    rendered.hashStarts.push(start + Buffer.byteLength(head.slice(0, head.indexOf('"chainHash":"') + '"chainHash":"'.length)));
    rendered.links.push(linkText(event));
    if (openings.length > 0) rendered.openings.push({position, texts: openings.map(each => canonicalJson(each))});
  }

  return (batch: RenderBatch): Rendered => {
    const rendered = {hashStarts: [], links: [], openings: []};
    let read: ReturnType<typeof readRecord> | undefined;
    lines.length = 0;
    for (const item of eventsOf(batch)) {
      const {id, kind, record, shared, fixed, isWhole, line, offset} = item;
      if (record !== read?.record) read = record && readRecord(record, shared);
      const fact = item.fact ?? read!.readings[item.part] as Fact;
      const [type, fields] = eventFields(fact.kind === kind ? fact : {...fact, kind} as Fact, item);
      if (shared.subagent !== undefined) fields['subagent'] = shared.subagent;
      const origin = record && {compression: shared.copy!.compression, file: shared.copy!.file, length: record.length, line, offset};
      render(item, {id, type, fields, fixed, isWhole, origin, record: read}, rendered, usualRoom);
    }

    // The records are done with, so their buffer carries the lines back, and then the next batch.
    const {length} = lines;
    const bytes = length <= batch.bytes.length ? batch.bytes : new Uint8Array(length);
    bytes.set(lines.bytes.subarray(0, length));
    return {...rendered, bytes, length};
  };
}

export const renderJob: Job<RenderSetup, RenderBatch, Rendered> = {
  worker: 'events',
  name: 'render',
  prepare,
  inputBuffers: ({bytes}) => [bytes.buffer],
  outputBuffers: ({bytes}) => [bytes.buffer],
};
