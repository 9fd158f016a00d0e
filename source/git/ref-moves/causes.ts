// Which recorded command caused which reflog entry.
import {agentOf} from '../../agents/index.ts';
import type {Entry, EventOf, Timeline} from '../../model/event.ts';
import type {Link, Match} from '../../model/finding.ts';
import {partitionPoint} from '../../util/lists.ts';
import {baseName, isWithin} from '../../util/paths.ts';
import {gitCommands, type GitCommand} from '../commands.ts';
import {commonDirectory, mayDrop, refOf, repositoryOf, type Move} from './moves.ts';

type Actor = EventOf<'call' | 'shell'>;
type Candidate = {move: Move; actor: Actor; command: GitCommand; distance: number; namesCommit: boolean};

export type Cause = {link: Link; actor: Actor};

// A reflog's clock has whole seconds, and an agent writes its record a little before or after the act.
const slack = 10_000;
const longestWithoutEnd = 600_000;
const longestBeforeStamp = 120_000;

/** The commands that write each kind of entry, besides the one that it is named for. */
const alsoWrittenBy: Record<string, string[]> = {
  reset: ['stash', 'worktree', 'merge', 'cherry-pick', 'revert', 'am'],
  checkout: ['switch', 'bisect'],
  branch: ['checkout', 'switch', 'worktree'],
  rebase: ['pull'],
  commit: ['cherry-pick', 'merge', 'revert'],
};

const writesOneEntry = new Set(['reset', 'commit', 'checkout', 'update-ref']);

function fits({verb, entries: [event]}: Move, command: GitCommand) {
  if (command.verb !== verb && !alsoWrittenBy[verb]?.includes(command.verb)) return false;
  if (command.options.includes('--dry-run')) return false;
  const isComputed = command.operands.some(word => /[$`]/.test(word));
  if (verb === 'reset') {
    const target = event.text.replace(/^reset: moving to /, '');
    if (command.verb === 'reset') return isComputed || (command.operands[0] ?? 'HEAD') === target;
    return command.verb === 'stash' || command.verb === 'worktree' ? event.from === event.to : command.options.includes('--abort');
  }

  const [, remote, branch] = /^refs\/remotes\/([^/]+)\/(.+)$/.exec(refOf(event) ?? '') ?? [];
  if (verb !== 'push' || !branch || isComputed || command.operands.length === 0) return true;
  const destinations = command.operands
    .slice(command.operands.indexOf(remote!) + 1)
    .map(word => word.replace(/^(?:.*:|\+)(?:refs\/heads\/)?/, ''));
  return command.operands.includes(remote!) && (destinations.length === 0 || destinations.some(name => name === branch || name === 'HEAD'));
}

function spanOf(timeline: Timeline, {position, kind, time, partner, outcome, agent, origin}: Entry) {
  // A line of history with no time could be from any year. An undated call is at least no older than its session.
  if (time === undefined) return agent === 'shell' ? undefined : {from: origin?.source.firstTime ?? 0, to: Infinity};
  const last = timeline.endingOf(position) ?? (outcome === 'background' || kind === 'shell' ? undefined : partner);
  const end = last === undefined ? undefined : timeline.entry(last).time;
  const isStampedLate = agentOf(agent)?.mayStampLate === true && end !== undefined && end - time < 20;
  return {from: time - (isStampedLate ? longestBeforeStamp : 0), to: Math.max(time, end ?? time + longestWithoutEnd)};
}

/** Tells whether a command that ran in a folder can have made a move. */
function locator(moves: readonly Move[]) {
  const commonOf = new Map(
    moves.flatMap(({entries}) => entries.map(entry => [repositoryOf(entry), commonDirectory(entry)] as const)),
  );
  const deepestFirst = [...commonOf.keys()].filter(name => name !== undefined).sort((a, b) => b.length - a.length);
  return ({entries: [event]}: Move, {folder}: GitCommand, namesCommit: boolean) => {
    const repository = repositoryOf(event);
    if (!folder || !repository) return true;
    const ranIn = deepestFirst.find(name => isWithin(folder, name));
    // A repository may have been copied away from where the agent knew it.
    if (!ranIn) return namesCommit || baseName(folder) === baseName(repository);
    return (
      ranIn === repository
      || (refOf(event) !== 'HEAD' && commonOf.get(ranIn) !== undefined && commonOf.get(ranIn) === commonDirectory(event))
    );
  };
}

function movesDuring(moves: readonly Move[], from: number, to: number) {
  const indexAt = (time: number) => partitionPoint(moves, ({entries}) => (entries[0].time ?? 0) < time);
  return moves.slice(indexAt(from - slack), indexAt(to + slack));
}

function candidatesOf(timeline: Timeline, moves: readonly Move[], matchesAt?: (position: number) => readonly Match[]) {
  const canHaveMade = locator(moves);
  // With no time to go by, one commit or checkout looks like any other.
  const notable = moves.filter(move => move.verb === 'reset' || mayDrop(move));
  const candidates: Candidate[] = [];
  for (const position of timeline.ofKind('call', 'shell')) {
    const entry = timeline.entry(position);
    const span = entry.outcome === 'rejected' ? undefined : spanOf(timeline, entry);
    const during = span ? movesDuring(entry.time === undefined ? notable : moves, span.from, span.to) : [];
    const actor = during.length > 0 ? timeline.event(position) : undefined;
    if (!span || (actor?.kind !== 'call' && actor?.kind !== 'shell') || !actor.command) continue;

    const scripted = entry.severity ? matchesAt?.(position).filter(({script}) => script).map(({part}) => part) ?? [] : [];
    const commands = [actor.command, ...scripted].flatMap(text => gitCommands(text, actor));
    const output = commands.length > 0 && actor.partner !== undefined ? timeline.event(actor.partner).text : '';
    for (const command of commands) {
      for (const move of during) {
        const [{to, time = 0, host}] = move.entries;
        if (!fits(move, command) || (host && actor.host && host !== actor.host)) continue;
        if (actor.kind === 'shell' && actor.seconds && time > span.from + (actor.seconds * 1000) + slack) continue;
        const namesCommit = output.includes(to.slice(0, 7));
        // Git prints where a hard reset ended, so a different commit rules the entry out.
        if (move.verb === 'reset' && !namesCommit && entry.time === undefined && output.includes('HEAD is now at ')) continue;
        const distance =
          entry.time === undefined ? slack + 1 : Math.max(0, span.from - time - 999, time - (actor.kind === 'shell' ? span.from : span.to));
        if (canHaveMade(move, command, namesCommit)) candidates.push({move, actor, command, distance, namesCommit});
      }
    }
  }

  return candidates;
}

function linkOf({move: {entries: [event]}, actor, namesCommit}: Candidate): Link {
  const moved = `${refOf(event) ?? 'a ref'} moved from ${event.from.slice(0, 7)} to ${event.to.slice(0, 7)}`;
  const reason = namesCommit ? 'the command\'s output names the same commit'
    : actor.time === undefined ? 'the command fits, but has no time' : 'the command and the time fit';
  return {
    type: 'witness',
    event: actor.id,
    other: event.id,
    basis: namesCommit ? 'recorded' : 'inferred',
    detail: `In the reflog ${moved}; ${reason}.`,
  };
}

/** Gives each move to the command that fits it best. A command that writes one entry gets one. */
export function findCauses(timeline: Timeline, moves: readonly Move[], matchesAt?: (position: number) => readonly Match[]) {
  const causes = new Map<Move, Cause>();
  const spent = new Set<GitCommand>();
  const ranked = candidatesOf(timeline, moves, matchesAt).sort(
    (a, b) => Number(b.namesCommit) - Number(a.namesCommit) || a.distance - b.distance,
  );
  for (const candidate of ranked) {
    const {move, actor, command} = candidate;
    if (causes.has(move) || spent.has(command)) continue;
    if (command.verb === move.verb && (writesOneEntry.has(move.verb) || actor.time === undefined)) spent.add(command);
    causes.set(move, {link: linkOf(candidate), actor});
  }

  return causes;
}
