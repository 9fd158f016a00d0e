// A chat is one document, or a log of the changes to one.
import type {Conversation, Documents, Item} from '../../sources/containers/container.ts';
import {replayPatchLog} from '../../sources/containers/patch-log.ts';
import {parseLine} from '../../sources/json-record.ts';
import {quietly} from '../../util/error.ts';
import {fields, fromIso, isFields, list, nonEmpty, parseObject, textOf, type Fields} from '../../util/json-values.ts';
import {counted} from '../../util/text.ts';
import {pathOfUri} from '../usual-places.ts';
import {stepsOf} from './steps.ts';
import {plainId} from './tools.ts';

function chatIn(store: Documents) {
  const isLog = store.name.endsWith('.jsonl') || (!store.name.endsWith('.json') && store.text(store.name)?.startsWith('{"kind":'));
  if (!isLog) return {chat: fields(store.json(store.name)), withdrawn: [], unread: []};
  const {document, removed, unread} = replayPatchLog(store.lines(store.name));
  const cut = removed.flatMap(({path, value}) => (path.length === 0 ? list(fields(value).requests) : path.join('.') === 'requests' ? [value].flat() : []));
  return {chat: fields(document), withdrawn: cut.map(each => fields(each)), unread};
}

/** A request that was undone, or sent again, still happened. */
function requestsOf({chat, withdrawn}: {chat: Fields; withdrawn: Fields[]}) {
  const kept = list(chat.requests).map(each => fields(each));
  const ids = new Set(kept.map(({requestId}) => requestId));
  const gone = new Map(withdrawn.filter(({requestId}) => !ids.has(requestId)).map(each => [each.requestId, {...each, isWithdrawn: true}]));
  const all: Fields[] = [...kept, ...gone.values()];
  return gone.size > 0 ? all.sort((a, b) => Number(a.timestamp) - Number(b.timestamp)) : all;
}

/** The second log has a time for each call, and arguments that survive a crash. */
function startsIn(lines: string[]) {
  const starts = lines.filter(line => line.includes('"tool.execution_start"')).map(line => fields(parseLine(line)));
  return new Map(starts.map(({data, timestamp}) => [plainId(fields(data).toolCallId), {...fields(data), time: fromIso(timestamp)} as Fields]));
}

export const folderOfWorkspace = (text = '') => pathOfUri(parseObject(text)?.folder);

const folderInRequests = (requests: Fields[]) => requests.flatMap(({response, result}) =>
  [fields(fields(result).metadata).cacheKey, ...list(response).map(part => fields(part).baseUri)]).map(uri => pathOfUri(uri)).find(Boolean);

function* itemsOf(store: Documents, session: string): Iterable<Item> {
  const read = chatIn(store);
  const requests = requestsOf(read);
  const isInPlace = /\/workspaceStorage\/[^/]+\/chatSessions\/[^/]+$/.test(store.path);
  // Neither neighbour may cost the chat. The transcript is a source of its own, where its faults are reported.
  const beside = <T>(read: () => T) => (isInPlace ? quietly(read) : undefined);
  const cwd = beside(() => folderOfWorkspace(store.text('../workspace.json'))) ?? folderInRequests(requests);
  const starts = startsIn(beside(() => store.lines(`../GitHub.copilot-chat/transcripts/${store.name.replace(/\.json$/, '.jsonl')}`)) ?? []);
  for (const request of requests) {
    const {requestId, timestamp, message, confirmation, isSystemInitiated, isWithdrawn, isCanceled, result, modeInfo} = request;
    const context = {session, cwd, mode: nonEmpty(fields(modeInfo).permissionLevel)};
    yield {...context, record: {requestId, prompt: {text: fields(message).text ?? message, timestamp, confirmation, isSystemInitiated, isWithdrawn}}};
    for (const [index, {subagent, ...step}] of stepsOf(request).entries()) {
      const started = starts.get(plainId(step.call?.id ?? step.part?.toolCallId));
      yield {...context, subagent, record: {requestId, index, isOver: isFields(result) || isCanceled === true, started, ...step}};
    }

    const error = fields(fields(result).errorDetails).message;
    if (error) yield {...context, record: {requestId, error}};
  }

  const [first] = read.unread;
  if (first) yield {session, gap: `${counted(read.unread.length, 'change')} in ${store.name} could not be read or applied, the first on line ${first}.`};
  else if (!Array.isArray(read.chat.requests)) yield {session, gap: `${store.name} has no list of requests, and may be from a newer version.`};
}

/** The editor writes a file for each chat that is opened. */
export function isUnused(store: Documents) {
  if (store.text(store.name)?.includes('"requestId"')) return false;
  const {chat: {requests}, withdrawn, unread} = chatIn(store);
  return Array.isArray(requests) && requests.length + withdrawn.length + unread.length === 0;
}

/** The editor names the file after the session, which spares parsing it twice. An exported chat has no id but those of its requests. */
export function conversationsOfChat(store: Documents): Conversation[] {
  if (isUnused(store)) return [];
  const inside = ({sessionId, requests}: Fields) => textOf(sessionId ?? fields(list(requests)[0]).requestId);
  const id = /^([\da-f-]{36})\.jsonl?$/.exec(store.name)?.[1] ?? inside(chatIn(store).chat);
  return id ? [{id, documents: [store.name], items: () => itemsOf(store, id)}] : [];
}
