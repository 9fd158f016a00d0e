// The tools of Gemini CLI, which Qwen Code has kept.
import type {Call, FileCopy, Result} from '../../model/fact.ts';
import {fields, integer, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import type {Output} from '../agent.ts';
import {endingByWording, exited, plainRead, type Wordings} from '../usual-results.ts';
import {actionsByTool, usualCall, worktreeRemoval} from '../usual-tools.ts';

const ownActionOf = actionsByTool({
  shell: ['run_shell_command', 'monitor'],
  script: ['exec'],
  read: ['read_file'],
  write: ['write_file'],
  edit: ['replace', 'edit', 'notebook_edit'],
  search: ['glob', 'grep_search', 'search_file_content', 'list_directory', 'read_many_files'],
  delegate: ['invoke_agent', 'delegate_to_agent', 'codebase_investigator', 'generalist', 'agent', 'task'],
});

/** A tool of an MCP server is `mcp_SERVER_TOOL`, and was `SERVER__TOOL`. */
export const actionOf = (tool: string) => (/^mcp_|__/.test(tool) ? 'mcp' : ownActionOf(tool));

export function callOf(name: unknown, id: unknown, input: unknown): Call {
  const given = fields(input);
  // Qwen Code reaches the tools that it did not announce through this one.
  const [tool, inner] = name === 'tool_call' && nonEmpty(given.name) ? [textOf(given.name), given.arguments] : [textOf(name), input];
  const call = usualCall(tool, actionOf(tool), string(id) ?? '', inner);
  if (tool === 'exit_worktree') call.amountsTo = worktreeRemoval(fields(inner));
  return call;
}

const errors: Wordings = [
  [/^\[Operation Cancelled\] Reason: User (?:denied|did not allow)/, 'rejected', 'person'],
  [/^\[Operation Cancelled\] Reason: Tool call cancelled before execution|^Command was cancelled by user before it could start/, 'rejected'],
  [/^(?:Tool execution blocked|Agent execution stopped by hook)/, 'rejected', 'hook'],
  [/^Tool execution (?:for "[^\n]*" )?denied by policy|^Qwen Code requires permission [^\n]*Matching deny rule/, 'rejected', 'rule'],
  [/^Tool execution for "[^\n]*" requires user confirmation|^Qwen Code requires permission to use/, 'rejected', 'settings'],
  [/^Tool blocked by plan mode/, 'rejected', 'mode'],
  [/^Tool "[^\n]*" not found|^Command rejected because|^Command injection detected/, 'rejected'],
  [/^Command (?:was (?:automatically )?cancelled|timed out after)/, 'interrupted'],
];

/** What was shown on screen: text, or rows of terminal cells. */
const shownIn = (display: unknown) => string(display) ?? list(display).map(row => list(row).map(cell => textOf([cell])).join('')).join('\n');

const lastLines = /(?:\nError: \(none\))?(\nExit Code: (-?\d{1,10}|\(none\)))?(?:\nSignal: (\S+))?(?:\nBackground PIDs: [^\n]*)?$/;

/** Gemini CLI states only an exit code that is not zero, and output can end in the same words. The screen has the output alone. */
function commandEnding(text: string, display: unknown): Partial<Result> | undefined {
  const end = text.lastIndexOf('\nProcess Group PGID: ');
  if (end < 0) return undefined;
  const body = text.slice(0, end);
  const [trailer, codeLine, code = '0', signal = '0'] = lastLines.exec(body.slice(-500))!;
  const shown = shownIn(display).trimEnd();
  const isOutput = trailer === codeLine && `\n${shown}`.endsWith(codeLine) && !body.slice(0, -trailer.length).endsWith(shown.slice(-200));
  const [opening] = /^(?:<untrusted_context>\n)?(?:Command: [^]*?\nDirectory: [^\n]*\n)?Output: /.exec(body) ?? [];
  const printed = opening && body.slice(opening.length, isOutput ? undefined : body.length - trailer.length).replace(/^\(empty\)$/, '');
  if (!/^(?:0|\(none\))$/.test(signal)) return {outcome: 'interrupted', printed};
  return code === '(none)' ? {outcome: 'unknown', printed} : {...exited(isOutput ? 0 : Number(code)), printed};
}

const createdMark = /^(?:Successfully created and wrote to new file|Created new file)/;

/** Writes and edits show whole files, unless Qwen Code cut them for the log. Older versions have the folder only in their answer. */
function filesShown(text: string, display: Fields): FileCopy[] | undefined {
  const name = nonEmpty(display.fileName);
  const [start, end] = [text.indexOf('file: ') + 6, name ? text.split('\n', 1)[0]!.lastIndexOf(name) : -1];
  const path = nonEmpty(display.filePath) ?? (start >= 6 && end >= start ? text.slice(start, end) + name : undefined);
  if (!path || typeof display.newContent !== 'string') return undefined;
  const whole = (key: string) =>
    (display.truncatedForSession === true && display[`${key}Truncated`] !== false ? undefined : string(display[key]));
  return [{path, before: display.isNewFile === true || createdMark.test(text) ? null : whole('originalContent'), after: whole('newContent')}];
}

const backgrounded = /^(?:<untrusted_context>\n)?(?:Command moved to background|Background shell started\.\nid: (\S+)|Monitor started)/;

function commandResult(text: string, display: unknown): Partial<Result> | undefined {
  const {exitCode, output, truncated} = fields(display);
  const code = integer(exitCode);
  if (code !== undefined) return {...exited(code), printed: truncated === true ? undefined : string(output)};
  const [started, task] = backgrounded.exec(text) ?? [];
  return started ? {outcome: 'background', task} : commandEnding(text, display);
}

/** `status` and the rest are the agent's own account of the call, and `parts` hold what the model was told. */
export function resultOf(toolUseId: string, parts: unknown, {status, resultDisplay, errorType, executionStatus}: Fields): Result {
  const {name, response} = fields([parts].flat().map(part => fields(part).functionResponse).find(Boolean));
  const {output, error} = fields(response);
  const text = textOf(error ?? output ?? response ?? string(resultDisplay));
  const isError = status !== 'success' || error !== undefined;
  const isCommand = ownActionOf(textOf(name)) === 'shell';
  const result: Result = {kind: 'result', toolUseId, text, isError, outcome: isError ? 'failed' : 'completed'};
  const ending = isError || isCommand ? endingByWording(errors, text.replace(/^<untrusted_context>\n/, '')) : undefined;
  if (ending) return {...result, ...ending};
  if (errorType === 'execution_denied' || (executionStatus === 'not_started' && isCommand)) return {...result, outcome: 'rejected'};
  // A call that waited for approval is cancelled in the same words as one that was running.
  if (status === 'cancelled') return {...result, outcome: executionStatus === 'cancelled' ? 'interrupted' : 'unknown'};
  result.outputFile = /^(?:Output too large\. |Tool output was too large)[^]{0,200}?(?:output see|been saved to): (.+)/.exec(text)?.[1];
  if (isCommand) return Object.assign(result, commandResult(text, resultDisplay) ?? (isError ? {} : {outcome: 'unknown'}));
  if (!isError) result.files = filesShown(text, fields(resultDisplay));
  return result;
}

const cutMark = /^\.\.\. \[(?:[\d,. ]+ characters omitted|CONTENT TRUNCATED)\] \.\.\.$/m;
const someLines = /^(?:\nIMPORTANT: The file content has been truncated\.\nStatus: )?Showing lines (\d+)-\d+ of (\d+)?[^]{0,500}?---\n\n?/;
const noText = new RegExp(`^(?:${[
  'Binary content', 'Cannot display content of binary file', 'Tool execution succeeded.$', String.raw`\[File .* unchanged since`,
  '<(?:tool_output_masked|persisted-output|untrusted_context)>',
].join('|')})`);

function copiesInText({action, path, input}: Call, {text, outcome}: Result) {
  if (action !== 'read' || !path || outcome !== 'completed' || noText.test(text) || cutMark.test(text)) return [];
  // These are turned into text, or not shown at all.
  if (/\.(?:ipynb|pdf|png|jpe?g|gif|webp)$/i.test(path)) return [];
  const [header, first, total] = someLines.exec(text) ?? [];
  if (header) {
    const content = text.slice(header.lastIndexOf('(truncated)') < 0 ? header.length : header.trimEnd().length + 1);
    return [{path, read: {content, startLine: Number(first), totalLines: total ? Number(total) : undefined}}];
  }

  const {offset, start_line: start} = fields(input);
  return Number(offset) > 0 || Number(start) > 1 ? [] : plainRead(path, text, {});
}

export const output: Output = {cutMark, createdMark, copiesInText};
