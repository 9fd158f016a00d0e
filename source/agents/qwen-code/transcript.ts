// Claude Code's envelope, around the messages and tools of Gemini CLI.
import type {Approval, Call, Fact, Outcome, Reading} from '../../model/fact.ts';
import {oddShape, unknownType} from '../../sources/json-record.ts';
import {fields, fromIso, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {userFacts} from '../claude-code/messages.ts';
import {backups, echo} from '../claude-code/transcript.ts';
import {typedFacts} from '../gemini-cli/chat.ts';
import {callOf, resultOf} from '../gemini-cli/tools.ts';
import {notice, rewound, said, stamped} from '../usual-messages.ts';

const typedSubtypes = new Set<unknown>([undefined, 'mid_turn_user_message', 'realtime_message']);
const quietSubtypes = new Set<unknown>([
  'attribution_snapshot', 'at_command', 'background_task_completed', 'branch_checkpoint', 'custom_title', 'parent_session', 'agent_bootstrap',
  'agent_launch_prompt', 'agent_retry', 'agent_session_ready', 'goal_state', 'goal_turn_end', 'omni_recall', 'turn_result',
  'user_text_elements', 'session_model', 'session_source', 'session_sources_snapshot', 'session_artifact_event', 'session_artifact_snapshot',
]);

// `auto_accept` is written for a mode, for a rule, and for a person who chose "always".
const decisions = new Map<unknown, Approval>([
  ['accept', {decision: 'approved', by: 'person'}], ['modify', {decision: 'approved', by: 'person'}],
]);

/** A command that fails is a success here too, and its exit code is not recorded. */
function outcomeInTelemetry({command}: Call, {status, decision, error_type: errorType}: Fields): Outcome {
  if (decision === 'reject' || errorType === 'execution_denied') return 'rejected';
  if (status === 'error') return 'failed';
  return status === 'success' && command === undefined ? 'completed' : 'unknown';
}

/** It repeats every call. Where it has no id, the version is one that keeps no other record of a subagent's. */
function telemetry(event: Fields): Fact[] {
  if (event['event.name'] === 'qwen-code.api_error') return [notice('API error', textOf(event.error_message ?? event.error))];
  if (event['event.name'] !== 'qwen-code.tool_call') return [];
  const call = callOf(event.function_name, event.call_id, event.function_args);
  const subagent = /^[^#]+#([^#]+)#\d+$/.exec(string(event.prompt_id) ?? '')?.[1];
  const approval = decisions.get(event.decision);
  if (!call.toolUseId) return subagent ? [{...call, subagent, approval, outcome: outcomeInTelemetry(call, event)}] : [];
  const decided = approval ? [{...notice('approval', textOf(event.decision)), toolUseId: call.toolUseId, approval}] : [];
  if (!subagent) return decided;
  // A subagent's own file words a hook's refusal as any other error.
  const ending = outcomeInTelemetry(call, event) === 'rejected' ? {toolUseId: call.toolUseId, outcome: 'rejected' as const} : undefined;
  return [...echo('subagent progress', call).map(fact => ({...fact, ending})), ...decided];
}

function system(subtype: unknown, payload: Fields): Fact[] {
  switch (subtype) {
    case 'ui_telemetry': return telemetry(fields(payload.uiEvent));
    case 'file_history_snapshot': return list(payload.snapshots).flatMap(each => backups(fields(fields(each).trackedFileBackups)));
    case 'slash_command': return payload.phase === 'result' ? [] : [notice('local command', textOf(payload.rawCommand))];
    case 'chat_compression': return [notice('compaction', 'The conversation was summarised.')];
    case 'rewind': return [rewound()];
    default: return quietSubtypes.has(subtype) ? [] : [unknownType(`system/${textOf(subtype)}`)];
  }
}

function replyFacts({functionCall, text, thought}: Fields): Fact[] {
  const {name, id, args} = fields(functionCall);
  return functionCall ? [callOf(name, id, args)] : said(thought === true ? 'thinking' : 'message', text);
}

function factsOf(record: Fields): Fact[] {
  const {type, subtype, message, provenance = 'real_user', isSidechain} = record;
  if (type === 'system') return system(subtype, fields(record.systemPayload));
  if (type !== 'user' && type !== 'assistant' && type !== 'tool_result') return [unknownType(type)];
  if (message !== undefined && !Array.isArray(fields(message).parts)) return [oddShape('A message')];
  const parts = list(fields(message).parts).map(fields);
  if (type === 'assistant') return parts.flatMap(part => replyFacts(part));
  if (type === 'tool_result') {
    const own = fields(record.toolCallResult);
    return parts.filter(part => part.functionResponse).map(part => {
      const {id, response} = fields(part.functionResponse);
      return resultOf(string(id ?? own.callId) ?? '', part, {status: fields(response).error === undefined ? 'success' : 'error', ...own});
    });
  }

  const texts = parts.flatMap(({text}) => string(text) ?? []);
  if (typedSubtypes.has(subtype) && (provenance === 'real_user' || isSidechain === true)) {
    return typedFacts(subtype === 'mid_turn_user_message' ? [string(fields(record.systemPayload).displayText) ?? texts].flat() : texts);
  }

  return userFacts(texts.join('\n'), {}, 'prompt', 'injected');
}

export function read(record: Fields): Reading[] {
  const [time, cwd] = [fromIso(record.timestamp), nonEmpty(record.cwd)];
  const session = nonEmpty(record.sessionId);
  const facts = factsOf(record);
  if (facts.length === 0) return [{kind: 'bookkeeping', time}];
  const subagent = record.isSidechain === true ? nonEmpty(record.agentId) ?? 'sidechain' : undefined;
  const readings = stamped(facts, nonEmpty(record.uuid), {time, session, subagent, cwd});
  return record.type === 'user' ? [{kind: 'context', time, session, subagent, cwd, version: nonEmpty(record.version)}, ...readings] : readings;
}
