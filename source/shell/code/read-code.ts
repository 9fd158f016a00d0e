// Reads inline code for its variables and its chains of calls.
import {deeper, type Frame, spend, within} from '../frame.ts';
import type {Language} from '../programs/programs.ts';
import {aliasesIn} from './aliases.ts';
import {readChain, type Reader} from './calls.ts';
import {isDot, isMark, type Token, tokenise} from './tokens.ts';
import {evaluate} from './values.ts';

function expressionFrom(tokens: Token[], start: number, ends = /^(?:[;\n:,]|as|if|for|or)$/) {
  let end = start;
  while (end < tokens.length && end < start + 200 && (tokens[end]!.kind === 'string' || !ends.test(tokens[end]!.text))) end++;
  return tokens.slice(start, end);
}

/** Assignments, loop variables and `with … as name`. A comprehension binds its variable after its use, so loops can be read first. */
function bind(tokens: Token[], at: number, {variables}: Reader, loopsOnly: boolean) {
  const [name, next] = [tokens[at]!, tokens[at + 1]];
  const loops = next?.kind === 'name' && (next.text === 'in' || next.text === 'of')
    && /^(?:for|const|let|var|,)$/.test(tokens[at - 1]?.text ?? '');
  if (loops || (!loopsOnly && isMark(next, '=') && !isDot(tokens[at - 1]))) {
    variables.set(name.text, evaluate(expressionFrom(tokens, at + 2), variables));
  } else if (name.text === 'with' && !loopsOnly) {
    const opened = expressionFrom(tokens, at + 1);
    const alias = tokens[at + opened.length + 2];
    if (alias) variables.set(alias.text, evaluate(opened, variables));
  }
}

/** `list.forEach(name => …)` and `list.each { |name| … }`. */
function bindCallback(chain: Token[], at: number, {variables}: Reader) {
  if (!/^(?:forEach|each|map)$/.test(chain[at - 1]?.text ?? '')) return;
  const name = chain[at]!.items.flatMap(token => (token.kind === 'group' ? token.items : token)).find(({kind}) => kind === 'name');
  if (name) variables.set(name.text, evaluate(chain.slice(0, at - 2), variables));
}

function continues(last: Token, next: Token | undefined) {
  if (next?.kind === 'name') return isDot(last);
  return next?.kind === 'group' ? next.start === last.end || last.text === 'each' : isDot(next);
}

/** The names, dots and brackets of `a.b(c).d`, which may break its line before a dot. */
function chainFrom(tokens: Token[], start: number) {
  const chain = [tokens[start]!];
  let end = start + 1;
  for (;;) {
    if (isMark(tokens[end], '\n') && isDot(tokens[end + 1])) end++;
    if (!continues(chain.at(-1)!, tokens[end])) return {chain, end};
    chain.push(tokens[end++]!);
  }
}

function readTokens(tokens: Token[], reader: Reader, bracket = '') {
  spend(reader.frame.tracer, tokens.length / 20);
  if (bracket === '[' || bracket === '(') for (const at of tokens.keys()) bind(tokens, at, reader, true);
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at]!;
    if (token.kind === 'backticks') reader.runText('shell', token.text, within(reader.frame, token.text));
    if (token.kind === 'name') bind(tokens, at, reader, bracket === '(');
    if (token.kind === 'mark') {
      at++;
      continue;
    }

    const {chain, end} = chainFrom(tokens, at);
    at = end;
    for (const [index, link] of chain.entries()) {
      if (link.kind !== 'group') continue;
      bindCallback(chain, index, reader);
      readTokens(link.items, reader, link.text);
    }

    // Ruby and Perl call without brackets, and JavaScript tags a template.
    const hasBareArguments = tokens[at]?.kind === 'string' || (tokens[at]?.kind === 'name' && chain.length > 1);
    const bare = hasBareArguments ? expressionFrom(tokens, at, /^(?:[;\n:]|as|if|for|or)$/) : [];
    const isDefinition = /^(?:def|function)$/.test(tokens[at - chain.length - 1]?.text ?? '');
    if ((chain.length > 1 || bare.length > 0) && !isDefinition) readChain(chain, bare, reader);
  }
}

export function readCode(code: string, language: Language, frame: Frame, runText: Reader['runText']) {
  const aliases = aliasesIn(code);
  if (!frame.tracer.programs.library().mayMatter([code, ...aliases.values(), ''].join('('))) return;
  const inner = {...deeper(frame), certain: false, input: undefined};
  readTokens(tokenise(code, language), {code, frame: inner, variables: new Map(), aliases, runText});
}
