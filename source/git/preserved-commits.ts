// Dropped commits and stashes as git bundles, which a later `git gc` cannot reach.
import {readFileSync} from 'node:fs';
import type {Timeline} from '../model/event.ts';
import type {GitBundle, LostCommit} from '../model/loss.ts';
import type {Collection} from '../sources/collection.ts';
import {groupBy, sumOf} from '../util/lists.ts';
import {hexOnly, refTips} from './git-directory.ts';
import {rescuedBranch} from './lost-commits.ts';
import {askRepository, type ObjectStore} from './objects.ts';
import {workTrees, type WorkTrees} from './work-trees.ts';

const mostBytes = 64_000_000;

/** What the refs still reach is left out: it is safe from `git gc`, and would put the project's whole history into the evidence. */
async function bundleOf({git, repository}: ObjectStore, ids: readonly string[], trees: WorkTrees, room: number) {
  const refs = new Map(hexOnly(ids).map(id => [`refs/heads/${rescuedBranch(id)}`, id]));
  for (const [ref, id] of refs) git.put(ref, `${id}\n`);
  const revisions = [...refs.keys(), ...(refTips(repository) ?? trees.loggedTips(repository.name)).map(id => `^${id}`)];
  const size = Number(await git.text(['rev-list', '--objects', '--disk-usage', '--ignore-missing', '--stdin'], revisions));
  if (size === 0) return undefined;
  if (size > room) return {failure: 'they are past the limit of 64 MB in all'};
  const file = git.put('lost.bundle', '');
  await git.text(['bundle', 'create', '--quiet', file, '--ignore-missing', '--stdin'], revisions);
  return {bytes: readFileSync(file)};
}

/** A bundle for each repository that still holds lost commits. One that was sealed with the evidence is passed on as it is. */
export async function preserveCommits(commits: readonly LostCommit[], {repositories, bundles: opened}: Collection, timeline: Timeline) {
  const trees = workTrees(timeline, repositories);
  const sealed = opened.flatMap(({gitBundles = []}) => gitBundles);
  const held = commits.filter(({inObjectStore}) => inObjectStore);
  const bundles = sealed.filter(bundle => held.some(({id}) => bundle.commits.includes(id)));
  const unsealed = held.filter(({id}) => !bundles.some(bundle => bundle.bytes && bundle.commits.includes(id)));
  for (const [repository, own] of groupBy(unsealed, commit => repositories.find(({name}) => name === commit.repository))) {
    const about = {repository: repository.name, commits: own.map(({id}) => id)};
    const failure = await askRepository(repository, async store => {
      const made = await bundleOf(store, about.commits, trees, mostBytes - sumOf(bundles, ({bytes}) => bytes?.length ?? 0));
      if (made) bundles.push({...about, ...made});
    });
    if (failure) bundles.push({...about, failure});
  }

  return bundles;
}

/** Writes each bundle through `add`, and gives the list that goes beside them. */
export async function writeGitBundles(bundles: readonly GitBundle[], add: (name: string, bytes: Uint8Array) => Promise<string>) {
  const rows: Array<Omit<GitBundle, 'bytes'> & {file?: string}> = [];
  for (const {bytes, ...about} of bundles) rows.push({...about, file: bytes && await add(`lost-commits-${rows.length + 1}.bundle`, bytes)});
  return rows;
}
