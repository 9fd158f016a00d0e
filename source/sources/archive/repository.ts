// Git reads only real files. So a repository's objects leave the archive, but not before git is asked about them.
import {closeSync, mkdirSync, mkdtempSync, openSync, rmSync, statfsSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {basename, dirname, isAbsolute, join, relative} from 'node:path';
import {withCleanUp} from '../../runtime/clean-up.ts';
import {isInside} from '../../runtime/files.ts';
import {causeOf, DeposeError, quietly} from '../../util/error.ts';
import {sumOf} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import type {Repository} from '../collection.ts';
import {locate, reach, type ResolvedEntry, type Confinement} from '../confinement.ts';
import {headOf, type Disk} from '../disk.ts';

const mostStores = 16;
const inMemory = '/dev/shm';
const scratchFolders: string[] = [];

const removeAtEnd = once(() => void withCleanUp(() => {
  for (const folder of scratchFolders.splice(0)) rmSync(folder, {recursive: true, force: true});
}, async () => new Promise(() => {})));

function hasRoomInMemory(bytes: number) {
  const {bavail = 0, bsize = 0} = quietly(() => statfsSync(inMemory)) ?? {};
  return bavail * bsize > 2 * bytes;
}

/** What leads out of the evidence holds nothing. */
const follow = (confinement: Confinement, path: string | undefined) => (path === undefined ? undefined : quietly(() => reach(confinement, path)));

function textAt(confinement: Confinement, path: string | undefined) {
  const file = follow(confinement, path);
  return file?.type === 'file' && !file.isLeftPacked ? headOf(() => confinement.disk.open(file.path), 2 ** 20).toString() : '';
}

/** The files that git needs, by their path in a git directory. The objects of its alternates become its own. */
function filesOf(confinement: Confinement, gitDirectory: string, ownFolder = '') {
  const {disk} = confinement;
  const files = new Map<string, ResolvedEntry>();
  function gather(path: string, name: string) {
    const entry = basename(path).startsWith('._') ? undefined : disk.inspect(path);
    if (entry?.type === 'file') files.set(name, {...entry, path});
    if (entry?.type === 'folder') for (const child of disk.list(path)) gather(join(path, child), join(name, child));
  }

  for (const name of ['HEAD', 'config', 'packed-refs', 'shallow', 'refs']) gather(join(gitDirectory, name), name);
  const indexes = disk.list(join(gitDirectory, ownFolder)).filter(name => /^(?:index$|sharedindex\.)/.test(name));
  for (const name of indexes) gather(join(gitDirectory, ownFolder, name), join(ownFolder, name));
  const stores = new Set([follow(confinement, join(gitDirectory, 'objects'))?.path ?? []].flat());
  for (const store of stores) {
    for (const name of disk.list(store)) if (/^(?:[\da-f]{2}|pack)$/.test(name)) gather(join(store, name), join('objects', name));
    for (const line of textAt(confinement, join(store, 'info/alternates')).match(/^[^#\n].*/gm) ?? []) {
      const other = follow(confinement, isAbsolute(line) ? locate(confinement, line) : join(store, line));
      if (other && stores.size < mostStores) stores.add(other.path);
    }
  }

  return files;
}

function copyOut(disk: Disk, from: string, to: string, buffer: Buffer) {
  mkdirSync(dirname(to), {recursive: true});
  const file = disk.open(from);
  const descriptor = openSync(to, 'wx', 0o600);
  try {
    for (let position = 0; position < file.size(); position += buffer.length) {
      writeFileSync(descriptor, buffer.subarray(0, file.read(buffer, position)));
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Throws if the archive's objects were too large to keep. */
export function repositoryOnHost(disk: Disk, {gitDirectory, copy, ...rest}: Repository): Repository {
  const {root, recordedRoot} = copy!;
  const confinement = {disk, boundary: root, recordedAs: recordedRoot};
  const files = [...filesOf(confinement, gitDirectory, rest.ownFolder)];
  if (files.some(([name, {isLeftPacked}]) => isLeftPacked && name.startsWith('objects/'))) {
    throw new Error('its objects were not taken from the archive: unpack that onto a disk that lost nothing, and name the folder');
  }

  const inCopy = relative(root, gitDirectory);
  const unpacked = once(() => {
    const parent = process.env['TMPDIR'] === undefined && hasRoomInMemory(sumOf(files, ([, {size}]) => size + 4096)) ? inMemory : tmpdir();
    try {
      removeAtEnd();
      const scratch = mkdtempSync(join(parent, 'depose-objects-'));
      scratchFolders.push(scratch);
      const buffer = Buffer.allocUnsafe(2 ** 20);
      for (const [name, {path, isLeftPacked}] of files) if (!isLeftPacked) copyOut(disk, path, join(scratch, inCopy, name), buffer);
      return scratch;
    } catch (cause) {
      const message = `The objects of ${gitDirectory} could not be unpacked in ${parent}, because ${causeOf(cause)}.`;
      throw new DeposeError({code: 'unusable-archive', message, remedy: 'Set TMPDIR to a folder on a disk that lost nothing.', cause});
    }
  });

  return {
    ...rest,
    readText: path => textAt(confinement, isInside(path, unpacked()) ? join(root, relative(unpacked(), path)) : locate(confinement, path)),
    get gitDirectory() {
      return join(unpacked(), inCopy);
    },
    get copy() {
      return {root: unpacked(), recordedRoot};
    },
  };
}
