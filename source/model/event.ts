import type {PathSystem} from '../util/path-systems.ts';
import type {Path} from '../util/paths.ts';
import type {Action, Approval, Context, Fact, Kind, Outcome} from './fact.ts';
import type {Severity} from './finding.ts';
import type {Source} from './source.ts';

export type EventId = string;

/** The record that an event came from. In a compressed source the range is of the decompressed bytes. */
export type Origin = {
  source: Source;
  line: number;
  offset: number;
  length: number;
  /** Which of the record's readings it is. */
  part: number;
};

/** What the index holds of an event, so it costs no reading. */
export type Entry = Context & {
  id: EventId;
  /** Its place in the timeline, which is in the order of the ids. */
  position: number;
  kind: Kind;
  time?: number;
  /** An agent's id, or `shell`, `git` and so on. */
  agent: string;
  host?: string;
  cwd?: Path;
  home?: string;
  /** How its host spells paths. */
  system?: PathSystem;
  /** A result has its call's tool and action. */
  tool?: string;
  action?: Action;
  /** For a call, how it finally ended. */
  outcome?: Outcome;
  /** A call has its result's or its notice's. */
  approval?: Approval;
  /** The position of a call's result, or of a result's or a notice's call. */
  partner?: number;
  /** The worst rule that it matched, `low` included. */
  severity?: Severity;
  /** Absent for a gap that was inferred from other events. */
  origin?: Origin;
};

/** The part of an entry by which events are sifted. It is several times cheaper than the whole. */
export type Outline = Pick<Entry, 'position' | 'kind' | 'session' | 'cwd' | 'action' | 'outcome' | 'partner' | 'severity'>;

/** What is known of an event without reading it. */
export type Trait =
  /** It has a `command`. */
  | 'command'
  /** A command that prints files, and does nothing else to any. */
  | 'onlyPrinting'
  /** A result or a notice that has `files`. */
  | 'holdingCopies'
  /** A result whose first file was not there before. */
  | 'ofNewFile';

export type Event = Fact & Entry;
export type EventOf<K extends Kind> = Extract<Event, {kind: K}>;

/** All events in order. It holds offsets, and reads an event's text again when asked. */
export type Timeline = {
  readonly length: number;
  readonly sources: readonly Source[];
  entry(position: number): Entry;
  outline(position: number): Outline;
  idAt(position: number): EventId;
  hostAt(position: number): string | undefined;
  is(position: number, trait: Trait): boolean;
  /** If its record must be read again and has changed, a gap with the reason `source_changed` stands in for the event. */
  event(position: number): Event;
  /** The bytes of the event's record, or undefined if it has none or they have changed. */
  record(position: number): Uint8Array | undefined;
  positionOf(id: EventId): number | undefined;
  /** The first position at or after a time. */
  positionAt(time: number): number;
  ofKind(...kinds: Kind[]): Uint32Array;
  /** The events whose severity is medium or worse. */
  flagged(): Uint32Array;
  /** The records of a kind as their sources have them, copies included. `isAdjacent` if no event lies between one and the last. */
  asWritten(kind: Kind): Iterable<{position: number; source: Source; line: number; isAdjacent: boolean}>;
  /** The calls that ask a file tool or a patch for changes. */
  changingFiles(): Uint32Array;
  /** Earlier (-1) or later (1) events of the same conversation, nearest first, in the order they were written. */
  walk(position: number, step: 1 | -1, kinds?: readonly Kind[]): Iterable<number>;
  /** A hash of the call id that an event's record gives, if it gives one. */
  callKeyOf(position: number): number | undefined;
  /** The position of the event that recorded a background call's end. */
  endingOf(position: number): number | undefined;
  /** Every path that a file tool, a backup or a shell command names, resolved against the event's folder. */
  paths(): Iterable<Path>;
  /** The events that name a path, in order. A tool's or a command's use is listed under its call. */
  touching(path: Path): readonly number[];
};

/** The files that lie beside the transcripts. */
export type Attachments = {
  readonly sources: readonly Source[];
  /** Undefined if it has changed since it was hashed, or is too large to hold. */
  read(source: Source): Uint8Array | undefined;
  /** A result's output, from its spilled or background output file where that survives. */
  fullOutput(result: EventOf<'result'>): string;
};
