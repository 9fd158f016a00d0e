import {dirname, join} from 'node:path';
import type {Search} from '../../sources/discovery/search.ts';
import {extractReader} from '../../sources/containers/extract-format.ts';
import {anyRecord, jsonLines, jsonRecords} from '../../sources/json-record.ts';
import {fields} from '../../util/json-values.ts';
import type {Agent} from '../agent.ts';
import {usualTrial} from '../usual-hooks.ts';
import {applicationData} from '../usual-places.ts';
import {readBubble} from './bubbles.ts';
import {conversationsOfCli, hasMessages} from './cli-store.ts';
import {conversationsOfEditor, isUnused} from './editor-store.ts';
import {hook, hookEvents} from './hook.ts';
import {lesserCopies} from './links.ts';
import {readMessage} from './messages.ts';
import {actionOf} from './tools.ts';

const [id, name, editor, cli] = ['cursor', 'Cursor', 'cursor-editor-extract', 'cursor-cli-extract'];
const about = {agent: id, windowsDialect: 'powershell'} as const;
const editorFolders = applicationData.map(folder => `${folder}/Cursor/User`);
const database = 'globalStorage/state.vscdb';

/** A project's folder is named after its path, with a dash for every other sign. So the path is looked for, in a text that spells it out. */
function pathNamed(slug: string, text = '') {
  if (!/^[a-z\d-]{1,255}$/i.test(slug)) return undefined;
  const words = slug.split('-').filter(Boolean).join(String.raw`[^a-z\d"]{1,8}`);
  return new RegExp(String.raw`(?<=["\s=])(?:/|(?=[a-z]:))${words}(?=["/\\])`, 'i').exec(text)?.[0].replaceAll('\\\\', '\\');
}

function contextOfLog(search: Search, path: string) {
  const [, parent, own] = /(?:\/([^/]+)\/subagents)?\/([^/]+)$/.exec(path.replace(jsonLines, '')) ?? [];
  const [, project, slug = ''] = /^(.*\/([^/]+))\/agent-transcripts\//.exec(path) ?? [];
  const namedIn = (file: string) => pathNamed(slug, search.text(`${name} project`, file));
  const inParent = () => parent && namedIn(join(dirname(path), `../${parent}.jsonl`));
  const cwd = project && (namedIn(`${project}/.workspace-trusted`) ?? namedIn(path) ?? inParent());
  return {session: parent ?? own, subagent: parent && own, cwd};
}

export const cursor: Agent = {
  id,
  name,
  tried: 'One transcript and one database, with no command',
  readers: [
    {
      ...about,
      format: id,
      title: `${name} transcript`,
      role: 'transcript',
      recognises: anyRecord(({role, type, message}) => (role === 'user' || role === 'assistant') && !type && Array.isArray(fields(message).content)),
      signature: /^\{"role":"(?:user|assistant)","message":\{"content":/,
      read: jsonRecords(readMessage),
    },
    extractReader({...about, format: editor, title: `${name} editor chat`, read: readBubble}),
    extractReader({...about, format: cli, title: `${name} CLI chat`, read: readMessage}),
  ],
  containers: [
    {
      kind: 'sqlite', format: editor, version: 1, files: /\/Cursor\/User\/globalStorage\/state\.vscdb$/, tables: ['cursorDiskKV'],
      mayBeEmpty: isUnused, conversations: conversationsOfEditor,
    },
    {
      kind: 'sqlite', format: cli, version: 1, files: /\/(?:chats\/[^/]+|acp-sessions)\/[^/]+\/store\.db$/, tables: ['meta', 'blobs'],
      mayBeEmpty: store => !hasMessages(store), conversations: conversationsOfCli,
    },
  ],
  actionOf,
  home: {
    folder: '.cursor',
    alsoIn: ['.config/cursor', ...editorFolders],
    variable: 'CURSOR_DATA_DIR',
    movedBy: {CURSOR_CONFIG_DIR: '.cursor'},
    places: [
      {what: `${name} transcripts`, path: 'projects/*/agent-transcripts', format: id, isOptional: true},
      {what: `${name} CLI chats`, path: 'chats', isOptional: true},
      {what: `${name} CLI chats`, path: 'acp-sessions', isOptional: true},
      {what: `${name} editor chats`, path: database, format: editor, isFile: true, isOptional: true},
    ],
    traces: ['.cursor/chats', '.config/cursor/chats', ...editorFolders.map(folder => `${folder}/${database}`)],
  },
  contextOfLog,
  logins: [String.raw`\.?cursor/auth\.json`],
  keyedSettings: [String.raw`cli-config\.json`],
  protects: {
    'agent-record': [
      '.cursor/projects/', ...editorFolders.flatMap(folder => [`${folder}/${database}*`, `${folder}/globalStorage`, `~/${dirname(folder)}`]),
    ],
    'agent-settings': ['.cursor/hooks.json', '.cursor/cli-config.json', '.cursor/cli.json'],
    'agent-hook': ['.cursor/hooks/'],
  },
  hooks: {
    ...hook,
    program: 'cursor-agent',
    events: hookEvents,
    userFiles: [{name: 'hooks.json', allowsComments: true, needsVersion: true}],
    entry: command => ({command, timeout: 10}),
    // Silence with 0 has blocked every call for other tools' users, and "allow" would be an opinion. By its manual, a call goes on after 1.
    noOpinionCode: 1,
    mayUseAnyShell: true,
    staysInHome: true,
    compares: 'commands',
    ends: 'yes',
    tried: 'No: from its manual and others\' reports',
    trialInput: usualTrial('preToolUse', 'Shell'),
  },
  links: lesserCopies(id, [editor, cli]),
  commandVariables: ['CURSOR_AGENT'],
  purges: {
    formats: [editor],
    advice: `Do not delete the chat in ${name}, or go back to an earlier prompt in it, before you have sealed: only the editor has its commands' results.`,
  },
};
