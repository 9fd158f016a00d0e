// What the scan noted of each record by itself, by position, for the stages that go on from there.
import {rank, type Match} from '../../model/finding.ts';
import {baseName} from '../../util/paths.ts';
import {kindCode} from '../index/scanned-block.ts';
import {flags} from '../index/table.ts';
import type {IndexedTimeline} from '../indexed-timeline.ts';

function byPosition<Mark extends {row: number}>(timeline: IndexedTimeline, marks: readonly Mark[]) {
  return marks.filter(({row}) => timeline.isKept(row)).map(mark => ({...mark, position: timeline.positionOfRow(mark.row)}));
}

/** The events of which the scan could not know enough to judge them. `settled` are those whose matches it kept. */
function unsettled(timeline: IndexedTimeline, settled: ReadonlyMap<number, unknown>) {
  const {rows, joins: {partner, processes}} = timeline;
  const {severity, kind, call, flags: rowFlags} = rows.table.columns;
  // A call may not state its folder, and an agent's own folder makes a small deletion worse.
  const needsFolder = (row: number) => severity[row]! > 0 && !settled.has(timeline.positionOfRow(row))
    && (severity[row]! > rank('low') || Boolean(rows.contextOf(row).cwd?.includes('/.')));
  const isTypedInput = (row: number) => (rowFlags[row]! & flags.command) !== 0 && processes.has(row);
  const dependsOnOthers = (row: number) => (kind[row] === kindCode.notice ? call[row] !== 0 && partner[row]! < 0 : isTypedInput(row));
  const runKnownFiles = [...rows.scriptsRun].flatMap(([path, running]) => (rows.touches.has(path) ? running : []));
  return Uint32Array.from(new Set([
    ...timeline.where(row => needsFolder(row) || dependsOnOthers(row)),
    ...runKnownFiles.map(row => timeline.positionOfRow(row)),
  ])).sort();
}

export function scannedVerdicts(timeline: IndexedTimeline) {
  const {rows} = timeline;
  const inRightFolder = rows.marks.flagged.filter(({row, cwd}) => cwd === rows.contextOf(row).cwd);
  const flagged = new Map<number, readonly Match[]>(byPosition(timeline, inRightFolder).map(({position, matches}) => [position, matches]));
  return {
    flagged,
    unsettled: unsettled(timeline, flagged),
    notAnalysed: new Map(byPosition(timeline, rows.marks['not-analysed']).map(({position, reason}) => [position, reason])),
    overwrites: byPosition(timeline, rows.marks.overwrite),
  };
}

/** What may show an effect: the records that bear a sign of one, the events that the rules rated low, and the commands that ran a file. */
export function scannedSigns(timeline: IndexedTimeline) {
  const {marks, table, scriptsRun} = timeline.rows;
  return {
    signs: byPosition(timeline, marks.sign),
    ratedLow: timeline.where(row => table.columns.severity[row] === rank('low')),
    runningScripts: [...scriptsRun.values()].flat().filter(row => timeline.isKept(row)).map(row => timeline.positionOfRow(row)),
  };
}

/** The secrets in the records, and those in files of spilled output, which have a position if a result names the file. */
export function scannedSecrets(timeline: IndexedTimeline) {
  const {marks, attachedSightings, sources} = timeline.rows;
  const results = new Map(marks['output-file'].map(({row, path}) => [baseName(path), timeline.positionOfRow(row)]));
  return {
    inRecords: marks.secret.map(({row, sighting}) => ({...sighting, position: timeline.positionOfRow(row)})),
    loneValues: byPosition(timeline, marks['lone-value']),
    inOutputFiles: attachedSightings.map(({source, sighting}) =>
      ({...sighting, session: sources[source]!.session, position: results.get(baseName(sources[source]!.path))})),
  };
}
