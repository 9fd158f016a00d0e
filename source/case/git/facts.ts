import type {Repository} from '../../collect/collection.ts';
import {askRepository, type ObjectStore, type TreeFile} from '../../collect/git/objects.ts';

export type CommittedFile = Omit<TreeFile, 'path'>;

/** What git said, as plain data. A bundle keeps it, so that it gives the same answers with no repository at hand. */
export type GitFacts = {
  /** By `old..new`: the commits that a move dropped, or null if the objects are gone. */
  drops: Record<string, string[] | null>;
  /** By the name that the evidence uses, which may be short. Null if there is no such commit. */
  commits: Record<string, {id: string; subject: string} | null>;
  /** By commit and work tree, then by path: the committed versions of lost files. Their content is under the topic `blobs`. */
  trees: Record<string, Record<string, CommittedFile>>;
  /** By event: the keys of the trees that were checked out when it happened. */
  treesOf: Record<string, string[]>;
  /** By the event that cleared them: the stashes found among the objects. */
  stashes: Record<string, string[]>;
  /** By repository: why git gave no answer. */
  failures: Record<string, string>;
  isGitMissing?: true;
};

export type HostFacts = Record<string, unknown>;

export function gitFacts(hostFacts: HostFacts): GitFacts {
  const facts = {
    drops: {},
    commits: {},
    trees: {},
    treesOf: {},
    stashes: {},
    failures: {},
    ...(hostFacts['git'] as Partial<GitFacts> | undefined),
  };
  hostFacts['git'] = facts;
  return facts;
}

const repositoriesAtOnce = 4;

/** Puts each repository's questions to git in one sitting. */
export async function askEach<Question>(
  questions: ReadonlyMap<Repository, Question>, facts: GitFacts, ask: (store: ObjectStore, question: Question) => Promise<void>,
) {
  const queue = questions.entries();
  await Promise.all(Array.from({length: repositoriesAtOnce}, async () => {
    for (const [repository, question] of queue) {
      const failure = await askRepository(repository, async store => ask(store, question));
      if (failure) facts.failures[repository.name] = failure;
    }
  }));
}
