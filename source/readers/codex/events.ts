// `event_msg` records mostly repeat the items. Only what they add is kept.
import {unescape} from 'node:querystring';
import type {Fact, Notice} from '../../evidence/fact.ts';
import {type Fields, fields, idOf, integer, nonEmpty, string, textOf} from '../values.ts';
import {commandOf} from './calls.ts';
import {outcomeOfCode} from './outputs.ts';
import {appliedFiles} from './patch.ts';

// A command that ends sooner than this is never left running, so its output has the exit code.
const shortestYieldSeconds = 0.25;

export function eventFacts(event: Fields): Fact[] {
  switch (event.type) {
    case 'user_message': return prompt(event.kind === undefined || event.kind === 'plain' ? event.message : '');
    case 'item_completed': return completedItem(fields(event.item));
    case 'exec_command_end': return mayHaveOutlivedItsCall(event) ? commandEnded(event, event.call_id) : [];
    case 'patch_apply_end': return event.success === false ? [] : patchApplied(event, event.call_id);
    case 'turn_aborted':
      return [{kind: 'notice', label: 'interrupted', text: `The turn was stopped: ${textOf(event.reason)}`, identity: nonEmpty(event.turn_id)}];
    case 'thread_rolled_back':
      return [{kind: 'notice', label: 'rolled back', text: `Turns taken out of the conversation: ${textOf(event.num_turns)}`}];
    case 'error': return [{kind: 'notice', label: 'error', text: textOf(event.message)}];
    default: return [];
  }
}

function prompt(content: unknown, id?: unknown): Fact[] {
  const text = textOf(content);
  return text ? [{kind: 'prompt', text, identity: nonEmpty(id)}] : [];
}

function completedItem(item: Fields): Fact[] {
  switch (item.type) {
    case 'UserMessage': return prompt(item.content, item.id);
    case 'CommandExecution': return execution(item);
    case 'FileChange': return (item.status ?? 'completed') === 'completed' ? patchApplied(item, item.id) : [];
    default: return [];
  }
}

function mayHaveOutlivedItsCall({status, process_id: process, duration}: Fields) {
  const {secs, nanos} = fields(duration);
  const isBrief = secs === 0 && (integer(nanos) ?? 0) / 1e9 < shortestYieldSeconds;
  return status === 'declined' || (idOf(process) !== undefined && !isBrief);
}

/** The one record of a command that a script computed. Where it only repeats a call, the timeline counts it as a copy. */
function execution(item: Fields): Fact[] {
  const [notice] = commandEnded(item, item.id);
  const command = commandOf(item.command);
  if (!notice || command === undefined) return notice ? [notice] : [];
  const {toolUseId = '', identity, ending} = notice;
  return [notice, {
    kind: 'call', tool: 'CommandExecution', toolUseId, identity, input: {command: item.command, cwd: item.cwd},
    command, text: command, cwd: folderOf(item.cwd), outcome: ending?.outcome,
  }];
}

const folderOf = (uri: unknown) => (string(uri)?.startsWith('file://') ? unescape(textOf(uri).replace(/^file:\/\/[^/]*/, '')) : nonEmpty(uri));

function commandEnded(end: Fields, id: unknown): Notice[] {
  // The user's own `!` command is also written as a message.
  if (end.source === 'user_shell') return [];
  const toolUseId = nonEmpty(id);
  const exitCode = end.status === 'declined' ? undefined : integer(end.exit_code);
  const byStatus = end.status === 'declined' ? 'rejected' : end.status === 'failed' ? 'failed' : 'completed';
  const ending = {toolUseId, outcome: exitCode === undefined ? byStatus : outcomeOfCode(exitCode), exitCode} as const;
  const text = `${commandOf(end.command) ?? ''}\n${textOf(end.aggregated_output)}`.trimEnd();
  return [{kind: 'notice', label: 'command ended', text, toolUseId, ending, identity: toolUseId}];
}

function patchApplied(end: Fields, id: unknown): Fact[] {
  const files = appliedFiles(end.changes);
  const toolUseId = nonEmpty(id);
  if (files.length === 0) return [];
  return [{kind: 'notice', label: 'patch applied', text: files.map(({path}) => path).join(', '), toolUseId, files, identity: toolUseId}];
}
