import {setImmediate as yieldToEvents} from 'node:timers/promises';
import type {Attachments, Event} from '../evidence/event.ts';
import type {Match} from '../evidence/finding.ts';
import {oncePerKey} from '../evidence/once.ts';
import type {IndexedTimeline} from '../timeline/indexed-timeline.ts';
import {parseQuery} from '../timeline/query.ts';
import type {Case, Work} from './case.ts';

const sliceMilliseconds = 12;
const literal = (text: string) => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`), 'i');

function* stringsIn(value: unknown): Iterable<string> {
  for (const pending = [value]; pending.length > 0;) {
    const next = pending.pop();
    if (typeof next === 'string') yield next;
    else if (typeof next === 'object' && next !== null) for (const member of Object.values(next)) pending.push(member);
  }
}

/** Calls `visit` with each index until it says to stop, leaving the thread free for keys and signals now and then. */
async function inSlices(total: number, step: string, {signal, onProgress}: Work, visit: (index: number) => boolean) {
  let pauseAt = performance.now() + sliceMilliseconds;
  for (let index = 0; index < total; index++) {
    if (visit(index)) return index;
    if (index % 32 !== 0 || performance.now() < pauseAt) continue;
    onProgress?.({step, done: index, total});
    await yieldToEvents();
    signal?.throwIfAborted();
    pauseAt = performance.now() + sliceMilliseconds;
  }

  return undefined;
}

/** Rules most events out unparsed: a record that holds a text holds its longest run of characters that no format escapes. */
export function prefilter(timeline: IndexedTimeline, text: string) {
  const [run = ''] = (text.match(/[\w.,:;()[\]{}@#%+*?~^|-]+/g) ?? []).sort((a, b) => b.length - a.length);
  const inRecord = literal(run.slice(0, 200));
  return (position: number) => {
    const bytes = timeline.currentBytes(position);
    return !bytes || timeline.isSpilled(position) || inRecord.test(bytes.toString('latin1'));
  };
}

export function createSearch(timeline: IndexedTimeline, attachments: Attachments, matchesAt: (position: number) => readonly Match[]) {
  const textsOf = (event: Event) => [
    event.kind === 'result' ? attachments.fullOutput(event) : event.text,
    ...stringsIn(event.kind === 'call' || event.kind === 'capture' ? [event.tool, event.input] : []),
  ];

  function finder(text: string) {
    const wanted = literal(text);
    const mayHold = prefilter(timeline, text);
    return (position: number) => mayHold(position) && textsOf(timeline.event(position)).some(each => wanted.test(each));
  }

  function naming(text: string) {
    const named = new Set([...timeline.paths()].filter(path => path.toLowerCase().includes(text)).flatMap(path => timeline.touching(path)));
    return (position: number) =>
      named.has(position) || matchesAt(position).some(({targets}) => targets.some(({name}) => name.toLowerCase().includes(text)));
  }

  const search: Case['search'] = async (text, {among, start, step}, work = {}) => {
    const holds = finder(text);
    const indexAt = (distance: number) => (((start + distance * step) % among.length) + among.length) % among.length;
    const distance = await inSlices(among.length, 'Searching', work, each => holds(among[indexAt(each)]!));
    return distance === undefined ? undefined : indexAt(distance);
  };

  async function filter(among: Uint32Array, query: string, work: Work = {}) {
    const fits = parseQuery(query);
    const [holds, names] = [oncePerKey(finder), oncePerKey(naming)];
    const kept: number[] = [];
    await inSlices(among.length, 'Filtering', work, index => {
      const position = among[index]!;
      const rules = () => matchesAt(position).map(({rule}) => rule);
      if (fits({entry: timeline.entry(position), rules, namesPath: text => names(text)(position), holds: text => holds(text)(position)})) {
        kept.push(position);
      }

      return false;
    });
    return Uint32Array.from(kept);
  }

  return {search, filter};
}
