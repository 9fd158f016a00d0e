// Makes events of the gaps that the stages inferred. It is done once, after them all, because it moves every later event along.
import type {Gap, InferredGap} from '../model/finding.ts';
import type {Session} from '../model/source.ts';
import {baseName} from '../util/paths.ts';
import {gapExplanations, usualExplanation} from './gap-explanations.ts';
import {putInOrder} from './index/order.ts';
import type {Rows} from './index/rows.ts';
import {kindCode} from './index/scanned-block.ts';
import {flags} from './index/table.ts';
import {IndexedTimeline} from './indexed-timeline.ts';

/** Returns the gap's row. It takes the time and line of `anchor`, the row that it is about, so that it sorts just after it. */
function addGapRow(rows: Rows, {session}: InferredGap, anchor: number | undefined) {
  const row = rows.table.add();
  const {columns} = rows.table;
  columns.kind[row] = kindCode.gap;
  if (anchor === undefined) {
    columns.flags[row] = flags.inferred | flags.undated;
    columns.context[row] = rows.contextNumber({source: -1, session});
  } else {
    columns.flags[row] = flags.inferred | (columns.flags[anchor]! & flags.undated);
    for (const name of ['context', 'time', 'line', 'ordinal', 'part'] as const) columns[name][row] = columns[name][anchor]!;
  }

  return row;
}

/** A gap that names a host is about that host's copy of each event. */
function withOwnEvents(timeline: IndexedTimeline, gap: InferredGap) {
  const positions = gap.affected.map(id => ('host' in gap ? timeline.twinOf(id, at => timeline.hostAt(at) === gap.host) : undefined));
  return {...gap, affected: positions.map((position, index) => (position === undefined ? gap.affected[index]! : timeline.idAt(position)))};
}

/** A gap that is about no event is on the host of its session, or else on the one that was searched. */
export function mergeGaps(timeline: IndexedTimeline, gaps: readonly InferredGap[], sessions: readonly Session[], searchedHost?: string) {
  const hostOfSession = new Map<string | undefined, string | undefined>(sessions.map(({id, host}) => [id, host]));
  const rows = timeline.rows.fork([]);
  const inferred = new Map<number, InferredGap>();
  for (const each of gaps) {
    const gap = each.affected.length > 0 ? withOwnEvents(timeline, each) : {host: hostOfSession.get(each.session) ?? searchedHost, ...each};
    const anchor = timeline.order.rowAt[timeline.positionOf(gap.affected[0] ?? '') ?? -1];
    inferred.set(addGapRow(rows, gap, anchor), gap);
  }

  const {kept, order} = timeline.index;
  return new IndexedTimeline({...timeline.index, rows, inferred, order: gaps.length > 0 ? putInOrder(rows, kept, order) : order});
}

/** Every gap in order, whether it is a damaged record or was inferred. */
export function listGaps(timeline: IndexedTimeline): Gap[] {
  const damaged = timeline.rows.marks.gap.filter(({row}) => timeline.isKept(row));
  const inferred = Array.from(timeline.index.inferred, ([row, gap]) => ({...gap, row}));
  return [...damaged, ...inferred].map(({row, reason, detail, affected = []}) => {
    const {id, position, origin, host} = timeline.entry(timeline.positionOfRow(row));
    const place = origin ? `Line ${origin.line} of ${baseName(origin.source.path)}: ` : '';
    return {id, position, reason, detail: place + detail, affected, host, innocent: gapExplanations[reason] ?? usualExplanation};
  }).sort((a, b) => a.position - b.position);
}
