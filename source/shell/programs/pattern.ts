// The pattern language of the rule files, such as `push -f|--force` or `** delete !--soft`. No pattern can backtrack.
import {oncePerKey} from '../../util/once.ts';
import {type Arguments, isOn, type Option} from './arguments.ts';

type Test = (text: string) => boolean;
type Condition = {negated: boolean; options: Array<{name: Test; value?: Test}>; classes: string[]};

export type Pattern = {
  /** In order, from the first operand. `undefined` stands for any number of operands. */
  words: Array<Test | undefined>;
  conditions: Condition[];
  /** No operand may follow the words. */
  closed?: boolean;
};

/** `*` stands for any text. */
export function wildcard(glob: string): Test {
  const [head = '', ...pieces] = glob.split('*');
  const tail = pieces.pop();
  if (tail === undefined) return text => text === head;
  return text => {
    if (!text.startsWith(head)) return false;
    let from = head.length;
    for (const piece of pieces) {
      const found = text.indexOf(piece, from);
      if (found === -1) return false;
      from = found + piece.length;
    }

    return text.length - tail.length >= from && text.endsWith(tail);
  };
}

function anyOf(alternatives: string): Test {
  const globs = alternatives.toLowerCase().split('|');
  const exact = new Set(globs);
  const tests = globs.filter(glob => glob.includes('*')).map(glob => wildcard(glob));
  if (tests.length === 0) return text => exact.has(text.toLowerCase());
  return text => {
    const lower = text.toLowerCase();
    return exact.has(lower) || tests.some(test => test(lower));
  };
}

function condition(token: string): Condition {
  const negated = token.startsWith('!');
  const body = token.slice(negated ? 1 : 0);
  if (body.startsWith('@')) return {negated, options: [], classes: body.replaceAll('@', '').split('|')};
  const options = body.split(/\|(?=-)/).map(alternative => {
    const [name = '', ...value] = alternative.split('=');
    return {name: wildcard(name), value: value.length > 0 ? anyOf(value.join('=')) : undefined};
  });
  return {negated, options, classes: []};
}

const compile = oncePerKey((source: string) => {
  const result: Pattern = {words: [], conditions: []};
  for (const token of source.split(/\s+/).filter(Boolean)) {
    if (/^!?[-@]/.test(token)) result.conditions.push(condition(token));
    else if (token === '$') result.closed = true;
    else result.words.push(token === '**' ? undefined : anyOf(token));
  }

  return result;
});

export const pattern = (source = '') => compile(source);

export type ClassTest = (name: string, negated: boolean) => boolean;

function holds({negated, options, classes}: Condition, given: Option[], inClass?: ClassTest) {
  const isMet = classes.length > 0
    ? classes.some(name => inClass?.(name, negated))
    : options.some(({name, value}) => given.some(option => name(option.name) && (value ? value(option.value?.replace(/\s/g, '') ?? '') : isOn(option))));
  return isMet !== negated;
}

/** Follows every reading at once: each place is an operand at which the next word may stand. */
function endOfWords({words, closed}: Pattern, operands: Arguments['operands']) {
  let places = [0];
  let anywhere = false;
  for (const word of words) {
    if (!word) {
      anywhere = true;
      continue;
    }

    const next: number[] = [];
    let at = 0;
    for (const place of places) {
      if (place < at) continue;
      for (at = place; at < operands.length;) {
        const {text, loose} = operands[at++]!;
        if (word(text)) next.push(at);
        if (!loose && !anywhere) break;
      }
    }

    if (next.length === 0) return -1;
    places = next;
    anywhere = false;
  }

  return closed ? places.find(place => place === operands.length) ?? -1 : places[0]!;
}

/** The index of the first operand after the pattern's words, or -1 if it does not match. */
export function matchPattern(wanted: Pattern, {options, operands}: Arguments, inClass?: ClassTest) {
  const {words, conditions} = wanted;
  const first = operands[0];
  const opensSurely = words[0] !== undefined && !first?.loose;
  if (opensSurely && !(first && words[0]!(first.text))) return -1;
  // Most patterns have one word or none.
  const end = !wanted.closed && words.length === Number(opensSurely) ? words.length : endOfWords(wanted, operands);
  return end !== -1 && conditions.every(each => holds(each, options, inClass)) ? end : -1;
}

export const matches = (source: string, given: Arguments) => matchPattern(pattern(source), given) !== -1;

const fewEntries = 2;
const longestSubcommand = 40;
const mostSubcommands = 500;

/** Most of what is said of a program is about other subcommands than the one that it was given. This leaves the entries that may fit. */
export function narrowedBy<Entry>(patternsOf: (entry: Entry) => Array<string | undefined>) {
  const known = new WeakMap<Entry[], (word: string | undefined) => Entry[]>();
  function opensWith(source: string | undefined, word: string | undefined) {
    const [fits] = pattern(source).words;
    return !fits || (word !== undefined && fits(word));
  }

  return <Given extends Entry>(entries: Given[], {operands}: Arguments) => {
    const first = operands[0];
    if (entries.length <= fewEntries || (first && (first.loose || first.text.length > longestSubcommand))) return entries;
    let forWord = known.get(entries);
    if (!forWord) {
      forWord = oncePerKey(word => entries.filter(entry => patternsOf(entry).some(source => opensWith(source, word))), mostSubcommands);
      known.set(entries, forWord);
    }

    return forWord(first?.text) as Given[];
  };
}

/** For a program's `runs` or `changes`. */
export const mayApply = narrowedBy<{when?: string}>(({when}) => [when]);
