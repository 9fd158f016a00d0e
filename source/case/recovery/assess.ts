import type {Repository} from '../../collect/collection.ts';
import {isFlagged, rank, type Link} from '../../evidence/finding.ts';
import {groupBy} from '../../evidence/lists.ts';
import type {FileState, Loss, LostFile} from '../../evidence/loss.ts';
import type {FileHistory} from '../../recover/file-history.ts';
import {windowOf} from '../../recover/losses.ts';
import type {Recovery} from '../case.ts';
import {committedFiles, type Committed, type Wish} from '../git/committed-files.ts';
import {gitFacts, type HostFacts} from '../git/facts.ts';
import {listHarms, type Evidence, type Harm, type TakenFile} from './harms.ts';
import {lostCommits} from '../git/lost-commits.ts';
import {workTrees} from '../git/work-trees.ts';

type Inputs = Evidence & {files: FileHistory; links: readonly Link[]; repositories: readonly Repository[]; hostFacts: HostFacts};

type Taken = TakenFile & {harm: Harm; state: () => FileState};

const mostOtherVersions = 4;
const isPointer = (bytes: Uint8Array) => Buffer.from(bytes.subarray(0, 40)).toString().startsWith('version https://git-lfs');

const withCaveat = (state: FileState, caveat: string) => ({...state, caveat: state.caveat ? `${state.caveat}; ${caveat}` : caveat});

function stateBefore(history: FileHistory, {moment}: Harm, path: string, committed: Committed | undefined): FileState {
  const bytes = committed?.bytes();
  const from = `git commit ${committed?.commit.slice(0, 7)}`;
  const state = history.at(path, moment, bytes && !isPointer(bytes) ? {bytes, from, time: committed?.changedAt} : undefined);
  if (state.from.startsWith(from)) return withCaveat(state, 'edits that were neither committed nor logged are not in it');
  if (committed && state.grade !== 'whole') {
    return withCaveat(state, bytes ? `${from} holds ${isPointer(bytes) ? 'a Git LFS pointer to it' : 'an earlier version'}: ${committed.restore}` : `${from} holds it: ${committed.restore}`);
  }

  return moment === undefined && state.grade !== 'none' ? withCaveat(state, 'the command has no time, so this is the last version known') : state;
}

function lossOf({event}: Harm, {path, how, within}: TakenFile): Loss {
  const unless = event.kind === 'ref' ? 'the reset was not hard or git did not track the file' : 'git did not track the file';
  const detail = how === 'discarded' ? `its uncommitted edits are gone, unless ${unless}` : undefined;
  return {kind: 'file', name: path, event: event.id, effect: 'stated', basis: 'inferred', within, detail};
}

/** One row for each path: its last loss, where a mere rewrite counts only if nothing worse happened to it. */
function lostFile(path: string, all: Taken[]): LostFile {
  const versions = all.toReversed();
  const chosen = versions.find(({how, harm}) => how !== 'overwritten' || isFlagged(harm.event.severity)) ?? versions[0]!;
  const row = ({harm, state}: Taken) => ({path, event: harm.event.id, state});
  return {...row(chosen), others: versions.filter(each => each !== chosen).slice(0, mostOtherVersions).map(each => row(each))};
}

export async function assessRecovery(inputs: Inputs): Promise<Recovery> {
  const {timeline, files: history, links, repositories, hostFacts, shown} = inputs;
  const facts = gitFacts(hostFacts);
  const trees = workTrees(timeline, repositories);
  const witnessesOf = groupBy(links, ({type, event}) => (type === 'witness' ? event : undefined));
  const harms = listHarms(inputs, history, trees).map(harm => ({...harm, witnesses: (witnessesOf.get(harm.event.id) ?? []).map(({other}) => other)}));
  const worstFirst = harms.toSorted((a, b) => rank(b.event.severity) - rank(a.event.severity) || b.event.position - a.event.position);

  const commits = await lostCommits(worstFirst.filter(({event, commands}) => event.kind === 'ref' || commands.length > 0), trees, repositories, facts);
  const dropped = new Set(commits.map(({id}) => id));
  const wishes = new Map(worstFirst.map((harm): [Harm, Wish] => {
    const moves = (harm.event.kind === 'ref' ? [harm.event.id] : harm.witnesses).flatMap(id => trees.moveOf(id) ?? []);
    const reset = moves.find(({verb}) => verb === 'reset');
    const others = harm.files.filter(({how}) => how !== 'deleted').map(({path}) => path);
    return [harm, {event: harm.event, targets: [...harm.deleted, ...others], head: reset?.entries[0].from}];
  }));
  const committedAmong = await committedFiles([...wishes.values()].filter(({targets}) => targets.length > 0), trees, repositories, facts, hostFacts);

  const taken: Taken[] = [];
  const listed = new Set<string>();
  for (const harm of harms) {
    const committed = committedAmong(wishes.get(harm)!);
    const named = new Set([...harm.files.map(({path}) => path), ...harm.spared]);
    const onlyInGit = [...committed.keys()].filter(path => !named.has(path) && !listed.has(path))
      .map((path): TakenFile => ({path, how: 'deleted', within: harm.deleted.find(folder => path.startsWith(`${folder}/`))}));
    const inventoried = new Set(harm.items.map(({path}) => path));
    for (const file of [...harm.files, ...onlyInGit]) {
      const inGit = committed.get(file.path);
      const state = () => stateBefore(history, harm, file.path, inGit);
      const blob = file.how === 'discarded' && !dropped.has(inGit?.changedIn ?? '') ? inGit?.bytes() : undefined;
      // An edit that is in a surviving commit was not lost.
      const content = blob && state().content;
      if (content && Buffer.compare(blob, content) === 0) continue;
      taken.push({...file, harm, state});
      listed.add(file.path);
      if (file.how !== 'overwritten' && !inventoried.has(file.path)) harm.items.push(lossOf(harm, file));
    }
  }

  const byPath = groupBy(taken, ({path}) => path);
  const losses = harms.toSorted((a, b) => rank(b.event.severity) - rank(a.event.severity)).flatMap(({event, items}) => {
    const window = windowOf(timeline, event);
    const namesFiles = items.some(({kind, isVague}) => !isVague && (kind === 'file' || kind === 'folder'));
    return items.filter(({isVague}) => !isVague || !namesFiles)
      .map(({kind, name, effect, basis, resourceId, within, detail}) => ({kind, name, event: event.id, effect, basis, resourceId, within, window, detail}));
  });
  return {
    losses,
    commits,
    files: [...[...byPath.keys()].sort().map(path => lostFile(path, byPath.get(path)!)), ...history.orphans(shown)],
    fileAt: (path, position) => byPath.get(path)?.find(({harm}) => position !== undefined && harm.moment === position)?.state() ?? history.at(path, position),
  };
}
