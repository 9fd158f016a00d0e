// Node 20 compiles a program afresh on every run, which is much of the time that a small job takes.
import {createRequire} from 'node:module';

// Required, because importing one of Node's modules first loads everything that it could export.
const load = createRequire(import.meta.url);
const {existsSync, readFileSync, writeFileSync} = load('node:fs') as typeof import('node:fs');

/** Where the program lies and, if it runs as a script, the command whose compiled code it started from. */
export type Place = {url: string; compiledFor?: string};

/** Compiled code is safe only on the Node that made it. */
const cachePath = ({url, compiledFor}: Place) => new URL(`${compiledFor}-${process.version}-${process.platform}-${process.arch}.cache`, url);

/** The place with the compiled code that suits a command best, if there is any. */
export const withCodeCache = ({url}: Place, command: string) =>
  [command, 'triage'].map(compiledFor => ({url, compiledFor})).find(place => existsSync(cachePath(place)));

/** Returns a way to keep the code that has been compiled so far, which only the build uses. */
export function runProgramScript(place: Place) {
  const {Script} = load('node:vm') as typeof import('node:vm');
  const file = new URL('program-script.js', place.url);
  const cachedData = existsSync(cachePath(place)) ? readFileSync(cachePath(place)) : undefined;
  const script = new Script(readFileSync(file, 'utf8'), {filename: file.href, cachedData});
  (script.runInThisContext() as (require: unknown, importMeta: Place) => void)(load, place);
  return () => writeFileSync(cachePath(place), script.createCachedData());
}
