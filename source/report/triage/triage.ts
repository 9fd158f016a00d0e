// The triage page: what still runs, then the most urgent incident, then a few lines on everything else.
import type {MaskedCase} from '../../case/masked-case.ts';
import {needsLook, type Note} from '../../model/finding.ts';
import {counted, isoTime} from '../../util/text.ts';
import {checkBundles, type BundleCheck} from '../bundle-checks.ts';
import {caseReportOf, type CaseReport} from '../case-report.ts';
import {fleetOf} from '../fleet.ts';
import {incidentViews, type IncidentView} from '../incident-views.ts';
import {blindSpots, noFindings, onlyExpected, period} from '../wording.ts';
import {
  writeCoverage, writeGaps, writeNotAnalysed, writeNotes, writeRecorders, writeSecrets, writeSettings, writeUnreadScripts,
} from './background-sections.ts';
import {commandsFor} from './commands.ts';
import {writeSteps} from './findings-section.ts';
import {writeFirstAid, writeRunning} from './first-aid-section.ts';
import {writeFleet} from './fleet-section.ts';
import {writeFolded, writeLatest, writeOtherLosses, writeOthers, writeTitle} from './incidents-section.ts';
import {writeLosses} from './losses-section.ts';
import {PageWriter, type Display} from './page-writer.ts';

function writeHeader(page: PageWriter, report: CaseReport, incidents: number) {
  const {host, hosts, counts, from, to, secrets, gaps, notAnalysed} = report;
  const extent = [counted(counts.sessions, 'session'), from && period(from, to)];
  page.row('', ['Triage', hosts.length > 1 ? counted(hosts.length, 'host') : host, ...extent].filter(Boolean).join(' · '), {style: 'bold'});
  page.row('', [
    ...counts.findings > 0 ? [counted(incidents, 'incident'), counted(counts.findings, 'finding')] : ['no findings'],
    counted(secrets.length, 'secret'), counted(gaps.length, 'gap'),
    ...notAnalysed.length > 0 ? [`${counted(notAnalysed.length, 'command')} not analysed`] : [],
  ].join(' · '));
  if (report.demo) page.row('', 'These are invented example incidents.', {style: 'dim'});
  if (report.scope) page.row('', `Narrowed to ${report.scope}; everything else is left out.`);
}

function writeBundles(page: PageWriter, bundles: readonly BundleCheck[]) {
  for (const {path, ok, verdict, cautions, answers} of bundles) {
    const passed = cautions.length > 0 ? 'holds intact evidence, with a caution' : 'verifies';
    page.heading(`BUNDLE ${path} ${ok ? passed : 'DOES NOT VERIFY: do not rely on what follows'}`, ok ? 'bold' : 'alarm');
    for (const caution of cautions) page.row('  ! ', caution, {style: 'bold'});
    for (const line of [...Object.values(answers), verdict]) page.row('  ', line);
  }
}

/** A terminal shows the end of a page, and the top may have scrolled away. */
function writeFooter(page: PageWriter, first: IncidentView | undefined) {
  page.blank();
  if (first) page.short('', `Start at the top: ${first.mayBeRunning ? 'a command may still be running' : first.title}`, {style: 'bold'});
  page.row('', 'Add --all to unfold everything, or --json for a script.', {style: 'dim'});
}

export async function triagePage(opened: MaskedCase, display: Display & {program?: string}, notes: readonly Note[] = []) {
  const report = await caseReportOf(opened, 0);
  const {incidents, otherLosses} = await incidentViews(opened, report);
  const commandFor = commandsFor(opened, display.program);
  const page = new PageWriter(display);
  const listed = incidents.filter(incident => page.showsAll || needsLook(incident));
  const inFull = page.some(listed, Math.max(1, opened.request.scope.incidents?.length ?? 0)).items;

  writeHeader(page, report, listed.length);
  const bundles = await checkBundles(opened);
  const fleet = await fleetOf(opened, bundles);
  writeFleet(page, report, fleet, bundles);
  writeBundles(page, bundles.filter(({ok}) => !ok || bundles.length === 1 || page.showsAll));
  const unended = writeRunning(page, report, new Set(opened.findings.filter(each => each.mayBeRunning).map(({event}) => event)));
  if (listed.length === 0) {
    page.heading(incidents.length === 0 ? noFindings : onlyExpected, 'plain');
    writeFirstAid(page, report, unended, undefined);
  }

  if (inFull.length < listed.length) writeLatest(page, listed, commandFor);
  for (const incident of inFull) {
    writeTitle(page, report, incident);
    writeLosses(page, incident.lost, commandFor);
    if (incident === inFull[0]) writeFirstAid(page, report, unended, opened.bundles.length > 0 ? undefined : commandFor('seal'));
    writeSteps(page, opened, incident.steps, listed.length > 1 ? 'amongOthers' : 'alone');
  }

  writeOthers(page, report, listed.slice(inFull.length));
  page.blank();
  if (page.showsAll) writeOtherLosses(page, otherLosses, commandFor);
  else writeFolded(page, report, otherLosses, commandFor);
  if (fleet.length === 0 || page.showsAll) writeSecrets(page, opened, report);
  writeNotAnalysed(page, report);
  writeUnreadScripts(page, report);
  writeGaps(page, report);
  writeNotes(page, opened, notes);
  writeRecorders(page, report);
  if (page.showsAll) writeSettings(page, report);
  writeCoverage(page, report);
  if (!page.showsAll) writeFooter(page, inFull[0]);
  return String(page);
}

const findingsWithContext = 100;

export async function triageJson(opened: MaskedCase, notes: readonly Note[] = []) {
  const report = await caseReportOf(opened, findingsWithContext);
  const losses = report.losses.map(loss => ({
    ...loss,
    window: loss.window && {from: isoTime(loss.window.from), to: isoTime(loss.window.to)},
  }));
  const bundles = await checkBundles(opened);
  return {...report, losses, notes, bundles, fleet: await fleetOf(opened, bundles), blindSpots};
}
