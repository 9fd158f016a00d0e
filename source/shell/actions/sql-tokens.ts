// A tolerant lexer for the SQL of any dialect. What stands in brackets becomes one token's `group`.
import {LimitError, limits} from '../frame.ts';

export type Token = {text: string; start: number; end: number; string?: string; group?: Token[]};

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

export function tokenise(text: string) {
  const open: Token[][] = [[]];
  for (const {0: word, index: start, groups} of text.matchAll(tokenPattern)) {
    const {skip, meta, string, tag = '\''} = groups!;
    if (skip) continue;
    const token: Token = {text: word, start, end: start + word.length};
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

export const is = (token: Token | undefined, words: RegExp) => token !== undefined && words.test(token.text);

export function split(tokens: Token[], separator: RegExp) {
  const pieces: Token[][] = [[]];
  for (const token of tokens) {
    if (is(token, separator)) pieces.push([]);
    else pieces.at(-1)!.push(token);
  }

  return pieces;
}
