import type {Repository} from '../../collect/collection.ts';
import type {ObjectStore} from '../../collect/git/objects.ts';
import {isGitInstalled} from '../../collect/git/scratch.ts';
import {isFlagged, type Correlation, type InferredGap, type Match} from '../../evidence/finding.ts';
import {groupBy} from '../../evidence/lists.ts';
import {counted} from '../../evidence/text.ts';
import type {IndexedTimeline} from '../../timeline/indexed-timeline.ts';
import {emptiedLogs, removedEntries} from '../../timeline/refs/breaks.ts';
import {
  ancestors, ancestryIn, inferDrop, isFastForward, isNoCommit, listMoves, mayDrop, moveKey, repositoryOf, unexplainedMatch,
  type Drop, type Move, type Parents, type RefEvent,
} from '../../timeline/refs/moves.ts';
import {findCauses, type Cause} from '../../timeline/refs/causes.ts';
import {repointings} from '../../timeline/refs/repointed.ts';
import {askEach, gitFacts, type GitFacts, type HostFacts} from './facts.ts';

type Evidence = {
  timeline: IndexedTimeline;
  repositories: readonly Repository[];
  hostFacts: HostFacts;
  /** Lets a git command inside a script account for a move. */
  matchesAt?: (position: number) => readonly Match[];
};

const commitsInOneWalk = 3000;
const mostDropped = 100;

async function learnDrops(store: ObjectStore, events: readonly RefEvent[], facts: GitFacts) {
  const present = await store.resolveCommits(events.flatMap(({from, to}) => [from, to]));
  // One walk settles most moves. It fails in a shallow clone, where each move is then asked about alone.
  const recent = await store.history([...present.keys()], [], commitsInOneWalk).catch(() => undefined);
  const parents: Parents = new Map(recent?.map(commit => [commit.id, commit.parents]));
  for (const event of events) {
    const {from, to} = event;
    let dropped: string[] | null;
    if (!present.has(from) || (!present.has(to) && !isNoCommit(to))) dropped = null;
    else if (isNoCommit(to)) dropped = [from];
    else if (isFastForward(parents, event)) dropped = [];
    else if (recent && recent.length < commitsInOneWalk) dropped = [...ancestors(parents, from, {fence: ancestors(parents, to)})];
    else dropped = await store.history([from], [to], mostDropped).then(commits => commits.map(({id}) => id), () => null);
    facts.drops[moveKey(event)] = dropped?.slice(0, mostDropped) ?? null;
  }
}

/** The commits that a move left behind. Undefined if neither git nor the reflogs tell. */
export function dropOf(move: Move, facts: GitFacts, parents: Parents): Drop | undefined {
  if (!mayDrop(move)) return {ids: [], isProved: true};
  const proved = facts.drops[moveKey(move.entries[0])];
  const drop = proved ? {ids: proved, isProved: true} : inferDrop(parents, move);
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

  return [...groupBy(unproved.map(({entries}) => entries[0]), repositoryOf)].flatMap(([repository, events]) => {
    const failure = facts.failures[repository];
    const moves = counted(events.length, 'ref move');
    const detail = `Whether ${moves} in ${repository} dropped commits could not be checked, because ${failure}.`;
    return failure ? [{reason: 'git_unavailable', detail, affected: events.map(({id}) => id)}] : [];
  });
}

/** Where git was asked and a commit is gone, the guess stands: a move forward would have kept both. */
function isUnclear(move: Move, facts: GitFacts, parents: Parents) {
  const drop = dropOf(move, facts, parents);
  return facts.drops[moveKey(move.entries[0])] === undefined && (!drop || drop.isGuess);
}

function unclearGap({id, from, to, text}: RefEvent): InferredGap {
  const detail = `The reflog alone does not tell whether the move from ${from.slice(0, 7)} to ${to.slice(0, 7)}${text && ` (${text})`} `
    + 'dropped commits. Add the repository with --repo.';
  return {reason: 'reflog_move_unclear', detail, affected: [id]};
}

/** Holds the reflogs against the recorded commands. */
export async function correlateRefs({timeline, repositories, hostFacts, matchesAt}: Evidence): Promise<Correlation> {
  const moves = listMoves(timeline);
  const breaks = [...emptiedLogs(timeline.rows.sources), ...removedEntries(timeline, moves)];
  if (moves.length === 0) return {links: [], gaps: breaks};

  const facts = gitFacts(hostFacts);
  if (repositories.length > 0 && !isGitInstalled()) facts.isGitMissing = true;
  const parents = ancestryIn(moves);
  const harmless = repointings(timeline, moves);
  const suspects = moves.filter(move => mayDrop(move) && !harmless.has(move) && !isFastForward(parents, move.entries[0]));
  const unasked = suspects.map(({entries}) => entries[0]).filter(event => facts.drops[moveKey(event)] === undefined);
  const questions = groupBy(unasked, event => repositories.find(({name}) => name === repositoryOf(event)));
  if (!facts.isGitMissing) await askEach(questions, facts, async (store, events) => learnDrops(store, events, facts));

  const causes = findCauses(timeline, moves, matchesAt);
  const unaccounted = suspects.filter(move => !causes.has(move) || !accountsFor(causes.get(move)!, move));
  const unexplained = unaccounted.filter(move => !isUnclear(move, facts, parents) && dropOf(move, facts, parents)?.ids.length);
  const unproved = gapsOf(suspects.filter(({entries}) => !facts.drops[moveKey(entries[0])]), facts);
  const named = new Set(unproved.flatMap(({affected}) => affected));
  const unclear = unaccounted.filter(move => move.verb !== 'push' && !named.has(move.entries[0].id) && isUnclear(move, facts, parents));
  return {
    links: moves.flatMap(move => causes.get(move)?.link ?? []),
    gaps: [...breaks, ...unproved, ...unclear.map(({entries}) => unclearGap(entries[0]))],
    matches: unexplained.map(move => ({event: move.entries[0].id, match: unexplainedMatch(move)})),
  };
}
