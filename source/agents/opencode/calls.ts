// A tool part holds a call and, once that has ended, its result.
import type {Approval, Call, Decider, FileChange, Result} from '../../model/fact.ts';
import {fields, fromMilliseconds, integer, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {patchChanges} from '../codex/patch.ts';
import {endingByWording, exited, type Wordings} from '../usual-results.ts';
import {actionsByTool, editChange} from '../usual-tools.ts';
import {copiesOf} from './file-copies.ts';

const ownActionOf = actionsByTool({
  shell: ['bash', 'shell', 'background_process'],
  read: ['read'],
  write: ['write'],
  edit: ['edit', 'multiedit'],
  patch: ['apply_patch', 'patch'],
  search: ['grep', 'glob', 'list', 'codebase_search', 'semantic_search'],
  delegate: ['task'],
});

/** A tool of an MCP server is `SERVER_TOOL`, and nothing else marks it. */
export function actionOf(tool: string) {
  const action = ownActionOf(tool);
  return action === 'other' && /^(?!(?:plan|lsp|kilo)_|agent_manager$)[^_]+_./.test(tool) ? 'mcp' : action;
}

function changesOf({action, path}: Call, input: Fields): FileChange[] | undefined {
  if (action === 'patch') return patchChanges(string(input.patchText) ?? '');
  if (path === undefined || action === 'read') return undefined;
  // An edit of nothing replaces the whole file.
  const content = string(action === 'write' ? input.content : input.oldString === '' && input.newString);
  return [content === undefined ? editChange(path, input.edits ? list(input.edits) : [input]) : {path, type: 'write', content}];
}

// On Windows the tool `bash` runs Git Bash or PowerShell, and only the command's own words tell which.
const windowsFolder = /^(?:[a-z]:[\\/]|\\\\)/i;
const powerShellWords = /(?:^|[\n;|{(]) {0,80}(?:[A-Z][a-z]+-[A-Z][A-Za-z]+\b|\$env:)| -(?:Recurse|Force|ErrorAction)\b/;

function dialectOf(command: string, folder = '') {
  const isOwn = windowsFolder.test(folder) && !/^\s*(?:powershell|pwsh|cmd)\b/i.test(command);
  return isOwn && powerShellWords.test(command) ? 'powershell' : undefined;
}

export function callOf({tool: name, callID, state}: Fields, folder: string | undefined): Call {
  const {input, time} = fields(state);
  const [tool, given, toolUseId] = [string(name) ?? '', fields(input), string(callID) ?? ''];
  const action = actionOf(tool);
  // Some providers number their calls from zero in each reply. A fork copies both the id and the time.
  const start = fromMilliseconds(fields(time).start);
  const call: Call = {kind: 'call', tool, action, toolUseId, identity: start ? `${toolUseId} ${start}` : undefined, input, text: ''};
  if (action === 'shell' && typeof given.command === 'string') {
    const cwd = nonEmpty(given.workdir);
    if (cwd) call.cwd = cwd;
    return Object.assign(call, {command: given.command, text: given.command, dialect: dialectOf(given.command, folder)});
  }

  if (action === 'read' || action === 'write' || action === 'edit') call.path = nonEmpty(given.filePath);
  call.changes = changesOf(call, given);
  call.path ??= call.changes?.[0]?.path;
  if (action === 'delegate') call.delegates = string(given.prompt);
  const subject = action === 'patch' ? given.patchText : call.path ?? given.pattern ?? given.url ?? given.query ?? given.description ?? given.path;
  call.text = (action === 'mcp' ? undefined : nonEmpty(subject)) ?? textOf(input);
  return call;
}

// The plain refusal has no decider: it reads the same when `run` refuses by itself, with nobody there to ask.
const errors: Wordings = [
  [/^(?:Error: )?The user rejected permission to use this specific tool call with the following feedback/, 'rejected', 'person'],
  [/^(?:Error: )?The user rejected permission/, 'rejected'],
  [/^(?:Error: )?The user has specified a rule which prevents/, 'rejected', 'rule'],
  [/^(?:Error: )?(?:Tool execution aborted|Cancelled)/, 'interrupted'],
];

/** Only Kilo records who allowed a call. */
const approvers = new Map<unknown, Decider>([['manual', 'person'], ['yolo', 'mode'], ['global', 'rule'], ['project', 'rule'], ['agent', 'rule']]);

function approvalOf({source, rule}: Fields): Approval | undefined {
  const by = approvers.get(source);
  return by && fields(rule).action !== 'deny' ? {decision: 'approved', by} : undefined;
}

const remarks = /\n\n<((?:bash_|shell_)?metadata)>\n([^<]*)<\/\1>$/;

/** A command is `completed` however it ended. */
function commandEnding(output: string, {exit}: Fields): Partial<Result> {
  const exitCode = integer(exit);
  if (exitCode !== undefined) return {...exited(exitCode), printed: output === '(no output)' ? '' : undefined};
  const [all = '', , said = ''] = remarks.exec(output.slice(-2000)) ?? [];
  const outcome = exit === null || /aborted the command|exceeding timeout/.test(said) ? 'interrupted' : 'unknown';
  return {outcome, printed: all ? output.slice(0, -all.length).replace(/^\(no output\)$/, '') : undefined};
}

/** Undefined while it is pending or running, as it stays when the agent is killed. */
export function resultOf(call: Call, state: Fields): Result | undefined {
  const {status, time, error, output} = state;
  if (status !== 'completed' && status !== 'error') return undefined;
  const metadata = fields(state.metadata);
  const result: Result = {
    kind: 'result',
    toolUseId: call.toolUseId,
    identity: call.identity,
    time: fromMilliseconds(fields(time).end),
    text: textOf(status === 'error' ? error : output),
    isError: status === 'error',
    outcome: status === 'error' ? 'failed' : 'completed',
    approval: approvalOf(fields(metadata.approval)),
    spawned: call.action === 'delegate' ? nonEmpty(metadata.sessionId) : undefined,
  };
  if (status === 'completed') {
    result.outputFile = nonEmpty(metadata.outputPath);
    return Object.assign(result, call.command === undefined ? {files: copiesOf(call, result.text, metadata)} : commandEnding(result.text, metadata));
  }

  const ending = endingByWording(errors, result.text);
  if (ending) result.outcome = ending.outcome;
  if (ending?.outcome === 'rejected') result.approval = ending.approval;
  result.printed = nonEmpty(metadata.output);
  if (result.printed) result.text = `${result.printed}\n${result.text}`;
  return result;
}
