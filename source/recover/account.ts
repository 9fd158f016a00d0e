// Accounts for files: what each event took, which version that was, and whether the list is complete.
import type {Recovery} from '../case/case.ts';
import {openFiles, type Files} from '../files/files.ts';
import type {ScriptChanges} from '../files/later-signs.ts';
import type {FileHistory} from '../files/log/file-history.ts';
import {withCaveat} from '../files/log/file-state.ts';
import {rowsPrintedBefore} from '../files/log/table-rows.ts';
import {neighbourTexts, printedByPattern} from '../files/neighbours.ts';
import {digestNow, stateNow} from '../files/now.ts';
import type {PathState} from '../files/path-state.ts';
import {isWrite, type Copy, type ProviderContext} from '../files/provider.ts';
import {transferredCopies} from '../files/transfers.ts';
import {isSameAs, versionBefore, versionDropped} from '../files/versions.ts';
import {checkpointedCopies} from '../git/checkpoints.ts';
import {lookupFailure} from '../git/committed-files.ts';
import {copyOfGitFacts, unansweredGaps} from '../git/facts.ts';
import {lostCommits} from '../git/lost-commits.ts';
import {workTrees} from '../git/work-trees.ts';
import {isFlagged, isPathKind, rank} from '../model/finding.ts';
import type {FileState, Loss, LostFile} from '../model/loss.ts';
import {flatMapInSlices} from '../runtime/work.ts';
import type {HostFacts} from '../sources/host-facts.ts';
import {isGlob, patternsFitting} from '../util/globs.ts';
import {groupBy} from '../util/lists.ts';
import {asPath, type Path} from '../util/paths.ts';
import {handwrittenInRoutineFolders, listHarms, type Evidence, type Harm} from './damage.ts';
import {windowOf} from './losses.ts';
import {mayHaveMadeFile} from './overwrites.ts';
import {createTaker, type Taken, type Taking} from './taken-files.ts';

export type Inputs = Evidence & Omit<ProviderContext, 'trees'> & {history: FileHistory; scriptChanges: readonly ScriptChanges[]};

const mostOtherVersions = 4;

const bySeverity = (a: Harm, b: Harm) => rank(b.event.severity) - rank(a.event.severity);

/** The version that matters is the last that someone meant the file to have, not what earlier damage had left of it. */
function mainLoss(all: readonly Taken[], files: Files) {
  const inWorkTree = all.filter(({how}) => how !== 'dropped');
  const isDamage = ({how, path, harm: {event, items}}: Taken) =>
    how !== 'overwritten' || isFlagged(event.severity) || (event.action === 'shell' && items.some(item => item.path === path));
  let main = inWorkTree.findLast(each => isDamage(each)) ?? all.findLast(({how}) => how === 'dropped') ?? all.at(-1)!;
  for (const earlier of inWorkTree.slice(0, Math.max(0, inWorkTree.indexOf(main))).reverse()) {
    const isWrittenBetween = files.observed(main.path, main.position)
      .some(({path, says, moment}) => path === main.path && isWrite({says}) && moment > earlier.position + 0.5 && moment < main.position);
    const isRewrite = earlier.how === 'overwritten' && !isFlagged(earlier.harm.event.severity);
    if (isRewrite || isWrittenBetween || earlier.how === 'deleted') break;
    main = earlier;
  }

  return main;
}

function lossOf({path, how, within, harm: {event}, versionAt}: Taken, files: Files): Loss {
  const {isConfirmed, isTracked, standing}: PathState = how === 'discarded' ? files.stateAt(path, versionAt) : {};
  const unless = [...event.kind === 'ref' ? ['the reset was not hard'] : [], ...isTracked ? [] : ['git did not track the file']].join(' or ');
  const discarded = standing === 'dirty' ? `its uncommitted edits are gone${unless && `, unless ${unless}`}` : 'git wrote a committed file of the same name over it';
  const details = {discarded, dropped: 'it was in a dropped commit or stash'};
  const detail = how === 'discarded' || how === 'dropped' ? details[how] : undefined;
  return {kind: 'file', name: path, event: event.id, effect: 'stated', basis: isConfirmed ? 'recorded' : 'inferred', within, detail};
}

function listLosses({timeline, attachments}: Inputs, {event, items}: Harm, {taken, unopened, intact, doubts}: Taking, files: Files, {git}: HostFacts): Loss[] {
  const window = windowOf(timeline, event);
  const stated = new Set(items.map(({path}) => path));
  const found = taken.filter(({path, how, isAside}) => how !== 'overwritten' && !isAside && !stated.has(path)).map(each => lossOf(each, files));
  const namesFiles = found.length > 0 || items.some(({kind, isVague}) => !isVague && isPathKind(kind));
  const isSettled = namesFiles || (doubts.length === 0 && event.cwd !== undefined);
  const named = items.filter(({isVague, path}) => !(isVague && isSettled) && !(path && intact.has(path)))
    .map(({kind, name, path, effect, basis, resourceId, service, within, detail}): Loss => {
      // The files that only git knew are then missing from the list.
      const failure = kind === 'folder' && path && git && !git.treesOf[event.id] ? lookupFailure(git, path) : undefined;
      const rows = kind === 'table' ? rowsPrintedBefore(timeline, attachments, event, name) : undefined;
      return {kind, name, event: event.id, effect, basis, resourceId, service, within, detail: [detail, failure, rows].filter(Boolean).join('; ') || undefined};
    });
  const detail = 'a listing shows its name, and not whether it is a folder or a file';
  const unknown = unopened.map(({path, within}): Loss => ({kind: 'folder', name: path, event: event.id, effect: 'stated', basis: 'inferred', within, detail}));
  return [...named, ...found, ...unknown].map(loss => ({...loss, window}));
}

export async function accountForFiles(inputs: Inputs): Promise<Recovery> {
  const {timeline, history, hostFiles, shown, collection: {repositories}} = inputs;
  const trees = workTrees(timeline, repositories);
  const harms = await listHarms(inputs, history, trees);
  const worstFirst = harms.toSorted((a, b) => bySeverity(a, b) || b.event.position - a.event.position);

  const git = inputs.gitFacts ?? copyOfGitFacts(inputs.hostFacts.git);
  const commits = await lostCommits(worstFirst.filter(({event, commands}) => event.kind === 'ref' || commands.length > 0), trees, repositories, git);
  const context = {...inputs, trees, gitFacts: git, hostFacts: {...inputs.hostFacts, git}};
  const {providers, fromHost, ...files} = await openFiles(context, history, worstFirst);
  const take = createTaker(context, files, fromHost);
  const takings = new Map(await flatMapInSlices(harms, 'Working out which files went', {}, harm => [[harm, take(harm)] as const]));

  const wanted = worstFirst.flatMap(harm => takings.get(harm)!.taken
    .map(({path, how, versionAt}) => ({path, how, damage: harm, around: () => files.observed(path, versionAt)})));
  const lastWanted = new Map(wanted.toReversed().map(({path, damage}) => [path, damage.event.position]));
  const observed = (path: Path) => files.observed(path, lastWanted.get(path) ?? timeline.length).filter(each => each.path === path);
  const found = await Promise.all(providers.map(async provider => (await provider.copies?.(wanted, observed)) ?? []));
  const patternsOver = patternsFitting([...timeline.paths()].filter(path => isGlob(path) && !path.includes('**')));
  const inLogs = wanted.flatMap(each => [...transferredCopies(context, files, each), ...printedByPattern(context, files, each, patternsOver(each.path))]);
  const copies = groupBy([...found.flat(), ...inLogs], ({path}) => path);
  const hostFacts = Object.assign({}, context.hostFacts, ...providers.map(provider => provider.hostFacts?.())) as HostFacts;

  const textOf = neighbourTexts(inputs, files, wanted, copies);
  const withNow = (state: FileState, host: string | undefined) => ({...state, now: stateNow(hostFiles.diskOf(host), state)});
  const copiesFor = ({path, isAside, harm: {event}}: Taken) => (copies.get(path) ?? [])
    .filter(copy => (copy.only ?? event.id) === event.id && copy.isAside === isAside);

  function versionOf(taken: Taken): FileState {
    const {path, how, versionAt, harm: {event}} = taken;
    const own = copiesFor(taken).filter(({takenBy}) => (takenBy ?? event.id) === event.id);
    const state = (how === 'dropped' && versionDropped(own.filter(({takenBy}) => takenBy))) || versionBefore({...inputs, files, textOf}, path, versionAt, own);
    const failure = state.grade === 'whole' || !hostFacts.git ? undefined : lookupFailure(hostFacts.git, path);
    const undated = versionAt === timeline.length && state.grade !== 'none' ? 'the command has no time, so this is the last version known' : undefined;
    const caveat = failure ?? undated ?? (taken.isAside ? 'the file itself kept another version, so this one is restored under a longer name' : undefined);
    return withNow(caveat ? withCaveat(state, caveat) : state, event.host);
  }

  /** An edit that is in a surviving commit was not lost. */
  function wasCommitted(taken: Taken) {
    const {standingAt = 0, isConfirmed} = files.stateAt(taken.path, taken.versionAt);
    const editedAt = timeline.entry(Math.round(standingAt)).time ?? Infinity;
    const holdsEdit = (copy: Copy) => (copy.time ?? 0) > editedAt || (!isConfirmed && isSameAs(history.at(taken.path, taken.versionAt), copy));
    return copiesFor(taken).some(copy => (copy.kind === 'committed' || copy.takenBy) && holdsEdit(copy));
  }

  function isOnlyAside({path, how, harm: {event}}: Taken) {
    const dropped = how === 'dropped' ? copies.get(path)?.filter(({takenBy}) => takenBy === event.id) ?? [] : [];
    return dropped.length > 0 && dropped.every(({isAside}) => isAside);
  }

  /** Most writes make a new file. So one that does not say is no loss, unless something shows that the file was there. */
  const wasNew = (taken: Taken) => taken.how === 'overwritten' && !isFlagged(taken.harm.event.severity) && mayHaveMadeFile(timeline, taken.position)
    && !files.stateAt(taken.path, taken.versionAt).exists && versionOf(taken).grade === 'none';

  for (const taking of takings.values()) {
    const made = taking.taken.filter(each => wasNew(each));
    for (const {path} of made) taking.intact.add(path);
    const lost = taking.taken.filter(each => (each.how === 'discarded' ? !wasCommitted(each) : !made.includes(each)))
      .map(each => (isOnlyAside(each) ? {...each, isAside: true} : each));
    taking.taken = [...groupBy(lost, ({path}) => path).values()].map(([first]) => first!);
    // A bundle can answer only what was asked before it was sealed.
    for (const {path, harm} of taking.taken) digestNow(hostFiles.diskOf(harm.event.host), path);
  }

  const taken = [...takings.values()].flatMap(taking => taking.taken);
  const byPath = groupBy(taken, ({path}) => path);
  const row = (each: Taken): LostFile => ({path: each.path, event: each.harm.event.id, isAside: each.isAside, state: () => versionOf(each)});
  const lostFiles = [...byPath.values()].map(all => {
    const main = mainLoss(all.some(({isAside}) => !isAside) ? all.filter(({isAside}) => !isAside) : all, files);
    return {others: all.filter(each => each !== main).reverse().slice(0, mostOtherVersions).map(each => row(each)), ...row(main)};
  });
  const fileAt = (path: Path, position?: number) =>
    withNow(history.at(path, position), timeline.hostAt(position ?? timeline.touching(path).at(-1) ?? 0));
  const handwritten = [...handwrittenInRoutineFolders(inputs)].flatMap(([position, paths]) => paths
    .filter(path => !byPath.has(path) && files.stateAt(path, position).exists && files.stateAt(path, position + 1).exists === false)
    .map((path): LostFile => ({path, event: timeline.idAt(position), state: () => fileAt(path, position)})));

  return {
    losses: harms.toSorted(bySeverity).flatMap(harm => listLosses(inputs, harm, takings.get(harm)!, files, hostFacts)),
    incomplete: worstFirst.flatMap(harm => takings.get(harm)!.doubts.map(reason => ({event: harm.event.id, reason}))),
    files: [...[...lostFiles, ...handwritten].sort((a, b) => (a.path < b.path ? -1 : 1)), ...history.orphans(shown)],
    taken: taken.filter(({isAside}) => !isAside).map(({path, how, within, position}) => ({path, how, within, position})),
    gaps: [
      ...hostFacts.git && !hostFacts.git.isGitMissing ? unansweredGaps(hostFacts.git, harms.map(({event}) => event)) : [],
      ...providers.flatMap(provider => provider.gaps?.() ?? []),
    ],
    commits,
    hostFacts,
    model: files,
    history,
    async checkpointed(position, choose) {
      const event = timeline.event(position);
      const isLeft = (path: Path) => files.stateAt(path, position).exists !== false && !byPath.get(path)?.some(({versionAt}) => versionAt === position);
      return (await checkpointedCopies(context, event, paths => choose(paths.filter(path => isLeft(path)))))
        .map(copy => ({path: copy.path, state: () => withNow(versionBefore({...inputs, files, textOf}, copy.path, position, [copy]), event.host)}));
    },
    fileAt(given, position) {
      const takenThen = byPath.get(asPath(given))?.find(({versionAt}) => versionAt === position);
      return takenThen ? versionOf(takenThen) : fileAt(asPath(given), position);
    },
  };
}
