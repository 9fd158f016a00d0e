import {basename, join} from 'node:path';
import picomatch from 'picomatch';
import {agentOf} from '../../agents/index.ts';
import type {Format, Searched, SourceLabel} from '../../model/source.ts';
import {isInside} from '../../runtime/files.ts';
import {causeOf, errorCode, quietly} from '../../util/error.ts';
import {oncePerKey} from '../../util/once.ts';
import {gunzippedSource} from '../bytes/source-bytes.ts';
import type {Collection, Repository} from '../collection.ts';
import {asRecorded, reach, type ResolvedEntry, type Confinement} from '../confinement.ts';
import type {SeenStore} from '../containers/add-store.ts';
import {containersAt, databaseContainers, isPartOfStore} from '../containers/index.ts';
import {headOf} from '../disk.ts';
import {readerOf, roleOf} from '../formats.ts';
import type {Role} from '../reader.ts';
import {identifyFile, type Hints, type Identity, type Unread} from './heads.ts';
import {isLoginData, mayHoldLogin} from './login-data.ts';

export type Owner = Pick<SourceLabel, 'host' | 'user' | 'home'>;

/** The `what` of a place where another agent's logs lie. */
export const otherAgentLogs = 'Another agent\'s logs';

// What Finder and Explorer leave beside the files that they copy.
const litter = /^(?:\.DS_Store|__MACOSX|desktop\.ini|Thumbs\.db|.*:Zone\.Identifier)$/;
const appleDouble = '00051607';
// People copy and convert these, so their place does not settle what they hold.
const lookedAtFirst = new Set<Role | undefined>(['transcript', 'prompts', 'history']);
// Until its window closes, what is typed is only in `.historynew`.
const windowHistory = /_sessions\/[^/]+\.history(?:\.gz)?$/;
const deepest = 40;

const matcherOf = oncePerKey((pattern: string) => picomatch(pattern, {dot: true}));

/** One user's or one folder's search: it adds to a collection, and notes every place that it tried. */
export class Search {
  private repeatedNotes = 0;
  private lastReached?: string;

  constructor(
    readonly collection: Collection,
    readonly confinement: Confinement,
    readonly owner: Owner,
    private readonly seen: Set<string>,
    private readonly stores: SeenStore[] = [],
  ) {}

  /** The same search, going on in another collection or confinement. */
  continued(collection: Collection, confinement = this.confinement) {
    return new Search(collection, confinement, this.owner, this.seen, this.stores);
  }

  note(what: string, path: string, status: Searched['status'], detail?: string) {
    // A named folder's homes are walked twice.
    if (detail !== undefined && status !== 'found' && !this.isFirst(`note ${path} ${detail}`)) {
      this.repeatedNotes++;
      return;
    }

    this.collection.searched.push({what, path, status, detail});
    if (status === 'unreadable') {
      this.addGap('source_unreadable', `${path} could not be read, because ${detail}.`);
    }
  }

  addGap(reason: string, detail: string) {
    this.collection.gaps.push({reason, detail, affected: [], host: this.owner.host});
  }

  noteUnread(what: string, path: string, {cause, remedy}: Unread) {
    this.note(what, path, 'unreadable', `${cause}. ${remedy.slice(0, -1)}`);
  }

  noteOtherAgent(agent: string, path: string) {
    const remedy = 'Keep a copy, and look there for what it ran.';
    this.noteUnread(otherAgentLogs, path, {cause: `it holds logs of ${agent}, which this version does not read`, remedy});
  }

  /** Runs one look at the disk. A failure is noted, and never stops the rest. */
  attempt<T>(what: string, path: string, look: () => T) {
    try {
      return look();
    } catch (error) {
      this.note(what, path, errorCode(error) ? 'unreadable' : 'skipped', causeOf(error));
      return undefined;
    }
  }

  reach(what: string, path: string) {
    const reached = this.attempt(what, path, () => this.resolve(path));
    if (reached?.type !== 'special') return reached;
    const link = reached.path === path ? '' : `a link to ${reached.path}, which is `;
    this.note(what, path, 'skipped', `it is ${link}a FIFO, a socket or a device`);
    return undefined;
  }

  /** Whether this is the first time that anything asks about a key. */
  isFirst(key: string) {
    const isNew = !this.seen.has(key);
    this.seen.add(key);
    return isNew;
  }

  /** Whether a path has been added or named already. */
  knows(path: string) {
    return this.seen.has(path);
  }

  /** Runs a search of one place and notes what came of it. */
  report(what: string, path: string, look: () => void, {quietIfAbsent = false} = {}) {
    const {found, searched} = this.collection;
    const [foundBefore, notedBefore, repeatedBefore] = [found.length, searched.length, this.repeatedNotes];
    const storesBefore = this.stores.length;
    look();
    // A place that is one database is noted when that is opened.
    const store = this.stores[storesBefore];
    if (store?.file.path === path && store.candidates[0]!.kind === 'sqlite') return;
    const count = found.length - foundBefore + this.stores.length - storesBefore;
    if (count > 0) this.note(what, path, 'found', count > 1 ? `${count} files` : undefined);
    else if (searched.length === notedBefore && this.repeatedNotes === repeatedBefore && !quietIfAbsent) this.note(what, path, 'absent');
  }

  /** The names in a folder, or none if it is not there. */
  list(what: string, path: string) {
    const folder = this.reach(what, path);
    return (folder?.type === 'folder' && this.attempt(what, path, () => this.namesIn(folder.path))) || [];
  }

  /** The paths below a folder that fit a pattern such as `a/*-b/{c,d}`. These are guesses, so what cannot be reached is not noted. */
  matching(folder: string, pattern: string) {
    const {disk} = this.confinement;
    const childOf = (parent: string, name: string) => {
      const path = join(parent, name);
      const type = disk.inspect(path)?.type;
      return type === 'symlink' ? this.resolve(path)?.path : type && path;
    };

    let paths = [quietly(() => this.resolve(folder)?.path) ?? []].flat();
    for (const part of pattern.split('/')) {
      const fits = paths.length > 0 && /[*{]/.test(part) ? matcherOf(part) : undefined;
      const namesIn = (parent: string) => (fits ? quietly(() => disk.list(parent).filter(name => fits(name))) ?? [] : [part]);
      paths = paths.flatMap(parent => namesIn(parent).flatMap(name => quietly(() => childOf(parent, name)) ?? []));
    }

    return paths;
  }

  /** Visits the file at a path, or every file below it. `enter` may take a folder over by returning false. */
  walk(what: string, path: string, visit: (file: ResolvedEntry, viaLink: boolean) => void, enter?: (folder: ResolvedEntry) => boolean) {
    const {disk} = this.confinement;
    const step = (entry: ResolvedEntry | undefined, viaLink: boolean, above: string[]) => {
      this.lastReached = entry?.path ?? this.lastReached;
      if (entry?.type === 'file') visit(entry, viaLink);
      if (entry?.type !== 'folder' || enter?.(entry) === false) return;
      if (above.length > deepest) return this.note(what, entry.path, 'skipped', `it is more than ${deepest} folders deep`);
      for (const name of this.attempt(what, entry.path, () => this.namesIn(entry.path)) ?? []) {
        const childPath = join(entry.path, name);
        const child = this.attempt(what, childPath, () => disk.inspect(childPath));
        const plain = child?.type === 'file' || child?.type === 'folder';
        const reached = plain ? {...child, path: childPath} : child && this.reach(what, childPath);
        if (!plain && reached && [...above, entry.path].some(folder => isInside(folder, reached.path))) {
          this.note(what, childPath, 'skipped', 'it is a loop of symbolic links');
        } else {
          step(reached, viaLink || !plain, [...above, entry.path]);
        }
      }
    };

    step(this.reach(what, path), false, []);
  }

  /** A small file's text, or undefined if it is not there. */
  text(what: string, path: string) {
    const file = this.reach(what, path);
    if (file?.type !== 'file' || isLoginData(file.path)) return undefined;
    return this.attempt(what, path, () => new TextDecoder().decode(headOf(() => this.confinement.disk.open(file.path), 4_194_304)));
  }

  /** What a file's content says that it is. */
  identify(what: string, file: ResolvedEntry, hints: Hints = {}) {
    return mayHoldLogin(file.path) || file.isLeftPacked ? undefined : this.attempt(what, file.path, () => this.identityOf(file, hints));
  }

  /** Adds a file under the format that its name or place gives it. */
  add(file: ResolvedEntry, label: Partial<SourceLabel> & {format: Format}) {
    const {path} = file;
    const {format} = label;
    if (format === 'reflog' ? isLoginData(path) : mayHoldLogin(path)) {
      return this.note(basename(path), path, 'skipped', 'login data and private keys are never read');
    }

    const role = roleOf(label);
    const what = role === 'history' || role === 'prompts' ? 'Shell or prompt history' : 'Log';
    const hints = {expected: format, mustHoldText: what === 'Log'};
    let identity: Identity = {kind: 'source', format, compression: label.compression};
    try {
      if (lookedAtFirst.has(role) && !label.compression && !this.knows(path)) identity = this.identityOf(file, hints)!;
    } catch (error) {
      // A failure of the disk is reported when the file is read.
      if (!errorCode(error) && this.isFirst(path)) return this.note(what, path, 'unreadable', causeOf(error));
    }

    this.addAs(what, file, identity, label);
  }

  /** Adds a file under the format that its content shows. Returns whether it is evidence, in whatever form. */
  addByContent(what: string, file: ResolvedEntry, label: Partial<SourceLabel> = {}, hints: Hints = {mayGuess: true}) {
    if (this.knows(file.path)) return true;
    const identity = this.identify(what, file, hints);
    if (identity) this.addAs(what, file, identity, label);
    return identity !== undefined;
  }

  /** Adds a document or a database, going by its path, or by the format that its place gives. Returns whether it is one, or a part of one. */
  addStore(what: string, file: ResolvedEntry, format?: Format) {
    const named = containersAt(file.path);
    const candidates = named.length > 0 ? named : databaseContainers.filter(each => each.format === format);
    if (candidates.length > 0) this.addAs(what, file, {kind: 'store', candidates});
    return candidates.length > 0 || isPartOfStore(file.path);
  }

  /** Adds a file that is sealed beside the extract that is made from it. */
  addDocument({path, size, modified, changed}: ResolvedEntry) {
    const label = this.labelOf(path, {format: 'document', modified, changed});
    if (this.isFirst(`document ${path}`)) this.collection.found.push({label, size, open: () => this.confinement.disk.open(path)});
  }

  labelOf(path: string, more: Omit<SourceLabel, 'path'>): SourceLabel {
    const recorded = asRecorded(this.confinement, path);
    return {path, recordedPath: recorded === path ? undefined : recorded, ...this.owner, ...more};
  }

  /** Makes a source of a file, or a gap that says why not. */
  addAs(what: string, file: ResolvedEntry, identity: Identity, more: Partial<SourceLabel> = {}) {
    const {path, size, modified, changed} = file;
    if (!this.isFirst(path)) return;
    if (identity.kind === 'store') return void this.stores.push({search: this, what, file, candidates: identity.candidates, labels: []});
    if (identity.kind === 'other-agent') return this.noteOtherAgent(identity.agent, path);
    if (identity.kind === 'unread') return this.noteUnread(what, path, identity);
    if (identity.kind === 'archive') {
      return this.noteUnread(what, path, identity.refusal ?? {cause: 'it is an archive inside other evidence', remedy: 'Name it by itself.'});
    }

    const {format, compression} = identity;
    const context = agentOf(readerOf(format)?.agent)?.contextOfLog?.(this, path);
    const label = this.labelOf(path, {isWindowCopy: windowHistory.test(path) || undefined, modified, changed, ...context, ...more, format});
    const open = () => this.confinement.disk.open(path);
    if (compression !== 'gzip') return void this.collection.found.push({label: {...label, compression}, size, open});
    const place: Searched = {what: 'Gzipped log', path, status: 'found', detail: 'read and sealed unpacked'};
    this.collection.searched.push(place);
    this.collection.found.push(gunzippedSource({label, size, open}, sha256 => {
      place.detail = `read and sealed unpacked; as stored, its SHA-256 is ${sha256}`;
    }));
  }

  addRepository(repository: Repository) {
    try {
      this.collection.repositories.push(this.confinement.disk.forGit({...repository, drivesAt: this.confinement.drivesAt}));
    } catch (error) {
      this.addGap('git_unavailable', `Git was not asked about ${repository.name}, because ${causeOf(error)}.`);
    }
  }

  private resolve(path: string) {
    const reached = reach(this.confinement, path, this.lastReached);
    this.lastReached = reached?.path ?? this.lastReached;
    return reached;
  }

  private identityOf({path}: ResolvedEntry, hints: Hints) {
    const opened = this.confinement.disk.open(path);
    try {
      return identifyFile(opened, hints);
    } finally {
      opened.close();
    }
  }

  private namesIn(folder: string) {
    const {disk} = this.confinement;
    function isAppleDouble(path: string) {
      const entry = disk.inspect(path);
      return entry?.type === 'file' && (entry.isLeftPacked ?? headOf(() => disk.open(path), 4).toString('hex') === appleDouble);
    }

    return disk.list(folder).filter(name => !litter.test(name) && !(name.startsWith('._') && isAppleDouble(join(folder, name))));
  }
}
