import type {Action, Call, FileCopy, Outcome, Result} from '../../model/fact.ts';
import {fields, idOf, integer, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import type {Output} from '../agent.ts';
import {exited, plainRead} from '../usual-results.ts';
import {actionsByTool, polling, usualCall} from '../usual-tools.ts';

const ownActionOf = actionsByTool({
  shell: ['bash', 'powershell', 'local_shell'],
  read: ['view'],
  write: ['create'],
  edit: ['edit', 'str_replace', 'insert', 'str_replace_editor'],
  patch: ['apply_patch'],
  search: ['grep', 'rg', 'glob'],
  delegate: ['task'],
  poll: ['read', 'write', 'stop'].flatMap(verb => [`${verb}_bash`, `${verb}_powershell`]),
});

/** A tool of an MCP server is `SERVER-TOOL`, and none of its own has a hyphen. */
export const actionOf = (tool: string): Action => (tool.includes('-') ? 'mcp' : ownActionOf(tool));

export function callOf(name: unknown, {toolCallId, arguments: input, mcpServerName}: Fields): Call {
  const [tool, given, toolUseId] = [textOf(name), fields(input), string(toolCallId) ?? ''];
  // Older versions have one tool for files, which is told what to do.
  const action = mcpServerName ? 'mcp' : actionOf(tool === 'str_replace_editor' ? textOf(given.command) : tool);
  const call = usualCall(tool, action, toolUseId, input);
  call.identity = toolUseId || undefined;
  return action === 'poll' ? polling(call, idOf(given.shellId ?? given.sessionId), nonEmpty(given.input)?.replaceAll('{enter}', '\n')) : call;
}

const lastLine = new RegExp(String.raw`(?:^|\n)<(?:${[
  String.raw`(shellId: \S+ completed|command with \w+: \S+ exited|exited) with exit code (-?\d{1,10})`,
  String.raw`command with \w+: (\S+) is still running.*`,
  String.raw`command started in [\w ]*background with \w+: ([^\s>]+).*`,
].join('|')})>\s*$`);

function errorOutcome(code: unknown, text: string): Outcome {
  if (code === 'denied' || code === 'rejected' || text.startsWith('The user rejected this tool call')) return 'rejected';
  return code === 'timeout' || /^[^\n]{0,60}\b(?:aborted|cancell?ed|interrupted)\b/i.test(text) ? 'unknown' : 'failed';
}

/** A command that fails is a success here. */
export function resultOf({toolCallId, success, result: returned, error, shellExecution, toolTelemetry}: Fields): Result {
  const {message = string(error), code} = fields(error);
  const {content, detailedContent} = fields(returned);
  const [text, isError] = [textOf(content ?? message), success === false];
  const result: Result = {kind: 'result', toolUseId: string(toolCallId) ?? '', text, isError, outcome: 'completed'};
  const [ending = '', ended, stated, running, started] = lastLine.exec(text.slice(-1000)) ?? [];
  const printed = ending ? text.slice(0, text.length - ending.length) : undefined;
  const task = running ?? started;
  if (task) return {...result, outcome: 'background', task, printed};
  const exitCode = integer(fields(shellExecution).exitCode) ?? integer(Number(stated));
  if (exitCode !== undefined) {
    const end = exited(exitCode);
    return {...result, ...end, printed, ...ended && {ending: {outcome: end.outcome, exitCode}}};
  }

  if (!isError) return {...result, detail: {detailedContent, viewType: fields(fields(toolTelemetry).properties).viewType}};
  const outcome = errorOutcome(code, text);
  return {...result, outcome, approval: outcome === 'rejected' && /\bhook\b/.test(text) ? {decision: 'refused', by: 'hook'} : undefined};
}

const cutMark = /^(?:<output too long|Output too large to read at once|File too large to read at once|\[Output truncated)/m;

/** Some versions number the lines that they show. The diff beside them, of the file against itself, never does. */
function copiesInText({action, path, input}: Call, {text, outcome, detail}: Result): FileCopy[] {
  const {detailedContent, viewType = 'file'} = fields(detail);
  if (action !== 'read' || !path || outcome !== 'completed' || viewType !== 'file' || cutMark.test(text)) return [];
  const [startLine = 1, lastWanted = -1] = list(fields(input).view_range).map(each => integer(each));
  const range = {startLine, mostLines: lastWanted < 0 ? Infinity : lastWanted - startLine + 1};
  const lines = text.split('\n');
  if (string(detailedContent)?.includes(` @@\n ${lines.join('\n ')}`)) return plainRead(path, text, range);
  const isNumbered = lines.every((line, index) => line.startsWith(`${startLine + index}.`));
  return isNumbered ? plainRead(path, lines.map(line => line.replace(/^\d+\. ?/, '')).join('\n'), range) : [];
}

export const output: Output = {cutMark, createdMark: /^Created file /, copiesInText};
