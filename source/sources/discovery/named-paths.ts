// Evidence that the user names: a bundle, a file, a folder or an archive.
import {realpathSync} from 'node:fs';
import {dirname, resolve} from 'node:path';
import {causeOf, DeposeError, usageError} from '../../util/error.ts';
import {counted} from '../../util/text.ts';
import {startsAsAge} from '../../verify/file-set.ts';
import {addCollection} from '../collection.ts';
import {liveHost, reach, type ResolvedEntry} from '../confinement.ts';
import {containersAt, databaseContainers, isPartOfStore} from '../containers/index.ts';
import {headOf, hostDisk} from '../disk.ts';
import {formatTitles} from '../formats.ts';
import {addAgentFiles, addSideFile} from './agent-files.ts';
import type {Discovery} from './discovery.ts';
import {followToSideFiles} from './follow.ts';
import {isLoginData, mayHoldLogin} from './login-data.ts';
import {addFolder, agentAround, archiveName, identifyNamed, type GivenAs} from './named-folder.ts';
import type {Search} from './search.ts';

const what = 'Named evidence';
const longestBundleList = 16_000_000;

export const unusable = (
  path: string,
  cause: string,
  remedy = "Check the path and its permissions; with sudo you can read other users' files.",
) => new DeposeError({code: 'unusable-path', message: `Cannot read ${path}: ${cause}.`, remedy, cause});

/** Where a path from the command line really is. The user's own links are followed. */
export function realPathOf(path: string) {
  // Node would take it for the current folder.
  if (path === '') throw usageError('An empty path was given.', 'Name a file or a folder. In a script, check that its variable is set.');
  try {
    return resolve(realpathSync(path));
  } catch (error) {
    throw unusable(path, causeOf(error));
  }
}

const isDatabase = (path: string) => !isLoginData(path) && headOf(() => hostDisk.open(path), 16).toString() === 'SQLite format 3\0';

function addNamedFile(search: Search, file: ResolvedEntry) {
  const {path} = file;
  if (file.size === 0) return search.note(what, path, 'skipped', 'it is empty');
  if (containersAt(path).length > 0) return search.addStore(what, file);
  if (isPartOfStore(path)) throw unusable(path, 'it is only a part of an agent\'s store', 'Name the folder that holds the whole store.');
  const agent = agentAround(path);
  if (agent) return search.addAs(what, file, {kind: 'other-agent', agent});
  if (addSideFile(search, file, false)) return search.note(what, path, 'found');
  if (isDatabase(path)) return search.addAs(what, file, {kind: 'store', candidates: databaseContainers});
  if (mayHoldLogin(path)) throw unusable(path, 'a file of that name can hold login data', 'If it is a log, rename a copy.');
  const identity = identifyNamed(search, file, {anyName: true});
  if (identity?.kind === 'unread') throw unusable(path, identity.cause, identity.remedy);
  if (identity) {
    search.addAs(what, file, identity);
    return identity.kind === 'source' ? search.note(what, path, 'found') : undefined;
  }

  const refusal = search.collection.searched.findLast(place => place.path === path)?.detail;
  if (refusal) throw unusable(path, refusal, 'Name a copy of it that can be read, or leave it out.');
  throw unusable(path, 'it is of no known format', `Name a bundle, or a UTF-8 file in one of these formats: ${formatTitles.join(', ')}.`);
}

async function addBundle(discovery: Discovery, path: string) {
  const bundle = await discovery.collectBundle(path);
  if (!bundle) return false;
  const [sealed] = bundle.bundles;
  const {owner} = discovery.search(liveHost);
  const found = bundle.found.map(each => (sealed ? {...each, bundle: sealed} : {...each, label: {...owner, ...each.label}}));
  addCollection(discovery.collection, {...bundle, found});
  return true;
}

/** `refusal` is why it did not open as a bundle. A bundle's zip is held to stricter rules, and must not slip past them here. */
async function addArchive(discovery: Discovery, path: string, givenAs: GivenAs, refusal?: unknown) {
  const identity = discovery.search(liveHost).identify(what, reach(liveHost, path)!);
  if (identity?.kind === 'archive' && identity.refusal) throw refusal ?? unusable(path, identity.refusal.cause, identity.refusal.remedy);
  const {openArchive} = await import('../archive/archive-disk.ts');
  const {disk, sha256, replaced} = await openArchive(path).catch((error: unknown) => {
    throw unusable(path, causeOf(error), error instanceof DeposeError ? error.remedy : undefined);
  });
  const search = discovery.search({disk, boundary: path});
  const isSealed = (folder: string) => search.matching(folder, '{manifest.json,events.jsonl,MANIFEST.json,session.jsonl}').length > 1;
  if (refusal && [path, ...search.matching(path, '*')].some(folder => isSealed(folder))) throw refusal;

  search.note('Archive', path, 'found', `its SHA-256 is ${sha256}`);
  for (const name of replaced) search.note('Archive', name, 'skipped', 'the archive holds it more than once, and only the last was read');
  if (replaced.length > 0) {
    search.noteUnread('Archive', `An earlier copy of ${replaced[0]}`, {
      cause: `a later one replaces it, as with ${counted(replaced.length, 'member')} of the archive in all`,
      remedy: 'Unpack every copy with tar --backup=numbered -xf or unzip -B, and name the result.',
    });
  }

  for (const inner of addFolder(discovery, search, path, givenAs)) {
    const cause = 'it is a bundle or an archive inside an archive';
    if (inner.isInHome) search.note(what, inner.path, 'skipped', cause);
    else search.noteUnread(what, inner.path, {cause, remedy: 'Unpack the outer one, and name this by itself.'});
  }
}

/** A zip lists its files at its end. To open a home's as a bundle first would cost seconds and much memory. */
function mayBeBundle(path: string) {
  if (hostDisk.inspect(path)?.type !== 'file' || startsAsAge(headOf(() => hostDisk.open(path), 64).toString())) return true;
  const file = hostDisk.open(path);
  try {
    const tail = Buffer.allocUnsafe(Math.min(file.size(), longestBundleList));
    file.read(tail, file.size() - tail.length);
    return ['events.jsonl', 'session.jsonl', 'signatures.json'].some(name => tail.includes(name));
  } finally {
    file.close();
  }
}

const addBundleIfAny = async (discovery: Discovery, path: string) => mayBeBundle(path) && addBundle(discovery, path);

async function addBundleOrArchive(discovery: Discovery, path: string) {
  let refusal: unknown;
  try {
    if (await addBundleIfAny(discovery, path)) return;
  } catch (error) {
    if (hostDisk.inspect(path)?.type !== 'file') throw error;
    refusal = error;
  }

  await addArchive(discovery, path, 'anything', refusal);
}

const isArchive = (search: Search, file: ResolvedEntry) =>
  file.size > 0 && (archiveName.test(file.path) || search.identify(what, file)?.kind === 'archive');

/** Adds an archive that was given to --home or --root. */
export async function addPacked(discovery: Discovery, given: string, givenAs: GivenAs) {
  const path = realPathOf(given);
  if (isArchive(discovery.search(liveHost), reach(liveHost, path)!)) return addArchive(discovery, path, givenAs);
  throw unusable(given, 'it is not a folder or an archive', 'Name a folder, a .tar, a .tar.gz or a .zip here, and a log without an option.');
}

async function addNamedFolder(discovery: Discovery, path: string) {
  const search = discovery.search({disk: hostDisk, boundary: path});
  for (const inner of addFolder(discovery, search, path, 'anything')) {
    // A home's own archives are downloads and backups.
    if (!inner.isInHome) {
      await addBundleOrArchive(discovery, inner.path).catch((error: unknown) => {
        if (!(error instanceof DeposeError) || !['unusable-path', 'encrypted'].includes(error.code)) throw error;
        search.noteUnread(what, inner.path, {cause: causeOf(error.cause), remedy: error.remedy});
      });
    } else if (!await addBundleIfAny(discovery, inner.path).catch(() => false)) {
      search.note(what, inner.path, 'skipped', 'it is an archive in a home; name it by itself to have it read');
    }
  }
}

/** Where a log lies in its agent's folder, its side files may lie anywhere in that. */
const agentFolder = /^.+(?=\/projects\/[^/]+\/(?:chats\/)?[^/]+$)|^.+\/tmp\/[^/]+(?=\/chats\/(?:[^/]+\/)?[^/]+$)/;

export async function addNamedPath(discovery: Discovery, given: string) {
  const path = realPathOf(given);
  const entry = reach(liveHost, path)!;
  try {
    if (entry.type === 'special') throw new Error('it is a FIFO, a socket or a device, and evidence must be a file that can be read twice');
    if (entry.type === 'folder') hostDisk.list(path);
    else headOf(() => hostDisk.open(path), 1);
  } catch (error) {
    throw unusable(path, causeOf(error));
  }

  if (entry.type === 'folder') return await addBundle(discovery, path) ? undefined : addNamedFolder(discovery, path);
  const search = discovery.search({disk: hostDisk, boundary: agentFolder.exec(path)?.[0] ?? dirname(path)});
  if (isArchive(search, entry)) return addBundleOrArchive(discovery, path);
  if (await addBundle(discovery, path)) return;
  addNamedFile(search, entry);
  discovery.followUps.push((leads, into) => {
    if (leads.has(path)) followToSideFiles(search.continued(into), path, leads.get(path)!);
    addAgentFiles(search.continued(into), {what: 'Head witness', path: path.replace(/\.jsonl$|$/, '.head.json')});
  });
}
