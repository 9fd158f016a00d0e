// Leaves out what a script cannot reach with the arguments that it was given. Whatever is in doubt stays in.
import {joinTruths, not, type Truth} from '../frame.ts';
import type {Language} from '../programs/schema.ts';
import {isDot, isMark, stringsIn, type CodeToken} from './expressions.ts';

/** A line of Python, with the lines that are indented under it. */
type Statement = {tokens: CodeToken[]; text: string; indent: number; body: Statement[]};

/** What the arguments settle: the options' truth by name, and the functions that never return. */
type Invocation = {args: string[]; flags: Map<string, boolean>; exits: Set<string>};

function statementsOf(tokens: CodeToken[], code: string) {
  const root: Statement = {tokens: [], text: '', indent: -1, body: []};
  const open = [root];
  let line: CodeToken[] = [];
  for (const [at, token] of tokens.entries()) {
    line.push(token);
    if (at < tokens.length - 1 && (!isMark(token, '\n') || isMark(line.at(-2), '\\'))) continue;
    const {start} = line[0]!;
    const indent = start - code.lastIndexOf('\n', start - 1);
    const {end} = line.findLast(each => !isMark(each, '\n')) ?? token;
    const statement = {tokens: line, text: code.slice(start, end).trim(), indent, body: []};
    line = [];
    if (statement.text === '') continue;
    while (open.at(-1)!.indent >= indent) open.pop();
    open.at(-1)!.body.push(statement);
    open.push(statement);
  }

  return root.body;
}

const flatten = (block: Statement[]): Statement[] => block.flatMap(statement => [statement, ...flatten(statement.body)]);
const definedBy = ({text}: Statement) => /^(?:async )?(?:def|class) (\w+)/.exec(text)?.[1];

/** An attribute keeps its dot, so that `args.wipe` is no use of a function `wipe`. */
const namesIn = (tokens: CodeToken[]): string[] =>
  tokens.flatMap(({kind, text, items}, at) => (kind === 'name' ? (isDot(tokens[at - 1]) ? `.${text}` : text) : namesIn(items)));

/** argparse also takes the beginning of a long option, and short ones in a cluster. */
const mayGive = (arg: string, option: string) =>
  (option.startsWith('--') ? arg.length > 2 && option.startsWith(arg) : /^-\w/.test(arg) && arg.includes(option.slice(1)));

/** The `store_true` options that nothing but the command line sets. */
function flagsOf(all: Statement[], code: string, args: string[]) {
  const flags = new Map<string, boolean>();
  if (/set_defaults|setattr|\bdest\s?=|parse_(?:known_)?args\((?!\)|argv\b)/.test(code)) return flags;
  const assigned = new Set(all.map(({text}) => /^\w+\.(\w+) ?\|?=/.exec(text)?.[1]));
  for (const {text, tokens} of all) {
    if (!/\.add_argument\(/.test(text) || !text.includes('store_true') || /default\s?=/.test(text)) continue;
    const options = stringsIn(tokens).filter(word => /^--?[\w-]+$/.test(word));
    const name = options.find(option => option.startsWith('--'))?.slice(2).replaceAll('-', '_');
    if (!name || assigned.has(name)) continue;
    if (options.some(option => args.includes(option))) flags.set(name, true);
    else if (!options.some(option => args.some(arg => mayGive(arg, option)))) flags.set(name, false);
  }

  return flags;
}

/** Decides `args.name` and `'word' in sys.argv`, alone or joined by `not`, `and` and `or`. */
function truthOf(condition: string, invocation: Invocation): Truth {
  const operator = (['or', 'and'] as const).find(each => condition.includes(` ${each} `));
  if (operator) {
    return condition.includes('(') ? undefined : joinTruths(condition.split(` ${operator} `).map(part => truthOf(part, invocation)), operator);
  }

  const [, negated, flag, word, absent] =
    /^(not )?(?:(?:args|opts|options|\w+\.parse_args\(\))\.(\w+)|["'](-[\w-]+)["'] (not )?in sys\.argv(?:\[1:\])?)$/.exec(condition) ?? [];
  const truth = word ? invocation.args.includes(word) === !absent : invocation.flags.get(flag ?? '');
  return negated ? not(truth) : truth;
}

const callsOneOf = (names: Set<string>, {text, tokens, body}: Statement) => body.length === 0 && text.includes('(')
  && !/\b(?:if|def|class|lambda|and|or)\b/.test(text) && namesIn(tokens).some(name => names.has(name));

const leaves = (statement: Statement, {exits}: Invocation) =>
  /^(?:return\b|(?:sys\.)?exit\()/.test(statement.text) || callsOneOf(exits, statement);

/** A block without the branches that are not taken, and without what follows a sure way out. */
function reached(block: Statement[], invocation: Invocation): {kept: Statement[]; left: boolean} {
  const kept: Statement[] = [];
  // Whether an earlier branch of the current `if` was taken.
  let taken: Truth;
  for (const statement of block) {
    const [, keyword, condition = ''] = /^(if|elif|else)\b ?(.*):$/.exec(statement.text) ?? [];
    if (keyword !== 'elif' && keyword !== 'else') taken = keyword ? false : undefined;
    const truth: Truth = keyword === 'else' || truthOf(condition, invocation);
    if (taken === true || truth === false) continue;
    const isSure: boolean = taken === false && truth === true;
    taken = isSure ? true : undefined;
    const inner = reached(statement.body, invocation);
    kept.push({...statement, body: inner.kept});
    if ((isSure && inner.left) || leaves(statement, invocation)) return {kept, left: true};
  }

  return {kept, left: false};
}

/** Takes out the functions whose every use has gone. One that was never named may be called from elsewhere, and stays. */
function withoutUnused(block: Statement[], original: Statement[]): Statement[] {
  const usedIn = (statements: Statement[]) => new Set(flatten(statements).flatMap(each => namesIn(each.tokens.slice(definedBy(each) ? 2 : 0))));
  const [before, now] = [usedIn(original), usedIn(block)];
  const kept = block.filter((statement, at) => {
    const name = definedBy(statement);
    return !name || now.has(name) || !before.has(name) || block[at - 1]?.text.startsWith('@');
  });
  return kept.length === block.length ? block : withoutUnused(kept, original);
}

/** When help is asked for, the parser prints it and exits, and so does any function that calls the parser. */
function exitsOf(block: Statement[], code: string, args: string[]) {
  const exits = new Set<string>();
  const asksForHelp = args.includes('--help') || (args.includes('-h') && !/["']-h["'], ?["']--(?!help)/.test(code));
  if (!asksForHelp || !/\b(?:argparse|optparse)\b/.test(code) || /add_help|parse_(?:known_)?args\(\[/.test(code)) return exits;
  exits.add('.parse_args').add('.parse_known_args');
  for (const statement of block) {
    const name = definedBy(statement);
    if (name && statement.body.some(each => callsOneOf(exits, each))) exits.add(name);
  }

  return exits;
}

/** click and typer print their help without calling the command. */
function withoutCommands(block: Statement[]) {
  let isCommand = false;
  return block.filter(({text}) => {
    const isKept = !isCommand;
    isCommand = text.startsWith('@') && (isCommand || /^@\w+\.command\b/.test(text));
    return isKept;
  });
}

function reachedInPython(tokens: CodeToken[], code: string, args: string[]) {
  const block = statementsOf(tokens, code);
  const invocation = {args, flags: flagsOf(flatten(block), code, args), exits: exitsOf(block, code, args)};
  const {kept} = reached(args.includes('--help') ? withoutCommands(block) : block, invocation);
  return flatten(withoutUnused(kept, block)).flatMap(statement => statement.tokens);
}

/** Libraries that answer `--help` by themselves, and a script's own test for it. */
const answersHelp = /["'](?:commander|yargs(?:\/\w+)?|meow|optparse|thor|--help)["']/;

export function reachable(tokens: CodeToken[], code: string, language: Language, args: string[]) {
  if (language === 'python') return reachedInPython(tokens, code, args);
  const answeredAt = args.includes('--help') ? code.search(answersHelp) : -1;
  return answeredAt === -1 ? tokens : tokens.filter(({start}) => start < answeredAt);
}
