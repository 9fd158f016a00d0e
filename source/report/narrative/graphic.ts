// The geometry of the timeline graphic: a lane of activity for each session, with its findings above it.
import type {MaskedCase} from '../../case/masked-case.ts';
import type {Entry} from '../../model/event.ts';
import {clip} from '../../util/text.ts';
import {day, hour, minute} from '../../util/time.ts';
import {agentName} from '../wording.ts';
import type {NarrativeData} from './data.ts';

const frame = {width: 760, left: 132, right: 738};
const bins = 150;
const mostSessionLanes = 5;
const barHeight = 18;
const markerPitch = 21;
const tickSteps = [
  1000, 5000, 15_000, minute, 5 * minute, 15 * minute, 30 * minute, hour, 3 * hour, 6 * hour, day, 2 * day, 7 * day, 30 * day,
];

const rounded = (value: number) => Math.round(value * 10) / 10;

function ticksBetween(from: number, to: number) {
  const step = tickSteps.find(each => (to - from) / each <= 7) ?? Math.ceil((to - from) / 6 / day) * day;
  const isOneDay = Math.floor(from / day) === Math.floor(to / day);
  const [start, end] = step >= day ? [0, 10] : [isOneDay ? 11 : 5, step < minute ? 19 : 16];
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    ticks.push({time, label: new Date(time).toISOString().slice(start, end).replace('T', ' ')});
  }

  return ticks;
}

type Lane = {name: string; detail: string; activity: number[]};

/** Sessions with findings get a lane each, as far as there is room. */
function createLanes({sessions, findings}: NarrativeData) {
  const chosen = new Set([...findings.inFull.map(({session}) => session), ...sessions.map(({id}) => id)].filter(Boolean).slice(0, 200));
  const own = new Set([...chosen].slice(0, mostSessionLanes));
  const lanes = new Map<string, Lane>();
  const laneOf = ({session, agent}: Pick<Entry, 'agent'> & {session?: string | null}) => {
    const shared = session ? !own.has(session) && 'Other sessions' : 'Shell and git';
    const key = shared || `session ${session}`;
    if (!lanes.has(key)) {
      lanes.set(key, {name: shared || clip(agentName(agent), 18), detail: shared ? '' : key.slice(0, 16), activity: Array.from({length: bins}, () => 0)});
    }

    return lanes.get(key)!;
  };

  return {lanes, laneOf};
}

/** Markers that would overlap are stacked. */
function stacked<Marker extends {x: number}>(markers: Marker[]) {
  const lastOnLevel: number[] = [];
  return markers.sort((a, b) => a.x - b.x).map(marker => {
    const free = lastOnLevel.findIndex(x => marker.x - x >= markerPitch);
    const level = free < 0 ? lastOnLevel.length : free;
    lastOnLevel[level] = marker.x;
    return {...marker, level};
  });
}

export function graphicOf(opened: MaskedCase, data: NarrativeData) {
  if (data.from === null || data.to === null) return undefined;
  const from = Date.parse(data.from);
  const span = Math.max(1000, Date.parse(data.to) - from);
  const xOf = (share: number) => rounded(frame.left + share * (frame.right - frame.left));
  const {lanes, laneOf} = createLanes(data);
  for (const position of opened.shown) {
    const {time, session, agent} = opened.timeline.entry(position);
    if (time === undefined) continue;
    laneOf({session, agent}).activity[Math.max(0, Math.min(bins - 1, Math.floor((time - from) / span * bins)))]!++;
  }

  const dated = data.findings.inFull.filter(({time}) => time !== null);
  const busiest = Math.max(...[...lanes.values()].flatMap(({activity}) => activity));
  let baseline = 0;
  const drawn = [...lanes.values()].map(lane => {
    const markers = stacked(dated.filter(finding => laneOf(finding) === lane).map(({ordinal, severity, outcome, title, time}) =>
      ({ordinal, title, style: outcome === 'rejected' ? `${severity} refused` : severity, x: xOf((Date.parse(time!) - from) / span)})));
    baseline += barHeight + 18 + Math.max(0, ...markers.map(({level}) => level + 1)) * markerPitch;
    const bars = lane.activity.map((count, bin) =>
      (count === 0 ? '' : `M${xOf((bin + 0.5) / bins)} ${baseline}v-${rounded(3 + Math.sqrt(count / busiest) * (barHeight - 3))}`));
    const placed = markers.map(marker => ({...marker, y: baseline - barHeight - 13 - marker.level * markerPitch}));
    return {name: lane.name, detail: lane.detail, nameY: baseline - (lane.detail ? 14 : 2), baseline, bars: bars.join(''), markers: placed};
  });

  return {
    ...frame,
    height: baseline + 28,
    axis: baseline + 6,
    lanes: drawn,
    ticks: ticksBetween(from, from + span).map(({time, label}) => ({label, x: xOf((time - from) / span)})),
    undrawn: data.counts.findings - dated.length,
  };
}
