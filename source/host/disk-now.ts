// The disk as it is now, by the paths that the evidence uses: on a live host, in a copied home, an image or an archive, or as a bundle kept it.
import {dirname} from 'node:path';
import {sha256Hex} from '#sha256';
import {newlines} from '../files/log/fragments.ts';
import {blobId} from '../git/blob-id.ts';
import type {SearchedHome} from '../sources/collection.ts';
import {entryIn, locate, reach, type Confinement, type ResolvedEntry} from '../sources/confinement.ts';
import {isLoginData, mayHoldLogin} from '../sources/discovery/login-data.ts';
import {headOf} from '../sources/disk.ts';
import {quietly} from '../util/error.ts';
import {baseName, foldersAbove, isAbsolutePath, isWithin, asPath, joinPath, type Path, type Spell} from '../util/paths.ts';
import type {Absent, Digest, FactBook, Present} from './facts.ts';

/** Undefined always means that it cannot be told: the path is outside the evidence, may not be read, or is past a limit. */
export type DiskNow = {
  /** A last symbolic link is not followed. */
  at(path: Path): Present | Absent | undefined;
  list(folder: Path): string[] | undefined;
  /** The files and links at any depth, without those in `.git` and `node_modules`. Unless `isWhole`, there may be more. */
  filesBelow(folder: Path): {files: Path[]; isWhole: boolean};
  digest(path: Path): Digest | undefined;
  /** What is read here is sealed, so prefer `digest`. A file that may hold a login is never read. */
  content(path: Path): Buffer | undefined;
};

export const diskLimits = {entriesBelow: 20_000, contentBytes: 2 ** 20, digestBytes: 64 * 2 ** 20, digestBytesInAll: 2 ** 30};

const neverEntered = new Set(['.git', 'node_modules']);
const keptByPrograms = /^(?:\.|Library$|AppData$)/;

export const readWhole = ({disk}: Confinement, {path, size}: ResolvedEntry) => headOf(() => disk.open(path), size);

function resolved(confinement: Confinement, path: Path) {
  const place = locate(confinement, path);
  return place === undefined ? undefined : reach(confinement, place);
}

/** Where a session ran in a container, or only the logs were copied, a path is missing here without being lost. */
function wouldBeHere({confinement, home}: SearchedHome, path: Path, nearest: Path) {
  const isInHome = home !== undefined && isWithin(nearest, asPath(home));
  if (!isInHome) return isWithin(nearest, foldersAbove(path).slice(-3)[0] ?? path);
  if (nearest !== home || confinement.boundary === undefined) return true;
  return confinement.disk.list(resolved(confinement, nearest)!.path).some(name => !keptByPrograms.test(name));
}

function entryAt(searched: SearchedHome, path: Path): Present | Absent | undefined {
  const {confinement} = searched;
  const place = locate(confinement, path)!;
  const parent = place === confinement.boundary ? undefined : reach(confinement, dirname(place));
  const entry = parent?.type === 'folder' ? entryIn(confinement, parent.path, baseName(place)) : reach(confinement, place);
  if (entry) return {type: entry.type, size: entry.size, modified: entry.modified, changed: entry.changed};
  const nearest = foldersAbove(path).find(folder => resolved(confinement, folder)?.type === 'folder');
  return nearest && wouldBeHere(searched, path, nearest) ? {type: 'absent', nearest} : undefined;
}

function filesBelow(disk: Pick<DiskNow, 'at' | 'list'>, top: Path, spell: Spell) {
  const files: Path[] = [];
  const folders = [top];
  let isWhole = true;
  for (const folder of folders) {
    const names = disk.list(folder);
    if (files.length + folders.length + (names?.length ?? 0) > diskLimits.entriesBelow) return {files, isWhole: false};
    isWhole &&= names !== undefined;
    for (const path of (names ?? []).filter(name => !neverEntered.has(name)).map(name => spell(joinPath(folder, name)))) {
      const type = disk.at(path)?.type;
      if (type === 'folder') folders.push(path);
      else if (type === 'file' || type === 'symlink') files.push(path);
      isWhole &&= type !== undefined;
    }
  }

  return {files, isWhole};
}

const digestOf = (content: Buffer): Digest => ({
  lines: content.length <= diskLimits.contentBytes ? newlines(content.toString('latin1')) : undefined,
  sha256: sha256Hex(content),
  blob: blobId(content),
});

export function openDiskNow(homes: readonly SearchedHome[], book: FactBook, host: string | undefined, spell: Spell): DiskNow {
  let bytesHashed = 0;

  function look<T>(path: Path, question: (home: SearchedHome) => T) {
    const holding = homes.filter(({confinement}) => locate(confinement, path) !== undefined);
    const home = holding.find(each => each.home !== undefined && isWithin(path, asPath(each.home))) ?? holding[0];
    return home && quietly(() => question(home));
  }

  const read = (path: Path, mostBytes: number, isRefused: (path: string) => boolean) => look(path, ({confinement}) => {
    const file = resolved(confinement, path);
    return file?.type === 'file' && file.size <= mostBytes && !isRefused(path) && !isRefused(file.path) ? readWhole(confinement, file) : undefined;
  });

  const answer: FactBook['answer'] = (topic, name, path, question) =>
    (isAbsolutePath(asPath(path)) ? book.answer(topic, name, path, question) : undefined);

  const disk: DiskNow = {
    at: path => answer('entries', host, path, () => look(path, home => entryAt(home, path))),
    list: folder => answer('names', host, folder, () => look(folder, ({confinement}) => {
      const entry = resolved(confinement, folder);
      return entry?.type === 'folder' ? confinement.disk.list(entry.path) : undefined;
    })),
    filesBelow: folder => (disk.at(folder)?.type === 'absent' ? {files: [], isWhole: true} : filesBelow(disk, folder, spell)),
    digest: path => answer('digests', host, path, () => {
      const content = read(path, Math.min(diskLimits.digestBytes, diskLimits.digestBytesInAll - bytesHashed), isLoginData);
      bytesHashed += content?.length ?? 0;
      return content && digestOf(content);
    }),
    content: path => book.content(answer('reads', host, path, () => {
      const content = read(path, diskLimits.contentBytes, mayHoldLogin);
      return content && book.keep(content);
    }))(),
  };
  return disk;
}
