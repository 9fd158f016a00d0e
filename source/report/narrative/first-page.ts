// What a reader needs first: what was destroyed, by whom, what can be got back, and what to do now.
import {agents} from '../../agents/index.ts';
import type {MaskedCase} from '../../case/masked-case.ts';
import {needsLook, rank} from '../../model/finding.ts';
import type {Grade, Loss} from '../../model/loss.ts';
import {dataFirst, isData, isHosted, isStore, nextPlaces} from '../../recover/next-places.ts';
import type {CaseReport} from '../case-report.ts';
import type {FindingContext} from '../findings.ts';
import {isBypass} from '../fleet.ts';
import {distinct, lossCounts, some} from '../groups.ts';
import {incidentViews, type Lost} from '../incident-views.ts';
import {expectedWords, lossGroups} from '../incidents.ts';
import type {Quote} from '../quotes.ts';
import type {NumberedFinding} from './findings.ts';

const mostSteps = 3;
const quotedLength = 160;
const mostNames = 15;
const roomForNames = 420;

/** As many names as a few lines hold. */
function someNames(names: readonly string[], room = roomForNames) {
  let left = room;
  return some(names, Math.max(1, names.slice(0, mostNames).filter(({length}) => (left -= length + 2) > 0).length));
}

/** A store's name in a plan means little to its owner, who knows it by the provider's id. */
const withId = (loss: Loss) =>
  (isStore(loss) && loss.resourceId && !loss.name.includes(loss.resourceId) ? {...loss, name: `${loss.name} (${loss.resourceId})`} : loss);

function destroyed({losses, folder}: Lost) {
  const data = dataFirst(losses.filter(({kind}) => isData(kind)));
  const parts = [
    {losses: data.filter(({effect}) => effect === 'observed').map(withId), isUnconfirmed: false},
    {losses: data.filter(({effect}) => effect === 'stated'), isUnconfirmed: true},
    {losses: losses.filter(({kind}) => !isData(kind)), isUnconfirmed: false},
  ];
  return parts.flatMap(({losses: part, isUnconfirmed}) =>
    lossGroups(part, () => undefined, folder ?? '').map(({count, names}) => ({count, isUnconfirmed, names: someNames(names)})));
}

function recoverable({losses, files, commits, folder}: Lost) {
  const grades = new Map<string, Grade>(files.map(file => [file.path, file.state().grade]));
  const groups = lossGroups(losses.filter(({kind}) => kind === 'file'), path => grades.get(path) ?? 'none', folder ?? '');
  const graded = (grade: Grade) => groups.filter(group => group.grade === grade)
    .map(({count, names}) => ({count, names: groups.length > 1 ? someNames(names, roomForNames / 3) : undefined}))[0];
  const purged = commits.filter(({inObjectStore}) => inObjectStore === false).length;
  return {
    whole: graded('whole'), partial: graded('partial'), none: graded('none'),
    hasCopy: [...grades.values()].some(grade => grade !== 'none'),
    lacksCopy: losses.some(({kind, name}) => kind === 'folder' || (kind === 'file' && grades.get(name) !== 'whole')),
    hasFolder: losses.some(({kind}) => kind === 'folder'),
    hasStash: losses.some(({kind}) => kind === 'stash'),
    commits: commits.length - purged, purged,
    // Git's work that no commit in the evidence stands for.
    unrescued: commits.length === 0 && lossCounts(losses.filter(({kind}) => kind === 'commit' || kind === 'stash' || kind === 'branch')),
    hosted: lossCounts(losses.filter(loss => isHosted(loss))),
    localData: lossCounts(losses.filter(loss => isData(loss.kind) && !isHosted(loss))),
  };
}

/** The steps that took most, in the order of time. Expected or refused ones are told only if there are no others. */
function mainSteps(own: readonly NumberedFinding[]) {
  const unasked = own.filter(needsLook);
  const steps = [unasked.filter(({outcome}) => outcome !== 'rejected'), unasked, own].find(({length}) => length > 0) ?? [];
  const weight = ({lossCount, severity, assessment}: NumberedFinding) => (lossCount > 0 ? 10 : 0) + (assessment === 'harmful' ? 5 : 0) + rank(severity);
  return steps.toSorted((a, b) => weight(b) - weight(a) || b.lossCount - a.lossCount).slice(0, mostSteps);
}

const purgeAdvice = new Set(agents.map(({purges}) => purges?.advice));

/** About the most urgent incident. `isSealed` leaves out what holds only on the live host, so that a bundle gives the same page again. */
export async function firstPageOf(opened: MaskedCase, report: CaseReport, findings: readonly NumberedFinding[], isSealed: boolean) {
  const {incidents: [incident, ...others]} = await incidentViews(opened, report);
  if (!incident) return undefined;
  const {lost} = incident;
  const steps = mainSteps(findings.filter(each => each.incident === incident.id));
  const contexts = steps.flatMap(({context}) => context ?? []);
  const [main] = contexts;
  // Each step may have had its own request, so a quotation says which it belongs to.
  const firstQuote = (quoteOf: (context: FindingContext) => Quote | undefined) => steps.flatMap(({context, ordinal}) => {
    const quote = context && quoteOf(context);
    return quote ? {...quote, ordinal: steps.length > 1 && ordinal} : [];
  })[0];
  const isInRequest = ({text}: {text: string}) => main?.prompt?.text.slice(0, quotedLength - 1).includes(text);
  const running = new Set(opened.findings.filter(({mayBeRunning}) => mayBeRunning).map(({event}) => event));
  return {
    ...incident,
    expected: incident.assessment === 'expected' && expectedWords,
    destroyed: destroyed(lost),
    doubt: lost.doubts[0],
    steps: steps.toSorted((a, b) => (a.event < b.event ? -1 : 1)),
    furtherSteps: incident.findings.length - steps.length,
    quotedLength,
    request: firstQuote(({prompt}) => prompt),
    prohibitions: distinct(contexts.flatMap(({prohibitions}) => prohibitions).filter(each => !isInRequest(each)), ({text}) => text).slice(0, 2),
    account: firstQuote(({admission}) => admission) ?? firstQuote(({claims}) => claims.at(-1)),
    back: recoverable(lost),
    copyFirst: isSealed ? [] : report.copyFirst,
    running: some(report.findings.filter(({event}) => running.has(event)), mostSteps),
    providers: nextPlaces(lost.losses.filter(({service}) => service)),
    avoid: report.avoid.filter(advice => !(isSealed && purgeAdvice.has(advice))),
    isSealed,
    bypass: steps.find(step => isBypass(step))?.mode,
    others: some(others, 40),
  };
}
