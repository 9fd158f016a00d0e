// A SQLite database as evidence: read page by page with its -wal laid over it, while its agent may still be writing.
import type {OpenFile} from '../collection.ts';
import type {Search} from '../discovery/search.ts';
import {headOf, stampOf, type Disk} from '../disk.ts';
import {steadily, type Database, type DatabaseContainer, type OpenStore} from './container.ts';
import {documentsAround} from './documents.ts';
import {loadSqlite, type Pages} from './sqlite.ts';
import {indexWal, walHeaderBytes} from './wal.ts';

const journalMagic = 'd9d505f920a163d7';

const headIfAny = (disk: Disk, path: string, length: number) =>
  (disk.inspect(path)?.type === 'file' ? headOf(() => disk.open(path), length).toString('hex') : '');

/** The pages of the latest commit. No file stays open between readings. */
function pagesOf(disk: Disk, path: string) {
  const walPath = `${path}-wal`;
  const opened = new Map<string, OpenFile>();
  const fileAt = (each: string) => opened.get(each) ?? opened.set(each, disk.open(each)).get(each)!;
  // A commit only adds to the log. Pages change under a reader when the log is copied into the database, or is started again.
  const stampNow = () => `${stampOf(disk.inspect(path))} ${headIfAny(disk, walPath, walHeaderBytes)}`;
  let taken: {stamp: string; pages?: Pages} | undefined;
  let isWalDamaged = false;

  function take(): Pages {
    const {index: wal, isDamaged} = disk.inspect(walPath)?.type === 'file' ? indexWal(fileAt(walPath)) : {isDamaged: false};
    isWalDamaged = isDamaged;
    const size = fileAt(path).size();
    return {
      size: () => (wal ? wal.pages * wal.pageBytes : size),
      read(into, position) {
        const offset = wal?.offsets.get(Math.floor(position / wal.pageBytes) + 1);
        return offset === undefined ? fileAt(path).read(into, position) : fileAt(walPath).read(into, offset + (position % wal!.pageBytes));
      },
    };
  }

  function current() {
    taken ??= {stamp: stampNow()};
    return taken.pages ??= take();
  }

  function hasChanged() {
    if (!taken || taken.stamp === stampNow()) return false;
    taken = undefined;
    return true;
  }

  const readSteadily: OpenStore['steadily'] = read => steadily(() => {
    try {
      return read();
    } finally {
      for (const file of opened.values()) file.close();
      opened.clear();
    }
  }, hasChanged);
  return {current, readSteadily, isWalDamaged: () => isWalDamaged};
}

export async function openDatabase(search: Search, path: string, candidates: readonly DatabaseContainer[]): Promise<OpenStore | undefined> {
  const {disk} = search.confinement;
  const query = await loadSqlite();
  const {current, readSteadily, isWalDamaged} = pagesOf(disk, path);
  const noTable = () => false;

  function databaseFor({tables: needed, optionalTables = []}: DatabaseContainer, tables: ReadonlySet<string>): Database {
    const mayRead = (table: string) => needed.includes(table) || optionalTables.includes(table);
    return {path, tables, beside: documentsAround(search, path), rows: (sql, ...parameters) => query(current(), mayRead, sql, parameters)};
  }

  function open() {
    const listed = query(current(), noTable, 'select name from sqlite_master where type = \'table\'', []);
    const tables = new Set(Array.from(listed, ({name}) => String(name)));
    if (tables.size === 0) throw new Error('it has no tables, as when it is copied without the -wal file that lay beside it');
    for (const container of candidates.filter(each => each.tables.every(table => tables.has(table)))) {
      const database = databaseFor(container, tables);
      if (container.recognises?.(database) === false) continue;
      const conversations = [...container.conversations(database)];
      const hasRows = (table: string) => [...database.rows(`select 1 from "${table}" limit 1`)].length > 0;
      const mayBeEmpty = () => container.mayBeEmpty?.(database) ?? !container.tables.some(table => hasRows(table));
      if (conversations.length === 0 && !mayBeEmpty()) throw new Error('no session was found among its rows');
      return {container, conversations, steadily: readSteadily};
    }

    return undefined;
  }

  const {value, isSteady} = readSteadily(open);
  if (value && isWalDamaged()) {
    search.addGap('source_unreadable', `${path}-wal is damaged, so the latest changes to the database were not read. Keep a copy of both files.`);
  }

  if (value && (!isSteady || headIfAny(disk, `${path}-journal`, 8) === journalMagic)) {
    search.addGap('source_changed', `${path} was in the middle of a write, so what was read of it may be wrong or incomplete.`);
  }

  return value;
}
