// From the scanned rows to a timeline, and from one stage's timeline to the next. Each works on a fork of the rows that it is given.
import {rank, type Attribution, type Severity} from '../../model/finding.ts';
import {lastUsed} from '../../util/last-used.ts';
import {putInOrder} from '../index/order.ts';
import {outcomeCode} from '../index/scanned-block.ts';
import {IndexedTimeline} from '../indexed-timeline.ts';
import type {Scan} from '../scan/scanner.ts';
import {joinCalls} from './calls.ts';
import {findDuplicates, withDuplicatesCounted} from './duplicates.ts';
import {inheritModes} from './subagents.ts';

const mostCommandBytesKept = 16_000_000;

/** Keeps one of each record's copies, pairs calls with their results, and puts the events in order. */
export function join({rows: scanned, access}: Scan) {
  const kept = findDuplicates(scanned);
  const rows = scanned.fork(['outcome', 'approval', 'tool', 'action', 'context'], withDuplicatesCounted(scanned, kept));
  const joins = joinCalls(rows, kept);
  const order = putInOrder(rows, kept);
  inheritModes(rows, order.rowAt);
  return new IndexedTimeline({rows, kept, joins, order, access, inferred: new Map(), commands: lastUsed(mostCommandBytesKept)});
}

/** The same events at the same positions, some with another severity. */
export function withSeverities(timeline: IndexedTimeline, severities: Iterable<[position: number, severity: Severity | undefined]>) {
  const rows = timeline.rows.fork(['severity']);
  for (const [position, severity] of severities) rows.table.columns.severity[timeline.order.rowAt[position]!] = rank(severity);
  return new IndexedTimeline({...timeline.index, rows});
}

/** The same events at the same positions, some with the outcome or session that another source shows. */
export function withAttributions(timeline: IndexedTimeline, attributions: readonly Attribution[]) {
  if (attributions.length === 0) return timeline;
  const rows = timeline.rows.fork(['outcome', 'context']);
  const {columns} = rows.table;
  for (const {event, outcome, session} of attributions) {
    const row = timeline.order.rowAt[timeline.positionOf(event)!]!;
    if (outcome) columns.outcome[row] = outcomeCode[outcome];
    if (session) columns.context[row] = rows.contextNumber({...rows.contextOf(row), session});
  }

  return new IndexedTimeline({...timeline.index, rows});
}
