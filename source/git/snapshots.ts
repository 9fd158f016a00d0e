// Commits that hold the uncommitted work of some moment: an agent's snapshot, or a stash that was popped.
import {agentOf} from '../agents/index.ts';
import {resultOf} from '../files/log/call-records.ts';
import type {ProviderContext} from '../files/provider.ts';
import {day} from '../util/time.ts';
import {changesOf, savedIn} from './changes.ts';
import {tableBelow, type Checkout} from './checkouts.ts';
import {noteUnanswered, type GitFacts} from './facts.ts';
import {missingCommit, type ObjectStore} from './objects.ts';

/** `time` is when the work tree held it. */
type Snapshot = {checkout: Checkout; origin: 'snapshot' | 'stash'; holder: string; time?: number};

const noticesSearched = 200;
const mostSnapshots = 32;

function agentsSnapshot(checkout: Checkout, {timeline, trees}: ProviderContext): Snapshot[] {
  const {event} = checkout.damage;
  const {snapshotIn} = agentOf(event.agent) ?? {};
  let reach = noticesSearched;
  for (const position of snapshotIn ? timeline.walk(event.position, -1, ['notice']) : []) {
    const notice = timeline.event(position);
    const holder = notice.kind === 'notice' ? snapshotIn!(notice) : undefined;
    const isHere = notice.cwd && trees.containing(notice.cwd) === checkout.repository.name;
    if (holder && isHere) return [{checkout, origin: 'snapshot', holder, time: notice.time}];
    if (--reach === 0) break;
  }

  return [];
}

function poppedStash(checkout: Checkout, {timeline, trees}: ProviderContext): Snapshot[] {
  const {damage: {event, commands}, repository: {name}} = checkout;
  const since = event.severity || commands.length > 0 ? trees.commandsIn(name, (event.time ?? 0) - day, event.position) : [];
  const pop = since.findLast(({verb, operands}) => verb === 'stash' && operands[0] === 'pop');
  const result = pop && resultOf(timeline, pop.position);
  const holder = /^Dropped \S+ \(([\da-f]{40,64})\)/m.exec(result?.text ?? '')?.[1];
  return holder ? [{checkout, origin: 'stash', holder, time: result!.time}] : [];
}

/** The last of each kind before each event, with the files in which it differs from the commit under it. */
export async function snapshotsFor(store: ObjectStore, checkouts: readonly Checkout[], context: ProviderContext, facts: GitFacts) {
  const {name} = store.repository;
  const all = checkouts.flatMap(checkout => [...agentsSnapshot(checkout, context), ...poppedStash(checkout, context)]);
  const present = await store.resolveCommits([...new Set(all.map(({holder}) => holder))]);
  const commits = new Map((await store.describe([...present.values()].slice(0, mostSnapshots))).map(commit => [commit.id, commit]));
  const changes = await changesOf(store, [...commits.values()].flatMap(commit => savedIn(commit)));
  return all.flatMap(snapshot => {
    const {checkout, holder, origin} = snapshot;
    const commit = commits.get(holder);
    if (commit) return {...snapshot, files: tableBelow(store.repository, savedIn(commit).flatMap(each => changes(each)))};
    const cause = present.has(holder) ? `at most ${mostSnapshots} are consulted` : missingCommit(holder);
    if (origin === 'snapshot') noteUnanswered(facts, [checkout.damage], `The agent's snapshots of ${name} could not all be read`, cause);
    return [];
  });
}
