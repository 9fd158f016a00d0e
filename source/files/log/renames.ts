// The new names that `mv` and `cp` give, where their words do not spell them out, as in `mv "$f" "${f%.txt}.md"`.
import type {FileUse} from '../../model/finding.ts';
import {asPath, baseName, inFolder, isAbsolutePath, relativeTo, resolvePath, type Path, type PathBase} from '../../util/paths.ts';
import {withoutOptions} from '../../util/text.ts';

const expansion = /\$\{(\w+)(?:(%%?|##?|\/\/?)([^}$[?]{1,100})|(,,|\^\^))\}|\$\(basename "?\$(\w+)"? "?([\w.-]+)"?\)/;
const longestName = 1000;

/** With more than one star, a hostile pattern could take long to match. */
function withoutAffix(value: string, operator: string, pattern: string) {
  const [start = '', end, ...more] = pattern.split('*');
  if (more.length > 0) return undefined;
  const fits = (part: string) => (end === undefined ? part === start : part.length >= start.length + end.length && part.startsWith(start) && part.endsWith(end));
  const lengths = Array.from({length: value.length + 1}, (_, length) => length);
  const isSuffix = operator.startsWith('%');
  const length = (operator.length > 1 ? lengths.reverse() : lengths).find(each => fits(isSuffix ? value.slice(value.length - each) : value.slice(0, each))) ?? 0;
  return isSuffix ? value.slice(0, value.length - length) : value.slice(length);
}

function expanded(value: string, [, , operator, operand = '', casing, , suffix]: RegExpExecArray) {
  if (suffix) return withoutAffix(baseName(value), '%', suffix);
  if (casing) return casing === ',,' ? value.toLowerCase() : value.toUpperCase();
  if (operator !== '/' && operator !== '//') return withoutAffix(value, operator!, operand);
  const [, old = '', replacement = ''] = /^([^/]*)(?:\/([^/]*))?$/.exec(operand.replaceAll(/\\(?!\/)/g, '')) ?? [];
  if (/^[#%]|^$|[*\\]/.test(old)) return undefined;
  return operator === '//' ? value.replaceAll(old, () => replacement) : value.replace(old, () => replacement);
}

/** `from` and `to` are paths or patterns. `pathOf` gives one file's new path. */
export type Renaming = {from: Path; to: Path; pathOf: (source: Path) => Path};

/** `argv` is a `mv` or `cp` in `command`, with its source already expanded, and `base` is where it ran. */
export function renamingBy([program, ...args]: readonly string[], command: string, base: PathBase): Renaming | undefined {
  if (program !== 'mv' && program !== 'cp') return undefined;
  const [from = '$', template = '', ...more] = withoutOptions(args);
  const found = more.length === 0 && !from.includes('$') && from.length < longestName ? expansion.exec(template) : null;
  if (!found || !new RegExp(String.raw`\b${program}(?: -\S*)* "?\$\{?${found[1] ?? found[5]}\}?"? `).test(command)) return undefined;
  const nameOf = (source: string) => template.replace(found[0], () => expanded(source, found) ?? found[0]);
  const asWritten = (source: Path) => (isAbsolutePath(asPath(from)) ? source : relativeTo(source, base.cwd) ?? source);
  const pathOf = (source: Path) => resolvePath(nameOf(asWritten(source)), base);
  return nameOf(from).includes('$') ? undefined : {from: resolvePath(from, base), to: resolvePath(nameOf(from), base), pathOf};
}

/** The same, for the use that says that its destination is replaced. */
export function renamingIn(use: FileUse, event: PathBase & {command: string}) {
  const template = use.use === 'changes' && use.effect === 'replace' ? use.by?.at(-1) : undefined;
  if (use.use !== 'changes' || !template?.includes('$')) return undefined;
  const [start = '', placed = ''] = [template, use.path].map(text => text.slice(0, text.indexOf('$')));
  const folder = placed.slice(0, placed.length - start.replace(/^\.\//, '').length);
  return renamingBy(use.by!, event.command, inFolder(resolvePath(folder || '.', event), event));
}

/** In `mv notes.md archive`, the destination is most likely a folder. */
export const isLikelyInto = (source: string, destination: string) => /.\.\w+$/.test(source) && !/\.|^[A-Z]+$|file$/.test(baseName(destination));
