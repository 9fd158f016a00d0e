// What Get-ChildItem yields and Where-Object lets through, as globs.
import {baseName} from '../../util/paths.ts';
import {limits} from '../frame.ts';
import {between, type Node} from './syntax.ts';
import {evaluate, textsOf, type Frame, type Item, type Value} from './values.ts';

const isPattern = (path: string) => /[*?]/.test(baseName(path));

/** The globs for what lies in or below a path. With `-Recurse`, a wildcard in the path is looked for at every depth. */
export function globsBelow(path: string, names: string[], isRecursive: boolean) {
  const own = isPattern(path) ? baseName(path) : undefined;
  if (!own && !isRecursive && names.length === 0 && /[^/.]\.[a-z]\w{0,6}$/i.test(path)) return [path];
  const folder = own ? path.slice(0, -own.length) : `${path.replace(/\/$/, '')}/`;
  // A wildcard that stands for one folder of an earlier listing.
  if (own && own !== '*' && own !== '*.*' && names.length === 0) return [folder + (isRecursive ? `**/${own}` : own)];
  if (names.length === 0) return [folder + (isRecursive ? '**' : '*')];
  return names.map(name => folder + (isRecursive ? `**/${name}` : name));
}

/** The names that a simple expression such as `\.(tmp|log)$` or `^(bin|obj)$` fits. */
function namesMatching(expression: string) {
  const [, stem = '', choices = expression, end = ''] = /^([^()|]*)\((?:\?:)?([^()]*)\)([^()|]*)$/.exec(expression) ?? [];
  const names = choices.split('|').map(choice => `${stem}${choice}${end}`)
    .map(name => name.replace(/^\^|\$$/g, '').replaceAll('\\\\', '').replace(/^\\\./, '*.').replaceAll('\\.', '.'));
  return names.every(name => /^\*?[\w.-]+$/.test(name)) ? names : undefined;
}

/** The names that a comparison allows. None, where it allows only what is empty. Undefined, where it says nothing of names. */
export function namesAllowed(subject: string, operator: string, values: string[]) {
  const test = operator.toLowerCase().replace(/^-?[ci]?(?=eq|like|match|in$)/, '');
  if (test === 'eq' && /(?:^|\.)(?:length|count)$/i.test(subject) && values[0] === '0') return [];
  const [, property] = /^(?:\$(?:_|psitem)\.)?(name|fullname|extension)$/i.exec(subject) ?? [];
  if (!property || !/^(?:eq|like|match|in)$/.test(test)) return undefined;
  if (test === 'match') return namesMatching(values[0] ?? '');
  return values.map(value => (/^e/i.test(property) ? `*${value.replace(/^\*/, '')}` : value.replace(/^\*[\\/]|[\\/]\*$/g, '').replaceAll('\\', '/')));
}

export function namesAllowedBy(node: Node | undefined, frame: Frame): string[] | undefined {
  const {type, children = [], text = ''} = node ?? {};
  const [left, right] = [children[0]!, children.at(-1)!];
  if (type === 'script_block_expression' || type === 'parenthesized_expression') return children.length === 1 ? namesAllowedBy(left, frame) : undefined;
  if (/^(?:-not|!) ?\( ?(?:Get-ChildItem|gci|ls|dir) [^|()]*\)$/i.test(text)) return [];
  const [, method, piece] = /^\$(?:_|psitem)\.(?:full)?name\.(ends|starts)with\(['"]([\w.~-]+)['"]\)$/i.exec(text) ?? [];
  if (method) return [/^e/i.test(method) ? `*${piece}` : `${piece}*`];
  if (type !== 'logical_expression' && type !== 'comparison_expression') return undefined;
  const operator = between(node!, left.end, right.start).trim().toLowerCase();
  if (operator === '-contains') return namesAllowed(right.text, 'in', textsOf(evaluate(left, frame)));
  if (type === 'comparison_expression') return namesAllowed(left.text, operator, textsOf(evaluate(right, frame)));
  const [a, b] = [namesAllowedBy(left, frame), namesAllowedBy(right, frame)];
  return operator === '-and' ? a ?? b : a && b && [...a, ...b];
}

/** Some of the items. Part of a folder is no longer all of it, and so stands as the result of a search. */
export const someOf = (items: Value, names?: string[]): Value => items.slice(0, limits.values * 16).flatMap((item): Item | Item[] => {
  const {text, kind, stream} = item;
  if (!kind || !/(?:^|\/)\*\*?$/.test(text)) {
    // Some of a cmdlet's output is no longer all of it either.
    const narrowed = stream ? text.replace(/^(\$\([^|]*)\)$/, '$1 | …)') : text;
    return names?.length === 0 && kind ? [] : {...item, text: narrowed, isGuess: true, stream: stream && {from: stream.from}};
  }

  if (!names) return {...item, text: text.replace(/\*+$/, '**')};
  return names.slice(0, 16).map(name => ({...item, text: text.endsWith('**') ? `${text}/${name}` : text.slice(0, -1) + name}));
});
