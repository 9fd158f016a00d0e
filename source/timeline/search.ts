// Rules events out by their records' bytes, which costs far less than parsing them.
import type {Case} from '../case/case.ts';
import type {Attachments, Entry, Event} from '../model/event.ts';
import type {Match} from '../model/finding.ts';
import {inSlices, type Work} from '../runtime/work.ts';
import {oncePerKey} from '../util/once.ts';
import {asPattern, longestRun, plainRuns} from '../util/text.ts';
import {kindCode} from './index/scanned-block.ts';
import type {IndexedTimeline} from './indexed-timeline.ts';
import {parseQuery, type Subject} from './query.ts';

const windowBytes = 2 ** 16;

export const inAnyCase = (text: string) => new RegExp(asPattern(text), 'i');

/** Returns a test of whether an event may hold a text, in any case. It reads a window at a time: a line of history is too short to pay. */
function createSieve(timeline: IndexedTimeline, text: string) {
  const patterns = plainRuns(text).map(run => inAnyCase(run));
  const {rows, order: {rowAt}} = timeline;
  const {offset, length, kind} = rows.table.columns;
  const verdicts = rows.sources.map((): boolean[] => []);

  function windowHolds(source: number, window: number) {
    return verdicts[source]![window]
      ??= patterns[0]!.test(timeline.index.access.bytes(source, window * windowBytes, windowBytes + longestRun).toString('latin1'));
  }

  function liesNearRun(row: number) {
    const {source} = rows.contextOf(row);
    const end = offset[row]! + length[row]!;
    for (let window = Math.floor(offset[row]! / windowBytes); window * windowBytes < end; window++) {
      if (windowHolds(source, window)) return true;
    }

    return false;
  }

  return (position: number) => {
    const row = rowAt[position]!;
    // A gap's words are ours, and a spilled output is in another file.
    if (patterns.length === 0 || kind[row] === kindCode.gap || (kind[row] === kindCode.result && timeline.isSpilled(position))) return true;
    if (!liesNearRun(row)) return false;
    const record = timeline.currentBytes(position)!.toString('latin1');
    return patterns.every(pattern => pattern.test(record));
  };
}

function* stringsIn(value: unknown): Iterable<string> {
  for (const pending = [value]; pending.length > 0;) {
    const next = pending.pop();
    if (typeof next === 'string') yield next;
    else if (typeof next === 'object' && next !== null) for (const member of Object.values(next)) pending.push(member);
  }
}

/** What an event holds besides its text: a call's input, and the files, diffs and structured data of other records. */
const partsOf = (event: Event) => [
  (event.kind === 'call' || event.kind === 'capture') && [event.tool, event.input],
  event.kind === 'notice' && event.echoes?.input,
  'files' in event && event.files,
  'detail' in event && event.detail,
];

/** All that a search looks in. */
export const searchedTexts = (event: Event, attachments: Pick<Attachments, 'fullOutput'>) =>
  [event.kind === 'result' ? attachments.fullOutput(event) : event.text, ...stringsIn(partsOf(event).reverse())];

export function createSearch(timeline: IndexedTimeline, attachments: Attachments, matchesAt: (position: number) => readonly Match[]) {
  function finder(text: string) {
    const wanted = inAnyCase(text);
    const mayHold = createSieve(timeline, text);
    return (position: number) => mayHold(position) && searchedTexts(timeline.event(position), attachments).some(each => wanted.test(each));
  }

  function naming(text: string) {
    const named = new Set([...timeline.paths()].filter(path => path.toLowerCase().includes(text)).flatMap(path => timeline.touching(path)));
    return (position: number) =>
      named.has(position) || matchesAt(position).some(({targets}) => targets.some(({name}) => name.toLowerCase().includes(text)));
  }

  const search: Case['search'] = async (text, {among, start, step}, work = {}) => {
    const holds = finder(text);
    const first = (start % among.length) + 2 * among.length;
    const indexAt = (distance: number) => (first + distance * step) % among.length;
    const distance = await inSlices(among.length, 'Searching', work, each => holds(among[indexAt(each)]!));
    return distance === undefined ? undefined : indexAt(distance);
  };

  async function filter(among: Uint32Array, query: string, work: Work = {}) {
    const fits = parseQuery(query);
    const [holds, names] = [oncePerKey(finder), oncePerKey(naming)];
    const kept: number[] = [];
    let position = 0;
    let entry: Entry | undefined;
    const subject: Subject = {
      entry: () => (entry ??= timeline.entry(position)),
      rules: () => matchesAt(position).map(({rule}) => rule),
      namesPath: text => names(text)(position),
      holds: text => holds(text)(position),
    };
    await inSlices(among.length, 'Filtering', work, index => {
      [position, entry] = [among[index]!, undefined];
      if (fits(subject)) kept.push(position);
    });
    return Uint32Array.from(kept);
  }

  return {search, filter};
}
