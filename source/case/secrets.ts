import {type Spotted, textsOf} from '../detect/secrets/find.ts';
import {createSearch} from '../detect/secrets/known.ts';
import {maskedForm} from '../detect/secrets/mask.ts';
import type {Timeline} from '../evidence/event.ts';
import type {Secret} from '../evidence/finding.ts';
import {baseName} from '../evidence/paths.ts';
import type {Analysis} from './analyse.ts';
import {inSlices} from './slices.ts';

type Sighting = Spotted & {position: number};

type Row = Sighting & {uses: Set<number>};

const variable = /(?:\$\{?|\benv\.|\benviron(?:\.get\(|\[)\\?["']|\bgetenv\(\\?["'])([A-Za-z_]\w*)/g;

/** Adds the calls and typed commands that hold a secret's value, or name the variable that was last seen to hold it. */
async function addUses(timeline: Timeline, rows: Map<string, Row>, sightings: readonly Sighting[]) {
  const search = createSearch([...rows.keys()]);
  const named = new Map<string, Row>();
  const variablesIn = (text: string) => (named.size > 0 ? Array.from(text.matchAll(variable), ([, name]) => named.get(name!)) : []);
  const usedBy = (text: string) =>
    [...search(text).map(({value}) => rows.get(value)), ...variablesIn(text)].filter(row => row !== undefined);
  const decoder = new TextDecoder();
  let next = 0;

  const commands = timeline.ofKind('call', 'shell');
  await inSlices(commands.length, 'Looking for uses of secrets', {}, index => {
    const position = commands[index]!;
    if (position <= sightings[0]!.position) return;
    for (; next < sightings.length && sightings[next]!.position <= position; next++) {
      const {name, value, position: seenAt} = sightings[next]!;
      if (name) named.set(name, rows.get(value)!);
      if (seenAt === position) rows.get(value)!.uses.add(position);
    }

    // The raw record rules out nearly every call without being parsed.
    if (usedBy(decoder.decode(timeline.record(position))).length === 0) return;
    for (const text of textsOf(timeline.event(position))) for (const row of usedBy(text)) row.uses.add(position);
  });
}

/** A secret in a file of spilled output was seen by the result that names the file, or failing that by its session. */
function sightingsOf({timeline, sources, gaps}: Analysis): Sighting[] {
  const {marks, attachedSightings} = timeline.rows;
  const results = new Map(marks['output-file'].map(({row, path}) => [baseName(path), timeline.positionOfRow(row)]));
  const attached = attachedSightings.flatMap(({source, sighting}) => {
    const {path, session} = sources[source]!;
    const position = results.get(baseName(path)) ?? gaps.find(gap => timeline.entry(gap.position).session === session)?.position;
    return position === undefined ? [] : [{...sighting, position}];
  });
  return [...marks.secret.map(({row, sighting}) => ({...sighting, position: timeline.positionOfRow(row)})), ...attached];
}

/** One row to a secret, in the order of their first appearance. */
export async function listSecrets(analysis: Analysis): Promise<Secret[]> {
  const {timeline} = analysis;
  const sightings = sightingsOf(analysis);
  if (sightings.length === 0) return [];
  const ordered = sightings.toSorted((a, b) => a.position - b.position);
  const rows = new Map<string, Row>();
  for (const sighting of ordered) {
    const row = rows.get(sighting.value) ?? {...sighting, uses: new Set()};
    row.name ??= sighting.name;
    rows.set(row.value, row);
  }

  await addUses(timeline, rows, ordered);
  return Array.from(rows.values(), ({kind, value, name, position, uses}) => ({
    kind,
    masked: maskedForm(value),
    value,
    name,
    firstSeen: timeline.idAt(position),
    usedIn: [...uses].filter(use => use > position).map(use => timeline.idAt(use)),
  }));
}
