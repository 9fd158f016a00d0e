import {realpathSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import {causeOf, DeposeError} from '../evidence/error.ts';
import {counted} from '../evidence/text.ts';
import {addAgentFiles, addSideFile, historyFormatOf} from './agent-files.ts';
import {addCollection} from './collection.ts';
import type {Discovery} from './discovery.ts';
import {headOf, hostDisk} from './disk.ts';
import {followToSideFiles} from './follow.ts';
import {addReftable, addRepositoryAround} from './git/reflogs.ts';
import {addPackSupport} from './perathos-pack.ts';
import type {Search} from './search.ts';
import {liveHost, reach, type Reached} from './territory.ts';

const what = 'Named evidence';

export const unusable = (
  path: string,
  cause: string,
  remedy = "Check the path and its permissions; with sudo you can read other users' files.",
) => new DeposeError({code: 'unusable-path', message: `Cannot read ${path}: ${cause}.`, remedy});

/** Where a path from the command line really is. The user's own links are followed. */
export function realPathOf(path: string) {
  try {
    return realpathSync(path);
  } catch (error) {
    throw unusable(path, causeOf(error));
  }
}

function addRecords(search: Search, file: Reached, {anyName}: {anyName: boolean}) {
  const byName = historyFormatOf(file.path);
  // Undated history has no signature, so in a folder it takes a telling name too.
  const mayGuess = byName === undefined && (anyName || /hist/i.test(basename(file.path)));
  const label = search.identify(what, file, {mayGuess}) ?? (byName && {format: byName});
  if (label) search.add(file, label);
  return label !== undefined;
}

function addNamedFile(search: Search, file: Reached, formats: string[]) {
  try {
    if (file.type !== 'file') throw new Error('it is a FIFO, a socket or a device, and evidence must be a file that can be read twice');
    headOf(() => search.territory.disk.open(file.path), 1);
  } catch (error) {
    throw unusable(file.path, causeOf(error));
  }

  if (file.size === 0) return search.note(what, file.path, 'skipped', 'it is empty');
  if (addSideFile(search, file, false) || addRecords(search, file, {anyName: true})) return search.note(what, file.path, 'found');
  const refusal = search.collection.searched.findLast(({path}) => path === file.path)?.detail;
  if (refusal) throw unusable(file.path, refusal, 'Name a copy of it that can be read, or leave it out.');
  throw unusable(file.path, 'it is of no known format', `Name a bundle, or a UTF-8 file in one of these formats: ${formats.join(', ')}.`);
}

/** Adds everything of a known format below a folder. Resolves to what may be bundles, for the caller to open. */
async function addNamedFolder(search: Search, folder: Reached) {
  try {
    search.territory.disk.list(folder.path);
  } catch (error) {
    throw unusable(folder.path, causeOf(error));
  }

  const bundles: string[] = [];
  const gitDirectories: string[] = [];
  let passedOver = 0;
  search.report(what, folder.path, () => search.walk(what, folder.path, (file, viaLink) => {
    if (file.path.endsWith('.zip')) bundles.push(file.path);
    else if (file.size === 0 || addSideFile(search, file, viaLink) || addPackSupport(search, file, viaLink)) return;
    else if (addRecords(search, file, {anyName: false})) return;
    else if (/\.jsonl(?:\.zst)?$/.test(file.path)) search.note(what, file.path, 'skipped', 'it is of no known format');
    else passedOver++;
  }, ({path}) => {
    const isBundle = ['manifest.json', 'events.jsonl'].every(name => search.reach(what, join(path, name)));
    if (isBundle) bundles.push(path);
    if (basename(path) === '.git') gitDirectories.push(path);
    const isReftable = basename(path) === 'reftable' && search.reach(what, join(path, 'tables.list'));
    if (isReftable) addReftable(search, path);
    return !isBundle && !isReftable && !['.git', 'node_modules'].includes(basename(path));
  }));

  if (passedOver > 0) search.note(what, folder.path, 'skipped', `${counted(passedOver, 'file')} of no known format`);
  for (const path of gitDirectories) addRepositoryAround(search, path);
  return bundles;
}

async function addBundle(discovery: Discovery, path: string) {
  const bundle = await discovery.formats.collectBundle(path);
  if (!bundle) return false;
  const [sealed] = bundle.bundles;
  const {owner} = discovery.search(liveHost);
  const found = bundle.found.map(each => (sealed ? {...each, bundle: sealed} : {...each, label: {...owner, ...each.label}}));
  addCollection(discovery.collection, {...bundle, found});
  return true;
}

/** Adds a bundle, a folder or a file that the user named. */
export async function addNamedPath(discovery: Discovery, given: string) {
  const path = realPathOf(given);
  const entry = reach(liveHost, path)!;
  if (entry.type !== 'special' && await addBundle(discovery, path)) return;
  if (entry.type === 'folder') {
    const search = discovery.search({disk: hostDisk, boundary: path});
    for (const candidate of await addNamedFolder(search, entry)) {
      if (!await addBundle(discovery, candidate)) search.note(what, candidate, 'skipped', 'it is not a bundle');
    }

    return;
  }

  const inAgentFolder = basename(dirname(dirname(path))) === 'projects';
  const search = discovery.search({disk: hostDisk, boundary: join(path, inAgentFolder ? '../../..' : '..')});
  addNamedFile(search, entry, discovery.formats.titles);
  discovery.followUps.push((leads, into) => {
    if (leads.has(path)) followToSideFiles(search.continued(into), path, leads.get(path)!);
    addAgentFiles(search.continued(into), 'Head witness', path.replace(/\.jsonl$|$/, '.head.json'));
  });
}
