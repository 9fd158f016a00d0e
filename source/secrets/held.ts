// Which records hold a secret that is already known. A value may show itself to be one in a single record and stand bare in any other.
import type {Attachments} from '../model/event.ts';
import type {Secret} from '../model/finding.ts';
import type {Format} from '../model/source.ts';
import {inSlices} from '../runtime/work.ts';
import type {Collection, KnownSecret} from '../sources/collection.ts';
import {unmetafy} from '../sources/shell-history/zsh.ts';
import type {IndexedTimeline} from '../timeline/indexed-timeline.ts';
import {scannedSecrets} from '../timeline/scan/first-pass.ts';
import {once, oncePerKey} from '../util/once.ts';
import {answeredSecret} from './answers.ts';
import {findSecrets} from './find.ts';
import {createMasker} from './mask.ts';
import {isNameLike, standsOut} from './plausible.ts';
import {createHeadSearch, createSearch, type Occurrence} from './search.ts';
import {type Span, uncoloured, withoutJsonEscapes} from './sighting.ts';

type Records = {timeline: IndexedTimeline; attachments: Attachments};

/** A place in a record's text, once its JSON escapes have been undone `unescaped` times. */
export type RecordSpan = Span & {unescaped: number};

export const mostUnescaped = 2;
const surroundings = 160;

/** Bundles store spans of this text, so it must stay as it is. */
export function recordText(bytes: Uint8Array, format: Format, unescaped = 0): string {
  if (unescaped > 0) return withoutJsonEscapes(recordText(bytes, format, unescaped - 1));
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return (format === 'zsh-history' ? unmetafy(buffer) : buffer).toString();
}

/** Finds each form in which a text holds one of the secrets, or the start of one. */
export function createFinder<Known extends KnownSecret>(secrets: readonly Known[]) {
  const byForm = new Map(secrets.flatMap(secret => secret.forms.map(form => [form, secret] as const)));
  const [search, searchHeads] = [createSearch([...byForm.keys()]), createHeadSearch([...byForm.keys()])];
  const valueOf = oncePerKey((head: string) => [...byForm.keys()].find(form => createHeadSearch([form])(`${head}…`).length > 0)!);
  const headsIn = (text: string) => searchHeads(text).map(({start, end}) => ({start, end, value: valueOf(text.slice(start, end))}));
  const masker = once(() => createMasker([...byForm.keys()]));

  /** A password that is a plain word is not held by a text that only uses the word. */
  function isMaskedAt(text: string, {start, end, value}: Occurrence) {
    if (!isNameLike(value)) return true;
    const [form, around] = [text.slice(start, end), text.slice(Math.max(0, start - surroundings), end + surroundings)];
    return masker().mask(around).split(form).length < around.split(form).length;
  }

  return (record: string) => {
    const found: Array<RecordSpan & {secret: Known; form: string}> = [];
    for (let text = record, unescaped = 0; ; text = withoutJsonEscapes(text), unescaped++) {
      const {plain, original} = uncoloured(text);
      for (const hit of [...search(plain), ...headsIn(plain)].filter(each => isMaskedAt(plain, each))) {
        found.push({secret: byForm.get(hit.value)!, form: plain.slice(hit.start, hit.end), unescaped, ...original(hit)});
      }

      // The search itself sees through the usual escapes.
      if (unescaped === mostUnescaped || !(found.length > 0 ? /\\/ : /\\[u/]/).test(text)) return found;
    }
  };
}

/** Calls `onHeld` for each event that holds one of the secrets, in order, until it returns true. */
async function eachHolder<Known extends KnownSecret>(
  {timeline, attachments}: Records, positions: Uint32Array, secrets: readonly Known[], onHeld: (secret: Known, position: number) => unknown,
) {
  const find = createFinder(secrets);
  await inSlices(secrets.length > 0 ? positions.length : 0, 'Looking for secrets', {}, index => {
    const position = positions[index]!;
    const record = timeline.record(position);
    if (!record) return false;
    const spilled = timeline.isSpilled(position) ? timeline.event(position) : undefined;
    const output = spilled?.kind === 'result' ? attachments.fullOutput(spilled) : '';
    const text = recordText(record, timeline.entry(position).origin!.source.format);
    return [...find(text), ...find(output)].some(({secret}) => onHeld(secret, position) === true);
  });
}

/** Every secret of a case: those that its records show to be one, those of its settings, and those that its bundles inherited. */
export async function gatherSecrets(records: Records, {bundles, settings, configuredKeys}: Collection) {
  const {timeline} = records;
  const {inRecords, inOutputFiles, loneValues} = scannedSecrets(timeline);
  for (const {position, value} of loneValues) {
    const secret = answeredSecret(timeline, position, value);
    if (secret) inRecords.push({...secret, position});
  }

  const own = new Map<string, KnownSecret>([...inRecords, ...inOutputFiles].map(({kind, value}) => [value, {kind, forms: [value]}]));
  const inSettings = [
    ...settings.flatMap(({path, host, entries}) =>
      entries.flatMap(({value}) => findSecrets(value)).map(secret => ({...secret, settingsFile: path, host}))),
    ...configuredKeys.filter(({value}) => standsOut(value, {strength: 'strong'})).map(key => ({...key, kind: 'secret', isConfigured: true})),
  ].filter(({value}) => !own.has(value));
  // A narrowed bundle may leave the settings out, so it remembers these as it does those of a wider case.
  for (const {kind, value} of inSettings) own.set(value, {kind, forms: [value], inherited: true});

  const offered = bundles.flatMap(({secrets = []}) => secrets);
  const search = createSearch(offered.length > 0 ? [...own.keys()] : []);
  const taken = new Set(own.keys());
  const isNew = (form: string) => !taken.has(form) && !search(form).some(({start, end}) => end - start === form.length);
  const inherited = offered.flatMap(({kind, forms: all}): KnownSecret[] => {
    const forms = all.filter(form => isNew(form));
    for (const form of forms) taken.add(form);
    return forms.length > 0 ? [{kind, forms, inherited: true}] : [];
  });

  const unseen = new Set(inherited);
  const everything = new Uint32Array(inherited.length > 0 ? timeline.length : 0).map((_, position) => position);
  await eachHolder(records, everything, inherited, (secret, position) => {
    if (unseen.delete(secret)) inRecords.push({kind: secret.kind, value: secret.forms[0]!, position});
    return unseen.size === 0;
  });
  return {knownSecrets: [...own.values(), ...inherited], sightings: {inRecords, inOutputFiles, inSettings}};
}

/** The secrets that the settings hold, or that the events in scope hold or use, each with the hosts of those events. */
export async function secretsWithin(records: Records, shown: Uint32Array, all: readonly Secret[], isInScope: (id: string) => boolean) {
  const {timeline} = records;
  const hostAt = (position: number) => timeline.entry(position).host;
  const rows = all.map(secret => ({
    secret, kind: secret.kind, forms: [secret.value],
    hosts: new Set([
      ...secret.hosts ?? [],
      ...[secret.firstSeen ?? [], secret.usedIn].flat().filter(id => isInScope(id)).map(id => hostAt(timeline.positionOf(id)!)),
    ]),
  }));
  const hostCount = new Set(timeline.sources.map(({host}) => host)).size;
  await eachHolder(records, shown, rows.filter(({secret, hosts}) => secret.firstSeen && hosts.size < hostCount), ({hosts}, position) => hosts.add(hostAt(position)));
  return rows.filter(({secret, hosts}) => hosts.size > 0 || secret.settingsFile)
    .map(({secret, hosts}): Secret => ({...secret, hosts: [...hosts].filter(host => host !== undefined).sort()}));
}
