import type {LongText} from '../../case/masked-case.ts';
import {sumOf} from '../../util/lists.ts';
import {counted, withCommas} from '../../util/text.ts';
import {line, span, wrap, type Line, type Part, type Tone} from './line.ts';

export type Field = {label: string; values: readonly Line[]; tone?: Tone; isNeverCut?: true};

/** Lines are asked for only when there is room to show them. `most` is how many characters could possibly be seen. */
export type Passage = {heading?: string; lines(most: number): readonly Line[]};

/** Something to read. It is shown squeezed into a pane, or whole as a page that scrolls. */
export type Card = {
  title: Line;
  corner?: Line;
  lead?: Passage;
  fields?: readonly Field[];
  passages?: readonly Passage[];
  /** In a pane each field gets one line, and the passages all the rest. */
  isMostlyPassages?: boolean;
  /** A few lesser fields that end a page. They must leave room for the end of the last passage above them. */
  closing?: readonly Field[];
};

/** A field, or nothing if it has no value. */
export function field(label: string, values: Part | {each: readonly Part[]}, tone?: Tone): Field[] {
  const present = (values && typeof values === 'object' && 'each' in values ? values.each : [values]).filter(Boolean);
  return present.length > 0 ? [{label, tone, values: present.map(value => line(value))}] : [];
}

/** Half a warning is of no use, so in a pane the other fields give way to it. */
export const caution = (text: Part, tone: Tone = 'warning') => field('Caution', text, tone).map((each): Field => ({...each, isNeverCut: true}));

export const prose = (...paragraphs: Part[]): Passage =>
  ({lines: () => paragraphs.filter(each => each !== undefined && each !== false).map(each => line(each))});

const leastCharactersToALine = 20;
const longestMaskedWhole = 100_000;

/** Text as lines. Of a very long one both ends are kept, and the cut is said. */
export function textLines(text: string | LongText, most: number, tone?: Tone): Line[] {
  const split = (part: string) => part.split(/\r?\n/).map(each => [span(each.replaceAll('\t', '    '), tone)]);
  const mostLines = Math.ceil(most / leastCharactersToALine);
  const partOf = (from: number, to: number) => (typeof text === 'string' ? text.slice(from, to) : text.part(from, to));
  const whole = text.length > 2 * most + longestMaskedWhole ? undefined : partOf(0, text.length);
  const head = (whole ?? partOf(0, most)).slice(0, most).split('\n', mostLines).join('\n');
  const tail = (whole ?? partOf(text.length - most, text.length)).slice(-most).split('\n').slice(-mostLines).join('\n');
  const left = (whole ?? text).length - head.length - tail.length;
  if (whole !== undefined && left <= 0) return split(whole.trimEnd());
  const omission = span(`[${withCommas(left)} characters are not shown here. They are in the source file.]`, 'warning');
  return [...split(head), [omission], ...split(tail.trimEnd())];
}

/** One line of a card. A field's lines all have a `label`, which is empty after the first. `more` says what was left out. */
export type CardLine = {text: Line; label?: Line; more?: string; isRule?: true};

export const labelWidth = 11;

const plain = (lines: readonly Line[]) => lines.map((text): CardLine => ({text}));

const labelled = ({label, tone = 'faint'}: Field, lines: readonly Line[]) =>
  lines.map((text, index): CardLine => ({text, label: index === 0 ? [span(label, tone)] : []}));

const withMore = (lines: readonly CardLine[], more: string) => lines.with(-1, {...lines.at(-1)!, more});

/** Every field gets one line and a caution all of its own, then the rest of the room is dealt out in turn. */
function squeezeFields(fields: readonly Field[], width: number, height: number) {
  const wrapped = fields.map(({values, isNeverCut}) =>
    values.slice(0, height).flatMap(value => wrap(value, width - labelWidth, isNeverCut ? Infinity : height + 1)));
  const shares = fields.map(({isNeverCut}, index) => (isNeverCut ? wrapped[index]!.length : 1));
  let left = height - sumOf(shares, share => share);
  for (let round = 1; round < height; round++) {
    for (const [index, lines] of wrapped.entries()) if (lines.length > shares[index]! && left-- > 0) shares[index]!++;
  }

  return fields.flatMap((each, index) => {
    const [share, lines, {values}] = [shares[index]!, wrapped[index]!, each];
    if (lines.length <= share && values.length <= share) return labelled(each, lines);
    if (values.length === 1) return labelled(each, [...lines.slice(0, share - 1), lines.slice(share - 1).flat()]);
    const first = labelled(each, values.slice(0, share));
    return values.length > share ? withMore(first, `+${withCommas(values.length - share)} more`) : first;
  });
}

const headingOf = ({heading}: Passage): CardLine[] => (heading ? [{text: [span(heading, 'strong')], isRule: true}] : []);

const leastForPassages = 3;
const theRest: CardLine = {text: [span('… tab shows the rest', 'faint')]};

/** At most `height` lines. The fields come first, and the passages have what is left. */
export function squeezeCard({lead, fields = [], passages = [], isMostlyPassages}: Card, width: number, height: number): CardLine[] {
  const start = (passage: Passage, room: number) =>
    plain(passage.lines(width * height).slice(0, room + 1).flatMap(each => wrap(each, width, room + 1)));
  const spare = height - squeezeFields(fields, width, height).length - (passages.length > 0 ? Math.ceil(height / 2) : 0);
  const leadRoom = passages.length + fields.length > 0 ? Math.max(1, Math.floor(height / 3), spare) : height + 1;
  const leading = lead ? start(lead, leadRoom) : [];
  const lines = leading.length > leadRoom ? withMore(leading.slice(0, leadRoom), '…') : leading;
  lines.push(...squeezeFields(fields, width, Math.max(1, isMostlyPassages ? Math.floor(height / 5) : height - lines.length)));
  const left = height - lines.length;
  if (passages.length > 0 && left >= 0 && left < leastForPassages) return [...lines, theRest].slice(0, height);
  for (const passage of passages) {
    if (lines.length <= height) lines.push(...headingOf(passage), ...start(passage, height - lines.length));
  }

  return lines.length > height ? [...lines.slice(0, Math.max(0, height - 1)), theRest] : lines;
}

const mostOnPage = 1_000_000;

export function wholeCard({lead, fields = [], passages = [], closing = []}: Card, width: number): CardLine[] {
  const whole = (passage: Passage) => [...headingOf(passage), ...plain(passage.lines(mostOnPage).flatMap(each => wrap(each, width)))];
  const wholeFields = (some: readonly Field[]) =>
    some.flatMap(each => labelled(each, each.values.flatMap(value => wrap(value, width - labelWidth))));
  const blocks: CardLine[][] = [
    lead ? whole(lead) : [],
    wholeFields(fields),
    ...passages.map(passage => whole(passage)),
    closing.length > 0 && passages.length > 0 ? [{text: [], isRule: true}, ...wholeFields(closing)] : wholeFields(closing),
  ];
  return blocks.filter(block => block.length > 0).flatMap((block, index) => (index > 0 ? [{text: []}, ...block] : block));
}

/** The first few of a list, and how many were left out. */
export const firstFew = <T>(items: readonly T[], show: (item: T) => Part, most = 200): Part[] =>
  [...items.slice(0, most).map(item => show(item)), items.length > most && `and ${counted(items.length - most, 'other')}`];
