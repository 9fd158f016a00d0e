import type {GapFact, Reading} from '../model/fact.ts';
import {holdsTooManyValues, mostValues} from '../util/json-scan.ts';
import {isFields, parseJson, type Fields} from '../util/json-values.ts';
import {withCommas} from '../util/text.ts';

/** How the name of such a log ends. */
export const jsonLines = /\.jsonl(?:\.zst|\.gz)?$/;

/** What a format makes of one JSON object. An empty list counts as an oddly shaped record. */
type Interpret = (record: Fields) => Reading[];

// No gap quotes its line: half a secret is no longer recognised, so it could not be masked.

export const oddShape = (what: string, time?: number): GapFact =>
  ({kind: 'gap', reason: 'jsonl_line_unparseable', time, text: `${what} does not have the expected shape, so it was not read.`});

export function unknownType(type: unknown, time?: number): GapFact {
  const name = typeof type === 'string' && /^[\w./:-]{1,80}$/.test(type) ? type : '(unnamed)';
  return {kind: 'gap', reason: 'unknown_jsonl_line_type', time, identity: name, text: `Records of the unknown type ${name} were not read.`};
}

const unparseable = (text: string): GapFact => ({kind: 'gap', reason: 'jsonl_line_unparseable', text});

// Far less than any thread's stack can hold, so that a record reads the same on each.
const deepest = 1000;

function cutTooDeep(container: Fields, depth: number) {
  for (const key in container) {
    const value = container[key];
    if (typeof value !== 'object' || value === null) continue;
    if (depth < deepest) cutTooDeep(value as Fields, depth + 1);
    else container[key] = `[nested deeper than ${deepest} levels]`;
  }
}

/** Any JSON value, with a note in place of what is nested too deep. */
export function parseValue(text: string) {
  const value = parseJson(text);
  // To be too deep it needs two brackets for each level.
  if (typeof value === 'object' && value !== null && text.length > 2 * deepest) cutTooDeep(value as Fields, 1);
  return value;
}

export function parseLine(text: string) {
  // A failed parse costs far more than this look.
  const record = text.trimEnd().endsWith('}') ? parseValue(text) : undefined;
  return isFields(record) ? record : undefined;
}

/** A reader's `read`, for a format of one JSON object to a line. It never throws and never returns nothing. */
export const jsonRecords = (interpret: Interpret) => (bytes: Buffer): Reading[] => {
  const line = bytes.toString();
  const record = parseLine(line);
  if (record) return interpretSafely(record, interpret);
  return holdsTooManyValues(line)
    ? [{kind: 'gap', reason: 'record_too_large', text: `A line holds more than ${withCommas(mostValues)} values, so it was not read.`}]
    : salvage(line, interpret);
};

function interpretSafely(record: Fields, interpret: Interpret) {
  try {
    const readings = interpret(record);
    return readings.length > 0 ? readings : [oddShape('A record')];
  } catch {
    // A field of a shape that no reader foresaw.
    return [oddShape('A record')];
  }
}

/** After a crash the next record is appended to the torn one, so whole records are looked for from the line's end. */
function salvage(line: string, interpret: Interpret): Reading[] {
  const found: Reading[][] = [];
  let end = skipPadding(line, line.length);
  while (line[end - 1] === '}') {
    const start = openingBrace(line, end);
    const record = start < 0 ? undefined : parseLine(line.slice(start, end));
    const readings = record ? interpretSafely(record, interpret) : [];
    // An object that means nothing by itself is an inner part of the torn record.
    if (readings.every(({kind}) => kind === 'gap')) break;
    found.push(readings);
    end = skipPadding(line, start);
  }

  if (found.length === 0) return [unparseable('A line is not a JSON object, so it was not read.')];
  if (end > 0) found.push([unparseable('The start of a line is not a whole JSON object, so only its end was read.')]);
  return found.reverse().flat();
}

function skipPadding(line: string, end: number) {
  while (end > 0 && (line[end - 1]! <= ' ' || line[end - 1] === '\uFEFF' || line[end - 1] === ',')) end--;
  return end;
}

/** Where the object that closes just before `end` opens, or -1. */
function openingBrace(line: string, end: number) {
  let depth = 0;
  let inString = false;
  for (let index = end - 1; index >= 0; index--) {
    const character = line[index];
    if (character === '"') {
      let before = index;
      while (line[before - 1] === '\\') before--;
      if ((index - before) % 2 === 0) inString = !inString;
    } else if (!inString && character === '}') {
      depth++;
    } else if (!inString && character === '{' && --depth === 0) {
      return index;
    }
  }

  return -1;
}

// One reader after another is asked about the same lines.
const leadingRecords = new WeakMap<readonly string[], Array<Fields | undefined>>();

/**
 * A reader's `recognises`: whether any line is a record of the format.
 * A line that is cut short or torn is judged by `opening`, which matches how such a record starts.
 */
export const anyRecord = (belongs: (record: Fields) => boolean, opening?: RegExp) => (lines: readonly string[]) => {
  const records = leadingRecords.get(lines) ?? lines.map(line => (line.trimStart().startsWith('{') ? parseLine(line) : undefined));
  leadingRecords.set(lines, records);
  return records.some((record, index) => (record ? belongs(record) : opening?.test(lines[index]!)));
};
