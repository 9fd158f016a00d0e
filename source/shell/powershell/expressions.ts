// PowerShell's expressions: strings, operators and casts.
import {frameWith, inPart, joinTruths, limits, not} from '../frame.ts';
import {callMethod, callStatic, property, slice} from './members.ts';
import {between, plainMarks, substitutionsIn, type Node} from './syntax.ts';
import {
  boolean, bounded, combine, edited, evaluate, exactText, guess, guessed, literal, standIn, textsOf, truthOf, variable, type Frame,
  type Value,
} from './values.ts';

const escapes: Record<string, string> = {'n': '\n', 'r': '\r', 't': '\t', '0': '\0', 'a': '\x07', 'b': '\b', 'e': '\x1B', 'f': '\f', 'v': '\v'};
const piece = /`[^]|\$\{[^}]+\}|\$(?:[a-z]+:(?=\w))?[\p{L}\d_]+|""|''|[^`$"']+|[^]/iuy;

/** Expands text from `start` to `end` within a node. `opening` is what it stands in: nothing for a bare word, `@` for a here-string. */
function expand(node: Node, start: number, end: number, opening: '' | '"' | '@', frame: Frame) {
  const text = node.text.slice(0, end);
  if (!/[`$"'‘-„]/.test(text.slice(start))) return literal(text.slice(start));
  const marks = opening === '@' ? text : plainMarks(text);
  const substitutions = new Map(substitutionsIn(node).map(each => [each.start - node.start, each]));
  let quote: string = opening;
  let value = literal('');
  for (let at = start; at < text.length;) {
    const inner = substitutions.get(at);
    piece.lastIndex = at;
    const found = inner?.text ?? piece.exec(marks)![0];
    const written = text.slice(at, at += found.length);
    let next = literal(written);
    if (inner) next = evaluate(inner, frame);
    else if (/^["']/.test(found) && (quote === '' || quote === found[0])) {
      next = literal(found.length === 2 && quote ? quote : '');
      if (found.length === 1) quote = quote ? '' : found;
    } else if (quote !== '\'' && found[0] === '`') next = literal(escapes[found[1]!] ?? written.slice(1));
    else if (quote !== '\'' && /^\$./s.test(found)) next = variable(written, frame);
    value = combine(value, next, frame);
  }

  return value;
}

function hereString(node: Node, frame: Frame) {
  const start = node.text.indexOf('\n') + 1;
  const end = node.text.length - (node.text.endsWith('\r\n', node.text.length - 2) ? 4 : 3);
  return node.type.startsWith('verbatim') ? literal(node.text.slice(start, end)) : expand(node, start, end, '@', frame);
}

function format(template: Value, args: Value, frame: Frame): Value {
  const fill = (text: string) => text.replace(/\{(\d+)[^{}]*\}/g, (mark, at: string) => args[Number(at)]?.text.slice(0, 4096) ?? mark);
  const isLoose = (text: string) => /\{\d+[,:]|\{\{/.test(text) || args.some(each => each.isGuess);
  return bounded(template.map(({text, isGuess}) => ({text: fill(text), isGuess: isGuess === true || isLoose(text)})), frame);
}

export function add(left: Value, right: Value, frame: Frame): Value {
  if (left.length !== 1 || left[0]!.kind || left[0]!.table) return bounded([...left, ...right], frame);
  return /^\d+$/.test(left[0]!.text) ? guess('$number') : combine(left, right, frame);
}

/** Numbers, and values of two kinds, are converted first, which is not followed. */
function areEqual(left: Value, right: Value) {
  const [a, b] = [exactText(left), exactText(right)];
  return a === undefined || b === undefined || /\d/.test(a) || left[0]!.kind !== right[0]!.kind ? undefined : a.toLowerCase() === b.toLowerCase();
}

function join(items: Value, separator: string | undefined): Value {
  const isGuess = separator === undefined || separator.length > 100 || items.some(item => item.isGuess ?? item.stream);
  return [{text: textsOf(items).join(separator?.slice(0, 100) ?? ' '), isGuess}];
}

const split = (items: Value, separator = ''): Value => (/^[\s,;]$/.test(separator)
  ? items.flatMap(({text}) => text.split(separator, limits.values).flatMap(each => guess(each)))
  : edited(items));

function binary(node: Node, frame: Frame): Value {
  const [first, last] = [node.children[0]!, node.children.at(-1)!];
  const operator = plainMarks(between(node, first.end, last.start)).trim().toLowerCase();
  const [left, right] = [evaluate(first, frame), evaluate(last, frame)];
  switch (operator) {
    // After `@(…)`, even one item is a list.
    case '+': return first.type === 'array_expression' ? bounded([...left, ...right], frame) : add(left, right, frame);
    case '-f': return format(left, right, frame);
    case '-eq': return boolean(areEqual(left, right));
    case '-ne': return boolean(not(areEqual(left, right)));
    case '-and': case '-or': return boolean(joinTruths([truthOf(left), truthOf(right)], operator === '-or' ? 'or' : 'and'));
    case '-join': return bounded(join(left, exactText(right)), frame);
    case '??': return guessed([...left, ...right]);
    case '-as': return left;
    // The pattern is evidence, and so is not run. What comes out is most like what went in.
    case '-replace': case '-ireplace': case '-creplace': return edited(left);
    case '-split': return split(left, exactText(right));
    default: return standIn(node.text);
  }
}

function unary({text, children: [operand]}: Node, frame: Frame): Value {
  const value = evaluate(operand, frame);
  if (/^(?:!|-not)/i.test(text)) return boolean(not(truthOf(value)));
  return /^[,[]/.test(text) ? value : standIn(text);
}

function cast([type, operand]: Node[], frame: Frame): Value {
  const value = evaluate(operand, frame);
  if (/^\[void\]$/i.test(type!.text)) return [];
  const kind = /directoryinfo/i.test(type!.text) ? 'folder' : /fileinfo/i.test(type!.text) ? 'file' : undefined;
  return kind ? value.map(item => ({...item, kind})) : value;
}

const nameOf = (node: Node, frame: Frame) => (node.type === 'simple_name' ? node.text : evaluate(node, frame)[0]?.text ?? '').toLowerCase();

function member({text, children: [owner, key]}: Node, frame: Frame): Value {
  // A constant, such as a method of HTTP, stands for its name.
  if (/^\[[\w.]*(?:method|mode)\]::\w+$/i.test(text)) return literal(key!.text);
  if (/^\[(?:system\.)?string\]::empty$/i.test(text)) return literal('');
  const [target, name] = [evaluate(owner, frame), nameOf(key!, frame)];
  return name.endsWith('()') ? callMethod(target, name.slice(0, -2), [], frame) ?? standIn(text) : property(target, name, text);
}

function invoke(node: Node, frame: Frame): Value {
  const [owner, method, list] = node.children as [Node, Node, Node?];
  const isOfCollection = node.type !== 'invocation_expression';
  const name = isOfCollection ? node.type.split('_')[1]! : nameOf(method, frame);
  const given = isOfCollection ? method : list;
  const target = owner.type === 'type_literal' ? undefined : evaluate(owner, frame);
  const args = (given?.type === 'argument_list' ? given.children : [given]).map(each => evaluate(each, frame));
  const inner = frameWith(inPart(frame, node.text), {directory: frame.shell.directory});
  return (target ? callMethod(target, name, args, inner) : callStatic(owner.text, name, args, inner)) ?? standIn(node.text);
}

const binaryTypes = /^(?:additive|multiplicative|format|comparison|logical|bitwise|range|null_coalesce)_/;

/** Undefined for a node that is no expression. */
export function expression(node: Node, frame: Frame): Value | undefined {
  const {type, text, children} = node;
  switch (type) {
    // After `&`, a variable may hold a block.
    case 'word': case 'command_name': case 'path_command_name':
      return /^\$[\w:]+$/.test(text) ? variable(text, frame) : expand(node, 0, text.length, '', frame);
    case 'expandable_string_literal': return expand(node, 1, text.length - 1, '"', frame);
    case 'verbatim_string_characters': return literal(text.slice(1, -1).replaceAll('\'\'', '\''));
    case 'expandable_here_string_literal': case 'verbatim_here_string_characters': return hereString(node, frame);
    case 'decimal_integer_literal': case 'hexadecimal_integer_literal': case 'real_literal': case 'type_literal': return literal(text);
    case 'variable': case 'braced_variable': return variable(text, frame);
    case 'script_block_expression': return [{text: text.slice(1, -1), block: node}];
    case 'hash_literal_expression': {
      const pairs = children.map(({children: [key, value]}) => [key ? nameOf(key, frame) : '', evaluate(value, frame)] as const);
      return [{text, table: new Map(pairs), isGuess: true}];
    }

    case 'array_literal_expression': return bounded(children.flatMap(child => evaluate(child, frame)), frame);
    case 'expression_with_unary_operator': return unary(node, frame);
    case 'cast_expression': return cast(children, frame);
    case 'member_access': return bounded(member(node, frame), frame);
    case 'element_access': return slice(evaluate(children[0], frame), evaluate(children[1], frame), children[1]?.text ?? '');
    case 'invocation_expression': case 'invocation_foreach_expression': case 'invocation_where_expression': return invoke(node, frame);
    case 'ternary_expression': return guessed(children.map(child => evaluate(child, frame)).slice(1).flat());
    default: return binaryTypes.test(type) && children.length > 1 ? binary(node, frame) : undefined;
  }
}
