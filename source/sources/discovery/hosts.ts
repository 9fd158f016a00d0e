// Whose homes, and which shared folders, are searched on a live system or an image.
import {homedir, tmpdir, userInfo} from 'node:os';
import {basename, join, resolve} from 'node:path';
import {agents} from '../../agents/index.ts';
import {unreadAgents} from '../../agents/unread-agents.ts';
import {emptyCollection} from '../collection.ts';
import {asRecorded, liveHost, locate, type Confinement} from '../confinement.ts';
import {hostDisk, type Disk} from '../disk.ts';
import {addAgentFiles} from './agent-files.ts';
import type {Discovery} from './discovery.ts';
import {isHome, type Variables} from './home.ts';
import {Search} from './search.ts';
import {readSystemSettings} from './settings.ts';
import {drivesFolder, windowsProfiles} from './wsl.ts';

type User = {name: string; home: string};

const what = 'Users';
const traces = [
  ...agents.flatMap(({home: {folder, configName}}) => [folder, ...configName ? [`.config/${configName}`] : []]),
  '.depose', '.bash_history', '.zsh_history', '.local/share/fish',
];
const taskOutputs = agents.flatMap(({taskOutput}) => taskOutput ?? []);

/** Everyone who may have a home on a system: the accounts of its `passwd`, then whoever has a folder in the usual places. */
function usersOf(search: Search, root: string): User[] {
  const accounts = (search.text(what, join(root, 'etc/passwd')) ?? '').split('\n')
    .map(line => line.split(':'))
    .flatMap(([name, , , , , home]) => (name && home?.startsWith('/') ? [{name, home}] : []));
  const folders = ['/home', '/Users'].flatMap(parent => search.list(what, join(root, parent)).map(name => `${parent}/${name}`));
  const users = [...accounts, ...[...folders, '/root', '/var/root'].map(home => ({name: basename(home), home}))];
  return users.filter(({home}, index) => users.findIndex(other => other.home === home) === index);
}

/** Service accounts have homes such as /usr/sbin, which are left out unless an agent or a shell was used there. */
function isWorthSearching(search: Search, {home}: User) {
  const path = locate(search.confinement, home);
  if (path === undefined || search.reach(what, path)?.type !== 'folder') return false;
  return /^\/(?:home\/|Users\/|root$)/.test(home) || traces.some(trace => search.reach(what, join(path, trace)))
    || isHome(search, path) || unreadAgents.some(({places}) => places.some(place => search.matching(path, place).length > 0));
}

export const thisHost = (variables: Variables = process.env): Confinement => ({...liveHost, drivesAt: drivesFolder(variables)});

const imageAt = (root: string, disk: Disk): Confinement => ({disk, boundary: root, recordedAs: '/'});

function addTaskOutput(search: Search, temporaryFolder: string, users: RegExp) {
  const what = 'Background task output';
  for (const name of search.list(what, temporaryFolder).filter(each => users.test(each))) {
    const path = join(temporaryFolder, name);
    search.report(what, path, () => addAgentFiles(search, {what, path}), {quietIfAbsent: true});
  }
}

function isAccountHome(home: string) {
  try {
    return resolve(userInfo().homedir) === home;
  } catch {
    // A container's user may have no account.
    return true;
  }
}

/** Under WSL, agents that run on Windows itself keep their logs in a second home. */
function addWindowsProfiles(discovery: Discovery, search: Search, variables: Variables) {
  const {confinement} = search;
  for (const {name, path} of confinement.drivesAt === undefined ? [] : windowsProfiles(search, confinement.drivesAt, variables)) {
    discovery.addHome(discovery.search(confinement, {user: name, home: asRecorded(confinement, path)}), path);
  }
}

export function addCurrentUser(discovery: Discovery, variables: Variables) {
  const home = resolve(homedir());
  const confinement = thisHost(variables);
  const search = discovery.search(confinement, {home, user: variables['USER'] ?? basename(home)});
  discovery.addHome(search, home, variables);
  addWindowsProfiles(discovery, search, variables);

  const name = variables['SUDO_USER'];
  const invokersHome = name && (variables['SUDO_HOME'] ?? usersOf(search, '/').find(user => user.name === name)?.home);
  if (invokersHome) addOtherUser(discovery, confinement, {name, home: invokersHome});
  // Where HOME leads elsewhere, as to a copy, this machine's policy says nothing of what is there.
  if (name ?? isAccountHome(home)) readSystemSettings(search, agents, '/');

  const ids = [process.getuid?.(), Number(variables['SUDO_UID'])].filter(id => Number.isInteger(id));
  for (const {prefix, variable} of taskOutputs) {
    // On macOS an agent may use /tmp, whatever TMPDIR says.
    const folders = [variables[variable], tmpdir(), process.platform === 'darwin' ? '/tmp' : undefined];
    for (const folder of new Set(folders)) if (folder) addTaskOutput(search, folder, new RegExp(`^${prefix}(?:${ids.join('|')})$`));
  }
}

function addOtherUser(discovery: Discovery, confinement: Confinement, {name, home}: User, host?: string) {
  const path = locate(confinement, home)!;
  const owner = confinement.boundary === undefined ? discovery.search(confinement).reach('Users', path)?.owner : undefined;
  const search = discovery.search({...confinement, owner}, {user: name, home, host});
  discovery.addHome(search, path);
  return search;
}

/** Every user of a live system or of an image. */
export function addSystem(discovery: Discovery, root: string, disk = hostDisk) {
  const confinement = root === '/' ? thisHost() : imageAt(root, disk);
  const host = root === '/' ? undefined : imageHostName(root, disk);
  const search = discovery.search(confinement);
  discovery.collection.host ??= host;
  const users = usersOf(search, root).filter(user => isWorthSearching(search, user));
  if (users.length === 0) search.note('Home folders', join(root, 'home'), 'absent');
  const ofUsers = users.map(user => addOtherUser(discovery, confinement, user, host));
  addWindowsProfiles(discovery, search, process.env);
  for (const {prefix} of taskOutputs) addTaskOutput(search, join(root, 'tmp'), new RegExp(String.raw`^${prefix}\d+$`));
  readSystemSettings(search, agents, root, ofUsers);
}

export function imageHostName(root: string, disk: Disk) {
  const search = new Search(emptyCollection(), imageAt(root, disk), {}, new Set());
  return search.text('Host name', join(root, 'etc/hostname'))?.trim() || undefined;
}
