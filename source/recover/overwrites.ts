import {agentOrPresumed} from '../agents/index.ts';
import {onlyLooks} from '../files/log/call-records.ts';
import type {Records} from '../files/log/file-history.ts';
import {lostMostLines} from '../files/log/fragments.ts';
import {wasGone} from '../files/log/replay.ts';
import type {Timeline} from '../model/event.ts';
import type {Action} from '../model/fact.ts';
import type {FileState} from '../model/loss.ts';
import type {Path} from '../util/paths.ts';

export type Overwrite = {path: Path; position: number; lostMost: boolean};

const neverReplace = new Set<Action | undefined>(['read', 'edit', 'search']);
const triesAtEachEnd = 3;

/** Whether a file tool's result says that there was no such file before. */
export function madeNewFile(timeline: Timeline, position: number) {
  const {action, partner} = timeline.outline(position);
  if (action !== 'write' || partner === undefined) return false;
  return timeline.is(partner, 'ofNewFile') || agentOrPresumed(timeline.entry(position).agent).output?.createdMark?.test(timeline.event(partner).text) === true;
}

/** Whether this is a write of a file tool that words it the same whether or not the file was there. */
export function mayHaveMadeFile(timeline: Timeline, position: number) {
  const {action, partner, agent} = timeline.entry(position);
  return action === 'write' && partner !== undefined && !timeline.is(partner, 'holdingCopies') && !agentOrPresumed(agent).output?.createdMark;
}

export const textOf = ({content, fragments = []}: FileState) =>
  (content ? new TextDecoder().decode(content) : fragments.map(({text}) => text).join(''));

/** Finds where a file's content was replaced outright. A file that was rewritten often gives only its first and its last. */
export function overwritesOf({timeline, history}: Records, path: Path, inScope: (position: number) => boolean) {
  function examine(position: number): Overwrite | undefined {
    if (onlyLooks(timeline, position) || madeNewFile(timeline, position)) return undefined;
    const {after} = history.stepsAt(position, path);
    const step = after.at(-1)?.type === 'unknown' ? undefined : after.find(({type}) => type === 'copy' || type === 'from');
    const state = step && history.at(path, position);
    if (!state || wasGone(state)) return undefined;
    if (state.grade === 'none') return timeline.outline(position).action === 'write' ? {path, position, lostMost: true} : undefined;

    const [old, replacement] = [textOf(state), step.type === 'copy' ? step.text : ''];
    return old.trim() === '' || old === replacement ? undefined : {path, position, lostMost: lostMostLines(old, replacement)};
  }

  function firstAmong(positions: number[]) {
    for (const position of positions) {
      const found = examine(position);
      if (found) return [found];
    }

    return [];
  }

  const candidates = timeline.touching(path).filter((position, index) => {
    const {kind, action, outcome} = timeline.outline(position);
    return kind === 'call' && outcome === 'completed' && !neverReplace.has(action) && (index > 0 || action === 'write')
      && inScope(position);
  });
  const latest = firstAmong(candidates.slice(-triesAtEachEnd).reverse());
  const untried = latest[0] ? candidates.indexOf(latest[0].position) : Math.max(0, candidates.length - triesAtEachEnd);
  const earlier = candidates.slice(0, Math.min(triesAtEachEnd, untried));
  return [...firstAmong(earlier), ...latest];
}
