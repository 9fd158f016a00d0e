// What PowerShell and cmd share: how Windows starts a program, and what either shell really receives when it is the one started.
import {fromWindows} from '../util/path-systems.ts';
import {afterCd, baseName, withWindowsFolder} from '../util/paths.ts';
import {changeFile} from './actions/file-effects.ts';
import {dialectOf} from './dialects.ts';
import {addAction, addRun, deeper, frameWith, withoutInput, type Run, type ShellFrame, type Stream} from './frame.ts';
import {runInput, runScriptFile, runText} from './languages.ts';
import {builtins} from './posix/builtins.ts';
import {contentOf} from './posix/redirects.ts';
import type {Piece} from './printing/layout.ts';
import {everyLine} from './printing/views.ts';
import {readArguments, valuesOf} from './programs/arguments.ts';

/** A variable of the environment: as the text set it, as the folder that it usually is, or as a stand-in. */
export function environmentValue(name: string, {shell}: ShellFrame) {
  const key = name.toUpperCase();
  if (key === 'PROGRAMFILES(X86)') return ['C:/Program Files (x86)'];
  return shell.variables.get(key) ?? [key === 'COMSPEC' ? 'cmd' : key === 'HOMEDRIVE' ? '' : withWindowsFolder(`$${key}`)];
}

export const changeDirectory = (path: string, frame: ShellFrame, by: 'cd' | 'pushd' | 'popd' = 'cd') => builtins.get(by)!([fromWindows(path)], frame);

export const inSameFolder = (path: string, name: string) => path.slice(0, -baseName(path).length) + name;

/** Runs the POSIX command that does the same, so that rules and recovery need know only that one. */
export function amountsTo(words: string[], paths: string[], frame: ShellFrame) {
  if (paths.length > 0) frame.tracer.command([...words, ...paths.map(path => path.replace(/^-/, './-'))], withoutInput(frame));
}

/** Notes a listing by the globs that it stands for, so that its output can be read. */
export function noteListing(globs: string[], isFiltered: boolean, frame: ShellFrame) {
  const isPart = isFiltered || globs.some(glob => !/(?:^|\/)\*\*?$/.test(glob));
  addAction(frame, ':list', [], globs.map(glob => afterCd(glob, frame.directory)), isPart ? [{name: '--filtered', at: 0}] : []);
}

/** Lists the file as printed, as `cat` would. */
export function printFile(path: string, frame: ShellFrame): Stream {
  const {tracer, directory, remote, script} = frame;
  const mayChangeFiles = ({program, wraps}: Run) => !wraps && !/^(?::|cat$|[a-z]+-[a-z]+$)/.test(program);
  const isLate = tracer.files.some(({use}) => use !== 'prints') || tracer.runs.some(run => mayChangeFiles(run));
  tracer.command(['cat', path], withoutInput(frame));
  const isOneFile = !/[$*?]/.test(path) && !remote && !script;
  const pieces = isOneFile ? [{type: 'file', path: afterCd(path, directory), addsNewline: true, isLate, ...everyLine} as const] : undefined;
  const {text, exact, items, file, from} = contentOf(path, frame);
  return {text, exact, items, file, from, pieces};
}

function piecesOf({pieces, text, exact, isOneText}: Stream): Piece[] {
  if (pieces) return isOneText ? [...pieces, {type: 'text', text: '\n', isOptional: true}] : pieces;
  return exact && text !== undefined ? [{type: 'text', text}] : [{type: 'other'}];
}

/** The output of commands that ran one after another. */
export function joinStreams(all: Stream[]): Stream {
  const streams = all.filter(({text, pieces}) => text !== '' || pieces);
  if (streams.length === 1) {
    const {text, exact, items, file, from, pieces} = streams[0]!;
    return {text, exact, items, file, from, pieces: pieces && piecesOf(streams[0]!)};
  }

  if (streams.length > 0 && streams.every(({items}) => items)) return {items: streams.flatMap(({items}) => items!)};
  const texts = streams.flatMap(({text}) => text ?? []);
  return {
    text: texts.length > 0 || streams.length === 0 ? texts.join('') : undefined,
    exact: streams.every(({exact}) => exact),
    from: streams.findLast(({from}) => from)?.from,
    pieces: streams.some(({pieces}) => pieces) ? streams.flatMap(stream => piecesOf(stream)) : undefined,
  };
}

/** The arguments that a program makes of its command line. Unlike cmd, it takes `\"` for a quote that is part of the word. */
export const splitCommandLine = (line: string) => (line.match(/(?:"(?:\\\\|\\"|[^"])*"?|\\"|[^\s"])+/g) ?? [])
  .map(word => word.replace(/(?<!\\)(\\*)"/g, (_, slashes: string) => slashes.slice(0, slashes.length >> 1) + (slashes.length % 2 ? '"' : '')));

/** It has a backslash, and nothing of code, SQL, a format or a client's own commands such as `\dt`. */
const isPath = (word: string) => word.includes('\\')
  && /^(?:--?[\w-]+=)?(?:[a-z]:|\\\\)?(?:[^\n"'`;|<>=:{}%^\\][^\n"'`;|<>=:{}%^]*|\\[^\n"'`;|<>=:{}%^]*)$/i.test(word)
  && !/^\\[a-z]|\\[.(|]\W*\w*\$|\\\\.*\\\\/i.test(word);

/** `forfiles` runs a command for each file that it finds. */
function forFiles(args: string[], frame: ShellFrame) {
  const given = readArguments(args.map(word => word.replace(/^-(?=[a-z]$)/i, '/')), {slashes: true, values: ['--p', '--m', '--c', '--d']});
  const [[folder = '.'], [mask = '*'], [command]] = [valuesOf(given, ['--p']), valuesOf(given, ['--m']), valuesOf(given, ['--c'])];
  const found = `${fromWindows(folder)}/**${/^\*(?:\.\*)?$/.test(mask) ? '' : `/${mask}`}`;
  return command ? runText('cmd', command.replaceAll('0x22', '"').replace(/"?@(?:path|file|relpath)"?/gi, () => `"${found}"`), deeper(frame)) : undefined;
}

/** The scripts that installers write to start a program. */
const launcher = /node_modules|Scripts\/[^/]*$|Program Files|AppData|vendor\/bin|gradlew|mvnw/;

/** Starts a program as Windows does: in any letter case, with or without its extension. `line` is what follows its name, where that is known. */
export function runProgram([written = '', ...args]: string[], frame: ShellFrame, line?: string): Stream | undefined {
  const {programs} = frame.tracer;
  const path = fromWindows(written);
  const stem = baseName(path).replace(/\.(?:exe|com|cmd|bat|ps1)$/i, '');
  const dialect = dialectOf(stem);
  if (dialect === 'cmd' || dialect === 'powershell') return runWindowsShell([stem, ...args], frame, line);
  if (/^forfiles$/i.test(stem)) return void forFiles(args, frame);
  const isOwnScript = /\.(?:cmd|bat|ps1)$/i.test(path) && path.includes('/') && !launcher.test(path);
  const name = isOwnScript ? undefined : [stem.toLowerCase(), stem, stem.toLowerCase().replace(/^py$/, 'python')].find(each => programs.find(each));
  const words = args.map(word => (isPath(word) ? fromWindows(word) : name === 'sqlcmd' ? word.replace(/^\/(?=\w$)/, '-') : word));
  const script = (name === 'diskpart' || name === 'diskshadow') && /^[/-]s$/i.test(words[0] ?? '') ? contentOf(words[1] ?? '', frame) : undefined;
  const output = frame.tracer.command([name ?? path.replace(/\.exe$/i, ''), ...script ? [] : words], script ? frameWith(frame, {input: script}) : frame);
  const drive = name === 'format' && !words.includes('/?') ? words.find(word => /^[a-z]:\/?$/i.test(word)) : undefined;
  if (drive) changeFile('delete-tree', drive, frame);
  return output;
}

/** What follows `/c`. cmd takes off the first and the last quote, unless they are the only two and hold a program's path. */
function textForCmd(line: string) {
  const text = /(?:^|\s)\/\/?[ck]\s*(.*)$/is.exec(line)?.[1];
  const isProgram = /^"[^"&<>|]*\.(?:exe|bat|cmd)"[^"]*$/i.test(text ?? '');
  return text?.startsWith('"') && !isProgram ? text.slice(1).replace(/"([^"]*)$/, '$1') : text;
}

/** A caller puts quotes around each word that has a space in it. */
const commandLine = (args: string[]) => args.map((word, at) =>
  (/\s/.test(word) && (!word.includes('"') || /^\/\/?[ck]$/i.test(args[at - 1] ?? '')) ? `"${word}"` : word.replace(/^\/\/(?=\w+(?::|$))/, '/'))).join(' ');

/** An option may be cut short, and start with a slash. */
function isOption(word: string, ...names: string[]) {
  const start = word.replace(/^(?:--?|\/)/, '').toLowerCase();
  return /^(?:--?|\/)./.test(word) && names.some(name => name.startsWith(start));
}

function startPowerShell([program, ...args]: string[], frame: ShellFrame) {
  for (let at = 0; at < args.length; at++) {
    const [word, next = '-', rest] = [args[at]!, args[at + 1], args.slice(at + 1)];
    if (isOption(word, 'command') && next !== '-') return runText('powershell', rest.join(' '), frame);
    if (isOption(word, 'file') && next !== '-') return void runScriptFile(fromWindows(next), rest.slice(1), 'powershell', frame);
    if (isOption(word, 'encodedcommand', 'ec')) {
      if (/^[\w+/]+=*$/.test(next)) return runText('powershell', Buffer.from(next, 'base64').toString('utf16le'), frame);
      frame.tracer.problem ??= 'it runs an encoded command that the log does not hold';
      return undefined;
    }

    if (/^-(?:wd|wo\w*)$/i.test(word)) frame.directory = afterCd(fromWindows(args[++at] ?? '.'), frame.directory);
    else if (isOption(word, 'executionpolicy', 'ep', 'windowstyle', 'inputformat', 'outputformat', 'version', 'configurationname', 'settingsfile')) at++;
    else if (!/^-|^\/\w+$/.test(word)) {
      const isFile = /^pwsh/i.test(baseName(program!)) && /\.ps1$/i.test(word);
      return isFile ? void runScriptFile(fromWindows(word), rest, 'powershell', frame) : runText('powershell', [word, ...rest].join(' '), frame);
    }
  }

  if (frame.input) runInput('powershell', program!, frame, []);
  return undefined;
}

/**
 * Within double quotes Bash takes PowerShell's own variables for its own, which are empty. `$dir\*` then arrives as `\*`.
 * Other uses are left as they were meant.
 */
function afterBash(word: string, {words = [], source}: ShellFrame) {
  if (!/\$\w+[\\/]/.test(word)) return word;
  const exposed = words.map(({pos, end}) => source.slice(pos, end)).filter(written => written.startsWith('"')).join();
  const lost = new Set(Array.from(exposed.matchAll(/(?<!\\)\$(\w+)(?= ?=| in )/g), ([, name]) => name));
  return word.replace(/\$(\w+)(?=[\\/])/g, (whole, name: string) => (lost.has(name) ? '' : whole));
}

/** PowerShell or cmd, started from any shell. */
export function runWindowsShell(argv: string[], outer: ShellFrame, line = commandLine(argv.slice(1))): Stream | undefined {
  const frame = deeper(outer);
  const program = dialectOf(argv[0])!;
  addRun(frame, program, argv).wraps = true;
  if (program === 'powershell') return startPowerShell(argv.map(word => afterBash(word, outer)), frame);
  const text = textForCmd(line);
  if (text === undefined && frame.input) runInput('cmd', program, frame, []);
  return text === undefined ? undefined : runText('cmd', text, frame);
}
