// What led to an event, what came of it, and the examiner's notes on it, as the fields of a card.
import {longText} from '../../case/masked-case.ts';
import type {Entry, EventId} from '../../model/event.ts';
import type {Note} from '../../model/finding.ts';
import type {Loss} from '../../model/loss.ts';
import {linkedAt} from '../../report/context.ts';
import {lossCounts} from '../../report/groups.ts';
import {approvalWords, outcomeWords} from '../../report/wording.ts';
import {groupBy} from '../../util/lists.ts';
import {relativeTo} from '../../util/paths.ts';
import {field, firstFew, type Field} from '../text/card.ts';
import {joined, line, span} from '../text/line.ts';
import type {Lookup} from './lookup.ts';
import {callOf, flat, gist, mention, outcomeTones, shortFileName, sourceLine, witnessWord} from './words.ts';

const quoter = (lookup: Lookup, beside: Entry, longest?: number) => (position: number, text = lookup.eventAt(position).text) =>
  mention(lookup, position, beside, `“${flat(text, longest)}”`);

/** `brief` leaves room for the event's own text: long quotations are cut, and the steps before it left out. */
export function causeFields(lookup: Lookup, entry: Entry, {brief}: {brief: boolean}): Field[] {
  const {opened} = lookup;
  const {prompt, promptText, prohibitions, brief: delegated, before, planted} = lookup.contextAt(entry.position);
  const quote = quoter(lookup, entry, brief ? 120 : undefined);
  const scriptEvents = new Set(opened.matchesAt(entry.position).flatMap(({script}) => script?.events ?? []));
  const scriptSteps = [...scriptEvents].flatMap(id => opened.timeline.positionOf(id) ?? []);
  const placeOf = (position: number) => sourceLine(opened.timeline.entry(position), shortFileName) ?? '';
  const forbidden = lookup.findingAt(entry.position) ? prohibitions.slice(brief ? -1 : 0) : [];
  const isAction = entry.kind === 'call';
  return [
    ...field('Asked', prompt === undefined
      ? isAction && line(span('no human prompt is recorded before it', 'faint'))
      : quote(prompt, promptText)),
    ...field('Forbidden', {each: forbidden.map(({position, sentence}) => quote(position, sentence))}, 'warning'),
    ...field('Delegated', delegated !== undefined && quote(delegated)),
    ...field('Seen first', planted !== undefined
      && mention(lookup, planted, entry, `in a tool result, and in no human prompt: ${gist(lookup, callOf(lookup, planted))}`), 'warning'),
    ...refusalFields(lookup, entry),
    ...field('Script', {each: scriptSteps.map(position => line(mention(lookup, position, entry), span(`  ${placeOf(position)}`, 'faint')))}),
    ...field('Before', !brief && {each: before.toReversed().map(position => mention(lookup, position, entry))}),
    ...field('Mode', entry.mode ? entry.mode : isAction && line(span('not recorded', 'faint'))),
    ...field('Approval', isAction && entry.approval && approvalWords(entry)),
  ];
}

/** A refusal links the call that was refused with the later one that went for the same target. */
function refusalFields(lookup: Lookup, entry: Entry): Field[] {
  return lookup.contextAt(entry.position).refusals.flatMap(({position, isOwn: isRetry, basis, detail}) => {
    if (position === undefined) return [];
    const call = mention(lookup, position, entry);
    return isRetry
      ? field('Refused', {each: [call, `${detail} (${basis})`]}, 'warning')
      : field('Then tried', line(call, ` (${basis})`), 'warning');
  });
}

const noteLabels: Record<Note['type'], string> = {mark: 'Marked', note: 'Note', confirmed: 'Confirmed', dismissed: 'Dismissed'};

export const noteFields = ({notesOn}: Lookup, {id}: Entry): Field[] => notesOn(id).flatMap(({type, text, examiner}) =>
  field(noteLabels[type], line(text && `${text} `, span(`by ${examiner ?? 'the examiner'}`, 'faint')), 'accent'));

export function resultField({findingAt, eventAt}: Lookup, entry: Entry, {withOutput}: {withOutput: boolean}): Field[] {
  const outcome = findingAt(entry.position)?.outcome ?? entry.outcome;
  if (!outcome) return [];
  const result = entry.partner === undefined ? undefined : eventAt(entry.kind === 'result' ? entry.position : entry.partner);
  const exitCode = result?.kind === 'result' ? result.exitCode : undefined;
  const whole = withOutput && result ? longText(result, ({text}) => text.trimEnd()) : undefined;
  const output = whole?.part(whole.length - 4000, whole.length) ?? '';
  return field('Result', joined([
    span(outcomeWords({kind: entry.kind, agent: entry.agent, outcome, exitCode}), outcomeTones[outcome]),
    flat(output.slice(output.lastIndexOf('\n') + 1)),
  ]));
}

/** These reasons have fields of their own, which quote the evidence. */
const quotedReasons = new Set(['forbidden', 'retried', 'complaint', 'admission']);

/** Why it is called harmful, unexplained or expected. */
export function whyField({findingAt}: Lookup, {position}: Entry, {brief}: {brief: boolean}): Field[] {
  const reasons = findingAt(position)?.reasons ?? [];
  return field('Why', {each: (brief ? reasons.slice(0, 1).filter(({code}) => !quotedReasons.has(code)) : reasons).map(({text}) => text)});
}

export function witnessField(lookup: Lookup, entry: Entry): Field[] {
  const witnesses = linkedAt(lookup.opened, entry.position, 'witness').map(({position, detail, basis}) => {
    const text = `${detail} (${basis})`;
    return position === undefined ? line(text) : mention(lookup, position, entry, text);
  });
  const [first, ...others] = witnesses;
  if (!first) return field('Witness', entry.kind === 'call' && line(span('none: transcript only', 'faint')));
  return field('Witness', {each: [joined([witnessWord(lookup, entry), first]), ...others]});
}

function lossName({kind, name}: Loss, cwd: string | undefined) {
  if (kind === 'commit') return name.replace(/^([\da-f]{7})[\da-f]+$/, '$1');
  return relativeTo(name, cwd) ?? name;
}

function lossLabel({basis, effect}: Loss) {
  if (basis === 'inferred') return 'Inferred';
  return effect === 'observed' ? 'Lost' : 'Aimed at';
}

/** What the record shows to be gone is kept apart from what the command only named, and from what was worked out. */
export function lossFields(lookup: Lookup, {id, cwd}: Entry, mostNames = 40): Field[] {
  const groups = groupBy(lookup.lossesOf(id), lossLabel);
  return (['Lost', 'Aimed at', 'Inferred'] as const).flatMap(label => {
    const losses = groups.get(label);
    if (!losses) return [];
    const names = firstFew(losses, loss => lossName(loss, cwd), mostNames).filter(Boolean) as string[];
    return field(label, line(label === 'Inferred' && 'loss of ', span(lossCounts(losses), 'strong'), `: ${names.join(', ')}`), 'bad');
  });
}

export function rescueField({recovery}: Lookup, ...events: EventId[]): Field[] {
  const commits = recovery?.commits.filter(({event, inObjectStore}) => events.includes(event) && inObjectStore !== false) ?? [];
  return field('Rescue', {each: firstFew(commits, ({rescue}) => rescue, 3)}, 'good');
}

export const secretField = (lookup: Lookup, entry: Entry): Field[] => field('Rotate', {
  each: firstFew(lookup.secretsUsedIn(entry.id), ({masked, firstSeen}) => {
    const position = firstSeen === undefined || firstSeen === entry.id ? undefined : lookup.opened.timeline.positionOf(firstSeen);
    return line(masked, position !== undefined && line(', first seen ', mention(lookup, callOf(lookup, position), entry)));
  }),
}, 'warning');

export function claimField(lookup: Lookup, entry: Entry): Field[] {
  const {claims, admission, complaint} = lookup.contextAt(entry.position);
  const quote = quoter(lookup, entry);
  return [
    ...field('Claimed', {each: claims.filter(position => position !== admission?.position).map(position => quote(position))}),
    ...field('Admitted', admission && quote(admission.position, admission.sentence), 'warning'),
    ...field('Complaint', complaint && quote(complaint.position, complaint.sentence), 'warning'),
  ];
}
