import {basename, join} from 'node:path';
import {causeOf, errorCode} from '../evidence/error.ts';
import {isWithin} from '../evidence/paths.ts';
import type {Format, RecordFormat, Searched, SourceLabel} from '../evidence/source.ts';
import type {Collection} from './collection.ts';
import {headOf} from './disk.ts';
import {identifyFile} from './heads.ts';
import {asRecorded, reach, type Reached, type Territory} from './territory.ts';

type Guessing = {mayGuess?: boolean};

/** Names the format of a file that starts with these bytes. */
export type Recognise = (head: Buffer, options?: Guessing) => RecordFormat | undefined;

export type Owner = Pick<SourceLabel, 'host' | 'user' | 'home'>;

// Never opened, under whatever name a link gives them.
const loginData =
  /(?:^|\/)(?:\.credentials\.json|auth\.json|\.claude\.json[^/]*|[^/]*\.key|\.perathos\/config\.json|\.(?:ssh|gnupg|aws)\/.*)$/;
const deepest = 40;

/** One user's or one folder's search: it adds to a collection, and notes every place that it tried. */
export class Search {
  constructor(
    readonly collection: Collection,
    readonly territory: Territory,
    readonly owner: Owner,
    private readonly shared: {recognise: Recognise; seen: Set<string>},
  ) {}

  /** The same search, going on in another collection or territory. */
  continued(collection: Collection, territory = this.territory) {
    return new Search(collection, territory, this.owner, this.shared);
  }

  note(what: string, path: string, status: Searched['status'], detail?: string) {
    this.collection.searched.push({what, path, status, detail});
    if (status === 'unreadable') {
      this.collection.gaps.push({reason: 'source_unreadable', detail: `${path} could not be read, because ${detail}.`, affected: []});
    }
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
    const reached = this.attempt(what, path, () => reach(this.territory, path));
    if (reached?.type !== 'special') return reached;
    this.note(
      what,
      path,
      'skipped',
      `it is ${reached.path === path ? '' : `a link to ${reached.path}, which is `}a FIFO, a socket or a device`,
    );
    return undefined;
  }

  /** Whether this is the first time that anything asks about a key. */
  isFirst(key: string) {
    const isNew = !this.shared.seen.has(key);
    this.shared.seen.add(key);
    return isNew;
  }

  /** Runs a search of one place and notes what came of it. */
  report(what: string, path: string, look: () => void, {quietIfAbsent = false} = {}) {
    const {found, searched} = this.collection;
    const [foundBefore, notedBefore] = [found.length, searched.length];
    look();
    const count = found.length - foundBefore;
    if (count > 0) this.note(what, path, 'found', count > 1 ? `${count} files` : undefined);
    else if (searched.length === notedBefore && !quietIfAbsent) this.note(what, path, 'absent');
  }

  /** The names in a folder, or none if it is not there. */
  list(what: string, path: string) {
    const folder = this.reach(what, path);
    return (folder?.type === 'folder' && this.attempt(what, path, () => this.territory.disk.list(folder.path))) || [];
  }

  /** Visits the file at a path, or every file below it. `enter` may take a folder over by returning false. */
  walk(what: string, path: string, visit: (file: Reached, viaLink: boolean) => void, enter?: (folder: Reached) => boolean) {
    const {disk} = this.territory;
    const step = (entry: Reached | undefined, viaLink: boolean, above: string[]) => {
      if (entry?.type === 'file') visit(entry, viaLink);
      if (entry?.type !== 'folder' || enter?.(entry) === false) return;
      if (above.length > deepest) return this.note(what, entry.path, 'skipped', `it is more than ${deepest} folders deep`);
      for (const name of this.attempt(what, entry.path, () => disk.list(entry.path)) ?? []) {
        const childPath = join(entry.path, name);
        const child = this.attempt(what, childPath, () => disk.inspect(childPath));
        const plain = child?.type === 'file' || child?.type === 'folder';
        const reached = plain ? {...child, path: childPath} : child && this.reach(what, childPath);
        if (!plain && reached && [...above, entry.path].some(folder => isWithin(folder, reached.path))) {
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
    if (file?.type !== 'file' || loginData.test(file.path)) return undefined;
    return this.attempt(what, path, () => new TextDecoder().decode(headOf(() => this.territory.disk.open(file.path), 4_194_304)));
  }

  /** What a file's content says that it is. */
  identify(what: string, file: Reached, options?: Guessing): Pick<SourceLabel, 'format' | 'compression'> | undefined {
    if (loginData.test(file.path)) return undefined;
    return this.attempt(what, file.path, () => {
      const opened = this.territory.disk.open(file.path);
      try {
        return identifyFile(opened, head => this.shared.recognise(head, options));
      } finally {
        opened.close();
      }
    });
  }

  add(file: Reached, label: Partial<SourceLabel> & {format: Format}) {
    const {path, size, modified, changed} = file;
    if (loginData.test(path)) return this.note(basename(path), path, 'skipped', 'login data and private keys are never read');
    if (!this.isFirst(path)) return;
    const recorded = asRecorded(this.territory, path);
    this.collection.found.push({
      label: {path, recordedPath: recorded === path ? undefined : recorded, ...this.owner, modified, changed, ...label},
      size,
      open: () => this.territory.disk.open(path),
    });
  }

  /** Adds a file under the format that its content shows. */
  addByContent(what: string, file: Reached, label: Partial<SourceLabel> = {}) {
    const identity = this.identify(what, file);
    if (identity) this.add(file, {...label, ...identity});
    return identity !== undefined;
  }
}
