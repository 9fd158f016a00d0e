// A question about named files, as `recover --path` asks it, seldom needs every log.
import {readdirSync} from 'node:fs';
import type {Timeline} from '../model/event.ts';
import type {LostFile} from '../model/loss.ts';
import {matching, pickFiles} from '../recover/pick-files.ts';
import {isSeekable, storedBytes} from '../sources/bytes/source-bytes.ts';
import type {Collection, EvidenceRequest, Found} from '../sources/collection.ts';
import {isTranscript} from '../sources/formats.ts';
import {placesNamedIn, type Scanner} from '../timeline/scan/scanner.ts';
import {plainRuns} from '../timeline/search.ts';
import {quietly} from '../util/error.ts';
import {isGlob} from '../util/globs.ts';
import {baseName, folderOf, foldersAbove, homeOf, isAbsolutePath, isSharedFolder, namesOf, resolvePath, type Path} from '../util/paths.ts';
import {asPattern} from '../util/text.ts';
import type {Recovery} from './case.ts';

const bufferBytes = 2 ** 16;
/** Longer than any text that is looked for, so that none is missed between two pieces. */
const overlapBytes = 256;

/** The part of a name that every log spells alike. An empty one is in any log. */
const spelling = (name: string) => asPattern(plainRuns(name)[0] ?? '');

const isFullPath = (pattern: string) => isAbsolutePath(resolvePath(pattern));
const nameIn = (pattern: string) => baseName(resolvePath(pattern));

/** Git, editors and the trash know files that no log names, and a bare name may mean one of those in any project. */
export function mayReadLess(patterns: readonly string[], {home, root, repos}: EvidenceRequest, {live, bundles, found}: Collection) {
  if (patterns.length === 0 || patterns.some(pattern => isGlob(nameIn(pattern))) || bundles.length > 0) return false;
  const holdsOnlyLogs = !live && root === undefined && repos.length === 0 && !found.some(({label}) => label.format.startsWith('capture'))
    && (home === undefined || quietly(() => readdirSync(home).every(name => name.startsWith('.'))) === true);
  return holdsOnlyLogs || patterns.every(pattern => isFullPath(pattern));
}

/** A source that is no plain transcript, or cannot be read, is always wanted. */
async function mayHold(found: Found, wanted: RegExp, buffer: Buffer) {
  if (!isTranscript(found.label) || !isSeekable(found)) return true;
  try {
    let overlap = '';
    for await (const piece of storedBytes(found, Infinity, buffer)) {
      const text = Buffer.from(piece.buffer, piece.byteOffset, piece.length).toString('latin1');
      if (wanted.test(text) || wanted.test(overlap + text.slice(0, overlapBytes))) return true;
      overlap = text.slice(-overlapBytes);
    }

    return false;
  } catch {
    return true;
  }
}

async function holding(all: readonly Found[], before: string, texts: readonly string[]) {
  const wanted = new RegExp(`${before}(?:${[...new Set(texts)].join('|')})`, 'i');
  const buffer = Buffer.allocUnsafe(bufferBytes);
  const chosen: Found[] = [];
  for (const found of texts.length > 0 ? all : []) if (await mayHold(found, wanted, buffer)) chosen.push(found);
  return chosen;
}

const plainStart = (name: string) => asPattern(/^[\w.@-]{0,100}/.exec(name)![0]);

/** The end of a path that stops at this folder, or goes on with a wildcard or a variable. */
function endingIn(folder: Path) {
  const [name = '', parent = ''] = namesOf(folder).reverse();
  const start = plainStart(name);
  if (start !== asPattern(name)) return start;
  const parents = [asPattern(/[\w.@-]{0,100}$/.exec(parent)![0]) || String.raw`\W`, String.raw`~|HOME\W{0,3}|\.\.`].join('|');
  return String.raw`${start}(?<=(?:${parents})[/\\]+${start})(?:[/\\]*[^\w/\\.-]|\\n)`;
}

/** `sed -i src/*.js` and `git checkout main` do not name a file. Their log names its project, or a folder above that. */
function signsOfProject(path: Path, workedIn: ReadonlySet<string>) {
  const isProject = (folder: Path) => workedIn.has(folder) && !isSharedFolder(folder) && folder !== homeOf({cwd: folder});
  const project = foldersAbove(path).findLast(folder => isProject(folder)) ?? folderOf(path) ?? path;
  return [plainStart(baseName(project)), ...foldersAbove(project).filter(folder => baseName(folder) !== '').map(folder => endingIn(folder))];
}

/** Scans the logs that name the files, and then those that bear on their projects. */
export async function scanForFiles(scanner: Scanner, collection: Collection, patterns: readonly string[]) {
  const naming = await holding(collection.found, '', patterns.map(pattern => spelling(nameIn(pattern))));
  const first = await scanner.scan({...collection, found: naming});
  const {paths, folders} = placesNamedIn(first);
  const isRead = new Set(naming);
  const others = collection.found.filter(each => !isRead.has(each));
  const nearby = await holding(others, String.raw`[/\\]`, matching(paths, patterns).flatMap(path => signsOfProject(path, folders)));
  return scanner.scan({...first.collection, found: [...naming, ...nearby]});
}

/** Another log may show that such a word is a secret. */
const quotesOddWord = /`[^`]*(?:[a-z]\d|\d[a-z])[^`]*`/i;

/** Whether the other logs could add nothing. A file that is missing with no loss to explain it may have gone from anywhere. */
export function isAnswered(patterns: readonly string[], timeline: Timeline, recovery: Recovery, {repositories, homes}: Collection) {
  const areFullPaths = patterns.every(pattern => isFullPath(pattern));
  if (!areFullPaths && (repositories.length > 0 || homes.some(({stores}) => stores.length > 0))) return false;
  const isSettled = (file: LostFile) => [file, ...file.others ?? []].every(({event, state}) => {
    const {now = 'unknown', from, caveat} = state();
    return !quotesOddWord.test(`${from} ${caveat}`) && (now === 'unknown' || (areFullPaths && (event !== undefined || now !== 'missing')));
  });
  return patterns.every(pattern => {
    const files = pickFiles({timeline}, recovery, {patterns: [pattern]});
    return files.length > 0 && files.every(file => isSettled(file));
  });
}
