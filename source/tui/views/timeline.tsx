import {derive, maskedPart} from '../../case/masked-case.ts';
import type {Entry} from '../../model/event.ts';
import {isFlagged} from '../../model/finding.ts';
import {inAnyCase, searchedTexts} from '../../timeline/search.ts';
import {Cell, Rest, Words} from '../components/text.tsx';
import {recordsOf, type Selection} from '../selection.ts';
import {clamp} from '../state/list.ts';
import {field, firstFew, prose, type Card} from '../text/card.ts';
import {joined, line, span, widthOf, type Tone} from '../text/line.ts';
import {noteFields} from './cause-and-effect.ts';
import {When} from './columns.tsx';
import {leadOf, passagesOf} from './content.ts';
import {cornerOf, doubtFields, titleOf} from './inspector.ts';
import {rowsOf, type View} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {flat, fromMatch, mention, outcomeTones, projectName, severityTones, severityWord, witnessWord} from './words.ts';

const looks: Record<Entry['kind'], {label: string; tone: Tone; isProse?: true}> = {
  prompt: {label: 'prompt', tone: 'strong', isProse: true},
  brief: {label: 'brief', tone: 'plain', isProse: true},
  message: {label: 'says', tone: 'faint', isProse: true},
  thinking: {label: 'thinks', tone: 'faint', isProse: true},
  notice: {label: 'notice', tone: 'faint', isProse: true},
  result: {label: 'result', tone: 'faint', isProse: true},
  call: {label: 'call', tone: 'plain'},
  shell: {label: 'history', tone: 'plain'},
  ref: {label: 'reflog', tone: 'plain'},
  backup: {label: 'backup', tone: 'faint'},
  capture: {label: 'capture', tone: 'faint'},
  receipt: {label: 'receipt', tone: 'faint'},
  gap: {label: 'GAP', tone: 'warning'},
};

const timeOfDay = 8;

/** The time, with the date only where it differs from that of the row above. */
function timeBelow({clock, opened: {timeline}}: Lookup, {time}: Entry, above: number | undefined) {
  const text = clock.short(time);
  const date = text.slice(0, -timeOfDay);
  const isSameDay = time !== undefined && above !== undefined && date !== '' && clock.short(timeline.entry(above).time).startsWith(date);
  return isSameDay ? text.slice(-timeOfDay).padStart(text.length) : text;
}

type EventColumnsProps = {lookup: Lookup; position: number; above?: number; width: number};

function EventColumns({lookup, position, above, width}: EventColumnsProps) {
  const {opened, story} = lookup;
  const entry = opened.timeline.entry(position);
  const {kind, severity, outcome, tool} = entry;
  const {label, tone, isProse} = looks[kind];
  const {text: summary, isPath} = story.lineAt(position);
  const flagged = severity !== undefined && isFlagged(severity);
  const word = span(kind === 'shell' && entry.agent !== 'shell' ? 'typed' : label, tone === 'plain' ? 'faint' : tone);
  const name = kind === 'call' && tool ? span(tool.replace(/^mcp__.*__/, ''), 'accent') : word;
  const ending = kind === 'call' && outcome && outcome !== 'completed' && span(outcome, outcomeTones[outcome]);
  const right = joined([flagged && severityWord(severity), ending, witnessWord(lookup, entry)], ' ');
  const text = flagged
    ? span(fromMatch(lookup, position, summary, width - widthOf(right) - 32), severityTones[severity])
    : span(isProse ? flat(summary) : summary, tone);
  return (
    <>
      <When lookup={lookup} entry={entry} time={timeBelow(lookup, entry, above)}/>
      {width >= 96 && <Cell width={12} text={span(projectName(lookup, entry), 'faint')}/>}
      <Cell width={clamp(name.text.length, 7, 16)} text={name}/>
      <Words text={entry.subagent !== undefined && span('subagent›', 'faint')}/>
      <Rest text={text} keep={isPath ? 'end' : 'start'}/>
      <Words text={right}/>
    </>
  );
}

const aroundMatch = 8000;

/** Where a search found its text, which may be far down a long output or input. */
function foundField({opened: {mask, attachments}, eventAt}: Lookup, records: readonly number[], sought: string) {
  if (!sought) return [];
  const pattern = inAnyCase(sought);
  const around = (text: string, at: number) => maskedPart(text, at - aroundMatch, at + sought.length + aroundMatch, mask);
  const texts = records.flatMap(each =>
    derive(eventAt(each), (event, files) =>
      searchedTexts(event, files).filter(text => pattern.test(text)).map(text => around(text, text.search(pattern))), attachments));
  for (const text of texts) {
    const at = text.search(pattern);
    if (at >= 0) return field('Found', `${at > 30 ? '…' : ''}${flat(text.slice(Math.max(0, at - 30)), sought.length + 140)}`, 'warning');
  }

  return field('Found', texts.length > 0 && 'inside a secret, which is masked here. View 4 lists the secrets.', 'warning');
}

/** The captures, receipts, reflog entries, backups and notices that its row stands for. Its result has a passage. */
function recordsField(lookup: Lookup, event: Entry, records: readonly number[]) {
  const others = records.filter(position => position !== event.partner);
  function words(position: number) {
    const {kind} = lookup.opened.timeline.entry(position);
    return mention(lookup, position, event, `${kind === 'notice' ? '' : `${looks[kind].label}: `}${lookup.story.lineAt(position).text}`);
  }

  return field('Also', {each: firstFew(others, words, 20)});
}

/** An event's own text, without the account of its cause that the inspector adds. */
export function previewCard(lookup: Lookup, position: number, among?: {selection: Selection; sought: string}): Card {
  const event = lookup.eventAt(position);
  const records = among ? recordsOf(among.selection, position) : [];
  return {
    title: titleOf(lookup, event),
    corner: cornerOf(event),
    lead: leadOf(lookup, event),
    fields: [
      ...foundField(lookup, [position, ...records], among?.sought ?? ''),
      ...noteFields(lookup, event),
      ...doubtFields(lookup, event),
      ...recordsField(lookup, event, records),
    ],
    passages: passagesOf(lookup, event),
  };
}

export const timelineView: View<'timeline'> = {
  name: 'timeline',
  listShare: 0.65,
  listing: ({lookup, evidence: {selection, selection: {rows, query}}, state: {sought}}) => ({
    ...rowsOf(rows, (position, index) => ({
      position,
      columns: ({width, isFirst}) => <EventColumns lookup={lookup} position={position} above={isFirst ? undefined : rows[index - 1]} width={width}/>,
      card: () => previewCard(lookup, position, {selection, sought}),
    })),
    empty: query
      ? {title: line('No event fits the filter'), lead: prose(query, '', 'Press & to change it, or esc to drop it.')}
      : {title: line('No events'), lead: prose('Nothing was recorded in this scope. Press 5 to see which sources were read.')},
  }),
};
