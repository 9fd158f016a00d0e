// Commands that reach a file without naming it: through a folder above it, a pattern, or a name that the log does not hold.
import type {Outline, Timeline} from '../../model/event.ts';
import type {FileUse} from '../../model/finding.ts';
import {fileUses} from '../../shell/trace.ts';
import {globBase, isGlob, patternsFitting, searchGlob, shellGlob} from '../../util/globs.ts';
import {partitionPoint, groupBy} from '../../util/lists.ts';
import {once, oncePerKey} from '../../util/once.ts';
import {baseName, foldersAbove, hasVariable, isWithin, namesOf, relativeTo, resolvePath, variableStart, type Path} from '../../util/paths.ts';
import {withoutOptions} from '../../util/text.ts';
import type {PathState} from '../path-state.ts';
import {commandAt, type CommandEvent} from './call-records.ts';
import {renamingIn} from './renames.ts';

/** What a formatter touches of a folder. Any other program may touch all of it. */
const formats: Array<[programs: RegExp, files: RegExp]> = [
  [/^(?:black|isort|ruff|autopep8|yapf)$/, /\.(?:pyi?|ipynb)$/],
  [/^(?:cargo|rustfmt)$/, /\.rs$/],
  [/^(?:go|gofmt|goimports)$/, /\.go$|\/go\.(?:mod|sum)$/],
  [/^(?:terraform|tofu)$/, /\.(?:tf|tfvars|hcl)$/],
  [/^mix$/, /\.(?:exs?|heex)$/],
  [/^(?:eslint|oxlint|xo)$/, /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/],
  [/^(?:prettier|stylelint|oxfmt|biome|npm|pnpm|yarn|bun)$/,
    /\.(?:[cm]?[jt]sx?|json[c5]?|vue|svelte|astro|s?css|less|html?|mdx?|markdown|ya?ml|graphql|gql|hbs)$|\/\.\w+rc$/],
];

const removals = new Set(['delete', 'delete-tree', 'shred', 'move', 'format']);
const packers = /^(?:gzip|bzip2|xz)$/;
const copiers = /^(?:cp|mv|install|ln|rsync|scp)$/;

/** A name with a variable or a substitution in it is any path with the same start and end. */
function unknownName(named: Path, {effect}: {effect?: string}, event: CommandEvent) {
  const {cwd = '/', command} = event;
  const start = named.slice(0, named.search(variableStart));
  const end = /(?:[)}]|\$(?:\w+|[@*]))([^$)}*?]*)$/.exec(named.slice(-300))?.[1] ?? '';
  // `> "$out"` is one file, and nearly always a new one.
  const isMany = effect === 'edit' || effect === 'touch' || /\b(?:for|while|xargs|parallel)\s/.test(command);
  if (named.startsWith('$(mktemp') || !(isMany || end.includes('/'))) return undefined;
  // A list is made of what lies in the working folder, or in another that the command mentions.
  const folders = [cwd, ...command.match(/(?<=[\s"'=])(?:\.\.|~?\/[\w.])[\w./-]*/g) ?? []].map(folder => resolvePath(folder, event));
  const isPlaced = (path: Path) => (start ? path.startsWith(start) : end.includes('/') || folders.some(folder => isWithin(path, folder)));
  return (path: Path) => isPlaced(path) && path.endsWith(end);
}

/** A copy into a folder replaces only what has the name of one of its sources, unless that stands for a folder's content. */
function isCopiedOver(path: Path, folder: Path, args: readonly string[]) {
  // With `cp -r old/src .` the folder is itself the copy.
  const names = [baseName(folder), namesOf(relativeTo(path, folder)!)[0]!];
  const sources = withoutOptions(args).slice(0, -1);
  return args.some(word => /^-[a-zA-Z]*T/.test(word))
    || sources.some(source => /(?:^|\/)\.?$|\$/.test(source) || names.some(shellGlob(baseName(source))));
}

/**
 * Whether git puts another commit's or a stash's files in the work tree. Where it throws edits away, as `reset` and `restore` do,
 * the version before is the one that was lost, and so stands.
 */
function bringsOtherVersion(args: readonly string[], command: string) {
  const verb = args.find(word => /^(?:checkout|switch|pull|merge|rebase|cherry-pick|revert|am|stash|reset|restore|rm|mv)$/.test(word));
  if (verb === 'stash') return !/\bstash\b.*\bstash (?:pop|apply)\b/s.test(command);
  if (verb === 'checkout' || verb === 'switch') return !args.some(word => /^(?:--|\.|-f|--force|--discard-changes)$/.test(word));
  return !/^(?:reset|restore|rm|mv)$/.test(verb ?? 'rm');
}

/** Tests whether a use may have given a file new content, if it can have given any. A removal leaves the last content as it was. */
export function rewrittenBy(use: FileUse, event: CommandEvent, {isCommitted = false} = {}): ((path: Path) => boolean) | undefined {
  if (use.use !== 'changes' || removals.has(use.effect ?? '')) return undefined;
  const [word = '', ...args] = use.by ?? [];
  const program = baseName(word);
  const isGit = /^(?:git|hub|yadm)$/.test(program);
  const isPatch = isGit ? args.includes('apply') && !args.includes('stash') : /^(?:apply_)?patch$/.test(program);
  if (packers.test(program) || (isGit && !isPatch && (isCommitted || !bringsOtherVersion(args, event.command)))) return undefined;

  const named = renamingIn(use, event)?.to ?? resolvePath(use.path, event);
  const fits = once(() => searchGlob(named));
  const isReached = hasVariable(named)
    ? unknownName(named, use, event)
    : (path: Path) => isWithin(path, named) || (isGlob(named) && fits()(path));
  if (!isReached) return undefined;
  if (isPatch && /^(?:@@|\*\*\* Begin Patch)/m.test(event.command)) return path => isReached(path) && event.command.includes(baseName(path));
  if (copiers.test(program)) return path => isReached(path) && (!relativeTo(path, named) || isCopiedOver(path, named, args));
  const tool = /^(?:p?npm|yarn|bun) (?:\S+ )?lint/.test([program, ...args].join(' ')) ? 'eslint' : program;
  const [, files] = formats.find(([programs]) => programs.test(tool)) ?? [];
  return path => isReached(path) && (files?.test(path) ?? true);
}

/** A search or a read names a folder too, and changes nothing. */
const mayChangeFiles = ({kind, action, outcome}: Outline) =>
  outcome !== 'rejected' && (kind === 'shell' || (kind === 'call' && action !== 'search' && action !== 'read'));

/** `isCommitted`: the version in hand is a commit's. `stateAt` is how the file stood with git before a position. */
type Options = {isCommitted?: boolean; stateAt?(position: number): PathState};

const mostExcused = 20;
const mostPathsKept = 100;

export function createSweeps(timeline: Timeline) {
  const commandsOn = oncePerKey((name: Path) => timeline.touching(name).filter(position => mayChangeFiles(timeline.outline(position))));
  const patternsByFolder = once(() => groupBy([...timeline.paths()].filter(path => isGlob(path)), glob => globBase(glob) || '/'));
  const patternsIn = oncePerKey((folder: Path) => patternsFitting(patternsByFolder().get(folder) ?? []));

  const testsAt = oncePerKey((position: number) => {
    const event = timeline.is(position, 'onlyPrinting') ? undefined : commandAt(timeline, position);
    return event ? fileUses(event.command, event.dialect).flatMap(use => {
      const test = rewrittenBy(use, event);
      return test ? {test, isInCommits: !rewrittenBy(use, event, {isCommitted: true})} : [];
    }) : [];
  });
  /** How git brought in another version during a call, if nothing else in it rewrites files. */
  const gitVerbAt = oncePerKey((position: number) => {
    const event = commandAt(timeline, position)!;
    const uses = fileUses(event.command, event.dialect).filter(use => rewrittenBy(use, event));
    const words = new Set(uses.map(use => (use.use === 'changes' && use.by?.join(' ')) || ''));
    const [only = ''] = words.size === 1 && event.outcome === 'completed' ? words : [];
    const isAllOfGit = [...words].every(each => /^git (?:stash|pull|merge|rebase|switch|checkout(?: -\S+)* \S+$)/.test(each));
    if (/^git stash (?:pop|apply)(?: -q| --index)?$/.test(only)) return 'unstash';
    if (/^git stash(?: push| save|$| -)/.test(only)) return 'stash';
    return /^git (?:checkout|switch|pull|merge|cherry-pick|revert)(?!.* (?:-m|-p|--merge|--autostash|--rebase|--abort))/.test(only)
      && !/^git checkout.* [^-]\S* [^-]/.test(only) ? 'move' : (isAllOfGit ? 'other' : undefined);
  });

  /** Of commands that may have rewritten a file, newest first, the first that is not known to have left it alone. */
  function firstUnexcused(positions: readonly number[], stateAt: Options['stateAt']) {
    for (let index = 0; index < positions.length; index++) {
      const [position, earlier] = [positions[index]!, positions[index + 1]];
      const verb = gitVerbAt(position);
      const {standing, standingAt} = (verb && stateAt?.(position)) || {};
      // What a status passed over is committed or ignored, and a stash takes neither.
      const hasNoEdits = standingAt !== undefined && standing !== 'dirty';
      const isSpared = standing === 'untracked' || standing === 'ignored' || (verb === 'move' && standing === 'dirty') || (verb === 'stash' && hasNoEdits);
      // Git refuses to bring in a version over uncommitted work, and a stash that is put straight back changes nothing.
      if (verb === 'unstash' && earlier !== undefined && gitVerbAt(earlier) === 'stash') index++;
      else if (!isSpared) return position;
    }

    return undefined;
  }

  const rewriting = (positions: readonly number[]) => positions.filter(position => testsAt(position).length > 0);
  const rewritingOn = oncePerKey((name: Path) => rewriting(commandsOn(name)));
  const onUnknownNames = once(() =>
    rewriting([...new Set([...timeline.paths()].flatMap(name => (hasVariable(name) ? commandsOn(name) : [])))].sort((a, b) => a - b)));

  const namesOver = oncePerKey((path: Path) => foldersAbove(path).flatMap(folder => [...patternsIn(folder)(path), folder]), mostPathsKept);

  /** The last such command strictly between two moments. One that may have rewritten the file goes before any other. */
  return (path: Path, host: string | undefined, after: number, before: number, {isCommitted = false, stateAt}: Options = {}) => {
    function* newestFirst(lists: ReadonlyArray<readonly number[]>, test: (position: number) => boolean) {
      for (const ran of lists) {
        for (let index = partitionPoint(ran, position => position < before) - 1; index >= 0 && ran[index]! > after; index--) {
          if (test(ran[index]!) && timeline.hostAt(ran[index]!) === host) yield ran[index]!;
        }
      }
    }

    const names = namesOver(path);
    const [any] = newestFirst(names.map(name => commandsOn(name)), position => !timeline.is(position, 'onlyPrinting'));
    const suspects = [...any === undefined ? [] : names.map(name => rewritingOn(name)), onUnknownNames()];
    const reaches = (position: number) => testsAt(position).some(({test, isInCommits}) => !(isCommitted && isInCommits) && test(path));
    const rewrites = new Set<number>();
    for (const position of newestFirst(suspects, reaches)) if (rewrites.add(position).size > mostExcused || !gitVerbAt(position)) break;
    const ordered = [...rewrites].sort((a, b) => b - a);
    const rewrite = ordered.length > mostExcused ? ordered[0] : firstUnexcused(ordered, stateAt);
    const position = rewrite ?? any;
    return position === undefined ? undefined : {position, rewrites: rewrite !== undefined};
  };
}
