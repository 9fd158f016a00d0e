// One simple command, once its words are known.
import {oncePerKey} from '../../util/once.ts';
import {afterCd, baseName} from '../../util/paths.ts';
import {changeFiles} from '../actions/file-effects.ts';
import {sendFiles} from '../actions/requests.ts';
import {dialectOf, isForeign} from '../dialects.ts';
import {addAction, addRun, deeper, frameWith, noteUnknownProgram, spend, type Run, type ShellFrame, type Stream} from '../frame.ts';
import {isScriptName, runScriptFile} from '../languages.ts';
import {builtins, unfollowedChanges} from '../posix/builtins.ts';
import {forgetNamedIn, prove, provedFields} from '../posix/conditions.ts';
import {contentOf} from '../posix/redirects.ts';
import {comparedBy, mayPrintFiles, viewerOf} from '../printing/views.ts';
import {runWindowsShell} from '../windows.ts';
import {isOn, nameAndValue, readArguments, valuesOf, type Arguments} from './arguments.ts';
import {runOtherTool} from './other-tools.ts';
import {outputs} from './outputs.ts';
import {matches} from './pattern.ts';
import {mainName, type Programs} from './programs.ts';
import type {Program} from './schema.ts';
import {searches} from './searches.ts';
import {findInner} from './wrappers.ts';

const previewOptions = new Set([
  '--help', '--dry-run', '--dryrun', '--dry_run', '--what-if', '--whatif', '--pretend', '--noop', '--simulate',
]);

/** Words that nobody can know here, but whose meaning is a convention: a user's editor, a tool's shell set-up. */
const customaryVariable = /^\$(?:EDITOR|VISUAL|PAGER|SHELL|BROWSER|CC|CXX|0|@)$/;
const customarySetUp = /^\$\(.{0,200}\b(?:init|hook|env|shellenv|ssh-agent|completions?|dircolors|activate)\b/;

/** `$NAME`, `${…}` or `$(…)` and nothing else. */
const standIn = /^\$(?:\w+|[({].*[)}])$/s;

function isPreview({options, operands}: Arguments, {previews, switches, values}: Partial<Program>) {
  for (const option of options) {
    const {name, value} = option;
    const asksForHelp = name === '-h' && value === undefined && !switches?.includes(name) && !values?.includes(name);
    if (asksForHelp || (previewOptions.has(name) && isOn(option))) return true;
  }

  if (!previews) return false;
  // In `--secret-id help` the word is a name.
  const own = {options, operands: operands.filter(({text, loose}) => !loose || text !== 'help')};
  return previews.some(preview => matches(preview, own));
}

function callFunction(argv: string[], frame: ShellFrame) {
  const {variables, functions} = frame.shell;
  const called = functions.get(argv[0]!)!;
  const outer = variables.get('@');
  const provedOutside = frame.shell.proved.get('@');
  const args = frame.words && provedFields(frame.words, frame);
  forgetNamedIn(frame.environment?.join(' ') ?? '', frame);
  prove('@', args, frame);
  // Taken away for the call, since recursion would show nothing new.
  functions.delete(argv[0]!);
  variables.set('@', argv.slice(1));
  const output = frame.tracer.node(called.body, deeper(frame, {source: called.source, certain: false}));
  functions.set(argv[0]!, called);
  forgetNamedIn(called.source.slice(called.body.pos, called.body.end).match(/\b(?:local|declare|typeset) .*/g)?.join(' ') ?? '', frame);
  prove('@', provedOutside, frame);
  if (outer) variables.set('@', outer);
  else variables.delete('@');
  return output;
}

function runUnknown(run: Run) {
  const {argv, frame} = run;
  const word = argv[0]!;
  if (standIn.test(word) && !customaryVariable.test(word) && !customarySetUp.test(word)) noteUnknownProgram(word, frame);
  if ((word.includes('/') || isScriptName(word)) && runScriptFile(word, argv.slice(1), undefined, frame)) return;
  const dashes = run.options.findIndex(({name}) => name === '--');
  if (!isPreview({options: dashes === -1 ? run.options : run.options.slice(0, dashes), operands: []}, {})) runOtherTool(run);
}

/** A file that an earlier command of the same text made, such as a saved plan, shows that command as `--made-by`. */
function noteOrigins({operands, options, frame: {tracer, directory}}: Run) {
  for (const {text} of operands) {
    const value = tracer.written.get(afterCd(text, directory))?.from;
    if (value) options.push({name: '--made-by', value, at: -1});
  }
}

/** Standard input shows as `--fed` where its text is known, and as `--fed-by` where it is some command's output. */
function noteInput({options, frame: {input}}: Run) {
  if (input?.text !== undefined) options.push({name: '--fed', value: input.text, at: -1});
  if (input?.from !== undefined) options.push({name: '--fed-by', value: input.from, at: -1});
}

/** Only its output says which files a diff shows. */
function notePrinted({argv, frame: {tracer, directory, remote, script, input}}: Run) {
  const names = remote || script ? undefined : viewerOf(argv)?.files ?? (comparedBy(argv) && ['**']);
  if (!names) return;
  const fed = names.length === 0 ? input?.file : undefined;
  if (fed && !fed.includes('$') && tracer.files.at(-1)?.path !== fed) tracer.files.push({path: fed, use: 'prints'});
  for (const name of names) if (!name.includes('$')) tracer.files.push({path: afterCd(name, directory), use: 'prints'});
}

function runKnown(run: Run, program: Program): Stream | undefined {
  const inner = program.runs && findInner(run, program);
  const search = searches.get(run.program);
  run.wraps = inner?.wraps ?? false;
  run.preview = isPreview(search ? readArguments(run.argv.slice(1, 2)) : inner?.own ?? run, program);
  if (run.preview) return undefined;
  if (search) return search(run, program);
  if (run.frame.tracer.written.size > 0) noteOrigins(run);
  if (run.frame.input && !outputs.has(run.program)) noteInput(run);
  if (program.changes && !run.wraps) changeFiles(run, program, path => contentOf(path, run.frame));
  if (program.sends) sendFiles(run, program);
  return inner?.run();
}

/** It is listed under its own name too, for the rules that name it. */
function runAlias(argv: string[], program: Program, frame: ShellFrame) {
  const run = addRun(frame, mainName(program), argv, readArguments(argv.slice(1), program));
  run.preview = isPreview(run, program);
  run.wraps = true;
  return runCommand([...program.means!, ...argv.slice(1)], deeper(frame));
}

/** All that is known of a command by its first word. */
function lookUp(word: string, programs: Programs) {
  // A program that is called `:file` must not pass for that action.
  const name = baseName(word).replace(/^:(?=\w)/, './:');
  const program = programs.find(name);
  const ruleName = program ? mainName(program) : name;
  return {
    program,
    ruleName,
    service: word.startsWith('/etc/init.d/') ? name : undefined,
    isWindowsShell: !program && isForeign(dialectOf(name)),
    mayPrint: mayPrintFiles(word),
    builtin: builtins.get(word),
    forget: unfollowedChanges.get(word),
    outputOf: outputs.get(ruleName),
  };
}

const mostWordsKept = 1000;
const lookUpIn = oncePerKey((programs: Programs) => oncePerKey((word: string) => lookUp(word, programs), mostWordsKept), 4);

export function runCommand(argv: string[], outer: ShellFrame): Stream | undefined {
  const {tracer, shell, environment} = outer;
  spend(tracer, 1 + argv.length / 50);
  if (shell.functions.has(argv[0]!)) return callFunction(argv, outer);

  const {program, ruleName, service, isWindowsShell, mayPrint, builtin, forget, outputOf} = lookUpIn(tracer.programs)(argv[0]!);
  const args = argv.slice(1);
  if (service !== undefined) return runCommand(['service', service, ...args], outer);
  if (isWindowsShell) return runWindowsShell(argv, outer);
  if (program?.means) return runAlias(argv, program, outer);
  if (environment) for (const [variable, value = ''] of environment.map(word => nameAndValue(word))) addAction(outer, ':set', [variable, value]);

  const given = readArguments(args, program);
  let frame = outer;
  if (program?.directory) for (const folder of valuesOf(given, program.directory)) frame = frameWith(frame, {directory: afterCd(folder, frame.directory)});
  const run = addRun(frame, ruleName, argv, given);
  if (mayPrint) notePrinted(run);
  forget?.(argv, frame);
  builtin?.(args, frame);
  if (!builtin && (!program || program.onlyNamed)) runUnknown(run);
  return (program && runKnown(run, program)) ?? outputOf?.(run);
}
