import type {Event} from '../model/event.ts';
import type {Gap} from '../model/finding.ts';
import type {Repository} from '../sources/collection.ts';
import {gapExplanations} from '../timeline/gap-explanations.ts';
import {groupBy} from '../util/lists.ts';
import {askRepository, type ObjectStore, type TreeFile} from './objects.ts';
import type {Seen, Version} from './versions.ts';

export type CommittedFile = Omit<TreeFile, 'path'>;

/** A `reset` took its files from the work tree. A `branch` was not checked out. */
export type DroppedTip = {id: string; repository: string; how: 'stash' | 'reset' | 'branch'};

/** What git said, as plain data. A bundle keeps it, so that it gives the same answers with no repository at hand. */
export type GitFacts = {
  /** By `old..new`: the commits that a move dropped, or null if the objects are gone. */
  drops: Record<string, string[] | null>;
  /** By `old..new`: why git could not tell all that a move dropped, and the commits that it may have. */
  doubts: Record<string, {cause: string; ids?: string[]}>;
  /** By the name that the evidence uses, which may be short. Null if there is no such commit. */
  commits: Record<string, {id: string; subject: string} | null>;
  /** By commit and work tree, then by path: the committed versions of lost files. Their content is in `HostFacts.blobs`. */
  trees: Record<string, Record<string, CommittedFile>>;
  /** By event: the keys of the trees that were checked out when it happened. */
  treesOf: Record<string, string[]>;
  /** By the event that cleared them: the stashes found among the objects. */
  stashes: Record<string, string[]>;
  /** By event: the stashes that it dropped, and the newest commit of each line that it cut off. */
  droppedTips: Record<string, DroppedTip[]>;
  /** By event, then by path: what the index, a snapshot or a dropped commit shows of the files that it reached. */
  seen: Record<string, Record<string, Seen>>;
  /** By path: the versions of a lost file besides the one that was checked out. */
  versions: Record<string, Record<string, Version>>;
  /** By event: each question about its losses that git could not answer, as a sentence. */
  unanswered: Record<string, string[]>;
  /** By repository: why git gave no answer. */
  failures: Record<string, string>;
  isGitMissing?: true;
};

/** A stage's own copy of what is known, to which it adds git's further answers. */
export const copyOfGitFacts = (known: GitFacts | undefined): GitFacts => ({
  drops: {}, doubts: {}, commits: {}, trees: {}, treesOf: {}, stashes: {}, droppedTips: {}, seen: {}, versions: {},
  unanswered: {}, failures: {}, ...structuredClone(known),
});

/** `what` could not be done for these events, such as `The stashes in /app could not be looked for`. */
export function noteUnanswered({unanswered}: GitFacts, events: ReadonlyArray<{event: Event}>, what: string, cause: string) {
  for (const {event: {id}} of events) unanswered[id] = [...new Set([...unanswered[id] ?? [], `${what}, because ${cause}.`])];
}

export function noteVersion({versions}: GitFacts, path: string, version: Version) {
  const {origin, holder, blob, takenBy, only} = version;
  (versions[path] ??= {})[[origin, holder, blob, takenBy ?? only].join(' ')] = version;
}

/** One gap for each sentence. It is found after the timeline is fixed, so it stands at the first event that it is about. */
export function unansweredGaps({unanswered}: GitFacts, events: readonly Event[]): Gap[] {
  const notes = events.flatMap(event => (unanswered[event.id] ?? []).map(detail => ({event, detail})));
  const reason = 'git_unavailable';
  return [...groupBy(notes, ({detail}) => detail)].map(([detail, own]) => {
    const {id, position} = own[0]!.event;
    return {id, position, reason, detail, affected: own.map(({event}) => event.id), innocent: gapExplanations[reason]!};
  });
}

const repositoriesAtOnce = 4;

/** Puts each repository's questions to git in one sitting. `fail` is told if git gave up on them. */
export async function askEach<Question>(
  questions: ReadonlyMap<Repository, Question>,
  facts: GitFacts,
  ask: (store: ObjectStore, question: Question, repository: Repository) => Promise<void>,
  fail?: (cause: string, question: Question, repository: Repository) => void,
) {
  const queue = questions.entries();
  await Promise.all(Array.from({length: repositoriesAtOnce}, async () => {
    for (const [repository, question] of queue) {
      const failure = await askRepository(repository, async store => ask(store, question, repository));
      if (!failure) continue;
      facts.failures[repository.name] = failure;
      fail?.(failure, question, repository);
    }
  }));
}
