// Controls, and characters that hide text or change its direction.
import {day, hour, minute} from './time.ts';

const unsafe =
  /[\0-\x1F\x7F-\x9F\u00AD\u061C\u180E\u200B\u200E\u200F\u2028-\u202E\u2060-\u206F\uFEFF\uFFF9-\uFFFB\u{E0000}-\u{E007F}\p{Surrogate}]/gu;
const shortEscapes: Record<string, string> = {'\n': '\\n', '\r': '\\r', '\t': ' '};

function visible(character: string) {
  const code = character.codePointAt(0)!;
  return shortEscapes[character] ?? (code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u{${code.toString(16)}}`);
}

/** Evidence as one line that a terminal shows and does not obey. */
export const printable = (text: string) => text.replace(unsafe, visible);

/** The same, keeping the text's own lines. */
export const printableLines = (text: string) => text.split(/\r?\n/).map(line => printable(line.replaceAll('\t', '    ')));

/** Mask before clipping: half a secret is no longer recognised. */
export const clip = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…` : text;

// Not toLocaleString: its first call loads locale data, which costs more than a small triage.
export const withCommas = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, one: string, many = `${one}s`) => `${withCommas(count)} ${count === 1 ? one : many}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function byteSize(bytes: number) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${' kMGT'[power]}B`;
}

const timeUnits = [['day', day], ['hour', hour], ['minute', minute]] as const;

/** In the largest unit of which there are two. */
export function durationWords(milliseconds: number, round: (count: number) => number) {
  const [unit, length] = timeUnits.find(([, each]) => milliseconds >= 2 * each) ?? ['second', 1000];
  return counted(round(milliseconds / length), unit);
}

const padded = (value: number, digits: number) => String(Math.floor(value)).padStart(digits, '0');
let lastDay = {start: Number.NaN, text: ''};

/** As `toISOString`, which is slow enough to matter when it is called for every event. */
export function isoTime(time: number | undefined) {
  if (time === undefined) return null;
  const start = Math.floor(time / day) * day;
  if (start !== lastDay.start) lastDay = {start, text: new Date(start).toISOString().slice(0, -13)};
  const rest = time - start;
  const clock = `${padded(rest / hour, 2)}:${padded(rest / minute % 60, 2)}:${padded(rest / 1000 % 60, 2)}`;
  return `${lastDay.text}${clock}.${padded(rest % 1000, 3)}Z`;
}

/** One word that a POSIX shell takes literally. */
export const shellWord = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`);

/** The source of a regular expression that matches this text literally. */
export const asPattern = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`);

/** For a program whose options are known to take no values. */
export const withoutOptions = (args: readonly string[]) => args.filter(word => !word.startsWith('-'));

const mostRuns = 4;
export const longestRun = 200;

/** A record that holds a text holds each run of characters that no format escapes and no reader adds. These are the longest few. */
export const plainRuns = (text: string) => (text.match(/[\w.:;[\]{}@#%+*?~^|-]+/g) ?? [])
  .sort((a, b) => b.length - a.length).slice(0, mostRuns).map(run => run.slice(0, longestRun));
