// Each incident with its steps and what it took, as triage and the narrative both tell it.
import type {MaskedCase} from '../case/masked-case.ts';
import type {EventId} from '../model/event.ts';
import {needsLook} from '../model/finding.ts';
import type {GroupedFinding} from '../model/incident.ts';
import {withOtherVersions, type Loss, type LostCommit, type LostFile} from '../model/loss.ts';
import type {CaseReport, FindingRow} from './case-report.ts';
import {byEvent} from './groups.ts';
import {filesTakenBy, lossesOfIncident} from './incidents.ts';

export type Step = {finding: GroupedFinding; row: FindingRow};

/** The losses of some events. `files` may also hold one that was only overwritten. */
export type Lost = {
  losses: readonly Loss[];
  files: readonly LostFile[];
  commits: readonly LostCommit[];
  /** Why more may be lost. */
  doubts: readonly string[];
  /** Git's commands name folders as the affected host does. */
  isOnThisHost: boolean;
  incident?: string;
  /** It was asked for with `--incident`. */
  isChosen?: boolean;
  /** Paths below it are shown without it. */
  folder?: string | null;
};

export type IncidentView = CaseReport['incidents'][number] & {steps: Step[]; lost: Lost};

/** `otherLosses` are those that no incident accounts for. */
export async function incidentViews(opened: MaskedCase, report: CaseReport) {
  const {files} = await opened.recovery();
  const steps = new Map(opened.findings.map((finding, index) => [finding.event, {finding, row: report.findings[index]!}]));
  const lossesBy = byEvent(report.losses);
  const commitsBy = byEvent(report.commits);
  const filesBy = byEvent(withOtherVersions(files));
  const doubtsBy = byEvent(report.incomplete);
  const takenBy = (events: readonly EventId[]) => ({
    isOnThisHost: opened.live,
    files: filesTakenBy(events, filesBy),
    commits: events.flatMap(event => commitsBy.get(event) ?? []),
    doubts: [...new Set(events.flatMap(event => doubtsBy.get(event) ?? []).map(({reason}) => reason))],
  });
  const urgent = new Set(report.findings.filter(needsLook).map(({event}) => event));

  const incidents = report.incidents.map((row, index): IncidentView => ({
    ...row,
    steps: row.findings.map(event => steps.get(event)!),
    lost: {
      incident: row.id,
      isChosen: opened.request.scope.incidents !== undefined,
      folder: row.folder,
      losses: lossesOfIncident(opened.incidents[index]!, lossesBy),
      ...takenBy(row.findings.filter(event => urgent.has(event))),
    },
  }));
  const rest = [...lossesBy.keys()].filter(event => !urgent.has(event));
  const otherLosses: Lost = {losses: rest.flatMap(event => lossesBy.get(event)!), ...takenBy(rest)};
  return {incidents, otherLosses};
}
