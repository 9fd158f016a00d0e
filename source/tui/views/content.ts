// An event's own text: what was said or run, the script that it ran, its diffs and its output.
import {structuredPatch} from 'diff';
import {derive, longText, type LongText, type Mask, type MaskedCase} from '../../case/masked-case.ts';
import type {Attachments, Event} from '../../model/event.ts';
import type {Backups, FileChange, FileCopy} from '../../model/fact.ts';
import type {Match} from '../../model/finding.ts';
import type {FileState} from '../../model/loss.ts';
import {byteSize, withCommas} from '../../util/text.ts';
import {field, prose, textLines, type Field, type Passage} from '../text/card.ts';
import {highlight, line, span, textOf, type Line, type Tone} from '../text/line.ts';
import type {Lookup} from './lookup.ts';

const tones: Record<string, Tone> = {'+': 'good', '-': 'bad', '@': 'accent'};
const prefixed = (sign: string, text: string) => (text ? text.replace(/\n$/, '').replace(/^/gm, sign) : '');

export function difference(before: string, after: string, {numbered}: {numbered: boolean}) {
  // Texts with little in common take quadratic time to compare, and read as well one after the other.
  const patch = structuredPatch('', '', before, after, '', '', {context: 3, maxEditLength: 1000});
  if (!patch) return `${prefixed('-', before)}\n${prefixed('+', after)}`;
  return patch.hunks.flatMap(({oldStart, oldLines, newStart, newLines, lines}) => [
    numbered ? `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@` : '@@',
    ...lines.filter(each => numbered || !each.startsWith('\\')),
  ]).join('\n');
}

function diffText(change: FileChange, before: string | undefined) {
  switch (change.type) {
    case 'write': return before ? difference(before, change.content, {numbered: true}) : prefixed('+', change.content);
    case 'edit': return change.edits.map(each => difference(each.old, each.new, {numbered: false})).join('\n');
    case 'patch': return change.hunks;
    case 'delete': return 'The file is deleted.';
    case 'other': return 'The record does not say how the file changed.';
  }
}

export const diffLines = (diff: string, most: number) =>
  textLines(diff, most).map((each): Line => [span(textOf(each), tones[textOf(each).charAt(0)] ?? each[0]?.tone)]);

/** A change to one file as a coloured diff. `copy` is what the result recorded of the file. */
const changePassage = (change: FileChange, copy: FileCopy | undefined): Passage => ({
  heading: `${change.type} ${change.path}${change.type === 'patch' && change.movedTo ? ` → ${change.movedTo}` : ''}`,
  lines: most => diffLines(diffText(change, copy?.before ?? undefined), most),
});

/** What survives of a file: all its text, or each run of lines that is known. */
export function contentPassages(state: FileState, heading: string): Passage[] {
  const binaryBytes = derive(state, ({content}) => content?.includes(0) && content.length);
  if (binaryBytes) return [{heading, ...prose(`${byteSize(binaryBytes)} that are not text.`)}];
  if (derive(state, ({content}) => content?.length === 0)) return [{heading, ...prose(line(span('The file is empty.', 'faint')))}];
  if (binaryBytes === false) {
    return [{heading, lines: most => textLines(longText(state, ({content}) => new TextDecoder().decode(content)), most)}];
  }

  return (state.fragments ?? []).map(fragment => ({
    heading: fragment.startLine === undefined ? 'Fragment, place unknown' : `Fragment from line ${withCommas(fragment.startLine)}`,
    lines: most => textLines(longText(fragment, ({text}) => text), most),
  }));
}

function withMatches(text: LongText, matches: readonly Match[], heading?: string): Passage {
  const parts = () => matches.flatMap(({part}) => part.split('\n', 20)).map(part => part.trim().slice(0, 500));
  return {
    heading,
    lines(most) {
      const sought = parts();
      return textLines(text, most).map(each => sought.reduce((spans, part) => highlight(spans, part, 'matched'), each));
    },
  };
}

const backupList = ({backups}: Backups) =>
  backups.map(({path, name}) => `${path}: ${name ? `the agent kept a copy, named ${name}` : 'the agent kept no copy'}`).join('\n');

/** What was said or run, with the parts that matched a rule picked out. */
export function leadOf({opened, story}: Lookup, event: Event): Passage {
  if (event.kind === 'call' && event.changes && !event.command) return {lines: () => [[span(story.lineAt(event.position).text)]]};
  if (event.kind === 'backup') return {lines: most => textLines(longText(event, backupList), most)};
  const text = longText(event, clear => (clear.kind === 'call' && clear.delegates) || clear.text);
  return withMatches(text, opened.matchesAt(event.position).filter(({script}) => !script));
}

/** It comes after 200 characters or two lines. */
const isFarDown = ({text}: Event, {part}: Match) => /^(?:[^]{200}|.*\n.*\n)/.test(text.slice(0, Math.max(0, text.indexOf(part))));

/** The part that matched, where the start of the command does not show it: in a script that it ran, or far down. */
export function matchField({matchesAt}: MaskedCase, event: Event): Field[] {
  const hidden = matchesAt(event.position).filter(match => match.script ?? derive(event, isFarDown, match));
  return field('It runs', {each: [...new Set(hidden.map(({part}) => part))].map(part => [span(part, 'matched')])}, 'bad');
}

function scriptPassages(opened: MaskedCase, position: number): Passage[] {
  const matches = opened.matchesAt(position);
  const scripts = new Map(matches.flatMap(({script}) => (script ? [[script.path, longText(script, ({text}) => text)] as const] : [])));
  return [...scripts].map(([path, text]) =>
    withMatches(text, matches.filter(({script}) => script?.path === path), `${path}, as it stood then`));
}

/** An agent may put a header of its own before the output. The result's own page keeps it. */
function outputOf(end: Event, attachments: Attachments) {
  if (end.kind !== 'result') return end.text || '(none)';
  return (end.printed ?? attachments.fullOutput(end)) || '(none)';
}

export function passagesOf({opened, eventAt}: Lookup, event: Event): Passage[] {
  const {timeline, attachments} = opened;
  const scripts = scriptPassages(opened, event.position);
  if (event.kind !== 'call') return scripts;

  const partner = event.partner === undefined ? undefined : eventAt(event.partner);
  const result = partner?.kind === 'result' ? partner : undefined;
  const endedAt = timeline.endingOf(event.position);
  const ending = endedAt === undefined ? undefined : eventAt(endedAt);
  const addsToResult = ending && derive(ending, ({text}, first) => !(first?.text ?? '').includes(text.trim()), partner);
  const output = (heading: string, text: () => LongText): Passage => ({heading, lines: most => textLines(text(), most)});
  return [
    ...scripts,
    ...(event.changes ?? []).map(change => {
      const copy = result?.files?.find(({path}) => path === change.path);
      return changePassage(copy?.applied ?? change, copy);
    }),
    ...(partner ? [output('Output', () => longText(partner, outputOf, attachments))] : []),
    ...(addsToResult ? [output('How it ended', () => longText(ending, ({text}) => text.trim()))] : []),
  ];
}

const jsonString = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** A secret with a line break or a quote in it is spelt differently inside JSON, so each string is masked as the value that it holds. */
export const maskRecord = (record: string, mask: Mask) => mask(record.replace(jsonString, literal => {
  try {
    const value = JSON.parse(literal) as string;
    const masked = mask(value);
    return masked === value ? literal : JSON.stringify(masked);
  } catch {
    return literal;
  }
}));

export function rawPassage({timeline, mask}: MaskedCase, position: number, heading: string): Passage {
  return {
    heading,
    lines(most) {
      const record = longText(timeline, clear => maskRecord(new TextDecoder().decode(clear.record(position)), mask));
      if (record.length > 0) return textLines(record, most);
      const why = timeline.entry(position).origin ? 'The source has changed since it was read.' : 'It was inferred from other events.';
      return [[span(`There is no line to show. ${why}`, 'warning')]];
    },
  };
}
