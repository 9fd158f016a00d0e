// From version 3 a session is one document of messages, with one more for each subagent, and a manifest beside them.
import {basename, dirname} from 'node:path';
import type {Call, Fact, FileCopy, Reading, Result} from '../../model/fact.ts';
import type {Format} from '../../model/source.ts';
import type {Conversation, DocumentContainer, Documents, Item} from '../../sources/containers/container.ts';
import {unknownType} from '../../sources/json-record.ts';
import {fields, fromMilliseconds, integer, list, nonEmpty, parseJson, string, textOf, type Fields} from '../../util/json-values.ts';
import {shellWord} from '../../util/text.ts';
import {notice, said, stamped} from '../usual-messages.ts';
import {endingByWording, exited, numberedLines, type Wordings} from '../usual-results.ts';
import {usualCall} from '../usual-tools.ts';
import {blocksIn} from './exchanges.ts';
import {attempt} from './tasks.ts';
import {actionOf} from './tools.ts';

export const manifestOf = (session: string) => `${session}.json`;

const typedText = /<user_(?:input|command)\b([^>]*)>([^]*)<\/user_(?:input|command)>/;

function inSession(store: Documents): Conversation[] {
  const id = store.name.replace(/(?:\.messages)?\.json$/, '');
  const folder = basename(dirname(store.path));
  const manifest = [manifestOf(id), manifestOf(folder)].find(name => name !== store.name && store.has(name));

  function* items(): Iterable<Item> {
    const {agent = 'lead', sessionId, origin, messages, system_prompt: instructions} = fields(store.json(store.name));
    const {value, fault} = attempt(() => manifest && store.json(manifest));
    const {session_id: root, cwd} = fields(value);
    const session = nonEmpty(agent === 'lead' ? sessionId : root ?? textOf(sessionId).split('__')[0]) ?? id;
    const folderTold = () => /^\d\. Working Directory: (.+)/m.exec(textOf(instructions))?.[1];
    const context = {session, subagent: agent === 'lead' ? undefined : id, cwd: nonEmpty(cwd) ?? folderTold()};
    if (fault) yield {...context, gap: `The session's manifest was not read, because ${fault}.`};
    if (!Array.isArray(messages)) yield {...context, gap: `${store.name} has no list of messages, and may be from a newer Cline.`};
    yield {...context, record: {version: fields(origin).version}};

    // A result is read alone, so it is given the calls that it answers.
    const calls = new Map<unknown, Fields>();
    let mode: string | undefined;
    for (const message of list(messages).map(fields)) {
      const blocks = blocksIn(message);
      for (const block of blocks) if (block.type === 'tool_use') calls.set(block.id, block);
      if (message.role === 'user') mode = /^<user_input mode="(\w+)"/.exec(string(blocks[0]?.text) ?? '')?.[1] ?? mode;
      yield {...context, mode, record: {message, answers: blocks.flatMap(block => (block.type === 'tool_result' && calls.get(block.tool_use_id)) || [])}};
    }
  }

  return [{id, documents: [store.name, ...manifest === manifestOf(id) ? [manifest] : []], items}];
}

export const sessionContainer = (format: Format): DocumentContainer => ({
  kind: 'documents',
  format,
  version: 1,
  files: /\/(?:\.cline\/data\/sessions\/[^/]+\/[^/]+|([^/]+)\/\1)\.messages\.json$/,
  neighbours: /\/sessions\/([^/]+)\/\1\.json$/,
  start: /^\{"version":\d+,"updated_at":"[^"]*","agent":/,
  conversations: inSession,
});

/** These tools take a list, or one entry, with or without a name for it. */
const entriesOf = (input: unknown, ...names: string[]) => [names.map(name => fields(input)[name]).find(Boolean) ?? input].flat();

function commandOf(entry: unknown) {
  const {command = fields(entry).cmd, args} = fields(entry);
  return string(entry) ?? (args ? [command, ...list(args)].map(word => shellWord(textOf(word))).join(' ') : string(command));
}

function editorCall(id: string, input: unknown): Call {
  const {old_text: old, new_text: text, insert_line: line, path} = fields(input);
  const isNew = (old ?? line ?? undefined) === undefined;
  const asked = isNew ? {path, content: text} : integer(line) === undefined ? {path, old_string: old, new_string: text} : {path};
  return usualCall('editor', isNew ? 'write' : 'edit', id, input, asked);
}

/** Each command of a list runs in a shell of its own and has its own result, so each is a call. So is each file that is read. */
function callsOf({name, id, input}: Fields): Call[] {
  const [tool, toolUseId] = [textOf(name), textOf(id)];
  if (tool === 'editor') return [editorCall(toolUseId, input)];
  const action = actionOf(tool);
  const asked = action === 'shell' ? entriesOf(input, 'commands').map(entry => ({command: commandOf(entry)}))
    : action === 'read' ? entriesOf(input, 'files', 'file_paths', 'paths').map(entry => ({path: entry, ...fields(entry)})) : [];
  if (asked.length <= 1) return [usualCall(tool, action, toolUseId, input, asked[0])];
  return asked.map((each, index) => usualCall(tool, action, `${toolUseId}#${index + 1}`, each));
}

const errors: Wordings = [
  [/^(?:(?:Tool \S+|This tool call) was (?:denied|rejected) by (?:the )?user|(?:The )?user (?:denied|rejected))/i, 'rejected', 'person'],
  [/^Tool \S+ was blocked by a runtime hook/, 'rejected', 'hook'],
  [/^Tool \S+ is disabled by policy/, 'rejected', 'rule'],
  [/^Tool \S+ (?:was not approved|requires approval)|^Tool approval request|-- NOT a tool or system failure\./, 'rejected'],
  [/^(?:Command failed: )?(?:Command|Tool execution|This operation) (?:was )?(?:aborted|interrupted|timed out)/, 'interrupted'],
];

function linesRead(path: string, text: string, input: unknown): FileCopy[] {
  const {content, startLine = 1, last, rest} = numberedLines(text) ?? {};
  const isWhole = rest === '' && !/"end_line":\d/.test(JSON.stringify(input));
  return content === undefined ? [] : [{path, read: {content, startLine, totalLines: isWhole ? last : undefined, hidesLastNewline: true}}];
}

function resultOf({toolUseId, action, path, input}: Call, answer: unknown, hasFailed: boolean): Result {
  const {success, result, error} = fields(answer);
  const printed = success === undefined ? (error ? '' : textOf(answer)) : textOf(result);
  const isError = hasFailed || success === false;
  const own: Result = {kind: 'result', toolUseId, text: printed || textOf(error), isError, outcome: isError ? 'failed' : 'completed'};
  if (isError) {
    const cause = textOf(error) || printed;
    const code = /^Command (?:failed: Command )?exited with code (-?\d+)/.exec(cause)?.[1];
    return Object.assign(own, endingByWording(errors, cause), code ? exited(Number(code)) : undefined);
  }

  if (action === 'shell' && success !== true) own.outcome = 'unknown';
  if (action === 'read' && path) own.files = linesRead(path, printed, input);
  // An edit of a file that is not there makes one of the new text.
  else if (path && printed.startsWith('File created successfully')) own.files = [{path, before: null, after: string(fields(input).new_text)}];
  return own;
}

function resultsOf({tool_use_id: id, name, content, is_error: isError}: Fields, answers: unknown) {
  const calls = callsOf(fields(list(answers).find(call => fields(call).id === id) ?? {id, name}));
  const answer = typeof content === 'string' && /^[[{]/.test(content) ? parseJson(content) ?? content : content;
  const isOneEach = list(answer).length === calls.length && list(answer).every(each => 'success' in fields(each));
  return calls.map((call, index) => resultOf(call, isOneEach ? list(answer)[index] : answer, isError === true && !isOneEach));
}

function typedFacts(text: string, isBrief: boolean): Fact[] {
  const typed = typedText.exec(text)?.[2]?.replace(/^\s*<mode_notice>[^]*?<\/mode_notice>\s*/, '');
  const isAdded = (typed ?? text).startsWith('[SYSTEM]') || (typed === undefined && !isBrief && /^\s*(?:<[\w-]+[ >]|Context summary)/.test(text));
  return [isAdded ? notice('injected', text) : {kind: 'prompt', text: typed ?? text}];
}

export function readSession({message, answers, version}: Fields, {subagent}: {subagent?: string}): Reading[] {
  if (!message) return [{kind: 'context', version: string(version)}];
  const {role, id, ts} = fields(message);
  const time = fromMilliseconds(ts);
  const facts = blocksIn(fields(message)).flatMap((block): Fact[] => {
    switch (block.type) {
      case 'text': return role === 'user' ? typedFacts(textOf(block.text), subagent !== undefined) : said('message', block.text);
      case 'thinking': return said('thinking', block.thinking);
      case 'tool_use': return callsOf(block);
      case 'tool_result': return resultsOf(block, answers);
      case 'file': case 'image': return [notice('attachment', nonEmpty(block.path) ?? block.type)];
      default: return block.type === 'redacted_thinking' ? [] : [unknownType(block.type)];
    }
  });
  return stamped(facts, nonEmpty(id), {time});
}
