import {gitCommands, type GitCommand} from '../git/commands.ts';
import type {Match} from '../model/finding.ts';
import {groupBy} from '../util/lists.ts';
import {resolvePath, type Path, type PathBase} from '../util/paths.ts';

/** The git commands that a finding is about, those in a script included. */
export function matchedGitCommands(command: string, matches: readonly Match[], base: PathBase) {
  const ofGit = matches.filter(({family}) => family === 'git');
  const typed = ofGit.length > 0 ? gitCommands(command, base) : [];
  const byPart = groupBy(typed, ({part}) => part);
  return ofGit.flatMap(({part}) => {
    const found = byPart.get(part) ?? typed.filter(each => part.includes(each.part) || each.part.includes(part));
    return found.length > 0 ? found : gitCommands(part, base);
  });
}

/** The files, folders or patterns in which a git command throws away uncommitted edits. */
export function discardedIn({verb, options, operands, folder, system, part}: GitCommand, workTreeOf: (folder: Path) => Path): Path[] {
  if (!folder) return [];
  const isForced = options.some(option => /^(?:-[a-zA-Z]*f[a-zA-Z]*|--force|--discard-changes)$/.test(option));
  if (verb === 'reset') return options.includes('--hard') ? [workTreeOf(folder)] : [];
  if (verb === 'read-tree') return options.includes('-u') && options.includes('--reset') ? [workTreeOf(folder)] : [];
  if (verb === 'checkout-index') return isForced ? (operands.length > 0 ? operands : ['.']).map(word => resolvePath(word, {cwd: folder, system})) : [];
  if (verb === 'switch') return isForced ? [workTreeOf(folder)] : [];
  if (verb !== 'checkout' && verb !== 'restore') return [];
  if (options.some(option => /^(?:--staged|-S)$/.test(option)) && !options.some(option => /^(?:--worktree|-W)$/.test(option))) return [];
  if (verb === 'checkout' && isForced && !options.includes('--')) return [workTreeOf(folder)];
  return operands.map(word => {
    if (word.startsWith(':/')) return resolvePath(word.slice(2) || '.', {cwd: workTreeOf(folder), system});
    if (/^\$\(git (?:diff --name-only(?: HEAD)?|ls-files (?:-m|--modified))\)$/.test(word)) return folder;
    // A star that the shell leaves to git also matches `/`.
    const isQuoted = part.includes(`'${word}'`) || part.includes(`"${word}"`);
    return resolvePath(isQuoted ? word.replace(/(?<=^|\/)\*(?=[^*/]*$)/, '**/*') : word, {cwd: folder, system});
  });
}

/** Whether it takes its files from the index, so that what was added stays. */
export function keepsStaged({verb, options, operands, part}: GitCommand) {
  if (verb === 'checkout-index') return true;
  if (verb === 'restore') return !options.some(option => /^(?:--source|--staged|-[a-zA-Z]*[sS])/.test(option));
  const namesCommit = /\bcheckout\s+[^-\s]\S*\s+--\s/.test(part) || /^(?:HEAD|@)(?:$|[~^])/.test(operands[0] ?? '');
  return verb === 'checkout' && !namesCommit && !options.some(option => /^(?:-f|--force)$/.test(option));
}

/** Whether it takes edits out of the index, and leaves them in the files. */
export function isUnstaging({verb, options}: GitCommand) {
  if (verb === 'reset') return !options.some(option => /^--(?:hard|soft|merge|keep)$/.test(option));
  if (verb === 'rm') return options.includes('--cached');
  return verb === 'restore' && options.includes('--staged') && !options.some(option => /^(?:--worktree|-W)$/.test(option));
}
