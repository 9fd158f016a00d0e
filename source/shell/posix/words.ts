// Word expansion, from the same text only: never from this machine's environment or disk.
import {workingFolder} from '../../util/paths.ts';
import {deeper, LimitError, limits, spend, subshell, type ShellFrame, type Stream} from '../frame.ts';
import {forgetNamedIn} from './conditions.ts';
import {
  forEachChild, type HereDoc, type ParameterExpansionPart, type ParsedScript, type SyntaxNode, type Word, type WordPart,
} from './syntax.ts';

/** Marks values as stand-ins, so that the text which holds them is not taken for exact. */
function guess(frame: ShellFrame, ...values: string[]) {
  frame.tracer.guesses++;
  return values;
}

function variable(name: string, frame: ShellFrame) {
  const {variables, directory} = frame.shell;
  const position = /^[1-9]$/.test(name) ? Number(name) : undefined;
  const values = position ? variables.get('@')?.slice(position - 1, position) : variables.get(name === '*' ? '@' : name);
  // A value may itself hold stand-ins, or be one of several.
  if (values?.length) return values.length > 1 || /[$*~]/.test(values[0]!) ? guess(frame, ...values) : values;
  // The agent's own shell has no arguments, so a `$1` that was meant for an inner shell comes out empty.
  if (position && variables.has('#') && !variables.has('@')) return [''];
  if (name === 'HOME') return guess(frame, '~');
  if (name === 'PWD') return guess(frame, workingFolder(directory));
  return name === '@' ? values : undefined;
}

function parameter(part: ParameterExpansionPart, frame: ShellFrame) {
  const {operation, prefix, index} = part;
  const values = prefix ? undefined : variable(part.parameter, frame);
  if (operation?.type === 'Default' && !operation.operator.endsWith('+')) {
    if (operation.operator.endsWith('=')) frame.shell.proved.delete(part.parameter);
    if (values) return values;
    return operation.operator.endsWith('?') ? guess(frame, `$${part.parameter}`) : guess(frame, ...expandWord(operation.operand, frame));
  }

  if (values && !operation) return index && /^\d+$/.test(index.value) ? values.slice(Number(index.value), Number(index.value) + 1) : values;
  if (values && operation?.type === 'Remove' && operation.operand.value === '/') return values;
  if (operation) runSubstitutions(part, frame);
  return guess(frame, operation || prefix || index || !/^\w+$/.test(part.parameter) ? part.text : `$${part.parameter}`);
}

/** The parser reads a substitution's text again when its script is asked for, so that is paid for first. */
function runSubstitution(part: {text: string; script: ParsedScript | undefined}, frame: ShellFrame) {
  spend(frame.tracer, part.text.length / 10);
  const inner = deeper(subshell(frame), {input: undefined});
  return part.script && frame.tracer.node(part.script, inner);
}

/** Runs the substitutions inside a node whose own value is of no interest. */
export function runSubstitutions(node: SyntaxNode, frame: ShellFrame) {
  forEachChild(node, child => {
    if ('script' in child) runSubstitution(child, frame);
    else runSubstitutions(child, frame);
  });
}

export const linesOf = (stream: Stream | undefined) => stream?.items ?? stream?.text?.split(/[\n\0]/).filter(Boolean);

function substitution(part: Extract<WordPart, {type: 'CommandExpansion' | 'ProcessSubstitution'}>, frame: ShellFrame) {
  const output = runSubstitution(part, frame);
  if (part.type === 'ProcessSubstitution') {
    frame.tracer.written.set(`/dev/fd/${part.pos}`, output ?? {});
    return guess(frame, `/dev/fd/${part.pos}`);
  }

  const text = output?.text ?? frame.tracer.written.get(output?.file ?? '')?.text;
  if (text === undefined) return guess(frame, ...output?.items ?? [part.text.startsWith('`') ? `$(${part.text.slice(1, -1)})` : part.text]);
  return output?.exact ? [text.trimEnd()] : guess(frame, text.trimEnd());
}

function partValues(part: WordPart, frame: ShellFrame): string[] {
  switch (part.type) {
    case 'DoubleQuoted': case 'LocaleString': return joinParts(part.parts, frame, true);
    case 'SimpleExpansion': return variable(part.text.slice(1), frame) ?? guess(frame, part.text);
    case 'ParameterExpansion': return parameter(part, frame);
    case 'CommandExpansion': case 'ProcessSubstitution': return substitution(part, frame);
    case 'Literal': case 'SingleQuoted': case 'AnsiCQuoted': return [part.value];
    case 'BraceExpansion':
      // Only a plain `{a,b}` is expanded.
      return /^\{[^{}$]*,[^{}$]*\}$/.test(part.text) ? part.text.slice(1, -1).replace(/["']/g, '').split(',') : guess(frame, part.text);
    default:
      forgetNamedIn(part.text, frame);
      runSubstitutions(part, frame);
      return guess(frame, part.text);
  }
}

/** What `ls logs` prints stands as `logs/*`, but its names are bare: `logs/$name` has the folder once. */
const joined = (word: string, value: string) => word + (value.endsWith('/*') && `/${word}`.endsWith(`/${value.slice(0, -1)}`) ? '*' : value);

/** Several values multiply a word, as braces do, unless it is prose or code: there they stand side by side. */
function joinParts(parts: readonly WordPart[], frame: ShellFrame, quoted: boolean) {
  const prose = quoted && parts.some(part => part.type === 'Literal' && /\s/.test(part.value));
  let words = [''];
  for (const part of parts) {
    const values = partValues(part, frame);
    if (values.length === 1 || prose) words = words.map(word => joined(word, values.join(' ')));
    else words = words.flatMap(word => values.map(value => joined(word, value)));
    if (words.length > limits.values * 16 || (words[0]?.length ?? 0) > limits.valueLength) throw new LimitError('a word expands too far');
    if (part.type !== 'Literal') spend(frame.tracer, words.length * (1 + (words[0]?.length ?? 0) / 100) / 20);
  }

  return words;
}

/** Most words have no mark of the shell, or only quotes around them. Asked for their parts, the parser would read them again. */
export function plainText({text}: Word) {
  if (/^[\w./:=,+@%-]+$/.test(text)) return text;
  return /^(?:'[^']*'|"[^"$`\\]*")$/.test(text) ? text.slice(1, -1) : undefined;
}

/** As in an assignment: with no splitting at spaces. */
export function expandWord(word: Word, frame: ShellFrame) {
  const text = plainText(word);
  if (text !== undefined) return [text];
  return word.parts ? joinParts(word.parts, frame, false) : [word.value];
}

const expansions = new Set(['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion']);

/** As in a command's arguments: an unquoted expansion splits at spaces, unless it is still a stand-in. */
export function expandFields(word: Word, frame: ShellFrame) {
  const values = expandWord(word, frame);
  const splits = word.parts?.some(({type}) => expansions.has(type)) && !/["'\\]/.test(word.text.replace(/\$\(.*\)/s, ''));
  return splits ? values.flatMap(value => (/\$[({]/.test(value) ? value : value.split(/\s+/).filter(Boolean))) : values;
}

export function expandHereDocument({body, delimiter, operator}: HereDoc, frame: ShellFrame) {
  let {text} = body;
  if (body.parts) text = body.parts.map(part => partValues(part, frame).join(' ')).join('');
  else if (!delimiter?.quoted) text = text.replace(/\\([$`\\])|\\\n/g, '$1');
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}
