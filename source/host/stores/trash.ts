// The trash of Linux desktops, after the freedesktop.org specification, that of macOS, and Windows' Recycle Bin.
import {basename, join} from 'node:path';
import type {ResolvedEntry} from '../../sources/confinement.ts';
import {isAbsolutePath, isEitherWithin, joinPath, type Path} from '../../util/paths.ts';
import {hour} from '../../util/time.ts';
import {damaged, type Remnant, type StoreReader} from './store.ts';

/** A file or a folder in the trash. macOS does not record its path where a program put it there. */
export type Trashed = {path?: Path; name: string; time: number; filesAt(path: Path, target: Path): Remnant[]};

const quarterHour = 900_000;
const widestZone = 14 * hour;
const slack = 2000;

/** The record's date is a local time with no zone. The time of the record's own file tells the zone, unless copying changed it. */
function deletionTime(local: number, modified: number | undefined) {
  const offset = Math.round((local - (modified ?? Infinity)) / quarterHour) * quarterHour;
  return Math.abs(offset) <= widestZone && Math.abs(local - offset - modified!) < slack ? {time: modified!} : {time: local, isLocalTime: true};
}

/** The first time from `from` on that a local time stands for in some zone. */
export function inSomeZone(local: number, from: number) {
  const time = local + Math.ceil((from - 999 - local) / quarterHour) * quarterHour;
  return Math.abs(time - local) <= widestZone ? time : undefined;
}

function trashed(store: StoreReader, item: ResolvedEntry, when: Pick<Remnant, 'time' | 'isLocalTime'>, from = 'the trash'): Trashed {
  function filesIn(entry: ResolvedEntry, path: Path, target: Path): Remnant[] {
    if (!isEitherWithin(path, target)) return [];
    if (entry.type === 'file') return [{...store.copyIn(entry), path, from, state: 'removed', ...when}];
    return store.each('any', entry.path, child => {
      const name = basename(child.path);
      return name === '.git' || name === 'node_modules' ? [] : filesIn(child, store.named(joinPath(path, name)), target);
    });
  }

  return {name: basename(item.path), time: when.time, filesAt: (path, target) => filesIn(item, path, target)};
}

export function readTrash(store: StoreReader): Trashed[] {
  if (store.entry(join(store.path, 'files'))?.type !== 'folder') return [];
  return store.each('file', join(store.path, 'info'), record => {
    const item = record.path.endsWith('.trashinfo') ? store.entry(join(store.path, 'files', basename(record.path, '.trashinfo'))) : undefined;
    if (!item) return [];
    const text = store.text(record);
    const path = store.named(decodeURIComponent(/^Path=(.*\S)/m.exec(text)?.[1] ?? ''));
    const local = Date.parse(`${/^DeletionDate=([\d:T-]+)/m.exec(text)?.[1]}Z`);
    if (!isAbsolutePath(path) || Number.isNaN(local)) throw damaged();
    return [{...trashed(store, item, deletionTime(local, record.modified)), path}];
  });
}

/** A move into the trash is a file's last change. An archive does not keep that time. */
export const readFinderTrash = (store: StoreReader) =>
  store.each('any', store.path, item => (item.changed === undefined ? [] : [trashed(store, item, {time: item.changed})]));

const longestRecord = 28 + 2 * 32_768;
const millisecondsFrom1601 = 11_644_473_600_000;

/** `$R…` is the item. `$I…` has a version, a size and a FILETIME of 8 bytes each, from version 2 a length of 4, and the path in UTF-16. */
export const readRecycleBin = (store: StoreReader) => store.each('file', store.path, (record): Trashed[] => {
  const name = basename(record.path);
  const item = name.startsWith('$I') ? store.entry(join(store.path, `$R${name.slice(2)}`)) : undefined;
  if (!item) return [];
  const bytes = store.head(record, longestRecord);
  const version = bytes.length > 28 ? bytes.readUInt32LE(0) : 0;
  const path = store.named(bytes.toString('utf16le', version === 1 ? 24 : 28).split('\0')[0]!);
  if ((version !== 1 && version !== 2) || !isAbsolutePath(path)) throw damaged();
  const time = Number(bytes.readBigUInt64LE(16) / 10_000n) - millisecondsFrom1601;
  return [{...trashed(store, item, {time}, 'the Recycle Bin'), path}];
});
