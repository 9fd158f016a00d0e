// What Gemini CLI and Qwen Code keep as whole documents: chats before JSON Lines, and the lines typed in a project.
import type {Reading} from '../../model/fact.ts';
import type {Conversation, DocumentContainer, Documents} from '../../sources/containers/container.ts';
import {extractReader} from '../../sources/containers/extract-format.ts';
import type {Reader} from '../../sources/reader.ts';
import {fields, fromIso, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {entered} from '../usual-messages.ts';
import {readMessage} from './chat.ts';

/** A subagent's chat lies in a folder that is named after its parent's session. The file that is named holds the project's path. */
export function placeOfChat(path: string) {
  const [, chats, session] = /(\/chats)\/(?:([^/]+)\/)?[^/]+$/.exec(path) ?? [];
  return {session, projectFile: chats && `${session ? '../' : ''}../.project_root`};
}

/** Anything but one full path is not taken, so that a link cannot bring another file's text into a bundle. */
export const folderIn = (text = '') => /^(?:\/|[a-z]:\\|\\\\).{0,4096}$/i.exec(text.trim())?.[0];

function inChat(store: Documents): Conversation[] {
  const id = nonEmpty(fields(store.json(store.name)).sessionId);
  function* items() {
    const {session, projectFile} = placeOfChat(store.path);
    const {kind, messages} = fields(store.json(store.name));
    const cwd = projectFile && folderIn(store.text(projectFile));
    const context = kind === 'subagent' ? {session: session ?? id, subagent: id} : {session: id};
    for (const message of list(messages)) yield {...context, cwd, record: fields(message)};
  }

  return id ? [{id, documents: [store.name], items}] : [];
}

function inTypedLines(store: Documents): Conversation[] {
  const lines = () => list(store.json(store.name)).map(fields);
  const items = () => lines().map(record => ({session: nonEmpty(record.sessionId), cwd: folderIn(store.text('.project_root')), record}));
  return [{id: textOf(lines()[0]?.sessionId) || 'unused', items}];
}

function readTypedLine({type, message, timestamp}: Fields): Reading[] {
  const [time, text] = [fromIso(timestamp), string(message)];
  if (type !== 'user' || !text) return [{kind: 'bookkeeping', time}];
  return /^\/[\w:-]+(?:\s|$)/.test(text) ? [{kind: 'notice', label: 'local command', text, time}] : entered(text, {time});
}

type Paths = {chats: RegExp; typedLines: RegExp; start?: RegExp};

export function documentsOf({agent, name, windowsDialect}: Pick<Reader, 'agent' | 'windowsDialect'> & {name: string}, paths: Paths) {
  const [chats, prompts] = [`${agent}-extract`, `${agent}-prompts`];
  const readers: Reader[] = [
    extractReader({format: chats, title: `${name} chat as one document`, agent, windowsDialect, mayHoldNoEvents: true, read: readMessage}),
    {...extractReader({format: prompts, title: `${name} prompt history`, agent, mayHoldNoEvents: true, read: readTypedLine}), role: 'prompts'},
  ];
  const common = {kind: 'documents', version: 1} as const;
  const containers: DocumentContainer[] = [
    {...common, format: chats, files: paths.chats, start: paths.start, neighbours: /\/tmp\/[^/]+\/\.project_root$/, conversations: inChat},
    {...common, format: prompts, files: paths.typedLines, conversations: inTypedLines},
  ];
  return {readers, containers};
}
