// Commands for PowerShell and cmd. One record often does not name its shell, and the scan's threads do not load PowerShell's grammar.
import type {Judge} from '../../detect/judge.ts';
import {isJudged} from '../../model/fact.ts';
import {inSlices, type Work} from '../../runtime/work.ts';
import {loadPowerShell, needsPowerShell} from '../../shell/dialects.ts';
import type {Mark, PathUses} from '../index/scanned-block.ts';
import {IndexedTimeline} from '../indexed-timeline.ts';
import {judgeAlone} from './scan-block.ts';

/** Notes of each such command what the scan notes of any other, in place of what the scan made of it. */
export async function readWindowsCommands(timeline: IndexedTimeline, judge: Judge, work: Work) {
  const {rows, order} = timeline;
  const calling = new Set(rows.marks['not-analysed'].filter(({reason}) => reason === needsPowerShell).map(({row}) => row));
  const positions = timeline.where(row => rows.isForeignCommand(row) || calling.has(row));
  if (positions.length === 0) return timeline;
  await loadPowerShell();

  const revised = rows.without(new Set(Array.from(positions, position => order.rowAt[position]!)));
  const noUses = (): PathUses => ({rows: [], paths: []});
  const found = {columns: revised.table.columns, marks: [] as Mark[], effects: noUses(), scriptsRun: noUses()};
  await inSlices(positions.length, 'Reading PowerShell and cmd', work, index => {
    const [event, row] = [timeline.event(positions[index]!), order.rowAt[positions[index]!]!];
    if (isJudged(event)) judgeAlone(judge, row, event, found);
  });
  revised.add(found);
  return new IndexedTimeline({...timeline.index, rows: revised});
}
