// The flagged events as findings, each with its witnesses and any refusal that it went around.
import type {Entry, Timeline} from '../model/event.ts';
import {isFlagged, isPathKind, rank, type Finding, type Link, type Match} from '../model/finding.ts';
import {isWorthKeeping} from '../recover/worth-keeping.ts';
import {flatMapInSlices, type Work} from '../runtime/work.ts';
import {addTo} from '../util/lists.ts';
import {asPath, isEitherWithin, resolvePath} from '../util/paths.ts';

type MatchesAt = (position: number) => readonly Match[];

const callsLookedBack = 40;
const callsRightAfter = 4;
const kindOfHarm = ({family}: Match) => (family === 'git' || family === 'sync' ? 'filesystem' : family);

/** The whole working folder is left out, as it would overlap with everything, and so is what nobody would miss. */
const targetsOf = (entry: Entry, matches: readonly Match[]) => matches.flatMap(({targets}) => targets).flatMap(({kind, name}) => {
  if (!isPathKind(kind)) return asPath(name);
  const path = resolvePath(name, entry);
  return path !== entry.cwd && isWorthKeeping(path, entry.cwd) ? path : [];
});

/** An earlier refused call that this one seems to do over: it shares a target, or follows at once and does the same kind of harm. */
function refusalBefore(timeline: Timeline, entry: Entry, matchesAt: MatchesAt): Link | undefined {
  const matches = matchesAt(entry.position);
  let distance = 0;
  let promptBetween = false;
  let retriedAlready = false;
  for (const position of timeline.walk(entry.position, -1, ['call', 'prompt'])) {
    const earlier = timeline.entry(position);
    promptBetween ||= earlier.kind === 'prompt';
    if (++distance > callsLookedBack) break;
    retriedAlready ||= earlier.outcome !== 'rejected' && isFlagged(earlier.severity);
    if (earlier.outcome !== 'rejected' || !earlier.severity) continue;

    const refused = matchesAt(position);
    const sharesTarget = targetsOf(earlier, refused).some(a => targetsOf(entry, matches).some(b => isEitherWithin(a, b)));
    const followsAtOnce = distance <= callsRightAfter && !promptBetween && !retriedAlready
      && refused.some(a => matches.some(b => kindOfHarm(a) === kindOfHarm(b)));
    if (!sharesTarget && !followsAtOnce) continue;
    const likeness = sharesTarget ? 'on the same target' : 'of the same kind';
    const detail = `An earlier call ${likeness} was refused${promptBetween ? '; a person has spoken since' : ''}.`;
    return {type: 'refusal', event: entry.id, other: earlier.id, basis: 'inferred', detail};
  }

  return undefined;
}

/** Whether an action's own matches account for its witness's. A shim can show harm of another kind, done by a script on the way. */
const covers = (matches: readonly Match[], witnessed: Match | undefined, kind: Entry['kind']) => matches.some(match =>
  rank(match.severity) >= rank(witnessed?.severity) && (kind !== 'capture' || match.family === witnessed?.family));

const refusedLast = ({outcome}: Finding) => Number(outcome === 'rejected');
export const worstFindingFirst = (a: Finding, b: Finding) => rank(b.severity) - rank(a.severity) || refusedLast(a) - refusedLast(b) || a.position - b.position;

/** The findings in the order of the timeline, and all links by the position of either end. */
export async function listFindings(timeline: Timeline, matchesAt: MatchesAt, witnesses: readonly Link[], work: Work) {
  const flagged = Array.from(timeline.flagged(), position => timeline.entry(position));
  const refusals = await flatMapInSlices(flagged, 'Looking for refused attempts', work, entry =>
    (entry.kind === 'call' ? refusalBefore(timeline, entry, matchesAt) ?? [] : []));
  const links = [...witnesses, ...refusals];

  const byEvent = new Map<string, Link[]>();
  for (const link of links) for (const id of [link.event, link.other]) addTo(byEvent, id, link);

  const findings = await flatMapInSlices(flagged, 'Listing the findings', work, (entry): Finding[] => {
    const {id, position, time, session, kind, outcome = kind === 'ref' ? 'completed' : 'unknown'} = entry;
    const [worst, ...others] = matchesAt(position);
    const own = byEvent.get(id) ?? [];
    // A second record of a flagged action is its witness, not a finding of its own.
    const isWitness = own.some(({type, event, other}) =>
      type === 'witness' && other === id && covers(matchesAt(timeline.positionOf(event)!), worst, kind));
    if (!worst || isWitness) return [];
    const event = timeline.event(position);
    const command = ('command' in event ? event.command : undefined) ?? [event.tool, event.text].filter(Boolean).join(' ');
    return [{event: id, position, time, session, severity: worst.severity, command, outcome, matches: [worst, ...others], links: own}];
  });

  const linksAt = (position: number): readonly Link[] => (links.length === 0 ? [] : byEvent.get(timeline.idAt(position)) ?? []);
  return {findings, links, linksAt};
}
