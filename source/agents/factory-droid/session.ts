// A header, and then messages in the blocks of Anthropic's API.
import type {Call, Fact, FileCopy, Reading, Result} from '../../model/fact.ts';
import {oddShape, unknownType} from '../../sources/json-record.ts';
import {fields, fromIso, integer, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {userFacts} from '../claude-code/messages.ts';
import {blocksOf, notice, said, stamped} from '../usual-messages.ts';
import {exited, mayHaveRun, plainRead} from '../usual-results.ts';
import {usualCall} from '../usual-tools.ts';
import {actionOf, goesOn} from './tools.ts';

function resultOf({tool_use_id: id, content, is_error: flag}: Fields): Result {
  const text = textOf(content);
  const isError = flag === true || (flag === undefined && text.startsWith('Error: '));
  const result: Result = {kind: 'result', toolUseId: string(id) ?? '', text, isError, outcome: isError ? 'failed' : 'completed'};
  const [ending, code] = /\n\n\[Process exited with code (-?\d{1,10})\]$/.exec(text.slice(-60)) ?? [];
  if (ending) {
    const printed = text.slice(0, -ending.length).replace(/^Error: Command failed \(exit code: -?\d+\)\n?|^Command completed successfully$/, '');
    return Object.assign(result, exited(Number(code)), {printed});
  }

  if (!isError) return goesOn(text) ? {...result, outcome: 'background'} : result;
  // The same words may be written for No at a prompt and for Escape while it runs.
  if (/^[^\n]{0,60}\b(?:cancell?ed|interrupted)\b/i.test(text)) return {...result, outcome: 'unknown'};
  // A command that ran has an exit code, and a hook refuses in its own words.
  return mayHaveRun.test(text) ? result : {...result, doubt: 'may-be-refusal'};
}

function replyFacts(block: Fields): Fact[] {
  switch (block.type) {
    case 'text': return said('message', block.text);
    case 'thinking': return said('thinking', block.thinking);
    case 'redacted_thinking': return [];
    case 'tool_use': return [usualCall(textOf(block.name), actionOf(textOf(block.name)), string(block.id) ?? '', block.input)];
    default: return [unknownType(`assistant/${textOf(block.type)}`)];
  }
}

function messageFacts(id: string | undefined, message: Fields): Fact[] {
  const {role, content, visibility, hookEventName} = message;
  if (hookEventName !== undefined) return [notice('hook', textOf(message))];
  const blocks = blocksOf(content);
  if (!blocks) return [oddShape('A message')];
  if (role === 'assistant') return blocks.flatMap(block => replyFacts(block));
  const isTyped = role === 'user' && !id?.startsWith('context-') && visibility !== 'llm_only' && visibility !== 'user_only';
  const [results, rest] = [blocks.filter(({type}) => type === 'tool_result'), blocks.filter(({type}) => type !== 'tool_result')];
  return [...results.map(block => resultOf(block)), ...userFacts(rest, {}, 'prompt', isTyped ? undefined : 'injected')];
}

const quietTypes = new Set<unknown>(['agent_turn_outcome', 'todo_state', 'session_end']);

function factsOf(record: Fields, id: string | undefined): Fact[] {
  switch (record.type) {
    case 'message': return messageFacts(id, fields(record.message));
    case 'compaction_state': return [notice('compaction', textOf(record.summaryText))];
    default: return quietTypes.has(record.type) ? [] : [unknownType(record.type)];
  }
}

export function read(record: Fields): Reading[] {
  const [time, id] = [fromIso(record.timestamp), nonEmpty(record.id)];
  if (record.type === 'session_start') {
    const caller = nonEmpty(record.callingSessionId);
    return [{kind: 'context', session: caller ?? id, subagent: caller && id, cwd: nonEmpty(record.cwd)}];
  }

  return stamped(factsOf(record, id), id, {time});
}

const linesInOneRead = 2400;

/** Whatever it has to say of a read, such as that it was cut short, comes in a reminder. */
export function copiesInText({action, path, input}: Call, {text, outcome}: Result): FileCopy[] {
  const {offset, limit} = fields(input);
  const isPlain = !offset && !/<system-reminder>|^\[image\]$|truncated[^\n]{0,200}\]$/m.test(text);
  return action === 'read' && path && outcome === 'completed' && isPlain ? plainRead(path, text, {mostLines: integer(limit) ?? linesInOneRead}) : [];
}
