// Edits to valid JSON that touch no other byte. Removing what was appended gives back the very same text.
import {parseExpressionAt, type ArrayExpression, type Literal, type Node, type ObjectExpression, type Property} from 'acorn';

export type JsonPath = Array<string | number>;

const membersOf = (node: Node) => (node.type === 'ObjectExpression' ? (node as ObjectExpression).properties : (node as ArrayExpression).elements) as Node[];

/** Of two members with one name, JSON.parse keeps the last. */
const indexOf = (node: Node, step: string | number) =>
  (typeof step === 'number' ? step : (membersOf(node) as Property[]).findLastIndex(({key}) => (key as Literal).value === step));

function nodeAt(text: string, path: JsonPath) {
  let node: Node = parseExpressionAt(text, 0, {ecmaVersion: 2020});
  for (const step of path) {
    const member = membersOf(node)[indexOf(node, step)]!;
    node = member.type === 'Property' ? (member as Property).value : member;
  }

  return node;
}

/** Adds a last member to the list at `path`, or with `name` to the object there, in the file's own layout. */
export function appended(text: string, path: JsonPath, value: unknown, name?: string) {
  const container = nodeAt(text, path);
  const isOneLine = text.includes('"') && !text.trim().includes('\n');
  const indent = isOneLine ? '' : /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const newline = (depth: number) => (isOneLine ? '' : (text.includes('\r\n') ? '\r\n' : '\n') + indent.repeat(depth));
  const json = `\n${name === undefined ? '' : `${JSON.stringify(name)}: `}${JSON.stringify(value, undefined, indent)}`;
  const member = json.replaceAll('\n', newline(path.length + 1));
  const last = membersOf(container).at(-1);
  const at = last?.end ?? container.end - 1;
  return text.slice(0, at) + (last ? `,${member}` : member + newline(path.length)) + text.slice(at);
}

export function removed(text: string, path: JsonPath) {
  const container = nodeAt(text, path.slice(0, -1));
  const members = membersOf(container);
  const index = indexOf(container, path.at(-1)!);
  const [before, {start, end}, after] = [members[index - 1], members[index]!, members[index + 1]];
  if (before) return text.slice(0, before.end) + text.slice(end);
  if (after) return text.slice(0, start) + text.slice(after.start);
  // The line break that `appended` put before an only member is the same as the one after it.
  const newline = /\r?\n/.exec(text.slice(end, container.end))?.[0];
  const lineStart = newline ? text.lastIndexOf(newline, start) : -1;
  return text.slice(0, lineStart > container.start ? lineStart : start) + text.slice(container.end - 1);
}

/** With spaces in their place, so that every position stays. */
export function withoutComments(text: string) {
  let plain = text;
  const onComment = (_isBlock: boolean, _text: string, start: number, end: number) => {
    plain = plain.slice(0, start) + text.slice(start, end).replace(/./g, ' ') + plain.slice(end);
  };

  parseExpressionAt(text, 0, {ecmaVersion: 2020, onComment});
  return plain;
}
