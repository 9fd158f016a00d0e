// Evidence that is found through what the transcripts say. A logged path is a hint, and is followed only to places of known shape.
import {basename, dirname, join} from 'node:path';
import {agents} from '../../agents/index.ts';
import {addRepositoryAround} from '../../git/find-reflogs.ts';
import {isInside} from '../../runtime/files.ts';
import {folded, isWindowsPath} from '../../util/path-systems.ts';
import {asPath, baseName, homeOf, isWithin, profileOf, type Path} from '../../util/paths.ts';
import type {Leads} from '../collection.ts';
import {asRecorded, locate} from '../confinement.ts';
import {jsonLines} from '../json-record.ts';
import {addAgentFiles, noteLogsLeftIn, sideFileLabel} from './agent-files.ts';
import {searchRecords} from './home.ts';
import type {Search} from './search.ts';

type Lead = NonNullable<ReturnType<Leads['get']>>;

const what = 'Folder worked in';

/** What a copied home was called on its own host: the start of the folders worked in that most of them agree on. */
function originalHome(search: Search, copy: string, folders: string[]) {
  const votes = new Map<string, number>();
  for (const cwd of folders) {
    const starts = [...cwd.matchAll(/(?<!^)\//g)].map(({index}) => cwd.slice(0, index));
    const home = isInside(cwd, copy) ? copy
      : homeOf({cwd}) ?? starts.find(start => search.reach(what, join(copy, cwd.slice(start.length), '.git')));
    if (home) votes.set(home, (votes.get(home) ?? 0) + 1);
  }

  return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0];
}

function followIntoFolders(search: Search, folders: string[]) {
  for (const cwd of folders) {
    const folder = locate(search.confinement, cwd);
    if (!search.isFirst(`folder ${folder ?? cwd}`)) continue;
    if (folder === undefined) {
      search.note(what, cwd, 'skipped', 'it is outside the evidence; add its repository with --repo');
      continue;
    }

    if (!search.reach(what, folder)) search.note(what, folder, 'absent');
    const top = addRepositoryAround(search, folder) ?? folder;
    for (const {settings} of agents) settings?.ofProject(search, folder, top);
    for (const project of new Set([folder, top])) {
      searchRecords(search, 'Perathos records', join(project, '.perathos'));
      noteLogsLeftIn(search, project);
    }
  }
}

/** The drive that an image is, if a home on it is a Windows profile. */
function driveOf(search: Search, home: string, folders: readonly string[]) {
  const isProfile = basename(dirname(home)) === 'Users'
    && (folders.some(cwd => isWindowsPath(cwd)) || search.matching(home, '{AppData,NTUSER.DAT}').length > 0);
  const named = folders.map(cwd => profileOf(cwd)).find(profile => profile && folded(baseName(profile)) === folded(basename(home)));
  return isProfile ? named?.slice(0, 3) ?? 'C:/' : undefined;
}

const mostPathsReached = 200;

function addRepositoryHolding(search: Search, recorded: Path) {
  const place = locate(search.confinement, recorded);
  if (place !== undefined) addRepositoryAround(search, search.reach(what, place)?.type === 'folder' ? place : dirname(place));
}

/** What the evidence calls a home that is a copy or lies on a Windows disk, and how its paths lead there. */
function originOf(search: Search, home: string, folders: string[]) {
  const {confinement} = search;
  if (confinement.recordedAs !== undefined) {
    const disk = {...confinement, recordedAs: driveOf(search, home, folders)};
    return disk.recordedAs === undefined ? undefined : {home: asRecorded(disk, home), confinement: disk};
  }

  const original = originalHome(search, home, folders);
  if (original === undefined) return undefined;
  // A live home counts as a copy too if it was restored under another name.
  const place = locate(confinement, original);
  const isCopy = confinement.boundary !== undefined || (place !== home && !(place && search.reach(what, place)));
  return isCopy ? {home: original, confinement: {...confinement, boundary: home, recordedAs: original}} : undefined;
}

/**
 * Adds the reflogs, receipts and settings of the folders that a home's sessions worked in, and the output of their background tasks.
 * Returns the home's origin, unless it is where it always was.
 */
export function followFromHome(search: Search, home: string, leads: Lead[]) {
  const folders = [...new Set(leads.flatMap(lead => [...lead.folders]))];
  const origin = originOf(search, home, folders);
  const inCopy = origin && search.continued(search.collection, origin.confinement);
  const searchFor = (recorded: string) => (inCopy && locate(inCopy.confinement, recorded) !== undefined ? inCopy : search);
  for (const each of inCopy ? [inCopy, search] : [search]) followIntoFolders(each, folders.filter(cwd => searchFor(cwd) === each));
  const reached = [...new Set(leads.flatMap(lead => [...lead.reached]))].filter(path => isWithin(path, asPath(origin?.home ?? home)));
  for (const path of reached.slice(-mostPathsReached)) addRepositoryHolding(searchFor(path), path);

  for (const recorded of leads.flatMap(({outputFiles}) => [...outputFiles])) {
    const path = locate(searchFor(recorded).confinement, recorded);
    if (path !== undefined && sideFileLabel(path)?.format === 'task-output') addAgentFiles(searchFor(recorded), {what: 'Background task output', path});
  }

  return origin;
}

/** The subagent transcripts and side files of a transcript that was named by itself. */
export function followToSideFiles(search: Search, transcript: string, {sessions, subagents}: Lead) {
  const sideFiles = 'Subagent and side files';
  const folder = dirname(transcript);
  const beside = sessions.size > 0 ? search.list(sideFiles, folder) : [];
  for (const agent of agents) {
    for (const place of agent.placesBeside?.(search, transcript, sessions, beside) ?? []) addAgentFiles(search, place);
  }

  for (const name of beside) {
    const isSubagent = [...subagents].some(id => name.replace(jsonLines, '').endsWith(`-${id}`));
    if (isSubagent) search.walk(sideFiles, join(folder, name), file => search.addByContent(sideFiles, file));
  }
}
