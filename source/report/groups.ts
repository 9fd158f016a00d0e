// Lists grouped, counted and cut down to what a page can hold, in the same way for every front end.
import {derive, type MaskedCase} from '../case/masked-case.ts';
import type {EventId} from '../model/event.ts';
import {withOtherVersions, type FileState, type Grade, type Loss} from '../model/loss.ts';
import type {Searched} from '../model/source.ts';
import {extentWords} from '../recover/extent.ts';
import {dataFirst, isHosted} from '../recover/next-places.ts';
import {groupBy, totalBytes} from '../util/lists.ts';
import {byteSize, counted, withCommas} from '../util/text.ts';
import type {CaseReport} from './case-report.ts';
import {summaryOf} from './quotes.ts';
import {gapTitle, period} from './wording.ts';

function section(heading: string, losses: readonly Loss[], most: number) {
  if (losses.length === 0) return [];
  const lines = losses
    .slice(0, most)
    .map(({name, resourceId}) => `  ${name}${resourceId && resourceId !== name ? `  id: ${resourceId}` : ''}`);
  return [heading, ...lines, ...(losses.length > most ? [`  and ${counted(losses.length - most, 'other')}`] : [])];
}

/** The hosted losses as lines to paste into a support ticket. */
export function ticketLines(losses: readonly Loss[], most = Infinity) {
  const hosted = dataFirst(losses.filter(loss => isHosted(loss)));
  if (hosted.length === 0) return [];
  const windows = hosted.map(({window}) => window ?? {}).sort((a, b) => (a.from ?? Infinity) - (b.from ?? Infinity));
  const {from} = windows[0]!;
  const to = windows.every(each => each.to !== undefined) ? windows.reduce((last, each) => Math.max(last, each.to!), 0) : undefined;
  return [
    'Please keep any snapshots or backups of these, and tell us what can be restored.',
    `When: ${period(from, to)}`,
    ...section('Reported as deleted:', hosted.filter(({effect}) => effect === 'observed'), most),
    ...section('Named in the command, deletion not confirmed:', hosted.filter(({effect}) => effect === 'stated'), most),
  ];
}

type Some<T> = {items: T[]; more: number};

export const some = <T,>(items: readonly T[], most: number): Some<T> => ({
  items: items.slice(0, most),
  more: Math.max(0, items.length - most),
});

/** The groups, in the order of their first members. */
export const grouped = <T>(items: readonly T[], keyOf: (item: T) => string) => [...groupBy(items, keyOf).values()] as Array<[T, ...T[]]>;

/** The first of each group. */
export const distinct = <T>(items: readonly T[], keyOf: (item: T) => string) => grouped(items, keyOf).map(([first]) => first);

export const byEvent = <T extends {event?: EventId}>(items: readonly T[]) => groupBy(items, ({event}) => event);

export const distinctLosses = <L extends Pick<Loss, 'kind' | 'name'>>(losses: readonly L[]) => distinct(losses, ({kind, name}) => `${kind} ${name}`);

export const severityCounts = ({counts}: CaseReport) =>
  Object.entries(counts.bySeverity)
    .filter(([, count]) => count > 0)
    .map(([severity, count]) => `${withCommas(count)} ${severity}`)
    .join(', ');

const pluralOf = (kind: Loss['kind']) => (kind === 'stash' || kind === 'branch' ? `${kind}es` : `${kind}s`);

/** Such as "11 files, 2 stashes". */
export const lossCounts = (losses: readonly Loss[]) =>
  Array.from(groupBy(losses, ({kind}) => kind), ([kind, {length}]) => counted(length, kind, pluralOf(kind))).join(', ');

export const countOfGrade = (files: ReadonlyArray<{grade: Grade}>, grade: Grade) => files.filter(file => file.grade === grade).length;

export const gradeCounts = (files: ReadonlyArray<{grade: Grade}>) =>
  `${countOfGrade(files, 'whole')} whole, ${countOfGrade(files, 'partial')} partial, ${countOfGrade(files, 'none')} with no copy`;

export function gradeWords(state: FileState) {
  if (state.grade === 'none') return 'no copy found';
  if (state.grade === 'partial') return `partial copy, ${extentWords(state)}`;
  return `whole copy${state.exact ? '' : ', line endings a best guess'}${state.caveat ? ', may be out of date' : ''}`;
}

type LossLimits = {findings: number; items: number; ticketItems: number};

/**
 * The losses of the most urgent findings, then those that are no finding, each with what can be got back.
 * Only the files that are shown are rebuilt.
 */
export async function lossesByFinding(opened: MaskedCase, report: CaseReport, most: LossLimits) {
  const {files} = await opened.recovery();
  const filesBy = byEvent(withOtherVersions(files));
  const lossesBy = byEvent(report.losses);
  const withCopy = (loss: CaseReport['losses'][number]) => {
    const state = filesBy.get(loss.event)?.find(({path}) => path === loss.name)?.state();
    return {...loss, copy: state && derive(state, gradeWords), copyFrom: state?.events.slice(-1) ?? []};
  };

  const commands = new Map(report.findings.filter(({event}) => lossesBy.has(event)).map(({event, command}) => [event, command]));
  const {items, more} = some([...new Set([...commands.keys(), ...lossesBy.keys()])], most.findings);
  return {
    more,
    items: items.map(cause => {
      const all = lossesBy.get(cause)!;
      const local = some(all.filter(loss => !isHosted(loss)), most.items);
      return {
        cause: {event: cause, host: all[0]!.host, command: commands.get(cause) ?? summaryOf(opened, cause).text},
        counts: lossCounts(all),
        local: {...local, items: local.items.map(loss => withCopy(loss))},
        ticket: ticketLines(all, most.ticketItems),
        commits: report.commits.filter(({event}) => event === cause).slice(0, 3),
      };
    }),
  };
}

/** Gaps of one reason share their innocent explanation. */
export const gapsByReason = ({gaps}: CaseReport, most: number) => grouped(gaps, ({reason}) => reason)
  .map(group => ({reason: gapTitle(group[0].reason), count: group.length, innocent: group[0].innocent, ...some(group, most)}));

export const sourcesByKind = ({sources}: CaseReport) => grouped(sources, ({kind}) => kind).map(group =>
  ({kind: group[0].kind, files: counted(group.length, 'file'), size: byteSize(totalBytes(group))}));

const searchLabels: Record<Searched['status'], string> = {found: 'Found', absent: 'Absent', unreadable: 'Unreadable', skipped: 'Left out'};

/** Every kind of place gets a line before any kind gets a second. */
const varied = (places: CaseReport['searched']) =>
  grouped(places, ({what}) => what)
    .flatMap(group => group.map((place, turn) => ({place, turn})))
    .sort((a, b) => a.turn - b.turn)
    .map(({place}) => place);

/** What could not be read matters more than what could, so more of it is listed. */
export const placesByStatus = ({searched}: CaseReport, most: number) => Object.entries(searchLabels).map(([status, label]) =>
  ({status, label, ...some(varied(searched.filter(place => place.status === status)), status === 'unreadable' ? most * 3 : most)}));

const kindsOfPlace: Array<[RegExp, string]> = [
  [/shell history/i, 'shell history'], [/reflog/i, 'git’s reflogs'], [/capture/i, 'capture records'],
  [/editor|trash/i, 'editors’ copies and the trash'],
];

/** The kinds of place that were not even looked for, as when only a transcript is named. */
export const kindsNotSearched = ({searched}: CaseReport) =>
  kindsOfPlace.filter(([sign]) => !searched.some(({what}) => sign.test(what))).map(([, name]) => name);
