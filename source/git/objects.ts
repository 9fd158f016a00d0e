import {join} from 'node:path';
import type {Repository} from '../sources/collection.ts';
import {once, oncePerKey} from '../util/once.ts';
import {folded, ignoresCase} from '../util/path-systems.ts';
import {conversionsOf, type Conversion} from './conversions.ts';
import {hexOnly, lendObjects, looseObjects, packedCount, plainFile, usesSha256} from './git-directory.ts';
import {gitFailure, withScratchGit, type Git, type Setup} from './scratch-repository.ts';

export type Commit = {id: string; parents: string[]; time: number; subject: string};

/** A file in a commit, and the commit that last changed it, if that is recent. With no size, its content is not among the objects. */
export type TreeFile = {path: string; blob: string; size?: number; changedIn?: string; changedAt?: number; conversion?: Conversion};

/** Takes the reason why part of an answer is missing. */
export type OnIncomplete = (cause: string) => void;

/** The answer, or undefined once `report` has been told why git gave none. */
export const orReport = async <Answer>(question: Promise<Answer>, report: OnIncomplete) => question.catch((error: unknown) => {
  report(gitFailure(error));
  return undefined;
});

const commitFormat = '--format=%H%x00%P%x00%ct%x00%s';
const recentCommits = 200;
const mostPathArguments = 200;
export const mostLooseObjects = 50_000;
const mostPackedObjects = 300_000;

const tooLarge = 'the repository is too large for all its objects to be searched. `git fsck --unreachable` lists the others';

const pathArguments = (wanted: readonly string[]) => (wanted.length > mostPathArguments || wanted.includes('') ? [] : [...wanted]);

const parseCommits = (printed: string) => printed.split('\n').filter(Boolean).map((line): Commit => {
  const [id = '', parents = '', seconds, subject = ''] = line.split('\0');
  return {id, parents: parents.split(' ').filter(Boolean), time: Number(seconds) * 1000, subject};
});

function objectStore(git: Git, repository: Repository, store: () => string) {
  /** In a shallow clone, the commits whose parents were not fetched. */
  const cutOff = new Set<string>();

  /** The full id and the size of each name that is one object here, of this type. */
  async function resolve(names: readonly string[], wanted: 'commit' | 'tree' | 'blob') {
    const asked = hexOnly(names);
    const answers = asked.length > 0 ? (await git.text(['cat-file', '--batch-check'], asked)).split('\n') : [];
    return new Map(asked.flatMap((name, index) => {
      const [id = '', type, size] = answers[index]?.split(' ') ?? [];
      return type === wanted ? [[name, {id, size: Number(size)}] as const] : [];
    }));
  }

  const resolveCommits = async (names: readonly string[]) => new Map([...await resolve(names, 'commit')].map(([name, {id}]) => [name, id]));

  const log = async (options: string[], revisions: readonly string[]) =>
    (revisions.length > 0 ? parseCommits(await git.text(['log', commitFormat, ...options, '--stdin'], revisions)) : []);

  const describe = async (ids: readonly string[]) => log(['--no-walk'], hexOnly(ids));

  async function contents(ids: readonly string[]) {
    const found = new Map<string, Buffer>();
    const printed = ids.length > 0 ? await git.catFile(['--batch'], hexOnly(ids)) : Buffer.alloc(0);
    for (let at = 0; at < printed.length;) {
      const start = printed.indexOf(10, at) + 1 || printed.length;
      const [id = '', , size] = printed.toString('latin1', at, start).split(' ');
      at = size === undefined ? start : start + Number(size) + 1;
      if (size !== undefined && at <= printed.length) found.set(id, printed.subarray(start, at - 1));
    }

    return found;
  }

  /** Tells git where to stop. The repository's own list also has commits whose parents came with another fetch. */
  async function cutHistory() {
    const listed = await contents(hexOnly(plainFile(join(repository.gitDirectory, 'shallow')).split('\n')));
    const parentsOf = (commit: Buffer) => commit.toString('latin1').split('\n\n')[0]!.match(/(?<=^parent )[\da-f]+$/gm) ?? [];
    const present = await resolveCommits([...listed.values()].flatMap(commit => parentsOf(commit)));
    for (const [id, commit] of listed) if (parentsOf(commit).some(parent => !present.has(parent))) cutOff.add(id);
    if (cutOff.size > 0) git.put('shallow', `${[...cutOff].join('\n')}\n`);
  }

  async function lastChanges(commit: string, paths: string[]) {
    const options = ['-z', '--name-only', '--no-renames', '--format=%x01%H %ct', `--max-count=${recentCommits}`];
    const printed = await git.text(['log', ...options, commit, '--', ...paths]);
    const changes = new Map<string, {changedIn: string; changedAt: number}>();
    for (const section of printed.split('\x01').slice(1).reverse()) {
      const [header = '', ...names] = section.replace('\0\n', '\0').split('\0');
      const [changedIn = '', seconds] = header.split(' ');
      // Where history is cut off, every file looks new.
      for (const name of cutOff.has(changedIn) ? [] : names) changes.set(name, {changedIn, changedAt: Number(seconds) * 1000});
    }

    return changes;
  }

  const namesIn = oncePerKey(async (tree: string) => {
    const names = (await git.text(['ls-tree', '-r', '-t', '--name-only', '-z', tree])).split('\0');
    return new Map(names.map(name => [folded(name), name]));
  });

  /** Git minds letter case where the work tree's disk does not. */
  async function asGitSpells(tree: string, wanted: readonly string[]) {
    const paths = pathArguments(wanted);
    if (paths.length === 0 || !ignoresCase(repository.name)) return paths;
    const names = await namesIn(tree);
    return [...new Set(paths.flatMap(path => [path, names.get(folded(path)) ?? path]))];
  }

  /** The files and symbolic links of a tree or a commit, at or below the paths, which are relative to its top. */
  async function listTree(tree: string, wanted: readonly string[]): Promise<TreeFile[]> {
    if (hexOnly([tree]).length === 0) return [];
    const listing = await git.text(['ls-tree', '-r', '-l', '-z', tree, '--', ...await asGitSpells(tree, wanted)]);
    return listing.split('\0').flatMap(row => {
      const [, kind, blob, size, path] = /^(100|120)\d+ blob ([\da-f]+) +(?:(\d+)|BAD)\t(.*)$/s.exec(row) ?? [];
      const conversion = kind === '120' ? 'link' as const : undefined;
      return blob && path ? [{path, blob, size: size === undefined ? undefined : Number(size), conversion}] : [];
    });
  }

  const conversionsIn = oncePerKey<string | undefined, Map<string, Conversion>>(() => new Map());

  /** What a checkout of the commit makes of each path. Git is asked about a path once, since it has to read the whole tree. */
  async function conversions(commit: string | undefined, paths: readonly string[]): Promise<ReadonlyMap<string, Conversion>> {
    const known = conversionsIn(commit);
    const unasked = [...new Set(paths)].filter(path => !known.has(path));
    if (unasked.length > 0) for (const [path, conversion] of await conversionsOf(git, repository, commit, unasked)) known.set(path, conversion);
    return known;
  }

  /** Whether every object can be looked at in reasonable time. */
  const isSmall = once(() => looseObjects(store()).length <= mostLooseObjects && packedCount(store()) <= mostPackedObjects);

  return {
    git,
    repository,
    objectFolder: store,
    listTree,
    conversions,
    resolve,
    resolveCommits,
    describe,
    contents,
    cutHistory,
    isShallow: () => cutOff.size > 0,

    /** The newest commits that lead to `tips` and not to `without`. */
    history: async (tips: readonly string[], without: readonly string[], limit: number) =>
      log([`--max-count=${limit}`], [...hexOnly(tips), ...hexOnly(without).map(id => `^${id}`)]),

    /** The files of a commit, as `listTree` gives them, with their last change and what a checkout makes of them. */
    async files(commit: string, wanted: readonly string[], report: OnIncomplete): Promise<TreeFile[]> {
      const files = await listTree(commit, wanted).catch(async (error: unknown) => {
        if ((await resolveCommits([commit])).size > 0) throw error;
        report(missingCommit(commit));
        return [];
      });
      if (files.length === 0) return [];
      const spelt = await asGitSpells(commit, wanted);
      const [changed, converted] = await Promise.all([
        orReport(lastChanges(commit, spelt), report),
        orReport(conversions(commit, files.map(({path}) => path)), report),
      ]);
      return files.map(file => ({...file, ...changed?.get(file.path), conversion: file.conversion ?? converted?.get(file.path)}));
    },

    /** The stashes among the objects, whether or not they are still on the stash list. */
    async stashes(report: OnIncomplete) {
      if (!isSmall()) report(tooLarge);
      const ids = isSmall()
        ? (await git.text(['cat-file', '--batch-all-objects', '--unordered', '--batch-check'])).match(/^[\da-f]+(?= commit )/gm) ?? []
        : [...(await resolveCommits(looseObjects(store()).slice(0, mostLooseObjects))).values()];
      return (await describe(ids)).filter(({parents, subject}) => parents.length > 1 && /^(?:WIP on|On) [^:]+: /.test(subject));
    },
  };
}

export const missingCommit = (id: string) => `commit ${id.slice(0, 7)} is not among the repository's objects`;

export type ObjectStore = ReturnType<typeof objectStore>;

const healths = new WeakMap<Repository, Setup['health']>();

/** Puts questions to a repository's objects. Resolves to the reason if git could not answer them all. */
export async function askRepository(repository: Repository, questions: (store: ObjectStore) => Promise<void>) {
  try {
    let lent = '';
    const health = healths.get(repository) ?? {};
    healths.set(repository, health);
    const setup: Setup = {health, sha256: usesSha256(repository.gitDirectory), objects: scratch => (lent = lendObjects(repository, scratch))};
    await withScratchGit(setup, async git => {
      const store = objectStore(git, repository, () => lent);
      await store.cutHistory();
      await questions(store);
    });
    return undefined;
  } catch (error) {
    return gitFailure(error);
  }
}
