// The editor keeps every chat in one table of keys and values. Its logins are in another table, which SQLite is not allowed to read.
import type {Conversation, Database, Item} from '../../sources/containers/container.ts';
import {parseLine, parseValue} from '../../sources/json-record.ts';
import {quietly} from '../../util/error.ts';
import {fields, isFields, list, nonEmpty, parseJson, parseObject, string, textOf, type Fields} from '../../util/json-values.ts';
import {topmost} from '../usual-messages.ts';
import {pathOfUri} from '../usual-places.ts';

/** What follows the prefix, in the order in which the rows were written. A range seeks, where `like` would scan. */
function keysAfter(database: Database, prefix: string) {
  const rows = database.rows('select key from cursorDiskKV where key > ? and key < ? order by rowid', `${prefix}:`, `${prefix};`);
  return Array.from(rows, ({key}) => String(key).slice(prefix.length + 1));
}

const textAt = (database: Database, key: string) =>
  string([...database.rows('select cast(value as text) as text from cursorDiskKV where key = ?', key)][0]?.text);

/** The chats that have messages in rows of their own, whether or not the chat's own row is still there. */
function* chatsWithBubbles(database: Database) {
  const sql = 'select key from cursorDiskKV where key > ? and key < \'bubbleId;\' order by key limit 1';
  const seen = new Set<string>();
  for (let after = 'bubbleId:'; ;) {
    const [row] = [...database.rows(sql, after)];
    const [, id = ''] = textOf(row?.key).split(':');
    // A damaged index or key can lead back to the same row.
    if (!row || seen.has(id)) return;
    seen.add(id);
    yield id;
    after = `bubbleId:${id};`;
  }
}

/** A new chat has a row before anything is said in it. Rows of any other kind would be a layout that is not known. */
export const isUnused = (database: Database) => [...database.rows(`select 1 from cursorDiskKV where value is not null
  and key not like 'composer%' and key not like 'inlineDiff%' limit 1`)].length === 0;

/** Arguments and results are JSON inside a text, and may hold the keys of Cursor's index. */
function opened(value: unknown): unknown {
  const parsed = typeof value === 'string' ? parseValue(value) ?? value : value;
  if (typeof value === 'string' && !/EncryptionKey|repositoryInfo/.test(value)) return parsed;
  return parseJson(JSON.stringify(parsed ?? null, (key, each: unknown) => (/EncryptionKey$|^repositoryInfo$/.test(key) ? undefined : each))) ?? undefined;
}

/** A message has some seventy fields, and only these are taken. */
function recordOf(database: Database, bubble: Fields): Fields {
  const {bubbleId, type, text, createdAt, thinking, isSimulatedMsg, toolFormerData} = bubble;
  const {name, toolCallId, status, userDecision, additionalData, params, rawArgs, result, error} = fields(toolFormerData);
  const returned = opened(result);
  const contentOf = (key: unknown) => (string(key)?.startsWith('composer.content.') ? textAt(database, key as string) : undefined);
  const tool = (name ?? toolCallId) === undefined ? undefined : {
    name, toolCallId, status, userDecision, ending: fields(additionalData).status, params: opened(params), rawArgs: opened(rawArgs), result: returned,
    error: opened(error), before: contentOf(fields(returned).beforeContentId), after: contentOf(fields(returned).afterContentId),
  };
  return {bubbleId, type, text, createdAt, thinking: fields(thinking).text, isSimulatedMsg, tool};
}

/** Older versions name the folder only in what they sent with a prompt. */
function folderOf(database: Database, id: string, chat: Fields, firstBubble: string) {
  const {uri, id: workspace} = fields(chat.workspaceIdentifier);
  const objectAt = (prefix: string) => fields(parseObject(textAt(database, `${prefix}:${id}:${firstBubble}`) ?? ''));
  const named = () => (/^\w+$/.test(textOf(workspace)) ? database.beside.text(`../workspaceStorage/${textOf(workspace)}/workspace.json`) : '');
  const layout = () => fields(opened(list(objectAt('messageRequestContext').projectLayouts)[0]));
  return pathOfUri(uri) ?? pathOfUri(parseObject(named() ?? '')?.folder) ?? pathOfUri(list(objectAt('bubbleId').workspaceUris)[0])
    ?? nonEmpty(fields(fields(layout().listDirV2Result).directoryTreeRoot).absPath);
}

function conversationOf(database: Database, id: string, session: string): Conversation {
  const chatNow = () => parseLine(textAt(database, `composerData:${id}`) ?? '');
  let cwd: string | undefined;

  /** Each is a kind, a place in the chat and a message's id. Going back to an earlier prompt takes messages off the list, but they happened. */
  function* sections(): Iterable<string> {
    const stored = keysAfter(database, `bubbleId:${id}`);
    const chat = quietly(chatNow);
    if (!chat) yield 'no-list';
    const pages = keysAfter(database, `composerConvHeaders:${id}`).sort();
    const inline = list(chat?.fullConversationHeadersOnly);
    const headers = inline.length > 0 ? inline : pages.flatMap(page => list(parseJson(textAt(database, `composerConvHeaders:${id}:${page}`) ?? '')));
    const listed = new Set(headers.map(header => textOf(fields(header).bubbleId)));
    cwd = quietly(() => folderOf(database, id, fields(chat), [...listed][0] ?? stored[0] ?? ''));
    if (listed.size === 0 && list(chat?.conversation).length > 0) return yield 'inline';
    const unlisted = stored.filter(each => !listed.has(each));
    for (const [index, bubble] of [...listed, ...unlisted].entries()) {
      yield `${index < listed.size || listed.size === 0 ? 'listed' : 'withdrawn'} ${index} ${bubble}`;
    }
  }

  function items(section: string): Item[] {
    const context = {session, subagent: session === id ? undefined : id, cwd};
    if (section === 'no-list') return [{...context, gap: 'The list of this chat\'s messages is missing or damaged. Those that remain were read.'}];
    if (section === 'inline') {
      return list(chatNow()?.conversation).map((bubble, index) => ({id: index, ...context, record: recordOf(database, fields(bubble))}));
    }

    const [kind, index, ...name] = section.split(' ');
    const text = textAt(database, `bubbleId:${id}:${name.join(' ')}`);
    if (text === undefined && kind === 'withdrawn') return [];
    const bubble = parseLine(text ?? '');
    const item = {id: Number(index), ...context};
    if (bubble) return [{...item, record: Object.assign(recordOf(database, bubble), {isWithdrawn: kind === 'withdrawn' || undefined})}];
    const fault = text === undefined ? 'is listed, but is no longer in the database' : 'is not a JSON object, so it was not read';
    return [{...item, gap: `A message ${fault}.`}];
  }

  return {id, sections, items};
}

export function conversationsOfEditor(database: Database): Conversation[] {
  const ages = new Map(Array.from(chatsWithBubbles(database), id => [id, 0]));
  const parents = new Map<string, string>();
  for (const id of keysAfter(database, 'composerData')) {
    // A damaged row is reported with its own chat.
    const chat = quietly(() => parseLine(textAt(database, `composerData:${id}`) ?? '{}'));
    const {lastUpdatedAt, createdAt, conversation, fullConversationHeadersOnly: headers, headerLog, subagentComposerIds, subagentInfo} = fields(chat);
    const isUsed = !isFields(chat) || list(conversation).length + list(headers).length > 0 || Boolean(fields(headerLog).count);
    if (isUsed || ages.has(id)) ages.set(id, Number(lastUpdatedAt ?? createdAt) || 0);
    for (const child of list(subagentComposerIds)) if (!parents.has(textOf(child))) parents.set(textOf(child), id);
    const parent = nonEmpty(fields(subagentInfo).parentComposerId);
    if (parent) parents.set(id, parent);
  }

  return [...ages].sort((a, b) => b[1] - a[1]).map(([id]) => conversationOf(database, id, topmost(id, child => parents.get(child))));
}
