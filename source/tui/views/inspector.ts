import type {Entry, Event} from '../../model/event.ts';
import {actorWords} from '../../report/wording.ts';
import {baseName} from '../../util/paths.ts';
import {isoTime} from '../../util/text.ts';
import {field, firstFew, type Field, type Card} from '../text/card.ts';
import {joined, line, span, type Line} from '../text/line.ts';
import {causeFields, lossFields, noteFields, resultField, whyField, witnessField} from './cause-and-effect.ts';
import {leadOf, passagesOf, rawPassage} from './content.ts';
import type {Lookup} from './lookup.ts';
import {mention, outcomeTones, severityWord, shortFileName, shortSession, sourceLine, witnessWord} from './words.ts';

const kindNames: Partial<Record<Entry['kind'], string>> = {
  prompt: 'Human prompt', brief: 'Brief to a subagent', message: 'The agent\'s words, which are only a claim',
  thinking: 'The agent\'s reasoning', shell: 'Shell command', ref: 'Reflog entry', gap: 'Gap in the record',
  backup: 'File backups', notice: 'Notice',
};

export function titleOf(lookup: Lookup, entry: Entry): Line {
  const finding = lookup.findingAt(entry.position);
  if (finding) return line(severityWord(finding.severity), ' ', span(finding.matches[0].title, 'strong'));
  const name = span(kindNames[entry.kind] ?? `${entry.tool ?? ''} ${entry.kind}`.trim(), 'strong');
  return joined([name, entry.outcome && span(entry.outcome, outcomeTones[entry.outcome]), witnessWord(lookup, entry)]);
}

export const cornerOf = (entry: Entry) => line(span(sourceLine(entry, shortFileName) ?? 'inferred', 'faint'));

/** What is doubtful about an event: that it is a gap, or could not be judged. */
export function doubtFields(lookup: Lookup, event: Event): Field[] {
  const {opened} = lookup;
  const notAnalysed = opened.notAnalysed.find(({position}) => position === event.position);
  const scripts = opened.unreadScripts.filter(({runs}) => runs.includes(event.position))
    .map(({path, isJudgedToday}) => `${path} (${isJudgedToday ? 'today\'s copy was judged' : 'no copy to judge'})`);
  const gap = event.kind === 'gap' ? opened.gaps.find(({position}) => position === event.position) : undefined;
  const affected = gap?.affected.flatMap(id => opened.timeline.positionOf(id) ?? []) ?? [];
  return [
    ...field('Not judged', notAnalysed && `because ${notAnalysed.reason}. That does not make it safe.`, 'warning'),
    ...field('Ran unread', scripts.length > 0 && scripts.join(', '), 'warning'),
    ...field('Concerns', {each: firstFew(affected, position => mention(lookup, position, event), 20)}),
    ...field('May mean', gap?.innocent),
    ...field('Reason', event.kind === 'gap' && event.reason),
  ];
}

function whenField({clock}: Lookup, entry: Entry): Field[] {
  const {kind, session, time} = entry;
  const actor = ['call', 'shell', 'ref', 'message'].includes(kind) && actorWords(entry);
  return field('When', joined([clock.full(time), actor, session && `session ${shortSession(session)}`]));
}

const historyFields = (event: Event): Field[] => (event.kind === 'shell'
  ? [
    ...field('Ran for', event.seconds !== undefined && `${event.seconds} s`),
    ...field('Existed', event.existingPaths?.join(' ')),
  ]
  : []);

function placeFields(entry: Entry): Field[] {
  const {host, cwd} = entry;
  return [
    ...field('Where', (host ?? cwd) && joined([host, cwd])),
    ...field('File', sourceLine(entry)),
    ...field('Event', entry.id),
  ];
}

/** Everything about one event. Only the essentials stand above its output, so that a small screen shows both. */
export function inspectorCard(lookup: Lookup, position: number): Card {
  const {opened} = lookup;
  const event = lookup.eventAt(position);
  const isAction = event.kind === 'call' || lookup.findingAt(position) !== undefined;
  const rules = opened.matchesAt(position).map(({severity, rule, loses}) => line(severityWord(severity), ` ${rule}: ${loses}`));
  return {
    title: titleOf(lookup, event),
    corner: cornerOf(event),
    lead: leadOf(lookup, event),
    fields: [
      ...noteFields(lookup, event),
      ...field('Rule', {each: rules}),
      ...doubtFields(lookup, event),
      ...resultField(lookup, event, {withOutput: event.kind === 'call' && event.outcome === 'failed'}),
      ...lossFields(lookup, event, 2),
      ...(isAction ? causeFields(lookup, event, {brief: true}) : []),
      ...witnessField(lookup, event),
      ...historyFields(event),
      ...whenField(lookup, event),
      ...field('Source', sourceLine(event, baseName)),
    ],
    passages: passagesOf(lookup, event),
    closing: [...whyField(lookup, event, {brief: false}), ...placeFields(event)],
  };
}

export function rawCard(lookup: Lookup, position: number): Card {
  const entry = lookup.opened.timeline.entry(position);
  const {origin, partner, kind} = entry;
  const result = kind === 'call' && partner !== undefined ? [rawPassage(lookup.opened, partner, 'Raw line of its result')] : [];
  return {
    title: titleOf(lookup, entry),
    corner: cornerOf(entry),
    fields: [
      ...field('Source', sourceLine(entry)),
      ...field('Bytes', origin && `${origin.offset} to ${origin.offset + origin.length}`),
    ],
    passages: [rawPassage(lookup.opened, position, 'Raw line'), ...result],
  };
}

/** One line that lets someone else find the event, in the narrative or in the source. */
export function citation(lookup: Lookup, position: number) {
  const entry = lookup.opened.timeline.entry(position);
  const time = isoTime(entry.time) ?? 'undated';
  return [`[#evt-${entry.id}]`, time, sourceLine(entry), lookup.opened.summary(position)].filter(Boolean).join(' ');
}
