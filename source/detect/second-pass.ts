// The second pass of the rules. The scan judged each record alone; here an event also has its folder and the files that it ran.
import {createFileHistory, type Records} from '../files/log/file-history.ts';
import type {Attachments, Event, EventId} from '../model/event.ts';
import {isJudged} from '../model/fact.ts';
import {isFlagged, rank, type InferredGap, type Match} from '../model/finding.ts';
import {inSlices, type Work} from '../runtime/work.ts';
import {loadPowerShell, needsPowerShell} from '../shell/dialects.ts';
import type {Collection, OpenedBundle} from '../sources/collection.ts';
import type {IndexedTimeline} from '../timeline/indexed-timeline.ts';
import {withSeverities} from '../timeline/join/join.ts';
import {scannedVerdicts} from '../timeline/scan/first-pass.ts';
import {groupBy} from '../util/lists.ts';
import {once} from '../util/once.ts';
import {resolvePath, type Path} from '../util/paths.ts';
import {counted} from '../util/text.ts';
import type {Judge, JudgeContext} from './judge.ts';

/** A timeline with each event's severity, and what the event matched. */
export type JudgedTimeline = {timeline: IndexedTimeline; matchesAt(position: number): readonly Match[]};

/** Only so many events' low matches are held. The others' are worked out again when asked for. */
const mostHeld = 20_000;
const worstFirst = (matches: readonly Match[]) => matches.toSorted((a, b) => rank(b.severity) - rank(a.severity));

/** A file's text at a position, as far as the logs hold it. */
export function scriptAt({timeline, history}: Records, path: Path, position: number) {
  if (timeline.touching(path).length === 0) return undefined;
  const {content, fragments, events} = history.at(path, position);
  const text = content ? new TextDecoder().decode(content) : fragments?.map(fragment => fragment.text).join('\n');
  return text ? {text, events, isPartial: !content} : undefined;
}

/** Text typed into a live process means what that program makes of it, such as SQL to a database client. */
function matchesAsInput(timeline: IndexedTimeline, rules: Judge, event: Event, context: JudgeContext) {
  const started = timeline.processOf(event.position);
  if (started === undefined || event.kind !== 'call' || !event.command) return [];
  const start = timeline.event(started);
  if (start.kind !== 'call' || !start.command) return [];
  const own = new Set(rules.fact(start, context).matches.map(({rule}) => rule));
  const command = `${start.command.trimEnd()} <<'TYPED_INPUT'\n${event.command}\nTYPED_INPUT`;
  return rules.fact({...event, command, text: command, dialect: 'posix'}, context).matches.filter(({rule}) => !own.has(rule));
}

function eventJudge(timeline: IndexedTimeline, attachments: Attachments, rules: Judge) {
  const scripts = once(() => createFileHistory(timeline, attachments));
  return (position: number) => {
    const event = timeline.event(position);
    const context: JudgeContext = {cwd: event.cwd, readFile: path => scriptAt({timeline, history: scripts()}, resolvePath(path, event), position)};
    // An echo is the only record of a subagent's call when the subagent's own file is gone.
    const fact = event.kind === 'notice' && event.partner === undefined ? event.echoes ?? event : event;
    const verdict = isJudged(fact) ? rules.fact(fact, context) : undefined;
    const matches = verdict?.matches.length ? verdict.matches : matchesAsInput(timeline, rules, event, context);
    return {matches: worstFirst(matches), reason: verdict?.notAnalysed};
  };
}

/** Judges again whatever the scan could not know enough about. `notAnalysed` says, by position, why a command was not judged in full. */
export async function judge(joined: IndexedTimeline, attachments: Attachments, rules: Judge, work: Work) {
  const {flagged: held, unsettled, notAnalysed, overwrites} = scannedVerdicts(joined);
  const judgeEvent = eventJudge(joined, attachments, rules);
  const severities = new Map<number, Match['severity'] | undefined>();
  const judgeAll = async (positions: ArrayLike<number>) => inSlices(positions.length, 'Judging scripts and their commands', work, index => {
    const position = positions[index]!;
    const {matches, reason} = judgeEvent(position);
    if (notAnalysed.get(position) === needsPowerShell) notAnalysed.delete(position);
    const severity = matches[0]?.severity;
    severities.set(position, severity);
    if (reason !== undefined) notAnalysed.set(position, reason);
    if (isFlagged(severity) || held.has(position) || (severity && held.size < mostHeld)) held.set(position, matches);
  });
  await judgeAll(unsettled);
  // A script may be the first to call PowerShell.
  const waiting = [...notAnalysed].flatMap(([position, reason]) => (reason === needsPowerShell ? position : []));
  if (waiting.length > 0) await loadPowerShell();
  await judgeAll(waiting);

  const timeline = withSeverities(joined, severities);
  function matchesAt(position: number) {
    const matches = timeline.hasMatches(position) ? held.get(position) ?? judgeEvent(position).matches : [];
    if (matches.length > 0 && held.size < mostHeld) held.set(position, matches);
    return matches;
  }

  const ofCalls = overwrites.map(({position, match}) => ({position: timeline.outline(position).partner ?? position, match}));
  return {...withMatchesAdded({timeline, matchesAt}, ofCalls), notAnalysed};
}

function withMatches(earlier: JudgedTimeline, changed: ReadonlyMap<number, readonly Match[]>): JudgedTimeline {
  if (changed.size === 0) return earlier;
  return {
    timeline: withSeverities(earlier.timeline, Array.from(changed, ([position, [worst]]) => [position, worst?.severity])),
    matchesAt: position => changed.get(position) ?? earlier.matchesAt(position),
  };
}

/** For matches that come from another event than the one that they are about. */
export function withMatchesAdded(earlier: JudgedTimeline, added: ReadonlyArray<{position: number; match: Match}>) {
  return withMatches(earlier, new Map(Array.from(groupBy(added, ({position}) => position), ([position, own]) =>
    [position, worstFirst([...earlier.matchesAt(position), ...own.map(({match}) => match)])])));
}

const unplacedGap = ({path}: OpenedBundle, ids: EventId[]): InferredGap => ({
  reason: 'sealed_finding_unplaced',
  detail: `${path} has ${counted(ids.length, 'sealed finding')} whose event was not found again, such as ${ids[0]}. `
    + 'What today\'s rules find is shown too, and findings.json has what was sealed.',
  affected: [],
});

/** Puts each bundle's sealed findings in place of today's. Where some of them cite no event of today's reading, today's stay too. */
export function withSealedMatches(today: JudgedTimeline, {found, bundles}: Collection) {
  const {timeline} = today;
  const bundleAt = (position: number) => found[timeline.entry(position).origin?.source.index ?? -1]?.bundle;
  const flagged = groupBy(timeline.flagged(), bundleAt);
  const changed = new Map<number, readonly Match[]>();

  const gaps = bundles.flatMap(bundle => {
    const sealed = Array.from(bundle.matches ?? [], ([id, matches]) =>
      ({id, matches, position: timeline.twinOf(id, position => bundleAt(position) === bundle)}));
    const unplaced = sealed.filter(({position, matches}) => position === undefined && isFlagged(matches[0]?.severity));
    for (const position of (bundle.matches && unplaced.length === 0 && flagged.get(bundle)) || []) {
      changed.set(position, today.matchesAt(position).filter(match => !isFlagged(match.severity)));
    }

    for (const {position, matches} of sealed) if (position !== undefined) changed.set(position, worstFirst(matches));
    return unplaced.length > 0 ? [unplacedGap(bundle, unplaced.map(({id}) => id))] : [];
  });
  return {...withMatches(today, changed), gaps};
}
