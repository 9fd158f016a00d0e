import type {Path} from '../util/paths.ts';
import type {EventId} from './event.ts';
import type {Basis, LossKind} from './finding.ts';

export type Grade = 'whole' | 'partial' | 'none';

/** How the disk compares with a version: the file is not there, was rewritten, or is already back. */
export type StateNow = 'missing' | 'changed' | 'same' | 'unknown';

/** A file's content at one moment, as far as the evidence holds it. */
export type FileState = {
  path: Path;
  grade: Grade;
  /** Where the content comes from, in words. */
  from: string;
  events: EventId[];
  /** When the content was last known to be so. */
  time?: number;
  /** With `whole`: every line. */
  content?: Uint8Array;
  /** The bytes are proved. Otherwise a whole file's line endings are a best guess. */
  exact?: boolean;
  /** The file's permissions, where a copy has them. */
  mode?: number;
  /** With `partial`: the runs of lines that are known. Never padded. */
  fragments?: Array<{startLine?: number; text: string}>;
  totalLines?: number;
  /** Why it may be out of date, or why it was graded down. */
  caveat?: string;
  now?: StateNow;
};

export type Service = 'neon' | 'supabase' | 'rds' | 's3' | 'cloud-storage' | 'sqlite' | 'postgres' | 'mysql' | 'docker';

export type Loss = {
  kind: LossKind;
  name: string;
  /** The finding that caused it. */
  event: EventId;
  /** `stated`: the command named it. `observed`: output or a reflog shows that it went. */
  effect: 'stated' | 'observed';
  basis: Basis;
  /** The provider's own id for a resource. */
  resourceId?: string;
  /** What kept a table, a database or a resource, where the command shows it. */
  service?: Service;
  /** For a file, the deleted folder that it was in. */
  within?: string;
  /** From the call to its recorded end. */
  window?: {from?: number; to?: number};
  detail?: string;
};

/** `dropped`: it was in a commit or stash that the event dropped. `within` is the deleted folder that it was in. */
export type TakenFile = {path: Path; position: number; how: 'deleted' | 'discarded' | 'cleaned' | 'overwritten' | 'dropped'; within?: Path};

export type LostCommit = {id: string; event: EventId; rescue: string; repository?: string; subject?: string; inObjectStore?: boolean};

/** One repository's lost commits: the git bundle that holds them, or why there is none. */
export type GitBundle = {repository: string; commits: string[]; bytes?: Uint8Array; failure?: string};

/** A file that was lost or overwritten. `state` reads the evidence, so call it only for the files that are needed. */
export type LostFile = {
  path: Path;
  /** Only with evidence from several hosts. Null for evidence that names none. */
  host?: string | null;
  event?: EventId;
  state(): FileState;
  /** Only a dropped stash's or branch's version of it went, which must not pass for the file itself. */
  isAside?: boolean;
  /** What the same path lost at other moments, newest first. */
  others?: LostFile[];
};

/** Each loss of each of these files. */
export const withOtherVersions = (files: readonly LostFile[]) => files.flatMap(file => [file, ...file.others ?? []]);

export type Running = {
  event?: EventId;
  reason: 'no-result' | 'background' | 'transcript-growing';
  detail: string;
  /** On a live host: the processes that look like it. Absent when nobody looked. */
  pids?: number[];
};

/** `copyFirst` is for lost files that last only as long as some process does. */
export type FirstAid = {running: Running[]; copyFirst: Array<{advice: string; command: string}>; avoid: string[]};
