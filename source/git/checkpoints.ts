// The checkpoint that an agent last made before each loss, as a source of files. It may outlive the project.
import type {Damage, ProviderContext, Wanted} from '../files/provider.ts';
import type {Event} from '../model/event.ts';
import type {Repository} from '../sources/collection.ts';
import {isLoginData} from '../sources/discovery/login-data.ts';
import {addTo, groupBy} from '../util/lists.ts';
import {asPath, isEitherWithin, relativeTo, type Path} from '../util/paths.ts';
import {createBlobs, type Blobs} from './blobs.ts';
import {checkpointFinder, type Located} from './checkpoint-places.ts';
import {checkoutsOf, pathsBelow, tableBelow, targetsOf, type FileTable} from './checkouts.ts';
import {copyOf} from './copies.ts';
import {askEach, copyOfGitFacts, noteUnanswered, noteVersion, type GitFacts} from './facts.ts';
import {askRepository, type ObjectStore, type TreeFile} from './objects.ts';
import {walkTrees} from './tree-walk.ts';

type Files = FileTable<Omit<TreeFile, 'path'>>;
type Standing = 'tracked' | 'edited';

/** The checkpoint that stands for one work tree just before one event. */
type Consulted = Located & {damage: Damage; files: Files; hasAttributes: boolean};

const mostEvents = 200;

const unread = (name: string) => `The agent's checkpoints of ${name} could not all be read`;

export function openCheckpoints(context: ProviderContext, facts: GitFacts, blobs: Blobs) {
  const consulted: Consulted[] = [];

  async function ask<Asked extends Located & {damage: Damage}>(all: Asked[], job: (store: ObjectStore, own: Asked[], count: number) => Promise<void>) {
    const byRepository = groupBy(all, ({repository}) => repository);
    // Its failure says nothing about the project's own repository.
    await askEach(byRepository, {...facts, failures: {}}, async (store, own) => job(store, own, byRepository.size),
      (cause, own, {name}) => noteUnanswered(facts, own.map(({damage}) => damage), unread(name), cause));
  }

  /** The newest whose tree is still there. An older one could only add files that had since gone. */
  async function consult(all: readonly Damage[]) {
    const before = checkpointFinder(context);
    const covered = all.map(damage => before(damage).filter(({workTree}) => targetsOf(damage).some(path => isEitherWithin(path, workTree)))
      .map(checkpoint => ({...checkpoint, damage}))).filter(own => own.length > 0);
    for (const [first] of covered.slice(mostEvents)) {
      noteUnanswered(facts, [first!.damage], unread(first!.workTree), `they are consulted for at most ${mostEvents} events`);
    }

    const read = new Map<Located, Consulted>();
    await ask(covered.slice(0, mostEvents).flat(), async (store, own) => {
      const trees = await walkTrees(store, own.map(({id, workTree, damage}) => ({id, paths: pathsBelow(workTree, targetsOf(damage))})));
      for (const [index, each] of own.entries()) {
        const tree = trees[index];
        if (tree) read.set(each, {...each, ...tree, files: tableBelow(each.repository, tree.files)});
        if (tree?.fault) noteUnanswered(facts, [each.damage], unread(each.workTree), tree.fault);
      }
    });

    for (const own of covered.slice(0, mostEvents).flatMap(each => [...groupBy(each, ({workTree}) => workTree).values()])) {
      const {damage, workTree, id} = own[0]!;
      if (!read.has(own[0]!)) noteUnanswered(facts, [damage], unread(workTree), `the last one before the loss, ${id.slice(0, 7)}, is no longer there`);
      consulted.push(...own.flatMap(each => read.get(each) ?? []).slice(0, 1));
    }
  }

  /** Holds each against the project's commit, if that stayed checked out until the event. A file that the commit lacks is left out. */
  async function compareWithCommits() {
    const questions = new Map<Repository, Array<{checkpoint: Consulted; commit: string}>>();
    for (const checkpoint of consulted) {
      const {damage, workTree, time} = checkpoint;
      const {repository, commit} = checkoutsOf(damage, context).find(each => isEitherWithin(workTree, each.repository.name)) ?? {};
      if (repository && commit && (context.trees.headAt(repository.name, time) ?? commit) === commit) addTo(questions, repository, {checkpoint, commit});
    }

    const standings = new Map<Consulted, Map<Path, Standing>>();
    for (const [repository, all] of questions) {
      await askRepository(repository, async store => {
        for (const [commit, own] of groupBy(all, each => each.commit)) {
          const paths = pathsBelow(repository.name, own.flatMap(({checkpoint}) => targetsOf(checkpoint.damage)));
          const head = tableBelow(repository, await store.listTree(commit, paths));
          const compared = own.map(({checkpoint}) => ({checkpoint, tracked: checkpoint.files.among([repository.name]).filter(([path]) => head.get(path))}));
          const below = (path: Path) => relativeTo(path, repository.name) ?? '';
          const differing = compared.flatMap(({tracked}) => tracked.flatMap(([path, {blob}]) => (blob === head.get(path)!.blob ? [] : below(path))));
          const converted = await store.conversions(commit, differing);
          // A file that git changes on checkout, as it does line endings on Windows, differs from the commit without any edit.
          const isEdited = (path: Path, blob: string) => blob !== head.get(path)!.blob && /^(?:none|(?:auto-)?lf)$/.test(converted.get(below(path)) ?? '');
          for (const {checkpoint, tracked} of compared) {
            standings.set(checkpoint, new Map(tracked.map(([path, {blob}]) => [path, isEdited(path, blob) ? 'edited' : 'tracked'])));
          }
        }
      });
    }

    return standings;
  }

  return {
    /** Adds to the facts which files were there, and which of them had edits. */
    async observe(all: readonly Damage[]) {
      await consult(all);
      const standings = await compareWithCommits();
      for (const checkpoint of consulted) {
        const {damage: {event, reaches}, files, time} = checkpoint;
        for (const {path: target, how} of reaches) {
          for (const [path] of files.among([target])) {
            const standing = standings.get(checkpoint)?.get(path);
            const says = standing === 'edited' ? standing : 'exists';
            const isTaken = how === 'discarded' ? says === 'edited' : how !== 'cleaned' || standing === undefined;
            if (isTaken) (facts.seen[event.id] ??= {})[path] ??= {says, time};
          }
        }
      }
    },

    /** Adds the versions of the files that turned out to be lost, and takes their content. */
    async gather(wanted: readonly Wanted[]) {
      const byDamage = groupBy(wanted.filter(({how}) => how !== 'dropped'), ({damage}) => damage);
      const questions = consulted.map(each => ({...each, paths: (byDamage.get(each.damage) ?? []).map(({path}) => path).filter(path => each.files.get(path))}));
      await ask(questions.filter(({paths}) => paths.length > 0), async (store, own, count) => {
        const share = blobs.shareAmong(count);
        const sizes = await store.resolve(own.flatMap(({paths, files}) => paths.map(path => files.get(path)!.blob)), 'blob');
        for (const same of groupBy(own, ({id, hasAttributes}) => (hasAttributes ? id : '')).values()) {
          const {workTree, id, hasAttributes} = same[0]!;
          const below = (path: Path) => relativeTo(path, workTree) ?? '';
          const names = same.flatMap(({paths}) => paths.map(path => below(path)));
          // Without all its trees, git cannot say how it converted the files, and their line endings stay in doubt.
          const converted = await store.conversions(hasAttributes ? id : undefined, names).catch(() => undefined);
          for (const {damage, paths, files, id: holder, time, place} of same) {
            const versions = paths.map(path => {
              const {blob, conversion = converted?.get(below(path))} = files.get(path)!;
              const version = {origin: 'checkpoint', repository: place, holder, blob, size: sizes.get(blob)?.size, conversion, time, only: damage.event.id} as const;
              if (version.size !== undefined) noteVersion(facts, path, version);
              return version;
            });
            const fetched = versions.filter((_, index) => !isLoginData(paths[index]!));
            share.want(fetched, cause => noteUnanswered(facts, [damage], unread(workTree), cause));
          }
        }

        await share.fetch(store);
      });
    },
  };
}

/** The files below an event's folder in the last checkpoint before it, lost or not. Its answers are not among the host facts. */
export async function checkpointedCopies(context: ProviderContext, event: Event, choose: (paths: Path[]) => Path[]) {
  if (event.cwd === undefined) return [];
  const [facts, blobs] = [copyOfGitFacts(undefined), createBlobs()];
  const damage: Damage = {event, reaches: [{path: context.trees.containing(event.cwd) ?? event.cwd, how: 'deleted'}], commands: [], witnesses: []};
  const checkpoints = openCheckpoints(context, facts, blobs);
  await checkpoints.observe([damage]);
  const paths = choose(Object.keys(facts.seen[event.id] ?? {}).map(name => asPath(name)));
  await checkpoints.gather(paths.map(path => ({path, how: 'deleted', damage, around: () => []})));
  return paths.flatMap(path => Object.values(facts.versions[path] ?? {}).map(version => copyOf(path, version, blobs, 'remnant')));
}
