// What the common producers and filters print, as far as their words say.
import {workingFolder} from '../../util/paths.ts';
import {limits, noOutput, type Run, type Stream} from '../frame.ts';
import {contentOf} from '../posix/redirects.ts';
import {hasOption, valuesOf} from './arguments.ts';

const longestOutput = 100_000;
const longestPipeNamed = 4000;
const escapes: Record<string, string> = {'n': '\n', 't': '\t', 'r': '\r', '\\': '\\', '0': '\0'};
const unescape = (text: string) => text.replace(/\\([ntr\\0])/g, (_, letter: string) => escapes[letter]!);
const hasGlob = (words: string[]) => words.some(word => /^[^\s]*[*?]|^~/.test(word));

function echo({argv}: Run): Stream {
  const start = argv.findIndex((word, index) => index > 0 && !/^-[neE]+$/.test(word));
  const flags = argv.slice(1, start === -1 ? undefined : start).join('');
  const words = start === -1 ? [] : argv.slice(start);
  const text = words.join(' ');
  // Shells disagree about backslashes, so text that holds one is never taken as exact.
  const exact = !text.includes('\\') && !hasGlob(words);
  return {text: (flags.includes('e') ? unescape(text) : text) + (flags.includes('n') ? '' : '\n'), exact};
}

function printf({argv}: Run): Stream {
  const [format = '', ...values] = argv.slice(argv[1] === '--' ? 2 : 1);
  // Only `%s`, `%%` and the plain escapes are reproduced.
  const exact = !/%[^s%]|\\[^ntr\\]|^-v$/.test(format) && !hasGlob(values);
  const template = unescape(format);
  let text = '';
  let used = 0;
  do {
    text += template.replace(/%%|%[-\d.]{0,8}[a-z]/g, mark => (mark === '%%' ? '%' : values[used++] ?? ''));
  } while (used > 0 && used < values.length && text.length < longestOutput);
  return {text, exact: exact && text.length < longestOutput};
}

function cat({operands, options, frame}: Run): Stream | undefined {
  const streams = operands.map(({text}) => (text === '-' ? frame.input : contentOf(text, frame)));
  if (streams.length > 1) return undefined;
  const stream = streams[0] ?? frame.input;
  return options.length > 0 ? stream && {...stream, exact: false} : stream;
}

/** Some of the input's lines, perhaps reordered. Each step of a pipe names all before it, so a very long one is named by its start. */
function filter({frame: {input, part}}: Run): Stream | undefined {
  const {text, items, from = 'cat'} = input ?? {};
  return input && {text, items, from: from.length > longestPipeNamed ? from : `${from} | ${part.text}`};
}

/** A plain name or `\.(a|b)` narrows a list of paths to globs. Any other expression leaves some of the lines. */
function grep(run: Run): Stream | undefined {
  const {input} = run.frame;
  if (!input || hasOption(run, '-l', '-L', '-c')) return undefined;
  // Lines that are not known to be paths stay the output of their command.
  const arePaths = input.text === undefined && (input.items !== undefined || input.from?.startsWith('git ls-files'));
  if (!arePaths || hasOption(run, '-v')) return filter(run);
  const expression = (run.operands[0]?.text ?? '').replace(/[\\$^]/g, '');
  const [, stem = '', choices = expression] = /^(\.?)\(([^()]*)\)$/.exec(expression) ?? [];
  const names = choices.split('|').map(choice => `${stem}${choice}`.replace(/^\/|\/$/g, '').replace(/^\./, '*.'));
  if (!names.every(name => /^\*?[\w.-]+$/.test(name))) return filter(run);
  const narrow = (item: string, name: string) => (item.endsWith('**') ? `${item}/${name}` : item.replace(/(?<=^|\/)\*$/, name));
  return {items: (input.items ?? ['**']).slice(0, limits.values).flatMap(item => names.slice(0, 16).map(name => narrow(item, name)))};
}

/** `sed 's/^/rm /'` and `awk '{print "rm " $1}'` make a command of each line. */
function prefixLines({operands, options}: Run): Stream | undefined {
  const script = options.find(({name}) => name === '-e')?.value ?? operands[0]?.text ?? '';
  const [, bySed, byAwk] = /^s\/(?:\^|\.\*)\/([a-z]+ (?:[^/&\\]|\\\/)*)|\{ ?print ?"([a-z]+ [^"\\]*)"/.exec(script.slice(0, 500)) ?? [];
  const prefix = bySed?.replaceAll('\\', '') ?? byAwk;
  return prefix ? {text: `${prefix}$(input)\n`} : undefined;
}

function list(run: Run): Stream {
  const names = run.operands.map(({text}) => (hasOption(run, '-d') || /[*?]/.test(text) ? text : `${text}/*`));
  return {items: names.length > 0 ? names : ['*']};
}

function temporary(run: Run): Stream {
  const [folder] = valuesOf(run, ['-p']);
  return {items: [`${folder ?? '$TMPDIR'}/tmp.XXXXXX`]};
}

const samePath = ({operands}: Run): Stream | undefined => operands[0] && {items: [operands[0].text]};

export const outputs = new Map<string, (run: Run) => Stream | undefined>(Object.entries({
  echo,
  printf,
  cat,
  grep,
  'sed': prefixLines,
  'awk': prefixLines,
  'ls': list,
  'mktemp': temporary,
  'realpath': samePath,
  'readlink': samePath,
  'pwd': ({frame}: Run) => ({items: [workingFolder(frame.directory)]}),
  'tee': ({frame}: Run) => frame.input,
  'yes': ({argv}: Run) => ({text: `${argv[1] ?? 'y'}\n`}),
  ...Object.fromEntries([':', 'true', 'cd', 'export'].map(name => [name, () => noOutput])),
  ...Object.fromEntries(['sort', 'uniq', 'head', 'tail', 'tr', 'tac', 'envsubst', 'pv'].map(name => [name, filter])),
}));
