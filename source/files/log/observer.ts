// Finds the events that can have observed a path, so that only those are read.
import type {Attachments} from '../../model/event.ts';
import {isGlob, namedBy} from '../../util/globs.ts';
import {lastUsed} from '../../util/last-used.ts';
import {concatMap, groupBy, includesSorted, partitionPoint} from '../../util/lists.ts';
import {once, oncePerKey} from '../../util/once.ts';
import {asPath, baseName, isEitherWithin, type Path} from '../../util/paths.ts';
import {justAfter, justBefore, type Observation} from '../provider.ts';
import {commandAt} from './call-records.ts';
import {observedIn, type Logs} from './observations.ts';

/** How many events are read before and after the one in question. A commit counts from further back than a listing. */
const reach = {before: 150, after: 30, git: 1500};
const touches = {before: 30, after: 5};
const mostFoldersKept = 64;
const mostObservationsKept = 200_000;

const changesStanding = /\bgit\b.*\b(?:add|commit|stash|status|reset|checkout|restore)\b/s;

function around(positions: readonly number[], position: number, {before, after}: typeof touches) {
  const index = partitionPoint(positions, each => each < position);
  return positions.slice(Math.max(0, index - before), index + 1 + after);
}

/** What two ascending lists both hold. */
const common = (a: readonly number[], b: readonly number[]): number[] => (a.length > b.length ? common(b, a) : a.filter(each => includesSorted(b, each)));

/** What one event observed, sorted by path. `paths` holds the path of each observation. */
type Reading = {observations: Observation[]; paths: Path[]; patterns: Path[]; transfers: Observation[]};

/** Most commands show no file, and one empty reading serves for them all. */
const nothingObserved: Reading = {observations: [], paths: [], patterns: [], transfers: []};

const observedOf = (path: Path, {observations, paths}: Reading) =>
  observations.slice(partitionPoint(paths, each => each < path), partitionPoint(paths, each => each <= path));

function createReader(logs: Logs) {
  const kept = lastUsed<number, Reading>(mostObservationsKept);
  /** For each path, the one string that its observations share, and the events that were found to observe it. */
  let seen = new Map<Path, {path: Path; positions: number[]}>();

  function readingOf(position: number, all: Observation[]): Reading {
    // What was cut from an output keeps all of that output in memory, unless it is cloned.
    for (const each of all) {
      let known = seen.get(each.path);
      if (!known) {
        known = {path: structuredClone(each.path), positions: []};
        seen.set(known.path, known);
      }

      const at = partitionPoint(known.positions, other => other < position);
      if (known.positions[at] !== position) known.positions.splice(at, 0, position);
      each.path = known.path;
      if (each.names) each.names = structuredClone(each.names);
      if (each.matched) each.matched = structuredClone(each.matched);
    }

    const observations = all.toSorted((a, b) => (a.path === b.path ? 0 : a.path < b.path ? -1 : 1));
    const patterns = [...new Set(all.map(({path}) => path))].filter(path => isGlob(path));
    return {observations, paths: observations.map(({path}) => path), patterns, transfers: all.filter(({to}) => to)};
  }

  function read(position: number) {
    const known = kept.get(position);
    if (known) return known;
    const all = observedIn(logs, position);
    const reading = all.length === 0 ? nothingObserved : readingOf(position, all);
    kept.set(position, reading, all.length + 1);
    return reading;
  }

  // Every question asks this of 1,500 commands. 0 is not yet known.
  const ofGit = new Int8Array(logs.timeline.length);
  const isOfGit = (position: number) => (ofGit[position] ||= changesStanding.test(commandAt(logs.timeline, position)?.command ?? '') ? 1 : -1) === 1;

  /** Reads some events, whose positions ascend. `observing` gives those of them that observed a path. */
  function readAll(positions: readonly number[]) {
    if (seen.size > mostObservationsKept) {
      seen = new Map();
      kept.clear();
    }

    const readings = positions.map(each => read(each)).filter(each => each !== nothingObserved);
    const index = seen;
    return {readings, observing: (path: Path) => common(index.get(path)?.positions ?? [], positions)};
  }

  return {read, readAll, isOfGit};
}

/** Detection and recovery ask about the same events, which are read once for both. Their timelines differ only in severities. */
const readers = new WeakMap<Attachments, ReturnType<typeof createReader>>();

export function createObserver(logs: Logs) {
  const {timeline, attachments} = logs;
  if (!readers.has(attachments)) readers.set(attachments, createReader(logs));
  const {read, readAll, isOfGit} = readers.get(attachments)!;

  const hostAt = (position: number) => timeline.hostAt(Math.min(position, timeline.length - 1));

  const byFolder = once(() => groupBy(timeline.ofKind('call', 'shell', 'capture'), position => {
    const {kind, action, cwd} = timeline.outline(position);
    return kind !== 'call' || action === 'shell' || action === 'script' || action === 'search' || action === 'patch' ? cwd : undefined;
  }));

  /** The commands and searches that ran in, above or below some folders, which are joined by NUL. */
  const ranIn = oncePerKey((joined: string) => {
    const folders = joined.split('\0').map(folder => asPath(folder));
    return [...byFolder()].filter(([cwd]) => folders.some(folder => isEitherWithin(cwd, folder))).flatMap(([, positions]) => positions).sort((a, b) => a - b);
  }, mostFoldersKept);

  function commandsNear(folders: readonly Path[], position: number) {
    const host = hostAt(position);
    const ran = folders.length > 0 ? ranIn(folders.join('\0')) : [];
    const near = around(ran, position, reach);
    const far = around(ran, position, {before: reach.git, after: 0}).filter(each => each < near[0]! && isOfGit(each));
    return far.concat(near).filter(each => timeline.hostAt(each) === host);
  }

  function isBackedUp(path: Path, position: number) {
    const event = timeline.event(position);
    return event.kind === 'backup' && event.backups.some(each => each.name && baseName(each.path) === baseName(path));
  }

  /** A file tool's entry says enough, unless the call may have made the file. */
  function observedAt(path: Path, position: number, isFirst: boolean): readonly Observation[] {
    const {kind, action, outcome, partner} = timeline.outline(position);
    const isPlain = action === 'read' || action === 'edit' || (action === 'write' && !isFirst);
    // A record that belongs to a call is read with that call, which may have removed the file.
    if (kind === 'notice' && partner !== undefined) return [];
    if (kind === 'result' && partner !== undefined) return observedOf(path, read(partner));
    if (kind === 'notice' || kind === 'result') return [{path, says: 'exists', moment: position, isFolder: false}];
    // Later snapshots repeat a backup, whether or not the file is still there.
    if (kind === 'backup') return timeline.touching(path)[0] === position && isBackedUp(path, position) ? [{path, says: 'exists', moment: position, isFolder: false}] : [];
    // Some logs have no results at all.
    if (kind === 'call' && outcome === 'unknown' && (action === 'write' || action === 'edit')) return [{path, says: 'exists', moment: justAfter(position), isFolder: false}];
    if (kind !== 'call' || !isPlain) return observedOf(path, read(position));
    if (outcome !== 'completed') return [];
    return [{path, isFolder: false, ...action === 'read' ? {says: 'exists', moment: justBefore(position)} : {says: 'changed', moment: justAfter(position)}}];
  }

  /** What the logs observed around a position, in some folders. */
  return (folders: readonly Path[], position: number) => {
    const host = hostAt(position);
    const {readings: near, observing} = readAll(commandsNear(folders, position));
    return {
      /** The paths that a target names. One may come more than once. */
      pathsAt(target: Path) {
        const among = namedBy(target);
        return concatMap(near, ({paths}) => among(paths));
      },
      patterns: [...new Set(concatMap(near, each => each.patterns))],
      transfers: concatMap(near, each => each.transfers),
      of(path: Path) {
        const all = timeline.touching(path);
        const positions = new Set(all.slice(0, 2).concat(around(all, position, touches), observing(path)));
        const onHost = [...positions].filter(each => timeline.hostAt(each) === host).sort((a, b) => a - b);
        return concatMap(onHost, each => observedAt(path, each, each <= (all[1] ?? all[0] ?? -1)));
      },
    };
  };
}
