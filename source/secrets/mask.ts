// Hides the secrets in a text.
import {findSecrets} from './find.ts';
import {locateSecrets} from './locate.ts';
import {commonWord, namingOf} from './names.ts';
import {isNameLike} from './plausible.ts';
import {createHeadSearch, createSearch, type Occurrence} from './search.ts';
import {behind, matchAt, oneOf, uncoloured, type Span} from './sighting.ts';
import {tokenAt} from './tokens.ts';

type Masker = {
  mask: (text: string) => string;
  holdsSecret: (text: string) => boolean;
  /** Far quicker, and enough for a text that the patterns have been run over before. */
  holdsKnownValue: (text: string) => boolean;
};

export const maskMark = '[masked]';

/** Keeps only the prefix that every token of its kind has. */
export const maskedForm = (value: string) => (tokenAt(value, 0)?.prefix ?? '') + maskMark;

/** A word after one of these is a name. */
const namesNext = new RegExp(`(?:${oneOf(`dropdb createdb database schema table volume namespace use rm -d -D -U -u -n --dbname --db --user --username
  exists _DB _DATABASE _NAME _USER _USERNAME dbname user username`)}["']?(?: |=|: )\\\\?["'\`]?|\\w[/_.-]|[A-Za-z](?<!\\\\[nrt]| -[a-z]))$`, 'i');

/** Whether a password that is a plain word stands here as that word: as a name, or as part of a path or of a longer name. */
function standsAsWord(text: string, {start, end, value}: Occurrence) {
  if (text.length === value.length || /\d/.test(value) || !isNameLike(value)) return false;
  return commonWord.test(value) || namesNext.test(text.slice(Math.max(0, start - 16), start)) || /^(?:[a-z/]|[_.-]\w)/.test(text.slice(end, end + 2));
}

const labelBefore = behind(/([\w.-]{2,80})\\?["']?(?: ?[:=,|│] {0,40}| is |>| )\\?["'`]?/);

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
