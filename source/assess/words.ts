// Sentences, and the phrases of rules/knowledge/words in them.
import lists from '#generated/words';
import {oncePerKey} from '../util/once.ts';

// Only scripts that put spaces between words have a boundary to look for.
const letter = String.raw`[\w\u00C0-\u024F\u0400-\u04FF\u1E00-\u1EFF]`;
const notInWord = `(?!(?<=${letter})${letter})`;
const longestSentence = 600;

const patternOf = (phrase: string) => phrase.replaceAll(/[.+?^${}()|[\]\\]/g, String.raw`\$&`)
  .replaceAll(String.raw` \.\.\. `, '.{1,40}?').replaceAll('*', `${letter}*`).replaceAll('\'', '[\'’]?');

const expressionsOf = oncePerKey((list: string) => {
  const phrases = (lists[list] ?? []).toSorted((a, b) => b.length - a.length);
  const source = `${notInWord}(?:${phrases.map(patternOf).join('|') || '(?!)'})${notInWord}`;
  return {anywhere: new RegExp(source, 'i'), here: new RegExp(source, 'iy')};
});

export const says = (text: string, ...wanted: string[]) => wanted.some(list => expressionsOf(list).anywhere.test(text));

/** What follows the first phrase of a list, or all of a text that has none. */
export function after(text: string, list: string) {
  const found = expressionsOf(list).anywhere.exec(text);
  return found ? text.slice(found.index + found[0].length) : text;
}

/** The length of the list's phrase that starts at an index, or 0. */
function phraseAt(text: string, index: number, list: string) {
  const {here} = expressionsOf(list);
  here.lastIndex = index;
  return here.exec(text)?.[0].length ?? 0;
}

/** Whether the whole of a name is one phrase of a list. */
export const isOneOf = (name: string, list: string) => name !== '' && phraseAt(name, 0, list) === name.length;

export const sentencesOf = (text: string) =>
  text.split(/(?<=[.!?;])\s+|(?<=[。！？；])|\n/).map(each => each.trim()).filter(each => each !== '' && each.length <= longestSentence);

const token = new RegExp(String.raw`(?:${letter}|[~/*@$]|\.(?=[\w/.]))(?:${letter}|[~/*@$\\-]|[.:](?=[\w/\\*]))*|\S`, 'gy');
const ignored = /[\s`"'“”‘’«»「」()]*/y;

/** A name such as `users` or `logging` is also an everyday word. `old_users` and `logging/` are not. */
export const isPlainWord = (word: string) => /^\p{L}+$/u.test(word);

/** The words and paths of a text. */
export const tokensOf = (text: string): string[] => text.match(new RegExp(token.source, 'g')) ?? [];

/** What each mark of a shape stands for: lists of phrases, or a test of one word. Of two that fit equally, the first wins. */
export type Marks = Record<string, string[] | ((word: string) => boolean)>;

/**
 * A sentence as one mark to a phrase, so that its build can be told in any language: "Delete the logs folder." may be `VfNk,`.
 * Punctuation is `,`, unless a mark claims it, and any other word is `x`.
 */
export function shapeOf(sentence: string, marks: Marks) {
  const tests = Object.entries(marks);
  let shape = '';
  for (let index = 0; ;) {
    ignored.lastIndex = index;
    token.lastIndex = index += ignored.exec(sentence)![0].length;
    const word = token.exec(sentence)?.[0];
    if (word === undefined) return shape;

    let best = {mark: /^[,.;:!?，。、；：！？—&+]$/.test(word) ? ',' : 'x', length: 0};
    for (const [mark, test] of tests) {
      const length = Array.isArray(test) ? test.reduce((most, list) => Math.max(most, phraseAt(sentence, index, list)), 0) : Number(test(word)) * word.length;
      // A phrase that ends inside a path, such as "old" in old-data, is no phrase.
      if (length >= word.length && length > best.length) best = {mark, length};
    }

    shape += best.mark;
    index += best.length || word.length;
  }
}
