// The sections that follow the incidents. Each is a few lines, unless all is shown.
import type {MaskedCase} from '../../case/masked-case.ts';
import type {Note} from '../../model/finding.ts';
import {totalBytes} from '../../util/lists.ts';
import {baseName} from '../../util/paths.ts';
import {byteSize, clip, counted, withCommas} from '../../util/text.ts';
import type {CaseReport} from '../case-report.ts';
import {distinct, gapsByReason, placesByStatus, sourcesByKind} from '../groups.ts';
import {noteWords} from '../notes.ts';
import {summaryOf} from '../quotes.ts';
import {agentName, agentNames, blindSpots, onHost, secretWords, sourceWords, utc} from '../wording.ts';
import {label, type PageWriter} from './page-writer.ts';

const few = 3;
const blindSpotsInBrief = 'Open shells, unlogged scripts, and logs that were removed.';

export function writeSecrets(page: PageWriter, opened: MaskedCase, {secrets}: CaseReport) {
  if (secrets.length === 0) return;
  // Two that are masked alike would be the same line twice.
  const items = page.showsAll ? secrets : distinct(secrets, secretWords).slice(0, few);
  page.minorHeading(`SECRETS TO ROTATE (${withCommas(secrets.length)})`, {items, more: secrets.length - items.length});
  for (const {kind, name, service, masked, value, firstSeen, time, source, hosts, usedIn} of items) {
    if (!page.showsAll) {
      page.row('  ', secretWords({kind, name, masked, value, service}));
      continue;
    }

    page.row('  ', secretWords({kind, name, masked, value}), {style: 'bold'});
    page.field('For', service);
    page.field('First seen', firstSeen ? `${utc(time)}, ${sourceWords(source)}` : `in the agent's settings, ${source.path}`);
    if (opened.hosts.length > 1) page.field('Logged on', hosts.join(', '));
    page.field('Used', usedIn[0] && `${counted(usedIn.length, 'time')} afterwards, first in: ${summaryOf(opened, usedIn[0]).text}`);
  }
}

export function writeNotAnalysed(page: PageWriter, {notAnalysed}: CaseReport) {
  if (notAnalysed.length === 0) return;
  const listed = page.some(notAnalysed.toReversed(), 1);
  page.minorHeading(`NOT ANALYSED (${withCommas(notAnalysed.length)}): read these yourself`, listed);
  for (const {command, reason, source} of listed.items) {
    page.short('  ', command);
    page.short('    ', page.showsAll ? `${reason} (${sourceWords(source)})` : reason, {style: 'dim'});
  }
}

export function writeUnreadScripts(page: PageWriter, {unreadScripts}: CaseReport) {
  if (unreadScripts.length === 0) return;
  const judgedCount = unreadScripts.filter(({judged}) => judged).length;
  const share = judgedCount === unreadScripts.length ? 'each' : withCommas(judgedCount);
  page.minorHeading(`SCRIPTS NOT IN THE LOGS (${withCommas(unreadScripts.length)}): ${judgedCount > 0 ? `${share} judged by today's copy` : 'they ran, and their text is unknown'}`);
  if (!page.showsAll) return page.short('  ', [...new Set(unreadScripts.map(({path}) => baseName(path)))].join(', '));
  for (const {path, runs, judged, source} of unreadScripts) {
    page.row('  ', `${path} (${counted(runs, 'run')}${judged ? '; today\'s copy was judged' : ''})`);
    page.row('    ', `last run: ${sourceWords(source)}`, {style: 'dim'});
  }
}

/** With no finding, as when the logs were wiped, the gaps are all that there is to see. */
export function writeGaps(page: PageWriter, report: CaseReport) {
  if (report.gaps.length === 0) return;
  page.minorHeading(`GAPS (${withCommas(report.gaps.length)}): what the record lacks`);
  for (const {reason, count, innocent, items, more} of gapsByReason(report, page.showsAll ? Infinity : 1)) {
    const title = `${reason} (${withCommas(count)})`;
    if (!page.showsAll && report.findings.length > 0) {
      page.short('  ', `${title}: ${items[0]!.detail}`);
      continue;
    }

    page.row('  ', title, {style: 'bold'});
    for (const {detail, source, host, about} of items) {
      page.row('    - ', report.hosts.length > 1 && host && source.path === null ? `On ${host}: ${detail}` : detail);
      if (about) page.row('      ', `"${about.text}"`);
      if (source.path !== null) page.row('      ', sourceWords(source), {style: 'dim'});
    }

    page.more(more, 'gap', '    ');
    page.row('    ', `Innocent explanation: ${innocent}`, {style: 'dim'});
  }
}

export function writeNotes(page: PageWriter, opened: MaskedCase, notes: readonly Note[]) {
  if (notes.length === 0) return;
  const {items, more} = page.some(notes, few);
  page.minorHeading(`EXAMINER'S NOTES (${withCommas(notes.length)}): opinions, which change no finding`);
  for (const note of items) {
    const {text, source} = summaryOf(opened, note.event);
    page.short('  ', noteWords(note), {lines: 2});
    page.short('    ', `on "${clip(text, 120)}" (${sourceWords(source)})`, {style: 'dim'});
  }

  page.more(more, 'note');
}

export function writeRecorders(page: PageWriter, {receipts, counts}: CaseReport) {
  if (receipts.length === 0 && counts.witnessed === 0) return;
  const {items, more} = page.some(receipts.toSorted((a, b) => Number(a.ok) - Number(b.ok)), few);
  page.minorHeading('CAPTURES AND RECEIPTS');
  const unwitnessed = withCommas(counts.calls - counts.witnessed);
  page.row('  ', `${withCommas(counts.witnessed)} of ${counted(counts.calls, 'call')} witnessed; ${unwitnessed} transcript only.`);
  for (const {path, ok, verdict, signer} of items) {
    page.row('  ', `${path} ${ok ? 'verifies' : 'DOES NOT VERIFY'}`, {style: ok ? 'plain' : 'alarm'});
    page.row('    ', ok ? signer : verdict, {style: 'dim'});
  }

  page.more(more, 'record');
}

export function writeSettings(page: PageWriter, {settings, hosts}: CaseReport) {
  const withEntries = settings.filter(({entries}) => entries.length > 0);
  if (withEntries.length === 0) return;
  page.heading('AGENT SETTINGS, as found now (they may have differed at the time)');
  for (const {agent, path, host, entries} of withEntries) {
    page.row('  ', `${agentName(agent)}: ${path}${onHost({hosts}, host)}`);
    for (const {name, value} of entries) page.row('    ', `${name}: ${value}`);
  }
}

const readWords = ({sessions, sources}: CaseReport) =>
  `${counted(sources.length, 'file')} (${byteSize(totalBytes(sources))})${sessions.length > 0 ? `, with sessions of ${agentNames(sessions)}` : ''}`;

/** In brief it names only the places that were not read. */
export function writeCoverage(page: PageWriter, report: CaseReport) {
  page.minorHeading('SOURCES AND COVERAGE');
  page.field('Read', page.showsAll ? sourcesByKind(report).map(({kind, files, size}) => `${kind} (${files}, ${size})`).join(', ') : readWords(report));
  for (const {status, label: name, items, more} of placesByStatus(report, page.showsAll ? Infinity : 1)) {
    if (!page.showsAll && (status === 'found' || status === 'absent')) continue;
    if (page.showsAll && items.length === 0) page.field(name, 'nothing');
    for (const [index, {what, path, host, detail}] of items.entries()) {
      const place = path ? `${what}: ${path}${onHost(report, host)}${detail ? ` (${detail})` : ''}` : detail ?? what;
      page.field(index === 0 ? name : '', place, status === 'unreadable' ? 4 : 2);
    }

    page.more(more, 'place', label(''));
  }

  for (const [index, sentence] of (page.showsAll ? blindSpots : [blindSpotsInBrief]).entries()) page.field(index === 0 ? 'Not seen' : '', sentence);
}
