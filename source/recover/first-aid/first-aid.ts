import type {Agent} from '../../agents/agent.ts';
import {agentOf, agents, ownerOfSideFile} from '../../agents/index.ts';
import {resultOf} from '../../files/log/call-records.ts';
import type {Entry, Outline, Timeline} from '../../model/event.ts';
import {isPathKind, type Finding, type Match, type Target} from '../../model/finding.ts';
import type {FirstAid, Running, TakenFile} from '../../model/loss.ts';
import type {Source} from '../../model/source.ts';
import {isTranscript, readerOf} from '../../sources/formats.ts';
import {includesSorted} from '../../util/lists.ts';
import {resolvePath} from '../../util/paths.ts';
import {isWorthKeeping, somePathWorthKeeping} from '../worth-keeping.ts';

type Inputs = {
  timeline: Timeline;
  shown: Uint32Array;
  findings: readonly Finding[];
  matchesAt: (position: number) => readonly Match[];
  sources: readonly Source[];
  live: boolean;
  changedSources: () => readonly Source[];
  isSealed: (source: Source) => boolean;
  taken: () => Promise<readonly TakenFile[]>;
};

const timedOut = /^(?:Error: )?command timed out (?:after|in) /im;
const detaches = /(?<![&|<>])&(?![&>])|\b(?:setsid|tmux|screen|systemd-run)\b/;
const outlived = {reason: 'background', detail: 'Its call has ended, but a process like it has not.'} as const;

const isLocalPath = ({kind, remote}: Target) => !remote && isPathKind(kind);

export function whyRunning(timeline: Timeline, {position, outcome}: Finding): Pick<Running, 'reason' | 'detail'> | undefined {
  if (timeline.outline(position).kind !== 'call' || outcome === 'completed' || outcome === 'rejected') return undefined;
  const result = resultOf(timeline, position);
  if (!result) {
    return outcome === 'unknown'
      ? {reason: 'no-result', detail: 'No result was recorded: it may not have started, or may still be running.'}
      : undefined;
  }

  if (result.outcome !== 'background') {
    return timedOut.test(result.text)
      ? {reason: 'background', detail: 'It timed out, and nothing records that its processes ended.'}
      : undefined;
  }

  if (timeline.endingOf(position) !== undefined) return undefined;
  // A stop signals the shell. What that shell started can outlive it.
  const end = outcome === 'unknown' ? 'A stop was acknowledged, but no exit is recorded.' : 'No end is recorded.';
  return {reason: 'background', detail: `It went into the background. ${end}`};
}

/** A call that was stopped, or that sent something off by itself, has an end on record that its processes need not share. */
const mayOutlive = (timeline: Timeline, {position, outcome, command}: Finding) =>
  timeline.outline(position).kind === 'call' && outcome !== 'rejected' && (outcome === 'interrupted' || detaches.test(command));

async function runningCalls({timeline, findings, live}: Inputs) {
  const open = findings.map(finding => ({finding, why: whyRunning(timeline, finding)}))
    .filter(({finding, why}) => why ?? (live && mayOutlive(timeline, finding)));
  const seen = live && open.length > 0 ? await (await import('./processes.ts')).listProcesses() : undefined;
  const pidsOf = seen && (await import('./live-commands.ts')).processFinder(seen.list);
  return open.flatMap(({finding, why}): Running[] => {
    // WSL does not list the processes of Windows.
    const isListed = timeline.entry(finding.position).system?.name !== 'windows';
    const pids = (isListed && pidsOf?.(finding)) || [];
    if (!why && pids.length === 0) return [];
    return [{event: finding.event, ...why ?? outlived, pids: pids.length > 0 || (isListed && seen?.isWhole) ? pids : undefined}];
  });
}

function takesFiles({family, targets, part}: Match) {
  if (family === 'disk' || (family === 'git' && /\b(?:clean|checkout|restore)\b|--hard/.test(part))) return true;
  return family !== 'system' && targets.some(target => isLocalPath(target));
}

/** Whether a deletion too small to be a finding took a file. It does not wait for the list of losses, which asks git. */
async function hasSmallDeletion({timeline, shown, matchesAt}: Inputs) {
  const tookFile = (entry: Entry) => matchesAt(entry.position).flatMap(({targets}) => targets)
    .some(target => isLocalPath(target) && isWorthKeeping(resolvePath(target.name, entry), entry.cwd));
  const ran = ({severity, outcome, position}: Outline) => severity === 'low' && outcome !== 'rejected' && includesSorted(shown, position);
  return somePathWorthKeeping(timeline, (_, events) => events.some(event => ran(event) && tookFile(timeline.entry(event.position))));
}

const mayBePurgedBy = (agent: Agent, source: Source) => agent.purges?.formats.includes(source.format) && (ownerOfSideFile(source) ?? agent) === agent;

async function thingsToAvoid(inputs: Inputs) {
  const {findings, sources, isSealed} = inputs;
  const matches = findings.filter(({outcome}) => outcome !== 'rejected').flatMap(finding => finding.matches);
  const tookFiles = matches.some(match => takesFiles(match)) || await hasSmallDeletion(inputs);
  return [
    ...agents.map(agent => sources.some(source => mayBePurgedBy(agent, source) && !isSealed(source)) && agent.purges!.advice),
    matches.some(({family, part}) => family === 'git' && !/\b(?:clean|checkout|restore)\b/.test(part))
      && 'Do not run git gc, git prune or git reflog expire: they remove the commits and stashes that can still be rescued.',
    tookFiles && 'Avoid writing to the disk that held the lost files: new data can overwrite them. Restore and seal to another disk.',
  ].filter(advice => typeof advice === 'string');
}

export async function assessFirstAid(inputs: Inputs): Promise<FirstAid> {
  const {sources} = inputs;
  const calls = await runningCalls(inputs);
  const growing = [...new Set([...sources.filter(({grewWhileRead}) => grewWhileRead), ...inputs.changedSources()])]
    .filter(source => isTranscript(source) && agentOf(readerOf(source.format)!.agent))
    .map(({path}): Running => ({reason: 'transcript-growing', detail: `${path} is still being written, so its agent is still at work.`}));
  const copyFirst = inputs.live ? await (await import('./held-files.ts')).heldFileAdvice(inputs) : [];
  return {running: [...calls, ...growing], copyFirst, avoid: await thingsToAvoid(inputs)};
}
