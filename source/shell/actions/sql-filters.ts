// Tells a WHERE clause that spares no row.
import {is, split, type Token} from './sql-tokens.ts';

/** Each is tested on a term's tokens, in lower case and joined by spaces. */
const truisms = [
  /^(?:true|[1-9]\d*|not false)$/,
  /^([^\s(]+) = \1$/,
  /^\S+ i?like '%+'$/,
  /^(?:\w+\.)?(?:row)?id (?:is not null|>=? 0|> - 1|>= 1|(?:<>|!=) 0)$/,
];

function isTruism(term: Token[]) {
  if (term.length === 1 && term[0]!.group) return alwaysTrue(term[0]!.group);
  const text = term.slice(0, 5).map(token => token.text.toLowerCase()).join(' ');
  const [, left, operator, right] = /^(\d+) (<|>|<>|!=) (\d+)$/.exec(text) ?? [];
  if (operator === '<') return Number(left) < Number(right);
  if (operator === '>') return Number(left) > Number(right);
  return operator ? left !== right : truisms.some(truism => truism.test(text));
}

function alwaysTrue(filter: Token[]): boolean {
  return split(filter, /^or$/i).some(either => split(either, /^and$/i).every(term => isTruism(term)));
}

export function withoutIdleFilter(tokens: Token[]) {
  const where = tokens.findIndex(token => is(token, /^where$/i));
  const [filter = []] = split(tokens.slice(where + 1), /^(?:returning|order|limit|settings)$/i);
  return where !== -1 && alwaysTrue(filter) ? tokens.slice(0, where) : tokens;
}
