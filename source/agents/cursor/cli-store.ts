// One database to a chat of the CLI. Its rows are named by their hashes, and a root row lists the messages in order.
import type {Conversation, Database, Item} from '../../sources/containers/container.ts';
import {parseLine} from '../../sources/json-record.ts';
import {quietly} from '../../util/error.ts';
import {fields, nonEmpty, parseObject, textOf} from '../../util/json-values.ts';
import {pathOfUri} from '../usual-places.ts';

const [varint, fixed64, delimited, fixed32] = [0, 1, 2, 5];
const [messageField, workspaceField] = [1, 9];

/** The values of one field of a protobuf message, by https://protobuf.dev/programming-guides/encoding/. None if it is damaged. */
function valuesOf(wanted: number, bytes: Buffer) {
  const values: Buffer[] = [];
  let at = 0;
  function number() {
    let value = 0;
    for (let scale = 1; at < bytes.length; scale *= 128) {
      value += (bytes[at]! & 127) * scale;
      if (bytes[at++]! < 128) return value;
    }

    return Number.NaN;
  }

  const lengths: Record<number, () => number> = {[varint]: () => Math.min(number(), 0), [fixed64]: () => 8, [delimited]: number, [fixed32]: () => 4};
  while (at < bytes.length) {
    const tag = number();
    const length = lengths[tag % 8]?.() ?? Number.NaN;
    if (!(at + length <= bytes.length)) return [];
    if (tag === wanted * 8 + delimited) values.push(bytes.subarray(at, at + length));
    at += length;
  }

  return values;
}

const listIsLost = 'The list of this chat\'s messages is missing or damaged, so they are read in the order of their rows.';

const bytesOf = (value: unknown) => Buffer.from((value ?? '') as Uint8Array);

export const hasMessages = (database: Database) => [...database.rows('select 1 from blobs where length(data) > 0 limit 1')].length > 0;

/** The row `meta` also holds a key, so only the fields that are named here leave it. */
export function conversationsOfCli(database: Database): Conversation[] {
  const [meta] = [...database.rows('select value from meta where key = \'0\'')];
  const {agentId, latestRootBlobId, approvalMode, subagentInfo} = fields(parseObject(Buffer.from(bytesOf(meta?.value).toString(), 'hex').toString()));
  const id = nonEmpty(agentId);
  if (!id || !hasMessages(database)) return [];
  const blob = (name: string) => bytesOf([...database.rows('select data from blobs where id = ?', name)][0]?.data);
  const parent = nonEmpty(fields(subagentInfo).rootParentAgentId ?? fields(subagentInfo).parentAgentId);
  let cwd: string | undefined;

  /** A summary or a rewind takes messages off the list, and leaves their rows. What they ran still ran. */
  function* sections() {
    const root = blob(textOf(latestRootBlobId));
    const listed = valuesOf(messageField, root).map(each => each.toString('hex'));
    cwd = pathOfUri(valuesOf(workspaceField, root)[0]?.toString()) ?? nonEmpty(fields(quietly(() => database.beside.json('meta.json'))).cwd);
    const known = new Set(listed);
    const others = [...database.rows('select id from blobs where cast(substr(data, 1, 8) as text) = \'{"role":\' order by rowid')];
    if (listed.length === 0 && others.length > 0) yield 'no root';
    yield* others.map(row => String(row.id)).filter(each => !known.has(each));
    yield* listed;
  }

  function items(section: string): Item[] {
    const context = {session: parent ?? id, subagent: parent && id, cwd, mode: nonEmpty(approvalMode)};
    if (section === 'no root') return [{...context, gap: listIsLost}];
    const record = parseLine(blob(section).toString());
    return [{...context, ...record ? {record} : {gap: 'A message is missing or is not a JSON object, so it was not read.'}}];
  }

  return [{id, sections, items}];
}
