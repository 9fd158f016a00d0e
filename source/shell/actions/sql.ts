// Splits SQL into statements, and makes each a `:sql` action whose words are its outermost tokens.
// Comments are dropped, a string or a bracket is one opaque word, and a filter that is always true is removed.
import {act, deeper, type Frame, spend, type Stream, within} from '../frame.ts';
import {withoutIdleFilter} from './sql-filters.ts';
import {is, type Token, tokenise} from './sql-tokens.ts';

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
function runStrings(tokens: Token[], frame: Frame) {
  const first = tokens.flatMap(token => token.group ?? token).find(token => token.string !== undefined);
  if (first) readSql(`${first.string} …`, frame);
}

function wordOf({group, string, text}: Token) {
  if (group) return '()';
  return string === undefined ? text.replace(/["`[\]]/g, '') : '\'\'';
}

function readStatement(all: Token[], text: string, outer: Frame, inBlock: boolean) {
  let tokens = all;
  const runsPlan = is(all[0], /^explain$/i) && is(all[1]?.group?.[0] ?? all[1], /^analy[sz]e$/i);
  if (is(all[0], /^with$/i)) for (const {group} of all) if (group) readStatement(group, text, outer, false);
  if (runsPlan || is(all[0], /^(?:with|begin|if)$/i) || (inBlock && !is(all[0], verbs))) {
    const start = all.findIndex(token => is(token, verbs));
    tokens = start === -1 ? [] : all.slice(start);
  }

  const [first] = tokens;
  if (!first || is(first, /^(?:select|insert)$/i)) return;
  const frame = deeper(within(outer, text.slice(first.start, tokens.at(-1)!.end)));
  if (is(first, /^do$/i)) return readSql(tokens.find(token => token.string)?.string ?? '', frame, true);
  if (is(first, /^exec(?:ute)?$/i)) return runStrings(tokens, frame);
  const words = withoutIdleFilter(tokens).filter(token => !is(token, filler)).map(token => wordOf(token));
  if (words.length > 0) act(frame, ':sql', is(first, /^alter$/i) ? withColumnsNamed(words) : words, {subjects: namesIn(words)});
}

/** A semicolon, or a client's own command: `\g`, `.quit`, `GO`. */
const endsStatement = /^(?:;|\\.|\.[a-z]|go$)/i;

export function readSql(text: string, frame: Frame, inBlock = false) {
  spend(frame.tracer, text.length / 100);
  let statement: Token[] = [];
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
export function runSql(text: string, frame: Frame): Stream | undefined {
  readSql(text, frame);
  const [, built] = /^\s{0,9}select\s{1,9}(?:\w+\()?'((?:drop|truncate|delete)\b[^';]*)/i.exec(text) ?? [];
  return built ? {text: `${built} …;`} : undefined;
}
