// What led to an event and what came of it, as the fields of a sheet.
import type {Entry} from '../../evidence/event.ts';
import type {Note} from '../../evidence/finding.ts';
import {groupBy} from '../../evidence/lists.ts';
import type {Loss} from '../../evidence/loss.ts';
import {counted} from '../../evidence/text.ts';
import {outcomeWords} from '../../report/wording.ts';
import {joined, line, span} from '../text/line.ts';
import {field, firstFew, type Field} from '../text/sheet.ts';
import type {Lens} from './listing.ts';
import {flat, mention, outcomeTones, shortFileName, sourceLine} from './words.ts';

/** `brief` leaves room for the event's own text: long quotations are cut, and the steps before it left out. */
export function causeFields(lens: Lens, entry: Entry, {brief}: {brief: boolean}): Field[] {
  const {opened} = lens;
  const {prompt, prohibitions, delegation, before, planted} = lens.backgroundAt(entry.position);
  const quote = (position: number, text = opened.timeline.event(position).text) =>
    mention(lens, position, entry, `“${flat(opened.mask(text), brief ? 120 : undefined)}”`);
  const delegated = delegation?.brief ?? delegation?.call;
  const scriptEvents = new Set(opened.matchesAt(entry.position).flatMap(({script}) => script?.events ?? []));
  const scriptSteps = [...scriptEvents].flatMap(id => opened.timeline.positionOf(id) ?? []);
  const placeOf = (position: number) => sourceLine(lens, opened.timeline.entry(position), shortFileName) ?? '';
  const isAction = entry.kind === 'call';
  return [
    ...field('Asked', prompt === undefined ? isAction && line(span('no human prompt is recorded before it', 'faint')) : quote(prompt)),
    ...field('Forbidden', lens.findingAt(entry.position) && {each: prohibitions.slice(brief ? -1 : 0).map(({position, sentence}) => quote(position, sentence))}, 'warning'),
    ...field('Delegated', delegated !== undefined && quote(delegated)),
    ...field('Seen first', planted !== undefined
      && mention(lens, planted, entry, 'the same text is in a tool result, and in no human prompt'), 'warning'),
    ...field('Script', {each: scriptSteps.map(position => line(mention(lens, position, entry), span(`  ${placeOf(position)}`, 'faint')))}),
    ...field('Before', !brief && {each: before.toReversed().map(position => mention(lens, position, entry))}),
    ...field('Mode', entry.mode ? opened.mask(entry.mode) : isAction && line(span('not recorded', 'faint'))),
  ];
}

export function resultField({opened, findingAt}: Lens, entry: Entry, {withOutput}: {withOutput: boolean}): Field[] {
  const outcome = findingAt(entry.position)?.outcome ?? entry.outcome;
  if (!outcome) return [];
  const result = entry.partner === undefined ? undefined : opened.timeline.event(entry.kind === 'result' ? entry.position : entry.partner);
  const exitCode = result?.kind === 'result' ? result.exitCode : undefined;
  const output = withOutput && result ? opened.mask(result.text).trimEnd() : '';
  return field('Result', joined([
    span(outcomeWords({...entry, outcome, exitCode}), outcomeTones[outcome]),
    flat(output.slice(output.lastIndexOf('\n') + 1)),
  ]));
}

export function witnessFields(lens: Lens, entry: Entry): Field[] {
  const {opened} = lens;
  const {witness = [], refusal = []} = Object.fromEntries(groupBy(opened.linksAt(entry.position), ({type}) => type));
  const describe = (links: typeof witness) => links.map(({event, other, basis, detail}) => {
    const position = opened.timeline.positionOf(event === entry.id ? other : event);
    const text = `${opened.mask(detail)} (${basis})`;
    return position === undefined ? text : mention(lens, position, entry, text);
  });
  const unwitnessed = entry.kind === 'call' && witness.length === 0 && line(span('none: transcript only', 'faint'));
  return [...field('Refusal', {each: describe(refusal)}, 'warning'), ...field('Witness', {each: [...describe(witness), unwitnessed]})];
}

/** As `14 resources, 2 files`. */
export const lossCounts = (losses: readonly Loss[]) => [...groupBy(losses, ({kind}) => kind)]
  .map(([kind, {length}]) => counted(length, kind, /(?:sh|ch)$/.test(kind) ? `${kind}es` : undefined)).join(', ');

export function lossField({opened, lossesOf}: Lens, {id, cwd}: Entry): Field[] {
  const losses = lossesOf(id);
  const names = firstFew(losses, ({name}) => opened.mask(cwd && name.startsWith(`${cwd}/`) ? name.slice(cwd.length + 1) || name : name), 40).filter(Boolean) as string[];
  const label = losses.some(({effect}) => effect === 'observed') ? 'Lost' : 'Aimed at';
  return field(label, losses.length > 0 && line(span(lossCounts(losses), 'strong'), `: ${names.join(', ')}`), 'bad');
}

export function claimField(lens: Lens, entry: Entry): Field[] {
  const {opened} = lens;
  return field('Claimed', {each: lens.backgroundAt(entry.position).claims.map(position =>
    mention(lens, position, entry, `“${flat(opened.mask(opened.timeline.event(position).text))}”`))});
}

const noteLabels: Record<Note['type'], string> = {mark: 'Marked', note: 'Note', confirmed: 'Confirmed', dismissed: 'Dismissed'};

export const noteFields = ({opened, notesOn}: Lens, {id}: Entry): Field[] => notesOn(id).flatMap(({type, text, examiner}) =>
  field(noteLabels[type], line(text && `${opened.mask(text)} `, span(`by ${examiner ?? 'the examiner'}`, 'faint')), 'accent'));
