import type {Approval, Backups, Call, Fact, Reading} from '../../model/fact.ts';
import {anyRecord, jsonRecords, unknownType} from '../../sources/json-record.ts';
import type {Reader} from '../../sources/reader.ts';
import {fields, fromIso, isFields, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {notice} from '../usual-messages.ts';
import {approvalOf} from './approvals.ts';
import {toolCall} from './calls.ts';
import {fileCopies} from './file-copies.ts';
import {assistantFacts, userFacts} from './messages.ts';

const bookkeepingTypes = new Set<unknown>([
  'summary', 'mode', 'last-prompt', 'ai-title', 'custom-title', 'agent-name', 'agent-color', 'agent-setting', 'worktree-state',
  'atis-latch', 'tag', 'pr-link', 'task-summary', 'attribution-snapshot', 'content-replacement', 'speculation-accept',
  'marble-origami-commit', 'marble-origami-snapshot', 'bridge-session', 'saved_hook_context', 'relocated', 'fork-context-ref',
  'frame-link', 'cost-state', 'continued-in', 'artifact-autoreact-ledger', 'artifact-comment-monitor', 'api-request-blob',
  'api-request-shape', 'api-request', 'isolation-latch', 'tools-used', 'memory-mode', 'dev-mods', 'ended-by-model',
  'history-suppression', 'observer-ref', 'session-owner', 'data-flow-records', 'data-flow-incomplete', 'derived-from',
  'resume-head-vouch', 'marble-origami-reset',
]);
const chainedTypes = new Set<unknown>(['user', 'assistant', 'system', 'attachment', 'progress']);
const hookDecisions = new Map<unknown, Approval['decision']>([['allow', 'approved'], ['deny', 'refused']]);
const quietSystemTypes = new Set<unknown>(['turn_duration', 'stop_hook_summary']);

function read(record: Fields): Reading[] {
  const time = fromIso(record.timestamp);
  const session = nonEmpty(record.sessionId);
  if (record.type === 'permission-mode') return [{kind: 'context', time, session, mode: nonEmpty(record.permissionMode)}];
  if (record.type === 'api-request-route') return [{kind: 'bookkeeping', time, opensSource: true}];

  const facts = factsOf(record);
  const subagent = record.isSidechain === false ? undefined : nonEmpty(record.agentId);
  const uuid = nonEmpty(record.uuid);
  const thread = record.isSidechain === true && !subagent && uuid ? {id: uuid, parent: nonEmpty(record.parentUuid)} : undefined;
  if (facts.length === 0) return [{kind: 'bookkeeping', time, thread}];

  const cwd = nonEmpty(record.cwd);
  for (const [index, fact] of facts.entries()) {
    fact.time = time;
    fact.session = session;
    fact.subagent = subagent ?? (record.isSidechain === true ? 'sidechain' : undefined);
    fact.cwd = cwd;
    if (thread) fact.thread = thread;
    if (uuid && fact.kind !== 'gap') fact.identity ??= `${uuid}/${index}`;
  }

  const mode = nonEmpty(record.permissionMode);
  const last = facts.at(-1)!.kind;
  if (thread || (!mode && last !== 'prompt' && last !== 'brief')) return facts;
  return [{kind: 'context', time, session, mode, version: nonEmpty(record.version)}, ...facts];
}

function factsOf(record: Fields): Fact[] {
  switch (record.type) {
    case 'assistant': return assistantFacts(contentOf(record), record.isApiErrorMessage === true);
    case 'user': return userFacts(contentOf(record), record, speakerOf(record), injectedAs(record));
    case 'system': return system(record);
    case 'attachment': return attachment(fields(record.attachment), record);
    case 'progress': return progress(fields(record.data));
    case 'call-started': return echo('call started', toolCall(textOf(record.name), textOf(record.toolUseId), record.input));
    case 'declined-call': return [declined(fields(record.call))];
    case 'queue-operation': return queued(record);
    case 'file-history-snapshot': return backups(fields(fields(record.snapshot).trackedFileBackups));
    case 'file-history-delta': return isFields(record.backup) ? backups({[textOf(record.trackingPath)]: record.backup}) : [];
    default: return bookkeepingTypes.has(record.type) ? [] : [unknownType(record.type)];
  }
}

const contentOf = ({message}: Fields) => string(message) ?? fields(message).content;

const speakerOf = ({isSidechain}: Fields) => (isSidechain === true ? 'brief' : 'prompt');

function injectedAs({isCompactSummary, isMeta, origin}: Fields) {
  if (isCompactSummary === true) return 'compaction';
  return isMeta === true || (fields(origin).kind ?? 'human') !== 'human' ? 'injected' : undefined;
}

function system(record: Fields): Fact[] {
  const {subtype} = record;
  if (quietSystemTypes.has(subtype)) return [];
  if (subtype === 'local_command' && string(record.content)?.startsWith('<command-name>')) {
    return userFacts(record.content, record, 'prompt');
  }

  const label = subtype === 'compact_boundary' ? 'compaction' : nonEmpty(subtype)?.replaceAll('_', ' ') ?? 'system';
  const text = textOf(record.content ?? record.error);
  return text ? [{kind: 'notice', label, text, toolUseId: nonEmpty(record.toolUseID)}] : [];
}

function attachment(attached: Fields, record: Fields): Fact[] {
  const type = string(attached.type) ?? '';
  if (type === 'queued_command') {
    const isTyped = (attached.commandMode ?? 'prompt') === 'prompt';
    return userFacts(attached.prompt, record, speakerOf(record), isTyped ? injectedAs(attached) : 'injected');
  }

  if (type === 'file') {
    const files = fileCopies(fields(attached.content));
    return files ? [{kind: 'notice', label: 'attached file', text: textOf(attached.filename), files}] : [];
  }

  if (type === 'edited_text_file') return [notice('file changed', [attached.filename, attached.snippet].map(textOf).join('\n'))];
  if (!type.startsWith('hook_')) return [];
  const {hookName, command, content, stdout, stderr, blockingError, message, decision} = attached;
  const text = [hookName, command, content || stdout, stderr, blockingError, message, decision].map(textOf).filter(Boolean).join('\n');
  const decided = type === 'hook_permission_decision' ? hookDecisions.get(decision) : undefined;
  return [{kind: 'notice', label: 'hook', text, toolUseId: nonEmpty(attached.toolUseID), approval: decided && {decision: decided, by: 'hook'}}];
}

/** Written at once, so it may be there when the call's result is not. */
function declined({id, name, input, message, fromHost}: Fields): Fact {
  const toolUseId = nonEmpty(id);
  const refusal = {text: textOf(message), outcome: 'rejected'} as const;
  return {
    ...notice('declined', `${toolCall(textOf(name), '', input).text}\n${refusal.text}`.trim()),
    toolUseId,
    identity: toolUseId,
    ending: {toolUseId, outcome: refusal.outcome},
    approval: approvalOf(refusal, {toolDenialFromHost: fromHost}),
  };
}

/** Queued text is written again if it is delivered, and only then is it a prompt. The notice keeps what never was. */
function queued(record: Fields): Fact[] {
  if (record.operation !== 'enqueue' || record.content === undefined) return [];
  return userFacts(record.content, record, 'prompt')
    .filter(fact => fact.kind !== 'notice' || fact.label === 'task notification')
    .map(fact => (fact.kind === 'prompt' || fact.kind === 'shell' ? notice('queued', fact.text) : fact));
}

export function backups(tracked: Fields): Backups[] {
  const entries = Object.entries(tracked).map(([path, backup]) =>
    ({path, name: nonEmpty(fields(backup).backupFileName), time: fromIso(fields(backup).backupTime)}));
  if (entries.length === 0) return [];
  const text = entries.map(({path, name}) => `${path} (${name ?? 'no copy'})`).join(', ');
  // Every turn lists all the copies again, so a list that has not changed is a copy of the last.
  return [{kind: 'backup', backups: entries, text, identity: entries.map(({time}) => time).join()}];
}

/** A second record of a call that can change something stays in view, in case the call's own is gone. */
export function echo(label: string, call: Call): Fact[] {
  if (!(call.command || call.changes || call.action === 'mcp')) return [];
  return [{kind: 'notice', label, text: call.command ?? `${call.tool} ${call.text}`, toolUseId: call.toolUseId, echoes: call}];
}

function progress(data: Fields): Fact[] {
  const echoed = fields(data.message);
  if (data.type !== 'agent_progress' || echoed.type !== 'assistant') return [];
  return assistantFacts(contentOf(echoed)).flatMap(fact => (fact.kind === 'call' ? echo('subagent progress', fact) : []));
}

function belongs(record: Fields) {
  if (chainedTypes.has(record.type)) {
    return 'sessionId' in record || 'parentUuid' in record || ('message' in record && !('session_id' in record) && !('content' in record));
  }

  if (record.type === 'summary') return 'leafUuid' in record;
  if (record.type === 'file-history-snapshot') return true;
  if (typeof record.type !== 'string' || !('sessionId' in record)) return false;
  return bookkeepingTypes.has(record.type) || 'parentUuid' in record
    || ['permission-mode', 'queue-operation', 'api-request-route', 'call-started', 'declined-call'].includes(record.type);
}

export const claudeTranscript: Reader = {
  format: 'claude-code',
  title: 'Claude Code transcript',
  agent: 'claude-code',
  role: 'transcript',
  // A file often holds only a title or a summary.
  mayHoldNoEvents: true,
  // A note of backups names no folder.
  keepsFirstFolder: true,
  recognises: anyRecord(belongs, /^\{\s*"(?:parentUuid"|type":\s*"(?:queue-operation|file-history-snapshot)")/),
  read: jsonRecords(read),
};
