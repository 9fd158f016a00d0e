// `event_msg` records mostly repeat the items. Only what they add is kept.
import {unescape} from 'node:querystring';
import type {Call, Fact, FileChange, FileCopy, Notice, Outcome} from '../../evidence/fact.ts';
import {type Fields, fields, integer, nonEmpty, string, textOf} from '../values.ts';
import {commandOf} from './calls.ts';
import {outcomeOfCode} from './outputs.ts';
import {appliedFiles} from './patch.ts';

export function eventFacts(event: Fields): Fact[] {
  switch (event.type) {
    case 'user_message': return prompt(event.kind === undefined || event.kind === 'plain' ? event.message : '');
    case 'item_completed': return completedItem(fields(event.item));
    case 'exec_command_end': return commandEnded(event, event.call_id);
    case 'patch_apply_end': return patchEnded(event, event.call_id);
    case 'turn_aborted':
      return [
        {kind: 'notice', label: 'interrupted', text: `The turn was stopped: ${textOf(event.reason)}`, identity: nonEmpty(event.turn_id)},
      ];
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
    case 'CommandExecution': return commandEnded(item, item.id);
    case 'FileChange': return patchEnded(item, item.id);
    default: return [];
  }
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
  ({kind: 'call', tool, toolUseId, identity, text, outcome: ending?.outcome, ...own});

const folderOf = (uri: unknown) =>
  string(uri)?.startsWith('file://') ? unescape(textOf(uri).replace(/^file:\/\/[^/]*/, '')) : nonEmpty(uri);

function commandEnded(end: Fields, id: unknown): Fact[] {
  // The user's own `!` command is also written as a message.
  if (end.source === 'user_shell') return [];
  const toolUseId = nonEmpty(id);
  const exitCode = end.status === 'declined' ? undefined : integer(end.exit_code);
  const command = commandOf(end.command);
  const text = `${command ?? ''}\n${textOf(end.aggregated_output)}`.trimEnd();
  const ending = {toolUseId, outcome: outcomeOf(end, exitCode), exitCode};
  const notice: Notice = {kind: 'notice', label: 'command ended', text, toolUseId, ending, identity: toolUseId};
  if (command === undefined) return [notice];
  return [
    notice,
    asCall(notice, 'CommandExecution', {input: {command: end.command, cwd: end.cwd}, command, text: command, cwd: folderOf(end.cwd)}),
  ];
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
