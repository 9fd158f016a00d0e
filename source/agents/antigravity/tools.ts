// Antigravity's tools, and how they word what they return.
import type {Action, Call, Ending, FileCopy, Result} from '../../model/fact.ts';
import {fields, nonEmpty, textOf, type Fields} from '../../util/json-values.ts';
import type {Output} from '../agent.ts';
import {exited, numberedLines} from '../usual-results.ts';
import {actionsByTool, mcpTool, polling, usualCall} from '../usual-tools.ts';

const ownActionOf = actionsByTool({
  shell: ['run_command'],
  read: ['view_file', 'read_file'],
  write: ['write_to_file'],
  edit: ['replace_file_content', 'multi_replace_file_content', 'edit_file'],
  search: ['grep_search', 'find_by_name', 'list_dir'],
  delegate: ['invoke_subagent'],
  poll: ['manage_task', 'command_status', 'send_command_input'],
  mcp: ['call_mcp_tool'],
});

export const actionOf = (tool: string): Action => (tool.startsWith('mcp_') ? 'mcp' : ownActionOf(tool));

/** One that may match several times is confined to a range of lines, and so is not replayed. */
const editOf = ({TargetContent: old, ReplacementContent: replacement, AllowMultiple: isRanged}: Fields) =>
  (old && isRanged !== true ? {old_string: old, new_string: replacement} : {});

/** A text that the log cut short is not taken for the file's. */
export function callOf({name, args}: Fields, id: string, isCut: boolean): Call {
  const [tool, given] = [textOf(name), fields(args)];
  const action = actionOf(tool);
  if (action === 'mcp') return usualCall(given.ToolName ? mcpTool(given.ServerName, given.ToolName) : tool, action, id, given.Arguments ?? args);
  const chunks = Array.isArray(given.ReplacementChunks) ? given.ReplacementChunks : [given];
  const usual = {
    command: given.CommandLine, workdir: given.Cwd, path: given.TargetFile ?? given.AbsolutePath ?? given.Path, description: given.toolSummary,
    prompt: given.Prompt, ...!isCut && {content: given.CodeContent, edits: chunks.map(chunk => editOf(fields(chunk)))},
  };
  const call = usualCall(tool, action, id, args, action === 'other' || action === 'search' ? args : usual);
  if (isCut && action === 'shell') call.notAnalysed = 'the log may have cut it short';
  return action === 'poll' ? polling(call, nonEmpty(given.TaskId ?? given.CommandId), nonEmpty(given.Input)) : call;
}

const ended = /^(?:The c|C)ommand (?:completed successfully|(?:failed with exit code:|exited with code) (-?\d{1,10}))\.?/;

/** The labels are indented by tabs, and so is the first line below each. */
function commandEnding(text: string) {
  const [status, code = 0] = ended.exec(text) ?? [];
  if (!status) return undefined;
  const printed = text.slice(status.length).replace(/^\s*(?:Output|Stdout|Command output):\n\t*/, '').replace(/\n\t+Stderr:\n\t*/, '');
  return {...exited(Number(code)), printed: printed.replace(/\n$/, '')};
}

/** How a command that went on in the background ended, if this message from the system says so. */
export function taskEnding(text: string): Ending | undefined {
  const [opening = '', task, how] = /^[^]{0,600}?content=Task id "([^"\n]+)" (finished|was canceled) with result:\s*/.exec(text) ?? [];
  if (how === 'was canceled') return {task, outcome: 'interrupted'};
  const end = task ? commandEnding(text.slice(opening.length)) : undefined;
  return end && {task, outcome: end.outcome, exitCode: end.exitCode};
}

/** The status of a command that failed is `DONE` too. Later versions give every answer the type `GENERIC`, so the call's tool decides. */
export function resultOf({type, status, content, error}: Fields, {id, tool}: Fields): Result {
  const text = textOf(nonEmpty(content) ?? error).replace(/^(?:(?:Created|Completed) At: .*\n?)+\s*/, '');
  const result: Result = {kind: 'result', toolUseId: textOf(id), text, isError: status === 'ERROR', outcome: 'unknown'};
  if (type === 'ERROR_MESSAGE') return {...result, outcome: 'rejected', isError: true};
  if (type !== 'RUN_COMMAND' && tool !== 'run_command') {
    const replies = tool === 'ask_question' ? Array.from(text.matchAll(/^A\d+: (.+)/gm), ([, answer]) => ({answer: answer!})) : undefined;
    return {...result, outcome: status === 'ERROR' ? 'failed' : status === 'DONE' ? 'completed' : 'unknown', replies};
  }

  const task = /^Tool is running as a background task with task id: (\S+)/.exec(text)?.[1];
  return {...result, ...commandEnding(text) ?? (status === 'RUNNING' && {outcome: 'background', task})};
}

const cutMark = /^\t*<truncated \d+ (?:bytes|lines)>$/m;
const viewHeader = /^File Path: .*\nTotal Lines: (\d+)\n(?:.*\n){1,3}?The following code has been modified to include a line number.*\n/;

function linesViewed(path: string, text: string): FileCopy[] {
  const [header, total] = viewHeader.exec(text) ?? [];
  // The line before a cut is not whole.
  const cutAt = text.search(cutMark);
  const end = cutAt < 0 ? undefined : text.lastIndexOf('\n', cutAt - 2);
  const lines = header ? numberedLines(text.slice(header.length, end), /^(\d+): (.*)$/s) : undefined;
  return lines ? [{path, read: {content: lines.content, startLine: lines.startLine, totalLines: Number(total)}}] : [];
}

/** An edit that does not quite fit is made all the same, in some other way. */
function copiesInText({action, path}: Call, {text, outcome}: Result): FileCopy[] {
  if (!path || outcome !== 'completed') return [];
  if (action === 'read') return linesViewed(path, text);
  return /\binaccuracies\b/.test(text.split('[diff_block_start]', 1)[0]!) ? [{path, applied: {path, type: 'other'}}] : [];
}

// It has no `createdMark`: a write says "Created file" of an old file too.
export const output: Output = {cutMark, copiesInText};
