// Programs that print a file's lines unchanged, and which lines they print.

/** Lines `from` to `to`, or with `tail` the last so many. */
export type View = {
  from: number;
  to: number;
  tail?: number;
  /** What stands between each line's number and its text, where lines are numbered. */
  separator?: string;
  /** It ends the last line, even if the file does not. */
  addsNewline?: boolean;
  mostBytes?: number;
};

/** With no `files` it reads its input. `hasHeaders` says that it puts `==> name <==` above each, and `hasPrefixes` that it puts `name:` before each line. */
type Viewer = {views: View[]; files: string[]; hasHeaders?: boolean; hasPrefixes?: boolean};

export const everyLine: View = {from: 1, to: Infinity};

/** The operands, if all else fits the pattern. */
function filesAfter(options: RegExp, args: readonly string[]) {
  const words = args.filter(word => word !== '--');
  const count = words.findLastIndex((word, at) => word.startsWith('-') || /^-[nws]$/.test(words[at - 1] ?? '')) + 1;
  const match = options.exec(words.slice(0, count).join(' '));
  return match ? {match, files: words.slice(count)} : undefined;
}

/** The numbers of several files run on, and those files cannot be told apart. */
const numbered = (files: string[] | undefined, separator: string, addsNewline: boolean): Viewer | undefined =>
  (files && files.length <= 1 ? {views: [{separator, addsNewline, ...everyLine}], files} : undefined);

function cat(args: readonly string[]): Viewer | undefined {
  const isNumbered = args[0] === '-n';
  const files = filesAfter(/^$/, args.slice(Number(isNumbered)))?.files;
  return isNumbered ? numbered(files, '\t', false) : files && {views: [everyLine], files};
}

const nl = (args: readonly string[]) =>
  numbered(filesAfter(/^-b ?a(?: -w ?\d+)?$/, args.join('\0').replace('-b\0a', '-ba').split('\0'))?.files, '\t', true);

function headOrTail(args: readonly string[], viewOf: (count: number, isFrom: boolean) => View | undefined): Viewer | undefined {
  const {match, files = []} = filesAfter(/^(?<always>-v )?(?:(?:-n ?|--lines=|-)(?<plus>\+)?(?<count>[1-9]\d*))?$/, args) ?? {};
  const {always, plus, count = 10} = match?.groups ?? {};
  const view = match && viewOf(Number(count), plus !== undefined);
  return view && {views: [view], files, hasHeaders: files.length > 1 || always !== undefined};
}

function head(args: readonly string[]): Viewer | undefined {
  const [, bytes, file] = /^-c ?([1-9]\d*) ([^-\s]\S*)$/.exec(args.join(' ')) ?? [];
  if (file && file === args.at(-1)) return {views: [{mostBytes: Number(bytes), ...everyLine}], files: [file]};
  return headOrTail(args, (to, isFrom) => (isFrom ? undefined : {from: 1, to}));
}

const tail = (args: readonly string[]) =>
  headOrTail(args, (count, isFrom) => (isFrom ? {from: count, to: Infinity} : {tail: count, ...everyLine}));

function sed(args: readonly string[]): Viewer | undefined {
  const [, last] = /^([1-9]\d*)q$/.exec(args[0] ?? '') ?? [];
  const [option, script = '', ...files] = last ? ['-n', `1,${last}p`, ...args.slice(1)] : args.filter((word, at) => at !== 1 || word !== '-e');
  if (option === '' && files.length === 0) return {views: [everyLine], files: script ? [script] : []};
  if (option !== '-n' || files.length > 1 || files[0]?.startsWith('-')) return undefined;
  const views: View[] = [];
  for (const command of script.replace(/;\s*$/, '').split(';')) {
    const [, from, to = from] = /^ *([1-9]\d*)(?:,(\d+|\$))? ?p$/.exec(command === 'p' ? '1,$p' : command) ?? [];
    const view = {from: Number(from), to: to === '$' ? Infinity : Number(to)};
    // Ranges that overlap print their lines in turns.
    if (!from || view.to < view.from || view.from <= (views.at(-1)?.to ?? 0)) return undefined;
    views.push(view);
  }

  return {views, files};
}

function search(args: readonly string[], isRecursive = false): Viewer | undefined {
  const isOption = (word: string) => (isRecursive ? /^-[nH]+$/ : /^-[nHrR]+$/).test(word);
  if (!/^(?:|\^|\.\*)$/.test(args.find(word => !isOption(word)) ?? '-')) return undefined;
  const options = args.filter(word => isOption(word)).join('');
  const files = args.filter(word => !isOption(word)).slice(1);
  if (files.some(word => word.startsWith('-'))) return undefined;
  const isFolder = (name: string) => (isRecursive || /r/i.test(options)) && !/\.\w+$|file$/.test(name);
  if (files.length > 1 || options.includes('H') || files.some(name => isFolder(name) || name.includes('*'))) {
    const reached = files.flatMap(name => [name, ...isFolder(name) ? [`${name}/**`] : []]);
    return options.includes('n') && files.length > 0 ? {views: [], files: reached, hasPrefixes: true} : undefined;
  }

  if (options.includes('n')) return numbered(files, ':', true);
  return /.\.\w+$/.test(files[0] ?? '') ? {views: [{addsNewline: true, ...everyLine}], files} : undefined;
}

const awkProgram = new RegExp([
  String.raw`^(?:F?NR ?>= ?(?<from>[1-9]\d*) ?&& ?F?NR ?<= ?(?<to>\d+) ?)?(?:\{ ?(?:`,
  String.raw`print(?: \$0)?|print F?NR ?(?:"(?<printed>[ :|]+|\\t)" ?|(?<comma>, ?))\$0`,
  String.raw`|printf[ (]?"%\d?d(?<formatted>[ :|]+|\\t)%s\\n", ?F?NR, ?\$0\)?`,
  String.raw`);? ?\})?$`,
].join(''));

function awk([program = '', ...files]: readonly string[]): Viewer | undefined {
  const groups = program && files.length <= 1 && !files[0]?.includes('=') ? awkProgram.exec(program === '1' ? '{print}' : program)?.groups : undefined;
  if (!groups) return undefined;
  const {from = 1, to = Infinity, printed, formatted, comma} = groups;
  const separator = (comma ? ' ' : printed ?? formatted)?.replace(String.raw`\t`, '\t');
  return {views: [{from: Number(from), to: Number(to), separator, addsNewline: true}], files};
}

const viewers = new Map(Object.entries({cat, nl, head, tail, sed, awk, less: cat, grep: search, rg: (args: readonly string[]) => search(args, true)}));

const viewerCalled = (word = '') => viewers.get(word) ?? viewers.get(word.replace(/^(?:\/usr)?\/bin\//, ''));

export const viewerOf = (argv: readonly string[]) => viewerCalled(argv[0])?.(argv.slice(1));

/** False for a program of which neither `viewerOf` nor `comparedBy` ever says anything. */
export const mayPrintFiles = (word: string) => word === 'git' || viewerCalled(word) !== undefined;

/** What is left of one view after a pipe through another. Undefined where that is no plain run of the file's lines. */
export function throughView(first: View, second: View): View | undefined {
  const separator = first.separator ?? second.separator;
  const addsNewline = first.addsNewline === true || second.addsNewline;
  const isWhole = first.from === 1 && first.to === Infinity;
  if (first.tail || first.mostBytes || (second.separator && (first.separator ?? first.from > 1)) || (second.tail && !isWhole)) return undefined;
  const to = Math.min(first.to, first.from - 1 + second.to);
  const from = first.from - 1 + second.from;
  return from <= to ? {from, to, tail: second.tail, separator, addsNewline} : undefined;
}

/** Which two versions a git command compares, if it prints a patch with the names and ids as git gives them by default. */
export function comparedBy(argv: readonly string[]) {
  if (argv[0] !== 'git') return undefined;
  const start = argv.findIndex((word, at) => at > 0 && !word.startsWith('-') && !/^-[Cc]$/.test(argv[at - 1]!));
  const verb = argv[start] ?? '';
  if (!/^(?:diff|show|log|stash)$/.test(verb)) return undefined;
  const args = argv.slice(start + 1);
  if (args.some(word => /^(?:--(?:no-index|relative|name-only|name-status|quiet|check)|-R)/.test(word))) return undefined;
  const hasPatch = args.some(word => /^(?:-p|-u|--patch)$/.test(word));
  if (!hasPatch && args.some(word => /^--(?:short|num)?stat/.test(word))) return undefined;
  if (verb !== 'diff') return verb === 'show' || hasPatch ? 'history' : undefined;
  if (args.includes('--cached') || args.includes('--staged')) return 'index';

  // With two revisions, the work tree is not in it. A word that may be a revision is taken for one.
  const before = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).filter(word => !word.startsWith('-'));
  const revisions = before.filter(word => args.includes('--') || !/\.[a-z]\w*$|\/$|^\.$/i.test(word));
  return revisions.length > 1 || before.some(word => /\.\.(?!\/)|\^[!-]|:/.test(word)) ? 'history' : 'work tree';
}
