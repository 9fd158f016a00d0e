// Runs twice for every tool call, so it loads next to nothing. An agent obeys a hook's output and exit code: there must be neither.
import {appendFileSync, closeSync, constants, existsSync, mkdirSync, openSync, readFileSync, readSync, statSync} from 'node:fs';
import {isAbsolute, resolve} from 'node:path';
import type {HookedCall, HookReader} from '../agents/agent.ts';
import type {Call, FileHash} from '../model/fact.ts';
import {causeOf, errorCode} from '../util/error.ts';
import {fields, nonEmpty, type Fields} from '../util/json-values.ts';
import {mayDestroy} from './copies/may-destroy.ts';
import {copiesName, failuresName, hookSuffix, hookVersion, storeName} from './store-layout.ts';

const mostBytes = 16 * 2 ** 20;
const mostFiles = 32;
const longestCommand = 16_384;
const mostInputCharacters = 1_000_000;

type Candidate = {path: string; notesAbsence: boolean};

/** Plain words that may be files. A guess: the shell parser takes longer to load than the hook may run. */
function* wordsOf(command: string): Iterable<Candidate> {
  const changesFolder = /(?:^|[\s;&|(])(?:cd|pushd)\s/.test(command);
  let program: string | undefined;
  for (const [token] of command.slice(0, longestCommand).matchAll(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>()])+|[;&|\n]|<</g)) {
    if (token === '<<') return;
    const word = token.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3');
    if (/^[;&|\n]$/.test(token)) program = undefined;
    else if (program === undefined) program = word;
    else if (/^[-~]|[$`*?=:\n]|^$/.test(word) || (changesFolder && !isAbsolute(word))) continue;
    else yield {path: word, notesAbsence: /^(?:rm|mv|unlink|shred|touch)$/.test(program) || /^\S*(?:\/|\.[a-z])\S*$/i.test(word)};
  }
}

function digestOf(path: string, size: number) {
  // Not blocking, in case it has just been swapped for a FIFO.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const bytes = Buffer.allocUnsafe(size);
    // Loaded only now: most calls name no file.
    return process.getBuiltinModule('node:crypto').hash('sha256', bytes.subarray(0, readSync(file, bytes)));
  } finally {
    closeSync(file);
  }
}

/** A null hash says that there is no such file. A file that is past the limit, or unreadable, has its size only. */
function hashTouchedFiles({path, command, dialect}: Call, cwd: string | undefined) {
  const files = new Map<string, FileHash>();
  let budget = mostBytes;
  for (const candidate of path ? [{path, notesAbsence: true}] : wordsOf(dialect ? '' : command ?? '')) {
    if (files.size === mostFiles) break;
    const absolute = isAbsolute(candidate.path) || cwd ? resolve(cwd ?? '/', candidate.path) : undefined;
    if (!absolute || files.has(absolute)) continue;
    try {
      const found = statSync(absolute, {throwIfNoEntry: false});
      if (!found && candidate.notesAbsence) files.set(absolute, {path: absolute, sha256: null});
      if (!found?.isFile()) continue;
      const file: FileHash = {path: absolute, bytes: found.size};
      files.set(absolute, file);
      if (found.size > budget) continue;
      budget -= found.size;
      file.sha256 = digestOf(absolute, found.size);
    } catch {
      // A word that is no path, or a file that is not ours to read. The call is recorded all the same.
    }
  }

  return [...files.values()];
}

/** One write to a file that is open for appending, which the system does not interleave with another's. */
function append(folder: string, name: string, record: Fields) {
  const write = () => appendFileSync(`${folder}/${name}`, `${JSON.stringify({v: hookVersion, ...record})}\n`, {mode: 0o600});
  try {
    write();
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    mkdirSync(folder, {recursive: true, mode: 0o700});
    write();
  }
}

function parse(input: string) {
  try {
    return fields(JSON.parse(input));
  } catch {
    // The parser's own message quotes the input.
    throw new Error('its input was not JSON');
  }
}

/** Ties a call's end to its start. Where an agent gives no id, what the call names must do. */
function keyOf({session, toolUseId}: HookedCall, {tool, command, path}: Call) {
  let sum = 0;
  for (const byte of Buffer.from(JSON.stringify([session, toolUseId ?? [tool, command, path]]))) sum = (sum * 257 + byte) % 35_184_372_088_777;
  return String(sum);
}

type Copying = (keeper: typeof import('./copies/keep.ts')) => unknown;

/** Returns what is left to do about copies. The call is on record by then, so a kill loses only those. */
function recordCall(home: string, stamp: {time: string; agent: string}, hooked: HookedCall, call: Call, keepsCopies: boolean): Copying | undefined {
  const {session, subagent, mode, toolUseId, end} = hooked;
  const {tool, input = {}, command, path} = call;
  const cwd = hooked.cwd && call.cwd ? resolve(hooked.cwd, call.cwd) : hooked.cwd ?? call.cwd;
  const copies = keepsCopies && !end && cwd && mayDestroy(call, cwd) ? `${Date.parse(stamp.time) / 1000}.${process.pid}` : undefined;
  append(`${home}/${storeName}`, stamp.time.slice(0, 10) + hookSuffix, {
    ...stamp, phase: end ? 'after' : 'before', session, subagent, cwd, mode, tool, toolUseId,
    ...!end && JSON.stringify(input).length <= mostInputCharacters ? {input} : {subject: {command, file_path: path}},
    ...end, files: hashTouchedFiles(call, cwd), copies,
  });
  if (!keepsCopies) return undefined;

  const store = `${home}/${copiesName}`;
  const marker = `${store}/open/${keyOf(hooked, call)}`;
  if (copies) return async keeper => keeper.keepForCall(store, copies, {...call, cwd: undefined}, cwd!, marker);
  return end && existsSync(marker) ? keeper => keeper.closeCall(store, marker, end.outcome !== 'background', command) : undefined;
}

/**
 * Takes a DEPOSE_HOME, and records the hook event on standard input there. With `--copies` it keeps what the call would destroy.
 * With `--rm NAME FOLDER ARGUMENT...` it only does that, for the shim. It never throws.
 */
export async function runHook([home = '', mode, ...rest]: string[], agent: string, {read, callOf}: HookReader) {
  const time = new Date().toISOString();
  let given: Fields = {};
  let by = 'hook';
  try {
    let copying: Copying | undefined = keeper => keeper.keepForRm(`${home}/${copiesName}`, rest[0]!, rest[1]!, rest.slice(2));
    if (mode !== '--rm') {
      given = parse(new TextDecoder().decode(readFileSync(0)));
      const hooked = read(given);
      copying = hooked && recordCall(home, {time, agent}, hooked, callOf(hooked.tool, hooked.input), mode === '--copies');
    }

    by = 'copies';
    await copying?.(await import('./copies/keep.ts'));
  } catch (error) {
    try {
      append(home, failuresName, {time, agent, phase: 'failed', by, cause: causeOf(error), session: nonEmpty(given['session_id'] ?? given['sessionId'])});
    } catch {
      // With nowhere to write, the trace is a call in the transcript that has no record.
    }
  }
}
