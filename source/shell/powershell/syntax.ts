// PowerShell text to a plain tree, by tree-sitter. The grammar gives the structure; every word is taken from the text itself.
import {setFlagsFromString} from 'node:v8';
import {Language, Parser, type TreeCursor} from 'web-tree-sitter';
import {grammar, runtime} from '#generated/powershell-wasm';
import {lastUsed} from '../../util/last-used.ts';
import {oncePerKey} from '../../util/once.ts';
import {unparsed} from '../dialects.ts';
import {LimitError, spendOnText, type ShellFrame} from '../frame.ts';

export type Node = {type: string; text: string; start: number; end: number; children: Node[]};

/** One argument. `parameter` is its `-Name`, and `elements` are its value: several if commas join them. */
export type Word = {text: string; parameter?: string; elements: Node[]};

let parser: Parser;

export async function loadGrammar() {
  // V8 would take seconds to optimise the grammar's one huge function, and Node waits for that whenever it has nothing else to do.
  // The flags hold only while it loads, so all of it is compiled then.
  const flags = ['wasm-lazy-compilation', 'wasm-dynamic-tiering', 'wasm-tier-up'];
  const tiering = (prefix: string) => 'bun' in process.versions || setFlagsFromString(flags.map(flag => prefix + flag).join(' '));
  await Parser.init({wasmBinary: Buffer.from(runtime, 'base64')});
  tiering('--no-');
  parser = new Parser().setLanguage(await Language.load(Buffer.from(grammar, 'base64')));
  tiering('--');
}

const quoted = /@(['"])[^\S\n]*\n[^]*?\n\1@|<#[^]*?#>|(?<![^\s;({|])#.*|'[^']*'|"(?:[^"`]|`[^])*"|(?<![\w.\\/=])`[^]|`[\r\n]/;
const operator = /(?:[ci]?(?:eq|ne|[gl][et]|(?:not)?(?:like|match|contains|in)|replace|split)|join|f|and|or|not)['"]/;

/** What PowerShell accepts and the grammar does not, each with a text of the same length that the grammar reads the same way. */
const repairs: Array<[RegExp, (found: string) => string]> = [
  // The options of other programs: `--`, `--format="a b"`, `-Dx.y=1`, and a lone `-` for standard input.
  [/(?<=\s)--(?![%$(])/, () => 'aa'],
  [new RegExp(String.raw`(?<=\s)-(?!${operator.source})(?=[a-z][\w-]{0,80}[=.'"[])`), () => 'a'],
  [/(?<=\s)-(?= ?(?:$|[\r\n|;)}>])| -?[a-z])/, () => 'a'],
  // `stash@{0}` and `HEAD^{tree}`.
  [/(?<=\w)[@^]\{[\w.-]{0,40}\}/, found => 'a'.repeat(found.length)],
  [/(?<=\s)[*1]>(?!&)/, () => '2>'],
  [/(?<=(?<![\w.\\/-])\d{1,9})\.\.(?=[\d$(])/, () => ' +'],
  // Within a bare word: an escaped character, a `$` at its end, and one variable right after another.
  [/`./, () => 'aa'],
  [/(?<=\w)\$(?=$|[\s;|)])/, () => 'a'],
  [/(?<=\$[\w:]{1,60})\$(?=\w)/, () => '/'],
  // In arguments, one call after another, as in `$line.ToString().Trim()`. The first is read as a property.
  [/(?<=\$[\w.]{1,60})\(\)(?=\.\w)/, () => 'aa'],
  // A bare word in a list, after a table or brackets.
  [/(?<=[})]),(?= ?[a-z*])/, () => ' '],
  // A job in the background.
  [/(?<=[^\s&] )&(?= *(?:$|[\r\n;]))/, () => ' '],
  // A body that starts on the line of its parameters.
  [/(?<=\{\s{0,20}(?:\[.{0,80}\] ?)?param ?\((?:[^()]|\([^()]{0,200}\)){0,400}\)) (?=[^\s;}])/, () => ';'],
  // The next clause on a line of its own, which is lost where the statement is assigned.
  [/(?<=\})\s{1,200}(?=(?:else|elseif|catch|finally)\s{0,200}[({[])/, found => ' '.repeat(found.length)],
  // The clauses of a `switch` on one line.
  [/(?<=\}) (?=(?:default|\d+|'[^'\n]{0,80}'|"[^"\n]{0,80}") ?\{)/, () => ';'],
];
// None starts with a letter, which spares trying them all at most places.
const repairable = new RegExp(`(?![a-z])(?:${[quoted.source, ...repairs.map(([{source}]) => `(${source})`)].join('|')})`, 'gi');

/** PowerShell takes typographic quotes and dashes for plain ones. */
export const plainMarks = (text: string) => text.replace(/[–-―‘-„]/g, mark => (mark < '‘' ? '-' : mark < '“' ? '\'' : '"'));

const repaired = (text: string) => plainMarks(text).replace(repairable, (found: string, _, ...groups: unknown[]) =>
  repairs.find((__, at) => groups[at] !== undefined)?.[1](found) ?? found);

/** Nodes that only hold others, whose children go to their parent. */
const wrappers = new Set(`
  unary_expression string_literal integer_literal argument_expression argument_expression_list left_assignment_expression while_condition
  command_name_expr command_elements member_name key_expression redirections hash_literal_body statement_list script_block script_block_body
  named_block_list elseif_clauses catch_clauses switch_body switch_clauses parameter_list concatenated_command_argument bareword_argument_list
`.trim().split(/\s+/));
const wrappersOfOne = /^(?:pipeline|pipeline_chain|assignment_value|invocation_expression)$/;
const blanks = /^(?:comment|command_argument_sep|empty_statement)$/;

/** What the grammar takes for one token and PowerShell does not: `--% rest`, `stash@{0}`, `-Dx.y` and the `>file` of `"text">file`. */
function recut(node: Node): Node[] {
  const [head] = /^--%\s*(?=\S)|^\w[^{]*[@^](?=\{)|^-[a-z][^.'"]*(?=\.)|^[\d*]?>>?(?=[^>])/i.exec(node.text) ?? [];
  if (!head) return [node];
  const first = {...node, text: head.trimEnd(), end: node.start + head.trimEnd().length};
  const second = {...node, type: 'rest', text: node.text.slice(head.length), start: node.start + head.length};
  return head.endsWith('>') ? [{...node, type: 'redirection', children: [first, {...second, children: [second]}]}] : [first, second];
}

/** By the grammar's number for a type. Every question to the cursor is a call into WebAssembly, so it is asked only for that number. */
const kindOf = oncePerKey((id: number) => {
  const type = (parser.language!.types[id] || 'ERROR').replace('_argument_expression', '_expression');
  const isNamed = type === 'ERROR' || parser.language!.nodeTypeIsNamed(id);
  return {type, isSkipped: !isNamed || blanks.test(type), isWrapper: wrappers.has(type), isWrapperOfOne: wrappersOfOne.test(type)};
});

function addNodes(nodes: Node[], cursor: TreeCursor, source: string) {
  const {type, isSkipped, isWrapper, isWrapperOfOne} = kindOf(cursor.nodeTypeId);
  if (isSkipped) return;
  const children = isWrapper ? nodes : [];
  if (cursor.gotoFirstChild()) {
    do addNodes(children, cursor, source); while (cursor.gotoNextSibling());
    cursor.gotoParent();
  }

  if (isWrapper) return;
  if (isWrapperOfOne && children.length === 1) return void nodes.push(children[0]!);
  const end = cursor.endIndex;
  const rest = source.slice(cursor.startIndex, end).trimStart();
  const text = rest.trimEnd();
  const start = end - rest.length;
  const node = {type, text, start, end: start + text.length, children};
  if (type === 'generic_token' || type === 'stop_parsing') nodes.push(...recut(node));
  else nodes.push(node);
}

/** Recovering from errors takes the parser more than linear time. It reports its progress every hundred steps. */
const reportsAllowed = (text: string) => 200 + Math.min(text.length, 100_000) / 4;

export function parse(text: string) {
  let reports = reportsAllowed(text);
  const tree = parser.parse(repaired(text), null, {progressCallback: () => --reports < 0});
  if (!tree) {
    parser.reset();
    throw new LimitError('it is too long or too tangled to be parsed as PowerShell');
  }

  const cursor = tree.walk();
  try {
    const nodes: Node[] = [];
    addNodes(nodes, cursor, text);
    return {root: nodes[0]!, hasError: tree.rootNode.hasError};
  } finally {
    cursor.delete();
    tree.delete();
  }
}

export const between = (parent: Node, start: number, end: number) => parent.text.slice(start - parent.start, end - parent.start);

/** The outermost `$(…)` inside a text. */
export const substitutionsIn = (node: Node): Node[] => (node.type === 'sub_expression' ? [node] : node.children.flatMap(child => substitutionsIn(child)));

/** A word that starts with one of these ends with it. That is why `"a \"b\""` is two words. */
const closed = /string|^(?:parenthesized|script_block|hash_literal|array)_expression$/;
const expressions = /string|^(?:parenthesized|script_block|hash_literal|array|sub|invocation)_expression$|variable$|_access$|^argument_list$/;

function continues(element: Node[], {type}: Node) {
  const isCall = element[0]!.type === 'member_access';
  return !closed.test(element[0]!.type) && (isCall || !/^(?:rest|argument_list|script_block_expression|parenthesized_expression)$/.test(type));
}

function elementOf(atoms: Node[], command: Node): Node {
  const [first, second] = atoms as [Node, Node?];
  if (!second && expressions.test(first.type)) return first;
  const {start} = first;
  const {end} = atoms.at(-1)!;
  const text = between(command, start, end);
  if (second?.type !== 'argument_list' || first.type !== 'member_access') return {type: 'word', text, start, end, children: atoms};
  // In arguments, the grammar leaves a method's brackets, and what follows them, beside its name.
  const call = {type: 'invocation_expression', text, start, end, children: [...first.children, second]};
  return atoms.length === 2 ? call : {...call, type: 'unknown', children: [call]};
}

/** A command's name and arguments, cut as PowerShell cuts them. */
export function wordsOf(command: Node): Word[] {
  const atoms = command.children.filter(({type}) => type !== 'redirection' && type !== 'command_invocation_operator')
    .flatMap(child => (child.type === 'array_literal_expression' ? child.children : child));
  const words: Array<{start: number; end: number; parameter?: string; elements: Node[][]}> = [];
  for (const atom of atoms) {
    const word = words.at(-1);
    const gap = word ? between(command, word.end, atom.start) : ' ';
    const element = word?.elements.at(-1);
    if (word?.parameter && !element && gap.startsWith(':')) word.elements.push([atom]);
    else if (word && element && gap.trim() === ',') word.elements.push([atom]);
    else if (element && !/\s/.test(gap) && continues(element, atom)) element.push(atom);
    else if (atom.type === 'command_parameter') words.push({start: atom.start, end: atom.end, parameter: plainMarks(atom.text).slice(1), elements: []});
    else words.push({start: atom.start, end: atom.end, parameter: undefined, elements: [[atom]]});
    words.at(-1)!.end = atom.end;
  }

  return words.map(({start, end, parameter, elements}) =>
    ({text: between(command, start, end), parameter, elements: elements.map(each => elementOf(each, command))}));
}

/** Several stages read the same commands. A tree takes some 25 bytes to a character. */
const parsed = lastUsed<string, ReturnType<typeof parse>>(300_000);

export function parseScript(text: string, {tracer}: ShellFrame) {
  spendOnText(tracer, text);
  const tree = parsed.get(text) ?? parse(text);
  parsed.set(text, tree, text.length);
  if (tree.hasError) tracer.problem ??= unparsed.powershell;
  return tree.root;
}
