// The files that the output of `ls`, `find`, `tree`, `grep`, `wc` and their kin shows. Paths are as printed.
import type {Run} from '../../shell/frame.ts';
import {readArguments, type Arguments} from '../../shell/programs/arguments.ts';
import {isGlob, shellGlob} from '../../util/globs.ts';
import {groupBy} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import {isWindowsPath} from '../../util/path-systems.ts';
import {afterCd, baseName} from '../../util/paths.ts';
import type {Observation} from '../provider.ts';

export type Seen = Omit<Observation, 'path' | 'moment' | 'to' | 'source'> & {path: string; to?: string};

/**
 * `isAlone`: no other program printed these lines. `isSole`: nor did another run of this one.
 * `isWhole`: no pipe or agent left any out. `isBare`: a pipe took `./` off them.
 */
export type Printout = {args: string[]; lines: string[]; isAlone: boolean; isWhole: boolean; isBare?: boolean; isSole?: boolean};

const has = ({options}: Arguments, ...names: string[]) => options.some(({name}) => names.includes(name));
const operandsOf = ({operands}: Arguments) => operands.map(({text}) => text);
const exists = (path: string, more?: Partial<Seen>): Seen => ({path, says: 'exists', ...path.endsWith('/') && {isFolder: true}, ...more});

// Its first use loads locale data, which costs more than a small triage.
const collator = once(() => new Intl.Collator('en', {ignorePunctuation: true}));

/** How `ls` and the shell order names, unless they go by bytes. */
export const byLocale = (a: string, b: string) => collator().compare(a, b);

const isComplaint = (line: string) => /^(?:\S+: |\(.*\)$|\[.*\]$|…|\.\.\. )/.test(line);
const isPathLike = (line: string) => line.length > 0 && line.length < 1024 && !/^\s|[\t<>|"]/.test(line) && !isComplaint(line);

// Mode, links, owner and group, size, a date in any of ls's styles, name.
const longEntry = new RegExp(String.raw`^([-dl])[-rwxsStT]{9}[@+.]?\s+\d+\s+(?:\S+\s+){0,2}?([\d.,]+[BKMGT]?)\s+`
  + String.raw`(?:\d{4}-\d\d-\d\d(?: \d\d:[\d:.]+(?: [+-]\d{4})?)?|\S+\s+\S+\s+(?:\d\d?:\d\d(?::\d\d \d{4})?|\d{4}))\s(.+)$`);

function lsEntry(line: string, isLong: boolean, isMarked: boolean): Seen | undefined {
  const plain = (name: string) => (isMarked ? name.replace(/[*@=|]$/, '') : name).replace(/^'(.*)'$/, '$1');
  if (!isLong) return isPathLike(line) ? exists(plain(line)) : undefined;
  const [, type, size = '', name] = longEntry.exec(line) ?? [];
  if (!name) return undefined;
  const [link = '', linksTo] = name.split(' -> ');
  if (type === 'l') return {path: plain(link), says: 'linked', linksTo};
  return exists(plain(name), {isFolder: type === 'd', size: type === '-' && /^\d+$/.test(size) ? Number(size) : undefined});
}

function ls({args, lines, isAlone, isWhole}: Printout): Seen[] {
  const parsed = readArguments(args, {values: ['-I', '-w', '--ignore']});
  const isLong = has(parsed, '-l', '-g', '-o', '-n');
  if ((!isLong && !isAlone) || has(parsed, '-C', '-m', '-x', '-s', '-i')) return [];
  const operands = operandsOf(parsed);
  const namesOperand = (name: string) => has(parsed, '-d') || operands.some(each => each === name || isGlob(each) || each.startsWith('~'));
  const seen: Seen[] = [];
  let folder: Seen | undefined;
  const enter = (path: string) => {
    folder = {path, says: isWhole && !has(parsed, '-I', '--ignore') ? 'listed' : 'exists', isFolder: true, names: []};
    seen.push(folder);
  };

  const only = operands.length > 1 || has(parsed, '-d') ? undefined : operands[0] ?? '.';
  for (const [index, line] of lines.entries()) {
    const isHeading = line.endsWith(':') && !lines[index - 1] && (isAlone || /^total \d/.test(lines[index + 1] ?? ''));
    if (isHeading) enter(line.slice(0, -1));
    const entry = isHeading ? undefined : lsEntry(line, isLong, has(parsed, '-F'));
    if (!entry || /^\.\.?\/?$/.test(entry.path)) continue;
    const isOperand = entry.path === only || (namesOperand(entry.path) && (/\/./.test(entry.path) || !only || isGlob(only)));
    if (!folder && !isOperand && only && !isGlob(only)) enter(only);
    if (folder) folder.names!.push(entry.path.replace(/\/$/, ''));
    if (folder || isOperand) seen.push({...entry, path: folder ? `${folder.path}/${entry.path}` : entry.path});
  }

  if (only && !isGlob(only) && isAlone && isWhole && lines.every(line => /^(?:total 0)?$/.test(line))) enter(only);
  return seen;
}

/** For output with other words around each path: the files in it that lie below some folders. A line with a quote is a file's own text. */
function namedBelow(lines: readonly string[], folders: readonly string[]): Seen[] {
  const starts = folders.map(folder => folder.replace(/\/?$/, '/'));
  return lines.filter(line => line.length < 4096 && !/["`(;]/.test(line) && !line.includes('No such file')).flatMap(line => starts.flatMap(start =>
    ` ${line}`.replaceAll(/\t|(?<= )'/g, ' ').split(` ${start}`).slice(1).flatMap(rest => /^[^:*]*?\.\w+(?=$|[ :'])/.exec(rest)?.[0] ?? [])
      .map(name => exists(start + name.replaceAll('\\ ', ' ')))));
}

/** Programs that name each file that they are given, or that a pattern stood for. */
const namingOperands = ({args, lines}: Printout) =>
  namedBelow(lines, args.filter(word => /^[^-%].*\/./.test(word)).flatMap(word => /^[^*?]+(?=\/)/.exec(word)?.[0] ?? []));

/** `tar` and `zip` name what they pack. */
const packed = ({args, lines}: Printout) => namedBelow(lines, args.slice(1).filter(word => !word.startsWith('-')));

function find({args, lines, isAlone, isBare}: Printout): Seen[] {
  const end = args.findIndex(word => /^[-(!]/.test(word));
  const roots = end === 0 || args.length === 0 ? ['.'] : args.slice(0, end === -1 ? undefined : end);
  if (args.some(word => /^-(?:printf|ls|exec)$/.test(word))) return namedBelow(lines, roots);
  const type = args.filter(word => word === '-type').length === 1 ? args[args.indexOf('-type') + 1] : undefined;
  const isFound = (line: string) => roots.some(root => line.startsWith(root.replace(/\/?$/, '/'))) || (isAlone && /^\/./.test(line));
  return lines.map(line => (isBare && isAlone ? `./${line}` : line)).filter(line => isPathLike(line) && isFound(line))
    .map(line => exists(line, type ? {isFolder: type === 'd'} : {}));
}

function tree({args, lines}: Printout): Seen[] {
  const folders = [operandsOf(readArguments(args, {values: ['-L', '-I', '-P']}))[0] ?? '.'];
  return lines.flatMap(line => {
    const [, indent = '', size, name] = /^((?:[│| ][ \u00A0]{3})*)(?:[├└]──|[|`]--) (?:\[ *(\d+)?[^\]]*\] {2})?(.+)$/.exec(line) ?? [];
    const above = folders[indent.length / 4];
    if (!name || !above || name.includes(' -> ')) return [];
    const path = args.includes('-f') ? name : `${above}/${name}`;
    folders[indent.length / 4 + 1] = path;
    return exists(path, {...args.includes('-d') && {isFolder: true}, ...size && args.includes('-s') && {size: Number(size)}});
  });
}

const pathsAlone = ({lines, isAlone}: Printout, more?: Partial<Seen>) =>
  (isAlone ? lines.filter(line => isPathLike(line)).map(line => exists(line, more)) : []);

const mostLinesMatched = 20;

/** A search may cut a long line or put a remark in brackets for it, and an agent may mangle what is not ASCII. */
const startsOf = (lines: readonly string[], skipped: number) =>
  lines.slice(0, mostLinesMatched).flatMap(line => /^\d+:\s*(?!\[|\.{3})([!-~][ -~]{3,59})/.exec(line.slice(skipped, skipped + 200))?.[1]?.trimEnd() ?? []);

/** The file before the first colon of each match. */
const matchedFiles = (lines: readonly string[], before: RegExp, isVerbatim: boolean) => [...groupBy(lines, line => before.exec(line)?.[1])]
  .filter(([path]) => /[./\\]/.test(path) && /\p{L}/u.test(path) && !/-\d+-/.test(baseName(path).replace(/^[^.]*/, '')))
  .map(([path, own]) => exists(path, {isFolder: false, matched: isVerbatim ? startsOf(own, path.length + 1) : undefined}));

/** A name with a blank in it counts only below a folder, and with an ending. */
const beforeLineNumber = /^((?:[A-Za-z]:(?=[\\/]))?(?:[^\s:]+|[^\s:/\\]*[/\\][^:]{1,300}\.\w+)):\d+(?::|$)/;

function grep(printout: Printout, isRecursive = false): Seen[] {
  const parsed = readArguments(printout.args, {values: ['-e', '-f', '-g', '-t', '-m', '-A', '-B', '-C', '--glob', '--type']});
  if (has(parsed, '-l', '--files', '--files-with-matches')) return pathsAlone(printout, {isFolder: false});
  if (!printout.isAlone || has(parsed, '-h')) return [];
  const isVerbatim = has(parsed, '-n') && !has(parsed, '-b', '--column', '--vimgrep', '--replace', ...isRecursive ? ['-r'] : []);
  const roots = operandsOf(parsed).slice(has(parsed, '-e') ? 0 : 1).map(root => root.replace(/\/$/, ''));
  const [only = ''] = roots.length === 1 && /^[^*?]+\.\w+$/.test(roots[0]!) ? roots : [];
  const matched = only && isVerbatim && printout.isWhole && printout.isSole ? startsOf(printout.lines, 0) : [];
  if (matched.length > 0) return [exists(only, {isFolder: false, matched})];
  if (!isRecursive && !has(parsed, '-r', '-R', '-H') && roots.length < 2 && !roots.some(root => root.includes('*'))) return [];
  // With one file to search, a line begins with the file's own text.
  const isSearched = ({path}: Seen) => roots.length === 0
    || roots.some(root => root === '.' || path.startsWith(root) || (isGlob(root) && shellGlob(root)(path)));
  return matchedFiles(printout.lines, has(parsed, '-n', '-c') ? beforeLineNumber : /^((?:[A-Za-z]:(?=[\\/]))?[^\s:]+):/, isVerbatim).filter(seen => isSearched(seen));
}

function wc({args, lines, isAlone}: Printout): Seen[] {
  const parsed = readArguments(args);
  const asked = ['-l', '-w', '-m', '-c'].filter(name => has(parsed, name));
  const columns = parsed.options.length > 0 ? asked : ['-l', '-w', '-c'];
  const operands = operandsOf(parsed);
  if (asked.length < parsed.options.length || operands.length === 0) return [];
  const row = new RegExp(String.raw`^\s*((?:\d+ +){${columns.length}})(\S.*)$`);
  return lines.flatMap(line => {
    const [, numbers, path] = row.exec(line) ?? [];
    if (!numbers || !path || path === 'total' || !(isAlone || operands.includes(path) || /^\S+\.\w+$/.test(path))) return [];
    const counts = numbers.trim().split(/ +/).map(Number);
    return exists(path, {isFolder: false, lines: counts[columns.indexOf('-l')], size: counts[columns.indexOf('-c')]});
  });
}

const hashes = ({lines}: Printout) => lines.flatMap(line => {
  const [, sha256, md5, path] = /^(?:([\da-f]{64})|([\da-f]{32})) [ *](.+)$/.exec(line) ?? [];
  return path && path !== '-' ? exists(path, {isFolder: false, sha256, md5}) : [];
});

/** GNU's own layout gives a size, and so does a format of only the name and the size. */
function stat(printout: Printout): Seen[] {
  const {args, lines, isSole} = printout;
  const rows: Record<string, RegExp> = {'%s %n': /^(?<size>\d+) (?<path>.+\.\w+)$/gm, '%n %s': /^(?<path>.+\.\w+) (?<size>\d+)$/gm};
  const row = isSole && args[0] === '-c' && Object.hasOwn(rows, args[1]!) ? rows[args[1]!]! : /^ {2}File: (?<path>[^'\n]+)\n {2}Size: (?<size>\d+)\s.*regular file$/gm;
  const sized = Array.from(lines.join('\n').matchAll(row), ({groups}) => exists(groups!['path']!, {size: Number(groups!['size'])}));
  return [...namingOperands(printout), ...sized];
}

const du = ({lines}: Printout) => lines.flatMap(line => /^ *[\d.,]+[BKMGT]?\t(.+)$/.exec(line)?.[1] ?? [])
  .filter(path => path !== 'total').map(path => exists(path));

export const listers = new Map<string, (printout: Printout) => Seen[]>(Object.entries({
  ls, find, tree, wc, du, grep, sha256sum: hashes, shasum: hashes, fd: pathsAlone,
  stat, file: namingOperands, md5sum: hashes, md5: namingOperands, sha1sum: namingOperands, cksum: namingOperands,
  head: namingOperands, tail: namingOperands, zip: packed, tar: (printout: Printout) => (/^-?[a-z]*c/.test(printout.args[0] ?? '') ? packed(printout) : []),
  rg: (printout: Printout) => grep(printout, true),
}));

/** Rules know `rg` as `grep`, and `jq` by the name of a whole group. */
export const calledAs = ({program, argv: [word = '']}: Run) => (/^(?:rg|jq)$/.test(baseName(word)) ? baseName(word) : program);

/** As in `| head -5` or `| grep ok`, it was given no file. */
export function isFilter({program, argv}: Run) {
  if (/^(?:head|tail|wc)$/.test(program)) return argv.every((word, index) => index === 0 || /^[-+]|^\d+$/.test(word));
  return /^e?grep$/.test(baseName(argv[0]!)) && argv.filter(word => !/^(?:-[EFivwABC]*\d*|\d+)$/.test(word)).length <= 2;
}

/** What the programs say of a path that is not there. */
export const missingIn = (lines: readonly string[]): Seen[] => lines.flatMap(line => {
  const [, path] = /^(?:ls|cat|find|wc|stat|du): (?:cannot (?:access|statx?) )?['‘]?(.+?)['’]?: No such file or directory$/.exec(line) ?? /Cannot find path '([A-Za-z]:.+?)' because/.exec(line) ?? [];
  return path ? {path, says: 'absent'} : [];
});

/** The result of an agent's own tool for searching: paths, matches after their paths, or an indented list. */
export function searchResults(lines: readonly string[]): Seen[] {
  if (!/^- (?:\/|[A-Za-z]:\\).*[/\\]$/.test(lines[0] ?? '')) {
    const isPath = (line: string) => isPathLike(line) && (isWindowsPath(line) ? !line.includes(':', 2)
      : !line.includes(':') && /^\/|^\S*\w$/.test(line) && /[./\\]/.test(line));
    const matches = matchedFiles(lines, beforeLineNumber, true);
    return matches.length > 0 || lines.some(line => /^\d+[:-]/.test(line)) ? matches : lines.filter(line => isPath(line)).map(line => exists(line));
  }

  const folders: string[] = [];
  return lines.flatMap(line => {
    const [, indent = '', name] = /^((?: {2})*)- (.+)$/.exec(line) ?? [];
    if (!name) return [];
    const depth = indent.length / 2;
    folders[depth] = afterCd(name, folders[depth - 1]);
    return exists(folders[depth], {isFolder: /[/\\]$/.test(name)});
  });
}
