// What a repository shows of the files that each event reached: what was tracked, what was not committed, and what was dropped.
import type {Damage, ProviderContext} from '../files/provider.ts';
import {addTo, groupBy} from '../util/lists.ts';
import {once} from '../util/once.ts';
import {isWithin, type Path} from '../util/paths.ts';
import {pathsBelow, tableBelow, targetsOf, type Checkout, type FileTable} from './checkouts.ts';
import {gitCommands, type GitCommand} from './commands.ts';
import {noFiles, noteCommitted} from './committed-files.ts';
import {danglingObjects} from './dangling.ts';
import {droppedFiles} from './dropped-files.ts';
import {noteUnanswered, type CommittedFile, type GitFacts} from './facts.ts';
import {readIndex, type IndexEntry} from './index-file.ts';
import {missingCommit, orReport, type ObjectStore} from './objects.ts';
import {gitFailure} from './scratch-repository.ts';
import {snapshotsFor} from './snapshots.ts';
import type {Seen, Version} from './versions.ts';

/** The versions that were met on the way. Only those of files that turn out to be lost are fetched and sealed. */
export type Met = Map<Path, Version[]>;

export type Sitting = {store: ObjectStore; context: ProviderContext; facts: GitFacts; met: Met};
type Head = FileTable<CommittedFile>;
type Index = FileTable<Omit<IndexEntry, 'path'>>;

const onlyReading = new Set(['status', 'diff', 'log', 'show', 'fetch', 'rev-parse', 'branch', 'ls-files', 'reflog', 'remote', 'clean']);

/** A reset reaches a whole work tree, and takes little of it. Of that, only what a record names is of interest. */
function concerned<File>(files: FileTable<File>, damage: Damage, {timeline}: ProviderContext) {
  const named = files.among(targetsOf(damage, 'discarded')).filter(([path]) => timeline.touching(path).length > 0);
  return [...files.among(targetsOf(damage, 'deleted', 'overwritten', 'cleaned')), ...named];
}

function see({facts, met}: Sitting, {event}: Damage, path: Path, seen: Seen | undefined, version?: Version) {
  if (seen) (facts.seen[event.id] ??= {})[path] = seen;
  if (version) addTo(met, path, version);
}

/** A staged version that the index still holds, and that the file had before the event. */
function surveyStaged(sitting: Sitting, {damage, repository}: Checkout, index: Index, head: Head) {
  for (const [path, {blob, isLink, onDisk}] of index.among(targetsOf(damage, 'deleted', 'overwritten'))) {
    if (!blob || !onDisk || onDisk.modified > (damage.event.time ?? Infinity) || blob === head.get(path)?.blob) continue;
    const time = onDisk.modified;
    const conversion = isLink ? 'link' : undefined;
    see(sitting, damage, path, {says: 'staged', time}, {origin: 'index', repository: repository.name, blob, time, conversion});
  }
}

/**
 * To discard edits, git writes the edited files and no others, and notes in the index when it did.
 * So a file that it wrote during the call, with the content that HEAD had before, was dirty.
 */
function surveyRewritten(sitting: Sitting, {damage}: Checkout, index: Index, head: Head, deleted: Path[]) {
  const {event} = damage;
  const end = event.partner === undefined ? undefined : sitting.context.timeline.entry(event.partner).time;
  if (event.kind !== 'call' || event.time === undefined || end === undefined) return;
  // Other commands write files too, or note when they were written, and discard nothing.
  const isHarmless = ({verb, part}: GitCommand) => onlyReading.has(verb) || damage.commands.some(each => each.part === part);
  if (!gitCommands(event.command ?? '', event).every(command => isHarmless(command))) return;
  const entries = index.among(targetsOf(damage, 'discarded'));
  const written = entries.filter(([, {onDisk}]) => onDisk && onDisk.modified >= event.time! && onDisk.modified <= end);
  // In a project that was just copied, every file looks edited to `git reset`.
  if (written.length === entries.length && damage.commands.some(({verb}) => verb === 'reset')) return;
  for (const [path, {blob}] of written) {
    if (blob === head.get(path)?.blob && !deleted.some(target => isWithin(path, target))) see(sitting, damage, path, {says: 'edited'});
  }
}

async function surveySnapshots(sitting: Sitting, checkouts: readonly Checkout[], headOf: (checkout: Checkout) => Head) {
  const {store, context, facts} = sitting;
  for (const {checkout, files, holder, origin, time} of await snapshotsFor(store, checkouts, context, facts)) {
    // A file that was committed since has moved on.
    for (const [path, {blob, old, isLink}] of files.among(targetsOf(checkout.damage)).filter(([each, file]) => headOf(checkout).get(each)?.blob === file.old)) {
      const version = {origin, repository: store.repository.name, holder, blob, time, conversion: isLink ? 'link' as const : undefined};
      see(sitting, checkout.damage, path, {says: old ? 'edited' : 'exists', time}, version);
    }
  }
}

/** A commit that a hook or an empty message stopped leaves a tree of all that was staged, which a hard reset then takes. */
async function surveyAbortedCommit(sitting: Sitting, {damage, repository: {name}}: Checkout, head: Head) {
  const {store, context: {trees}} = sitting;
  const {position, time = 0} = damage.event;
  const since = trees.lastEntry(name, 'HEAD', time - 1000)?.time ?? 0;
  const attempt = trees.commandsIn(name, since + 1000, position).findLast(({verb}) => verb === 'commit');
  if (!attempt) return;
  const tree = (await danglingObjects(store)).trees.find(({written = 0}) => written >= (attempt.time ?? 0) - 1000 && written <= time);
  for (const [path, {blob}] of tableBelow(store.repository, tree ? await store.listTree(tree.id, ['']) : []).among([name])) {
    if (blob !== head.get(path)?.blob) see(sitting, damage, path, {says: 'staged', time: tree!.written});
  }
}

/** One listing for each commit, of all that its events reached. */
async function listHeads({store, facts}: Sitting, checkouts: readonly Checkout[]) {
  const {name} = store.repository;
  const heads = new Map<string | undefined, Head>();
  for (const [commit, own] of groupBy(checkouts, ({damage, commit}) => (damage.reaches.length > 0 ? commit : undefined))) {
    const damage = own.map(checkout => checkout.damage);
    // One damaged tree must not cost the repository's others.
    const files = await store.listTree(commit, pathsBelow(name, damage.flatMap(each => targetsOf(each)))).catch(async (error: unknown) => {
      const isThere = (await store.resolveCommits([commit])).size > 0;
      noteUnanswered(facts, damage, noFiles(name), isThere ? facts.failures[name] = gitFailure(error) : missingCommit(commit));
      return undefined;
    });
    if (files) heads.set(commit, tableBelow(store.repository, files));
  }

  return heads.set(undefined, tableBelow<CommittedFile & {path: string}>(store.repository, []));
}

function surveyCommitted(sitting: Sitting, checkout: Checkout, head: Head) {
  const {damage, repository, commit, standIn} = checkout;
  const files = concerned(head, damage, sitting.context);
  if (standIn) for (const [path] of files) see(sitting, damage, path, {says: 'tracked'});
  else if (commit) noteCommitted(sitting.facts, checkout, files, cause => noteUnanswered(sitting.facts, [damage], noFiles(repository.name), cause));
}

/** `checkouts` are all of one repository. */
export async function survey(sitting: Sitting, checkouts: readonly Checkout[]) {
  const {store, context, facts} = sitting;
  const {name} = store.repository;
  const heads = await listHeads(sitting, checkouts);
  const listed = checkouts.filter(({commit, damage}) => heads.has(commit) && damage.reaches.length > 0);
  for (const checkout of listed) surveyCommitted(sitting, checkout, heads.get(checkout.commit)!);
  await surveySnapshots(sitting, listed, ({commit}) => heads.get(commit)!);

  const own = listed.filter(({standIn}) => !standIn).sort((a, b) => a.damage.event.position - b.damage.event.position);
  const unread = (cause: string) => noteUnanswered(facts, own.map(({damage}) => damage), `The index of ${name} could not be read`, cause);
  const index = once(async () => tableBelow(store.repository, await orReport(readIndex(store, unread), unread) ?? []));
  const deleted: Path[] = [];
  for (const checkout of own) {
    const [head, {damage}] = [heads.get(checkout.commit)!, checkout];
    deleted.push(...targetsOf(damage, 'deleted'));
    surveyStaged(sitting, checkout, await index(), head);
    if (targetsOf(damage, 'discarded').length === 0) continue;
    surveyRewritten(sitting, checkout, await index(), head, deleted);
    if (damage.commands.some(({options}) => options.includes('--hard'))) await surveyAbortedCommit(sitting, checkout, head);
  }

  for (const {damage, path, version} of await droppedFiles(store, checkouts, context, facts)) see(sitting, damage, path, {says: 'dropped', blob: version.blob}, version);
}
