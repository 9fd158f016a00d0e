// What git's commands, and their output, show of which files have uncommitted work.
import type {GitCommand} from '../../git/commands.ts';
import {unquoted} from '../../git/quoting.ts';
import {foldersAbove, joinPath, relativeTo, type Path} from '../../util/paths.ts';
import {discardedIn, isUnstaging, keepsStaged} from '../discards.ts';
import {nameInHeader} from './git-diffs.ts';
import type {Printout, Seen} from './listings.ts';

/** `root` is the work tree, where a reflog shows which that is. */
type Ran = GitCommand & {folder: Path; root?: Path};

const has = ({options}: GitCommand, pattern: RegExp) => options.some(option => pattern.test(option));

/** Some output names paths from the top of the work tree. If that is not known, a path that repeats the folder's own end shows it. */
function fromTop({folder, root}: Ran, name: string) {
  const top = root ?? foldersAbove(folder).find(above => relativeTo(name, relativeTo(folder, above))) ?? folder;
  return joinPath(top, name);
}

/** `code` is the two letters of the short format: the index, then the work tree. */
function statusEntry(code: string, path: string, stagedBlob?: string): Seen[] {
  const isFolder = path.endsWith('/');
  if (code === '??' || code === '!!') return [{path, isFolder, says: code === '??' ? 'untracked' : 'ignored'}];
  if (code.includes('D')) return [{path, says: 'absent'}];
  return [{path, isFolder, says: 'dirty', stagedBlob}, ...code[1] === ' ' ? [{path, says: 'staged'} as const] : []];
}

const newName = (text: string) => unquoted(text.split(' -> ').at(-1)!);

function shortEntry(line: string, isFirst: boolean) {
  const [, dotted, rest] = /^(?:1 (..)(?: \S+){6}|2 ..(?: \S+){7}) ([^\t]+)/.exec(line) ?? [];
  if (rest) return {code: (dotted ?? line.slice(2, 4)).replaceAll('.', ' '), name: unquoted(rest), stagedBlob: line.split(' ')[7]};
  const [, code, name] = /^([MTADRCU][ MTADRCU]| [MTADRC]|\?\??|!!?) (\S.*)$/.exec(line) ?? [];
  if (code && name) return {code: code.length === 1 ? code + code : code, name: newName(name)};
  // An agent that trims output takes the first line's blank.
  return isFirst && /^[MTD] \S/.test(line) ? {code: ` ${line[0]}`, name: newName(line.slice(2))} : undefined;
}

const sections: Record<string, (letter: string) => string> = {
  'Changes to be committed:': letter => `${letter} `,
  'Changes not staged for commit:': letter => ` ${letter}`,
  'Unmerged paths:': () => 'UU',
  'Untracked files:': () => '??',
  'Ignored files:': () => '!!',
};

function longEntries(lines: readonly string[]) {
  let codeOf: ((letter: string) => string) | undefined;
  return lines.flatMap(line => {
    if (!/^\s/.test(line)) codeOf = Object.hasOwn(sections, line) ? sections[line] : undefined;
    const [, change, name] = /^(?:\t| {8})(?:([a-z ]+): +)?(.+)$/.exec(line) ?? [];
    if (!codeOf || !name || /\((?:new commits|\w+ content)/.test(name)) return [];
    return {code: codeOf(change === 'deleted' ? 'D' : 'M'), name: newName(name)};
  });
}

const scopeOf = (ran: Ran, operands = ran.operands): string[] => (operands.length > 0 ? operands : [ran.root ?? ran.folder]);
const saying = (says: Seen['says'], paths: readonly string[]) => paths.map((path): Seen => ({path, says}));

function status(ran: Ran, {lines, isWhole}: Printout): Seen[] {
  const isPorcelain = has(ran, /^--porcelain|^-z/);
  const isShort = isPorcelain || has(ran, /^-b?s|^--short/);
  const entries: Array<{code: string; name: string; stagedBlob?: string}> = isShort
    ? lines.flatMap(line => line.split('\0')).flatMap((line, index) => shortEntry(line, index === 0) ?? [])
    : longEntries(lines);
  const hasRun = !lines.some(line => line.startsWith('fatal:')) && (isShort || lines.some(line => /^(?:On branch|HEAD detached)/.test(line)));
  const isClean = lines.some(line => line.startsWith('nothing to commit'));
  const rest = has(ran, /^(?:-uno|--untracked-files=no)$/) ? 'unedited' : 'clean';
  return [
    ...(isWhole && hasRun) || isClean ? saying(rest, scopeOf(ran)) : [],
    ...entries.flatMap(({code, name, stagedBlob}) => statusEntry(code, isPorcelain ? fromTop(ran, name) : name, stagedBlob)),
  ];
}

const isRevision = (word: string) => word !== 'HEAD' && /\.\.(?!\/)|[~^@]|^origin\/|^(?:main|master|dev(?:elop)?|[\da-f]{7,40})$/.test(word);

/** From a line of `--numstat`, or of `--stat` if its signs are not scaled down. */
function growthIn(line: string) {
  const [, added, removed] = /^(\d+)\t(\d+)\t/.exec(line) ?? [];
  if (added) return Number(added) - Number(removed);
  const [, total, plus = '', minus = ''] = /\| +(\d+) (\+*)(-*)$/.exec(line) ?? [];
  return Number(total) === plus.length + minus.length ? plus.length - minus.length : undefined;
}

/** Only a comparison with the work tree or the index tells of uncommitted work. */
function diff(ran: Ran, {args, lines, isAlone}: Printout): Seen[] {
  const before = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (has(ran, /^--no-index|^--relative/) || ran.operands.some(word => before.includes(word) && isRevision(word))) return [];
  const isStaged = has(ran, /^--(?:cached|staged)$/);
  const isCounting = isAlone && ran.options.every(option => /^--(?:(?:num)?stat|no-color|cached|staged|)$/.test(option));
  const changed = (name: string, [old, blob]: string[] = [], growth?: number): Seen[] => {
    const path = fromTop(ran, unquoted(name));
    if (isStaged) return [{path, says: 'dirty'}, {path, says: 'staged', stagedBlob: blob, growth}];
    return [{path, says: 'dirty', isFolder: false, blob, growth, ...before.includes('HEAD') ? {mayBeStaged: true} : {stagedBlob: old}}];
  };

  return lines.flatMap((line, index) => {
    const patched = nameInHeader(line);
    if (patched && lines[index + 1]?.startsWith('deleted file')) return saying('absent', [fromTop(ran, patched)]);
    if (patched) return changed(patched, /^index (\w+)\.\.(\w+)/m.exec(lines.slice(index + 1, index + 6).join('\n'))?.slice(1));
    const name = (has(ran, /^--stat/) && /^ ?(?!\.\.\.)(\S[^|{]*?) +\| +(?:\d+ ?[+-]*|Bin .*)$/.exec(line)?.[1])
      || (has(ran, /^--(?:numstat|name-status)/) && /^(?:[\d-]+\t[\d-]+|[AMT])\t(.+)$/.exec(line)?.[1])
      || (has(ran, /^--name-only/) && isAlone && !line.includes(': ') && line);
    return name && !name.includes(' => ') ? changed(name, [], isCounting ? growthIn(line) : undefined) : [];
  });
}

function lsFiles(ran: Ran, {lines, isAlone}: Printout): Seen[] {
  if (!isAlone || has(ran, /^-[a-z]*[dstvuz]|^--(?:deleted|stage|eol|full-name)/)) return [];
  const isOthers = has(ran, /^-[a-z]*o|^--others/);
  const isModified = has(ran, /^-[a-z]*m|^--modified/);
  const ofOthers = has(ran, /^-[a-z]*i|^--ignored/) ? 'ignored' : 'untracked';
  const isMixed = isOthers && (isModified || has(ran, /^-[a-z]*c|^--cached/) || !has(ran, /^--exclude-standard/));
  const says = isOthers ? ofOthers : (isModified ? 'dirty' : 'tracked');
  return saying(isMixed ? 'exists' : says, lines.filter(line => line && !line.includes(': ')).map(line => unquoted(line)));
}

/** The operands that are paths: not a message, nor another option's value. */
const pathsIn = ({operands}: Ran, args: readonly string[]) =>
  operands.filter(word => !/^-[a-z]*[mFCc]$|^--(?:message|author|file|date|fixup)$/.test(args[args.indexOf(word) - 1] ?? ''));

function commit(ran: Ran, {args, lines}: Printout, hasRun: boolean): Seen[] {
  if (!hasRun && !lines.some(line => /^\[.+ [\da-f]{7,}\] /.test(line))) return [];
  const paths = pathsIn(ran, args);
  const isAll = has(ran, /^-[a-z]*a|^--all$/) || paths.length > 0;
  return [...saying('committed', scopeOf(ran, paths)), ...isAll ? saying('unedited', scopeOf(ran, paths)) : []];
}

function stash(ran: Ran, {args, lines}: Printout, hasRun: boolean): Seen[] {
  // In a command that failed, only git's own words show how far it got.
  const got = (words: RegExp) => hasRun || lines.some(line => words.test(line));
  const [verb = 'push', ...paths] = args.includes('--') && args[0]?.startsWith('-') ? ['push', ...pathsIn(ran, args)] : pathsIn(ran, args);
  if (/^(?:pop|apply|branch)$/.test(verb)) return got(/^(?:Dropped |CONFLICT |Changes (?:not|to be) )/) ? saying('unstashed', scopeOf(ran, [])) : [];
  if ((verb !== 'push' && verb !== 'save') || !got(/^(?:Saved working directory|The stash entry is kept)/)) return [];
  const scope = scopeOf(ran, verb === 'push' ? paths : []);
  // Untracked files go into the stash as if they had been added.
  return [...has(ran, /^-[a-z]*[ua]|^--(?:include-untracked|all)/) ? saying('staged', scope) : [], ...saying('stashed', scope)];
}

function clean(ran: Ran, {lines}: Printout): Seen[] {
  const after = (words: string) => lines.filter(line => line.startsWith(words)).map(line => unquoted(line.slice(words.length)));
  const code = has(ran, /^-[a-z]*X/) ? '!!' : '??';
  return [...after('Would remove ').flatMap(name => statusEntry(code, name)), ...saying('absent', after('Removing '))];
}

/** A change of branch that lists the edits it carried over lists them all. */
function carriedOver(ran: Ran, {lines, isAlone, isWhole}: Printout): Seen[] {
  if (!isAlone) return [];
  const edits = lines.flatMap(line => /^[MAT]\t(.+)$/.exec(line)?.[1] ?? []).flatMap(name => statusEntry(' M', fromTop(ran, unquoted(name))));
  return [...isWhole && edits.length > 0 ? saying('unedited', scopeOf(ran, [])) : [], ...edits];
}

const discarded = (ran: Ran) => saying(keepsStaged(ran) ? 'restored' : 'unedited', discardedIn(ran, folder => ran.root ?? folder));

/** `hasRun`: it is known to have done its work. */
export function seenByGit(ran: Ran, printout: () => Printout, hasRun: boolean): Seen[] {
  if (ran.verb !== 'clean' && has(ran, /^--(?:dry-run|help)$/)) return [];
  if (hasRun && isUnstaging(ran)) return saying('unstaged', scopeOf(ran, ran.operands.filter(word => !isRevision(word) && word !== 'HEAD')));
  switch (ran.verb) {
    case 'status': return status(ran, printout());
    case 'diff': return diff(ran, printout());
    case 'ls-files': return lsFiles(ran, printout());
    case 'show': return hasRun ? saying('tracked', ran.operands.flatMap(word => /^HEAD:([\w@].*\.\w+)$/.exec(word)?.[1] ?? []).map(name => fromTop(ran, name))) : [];
    case 'commit': return commit(ran, printout(), hasRun);
    // A failure later in the same command does not undo it.
    case 'add': return has(ran, /^-[npN]$/) ? [] : saying('staged', scopeOf(ran));
    case 'stash': return stash(ran, printout(), hasRun);
    case 'rm': return hasRun && !has(ran, /^--cached$/) ? saying('absent', ran.operands) : [];
    case 'clean': return clean(ran, printout());
    case 'checkout':
    case 'switch': return hasRun ? [...discarded(ran), ...carriedOver(ran, printout())] : [];
    default: return hasRun ? discarded(ran) : [];
  }
}
