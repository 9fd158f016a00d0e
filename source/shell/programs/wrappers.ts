// Finds what a program runs, by the `runs` entries of the rule files.
import {afterCd, baseName} from '../../util/paths.ts';
import {readRequest} from '../actions/requests.ts';
import {dialectOf} from '../dialects.ts';
import {deeper, newShell, type ShellFrame, type Run, type Stream} from '../frame.ts';
import {isScriptName, runInput, runScriptFile, runText} from '../languages.ts';
import {readArguments, valuesOf, type Arguments} from './arguments.ts';
import {isReader} from './other-tools.ts';
import {matches, matchPattern, mayApply, pattern} from './pattern.ts';
import type {Program, Runs} from './schema.ts';
import {runMake, runPackageScript} from './task-runners.ts';

/** `own` holds the arguments that belong to the outer program. */
type WrappedCommand = {own: Arguments; wraps?: boolean; run(): Stream | undefined};

const isAssignment = (word: string) => /^[A-Za-z_]\w*=/.test(word);

const before = ({options, operands}: Arguments, end: number): Arguments =>
  ({options: options.filter(({at}) => at < end), operands: operands.filter(({at}) => at < end)});

const mountsOf = (own: Arguments, {directory}: ShellFrame) => valuesOf(own, ['-v', '--volume']).flatMap(volume => {
  const [, host, inside] = /^([./~][^:]*):(\/[^:]*?)\/?(?::(?!ro\b).*)?$/.exec(volume.replace(/^\$(?:PWD|\{PWD\}|\(pwd\))/, '.')) ?? [];
  return host && inside ? {host: afterCd(host, directory), inside} : [];
});

function innerFrame({remote, directory}: Runs, own: Arguments, outer: ShellFrame): ShellFrame {
  const frame = deeper(outer);
  if (remote) Object.assign(frame, {remote, directory: undefined, environment: undefined, shell: newShell(), mounts: mountsOf(own, outer)});
  for (const folder of valuesOf(own, directory)) frame.directory = afterCd(folder, frame.directory);
  return frame;
}

/** Where the inner command starts. Each loose operand before it may have been an option's value, and so may put it one later. */
function commandStart(given: Arguments, from: number, {command, line}: Runs, frame: ShellFrame) {
  const skip = command ?? line!;
  const isKnown = (word: string) => (frame.tracer.programs.find(baseName(word)) ?? dialectOf(word)) !== undefined;
  const candidates = given.operands.slice(from).filter(({text}) => line !== undefined || (text !== '-' && !isAssignment(text)));
  const dashes = given.options.find(({name}) => name === '--');
  const after = dashes && candidates.find(({at}) => at > dashes.at);
  // A version manager names the versions first, as in `mise exec node@22 -- node`.
  if (after && candidates.every(({text, at}) => at >= after.at || text.includes('@')) && skip === 0 && isKnown(after.text)) {
    return {at: after.at, known: true};
  }

  let slack = 0;
  for (const [index, {text, at, loose}] of candidates.entries()) {
    if (index > skip + slack) break;
    if (index >= skip && (isKnown(text) || (!loose && isScriptName(text)) || isKnown(text.split(' ', 1)[0]!))) return {at, known: true};
    // In `npx --yes tsc clean.ts`, the file is only read.
    if (index >= skip && loose && isScriptName(candidates[index + 1]?.text ?? '') && isReader(text)) return {at, known: false};
    if (loose && (index < skip || line === undefined)) slack++;
  }

  if (after && isKnown(after.text)) return {at: after.at, known: true};
  return candidates[skip] && {at: candidates[skip].at, known: false};
}

function innerCommand(entry: Runs, given: Arguments, from: number, {argv, frame}: Run): WrappedCommand | undefined {
  const start = commandStart(given, from, entry, frame);
  if (!start || (entry.onlyKnown && !start.known)) return undefined;
  const own = before(given, start.at);
  const words = [...entry.as ? [entry.as] : [], ...argv.slice(start.at + 1)];
  return {
    own,
    wraps: true,
    run() {
      const inner = innerFrame(entry, own, frame);
      const assignments = own.operands.map(({text}) => text).filter(text => isAssignment(text));
      if (assignments.length > 0) inner.environment = [...inner.environment ?? [], ...assignments];
      // A first word with a space in it is a whole quoted command.
      const isText = entry.line !== undefined || /^[^\s/$]+\s/.test(words[0]!);
      return isText ? runText(entry.language ?? 'shell', words.join(' '), inner) : frame.tracer.command(words, inner);
    },
  };
}

function innerText(entry: Runs, given: Arguments, from: number, run: Run): WrappedCommand | undefined {
  const {language = 'shell'} = entry;
  const operands = given.operands.slice(from).map(({text}) => text);
  const inner = (job: (frame: ShellFrame) => Stream | undefined | void): WrappedCommand =>
    ({own: given, run: () => job(innerFrame(entry, given, run.frame)) ?? undefined});
  if (language === 'request') return inner(frame => readRequest(given, operands, entry, frame));
  if (language === 'make') return inner(frame => runMake(operands, valuesOf(given, entry.fileOptions), frame));
  if (language === 'package-script') return runPackageScript(operands, innerFrame(entry, given, run.frame), run);

  const texts = [...valuesOf(given, entry.options), ...entry.each === undefined ? [] : operands.slice(entry.each)];
  const files = valuesOf(given, entry.fileOptions).filter(file => file !== '-');
  if (texts.length + files.length > 0) {
    return inner(frame => {
      const outputs = texts.map(text => runText(language, text, frame));
      for (const file of files) runScriptFile(file, [], language, frame);
      return outputs.at(-1);
    });
  }

  const [text, ...rest] = entry.operand === undefined ? [] : operands.slice(entry.operand);
  if (text !== undefined) return inner(frame => runText(language, text, frame, rest.slice(1)));
  const [path = '-', ...args] = entry.script === undefined ? [] : operands.slice(entry.script);
  if (path !== '-' && path !== '/dev/stdin') {
    // `php artisan` and `python manage.py` are programs in their own right.
    const isProgram = run.frame.tracer.programs.find(baseName(path));
    return inner(frame => (isProgram ? frame.tracer.command([path, ...args], frame) : void runScriptFile(path, args, language, frame)));
  }

  return entry.input && run.frame.input ? inner(frame => runInput(language, run.argv[0]!, frame, operands)) : undefined;
}

/** The first entry that finds something to run decides. */
export function findInner(run: Run, program: Program): WrappedCommand | undefined {
  for (const entry of mayApply(program.runs ?? [], run)) {
    let given: Arguments = run;
    let from = matchPattern(pattern(entry.when), given);
    if (from !== -1 && entry.values) {
      given = readArguments(run.argv.slice(1), {...program, values: [...program.values ?? [], ...entry.values]});
      from = matchPattern(pattern(entry.when), given);
    }

    if (from === -1 || (entry.unless && matches(entry.unless, given))) continue;
    const inner = (entry.command ?? entry.line) === undefined ? innerText(entry, given, from, run) : innerCommand(entry, given, from, run);
    if (inner) return inner;
  }

  return undefined;
}
