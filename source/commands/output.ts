import {once} from 'node:events';
import {DeposeError} from '../util/error.ts';
import type {Progress} from '../util/progress.ts';
import {printable} from '../util/text.ts';

/** Writes to standard output in large pieces, and waits while the reader is behind. */
export async function print(pieces: string | Iterable<string> | AsyncIterable<string>) {
  let pending = '';
  const flush = async () => {
    const accepted = process.stdout.write(pending);
    pending = '';
    if (!accepted) await once(process.stdout, 'drain');
  };

  for await (const piece of typeof pieces === 'string' ? [pieces] : pieces) {
    pending += piece;
    if (pending.length > 65_536) await flush();
  }

  await flush();
}

const obeyed = /[\x7F-\x9F\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/g;

/** JSON leaves C1 controls and direction marks as they are, and a terminal would obey them. jq refuses a lone surrogate. */
export function jsonText(value: unknown, indent?: number) {
  const json = JSON.stringify(value, undefined, indent);
  const paired = json.includes('\\ud') ? json.replace(/\\(?:\\|ud[89a-f]..)/g, escape => (escape.length === 2 ? escape : '\uFFFD')) : json;
  return paired.replace(obeyed, mark => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Indented JSON, with the outer levels taken apart so that a long list is never held as one string. */
function* jsonPieces(value: unknown, indent = ''): Iterable<string> {
  const isList = Array.isArray(value);
  const isOuter = typeof value === 'object' && value !== null && indent.length < 4;
  const members = isOuter ? Object.entries(value).filter(([, member]) => isList || member !== undefined) : [];
  if (members.length === 0) return yield jsonText(value ?? null, 2).replaceAll('\n', `\n${indent}`);

  let before = isList ? '[' : '{';
  for (const [name, member] of members) {
    yield `${before}\n${indent}  ${isList ? '' : `${jsonText(name)}: `}`;
    yield* jsonPieces(member, `${indent}  `);
    before = ',';
  }

  yield `\n${indent}${isList ? ']' : '}'}`;
}

export async function printJson(value: unknown) {
  await print(jsonPieces(value));
  await print('\n');
}

/** Resolves to `code`, which is set first: a reader that closes the pipe ends the program, and must not turn a failure into a pass. */
export async function printVerdict(code: number, printing: () => Promise<void>) {
  process.exitCode = code;
  await printing();
  return code;
}

export const yesFlag = {yes: {help: 'Do not ask before writing to the disk that lost files'}} as const;

let isAsking = false;

async function askToWrite(warning: string) {
  const {createInterface} = await import('node:readline');
  isAsking = true;
  process.stderr.write(`\r\x1B[K${printable(warning)}\nWrite there anyway? [y/N] `);
  const input = createInterface({input: process.stdin});
  const [answer = ''] = await Promise.race([once(input, 'line'), once(input, 'close')]) as string[];
  input.close();
  isAsking = false;
  if (/^y(?:es)?$/i.test(answer.trim())) return;
  throw new DeposeError({code: 'declined', message: 'Nothing was written.', remedy: 'Give --out a place on another disk, such as a USB stick.'});
}

/** Undefined in a script, which goes on and is told afterwards. */
export const confirmation = ({out, yes}: {out?: string; yes: boolean}) =>
  (!yes && process.stdin.isTTY && process.stderr.isTTY && (process.stdout.isTTY || out === '-') ? askToWrite : undefined);

/** Shows one line of progress on standard error while `work` runs, if that is a terminal. `step` stands until the work names its own. */
export async function withProgress<T>(work: (onProgress: (progress: Progress) => void) => Promise<T>, step = 'Working') {
  if (!process.stderr.isTTY || process.env['TERM'] === 'dumb') return work(() => {});
  let latest: Progress = {step, done: 0, total: 0};
  let nextDraw = performance.now() + 300;
  let drawn = false;
  function draw(progress = latest) {
    latest = progress;
    if (isAsking || performance.now() < nextDraw) return;
    nextDraw = performance.now() + 100;
    drawn = true;
    const {done, total} = progress;
    process.stderr.write(`\r\x1B[K${progress.step}${total > 0 ? ` ${Math.min(100, Math.floor(done / total * 100))}%` : '…'}`);
  }

  const timer = setInterval(() => draw(), 100).unref();
  try {
    return await work(draw);
  } finally {
    clearInterval(timer);
    if (drawn) process.stderr.write('\r\x1B[K');
  }
}

/** A line that is false or undefined is left out. */
export type Lines = ReadonlyArray<string | false | undefined>;

export const textOf = (lines: Lines) => lines.filter(line => typeof line === 'string').map(line => `${printable(line).trimEnd()}\n`).join('');

export const printLines = async (lines: Lines) => print(textOf(lines));

/** A command's result as JSON or as lines. When standard output carries a zip, it goes to standard error. */
export async function printResult(result: unknown, lines: Lines, {json, besideZip}: {json: boolean; besideZip?: boolean}) {
  const text = json ? `${jsonText(result, 2)}\n` : textOf(lines);
  if (besideZip) process.stderr.write(text);
  else await print(text);
}
