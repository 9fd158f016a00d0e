import {agentOf} from '../../agents/index.ts';
import type {FileUse} from '../../model/finding.ts';
import {isForeign} from '../../shell/dialects.ts';
import {fileUses, simpleCommands, type SimpleCommand} from '../../shell/trace.ts';
import {isGlob, shellGlob} from '../../util/globs.ts';
import {groupBy} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import {baseName, foldersAbove, inDirectory, namesOf, resolvePath, type Path} from '../../util/paths.ts';
import {withoutOptions} from '../../util/text.ts';
import {nameOfEvent, type CommandEvent} from './call-records.ts';
import {maybeRewritten, type Step} from './known.ts';
import {printedDiffs} from './printed-diffs.ts';
import {cutMark, inCodePage, printedLines, windowsComplaint} from './printed-lines.ts';
import {isLikelyInto} from './renames.ts';
import {sedEdit} from './sed.ts';
import {rewrittenBy} from './sweeps.ts';
import type {Steps} from './tool-steps.ts';

/** What a command printed. It is read only when needed. */
type Output = () => {text: string; exitCode?: number; isRelayed: boolean} | undefined;

const complaint =
  /No such file or directory|Permission denied|Operation not permitted|Read-only file system|No space left|cannot overwrite|syntax error/i;

/** Whether a write in the command is known to have been carried out. */
function wasWritten(event: CommandEvent, use: Extract<FileUse, {content: string}>, output: Output) {
  const {text = '', exitCode} = output() ?? {};
  if (isForeign(event.dialect)) return use.certain && event.outcome === 'completed' && !windowsComplaint.test(text);
  const refusals = text.split('\n').filter(line => complaint.test(line));
  if (event.outcome === 'completed' && refusals.length === 0) return use.certain || isStraight(event.command.replace(use.content, ''));
  const hasRun = event.outcome === 'completed' || (event.outcome === 'failed' && exitCode !== undefined);
  return use.certain && hasRun && !refusals.some(line => line.includes(baseName(use.path)) || /syntax error/i.test(line));
}

/** With no branch in it, a command that succeeded without complaint ran all its parts. */
const isStraight = (command: string) =>
  !/\|\||(?:^|[\s;&(])(?:if|for|while|until|case|test|grep|false|exit|function|\[\[?)\s|\(\)|\b(?:if|foreach|catch|switch) ?[({]/.test(command);

const removers = new Set(['rm', 'unlink', 'trash', 'shred']);

/** What a command that may change a file did to it, where that can be told. */
function changeStep(event: CommandEvent, commands: readonly SimpleCommand[], path: Path, output: Output): Step {
  const naming = commands.filter(({part}) => part.includes(baseName(path)));
  const [only] = naming;
  if (only && naming.every(({program, args}) => removers.has(program) || (program === 'git' && args[0] === 'rm'))) return {type: 'removed'};
  if (only && naming.length === 1 && ['mv', 'cp'].includes(only.program) && only.args.every(word => !/^-(?![fpva]+$)/.test(word))) {
    const base = inDirectory(only.directory, event);
    const [source, target, ...more] = withoutOptions(only.args).map(word => resolvePath(word, base));
    if (only.program === 'mv' && source === path) return {type: 'removed'};
    const hasRun = event.outcome === 'completed' && isStraight(event.command) && ![complaint, windowsComplaint].some(each => each.test(output()?.text ?? ''));
    const isAlone = !commands.some(({part}) => part !== only.part && part.includes(baseName(source ?? '')));
    if (source && target === path && more.length === 0 && hasRun && isAlone && !isLikelyInto(source, target)) return {type: 'from', path: source};
  }

  return maybeRewritten(nameOfEvent(event));
}

const mayHaveStrayed = ({subagent, agent, origin}: CommandEvent) =>
  subagent !== undefined && agentOf(agent)?.sharesShellIn?.test(origin?.source.agentVersion ?? '');

/** The edit of a `sed -i` that certainly ran, with its words as they stand in the log. */
function sedStep(event: CommandEvent, commands: readonly SimpleCommand[], use: FileUse, output: Output): Step | undefined {
  const [program, ...args] = (use.use === 'changes' && use.by) || [];
  const unquoted = event.command.replace(/'[^']*'|"[^"$`\\]*"/g, '\'\'');
  if (program !== 'sed' || event.outcome !== 'completed' || /[$`|"]|(?<!&)&(?!&)/.test(unquoted) || !isStraight(unquoted)) return undefined;
  const isDirect = commands.some(each => each.part.startsWith('sed ') && each.args.join('\0') === args.join('\0'));
  const isChained = /&&[^]*\bsed [^]*[;\n]\s*\S/.test(unquoted.replace(/^cd \S+ &&/, ''));
  const edit = isDirect && !isChained && !/^sed: |\bcd: /m.test(output()?.text ?? 'sed: ') ? sedEdit(args) : undefined;
  return edit && {type: 'rewrite', edit};
}

/** Reads a command once, for the steps of any file. `rootOf` gives the work tree that holds a folder. */
export function shellSteps(event: CommandEvent, output: Output, rootOf: (folder: Path) => Path | undefined) {
  const commands = once(() => simpleCommands(event.command, event.dialect));
  const uses = (event.outcome === 'rejected' ? [] : fileUses(event.command, event.dialect))
    .map((use, turn) => ({use, turn, named: resolvePath(use.path, event), rewrites: rewrittenBy(use, event)}));
  const printing = uses.filter(({use}) => use.use === 'prints');
  const byName = groupBy(uses, ({use, named}) => (use.use === 'prints' ? undefined : named));
  const patterns = uses.filter(({use, named}) => use.use === 'changes' && (isGlob(named) || named.includes('$')))
    .map(each => ({...each, fits: shellGlob(each.named)}));

  const lines = once(() => {
    const isUsable = printing.length > 0 && event.outcome === 'completed' && output()?.isRelayed === false;
    return isUsable ? printedLines(event, output()!.text) : undefined;
  });
  const diffs = once(() => {
    const {text = '', isRelayed} = (printing.some(({use}) => use.path.endsWith('**')) && output()) || {};
    return text ? printedDiffs(event, commands(), {text, isCut: isRelayed === true || cutMark.test(text)}, rootOf) : undefined;
  });

  function usesOf(path: Path) {
    const above = foldersAbove(path).flatMap(folder => (isGlob(folder) ? [] : byName.get(folder) ?? []));
    const fitting = patterns.filter(({named, fits, rewrites}) => named !== path && (fits(path) || rewrites?.(path)));
    return [...byName.get(path) ?? [], ...above.filter(({use}) => use.use === 'changes'), ...fitting].sort((a, b) => a.turn - b.turn);
  }

  function effectOf({use, named, rewrites}: (typeof uses)[number], path: Path): Step {
    const isNamed = named === path || (!named.includes('$') && namesOf(named).length === namesOf(path).length && shellGlob(named)(path));
    const edited = isNamed ? sedStep(event, commands(), use, output) : undefined;
    if (edited) return edited;
    if (named !== path) return rewrites?.(path) ? maybeRewritten(nameOfEvent(event)) : {type: 'swept'};
    if (!('content' in use)) return changeStep(event, commands(), path, output);
    if (!wasWritten(event, use, output)) return {type: 'unknown', doubt: `whether ${nameOfEvent(event)} wrote to it is not recorded`};
    const text = use.content;
    // Which line endings, mark and encoding PowerShell writes depends on its version.
    const bytes = isForeign(event.dialect) ? {endings: 'dropped', doubt: inCodePage(text)} as const : {endings: 'kept'} as const;
    return use.use === 'writes' ? {type: 'copy', text, from: 'shell command that wrote it', ...bytes} : {type: 'append', text};
  }

  /** What was printed of a file goes before the command's changes to it, or after them. In their midst it is of no use. */
  function withPrinted(path: Path, changes: typeof uses): Steps {
    const effects = changes.map(change => effectOf(change, path));
    const {before = [], after = []} = lines()?.stepsOf(path) ?? {};
    const shown = diffs()?.get(path) ?? [];
    const turns = printing.filter(({named}) => named === path || isGlob(named)).map(({turn}) => turn);
    const isFirst = uses.every(({use, turn}) => use.use === 'prints' || turn > turns.at(-1)!);
    const late = [...after, ...isFirst ? [] : shown];
    const earlier = changes.filter(({turn}) => turn < turns[0]!).length;
    const isInMidst = changes.slice(earlier).some(({turn}) => turn < turns.at(-1)!);
    return {before: [...before, ...isFirst ? shown : []], after: effects.toSpliced(earlier, 0, ...isInMidst ? [] : late)};
  }

  return {
    /** The files that only its output names. */
    printed: once(() => new Set([...lines()?.paths ?? [], ...diffs()?.keys() ?? []])),
    /** Whether it does nothing to files but put committed versions back, and remove others. */
    restores: () => commands().some(({program, args}) => program === 'git' && /^(?:checkout|restore|reset|stash)$/.test(args[0] ?? ''))
      && commands().every(({program, args}) => /^(?:cd|echo|ls|rm)$/.test(program)
        || (program === 'git' && /^(?:checkout|restore|reset|stash|clean|status|fetch|log|diff)$/.test(args[0] ?? '') && !/^(?:pop|apply)$/.test(args[1] ?? ''))),
    stepsOf(path: Path): Steps {
      const steps = withPrinted(path, usesOf(path));
      const isRelative = uses.some(({use, named}) => named === path && use.use !== 'changes' && !/^[/~]/.test(use.path));
      const doubt = `${nameOfEvent(event)} ran in a shell that subagents shared, so it may have been in another folder`;
      return isRelative && mayHaveStrayed(event) ? {...steps, after: [...steps.after, {type: 'unknown', doubt}]} : steps;
    },
  };
}
