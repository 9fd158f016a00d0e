// The grammar of cmd and its batch files. Words stay as text, since each built-in command cuts its own.
import {LimitError, limits} from '../frame.ts';

export type Redirect = {operator: string; target: string};

export type Statement =
  /** `line` is `text` without its redirections and carets. */
  | {type: 'command'; text: string; line: string; redirects: Redirect[]}
  | {type: 'group'; text: string; body: Statement[]; redirects: Redirect[]}
  | {type: 'chain'; text: string; operator: string; left: Statement; right: Statement}
  | {type: 'if'; test: string; body: Statement; otherwise?: Statement}
  | {type: 'for'; options: string; name: string; set: string; body: Statement}
  | {type: 'label'; name: string};

const word = String.raw`(?:"[^"\n]*"|[^\s"=&|<>()])+`;
const test = new RegExp(String.raw`if +((?:\/i +)?(?:not +)?(?:(?:exist|defined|errorlevel) +${word}|${word} *(?:==| (?:equ|neq|lss|leq|gtr|geq) ) *${word}))`, 'iy');
const loop = /for +((?:"[^"\n]*"|[^\n"]){0,500}?)%%?([^\s%]) +in *\(((?:"[^"\n]*"|'[^'\n]*'|\^[^]|[^)"^'])*|[^)]*)\) *do\b/iy;
const redirection = /(\d?(?:>>?|<))(?:&\d|[ \t]*((?:"[^"\n]*"|[^\s"&|<>)])*))/y;

export function parse(source: string) {
  let at = 0;
  let hasError = false;
  function take(pattern: RegExp) {
    pattern.lastIndex = at;
    const found = pattern.exec(source);
    if (found) at = pattern.lastIndex;
    return found ?? undefined;
  }

  function redirect(all: Redirect[]) {
    const found = take(redirection);
    if (found?.[2]) all.push({operator: found[1]!, target: found[2].replaceAll('"', '')});
    return found;
  }

  function command(inGroup: boolean): Statement {
    const start = at;
    const redirects: Redirect[] = [];
    let line = '';
    while (at < source.length && !/[\n&|]/.test(source[at]!) && !(inGroup && source[at] === ')')) {
      // A digit is a descriptor only at the start of a word.
      if ((!/\d/.test(source[at]!) || /[\s"]/.test(source[at - 1] ?? ' ')) && redirect(redirects)) continue;
      line += take(/"[^"\n]*"?|\^\n?[^]?|[^\d\n"^&|<>)]+|[^]/y)![0].replace(/^\^\n?/, '');
    }

    return {type: 'command', text: source.slice(start, at).trim(), line, redirects};
  }

  function single(inGroup: boolean, depth: number): Statement {
    if (depth > limits.depth) throw new LimitError('it is nested too deeply');
    take(/[ \t@,;]*/y);
    const start = at;
    const label = take(/:([^\s:]*).*|rem(?![^\s.:/]).*/iy);
    if (label) return {type: 'label', name: label[1]?.toLowerCase() ?? ''};
    if (take(/\(/y)) {
      const body = lines(true, depth + 1);
      if (!take(/\)/y)) hasError = true;
      const redirects: Redirect[] = [];
      while (take(/[ \t]*/y) && redirect(redirects));
      return {type: 'group', text: source.slice(start, at), body, redirects};
    }

    const condition = take(test);
    if (condition) {
      const body = chain(inGroup, depth + 1);
      return {type: 'if', test: condition[1]!, body, otherwise: take(/[ \t]*else\b/iy) && chain(inGroup, depth + 1)};
    }

    const head = take(loop);
    if (head) return {type: 'for', options: head[1]!, name: head[2]!, set: head[3]!.replace(/\^([^])/g, '$1'), body: chain(inGroup, depth + 1)};
    if (/^(?:if|for) (?!\/\?)/i.test(source.slice(at, at + 6))) hasError = true;
    return command(inGroup);
  }

  /** A pipe binds more tightly than `&`, `&&` and `||`. */
  function chain(inGroup: boolean, depth: number, isPipe = false): Statement {
    const start = at;
    const next = () => (isPipe ? single(inGroup, depth) : chain(inGroup, depth, true));
    let left = next();
    for (let found; (found = take(isPipe ? /\|(?!\|)/y : /&&?|\|\|/y));) {
      const right = next();
      left = {type: 'chain', text: source.slice(start, at).trim(), operator: found[0], left, right};
    }

    return left;
  }

  function lines(inGroup: boolean, depth: number) {
    const all: Statement[] = [];
    while (take(/\s*/y) && at < source.length && !(inGroup && source[at] === ')')) all.push(chain(inGroup, depth));
    return all;
  }

  const statements = lines(false, 0);
  return {statements, hasError};
}
