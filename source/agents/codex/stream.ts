// What `codex exec --json` prints. It has no times, no folder and no prompt.
import type {Call, Outcome, Reading, Result} from '../../model/fact.ts';
import {dialectOf, isForeign} from '../../shell/dialects.ts';
import {anyRecord, jsonRecords, unknownType} from '../../sources/json-record.ts';
import type {Reader} from '../../sources/reader.ts';
import {type Fields, fields, integer, list, nonEmpty, textOf} from '../../util/json-values.ts';
import {notice} from '../usual-messages.ts';
import {mcpTool} from '../usual-tools.ts';
import {commandOf} from './calls.ts';
import {isRefusal, refusalIn, withoutHeader} from './outputs.ts';

/** Codex quotes a command's words as for a POSIX shell, on Windows too. */
const unquotedWords = (line: string) => (line.match(/(?:'[^']*'|"(?:[^"\\]|\\[^])*"|\S)+/g) ?? []).map(word =>
  word.replace(/'([^']*)'|"((?:[^"\\]|\\[^])*)"/g, (_, single?: string, double?: string) => single ?? double!.replace(/\\([\\"$`])/g, '$1')));

const outcomes = new Map<unknown, Outcome>([['completed', 'completed'], ['failed', 'failed'], ['declined', 'rejected']]);
const eventType = /^(?:thread\.started|turn\.(?:started|completed|failed)|item\.(?:started|updated|completed))$/;

function read(record: Fields): Reading[] {
  switch (record.type) {
    case 'thread.started': return [{kind: 'context', session: nonEmpty(record.thread_id)}];
    case 'session.created': return [{kind: 'context', session: nonEmpty(record.session_id)}];
    case 'item.started': return [callOf(fields(record.item)) ?? {kind: 'bookkeeping'}];
    case 'item.completed': return completed(fields(record.item));
    case 'turn.failed':
    case 'error': return [notice('error', textOf(record.message ?? fields(record.error).message))];
    default: return [eventType.test(textOf(record.type)) ? {kind: 'bookkeeping'} : unknownType(record.type)];
  }
}

/** The start and the end of an item both hold its call, and either may be missing. */
function callOf(item: Fields): Call | undefined {
  const tool = textOf(item.type ?? item.item_type);
  const toolUseId = nonEmpty(item.id) ?? '';
  const call = {kind: 'call', tool, toolUseId, identity: toolUseId || undefined} as const;
  switch (tool) {
    case 'command_execution': {
      // The text is the shell's whole command line, with its path in quotes where that has spaces or backslashes.
      const shell = dialectOf(/^(["']?)(.+?)\1(?: |$)/.exec(textOf(item.command))?.[2]);
      const {command, dialect = shell} = commandOf(isForeign(shell) ? unquotedWords(textOf(item.command)) : item.command);
      return {...call, action: 'shell', input: {command: item.command}, command, dialect, text: command ?? ''};
    }

    case 'file_change': {
      const changes = list(item.changes).map(fields)
        .map(({path, kind}) => ({path: textOf(path), type: kind === 'delete' ? 'delete' : 'other'} as const));
      const paths = changes.map(({path}) => path);
      return {...call, action: 'patch', input: {changes: item.changes}, changes, path: paths[0], text: paths.join(', ')};
    }

    case 'mcp_tool_call': {
      const input = item.arguments;
      return {...call, action: 'mcp', tool: mcpTool(item.server, item.tool), input, text: textOf(input)};
    }

    case 'collab_tool_call':
      return {...call, action: 'delegate', tool: nonEmpty(item.tool) ?? tool, input: {prompt: item.prompt}, text: textOf(item.prompt)};
    default: return undefined;
  }
}

function resultOf(item: Fields, toolUseId: string): Result {
  // A command that could not be approved is reported as failed, with neither exit code nor output.
  const neverStarted = item.status === 'failed'
    && ((item.exit_code === null && item.aggregated_output === '') || isRefusal(textOf(fields(item.error).message)));
  const outcome = neverStarted ? 'rejected' : outcomes.get(item.status) ?? 'unknown';
  const exitCode = outcome === 'rejected' ? undefined : integer(item.exit_code);
  const text = textOf(item.aggregated_output ?? fields(item.result).content ?? fields(item.error).message);
  const isError = outcome === 'failed' || Boolean(exitCode);
  const approval = outcome === 'rejected' ? refusalIn(text) : undefined;
  return {kind: 'result', toolUseId, text, printed: withoutHeader(text), exitCode, isError, approval, outcome: isError ? 'failed' : outcome};
}

function completed(item: Fields): Reading[] {
  const call = callOf(item);
  if (call) return [call, resultOf(item, call.toolUseId)];
  const type = item.type ?? item.item_type;
  switch (type) {
    case 'agent_message':
    case 'assistant_message': return [{kind: 'message', text: textOf(item.text)}];
    case 'reasoning': return [{kind: 'thinking', text: textOf(item.text)}];
    case 'web_search': return [notice('web search', textOf(item.query))];
    case 'error': return [notice('error', textOf(item.message))];
    case 'todo_list': return [{kind: 'bookkeeping'}];
    default: return [unknownType(type)];
  }
}

export const codexStream: Reader = {
  format: 'codex-stream',
  title: 'Codex event stream',
  agent: 'codex',
  role: 'transcript',
  hasLocalIds: true,
  recognises: anyRecord(({type}) => typeof type === 'string' && eventType.test(type)),
  read: jsonRecords(read),
};
