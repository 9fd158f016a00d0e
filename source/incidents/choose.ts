// What `--incident` narrows to.
import type {Timeline} from '../model/event.ts';
import {otherEnd} from '../model/finding.ts';
import type {GroupedFinding, Incident, IncidentScope, Stretch} from '../model/incident.ts';
import {mayBeOneHost} from '../model/source.ts';
import {margin} from '../timeline/scope.ts';
import {DeposeError} from '../util/error.ts';
import {isEitherWithin} from '../util/paths.ts';
import {day} from '../util/time.ts';
import type {Group} from './group.ts';

const mostNamed = 5;

function named(incidents: readonly Incident[], name: string) {
  const start = name.trim().toLowerCase();
  const fitting = start === 'top' ? incidents.slice(0, 1) : incidents.filter(({id}) => start !== '' && id.startsWith(start));
  if (fitting.length === 1) return fitting[0]!;
  const code = 'unknown-incident';
  if (incidents.length === 0) {
    throw new DeposeError({code, message: 'There is no incident, because nothing in scope is a finding.', remedy: 'Leave --incident out.'});
  }

  const ids = (fitting.length > 0 ? fitting : incidents).slice(0, mostNamed).map(({id}) => id).join(', ');
  throw new DeposeError({
    code,
    message: fitting.length > 0 ? `More than one incident starts with "${name}".` : `No incident in scope starts with "${name}".`,
    remedy: `Name one of these, or "top" for the most urgent: ${ids}. "depose-tui triage --all" lists every incident.`,
  });
}

/** A session passes from one incident to the next with the prompt that led to the next, or else with its first finding. */
function handover(timeline: Timeline, last: GroupedFinding, next: GroupedFinding) {
  const [prompt = -1] = timeline.walk(next.position, -1, ['prompt']);
  return prompt > last.position && prompt < next.position ? timeline.idAt(prompt) : next.event;
}

/** All of a session, less its part in other incidents. */
function stretchesOf(timeline: Timeline, groups: readonly Group[], {id, host}: Incident, session: string) {
  const findings = groups.flatMap(group => (group.host === host ? group.findings.filter(each => each.session === session) : []))
    .sort((a, b) => a.position - b.position);
  const stretches: Stretch[] = [];
  for (const [index, finding] of findings.entries()) {
    const last = findings[index - 1];
    if (finding.incident === last?.incident) continue;
    const boundary = last && handover(timeline, last, finding);
    if (last?.incident === id) stretches.at(-1)!.before = boundary;
    if (finding.incident === id) stretches.push({session, host, from: boundary});
  }

  return stretches;
}

/** A session may be resumed for weeks and taken to other projects. Its turns that are a day away, or begin elsewhere, are other work. */
function withoutOtherWork(timeline: Timeline, {folder, from: first = NaN, to: last = NaN, findings}: Incident, stretch: Stretch) {
  const {session, host, from = '', before} = stretch;
  const prompts = Array.from(timeline.ofKind('prompt'), position => timeline.entry(position))
    .filter(each => each.session === session && mayBeOneHost(each.host, host) && each.id >= from && (before === undefined || each.id < before));
  const kept: Stretch[] = [];
  let wasOwn = false;
  for (const [index, {id, position, cwd, time = NaN}] of prompts.entries()) {
    const end = prompts[index + 1]?.position ?? Infinity;
    const start = index === 0 ? stretch.from : id;
    const isAway = first - time > day || time - last > day || (cwd !== undefined && folder !== undefined && !isEitherWithin(cwd, folder));
    const isOwn = !isAway || findings.some(each => each.session === session && (index === 0 || each.position >= position) && each.position < end);
    if (isOwn && !wasOwn) kept.push({...stretch, from: start});
    if (!isOwn && wasOwn) kept.at(-1)!.before = id;
    wasOwn = isOwn;
  }

  return prompts.length > 0 ? kept : [stretch];
}

/** The events that a finding rests on, wherever in its session they are. Another session's would bring that session with them. */
function eventsCited(timeline: Timeline, {event, position, reasons, links, matches}: GroupedFinding, {sessions}: Incident) {
  const endings = [timeline.entry(position).partner, timeline.endingOf(position)].flatMap(at => (at === undefined ? [] : timeline.idAt(at)));
  const cited = [...reasons.map(each => each.event), ...links.map(link => otherEnd(link, event)), ...matches.flatMap(({script}) => script?.events ?? [])];
  return [event, ...endings, ...cited.filter(id => {
    const at = timeline.positionOf(id);
    const session = at === undefined ? undefined : timeline.entry(at).session;
    return at !== undefined && (session === undefined || sessions.includes(session));
  })];
}

/** The project's own reflog entries of that time. Shell history names no folder, so it could be about any project. */
const refMovesOf = (timeline: Timeline, {host, folder, from = Infinity, to = 0}: Incident) =>
  Array.from(timeline.ofKind('ref'), position => timeline.entry(position))
    .filter(({time = 0, origin}) => time >= from - margin && time <= to + margin && origin?.source.repository === folder)
    .filter(entry => mayBeOneHost(entry.host, host))
    .map(({id}) => id);

/** `names` are ids, their starts, or `top`, among the incidents in scope. */
export function chooseIncidents(names: readonly string[], inScope: readonly Incident[], groups: readonly Group[], timeline: Timeline) {
  const incidentOf = new Map(groups.flatMap(({id, findings}) => findings.map(({event}) => [event, id] as const)));
  return [...new Set(names.map(name => named(inScope, name)))].map((incident): IncidentScope => {
    const {id, sessions, findings} = incident;
    const events = new Set([...findings.flatMap(finding => eventsCited(timeline, finding, incident)), ...refMovesOf(timeline, incident)]);
    return {
      id,
      stretches: sessions.flatMap(session => stretchesOf(timeline, groups, incident, session)).flatMap(each => withoutOtherWork(timeline, incident, each)),
      events: [...events].filter(event => (incidentOf.get(event) ?? id) === id).sort(),
    };
  });
}
