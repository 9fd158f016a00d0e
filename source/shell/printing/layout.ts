// What a command's output is made of, in order, as far as its text says. What cannot be told is a piece of unknown length.
import type {Dialect} from '../../model/fact.ts';
import {afterCd} from '../../util/paths.ts';
import {printsAsWindows} from '../dialects.ts';
import {limits, type Run} from '../frame.ts';
import {parse, type Command, type Redirection, type SyntaxNode, type Word, type WordPart} from '../posix/syntax.ts';
import {outputs} from '../programs/outputs.ts';
import {knownPrograms, trace} from '../trace.ts';
import {extentOf, lineFormOf, type Extent} from './extents.ts';
import {throughView, viewerOf, type View} from './views.ts';

/** `isLate`: something that may change files ran before it. `unless` is what is printed in its place if it fails. */
export type FilePiece = View & {type: 'file'; path: string; isLate: boolean; unless?: string};

export type Piece =
  | FilePiece
  | {type: 'text'; text: string; isOptional?: boolean}
  /** `line` is the form of each line, and `least` and `most` their number, where those are known. `isNames`: it is a plain `ls` of one folder. */
  | {type: 'other'; line?: RegExp; least?: number; most?: number; isNames?: boolean; extent?: Extent};

/** The names that the output has between two texts, for a list of files that the command does not spell out. */
type NamesBetween = (before: string, after: string, isWholeLine?: boolean) => string[];

/** The files that a pattern stood for, in the shell's order, where that is known. */
export type NamesFitting = (pattern: string) => string[] | undefined;

/** Undefined stands for a word whose value is not certain. */
type Words = Array<string | undefined>;

type Walk = {
  directory?: string;
  variables: Map<string, string>;
  namesBetween: NamesBetween;
  namesFitting?: NamesFitting;
  /** Shared with subshells. */
  progress: {isLate: boolean; isLost: boolean; commands: number};
};

const unknown: Piece = {type: 'other'};
const countsUpToTotal: Piece[] = [
  {type: 'other', line: /^(?: *\d+ )+(?!total$)[^\d ]/, least: 2},
  {type: 'other', line: /^(?: *\d+ )+total$/, least: 1, most: 1},
];
const mostCommands = 500;
const placeholder = '\0';

const silent = /^(?:mkdir|touch|set|true|:|sleep|test|\[)$/;
const silentChanges = /^(?:(?:rm|mv|cp|chmod)(?!.* -\w*[vi])|sed -i|git add(?!.* -\w*[vnpi])) /;
const harmless = /^(?:ls|pwd|wc|grep|rg|tree|date|du|stat|file|which|git (?:status|log|diff|show|branch|ls-files|rev-parse|remote|stash list))(?: |$)/;
const listsNames = /^(?:find(?!.* -(?:delete|exec|ok))|ls|sort|head|grep|rg|git ls-files)(?: |$)/;
const isLooking = (command: string) => harmless.test(command) || /^find(?!.* -(?:delete|exec|ok|fprint))/.test(command);
const oneLine = /^(?:pwd|date|git rev-parse (?:--\S+ )?HEAD|git rev-parse --show-toplevel|git branch --show-current|grep -c \S+ [^\s?]+)$/;

function shapeOf(command: string, argv: Words): Piece[] {
  const line = lineFormOf(command);
  if (oneLine.test(command)) return [{type: 'other', line: /^./, most: 1}];
  if (/^ls(?: -[1aA]+)?(?: [^-?][^\s?]*)?$/.test(command)) return [{type: 'other', isNames: true}];
  if (!line) return [unknown];
  // A file's own lines often look like those of `wc` and `du`, or like the branch line of a status.
  const files = argv.slice(1).filter(word => !word?.startsWith('-')).length;
  if (argv[0] === 'wc') return isKnown(argv) ? [{type: 'other', line, most: files + Number(files > 1)}] : countsUpToTotal;
  if (argv[0] === 'du') return isKnown(argv) && /^-[hkm]*s[hkm]*$/.test(argv[1]!) ? [{type: 'other', line, most: files}] : [unknown];
  return [.../ status.* (?:-s?b|--branch)/.test(command) ? [{type: 'other', line: /^## /, most: 1} as const] : [], {type: 'other', line}];
}

function withExtent(pieces: Piece[], command: string): Piece[] {
  const [only] = pieces;
  const extent = extentOf(command);
  return extent && only?.type === 'other' && pieces.length === 1 ? [{...only, extent}] : pieces;
}

function valueOf(part: WordPart, {variables}: Walk, isQuoted: boolean): string | undefined {
  if (part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted') return part.value;
  const isPlain = part.type === 'SimpleExpansion' || (part.type === 'ParameterExpansion' && /^\$\{\w+\}$/.test(part.text));
  const value = isPlain ? variables.get(part.text.replace(/[${}]/g, '')) : undefined;
  return isQuoted || !/[\s*?[]|^$/.test(value ?? '') ? value : undefined;
}

/** A word's one value, if that is certain. */
function wordValue({parts, value}: Word, walk: Walk) {
  const values = parts?.flatMap(part =>
    (part.type === 'DoubleQuoted' ? part.parts.map(inner => valueOf(inner, walk, true)) : valueOf(part, walk, false)));
  return values?.includes(undefined) ? undefined : values?.join('') ?? value;
}

/** The words that a file's name stands for. `~` and `.` are not what the shell would print, so they serve only where no name is printed. */
function fileNames(word: Word, walk: Walk) {
  const [, before, choices, after] = /^([\w./-]*)\{([\w./-]*(?:,[\w./-]*)+)\}([\w./-]*)$/.exec(word.text) ?? [];
  if (choices) return choices.split(',').map(choice => before + choice + after);
  const fitting = /^[\w./-]*\*[\w.*/-]*$/.test(word.text) ? walk.namesFitting?.(afterCd(word.text, walk.directory)) : undefined;
  const value = () => wordValue(word, walk) ?? wordValue(word, {...walk, variables: new Map([['HOME', '~'], ['PWD', '.'], ...walk.variables])});
  return fitting ?? [value()];
}

function argvOf({name, args}: Command, walk: Walk) {
  const all = [...name ? [name] : [], ...args];
  // These run a program and print nothing of their own.
  const [wrappers] = /^(?:(?:command|env|sudo|timeout \d+s?) (?=[a-z/]))*/.exec(all.map(({text}) => text).join(' '))!;
  const words = all.slice(wrappers.split(' ').length - 1);
  const takesFiles = /^(?:cat|nl|sed)$/.test(words[0]?.text ?? '');
  return words.flatMap(word => (word.type === 'Word' ? (takesFiles ? fileNames(word, walk) : [wordValue(word, walk)]) : [undefined]));
}

const isKnown = (argv: Words): argv is string[] => !argv.includes(undefined);

const lineOf = (argv: Words) => argv.map(word => word ?? '?').join(' ');

const isOfErrors = (each: Redirection) => each.type === 'Redirect' && each.descriptor?.type === 'FileDescriptor' && each.descriptor.value === 2;

const keepsOutput = ({redirects}: Command) => redirects.every(each => isOfErrors(each));

function printedText(argv: string[]) {
  const escapes = argv[0] === 'echo' && argv[1] === '-e' && !/\\[^nt]/.test(argv.join(' '));
  const {text, exact} = outputs.get(argv[0]!)!({argv} as Run)!;
  return exact || escapes ? text : undefined;
}

function viewed(stages: Words[], walk: Walk): Piece[] | undefined {
  const [source, ...filters] = stages.map(argv => (isKnown(argv) ? viewerOf(argv) : undefined));
  const files = source?.files ?? [];
  if (!source || source.hasPrefixes || files.length === 0 || (filters.length > 0 && files.length > 1)) return undefined;
  let {views} = source;
  for (const filter of filters) {
    const narrowed = filter?.files.length === 0 && views.length === 1 ? filter.views.map(view => throughView(views[0]!, view)) : [undefined];
    if (narrowed.includes(undefined) || source.hasHeaders) return undefined;
    views = narrowed as View[];
  }

  const {isLate} = walk.progress;
  return files.flatMap((name, index): Piece[] => [
    ...source.hasHeaders ? [{type: 'text', text: `${index > 0 ? '\n' : ''}==> ${name} <==\n`} as const] : [],
    ...views.map((view): Piece => ({...view, type: 'file', path: afterCd(name, walk.directory), isLate})),
  ]);
}

/** `head src/*.js` names each file that it prints. */
function withListedFiles(node: Command, argv: Words, walk: Walk) {
  const first = argv.indexOf(undefined);
  const isListing = /^(?:head|tail)$/.test(argv[0] ?? '') && first > 0 && node.args.slice(first - 1).every(({text}) => /^[\w.*/]/.test(text));
  const names = isListing ? walk.namesBetween('==> ', ' <==') : [];
  const start = argv.findIndex((word, at) => at === first || names.includes(word!));
  return names.length > 1 && argv.slice(start).every(word => word === undefined || names.includes(word)) ? [...argv.slice(0, start), ...names] : argv;
}

/** What `find` or `xargs` hands to `head` or `tail`, which name each file above its lines. */
function viewedInTurn(argv: Words, walk: Walk) {
  const line = lineOf(argv);
  const [, withHeaders] = /^(?:find(?!.* -(?:print|ls|delete|exec.* -exec)).* -exec|xargs(?: -[0r])*) ((?:head|tail)(?: -v)?(?: -n ?\+?\d+| -\d+)?)(?: \{\} \+)?$/.exec(line) ?? [];
  const headed = withHeaders ? walk.namesBetween('==> ', ' <==') : [];
  return headed.length > 1 ? viewed([[...withHeaders!.split(' '), ...headed]], walk) : undefined;
}

/** `bash -c` prints what its script prints. */
function nested([program = '', option = '', text, ...more]: Words, walk: Walk) {
  const script = /^(?:\/bin\/)?(?:ba|z)?sh$/.test(program) && /^-l?c$/.test(option) && text && more.length === 0 ? parse(text) : undefined;
  return script && !script.errors?.length ? piecesOf(script, {...walk, variables: new Map()}) : undefined;
}

function assign({prefix}: Command, walk: Walk) {
  for (const word of prefix) {
    if (word.type !== 'Assignment') continue;
    const value = word.value.type === 'Word' && !word.append ? wordValue(word.value, walk) : undefined;
    if (value === undefined) walk.variables.delete(word.name);
    else walk.variables.set(word.name, value);
  }
}

function command(node: Command, walk: Walk): Piece[] {
  const argv = argvOf(node, walk);
  const [program = ''] = argv;
  const line = lineOf(argv);
  if (!node.name) assign(node, walk);
  if (program === 'cd' && argv.length === 2 && argv[1] && !argv[1].startsWith('-')) {
    walk.directory = afterCd(argv[1], walk.directory);
    return [];
  }

  // After these, the text no longer says what a name or a program is.
  if (/^(?:cd|pushd|popd|exec|eval|alias|read|export|local|declare|unset|exit|break|continue)$/.test(program)) walk.progress.isLost = true;
  const [input, ...more] = node.redirects.filter(each => !isOfErrors(each));
  const fed = input?.type === 'Redirect' && input.operator === '<' && input.target && more.length === 0 ? wordValue(input.target, walk) : undefined;
  const ofInput = fed && isKnown(argv) && viewerOf(argv)?.files.length === 0 ? viewed([[...argv, fed]], walk) : undefined;
  if (ofInput) return ofInput;
  if (keepsOutput(node)) {
    const text = /^(?:echo|printf)$/.test(program) && isKnown(argv) ? printedText(argv) : undefined;
    const pieces = text === undefined
      ? viewed([withListedFiles(node, argv, walk)], walk) ?? viewedInTurn(argv, walk) ?? nested(argv, walk)
      : [{type: 'text', text} as const];
    if (pieces) return pieces;
    if (!node.name || silent.test(program)) return [];
    if (isLooking(line) || program === 'echo') return withExtent(shapeOf(line, argv), line);
  }

  walk.progress.isLate = true;
  const writes = node.redirects.some(each => each.type === 'Redirect' && /^>>?$/.test(each.operator) && !each.descriptor
    && !each.target?.value.startsWith('/dev/'));
  return silentChanges.test(line) || (writes && /^(?:cat|echo|printf)$/.test(program)) ? [] : [unknown];
}

function pipeline(commands: readonly SyntaxNode[], walk: Walk): Piece[] {
  const stages = commands.map(node => (node.type === 'Command' && keepsOutput(node) ? argvOf(node, walk) : [undefined]));
  const isFedNames = stages.slice(0, -1).every(argv => listsNames.test(argv.join(' ')));
  const pieces = viewed(stages, walk) ?? (isFedNames ? viewedInTurn(stages.at(-1)!, walk) ?? readingLoop(commands.at(-1)!, walk) : undefined);
  const isHarmless = stages.every(argv => isLooking(argv.join(' ')) || /^(?:cat|head|tail|sort|uniq|nl)$/.test(argv[0] ?? ''));
  walk.progress.isLate ||= !pieces && !isHarmless;
  const [first = [], ...filters] = stages;
  const line = filters.every(argv => /^(?:head|tail)(?: -n? ?\d+)?$/.test(argv.join(' '))) ? lineFormOf(first.join(' ')) : undefined;
  if (!pieces && filters.every(argv => argv.join(' ') === 'sort') && first[0] === 'find') return withExtent([unknown], first.join(' '));
  return pieces ?? (line && first[0] === 'git' && first[1] === 'log' ? [{type: 'other', line}] : [unknown]);
}

const optional = (pieces: Piece[]) => pieces.map(piece => (piece.type === 'text' ? {...piece, isOptional: true} : piece));

/** What is printed by one of two branches: both show the same lines, or the second prints only a text. Of any other choice nothing is told. */
function either(tried: Piece[], otherwise: Piece[]): Piece[] {
  if (tried.every(({type}) => type === 'file') && JSON.stringify(tried) === JSON.stringify(otherwise)) return tried;
  const [instead, ...more] = otherwise;
  if (more.length > 0 || (instead && instead.type !== 'text')) return [unknown];
  return [...optional(tried).map(piece => (piece.type === 'file' ? {...piece, unless: instead?.text} : piece)), ...optional(instead ? [instead] : [])];
}

/** Only a silent test, around commands that change nothing. */
function conditional(node: Extract<SyntaxNode, {type: 'If'}>, walk: Walk): Piece[] {
  const {directory, progress} = walk;
  const variables = String([...walk.variables]);
  const isPlain = node.elif.length === 0 && piecesOf(node.clause, walk).length === 0;
  const pieces = isPlain ? either(piecesOf(node.then, walk), node.else ? piecesOf(node.else, walk) : []) : [unknown];
  progress.isLost ||= !isPlain || progress.isLate || walk.directory !== directory || String([...walk.variables]) !== variables;
  return progress.isLost ? [unknown] : pieces;
}

function andOr({commands, operators}: Extract<SyntaxNode, {type: 'AndOr'}>, walk: Walk, isLast: boolean): Piece[] {
  const parts = commands.map(node => piecesOf(node, walk));
  const choice = operators.indexOf('||');
  if (choice === -1) {
    // The call succeeded, so its last list ran to the end. An earlier one may have stopped at a test.
    const stop = isLast ? -1 : commands.findIndex((node, at) =>
      parts[at]!.some(({type}) => type === 'other') || (node.type !== 'Command' && node.type !== 'Pipeline')
      || (node.type === 'Command' && /^(?:test|\[)$/.test(node.name?.value ?? '')));
    return parts.flatMap((pieces, at) => (stop !== -1 && at > stop ? optional(pieces) : pieces));
  }

  return choice < operators.length - 1 ? [unknown] : either(parts.slice(0, choice + 1).flat(), parts.slice(choice + 1).flat());
}

/** The values of a loop over a pattern, from the header that its body prints for each. */
function printedValues(name: string, body: SyntaxNode, walk: Walk, pattern = '') {
  const variables = new Map([...walk.variables, [name, placeholder]]);
  const texts = piecesOf(body, {...walk, variables, progress: {...walk.progress}}).map(piece => (piece.type === 'text' ? piece.text : '\n'));
  const [before = '', after, ...more] = texts.join('').split('\n').find(line => line.includes(placeholder))?.split(placeholder) ?? [];
  if (after === undefined || more.length > 0) return [];
  if (before.trim()) return walk.namesBetween(before, after);
  // With nothing before the name, the pattern's own folder marks it.
  const [, folder, ending] = /^([\w.][\w./-]*\/)\*([\w.]*)$/.exec(pattern) ?? [];
  return folder ? walk.namesBetween(before + folder, ending! + after, true).map(stem => folder + stem + ending!) : [];
}

function loop(name: string, words: Words, body: SyntaxNode, walk: Walk, pattern?: string): Piece[] {
  const values = isKnown(words) ? words : printedValues(name, body, walk, pattern);
  if (values.length === 0) walk.progress.isLost = true;
  return values.flatMap(value => {
    walk.variables.set(name, value);
    return piecesOf(body, walk);
  });
}

const forLoop = ({name, wordlist, body}: Extract<SyntaxNode, {type: 'For'}>, walk: Walk) =>
  loop(name.value, wordlist?.map(word => wordValue(word, walk)) ?? [undefined], body, walk, wordlist?.map(({text}) => text).join(' '));

/** `while read f`, at the end of a pipeline. */
function readingLoop(node: SyntaxNode, walk: Walk) {
  if (node.type !== 'While' || node.kind !== 'while' || node.clause.commands.length !== 1) return undefined;
  const [statement] = node.clause.commands;
  const test = statement?.type === 'Statement' ? statement.command : statement;
  const [, name] = (test?.type === 'Command' && /^read (?:-r )?(\w+)$/.exec(argvOf(test, walk).join(' '))) || [];
  return name ? loop(name, [undefined], node.body, {...walk, variables: new Map(walk.variables)}) : undefined;
}

function piecesOf(node: SyntaxNode, walk: Walk, isLast = false): Piece[] {
  const {progress} = walk;
  progress.isLost ||= ++progress.commands > mostCommands;
  if (progress.isLost) return [unknown];
  switch (node.type) {
    case 'Command': return command(node, walk);
    case 'Script': case 'CompoundList':
      return node.commands.flatMap((each, at) => piecesOf(each, walk, isLast && at === node.commands.length - 1));
    case 'Pipeline': return node.commands.length === 1 ? piecesOf(node.commands[0]!, walk) : pipeline(node.commands, walk);
    case 'AndOr': return andOr(node, walk, isLast);
    case 'BraceGroup': return piecesOf(node.body, walk, isLast);
    case 'Subshell': return piecesOf(node.body, {...walk, variables: new Map(walk.variables)}, isLast);
    case 'For': return forLoop(node, walk);
    case 'If': return conditional(node, walk);
    case 'TestCommand': return [];
    default:
      if (node.type === 'Statement' && !node.background) return piecesOf(node.command, walk, isLast);
      progress.isLost = true;
      return [unknown];
  }
}

/** Neighbours that are one text, or one run of a file's lines, as one piece. */
function joined(last: Piece | undefined, next: Piece): Piece | undefined {
  if (last === unknown && next === unknown) return unknown;
  if (last?.type === 'text' && next.type === 'text' && !last.isOptional && !next.isOptional) return {type: 'text', text: last.text + next.text};
  if (last?.type !== 'file' || next.type !== 'file' || next.tail || last.mostBytes) return undefined;
  const isSame = (['path', 'separator', 'addsNewline', 'isLate', 'unless'] as const).every(key => (last[key] || '') === (next[key] || ''));
  return isSame && last.to + 1 === next.from ? {...last, to: next.to} : undefined;
}

/** The pieces of what a command prints when it succeeds. */
export function layoutOf(text: string, namesBetween: NamesBetween, dialect?: Dialect, namesFitting?: NamesFitting): Piece[] {
  if (printsAsWindows(text, dialect)) {
    const {output, problem} = trace(text, knownPrograms(), undefined, dialect);
    return (problem ? undefined : output?.pieces) ?? [unknown];
  }

  const script = text.length < limits.substitutions ? parse(text) : undefined;
  if (!script || script.errors?.length) return [unknown];
  const walk = {variables: new Map(), namesBetween, namesFitting, progress: {isLate: false, isLost: false, commands: 0}};
  const pieces: Piece[] = [];
  for (const piece of piecesOf(script, walk, true)) {
    const both = joined(pieces.at(-1), piece);
    pieces.splice(both ? -1 : pieces.length, 1, both ?? piece);
  }

  // A patch's own text cannot be told from git's.
  const holdsPatch = pieces.some(piece => piece.type === 'file' && /\.(?:patch|diff)$/.test(piece.path));
  return holdsPatch ? pieces.map(piece => (piece.type === 'other' ? {...piece, extent: undefined} : piece)) : pieces;
}
