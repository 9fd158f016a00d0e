// Most agents give their tools the same few arguments, under much the same names.
import type {Action, Call, FileChange, TextEdit} from '../model/fact.ts';
import {fields, list, nonEmpty, string, textOf, type Fields} from '../util/json-values.ts';
import {patchChanges} from './codex/patch.ts';

/** Gives the action of each of an agent's tools. A tool of an MCP server is named `mcp__SERVER__TOOL`, or `mcp.TOOL`. */
export function actionsByTool(tools: Partial<Record<Action, string[]>>) {
  const byTool = new Map(Object.entries(tools).flatMap(([action, names]) => names.map(name => [name, action as Action])));
  return (tool: string) => byTool.get(tool) ?? (/^mcp(?:__|[.:])/.test(tool) ? 'mcp' : 'other');
}

export const mcpTool = (server: unknown, tool: unknown) => `mcp__${textOf(server)}__${textOf(tool)}`;

/** An edit's fields are in snake case or in camel case. */
export function editChange(path: string, entries: unknown[]): FileChange {
  const edits: TextEdit[] = [];
  for (const entry of entries) {
    const edit = fields(entry);
    const old = string(edit.old_string ?? edit.oldString);
    const replacement = string(edit.new_string ?? edit.newString);
    if (old === undefined || replacement === undefined) return {path, type: 'other'};
    const all = edit.replace_all ?? edit.replaceAll;
    edits.push({old, new: replacement, all: all === true || all === 'true'});
  }

  return edits.length > 0 ? {path, type: 'edit', edits} : {path, type: 'other'};
}

function editOf(entry: unknown) {
  const edit = fields(entry);
  return {
    old_string: edit.old_string ?? edit.old_str ?? edit.oldText,
    new_string: edit.new_string ?? edit.new_str ?? edit.newText,
    replace_all: edit.replace_all ?? edit.allow_multiple ?? edit.change_all ?? Number(edit.expected_replacements) > 1,
  };
}

function changeOf(action: Action, path: string, given: Fields): FileChange {
  const edits = (given.edits === undefined ? [given] : list(given.edits)).map(each => editOf(each));
  // An edit of nothing makes a new file.
  const created = edits.length === 1 && edits[0]!.old_string === '' ? edits[0]!.new_string : undefined;
  const content = string(action === 'write' ? given.content ?? given.file_text : created);
  return content === undefined ? editChange(path, edits) : {path, type: 'write', content};
}

export function subjectOf({pattern, path, url, query, description, skill}: Fields) {
  if (typeof pattern === 'string') return typeof path === 'string' ? `${pattern} in ${path}` : pattern;
  return nonEmpty(url ?? query ?? path ?? skill ?? description);
}

/** What leaving a work tree amounts to, if the call asks to discard it. */
export const worktreeRemoval = ({action, discard_changes: discards}: Fields) =>
  (action === 'remove' && discards === true ? ['git', 'worktree', 'remove', '--force', '.'] : undefined);

/** `usual` is the input under the usual names, for an agent that has others. */
export function usualCall(tool: string, action: Action, toolUseId: string, input: unknown, usual = input): Call {
  const given = fields(usual);
  const call: Call = {kind: 'call', tool, action, toolUseId, input, text: ''};
  if (action === 'shell' && typeof given.command === 'string') {
    const cwd = nonEmpty(given.dir_path ?? given.directory ?? given.workdir);
    if (cwd) call.cwd = cwd;
    if (tool === 'powershell') call.dialect = tool;
    call.text = call.command = given.command;
    return call;
  }

  if (action === 'patch') {
    call.text = string(usual) ?? string(given.input ?? given.patch) ?? textOf(usual);
    call.changes = patchChanges(call.text);
    call.path = call.changes[0]?.path;
    return call;
  }

  if (action === 'read' || action === 'write' || action === 'edit') {
    call.path = nonEmpty(given.file_path ?? given.absolute_path ?? given.notebook_path ?? given.path);
    if (call.path && action !== 'read') call.changes = [changeOf(action, call.path, given)];
  }

  if (action === 'delegate') call.delegates = string(given.prompt ?? given.task);
  if (action === 'script') call.notAnalysed = 'it is a program that calls tools';
  call.text = (action === 'mcp' ? undefined : call.path ?? subjectOf(given)) ?? textOf(usual);
  return call;
}

/** A call that reads from a live process, or types `command` into it. */
export const polling = (call: Call, task: string | undefined, command: string | undefined): Call =>
  Object.assign(call, {task, command, text: command ?? call.text});
