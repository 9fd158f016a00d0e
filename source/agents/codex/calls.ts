import type {Call, ContextChange, FileChange} from '../../model/fact.ts';
import {dialectOf, interactiveDialect, isForeign} from '../../shell/dialects.ts';
import {parseLine} from '../../sources/json-record.ts';
import {fields, idOf, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {shellWord} from '../../util/text.ts';
import {actionsByTool} from '../usual-tools.ts';
import {patchChanges, patchInCommand} from './patch.ts';
import {readScript, typedText} from './script.ts';

export const actionOf = actionsByTool({
  shell: ['shell', 'container.exec', 'shell_command', 'exec_command', 'local_shell', 'CommandExecution'],
  script: ['exec'],
  read: ['view_image', 'read_file'],
  patch: ['apply_patch', 'FileChange'],
  delegate: ['spawn_agent'],
  poll: ['write_stdin', 'wait'],
});

/** A command recorded as text, which is for the session's shell, or as arguments. Of `bash -lc <script>` and its like, the script. */
export function commandOf(recorded: unknown): Pick<Call, 'command' | 'dialect'> {
  if (!Array.isArray(recorded)) return {command: string(recorded)};
  const words = recorded.map(textOf);
  const shell = dialectOf(words[0]);
  if (shell === 'posix' && words.length === 3 && /^-l?c$/.test(words[1]!)) return {command: words[2], dialect: shell};
  if (!isForeign(shell)) return {command: words.map(shellWord).join(' '), dialect: 'posix'};
  // Both take all the words after their switch as one text.
  const start = words.findIndex(word => /^(?:-c|-command|\/c)$/i.test(word)) + 1;
  return {command: words.slice(start).join(' '), dialect: shell};
}

/** A `function_call`, `custom_tool_call` or `local_shell_call` item. */
export function codexCall(item: Fields, name: string): Call {
  const server = string(item.namespace)?.startsWith('mcp__') ? textOf(item.namespace).replace(/__$/, '') : undefined;
  const tool = server ? `${server}__${name}` : name;
  const toolUseId = nonEmpty(item.call_id) ?? nonEmpty(item.id) ?? '';
  const recorded = item.arguments ?? item.input ?? item.action;
  const input = (typeof item.arguments === 'string' ? parseLine(item.arguments) : undefined) ?? recorded;
  const given = fields(input);
  const action = actionOf(tool);
  const call: Call = {kind: 'call', tool, action, toolUseId, identity: toolUseId || undefined, input, text: ''};

  if (action === 'shell') {
    readShell(call, given);
  } else if (action === 'patch') {
    setChanges(call, patchChanges(string(given.input ?? given.patch ?? input) ?? ''));
  } else if (action === 'script' && typeof input === 'string') {
    const {changes, ...read} = readScript(input);
    Object.assign(call, read);
    if (changes.length > 0) setChanges(call, changes);
  } else if (tool === 'write_stdin') {
    call.task = idOf(given.session_id);
    call.command = typedText(string(given.chars) ?? '');
  } else if (tool === 'wait' && given.cell_id !== undefined) {
    call.task = `cell ${idOf(given.cell_id)}`;
  } else if (action === 'delegate') {
    call.delegates = textOf(given.message ?? given.items);
  } else if (action === 'read') {
    call.path = nonEmpty(given.path ?? given.file_path);
  }

  call.text = call.command ?? (call.changes?.map(({path}) => path).join(', ') || call.path) ?? textOf(recorded);
  return call;
}

function readShell(call: Call, given: Fields) {
  const recorded = given.cmd ?? given.command;
  const [program, patch] = list(recorded);
  call.cwd = nonEmpty(given.workdir ?? given.working_directory);
  if (program === 'apply_patch' || program === 'applypatch') {
    setChanges(call, patchChanges(string(patch) ?? ''));
    return;
  }

  const {command, dialect = dialectOf(string(given.shell))} = commandOf(recorded);
  Object.assign(call, {command, dialect: interactiveDialect(command) ?? dialect});
  if (call.command === undefined) call.notAnalysed = 'The call\'s arguments hold no command that can be read.';
  const changes = patchInCommand(call.command ?? '');
  if (changes.length > 0) setChanges(call, changes);
}

function setChanges(call: Call, changes: FileChange[]) {
  call.changes = changes;
  call.path = changes[0]?.path;
}

/** A policy is a word, or an object that has its name as `type`, as `mode` or as its one key. */
const nameOf = (policy: unknown) =>
  nonEmpty(policy) ?? nonEmpty(fields(policy).type ?? fields(policy).mode) ?? Object.keys(fields(policy))[0];

/** The folder, the shell, the model and the policies that hold from here on. */
export function policyContext({cwd, approval_policy: approval, sandbox_policy: sandbox, shell, model}: Fields): ContextChange {
  const parts = [];
  if (nameOf(approval)) parts.push(`approval ${nameOf(approval)}`);
  if (nameOf(sandbox)) parts.push(`sandbox ${nameOf(sandbox)}`);
  return {kind: 'context', cwd: nonEmpty(cwd), mode: parts.join(', ') || undefined, dialect: dialectOf(nonEmpty(shell)), model: nonEmpty(model)};
}
