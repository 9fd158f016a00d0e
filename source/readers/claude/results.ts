import type {Ending, Notice, Outcome, Result} from '../../evidence/fact.ts';
import {type Fields, fields, idOf, integer, isFields, nonEmpty, string, tagged, textOf} from '../values.ts';
import {fileCopies} from './file-copies.ts';

// Anchored, because up to 2.0.28 a failed command's result is its bare output, which may say anything further on.
const didNotRun = new RegExp(`^(?:Error: )?(?:${[
  '<tool_use_error>',
  'The user doesn.t want to (?:proceed|take this action)',
  'User rejected ',
  'Claude requested permissions to',
  'Permission (?:prompt was aborted|for this (?:action|tool use) (?:was|has been) denied)',
  String.raw`Permission to use [^]{1,4000}? has been denied`,
  String.raw`This (?:\w+ )?command (?:contains|uses|requires) [^\n]{0,300}approval`,
  String.raw`[^\n]{0,1000}(?:requires approval|was blocked\. For security)`,
  String.raw`(?:Hook )?PreToolUse:\S+ (?:hook|denied|\[)`,
  String.raw`(?:\w+ operation b|B)locked by (?:\w+ )?hook`,
  'Blocked:',
  'InputValidationError',
  'File has (?:not been read yet|been (?:unexpectedly )?modified)',
  'String to replace not found',
  String.raw`Found \d+ matches of the string to replace`,
].join('|')})`);
const notKnown = /^(?:<tool_use_error>)?(?:Sibling tool call errored|Cancelled: parallel tool call)|^\[Tool result missing/;
const interrupted = /^(?:Exit code -?\d+\n)?(?:\[Request interrupted by user|Interrupted by user)/;
const mayHaveRun = /^(?:Error)?\s*$|timed out|aborted|interrupted|killed|terminated|signal|exit(?:ed with)? code/i;
const backgrounded = /^Command (?:running in|was|exceeded|did not complete) .{0,120}?background.{0,20}?ID: ([\w-]+)/;

const taskOutcomes = new Map<unknown, Outcome>([
  ['completed', 'completed'], ['failed', 'failed'], ['killed', 'interrupted'], ['stopped', 'interrupted'],
]);

/** A `tool_result` block, with the record that holds it, if that holds no other. */
export function toolResult(block: Fields, record: Fields = {}): Result {
  const detail = record.toolUseResult ?? record.tool_use_result;
  const toolUseId = string(block.tool_use_id) ?? '';
  const text = textOf(block.content);
  const isError = block.is_error === true;
  const result: Result = {kind: 'result', toolUseId, identity: toolUseId || undefined, text, isError, outcome: 'completed', detail};
  if (isError) describeError(result, record);
  else describeSuccess(result, fields(detail));

  if (text.startsWith('<persisted-output>')) result.outputFile ??= /saved to: (.+)/.exec(text)?.[1];
  return result;
}

/** From 2.0.37, a command that fails is reported with its exit code. */
const statesExitCodes = (version: unknown) => typeof version === 'string' && !/^(?:\D|$|[01]\.|2\.0\.(?:[0-2]?\d|3[0-6])\b)/.test(version);

function describeError(result: Result, {toolDenialKind: denial, version}: Fields) {
  const {text} = result;
  const code = /^(?:Error: )?Exit code (-?\d{1,10})\b/.exec(text)?.[1];
  if (code) result.exitCode = Number(code);
  if (interrupted.test(text)) result.outcome = 'interrupted';
  else if (code) result.outcome = 'failed';
  else if (notKnown.test(text)) result.outcome = 'unknown';
  else result.outcome = nonEmpty(denial) || didNotRun.test(text) ? 'rejected' : 'failed';

  const hasOutput = fields(result.detail).stdout !== undefined;
  if (result.outcome === 'failed' && !hasOutput && !mayHaveRun.test(text) && statesExitCodes(version)) result.lacksExitCode = true;
}

function describeSuccess(result: Result, detail: Fields) {
  const {text} = result;
  // Subagents' files often have no structured result, so the text is all there is.
  const started = result.detail === undefined ? backgrounded.exec(text) : null;
  const spawned = nonEmpty(detail.agentId);
  const task = idOf(detail.backgroundTaskId) ?? started?.[1] ?? (detail.status === 'async_launched' ? spawned : undefined);
  if (spawned) result.spawned = spawned;
  if (task) {
    result.outcome = 'background';
    result.task = task;
    result.outputFile = nonEmpty(detail.outputFile) ?? /Output is being written to: (.+?\.output)\b/.exec(text)?.[1];
    return;
  }

  if (detail.interrupted === true) result.outcome = 'interrupted';
  if (typeof detail.persistedOutputPath === 'string') result.outputFile = detail.persistedOutputPath;
  const ending = result.detail === undefined ? endingInText(text) : endingInDetail(detail);
  if (ending) result.ending = ending;
  result.files = fileCopies(detail);
}

export function taskEnding(task: unknown, status: unknown, exitCode?: number): Ending | undefined {
  const outcome = taskOutcomes.get(status ?? (exitCode === undefined ? undefined : 'completed'));
  return outcome && {task: idOf(task), outcome: outcome === 'completed' && exitCode ? 'failed' : outcome, exitCode};
}

function endingInDetail(detail: Fields) {
  if (detail.shellId !== undefined) return taskEnding(detail.shellId, detail.status, integer(detail.exitCode));
  if (isFields(detail.task)) {
    const {task_id: task, status, exitCode} = detail.task;
    return taskEnding(task, status, integer(exitCode));
  }

  const stopped = detail.shell_id ?? detail.task_id;
  return stopped !== undefined && /^Successfully (?:killed|stopped)/.test(string(detail.message) ?? '') ? taskEnding(stopped, 'killed') : undefined;
}

function endingInText(text: string) {
  if (!text.startsWith('<retrieval_status>')) return undefined;
  const head = text.split('<output>', 1)[0]!;
  return taskEnding(tagged(head, 'task_id'), tagged(head, 'status'), integer(Number(tagged(head, 'exit_code'))));
}

/** The same notification is written when it is queued and again when it is delivered: its identity makes those copies. */
export function taskNotification(text: string): Notice {
  const task = tagged(text, 'task-id');
  const toolUseId = tagged(text, 'tool-use-id');
  const code = /exit code:? (-?\d{1,10})\)?\.?$/.exec(tagged(text, 'summary')?.trim() ?? '')?.[1];
  const ending = taskEnding(task, tagged(text, 'status'), integer(Number(code)));
  if (ending) ending.toolUseId = toolUseId;
  return {kind: 'notice', label: 'task notification', text, toolUseId, ending, identity: task && `task ${task}`};
}
