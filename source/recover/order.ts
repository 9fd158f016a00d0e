import type {Timeline} from '../evidence/event.ts';
import {countWhile} from '../evidence/lists.ts';

/** A position, except that an agent's undated events, which open the timeline, go to where their session began. */
export function orderOf(timeline: Timeline, position: number) {
  if (position >= timeline.length) return position;
  const {time, origin, agent} = timeline.entry(position);
  const began = time === undefined && agent !== 'shell' ? origin?.source.firstTime : undefined;
  return began === undefined ? position : timeline.positionAt(began) - 0.4 + 0.3 * position / timeline.length;
}

export type Placed = {position: number; order: number};

export const inOrder = (timeline: Timeline, positions: Iterable<number>): Placed[] =>
  Array.from(positions, position => ({position, order: orderOf(timeline, position)})).sort((a, b) => a.order - b.order);

export const countBefore = (placed: readonly Placed[], limit: number) => countWhile(placed, ({order}) => order < limit);
