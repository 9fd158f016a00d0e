// A secret in a text, and how its value is read from among quotes, escapes and colour codes.
import {partitionPoint} from '../util/lists.ts';

export type Sighting = {kind: string; value: string; name?: string; service?: string};
export type Span = {start: number; end: number};
/** A value as it is meant, and where it is written. The two differ by escapes. */
export type Written = Span & {value: string; quoted?: boolean};
/** One that spans lines has a part for each. */
export type Located = Sighting & Span & {parts?: Span[]};

/** What a sticky pattern matches at one place. */
export function matchAt(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.exec(text) ?? undefined;
}

/** Where the match of a sticky pattern ends. */
export function endOf(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

export const fitsAt = (pattern: RegExp, text: string, index: number) => endOf(pattern, text, index) !== undefined;

/** A sticky pattern for what ends at a place. It reads back from there, where a `$` would be tried from every earlier character. */
export const behind = ({source, flags}: RegExp) => new RegExp(`(?<=${source})`, `y${flags}`);

export const writtenAt = (value: string, start: number): Written => ({value, start, end: start + value.length});

/** The last group that took part in a match made with the `d` flag. */
export function lastGroup(match: RegExpExecArray) {
  const group = match.findLastIndex(each => each !== undefined);
  return writtenAt(match[group]!, match.indices![group]![0]);
}

export const oneOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|')})`;

/** What precedes a place on its line, as far back as is worth reading. */
export function lineBefore(text: string, index: number) {
  const before = text.slice(Math.max(0, index - 400), index);
  return before.slice(before.lastIndexOf('\n') + 1);
}

const longestValue = 4096;
export const unescaped = (text: string) => text.replace(/\\([^\w\s])/g, '$1');

const jsonEscapes = /(?:\\(?:u[\da-fA-F]{4}|["\\/bfnrt])){1,1000}/g;
export const withoutJsonEscapes = (text: string) => text.replace(jsonEscapes, escapes => JSON.parse(`"${escapes}"`) as string);

const quotings = ([
  // Double quotes inside double quotes, inside JSON or a third pair.
  [String.raw`\\{3}"([^"\n]{1,${longestValue}}?)\\{3}"`, value => unescaped(unescaped(unescaped(value)))],
  // Double quotes inside JSON.
  [String.raw`\\"((?:[^"\\\n]|\\\\(?:\\[\\"]|[^"\\\n])|\\[^"\\\n]){1,${longestValue}})\\"`, value => unescaped(unescaped(value))],
  // A quote with a letter hard behind it closes nothing.
  [String.raw`"((?:[^"\\\n]|\\.|(?<=\w)"(?=[\w#$][^\s"]{0,64}")){1,${longestValue}})"`, value => value.replace(/\\([\\"$`/])/g, '$1')],
  [String.raw`\$'((?:[^'\\\n]|\\.){1,${longestValue}})'`, unescaped],
  [String.raw`'((?:[^'\n]|'(?:\\{1,2}'|"'")?'){1,${longestValue}})'`, value => value.replace(/'(?:\\{1,2}'|"'")?'/g, '\'')],
  [String.raw`[\x60“‘]([^\x60”’\s]{1,${longestValue}})[\x60”’]`, value => value],
] satisfies Array<[string, (value: string) => string]>).map(([pattern, meant]) => ({pattern: new RegExp(pattern, 'dy'), meant}));
/** A single quote inside single quotes. */
export const innerQuote = /'(?:\\{1,2}'|"'")'/y;
/** Python's `b"…"`, and SQL's `E'…'` and `N'…'`. */
const stringPrefix = /[bruEN](["'])[^\s"']{1,256}\1/y;
const opensQuote = /\\{0,3}["'`]|\$'|[“‘]/y;
const bare = new RegExp(String.raw`(?:\\ (?=\w)|[^\s\0]){1,${longestValue}}`, 'y');
/** Inside another string, a value ends at an escaped line end, or at a quote that nothing of the value follows. */
const enclosed = new RegExp(
  String.raw`(?:[^\s\0"'\x60\\]|\\\\|\\(?![nrt"']|u00[01])\S|\\{0,3}["'](?=[\w#$@!%^*]|\\\\)){1,${longestValue}}`, 'y');
const escapedLineEnd = /(?:\\r)?\\n(?:[A-Z][A-Z\d_]+=.*|\\n.*|["',]*)$/;

/** The quoted or bare value that starts here. */
export function valueAt(text: string, index: number): Written | undefined {
  if (fitsAt(stringPrefix, text, index)) return valueAt(text, index + 1);
  if (fitsAt(opensQuote, text, index)) {
    // It belongs to a command inside this one, which is searched by itself.
    if (fitsAt(innerQuote, text, index)) return undefined;
    for (const {pattern, meant} of quotings) {
      const match = matchAt(pattern, text, index);
      if (match) return {...lastGroup(match), value: meant(match[1]!), quoted: true};
    }

    return undefined;
  }

  const whole = matchAt(bare, text, index)?.[0];
  if (!whole || !/["'`\\]/.test(whole)) return whole ? writtenAt(whole, index) : undefined;
  const before = lineBefore(text, index);
  const isEnclosed = /\\n/.test(before) || ['"', '\'', '`'].some(quote => before.split(quote).length % 2 === 0)
    // The quote may have opened out of sight.
    || (before.length === 400 && /["']/.test(before));
  const value = isEnclosed ? matchAt(enclosed, text, index)?.[0] : whole.replace(escapedLineEnd, '');
  return value ? writtenAt(value, index) : undefined;
}

/** A bare value without what the pattern finds at its end, other than a bracket that closes one of its own. */
export function without(written: Written, ending: RegExp) {
  if (written.quoted) return written;
  const kept = written.value.replace(ending, '');
  if (kept === written.value) return written;
  const next = written.value[kept.length] ?? ' ';
  const opening = '([{'[')]}'.indexOf(next)];
  return writtenAt(opening && kept.lastIndexOf(opening) > kept.lastIndexOf(next) ? kept + next : kept, written.start);
}

/** The rest of a value, after a beginning such as `user:`. */
export function after(written: Written, beginning: RegExp): Written | undefined {
  const skipped = beginning.exec(written.value)?.[0].length;
  return skipped === undefined ? undefined : {...written, value: written.value.slice(skipped), start: written.start + skipped};
}

/** `'a#'b'$c'` */
const joinedParts = /(["'])[^\s"']{1,256}\1\w(?:\1[^\s"']{0,256}\1|[\w@%+=:.!-]){0,256}/y;

/** One word of a command, up to an operator of the shell or the `:*` that ends a permission rule. */
export function argumentAt(text: string, index: number): Written | undefined {
  const [joined, quote] = matchAt(joinedParts, text, index) ?? [];
  if (joined) return {...writtenAt(joined, index), value: joined.replaceAll(quote!, '')};
  const written = valueAt(text, index);
  if (!written || written.quoted) return written;
  const word = without(written, /(?<!\\)(?:[;|<>]|&&|&$|\)+$|:\*(?:\)|$)).*/);
  return {...word, value: word.value.replace(/\\(\W)/g, '$1')};
}

// oxlint-disable-next-line no-control-regex -- Colour codes begin with one.
const colourCodes = /(?:(?:\x1B|\\u001[bB]|\\x1[bB]|\\033|\\e|\^\[)\[[\d;]{0,40}[mK]){1,16}/g;
// oxlint-disable-next-line no-control-regex -- The same.
const insideColourCode = /(?<=[\x1BbB3e[])\[[\d;]{0,40}[mK]/y;

/** Going from bracket to bracket is several times quicker than a pattern's own search. */
function mayBeColoured(text: string) {
  let index = text.indexOf('[');
  while (index !== -1 && !fitsAt(insideColourCode, text, index)) index = text.indexOf('[', index + 1);
  return index !== -1;
}

const inPlace = ({start, end}: Span): Span => ({start, end});

/** A text with each match replaced, and the way back from a span of that to the text. */
export function rewritten(text: string, pattern: RegExp | undefined, replacement: (match: string) => string) {
  if (!pattern) return {plain: text, original: inPlace};
  const cuts: Array<Span & {removed: number}> = [];
  let removed = 0;
  const plain = text.replace(pattern, (match, offset: number) => {
    const [kept, start] = [replacement(match), offset - removed];
    cuts.push({start, end: start + kept.length, removed: removed += match.length - kept.length});
    return kept;
  });

  const removedBy = (isEarlier: (cut: Span) => boolean) => cuts[partitionPoint(cuts, isEarlier) - 1]?.removed ?? 0;
  const original = ({start, end}: Span): Span =>
    ({start: start + removedBy(cut => cut.end <= start), end: end + removedBy(cut => cut.start < end)});
  return {plain, original};
}

/** Colour codes may stand even inside a value. */
export const uncoloured = (text: string) => rewritten(text, mayBeColoured(text) ? colourCodes : undefined, () => '');

const innerQuotes = new RegExp(innerQuote, 'g');

/** The text as the shell that `ssh host '…'` or `sh -c '…'` starts would see its single quotes. */
export const unnested = (text: string) => rewritten(text, innerQuotes, () => '\'');
