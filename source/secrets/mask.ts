import {latin1View} from '#text-bytes';
import {addTo} from '../util/lists.ts';
import {findSecrets} from './find.ts';
import {locateSecrets} from './locate.ts';
import {commonWord, namingOf} from './names.ts';
import {isNameLike} from './plausible.ts';
import {matchAt, oneOf, uncoloured, type Span} from './sighting.ts';
import {decoded, shortestRecurring, spellings} from './spellings.ts';
import {tokenAt} from './tokens.ts';

const gram = 4;
const widestStride = 13;
const hashBits = 18;

/** Of four characters, which as bytes are read in one step. A lost high byte at worst makes a false candidate. */
const hashAt = (bytes: DataView, index: number) => Math.imul(bytes.getInt32(index, true), 0x9E_37_79_B1) >>> (32 - hashBits);

type Occurrence = {start: number; end: number; value: string};

/**
 * Finds any number of known values in one pass. Each is indexed by its first few runs of four characters,
 * so the text need be probed only at that stride.
 */
export function createSearch(values: readonly string[]): (text: string) => Occurrence[] {
  const forms = values.flatMap(value => spellings(value).map(form => ({form, value})));
  if (forms.length === 0) return () => [];
  const stride = forms.reduce((least, {form}) => Math.min(least, form.length - gram + 1), widestStride);
  const present = new Uint8Array(1 << hashBits);
  // By hash, then by offset and length, so that a prefix shared by thousands of tokens costs one look-up.
  const shapes = new Map<number, Map<number, {offset: number; length: number}>>();
  // One value may be another's shorter reading.
  const byForm = new Map([...forms, ...forms.filter(({form, value}) => form === value)].map(({form, value}) => [form, value]));
  for (const {form} of forms) {
    const bytes = latin1View(form);
    for (let offset = 0; offset < stride; offset++) {
      const hash = hashAt(bytes, offset);
      present[hash] = 1;
      shapes.set(hash, (shapes.get(hash) ?? new Map()).set(form.length * widestStride + offset, {offset, length: form.length}));
    }
  }

  function occurrencesIn(text: string) {
    const found: Occurrence[] = [];
    const bytes = latin1View(text);
    for (let index = 0, last = text.length - gram; index <= last; index += stride) {
      const hash = hashAt(bytes, index);
      if (present[hash] === 0) continue;
      for (const {offset, length} of shapes.get(hash)!.values()) {
        const start = index - offset;
        const value = start < 0 ? undefined : byForm.get(text.slice(start, start + length));
        if (value !== undefined) found.push({start, end: Math.min(text.length, start + length), value});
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
export function createHeadSearch(values: readonly string[]): (text: string) => Array<{start: number; end: number}> {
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

type Masker = {
  mask: (text: string) => string;
  holdsSecret: (text: string) => boolean;
  /** Far quicker, and enough for a text that the patterns have been run over before. */
  holdsKnownValue: (text: string) => boolean;
};

/** Keeps only the prefix that every token of its kind has. */
export const maskedForm = (value: string) => `${tokenAt(value, 0)?.prefix ?? ''}[masked]`;

/** A word after one of these is a name. */
const namesNext = new RegExp(`(?:${oneOf(`dropdb createdb database schema table volume namespace use rm -d -D -U -u -n --dbname --db --user --username
  exists _DB _DATABASE _NAME _USER _USERNAME dbname user username`)}["']?(?: |=|: )\\\\?["'\`]?|\\w[/_.-]|[A-Za-z](?<!\\\\[nrt]| -[a-z]))$`, 'i');

/** Whether a password that is a plain word stands here as that word: as a name, or as part of a path or of a longer name. */
function standsAsWord(text: string, {start, end, value}: Span & {value: string}) {
  if (text.length === value.length || /\d/.test(value) || !isNameLike(value)) return false;
  return commonWord.test(value) || namesNext.test(text.slice(Math.max(0, start - 16), start)) || /^(?:[a-z/]|[_.-]\w)/.test(text.slice(end, end + 2));
}

const labelBefore = /(?<=([\w.-]{2,80})\\?["']?(?: ?[:=,|│] {0,40}| is |>| )\\?["'`]?)/y;

/** The patterns take a plain word after `password:` for an identifier. One that is known to be a password is none. */
const standsAsPassword = (text: string, {start}: Span) => namingOf(matchAt(labelBefore, text, start)?.[1] ?? '')?.strength === 'strong';

/**
 * Hides what the patterns find, and the known values wherever they recur.
 * Those of the values that are also `names` of things are hidden only where they stand as a credential.
 */
export function createMasker(values: readonly string[], names: ReadonlySet<string> = new Set()): Masker {
  const search = createSearch(values);
  const searchHeads = createHeadSearch(values.filter(value => !names.has(value)));

  function spansIn(text: string) {
    const {plain, original} = uncoloured(text);
    const known = search(plain).filter(each => !(names.has(each.value) || standsAsWord(plain, each)) || standsAsPassword(plain, each));
    return [...known, ...searchHeads(plain), ...locateSecrets(plain).flatMap(secret => secret.parts ?? secret)].map(span => original(span));
  }

  function mask(text: string) {
    const spans = spansIn(text);
    let masked = '';
    let done = 0;
    for (const {start, end} of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (start >= done) masked += text.slice(done, start) + maskedForm(text.slice(start, end));
      done = Math.max(done, end);
    }

    return masked + text.slice(done);
  }

  function holdsKnownValue(text: string) {
    const plain = values.length > 0 ? uncoloured(text).plain : '';
    return search(plain).length > 0 || searchHeads(plain).length > 0;
  }

  return {mask, holdsKnownValue, holdsSecret: text => spansIn(text).length > 0};
}

/** For a text that belongs to no case: hides the secrets that it holds, in it or in any part of it. */
export const maskerOf = (text: string) => createMasker(findSecrets(text).map(({value}) => value)).mask;
