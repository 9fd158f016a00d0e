import {homedir, hostname, tmpdir} from 'node:os';
import {basename, dirname, join} from 'node:path';
import {usageError} from '../evidence/error.ts';
import {addAgentFiles} from './agent-files.ts';
import {emptyCollection, type Collection, type EvidenceRequest, type Leads} from './collection.ts';
import {hostDisk, memoryDisk} from './disk.ts';
import {followFromHome, followToSideFiles} from './follow.ts';
import {searchHome, type Variables} from './home.ts';
import {addNamedFile, addNamedFolder, realPathOf, unusable} from './named-paths.ts';
import {addRepositoryAround} from './git/reflogs.ts';
import {Search, type Owner, type Recognise} from './search.ts';
import {readClaudeSettings} from './settings.ts';
import {locate, reach, type Territory} from './territory.ts';
import {isWorthSearching, usersOf} from './users.ts';

export type Formats = {
  recognise: Recognise;
  titles: string[];
  /** Undefined if the path is no bundle. */
  collectBundle(path: string): Promise<Collection | undefined>;
};

type FollowUp = (leads: Leads, into: Collection) => Promise<void> | void;

const liveHost: Territory = {disk: hostDisk};

export function addCollection(into: Collection, more: Collection) {
  for (const list of ['found', 'searched', 'gaps', 'settings', 'repositories', 'bundles'] as const) {
    into[list] = [...into[list], ...more[list]] as never;
  }

  into.host ??= more.host;
}

function realFolder(path: string) {
  const folder = realPathOf(path);
  if (hostDisk.inspect(folder)?.type !== 'folder') throw unusable(path, 'it is not a folder', 'Name a folder here, and a file without an option.');
  return folder;
}

class Discovery {
  readonly collection = emptyCollection();
  readonly followUps: FollowUp[] = [];
  private readonly shared;

  constructor(private readonly formats: Formats, private readonly host: string | undefined) {
    this.shared = {recognise: formats.recognise, seen: new Set<string>()};
  }

  search(territory: Territory, owner: Owner = {}) {
    return new Search(this.collection, territory, {host: this.host, ...owner}, this.shared);
  }

  home(search: Search, home: string, variables: Variables = {}) {
    const before = this.collection.found.length;
    searchHome(search, home, variables);
    const labels = this.collection.found.slice(before).map(({label}) => label);
    this.followUps.push(async (allLeads, into) => {
      const original = await followFromHome(search.continued(into), home, labels.flatMap(({path}) => allLeads.get(path) ?? []));
      if (original) for (const label of labels) label.home = original;
    });
  }

  taskOutput(search: Search, temporaryFolder: string, users: RegExp) {
    const what = 'Background task output';
    for (const name of search.list(what, temporaryFolder).filter(each => users.test(each))) {
      const path = join(temporaryFolder, name);
      search.report(what, path, () => addAgentFiles(search, what, path), {quietIfAbsent: true});
    }
  }

  currentUser(variables: Variables) {
    const home = homedir();
    const search = this.search(liveHost, {home, user: variables['USER'] ?? basename(home)});
    this.home(search, home, variables);

    const name = variables['SUDO_USER'];
    const invokersHome = name && (variables['SUDO_HOME'] ?? usersOf(search, '/').find(user => user.name === name)?.home);
    if (invokersHome) this.otherUser(liveHost, {name, home: invokersHome});

    // On macOS Claude Code uses /tmp, whatever TMPDIR says.
    const folders = [variables['CLAUDE_CODE_TMPDIR'], tmpdir(), process.platform === 'darwin' ? '/tmp' : undefined];
    const ids = [process.getuid?.(), Number(variables['SUDO_UID'])].filter(id => Number.isInteger(id));
    for (const folder of new Set(folders)) if (folder) this.taskOutput(search, folder, new RegExp(`^claude-(?:${ids.join('|')})$`));
  }

  otherUser(territory: Territory, {name, home}: {name: string; home: string}) {
    const path = locate(territory, home)!;
    const owner = territory.boundary === undefined ? this.search(territory).reach('Users', path)?.owner : undefined;
    this.home(this.search({...territory, owner}, {user: name, home}), path);
  }

  system(root: string) {
    const territory = root === '/' ? liveHost : {disk: hostDisk, boundary: root, recordedAs: '/'};
    const search = this.search(territory);
    const users = usersOf(search, root).filter(user => isWorthSearching(search, user));
    if (users.length === 0) search.note('Home folders', join(root, 'home'), 'absent');
    for (const user of users) this.otherUser(territory, user);
    this.taskOutput(search, join(root, 'tmp'), /^claude-\d+$/);
    for (const folder of ['etc/claude-code', 'Library/Application Support/ClaudeCode']) {
      readClaudeSettings(search, join(root, folder), ['managed-settings.json']);
    }
  }

  async bundle(path: string) {
    const bundle = await this.formats.collectBundle(path);
    if (bundle) addCollection(this.collection, {...bundle, found: bundle.found.map(found => ({...found, bundle: bundle.bundles[0]}))});
    return bundle !== undefined;
  }

  async namedPath(given: string) {
    const path = realPathOf(given);
    const entry = reach(liveHost, path)!;
    if (entry.type !== 'special' && await this.bundle(path)) return;
    if (entry.type === 'folder') {
      const search = this.search({disk: hostDisk, boundary: path});
      for (const candidate of await addNamedFolder(search, entry)) {
        if (!await this.bundle(candidate)) search.note('Named evidence', candidate, 'skipped', 'it is not a bundle');
      }

      return;
    }

    const inAgentFolder = basename(dirname(dirname(path))) === 'projects';
    const search = this.search({disk: hostDisk, boundary: join(path, inAgentFolder ? '../../..' : '..')});
    addNamedFile(search, entry, this.formats.titles);
    this.followUps.push((leads, into) => {
      if (leads.has(path)) followToSideFiles(search.continued(into), path, leads.get(path)!);
      addAgentFiles(search.continued(into), 'Head witness', path.replace(/\.jsonl$|$/, '.head.json'));
    });
  }

  async demo() {
    const {default: files} = await import('#generated/demo');
    const disk = memoryDisk(files);
    for (const name of disk.list('/demo')) this.home(this.search({disk, boundary: `/demo/${name}`}), `/demo/${name}`);
  }
}

function imageHostName(root: string) {
  const search = new Search(emptyCollection(), {disk: hostDisk, boundary: root, recordedAs: '/'}, {}, {recognise: () => undefined, seen: new Set()});
  return search.text('Host name', join(root, 'etc/hostname'))?.trim() || undefined;
}

/** Finds the evidence that a request names. It reads no more of a file than it needs to tell its format. */
export async function discover(request: EvidenceRequest, formats: Formats): Promise<Collection> {
  const {paths, repos, demo} = request;
  if (request.home !== undefined && request.root !== undefined) throw usageError('--home and --root cannot be combined.', 'Give one of them.');
  const home = request.home && realFolder(request.home);
  const root = request.root && realFolder(request.root);
  const isDefault = paths.length === 0 && !home && !root && !demo;
  const isOwnHome = home !== undefined && hostDisk.inspect(homedir()) !== undefined && home === realPathOf(homedir());
  const live = isDefault || isOwnHome || root === '/';
  const host = request.host ?? (live ? hostname() : root ? imageHostName(root) : demo ? 'demo' : undefined);

  const discovery = new Discovery(formats, host);
  if (isDefault) discovery.currentUser(process.env);
  if (home) discovery.home(isOwnHome ? discovery.search(liveHost, {home}) : discovery.search({disk: hostDisk, boundary: home}), home);
  if (root) discovery.system(root);
  if (demo) await discovery.demo();
  for (const path of paths) await discovery.namedPath(path);

  const repositories = repos.map(path => realFolder(path));
  return {
    ...discovery.collection,
    live,
    host: host ?? discovery.collection.host,
    async follow(leads) {
      const more = emptyCollection();
      for (const followUp of discovery.followUps) await followUp(leads, more);
      // Last, so that a repository which a session worked in keeps the name that the evidence gives it.
      for (const path of repositories) {
        if (await addRepositoryAround(discovery.search(liveHost).continued(more), path)) continue;
        throw unusable(path, 'it is not in a git repository', 'Give --repo a work tree or a git directory.');
      }

      return more;
    },
  };
}
