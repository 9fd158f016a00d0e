// What the templates are given. It holds nothing that depends on the clock or on the state of the host when it is written.
import type {MaskedCase} from '../../case/masked-case.ts';
import type {Note} from '../../model/finding.ts';
import {clip, shellWord} from '../../util/text.ts';
import type {BundleCheck} from '../bundle-checks.ts';
import {caseReportOf, type CaseReport} from '../case-report.ts';
import {bundlesByHost, fleetOf, fleetWords, mostHeldFirst} from '../fleet.ts';
import {gapsByReason, kindsNotSearched, lossCounts, lossesByFinding, placesByStatus, severityCounts, some, sourcesByKind} from '../groups.ts';
import {maskedNotes} from '../notes.ts';
import {quoteNaming, summaryOf} from '../quotes.ts';
import {agentNames, blindSpots, listWords, noFindings} from '../wording.ts';
import type {Custody} from './custody.ts';
import {chronologyOf, findingsInFull, findingsOf} from './findings.ts';
import {firstPageOf} from './first-page.ts';
import type {ReportScope} from './scope.ts';

export type NarrativeOptions = {
  notes: readonly Note[];
  custody?: Custody;
  bundles?: readonly BundleCheck[];
  /** Tell only of the incidents that were chosen, or else of the most urgent. A bundle's own narrative tells of all that it holds. */
  isForOthers?: boolean;
};

const mostRows = 40;
const mostNotes = 1000;
const mostFleetSecrets = 1000;

/** The files that hold findings come first, so that they are among those listed. */
function sourcesOf({sources, findings}: CaseReport) {
  const telling = new Set(findings.map(({source}) => source.path));
  return some(sources.toSorted((a, b) => Number(telling.has(b.path)) - Number(telling.has(a.path))), mostRows);
}

const noteRow = (opened: MaskedCase, {text, ...note}: Note) =>
  ({...note, paragraphs: clip(text, 8000).split(/\s*\n\s*/).filter(Boolean), about: summaryOf(opened, note.event).text});

const secretRow = (opened: MaskedCase, secret: CaseReport['secrets'][number]) => {
  const {firstSeen, name, value, masked} = secret;
  const position = firstSeen === undefined ? undefined : opened.timeline.positionOf(firstSeen);
  return {...secret, seenAs: position === undefined ? undefined : quoteNaming(opened, position, [name ?? '', value ?? masked]).text};
};

/** Every host and every secret, though the rest of the report may be about one incident. */
async function fleetData(given: MaskedCase, bundles: readonly BundleCheck[]) {
  const rows = await fleetOf(given, bundles);
  if (rows.length === 0) return undefined;
  return {
    rows: rows.map(row => ({...row, words: fleetWords(row)})),
    isSealed: bundles.length > 0,
    secrets: some(mostHeldFirst(await given.secrets()), mostFleetSecrets),
  };
}

/** The bundles of other hosts are not named, unless they are damaged and so might be of any. */
function ownBundles(given: MaskedCase, bundles: readonly BundleCheck[]) {
  if (bundles.length < 2) return bundles;
  const own = new Set(bundlesByHost(given).flat());
  return bundles.filter(({ok}, index) => !ok || own.has(index));
}

/** The options name the evidence, so they are left out whenever some of that is. */
const maskedCustody = (opened: MaskedCase, custody: Custody, isWhole: boolean) => ({
  ...custody,
  options: isWhole && opened.mask(custody.options.map(word => shellWord(word)).join(' ')),
  isNewKey: custody.keyOrigin === 'new',
  isSuppliedKey: custody.keyOrigin === 'supplied',
});

export async function narrativeDataOf(given: MaskedCase, {opened, leftOut}: ReportScope, {notes, custody, bundles = []}: NarrativeOptions) {
  const report = await caseReportOf(opened, findingsInFull);
  const ownNotes = maskedNotes(opened, notes);
  const findings = findingsOf(opened, report, ownNotes);
  const losses = await lossesByFinding(opened, report, {findings: findingsInFull, items: 25, ticketItems: 100});
  const numberOf = (event: string) => report.findings.findIndex(finding => finding.event === event) + 1;
  return {
    ...report,
    leftOut: {
      ...leftOut,
      notes: maskedNotes(given, notes).length - ownNotes.length,
      secrets: (await given.secrets()).length - report.secrets.length,
    },
    fleet: await fleetData(given, custody ? [] : bundles),
    bundles: ownBundles(given, bundles),
    excerpts: bundles.filter(({ok, isExcerpt}) => ok && isExcerpt),
    damaged: bundles.filter(({ok}) => !ok),
    demo: report.demo || custody?.options.includes('--demo'),
    custody: custody && maskedCustody(opened, custody, leftOut.files === 0),
    agents: agentNames(report.sessions),
    severityCounts: severityCounts(report),
    rejected: report.findings.filter(({outcome}) => outcome === 'rejected').length,
    findings,
    first: await firstPageOf(opened, report, findings.inFull, Boolean(custody) || bundles.length > 0),
    chronology: chronologyOf(findings.inFull),
    lossCounts: lossCounts(report.losses),
    losses: {
      ...losses,
      items: losses.items.map(group => ({...group, ordinal: numberOf(group.cause.event), ticket: group.ticket.join('\n')})),
    },
    secrets: {...some(report.secrets, mostRows), items: report.secrets.slice(0, mostRows).map(secret => secretRow(opened, secret)), count: report.secrets.length},
    notAnalysed: {...some(report.notAnalysed, 15), count: report.notAnalysed.length},
    unreadScripts: some(report.unreadScripts, 15),
    gaps: {groups: gapsByReason(report, 8), count: report.gaps.length},
    notes: {...some(ownNotes, mostNotes), items: ownNotes.slice(0, mostNotes).map(note => noteRow(opened, note))},
    settings: some(report.settings.filter(({entries}) => entries.length > 0).map(each => ({...each, entries: some(each.entries, 20)})), 8),
    sources: {...sourcesOf(report), count: report.sources.length, byKind: sourcesByKind(report)},
    places: placesByStatus(report, 15),
    notSearched: listWords(kindsNotSearched(report)),
    noFindings,
    blindSpots,
  };
}

export type NarrativeData = Awaited<ReturnType<typeof narrativeDataOf>>;
