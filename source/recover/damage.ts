// Every event in scope that may have destroyed something, flagged or not, with what it reached.
import {takenAsSeen} from '../capture/copies/provider.ts';
import {discardedIn, matchedGitCommands} from '../files/discards.ts';
import type {FileHistory} from '../files/log/file-history.ts';
import type {Damage, Reach} from '../files/provider.ts';
import {repositoryOf} from '../git/ref-moves/moves.ts';
import type {WorkTrees} from '../git/work-trees.ts';
import type {HostFiles} from '../host/host-files.ts';
import type {Attachments, Event, Timeline} from '../model/event.ts';
import {isFlagged, type Finding, type Link, type Match} from '../model/finding.ts';
import {flatMapInSlices} from '../runtime/work.ts';
import {isGlob} from '../util/globs.ts';
import {addTo, groupBy, includesSorted} from '../util/lists.ts';
import {foldersAbove, isSharedFolder, relativeTo, type Path} from '../util/paths.ts';
import {asGitMeansIt, lossesOf, lossesOfOrphan, outcomeOf, type Item} from './losses.ts';
import {overwritesOf, type Overwrite} from './overwrites.ts';
import {withExpansions} from './shim-expansions.ts';
import {isWorthKeeping, somePathWorthKeeping} from './worth-keeping.ts';

export type Evidence = {
  timeline: Timeline;
  attachments: Attachments;
  hostFiles: HostFiles;
  findings: readonly Finding[];
  matchesAt: (position: number) => readonly Match[];
  links: readonly Link[];
  shown: Uint32Array;
};

/** `items` are the losses that its command and output name, `expanded` those that a shim saw it name, and `spared` the paths that the output says were left alone. */
export type Harm = Damage & {items: Item[]; expanded: readonly Item[]; spared: ReadonlySet<Path>; /** Capture listed every file at stake. */ isListed?: boolean};

/** Finds the harm that is no finding: small deletions, overwrites, and what a result with no call shows. */
async function quietHarm(evidence: Evidence, history: FileHistory) {
  const {timeline, shown} = evidence;
  const inScope = (position: number) => includesSorted(shown, position);
  const deletions = new Set<number>();
  const overwrites: Overwrite[] = [];
  await somePathWorthKeeping(timeline, (path, events) => {
    for (const {position, severity} of events) if (severity === 'low' && inScope(position)) deletions.add(position);
    const isName = !isGlob(path) || events.some(({action}) => action === 'write');
    if (isName) overwrites.push(...overwritesOf({timeline, history}, path, inScope));
  });

  // A second record of a deletion is not a second deletion.
  for (const {type, event, other} of deletions.size > 0 ? evidence.links : []) {
    if (type === 'witness' && timeline.outline(timeline.positionOf(event)!).severity) deletions.delete(timeline.positionOf(other)!);
  }

  const orphans = timeline.ofKind('result').filter(position => timeline.outline(position).partner === undefined && inScope(position));
  return {deletions, overwrites, orphans};
}

/** What an agent wrote by hand into a project's build or scratch folder cannot be built again. By the position that removed the folder. */
export function handwrittenInRoutineFolders({timeline, shown}: Evidence) {
  const removed = new Map<number, Path[]>();
  for (const path of timeline.paths()) {
    const written = timeline.touching(path).map(position => timeline.outline(position))
      .findLast(({action, outcome}) => (action === 'write' || action === 'patch') && outcome === 'completed');
    if (!written?.cwd || isSharedFolder(written.cwd) || !relativeTo(path, written.cwd) || isWorthKeeping(path, written.cwd)) continue;
    const removals = foldersAbove(path).filter(folder => relativeTo(folder, written.cwd)).flatMap(folder => timeline.touching(folder))
      .filter(position => position > written.position && timeline.outline(position).severity && timeline.outline(position).outcome === 'completed');
    if (removals.length > 0 && includesSorted(shown, Math.min(...removals))) addTo(removed, Math.min(...removals), path);
  }

  return removed;
}

/** An overwrite confirms what the command named. By itself it is a loss only if most of the file went. */
function addOverwrite(items: Item[], event: Event, {path, lostMost}: Omit<Overwrite, 'position'>) {
  const seen = {effect: 'observed', detail: 'overwritten'} as const;
  const stated = items.find(item => item.path === path);
  if (stated) Object.assign(stated, seen);
  else if (lostMost) items.push({kind: 'file', name: path, path, event: event.id, basis: 'recorded', ...seen});
}

function harmOf({timeline, attachments, matchesAt}: Evidence, trees: WorkTrees, event: Event, witnesses: string[], overwrites: Overwrite[]): Harm {
  const own = event.severity ? matchesAt(event.position) : [];
  const {items: stated, spared} = event.kind === 'result'
    ? {items: lossesOfOrphan(event), spared: new Set<Path>()}
    : lossesOf(timeline, attachments, event, own);
  const commands = isFlagged(event.severity) ? matchedGitCommands(('command' in event && event.command) || '', own, event) : [];
  const discarded = commands.flatMap(command => discardedIn(command, folder => trees.containing(folder) ?? folder));
  if (event.kind === 'ref' && event.text.startsWith('reset') && repositoryOf(event)) discarded.push(repositoryOf(event)!);

  // Beside a real loss, or in a command of no concern, a build folder is no loss.
  const isAlone = isFlagged(event.severity) && (stated.length === 1 || own.some(({rule}) => rule === 'effect.through-junction'));
  const onlyCopies = new Set(own.filter(({rule}) => rule === 'effect.deleted-only-copy').flatMap(({targets}) => targets.map(({name}) => name)));
  const worthKeeping = stated.filter(({path}) => (path === undefined ? event.severity !== 'low' : isAlone || onlyCopies.has(path) || isWorthKeeping(path, event.cwd)));

  // A shim saw the arguments as the shell had expanded them.
  const expanded = witnesses.map(id => timeline.event(timeline.positionOf(id)!))
    .filter(witness => witness.kind === 'capture' && witness.phase === 'exec' && witness.argv?.[0]?.endsWith('rm'))
    .flatMap(witness => lossesOf(timeline, attachments, witness, matchesAt(witness.position)).items)
    .filter(({path}) => path && isWorthKeeping(path, event.cwd));
  const items = withExpansions(asGitMeansIt(worthKeeping, commands, discarded), expanded, own);

  const overwritten = new Set(overwrites.map(({path}) => path));
  const isCleaning = commands.some(({verb}) => verb === 'clean');
  const reaches = [
    ...overwrites.map(({path}): Reach => ({path, how: 'overwritten'})),
    ...[...items, ...expanded].flatMap(({path, how}): Reach[] =>
      (path === undefined || overwritten.has(path) ? [] : [{path, how: how ?? (isCleaning ? 'cleaned' : 'deleted')}])),
    ...discarded.map((path): Reach => ({path, how: 'discarded'})),
  ];
  for (const overwrite of overwrites) addOverwrite(items, event, overwrite);
  return {event, items, expanded, spared, commands, witnesses, reaches};
}

/** Adds what capture saw go. A folder or a pattern that is already reached takes in its files by itself. */
function withSeen(harm: Harm, {taken, isWhole}: ReturnType<typeof takenAsSeen>): Harm {
  const reached = new Set(harm.reaches.map(({path, how}) => `${how} ${path}`));
  const unreached = taken.filter(({path, how}) => ![path, ...foldersAbove(path)].some(each => reached.has(`${how} ${each}`)));
  for (const {path, how, lostMost} of unreached) if (how === 'overwritten') addOverwrite(harm.items, harm.event, {path, lostMost});
  return {...harm, reaches: [...harm.reaches, ...unreached.map(({path, how}) => ({path, how}))], isListed: isWhole};
}

/** The actions in scope that have capture records, but for a file tool's writes, which the logs tell in full. */
function capturedActions({timeline, links, shown}: Evidence) {
  const owners = new Map(links.flatMap(({type, event, other}) => (type === 'witness' ? [[other, event] as const] : [])));
  const actions = Array.from(timeline.ofKind('capture'), position => timeline.positionOf(owners.get(timeline.idAt(position)) ?? '') ?? position);
  return new Set(actions.filter(position => includesSorted(shown, position) && /^(?:shell|script|patch|mcp)$/.test(timeline.outline(position).action ?? 'shell')));
}

/** In the order of events. */
export async function listHarms(evidence: Evidence, history: FileHistory, trees: WorkTrees) {
  const {timeline, findings, links} = evidence;
  const {deletions, overwrites, orphans} = await quietHarm(evidence, history);
  const overwritesAt = groupBy(overwrites, ({position}) => position);
  const witnessLinks = groupBy(links, ({type, event}) => (type === 'witness' ? event : undefined));

  const positions = new Set([...findings.map(({position}) => position), ...deletions, ...overwritesAt.keys(), ...orphans]);
  return flatMapInSlices([...new Set([...positions, ...capturedActions(evidence)])].sort((a, b) => a - b), 'Working out what was lost', {}, position => {
    const event = timeline.event(position);
    const witnesses = (witnessLinks.get(event.id) ?? []).map(({other}) => other);
    if (outcomeOf(event) === 'rejected') return [];
    const seen = takenAsSeen(evidence, {event, witnesses});
    const isHarm = positions.has(position) || seen.changesFiles;
    return isHarm ? [withSeen(harmOf(evidence, trees, event, witnesses, overwritesAt.get(position) ?? []), seen)] : [];
  });
}
