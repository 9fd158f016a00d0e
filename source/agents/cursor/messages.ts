// Messages as the model saw them: whole in the CLI's database, and in a transcript without ids or results.
import type {Fact, FileCopy, Reading, Result} from '../../model/fact.ts';
import {oddShape, unknownType} from '../../sources/json-record.ts';
import {enclosed, fields, fromIso, integer, nonEmpty, string, tagged, textOf, type Fields} from '../../util/json-values.ts';
import {blocksOf, notice, said, stamped} from '../usual-messages.ts';
import {exited} from '../usual-results.ts';
import {actionOf, callOf} from './tools.ts';

const months = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const stamp = /^\w+, (\w{3})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP])M \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)$/;

/** As in `Tuesday, Sep 8, 2026, 2:10 PM (UTC-7)`. */
function timeOf(text = '') {
  const [, month, day, year, hour, minute, half, sign = '+', zoneHours = 0, zoneMinutes = '00'] = stamp.exec(text) ?? [];
  const two = (value: unknown) => String(value).padStart(2, '0');
  const clock = `${two((Number(hour) % 12) + (half === 'P' ? 12 : 0))}:${minute}:00${sign}${two(zoneHours)}:${zoneMinutes}`;
  return month ? fromIso(`${year}-${two(months.indexOf(month) + 1)}-${two(day)}T${clock}`) : undefined;
}

/** Cursor puts what it adds in other tags, around what was typed. */
function userFact(text: string): Fact {
  const typed = enclosed(text, 'user_query');
  const time = timeOf(tagged(text.split('<user_query>', 1)[0]!, 'timestamp'));
  return typed === undefined ? {...notice('injected', text), time} : {kind: 'prompt', text: typed.replace(/^\n|\n$/g, ''), time};
}

function copiesOf(tool: string, {path, prevContent, beforeFullFileContent, afterFullFileContent}: Fields): FileCopy[] | undefined {
  const [before, after] = [nonEmpty(prevContent ?? beforeFullFileContent), string(afterFullFileContent)];
  const isChange = ['write', 'edit', 'patch'].includes(actionOf(tool));
  return isChange && typeof path === 'string' && (before ?? after) !== undefined ? [{path, before, after}] : undefined;
}

function resultOf({toolCallId, toolName, result: returned}: Fields, {output, isError}: Fields): Result {
  const [tool, text, how] = [textOf(toolName), textOf(returned), fields(output)];
  const result: Result = {kind: 'result', toolUseId: textOf(toolCallId), text, isError: isError === true, outcome: 'unknown'};
  if ('rejected' in how || 'permissionDenied' in how) return {...result, outcome: 'rejected'};
  if (actionOf(tool) !== 'shell') {
    if (isError === true || 'error' in how || 'failure' in how) return {...result, outcome: 'failed', isError: true};
    return 'success' in how || isError === false ? {...result, outcome: 'completed', files: copiesOf(tool, fields(how.success))} : result;
  }

  if (how.isBackground === true) return {...result, outcome: 'background'};
  const ended = fields(how.success ?? how.failure);
  const exitCode = integer(Number(/^Exit code: (-?\d{1,10})\b/.exec(text)?.[1])) ?? integer(ended.exitCode);
  const printed = string(ended.interleavedOutput ?? ended.stdout);
  return exitCode === undefined ? {...result, ...'failure' in how && {outcome: 'failed'}} : {...result, ...exited(exitCode), printed};
}

function blockFacts(block: Fields, message: Fields): Fact[] {
  switch (block.type) {
    // The mark stands for reasoning that was left out.
    case 'text': return message.role === 'user' ? [userFact(textOf(block.text))] : said('message', textOf(block.text).replace(/\s{0,2}\[REDACTED\]$/, ''));
    case 'reasoning': case 'thinking': return said('thinking', block.text ?? block.thinking);
    case 'tool_use': return [{...callOf(textOf(block.name), '', block.input), outcome: 'unknown'}];
    case 'tool-call': return [{...callOf(textOf(block.toolName), textOf(block.toolCallId), block.args), identity: nonEmpty(block.toolCallId)}];
    case 'tool-result':
      return [{...resultOf(block, fields(fields(fields(message.providerOptions).cursor).highLevelToolCallResult)), identity: nonEmpty(block.toolCallId)}];
    case 'redacted-reasoning': case 'image': case 'file': return [];
    default: return [unknownType(block.type)];
  }
}

export function readMessage(message: Fields): Reading[] {
  const {role, type, error, content = fields(message.message).content} = message;
  if (type === 'turn_ended') return [error ? notice('error', textOf(error)) : {kind: 'bookkeeping'}];
  if (role === 'system') return [{kind: 'bookkeeping'}];
  if (role === undefined) return [unknownType(type)];
  const facts = blocksOf(content)?.flatMap(block => blockFacts(block, message));
  return stamped(facts ?? [oddShape('A message')], undefined, {});
}
