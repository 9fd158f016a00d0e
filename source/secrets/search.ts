// Finds values that are already known to be secrets, in any spelling.
import {latin1View} from '#text-bytes';
import {addTo} from '../util/lists.ts';
import type {Span} from './sighting.ts';
import {decoded, shortestRecurring, spellings} from './spellings.ts';

const gram = 4;
const widestStride = 13;
const hashBits = 18;

/** Of four characters, which as bytes are read in one step. A lost high byte at worst makes a false candidate. */
const hashAt = (bytes: DataView, index: number) => Math.imul(bytes.getInt32(index, true), 0x9E_37_79_B1) >>> (32 - hashBits);

/** The next probe, from `index` on, whose hash is marked. A bit for each keeps the table in the processor's nearest cache. */
function nextCandidate(bytes: DataView, index: number, last: number, stride: number, marked: Int32Array) {
  for (; index <= last; index += stride) {
    const hash = hashAt(bytes, index);
    if (((marked[hash >> 5]! >> hash) & 1) !== 0) break;
  }

  return index;
}

export type Occurrence = Span & {value: string};

/**
 * Finds any number of known values in one pass. Each is indexed by its first few runs of four characters,
 * so the text need be probed only at that stride.
 */
export function createSearch(values: readonly string[]): (text: string) => Occurrence[] {
  const forms = values.flatMap(value => spellings(value).map(form => ({form, value})));
  if (forms.length === 0) return () => [];
  const stride = forms.reduce((least, {form}) => Math.min(least, form.length - gram + 1), widestStride);
  const beginnings = new Int32Array(2 ** hashBits / 32);
  const endings = new Set<number>();
  // By hash, each offset and length once, so that a prefix shared by thousands of tokens costs one look-up.
  const shapes = new Map<number, Array<{offset: number; length: number}>>();
  // One value may be another's shorter reading.
  const byForm = new Map([...forms, ...forms.filter(({form, value}) => form === value)].map(({form, value}) => [form, value]));
  for (const form of byForm.keys()) {
    const [bytes, {length}] = [latin1View(form), form];
    endings.add(hashAt(bytes, length - gram));
    for (let offset = 0; offset < stride; offset++) {
      const hash = hashAt(bytes, offset);
      beginnings[hash >> 5]! |= 1 << hash;
      if (!shapes.get(hash)?.some(shape => shape.offset === offset && shape.length === length)) addTo(shapes, hash, {offset, length});
    }
  }

  function occurrencesIn(text: string) {
    const found: Occurrence[] = [];
    const bytes = latin1View(text);
    const last = text.length - gram;
    for (let index = 0; (index = nextCandidate(bytes, index, last, stride, beginnings)) <= last; index += stride) {
      for (const {offset, length} of shapes.get(hashAt(bytes, index))!) {
        const start = index - offset;
        const end = start + length;
        // A value may begin like a common word, so its end is checked before any text is copied.
        if (start < 0 || end > text.length || !endings.has(hashAt(bytes, end - gram))) continue;
        const value = byForm.get(text.slice(start, end));
        if (value !== undefined) found.push({start, end, value});
      }
    }

    return found;
  }

  if (values.every(value => /^[\w.\n-]*$/.test(value))) return occurrencesIn;
  return text => {
    const {plain, original} = decoded(text);
    const encoded = plain.length < text.length ? occurrencesIn(plain).map(each => ({...each, ...original(each)})) : [];
    return [...occurrencesIn(text), ...encoded.filter(({start, end, value}) => end - start > value.length)];
  };
}

const longestHead = 2000;

/** Finds the start of a known value where a text was cut short at `…`, by us or by an agent. */
export function createHeadSearch(values: readonly string[]): (text: string) => Span[] {
  const byStart = new Map<string, string[]>();
  let longest = 0;
  for (const form of values.flatMap(value => spellings(value))) {
    addTo(byStart, form.slice(0, shortestRecurring), form);
    longest = Math.min(longestHead, Math.max(longest, form.length));
  }

  return text => {
    const found = [];
    for (let from = 0, end = longest > 0 ? text.indexOf('…') : -1; end !== -1; from = end + 1, end = text.indexOf('…', from)) {
      for (let start = Math.max(from, end - longest); start <= end - shortestRecurring; start++) {
        if (!byStart.get(text.slice(start, start + shortestRecurring))?.some(form => form.startsWith(text.slice(start, end)))) continue;
        found.push({start, end});
        break;
      }
    }

    return found;
  };
}
