// Splits the SQL of any dialect into statements, and makes each a `:sql` action whose words are its outermost tokens.
// Comments are dropped, a string or a bracket is one opaque word, and a filter that is always true is removed.
import {addAction, deeper, LimitError, limits, spend, inPart, type ShellFrame, type Stream} from '../frame.ts';

/** What stands in brackets is one token's `group`. */
type SqlToken = {text: string; start: number; end: number; string?: string; group?: SqlToken[]};

const tokenPattern = new RegExp([
  // Comments.
  String.raw`(?<skip>--[^\n]*|#(?= )[^\n]*|/\*[^]*?(?:\*/|$))`,
  // A client's own commands: psql's `\c`, sqlite's `.shell`, sqlcmd's `GO`.
  String.raw`(?<meta>\\[A-Za-z!][^\n]*|(?<=^|\n)(?:\.[a-z][^\n]*|[Gg][Oo](?=\s*(?:\n|$))))`,
  // Strings, also dollar-quoted or never closed.
  String.raw`(?<string>'\\'(?![\w'])|'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'?|(?<tag>\$[A-Za-z_]{0,30}\$)[^]*?(?:\k<tag>|$))`,
  // A name with any quoted pieces, an operator, or any other mark.
  String.raw`(?:[\p{L}\p{N}_$.*@{}]+|"[^"]*"|\x60[^\x60]*\x60|\[\w[\w ]{0,99}\])+|[<>!=]+|\S`,
].join('|'), 'gu');

function tokenise(text: string) {
  const open: SqlToken[][] = [[]];
  for (const {0: word, index: start, groups} of text.matchAll(tokenPattern)) {
    const {skip, meta, string, tag = '\''} = groups!;
    if (skip) continue;
    const token: SqlToken = {text: word, start, end: start + word.length};
    if (string) token.string = word.slice(tag.length, -tag.length).replaceAll('\'\'', '\'');
    if (word === ')' && open.length > 1) {
      open.pop();
      open.at(-1)!.at(-1)!.end = token.end;
      continue;
    }

    if (meta || word === ';') open.length = 1;
    open.at(-1)!.push(token);
    if (word === '(') open.push(token.group = []);
    if (open.length > limits.depth * 5) throw new LimitError('its SQL is nested too deeply');
  }

  return open[0]!;
}

const is = (token: SqlToken | undefined, words: RegExp) => token !== undefined && words.test(token.text);

function split(tokens: SqlToken[], separator: RegExp) {
  const pieces: SqlToken[][] = [[]];
  for (const token of tokens) {
    if (is(token, separator)) pieces.push([]);
    else pieces.at(-1)!.push(token);
  }

  return pieces;
}

/** Terms of a WHERE clause that spare no row. Each is tested on a term's tokens, in lower case and joined by spaces. */
const truisms = [
  /^(?:true|[1-9]\d*|not false)$/,
  /^([^\s(]+) = \1$/,
  /^\S+ i?like '%+'$/,
  /^(?:\w+\.)?(?:row)?id (?:is not null|>=? 0|> - 1|>= 1|(?:<>|!=) 0)$/,
];

function isTruism(term: SqlToken[]) {
  if (term.length === 1 && term[0]!.group) return alwaysTrue(term[0]!.group);
  const text = term.slice(0, 5).map(token => token.text.toLowerCase()).join(' ');
  const [, left, operator, right] = /^(\d+) (<|>|<>|!=) (\d+)$/.exec(text) ?? [];
  if (operator === '<') return Number(left) < Number(right);
  if (operator === '>') return Number(left) > Number(right);
  return operator ? left !== right : truisms.some(truism => truism.test(text));
}

function alwaysTrue(filter: SqlToken[]): boolean {
  return split(filter, /^or$/i).some(either => split(either, /^and$/i).every(term => isTruism(term)));
}

function withoutIdleFilter(tokens: SqlToken[]) {
  const where = tokens.findIndex(token => is(token, /^where$/i));
  const [filter = []] = split(tokens.slice(where + 1), /^(?:returning|order|limit|settings)$/i);
  return where !== -1 && alwaysTrue(filter) ? tokens.slice(0, where) : tokens;
}

const verbs = /^(?:select|insert|update|delete|merge|drop|truncate|alter|create|execute|perform)$/i;
const filler = /^(?:if|exists|only|cascade|restrict|concurrently|low_priority|ignore|,)$/i;
const beforeName = /^(?:from|table|database|schema|keyspace|materialized|view|index|owned|by|or|replace)$/i;
const afterNames = /^(?:restart|continue|with|on|purge|sync|\(\))$/i;

function namesIn(words: string[]) {
  const start = words.findIndex((word, at) => at > 0 && !beforeName.test(word));
  const rest = start === -1 ? [] : words.slice(start);
  const takesList = /^(?:drop|truncate)$/i.test(words[0]!);
  const end = takesList ? rest.findIndex(word => afterNames.test(word)) : 1;
  return end === -1 ? rest : rest.slice(0, end);
}

const notColumns = /^(?:column|partition|default|identity|expression|constraint|index|key|primary|foreign|check|not|projection|trigger)$/i;

/** `ALTER TABLE t DROP c` is short for `DROP COLUMN c`. */
const withColumnsNamed = (words: string[]) =>
  words.flatMap((word, at) => (/^drop$/i.test(word) && !notColumns.test(words[at + 1] ?? '') ? [word, 'column'] : word));

/** Strings that are themselves run, after `EXECUTE` or before psql's `\gexec`. */
function runStrings(tokens: SqlToken[], frame: ShellFrame) {
  const first = tokens.flatMap(token => token.group ?? token).find(token => token.string !== undefined);
  if (first) readSql(`${first.string} …`, frame);
}

function wordOf({group, string, text}: SqlToken) {
  if (group) return '()';
  return string === undefined ? text.replace(/["`[\]]/g, '') : '\'\'';
}

function readStatement(all: SqlToken[], text: string, outer: ShellFrame, inBlock: boolean) {
  let tokens = all;
  const runsPlan = is(all[0], /^explain$/i) && is(all[1]?.group?.[0] ?? all[1], /^analy[sz]e$/i);
  if (is(all[0], /^with$/i)) for (const {group} of all) if (group) readStatement(group, text, outer, false);
  if (runsPlan || is(all[0], /^(?:with|begin|if)$/i) || (inBlock && !is(all[0], verbs))) {
    const start = all.findIndex(token => is(token, verbs));
    tokens = start === -1 ? [] : all.slice(start);
  }

  const [first] = tokens;
  if (!first || is(first, /^(?:select|insert)$/i)) return;
  const frame = deeper(inPart(outer, text.slice(first.start, tokens.at(-1)!.end)));
  if (is(first, /^do$/i)) return readSql(tokens.find(token => token.string)?.string ?? '', frame, true);
  if (is(first, /^exec(?:ute)?$/i)) return runStrings(tokens, frame);
  const words = withoutIdleFilter(tokens).filter(token => !is(token, filler)).map(token => wordOf(token));
  // In T-SQL, `#name` is a table that lasts only for the connection.
  if (words.length === 0 || namesIn(words)[0] === '#') return;
  addAction(frame, ':sql', is(first, /^alter$/i) ? withColumnsNamed(words) : words, namesIn(words));
}

/** A semicolon, or a client's own command: `\g`, `.quit`, `GO`. */
const endsStatement = /^(?:;|\\.|\.[a-z]|go$)/i;

export function readSql(text: string, frame: ShellFrame, inBlock = false) {
  spend(frame.tracer, text.length / 100);
  let statement: SqlToken[] = [];
  let inDefinition = false;
  for (const token of [...tokenise(text), {text: ';', start: 0, end: 0}]) {
    if (!is(token, endsStatement) && !(inBlock && is(token, /^(?:begin|loop)$/i))) {
      statement.push(token);
      continue;
    }

    // The statements in the body of a trigger or a procedure are stored, not run.
    if (inDefinition) inDefinition = !is(statement[0], /^end\b/i);
    else if (is(statement[0], /^(?:create|delimiter)$/i) && statement.some(word => is(word, /^begin$/i))) inDefinition = true;
    else if (token.text.startsWith(String.raw`\gexec`)) runStrings(statement, deeper(frame));
    else readStatement(statement, text, frame, inBlock);
    const [, command] = /^(?:\\!|\.shell|\.system) (.+)/.exec(token.text) ?? [];
    if (command) frame.tracer.text(command, frame);
    statement = [];
  }
}

/** For text that may or may not be SQL. */
export const startsDestructiveSql = (text: string) =>
  /^\s*(?:(?:drop|alter|remove) (?:table|database|schema|keyspace|measurement|stream)|truncate|delete from|update \S+ set)\b/i.test(text);

/** A query that builds statements prints them, and they count if they are piped into a client. */
export function runSql(text: string, frame: ShellFrame): Stream | undefined {
  readSql(text, frame);
  const [, built] = /^\s{0,9}select\s{1,9}(?:\w+\()?'((?:drop|truncate|delete)\b[^';]*)/i.exec(text) ?? [];
  return built ? {text: `${built} …;`} : undefined;
}
