// Reads a line of the extract: a message, or one part with what is known of its message.
import type {Context, Reading} from '../../model/fact.ts';
import {unknownType} from '../../sources/json-record.ts';
import {fields, fromMilliseconds, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {notice, typedCommand} from '../usual-messages.ts';
import {callOf, resultOf} from './calls.ts';
import {copiesBeforeTurn} from './file-copies.ts';
import {numberOf} from './stores.ts';

const idTimeRange = 2 ** 36;
const soonAfter = 10_000;

/**
 * When a part was made, which its id tells. Its own `start` moves on while a command prints, and its row's time is that of an upgrade.
 * A fork gives old parts new ids, so the id counts only if it fits the times that are recorded.
 */
export function timeOf(part: Fields, message: Fields) {
  const created = fromMilliseconds(fields(message.time).created);
  const start = fromMilliseconds(fields(fields(part.state).time ?? part.time).start);
  const number = numberOf(part.id);
  if (created === undefined || number === undefined) return start ?? created;
  const made = created + ((Math.floor(number / 4096) - (created % idTimeRange) + idTimeRange) % idTimeRange);
  const latest = start ?? fromMilliseconds(fields(message.time).completed) ?? (message.role === 'user' ? created + soonAfter : created + idTimeRange / 2);
  return made <= latest ? made : start ?? created;
}

/** `run` puts quotes around a prompt that has a space in it. */
function asTyped(text: string) {
  const inner = text.trimEnd().slice(1, -1);
  const isWrapped = text.trimEnd() === `"${inner}"` && inner.includes(' ') && !/(?<!\\)"/.test(inner);
  return isWrapped ? inner.replaceAll(String.raw`\"`, '"') : text;
}

function readText(part: Fields, message: Fields, time: number | undefined): Reading {
  const text = textOf(part.text);
  if (text.trim() === '') return {kind: 'bookkeeping', time};
  // The same in a fork's copy, and in a store from before and after an upgrade.
  const identity = `${String(fields(message.time).created)} ${String(fields(part.time).start)}`;
  const common = {text, time, identity: message.time ? identity : undefined};
  if (part.type === 'reasoning') return {kind: 'thinking', ...common};
  if (message.isSummary) return {kind: 'notice', label: 'compaction', ...common};
  if (part.synthetic || part.ignored || !message.role) return {kind: 'notice', label: 'added text', ...common};
  return message.role === 'user' ? {kind: 'prompt', ...common, text: asTyped(text)} : {kind: 'message', ...common};
}

function readTool(part: Fields, message: Fields, time: number | undefined, {cwd}: Context): Reading[] {
  const call = Object.assign(callOf(part, cwd), {time});
  const result = resultOf(call, fields(part.state));
  const {command, identity, dialect} = call;
  if (!message.isTyped || command === undefined) return result ? [call, result] : [call];
  const typed: Reading = {...typedCommand(command), time, identity, dialect};
  return result?.text ? [typed, {kind: 'notice', label: 'command output', text: result.text, time: result.time, identity}] : [typed];
}

function readPart(part: Fields, message: Fields, context: Context): Reading[] {
  const time = timeOf(part, message);
  switch (part.type) {
    case 'text': case 'reasoning': return [readText(part, message, time)];
    case 'tool': return readTool(part, message, time, context);
    case 'subtask': return [{kind: 'prompt', text: textOf(part.prompt), time}];
    case 'file': return [{...notice('attachment', nonEmpty(part.filename) ?? textOf(part.mime)), time}];
    case 'step-start': case 'step-finish': case 'snapshot': case 'patch': case 'agent': case 'retry': case 'compaction':
      return [{kind: 'bookkeeping', time}];
    default: return [unknownType(part.type, time)];
  }
}

function readMessage({time: times, error, summary}: Fields, root: string | undefined): Reading[] {
  const {created, completed} = fields(times);
  const time = fromMilliseconds(created);
  if (error) {
    const {name, data} = fields(error);
    const label = name === 'MessageAbortedError' ? 'interrupted' : 'error';
    return [{...notice(label, nonEmpty(fields(data).message) ?? textOf(name)), time: fromMilliseconds(completed) ?? time}];
  }

  const files = root ? copiesBeforeTurn(fields(summary).diffs, root) : [];
  const text = files.map(({path}) => path).join('\n');
  return files.length > 0 ? [{kind: 'notice', label: 'files that this turn changes or deletes', text, files, time, identity: String(time)}] : [];
}

export function readRecord(record: Fields, context: Context): Reading[] {
  if (record.part) return readPart(fields(record.part), fields(record.in), context);
  return [{kind: 'context', version: string(record.version)}, ...readMessage(fields(record.message), nonEmpty(record.root))];
}
