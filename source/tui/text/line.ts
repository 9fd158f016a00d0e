import {sumOf} from '../../util/lists.ts';
import {asPattern, printable} from '../../util/text.ts';
import {cellsOf, transliterate, startOf} from './characters.ts';

export type Tone =
  | 'plain' | 'faint' | 'strong' | 'accent' | 'good' | 'warning' | 'bad' | 'alarm'
  | 'tab' | 'selected' | 'matched' | 'found';
export type Span = {readonly text: string; readonly tone: Tone};
export type Line = readonly Span[];

/** The only way for text to reach the screen, so evidence cannot arrive there with its control characters live. */
export const span = (text: string, tone: Tone = 'plain'): Span => ({text: transliterate(printable(text)), tone});

/** A string is plain text, and an absent part is left out. */
export type Part = string | Span | Line | false | undefined;

export function line(...parts: Part[]): Line {
  // Not flatMap, which is slow enough to show in a frame.
  let spans: Line = [];
  for (const part of parts) if (part) spans = spans.concat(typeof part === 'string' ? span(part) : part);
  return spans;
}

export const joined = (parts: readonly Part[], separator = ' · '): Line =>
  parts.filter(Boolean).flatMap((part, index) => line(index > 0 && span(separator, 'faint'), part));

export const textOf = (spans: Line) => spans.map(({text}) => text).join('');

export const widthOf = (spans: Line) => sumOf(spans, ({text}) => cellsOf(text));

/** What fits in `cells`, and the rest. */
export function splitAt(spans: Line, cells: number): [Line, Line] {
  const head: Span[] = [];
  let left = Math.max(0, cells);
  for (const [index, {text, tone}] of spans.entries()) {
    const start = startOf(text, left);
    if (start) head.push({text: start, tone});
    if (start !== text) return [head, [{text: text.slice(start.length), tone}, ...spans.slice(index + 1)]];
    left -= cellsOf(start);
  }

  return [head, []];
}

/**
 * Breaks after a space where one is near the edge, and drops no character. It stops after `most` lines.
 * Ink wraps only what it draws, and a page must know its lines, perhaps 50,000, to scroll and be searched.
 */
export function wrap(spans: Line, width: number, most = Infinity): Line[] {
  const lines: Line[] = [];
  const cells = Math.max(2, width);
  if (spans.length === 1 && spans[0]!.text.length <= cells && widthOf(spans) <= cells) return [spans];
  for (let rest = spans; ;) {
    let [head, tail] = splitAt(rest, cells);
    const text = textOf(head);
    const wordStart = text.lastIndexOf(' ') + 1;
    if (tail.length > 0 && wordStart > text.length * 0.6) [head, tail] = splitAt(rest, Math.max(2, cellsOf(text.slice(0, wordStart))));
    // One cluster can be wider than the line, and must not stop it for ever.
    if (head.length === 0 && tail.length > 0) [head, tail] = [tail.slice(0, 1), tail.slice(1)];
    lines.push(head);
    if (tail.length === 0 || lines.length >= most) return lines;
    rest = tail;
  }
}

// A letter keeps its accents and joiners, and an emoji its parts: Ink drops them from the start of a span.
const attached = String.raw`(?:[\p{Mark}\p{Emoji_Modifier}\u200C\u0E33\u0EB3\uFF9E\uFF9F]|\u200D.)*`;

/** Gives a tone to each place where `sought` stands, in any case. */
export function highlight(spans: Line, sought: string, tone: Tone): Line {
  if (!sought) return spans;
  const pattern = new RegExp(`(${asPattern(span(sought).text)}${attached})`, 'iu');
  return spans.flatMap(each => each.text.split(pattern).map((text, index) => ({text, tone: index % 2 === 1 ? tone : each.tone})));
}
