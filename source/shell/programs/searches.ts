// Programs that apply a command to many things. Their results stand as globs, or as the command that lists them.
import {changeFile} from '../actions/file-effects.ts';
import {deeper, limits, type Run, type Stream} from '../frame.ts';
import {inputItems} from '../posix/builtins.ts';
import {type Arguments, hasOption, readArguments, valuesOf} from './arguments.ts';
import type {Program} from './schema.ts';

const executes = new Set(['-exec', '-execdir', '-ok', '-okdir']);
/** The tests of find that keep it from taking everything. */
const narrows = /^-(?:[acm](?:time|min)|newer|size|user|group|perm|i?regex|not|i?name|i?path|i?wholename|maxdepth)|^!$/;

/** `ls logs` stands as `logs/*` and prints bare names, so `logs/{}` is that pattern again. */
const filledIn = (word: string, mark: string, item: string) =>
  (word.endsWith(`/${mark}`) && word.replace(mark, '*') === item ? item : word.replaceAll(mark, () => item));

/** Runs a command with `{}` replaced by each item, or with the items at its end. */
function applyTo(items: string[], template: string[], mark: string | undefined, {frame}: Run) {
  const inner = deeper(frame, {input: undefined, certain: false});
  if (items.length > limits.values && mark) frame.tracer.problem ??= `only the first ${limits.values} items of a list were followed`;
  const commands = mark && template.some(word => word.includes(mark))
    ? items.slice(0, limits.values).map(item => template.map(word => filledIn(word, mark, item)))
    : [[...template, ...items]];
  for (const argv of items.length > 0 ? commands : []) {
    if (/\s/.test(template[0]!)) frame.tracer.text(argv.join(' '), inner);
    else frame.tracer.command(argv, inner);
  }
}

/** The names and paths that a search asks for: not those that it negates, or prunes on the way to something else. */
function wantedNames(expression: string[]) {
  let names: string[] = [];
  let negatedGroups = 0;
  for (const [at, word] of expression.entries()) {
    const negated = expression[at - 1] === '!' || expression[at - 1] === '-not';
    if (word === '(' && (negated || negatedGroups > 0)) negatedGroups++;
    else if (word === ')' && negatedGroups > 0) negatedGroups--;
    else if (word === '-prune' && /^-or?$/.test(expression[at + 1] ?? '')) names = [];
    else if (/^-i?(?:name|path|wholename|regex)$/.test(word) && !negated && negatedGroups === 0) {
      const value = expression[at + 1] ?? '';
      names.push(word.endsWith('regex') ? value.replaceAll('.*', '*').replace(/[\\$]/g, '') : value.replace(/^[.*]\//, ''));
    }
  }

  // A name and a path narrow each other, where two names are alternatives.
  const folder = names.find(name => name.endsWith('/*'));
  const both = folder && names.length === 2 && !expression.includes('-o') && names.find(name => !name.includes('/'));
  return both ? [folder.slice(0, -1) + both] : names;
}

function find(run: Run): Stream {
  const args = run.argv.slice(1).filter((word, at) => at > 1 || !/^-[HLPEx]$/.test(word));
  const start = args.findIndex(word => /^[-(!]/.test(word));
  const roots = start === -1 ? args : args.slice(0, start);
  const expression: string[] = [];
  const commands: string[][] = [];
  for (let at = roots.length; at < args.length; at++) {
    expression.push(args[at]!);
    if (!executes.has(args[at]!)) continue;
    const command: string[] = [];
    while (++at < args.length && args[at] !== ';' && !(args[at] === '+' && args[at - 1] === '{}')) command.push(args[at]!);
    if (command.length > 0) commands.push(command);
  }

  const names = wantedNames(expression);
  // Empty files and symbolic links, unless the test is negated.
  const holdsNothing = /(?<!(?:!|-not) )(?:-empty|-x?type l|-size 0c?)(?: |$)/.test(expression.join(' '));
  const folders = roots.length > 0 ? roots.map(root => root.replace(/\/$/, '')) : ['.'];
  const items = holdsNothing ? [] : folders.flatMap(root => (names.length > 0 ? names.map(name => `${root}/**/${name}`) : `${root}/**`));
  if (expression.includes('-delete')) {
    const everything = !holdsNothing && !expression.some(word => narrows.test(word));
    for (const item of everything ? folders : items) changeFile(everything ? 'delete-tree' : 'delete', item || '/', run.frame);
  }

  for (const command of commands) applyTo(items, command, '{}', run);
  return {items};
}

function fd(run: Run, {values}: Program): Stream {
  const args = run.argv.slice(1);
  const split = args.findIndex(word => /^(?:-[xX]|--exec(?:-batch)?)$/.test(word));
  const own = readArguments(split === -1 ? args : args.slice(0, split), {values});
  const [name = '', root = '.'] = own.operands.map(({text}) => text);
  const extensions = valuesOf(own, ['-e', '--extension']).map(extension => `*.${extension}`);
  // fd takes a regular expression; a simple one reads as a glob.
  const names = extensions.length > 0 ? extensions : [name.replace(/^\\\./, '*.').replace(/[\\^$]|^\.$/g, '') || '*'];
  const items = names.map(each => `${root}/**/${each}`);
  if (split !== -1 && split + 1 < args.length) applyTo(items, args.slice(split + 1), '{}', run);
  return {items};
}

function splitCommand({argv}: Run, {values}: Program): [Arguments, string[]] {
  const own = readArguments(argv.slice(1), {values, optionsFirst: true});
  return [own, own.operands.map(({text}) => text)];
}

function xargs(run: Run, program: Program) {
  const [own, template] = splitCommand(run, program);
  const mark = valuesOf(own, ['-I', '-J']).at(0) ?? (hasOption(own, '-i', '--replace') ? '{}' : undefined);
  const lines = inputItems(run.frame);
  const items = mark || run.frame.input?.text === undefined ? lines : lines.flatMap(line => line.split(' '));
  if (template.length > 0) applyTo(items, template, mark, run);
  return undefined;
}

function parallel(run: Run, program: Program) {
  const [own, words] = splitCommand(run, program);
  if (hasOption(own, '--dry-run', '--dryrun')) return undefined;
  const split = words.findIndex(word => word.startsWith(':::'));
  const listed = words[split] === '::::' ? [`$(cat ${words[split + 1]})`] : words.slice(split + 1);
  const items = split === -1 ? inputItems(run.frame) : listed;
  const template = split === -1 ? words : words.slice(0, split);
  if (template.length > 0) applyTo(items, template, '{}', run);
  else for (const item of items) run.frame.tracer.text(item, run.frame);
  return undefined;
}

type Search = (run: Run, program: Program) => Stream | undefined;

export const searches = new Map<string, Search>(Object.entries({find, fd, xargs, parallel}));
