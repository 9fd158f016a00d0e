// Entries form a tree. Abandoned branches stay in the file, and what they ran did run, so all are read.
import type {Fact, Outcome, Reading} from '../../model/fact.ts';
import {oddShape, unknownType} from '../../sources/json-record.ts';
import {fields, fromIso, integer, list, nonEmpty, textOf, type Fields} from '../../util/json-values.ts';
import {notice, said, stamped, startedAfresh, typedCommand} from '../usual-messages.ts';
import {outcomeOfCode} from '../usual-results.ts';
import {callOf, resultOf} from './tools.ts';

const quietTypes = new Set<unknown>(['model_change', 'thinking_level_change', 'custom', 'label', 'session_info', 'usage', 'context_edit', 'leaf']);

function replyFacts(block: Fields): Fact[] {
  if (block.type === 'toolCall') return [callOf(block)];
  if (block.type === 'text') return said('message', block.text);
  return block.type === 'thinking' ? said('thinking', block.thinking) : [unknownType(`assistant/${textOf(block.type)}`)];
}

const nestedOutcomes = new Map<unknown, Outcome>([['ok', 'completed'], ['error', 'failed']]);

/** The calls that a tool made of other tools are recorded only with its result, and have none of their own. */
function nestedCalls({calls, complete}: Fields): Fact[] {
  const facts: Fact[] = list(calls).map(fields).map(each => ({...callOf(each), outcome: nestedOutcomes.get(each.status) ?? 'unknown'}));
  const text = 'A tool called others, and the agent did not record all of those calls in full.';
  return complete === false ? [...facts, {kind: 'gap', reason: 'record_too_large', text}] : facts;
}

function execution({command, output, exitCode, cancelled}: Fields): Fact[] {
  const code = integer(exitCode);
  const outcome = cancelled === true ? 'interrupted' : code === undefined ? undefined : outcomeOfCode(code);
  return [{...typedCommand(textOf(command)), outcome}, ...output ? [notice('shell output', textOf(output))] : []];
}

function messageFacts(message: Fields): Fact[] {
  const {role, content, stopReason, errorMessage, provenance} = message;
  switch (role) {
    // OpenClaw says so when another session or a schedule is the sender.
    case 'user': {
      const {kind: sender = 'external_user'} = fields(provenance);
      return [sender === 'external_user' ? {kind: 'prompt', text: textOf(content)} : notice('injected', textOf(content))];
    }

    case 'assistant': {
      const facts = Array.isArray(content) ? content.flatMap(block => replyFacts(fields(block))) : [oddShape('A reply')];
      if (stopReason !== 'aborted' && stopReason !== 'error') return facts;
      return [...facts, notice(stopReason === 'aborted' ? 'interrupted' : 'API error', textOf(errorMessage ?? stopReason))];
    }

    case 'toolResult': return [...nestedCalls(fields(message.nestedCalls)), resultOf(message)];
    case 'bashExecution': return execution(message);
    case 'custom':
    case 'hookMessage': return [notice('injected', textOf(content))];
    case 'compactionSummary':
    case 'branchSummary': return [notice('compaction', textOf(message.summary))];
    case 'system': return [];
    default: return [unknownType(`message/${textOf(role)}`)];
  }
}

function factsOf(entry: Fields): Fact[] {
  switch (entry.type) {
    case 'message': return messageFacts(fields(entry.message));
    case 'compaction':
    case 'branch_summary': return [notice('compaction', textOf(entry.summary))];
    case 'custom_message': return [notice('injected', textOf(entry.content))];
    case 'reset': return [startedAfresh()];
    default: return quietTypes.has(entry.type) ? [] : [unknownType(entry.type)];
  }
}

export function readEntry(entry: Fields): Reading[] {
  const [time, id] = [fromIso(entry.timestamp), nonEmpty(entry.id)];
  if (entry.type === 'session') return [{kind: 'context', time, session: id, cwd: nonEmpty(entry.cwd)}];
  // An id has only 32 bits.
  return stamped(factsOf(entry), id && `${id} ${time}`, {time});
}

export const isHeader = (entry: Fields) => entry.type === 'session' && 'id' in entry && 'timestamp' in entry && 'cwd' in entry;
