// The state that the walk carries, and the limits on it.
import type {EventId} from '../model/event.ts';
import type {FileUse} from '../model/finding.ts';
import {clip} from '../util/text.ts';
import type {SyntaxNode} from './posix/syntax.ts';
import type {Scope} from './powershell/values.ts';
import type {Piece} from './printing/layout.ts';
import type {Arguments, Option} from './programs/arguments.ts';
import type {Programs} from './programs/programs.ts';

export type Script = {path: string; text: string; events: EventId[]};
export type ReadFile = (path: string) => {text: string; events: EventId[]; isPartial?: boolean} | undefined;

/** A piece of text, and the pieces that it was found in. Quoting can keep an inner one from being a substring of the whole. */
export type Part = {text: string; outer?: Part};

/**
 * Something that would run: a program, or one of the actions `:file`, `:sql`, `:http`, `:code`, `:set`, `:tool`, `:cmdlet`, `:mcp` and `:list`.
 * In its words, what only the real shell could know stays as written (`$NAME`, `$(command)`), and search results are globs.
 */
export type Run = Arguments & {
  /** The name that rules know it by. */
  program: string;
  argv: string[];
  frame: ShellFrame;
  preview: boolean;
  /** It only runs another command, which follows it in the list. */
  wraps: boolean;
  /** What an action is done to, and for `:file` the text that explains the new content. */
  subjects?: string[];
  content?: string;
};

/** What is known of some output. */
export type Stream = {
  text?: string;
  /** Nothing in `text` is a stand-in. */
  exact?: boolean;
  /** Its lines, as globs. */
  items?: string[];
  /** It is this file's content. */
  file?: string;
  /** The command that made it. */
  from?: string;
  /** What it is made of, where PowerShell or cmd printed a file in it. */
  pieces?: Piece[];
  /** To PowerShell it is one string, and not a list of lines. */
  isOneText?: boolean;
};

export const noOutput: Stream = {text: '', exact: true};

/** What a subshell inherits and cannot change for its parent. */
export type Shell = {
  variables: Map<string, string[]>;
  exported: Set<string>;
  functions: Map<string, {body: SyntaxNode; source: string}>;
  traps: Array<{text: string; frame: ShellFrame}>;
  directory?: string;
  previous?: string;
  /** The folders that `pushd` left, the latest first. */
  pushed?: ReadonlyArray<string | undefined>;
  /** It may have exited. */
  stopped?: boolean;
  /** It has surely exited. */
  ended?: boolean;
  /** The variables whose value is beyond doubt, and so may decide a branch. `@` holds the arguments. */
  proved: Map<string, string[]>;
  /** After a `return`, a `break` or an unread `source`, nothing more can be proved. */
  lostTrack?: boolean;
};

export type Trace = {
  runs: Run[];
  files: FileUse[];
  /** Why the list may be incomplete. */
  problem?: string;
  output?: Stream;
};

export type Tracer = Trace & {
  programs: Programs;
  readFile?: ReadFile;
  written: Map<string, Stream>;
  runningTasks: Set<string>;
  /** A script is known only in part, so no branch can be ruled out. */
  sawFragments?: boolean;
  /** Counts stand-ins, so that a caller can tell whether an expansion was exact. */
  guesses: number;
  /** Work done so far, against the limit. */
  work: number;
  // The walk is recursive through every layer; these keep the imports one-way.
  text(text: string, frame: ShellFrame): Stream | undefined;
  node(node: SyntaxNode, frame: ShellFrame): Stream | undefined;
  command(argv: string[], frame: ShellFrame): Stream | undefined;
  cmd(text: string, frame: ShellFrame, args?: string[]): Stream;
};

/** Where the walk stands: in which shell, text and folder, with what input. Each nested command has its own. */
export type ShellFrame = {
  tracer: Tracer;
  shell: Shell;
  /** The text that the current nodes' positions refer to. */
  source: string;
  part: Part;
  directory?: string;
  input?: Stream;
  /** `NAME=value` words before the current command. */
  environment?: string[];
  script?: Script;
  remote: boolean;
  /** In a container, the folders of this host that it may write to. */
  mounts?: Array<{host: string; inside: string}>;
  certain: boolean;
  /** It depends on a test that could not be decided. */
  conditional?: boolean;
  /** The current command's arguments, as written. */
  words?: readonly SyntaxNode[];
  /** PowerShell's own variables and functions. */
  scope?: Scope;
  depth: number;
};

export const limits = {characters: 1_000_000, depth: 40, substitutions: 5000, work: 100_000, values: 64, valueLength: 1_000_000};

export class LimitError extends Error {}

export function spend(tracer: Tracer, work: number) {
  tracer.work += work;
  if (tracer.work > limits.work) throw new LimitError('it expands to too many commands');
}

/** Pays for parsing a text. */
export function spendOnText(tracer: Tracer, text: string) {
  if (text.length > limits.characters) throw new LimitError('it is longer than a million characters');
  spend(tracer, text.length / 100);
}

/** The rounds of a loop that are followed. */
export function firstRounds<Item>(items: Item[], {tracer}: ShellFrame) {
  if (items.length > limits.values) tracer.problem ??= `only the first ${limits.values} rounds of a loop were followed`;
  return items.slice(0, limits.values);
}

export function noteUnknownProgram(word: string, {tracer}: ShellFrame) {
  tracer.problem ??= `the program is given by ${clip(word, 60)}, whose value the log does not hold`;
}

export function noteUnknownScript(printedBy: string, {tracer}: ShellFrame) {
  tracer.problem ??= `it runs the output of ${clip(printedBy, 60)}, which the log does not hold`;
}

/** Whether a test succeeds. Undefined if that could not be decided. */
export type Truth = boolean | undefined;

export const not = (truth: Truth) => (truth === undefined ? undefined : !truth);

export function joinTruths(truths: Truth[], by: 'and' | 'or'): Truth {
  const decisive = by === 'or';
  if (truths.includes(decisive)) return decisive;
  return truths.includes(undefined) ? undefined : !decisive;
}

export const newShell = (directory?: string): Shell =>
  ({variables: new Map(), exported: new Set(), functions: new Map(), traps: [], proved: new Map(), directory});

/** Never spread a frame: V8 gives the copies of each spread a shape of their own, and then reads all frames several times more slowly. */
export function frameWith<Frame extends ShellFrame>(frame: Frame, changes?: Partial<ShellFrame>) {
  const {tracer, shell, source, part, directory, input, environment, script, remote, mounts, certain, conditional, words, scope, depth} = frame;
  const copy = {tracer, shell, source, part, directory, input, environment, script, remote, mounts, certain, conditional, words, scope, depth};
  return (changes ? Object.assign(copy, changes) : copy) as Frame;
}

export function deeper<Frame extends ShellFrame>(outer: Frame, changes?: Partial<ShellFrame>) {
  if (outer.depth > limits.depth) throw new LimitError('it is nested too deeply');
  const frame = frameWith(outer, changes);
  frame.depth++;
  return frame;
}

/** The frame for a piece of the current part. */
export function inPart<Frame extends ShellFrame>(outer: Frame, text: string) {
  const frame = frameWith(outer);
  frame.part = {text, outer: outer.part};
  return frame;
}

/** The same, for a command: it runs where the shell stands by now, and perhaps not at all after an `exit`. */
export function inCommand<Frame extends ShellFrame>(outer: Frame, text: string) {
  const frame = inPart(outer, text);
  frame.directory = frame.shell.directory;
  frame.certain &&= !frame.shell.stopped;
  return frame;
}

export const withoutInput = <Frame extends ShellFrame>(frame: Frame) => frameWith(frame, {input: undefined});

export const undecided = <Frame extends ShellFrame>(frame: Frame) => frameWith(frame, {certain: false, conditional: true});

export function subshell(frame: ShellFrame) {
  const {shell, tracer} = frame;
  spend(tracer, (shell.variables.size + shell.proved.size) / 16);
  return frameWith(frame, {shell: {...shell, variables: new Map(shell.variables), proved: new Map(shell.proved), traps: []}});
}

export function addRun(frame: ShellFrame, program: string, argv: string[], {options, operands}: Arguments = {options: [], operands: []}) {
  const run: Run = {program, argv, options, operands, frame, preview: false, wraps: false, subjects: undefined, content: undefined};
  frame.tracer.runs.push(run);
  return run;
}

/** Records an action that is not a program. */
export function addAction(frame: ShellFrame, program: string, words: string[], subjects?: string[], options: Option[] = [], content?: string) {
  spend(frame.tracer, 1);
  const operands = words.map((text, at) => ({text, at, loose: false}));
  const run = addRun(frame, program, [program, ...words], {options, operands});
  run.subjects = subjects;
  run.content = content;
}
