// Most urgent first: what still runs, then by assessment, then by severity, which counts for less with age.
import {assessments, needsLook, rank, type Assessment} from '../model/finding.ts';
import type {GroupedFinding, Incident} from '../model/incident.ts';
import {day} from '../util/time.ts';
import type {Group} from './group.ts';

type Urgent = {mayBeRunning: boolean; assessment: Assessment};

const month = 30 * day;
// Each of these ages costs one step of severity, so a critical of months ago comes after anything of today.
const ages = [day, 7 * day, month];
const costOfNoDate = 2;

const byAssessment = (a: Urgent, b: Urgent) => assessments.indexOf(a.assessment) - assessments.indexOf(b.assessment);
const byState = (a: Urgent, b: Urgent) => Number(b.mayBeRunning) - Number(a.mayBeRunning) || byAssessment(a, b);
const isRefused = ({outcome}: GroupedFinding) => outcome === 'rejected';

/** Equals stay in the order of time, in which they read as what happened. */
const bySeverity = (a: GroupedFinding, b: GroupedFinding) => rank(b.severity) - rank(a.severity) || Number(isRefused(a)) - Number(isRefused(b));

function incidentOf({id, host, folder}: Group, inTime: readonly GroupedFinding[]): Incident {
  const {assessment, severity} = inTime.toSorted((a, b) => byAssessment(a, b) || bySeverity(a, b))[0]!;
  return {
    id, host, folder, assessment, severity,
    from: inTime[0]!.time,
    to: inTime.at(-1)!.time,
    sessions: [...new Set(inTime.flatMap(({session}) => session ?? []))],
    findings: inTime.toSorted((a, b) => byState(a, b) || bySeverity(a, b)) as Incident['findings'],
    mayBeRunning: inTime.some(({mayBeRunning}) => mayBeRunning),
  };
}

/** Age is counted back from the newest incident that needs a look, and not from the clock, so the order is the same on any day. */
function weightOf({findings, assessment, to}: Incident, newest: number) {
  const worstThatRan = findings.filter(each => each.assessment === assessment && !isRefused(each)).sort(bySeverity)[0];
  return rank(worstThatRan?.severity) - (to === undefined ? costOfNoDate : ages.filter(age => newest - to > age).length);
}

const standings = ['running and harmful', 'running', 'harmful', 'serious today', 'harmful long ago', 'unexplained', 'expected'] as const;

/** By state, except that a serious step of the last day that nothing explains comes before harm that is over a month old. */
function standingOf({mayBeRunning, assessment}: Urgent, age: number, weight: number): (typeof standings)[number] {
  if (mayBeRunning) return assessment === 'harmful' ? 'running and harmful' : 'running';
  if (assessment === 'harmful' && age > month) return 'harmful long ago';
  return assessment === 'unexplained' && age <= day && weight >= rank('high') ? 'serious today' : assessment;
}

/** The incidents and the findings that are in scope, each most urgent first. */
export function byUrgency(groups: readonly Group[], isInScope: (finding: GroupedFinding) => boolean) {
  const present = groups.flatMap(group => {
    const findings = group.findings.filter(finding => isInScope(finding));
    return findings.length > 0 ? incidentOf(group, findings) : [];
  });
  const newest = present.filter(needsLook).reduce((latest, {to = 0}) => Math.max(latest, to), 0);
  const weights = new Map(present.map(incident => [incident, weightOf(incident, newest)]));
  const standing = (item: Urgent, incident: Incident) => standings.indexOf(standingOf(item, newest - (incident.to ?? NaN), weights.get(incident)!));
  const incidents = present.sort((a, b) => standing(a, a) - standing(b, b) || weights.get(b)! - weights.get(a)! || (b.to ?? 0) - (a.to ?? 0));
  const placed = incidents.flatMap(incident => incident.findings.map(finding => ({finding, place: standing(finding, incident)})));
  return {incidents, findings: placed.sort((a, b) => a.place - b.place).map(({finding}) => finding)};
}
