// Follows the shell's grammar: lists, pipes, branches, loops and functions.
import {oncePerKey} from '../../util/once.ts';
import {
  deeper, firstRounds, frameWith, inCommand, inPart, limits, noOutput, spend, spendOnText, subshell, undecided, type ShellFrame,
  type Stream, type Truth,
} from '../frame.ts';
import {assign} from './builtins.ts';
import {fittingItems, forgetNamedIn, joinedBy, prove, provedFields, provedText, truthOf} from './conditions.ts';
import {redirectInput, redirectOutput} from './redirects.ts';
import {parse, type Assignment, type Command, type SyntaxNode, type Word} from './syntax.ts';
import {expandFields, expandWord, plainText, runSubstitutions} from './words.ts';

const mayNotRun = (frame: ShellFrame) => (frame.certain ? frameWith(frame, {certain: false}) : frame);

/** The commands that a write is usually chained to, and that hardly fail without failing the whole call. */
const dependable = new Set(['cd', 'mkdir', 'cat', 'echo', 'printf', 'touch', 'chmod', 'set']);
const isDependable = (node: SyntaxNode) => node.type === 'Command' && dependable.has(node.name?.value ?? 'set');

function concatenate(outputs: Array<Stream | undefined>): Stream | undefined {
  if (outputs.length === 1) return outputs[0];
  const known = outputs.filter(output => output !== undefined && output.text !== '');
  if (known.length <= 1) return known[0] ?? outputs[0];
  if (known.every(output => output!.items)) return {items: known.flatMap(output => output!.items!)};
  const texts = known.flatMap(output => output!.text ?? []);
  const from = known.findLast(output => output!.from)?.from;
  return texts.length > 0 ? {text: texts.join(''), exact: known.every(output => output!.exact), from} : {from};
}

function assignedValues({value}: Assignment, frame: ShellFrame) {
  return value.type === 'Word' ? expandWord(value, frame) : value.elements.flatMap(word => expandFields(word, frame));
}

function addFields(argv: string[], word: Word, frame: ShellFrame) {
  const text = plainText(word);
  if (text === undefined) for (const field of expandFields(word, frame)) argv.push(field);
  else argv.push(text);
}

function simpleCommand(node: Command, outer: ShellFrame) {
  const {tracer} = outer;
  const frame = inCommand(outer, outer.source.slice(node.pos, node.end));
  frame.words = node.args;
  const {guesses} = tracer;
  const argv: string[] = [];
  if (node.name) addFields(argv, node.name, frame);
  for (const word of node.args) {
    if (word.type === 'Word') {
      addFields(argv, word, frame);
    } else {
      assign(word.name, assignedValues(word, frame), frame, word.append);
      argv.push(word.name);
    }
  }

  for (const word of node.prefix) {
    if (word.type !== 'Assignment') continue;
    const values = assignedValues(word, frame);
    if (node.name) {
      frame.environment = [...frame.environment ?? [], `${word.name}=${values.join(' ')}`];
    } else {
      const text = word.value.type === 'Word' && !word.append && !word.index ? provedText(word.value, frame) : undefined;
      assign(word.name, values, frame, word.append);
      if (text !== undefined) prove(word.name, [text], frame);
    }
  }

  const {redirects} = node;
  if (redirects.length > 0) frame.input = redirectInput(redirects, frame);
  const exact = guesses === tracer.guesses;
  let output = argv.length > 0 ? tracer.command(argv, frame) ?? {from: frame.part.text} : frame.input ?? noOutput;
  if (output.exact && !exact) output = {...output, exact: false};
  return redirects.length > 0 ? redirectOutput(redirects, output, frame) : output;
}

/** After branches, a variable may hold the value from any of them. */
function branches(bodies: Array<SyntaxNode | undefined>, frame: ShellFrame) {
  const {variables} = frame.shell;
  const before = new Map(variables);
  const possible = new Map<string, string[]>();
  const outputs = bodies.map(body => {
    spend(frame.tracer, variables.size / 16);
    for (const [name, values] of before) variables.set(name, values);
    const output = body && walk(body, undecided(frame));
    for (const [name, values] of variables) {
      const earlier = possible.get(name);
      possible.set(name, earlier && earlier !== values ? [...new Set([...earlier, ...values])] : values);
    }

    return output;
  });
  for (const [name, values] of possible) variables.set(name, values);
  return inexact(concatenate(outputs));
}

/** Follows the first body whose test succeeds, and before it every one whose test is undecided. */
function choose(bodies: Array<SyntaxNode | undefined>, truths: Truth[], frame: ShellFrame) {
  const last = truths.indexOf(true);
  const possible = bodies.filter((_, at) => truths[at] !== false && (last === -1 || at <= last));
  if (last === -1 || possible.length > 1) return branches(possible, frame);
  return possible[0] && inexact(walk(possible[0], mayNotRun(frame)));
}

const inexact = (output: Stream | undefined) => output && {...output, exact: false, file: undefined};

/** A later round sees what an earlier one has assigned, by itself or in a function. */
function forgetAssignedIn(node: SyntaxNode, frame: ShellFrame) {
  if (frame.shell.proved.size === 0) return;
  for (const {body, source} of [{body: node, source: frame.source}, ...frame.shell.functions.values()]) {
    forgetNamedIn(source.slice(body.pos, body.end), frame);
  }
}

/** Follows a loop over the arguments round by round, and any other for one round that stands for all. */
function whileLoop(node: Extract<SyntaxNode, {type: 'While'}>, frame: ShellFrame) {
  const {shell} = frame;
  for (let args; node.kind === 'while' && args !== shell.proved.get('@')?.length && !shell.ended;) {
    args = shell.proved.get('@')?.length;
    const truth = /\$\{?[#1]/.test(frame.source.slice(node.clause.pos, node.clause.end)) ? truthOf(node.clause, frame) : undefined;
    if (truth === undefined) break;
    walk(node.clause, undecided(frame));
    if (!truth) return undefined;
    walk(node.body, mayNotRun(frame));
  }

  forgetAssignedIn(node, frame);
  walk(node.clause, undecided(frame));
  return loop(undefined, [''], node.body, undecided(frame));
}

/** Runs the body once for each value of the loop's variable. */
function loop(name: string | undefined, values: string[], body: SyntaxNode, frame: ShellFrame) {
  return inexact(concatenate(firstRounds(values, frame).map(value => {
    if (name) {
      frame.shell.variables.set(name, [value]);
      prove(name, [value], frame);
    }

    return walk(body, mayNotRun(frame));
  })));
}

export function runTraps({shell}: ShellFrame) {
  shell.ended = false;
  if (shell.traps.length === 0) return;
  shell.proved.clear();
  for (const {text, frame} of shell.traps.splice(0)) frame.tracer.text(text, frameWith(undecided(frame), {shell}));
}

function inSubshell(node: SyntaxNode, outer: ShellFrame) {
  const frame = subshell(outer);
  const output = walk(node, frame);
  runTraps(frame);
  return output;
}

function andOr({commands, operators}: Extract<SyntaxNode, {type: 'AndOr'}>, frame: ShellFrame) {
  const current = frameWith(frame);
  let truth: Truth = true;
  return concatenate(commands.map((command, index) => {
    const operator = operators[index - 1];
    if (truth === (operator === '||')) return noOutput;
    const own = truthOf(command, frame);
    current.conditional = truth === undefined || frame.conditional;
    const output = walk(command, current);
    truth = joinedBy(truth, operator, own);
    if (operators[index] === '||' || !isDependable(command)) current.certain = false;
    return output;
  }));
}

function pipeline(node: Extract<SyntaxNode, {type: 'Pipeline'}>, frame: ShellFrame) {
  const whole = inPart(frame, frame.source.slice(node.pos, node.end));
  const {directory} = frame.shell;
  // Each command has a shell of its own, so what it assigns or exits proves nothing here.
  whole.conditional = true;
  for (const command of node.commands) whole.input = walk(command, whole) ?? {};
  frame.shell.directory = directory;
  return whole.input;
}

export function walk(node: SyntaxNode, frame: ShellFrame): Stream | undefined {
  if (frame.shell.ended) return undefined;
  spend(frame.tracer, 0.25);
  switch (node.type) {
    case 'Command': return simpleCommand(node, frame);
    case 'Statement': return node.background ? inSubshell(node.command, mayNotRun(frame)) : walk(node.command, frame);
    case 'Script': {
      const [error] = ('errors' in node && node.errors) || [];
      if (error) frame.tracer.problem ??= `it is not valid shell syntax (${error.message})`;
      const inner = node.source === undefined ? frame : frameWith(frame, {source: node.source});
      return concatenate(node.commands.map(statement => walk(statement, inner)));
    }

    case 'CompoundList': return concatenate(node.commands.map(statement => walk(statement, frame)));
    case 'AndOr': return andOr(node, frame);
    case 'Pipeline': return node.commands.length === 1 ? walk(node.commands[0]!, frame) : pipeline(node, frame);
    case 'Redirected': {
      const inner = inPart(frame, frame.source.slice(node.pos, node.end));
      inner.directory = frame.shell.directory;
      inner.input = redirectInput(node.redirects, inner);
      return redirectOutput(node.redirects, walk(node.command, inner) ?? {}, inner);
    }

    case 'Subshell': return inSubshell(node.body, frame);
    case 'BraceGroup': return walk(node.body, frame);
    case 'Coproc': return walk(node.body, undecided(frame));
    case 'If': {
      const tests = [node, ...node.elif];
      const truths = tests.map(({clause}) => {
        walk(clause, undecided(frame));
        return truthOf(clause, frame);
      });
      return choose([...tests.map(({then}) => then), node.else], [...truths, true], frame);
    }

    case 'Case':
      expandWord(node.word, frame);
      return choose(node.items.map(({body}) => body), fittingItems(node, frame), frame);
    case 'For': case 'Select': {
      const values = node.wordlist?.flatMap(word => expandFields(word, frame)) ?? frame.shell.variables.get('@') ?? ['$@'];
      const proved = node.type === 'For' && node.wordlist && !frame.tracer.sawFragments ? provedFields(node.wordlist, frame) : undefined;
      if (proved && proved.length <= limits.values) return loop(node.name.value, proved, node.body, frame);
      forgetAssignedIn(node, frame);
      return loop(node.name.value, values, node.body, undecided(frame));
    }

    case 'While': return whileLoop(node, frame);
    case 'ArithmeticFor':
      forgetAssignedIn(node, frame);
      return loop(undefined, [''], node.body, undecided(frame));
    case 'Function':
      frame.shell.functions.set(node.name.value, {body: node.body, source: frame.source});
      return undefined;
    default:
      if (node.type !== 'TestCommand') forgetNamedIn(frame.source.slice(node.pos, node.end), frame);
      runSubstitutions(node, frame);
      return undefined;
  }
}

/** The parser takes quadratic time over unclosed substitutions, so it is shown only so many. */
function endOfAllowance(source: string) {
  if (source.length < limits.substitutions) return undefined;
  let count = 0;
  for (const {index} of source.matchAll(/[$<>]\(/g)) if (++count > limits.substitutions) return index;
  return undefined;
}

/** Many commands run the same few scripts. */
const parseScript = oncePerKey((source: string) => parse(source), 8);

export function walkText(text: string, frame: ShellFrame) {
  spendOnText(frame.tracer, text);
  const end = endOfAllowance(text);
  if (end !== undefined) frame.tracer.problem ??= 'it holds too many substitutions';
  const source = text.slice(0, end).replaceAll('\r\n', '\n');
  const inner = deeper(frame);
  inner.source = source;
  inner.environment = undefined;
  return walk(text === frame.script?.text ? parseScript(source) : parse(source), inner);
}
