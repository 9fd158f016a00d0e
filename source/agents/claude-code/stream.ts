// What `claude -p --output-format stream-json` prints: the transcript's messages, mostly without times, and without the prompt.
import type {Fact, Reading} from '../../model/fact.ts';
import {anyRecord, jsonRecords, unknownType} from '../../sources/json-record.ts';
import type {Reader} from '../../sources/reader.ts';
import {type Fields, fields, fromIso, isFields, list, nonEmpty, textOf} from '../../util/json-values.ts';
import {notice} from '../usual-messages.ts';
import {assistantFacts, userFacts} from './messages.ts';
import {taskEnding} from './results.ts';

const quietTypes = new Set<unknown>([
  'stream_event', 'rate_limit_event', 'tool_progress', 'tool_use_summary', 'auth_status', 'prompt_suggestion', 'keep_alive',
  'control_request', 'control_response', 'control_cancel_request', 'command_lifecycle', 'conversation_reset', 'active_goal',
]);

function read(record: Fields): Reading[] {
  const time = fromIso(record.timestamp);
  const session = nonEmpty(record.session_id);
  if (record.type === 'system' && (record.subtype === 'init' || record.permissionMode !== undefined)) {
    const version = nonEmpty(record.claude_code_version);
    return [{kind: 'context', time, session, cwd: nonEmpty(record.cwd), mode: nonEmpty(record.permissionMode), version}];
  }

  // A subagent has no id of its own here, only that of the call that started it.
  const subagent = nonEmpty(record.parent_tool_use_id);
  const uuid = nonEmpty(record.uuid);
  const facts = factsOf(record, subagent ? 'brief' : 'prompt');
  for (const [index, fact] of facts.entries()) {
    Object.assign(fact, {time, session, subagent});
    if (uuid && fact.kind !== 'gap') fact.identity ??= `${uuid}/${index}`;
  }

  return facts.length > 0 ? facts : [{kind: 'bookkeeping', time}];
}

function factsOf(record: Fields, speaker: 'prompt' | 'brief'): Fact[] {
  const {content} = fields(record.message);
  switch (record.type) {
    case 'assistant': return assistantFacts(content);
    case 'user': return userFacts(content, withDecision(record), speaker, record.isSynthetic === true ? 'injected' : undefined);
    case 'system': return system(record);
    case 'result': return runEnded(record);
    default: return quietTypes.has(record.type) ? [] : [unknownType(record.type)];
  }
}

/** The stream has its own names for what a transcript says of a call's permission. */
function withDecision(record: Fields): Fields {
  const {permission_decision: permissionDecision} = fields(list(record.tool_result_meta)[0]);
  return permissionDecision ? {...record, permissionDecision} : record;
}

function system(record: Fields): Fact[] {
  if (record.subtype === 'compact_boundary') return [notice('compaction', 'Conversation compacted')];
  if (record.subtype === 'hook_response') {
    return [notice('hook', [record.hook_name, record.stdout, record.stderr].map(textOf).join('\n').trim())];
  }

  if (record.subtype === 'permission_denied') return [denial(record)];
  if (record.subtype !== 'task_notification') return [];
  const toolUseId = nonEmpty(record.tool_use_id);
  const ending = taskEnding(record.task_id, record.status);
  return [{kind: 'notice', label: 'task notification', text: textOf(record.summary), toolUseId, ending: ending && {...ending, toolUseId}}];
}

/** This settles a call's outcome, whatever words its result used. */
function denial({tool_name: tool, tool_use_id: id}: Fields): Fact {
  const toolUseId = nonEmpty(id);
  return {kind: 'notice', label: 'denied', text: textOf(tool), toolUseId, ending: {toolUseId, outcome: 'rejected'}};
}

const runEnded = ({subtype, result, errors, permission_denials: denials}: Fields): Fact[] =>
  [...list(denials).map(each => denial(fields(each))), notice('run ended', `${textOf(subtype)}\n${textOf(result ?? errors)}`.trim())];

function belongs(record: Fields) {
  if (typeof record.session_id !== 'string' || 'sessionId' in record) return false;
  if (record.type === 'system' || record.type === 'result') return 'subtype' in record;
  return (record.type === 'user' || record.type === 'assistant') && isFields(record.message);
}

export const claudeStream: Reader = {
  format: 'claude-stream',
  title: 'Claude Code event stream',
  agent: 'claude-code',
  role: 'transcript',
  recognises: anyRecord(belongs, /^\{"type":"system","subtype":"init"/),
  read: jsonRecords(read),
};
