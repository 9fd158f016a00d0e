// What a record can say about a file, and what is known of one after some records.
import type {EventId} from '../../model/event.ts';
import type {FileCopy, TextEdit} from '../../model/fact.ts';
import type {Path} from '../../util/paths.ts';
import type {Measures} from '../provider.ts';
import type {Content} from './fragments.ts';
import type {GitDiff, Hunk} from './git-diffs.ts';
import {limits} from './limits.ts';
import type {Compared, Version} from './printed-diffs.ts';

/** `kept`: the record has the file's own bytes. `dropped`: it has the file's lines, without their CRs or a byte-order mark. */
type Endings = 'kept' | 'dropped' | undefined;

/** What a record leaves open: blank space at the start and the end of what it shows, or only whether the last line is ended. */
type Guess = 'blank space' | 'last newline';

/** One thing that a record says about a file. A `doubt` is a reason why the text may not be exact. */
export type Step =
  /** All of the file. `bytes` is set when they are not text. */
  | {type: 'copy'; text: string; from: string; endings: Endings; doubt?: string; bytes?: Uint8Array}
  /** A view of the file that changed nothing. */
  | {type: 'seen'; content: Content; from: string; endings?: Endings; doubt?: string; guessed?: Guess}
  /** Views that can be told only with the text of the files that were printed beside it, or with what was measured of them. */
  | {type: 'beside'; paths: Path[]; steps(textOf: (path: Path) => string | undefined, measuresOf: (path: Path) => Measures): Step[]}
  | {type: 'diff'; diff: GitDiff; compared: Compared}
  /** A version from git's history. `ifClean` is what it shows of a file that has no edits, if it is the checked-out version. */
  | {type: 'version'; text: string; ifClean?: Step}
  /** How it differed from the committed version, which a command then put back. */
  | {type: 'discarded'; hunks: Hunk[]}
  /** A change that is known only for the whole text. It gives undefined where it cannot be told. */
  | {type: 'rewrite'; edit(text: string): string | undefined}
  | {type: 'edit'; edits: TextEdit[]; lineCounts?: FileCopy['lineCounts']}
  | {type: 'patch'; hunks: string}
  /** A diff whose older lines were seen just before. */
  | {type: 'hunks'; hunks: Hunk[]}
  | {type: 'append'; text: string}
  /** It became a copy of another file. */
  | {type: 'from'; path: Path}
  /** `asked` is the text of a write that may or may not have happened. */
  | {type: 'unknown'; doubt: string; asked?: {text: string; from: string}}
  /** A command acted on a folder above it. */
  | {type: 'swept'}
  | {type: 'removed'};

/** `name` is how a note speaks of the event. */
export type Witness = {event?: EventId; time?: number; name?(): string};

export const nameOf = ({name}: Witness) => name?.() ?? 'another record';

export type Known = Content & {
  from: string;
  /** How many changes were replayed since `from`. */
  changes: number;
  /** How many characters that took. Infinite once a limit has stopped the replay, until the next full copy. */
  effort?: number;
  events: EventId[];
  time?: number;
  bytes?: Uint8Array;
  endings?: Endings;
  doubt?: string;
  /** What may have happened to it since. The text is still exactly what the file once held. */
  since?: string;
  guessed?: Guess;
  /** The lines that were seen since this whole copy, with no change between. */
  newer?: Known;
  /** Other versions, which a later diff may start from. */
  versions?: Version[];
};

export const nothing: Known = {fragments: [], from: 'no copy in the evidence', changes: 0, events: []};

export const maybeChangedBy = (name: string) => `${name} may have changed it since`;

export const maybeRewritten = (name: string) => ({type: 'unknown', doubt: `${maybeChangedBy(name)}, so this may be an earlier version`} as const);

/** The first event has the copy, so past the limit it is the earliest change that goes unnamed. */
export function cite(events: EventId[], {event}: Witness) {
  if (!event || events.at(-1) === event) return events;
  return [...events.length < limits.eventsCited ? events : events.toSpliced(1, 1), event];
}

export type SeenStep = Extract<Step, {type: 'seen'}>;

export const fresh = (content: Content, {from, endings, doubt, guessed}: Omit<SeenStep, 'type' | 'content'>, witness: Witness): Known =>
  ({...content, from, endings, changes: 0, events: cite([], witness), time: witness.time, doubt, guessed});
