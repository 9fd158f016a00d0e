// The first incident in full, and a line for each of the others.
import {withCommas} from '../../util/text.ts';
import {day} from '../../util/time.ts';
import type {CaseReport} from '../case-report.ts';
import {distinctLosses, lossCounts} from '../groups.ts';
import type {IncidentView, Lost} from '../incident-views.ts';
import {agentsOf, expectedWords} from '../incidents.ts';
import {onHost, period} from '../wording.ts';
import type {CommandFor} from './commands.ts';
import {writeLosses} from './losses-section.ts';
import type {PageWriter} from './page-writer.ts';

const mostOthers = 5;

export function writeTitle(page: PageWriter, report: CaseReport, {id, title, host, folder, from, to, assessment, steps}: IncidentView) {
  page.heading(`INCIDENT ${id}  ${title}`, assessment === 'harmful' ? 'alarm' : 'bold');
  const place = `${folder ?? ''}${onHost(report, host)}`.trim();
  page.row('  ', [period(from, to), agentsOf(steps.map(({row}) => row)), place].filter(Boolean).join(' · '));
}

const latestOf = (incidents: readonly IncidentView[]) => incidents.reduce((a, b) => ((b.to ?? '') > (a.to ?? '') ? b : a));

/** An older incident can be the more urgent, but the latest is likely to be why someone is looking. */
export function writeLatest(page: PageWriter, incidents: readonly IncidentView[], commandFor: CommandFor) {
  const [first] = incidents;
  if (!first) return;
  const {id, title, to} = latestOf(incidents);
  if (id === first.id || (first.to && Date.parse(to!) - Date.parse(first.to) < day)) return;
  page.heading(`LATEST, on ${to!.slice(0, 10)}: ${title}`);
  page.row('  ', 'The page leads with an older one that looks worse. To see this one:');
  page.verbatim('    ', commandFor('triage', id), 'command');
}

/** However low it ranks, the latest is listed. */
function withLatest(others: readonly IncidentView[]) {
  const [latest, first] = [latestOf(others), others.slice(0, mostOthers)];
  return first.includes(latest) ? first : [...first.slice(0, -1), latest];
}

export function writeOthers(page: PageWriter, report: CaseReport, others: readonly IncidentView[]) {
  if (others.length === 0) return;
  const listed = withLatest(others);
  const legend = listed.some(({assessment}) => assessment === 'harmful') ? '! is harmful; ' : '';
  page.heading(`OTHER INCIDENTS (${withCommas(others.length)}): ${legend}add --incident ID to see one`);
  for (const {id, title, host, to, assessment, severity} of listed) {
    const lead = `${assessment === 'harmful' ? '!' : ' '} ${id} ${(to?.slice(0, 10) ?? 'undated').padEnd(10)} ${severity.padEnd(8)} `;
    page.short(lead, `${title}${onHost(report, host)}`, {lines: 2, leadStyle: assessment === 'harmful' ? 'alarm' : 'plain'});
  }

  page.more(others.length - listed.length, 'incident');
}

/** The expected steps in one line, and what they and the smallest deletions took in another. */
export function writeFolded(page: PageWriter, {findings}: CaseReport, {losses, files}: Lost, commandFor: CommandFor) {
  const expected = findings.filter(({assessment}) => assessment === 'expected').length;
  if (expected > 0) page.minorHeading(`EXPECTED STEPS (${withCommas(expected)}): ${expectedWords}`);
  if (losses.length === 0) return;
  const taken = distinctLosses(losses);
  page.minorHeading(`TAKEN BY EXPECTED OR SMALL STEPS: ${lossCounts(taken)}`);
  page.short('  ', taken.slice(-mostOthers).reverse().map(({name}) => name).join(', '));
  if (files.length > 0) page.verbatim('  To restore: ', commandFor('recover'), 'command');
}

export function writeOtherLosses(page: PageWriter, lost: Lost, commandFor: CommandFor) {
  if (lost.losses.length === 0) return;
  page.heading('EXPECTED OR SMALL STEPS, which make no incident of their own');
  writeLosses(page, lost, commandFor);
}
