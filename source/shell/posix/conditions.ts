// Which branch a script takes, where its arguments and its own assignments prove that. Anything else is undecided, and all branches count.
import {joinTruths, not, spend, type ShellFrame, type Truth} from '../frame.ts';
import {wildcard} from '../programs/pattern.ts';
import type {Case, SyntaxNode, Word, WordPart} from './syntax.ts';

function provedValue(name: string, {shell: {proved}}: ShellFrame) {
  const args = proved.get('@');
  if (name === '#') return args && String(args.length);
  if (/^[1-9]$/.test(name)) return args && (args[Number(name) - 1] ?? '');
  return name === '@' ? undefined : proved.get(name)?.[0];
}

function provedPart(part: WordPart, frame: ShellFrame): string | undefined {
  switch (part.type) {
    case 'Literal': case 'SingleQuoted': return part.value;
    case 'DoubleQuoted': return provedParts(part.parts, frame);
    case 'SimpleExpansion': return provedValue(part.text.slice(1), frame);
    case 'ParameterExpansion': {
      const {operation, prefix, index} = part;
      const value = prefix || index ? undefined : provedValue(part.parameter, frame);
      if (!operation) return value;
      if (operation.type !== 'Default' || operation.operator !== ':-') return undefined;
      return value === '' ? provedText(operation.operand, frame) : value;
    }

    default: return undefined;
  }
}

function provedParts(parts: readonly WordPart[], frame: ShellFrame) {
  const texts = parts.map(part => provedPart(part, frame));
  return texts.includes(undefined) ? undefined : texts.join('');
}

/** Only a short, plain value is proved, since splitting and globbing leave that as it is. */
export function provedText({parts, value}: Word, frame: ShellFrame) {
  const text = parts ? provedParts(parts, frame) : value;
  return text !== undefined && /^[\w.,:=!@%+/\]-]{0,200}$/.test(text) ? text : undefined;
}

export function provedFields(words: readonly SyntaxNode[], frame: ShellFrame) {
  const fields = words.flatMap(word => {
    if (word.type !== 'Word') return undefined;
    if (word.text === '"$@"') return frame.shell.proved.get('@');
    const text = provedText(word, frame);
    return text === '' && !/["']/.test(word.text) ? [] : text;
  });
  return fields.includes(undefined) ? undefined : fields as string[];
}

/** The arguments of a script, if they are the last words of the command that started it and all of those are proved. */
export function provedArguments(args: string[] | undefined, frame: ShellFrame) {
  const {words, tracer} = frame;
  if (!args || !words || tracer.sawFragments) return undefined;
  const fields = provedFields(words.slice(Math.max(0, words.length - args.length)), frame);
  return fields?.join('\0') === args.join('\0') ? fields : undefined;
}

/** Notes a variable's new value, or that it is no longer known. */
export function prove(name: string, values: string[] | undefined, {shell, conditional}: ShellFrame) {
  if (values && !conditional && !shell.lostTrack) shell.proved.set(name, values);
  else shell.proved.delete(name);
}

/** Forgets the variables that a text names other than to read them. */
export function forgetNamedIn(text: string, {shell: {proved}, tracer}: ShellFrame) {
  if (proved.size === 0) return;
  spend(tracer, text.length / 1000);
  for (const [name] of text.matchAll(/(?<![\w$]|\$\{)\w+|(?<=\$\{)\w+(?=:?=)/g)) {
    if (name === 'eval' || name === 'source') proved.clear();
    proved.delete(name === 'shift' || name === 'set' ? '@' : name);
  }
}

function compare(left: string | undefined, operator: string | undefined, right: string | undefined): Truth {
  if (left === undefined || right === undefined) return undefined;
  if (operator === '=' || operator === '==' || operator === '!=') return (left === right) === (operator !== '!=');
  if (!/^\d+$/.test(left) || !/^\d+$/.test(right)) return undefined;
  const excess = Number(left) - Number(right);
  return {'-eq': excess === 0, '-ne': excess !== 0, '-gt': excess > 0, '-ge': excess >= 0, '-lt': excess < 0, '-le': excess <= 0}[operator!];
}

const testLength = (operator: string | undefined, text: string | undefined) =>
  (operator === '-z' || operator === '-n' ? compare(text, operator === '-z' ? '=' : '!=', '') : undefined);

/** `a && b` and `a || b`, in which either side may be undecided. */
export const joinedBy = (left: Truth, operator: string | undefined, right: Truth) => joinTruths([left, right], operator === '||' ? 'or' : 'and');

function commandTruth(name: Word, args: readonly SyntaxNode[], frame: ShellFrame) {
  const program = name.value === '[' ? 'test' : provedText(name, frame);
  if (program === 'true' || program === 'false') return program === 'true';
  const words = program === 'test' ? provedFields(name.value === '[' ? args.slice(0, -1) : args, frame) : undefined;
  if (words?.length === 2) return testLength(words[0], words[1]);
  return words?.length === 3 ? compare(words[0], words[1], words[2]) : undefined;
}

/** Whether a test succeeds. It runs nothing. */
export function truthOf(node: SyntaxNode, frame: ShellFrame): Truth {
  if (frame.tracer.sawFragments) return undefined;
  switch (node.type) {
    case 'CompoundList': return node.commands.length === 1 ? truthOf(node.commands[0]!, frame) : undefined;
    case 'Statement': return node.background ? undefined : truthOf(node.command, frame);
    case 'AndOr':
      return node.commands.map(each => truthOf(each, frame)).reduce((left, right, at) => joinedBy(left, node.operators[at - 1], right));
    case 'Command': return node.name && commandTruth(node.name, node.args, frame);
    case 'TestCommand': return truthOf(node.expression, frame);
    case 'TestLogical':
      return node.operands.map(each => truthOf(each, frame)).reduce((left, right) => joinedBy(left, node.operator, right));
    case 'TestNot': return node.negations.length === 1 ? not(truthOf(node.operand, frame)) : undefined;
    case 'TestUnary': return testLength(node.operator, provedText(node.operand, frame));
    case 'TestBinary': return compare(provedText(node.left, frame), node.operator, provedText(node.right, frame));
    default: return undefined;
  }
}

/** For each item of a `case`, whether its patterns fit. */
export function fittingItems({word, items}: Case, frame: ShellFrame): Truth[] {
  const fallsThrough = items.some(({terminator = ';;'}) => terminator !== ';;');
  const value = fallsThrough || frame.tracer.sawFragments ? undefined : provedText(word, frame);
  const fits = (pattern: Word) =>
    (value !== undefined && /^[\w*.=-]+$/.test(pattern.text) ? wildcard(pattern.text)(value) : compare(value, '=', provedText(pattern, frame)));
  return items.map(({pattern}) => joinTruths(pattern.map(each => fits(each)), 'or'));
}
