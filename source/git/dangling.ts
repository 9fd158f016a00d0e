// The objects that nothing refers to: what was staged and never committed.
import {lstatSync, mkdirSync, readdirSync, statSync, symlinkSync} from 'node:fs';
import {basename, join} from 'node:path';
import {isFolder, looseObjects, packedCount, plainBytes, usesSha256} from './git-directory.ts';
import {mostLooseObjects, type ObjectStore} from './objects.ts';
import {withScratchGit} from './scratch-repository.ts';

/** `written` is when git last stored it, where that can be told. */
type Dangling = {id: string; written?: number};

// See gitformat-pack(5): an index has a header and 256 counts before its ids, and `.mtimes` a header before one time for each id.
const idsStart = 8 + 256 * 4;
const timesStart = 12;

/** Up to here a search of all packs takes about a second. */
const mostPackedObjects = 50_000;

/** `git gc` puts what nothing reaches into these. Their paths have no ending. */
function cruftPacks(store: string) {
  const folder = join(store, 'pack');
  const names = isFolder(folder) ? readdirSync(folder).filter(name => name.endsWith('.mtimes')) : [];
  return names.map(name => join(folder, basename(name, '.mtimes')));
}

function timesIn(store: string) {
  const packs = cruftPacks(store).map(pack => ({times: plainBytes(`${pack}.mtimes`), ids: plainBytes(`${pack}.idx`)}));
  return (id: string) => {
    const loose = join(store, id.slice(0, 2), id.slice(2));
    if (lstatSync(loose, {throwIfNoEntry: false})) return Math.floor(statSync(loose).mtimeMs);
    for (const {times, ids} of packs) {
      const place = ((ids?.indexOf(id, idsStart, 'hex') ?? -1) - idsStart) / (id.length / 2);
      const at = timesStart + 4 * place;
      if (times && place >= 0 && Number.isInteger(place) && at + 4 <= times.length) return times.readUInt32BE(at) * 1000;
    }

    return undefined;
  };
}

/** A large repository's ordinary packs are left out. They hold a dangling blob only if it was still staged during a `git gc`. */
function withoutOrdinaryPacks(store: string, scratch: string) {
  const view = join(scratch, 'objects');
  mkdirSync(join(view, 'pack'), {recursive: true});
  for (const name of readdirSync(store).filter(each => /^[\da-f]{2}$/.test(each))) symlinkSync(join(store, name), join(view, name));
  for (const file of cruftPacks(store).flatMap(pack => [`${pack}.pack`, `${pack}.idx`])) symlinkSync(file, join(view, 'pack', basename(file)));
  return view;
}

async function search({repository, objectFolder}: ObjectStore) {
  const store = objectFolder();
  if (!isFolder(store) || looseObjects(store).length > mostLooseObjects) return {blobs: [], trees: [], isWhole: !isFolder(store)};
  const isWhole = packedCount(store) <= mostPackedObjects;
  const setup = {health: {}, sha256: usesSha256(repository.gitDirectory), objects: (scratch: string) => (isWhole ? store : withoutOrdinaryPacks(store, scratch))};
  // The scratch repository has no refs, so whatever no other object names is dangling.
  const printed = await withScratchGit(setup, async git => git.text(['fsck', '--connectivity-only', '--dangling', '--no-progress']));
  const timeOf = timesIn(store);
  const ofType = (type: string): Dangling[] => (printed.match(new RegExp(`(?<=^dangling ${type} )[\\da-f]+$`, 'gm')) ?? [])
    .map(id => ({id, written: timeOf(id)})).sort((a, b) => (b.written ?? 0) - (a.written ?? 0));
  return {blobs: ofType('blob'), trees: ofType('tree'), isWhole};
}

const searches = new WeakMap<object, ReturnType<typeof search>>();

/** Newest first. The blobs include those that only the index names. A repository is searched once. */
export async function danglingObjects(store: ObjectStore) {
  if (!searches.has(store.repository)) searches.set(store.repository, search(store));
  return searches.get(store.repository)!;
}
