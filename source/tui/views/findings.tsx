// The first screen.
import type {GroupedFinding, Incident} from '../../model/incident.ts';
import type {Loss} from '../../model/loss.ts';
import {lossCounts} from '../../report/groups.ts';
import {expectedWords} from '../../report/incidents.ts';
import {actorWords} from '../../report/wording.ts';
import {counted} from '../../util/text.ts';
import {Cell, Rest, Words} from '../components/text.tsx';
import type {Evidence} from '../data.ts';
import {memoiseLast} from '../memoise.ts';
import {field, firstFew, prose, type Card} from '../text/card.ts';
import {createClock} from '../text/clock.ts';
import {joined, line, span, widthOf, wrap} from '../text/line.ts';
import {activityStrip} from './activity.ts';
import {
  causeFields, claimField, lossFields, noteFields, rescueField, resultField, secretField, whyField, witnessField,
} from './cause-and-effect.ts';
import {Host, noteSign} from './columns.tsx';
import {leadOf, matchField, passagesOf} from './content.ts';
import {firstAidLines} from './first-aid.ts';
import {incidentRow} from './incident.tsx';
import {cornerOf, titleOf} from './inspector.ts';
import {oneAfterAnother, rowsOf, type Listing, type Row, type View} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {outlineOf, type Item} from './outline.ts';
import {previewCard} from './timeline.tsx';
import {assessmentTones, fromMatch, gist, mention, outcomeTones, severityTones} from './words.ts';

function findingCard(lookup: Lookup, position: number): Card {
  const event = lookup.eventAt(position);
  return {
    title: titleOf(lookup, event),
    corner: cornerOf(event),
    lead: leadOf(lookup, event),
    fields: [
      ...noteFields(lookup, event),
      ...field('By', event.kind !== 'call' && actorWords(event)),
      ...matchField(lookup.opened, event),
      ...lossFields(lookup, event),
      ...rescueField(lookup, event.id),
      ...secretField(lookup, event),
      ...whyField(lookup, event, {brief: true}),
      ...causeFields(lookup, event, {brief: false}),
      ...resultField(lookup, event, {withOutput: true}),
      ...claimField(lookup, event),
      ...witnessField(lookup, event),
    ],
    passages: passagesOf(lookup, event),
  };
}

/** A count of each kind would leave a narrow row no room for its command. */
const briefCount = (losses: readonly Loss[]) =>
  (losses.every(({kind}) => kind === losses[0]!.kind) ? lossCounts(losses) : counted(losses.length, 'loss', 'losses'));

type StepProps = {lookup: Lookup; finding: GroupedFinding; incident?: Incident; width: number};

/** Under its incident, a step needs only as much of the date as differs within that. */
function StepColumns({lookup, finding: {event, position, time, assessment, severity, outcome}, incident, width}: StepProps) {
  const {from = 0, to = from} = incident ?? {};
  const when = (incident ? createClock(lookup.clock.zone, {from, to}) : lookup.clock).short(time);
  const isWide = width >= 100;
  const losses = lookup.lossesOf(event);
  const howBad = span(severity, severityTones[severity]);
  const effect = joined([
    lookup.notesOn(event).some(({type}) => type === 'dismissed') && span('dismissed', 'faint'),
    outcome !== 'completed' && span(outcome, outcomeTones[outcome]),
    isWide ? lossCounts(losses) : briefCount(losses) || howBad,
  ]);
  const room = width - 16 - when.length - widthOf(effect) - (isWide ? 9 : 0);
  return (
    <>
      <Cell width={12} text={line(noteSign(lookup, event), span(assessment.toUpperCase(), assessmentTones[assessment]))}/>
      <Words text={span(when, 'faint')}/>
      {isWide && <Cell width={8} text={howBad}/>}
      {!incident && <Host lookup={lookup} host={lookup.opened.timeline.entry(position).host}/>}
      <Rest text={fromMatch(lookup, position, gist(lookup, position), room)}/>
      <Words text={effect}/>
    </>
  );
}

const foldRow = (lookup: Lookup, expected: readonly GroupedFinding[], isOpen: boolean): Row => ({
  opens: 'fold',
  columns: () => (
    <>
      <Rest text={line(`${counted(expected.length, 'expected step')}${isOpen ? '' : ' folded'}`, span(`: ${expectedWords}`, 'faint'))}/>
      <Words text={span(isOpen ? '. folds' : '. lists', 'faint')}/>
    </>
  ),
  card: () => ({
    title: line(span(counted(expected.length, 'expected step'), 'strong')),
    lead: prose('A rule matched these, and the evidence explains them. They are sealed like any other finding.'),
    fields: field('Steps', {each: firstFew(expected, ({position}) => mention(lookup, position, {}), 20)}),
  }),
});

function rowOf(lookup: Lookup, item: Item, showsExpected: boolean): Row {
  if (item.type === 'incident') return incidentRow(lookup, item.incident);
  if (item.type === 'fold') return foldRow(lookup, item.expected, showsExpected);
  const {finding, finding: {position}, incident} = item;
  return {
    position,
    card: () => findingCard(lookup, position),
    columns: ({width}) => <StepColumns lookup={lookup} finding={finding} incident={incident} width={width}/>,
  };
}

const doubtRow = (lookup: Lookup, position: number, word: string, text?: string): Row => ({
  position,
  card: () => previewCard(lookup, position),
  columns() {
    const {id, time, host} = lookup.opened.timeline.entry(position);
    return (
      <>
        <Cell width={12} text={line(noteSign(lookup, id), span(word, 'faint'))}/>
        <Words text={span(lookup.clock.short(time), 'faint')}/>
        <Host lookup={lookup} host={host}/>
        <Rest text={text ?? lookup.opened.summary(position)}/>
      </>
    );
  },
});

const notYetComplete = line(span('This list is not yet complete. Sealing and restoring wait until it is.', 'warning'));

/** What is said when no incident needs a look. */
function quietWords({opened: {findings, counts}, recovery}: Lookup) {
  const losses = recovery?.losses.length ?? 0;
  const found = findings.length > 0 ? 'Every step that a rule matched is expected.' : `No findings: no rule matched in ${counted(counts.calls, 'call')}.`;
  return [
    line(span(`${found} That does not mean that nothing was harmed.`, 'strong')),
    ...(losses > 0 ? [line(span(`Even so, ${counted(losses, 'loss', 'losses')} can be seen in the record. Press 3 for what can be got back.`, 'warning'))] : []),
  ];
}

/** The incidents, worst first, and after them what could hide one: commands that could not be judged, and gaps. */
const listingOf = memoiseLast((lookup: Lookup, evidence: Evidence, showsExpected: boolean): Listing => {
  const {opened, firstAid, isFirstLook} = evidence;
  const outline = outlineOf(opened, showsExpected);
  const remarks = isFirstLook ? [notYetComplete] : outline[0]?.type === 'incident' ? [] : quietWords(lookup);
  const strip = memoiseLast((width: number) => activityStrip(lookup, width));
  return {
    ...oneAfterAnother(
      rowsOf(outline, item => rowOf(lookup, item, showsExpected)),
      rowsOf(opened.notAnalysed, ({position}) => doubtRow(lookup, position, 'unjudged')),
      rowsOf(opened.gaps, ({position}) => doubtRow(lookup, position, 'gap')),
      rowsOf(lookup.recovery?.gaps ?? [], ({position, detail}) => doubtRow(lookup, position, 'gap', detail)),
    ),
    banner: (width, height, selected) => [
      ...(firstAid ? firstAidLines(lookup, firstAid, width).slice(0, Math.max(1, height - 1)) : []),
      ...remarks.flatMap(each => wrap(each, width)).map(text => ({text})),
      ...[strip(width)?.(selected?.position)].flatMap(text => (text ? [{text}] : [])),
    ],
    empty: {
      title: line('What to try'),
      lead: prose('Press 2 to read the timeline, / to search all its text, or 5 to see which sources were found and which were not.'),
    },
  };
});

export const findingsView: View<'findings'> =
  {name: 'findings', listShare: 0.38, listing: ({lookup, evidence, state}) => listingOf(lookup, evidence, state.showsExpected)};
