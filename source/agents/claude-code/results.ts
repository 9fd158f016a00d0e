// Whether a call that ended in an error ran. To say wrongly that it did not is the worse mistake, so any doubt goes the other way.
import type {Ending, Notice, Outcome, Result} from '../../model/fact.ts';
import {fields, idOf, integer, isFields, list, nonEmpty, string, tagged, textOf, type Fields} from '../../util/json-values.ts';
import {mayHaveRun} from '../usual-results.ts';
import {approvalOf} from './approvals.ts';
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
  String.raw`\[Tool call skipped`,
  'InputValidationError',
  'File has (?:not been read yet|been (?:unexpectedly )?modified)',
  'String to replace not found',
  String.raw`Found \d+ matches of the string to replace`,
].join('|')})`);
const notKnown = new RegExp(`^(?:<tool_use_error>)?(?:Error: )?(?:${[
  'Sibling tool call errored',
  'Cancelled: parallel tool call',
  'Streaming fallback',
  'Error calling tool',
  String.raw`\[Tool (?:result missing|call (?!skipped))`,
].join('|')})`);
const interrupted = /^(?:Exit code -?\d+\n)?(?:\[Request interrupted by user|Interrupted by user)/;

// A hook refuses in its own words. But a command that ran can lack its exit code too, as when its output was lost.
const refusing = new RegExp(String.raw`\b(?:${[
  'block(?:s|ed|ing)?', 'den(?:y|ied|ies)', 'refus(?:e[ds]?|ing)', 'reject(?:s|ed)?', 'forbid(?:s|den)?', 'prohibited', 'banned',
  'disallowed', 'not (?:allowed|permitted)', 'policy', 'protected', 'approval', 'dangerous', 'destructive', 'do not', 'don.t', 'never',
  'instead',
].join('|')})\b`, 'i');

/** From 2.0.37, a command that fails is reported with its exit code. */
const statesExitCodes = (version: unknown) =>
  typeof version === 'string' && !/^(?:\D|$|[01]\.|2\.0\.(?:[0-2]?\d|3[0-6])\b)/.test(version);

function outcomeOf({text, exitCode}: Result, denial: string | undefined, decision: unknown): Outcome {
  if (interrupted.test(text)) return 'interrupted';
  if (exitCode !== undefined) return 'failed';
  if (text.endsWith('<error>Command was aborted before completion</error>')) return 'interrupted';
  if (notKnown.test(text)) return 'unknown';
  if (text.startsWith('[Tool call skipped') || decision === 'reject') return 'rejected';
  if (denial === 'interrupted' || denial === 'cancelled') return 'unknown';
  if (!denial && !didNotRun.test(text)) return 'failed';
  if (decision !== 'accept') return 'rejected';
  return text.startsWith('The user') ? 'interrupted' : 'failed';
}

function describeError(result: Result, {toolDenialKind, toolDenialBeforeRun, permissionDecision, version}: Fields) {
  const {text, detail} = result;
  const {decision} = fields(permissionDecision);
  const code = /^(?:Error: )?Exit code (-?\d{1,10})\b/.exec(text)?.[1];
  if (code) result.exitCode = Number(code);
  result.outcome = outcomeOf(result, string(toolDenialKind), decision);
  if (decision !== undefined || toolDenialBeforeRun === true) return;

  // Esc during a running command leaves the same record as No at a prompt.
  if (result.outcome === 'rejected' && detail === 'User rejected tool use') result.doubt = 'may-have-started';
  const lacksExitCode = result.outcome === 'failed' && !code && statesExitCodes(version) && fields(detail).stdout === undefined;
  if (lacksExitCode && refusing.test(text) && !mayHaveRun.test(text)) result.doubt = 'may-be-refusal';
}

const backgrounded =
  /^Command (?:running in|was|exceeded|did not complete) .{0,120}?background.{0,20}?ID: ([\w-]+)|^Monitor started \(task ([\w-]+)/;

const taskOutcomes = new Map<unknown, Outcome>([
  ['completed', 'completed'], ['failed', 'failed'], ['killed', 'interrupted'], ['stopped', 'interrupted'],
]);

/** The words that came with a refusal, or the answers to AskUserQuestion, each with what its option said would be done. */
function repliesIn({text, outcome, detail}: Result): NonNullable<Result['replies']> {
  const said = outcome === 'rejected' ? /\b[Tt]he user said:\n([^]+)/.exec(text)?.[1] : undefined;
  if (said !== undefined) return [{answer: said}];
  const {questions, answers} = fields(detail);
  return list(questions).map(fields).flatMap(({question, options}) => {
    const label = typeof question === 'string' ? string(fields(answers)[question]) : undefined;
    if (label === undefined) return [];
    const option = list(options).map(fields).find(each => each.label === label);
    return {question: question as string, answer: [label.replace(' (Recommended)', ''), string(option?.description)].filter(Boolean).join('\n')};
  });
}

/** A `tool_result` block, with the record that holds it, if that holds no other. */
export function toolResult(block: Fields, record: Fields = {}): Result {
  const detail = record.toolUseResult ?? record.tool_use_result;
  const toolUseId = string(block.tool_use_id) ?? '';
  const text = textOf(block.content);
  const isError = block.is_error === true;
  const result: Result = {kind: 'result', toolUseId, identity: toolUseId || undefined, text, isError, outcome: 'completed', detail};
  result.stdout = string(fields(detail).stdout);
  if (isError) describeError(result, record);
  else describeSuccess(result, fields(detail));
  if (isError || record.permissionDecision) result.approval = approvalOf(result, record);

  const replies = repliesIn(result);
  if (replies.length > 0) result.replies = replies;
  if (text.startsWith('<persisted-output>')) result.outputFile ??= /saved to: (.+)/.exec(text)?.[1];
  return result;
}

function describeSuccess(result: Result, detail: Fields) {
  const {text} = result;
  // Subagents' files often have no structured result, so the text is all there is.
  const started = result.detail === undefined ? backgrounded.exec(text) : null;
  const spawned = nonEmpty(detail.agentId);
  const monitor = detail.timeoutMs === undefined ? undefined : detail.taskId;
  const task = idOf(detail.backgroundTaskId ?? monitor) ?? started?.[1] ?? started?.[2]
    ?? (detail.status === 'async_launched' ? spawned : undefined);
  if (spawned) result.spawned = spawned;
  if (task) {
    result.outcome = 'background';
    result.task = task;
    result.outputFile = nonEmpty(detail.outputFile) ?? /Output is being written to: (.+?\.output)\b/.exec(text)?.[1];
    return;
  }

  // A change that is held for review has not been made, and a notebook's editor reports its errors as results.
  if (detail.staged === true || (detail.notebook_path !== undefined && nonEmpty(detail.error))) {
    result.outcome = detail.staged === true ? 'unknown' : 'failed';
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
  return stopped !== undefined && /^Successfully (?:killed|stopped)/.test(string(detail.message) ?? '')
    ? taskEnding(stopped, 'killed')
    : undefined;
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
  const code = /exit(?: code:?)? (-?\d{1,10})\)?\.?$/.exec(tagged(text, 'summary')?.trim() ?? '')?.[1];
  const ending = taskEnding(task, tagged(text, 'status'), integer(Number(code)));
  if (ending) ending.toolUseId = toolUseId;
  return {kind: 'notice', label: 'task notification', text, toolUseId, ending, identity: task && `task ${task}`};
}
