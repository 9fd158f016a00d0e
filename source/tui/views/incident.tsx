// The row that heads an incident on the first screen. It answers "what did I lose, and can I have it back?".
import {needsLook} from '../../model/finding.ts';
import type {Incident} from '../../model/incident.ts';
import type {Grade} from '../../model/loss.ts';
import {isHosted} from '../../recover/next-places.ts';
import {agentsOf, copyPhrases, incidentTitle, lossGroups} from '../../report/incidents.ts';
import {counted, withCommas} from '../../util/text.ts';
import {AsManyAsFit, Words} from '../components/text.tsx';
import {field, firstFew, type Card} from '../text/card.ts';
import {dayOf} from '../text/clock.ts';
import {joined, line, span} from '../text/line.ts';
import {rescueField} from './cause-and-effect.ts';
import {Host} from './columns.tsx';
import type {Row} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {gradeTones, mention} from './words.ts';

/** Until the losses are known, a title would speak only of steps, as if nothing were lost. */
const titleOf = (lookup: Lookup, incident: Incident) =>
  incidentTitle(lookup.opened, incident, lookup.lossesIn(incident)) + (lookup.recovery ? '' : ', losses not yet known');

const agentsIn = ({opened}: Lookup, {findings}: Incident) => agentsOf(findings.map(({position}) => opened.timeline.entry(position)));

function prospect(lookup: Lookup, incident: Incident) {
  const files = lookup.lossesIn(incident).filter(({kind}) => kind === 'file');
  const grades = lookup.gradesIn(incident);
  if (!grades || files.length === 0) return [];
  const count = (grade: Grade) => files.filter(({name}) => grades.get(name) === grade).length;
  const best = (['whole', 'partial'] as const).find(grade => count(grade) > 0);
  return line(' ', span(best ? `${withCommas(count(best))} ${copyPhrases[best]} (R)` : copyPhrases.none, gradeTones[best ?? 'none']));
}

function incidentCard(lookup: Lookup, incident: Incident): Card {
  const {id, host, folder, from, to} = incident;
  const {clock, recovery, opened} = lookup;
  const steps = incident.findings.filter(needsLook);
  const events = new Set(steps.map(({event}) => event));
  const losses = lookup.lossesIn(incident);
  const grades = lookup.gradesIn(incident);
  const groups = lossGroups(losses, path => grades && (grades.get(path) ?? 'none'), folder ?? '');
  const doubts = new Set(recovery?.incomplete.filter(({event}) => events.has(event)).map(({reason}) => reason));
  const hasCopy = groups.some(({grade}) => grade === 'whole' || grade === 'partial');
  const expected = incident.findings.length - steps.length;
  return {
    title: line(span(titleOf(lookup, incident), 'strong')),
    corner: line(span(`incident ${id}`, 'faint')),
    fields: [
      ...groups.flatMap(({grade, count, state, names}, index) => field(index === 0 ? 'Lost' : '', line(
        span(count, 'strong'), grade && span(`${grade === 'whole' ? '' : ','} ${state}`, gradeTones[grade]), ': ', joined(firstFew(names, name => name), ', '),
      ), 'bad')),
      ...field('Maybe more', {each: firstFew([...doubts], reason => reason, 20)}, 'warning'),
      ...field('Get back', {each: [
        hasCopy && 'R restores them into a new folder. 7 shows each, to pick from.',
        losses.some(loss => isHosted(loss)) && 'Ask whoever keeps the backups, now. 3 has the text for a support ticket.',
      ]}, 'good'),
      ...rescueField(lookup, ...events),
      ...field('When', clock.period(from, to)),
      ...field('Where', (host ?? folder) && joined([host, folder, agentsIn(lookup, incident)])),
      ...field('Steps', {each: [
        ...firstFew(steps.toSorted((a, b) => a.position - b.position), ({position}) => mention(lookup, position, opened.timeline.entry(position)), 20),
        expected > 0 && line(span(`and ${counted(expected, 'expected step')}`, 'faint')),
      ]}),
    ],
  };
}

export const incidentRow = (lookup: Lookup, incident: Incident): Row => ({
  opens: 'card',
  copy: () => ({what: 'the id for --incident', text: incident.id}),
  card: () => incidentCard(lookup, incident),
  columns() {
    const agents = agentsIn(lookup, incident);
    return (
      <>
        <Words text={span(dayOf(incident.from, lookup.clock.zone, Date.now()), 'accent')}/>
        <Host lookup={lookup} host={incident.host}/>
        <AsManyAsFit>
          <Words text={span(titleOf(lookup, incident), 'strong')}/>
          <Words text={agents && span(` · ${agents}`, 'faint')}/>
        </AsManyAsFit>
        <Words text={prospect(lookup, incident)}/>
      </>
    );
  },
});
