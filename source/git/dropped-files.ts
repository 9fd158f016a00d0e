// The files that went with a dropped stash, a dropped commit or a deleted branch.
import type {Damage, ProviderContext} from '../files/provider.ts';
import {digestNow} from '../files/now.ts';
import type {Path} from '../util/paths.ts';
import {withCommas} from '../util/text.ts';
import {changesOf, savedIn, type Change} from './changes.ts';
import {inWorkTree, type Checkout} from './checkouts.ts';
import {noteUnanswered, type DroppedTip, type GitFacts} from './facts.ts';
import type {Commit, ObjectStore} from './objects.ts';
import {isNoCommit} from './ref-moves/moves.ts';
import type {Version} from './versions.ts';

type Drop = {checkout: Checkout; how: DroppedTip['how']; tip: Commit};

const mostDrops = 100;
const mostFiles = 20_000;
const stashMakers = new Set([undefined, 'push', 'save']);
const longestStashing = 120_000;

/**
 * What a stash did to the work tree, as far as the log shows. `took`: it was made by a logged command, so the edits that it holds were
 * the files' latest. `applied`: they came back before it was dropped.
 */
function stashUse({checkout: {damage, repository}, tip}: Drop, {trees}: ProviderContext) {
  const since = trees.commandsIn(repository.name, tip.time - longestStashing, damage.event.position + 1).filter(({verb}) => verb === 'stash');
  const made = since.findLastIndex(({operands, options, time = 0}) =>
    (stashMakers.has(operands[0]) || options.includes('-m')) && time < tip.time + 2000);
  const isApplied = since.slice(made + 1).some(({operands, time = 0}) => operands[0] === 'apply' && time >= tip.time);
  return isApplied ? 'applied' : (made >= 0 ? 'took' : 'unknown');
}

/** The commit that a dropped line is held against: where it parted from what was kept. */
async function baseOf(store: ObjectStore, {checkout, tip}: Drop, {trees}: ProviderContext) {
  const {damage, commit} = checkout;
  const move = trees.movesOf(damage).find(({entries}) => entries[0].from === tip.id);
  const kept = move && !isNoCommit(move.entries[0].to) ? move.entries[0].to : commit;
  const line = kept ? await store.history([tip.id], [kept], mostDrops) : [];
  return {kept, parted: line.at(-1)?.parents[0], isEmpty: line.length === 0};
}

async function comparisonsOf(store: ObjectStore, drop: Drop, context: ProviderContext) {
  const commit = drop.tip.id;
  if (drop.how === 'stash') {
    const use = stashUse(drop, context);
    return {own: use === 'applied' ? [] : savedIn(drop.tip), takesEdits: use === 'took'};
  }

  const {kept, parted, isEmpty} = await baseOf(store, drop, context);
  const {damage: {event}, repository} = drop.checkout;
  const isLogged = context.trees.commandsIn(repository.name, drop.tip.time - longestStashing, event.position)
    .some(({verb, time = 0}) => verb === 'commit' && time < drop.tip.time + 2000);
  const isHard = drop.how === 'reset' && drop.checkout.damage.commands.some(({options}) => options.includes('--hard'));
  return isEmpty ? {own: []} : {own: [{commit, base: parted}], againstKept: {commit, base: kept}, takesEdits: isHard, isLogged};
}

/**
 * A file that the work tree kept in a version of its own is not lost with a stash or a branch that also had a version of it.
 * Such a version is set aside, unless what was kept has changed the file too, as after a squashed merge.
 */
export async function droppedFiles(store: ObjectStore, checkouts: readonly Checkout[], context: ProviderContext, facts: GitFacts) {
  const {name} = store.repository;
  const report = (damage: Damage, cause: string) =>
    noteUnanswered(facts, [damage], `The files of the commits dropped in ${name} could not all be listed`, cause);
  const wanted = checkouts.flatMap(checkout =>
    (facts.droppedTips[checkout.damage.event.id] ?? []).filter(({repository}) => repository === name).map(tip => ({checkout, ...tip})));
  for (const {checkout} of wanted.splice(mostDrops)) report(checkout.damage, `at most ${mostDrops} stashes and branches are consulted`);

  const tips = new Map((await store.describe(wanted.map(({id}) => id))).map(commit => [commit.id, commit]));
  const drops = [];
  for (const {checkout, id, how} of wanted) {
    const drop = {checkout, how, tip: tips.get(id)!};
    drops.push({...drop, ...await comparisonsOf(store, drop, context)});
  }

  const changes = await changesOf(store, drops.flatMap(({own, againstKept}) => [...own, ...againstKept ? [againstKept] : []]));
  return drops.flatMap(({checkout: {damage}, how, tip, own, againstKept, takesEdits, isLogged}) => {
    // A reflog does not say whether a reset was hard, but the disk may.
    function isGone({path, old}: Change) {
      const [disk, place] = [context.hostFiles.diskOf(damage.event.host), inWorkTree(store.repository, path)];
      return old ? how === 'reset' && digestNow(disk, place)?.blob === old : disk.at(place)?.type !== 'file';
    }

    const differing = againstKept && new Map(changes(againstKept).map(change => [change.path, change]));
    const files = own.flatMap(each => changes(each)).flatMap(change => (differing ? differing.get(change.path) ?? [] : change));
    if (files.splice(mostFiles).length > 0) report(damage, `at most ${withCommas(mostFiles)} files of a commit are listed`);
    const parted = new Map(own.flatMap(each => changes(each)).map(({path, old}) => [path, old]));
    const isUnmerged = (change: Change) => how !== 'reset' && change.old !== undefined && change.old === parted.get(change.path);
    const graded = files.map(change => ({...change, isAside: !(takesEdits || isGone(change) || (isLogged && isUnmerged(change)))}));
    return graded.filter(change => !change.isAside || isUnmerged(change)).map(({path, blob, isLink, isAside}): {damage: Damage; path: Path; version: Version} => ({
      damage,
      path: inWorkTree(store.repository, path),
      version: {
        origin: how === 'stash' ? 'stash' : 'commit', repository: name, holder: tip.id, blob, time: tip.time, takenBy: damage.event.id,
        conversion: isLink ? 'link' : undefined, isAside: isAside || undefined,
      },
    }));
  });
}
