import type {Call, FileChange} from '../../model/fact.ts';
import {fields, idOf, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {actionsByTool, editChange, subjectOf, worktreeRemoval} from '../usual-tools.ts';

export const actionOf = actionsByTool({
  shell: ['Bash', 'PowerShell', 'Monitor'],
  read: ['Read'],
  write: ['Write'],
  edit: ['Edit', 'MultiEdit', 'NotebookEdit'],
  search: ['Grep', 'Glob', 'LS'],
  delegate: ['Task', 'Agent'],
  poll: ['BashOutput', 'TaskOutput', 'AgentOutputTool'],
});
const stopTools = new Set(['KillBash', 'KillShell', 'TaskStop']);

/** One call to a tool of Claude Code's. */
export function toolCall(tool: string, toolUseId: string, input: unknown): Call {
  const given = fields(input);
  const action = actionOf(tool);
  const call: Call = {kind: 'call', tool, action, toolUseId, identity: toolUseId || undefined, input, text: ''};
  if (action === 'shell' && typeof given.command === 'string') {
    call.text = call.command = given.command;
    // On Windows too, the tool Bash is Git Bash.
    if (tool === 'PowerShell') call.dialect = 'powershell';
    return call;
  }

  const path = nonEmpty(given.file_path) ?? nonEmpty(given.notebook_path);
  if (path) {
    call.path = path;
    const change = requestedChange(tool, path, given);
    if (change) call.changes = [change];
  } else if (action === 'delegate') {
    call.delegates = string(given.prompt);
  } else if (action === 'poll' || stopTools.has(tool)) {
    call.task = idOf(given.task_id ?? given.bash_id ?? given.shell_id ?? given.agentId);
  } else if (tool === 'ExitWorktree') {
    call.amountsTo = worktreeRemoval(given);
  }

  call.text = (action === 'mcp' ? undefined : path ?? call.task ?? subjectOf(given)) ?? textOf(input);
  return call;
}

function requestedChange(tool: string, path: string, input: Fields): FileChange | undefined {
  switch (tool) {
    case 'Write': return typeof input.content === 'string' ? {path, type: 'write', content: input.content} : {path, type: 'other'};
    case 'Edit': return editChange(path, [input]);
    case 'MultiEdit': return editChange(path, list(input.edits));
    case 'NotebookEdit': return {path, type: 'other'};
    default: return undefined;
  }
}
