// What git lost, where the command and the reflog alone do not say.
import {sha256Hex} from '#sha256';
import type {Files} from '../../files/files.ts';
import {commandAt, outputOf} from '../../files/log/call-records.ts';
import {gitCommands} from '../../git/commands.ts';
import {refTips} from '../../git/git-directory.ts';
import {askRepository, type ObjectStore} from '../../git/objects.ts';
import {isBranch, listMoves, refOf, repositoryOf, type RefEvent} from '../../git/ref-moves/moves.ts';
import type {WorkTrees} from '../../git/work-trees.ts';
import type {EventOf} from '../../model/event.ts';
import {isFlagged, type Link, type Target} from '../../model/finding.ts';
import type {Repository} from '../../sources/collection.ts';
import {groupBy} from '../../util/lists.ts';
import {isWithin, resolvePath, type Path} from '../../util/paths.ts';
import {effectMatch, fileTargets, type AddedMatch, type Evidence, type Suspect} from './effect-rules.ts';

const clockSlack = 2000;
const callsLookedBack = 10;
const mostCommitsWalked = 5000;
const mostRebases = 20;
const longestRebase = 120_000;
const movesHead = new Set(['commit', 'checkout', 'switch', 'reset', 'merge', 'rebase', 'pull', 'push', 'cherry-pick', 'branch']);
const commitTargets = (ids: readonly string[]) => ids.map((name): Target => ({kind: 'commit', name}));

function gitCallAt({timeline, attachments}: Evidence, position: number) {
  const call = commandAt(timeline, position) as EventOf<'call'> | undefined;
  if (call?.kind !== 'call' || call.outcome !== 'completed') return undefined;
  return {call, commands: gitCommands(call.command!, call), output: () => outputOf(timeline, attachments, call)};
}

/** The commits of a `git log` that a reset to `target`, which landed on `landed`, left behind. */
function listedAbove(range: string | undefined, listing: string, target: string, landed: string | undefined) {
  const ids: string[] = listing.match(/(?<=^(?:commit |\* )?)[\da-f]{7,40}(?= |$)/gm) ?? [];
  if (range === `${target}..HEAD` || range === `${target}..`) return ids;
  const isOwnHistory = range === undefined || range === 'HEAD' || /^\d+$/.test(range);
  return isOwnHistory && landed ? ids.slice(0, Math.max(0, ids.findIndex(id => id.startsWith(landed)))) : [];
}

/** For a reset with no reflog at hand: the commits that the session had just listed or made. */
export function findListedCommits(evidence: Evidence, position: number): AddedMatch[] {
  const isGit = evidence.matchesAt(position).some(({family, severity, part}) => family === 'git' && isFlagged(severity) && part.includes('reset'));
  const own = isGit ? gitCallAt(evidence, position) : undefined;
  const reset = own?.commands.find(({verb, options}) => verb === 'reset' && options.includes('--hard'));
  if (!own || !reset?.operands[0] || own.commands.find(({verb}) => movesHead.has(verb)) !== reset) return [];
  const landed = /^HEAD is now at ([\da-f]+)/m.exec(own.output())?.[1];

  let distance = 0;
  for (const earlier of evidence.timeline.walk(position, -1, ['call'])) {
    const {commands = [], output} = gitCallAt(evidence, earlier) ?? {};
    const made = /^(?:HEAD|@)[~^]/.test(reset.operands[0]) && commands.findLast(({verb}) => movesHead.has(verb))?.verb === 'commit'
      ? commitsMade(evidence, earlier).findLast(({folder}) => folder === reset.folder) : undefined;
    if (made && !/[~^]0/.test(reset.operands[0])) return effectMatch('listed-commits', reset.part, commitTargets([made.id])).map(match => ({position, match}));
    if (++distance > callsLookedBack || commands.some(({verb, operands}) => movesHead.has(verb) && (verb !== 'branch' || operands.length > 0))) break;
    const [log, ...others] = commands.filter(({verb}) => verb === 'log');
    if (!log || others.length > 0 || log.folder !== reset.folder || log.options.some(option => /^--(?:all|reverse)$/.test(option))) continue;
    const ids = listedAbove(log.operands[0], output!(), reset.operands[0], landed);
    if (ids.length > 0) return effectMatch('listed-commits', reset.part, commitTargets(ids)).map(match => ({position, match}));
  }

  return [];
}

function commitsMade(evidence: Evidence, position: number) {
  const {commands = [], output} = gitCallAt(evidence, position) ?? {};
  const {folder, part} = commands.find(({verb}) => verb === 'commit') ?? {};
  const printed = folder ? [...output!().matchAll(/^\[(?<branch>[^\]\n]+) (?<id>[\da-f]{7,40})\] /gm)] : [];
  return printed.map(({groups}) => ({position, folder: folder!, part: part!, id: groups!['id']!, branch: groups!['branch']!}));
}

/** The commits up to these that no ref leads to. One that was amended, rebased or squashed lives on under its subject. */
async function withoutSuccessor(store: ObjectStore, ends: readonly string[], kept: readonly string[] = []) {
  const tips = [...(await store.resolveCommits(refTips(store.repository) ?? [])).values()];
  if (ends.length === 0 || tips.length === 0) return [];
  const loose = await store.history(ends, [...tips, ...kept], mostCommitsWalked);
  const subjects = loose.length > 0 ? (await store.history([...tips, ...kept], [], mostCommitsWalked)).map(({subject}) => subject).join('\n') : '';
  return loose.filter(({subject}) => !subjects.includes(subject));
}

/** Commits that a logged rebase dropped, or that a branch was forced away from. A rebase that squashed or reworded gives no way to tell. */
export async function findCommitsLeftOut({timeline}: Evidence, trees: WorkTrees, repositories: readonly Repository[]) {
  const entries = repositories.length > 0 ? listMoves(timeline).flatMap(move => move.entries) : [];
  const finished = entries.filter(entry => isBranch(refOf(entry)) && /^rebase[^:]*\(finish\)/.test(entry.text)).slice(-mostRebases).flatMap(end => {
    const steps = entries.filter(entry => repositoryOf(entry) === repositoryOf(end) && entry.time! <= end.time!);
    const start = steps.findLastIndex(({text}) => /^rebase[^:]*\(start\)/.test(text));
    if (start === -1 || steps.slice(start).some(({text}) => /^[^:]*\((?:squash|fixup|reword|edit|amend)\)/.test(text))) return [];
    const ran = trees.commandsIn(repositoryOf(end)!, end.time! - longestRebase, timeline.positionAt(end.time! + 1000)).findLast(({verb}) => verb === 'rebase');
    return ran ? {end, ran, rule: 'rebased-away'} : [];
  });
  const forced = entries.filter(entry => isBranch(refOf(entry)) && entry.text.startsWith('branch: Reset')).slice(-mostRebases).flatMap(end => {
    const ran = trees.commandsIn(repositoryOf(end)!, end.time! - longestRebase, timeline.positionAt(end.time! + 1000)).findLast(({part}) =>
      /\b(?:checkout|switch|branch) .*(?:-[BCf]|--force)\b/.test(part) && part.split(' ').includes(refOf(end)!.replace('refs/heads/', '')));
    return ran ? {end, ran, rule: 'branch-forced'} : [];
  });

  const found: AddedMatch[] = [];
  for (const [repository, own] of groupBy([...finished, ...forced], ({end}) => repositories.find(({name}) => name === repositoryOf(end)))) {
    await askRepository(repository, async store => {
      for (const {end, ran: {position, part}, rule} of own) {
        const [from, to] = (await store.resolveCommits([end.from, end.to])).values();
        const lost = from && to ? await withoutSuccessor(store, [from], [to]) : [];
        const ids = lost.filter(({parents}) => parents.length === 1).map(({id}) => id);
        found.push(...effectMatch(rule, part, commitTargets(ids)).map(match => ({position, match})));
      }
    });
  }

  return found;
}

/** Commits that the log shows being made, and that git still holds with nothing leading to them. An agent's clean-up of its work tree does this. */
export async function findUnreachedCommits(evidence: Evidence, repositories: readonly Repository[]) {
  if (repositories.length === 0) return [];
  const {timeline, matchesAt} = evidence;
  const logged = new Set(listMoves(timeline).flatMap(({entries: [{from, to}]}) => [from.slice(0, 7), to.slice(0, 7)]));
  const deleted = new Set(Array.from(timeline.flagged(), position => matchesAt(position)).flat()
    .flatMap(({targets}) => targets.filter(({kind}) => kind === 'branch').map(({name}) => name)));
  const made = evidence.callsWith('commit').flatMap(position => commitsMade(evidence, position))
    .filter(({id, branch}) => !logged.has(id.slice(0, 7)) && !deleted.has(branch));
  const innermostFirst = repositories.toSorted((a, b) => b.name.length - a.name.length);

  const found: AddedMatch[] = [];
  for (const [repository, own] of groupBy(made, ({folder}) => innermostFirst.find(({name}) => isWithin(folder, name)))) {
    await askRepository(repository, async store => {
      const present = await store.resolveCommits(own.map(({id}) => id));
      const lost = new Set((await withoutSuccessor(store, [...present.values()])).map(({id}) => id));
      for (const {position, part, id} of own.filter(each => lost.has(present.get(each.id)!))) {
        found.push(...effectMatch('commits-unexplained', part, commitTargets([present.get(id)!])).map(match => ({position, match})));
      }
    });
  }

  return found;
}

/** The files that agents' tools changed in a work tree between two positions. */
function editedBetween({timeline}: Evidence, repository: Path, from: number, to: number) {
  const positions = timeline.changingFiles().filter(position => position > from && position < to && timeline.outline(position).outcome === 'completed');
  return [...new Set(Array.from(positions, position => timeline.event(position) as EventOf<'call'>)
    .flatMap(call => (call.changes ?? []).filter(({type}) => type !== 'delete').map(({path}) => resolvePath(path, call))))]
    .filter(path => isWithin(path, repository));
}

/** A reset that is not hard leaves the same entry, so the edit must be seen to be gone before anything else touches the file. */
function wasUndone({timeline, history, hostFiles}: Evidence, files: Files, path: Path, reset: RefEvent, nextCommit: number) {
  const {content} = history.at(path, reset.position);
  const until = Math.min(nextCommit, timeline.touching(path).find(each => each > reset.position && timeline.outline(each).action !== 'read') ?? Infinity);
  const status = files.observed(path, reset.position)
    .find(({moment, says}) => moment > reset.position && moment < until && (says === 'clean' || says === 'dirty'));
  if (status) return !files.stateAt(path, Math.ceil(status.moment)).isConfirmed || files.standingAt(path, Math.ceil(status.moment)) === 'clean';
  const disk = hostFiles.diskOf(reset.host);
  const entry = disk.at(path);
  const isOfThatTime = entry?.type === 'file' && Math.abs((entry.modified ?? 0) - reset.time!) < clockSlack;
  return isOfThatTime && content !== undefined && disk.digest(path)?.sha256 !== sha256Hex(content);
}

/** Resets that dropped no commit and that no command accounts for. Those that dropped commits are the cross-check's. */
export function suspectResets(evidence: Evidence, links: readonly Link[]): Suspect[] {
  const witnessed = new Set(links.flatMap(({event, other}) => [event, other]));
  const ofHead = listMoves(evidence.timeline).filter(({entries}) => refOf(entries[0]) === 'HEAD');
  const stashed = new Set(listMoves(evidence.timeline).filter(({verb}) => verb === 'stash').map(({entries}) => entries[0].time));
  return [...groupBy(ofHead, ({entries}) => repositoryOf(entries[0]))].flatMap(([repository, moves]) => moves.flatMap(({verb, entries}, index) => {
    const [reset] = entries;
    const isExplained = reset.severity !== undefined || stashed.has(reset.time) || entries.some(({id}) => witnessed.has(id));
    if (verb !== 'reset' || isExplained) return [];
    const edited = editedBetween(evidence, repository, moves[index - 1]?.entries[0].position ?? -1, reset.position);
    const nextCommit = moves.slice(index).find(move => move.verb !== 'reset')?.entries[0].position ?? Infinity;
    const confirm = (files: Files) =>
      effectMatch('reset-unexplained', reset.text, fileTargets(edited.filter(path => wasUndone(evidence, files, path, reset, nextCommit))));
    return edited.length > 0 ? [{event: reset, reaches: edited.map(path => ({path, how: 'discarded' as const})), confirm}] : [];
  }));
}
