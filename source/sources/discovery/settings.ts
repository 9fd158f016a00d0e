// Reads agents' settings. These files can hold API keys, so they are never sources: only some of their entries are taken.
import {join} from 'node:path';
import type {Agent} from '../../agents/agent.ts';
import {isInside} from '../../runtime/files.ts';
import {fields} from '../../util/json-values.ts';
import {parseToml} from '../../util/toml.ts';
import type {Owner, Search} from './search.ts';
import {credentialsIn, hookEntries, members, type Entries} from './settings-entries.ts';

/** Where an agent's plugins lie in its folder, and where in each its manifest does. */
export type Plugins = {manifestFolders: string[]; foldersOf(search: Search, home: string, ids: string[]): string[]};

/** What one user's files say about each other's: a project switches on the plugins that the home has installed. */
type User = {credentials: Set<string>; entries: Entries[]; homes: Array<{agent: string; search: Search; folder: string}>};

export const what = 'Agent settings';
const users = new WeakMap<Owner, User>();

function userOf({owner}: Search) {
  if (!users.has(owner)) users.set(owner, {credentials: new Set(), entries: [], homes: []});
  return users.get(owner)!;
}

function parse(path: string, text: string): unknown {
  if (path.endsWith('.toml')) return parseToml(text);
  return path.endsWith('.rules') ? text : JSON.parse(text.trim() || '{}');
}

/** Masks each credential of a user's in the entries of all that user's files, whichever was read first. */
function maskCredentials({credentials, entries: earlier}: User, entries: Entries, found: string[]) {
  const isNew = found.some(value => !credentials.has(value));
  for (const value of found) credentials.add(value);
  earlier.push(entries);
  const longestFirst = [...credentials].sort((a, b) => b.length - a.length);
  for (const entry of isNew ? earlier.flat() : entries) {
    for (const value of longestFirst) entry.value = entry.value.replaceAll(value, '[masked]');
  }
}

/** Returns what the file holds, the first time that it is read. Without `entriesOf` the file is only a guide to others. */
export function readSettings(search: Search, agent: string, path: string, entriesOf?: (settings: unknown) => Entries) {
  const text = !entriesOf || search.isFirst(`settings ${path}`) ? search.text(what, path) : undefined;
  if (text === undefined) return undefined;
  try {
    const settings = parse(path, text);
    if (!entriesOf) return settings;
    const entries = entriesOf(settings);
    const credentials = typeof settings === 'string' ? [] : credentialsIn(settings);
    maskCredentials(userOf(search), entries, credentials);
    search.collection.configuredKeys.push(...credentials.map(value => ({value, settingsFile: path})));
    search.collection.settings.push({agent, path, entries});
    search.note(what, path, 'found');
    return settings;
  } catch {
    // The parser's message quotes the file, which may hold a key.
    const cause = `it is not valid ${path.endsWith('.toml') ? 'TOML' : 'JSON'}`;
    search.collection.settings.push({agent, path, entries: [{name: 'not read', value: `${cause}, so what it sets is not known`}]});
    search.note(what, path, 'skipped', cause);
    return undefined;
  }
}

export const filesIn = (search: Search, folder: string, ending: string) =>
  search.list(what, folder).filter(name => name.endsWith(ending) && !name.startsWith('.')).sort().map(name => join(folder, name));

export const hooksOf = (settings: unknown) => hookEntries(fields(settings).hooks);

/** A plugin's manifest may hold hooks itself, or name more files of them. */
function readPlugin(search: Search, agent: string, folder: string, manifestFolders: string[]) {
  const listed = (manifest: unknown) => [fields(manifest).hooks].flat();
  const manifests = manifestFolders.map(name =>
    readSettings(search, agent, join(folder, name, 'plugin.json'), manifest =>
      listed(manifest).flatMap(each => hookEntries(fields(each).hooks ?? each))));
  for (const name of ['hooks/hooks.json', ...manifests.flatMap(manifest => listed(manifest))]) {
    if (typeof name === 'string' && isInside(join(folder, name), folder)) readSettings(search, agent, join(folder, name), hooksOf);
  }
}

/** A plugin that is only installed has no hooks in force. `states` says by id which are enabled. */
export function readEnabledPlugins(search: Search, agent: string, states: unknown, {manifestFolders, foldersOf}: Plugins) {
  const enabled = members(states).filter(([, state]) => state !== false && fields(state).enabled !== false).map(([id]) => id);
  for (const home of enabled.length > 0 ? userOf(search).homes.filter(each => each.agent === agent) : []) {
    const inHome = home.search.continued(search.collection);
    for (const folder of foldersOf(inHome, home.folder, enabled)) readPlugin(inHome, agent, folder, manifestFolders);
  }
}

export function readUserSettings(search: Search, {id, settings}: Agent, folder: string) {
  userOf(search).homes.push({agent: id, search, folder});
  settings?.ofUser(search, folder);
}

/** What an administrator set for every user of a host. That can switch on the plugins in their homes. */
export function readSystemSettings(search: Search, agents: readonly Agent[], root: string, ofUsers: readonly Search[] = []) {
  userOf(search).homes.push(...ofUsers.flatMap(each => userOf(each).homes));
  for (const {settings} of agents) {
    for (const folder of settings?.systemFolders ?? []) settings!.ofSystem(search, join(root, folder));
  }
}
