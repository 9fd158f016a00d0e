import {dirname, join} from 'node:path';
import {extractReader} from '../../sources/containers/extract-format.ts';
import {anyRecord, jsonRecords} from '../../sources/json-record.ts';
import {fields, textOf} from '../../util/json-values.ts';
import type {Agent} from '../agent.ts';
import {eventReader} from '../copilot-cli/events.ts';
import {lesserCopies} from '../cursor/links.ts';
import {inEditors} from '../usual-places.ts';
import {readRecord} from './records.ts';
import {conversationsOfChat, folderOfWorkspace, isUnused} from './session.ts';
import {actionOf, argumentsOf, callOf, copiesInText, plainId} from './tools.ts';

const [id, name, format] = ['vscode-copilot', 'VS Code Copilot Chat', 'vscode-copilot-extract'];
const about = {agent: id, windowsDialect: 'powershell'} as const;
const folder = '.config/Code/User';
const editors = ['Code', 'Code - Insiders', 'VSCodium'].flatMap(editor => inEditors(editor, '')).map(each => each.slice(0, -1));

/** `success` is true of a command that failed or was skipped, and of an edit that found nothing to replace. */
const readEvent = eventReader({
  callOf: (tool, {toolCallId, arguments: given}) =>
    ({...callOf(textOf(tool), toolCallId, argumentsOf(given)), identity: toolCallId ? `timed ${plainId(toolCallId)}` : undefined}),
  resultOf: ({toolCallId, success}) => ({kind: 'result', toolUseId: plainId(toolCallId), text: '', isError: success === false, outcome: 'unknown'}),
});

export const vscodeCopilot: Agent = {
  id,
  name,
  tried: '10 published files',
  provenance: {requestId: ['requestId']},
  readers: [
    extractReader({...about, format, title: `${name} session`, read: readRecord}),
    {
      ...about,
      format: id,
      title: `${name} transcript`,
      role: 'transcript',
      mayHoldNoEvents: true,
      recognises: anyRecord(({type, data}) => type === 'session.start' && 'vscodeVersion' in fields(data)),
      signature: /^\{"type":"session\.start"[^\n]*"vscodeVersion"/,
      read: jsonRecords(readEvent),
    },
  ],
  containers: [{
    kind: 'documents',
    format,
    version: 1,
    files: /\/(?:chatSessions|emptyWindowChatSessions)\/[^/]+\.jsonl?$/,
    neighbours: /\/workspaceStorage\/[^/]+\/workspace\.json$/,
    start: /^\{(?:"kind":0,"v":\{|(?:"version":\d+,)?"(?:requester|responder)Username":)/,
    mayBeEmpty: isUnused,
    conversations: conversationsOfChat,
  }],
  actionOf,
  home: {
    folder,
    alsoIn: [...new Set(editors)].filter(each => each !== folder),
    places: [
      {what: `${name} sessions`, path: 'workspaceStorage/*/chatSessions', isOptional: true},
      {what: `${name} sessions`, path: 'globalStorage/emptyWindowChatSessions', isOptional: true},
      {what: `${name} transcripts`, path: 'workspaceStorage/*/GitHub.copilot-chat/transcripts', format: id, isOptional: true},
    ],
    traces: editors.flatMap(each => [`${each}/globalStorage/emptyWindowChatSessions`, `${each}/workspaceStorage/*/GitHub.copilot-chat/transcripts`]),
  },
  contextOfLog: (search, path) => (path.includes('/GitHub.copilot-chat/transcripts/')
    ? {cwd: folderOfWorkspace(search.text(`${name} project`, join(dirname(path), '../../workspace.json')))}
    : {}),
  protects: {'agent-record': ['User/workspaceStorage', 'User/workspaceStorage/*/chatEditingSessions/']},
  output: {copiesInText},
  links: lesserCopies(id, [format], {hasIds: true}),
  purges: {
    formats: [id, format],
    advice: 'Do not go on with the chat in VS Code, undo a request or delete the chat before you have sealed: '
      + 'it rewrites the chat\'s file without what was undone, and keeps only 20 timed transcripts.',
  },
};
