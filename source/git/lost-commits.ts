import type {Event} from '../model/event.ts';
import type {Loss, LostCommit} from '../model/loss.ts';
import type {Repository} from '../sources/collection.ts';
import {groupBy} from '../util/lists.ts';
import {asPath} from '../util/paths.ts';
import {shellWord} from '../util/text.ts';
import {gitIn, type GitCommand} from './commands.ts';
import {dropOf} from './cross-check.ts';
import {askEach, noteUnanswered, type DroppedTip, type GitFacts} from './facts.ts';
import type {ObjectStore} from './objects.ts';
import {refOf, repositoryOf} from './ref-moves/moves.ts';
import type {WorkTrees} from './work-trees.ts';

type GitAct = {event: Event; commands: readonly GitCommand[]; items: Loss[]; witnesses: readonly string[]};

/** `tipOf` is given for the newest commit of a line that a work tree may have had checked out. */
type CommitLead = {
  act: GitAct; id: string; repository?: string; isStash?: boolean; tipOf?: DroppedTip['how']; loss?: Pick<Loss, 'basis' | 'detail'>;
};

const isClearingStash = ({verb, operands}: GitCommand) => verb === 'stash' && (operands[0] === 'clear' || operands[0] === 'drop');

function leadsOf(act: GitAct, trees: WorkTrees, facts: GitFacts): CommitLead[] {
  const folder = act.commands[0]?.folder;
  const repository = folder && trees.containing(folder);
  const fromReflog = trees.movesOf(act).flatMap(move => {
    const drop = dropOf(move, facts, trees.ancestry());
    const loss = {
      basis: drop?.isProved ? 'recorded' : 'inferred',
      detail: `dropped from ${refOf(move.entries.at(-1)!) ?? 'a ref'}`,
    } as const;
    const [entry] = move.entries;
    const how = move.verb === 'reset' ? 'reset' as const : 'branch' as const;
    const isLocal = move.verb !== 'push';
    return (drop?.ids ?? []).map(id =>
      ({act, id, loss, repository: repositoryOf(entry) ?? repository, tipOf: isLocal && id === entry.from ? how : undefined}));
  });
  const deletesBranch = act.commands.some(({verb}) => verb === 'branch');
  const newest = act.items.find(({kind, resourceId}) => kind === 'commit' && resourceId)?.name;
  const fromOutput = act.items.flatMap(({kind, name, resourceId}) => {
    // A deleted branch takes its reflog with it, but HEAD's says where it was last left.
    const isDeletedBranch = kind === 'branch' && deletesBranch;
    const id = resourceId ?? (isDeletedBranch && repository ? trees.lastTipOf(repository, name, act.event.time) : undefined);
    const isOfGit = kind === 'branch' || kind === 'stash' || kind === 'commit';
    const isReset = name === newest && fromReflog.length === 0 && act.commands.some(({verb}) => verb === 'reset');
    const tipOf: CommitLead['tipOf'] = isDeletedBranch ? 'branch' : (isReset ? 'reset' : undefined);
    return id && isOfGit && !fromReflog.some(lead => lead.id.startsWith(id)) ? [{act, id, repository, tipOf, isStash: kind === 'stash'}] : [];
  });
  const cleared = (facts.stashes[act.event.id] ?? []).map(id => ({
    act,
    id,
    repository,
    isStash: true,
    loss: {basis: 'inferred', detail: 'found among the objects; it may have been dropped at another time'} as const,
  }));
  return [...fromReflog, ...fromOutput, ...cleared];
}

const noStashes = (repository: string) => `The dropped stashes of ${repository} could not all be looked for`;

/** Each stash that nothing else accounts for goes to the first command that can have dropped it. */
async function findStashes(store: ObjectStore, acts: readonly GitAct[], isAccounted: (id: string) => boolean, facts: GitFacts, name: string) {
  const found = await store.stashes(cause => noteUnanswered(facts, acts, noStashes(name), cause));
  const inOrder = acts.map(({event}) => event).sort((a, b) => a.position - b.position);
  const byEvent = groupBy(
    found.filter(({id}) => !isAccounted(id)).sort((a, b) => b.time - a.time),
    stash => inOrder.find(({time = Infinity}) => stash.time <= time),
  );
  for (const event of inOrder) facts.stashes[event.id] = byEvent.get(event)?.map(({id}) => id) ?? [];
}

async function describe(store: ObjectStore, leads: readonly CommitLead[], facts: GitFacts) {
  const ids = await store.resolveCommits(leads.map(({id}) => id));
  const subjects = new Map((await store.describe([...ids.values()])).map(({id, subject}) => [id, subject]));
  for (const {id: name} of leads) {
    const id = ids.get(name);
    facts.commits[name] = id ? {id, subject: subjects.get(id) ?? ''} : null;
  }
}

export const rescuedBranch = (id: string) => `rescued-${id.slice(0, 7)}`;

function rescue(id: string, {repository, isStash}: CommitLead) {
  const git = repository ? gitIn(repository) : 'git';
  return isStash
    ? `${git} stash store -m rescued ${shellWord(id)}`
    : `${git} branch ${shellWord(rescuedBranch(id))} ${shellWord(id)}`;
}

/** The commits and stashes that git commands and ref moves left behind. Each act's losses are brought into line with them. */
export async function lostCommits(acts: readonly GitAct[], trees: WorkTrees, repositories: readonly Repository[], facts: GitFacts) {
  const named = (name: string | undefined) => repositories.find(repository => repository.name === name);
  const silent = acts.filter(({event, commands, items}) =>
    commands.some(isClearingStash) && !facts.stashes[event.id] && !items.some(({kind, resourceId}) => kind === 'stash' && resourceId));
  const byRepository = groupBy(silent, ({commands}) => named(trees.containing(commands.find(isClearingStash)!.folder ?? asPath(''))));
  const stated = acts.flatMap(({items}) => items.map(({kind, resourceId}) => (kind === 'stash' ? resourceId : undefined)));
  await askEach(byRepository, facts, async (store, own, {name}) => {
    const printed = [...stated, trees.stashOutput(name)].join('\n');
    await findStashes(store, own, id => trees.isListedStash(id) || printed.includes(id), facts, name);
  }, (cause, own, {name}) => noteUnanswered(facts, own, noStashes(name), cause));

  const leads = acts.flatMap(act => leadsOf(act, trees, facts));
  const unasked = groupBy(leads.filter(({id}) => facts.commits[id] === undefined), ({repository}) => named(repository));
  await askEach(unasked, facts, async (store, own) => describe(store, own, facts), (cause, own, {name}) =>
    noteUnanswered(facts, own.map(({act}) => act), `Whether ${name} still holds the lost commits could not be checked`, cause));

  const commits = new Map<string, LostCommit>();
  for (const [act, own] of groupBy(leads, lead => lead.act)) {
    // What the reflog or the objects show replaces what the command or its output only hinted at.
    const found = new Set<string>(own.filter(({loss}) => loss).map(({isStash}) => (isStash ? 'stash' : 'commit')));
    act.items = act.items.filter(({kind}) => !found.has(kind));
    const tips = own.flatMap(({id, repository, isStash, tipOf}): DroppedTip[] => {
      const [commit, how] = [facts.commits[id], isStash ? 'stash' as const : tipOf];
      return commit && how && repository ? [{id: commit.id, repository, how}] : [];
    });
    if (tips.length > 0) facts.droppedTips[act.event.id] = tips;
    for (const lead of own) {
      const known = facts.commits[lead.id];
      const id = known?.id ?? lead.id;
      const subject = known?.subject ?? trees.subjectOf(id);
      const {event} = act;
      const inObjectStore = known === undefined ? undefined : known !== null;
      commits.set(id, {id, event: event.id, rescue: rescue(id, lead), repository: lead.repository, subject, inObjectStore});
      if (!lead.loss) continue;
      const detail = subject ? `"${subject}", ${lead.loss.detail}` : lead.loss.detail;
      act.items.push({
        kind: lead.isStash ? 'stash' : 'commit',
        name: id,
        event: event.id,
        effect: 'observed',
        basis: lead.loss.basis,
        detail,
      });
    }
  }

  return [...commits.values()];
}
