import type {Match} from '../evidence/finding.ts';
import {resolvePath, type Place} from '../evidence/paths.ts';
import {gitCommands, type GitCommand} from '../shell/git-commands.ts';

/** The git commands that a finding is about, those in a script included. */
export function matchedGitCommands(command: string, matches: readonly Match[], place: Place) {
  const ofGit = matches.filter(({family}) => family === 'git');
  const typed = ofGit.length > 0 ? gitCommands(command, place) : [];
  return ofGit.flatMap(({part}) => {
    const found = typed.filter(each => part.includes(each.part) || each.part.includes(part));
    return found.length > 0 ? found : gitCommands(part, place);
  });
}

/** The files, folders or patterns in which a git command throws away uncommitted edits. */
export function discardedIn({verb, options, operands, folder}: GitCommand, workTreeOf: (folder: string) => string): string[] {
  if (!folder) return [];
  const isForced = options.some(option => /^(?:-[a-zA-Z]*f[a-zA-Z]*|--force|--discard-changes)$/.test(option));
  if (verb === 'reset') return options.includes('--hard') ? [workTreeOf(folder)] : [];
  if (verb === 'switch') return isForced ? [workTreeOf(folder)] : [];
  if (verb !== 'checkout' && verb !== 'restore') return [];
  if (verb === 'checkout' && isForced && !options.includes('--')) return [workTreeOf(folder)];
  return operands.map(word => (word.startsWith(':/') ? resolvePath(word.slice(2) || '.', {cwd: workTreeOf(folder)}) : resolvePath(word, {cwd: folder})));
}
