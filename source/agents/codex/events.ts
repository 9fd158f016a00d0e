// `event_msg` records mostly repeat the items. Only what they add is kept.
import {unescape} from 'node:querystring';
import type {Call, Fact, FileChange, FileCopy, Notice, Outcome} from '../../model/fact.ts';
import {type Fields, fields, idOf, integer, nonEmpty, string, textOf} from '../../util/json-values.ts';
import {outcomeOfCode} from '../usual-results.ts';
import {mcpTool} from '../usual-tools.ts';
import {actionOf, commandOf} from './calls.ts';
import {isRefusal, refusalIn} from './outputs.ts';
import {appliedFiles} from './patch.ts';

export function eventFacts(event: Fields): Fact[] {
  switch (event.type) {
    case 'user_message': return prompt(event.kind === undefined || event.kind === 'plain' ? event.message : '');
    case 'item_completed': return completedItem(fields(event.item));
    case 'exec_command_end': return commandEnded(event, event.call_id);
    case 'patch_apply_end': return patchEnded(event, event.call_id);
    case 'mcp_tool_call_end': {
      const {Ok: result, Err: message} = fields(event.result);
      return mcpCallEnded({...fields(event.invocation), id: event.call_id, result, error: {message}});
    }

    case 'guardian_assessment': return reviewed(event);
    case 'turn_aborted': return [turnAborted(event)];
    case 'thread_rolled_back':
      return [{kind: 'notice', label: 'rolled back', text: `Turns taken out of the conversation: ${textOf(event.num_turns)}`}];
    case 'error': return [{kind: 'notice', label: 'error', text: textOf(event.message)}];
    default: return [];
  }
}

/** Codex closes a turn that it copies while it goes on, as for a subagent, with this record too. That one has a start and no end. */
function turnAborted({reason, turn_id: id, started_at: start, completed_at: end}: Fields): Notice {
  const [label, text] = start && !end
    ? ['forked', 'The conversation was copied in the middle of a turn']
    : ['interrupted', `The turn was stopped: ${textOf(reason)}`];
  return {kind: 'notice', label, text, identity: nonEmpty(id)};
}

/** The only approval that Codex records is its automatic reviewer's. */
function reviewed({id, target_item_id: call, status, rationale}: Fields): Fact[] {
  if (status !== 'approved' && status !== 'denied') return [];
  const approval = {decision: status === 'denied' ? 'refused' : status, by: 'reviewer'} as const;
  const text = `${status}: ${textOf(rationale)}`;
  return [{kind: 'notice', label: 'automatic review', text, toolUseId: nonEmpty(call), identity: nonEmpty(id), approval}];
}

function prompt(content: unknown, id?: unknown): Fact[] {
  const text = textOf(content);
  return text ? [{kind: 'prompt', text, identity: nonEmpty(id)}] : [];
}

function completedItem(item: Fields): Fact[] {
  switch (item.type) {
    case 'UserMessage': return prompt(item.content, item.id);
    case 'CommandExecution': return commandEnded(item, item.id);
    case 'FileChange': return patchEnded(item, item.id);
    case 'McpToolCall': return mcpCallEnded(item);
    case 'SubAgentActivity': return item.kind === 'started' ? [subagentStarted(item)] : [];
    default: return [];
  }
}

/** The answer to `spawn_agent` may give only a name, so this is what ties the call to the subagent's rollout. */
function subagentStarted({id, agent_path: name, agent_thread_id: thread}: Fields): Notice {
  const toolUseId = nonEmpty(id);
  return {kind: 'notice', label: 'subagent started', text: textOf(name), toolUseId, identity: toolUseId, spawned: nonEmpty(thread)};
}

function outcomeOf({status, success}: Fields, exitCode?: number): Outcome {
  if (status === 'declined') return 'rejected';
  if (exitCode !== undefined) return outcomeOfCode(exitCode);
  return status === 'failed' || success === false ? 'failed' : 'completed';
}

/**
 * This may be the one record of what a script computed, or of a call that is lost.
 * Where it repeats a call, the timeline counts it as a copy.
 */
const asCall = ({toolUseId = '', identity, ending, text}: Notice, tool: string, own: Pick<Call, 'input'> & Partial<Call>): Call =>
  ({kind: 'call', tool, action: actionOf(tool), toolUseId, identity, text, outcome: ending?.outcome, ...own});

const folderOf = (uri: unknown) =>
  string(uri)?.startsWith('file://') ? unescape(textOf(uri).replace(/^file:\/\/[^/]*/, '')) : nonEmpty(uri);

/** An approval that could not be had, and a process that could not be made, are both recorded as a failure. */
const neverStarted = ({status, process_id: process, exit_code: code, aggregated_output: output, duration}: Fields) =>
  status === 'declined' || (status === 'failed' && !process
    && ((code ?? output ?? duration) === undefined || textOf(output).startsWith('Failed to create unified exec process')));

function commandEnded(end: Fields, id: unknown): Fact[] {
  // The user's own `!` command is also written as a message.
  if (end.source === 'user_shell') return [];
  const toolUseId = nonEmpty(id);
  const exitCode = neverStarted(end) ? undefined : integer(end.exit_code);
  const outcome = neverStarted(end) ? 'rejected' : outcomeOf(end, exitCode);
  const {command, dialect} = commandOf(end.command);
  const text = textOf(end.aggregated_output);
  const ending = {toolUseId, task: idOf(end.process_id), outcome, exitCode};
  const notice: Notice = {kind: 'notice', label: 'command ended', isOutput: true, text, toolUseId, ending, identity: toolUseId};
  if (outcome === 'rejected') notice.approval = refusalIn(text);
  if (command === undefined) return [notice];
  return [
    notice,
    asCall(notice, 'CommandExecution', {
      input: {command: end.command, cwd: end.cwd}, command, dialect, text: command, cwd: folderOf(end.cwd),
    }),
  ];
}

/** An MCP call that a script makes is recorded nowhere else, and no other record says that one failed. */
function mcpCallEnded({id, server, tool, arguments: input, result, error, status}: Fields): Fact[] {
  const toolUseId = nonEmpty(id);
  const problem = string(fields(error).message);
  const hasFailed = status === 'failed' || problem !== undefined || fields(result).isError === true;
  const outcome = isRefusal(problem ?? '') ? 'rejected' : hasFailed ? 'failed' : 'completed';
  const text = problem ?? textOf(fields(result).content);
  const notice: Notice = {kind: 'notice', label: 'MCP call ended', text, toolUseId, ending: {toolUseId, outcome}, identity: toolUseId};
  if (outcome === 'rejected') notice.approval = refusalIn(text);
  return [notice, asCall(notice, mcpTool(server, tool), {input, text: textOf(input)})];
}

const changeOf = ({path, applied, after}: FileCopy): FileChange =>
  applied ?? (after === undefined ? {path, type: 'other'} : {path, type: 'write', content: after});

function patchEnded(end: Fields, id: unknown): Fact[] {
  const files = appliedFiles(end.changes);
  if (files.length === 0) return [];
  const toolUseId = nonEmpty(id);
  const outcome = outcomeOf(end);
  const text = files.map(({path}) => path).join(', ');
  const notice: Notice = {kind: 'notice', label: 'patch not applied', text, toolUseId, ending: {toolUseId, outcome}, identity: toolUseId};
  if (outcome === 'completed') Object.assign(notice, {label: 'patch applied', files});
  return [
    notice,
    asCall(notice, 'FileChange', {
      input: {paths: files.map(({path}) => path)},
      path: files[0]!.path,
      changes: files.map(file => changeOf(file)),
    }),
  ];
}
