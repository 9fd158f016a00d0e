// What every source tells the model of files: observations of paths, and copies of their content.
import type {GitFacts} from '../git/facts.ts';
import type {GitCommand} from '../git/commands.ts';
import type {WorkTrees} from '../git/work-trees.ts';
import type {HostFiles} from '../host/host-files.ts';
import type {Attachments, Event, EventId, Timeline} from '../model/event.ts';
import type {Gap} from '../model/finding.ts';
import type {Collection} from '../sources/collection.ts';
import type {HostFacts} from '../sources/host-facts.ts';
import type {Path} from '../util/paths.ts';

/** A place in the timeline, usually between two positions. */
export type Moment = number;

export const justBefore = (position: number): Moment => position - 0.25;
export const justAfter = (position: number): Moment => position + 0.25;
export const momentOf = (timeline: Timeline, time: number): Moment => timeline.positionAt(time) - 0.5;
/** Less than lies between any two steps of one command. */
export const instant = 1e-6;

/** How a file stands with git. */
export type Standing = 'clean' | 'dirty' | 'untracked' | 'ignored';

/** What tells one version of a file from another. `lines` counts newlines, as `wc` does, and `blob` may be the start of git's id. */
export type Measures = {size?: number; lines?: number; sha256?: string; md5?: string; blob?: string};

/** What git did to the edits in a file, or in all below a folder. */
type GitStep =
  | 'staged' | 'unstaged' | 'committed' | 'stashed' | 'unstashed'
  /** They were committed or thrown away: all of them, or those that were not staged. */
  | 'unedited' | 'restored';

export type Observation = Measures & {
  /** A file, a folder or a pattern. */
  path: Path;
  /**
   * `tracked`: git knew it, with or without edits. `edited`: it had edits, staged or not.
   * `dropped`: the event at `moment` dropped a commit or stash with a version of it.
   * A folder that is `clean` is so but for what is observed with it.
   */
  says: Standing | GitStep | 'exists' | 'absent' | 'listed' | 'tracked' | 'edited' | 'made' | 'changed' | 'moved' | 'copied' | 'dropped' | 'linked';
  moment: Moment;
  isFolder?: boolean;
  /** All that a `listed` folder held, but for hidden names. */
  names?: string[];
  /** What a symbolic link holds. */
  linksTo?: string;
  /** Where it was moved or copied. */
  to?: Path;
  /** Where each file that fits the pattern went, if it was given another name. */
  pathOf?: (source: Path) => Path;
  /** Git moved it, so its edits are still edits under the new name. */
  isByGit?: boolean;
  /** The start of the id of the blob that git's index held for it, which need not be what the file held. */
  stagedBlob?: string;
  /** Where it was moved or copied from. */
  source?: Path;
  /** It was `dirty` against the commit, so its edits may all be staged. */
  mayBeStaged?: boolean;
  /** How many lines longer than in git's version a diff's summary showed it to be. */
  growth?: number;
  /** The starts of some lines that a search found in it. */
  matched?: string[];
  /** The file's own time of last change. */
  changedAt?: number;
};

export const isWrite = ({says}: Pick<Observation, 'says'>) => says === 'changed' || says === 'made';

/** The whole of a file, as of some time. Parts of one come only from the logs, which join them in `log/`. */
export type Copy = {
  path: Path;
  /** In words, such as `git commit 3f2a9c1`. */
  from: string;
  /** A commit that a ref still reaches is `committed`. All else, such as the trash or a dangling blob, is a `remnant`. */
  kind: 'committed' | 'remnant';
  /** When the file held this. A copy with no time counts only if an observation bears it out, or it has `takenBy`. */
  time?: number;
  /** The position of the call that made the copy, which is more exact than its time. */
  after?: number;
  /** The event that took this very version, as with the files of a dropped stash. */
  takenBy?: EventId;
  /** A dropped stash or branch held it, while the work tree kept a version of its own. */
  isAside?: boolean;
  /** It is a copy for this event's loss alone, as is the commit that was then checked out. */
  only?: EventId;
  /** Undefined where the content is not at hand. `note` then says how to get it. */
  bytes(): Uint8Array | undefined;
  /** The bytes are the file's own, line endings included. */
  isExact: boolean;
  /** The file's permissions. */
  mode?: number;
  /** Why this may not be what the file held. Such a copy is never written under the file's own name. */
  doubt?: string;
  /** What the user should know of it. */
  note?: string;
  /** Of the content, where that is not at hand. */
  measures?: Measures;
};

/** A file, folder or pattern that an event acted on. `discarded` takes uncommitted edits, and `cleaned` takes untracked files. */
export type Reach = {path: Path; how: 'deleted' | 'discarded' | 'cleaned' | 'overwritten'};

/** An event that may have destroyed files. `witnesses` are the other records of it, such as reflog entries. */
export type Damage = {event: Event; reaches: readonly Reach[]; commands: readonly GitCommand[]; witnesses: readonly EventId[]};

/** A file that an event took. `around` gives what was observed around that event of the file, its folders and the patterns that fit it. */
export type Wanted = {path: Path; how: Reach['how'] | 'dropped'; damage: Damage; around(): readonly Observation[]};

/** Each question is put once, in this order, with what matters most first. */
export type Provider = {
  /** What is known of the paths that these events reached, before and after. */
  observe?(damage: readonly Damage[]): Promise<Observation[]>;
  /** Every copy of these files, old or new: the model chooses. `observed` gives what is known of a path, such as its blob's id. */
  copies?(wanted: readonly Wanted[], observed: (path: Path) => readonly Observation[]): Promise<Copy[]>;
  /** Its own topics of the host facts, with all that it has learnt. */
  hostFacts?(): HostFacts;
  /** What it could not look at. */
  gaps?(): Gap[];
};

/** `collection` has no repositories, and is not live, where the events are another host's. */
export type ProviderContext = {
  timeline: Timeline;
  attachments: Attachments;
  collection: Collection;
  trees: WorkTrees;
  hostFiles: HostFiles;
  /** What is known already, as from a bundle. Ask the host only for the rest. */
  hostFacts: HostFacts;
  /** A copy of `hostFacts.git` to add git's answers to, if the caller has one. A fleet's is too large to copy for each host. */
  gitFacts?: GitFacts;
};

export type OpenProvider = (context: ProviderContext) => Provider;
