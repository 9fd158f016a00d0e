import {findSecrets, locateSecrets} from './find.ts';
import {createHeadSearch, createSearch} from './known.ts';
import {tokenAt} from './tokens.ts';

type Masker = {
  mask: (text: string) => string;
  holdsSecret: (text: string) => boolean;
  /** Far quicker, and enough for a text that the patterns have been run over before. */
  holdsKnownValue: (text: string) => boolean;
};

/** Keeps only the prefix that every token of its kind has. */
export const maskedForm = (value: string) => `${tokenAt(value, 0)?.prefix ?? ''}[masked]`;

/** Hides what the patterns find, and the known values wherever they recur. */
export function createMasker(values: readonly string[]): Masker {
  const search = createSearch(values);
  const searchHeads = createHeadSearch(values);

  function mask(text: string) {
    const spans: Array<{start: number; end: number}> = search(text);
    for (const head of searchHeads(text)) spans.push(head);
    for (const secret of locateSecrets(text)) {
      for (const {start, value} of secret.parts ?? [secret]) spans.push({start, end: start + value.length});
    }

    let masked = '';
    let done = 0;
    for (const {start, end} of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (start >= done) masked += text.slice(done, start) + maskedForm(text.slice(start, end));
      done = Math.max(done, end);
    }

    return masked + text.slice(done);
  }

  const holdsKnownValue = (text: string) => search(text).length > 0 || searchHeads(text).length > 0;
  return {mask, holdsKnownValue, holdsSecret: text => holdsKnownValue(text) || locateSecrets(text).length > 0};
}

/** For a text that belongs to no case: hides the secrets that it holds, in it or in any part of it. */
export const maskerOf = (text: string) => createMasker(findSecrets(text).map(({value}) => value)).mask;
