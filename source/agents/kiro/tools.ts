// Kiro's tools, and how they word what they return. Its first engine had other names for them.
import type {Action, Call, FileCopy, Result} from '../../model/fact.ts';
import {fields, integer, list, nonEmpty, textOf, type Fields} from '../../util/json-values.ts';
import {shellWord} from '../../util/text.ts';
import {endingByWording, exited, plainRead, type Wordings} from '../usual-results.ts';
import {actionsByTool, usualCall} from '../usual-tools.ts';

const awsTools = ['aws', 'use_aws'];
const harmlessTools = new Set(['todo', 'todo_list', 'summary', 'introspect', 'knowledge', 'thinking', 'report', 'goal', 'web_search', 'web_fetch']);

const ownActionOf = actionsByTool({
  shell: ['shell', 'execute_bash', 'execute_cmd', ...awsTools],
  read: ['read', 'fs_read'],
  write: ['write', 'fs_write'],
  search: ['glob', 'grep'],
  delegate: ['subagent', 'use_subagent', 'delegate'],
});

/** Nothing marks the tool of an MCP server, so any that is not known is judged as one. */
export const actionOf = (tool: string): Action => (ownActionOf(tool) === 'other' && !harmlessTools.has(tool) ? 'mcp' : ownActionOf(tool));

const dashed = (name: string) => name.replace(/^--/, '').replaceAll('_', '-').replaceAll(/(?<=[a-z\d])(?=[A-Z])/g, '-').toLowerCase();

/** The tool runs the AWS CLI with these words. */
function awsCommand({service_name: service, operation_name: operation, positional_args: operands, parameters, region, profile_name: profile}: Fields) {
  const options = Object.entries({...fields(parameters), ...region ? {region} : {}, ...profile ? {profile} : {}})
    .flatMap(([name, value]) => [`--${dashed(name)}`, ...value === '' || value === true || value === null ? [] : [value]]);
  return ['aws', service, operation, ...list(operands), ...options].map(word => shellWord(textOf(word))).join(' ');
}

export function callOf({name, toolUseId, input}: Fields): Call {
  const [tool, given] = [textOf(name), fields(input)];
  // `write` also inserts and appends, which its `content` alone would not show.
  const action = actionOf(tool) === 'write' && given.command !== 'create' ? 'edit' : actionOf(tool);
  const usual = {
    old_str: given.oldStr, new_str: given.newStr, replace_all: given.replaceAll, workdir: given.working_dir, path: fields(list(given.operations)[0]).path,
    ...given, ...awsTools.includes(tool) && {command: awsCommand(given)},
  };
  return usualCall(tool, action, textOf(toolUseId), input, action === 'mcp' || action === 'other' ? input : usual);
}

const refusals: Wordings = [
  [/^Tool use was denied by the user/, 'rejected', 'person'],
  [/^Tool use was rejected because the arguments supplied/, 'rejected', 'rule'],
  [/^PreToolHook blocked the tool execution/, 'rejected', 'hook'],
  [/^Tool use was (?:not executed|approved, but did not execute)/, 'rejected'],
];

/** A command that fails is a success here. Any other error may have come before or after its start: a call is cancelled in the same words. */
export function resultOf({toolUseId, content, status}: Fields): Result {
  const blocks = list(content).map(block => fields(block).data);
  const {exit_status: ending, stdout, stderr} = fields(blocks[0]);
  const text = ending === undefined ? blocks.map(block => textOf(block)).join('\n') : textOf(stdout) + textOf(stderr);
  const result: Result = {kind: 'result', toolUseId: textOf(toolUseId), text, isError: status !== 'success', outcome: 'unknown'};
  const [, code] = /^(?:exit (?:status|code): )?(-?\d{1,10})$/.exec(textOf(ending)) ?? [];
  if (code) return {...result, ...exited(Number(code)), stdout: textOf(stdout)};
  if (status === 'success') return ending === undefined ? {...result, outcome: 'completed', detail: blocks} : result;
  return {...result, ...endingByWording(refusals, text)};
}

/** One call reads several files, and each has a block with its lines. */
export function copiesInText({action, input}: Call, {detail}: Result): FileCopy[] {
  const operations = action === 'read' ? list(fields(input).operations).map(fields) : [];
  const blocks = list(detail);
  if (operations.length !== blocks.length) return [];
  return operations.flatMap(({mode, path, offset, limit, start_line: start, end_line: end}, index) => {
    const content = nonEmpty(blocks[index]);
    const isPlain = mode === 'Line' && content && !/truncated\W*$/.test(content.slice(-40)) && (start ?? end) === undefined;
    if (!isPlain || typeof path !== 'string') return [];
    const copies = plainRead(path, content, {startLine: (integer(offset) ?? 0) + 1, mostLines: integer(limit)});
    if (!content.endsWith('\n')) copies[0]!.read!.hidesLastNewline = true;
    return copies;
  });
}
