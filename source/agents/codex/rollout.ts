import type {ContextChange, Reading} from '../../model/fact.ts';
import {anyRecord, jsonRecords, oddShape, unknownType} from '../../sources/json-record.ts';
import type {Reader} from '../../sources/reader.ts';
import {enclosed, fields, fromIso, fromSeconds, isFields, list, nonEmpty, string, tagged, textOf, type Fields} from '../../util/json-values.ts';
import {entered, notice, typedCommand} from '../usual-messages.ts';
import {outcomeOfCode} from '../usual-results.ts';
import {codexCall, policyContext} from './calls.ts';
import {eventFacts} from './events.ts';
import {codexResult} from './outputs.ts';

const quietEnvelopes = new Set<unknown>([
  'world_state', 'inter_agent_communication_metadata', 'token_usage_record', 'security_risk_score', 'retained_context', 'realtime_item',
]);
const quietItems = new Set<unknown>([
  'tool_search_call', 'tool_search_output', 'image_generation_call', 'compaction', 'compaction_summary', 'context_compaction', 'other',
  'configuration_update', 'compaction_trigger', 'additional_tools',
]);
const envelopes = new Set<unknown>(['session_meta', 'turn_context', 'response_item', 'event_msg', 'compacted']);

// Codex wraps what it injects in a tag with a snake-case name; a person may well start a prompt with `<div>`.
const injected = /^\s*(?:<(?:[a-z]+(?:_[a-z]+)+|skill|image)>|<\/image>|# AGENTS\.md instructions)/;

const isBareHeader = (record: Fields) => record.type === undefined && typeof record.id === 'string' && typeof record.timestamp === 'string'
  && ('instructions' in record || 'git' in record || Object.keys(record).length === 2);

function read(record: Fields): Reading[] {
  const time = fromIso(record.timestamp);
  const readings = 'payload' in record ? enveloped(record) : bare(record);
  if (readings.length === 0) return [{kind: 'bookkeeping', time}];
  for (const reading of readings) reading.time = time;
  return readings;
}

function bare(record: Fields): Reading[] {
  if (record.record_type === 'state') return [];
  return isBareHeader(record) ? [header(record)] : item(record, true);
}

function enveloped({type, payload}: Fields): Reading[] {
  if (quietEnvelopes.has(type)) return [];
  if (!isFields(payload)) return [oddShape('A record')];
  switch (type) {
    case 'session_meta': return [header(payload)];
    case 'turn_context': return [policyContext(payload)];
    case 'response_item': return item(payload, false);
    case 'event_msg': return eventFacts(payload);
    case 'compacted': return [notice('compaction', nonEmpty(payload.message) ?? 'Conversation compacted')];
    case 'inter_agent_communication': return [notice('agent message', textOf(payload.content))];
    default: return [unknownType(type)];
  }
}

function header({id, cwd, source, cli_version: version, parent_thread_id: parentId, session_id: root}: Fields): ContextChange {
  const {subagent} = fields(source);
  const parent = subagent === undefined ? undefined : nonEmpty(fields(fields(subagent).thread_spawn).parent_thread_id ?? parentId);
  return {
    kind: 'context',
    // A subagent's parent can be a subagent too.
    session: parent === undefined ? nonEmpty(id) : (root === id ? undefined : nonEmpty(root)) ?? parent,
    subagent: parent && nonEmpty(id),
    cwd: nonEmpty(cwd),
    version: nonEmpty(version),
  };
}

/** An automation or another thread speaks through a named output that answers no call. */
const isUnasked = ({call_id: id, name}: Fields) => !id && typeof name === 'string';

function item(payload: Fields, isBare: boolean): Reading[] {
  switch (payload.type) {
    case 'function_call':
    case 'custom_tool_call': return [typeof payload.name === 'string' ? codexCall(payload, payload.name) : oddShape('A tool call')];
    case 'local_shell_call': return [codexCall(payload, 'local_shell')];
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [isUnasked(payload) ? notice('injected', textOf(payload.output)) : codexResult(payload)];
    case 'message':
      if (payload.role === 'user') return userMessage(payload, isBare);
      return payload.role === 'assistant' ? speech('message', textOf(payload.content), payload.id) : [];
    case 'reasoning': return speech('thinking', textOf(payload.summary) || textOf(payload.content), payload.id);
    case 'agent_message': return [notice('agent message', textOf(payload.content))];
    case 'web_search_call': return [notice('web search', textOf(payload.action))];
    case 'ghost_snapshot': {
      const commit = textOf(fields(payload.ghost_commit).id);
      return [{kind: 'notice', label: 'snapshot', text: `The work tree was saved as git commit ${commit}`, identity: commit}];
    }

    default: return quietItems.has(payload.type) ? [] : [unknownType(payload.type)];
  }
}

const speech = (kind: 'message' | 'thinking', text: string, id: unknown): Reading[] => (text ? [{kind, text, identity: nonEmpty(id)}] : []);

/** In the enveloped layout, what a person typed is taken from the event that repeats this message. */
function userMessage({content, id}: Fields, isBare: boolean): Reading[] {
  const readings: Reading[] = [];
  const said: string[] = [];
  for (const block of string(content) ? [content] : list(content)) {
    const text = textOf([block]);
    if (text.startsWith('<user_shell_command>')) readings.push(...userCommand(text, nonEmpty(id)));
    else if (text.startsWith('<environment_context>')) readings.push(environment(text));
    else if (text.startsWith('<subagent_notification>')) readings.push(notice('agent message', text));
    else if (isBare && !injected.test(text)) said.push(text);
  }

  if (said.length > 0) readings.push({kind: 'prompt', text: said.join('\n')});
  return readings;
}

const environment = (text: string) => policyContext({
  cwd: tagged(text, 'cwd') ?? /^Current working directory: (.+)/m.exec(text)?.[1],
  shell: tagged(text, 'shell')?.trim(),
  approval_policy: tagged(text, 'approval_policy') ?? /^Approval policy: (.+)/m.exec(text)?.[1],
  sandbox_policy: tagged(text, 'sandbox_mode') ?? /^Sandbox mode: (.+)/m.exec(text)?.[1],
});

function userCommand(text: string, identity?: string): Reading[] {
  const resultStart = /<\/command>\s*<result>/.exec(text)?.index ?? text.length;
  const command = enclosed(text.slice(0, resultStart + '</command>'.length), 'command')?.trim();
  if (command === undefined) return [oddShape('A command typed by the user')];
  const output = enclosed(text.slice(resultStart), 'result')?.trim() ?? '';
  const code = /^Exit code: (-?\d+)/.exec(output)?.[1];
  const outcome = code ? outcomeOfCode(Number(code)) : undefined;
  const typed: Reading = {...typedCommand(command), outcome, identity};
  return output ? [typed, {kind: 'notice', label: 'shell output', text: output, identity}] : [typed];
}

const opening = /^\{(?:.{0,80}"type":\s*"(?:session_meta|response_item)",\s*"payload"|"id":"[\w-]{36}","timestamp":"[^"]+","instructions")/;

function belongs(record: Fields) {
  if ('payload' in record) return envelopes.has(record.type);
  return record.record_type === 'state' || isBareHeader(record) || (record.type === 'function_call' && 'call_id' in record);
}

export const codexRollout: Reader = {
  format: 'codex',
  title: 'Codex rollout',
  agent: 'codex',
  role: 'transcript',
  windowsDialect: 'powershell',
  pollsReportProcess: true,
  recognises: anyRecord(belongs, opening),
  read: jsonRecords(read),
};

/** `history.jsonl` holds what was typed, and outlives the rollouts. */
export const codexPrompts: Reader = {
  format: 'codex-prompts',
  title: 'Codex prompt history',
  agent: 'codex',
  role: 'prompts',
  recognises: anyRecord(record => typeof record.text === 'string' && typeof record.ts === 'number' && 'session_id' in record),
  read: jsonRecords(({text, ts, session_id: session}) =>
    (typeof text === 'string' ? entered(text, {time: fromSeconds(ts), session: nonEmpty(session)}) : [])),
};
