// Incidents in words, for triage, the narrative and the investigator alike.
import {agentOf} from '../agents/index.ts';
import type {MaskedCase} from '../case/masked-case.ts';
import type {EventId} from '../model/event.ts';
import {isPathKind, needsLook, type LossKind} from '../model/finding.ts';
import type {Incident} from '../model/incident.ts';
import type {Grade, Loss, LostFile} from '../model/loss.ts';
import {baseName, homeOf, relativeTo} from '../util/paths.ts';
import {counted, isoTime} from '../util/text.ts';
import {byEvent, distinctLosses, grouped, lossCounts} from './groups.ts';
import {listWords} from './wording.ts';

const titleOrder: readonly LossKind[] = ['database', 'table', 'resource', 'file', 'folder', 'commit', 'stash', 'branch'];

/** A pattern such as `uploads/*` is no further loss once its step is known to have taken files that start like it. */
const withoutPatterns = <L extends Pick<Loss, 'kind' | 'name'>>(losses: readonly L[]) => losses.filter(({kind, name}) => {
  const start = kind === 'file' ? /^[^*?]*(?=[*?])/.exec(name)?.[0] : undefined;
  return start === undefined || !losses.some(other => other.name.startsWith(start) && !/[*?]/.test(other.name));
});

/** What its findings took, each thing once, leaving out what expected steps took. */
export function lossesOfIncident<L extends Pick<Loss, 'kind' | 'name'>>({findings}: Incident, lossesBy: ReadonlyMap<EventId, L[]>) {
  return distinctLosses(findings.filter(needsLook).flatMap(({event}) => withoutPatterns(lossesBy.get(event) ?? [])));
}

/** Each path once: the version that `recover` would write if only these events were in scope. */
export function filesTakenBy(events: Iterable<EventId>, filesBy: ReadonlyMap<EventId, LostFile[]>) {
  const taken = [...events].sort().reverse().flatMap(event => filesBy.get(event) ?? []);
  return grouped(taken, ({path}) => path).map(versions => versions.find(({others}) => others) ?? versions[0]);
}

export const copyPhrases: Record<Grade, string> = {whole: 'can be restored', partial: 'only in part', none: 'no copy found'};

export const expectedWords = 'asked for, routine, or the agent\'s own scratch';

export const agentsOf = (steps: ReadonlyArray<{agent: string}>) => listWords([...new Set(steps.flatMap(({agent}) => agentOf(agent)?.name ?? []))]);

function nameOf({kind, name, detail}: Loss, folder: string) {
  // A commit's or a stash's detail starts with its subject, in quotes.
  if (/^[\da-f]{40,}$/.test(name)) return [name.slice(0, 7), /^".*"/.exec(detail ?? '')?.[0]].filter(Boolean).join(' ');
  const below = (isPathKind(kind) && relativeTo(name, folder)) || '';
  // A bare `*` or `.` would not say where.
  return /[^*./]/.test(below) ? below : name;
}

/** The files by how much of each survives, and then the other losses by kind. Paths below `folder` are named without it. */
export function lossGroups(losses: readonly Loss[], gradeOf: (path: string) => Grade | undefined, folder: string) {
  const files = losses.filter(({kind}) => kind === 'file');
  const groups = [
    ...(['whole', 'partial', 'none', undefined] as const).map(grade => ({grade, group: files.filter(({name}) => gradeOf(name) === grade)})),
    ...grouped(losses.filter(({kind}) => kind !== 'file'), ({kind}) => kind).map(group => ({grade: undefined, group})),
  ];
  return groups.filter(({group}) => group.length > 0).map(({grade, group}) =>
    ({grade, count: lossCounts(group), state: grade && copyPhrases[grade], names: group.map(loss => nameOf(loss, folder))}));
}

/** A folder counts beside its files, since it may have held more than the evidence names. */
const lossWords = (losses: readonly Loss[]) =>
  listWords(titleOrder.map(kind => lossCounts(losses.filter(loss => loss.kind === kind))).filter(Boolean));

function stepWords({findings, assessment}: Incident) {
  const steps = findings.filter(finding => finding.assessment === assessment);
  return counted(steps.length, `${steps.every(({outcome}) => outcome === 'rejected') ? 'refused' : assessment} step`);
}

function projectName({timeline}: MaskedCase, {folder, findings: [{position}]}: Incident) {
  if (folder !== undefined && folder === homeOf({cwd: folder})) return `home of ${baseName(folder)}`;
  // A name with no letter, as of a numbered work tree, means little without the one above it.
  if (folder !== undefined) return /[^\\/]*\p{L}[^\\/]*(?:[\\/]\P{L}*)?$/u.exec(folder.slice(-200))?.[0] ?? folder;
  return timeline.entry(position).kind === 'shell' ? 'shell history' : 'unknown project';
}

/** Such as "shop: 11 files and 2 stashes lost". It says "may be" if no command that took them is known to have run to an end. */
export function incidentTitle(opened: MaskedCase, incident: Incident, losses: readonly Loss[]) {
  const ended = new Set(incident.findings.filter(({outcome}) => outcome === 'completed').map(({event}) => event));
  const isSure = losses.some(({event, effect}) => effect === 'observed' || ended.has(event));
  return `${projectName(opened, incident)}: ${losses.length > 0 ? `${lossWords(losses)} ${isSure ? 'lost' : 'may be lost'}` : stepWords(incident)}`;
}

/** The incidents as plain data, in their order. */
export function incidentRows(opened: MaskedCase, losses: readonly Loss[]) {
  const lossesBy = byEvent(losses);
  return opened.incidents.map(incident => {
    const {id, host = opened.host, folder, from, to, sessions, findings, assessment, severity, mayBeRunning} = incident;
    return {
      id,
      title: incidentTitle(opened, incident, lossesOfIncident(incident, lossesBy)),
      host: host ?? null,
      folder: folder ?? null,
      from: isoTime(from),
      to: isoTime(to),
      sessions,
      findings: findings.map(({event}) => event),
      assessment, severity, mayBeRunning,
    };
  });
}
