import {commandAt, resultOf} from '../files/log/call-records.ts';
import type {Event, EventId, Timeline} from '../model/event.ts';
import type {Repository} from '../sources/collection.ts';
import {groupBy, partitionPoint} from '../util/lists.ts';
import {once, oncePerKey} from '../util/once.ts';
import {foldersAbove, inFolder, isWithin, resolvePath, type Path} from '../util/paths.ts';
import {gitCommands} from './commands.ts';
import {ancestryIn, isNoCommit, listMoves, refOf, repositoryOf} from './ref-moves/moves.ts';

const callsSearched = 1000;
const mostCallsOnFolder = 5;

/** What the reflogs and the logged commands say of each work tree. They are read when first needed. */
export function workTrees(timeline: Timeline, repositories: readonly Repository[]) {
  const moves = once(() => listMoves(timeline));
  const entries = once(() => moves().flatMap(move => move.entries));
  const byEvent = once(() => new Map(moves().flatMap(move => move.entries.map(({id}) => [id, move] as const))));
  const heads = once(() => groupBy(entries(), entry => (refOf(entry) === 'HEAD' ? repositoryOf(entry) : undefined)));
  const subjects = once(() => {
    const commits = entries().filter(({text}) => text.startsWith('commit'));
    return new Map(commits.map(({to, text}) => [to, text.slice(text.indexOf(': ') + 2)]));
  });
  const stashes = once(() => new Set(entries().filter(entry => refOf(entry) === 'refs/stash').map(({to}) => to)));
  const names = once(() => {
    const logged = Array.from(timeline.ofKind('ref'), position => timeline.entry(position).origin?.source.repository ?? []).flat();
    return [...new Set([...repositories.map(({name}) => name), ...logged])].sort((a, b) => b.length - a.length);
  });

  /** The innermost work tree that holds a path. */
  const containing = (path: Path) => names().find(name => isWithin(path, name));
  const ran = once(() => timeline.ofKind('call', 'shell').filter(position => /^(?:shell|script)$/.test(timeline.entry(position).action ?? 'shell')));
  const gitCommandsAt = oncePerKey((position: number) => {
    const event = commandAt(timeline, position);
    return event && event.outcome !== 'rejected' ? gitCommands(event.command, event).map(command => ({...command, position, time: event.time})) : [];
  });
  const lastEntry = (repository: Path, ref: string, time = Infinity) =>
    entries().findLast(entry => (entry.time ?? 0) <= time && refOf(entry) === ref && repositoryOf(entry) === repository);

  const namesWorkTree = (folder: Path) => timeline.touching(folder).slice(-mostCallsOnFolder).some(position => gitCommandsAt(position)
    .some(({verb, operands, folder: cwd}) => verb === 'worktree' && operands.some(word => resolvePath(word, inFolder(cwd, timeline.entry(position))) === folder)));

  return {
    containing,
    /** The same, where that may be a linked work tree which was removed since. */
    topOf: oncePerKey((folder: Path) => {
      const outer = containing(folder);
      return [folder, ...foldersAbove(folder)].find(each => each === outer || namesWorkTree(each));
    }),
    lastEntry,

    /** The git commands that were logged in a work tree from a time up to a position, oldest first. */
    commandsIn(repository: Path, since: number, until: number) {
      const [start, end] = [timeline.positionAt(since), until].map(bound => partitionPoint(ran(), position => position < bound)) as [number, number];
      return Array.from(ran().subarray(Math.max(start, end - callsSearched), end), position => gitCommandsAt(position)).flat()
        .filter(({folder}) => folder && containing(folder) === repository);
    },

    ancestry: once(() => ancestryIn(moves())),
    /** The moves that an event is, or that witness it. */
    movesOf: ({event, witnesses}: {event: Event; witnesses: readonly EventId[]}) => [event.id, ...witnesses].flatMap(id => byEvent().get(id) ?? []),
    subjectOf: (commit: string) => subjects().get(commit),
    isListedStash: (commit: string) => stashes().has(commit),
    /** What the commands that popped stashes in a work tree printed. It names each by its id. */
    stashOutput: (repository: Path) => timeline.touching(repository)
      .filter(position => /\bstash +(?:pop|branch)\b/.test(commandAt(timeline, position)?.command ?? ''))
      .map(position => resultOf(timeline, position)?.text).join('\n'),

    /** The commit that was checked out just before a time, or when the reflog begins. */
    headAt(repository: Path, time = Infinity) {
      const log = heads().get(repository) ?? [];
      const [first] = log;
      const atStart = first && (isNoCommit(first.from) ? first.to : first.from);
      const commit = log[partitionPoint(log, entry => (entry.time ?? 0) <= time) - 1]?.to ?? atStart;
      return commit && !isNoCommit(commit) ? commit : undefined;
    },

    /** Where each ref's log ends. */
    loggedTips: (repository: Path) =>
      [...new Map(entries().filter(entry => repositoryOf(entry) === repository).map(entry => [refOf(entry), entry.to])).values()]
        .filter(id => !isNoCommit(id)),

    lastTipOf: (repository: Path, branch: string, time = Infinity) =>
      heads()
        .get(repository)
        ?.findLast(entry => (entry.time ?? 0) <= time && entry.text.startsWith(`checkout: moving from ${branch} to `))?.from,
  };
}

export type WorkTrees = ReturnType<typeof workTrees>;
