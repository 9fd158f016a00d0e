import type {Analysis} from '../case/open-case.ts';
import type {Timeline} from '../model/event.ts';
import type {Secret} from '../model/finding.ts';
import {inSlices} from '../runtime/work.ts';
import {maskedForm} from './mask.ts';
import {commonWord} from './names.ts';
import {isNameLike, looksLive} from './plausible.ts';
import {createSearch} from './search.ts';
import {serviceNear} from './services.ts';
import type {Sighting} from './sighting.ts';
import {textsOf} from './texts.ts';

type PlacedSighting = Sighting & {position: number; settingsFile?: string; host?: string; isConfigured?: boolean};

type Row = PlacedSighting & {uses: Set<number>};

const variable = /(?:\$\{?|\benv\.|\benviron(?:\.get\(|\[)\\?["']|\bgetenv\(\\?["'])([A-Za-z_]\w*)/g;

/** The passwords that are also what the case calls a database, a volume, a folder or a source. Masking those would hide the evidence. */
export function valuesThatAreNames({findings, sources, sessions}: Analysis, values: readonly string[]) {
  const words = values.filter(value => isNameLike(value));
  if (words.length === 0) return new Set<string>();
  const targets = findings.flatMap(({matches}) => matches.flatMap(match => match.targets.map(({name}) => name)));
  const names = [...new Set([...targets, ...sources.map(({path}) => path), ...sessions.map(({cwd}) => cwd)])].join('\n');
  return new Set([...createSearch(words)(names).map(({value}) => value), ...words.filter(word => commonWord.test(word))]);
}

/** Adds the calls and typed commands that hold a secret's value, or name the variable that was last seen to hold it. */
async function addUses(timeline: Timeline, rows: Map<string, Row>, sightings: readonly PlacedSighting[], names: ReadonlySet<string>) {
  const search = createSearch([...rows.keys()].filter(value => !names.has(value)));
  const named = new Map<string, Row>();
  const variablesIn = (text: string) => Array.from(named.size > 0 ? text.matchAll(variable) : [], ({0: written, 1: name, index}) =>
    ({row: named.get(name!), start: index, end: index + written.length}));
  const usesIn = (text: string) =>
    [...search(text).map(use => ({...use, row: rows.get(use.value)})), ...variablesIn(text)].filter(({row}) => row !== undefined);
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
    if (usesIn(decoder.decode(timeline.record(position))).length === 0) return;
    for (const text of textsOf(timeline.event(position))) {
      for (const use of usesIn(text)) {
        use.row!.uses.add(position);
        use.row!.service ??= serviceNear(text, use);
      }
    }
  });
}

/** A secret in a file of spilled output was seen by the result that names the file, or failing that by its session. */
function sightingsOf({timeline, gaps, sightings: {inRecords, inOutputFiles, inSettings}}: Analysis): PlacedSighting[] {
  // Settings come before every event.
  return [...inSettings.map(secret => ({...secret, position: -1})), ...inRecords, ...inOutputFiles.flatMap(({session, position: named, ...sighting}) => {
    const position = named ?? gaps.find(gap => timeline.entry(gap.position).session === session)?.position;
    return position === undefined ? [] : [{...sighting, position}];
  })];
}

/** One row to a secret. Those that look live come first, and then the order is that of first appearance. */
export async function listSecrets(analysis: Analysis): Promise<Secret[]> {
  const {timeline} = analysis;
  const sightings = sightingsOf(analysis);
  if (sightings.length === 0) return [];
  const ordered = sightings.toSorted((a, b) => a.position - b.position);
  const rows = new Map<string, Row>();
  for (const sighting of ordered) {
    const row = rows.get(sighting.value) ?? {...sighting, uses: new Set()};
    row.name ??= sighting.name;
    row.service ??= sighting.service;
    rows.set(row.value, row);
  }

  await addUses(timeline, rows, ordered, valuesThatAreNames(analysis, [...rows.keys()]));
  // A key that the agent is configured with is where it belongs, until a command holds it.
  const exposed = [...rows.values()].filter(({isConfigured, uses}) => !isConfigured || uses.size > 0);
  exposed.sort((a, b) => Number(looksLive(b)) - Number(looksLive(a)));
  return exposed.map(({kind, value, name, service, position, settingsFile, host, uses}) => ({
    kind,
    masked: maskedForm(value),
    value,
    name,
    service,
    ...settingsFile ? {settingsFile, hosts: host ? [host] : []} : {firstSeen: timeline.idAt(position)},
    usedIn: [...uses].filter(use => use > position).map(use => timeline.idAt(use)),
  }));
}
