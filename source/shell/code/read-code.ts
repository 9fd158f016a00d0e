// Reads inline code for its calls. Those that the rule files know become commands; a chain that a rule may want becomes a `:code` action.
import {aliasesIn} from './aliases.ts';
import {isDot, isMark, splitAt, stringsIn, type Token, tokenise} from './tokens.ts';
import {evaluate, type Variables} from './values.ts';
import {act, deeper, type Frame, placed, spend, within} from '../frame.ts';
import type {Language, LibraryCall} from '../programs/programs.ts';
import {isMethod, request} from '../actions/requests.ts';

type Reader = {
  code: string;
  frame: Frame;
  variables: Variables;
  aliases: Map<string, string>;
  runText(language: Language, text: string, frame: Frame): unknown;
};

function runProcess(args: Token[][], frame: Frame, {variables, runText}: Reader) {
  const named = args.find(([name, equals]) => name?.text === 'cwd' && isMark(equals, '='));
  const inner = named ? {...frame, directory: placed(evaluate(named.slice(2), variables)[0] ?? '.', frame.directory)} : frame;
  const positional = args.filter(([first, second]) => !isMark(second, '=') && first!.text !== '{');
  const words = positional.flatMap(arg => evaluate(arg, variables));
  const isList = positional.length > 1 || positional[0]?.[0]?.kind === 'group' || (words.length > 1 && !/\s/.test(words[0]!));
  if (words.length === 0 || words[0]!.startsWith('$')) return;
  if (isList && !/\s/.test(words[0]!)) frame.tracer.command(words, inner);
  else for (const text of words) runText('shell', text, inner);
}

function runCall({means, language}: LibraryCall, name: string, receiver: Token[], args: Token[][], frame: Frame, reader: Reader) {
  const {variables} = reader;
  if (language === 'shell') return runProcess(args, frame, reader);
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
    for (const text of values) reader.runText(language, text, frame);
  } else if (means) {
    frame.tracer.command([...means, ...values], {...frame, input: {from: reader.code}});
  }
}

/** A chain with its arguments reduced to `()` or `(…)`. An empty filter counts as none, and options that mean "everything" are kept. */
function outline(chain: Token[], code: string) {
  return chain.map(({kind, text, items, start, end}) => {
    if (kind !== 'group') return kind === 'name' ? text : (kind === 'mark' ? '.' : '');
    const filter = splitAt(items, ',')[0] ?? [];
    const first = end - start < 400 ? code.slice(filter[0]?.start ?? 0, filter.at(-1)?.end ?? 0).replace(/\s/g, '') : '…';
    if (first === '' || first === '{}') return '()';
    return `(${/(?<=^\{)(?:(?:force|truncate):true|where:\{\}|drop(?:Database)?:)|(?<=^&:)destroy/.exec(first)?.[0] ?? '…'})`;
  }).join('');
}

function readChain(chain: Token[], bare: Token[], reader: Reader) {
  const {code, frame: outer} = reader;
  const frame = within(outer, code.slice(chain[0]!.start, (bare.at(-1) ?? chain.at(-1))!.end));
  const library = outer.tracer.programs.library();
  let dotted = '';
  for (const [at, token] of chain.entries()) {
    if (token.kind !== 'name') continue;
    dotted = `${dotted.slice(-100)}.${(at === 0 && reader.aliases.get(token.text)) || token.text}`;
    const group = chain[at + 1]?.text === '(' ? chain[at + 1] : undefined;
    const items = group?.items ?? (at === chain.length - 1 && bare.length > 0 ? bare : undefined);
    const call = items && library.find(dotted, () => code.slice(token.end, (group ?? bare.at(-1))!.end));
    if (call) runCall(call, dotted.slice(dotted.lastIndexOf('.') + 1), chain.slice(0, Math.max(0, at - 1)), splitAt(items, ','), frame, reader);
    if (token.text === 'chdir' && items) outer.directory = placed(evaluate(items, reader.variables)[0] ?? '.', outer.directory);
  }

  if (library.watches(dotted)) act(frame, ':code', [`.${outline(chain, code)}`], {subjects: subjectOf(chain)});
}

/** The collection, model or resource in a chain such as `db.orders.drop()` or `s3.delete_bucket(Bucket='b')`. */
function subjectOf(chain: Token[]) {
  const names = chain.filter(({kind, text}) => kind === 'name' && !/^(?:objects|all|query|session|unscoped)$/.test(text));
  return [stringsIn(chain).find(text => /^[\w./:-]+$/.test(text)) ?? names.at(-2)?.text ?? names[0]?.text ?? ''];
}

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

function readTokens(tokens: Token[], reader: Reader, bracket = '') {
  spend(reader.frame.tracer, tokens.length / 20);
  if (bracket === '[' || bracket === '(') for (const at of tokens.keys()) bind(tokens, at, reader, true);
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at]!;
    if (token.kind === 'backticks') reader.runText('shell', token.text, within(reader.frame, token.text));
    if (token.kind === 'name') bind(tokens, at, reader, bracket === '(');
    const chain = [tokens[at++]!];
    if (token.kind === 'mark') continue;
    const continues = (next: Token | undefined) => isDot(next) || (next?.kind === 'name' && isDot(chain.at(-1)))
      || (next?.kind === 'group' && (next.start === chain.at(-1)!.end || chain.at(-1)!.text === 'each'));
    while (continues(tokens[at]) || (isMark(tokens[at], '\n') && isDot(tokens[at + 1]) && ++at)) chain.push(tokens[at++]!);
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
