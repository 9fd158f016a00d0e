// The stage that goes by what happened to files and commits, whatever the commands were called. It only adds matches.
import {openFiles} from '../../files/files.ts';
import {createFileHistory} from '../../files/log/file-history.ts';
import type {ProviderContext} from '../../files/provider.ts';
import {workTrees} from '../../git/work-trees.ts';
import {isFlagged, type Link} from '../../model/finding.ts';
import {flatMapInSlices, type Work} from '../../runtime/work.ts';
import {scannedSigns} from '../../timeline/scan/first-pass.ts';
import {isGlob, patternsFitting} from '../../util/globs.ts';
import {groupBy} from '../../util/lists.ts';
import {once, oncePerKey} from '../../util/once.ts';
import type {Judge} from '../judge.ts';
import {withMatchesAdded, type JudgedTimeline} from '../second-pass.ts';
import {suspectCollision} from './collisions.ts';
import {findAtDriveRoot} from './drive-root.ts';
import type {Evidence} from './effect-rules.ts';
import {judgeAfterFailedCd} from './failed-cd.ts';
import {findListedCommits, findCommitsLeftOut, findUnreachedCommits, suspectResets} from './git-effects.ts';
import {findThroughJunctions} from './junctions.ts';
import {suspectDeletion, suspectRemoval} from './removals.ts';
import {suspectRewrite} from './rewrites.ts';
import {judgeUnreadScripts} from './scripts.ts';
import {suspectShelved} from './shelved.ts';
import type {Sign} from './signs.ts';
import {withStandingFromGit} from './standing.ts';
import {findVanished, suspectSilentLoss} from './vanished.ts';

type Inputs = JudgedTimeline & Omit<ProviderContext, 'timeline' | 'trees'> & {
  rules: Judge;
  links: readonly Link[];
  /** Whether an event's matches come from a bundle, which holds those found by effect too. */
  isAsSealed: (position: number) => boolean;
};

const inOrder = (positions: Iterable<number>) => [...new Set(positions)].sort((a, b) => a - b);

export async function findByEffect(inputs: Inputs, work: Work) {
  const {timeline, attachments, matchesAt, rules, links, collection, hostFiles, isAsSealed} = inputs;
  const {signs, ratedLow, runningScripts} = scannedSigns(timeline);
  const callOf = (position: number) => (timeline.outline(position).kind === 'call' ? position : timeline.outline(position).partner ?? []);
  const open = (positions: Iterable<number>) => inOrder(positions).filter(position => !isAsSealed(position));
  const bySign = groupBy(signs, ({sign}) => sign);
  const callsWith: Evidence['callsWith'] = sign => open((bySign.get(sign) ?? []).flatMap(({position}) => callOf(position)));
  const bearing = oncePerKey((sign: Sign) => new Set(callsWith(sign)));
  const hasSign: Evidence['hasSign'] = (position, sign) => bearing(sign).has(position);
  const history = createFileHistory(timeline, attachments);
  const evidence = {timeline, attachments, history, hostFiles, rules, matchesAt, callsWith, hasSign};
  const each = async <T, R>(items: readonly T[], find: (item: T) => R[]) => flatMapInSlices(items, 'Looking at what the steps did', work, find);

  // People remove files all day, so only an agent's small deletions are looked into.
  const deleting = open(ratedLow).filter(position => timeline.outline(position).kind === 'call' && timeline.outline(position).outcome !== 'rejected');
  const recordingChanges = callsWith('rewrites').filter(position => timeline.outline(position).action === 'shell');
  const {matches, rewrites, unreadScripts, scriptChanges} = await judgeUnreadScripts(evidence, inOrder(runningScripts), work);
  const ofScripts = matches.filter(({position}) => !isAsSealed(position));
  const rewriting = open([...callsWith('rewrites'), ...callsWith('announces'), ...rewrites.keys()]);
  const patternsOver = once(() => patternsFitting([...timeline.paths()].filter(path => isGlob(path))));
  const suspects = [
    ...suspectResets(evidence, links),
    ...await each(inOrder([...callsWith('removal'), ...recordingChanges]), position => suspectRemoval(evidence, position)),
    ...await each(deleting, position => suspectDeletion(evidence, position)),
    ...ofScripts.filter(({position}) => timeline.outline(position).kind === 'call').flatMap(({position, match}) => suspectDeletion(evidence, position, [match])),
    ...await each(rewriting, position => suspectRewrite(evidence, position, rewrites.get(position))),
    ...await each(callsWith('shelves'), position => suspectShelved(evidence, position, patternsOver())),
    ...await each(callsWith('renames'), position => suspectCollision(evidence, position)),
    ...await each(inOrder([...callsWith('missing'), ...callsWith('empty')]), position => suspectSilentLoss(evidence, position)),
  ].filter(({event}) => !isAsSealed(event.position)).sort((a, b) => a.event.position - b.event.position);

  const trees = workTrees(timeline, collection.repositories);
  const damage = suspects.map(({event, reaches}) => ({event, reaches, commands: [], witnesses: []})).reverse();
  const model = await openFiles({...inputs, trees}, history, damage);
  const files = await withStandingFromGit(model, damage, collection.repositories, position => hostFiles.diskOf(timeline.hostAt(position)));
  const added = [
    ...await each(suspects, ({event: {position}, confirm}) => confirm(files).map(match => ({position, match}))),
    ...open(timeline.flagged()).flatMap(position => findListedCommits(evidence, position)),
    ...await findUnreachedCommits(evidence, collection.repositories),
    ...(await findCommitsLeftOut(evidence, trees, collection.repositories)).filter(({position}) => !isAsSealed(position)),
    ...callsWith('missing').flatMap(position => judgeAfterFailedCd(evidence, position)),
    ...callsWith('root').flatMap(position => findAtDriveRoot(evidence, position)),
    ...findVanished(evidence),
    ...findThroughJunctions(evidence).filter(({position}) => !isAsSealed(position)),
    ...ofScripts.filter(({match}) => isFlagged(match.severity)),
  ];
  // Two later calls may show the same loss.
  const distinct = new Map(added.map(each => [JSON.stringify([each.position, each.match.rule, each.match.part, each.match.targets]), each]));
  return {...withMatchesAdded(inputs, [...distinct.values()]), unreadScripts, scriptChanges, history};
}
