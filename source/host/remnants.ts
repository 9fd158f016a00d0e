// The copies that one host's editors, trash and processes hold, by path. Each store is read once, when it is first asked.
import {dirname, join} from 'node:path';
import type {SearchedHome} from '../sources/collection.ts';
import {asRecorded, locate, reach} from '../sources/confinement.ts';
import {quietly} from '../util/error.ts';
import {partitionPoint} from '../util/lists.ts';
import {once} from '../util/once.ts';
import {asPath, baseName, boundsBelow, isEitherWithin, isWithin, type Path, type Spell} from '../util/paths.ts';
import {heldFiles} from './stores/held-files.ts';
import {storeTitles, type StoreKind} from './stores/places.ts';
import {StoreReader, type Remnant} from './stores/store.ts';
import {readFinderTrash, readRecycleBin, readTrash, type Trashed} from './stores/trash.ts';
import {readSwap, readSwapFolder} from './stores/vim-swap.ts';
import {readHistory, readHotExit, type History} from './stores/vscode.ts';

const alone = (remnant: Remnant): History => ({path: remnant.path, versions: () => [remnant]});

const readers: Record<StoreKind, (store: StoreReader) => {histories?: History[]; trashed?: Trashed[]}> = {
  'history': store => ({histories: readHistory(store).map(({path, versions}) => ({path, versions: once(versions)}))}),
  'hot-exit': store => ({histories: readHotExit(store).map(remnant => alone(remnant))}),
  'swap': store => ({histories: readSwapFolder(store).map(remnant => alone(remnant))}),
  // Found by the call, and not by the path.
  'kept': () => ({}),
  'trash': store => ({trashed: readTrash(store)}),
  'finder-trash': store => ({trashed: readFinderTrash(store)}),
  'recycle-bin': store => ({trashed: readRecycleBin(store)}),
};

/** Vim's own default is a swap file beside the file. It takes the next name when one is in use. */
function swapsBeside(home: SearchedHome, path: Path, spell: Spell) {
  const place = locate(home.confinement, path);
  const folder = place === undefined ? undefined : quietly(() => reach(home.confinement, dirname(place)));
  if (folder?.type !== 'folder') return [];
  const store = new StoreReader(home, folder.path, spell);
  return ['swp', 'swo', 'swn'].flatMap(ending => store.attempt(() => {
    const file = store.entry(join(folder.path, `.${baseName(path).replace(/^\./, '')}.${ending}`));
    return file?.type === 'file' ? readSwap(store, file).filter(swap => swap.path === path) : [];
  }));
}

export function openRemnants(homes: readonly SearchedHome[], spell: Spell) {
  const stores = homes.flatMap(home => home.stores.map(({kind, path}) => ({kind, reader: new StoreReader(home, path, spell)})));
  const folders = homes.flatMap(({home}) => (home === undefined ? [] : [asPath(home)]));
  /** One user's store does not speak for the files in another's home. */
  const mayName = ({home}: SearchedHome, path?: Path) =>
    path === undefined || isWithin(path, asPath(home ?? '/')) || !folders.some(folder => isWithin(path, folder));

  const index = once(() => {
    const read = stores.map(({kind, reader}) => ({home: reader.home, ...readers[kind](reader)}));
    const held = homes.some(({confinement}) => confinement.boundary === undefined) ? heldFiles() : [];
    const histories = read.flatMap(({home, histories = []}) => histories.filter(({path}) => mayName(home, path)));
    return {
      histories: [...histories, ...held.map(file => alone(file))].sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)),
      trashed: read.flatMap(({home, trashed = []}) => trashed.filter(({path}) => mayName(home, path))),
    };
  });

  function between(from: string, to: string) {
    const {histories} = index();
    return histories.slice(partitionPoint(histories, ({path}) => path < from), partitionPoint(histories, ({path}) => path < to));
  }

  return {
    /** Those at or below a path. `originOf` places an item of the trash that does not say where it was. */
    within(target: Path, originOf: (item: Trashed) => Path | undefined): Remnant[] {
      const inTrash = index().trashed.flatMap(item => {
        const path = item.path ?? originOf(item);
        return path && isEitherWithin(path, target) ? item.filesAt(path, target) : [];
      });
      const inEditors = [...between(target, `${target}\0`), ...between(...boundsBelow(target))].flatMap(({versions}) => versions());
      return [...inEditors, ...inTrash.filter(({path}) => isWithin(path, target))];
    },
    kept: stores.filter(({kind}) => kind === 'kept').map(({reader}) => reader),
    beside: (path: Path) => homes.map(home => swapsBeside(home, path, spell)).find(swaps => swaps.length > 0) ?? [],
    /** A sentence for each store that was not read in full. */
    faults: () => stores.flatMap(({kind, reader: {fault, home, path}}) =>
      (fault ? [`${storeTitles[kind]} in ${asRecorded(home.confinement, path)} was not searched in full, because ${fault}.`] : [])),
  };
}

export type Remnants = ReturnType<typeof openRemnants>;
