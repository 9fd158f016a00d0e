// A call that the rule files know becomes a command. A chain that a rule may want becomes a `:code` action.
import {isMethod, request} from '../actions/requests.ts';
import {act, type Frame, within} from '../frame.ts';
import {placed} from '../paths.ts';
import type {Language, LibraryCall} from '../programs/programs.ts';
import {isMark, splitAt, stringsIn, type Token} from './tokens.ts';
import {evaluate, type Variables} from './values.ts';

export type Reader = {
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

/** `{force: true}`, `{truncate: true}`, `{where: {}}`, `{drop: …}` and Ruby's `&:destroy`, without their spaces. */
const meansEverything = /(?<=^\{)(?:(?:force|truncate):true|where:\{\}|drop(?:Database)?:)|(?<=^&:)destroy/;

/** A chain with its arguments reduced to `()` or `(…)`. An empty filter counts as none, and options that mean "everything" are kept. */
function outline(chain: Token[], code: string) {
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
export function readChain(chain: Token[], bare: Token[], reader: Reader) {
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
    if (call) {
      const receiver = chain.slice(0, Math.max(0, at - 1));
      runCall(call, dotted.slice(dotted.lastIndexOf('.') + 1), receiver, splitAt(items, ','), frame, reader);
    }

    if (token.text === 'chdir' && items) outer.directory = placed(evaluate(items, reader.variables)[0] ?? '.', outer.directory);
  }

  if (library.watches(dotted)) act(frame, ':code', [`.${outline(chain, code)}`], {subjects: subjectOf(chain)});
}

/** The collection, model or resource in a chain such as `db.orders.drop()` or `s3.delete_bucket(Bucket='b')`. */
function subjectOf(chain: Token[]) {
  const names = chain.filter(({kind, text}) => kind === 'name' && !/^(?:objects|all|query|session|unscoped)$/.test(text));
  return [stringsIn(chain).find(text => /^[\w./:-]+$/.test(text)) ?? names.at(-2)?.text ?? names[0]?.text ?? ''];
}
