// Follows PowerShell's statements: pipelines, assignments, branches, loops, functions and scripts.
import {changeFile} from '../actions/file-effects.ts';
import {deeper, firstRounds, frameWith, inCommand, spend, undecided, type ShellFrame, type Stream} from '../frame.ts';
import {argumentsIn, bindParameters, runCommand} from './commands.ts';
import {add, expression} from './expressions.ts';
import {parseScript, wordsOf, type Node} from './syntax.ts';
import {
  bounded, captured, evaluate, exactText, fromStream, guess, guessed, innerScope, literal, lookUp, newScope, pathsOf, setVariable, standIn,
  toStream, truthOf, variable, variableName, type Argument, type Frame, type Value,
} from './values.ts';

export {loadGrammar} from './syntax.ts';

/** What may not have been printed, or not only once, tells nothing of a file's lines. */
const unsure = (value: Value) => guessed(value).map(item => (item.stream ? {...item, stream: {...item.stream, exact: false, pieces: undefined}} : item));

const statements = (nodes: Node[], frame: Frame) => nodes.flatMap(node => walk(node, frame));

/** Output that is not known, such as a program's errors, which no variable or redirection catches. */
const noise = (value: Value): Value =>
  (value.some(({kind, stream}) => kind === 'host' || (stream && !stream.exact && !stream.pieces)) ? [{text: '', kind: 'host', stream: {}}] : []);

function redirect(value: Value, nodes: Node[], frame: Frame) {
  let left = value;
  for (const {children: [operator, target]} of nodes.filter(({type}) => type === 'redirection')) {
    if (!target) continue;
    const isOutput = /^[1*]?>/.test(operator!.text);
    for (const path of pathsOf(evaluate(wordsOf(target)[0]?.elements[0], frame))) {
      const effect = operator!.text.endsWith('>>') ? 'append' : 'write';
      if (!/^nul$/i.test(path)) changeFile(effect, path, frame, isOutput ? toStream(captured(left)) : {});
    }

    if (isOutput) left = noise(left);
  }

  return left;
}

function pipeline(node: Node, outer: Frame) {
  const stages = node.type === 'command' ? [node] : node.children;
  // What is piped into a command is part of what it does, so a match names the whole pipeline.
  const frame = inCommand(outer, node.text);
  let value: Value | undefined;
  for (const stage of stages) {
    if (stage.type === 'redirection') value = redirect(value ?? [], [stage], frame);
    else if (stage.type === 'command') value = redirect(runCommand(stage, value && captured(value), frame), stage.children, frame);
    else value = walk(stage, frame);
  }

  return value ?? [];
}

function assign(target: Node, value: Value, frame: Frame) {
  const [owner, member] = target.children;
  if (target.type === 'variable') setVariable(target.text, value, frame);
  else if (target.type === 'cast_expression' || target.type === 'expression_with_unary_operator') assign(target.children.at(-1)!, value, frame);
  else if (target.type === 'array_literal_expression') {
    for (const [at, each] of target.children.entries()) assign(each, value.length > 1 ? value.slice(at, at + 1) : guessed(value), frame);
  } else if (owner?.type === 'variable' && member) {
    const key = (member.type === 'simple_name' ? member.text : evaluate(member, frame)[0]?.text ?? '').toLowerCase();
    const withKey = (table: Iterable<[string, Value]> = []) => new Map([...table, [key, frame.certain ? value : guessed(value)]]);
    // An object that is changed is no longer the text or the file that it stood for.
    setVariable(owner.text, variable(owner.text, frame).map(({text, kind, table}) => ({text, kind, table: withKey(table), isGuess: true})), frame);
  }
}

function assignment({children: [target, operator, source]}: Node, frame: Frame) {
  const output = source ? walk(source, frame) : [];
  const value = captured(output);
  const earlier = operator?.text === '=' ? undefined : evaluate(target, frame);
  // `+=` adds to a list far more often than to a path.
  const isText = earlier?.length === 1 && /^[\s\\/]/.test(value[0]?.text ?? '');
  assign(target!, earlier ? guessed(isText ? add(earlier, value, frame) : bounded([...earlier, ...value], frame)) : value, frame);
  return noise(output);
}

/** After branches, a variable may hold the value from any of them. */
function branches(bodies: Array<Node | undefined>, frame: Frame) {
  const {variables} = frame.scope;
  const before = new Map(variables);
  const possible = new Map<string, Value>();
  const output = bodies.flatMap(body => {
    spend(frame.tracer, variables.size / 16);
    variables.clear();
    for (const [name, value] of before) variables.set(name, value);
    const own = body ? walk(body, undecided(frame)) : [];
    for (const [name, value] of variables) {
      const earlier = possible.get(name);
      possible.set(name, earlier && earlier !== value ? guessed([...new Map([...earlier, ...value].map(item => [item.text, item])).values()]) : value);
    }

    return own;
  });
  for (const [name, value] of possible) variables.set(name, value);
  return unsure(output);
}

/** Follows the first body whose test succeeds, and before it every one whose test is undecided. */
function choose({children: [test, body, ...clauses]}: Node, frame: Frame) {
  const possible: Array<Node | undefined> = [];
  for (const pair of [[test, body], ...clauses.map(({children}) => children), []]) {
    const truth = pair.length === 2 ? truthOf(evaluate(pair[0], frame)) : true;
    if (truth !== false) possible.push(pair.at(-1));
    if (truth) break;
  }

  return possible.length > 1 ? branches(possible, frame) : possible[0] ? walk(possible[0], frame) : [];
}

function switchOn({children}: Node, frame: Frame) {
  const value = evaluate(children.find(({type}) => type === 'switch_condition')?.children[0], frame);
  const wanted = children.some(({type}) => type === 'switch_parameters') ? undefined : exactText(value)?.toLowerCase();
  const clauses = children.filter(({type}) => type === 'switch_clause');
  const labelOf = ({children: [label]}: Node) => /^(["']?)([\w-]+)\1$/.exec(label!.text)?.[2]!.toLowerCase();
  const isListed = clauses.some(clause => labelOf(clause) === wanted);
  const mayFit = (label: string | undefined) => wanted === undefined || label === undefined || label === (isListed ? wanted : 'default');
  frame.scope.variables.set('_', guessed(value));
  return branches([...clauses.filter(clause => mayFit(labelOf(clause))).map(clause => clause.children.at(-1)), undefined], frame);
}

/** Runs a body once for each item. One round may stand for many, and a later round sees what an earlier one has assigned. */
function loop(name: string, items: Value, body: Node, frame: Frame) {
  const rounds = firstRounds(items, frame);
  for (const [, assigned] of body.text.matchAll(/(\$[\w:]+) ?(?:[-+]?=|\+\+|--)/g)) {
    const value = lookUp(variableName(assigned!), frame);
    if (value) setVariable(assigned!, guessed(value), frame);
  }

  const {variables} = frame.scope;
  const outer = variables.get('_');
  const output = rounds.flatMap(item => {
    setVariable(name, [item.stream ? {text: item.text, isGuess: true} : item], frame);
    return statements(body.children, deeper(undecided(frame)));
  });
  if (outer) variables.set('_', outer);
  return bounded(unsure(output), frame);
}

/** Runs a script, a function or a block. With the dot operator it shares its caller's variables. */
function runBody(body: Node, args: Argument[], input: Value | undefined, outer: Frame, isDotted = false) {
  const frame = deeper(outer, {scope: isDotted ? outer.scope : innerScope(outer), conditional: isDotted});
  // Taken away for the call, since recursion would show nothing new.
  if (body.type === 'function_statement') frame.scope.functions.set(body.children[0]!.text.toLowerCase(), {...body, children: body.children.slice(0, 1)});
  if (input) for (const name of ['input', '_']) frame.scope.variables.set(name, input);
  bindParameters(body.children.find(({type}) => type === 'param_block' || type === 'function_parameter_declaration'), args, input, frame);
  return statements(body.children, frame);
}

function leave({text, children: [value]}: Node, frame: Frame) {
  const output = value ? walk(value, frame) : [];
  frame.shell.stopped = true;
  // Outside a script or a function, what follows may be typed into the shell around this one.
  frame.scope.isOver = !frame.conditional && frame.scope.parent !== undefined && /^(?:return|exit|throw)/i.test(text) && !frame.tracer.sawFragments;
  return /^return/i.test(text) ? output : [];
}

function walk(node: Node, frame: Frame): Value {
  if (frame.scope.isOver) return [];
  spend(frame.tracer, 0.25);
  const {children} = node;
  switch (node.type) {
    case 'command': case 'pipeline_chain': return pipeline(node, frame);
    case 'pipeline': case 'assignment_value':
      return children.flatMap((child, at) => (at === 0 ? walk(child, frame) : unsure(walk(child, undecided(frame)))));
    case 'assignment_expression': return assignment(node, frame);
    case 'parenthesized_expression': {
      const output = statements(children, frame);
      return children[0]?.type === 'assignment_expression' ? standIn(node.text) : output;
    }

    case 'if_statement': return choose(node, frame);
    case 'switch_statement': return switchOn(node, frame);
    case 'foreach_statement': return children.length < 3 ? [] : loop(children.at(-3)!.text, evaluate(children.at(-2), frame), children.at(-1)!, frame);
    case 'for_statement': case 'while_statement': case 'do_statement': {
      const heads = children.filter(({type}) => type !== 'statement_block');
      for (const head of heads) walk(head, undecided(frame));
      return loop('$null', literal(''), {...node, children: children.filter(child => !heads.includes(child))}, frame);
    }

    case 'try_statement': return statements(children, frameWith(frame, {conditional: true}));
    case 'catch_clause': case 'trap_statement': return branches([children.at(-1), undefined], frame);
    case 'function_statement':
      frame.scope.functions.set(children[0]!.text.toLowerCase().replace(/^(?:global|script):/, ''), node);
      return [];
    case 'flow_control_statement': return leave(node, frame);
    case 'post_increment_expression': case 'post_decrement_expression': case 'pre_increment_expression': case 'pre_decrement_expression':
      assign(children[0]!, guess('$number'), frame);
      return [];
    case 'class_statement':
      // Its methods are taken to be called.
      for (const method of children) if (method.type === 'class_method_definition') runBody(method, [], undefined, undecided(frame));
      return [];
    case 'param_block': case 'function_parameter_declaration': case 'enum_statement': case 'using_directive_list': case 'attribute': return [];
    case 'unknown': return statements(children, frame).length > 0 ? standIn(node.text) : [];
    default: return expression(node, frame) ?? statements(children, frame);
  }
}

/** Runs text as a new PowerShell would. */
export function runPowerShell(text: string, outer: ShellFrame, args: string[] = []): Stream {
  const scope = newScope({walk, loop, runBody});
  const frame = frameWith(outer, {source: text, words: undefined, environment: undefined, input: undefined, scope}) as Frame;
  const input = outer.input && fromStream(outer.input);
  const root = parseScript(text, frame);
  try {
    return toStream(runBody(root, argumentsIn(args), input, frame, frame.script === undefined));
  } catch (error) {
    // Where the parser met an error, any node may lack a child. The text is already listed as not analysed.
    if (error instanceof TypeError && frame.tracer.problem) return {};
    throw error;
  }
}
