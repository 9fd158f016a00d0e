// Inline code as tokens, by a tolerant lexer that tells code from strings and comments and nests brackets,
// and the strings and paths that an expression may stand for. What cannot be worked out becomes `$name`.
import {baseName} from '../../util/paths.ts';
import {clip} from '../../util/text.ts';
import {LimitError, limits} from '../frame.ts';
import type {Language} from '../programs/schema.ts';

export type CodeToken = {
  kind: 'name' | 'string' | 'backticks' | 'mark' | 'group';
  /** A string's content; a group's opening bracket. */
  text: string;
  items: CodeToken[];
  start: number;
  end: number;
};

const quoted = (quote: string, stop = '') => String.raw`${quote}[^${quote}\\${stop}]*(?:\\[^][^${quote}\\${stop}]*)*${quote}`;

/** Its groups are a comment, a string and a name. Anything else is a mark. */
const lexer = (comment: string, ...strings: string[]) =>
  new RegExp(String.raw`(${comment})|(${strings.join('|')})|([\w$]+(?:!(?!=))?)|\?\.|::|->|=>|[=!]=+|\S|\n`, 'g');

const hashComment = String.raw`#[^\n]*`;
const slashComment = String.raw`//[^\n]*|/\*[^]*?(?:\*/|$)`;
const regexLiteral = String.raw`(?<=[(,=:] ?)/(?:[^/\\\n]|\\.){1,200}/`;
const tripleQuoted = `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`;
/** Ruby's `%x(…)` and Perl's `qx{…}`. */
const commandLiteral = String.raw`(?:%|\bq)x(?:\([^()]*\)|\{[^{}]*\})`;
const lexers: Partial<Record<Language, RegExp>> = {
  python: lexer(hashComment, String.raw`[rbfRBF]{0,2}(?:${tripleQuoted}|${quoted('"', '\n')}|${quoted('\'', '\n')})`),
  javascript: lexer(`${slashComment}|${regexLiteral}`, quoted('"', '\n'), quoted('\'', '\n'), quoted('`')),
  ruby: lexer(hashComment, quoted('"'), quoted('\''), quoted('`'), commandLiteral),
  php: lexer(`${slashComment}|${hashComment}`, quoted('"'), quoted('\''), quoted('`')),
};

/** In Ruby, Perl and PHP, a literal can run a command. */
export const hasCommandLiteral = (code: string, language: Language) => (language === 'ruby' || language === 'php') && /`|[%q]x[({]/.test(code);

const none: CodeToken[] = [];

function stringToken(word: string, language: Language, start: number, end: number): CodeToken {
  if (/^[%q]x/.test(word)) return {kind: 'backticks', text: word.slice(3, -1), items: none, start, end};
  const [opening = '', quote = ''] = /^[a-z]*("""|'''|.)/i.exec(word) ?? [];
  const text = word.slice(opening.length, -quote.length)
    .replace(/\\([n"'`\\])/g, (_, letter: string) => (letter === 'n' ? '\n' : letter));
  return {kind: quote === '`' && language !== 'javascript' ? 'backticks' : 'string', text, items: none, start, end};
}

export function tokenise(code: string, language: Language) {
  const root: CodeToken = {kind: 'group', text: '', items: [], start: 0, end: code.length};
  const open = [root];
  for (const {0: text, 1: comment, 2: string, 3: name, index: start} of code.matchAll(lexers[language] ?? lexers.javascript!)) {
    const current = open.at(-1)!;
    const end = start + text.length;
    if (comment || (text === '\n' && (current.text === '(' || current.text === '['))) continue;
    if (string) {
      current.items.push(stringToken(text, language, start, end));
    } else if (text === '(' || text === '[' || text === '{') {
      const group: CodeToken = {kind: 'group', text, items: [], start, end};
      current.items.push(group);
      if (open.push(group) > limits.depth * 5) throw new LimitError('its code is nested too deeply');
    } else if ((text === ')' || text === ']' || text === '}') && current !== root) {
      open.pop()!.end = end;
    } else {
      current.items.push({kind: name ? 'name' : 'mark', text, items: none, start, end});
    }
  }

  return root.items;
}

export const isMark = (token: CodeToken | undefined, ...marks: string[]) => token?.kind === 'mark' && marks.includes(token.text);
export const isDot = (token: CodeToken | undefined) => isMark(token, '.', '?.', '::', '->');

export function splitAt(tokens: CodeToken[], ...marks: string[]) {
  const pieces: CodeToken[][] = [[]];
  for (const token of tokens) {
    if (token.kind === 'mark' && marks.includes(token.text)) pieces.push([]);
    else pieces.at(-1)!.push(token);
  }

  return pieces.filter(piece => piece.length > 0);
}

export const stringsIn = (tokens: CodeToken[]): string[] =>
  tokens.flatMap(({kind, text, items}) => (kind === 'string' ? text : stringsIn(items)));

export type Variables = Map<string, string[]>;

function combine(lists: string[][], separator: string) {
  let values = lists[0] ?? [];
  for (const list of lists.slice(1)) values = values.flatMap(head => list.map(tail => head + separator + tail)).slice(0, limits.values);
  return values.map(value => clip(value, 10_000));
}

/** Fills in `{name}`, `${name}` and `#{name}`. */
function interpolate(text: string, variables: Variables) {
  const pieces = text.split(/[$#]?\{([A-Za-z_][\w.]*)\}/);
  if (pieces.length === 1) return pieces;
  return combine(pieces.map((piece, at) => (at % 2 ? variables.get(piece) ?? [`$${piece}`] : [piece])), '');
}

const keepsValue = new Set([
  'str', 'text', 'list', 'sorted', 'String', 'toString', 'strip', 'format', 'split', 'each', 'forEach',
  'resolve', 'absolute', 'abspath', 'realpath', 'expanduser', 'expand_path', 'expandvars', 'as_posix',
]);
const joinsPaths = /^(?:Path|PurePath|Pathname|join|joinpath|resolve)$/;
const temporary = /^(?:mkdtemp|mkdtempSync|mkstemp|mktmpdir|TemporaryDirectory|NamedTemporaryFile|gettempdir|tmpdir|sys_get_temp_dir)$/;

/** The value after one more link of a chain. `held` is undefined while the chain only names modules. */
function follow(name: string, held: string[] | undefined, args: string[][]) {
  const own = held ? [held] : [];
  if (temporary.test(name)) return [name.includes('tmpdir') || name.startsWith('get') ? '$TMPDIR' : '$TMPDIR/tmp.XXXXXX'];
  if (/^(?:home|homedir|HOME)$/.test(name)) return ['~'];
  if (/^(?:cwd|getcwd|pwd)$/.test(name)) return ['.'];
  if (/^(?:environ|getenv|get|ENV)$/.test(name) && args[0]) return args[0].map(key => (key === 'HOME' ? '~' : `$${key}`));
  if (/^(?:i?glob|globSync|rglob)$/.test(name)) return combine([...own, ...name === 'rglob' ? [['**']] : [], ...args.slice(0, 1)], '/');
  if (name === 'iterdir') return combine([...own, ['*']], '/');
  // These give names without their folder, so that a copy's path does not hold its source's. A temporary file's name is its path.
  if (name === 'name') return held?.map(path => (path.startsWith('$TMPDIR') ? path : baseName(path)));
  if (name === 'listdir' || name === 'readdirSync') return ['*'];
  if (name === 'scandir') return combine([...own, ...args.slice(0, 1), ['*']], '/');
  if (name === 'walk' && args[0]) return combine([args[0], ['**']], '/');
  if (joinsPaths.test(name) && own.length + args.length > 0) return combine([...own, ...args], '/');
  return keepsValue.has(name) ? held ?? args[0] : undefined;
}

function chainValue(tokens: CodeToken[], variables: Variables): string[] {
  let held: string[] | undefined;
  for (const [at, token] of tokens.entries()) {
    if (token.kind === 'string') {
      held = interpolate(token.text, variables);
    } else if (token.kind === 'group' && at === 0) {
      held = splitAt(token.items, ',').flatMap(item => evaluate(item, variables)).slice(0, limits.values);
    } else if (token.kind === 'name') {
      const call = tokens[at + 1]?.kind === 'group' ? tokens[at + 1] : undefined;
      const args = splitAt(call?.items ?? [], ',').map(item => evaluate(item, variables));
      held = call || isDot(tokens[at - 1]) ? follow(token.text, held, args) : variables.get(token.text);
    }
  }

  return held ?? [`$${tokens.findLast(({kind}) => kind === 'name')?.text.replace('$', '') ?? 'value'}`];
}

export function evaluate(tokens: CodeToken[], variables: Variables): string[] {
  const [template = []] = splitAt(tokens, '%');
  const sums = splitAt(template, '+').map(sum => combine(splitAt(sum, '/').map(chain => chainValue(chain, variables)), '/'));
  return sums.length === 1 ? sums[0]! : combine(sums, '');
}
