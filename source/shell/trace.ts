// Shell text to the list of what it would run. Nothing is executed, and nothing of this machine is consulted.
import {runCommand} from './command.ts';
import {type Frame, LimitError, newShell, placed, type ReadFile, type Trace, type Tracer} from './frame.ts';
import type {Programs} from './programs.ts';
import {runTraps, walk, walkText} from './walk.ts';

/** Traces whatever `start` does with a fresh frame. Past a limit, what was found so far is kept and `problem` says why it stopped. */
export function traceWith(whole: string, programs: Programs, readFile: ReadFile | undefined, start: (frame: Frame) => void): Trace {
  const tracer: Tracer = {
    runs: [], files: [], problem: undefined, programs, readFile, written: new Map(), guesses: 0, work: 0, text: walkText, node: walk, command: runCommand,
  };
  const frame: Frame = {
    tracer, shell: newShell(), source: whole, part: {text: whole}, directory: undefined, input: undefined,
    environment: undefined, script: undefined, remote: false, certain: true, depth: 0,
  };
  try {
    start(frame);
    runTraps(frame);
  } catch (error) {
    // The parser recurses, and so overflows the stack on some deep input.
    if (!(error instanceof LimitError || error instanceof RangeError)) throw error;
    tracer.problem = error instanceof LimitError ? error.message : 'it is nested too deeply';
  }

  return tracer;
}

/** The file, if the text does nothing but print one. */
function printedFile(text: string, {runs}: Trace) {
  const last = runs.at(-1);
  const plain = last?.program === 'cat' && last.argv.length === 2 && last.operands.length === 1 && !last.frame.remote && !last.frame.script
    && runs.every(run => run === last || run.program === 'cd' || run.wraps) && !/[<>|*?$`]/.test(text.replace(/ 2>(?:&1|\/dev\/null)/, ''));
  return plain ? placed(last.argv[1]!, last.frame.directory) : undefined;
}

export function trace(text: string, programs: Programs, readFile?: ReadFile): Trace {
  const result = traceWith(text, programs, readFile, frame => walkText(text, frame));
  const path = result.problem ? undefined : printedFile(text, result);
  if (path) result.files.push({path, use: 'prints'});
  // What a broken command wrote is anyone's guess.
  if (result.problem) result.files = result.files.map(file => ({path: file.path, use: 'changes'}));
  return result;
}
