import type {Dialect, Reading} from '../model/fact.ts';
import type {Format} from '../model/source.ts';

/** A record's bytes within a block, without its line ending, and how many lines of the block come before it. */
export type Span = {start: number; end: number; line: number};

/** A transcript is an agent's own account of one session. `prompts` is what was typed into an agent, and `history` into a shell. */
export type Role = 'transcript' | 'prompts' | 'history' | 'reflog' | 'capture' | 'receipts';

/**
 * A reader opens nothing, reads no clock and keeps no state between records,
 * so any record can be read on any thread, and read again when it is shown.
 */
export type Reader = {
  format: Format;
  /** The format's name for people. */
  title: string;
  agent: string;
  role: Role;
  /** Whether a file that starts with these lines is of this format. The last one may be cut short. */
  recognises(lines: readonly string[]): boolean;
  /** For a format so like another that it could be read as that: text that its files hold. Such a file is tried first, wherever it lies. */
  signature?: RegExp;
  /** For a format that `recognises` may only guess at: whether these lines leave no doubt. */
  isCertain?(lines: readonly string[]): boolean;
  /** For a format whose records can span lines. Without it, every line that is not blank is a record. */
  framing?: {
    /** The offset just after the last record that is certainly complete, or 0. */
    lastBoundary(bytes: Buffer): number;
    /** The records of a block that starts and ends at a boundary. */
    spans(bytes: Buffer): Iterable<Span>;
  };
  /** Never empty: a record is events, context, bookkeeping or a gap. */
  read(record: Buffer): Reading[];

  /** Its ids mean something only within one file. */
  hasLocalIds?: true;
  /** A file without a single event is usual, and so is no gap. */
  mayHoldNoEvents?: true;
  /** The paths of a record that names no folder start from where the session began. */
  keepsFirstFolder?: true;
  /** A poll is answered with the state of the process, not of the poll. */
  pollsReportProcess?: true;
  /** A record without a time has its file's. */
  isDatedByFile?: true;
  /** The shell of a session in a Windows folder, unless a record names another. */
  windowsDialect?: Dialect;
};

/** Gives a reading the fields that it lacks. That is done in place, since to copy each costs more than to parse its record. */
export function fillIn<Own extends Reading>(reading: Own, defaults: Partial<Own>) {
  for (const name in defaults) if (defaults[name] !== undefined && !(name in reading)) reading[name] = defaults[name];
  return reading;
}

export const lineFeed = 10;
const isSpace = (byte: number | undefined) => byte === 32 || byte === 9 || byte === 13;
export const startsWithByteOrderMark = (bytes: Buffer, at: number) => bytes[at] === 0xEF && bytes[at + 1] === 0xBB && bytes[at + 2] === 0xBF;

export function countLineBreaks(bytes: Buffer) {
  let count = 0;
  for (let at = bytes.indexOf(lineFeed); at >= 0; at = bytes.indexOf(lineFeed, at + 1)) count++;
  return count;
}

/** A crash leaves runs of NUL where the disk never got the data, so NUL ends a record as a line break does. */
function lineSpans(bytes: Buffer) {
  const spans: Span[] = [];
  let nul = bytes.indexOf(0);
  let lineEnd = -1;
  for (let start = 0, line = 0; start < bytes.length;) {
    if (lineEnd < start) lineEnd = (bytes.indexOf(lineFeed, start) + 1 || bytes.length + 1) - 1;
    const stop = nul >= 0 && nul < lineEnd ? nul : lineEnd;
    let end = stop;
    // Files that were joined together can have a mark at the start of any line.
    if (startsWithByteOrderMark(bytes, start)) start += 3;
    while (end > start && isSpace(bytes[end - 1])) end--;
    if (end > start) spans.push({start, end: bytes[stop - 1] === 13 ? stop - 1 : stop, line});
    start = stop + 1;
    if (stop === lineEnd) {
      line++;
    } else {
      while (bytes[start] === 0) start++;
      nul = bytes.indexOf(0, start);
    }
  }

  return spans;
}

export const recordsOf = ({framing}: Reader, bytes: Buffer): Iterable<Span> => framing?.spans(bytes) ?? lineSpans(bytes);

/** The offset just after the last whole record, or 0. */
export const lastBoundary = (reader: Reader | undefined, bytes: Buffer) =>
  reader?.framing?.lastBoundary(bytes) ?? (bytes.lastIndexOf(lineFeed) + 1 || bytes.lastIndexOf(0) + 1 || (reader ? 0 : bytes.length));

/** The first lines of a file, for telling its format. */
export const leadingLines = (head: Buffer) => lineSpans(head).slice(0, 200).map(({start, end}) => head.toString('utf8', start, end));
