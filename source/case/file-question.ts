// A question about named files, as `recover --path` asks it, seldom needs every log.
import {readdirSync} from 'node:fs';
import {commandAt, type CommandEvent} from '../files/log/call-records.ts';
import type {Event, Timeline} from '../model/event.ts';
import type {LostFile} from '../model/loss.ts';
import {matching, pickFiles} from '../recover/pick-files.ts';
import {simpleCommands} from '../shell/trace.ts';
import type {Collection, EvidenceRequest} from '../sources/collection.ts';
import {logsHolding, signsOfName, signsOfProjects} from '../sources/sieve.ts';
import {placesNamedIn, type Scanner} from '../timeline/scan/scanner.ts';
import {quietly} from '../util/error.ts';
import {isGlob} from '../util/globs.ts';
import {
  baseName, folderOf, foldersAbove, hasVariable, homeOf, inDirectory, isAbsolutePath, isSharedFolder, isWithin, joinPath, resolvePath, type Path,
} from '../util/paths.ts';
import {withoutOptions} from '../util/text.ts';
import type {Recovery} from './case.ts';

const isFullPath = (pattern: string) => isAbsolutePath(resolvePath(pattern));
const nameIn = (pattern: string) => baseName(resolvePath(pattern));

/** Git, editors and the trash know files that no log names, and a bare name may mean one of those in any project. */
export function mayReadLess(patterns: readonly string[], {home, root, repos}: EvidenceRequest, {live, bundles, found}: Collection) {
  if (patterns.some(pattern => isGlob(nameIn(pattern))) || bundles.length > 0) return false;
  const holdsOnlyLogs = !live && root === undefined && repos.length === 0 && !found.some(({label}) => label.format.startsWith('capture'))
    && (home === undefined || quietly(() => readdirSync(home).every(name => name.startsWith('.'))) === true);
  return holdsOnlyLogs || patterns.every(pattern => isFullPath(pattern));
}

/** The outermost folder above a file that a session worked in, short of a home. */
function projectOf(path: Path, workedIn: ReadonlySet<string | undefined>) {
  const isProject = (folder: Path) => workedIn.has(folder) && !isSharedFolder(folder) && folder !== homeOf({cwd: folder});
  return foldersAbove(path).findLast(folder => isProject(folder)) ?? folderOf(path) ?? path;
}

/** Scans the logs that name the files, and then those that bear on their projects, which it also returns. */
export async function scanForFiles(scanner: Scanner, collection: Collection, patterns: readonly string[]) {
  const naming = await logsHolding(collection.found, patterns.map(pattern => signsOfName(nameIn(pattern))));
  const first = await scanner.scan({...collection, found: naming});
  const {paths, folders} = placesNamedIn(first);
  const projects = [...new Set(matching(paths, patterns).map(path => projectOf(path, folders)))];
  const isRead = new Set(naming);
  const nearby = await logsHolding(collection.found.filter(each => !isRead.has(each)), signsOfProjects(projects));
  return {scan: await scanner.scan({...first.collection, found: [...naming, ...nearby]}), projects};
}

const mayTransfer = /mv|cp|rsync|ln |ditto|copy|move|ren/i;

/** Where each command or patch put what it moved or copied. */
function transfersIn(timeline: Timeline) {
  const ofCommand = (event: CommandEvent) => simpleCommands(event.command, event.dialect).flatMap(({program, args, directory}) => {
    const isGitMove = program === 'git' && args[0] === 'mv';
    if (!isGitMove && !/^(?:mv|cp|rsync|scp|ln|ditto|xcopy|robocopy)$/.test(program)) return [];
    const paths = withoutOptions(args.slice(isGitMove ? 1 : 0)).map(word => resolvePath(word, inDirectory(directory, event)));
    return (program.endsWith('copy') ? paths.slice(0, 1) : paths.slice(0, -1)).map(from => ({from, to: paths.at(program.endsWith('copy') ? 1 : -1) ?? from}));
  });
  const ofPatch = (call: Event) => (call.kind === 'call' ? call.changes ?? [] : []).flatMap(change =>
    (change.type === 'patch' && change.movedTo ? {from: resolvePath(change.path, call), to: resolvePath(change.movedTo, call)} : []));
  return Array.from(timeline.ofKind('call', 'shell')).flatMap(position => {
    const event = commandAt(timeline, position);
    const patched = timeline.outline(position).action === 'patch' ? ofPatch(timeline.event(position)) : [];
    return event && mayTransfer.test(event.command) ? [...ofCommand(event), ...patched] : patched;
  });
}

function mayHaveBrought(path: Path, {from, to}: {from: Path; to: Path}) {
  const isOneFile = /.\.\w+$/.test(baseName(from)) && !isGlob(from) && !hasVariable(from);
  return isOneFile ? path === to || path === joinPath(to, baseName(from)) : isWithin(path, to);
}

/** Another log may show that such a word is a secret. */
const quotesOddWord = /`[^`]*(?:[a-z]\d|\d[a-z])[^`]*`/i;

type Read = {timeline: Timeline; collection: Collection; projects?: readonly Path[]};

/** Whether the other logs could add nothing. A file that is missing with no loss to explain it may have gone from anywhere. */
export function isAnswered(patterns: readonly string[], {timeline, collection: {repositories, homes}, projects = []}: Read, recovery: Recovery) {
  const areFullPaths = patterns.every(pattern => isFullPath(pattern));
  if (!areFullPaths && (repositories.length > 0 || homes.some(({stores}) => stores.length > 0))) return false;
  const isInside = (path: Path) => projects.some(project => isWithin(path, project));
  // What came from outside had an earlier life, in logs that were not read.
  const arrivals = transfersIn(timeline).filter(({from}) => !isInside(from) || hasVariable(from));
  const isCovered = ({path}: LostFile) => isInside(path) && !arrivals.some(transfer => mayHaveBrought(path, transfer));
  const isSettled = (file: LostFile) => [file, ...file.others ?? []].every(({event, state}) => {
    const {now = 'unknown', from, caveat} = state();
    return !quotesOddWord.test(`${from} ${caveat}`) && (now === 'unknown' || (areFullPaths && (event !== undefined || now !== 'missing')));
  });
  return patterns.every(pattern => {
    const files = pickFiles({timeline}, recovery, {patterns: [pattern]});
    return files.length > 0 && files.every(file => isCovered(file) && isSettled(file));
  });
}
