import type {Approval, Decider, Result} from '../../model/fact.ts';
import {parseLine} from '../../sources/json-record.ts';
import {type Fields, fields, idOf, integer, isFields, list, nonEmpty, string, textOf} from '../../util/json-values.ts';
import {exited} from '../usual-results.ts';

const didNotRun = new RegExp(`^(?:${[
  '(?:exec command|patch) rejected',
  'rejected by user',
  'approval policy is .{1,200}; reject command',
  // An error of the sandbox quotes the output of a command that ran, which may say anything.
  String.raw`(?:\w+ failed|execution error)(?:(?!Sandbox(?:Denied|\()).){0,4000}?(?:\bRejected\(|rejected by user)`,
  String.raw`\w+ failed for \x60(?:(?!Sandbox(?:Denied|\())[^]){0,20000}?\x60: CreateProcess \{ message: "Rejected\(`,
  '`[^]{1,20000}?` rejected: ',
  'apply_patch verification failed',
  'failed to parse function arguments',
  'unsupported (?:custom tool )?call',
  '(?:Tool call|Command) blocked by PreToolUse hook',
  'This action was rejected',
  'Automatic approval review (?:failed|timed out)',
  'approval request (?:failed|aborted)',
  '`justification` requires',
  'additional permissions are disabled',
  'write_stdin failed: (?:Unknown process id|stdin is closed)',
].join('|')})`);
// What an MCP call gets for an answer when it is not approved: bare, or as the one text block under a header.
const mcpRefused = new RegExp([
  String.raw`^(?:Wall time: [^\n]*\nOutput:\s*)?(?:\[\{"type":"text","text":")?`,
  '(?:user (?:rejected|cancelled) MCP tool call|MCP tool call blocked by app configuration)',
  String.raw`(?:"\}\])?$`,
].join(''));
const stopped = /^(?:Wall time: [^\n]*\n)?(?:[\w ]{0,20} )?(?:aborted(?: by user|$)|timed out after \d+ )/;
const broke = /^(?:\w+ failed\b|failed (?:in sandbox|to )|execution error|error: )/;
const header = /^(?:Command|Chunk ID|Wall time|Exit code): |^Process (?:exited|running)/;

// The first that fits counts. A refusal may quote its command, so the program's own words are sought at the start and at the end.
const refusers: Array<[RegExp, Decider]> = [
  [/^(?:Tool call|Command) blocked by PreToolUse hook/, 'hook'],
  [/(?:^|Rejected\(\\?")This action was rejected/, 'reviewer'],
  [/(?:^|Rejected\(\\?")approval policy is /, 'mode'],
  [/(?:^|Rejected\(\\?")approval request failed/, 'settings'],
  [/(?:rejected by (?:user approval settings|configuration)|blocked by app configuration)\W*$/, 'settings'],
  [/(?:^|Rejected\(\\?")`[^]{1,20000}?` rejected: /, 'rule'],
  [/(?:rejected by user|user rejected MCP tool call)\W*$/, 'person'],
];

const scriptError = /^Script failed\n[^\n]*\nOutput:\s*Script error:\s*/;

/** Who refused a call that did not run, if the text says. */
export function refusalIn(text: string): Approval | undefined {
  const words = text.replace(scriptError, '').slice(0, 50_000);
  const by = refusers.find(([wording]) => wording.test(words))?.[1];
  return by && {decision: 'refused', by};
}

const wholeHeader =
  /^(?:Command: [^]*?\n)?(?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines)\b[^\n]*\n)+Output:\n?/;

export const withoutHeader = (text: string) => text.replace(wholeHeader, '');

export const isRefusal = (text: string) => mcpRefused.test(text) || didNotRun.test(text);

/** A `function_call_output` or `custom_tool_call_output` item. They have no error flag: the outcome is in the text. */
export function codexResult(item: Fields): Result {
  const toolUseId = nonEmpty(item.call_id) ?? '';
  const {output} = item;
  const text = textOf(isFields(output) ? output.content ?? output : output);
  const result: Result = {kind: 'result', toolUseId, identity: toolUseId || undefined, text, outcome: 'completed', isError: false};
  if (text.startsWith('{')) readJson(result);
  else if (text.startsWith('Script ')) readScript(result, list(output));
  else if (text.length < 200 && mcpRefused.test(text)) result.outcome = 'rejected';
  else if (header.test(text) && !stopped.test(text)) readHeader(result);
  else if (didNotRun.test(text)) result.outcome = 'rejected';
  else if (stopped.test(text)) result.outcome = 'interrupted';
  else if (broke.test(text) || fields(output).success === false) result.outcome = 'failed';
  if (result.outcome === 'rejected') result.approval = refusalIn(result.text);
  // The question may have been whether to try again outside the sandbox.
  if (result.outcome === 'rejected' && text.includes('rejected by user')) result.doubt = 'may-have-started';
  result.printed = withoutHeader(result.text);
  return result;
}

function setExitCode(result: Result, exitCode: number, output: string) {
  Object.assign(result, exited(exitCode));
  if (exitCode === 0) return;
  if (stopped.test(output)) result.outcome = 'interrupted';
  else if (/^(?:exec command|patch) rejected by user\s*$/.test(output)) result.outcome = 'rejected';
}

function readJson(result: Result) {
  const {output, metadata, agent_id: spawned} = fields(parseLine(result.text));
  const exitCode = integer(fields(metadata).exit_code);
  result.spawned = nonEmpty(spawned);
  if (exitCode === undefined) return;
  result.text = string(output) ?? result.text;
  setExitCode(result, exitCode, result.text);
}

/** The output can imitate a header, and so can the command, which is quoted first. Only what stands between them counts. */
function readHeader(result: Result) {
  const {text} = result;
  const from = text.startsWith('Command: ') ? Math.max(0, text.search(/^(?:Chunk ID|Wall time): /m)) : 0;
  const end = text.indexOf('\nOutput:', from);
  const head = text.slice(from, end < 0 ? undefined : end);
  const [, code, task] =
    /^(?:(?:Exit code:|Process exited with code) (-?\d{1,10})|Process running with session ID (\S+))\s*$/m.exec(head) ?? [];
  if (code) setExitCode(result, Number(code), end < 0 ? '' : text.slice(end + '\nOutput:\n'.length));
  if (task) Object.assign(result, {outcome: 'background', task});
}

const wholeAnswer = /^\{"(?:chunk_id|wall_time_seconds)":/;

/** A script that prints a command's whole answer gives it as JSON, with the exit code or the id of a process that is still running. */
function readAnswers(result: Result, blocks: unknown[]) {
  const texts = blocks.map(block => textOf([block]));
  const answers = texts.map(text => (wholeAnswer.test(text) ? parseLine(text) : undefined));
  if (!answers.some(Boolean)) return;
  result.text = texts.map((text, index) => string(answers[index]?.output) ?? text).join('\n');
  if (!result.text.startsWith('Script completed')) return;

  const codes = answers.flatMap(answer => integer(answer?.exit_code) ?? []);
  const exitCode = codes.find(code => code !== 0) ?? codes[0];
  const task = answers.map(answer => idOf(answer?.session_id)).findLast(Boolean);
  if (task) {
    Object.assign(result, {outcome: 'background', task});
  } else if (exitCode !== undefined) {
    setExitCode(result, exitCode, '');
    // If the script polled a process, this is that one's end.
    result.ending = {outcome: result.outcome, exitCode};
  }
}

/** The status is the script's own: it completes even if its commands fail. */
function readScript(result: Result, blocks: unknown[]) {
  readAnswers(result, blocks);
  const [, status, cell] = /^Script (failed|terminated|running with cell ID (\S+))/.exec(result.text) ?? [];
  if (cell) {
    Object.assign(result, {outcome: 'background', task: `cell ${cell}`});
  } else if (status === 'terminated') {
    result.outcome = 'interrupted';
  } else if (status === 'failed') {
    // Output before the error shows that an earlier part of the script did run.
    const error = scriptError.exec(result.text);
    result.outcome = error && didNotRun.test(result.text.slice(error[0].length)) ? 'rejected' : 'failed';
    result.isError = true;
  }
}
