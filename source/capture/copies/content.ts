// The content of kept copies, by hash, within the budgets. Many hooks write here at once, and any may be killed:
// nothing is locked, a list names a copy only once it is whole, and whoever reads one checks its hash.
import {createHash, hash, randomUUID} from 'node:crypto';
import {
  appendFileSync, chmodSync, closeSync, constants, copyFileSync, existsSync, linkSync, lstatSync, mkdirSync, openSync, readdirSync,
  readFileSync, readSync, renameSync, rmSync, statfsSync, statSync, utimesSync, writeFileSync,
} from 'node:fs';
import {join} from 'node:path';
import {replaceFile} from '../../runtime/files.ts';
import {errorCode} from '../../util/error.ts';
import {sumOf} from '../../util/lists.ts';
import {hour} from '../../util/time.ts';
import {contentPath} from '../store-layout.ts';
import {stampOf, type Gathered, type ListedFile, type Omission} from './list.ts';

export const budgets = {milliseconds: 4000, files: 10_000, fileBytes: 256_000_000, callBytes: 500_000_000, storeBytes: 2_000_000_000, freeBytes: 1_000_000_000};
export type Budgets = typeof budgets;

const chunkBytes = 2 ** 20;
// Node's types know only the flags that are words.
const withoutEmptying = (constants.O_WRONLY | constants.O_CREAT) as unknown as string;
const longestLedger = 100_000;

/** A small file still takes a block and an inode, and clearing out must look at each. */
const weightOf = (size: number) => Math.max(size, 16_384);

export function createCopyStore(store: string) {
  for (const name of ['content', 'lists', 'open']) mkdirSync(join(store, name), {recursive: true, mode: 0o700});
  chmodSync(store, 0o700);
}

export const filesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []).flatMap(name => {
  const path = join(folder, name);
  const stats = lstatSync(path, {throwIfNoEntry: false});
  // A hard link has its file's own time of last change, and making it was a change of status.
  return stats ? {path, bytes: stats.size, modified: name.endsWith('.link') ? stats.ctimeMs : stats.mtimeMs} : [];
});

/** Deletes the copies that were needed longest ago until the rest weigh no more than `most`, and what killed hooks left. Returns that weight. */
function clearOut(store: string, most: number) {
  const copies = filesIn(join(store, 'content')).sort((a, b) => b.modified - a.modified);
  let weight = sumOf(copies, ({bytes}) => weightOf(bytes));
  while (weight > most && copies.length > 0) {
    const {path, bytes} = copies.pop()!;
    rmSync(path, {force: true});
    weight -= weightOf(bytes);
  }

  const leftOver = [...filesIn(store).filter(({path}) => path.includes('/.depose-partial-')), ...filesIn(join(store, 'open'))];
  for (const {path, modified} of leftOver) if (modified < Date.now() - 24 * hour) rmSync(path, {recursive: true, force: true});
  return weight;
}

const ledgerOf = (store: string) => join(store, 'ledger');
const note = (store: string, weight: number) => appendFileSync(ledgerOf(store), `${weight}\n`, {mode: 0o600});

/** The ledger spares a look at every copy. It is written first, so a kill can only make the store seem fuller. */
function makeRoom(store: string, wanted: number, {storeBytes}: Budgets) {
  note(store, wanted);
  const ledger = readFileSync(ledgerOf(store), 'utf8');
  if (ledger.length < longestLedger && sumOf(ledger.split('\n'), Number) <= storeBytes) return;
  replaceFile(ledgerOf(store), `${clearOut(store, storeBytes * 0.9 - wanted) + wanted}\n`);
}

class Omitted extends Error {
  constructor(readonly why: Omission) {
    super(why);
  }
}

function openToRead(path: string) {
  try {
    // Not blocking, in case it has just been swapped for a FIFO.
    return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch {
    throw new Omitted('unreadable');
  }
}

const chunk = Buffer.allocUnsafeSlow(chunkBytes);

/** The pieces of a file, each good until the next. It stops at `size`, so a file that is growing cannot pass its budget. */
export function* piecesOf(path: string, size: number, until: number) {
  const descriptor = openToRead(path);
  try {
    for (let at = 0, count = 1; at < size && count > 0; at += count) {
      if (performance.now() > until) throw new Omitted('time');
      count = readSync(descriptor, chunk, 0, Math.min(chunkBytes, size - at), at);
      yield chunk.subarray(0, count);
    }
  } finally {
    closeSync(descriptor);
  }
}

export function sha256Of(path: string, size: number, until: number) {
  const hasher = createHash('sha256');
  for (const piece of piecesOf(path, size, until)) hasher.update(piece);
  return hasher.digest('hex');
}

function succeeds(attempt: () => void) {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

/** Keeps each file that the budgets allow, and writes into its entry the hash or why not. */
export function keepContent(store: string, found: readonly Gathered[], limits: Budgets, until: number) {
  const partial = join(store, `content/.partial-${randomUUID()}`);
  const {bavail, blocks, bsize} = statfsSync(store);
  let room = bavail * bsize - Math.min(limits.freeBytes, blocks * bsize / 10);
  let added = 0;

  const placeOf = (file: ListedFile) => `${store}/${contentPath(file)}`;

  /** A copy that is needed again counts as new. One that a kill or a power cut left short is not held. */
  function isHeld(file: ListedFile) {
    const path = placeOf(file);
    return existsSync(path) && lstatSync(path).size === file.size && succeeds(() => utimesSync(path, new Date(), new Date()));
  }

  function add(file: ListedFile, write: () => void) {
    if (weightOf(file.size) > room) throw new Omitted('space');
    write();
    room -= weightOf(file.size);
    added += weightOf(file.size);
  }

  /** Written under its own name, since a rename costs nearly as much again. Two hooks that meet here write the same bytes. */
  function keepSmall(file: ListedFile) {
    const [bytes = Buffer.alloc(0)] = piecesOf(file.path, file.size, until);
    Object.assign(file, {size: bytes.length, sha256: hash('sha256', bytes)});
    if (!isHeld(file)) add(file, () => writeFileSync(placeOf(file), bytes, {mode: 0o600, flag: withoutEmptying}));
  }

  /** What is hashed is what was stored, so a write meanwhile cannot give content another's name. */
  function keepLarge(file: ListedFile, isUnlinked: boolean) {
    file.sha256 = sha256Of(file.path, file.size, until);
    // The hook has linked it, and now the shim is asked.
    const link = placeOf({...file, isLink: true});
    file.isLink = (isUnlinked && existsSync(link) && statSync(link).ino === statSync(file.path).ino) || undefined;
    if (file.isLink ?? isHeld(file)) return;
    add(file, () => {
      const isCloned = succeeds(() => copyFileSync(file.path, partial, constants.COPYFILE_FICLONE_FORCE | constants.COPYFILE_EXCL));
      // The call's end takes the link away if the file is still there.
      file.isLink = (!isCloned && isUnlinked && lstatSync(file.path).nlink === 1 && succeeds(() => linkSync(file.path, partial))) || undefined;
      if (isCloned) chmodSync(partial, 0o600);
      else if (!file.isLink) for (const piece of piecesOf(file.path, file.size, until)) appendFileSync(partial, piece, {mode: 0o600});
      if (stampOf(statSync(file.path)) !== file.stamp) {
        file.size = statSync(partial).size;
        file.sha256 = sha256Of(partial, file.size, until);
      }

      renameSync(partial, placeOf(file));
    });
  }

  // Edits first, and then the small files, so that the most is saved if a budget ends.
  const rankOf = ({standing, path}: ListedFile) => (standing === 'dirty' ? 0 : path.includes('/.git/') ? 3 : standing === 'ignored' ? 2 : 1);
  const wanted = found.filter(({file}) => !file.omitted).map(each => ({...each, rank: rankOf(each.file)}))
    .sort((a, b) => a.rank - b.rank || a.file.size - b.file.size);
  let planned = 0;
  for (const {file} of wanted) {
    if (file.size > limits.fileBytes) file.omitted = 'size';
    else if (planned + weightOf(file.size) > limits.callBytes) file.omitted = 'count';
    else planned += weightOf(file.size);
  }

  if (planned === 0) return;
  const isWritable = succeeds(() => makeRoom(store, planned, limits));
  for (const {file, isUnlinked} of wanted.filter(each => !each.file.omitted)) {
    try {
      if (!isWritable || performance.now() > until) throw new Omitted(isWritable ? 'time' : 'store');
      if (file.size <= chunkBytes) keepSmall(file);
      else keepLarge(file, isUnlinked);
    } catch (error) {
      file.omitted = error instanceof Omitted ? error.why : /^(?:ENOSPC|EDQUOT)$/.test(errorCode(error) ?? '') ? 'space' : 'store';
      file.isLink = undefined;
      succeeds(() => rmSync(partial));
    }
  }

  succeeds(() => note(store, added - planned));
}
