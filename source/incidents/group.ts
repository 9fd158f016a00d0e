// The last stage: findings are gathered into incidents, by host, project and time.
import {sha256Hex} from '#sha256';
import type {Timeline} from '../model/event.ts';
import {needsLook, type AssessedFinding} from '../model/finding.ts';
import type {GroupedFinding} from '../model/incident.ts';
import {whyRunning} from '../recover/first-aid/first-aid.ts';
import {groupBy} from '../util/lists.ts';
import type {Path} from '../util/paths.ts';
import {day, hour} from '../util/time.ts';
import type {ProjectAt} from './projects.ts';

const longestPause = 2 * hour;
const idLength = 10;

/** An incident's findings in the order of time, before any scope is applied. */
export type Group = {id: string; host?: string; folder?: Path; findings: GroupedFinding[]};

/** Findings with no time cannot be placed beside those that have one, so they stay together. */
function splitAtPauses(findings: readonly AssessedFinding[]) {
  const undated = findings.filter(({time}) => time === undefined);
  const runs: AssessedFinding[][] = [];
  let last = -Infinity;
  for (const finding of findings) {
    if (finding.time === undefined) continue;
    if (finding.time - last > longestPause) runs.push([]);
    runs.at(-1)!.push(finding);
    last = finding.time;
  }

  return undated.length > 0 ? [undated, ...runs] : runs;
}

export function group(findings: readonly AssessedFinding[], timeline: Timeline, projectAt: ProjectAt): Group[] {
  if (findings.length === 0) return [];
  const end = timeline.entry(timeline.length - 1).time ?? 0;
  const mayBeRunning = (finding: AssessedFinding) =>
    needsLook(finding) && end - (finding.time ?? end) < day && whyRunning(timeline, finding) !== undefined;

  function placeOf({position}: AssessedFinding) {
    const {host, session, origin} = timeline.entry(position);
    return JSON.stringify([host, projectAt(position) ?? session ?? origin?.source.index]);
  }

  const byPlace = groupBy(findings.toSorted((a, b) => a.position - b.position), placeOf);
  return [...byPlace.values()].flatMap(all => splitAtPauses(all)).map(run => {
    const {event, position} = run[0]!;
    const id = sha256Hex(new TextEncoder().encode(event)).slice(0, idLength);
    const members = run.map(finding => ({incident: id, mayBeRunning: mayBeRunning(finding), ...finding}));
    return {id, host: timeline.entry(position).host, folder: projectAt(position), findings: members};
  });
}
