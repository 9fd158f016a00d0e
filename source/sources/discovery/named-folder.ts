// A folder that the user named, or the content of an archive: the homes in it, then whatever else is of a known format.
import {basename, dirname, join} from 'node:path';
import {agentAt} from '../../agents/unread-agents.ts';
import {addReftable, addRepositoryAround} from '../../git/find-reflogs.ts';
import {addPackSupport} from '../../receipts/perathos-pack.ts';
import {isInside} from '../../runtime/files.ts';
import {counted} from '../../util/text.ts';
import type {ResolvedEntry} from '../confinement.ts';
import {jsonLines} from '../json-record.ts';
import {addSideFile, historyFormatOf, holdsAnything} from './agent-files.ts';
import type {Discovery} from './discovery.ts';
import {isHome} from './home.ts';
import {addSystem} from './hosts.ts';
import type {Search} from './search.ts';

/** What the user said that it is. */
export type GivenAs = 'home' | 'root' | 'anything';

export const archiveName = /\.(?:zip|tar|tgz|tar\.(?:gz|zst)|7z|rar|t?xz|t?bz2|tbz|lz4|age|gpg)$/i;

const what = 'Named evidence';
// Collectors put a host's files below a few folders of their own.
const deepestHome = 8;
const systemFolder = /^(?:etc|var|srv|opt|tmp|mnt|data|private|workspaces?|Windows|ProgramData|\$Recycle\.Bin)$/;
const neverEntered = new Set(['.git', 'node_modules']);

export function identifyNamed(search: Search, file: ResolvedEntry, {anyName}: {anyName: boolean}) {
  const expected = historyFormatOf(file.path);
  // Undated history has no signature, so in a folder it takes a telling name too.
  const mayGuess = expected === undefined && (anyName || /hist/i.test(basename(file.path)));
  return search.identify(what, file, {mayGuess}) ?? (expected ? search.identify(what, file, {expected}) : undefined);
}

/** The other agent among whose logs a path lies. */
export const agentAround = (path: string): string | undefined =>
  (path === dirname(path) ? undefined : agentAt(path) ?? agentAround(dirname(path)));

/** The homes at or below a folder, and the roots of whole systems. */
function survey(search: Search, top: string, givenAs: GivenAs) {
  const {disk} = search.confinement;
  const has = (folder: string, pattern: string) => search.matching(folder, pattern).length > 0;
  const homes: string[] = [];
  const roots: string[] = [];
  function isRoot(folder: string, names: string[]) {
    if (!names.some(name => /^(?:home|Users|root|etc)$/.test(name))) return false;
    if (has(folder, 'etc/passwd')) return true;
    // Homes with nothing beside them may have been renamed, and are better placed by what their sessions say.
    const isSystem = givenAs === 'root' || names.some(name => systemFolder.test(name));
    return isSystem && (has(folder, '{home,Users}/*/{.*,Library,AppData}') || has(folder, 'root/.*'));
  }

  function look(folder: string, depth: number) {
    const inside = search.matching(folder, '*').filter(path => dirname(path) === folder && disk.inspect(path)?.type === 'folder');
    const names = inside.map(path => basename(path));
    const hasTrace = names.some(name => /^(?:\.|Library$|AppData$)/.test(name)) && isHome(search, folder);
    if (!hasTrace && isRoot(folder, names)) roots.push(folder);
    if (hasTrace || (givenAs === 'home' && has(folder, '.{bash_history,zsh_history,depose}'))) return void homes.push(folder);
    for (const path of depth < deepestHome ? inside : []) if (!/^(?:\.|node_modules$|__MACOSX$)/.test(basename(path))) look(path, depth + 1);
  }

  look(top, 0);
  return {homes, roots};
}

/** Adds everything of a known format below a folder. Returns the repositories, and the bundles and archives. */
function addLoose(search: Search, top: string) {
  const packed: string[] = [];
  const gitDirectories: string[] = [];
  let passedOver = 0;
  function isOtherAgents(path: string) {
    const agent = path === top ? agentAround(path) : agentAt(path);
    if (agent && holdsAnything(search, path) && search.isFirst(path)) search.noteOtherAgent(agent, path);
    return agent !== undefined;
  }

  search.walk(what, top, (file, viaLink) => {
    if (file.size === 0 || search.knows(file.path) || search.addStore(what, file) || isOtherAgents(file.path)) return;
    if (addSideFile(search, file, viaLink) || addPackSupport(search, file, viaLink)) return;
    if (archiveName.test(file.path)) return void packed.push(file.path);
    const identity = identifyNamed(search, file, {anyName: false});
    // Under any other name, a zip is a document or a program.
    if (identity && identity.kind !== 'archive') search.addAs(what, file, identity);
    else if (jsonLines.test(file.path)) search.note(what, file.path, 'skipped', 'it is of no known format');
    else passedOver++;
  }, ({path}) => {
    const name = basename(path);
    const isBundle = ['manifest.json', 'events.jsonl'].every(each => search.reach(what, join(path, each)));
    if (isBundle) packed.push(path);
    if (name === '.git') gitDirectories.push(path);
    const isReftable = name === 'reftable' && search.reach(what, join(path, 'tables.list'));
    if (isReftable) addReftable(search, path);
    return !isBundle && !isReftable && !neverEntered.has(name) && !isOtherAgents(path);
  });

  if (passedOver > 0) search.note(what, top, 'skipped', `${counted(passedOver, 'file')} of no known format`);
  return {packed, gitDirectories};
}

/** Returns the bundles and archives that it holds, for the caller to open. */
export function addFolder(discovery: Discovery, search: Search, top: string, givenAs: GivenAs) {
  const {disk} = search.confinement;
  const {homes, roots} = survey(search, top, givenAs);
  for (const root of roots) addSystem(discovery, root, disk);
  for (const home of homes) {
    const user = /^(?:home|Users)$/.test(basename(dirname(home))) && home !== top ? basename(home) : undefined;
    discovery.addHome(discovery.search({disk, boundary: home}, {user}), home);
  }

  const places = [...homes, ...roots];
  if (places.length > 0 && givenAs !== 'anything') return [];
  let loose!: ReturnType<typeof addLoose>;
  search.report(what, top, () => (loose = addLoose(search, top)), {quietIfAbsent: places.length > 0});
  const addRepositories = (from: Search) => {
    for (const path of loose.gitDirectories) addRepositoryAround(from, path);
  };

  // After the homes' sessions, so that a repository which one worked in keeps the name that the evidence gives it.
  if (places.length > 0) discovery.followUps.push((_, into) => addRepositories(search.continued(into)));
  else addRepositories(search);
  return loose.packed.map(path => ({path, isInHome: places.some(place => isInside(path, place))}));
}
