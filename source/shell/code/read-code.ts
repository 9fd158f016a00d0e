// Reads inline code for its variables and its chains of calls.
// A call that the rule files know becomes a command. A chain that a rule may want becomes a `:code` action.
import {afterCd} from '../../util/paths.ts';
import {isMethod, request} from '../actions/requests.ts';
import {addAction, deeper, frameWith, inPart, spend, type ShellFrame} from '../frame.ts';
import type {Language, LibraryCall} from '../programs/schema.ts';
import {evaluate, hasCommandLiteral, isDot, isMark, splitAt, stringsIn, tokenise, type CodeToken, type Variables} from './expressions.ts';
import {aliasesIn} from './library.ts';
import {reachable} from './reachable.ts';

type CodeScope = {
  code: string;
  frame: ShellFrame;
  variables: Variables;
  aliases: Map<string, string>;
  runText(language: Language, text: string, frame: ShellFrame): unknown;
};

function runProcess(args: CodeToken[][], frame: ShellFrame, {variables, runText}: CodeScope) {
  const named = args.find(([name, equals]) => name?.text === 'cwd' && isMark(equals, '='));
  const inner = named ? frameWith(frame, {directory: afterCd(evaluate(named.slice(2), variables)[0] ?? '.', frame.directory)}) : frame;
  const positional = args.filter(([first, second]) => !isMark(second, '=') && first!.text !== '{');
  const words = positional.flatMap(arg => evaluate(arg, variables));
  const isList = positional.length > 1 || positional[0]?.[0]?.kind === 'group' || (words.length > 1 && !/\s/.test(words[0]!));
  if (words.length === 0 || words[0]!.startsWith('$')) return;
  if (isList && !/\s/.test(words[0]!)) frame.tracer.command(words, inner);
  else for (const text of words) runText('shell', text, inner);
}

function runCall(call: LibraryCall, name: string, receiver: CodeToken[], args: CodeToken[][], frame: ShellFrame, scope: CodeScope) {
  const {means, language} = call;
  const {variables} = scope;
  if (language === 'shell') return runProcess(args, frame, scope);
  const [first] = args;
  // pathlib's methods act on their receiver.
  const onReceiver = !first || isMark(first[1], '=') || /^write_(?:text|bytes)$/.test(name);
  const values = evaluate(onReceiver ? receiver : first, variables);
  if (language === 'request') {
    const strings = [...values, ...args.slice(1).flatMap(arg => [...evaluate(arg, variables), ...stringsIn(arg)])];
    const url = strings.find(text => /^(?:https?:\/\/|\$)/.test(text));
    const method = [name, ...strings].find(word => isMethod(word)) ?? 'GET';
    if (url) request(method.toUpperCase(), url, strings.filter(text => text !== url), frame);
  } else if (language) {
    for (const text of values) scope.runText(language, text, frame);
  } else if (means) {
    const destination = /^(?:cp|mv)$/.test(means[0]!) ? evaluate(args[1] ?? [], variables).slice(0, 1) : [];
    frame.tracer.command([...means, ...values, ...destination], frameWith(frame, {input: {from: scope.code}}));
  }
}

/** `{force: true}`, `{truncate: true}`, `{where: {}}`, `{drop: …}` and Ruby's `&:destroy`, without their spaces. */
const meansEverything = /(?<=^\{)(?:(?:force|truncate):true|where:\{\}|drop(?:Database)?:)|(?<=^&:)destroy/;

/** A chain with its arguments reduced to `()` or `(…)`. An empty filter counts as none, and options that mean "everything" are kept. */
function outline(chain: CodeToken[], code: string) {
  return chain.map(({kind, text, items, start, end}) => {
    if (kind === 'name') return text;
    if (kind !== 'group') return kind === 'mark' ? '.' : '';
    const filter = splitAt(items, ',')[0] ?? [];
    const first = end - start < 400 ? code.slice(filter[0]?.start ?? 0, filter.at(-1)?.end ?? 0).replace(/\s/g, '') : '…';
    if (first === '' || first === '{}') return '()';
    return `(${meansEverything.exec(first)?.[0] ?? '…'})`;
  }).join('');
}

/** `bare` holds arguments that follow without brackets. */
function readChain(chain: CodeToken[], bare: CodeToken[], scope: CodeScope) {
  const {code, frame: outer} = scope;
  const frame = inPart(outer, code.slice(chain[0]!.start, (bare.at(-1) ?? chain.at(-1))!.end));
  const library = outer.tracer.programs.library();
  let dotted = '';
  for (const [at, token] of chain.entries()) {
    if (token.kind !== 'name') continue;
    dotted = `${dotted.slice(-100)}.${(at === 0 && scope.aliases.get(token.text)) || token.text}`;
    const group = chain[at + 1]?.text === '(' ? chain[at + 1] : undefined;
    const items = group?.items ?? (at === chain.length - 1 && bare.length > 0 ? bare : undefined);
    const call = items && library.find(dotted, () => code.slice(token.end, (group ?? bare.at(-1))!.end));
    if (call) {
      const receiver = chain.slice(0, Math.max(0, at - 1));
      runCall(call, dotted.slice(dotted.lastIndexOf('.') + 1), receiver, splitAt(items, ','), frame, scope);
    }

    if (token.text === 'chdir' && items) outer.directory = afterCd(evaluate(items, scope.variables)[0] ?? '.', outer.directory);
  }

  if (library.watches(dotted)) addAction(frame, ':code', [`.${outline(chain, code)}`], subjectOf(chain));
}

/** The collection, model or resource in a chain such as `db.orders.drop()` or `s3.delete_bucket(Bucket='b')`. */
function subjectOf(chain: CodeToken[]) {
  const names = chain.filter(({kind, text}) => kind === 'name' && !/^(?:objects|all|query|session|unscoped)$/.test(text));
  return [stringsIn(chain).find(text => /^[\w./:-]+$/.test(text)) ?? names.at(-2)?.text ?? names[0]?.text ?? ''];
}

function expressionFrom(tokens: CodeToken[], start: number, ends = /^(?:[;\n:,]|as|if|for|or)$/) {
  let end = start;
  while (end < tokens.length && end < start + 200 && (tokens[end]!.kind === 'string' || !ends.test(tokens[end]!.text))) end++;
  return tokens.slice(start, end);
}

/** Assignments, loop variables and `with … as name`. A comprehension binds its variable after its use, so loops can be read first. */
function bind(tokens: CodeToken[], at: number, {variables}: CodeScope, loopsOnly: boolean) {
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
function bindCallback(chain: CodeToken[], at: number, {variables}: CodeScope) {
  if (!/^(?:forEach|each|map)$/.test(chain[at - 1]?.text ?? '')) return;
  const name = chain[at]!.items.flatMap(token => (token.kind === 'group' ? token.items : token)).find(({kind}) => kind === 'name');
  if (name) variables.set(name.text, evaluate(chain.slice(0, at - 2), variables));
}

function continues(last: CodeToken, next: CodeToken | undefined) {
  if (next?.kind === 'name') return isDot(last);
  return next?.kind === 'group' ? next.start === last.end || last.text === 'each' : isDot(next);
}

/** The names, dots and brackets of `a.b(c).d`, which may break its line before a dot. */
function chainFrom(tokens: CodeToken[], start: number) {
  const chain = [tokens[start]!];
  let end = start + 1;
  for (;;) {
    if (isMark(tokens[end], '\n') && isDot(tokens[end + 1])) end++;
    if (!continues(chain.at(-1)!, tokens[end])) return {chain, end};
    chain.push(tokens[end++]!);
  }
}

function readTokens(tokens: CodeToken[], scope: CodeScope, bracket = '') {
  spend(scope.frame.tracer, tokens.length / 20);
  if (bracket === '[' || bracket === '(') for (const at of tokens.keys()) bind(tokens, at, scope, true);
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at]!;
    if (token.kind === 'backticks') scope.runText('shell', token.text, inPart(scope.frame, token.text));
    if (token.kind === 'name') bind(tokens, at, scope, bracket === '(');
    if (token.kind === 'mark') {
      at++;
      continue;
    }

    const {chain, end} = chainFrom(tokens, at);
    at = end;
    for (const [index, link] of chain.entries()) {
      if (link.kind !== 'group') continue;
      bindCallback(chain, index, scope);
      readTokens(link.items, scope, link.text);
    }

    // Ruby and Perl call without brackets, and JavaScript tags a template.
    const hasBareArguments = tokens[at]?.kind === 'string' || (tokens[at]?.kind === 'name' && chain.length > 1);
    const bare = hasBareArguments ? expressionFrom(tokens, at, /^(?:[;\n:]|as|if|for|or)$/) : [];
    const isDefinition = /^(?:def|function)$/.test(tokens[at - chain.length - 1]?.text ?? '');
    if ((chain.length > 1 || bare.length > 0) && !isDefinition) readChain(chain, bare, scope);
  }
}

export function readCode(code: string, language: Language, frame: ShellFrame, runText: CodeScope['runText'], args?: string[]) {
  const aliases = aliasesIn(code);
  if (!hasCommandLiteral(code, language) && !frame.tracer.programs.library().mayMatter([code, ...aliases.values(), ''].join('('))) return;
  const inner = deeper(frame, {certain: false, input: undefined});
  const tokens = tokenise(code, language);
  readTokens(args ? reachable(tokens, code, language, args) : tokens, {code, frame: inner, variables: new Map(), aliases, runText});
}
