// An extract is JSON Lines: a header that names the conversation, and then one item to a line.
import {crc32} from 'node:zlib';
import {dialects, type Context, type Reading} from '../../model/fact.ts';
import type {Format} from '../../model/source.ts';
import {fields, integer, nonEmpty, string, type Fields} from '../../util/json-values.ts';
import {resolvePath} from '../../util/paths.ts';
import {anyRecord, jsonRecords} from '../json-record.ts';
import {fillIn, type Reader} from '../reader.ts';
import type {Item} from './container.ts';

/** Its checksum is in every event id, so it holds no version, path or time. */
export const headerLine = (format: Format, conversation: string) => `${JSON.stringify({extract: format, conversation})}\n`;

export const itemLine = (item: Item) => `${JSON.stringify(item)}\n`;

const ordinals = 2 ** 30 - 1;

function ordinalOf(id: unknown) {
  const number = typeof id === 'string' ? crc32(id) : integer(id);
  return number === undefined ? undefined : (Math.abs(number) % ordinals) + 1;
}

const contextOf = (line: Fields): Context => ({
  session: nonEmpty(line.session),
  subagent: nonEmpty(line.subagent),
  cwd: nonEmpty(line.cwd),
  mode: nonEmpty(line.mode),
  dialect: dialects.find(dialect => dialect === line.dialect),
});

type ExtractReader = Omit<Reader, 'recognises' | 'read' | 'role' | 'framing'> & {
  /** What an item's record comes to. Each fact is given the item's context, where it has none of its own. */
  read(record: Fields, context: Context): Reading[];
};

export function extractReader({read, ...about}: ExtractReader): Reader {
  function readLine(line: Fields): Reading[] {
    if ('extract' in line) return [{kind: 'bookkeeping', opensSource: true}];
    const [context, gap, ordinal] = [contextOf(line), string(line.gap), ordinalOf(line.id)];
    const readings: Reading[] = gap ? [{kind: 'gap', reason: 'source_unreadable', text: gap}] : read(fields(line.record), context);
    for (const reading of readings) {
      if (reading.kind === 'bookkeeping') continue;
      // A call may name its folder from the session's.
      if (reading.cwd !== undefined && context.cwd !== undefined) reading.cwd = resolvePath(reading.cwd, context);
      fillIn(reading, context);
      if (reading.kind !== 'context') reading.ordinal ??= ordinal;
    }

    return readings;
  }

  return {...about, role: 'transcript', recognises: anyRecord(({extract}) => extract === about.format), read: jsonRecords(readLine)};
}
