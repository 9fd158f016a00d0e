// Sessions hold messages, and messages hold parts: as rows of a database, as one file to a record before 1.2, or in one exported document.
import type {Format} from '../../model/source.ts';
import type {Container, Conversation, Database, Documents, Item} from '../../sources/containers/container.ts';
import {parseLine} from '../../sources/json-record.ts';
import {causeOf} from '../../util/error.ts';
import {fields, isFields, list, nonEmpty, string, type Fields} from '../../util/json-values.ts';
import {once} from '../../util/once.ts';
import {baseName} from '../../util/paths.ts';
import {topmost} from '../usual-messages.ts';

/** A record by its id. `read` throws, or gives no object, if it is damaged. */
type Stored = {id: string; read(): unknown};

type Session = {id: string; parent?: string; project?: string; directory?: string; version?: string};

type Records = {
  parentOf(session: string): string | undefined;
  messages(): Iterable<string>;
  message(id: string): unknown;
  parts(message: string): Iterable<Stored>;
  /** What the store holds of the session that is not read. */
  unread?(): string | undefined;
};

/** An id starts with 12 hex digits that rise: the low 36 bits of its time in milliseconds, and then a counter. */
export const numberOf = (id: unknown) => Number.parseInt(/^[a-z]{3}_([\da-f]{12})/.exec(string(id) ?? '')?.[1] ?? '', 16) || undefined;

const ulid = /^[\dA-Z]{26}$/;
const ranByUser = 'The following tool was executed by the user';

function readOrFault(read: () => unknown) {
  try {
    const record = read();
    return isFields(record) ? record : 'it is not a JSON object';
  } catch (error) {
    return causeOf(error);
  }
}

function conversationOf({id, parent, project, directory, version}: Session, records: Records): Conversation {
  const session = topmost(id, child => (child === id ? parent : records.parentOf(child)));

  /** A user's message does not say where the work tree starts, and its diffs count from there. */
  const firstRoot = once(() => {
    for (const each of records.messages()) {
      const root = nonEmpty(fields(fields(readOrFault(() => records.message(each))).path).root);
      if (root) return root;
    }

    return undefined;
  });

  /** A command that the user typed is stored as the agent's own call, below a message that says otherwise. */
  const isTyped = ({callID}: Fields, {parentID}: Fields) => ulid.test(string(callID) ?? '')
    && [...records.parts(string(parentID) ?? '')].some(({read}) => fields(readOrFault(read)).text === ranByUser);

  function* items(messageId: string): Iterable<Item> {
    const subagent = session === id ? undefined : id;
    if (messageId === '') {
      const gap = records.unread?.();
      return yield* gap ? [{session, subagent, gap}] : [];
    }

    const stored = readOrFault(() => records.message(messageId));
    const message = fields(stored);
    const {role, time, summary, path} = message;
    const [cwd, root] = [nonEmpty(fields(path).cwd) ?? directory, nonEmpty(fields(path).root) ?? firstRoot()];
    const itemOf = (own: string, record: Fields | string, line: Fields): Item => (typeof record === 'string'
      ? {id: numberOf(own) ?? own, session, subagent, cwd, gap: `The record ${own.slice(0, 40)} was not read, because ${record}.`}
      : {id: numberOf(own) ?? own, session, subagent, cwd, record: Object.assign({version, project, root}, line)});

    yield itemOf(messageId, stored, {message: {...message, id: messageId}});
    let step: Fields | undefined;
    for (const {id: partId, read} of records.parts(messageId)) {
      const part = readOrFault(read);
      const {type, snapshot} = fields(part);
      if (type === 'step-start') step = snapshot ? {id: partId, snapshot} : undefined;
      const inMessage = {
        role,
        time,
        isSummary: summary === true || undefined,
        isTyped: isTyped(fields(part), message) || undefined,
        step: type === 'tool' ? step : undefined,
      };
      yield itemOf(partId, part, {in: inMessage, part: {...fields(part), id: partId}});
    }
  }

  function* sections() {
    yield '';
    yield* records.messages();
  }

  return {id, sections, items};
}

function* inDatabase(database: Database): Iterable<Conversation> {
  const first = (sql: string, id: string) => [...database.rows(sql, id)][0];
  const rows = [...database.rows('select id, parent_id, project_id, directory, version from session order by time_updated desc, id')];
  const parents = new Map(rows.map(row => [row.id, nonEmpty(row.parent_id)]));
  const parsed = (data: unknown) => parseLine(string(data) ?? '');
  for (const row of rows) {
    const id = String(row.id);
    const unread = () => (database.tables.has('session_message')
      && first('select 1 from session_message where session_id = ? and type not like \'%-switched\' limit 1', id)
      ? 'The session has rows in the table session_message, which this version does not read.'
      : undefined);
    // One whose rows are damaged goes on, to become a gap.
    const use = readOrFault(() => ({isUnused: !first('select 1 from message where session_id = ? limit 1', id) && !unread()}));
    if (fields(use).isUnused) continue;
    const session = {id, parent: parents.get(id), project: string(row.project_id), directory: nonEmpty(row.directory), version: string(row.version)};
    yield conversationOf(session, {
      parentOf: each => parents.get(each),
      * messages() {
        for (const message of database.rows('select id from message where session_id = ? order by time_created, id', id)) yield String(message.id);
      },
      message: each => parsed(first('select data from message where id = ?', each)?.data),
      * parts(message) {
        for (const part of database.rows('select id, data from part where message_id = ? order by id', message)) {
          yield {id: String(part.id), read: () => parsed(part.data)};
        }
      },
      unread,
    });
  }
}

const sessionOf = (id: string, {parentID, projectID, directory, version}: Fields): Session =>
  ({id, parent: nonEmpty(parentID), project: string(projectID), directory: nonEmpty(directory), version: string(version)});

const isId = (name: string) => /^[a-z]{3}_\w+$/.test(name);

/** The extract holds each of these many small files whole, so they are not sealed a second time. */
function inFolders(store: Documents): Conversation[] {
  const id = store.name.replace(/\.json$/, '');
  const idsIn = (folder: string) => store.list(`../../${folder}`).map(name => name.replace(/\.json$/, '')).filter(name => isId(name));
  const sessionAt = (each: string) => sessionOf(each, fields(isId(each) && readOrFault(() => store.json(`${each}.json`))));
  return [conversationOf(sessionAt(id), {
    parentOf: each => sessionAt(each).parent,
    messages: () => idsIn(`message/${id}`),
    message: each => store.json(`../../message/${id}/${each}.json`),
    parts: message => (isId(message) ? idsIn(`part/${message}`) : [])
      .map(each => ({id: each, read: () => store.json(`../../part/${message}/${each}.json`)})),
  })];
}

function inExport(store: Documents): Conversation[] {
  const whole = () => fields(store.json(store.name));
  const info = fields(whole().info);
  const session = sessionOf(String(info.id), info);
  function* items() {
    const messages = new Map(list(whole().messages).map(each => [String(fields(fields(each).info).id), fields(each)]));
    const conversation = conversationOf(session, {
      parentOf: () => undefined,
      messages: () => messages.keys(),
      message: id => messages.get(id)?.info,
      parts: id => list(messages.get(id)?.parts).map(part => ({id: String(fields(part).id), read: () => part})),
    });
    for (const id of messages.keys()) yield* conversation.items(id);
  }

  return [{id: session.id, documents: [store.name], items}];
}

/** Kilo is a fork whose versions start at 7. */
const isKiloVersion = (version: unknown) => Number.parseInt(String(version), 10) >= 7;

function isKiloDatabase(database: Database) {
  const named = /kilo|opencode/.exec(baseName(database.path))?.[0];
  return named ? named === 'kilo' : [...database.rows('select version from session limit 1')].some(({version}) => isKiloVersion(version));
}

/** `name` is the agent's in the names of its files. */
export function containersOf(name: 'opencode' | 'kilo', format: Format): Container[] {
  const common = {format, version: 2};
  const isKilo = name === 'kilo';
  return [
    {
      ...common,
      kind: 'sqlite',
      files: new RegExp(String.raw`${name}[^/]*\.db$`),
      tables: ['session', 'message', 'part'],
      optionalTables: ['session_message'],
      recognises: database => isKiloDatabase(database) === isKilo,
      conversations: inDatabase,
    },
    {
      ...common,
      kind: 'documents',
      files: /\/storage\/session\/[^/]+\/ses_\w+\.json$/,
      neighbours: /\/storage\/(?:message\/ses_\w+\/msg|part\/msg_\w+\/prt)_\w+\.json$/,
      recognises: ({path}) => /\/kilo[^/]*\/storage\//.test(path) === isKilo,
      conversations: inFolders,
    },
    {
      ...common,
      kind: 'documents',
      start: /^\{"info":\{.*"id":"ses_/,
      recognises: store => isKiloVersion(fields(fields(store.json(store.name)).info).version) === isKilo,
      conversations: inExport,
    },
  ];
}
