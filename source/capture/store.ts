import {chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {quietly} from '../util/error.ts';
import {groupBy, totalBytes} from '../util/lists.ts';
import {day} from '../util/time.ts';
import {filesIn} from './copies/content.ts';
import {isMissed} from './copies/list.ts';
import {parseList} from './copies/parse-list.ts';
import {contentPath, copiesName, failuresName, outcomeSuffix, storedFormatOf, storeName} from './store-layout.ts';

export const storeFolder = (home: string) => join(home, storeName);

export function createStore(home: string) {
  mkdirSync(storeFolder(home), {recursive: true, mode: 0o700});
  chmodSync(storeFolder(home), 0o700);
}

/** The files that hold records. */
export function storedFiles(home: string) {
  const folder = storeFolder(home);
  const paths = [...existsSync(folder) ? readdirSync(folder).map(name => join(folder, name)) : [], join(home, failuresName)];
  return paths.flatMap(path => {
    const file = storedFormatOf(path) && lstatSync(path, {throwIfNoEntry: false});
    return file?.isFile() ? {path, bytes: file.size, modified: file.mtimeMs} : [];
  });
}

/** One that is damaged covers nothing. */
const listAt = (path: string) => quietly(() => parseList(readFileSync(path, 'utf8'))) ?? [];

/** The size of the kept copies, and what those of the last day cover. */
export function surveyCopies(home: string) {
  const store = join(home, copiesName);
  const content = filesIn(join(store, 'content'));
  const held = new Set(content.map(({path}) => path));
  const lists = filesIn(join(store, 'lists')).filter(({path, modified}) => modified > Date.now() - day && !path.endsWith(outcomeSuffix)).flatMap(({path}) => listAt(path));
  const files = lists.flatMap(list => list.files);
  const distinct = (some: Array<{path: string}>) => new Set(some.map(({path}) => path)).size;
  const omitted = [...lists.flatMap(list => list.omitted), ...files.flatMap(({path, omitted: why}) => (why ? {path, why} : []))];
  const missed = [...groupBy(omitted, ({why}) => why)].filter(([why]) => isMissed(why)).map(([why, some]) => ({why, count: distinct(some), example: some[0]!.path}));
  const kept = distinct(files.filter(file => !file.omitted && held.has(join(store, contentPath(file)))));
  return {store, bytes: totalBytes(content), lastDay: {kept, inGit: distinct(omitted.filter(({why}) => why === 'git')), missed}};
}

/** Removes whole files that were last written before a time. None is rewritten, so no writer loses a record. */
export function prune(home: string, before: number, {dryRun}: {dryRun: boolean}) {
  const files = [...storedFiles(home), ...['lists', 'content'].flatMap(name => filesIn(join(home, copiesName, name)))];
  const old = files.filter(({modified}) => modified < before);
  if (!dryRun) for (const {path} of old) rmSync(path, {force: true});
  return {removed: old.map(({path}) => path), bytes: totalBytes(old), kept: files.length - old.length};
}
