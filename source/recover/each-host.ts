// The same path on two hosts is two files, so each host's losses are worked out from its own records alone.
import type {Recovery} from '../case/case.ts';
import {createFileHistory} from '../files/log/file-history.ts';
import {createFiles} from '../files/files.ts';
import {copyOfGitFacts} from '../git/facts.ts';
import {workTrees} from '../git/work-trees.ts';
import type {Attachments, Timeline} from '../model/event.ts';
import type {Kind} from '../model/fact.ts';
import {rank} from '../model/finding.ts';
import {mayBeOneHost} from '../model/source.ts';
import {groupBy} from '../util/lists.ts';
import {once, oncePerKey} from '../util/once.ts';
import {asPath, type Path} from '../util/paths.ts';
import {accountForFiles, type Inputs} from './account.ts';

type Host = string | undefined;

/** `groupBy` would leave out the items of evidence that names no host. */
function byHostOf<T>(items: Iterable<T>, hostOf: (item: T) => Host) {
  const groups = groupBy(items, item => hostOf(item) ?? null);
  return (host: Host) => groups.get(host ?? null) ?? [];
}

/** One pass serves every host, or a fleet would cost the square of its size. */
function divide(whole: Timeline) {
  const hostAt = (position: number) => whole.hostAt(position);
  const touching = oncePerKey((path: Path) => byHostOf(whole.touching(path), hostAt));
  const paths = once(() => byHostOf(
    [...whole.paths()].flatMap(path => [...new Set(whole.touching(path).map(hostAt))].map(host => ({host, path}))), ({host}) => host,
  ));
  const ofKinds = oncePerKey((kinds: string) => byHostOf(whole.ofKind(...kinds.split(' ') as Kind[]), hostAt));
  return {touching, paths, ofKinds};
}

const divided = new WeakMap<Timeline, ReturnType<typeof divide>>();

/** Positions stay those of the whole timeline. A reflog that names no host can still witness a call. */
export function timelineOf(whole: Timeline, host: Host): Timeline {
  if (!divided.has(whole)) divided.set(whole, divide(whole));
  const {touching, paths, ofKinds} = divided.get(whole)!;
  const own: Partial<Timeline> = {
    touching: path => touching(path)(host),
    paths: once(() => paths()(host).map(({path}) => path)),
    ofKind(...kinds) {
      if (host === undefined) return whole.ofKind(...kinds);
      const of = ofKinds(kinds.join(' '));
      return Uint32Array.from([...of(host), ...of(undefined)]).sort();
    },
  };
  return Object.assign(Object.create(whole) as Timeline, own);
}

export async function accountForEachHost(inputs: Inputs, hosts: readonly Host[]): Promise<Recovery> {
  const {timeline: whole, collection} = inputs;
  const byHost: NonNullable<Recovery['byHost']> = [];
  let {hostFacts} = inputs;
  const gitFacts = copyOfGitFacts(hostFacts.git);
  const sourcesOf = byHostOf(inputs.attachments.sources, ({host}) => host);
  const findingsOf = byHostOf(inputs.findings, ({position}) => whole.hostAt(position));
  const shownOf = byHostOf(inputs.shown, position => whole.hostAt(position));
  for (const host of hosts) {
    const timeline = timelineOf(whole, host);
    const attachments: Attachments = {...inputs.attachments, sources: sourcesOf(host)};
    const history = createFileHistory(timeline, attachments);
    const recovery = await accountForFiles({
      ...inputs, timeline, attachments, hostFacts, gitFacts,
      history: {...history, orphans: () => history.orphans(inputs.shown)},
      findings: findingsOf(host),
      shown: Uint32Array.from(shownOf(host)),
      collection: mayBeOneHost(host, collection.host) ? collection : {...collection, repositories: [], live: false},
    });
    byHost.push({host, timeline, recovery});
    ({hostFacts} = recovery);
  }

  const all = byHost.map(({recovery}) => recovery);
  const severityOf = oncePerKey((event: string) => rank(whole.outline(whole.positionOf(event)!).severity));
  return {
    byHost,
    hostFacts,
    losses: all.flatMap(({losses}) => losses).sort((a, b) => severityOf(b.event) - severityOf(a.event)),
    commits: all.flatMap(({commits}) => commits),
    taken: all.flatMap(({taken}) => taken).sort((a, b) => a.position - b.position),
    model: createFiles({...inputs, trees: workTrees(whole, collection.repositories)}, inputs.history),
    history: inputs.history,
    incomplete: all.flatMap(({incomplete}) => incomplete),
    gaps: all.flatMap(({gaps}) => gaps),
    files: byHost.flatMap(({host = null, recovery}) => recovery.files.map(file => ({...file, host}))),
    checkpointed: async (position, choose) => (await byHost.find(({host}) => host === whole.hostAt(position))?.recovery.checkpointed(position, choose)) ?? [],
    fileAt(path, position) {
      const {host} = whole.entry(position ?? whole.touching(asPath(path)).at(-1) ?? 0);
      return byHost.find(each => each.host === host)?.recovery.fileAt(path, position) ?? inputs.history.at(asPath(path), position);
    },
  };
}
