import type {IncidentScope} from '../model/incident.ts';
import {mayBeOneHost, type Scope, type Searched, type Session, type Source} from '../model/source.ts';
import {isTranscript} from '../sources/formats.ts';
import {DeposeError} from '../util/error.ts';
import {groupBy} from '../util/lists.ts';
import {isEitherWithin} from '../util/paths.ts';
import {counted} from '../util/text.ts';
import {minute} from '../util/time.ts';
import type {Rows} from './index/rows.ts';
import {kindCode} from './index/scanned-block.ts';
import {flags} from './index/table.ts';
import type {IndexedTimeline} from './indexed-timeline.ts';

// What a person typed just before a session or just after it is part of its story.
export const margin = 5 * minute;

const namesSessionsOrTimes = ({sessions, since, until}: Scope) => sessions.length > 0 || since !== undefined || until !== undefined;

export const isNarrowed = (scope: Scope) => namesSessionsOrTimes(scope) || scope.incidents !== undefined;

function chosenSessions(all: readonly Session[], names: string[]) {
  return names.flatMap(name => {
    const exact = all.filter(({id}) => id === name);
    const fitting = exact.length > 0 ? exact : all.filter(({id}) => id.startsWith(name));
    if (new Set(fitting.map(({id}) => id)).size === 1) return fitting;
    const latest = (fitting.length > 0 ? fitting : all).slice(-5).map(({id}) => id).join(', ');
    throw new DeposeError({
      code: 'unknown-session',
      message: fitting.length > 0 ? `More than one session starts with ${name}.` : `No session in the evidence starts with ${name}.`,
      remedy: latest ? `Name one of them in full; the latest are ${latest}.` : 'The evidence holds no sessions, so leave --session out.',
    });
  });
}

/** A transcript that has only its header's time may have gone on until the file was last written. */
const endOf = ({firstTime, lastTime, modified = Infinity}: Source) => Math.max(lastTime ?? 0, firstTime === lastTime ? modified : 0);

/** An undated step is listed at its predecessor's time, but may have been as late as the next time in its log, or that log's last change. */
function latestTimes(rows: Rows) {
  const {count, columns: {time, kind, flags: rowFlags}} = rows.table;
  const latest = Float64Array.from(time.subarray(0, count));
  const next = new Map<Source, number>();
  for (let row = count - 1; row >= 0; row--) {
    const source = rows.sourceOf(row);
    if (!source || !isTranscript(source) || kind[row] === kindCode.gap || kind[row] === kindCode.backup) continue;
    if (rowFlags[row]! & flags.undated) latest[row] = Math.max(time[row]!, next.get(source) ?? source.modified ?? Infinity);
    else next.set(source, time[row]!);
  }

  return latest;
}

/** Tells whether a row belongs to one of these incidents. */
function incidentTest(timeline: IndexedTimeline, incidents: readonly IncidentScope[]) {
  const {rows} = timeline;
  const named = new Set(incidents.flatMap(({events}) => events.map(id => timeline.positionOf(id))));
  const stretches = groupBy(incidents.flatMap(each => each.stretches), ({session}) => session);
  const hosts = [...new Set([...named].map(position => (position === undefined ? undefined : timeline.hostAt(position))))];

  return (row: number) => {
    const position = timeline.positionOfRow(row);
    if (named.has(position)) return true;
    const {session, source: index} = rows.contextOf(row);
    const source = rows.sources[index];
    // What could not be read might have been part of it.
    if (!source && session === undefined) return hosts.some(host => mayBeOneHost(host, timeline.hostAt(position)));
    const sessions = session === undefined ? (isTranscript(source!) ? source!.sessions : []) : [session];
    return sessions.some(each => stretches.get(each)?.some(({host, from = '', before}) => {
      const id = timeline.idAt(position);
      return id >= from && (before === undefined || id < before) && mayBeOneHost(host, source?.host);
    }));
  };
}

/** The positions and sessions in scope, and a note of what that leaves out. */
export function applyScope(timeline: IndexedTimeline, all: readonly Session[], scope: Scope) {
  if (!isNarrowed(scope)) return {shown: timeline.where(() => true), sessions: all, leftOut: []};
  const {rows} = timeline;
  const {time, context, flags: rowFlags} = rows.table.columns;
  const {since = -Infinity, until = Infinity} = scope;
  const chosen = chosenSessions(all, scope.sessions);
  const ids = new Set(chosen.map(({id}) => id));
  const folders = rows.contexts.values.flatMap(({session, cwd}) => (cwd !== undefined && ids.has(session ?? '') ? [cwd] : []));
  const isDuringChosen = (moment: number, source: Source) => chosen.some(({host, firstTime = Infinity, lastTime = 0}) =>
    moment >= firstTime - margin && moment <= lastTime + margin && mayBeOneHost(host, source.host));
  const isWorkedIn = rows.sources.map(({repository}) =>
    repository === undefined || folders.some(cwd => isEitherWithin(cwd, repository)));

  const latest = scope.since === undefined ? time : latestTimes(rows);
  let undated = 0;
  const isInScope = (row: number) => {
    const {session, source: index} = rows.contexts.values[context[row]!]!;
    const source = rows.sources[index];
    if (ids.size > 0 && session !== undefined && !ids.has(session)) return false;
    // What could not be read might have been in scope.
    if (!source) return ids.size === 0 || chosen.some(({host}) => mayBeOneHost(host, timeline.hostAt(timeline.positionOfRow(row))));
    if (ids.size > 0 && session === undefined && isTranscript(source) && !source.sessions.some(id => ids.has(id))) return false;
    if (time[row] === 0 && rowFlags[row]! & flags.undated) {
      if (isTranscript(source)) return (source.firstTime ?? 0) <= until && endOf(source) >= since;
      undated++;
      return false;
    }

    if (latest[row]! < since || time[row]! > until) return false;
    return ids.size === 0 || session !== undefined || (isWorkedIn[index]! && isDuringChosen(time[row]!, source));
  };

  const tests = [...scope.incidents ? [incidentTest(timeline, scope.incidents)] : [], ...namesSessionsOrTimes(scope) ? [isInScope] : []];
  const shown = timeline.where(row => tests.every(test => test(row)));
  const present = new Set<string | undefined>();
  for (const position of shown) present.add(rows.contextOf(timeline.order.rowAt[position]!).session);
  const outside = timeline.length - shown.length;
  const unplaced = undated > 0 ? `, of which ${undated} have no time and cannot be placed` : '';
  const detail = `${counted(outside, 'event')} outside the chosen ${scope.incidents ? 'incidents' : 'sessions or times'}${unplaced}`;
  const leftOut: Searched[] = outside > 0 ? [{what: 'Left out by the scope', path: '', status: 'skipped', detail}] : [];
  return {shown, sessions: all.filter(({id}) => present.has(id)), leftOut};
}
