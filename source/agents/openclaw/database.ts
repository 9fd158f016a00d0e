// One of pi's entries to a row. The same database holds logins, which SQLite is not allowed to read.
import {createDecompressor, readingLimit} from '../../bundle/format/zstd.ts';
import type {Conversation, Database, Item} from '../../sources/containers/container.ts';
import {parseLine} from '../../sources/json-record.ts';
import {causeOf} from '../../util/error.ts';
import {integer, nonEmpty, string, type Fields} from '../../util/json-values.ts';
import {topmost} from '../usual-messages.ts';

export const tables = {
  tables: ['transcript_events'],
  optionalTables: ['session_windows', 'session_transcript_archives', 'session_transcript_cold_archives'],
};

function unpacked(blob: unknown) {
  const decompress = createDecompressor(readingLimit(0));
  return Buffer.concat([...decompress(blob as Uint8Array), ...decompress(new Uint8Array(), true)]).toString();
}

function recordOf(read: () => string) {
  try {
    const record = parseLine(read());
    return record ? {record} : {gap: 'An entry is not a JSON object, so it was not read.'};
  } catch (error) {
    return {gap: `An entry was not read, because ${causeOf(error)}.`};
  }
}

/** A subagent is known by its key. Its parent is the last session under the key that spawned it. */
function placesOf(sessions: Fields[]) {
  const byId = new Map(sessions.map(each => [each.session_id, each]));
  const parentOf = ({spawned_by: key, created_at: time}: Fields) =>
    (key ? sessions.findLast(each => each.session_key === key && Number(each.created_at) <= Number(time)) : undefined);
  return (id: string) => {
    const own = byId.get(id) ?? {session_id: id};
    return {session: String(topmost(own, parentOf).session_id), subagent: own.spawned_by ? nonEmpty(own.session_key) : undefined};
  };
}

export function* conversations(database: Database): Iterable<Conversation> {
  const all = (table: string, columns: string, order: string) =>
    (database.tables.has(table) ? [...database.rows(`select ${columns} from ${table} order by ${order}`)] : []);
  const sessions = all('session_windows', '*', 'created_at');
  const placeOf = placesOf(sessions);
  const ages = new Map(sessions.map(each => [each.session_id, Number(each.updated_at)]));
  const ids = all('transcript_events', 'distinct session_id', 'session_id').map(row => String(row.session_id));

  for (const id of ids.sort((a, b) => (ages.get(b) ?? 0) - (ages.get(a) ?? 0))) {
    const place = placeOf(id);
    yield {
      id,
      * sections() {
        for (const {seq} of database.rows('select seq from transcript_events where session_id = ? order by seq', id)) yield String(seq);
      },
      * items(seq): Iterable<Item> {
        for (const row of database.rows('select * from transcript_events where session_id = ? and seq = ?', id, Number(seq))) {
          yield {id: integer(row.seq), ...place, ...recordOf(() => string(row.event_json) ?? unpacked(row.event_zstd))};
        }
      },
    };
  }

  // What was deleted or reset is kept as one blob of lines.
  for (const archive of all('session_transcript_archives', 'session_id, generation', 'created_at desc')) {
    const [id, generation] = [String(archive.session_id), String(archive.generation)];
    yield {
      id: `${id}.${generation}`,
      * items() {
        const sql = 'select encoding, archive_blob as blob from session_transcript_archives where session_id = ? and generation = ?';
        for (const {encoding, blob} of database.rows(sql, id, generation)) {
          const text = encoding === 'zstd' ? unpacked(blob) : Buffer.from(blob as Uint8Array).toString();
          for (const line of text.split('\n').filter(Boolean)) yield {...placeOf(id), ...recordOf(() => line)};
        }
      },
    };
  }

  for (const {session_id: id, archive_name: name} of all('session_transcript_cold_archives', 'session_id, archive_name', 'session_id')) {
    const gap = `The session was moved to cold storage as ${String(name)}, which this version does not read.`;
    yield {id: `${String(id)}.cold`, items: () => [{...placeOf(String(id)), gap}]};
  }
}
