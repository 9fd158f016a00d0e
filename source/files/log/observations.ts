// What one event shows of paths: what its commands listed, made, changed, moved and removed.
import {isHookedExactly} from '../../capture/cross-check/captured-calls.ts';
import {gitCommand} from '../../git/commands.ts';
import type {WorkTrees} from '../../git/work-trees.ts';
import type {Attachments, EventOf, Timeline} from '../../model/event.ts';
import type {FileChange, FileCopy} from '../../model/fact.ts';
import type {Run} from '../../shell/frame.ts';
import {knownPrograms, trace} from '../../shell/trace.ts';
import {concatMap} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import {baseName, inDirectory, inFolder, resolvePath, type PathBase} from '../../util/paths.ts';
import {justAfter, justBefore, type Moment, type Observation} from '../provider.ts';
import {commandAt, commandOutput, copiesOf, resultOf, type CommandEvent} from './call-records.ts';
import {seenByGit} from './git-status.ts';
import {calledAs, isFilter, listers, missingIn, searchResults, type Seen} from './listings.ts';
import {cutMark, printedLines} from './printed-lines.ts';
import {printoutsOf} from './printouts.ts';
import {isLikelyInto, renamingBy} from './renames.ts';
import {isWindowsListing, seenOnWindows} from './windows-listings.ts';

export type Logs = {timeline: Timeline; attachments: Attachments; trees: WorkTrees};

/** They fail on a file that is not there. The first operand of some is a program or a pattern. */
const readers = /^(?:cat|head|tail|nl|less|stat|file|diff|cmp|md5sum|xxd|unzip|sqlite3|source|(?<afterFirst>sed|awk|jq|grep|rg))$/;
const interpreters = /^(?:(?:ba|z)?sh|node|python[\d.]*|ruby)$/;
const removals = /^(?:delete|delete-tree|shred)$/;
const rewrites = /^(?:write|append|replace|empty|edit)$/;
const destructiveVerbs = /^(?:reset|clean|checkout|restore|switch|rm)$/;
const hookReach = 50;

/** Each becomes the observation itself. */
function placed(all: readonly Seen[], base: PathBase, moment: Moment): Observation[] {
  return all.filter(({path}) => !path.includes('$('))
    .map(seen => Object.assign(seen, {path: resolvePath(seen.path, base), to: seen.to === undefined ? undefined : resolvePath(seen.to, base), moment}));
}

/** With one source, the destination is a folder only if it looks like one. */
function transfers(operands: string[], says: 'moved' | 'copied'): Seen[] {
  const [destination = '', ...sources] = operands.toReversed();
  const isInto = (source: string) =>
    sources.length > 1 || /\/$|^\.\.?$|^~$/.test(destination) || source.includes('*') || isLikelyInto(source, destination);
  return sources.map(path => ({path, says, to: isInto(path) ? `${destination}/${baseName(path.replace(/\/$/, ''))}` : destination}));
}

function seenInWords({program, argv, options, operands}: Run): Seen[] {
  const words = operands.map(({text}) => text);
  const isPlain = !options.some(({name}) => /^(?:-[ntiu]|--(?:no-clobber|target-directory|update))$/.test(name));
  if (program === 'mkdir') return words.map(path => ({path, says: 'made', isFolder: true}));
  if (program === 'ln' && options.some(({name}) => name === '-s') && words.length === 2 && !/(?:\/|^\.\.?)$/.test(words[1]!)) {
    return [{path: words[1]!, says: 'linked', linksTo: words[0]}];
  }

  if (program === 'mv' || program === 'cp') return isPlain ? transfers(words, program === 'mv' ? 'moved' : 'copied') : [];
  return program === 'git' && argv[1] === 'mv' ? transfers(words.slice(1), 'moved').map(seen => ({...seen, isByGit: true})) : [];
}

function filesRead(run: Run): Seen[] {
  const {program, operands} = run;
  const reader = readers.exec(calledAs(run));
  const words = reader ? operands.slice(reader.groups!.afterFirst ? 1 : 0) : operands.slice(0, interpreters.test(program) ? 1 : 0);
  return words.filter(({text}) => /^[^*?$\\|;(\n]*\.[a-z]\w*$/i.test(text) && !/\s-|^\S*:/.test(text)).map(({text}) => ({path: text, says: 'exists'}));
}

/** The results of a search stand as a pattern, which may fit more than the search found. */
function seenInAction({argv: [, effect = ''], subjects: [path] = []}: Run): Seen[] {
  if (path === undefined || path.includes('**')) return [];
  if (removals.test(effect)) return [{path, says: 'absent'}];
  return rewrites.test(effect) && !path.includes('*') ? [{path, says: 'changed'}] : [];
}

const isRemoval = ({program, argv, operands}: Run) =>
  (program === ':file' ? removals.test(argv[1]!) : program === 'git' && operands.slice(0, 2).some(({text}) => destructiveVerbs.test(text)));

/** What comes before the first removal, as in `git status && git reset --hard`, shows the files as that removal found them. */
function turningPoint(runs: readonly Run[]) {
  const removal = runs.findIndex(run => isRemoval(run));
  return removal === -1 ? runs.findIndex(({program}) => /^(?::file|mv|cp|mkdir|git)$/.test(program)) : removal;
}

const noSuchFile = /No such file|Cannot find path/;

/** A command that has been traced. Most name no file, and their output is never read. */
function readCommand({timeline, attachments}: Logs, event: CommandEvent) {
  const runs = trace(event.command, knownPrograms(), undefined, event.dialect).runs.filter(({wraps, frame}) => !wraps && !frame.remote);
  const output = once(() => commandOutput(timeline, attachments, event));
  // `diff` exits with 1 on files that differ.
  const hasCompared = () => runs.length === 1 && /^(?:diff|cmp)$/.test(runs[0]!.program) && output()?.exitCode === 1;
  const readsFiles = runs.some(run => isWindowsListing(run) || ((listers.has(run.program) || readers.test(calledAs(run))) && !isFilter(run)));
  return {
    event, runs, output, readsFiles,
    turn: turningPoint(runs),
    listings: runs.filter(run => isWindowsListing(run)),
    printoutOf: printoutsOf(event, runs, () => output()?.text),
    hasRun: event.outcome === 'completed' || (event.kind === 'shell' && event.outcome === undefined),
    foundAll: once(() => (event.outcome === 'completed' || hasCompared()) && !/\|\||2> ?\/dev\/null|\bif\b/.test(event.command)
      && !noSuchFile.test(output()?.text ?? '')),
  };
}

type Command = ReturnType<typeof readCommand>;

function observedInRun({event, runs, turn, listings, output, printoutOf, hasRun, foundAll}: Command, index: number, trees: WorkTrees): Observation[] {
  const run = runs[index]!;
  const {program, argv, options, frame: {directory, part}} = run;
  const step = 0.1 / runs.length;
  const moment = turn === -1 || index < turn ? justBefore(event.position) - (runs.length - index) * step : justAfter(event.position) + index * step;
  if (program === ':file') return hasRun ? placed(seenInAction(run), event, moment) : [];
  // Their output is read as one, so it tells nothing if some ran before a change and some after.
  if (run === listings[0] && output() && (index > turn || runs.indexOf(listings.at(-1)!) < turn)) {
    const {text} = output()!;
    return placed(seenOnWindows(text, listings, runs, event, hasRun && !event.command.includes('|') && !cutMark.test(text)), event, moment);
  }

  const base = once(() => inDirectory(directory, event));
  const mayRename = hasRun && (program === 'mv' || program === 'cp') && !options.some(({name}) => /^-[niu]$/.test(name));
  const renaming = mayRename ? renamingBy(argv, event.command, base()) : undefined;
  if (renaming) return [{path: renaming.from, to: renaming.to, pathOf: renaming.pathOf, says: program === 'mv' ? 'moved' : 'copied', moment}];

  const read = filesRead(run);
  const isDone = hasRun && !(program === 'mv' && /^mv: /m.test(output()?.text ?? ''));
  const listed = isFilter(run) ? undefined : listers.get(calledAs(run))?.(printoutOf(run));
  const seen = (read.length > 0 && foundAll() ? read : []).concat(isDone ? seenInWords(run) : [], listed ?? []);
  const own = seen.length > 0 ? placed(seen, base(), moment) : [];
  const git = program === 'git' ? gitCommand({program, args: argv.slice(1), directory, part: part.text, remote: false}, event) : undefined;
  if (!git?.folder) return own;
  const shown = seenByGit({...git, folder: git.folder, root: trees.topOf(git.folder)}, () => printoutOf(run), hasRun);
  return own.concat(placed(shown, inFolder(git.folder, event), moment));
}

/** Which files a loop, a choice or a redirect read shows only in the lines that it printed. */
function observedInLines({event, turn, output, foundAll}: Command): Observation[] {
  const isUnclear = turn === -1 && event.outcome === 'completed' && /\bfor \w+ in [^;\n]*\*|\|\||\bif |\bcat < |\| *(?:while|xargs) /.test(event.command);
  if (!isUnclear || output()?.isRelayed !== false) return [];
  const lines = printedLines(event, output()!.text);
  return lines.paths.filter(path => lines.stepsOf(path).before.some(({type}) => type === 'seen' || foundAll()))
    .map(path => ({path, says: 'exists', isFolder: false, moment: justBefore(event.position)}));
}

function observedMissing({event, runs, output}: Command) {
  const text = runs.every(({frame}) => frame.directory === undefined) ? output()?.text ?? '' : '';
  return noSuchFile.test(text) ? placed(missingIn(text.split('\n')), event, justAfter(event.position)) : [];
}

function observedInCommand(logs: Logs, event: CommandEvent) {
  const command = readCommand(logs, event);
  const ofRuns = concatMap(command.runs.keys(), index => observedInRun(command, index, logs.trees));
  return command.readsFiles ? ofRuns.concat(observedInLines(command), observedMissing(command)) : ofRuns;
}

function seenInChange(change: FileChange): Seen[] {
  const {path} = change;
  if (change.type === 'delete') return [{path, says: 'absent'}];
  if (change.type === 'patch' && change.movedTo) return [{path, says: 'moved', to: change.movedTo}, {path: change.movedTo, says: 'changed'}];
  return [{path, says: change.type === 'write' ? 'made' : 'changed', isFolder: false}];
}

/** The files that an agent's program saw change while a call ran. */
function observedInCopies(call: EventOf<'call'>, copies: readonly FileCopy[]) {
  // A patch that adds a file does not say whether there was one.
  const isMade = ({before, after}: FileCopy) => before === null || (before === undefined && after !== undefined && call.action !== 'write');
  const found = copies.filter(copy => !isMade(copy)).map(({path}): Seen => ({path, says: 'exists', isFolder: false}));
  // What git itself put in the work tree is no edit.
  const isOfGit = /\bgit\b.*\b(?:pull|merge|rebase|checkout|switch|reset|restore|stash)\b/.test(call.command ?? '');
  const left = copies.filter(({read, applied}) => !read && (!isOfGit || applied?.type === 'delete')).map((copy): Seen =>
    ({path: copy.path, says: copy.applied?.type === 'delete' ? 'absent' : (isMade(copy) ? 'made' : 'changed'), isFolder: false}));
  return [...placed(found, call, justBefore(call.position)), ...placed(left, call, justAfter(call.position))];
}

/** A hook's record comes after its call's, and its hashes are of the files just before or after that call. */
function observedByHook(timeline: Timeline, capture: EventOf<'capture'>) {
  if (!capture.files?.length) return [];
  const key = timeline.callKeyOf(capture.position);
  const earlier = Array.from({length: Math.min(hookReach, capture.position)}, (_, back) => capture.position - back - 1);
  const calls = earlier.filter(position => timeline.outline(position).kind === 'call');
  // Some agents give a hook no id, or one for each step of a script.
  const isAlike = (position: number) => {
    const {session, command, path} = timeline.event(position) as EventOf<'call'>;
    return session === capture.session && (capture.command ? command?.includes(capture.command.trim()) : path === capture.path);
  };

  const call = calls.find(position => key !== undefined && timeline.callKeyOf(position) === key)
    ?? (isHookedExactly(capture) ? undefined : calls.find(position => isAlike(position)));
  const seen = capture.files.flatMap(({path, sha256, bytes: size}): Seen[] => {
    if (sha256 === null) return [{path, says: 'absent'}];
    return sha256 === undefined && size === undefined ? [] : [{path, says: 'exists', isFolder: false, sha256, size}];
  });
  return placed(seen, capture, (capture.phase === 'after' ? justAfter : justBefore)(call ?? capture.position));
}

export function observedIn(logs: Logs, position: number): Observation[] {
  const {timeline} = logs;
  if (timeline.outline(position).outcome === 'rejected') return [];
  const command = commandAt(timeline, position);
  const event = command ?? timeline.event(position);
  if (event.kind === 'capture') return observedByHook(timeline, event);
  const ofCommand = command ? observedInCommand(logs, command) : [];
  if (event.kind !== 'call') return ofCommand;
  if (event.action === 'search') {
    const lines = event.outcome === 'completed' ? resultOf(timeline, position)?.text.split('\n') : undefined;
    return placed(searchResults(lines ?? []), event, justBefore(position));
  }

  const changes = event.outcome === 'completed' ? event.changes ?? [] : [];
  const copies = copiesOf(timeline, event);
  if (changes.length + copies.length === 0) return ofCommand;
  const recorded = observedInCopies(event, copies);
  const isReplacing = (path: string) => event.action === 'write' || recorded.some(each => each.says === 'exists' && each.path === resolvePath(path, event));
  const asked = changes.flatMap(change => seenInChange(change))
    .map((seen): Seen => (seen.says === 'made' && isReplacing(seen.path) ? {...seen, says: 'changed'} : seen));
  return [...ofCommand, ...recorded, ...placed(asked, event, justAfter(position))];
}
