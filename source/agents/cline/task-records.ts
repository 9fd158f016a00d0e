// Reads a line of a task's extract: a call, its result, a row of the screen's log, or what was said where there is no such log.
import type {Approval, Call, Fact, Reading} from '../../model/fact.ts';
import {fields, fromMilliseconds, parseObject, string, textOf, type Fields} from '../../util/json-values.ts';
import {notice, said} from '../usual-messages.ts';
import {commandShown, kindOf, type TaskAgent} from './tasks.ts';
import {callOf, resultOf} from './tools.ts';

const labels = new Map<unknown, string>([
  ['error', 'error'], ['api_req_failed', 'API error'], ['command_output', 'command output'], ['condense_context', 'compaction'],
  ['sliding_window_truncation', 'compaction'], ['subtask_result', 'subagent'], ['subagent', 'subagent'], ['user_feedback_diff', 'editor'],
]);

/** A call that only the screen's log has. It does not say whether the call ran. */
function callShown(row: Fields): Call[] {
  const id = String(row.ts);
  if (kindOf(row) === 'command') return [callOf('execute_command', id, {command: commandShown(row)})];
  const {tool, path, serverName, toolName, arguments: given} = parseObject(textOf(row.text)) ?? {};
  if (toolName) return [callOf('use_mcp_tool', id, {server_name: serverName, tool_name: toolName, arguments: given})];
  const name = {newFileCreated: 'write_to_file', editedExistingFile: 'replace_in_file', appliedDiff: 'apply_diff'}[textOf(tool)];
  return typeof name === 'string' ? [callOf(name, id, {path})] : [];
}

/** Roo Code, like the early Cline, writes the prompt as if it were the agent's first text. */
function rowFacts(row: Fields, isFirst: boolean): Fact[] {
  const [kind, text] = [kindOf(row), textOf(row.text)];
  switch (kind) {
    case 'text': return isFirst ? [{kind: 'prompt', text}] : said('message', text);
    case 'task': case 'user_feedback': return text ? [{kind: 'prompt', text}] : [];
    case 'reasoning': return said('thinking', text);
    case 'completion_result': return said('message', text.replace(/HAS_CHANGES$/, ''));
    case 'followup': case 'plan_mode_respond': case 'act_mode_respond': {
      const {question, response} = parseObject(text) ?? {question: text};
      return said('message', question ?? response);
    }

    case 'command': case 'tool': case 'use_mcp_server': return row.partial === true ? [] : callShown(row);
    default: return labels.has(kind) && (text || kind !== 'command_output') ? [notice(labels.get(kind)!, text)] : [];
  }
}

/** Cline only tells of a call that its settings allow, and asks about any other. Its forks ask, and then may answer themselves. */
function approvalOf(agent: TaskAgent, {type}: Fields, isRefused: boolean): Approval | undefined {
  if (agent !== 'cline' || type === undefined || (isRefused && type !== 'ask')) return undefined;
  return {decision: isRefused ? 'refused' : 'approved', by: type === 'ask' ? 'person' : 'settings'};
}

function exchangeFact(agent: TaskAgent, record: Fields): Fact {
  const [{id, name, input}, shown] = [fields(record.call), fields(record.shown)];
  const call = callOf(textOf(name), textOf(id), input);
  if (kindOf(shown) === 'command') call.text = call.command = commandShown(shown);
  if (!record.result) return call;
  const {text, isError} = fields(record.result);
  const result = resultOf(call, textOf(text), isError === true, (kindOf(shown) === 'tool' && parseObject(textOf(shown.text))) || {});
  const isDecided = result.outcome !== 'interrupted' && (result.outcome !== 'failed' || result.exitCode !== undefined);
  if (isDecided) result.approval ??= approvalOf(agent, shown, result.outcome === 'rejected');
  return result;
}

function factsOf(agent: TaskAgent, record: Fields): Fact[] {
  if (record.row) return rowFacts(fields(record.row), record.isFirst === true);
  if (record.call) return [exchangeFact(agent, record)];
  if (record.speech === 'prompt') return [{kind: 'prompt', text: textOf(record.text)}];
  return said(record.speech === 'thinking' ? 'thinking' : 'message', record.text);
}

export const taskReader = (agent: TaskAgent) => (record: Fields): Reading[] => {
  const time = fromMilliseconds(record.time ?? fields(record.row).ts);
  // The same task may lie in the folders of two editors.
  const identity = time === undefined ? undefined : [time, string(fields(record.call).id)].join(' ');
  const facts = factsOf(agent, record);
  return facts.length > 0 ? facts.map(fact => Object.assign(fact, {time, identity})) : [{kind: 'bookkeeping', time}];
};
