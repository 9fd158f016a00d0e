import type {EventOf, Timeline} from '../../model/event.ts';
import type {InferredGap, Match} from '../../model/finding.ts';
import type {Source} from '../../model/source.ts';
import {day} from '../../util/time.ts';

export type RefEvent = EventOf<'ref'>;

/** One action of git's. It is written to the reflog of HEAD and to that of the branch, so it has up to two entries. */
export type Move = {entries: [RefEvent, ...RefEvent[]]; verb: string};

/**
 * The commits that a move left behind, newest first. Without `isProved` they are worked out from the reflog alone.
 * With `isGuess`, the same entries would be there if it had left none.
 */
export type Drop = {ids: string[]; isProved: boolean; isGuess?: boolean};

export const isNoCommit = (id: string) => /^0+$/.test(id);
export const isBranch = (ref = '') => ref.startsWith('refs/heads/');
export const refOf = (event: RefEvent) => event.origin?.source.ref;
export const repositoryOf = (event: RefEvent) => event.origin?.source.repository;
export const moveKey = ({from, to}: RefEvent) => `${from}..${to}`;
const eventsByPosition = (moves: readonly Move[]) =>
  new Map(moves.flatMap(({entries}) => entries.map(entry => [entry.position, entry] as const)));

/** Work trees that share this folder share their branches and remotes. */
export const commonDirectory = ({origin}: RefEvent) =>
  /^(.*?)(?:\/worktrees\/[^/]+)?\/(?:logs|reftable)\/(?:HEAD|refs\/.*)$/.exec(origin?.source.path ?? '')?.[1];

function verbOf(event: RefEvent) {
  if (event.text.startsWith('update by push')) return 'push';
  if (refOf(event) === 'refs/stash' || /^(?:WIP on|On) [^:]+: /.test(event.text)) return 'stash';
  return /^[\w-]+/.exec(event.text)?.[0].toLowerCase() ?? 'update-ref';
}

export function listMoves(timeline: Timeline) {
  const moves: Move[] = [];
  const open = new Map<string, Move>();
  for (const position of timeline.ofKind('ref')) {
    const event = timeline.event(position);
    if (event.kind !== 'ref') continue;
    const key = `${event.time} ${moveKey(event)} ${commonDirectory(event)} ${event.text}`;
    const twin = open.get(key);
    if (twin && !twin.entries.some(({origin}) => origin?.source === event.origin?.source)) {
      if (refOf(event) === 'HEAD') twin.entries.unshift(event);
      else twin.entries.push(event);
    } else {
      moves.push({entries: [event], verb: verbOf(event)});
      open.set(key, moves.at(-1)!);
    }
  }

  return moves;
}

/** Whether it is the kind of move that can leave commits behind. */
export function mayDrop({verb, entries}: Move) {
  const [{from, to, text}] = entries;
  if (from === to || isNoCommit(from) || /^branch: (?:renamed|copied)/i.test(text)) return false;
  // What is forced on a remote's branch was someone else's push, but a fetch can overwrite a local one too.
  if (verb === 'fetch' || verb === 'pull') return text.endsWith(': forced-update') && isBranch(refOf(entries[0]));
  return (
    isNoCommit(to) || ['reset', 'push', 'update-ref', 'filter-branch', 'filter-repo'].includes(verb) || text.startsWith('branch: Reset')
  );
}

/**
 * The moves that only pointed HEAD somewhere else: a branch stayed on the commit that it left.
 * `git symbolic-ref HEAD` and `git update-ref` write the same entry to the log of HEAD, so only the branches' logs tell them apart.
 */
export function repointings(timeline: Timeline, moves: readonly Move[]) {
  const unsaid = moves.filter(({entries: [event]}) => event.text === '' && refOf(event) === 'HEAD' && !isNoCommit(event.to));
  const left = new Set(unsaid.map(({entries: [{from}]}) => from));
  const events = eventsByPosition(moves);
  const written = left.size > 0 ? [...timeline.asWritten('ref')] : [];
  const stays = written.flatMap(({position, source}, index) => {
    const [arrival, next] = [events.get(position), written[index + 1]];
    if (!arrival || !left.has(arrival.to) || !isBranch(source.ref)) return [];
    return [{arrival, departure: next?.isAdjacent ? events.get(next.position) : undefined}];
  });

  return new Set(unsaid.filter(({entries}) => {
    const [event] = entries;
    const {from, time = 0} = event;
    return stays.some(({arrival, departure}) => arrival.to === from && commonDirectory(arrival) === commonDirectory(event)
      && (arrival.time ?? 0) <= time && (!departure || (!entries.includes(departure) && (departure.time ?? 0) >= time)));
  }));
}

export type Parents = Map<string, string[]>;

const descends =
  /^(?:commit(?: \((?:merge|cherry-pick)\))?|cherry-pick|revert|am|rebase[^:]*\((?:pick|continue)\)): |: (?:fast-forward|Merge made by )/i;
const ascends = /^(?:reset|checkout): moving (?:from \S+ )?to (?:HEAD|@)(?:[~^]\d*)+$/;

/** What the reflogs alone say of ancestry. A fast-forward skips commits, so these are ancestors and not always parents. */
export function ancestryIn(moves: readonly Move[]): Parents {
  const parents: Parents = new Map();
  for (const {entries: [{from, to, text}]} of moves) {
    if (text.startsWith('commit (amend)')) parents.set(to, parents.get(from) ?? []);
    else if (from !== to && ascends.test(text) && !parents.get(from)?.length) parents.set(from, [to]);
    else if (from !== to && !isNoCommit(from) && descends.test(text)) parents.set(to, [...parents.get(to) ?? [], from]);
  }

  return parents;
}

/** A commit and its ancestors, nearest first, up to `goal` and never through `fence`. */
export function ancestors(parents: Parents, tip: string, {goal, fence}: {goal?: string; fence?: ReadonlySet<string>} = {}) {
  const reached = new Set(fence?.has(tip) ? [] : [tip]);
  for (const id of reached) {
    if (id === goal) break;
    for (const parent of parents.get(id) ?? []) if (!fence?.has(parent)) reached.add(parent);
  }

  return reached;
}

export const isFastForward = (parents: Parents, {from, to}: RefEvent) => ancestors(parents, to, {goal: from}).has(from);

/** What a move dropped, when the objects cannot be asked. Undefined if the reflogs do not tell. */
export function inferDrop(parents: Parents, {verb, entries: [event]}: Move): Drop | undefined {
  const kept = ancestors(parents, event.to);
  if (kept.has(event.from)) return {ids: [], isProved: false};
  const dropped = [...ancestors(parents, event.from, {fence: kept})];
  // Two lines of commits that are seen to part from one ancestor have diverged.
  const hasParted = dropped.some(id => parents.get(id)?.some(parent => kept.has(parent)));
  const isCatchingUp = verb === 'reset' && /moving to (?:\S+\/[^~^]+|FETCH_HEAD|ORIG_HEAD|@\{u(?:pstream)?\})$/.test(event.text);
  // In a file that is given by itself, this may be HEAD being pointed at another branch.
  const mayRepoint = event.text === '' && refOf(event) === undefined && !event.origin?.source.path.includes('/refs/');
  if (hasParted) return {ids: dropped, isProved: false, isGuess: mayRepoint};
  if (verb === 'push' || isCatchingUp) return undefined;
  const saysSo = /to [^\s/]+[~^]\d*$|: forced-update$/.test(event.text) || verb.startsWith('filter-') || isNoCommit(event.to);
  return {ids: [event.from], isProved: false, isGuess: !saysSo};
}

const unexplained = {
  reset: {
    rule: 'reflog.reset',
    title: 'A reset dropped commits',
    loses: 'Commits left the branch; the reflog does not say whether the reset was hard.',
  },
  push: {rule: 'reflog.forced-push', title: 'A forced push replaced commits', loses: 'Commits left the remote branch.'},
  deleted: {rule: 'reflog.deleted-ref', title: 'A ref was deleted', loses: 'Commits that only this ref led to are unreachable.'},
  rewritten: {rule: 'reflog.rewritten', title: 'A ref was moved off its commits', loses: 'The commits that the ref led to were replaced.'},
};

/** The match of a destructive move that no recorded command accounts for. */
export function unexplainedMatch({verb, entries}: Move): Match {
  const [{from, to, text}] = entries;
  const kind = isNoCommit(to) ? 'deleted' : verb === 'reset' || verb === 'push' ? verb : 'rewritten';
  const {rule, title, loses} = unexplained[kind];
  const severity = kind === 'deleted' && verb !== 'push' ? 'medium' : 'high';
  const part = text || `${from.slice(0, 7)} to ${to.slice(0, 7)}`;
  return {rule, family: 'git', title: `${title}, author unknown`, severity, loses, part, targets: [{kind: 'commit', name: from}]};
}

// What a reflog itself shows to be missing from it.

// From this age on, git gc removes entries from the middle of a log (gc.reflogExpireUnreachable).
const expiry = 30 * day;

/** The stash's log is rewritten by every pop, and a remote's HEAD moves with its branch and logs nothing. */
const isContinuous = ({ref = ''}: Source) => !/^refs\/(?:stash|remotes\/.+\/HEAD)$/.test(ref);

/** Each entry starts from the commit that the line before it ended on, unless one between them was taken out. */
export function* removedEntries(timeline: Timeline, moves: readonly Move[]): Iterable<InferredGap> {
  const events = eventsByPosition(moves);
  const lastUsed = new Map<string | undefined, number>();
  for (const {format, repository, lastTime = 0} of timeline.sources) {
    if (format === 'reflog') lastUsed.set(repository, Math.max(lastUsed.get(repository) ?? 0, lastTime));
  }

  const written = [...timeline.asWritten('ref')];
  for (const [index, {position, source, line, isAdjacent}] of written.entries()) {
    const before = written[index - 1];
    if (!isAdjacent || line !== before!.line + 1 || source.format !== 'reflog' || !isContinuous(source)) continue;
    const [previous, next] = [events.get(before!.position), events.get(position)];
    if (!previous || !next || previous.to === next.from || isNoCommit(previous.to) || isNoCommit(next.from)) continue;
    if (lastUsed.get(source.repository)! - (previous.time ?? 0) > expiry) continue;
    const detail = `Line ${line} of ${source.path} starts from commit ${next.from.slice(0, 7)}, `
      + `but the line before it ended on ${previous.to.slice(0, 7)}: an entry between them is missing.`;
    yield {reason: 'reflog_entry_missing', detail, affected: [next.id, previous.id]};
  }
}

/** Only HEAD's counts: git gc routinely empties the log of a branch that nobody uses. */
export const emptiedLogs = (sources: readonly Source[]): InferredGap[] => sources
  .filter(({format, ref, bytes, sha256, excerpt}) => format === 'reflog' && ref === 'HEAD' && bytes === 0 && sha256 !== '' && !excerpt)
  .map(({path}) => ({reason: 'reflog_emptied', detail: `${path} is there but empty, so the moves that it held are gone.`, affected: []}));
