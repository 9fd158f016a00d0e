// The tools of pi, and those that OpenClaw adds to them.
import type {Call, FileCopy, Result} from '../../model/fact.ts';
import {fields, integer, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import type {Output} from '../agent.ts';
import {wholeBefore} from '../opencode/file-copies.ts';
import {exited, mayHaveRun, outcomeOfCode, plainRead} from '../usual-results.ts';
import {actionsByTool, polling, usualCall} from '../usual-tools.ts';

const ownActionOf = actionsByTool({
  shell: ['bash', 'powershell', 'exec'],
  script: ['codemode'],
  read: ['read'],
  write: ['write'],
  edit: ['edit'],
  patch: ['apply_patch'],
  search: ['grep', 'find', 'ls'],
  delegate: ['subagent', 'sessions_spawn'],
  poll: ['process'],
});

/** OpenClaw names a tool of an MCP server `SERVER__TOOL`. */
export const actionOf = (tool: string) => (tool.includes('__') ? 'mcp' : ownActionOf(tool));

export function callOf({name, id, arguments: input}: Fields): Call {
  const call = usualCall(textOf(name), actionOf(textOf(name)), string(id) ?? '', input);
  if (call.action !== 'poll') return call;
  const {sessionId, data, text, literal} = fields(input);
  return polling(call, nonEmpty(sessionId), nonEmpty(data ?? text ?? literal));
}

const lastWords = /(?:^|\n\n)\(?Command (?:exited with code (-?\d{1,10})\)?|aborted[^\n]*|timed out[^\n]*|terminated without an exit code)$/;

/** OpenClaw gives a status, and calls a command completed whatever its exit code. */
function commandEnding(text: string, isError: boolean, {status, exitCode, sessionId}: Fields): Partial<Result> {
  if (status === 'running') return {outcome: 'background', task: nonEmpty(sessionId)};
  // It runs later, if it is approved, and no result says so.
  if (status === 'approval-pending') return {outcome: 'unknown'};
  const [ending = '', stated] = isError || exitCode ? lastWords.exec(text.slice(-500)) ?? [] : [];
  const printed = text.slice(0, text.length - ending.length).replace(/^\(no output\)$/, '');
  const code = integer(exitCode) ?? integer(Number(stated));
  if (code !== undefined) return {...exited(code), printed};
  if (ending) return {outcome: 'interrupted', printed};
  if (status === 'approval-unavailable' || /^exec denied/i.test(text)) return {outcome: 'rejected'};
  if (!isError) return status === undefined || status === 'completed' ? {printed} : {outcome: 'unknown'};
  // Every way in which a command that started can fail is named. An extension refuses in its own words.
  return {outcome: status === 'failed' || mayHaveRun.test(text) || /\b(?:missing tool|no) result/i.test(text) ? 'unknown' : 'rejected'};
}

/** OpenClaw's diff of a write shows what it replaced. */
function replaced({created, patch}: Fields): FileCopy[] | undefined {
  const path = /^\+\+\+ ([^\t\n]+)/m.exec(string(patch) ?? '')?.[1];
  return path ? [{path, before: created === true ? null : wholeBefore(patch)}] : undefined;
}

export function resultOf({toolCallId, toolName, content, isError: flag, details}: Fields): Result {
  const [text, isError, detail] = [textOf(content), flag === true, fields(details)];
  const outcome = isError ? 'failed' : 'completed';
  const result: Result = {kind: 'result', toolUseId: string(toolCallId) ?? '', text, isError, outcome, detail: details};
  const exitCode = integer(detail.exitCode);
  switch (actionOf(textOf(toolName))) {
    case 'shell': return Object.assign(result, commandEnding(text, isError, detail));
    case 'poll': return exitCode === undefined ? result : {...result, ending: {outcome: outcomeOfCode(exitCode), exitCode}};
    case 'delegate': return {...result, spawned: nonEmpty(detail.childSessionKey)};
    case 'write': return Object.assign(result, {files: replaced(detail)});
    default: return result;
  }
}

const cutMark = /^\[Showing (?:lines|last) [^\n]*\]$/m;
const moreLines = /\n\n\[(?:Showing lines \d+-\d+ of (\d+)|\d+ more lines in file|Read output capped)[^\n]*\]$/;

function copiesInText({action, path, input}: Call, {text, outcome, detail}: Result): FileCopy[] {
  const {kind = 'text', truncation} = fields(detail);
  if (action !== 'read' || !path || outcome !== 'completed' || /^(?:Read image file|\[Line \d+ is )/.test(text)) return [];
  const startLine = Math.max(1, integer(fields(input).offset) ?? 1);
  const [note, total] = moreLines.exec(text.slice(-300)) ?? [];
  if (note) return [{path, read: {content: text.slice(0, -note.length), startLine, totalLines: total ? Number(total) : undefined}}];
  const isCut = fields(truncation).truncated === true || /truncated[^\n]*[\])]…?$/.test(text.slice(-300));
  return kind !== 'text' || isCut ? [] : plainRead(path, text, {startLine});
}

export const output: Output = {cutMark, copiesInText};
