// Shell text to the list of what it would run. Nothing is executed, and nothing of this machine is consulted.
import knowledge from '#generated/programs';
import type {Dialect} from '../model/fact.ts';
import type {FileUse} from '../model/finding.ts';
import {once} from '../util/once.ts';
import {baseName} from '../util/paths.ts';
import {runCmd} from './cmd/walk.ts';
import {isForeign, needsPowerShell} from './dialects.ts';
import {frameWith, LimitError, newShell, type ReadFile, type ShellFrame, type Trace, type Tracer} from './frame.ts';
import {runText} from './languages.ts';
import {runTraps, walk, walkText} from './posix/walk.ts';
import {runCommand} from './programs/command.ts';
import {indexPrograms, type Programs} from './programs/programs.ts';
import {sharedResults} from './shared-results.ts';

/** The programs that the built-in rule files describe. */
export const knownPrograms = once(() => indexPrograms(knowledge));

/** Traces whatever `start` does with a fresh frame. Past a limit, what was found so far is kept and `problem` says why it stopped. */
export function traceWith(whole: string, programs: Programs, readFile: ReadFile | undefined, start: (frame: ShellFrame) => void): Trace {
  const tracer: Tracer = {
    runs: [], files: [], problem: undefined, output: undefined, sawFragments: undefined, programs, readFile,
    written: new Map(), runningTasks: new Set(), guesses: 0, work: 0, text: walkText, node: walk, command: runCommand, cmd: runCmd,
  };
  const frame = frameWith<ShellFrame>({tracer, shell: newShell(), source: whole, part: {text: whole}, remote: false, certain: true, depth: 0});
  try {
    start(frame);
    runTraps(frame);
  } catch (error) {
    // The parser recurses, and so overflows the stack on some deep input.
    if (!(error instanceof LimitError || error instanceof RangeError)) throw error;
    if (tracer.problem !== needsPowerShell) tracer.problem = error instanceof LimitError ? error.message : 'it is nested too deeply';
  }

  // Every run holds the tracer, and a trace that is kept must not keep its caller alive.
  tracer.readFile = undefined;
  return tracer;
}

export function traceAfresh(text: string, programs: Programs, readFile: ReadFile | undefined, dialect: Dialect = 'posix'): Trace {
  const result = traceWith(text, programs, readFile, frame => {
    if (isForeign(dialect)) {
      frame.tracer.output = runText(dialect, text, frame);
      return;
    }

    // An agent's shell has no arguments, unless the text sets some.
    if (!/\bset\s+(?:--|[^\s+-])/.test(text)) frame.shell.variables.set('#', ['0']);
    const output = walkText(text, frame);
    if (output?.pieces) frame.tracer.output = output;
  });
  // What a broken command wrote is anyone's guess.
  if (result.problem) result.files = result.files.map(file => ('content' in file ? {path: file.path, use: 'changes'} : file));
  return result;
}

const mostBytesKept = 6_000_000;
const bytesPerRun = 1000;
// One that lacked a parser must be made again, and one that ran into a limit holds far more than is counted here.
const shared = sharedResults<Trace>(mostBytesKept, ({problem, runs}) => (problem ? undefined : bytesPerRun * (1 + runs.length)));

/** Callers share a trace, and must not change it. */
export const trace = (text: string, programs: Programs, readFile?: ReadFile, dialect: Dialect = 'posix') =>
  shared(text, [programs, dialect], readFile, read => traceAfresh(text, programs, read, dialect));

/** `directory` is where `cd`, or an option such as `git -C`, puts it. `remote` is another host or a container. */
export type SimpleCommand = {program: string; args: string[]; directory?: string; part: string; remote: boolean};

/** The programs that a text would run, in order, with wrappers such as `sudo` peeled off. */
export const simpleCommands = (text: string, dialect?: Dialect): SimpleCommand[] => trace(text, knownPrograms(), undefined, dialect).runs
  .filter(({program, wraps}) => !wraps && !/^:\w/.test(program))
  .map(({argv: [word = '', ...args], frame: {directory, part, remote}}) =>
    ({program: baseName(word), args, directory, part: part.text, remote}));

/** The files that a command prints, writes or may change, in order. */
export const fileUses = (command: string, dialect?: Dialect): FileUse[] => trace(command, knownPrograms(), undefined, dialect).files;
