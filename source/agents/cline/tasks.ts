// A task of Cline before version 3, or of a fork, has two logs. The model's has the calls and their results, but may be undated, is written
// after a call has run, and loses its middle when it grows long. The screen's has what was said, and when each call was put to the user.
import {basename, dirname} from 'node:path';
import type {Format} from '../../model/source.ts';
import type {Conversation, DocumentContainer, Documents, Item} from '../../sources/containers/container.ts';
import {causeOf, quietly} from '../../util/error.ts';
import {fields, fromMilliseconds, isFields, list, nonEmpty, parseObject, string, textOf, type Fields} from '../../util/json-values.ts';
import {groupBy} from '../../util/lists.ts';
import {blocksIn, exchangesIn, type Exchange, type Speech} from './exchanges.ts';
import {actionOf, callOf, endingOf} from './tools.ts';

export const [modelLog, screenLog] = ['api_conversation_history.json', 'ui_messages.json'];

/** The folder that each agent keeps its tasks in. */
export const storageNames = {
  'cline': 'saoudrizwan.claude-dev',
  'roo-code': 'rooveterinaryinc.roo-cline',
  'kilo-extension': 'kilocode.kilo-code',
};

export type TaskAgent = keyof typeof storageNames;

export const kindOf = (row: Fields) => row.say ?? row.ask;

/** Some models escape these, and the agent undoes that before it runs the command. */
const entities: Fields = {amp: '&', lt: '<', gt: '>', quot: '"', apos: '\'', '#39': '\''};
const unescaped = (command: string) => command.replaceAll(/&(amp|lt|gt|quot|apos|#39);/g, (_, name: string) => String(entities[name]));
export const commandShown = (row: Fields) => textOf(row.text).replace(/REQ_APP$/, '');

const changingRows = /^(?:newFileCreated|editedExistingFile|appliedDiff|searchAndReplace|insertContent)$/;
const lastName = (path: unknown) => textOf(path).split(/[\\/]/).at(-1);

/** What a row and its call have in common. */
function keyOfRow(row: Fields) {
  if (kindOf(row) === 'command') return `shell ${unescaped(commandShown(row)).trim()}`;
  if (kindOf(row) === 'use_mcp_server') return 'mcp';
  const {tool, path} = (kindOf(row) === 'tool' && parseObject(textOf(row.text))) || {};
  if (tool === 'newTask') return 'delegate';
  if (/^(?:list[FC]|searchFiles|codebaseSearch)/.test(textOf(tool))) return 'search';
  return tool === 'readFile' ? `read ${lastName(path)}` : changingRows.test(textOf(tool)) ? `change ${lastName(path)}` : undefined;
}

function keyOfCall({name, id, input}: Exchange) {
  const {action, command, path} = callOf(name, id, input);
  if (command !== undefined) return `shell ${unescaped(command).trim()}`;
  return action === 'read' ? `read ${lastName(path)}` : path === undefined ? action : `change ${lastName(path)}`;
}

/** The row of each call. They are paired from the end, since it is the earlier calls that go missing. */
function rowsOfCalls(calls: readonly Exchange[], rows: readonly Fields[]) {
  const candidates = groupBy([...rows.keys()], index => keyOfRow(rows[index]!));
  const paired = new Map<Exchange, number>();
  let limit = rows.length;
  for (const call of calls.toReversed()) {
    const {since, result} = call;
    const wasNeverShown = result && /^(?:Skipping|Tool \[)/.test(result.text);
    const mayNotBeShown = since === undefined && actionOf(call.name) !== 'shell' && endingOf(result?.text ?? '')?.outcome === 'failed';
    const own = wasNeverShown || mayNotBeShown ? [] : candidates.get(keyOfCall(call)) ?? [];
    while (own.length > 0 && (own.at(-1)! >= limit || Number(rows[own.at(-1)!]!.ts) > (result?.time ?? Infinity))) own.pop();
    if (own.length > 0 && Number(rows[own.at(-1)!]!.ts) >= (since ?? 0)) paired.set(call, limit = own.pop()!);
  }

  return paired;
}

/** Both logs as one, in order. */
function* recordsOf(steps: ReadonlyArray<Exchange | Speech>, rows: readonly Fields[]): Iterable<Fields> {
  const calls = steps.flatMap(step => ('speech' in step ? [] : step));
  const paired = rowsOfCalls(calls, rows);
  const taken = new Set(paired.values());
  const lastCall = calls.at(-1);
  const modelLogEnds = steps.length === 0 ? 0 : lastCall?.result?.time ?? steps.at(-1)!.time ?? Infinity;
  let next = 0;
  // Whether the last command is one that only the screen's log has, and so its output too.
  let isUnpaired = false;

  function* rowsWhile(isDue: (row: Fields) => boolean) {
    for (; next < rows.length && isDue(rows[next]!); next++) {
      const row = rows[next]!;
      if (taken.has(next) || kindOf(row) === 'api_req_started') continue;
      const isRepeat = kindOf(row) === 'command_output' ? !isUnpaired : kindOf(row) !== 'command' && keyOfRow(row) && Number(row.ts) <= modelLogEnds;
      if (kindOf(row) === 'command') isUnpaired = true;
      if (!isRepeat) yield {row, isFirst: next === 0 || undefined};
    }
  }

  for (const step of steps) {
    if ('speech' in step) {
      if (rows.length === 0) yield step;
      continue;
    }

    const {id, name, input, result} = step;
    const at = paired.get(step);
    const shown = at === undefined ? undefined : rows[at];
    const due = Math.min(step.time ?? -1, result?.time ?? Infinity);
    yield* rowsWhile(row => (at === undefined ? Number(row.ts) <= due : next <= at));
    isUnpaired = false;
    yield {call: {id, name, input}, time: shown?.ts ?? step.time, shown};
    if (!result) continue;
    if (shown) yield* rowsWhile(row => kindOf(row) !== 'api_req_started' && !taken.has(next) && !/^(?:command|user_feedback)$/.test(textOf(kindOf(row))));
    const isSentOn = shown && kindOf(rows[next] ?? {}) === 'api_req_started';
    yield {call: {id, name, input}, result, time: result.time ?? (isSentOn ? rows[next]!.ts : undefined), shown};
  }

  yield* rowsWhile(() => true);
}

export function attempt(read: () => unknown) {
  try {
    return {value: read()};
  } catch (error) {
    return {fault: causeOf(error)};
  }
}

const folderTold = (messages: readonly unknown[]) => /^# Current (?:Working|Workspace) Directory \((.+)\) Files$/m
  .exec(blocksIn(fields(messages[0])).map(({text}) => string(text)).findLast(text => text?.includes('<environment_details>')) ?? '')?.[1];

export const taskList = 'state/taskHistory.json';
export const folderListed = (tasks: unknown, id: string) =>
  nonEmpty(fields(list(tasks).find(task => fields(task).id === id)).cwdOnTaskInitialization);

/** Either log opens a task, since the other may be missing. */
const isReadWithOther = (store: Documents) => store.name === screenLog && store.has(modelLog);

function inTask(store: Documents): Conversation[] {
  if (isReadWithOther(store)) return [];
  const isInPlace = store.name === screenLog || store.name === modelLog;
  const id = isInPlace ? basename(dirname(store.path)) : store.name.replace(/\.json$/, '');
  const documents = isInPlace ? [modelLog, screenLog].filter(name => store.has(name)) : [store.name];

  function* items(): Iterable<Item> {
    const logs = documents.map(name => ({name, ...attempt(() => store.json(name))}));
    const entries = logs.flatMap(({value}) => list(value)).filter(each => isFields(each));
    const [messages, rows] = [entries.filter(each => 'role' in each), entries.filter(each => fromMilliseconds(each.ts) !== undefined && kindOf(each))];
    const about = fields(isInPlace && quietly(() => store.json('history_item.json')));
    const root = nonEmpty(about.rootTaskId ?? about.parentTaskId);
    const cwd = nonEmpty(about.workspace) ?? folderTold(messages) ?? folderListed(quietly(() => store.json(`../../${taskList}`)), id);
    const context = {session: root ?? id, subagent: root && id, cwd};
    for (const {name, value, fault = Array.isArray(value) ? undefined : 'it is not a list of messages'} of logs) {
      if (fault) yield {...context, gap: `${name} was not read, because ${fault}.`};
    }

    if (isInPlace && !documents.includes(modelLog)) yield {...context, gap: `The task has no ${modelLog}, so the results of its calls are missing.`};
    for (const record of recordsOf(exchangesIn(messages), rows)) yield {...context, record};
  }

  return [{id, documents, items}];
}

const rooMarks = /# Current Workspace Directory|<slug>|"checkpoint_saved"/;
const promptAsText = /^\[\s*\{\s*"ts":\s*\d+,\s*"type":\s*"say",\s*"say":\s*"text"(?![^{}]*conversationHistoryIndex)/;

/** A copy that was taken out of its folder is told by what only Roo Code writes. */
function ownerOf(store: Documents) {
  const path = store.path.toLowerCase();
  const byFolder = Object.entries(storageNames).find(([, name]) => path.includes(`/${name}/`))?.[0];
  if (byFolder) return byFolder;
  if (path.includes('/.cline/')) return 'cline';
  if (path.includes('/.vscode-mock/') || store.has('history_item.json')) return 'roo-code';
  const start = quietly(() => store.text(store.name))?.slice(0, 200_000) ?? '';
  return rooMarks.test(start) || promptAsText.test(start) ? 'roo-code' : 'cline';
}

export const taskContainer = (agent: TaskAgent, format: Format): DocumentContainer => ({
  kind: 'documents',
  format,
  version: 1,
  files: /\/(?:api_conversation_history|ui_messages)\.json$/,
  neighbours: /\/(?:history_item|state\/taskHistory)\.json$/,
  start: /^\[\{(?:"ts":\d+,"type":"(?:say|ask)"|"role":"user","content":\[\{"type":"text","text":"<(?:task|user_message)>)/,
  recognises: store => ownerOf(store) === agent,
  mayBeEmpty: isReadWithOther,
  conversations: inTask,
});
