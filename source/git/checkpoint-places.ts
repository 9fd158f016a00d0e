// Which checkpoints were made just before an event, and where their objects lie. Each agent says that of its own sessions.
import {dirname, join} from 'node:path';
import type {Checkpoint, LoggedSession} from '../agents/agent.ts';
import {agentOf} from '../agents/index.ts';
import type {Damage, ProviderContext} from '../files/provider.ts';
import {readWhole} from '../host/disk-now.ts';
import type {Timeline} from '../model/event.ts';
import type {Source} from '../model/source.ts';
import {isInside} from '../runtime/files.ts';
import {mostRecordBytes} from '../sources/bytes/blocks.ts';
import type {Collection, Repository} from '../sources/collection.ts';
import {asRecorded, liveHost, reach, type Confinement} from '../sources/confinement.ts';
import {mayHoldLogin} from '../sources/discovery/login-data.ts';
import {readerOf} from '../sources/formats.ts';
import {quietly} from '../util/error.ts';
import {parseJson, parseObject} from '../util/json-values.ts';
import {groupBy, partitionPoint} from '../util/lists.ts';
import {once, oncePerKey} from '../util/once.ts';
import {isEitherWithin, resolvePath, type Path} from '../util/paths.ts';
import {targetsOf} from './checkouts.ts';
import {copyRoots} from './find-reflogs.ts';
import {hexOnly} from './git-directory.ts';

/** `place` is the repository as the evidence would name it. */
export type Located = {id: string; time: number; workTree: Path; repository: Repository; place: string};

const mostSessions = 3;
const mostOfSession = 3;
const mostCallsSearched = 50;

/** For a log that was named by itself. Nothing says what else belongs to that evidence, so its checkpoints borrow no objects. */
const outsideHomes: Confinement = {...liveHost};

/** Undefined for a log that a bundle brought: its paths are another machine's. */
function confinementOf({homes, found}: Collection, {path}: Source): Confinement | undefined {
  if (!found.some(({label, bundle}) => label.path === path && !bundle)) return undefined;
  const holding = homes.map(home => home.confinement).filter(({boundary}) => boundary === undefined || isInside(path, boundary));
  return holding.find(({boundary}) => boundary !== undefined) ?? holding[0] ?? outsideHomes;
}

function filesIn(confinement: Confinement): Pick<LoggedSession, 'text' | 'json' | 'list'> {
  const text = (path: string) => quietly(() => {
    const file = reach(confinement, path);
    const isRead = file?.type === 'file' && file.size <= mostRecordBytes && !mayHoldLogin(file.path);
    return isRead ? new TextDecoder().decode(readWhole(confinement, file)) : undefined;
  });
  return {
    text,
    json: oncePerKey((path: string) => parseJson(text(path) ?? ''), 4),
    list: path => quietly(() => confinement.disk.list(reach(confinement, path)!.path)) ?? [],
  };
}

/** A checkpoint that was made while a file tool waited to run is dated before that call. */
function timeOf(timeline: Timeline, calls: readonly number[], {time, precedesWrite}: Checkpoint) {
  if (time === undefined || !precedesWrite) return time;
  const started = partitionPoint(calls, position => (timeline.entry(position).time ?? 0) <= time);
  const waiting = calls.slice(Math.max(0, started - mostCallsSearched), started).map(position => timeline.entry(position))
    .find(({action, partner}) => /^(?:write|edit|patch)$/.test(action ?? '') && partner !== undefined && (timeline.entry(partner).time ?? 0) >= time);
  return waiting?.time === undefined ? time : waiting.time - 1;
}

/** Gives the last few checkpoints of the last few sessions that worked where an event reached, the newest first. */
export function checkpointFinder({timeline, collection, trees}: ProviderContext) {
  const checkpointsOf = (source: Source) => agentOf(readerOf(source.format)?.agent)?.checkpoints;
  const sessions = once(() => {
    const events = timeline.sources.some(source => checkpointsOf(source)) ? timeline.ofKind('prompt', 'brief', 'call') : [];
    return [...groupBy([...events], position => timeline.entry(position).origin?.source)].flatMap(([source, positions]) => {
      const cwd = source && checkpointsOf(source) && timeline.entry(positions[0]!).cwd;
      return cwd ? [{source, cwd, positions}] : [];
    });
  });
  const confinements = oncePerKey((source: Source) => confinementOf(collection, source));
  const readers = oncePerKey(filesIn);
  const repositories = new Map<string, Repository | undefined>();

  function repositoryOf(confinement: Confinement, {stores = []}: Checkpoint, name: Path) {
    const gitDirectory = stores.map(store => quietly(() => reach(confinement, join(store, 'objects')) && reach(confinement, store)?.path)).find(Boolean);
    if (!gitDirectory) return undefined;
    const key = `${gitDirectory}\0${name}`;
    const copy = copyRoots(confinement === outsideHomes ? {...confinement, boundary: gitDirectory} : confinement);
    const repository = {name, gitDirectory, copy, spell: collection.spell, drivesAt: confinement.drivesAt};
    if (!repositories.has(key)) repositories.set(key, quietly(() => confinement.disk.forGit(repository)));
    return {repository: repositories.get(key), place: asRecorded(confinement, gitDirectory)};
  }

  function* ofSession({source, cwd, positions}: ReturnType<typeof sessions>[number], {event}: Damage): Iterable<Located> {
    const confinement = confinements(source);
    if (!confinement || event.time === undefined) return;
    const earlier = positions.slice(0, partitionPoint(positions, position => position <= event.position));
    function* earlierCalls() {
      for (const position of earlier.slice(-mostCallsSearched).reverse()) yield parseObject(Buffer.from(timeline.record(position) ?? []).toString()) ?? {};
    }

    const until = (event.partner === undefined ? undefined : timeline.entry(event.partner).time) ?? event.time;
    const folder = dirname(source.extract ? dirname(source.path) : source.path);
    const seen = new Set<string>();
    for (const checkpoint of checkpointsOf(source)!({...readers(confinement), folder, cwd, until, earlierCalls})) {
      const {id, stores} = checkpoint;
      const time = (checkpoint.time ?? Infinity) > until ? undefined : timeOf(timeline, positions, checkpoint);
      if (time === undefined || time > event.time || seen.has(id) || hexOnly([id]).length === 0) continue;
      const own = stores ? undefined : collection.repositories.find(({name}) => name === trees.containing(cwd));
      const workTree = own?.name ?? resolvePath(checkpoint.workTree ?? cwd, timeline.entry(positions[0]!));
      const {repository, place = workTree} = (stores ? repositoryOf(confinement, checkpoint, workTree) : {repository: own}) ?? {};
      if (repository) yield {id, time, workTree, repository, place};
      if (seen.add(id).size === mostOfSession) return;
    }
  }

  return (damage: Damage) => {
    const {event} = damage;
    const places = [event.cwd ?? [], targetsOf(damage)].flat();
    const lastBefore = ({positions}: {positions: number[]}) => positions[partitionPoint(positions, position => position <= event.position) - 1]!;
    // A session may have been started in any folder of its work tree.
    const isNear = oncePerKey((cwd: Path) => places.some(path => isEitherWithin(path, cwd)));
    return sessions().filter(each => each.source.host === event.host && each.positions[0]! <= event.position && isNear(each.cwd))
      .map(session => ({session, last: lastBefore(session)})).sort((a, b) => b.last - a.last).slice(0, mostSessions)
      .flatMap(({session}) => [...ofSession(session, damage)]).sort((a, b) => b.time - a.time);
  };
}
