// A git directory, read as plain files: its refs and its folders of objects.
import {existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {isInside, realPlace} from '../runtime/files.ts';
import type {Repository} from '../sources/collection.ts';
import {quietly} from '../util/error.ts';
import {sumOf} from '../util/lists.ts';

type Copy = NonNullable<Repository['copy']>;

const mostStores = 16;
const largestFile = 32_000_000;

/** A small file of a git directory, or nothing if it is unreadable, a link or special. */
export const plainBytes = (path: string) => quietly(() => {
  const stats = lstatSync(path);
  return stats.isFile() && stats.size <= largestFile ? readFileSync(path) : undefined;
});

export const plainFile = (path: string) => plainBytes(path)?.toString() ?? '';

export const isFolder = (path: string) => lstatSync(path, {throwIfNoEntry: false})?.isDirectory() ?? false;

export const usesSha256 = (gitDirectory: string) => /^\s*objectformat\s*=\s*"?sha256/im.test(plainFile(join(gitDirectory, 'config')));

/** A store that was not copied holds nothing. */
const inside = (path: string, {root}: Copy) => quietly(() => {
  const real = realPlace(path);
  return isInside(real, realPlace(root)) && isFolder(real) ? [real] : [];
}) ?? [];

/** A repository's object folder and its alternates, as far as they lie in the copy. */
function storesIn(gitDirectory: string, copy: Copy) {
  const stores = new Set(inside(join(gitDirectory, 'objects'), copy));
  for (const store of stores) {
    const lines = isFolder(join(store, 'info')) ? plainFile(join(store, 'info/alternates')).split('\n') : [];
    for (const line of lines.filter(each => each !== '' && !each.startsWith('#'))) {
      const local =
        line.startsWith('/') && isInside(line, copy.recordedRoot)
          ? join(copy.root, line.slice(copy.recordedRoot.length))
          : resolve(store, line);
      if (stores.size < mostStores) for (const found of inside(local, copy)) stores.add(found);
    }
  }

  return [...stores];
}

const objectFolders = (store: string) => readdirSync(store, {withFileTypes: true}).filter(({name}) => /^(?:[\da-f]{2}|pack)$/.test(name));

const isSelfContained = (store: string) =>
  !lstatSync(join(store, 'info/alternates'), {throwIfNoEntry: false})
  && objectFolders(store).every(
    folder => folder.isDirectory() && readdirSync(join(store, folder.name), {withFileTypes: true}).every(file => file.isFile()),
  );

/** The object folder to lend to git. In a copy, git must follow no link and no alternate out of it, so it gets links to the plain files. */
export function lendObjects({gitDirectory, copy}: Pick<Repository, 'gitDirectory' | 'copy'>, scratch: string) {
  const own = resolve(gitDirectory, 'objects');
  const view = join(scratch, 'objects');
  if (!copy) return lstatSync(own, {throwIfNoEntry: false}) ? own : view;
  const stores = storesIn(gitDirectory, copy);
  if (stores.length === 1 && isSelfContained(stores[0]!)) return stores[0]!;

  const files = new Map<string, string>();
  for (const store of stores) {
    for (const {name} of objectFolders(store).filter(folder => folder.isDirectory())) {
      mkdirSync(join(view, name), {recursive: true});
      for (const file of readdirSync(join(store, name), {withFileTypes: true})) {
        if (file.isFile()) files.set(join(view, name, file.name), join(store, name, file.name));
      }
    }
  }

  for (const [link, target] of files) symlinkSync(target, link);
  return view;
}

/** The ids of the objects that are not packed. */
export const looseObjects = (store: string) => objectFolders(store)
  .filter(folder => folder.isDirectory() && folder.name !== 'pack')
  .flatMap(({name}) => readdirSync(join(store, name)).map(rest => name + rest));

const bytesPerIndexEntry = 28;

/** About how many objects are packed. */
export function packedCount(store: string) {
  const folder = join(store, 'pack');
  const indexes = isFolder(folder) ? readdirSync(folder).filter(name => name.endsWith('.idx')) : [];
  return sumOf(indexes, name => statSync(join(folder, name)).size) / bytesPerIndexEntry;
}

/** Names reach git only as hex, so that none can be an option or a revision expression. */
export const hexOnly = (ids: readonly string[]) => ids.filter(id => /^[\da-f]{4,64}$/.test(id));

/** Where HEAD or a branch is now, for a repository that keeps no reflog. */
export function currentHead({gitDirectory, ownFolder = ''}: Repository, branch?: string) {
  const head = branch ? `ref: refs/heads/${branch}` : plainFile(join(gitDirectory, ownFolder, 'HEAD')).trim();
  const ref = /^ref: (refs\/(?!.*\.\.)\S+)$/.exec(head)?.[1];
  const packed = () => plainFile(join(gitDirectory, 'packed-refs')).split('\n').find(line => line.endsWith(` ${ref}`))?.split(' ')[0];
  return hexOnly([ref ? plainFile(join(gitDirectory, ref)).trim() || (packed() ?? '') : head])[0];
}

const looseRefs = (folder: string): string[] => (isFolder(folder) ? readdirSync(folder, {withFileTypes: true}) : [])
  .flatMap(entry => (entry.isDirectory() ? looseRefs(join(folder, entry.name)) : plainFile(join(folder, entry.name)).trim()));

/** Where the refs point now. Undefined for a repository that keeps them in a reftable. */
export function refTips({gitDirectory}: Repository) {
  if (existsSync(join(gitDirectory, 'reftable'))) return undefined;
  // A loose ref overrides the packed one of its name.
  const packed = [...plainFile(join(gitDirectory, 'packed-refs')).matchAll(/^([\da-f]+) (refs\/(?!.*\.\.)\S+)$/gm)]
    .filter(([, , ref]) => !plainFile(join(gitDirectory, ref!))).map(([, id]) => id!);
  return [...packed, ...looseRefs(join(gitDirectory, 'refs'))].filter(id => /^[\da-f]+$/.test(id));
}
