import type {Timeline} from '../model/event.ts';
import {isFlagged, type CrossCheck, type InferredGap, type Match} from '../model/finding.ts';
import type {Repository} from '../sources/collection.ts';
import type {HostFacts} from '../sources/host-facts.ts';
import {groupBy} from '../util/lists.ts';
import {once} from '../util/once.ts';
import {counted} from '../util/text.ts';
import {askEach, copyOfGitFacts, type GitFacts} from './facts.ts';
import {missingCommit, type ObjectStore} from './objects.ts';
import {findCauses, type Cause} from './ref-moves/causes.ts';
import {
  ancestors, ancestryIn, emptiedLogs, inferDrop, isFastForward, isNoCommit, listMoves, mayDrop, moveKey, removedEntries, repointings,
  repositoryOf, unexplainedMatch, type Drop, type Move, type Parents, type RefEvent,
} from './ref-moves/moves.ts';
import {gitFailure, isGitInstalled} from './scratch-repository.ts';

type RefCheckInputs = {
  timeline: Timeline;
  repositories: readonly Repository[];
  hostFacts: HostFacts;
  /** Lets a git command inside a script account for a move. */
  matchesAt?: (position: number) => readonly Match[];
};

const commitsInOneWalk = 3000;
const mostDropped = 100;
const shallowClone = 'it is a shallow clone, which lacks the history between the two commits';

async function learnDrops(store: ObjectStore, events: readonly RefEvent[], madeHere: ReadonlySet<string>, facts: GitFacts) {
  const present = await store.resolveCommits(events.flatMap(({from, to}) => [from, to]));
  // One walk settles most moves. It fails if any commit is missing, and each move is then asked about alone.
  const recent = await store.history([...present.keys()], [], commitsInOneWalk).catch(() => undefined);
  const parents: Parents = new Map(recent?.map(commit => [commit.id, commit.parents]));

  async function ask(event: RefEvent): Promise<{ids?: string[]; cause?: string}> {
    const {from, to} = event;
    if (!present.has(from)) return {cause: missingCommit(from)};
    if (isNoCommit(to)) return {ids: [from]};
    if (!present.has(to)) return {ids: [from], cause: missingCommit(to)};
    if (isFastForward(parents, event)) return {ids: []};
    const left = recent && recent.length < commitsInOneWalk
      ? [...ancestors(parents, from, {fence: ancestors(parents, to)})].map(id => ({id, parents: parents.get(id) ?? []}))
      : await store.history([from], [to], mostDropped + 1);
    const ids = left.map(({id}) => id);
    if (!store.isShallow() || (left.length <= mostDropped && left.every(commit => commit.parents.length > 0))) return {ids};
    // The two lines were not seen to meet. What came from the remote is most likely still there.
    const own = ids.filter(id => madeHere.has(id));
    return {ids: own.length > 0 ? own : [from], cause: shallowClone};
  }

  for (const event of events) {
    const {ids, cause} = await ask(event).catch((error: unknown) => ({ids: [event.from], cause: gitFailure(error)}));
    const key = moveKey(event);
    facts.drops[key] = cause ? null : ids!.slice(0, mostDropped);
    if (cause) facts.doubts[key] = {cause, ids: ids?.slice(0, mostDropped)};
    else if (ids!.length > mostDropped) facts.doubts[key] = {cause: `only the newest ${mostDropped} commits of a move are listed`};
  }
}

/** The commits that a move left behind. Undefined if neither git nor the reflogs tell. */
export function dropOf(move: Move, facts: GitFacts, parents: Parents): Drop | undefined {
  if (!mayDrop(move)) return {ids: [], isProved: true};
  const key = moveKey(move.entries[0]);
  const [proved, possible] = [facts.drops[key], facts.doubts[key]?.ids];
  if (proved) return {ids: proved, isProved: true};
  const drop = inferDrop(parents, move);
  if (possible && (!drop || drop.isGuess)) return {ids: possible, isProved: false, isGuess: true};
  return drop && {...drop, ids: drop.ids.slice(0, mostDropped)};
}

/** A push or a fetch that looks harmless, and was forced, must not make the move disappear from the findings. */
const accountsFor = ({actor}: Cause, {verb}: Move) => (verb !== 'push' && verb !== 'fetch') || isFlagged(actor.severity);

function gapsOf(unproved: readonly Move[], facts: GitFacts): InferredGap[] {
  if (facts.isGitMissing) {
    const detail =
      'Commits and files could not be looked up, because git is not installed. What a ref move dropped is inferred from the reflog.';
    return [{reason: 'git_unavailable', detail, affected: unproved.map(({entries}) => entries[0].id)}];
  }

  return [...groupBy(unproved.map(({entries}) => entries[0]), repositoryOf)].flatMap(([repository, all]) =>
    [...groupBy(all, event => facts.doubts[moveKey(event)]?.cause ?? facts.failures[repository])].map(([cause, events]) => ({
      reason: 'git_unavailable',
      detail: `What ${counted(events.length, 'ref move')} in ${repository} dropped could not be fully checked, because ${cause}.`,
      affected: events.map(({id}) => id),
    })));
}

/** Where git was asked and the old commit is gone, the guess stands: a move forward would have kept both. */
function isUnclear(move: Move, facts: GitFacts, parents: Parents) {
  const [drop, key] = [dropOf(move, facts, parents), moveKey(move.entries[0])];
  return (facts.drops[key] === undefined || facts.doubts[key]?.ids !== undefined) && (!drop || drop.isGuess);
}

function unclearGap({id, from, to, text}: RefEvent): InferredGap {
  const detail = `The reflog alone does not tell whether the move from ${from.slice(0, 7)} to ${to.slice(0, 7)}${text && ` (${text})`} `
    + 'dropped commits. Add the repository with --repo.';
  return {reason: 'reflog_move_unclear', detail, affected: [id]};
}

/** Holds the reflogs against the recorded commands. */
export async function crossCheckRefs({timeline, repositories, hostFacts, matchesAt}: RefCheckInputs): Promise<CrossCheck & {git?: GitFacts}> {
  const moves = listMoves(timeline);
  const breaks = [...emptiedLogs(timeline.sources), ...removedEntries(timeline, moves)];
  if (moves.length === 0) return {links: [], gaps: breaks};

  const facts = copyOfGitFacts(hostFacts.git);
  if (repositories.length > 0 && !isGitInstalled()) facts.isGitMissing = true;
  const parents = ancestryIn(moves);
  const harmless = repointings(timeline, moves);
  const suspects = moves.filter(move => mayDrop(move) && !harmless.has(move) && !isFastForward(parents, move.entries[0]));
  const unasked = suspects.map(({entries}) => entries[0]).filter(event => facts.drops[moveKey(event)] === undefined);
  const questions = groupBy(unasked, event => repositories.find(({name}) => name === repositoryOf(event)));
  const madeHere = new Set(moves.filter(({verb}) => !['clone', 'fetch', 'pull', 'reset', 'checkout', 'branch'].includes(verb))
    .map(({entries}) => entries[0].to));
  if (!facts.isGitMissing) await askEach(questions, facts, async (store, events) => learnDrops(store, events, madeHere, facts));

  const causes = findCauses(timeline, moves, matchesAt);
  const unaccounted = suspects.filter(move => !causes.has(move) || !accountsFor(causes.get(move)!, move));
  const pushed = once(() => new Set(moves.flatMap(({verb, entries}) => (verb === 'push' ? [...ancestors(parents, entries[0].to)] : []))));
  // A commit that was made here and never pushed cannot be in the history that was not fetched.
  function leftOwnWork({entries}: Move) {
    const {cause, ids = []} = facts.doubts[moveKey(entries[0])] ?? {};
    return cause === shallowClone && ids.some(id => madeHere.has(id) && !pushed().has(id));
  }

  const unexplained = unaccounted
    .filter(move => (!isUnclear(move, facts, parents) || leftOwnWork(move)) && dropOf(move, facts, parents)?.ids.length);
  const isSettled = (key: string) => facts.drops[key] && !facts.doubts[key];
  const unproved = gapsOf(suspects.filter(({entries}) => !isSettled(moveKey(entries[0]))), facts);
  const named = new Set(unproved.flatMap(({affected}) => affected));
  const unclear = unaccounted.filter(move => move.verb !== 'push' && !named.has(move.entries[0].id) && isUnclear(move, facts, parents));
  return {
    git: facts,
    links: moves.flatMap(move => causes.get(move)?.link ?? []),
    gaps: [...breaks, ...unproved, ...unclear.map(({entries}) => unclearGap(entries[0]))],
    matches: unexplained.map(move => ({event: move.entries[0].id, match: unexplainedMatch(move)})),
  };
}
