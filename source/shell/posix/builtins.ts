// The commands that change the shell itself.
import {afterCd} from '../../util/paths.ts';
import {inScript, scriptNamed} from '../actions/file-effects.ts';
import {addAction, limits, spend, withoutInput, type ShellFrame} from '../frame.ts';
import {readArguments} from '../programs/arguments.ts';
import {forgetNamedIn, prove} from './conditions.ts';
import {linesOf} from './words.ts';

export function assign(name: string, values: string[], frame: ShellFrame, append = false) {
  const {variables, proved} = frame.shell;
  proved.delete(name);
  variables.set(name, append ? [...variables.get(name) ?? [], ...values] : values);
  addAction(frame, ':set', [name, values[0] ?? '']);
}

function changeDirectory(args: string[], {shell, tracer}: ShellFrame) {
  const target = args.find(word => word === '-' || !word.startsWith('-')) ?? '~';
  const next = target === '-' ? shell.previous : afterCd(target, shell.directory);
  spend(tracer, (next?.length ?? 0) / 100);
  shell.previous = shell.directory;
  shell.directory = next === '.' ? undefined : next;
}

function pushd(args: string[], frame: ShellFrame) {
  const {shell} = frame;
  shell.pushed = [shell.directory, ...shell.pushed?.slice(0, limits.depth) ?? []];
  changeDirectory(args, frame);
}

function popd(_: string[], frame: ShellFrame) {
  const {shell} = frame;
  if (shell.pushed?.length) [shell.previous, ...shell.pushed] = shell.pushed;
  changeDirectory(['-'], frame);
}

/** What a consumer of the input would be given, line by line. */
export const inputItems = ({input}: ShellFrame) => linesOf(input) ?? [`$(${input?.from ?? 'input'})`];

function read(args: string[], frame: ShellFrame) {
  const names = readArguments(args, {values: ['-d', '-p', '-n', '-N', '-t', '-u']}).operands;
  for (const {text} of names) {
    if (frame.input) frame.shell.variables.set(text, inputItems(frame));
    else frame.shell.variables.delete(text);
  }
}

function source([path]: string[], frame: ShellFrame) {
  if (path === '/dev/stdin' && frame.input?.text) frame.tracer.text(frame.input.text, withoutInput(frame));
  const script = path === undefined ? undefined : scriptNamed(path, frame);
  if (script && script.path !== frame.script?.path) frame.tracer.text(script.text, inScript(frame, script));
}

function stop(_: string[], {shell}: ShellFrame) {
  shell.stopped = true;
}

/** Outside a script, what follows `exit` may be typed into the shell around this one. */
function exit(_: string[], {shell, script, conditional, tracer}: ShellFrame) {
  shell.stopped = true;
  shell.ended = script !== undefined && !conditional && !shell.lostTrack && !tracer.sawFragments;
}

function shift([count = '1']: string[], frame: ShellFrame) {
  const {variables, proved} = frame.shell;
  const isCount = /^\d+$/.test(count);
  if (variables.has('@')) variables.set('@', variables.get('@')!.slice(isCount ? Number(count) : 1));
  prove('@', isCount ? proved.get('@')?.slice(Number(count)) : undefined, frame);
}

const forgetNamed = (argv: string[], frame: ShellFrame) => forgetNamedIn(argv.join(' '), frame);

function forgetArguments(argv: string[], {shell}: ShellFrame) {
  if (!argv.slice(1).every(word => /^(?:[-+]\w+|pipefail|errexit|nounset)$/.test(word))) shell.proved.delete('@');
}

function loseTrack(_: string[], {shell}: ShellFrame) {
  shell.lostTrack = true;
}

function forgetAll(_: string[], {shell}: ShellFrame) {
  shell.lostTrack = true;
  shell.proved.clear();
}

/** These change the shell in a way that is not followed, so what was proved of that is given up. */
export const unfollowedChanges = new Map(Object.entries({
  'read mapfile readarray getopts let printf unset local declare typeset': forgetNamed,
  'set': forgetArguments,
  'return break continue': loseTrack,
  'source . eval shopt alias': forgetAll,
}).flatMap(([names, forget]) => names.split(' ').map(name => [name, forget])));

export const builtins = new Map<string, (args: string[], frame: ShellFrame) => void>(Object.entries({
  'cd': changeDirectory,
  pushd,
  popd,
  read,
  'mapfile': read,
  'readarray': read,
  source,
  '.': source,
  exit,
  'return': stop,
  'eval': (args: string[], frame: ShellFrame) => void frame.tracer.text(args.join(' '), frame),
  shift,
  'export': (names: string[], {shell}: ShellFrame) => {
    for (const name of names) shell.exported.add(name);
  },
  'unset': (names: string[], {shell}: ShellFrame) => {
    for (const name of names) shell.variables.delete(name);
  },
  // A trap runs last, with the values that its variables have by then.
  'trap': (args: string[], frame: ShellFrame) => {
    const text = args[args[0] === '--' ? 1 : 0];
    if (text && !text.startsWith('-') && args.length > 1) frame.shell.traps.push({text, frame});
  },
}));
