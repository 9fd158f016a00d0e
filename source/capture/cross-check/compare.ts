// Holds the capture records against the transcripts.
import type {Entry, EventOf, Timeline} from '../../model/event.ts';
import {isFlagged, type Basis, type CrossCheck, type Link, type Match} from '../../model/finding.ts';
import {isTranscript} from '../../sources/formats.ts';
import {groupBy} from '../../util/lists.ts';
import {counted} from '../../util/text.ts';
import {day} from '../../util/time.ts';
import {actionAt, createGatherer, isCompared, isHookedExactly, joinToCalls, subjectOf, type CapturedCall} from './captured-calls.ts';
import {longestQuoted, placeRuns, runOf, type Period, type ShimRun} from './shim-runs.ts';

const mostAffected = 100;
const longestCall = 600_000;
const longestInBackground = day;
const typedToStarted = 5000;

/** An agent fills in defaults and turns "5" into 5 before a hook sees the input, so those are no difference. */
const spelt = (value: unknown) => JSON.stringify(value, (_, inner: unknown) => {
  if (typeof inner !== 'object' || inner === null) return String(inner).trimEnd();
  return Object.fromEntries(Object.entries(inner).filter(([, each]) => each !== false).sort(([a], [b]) => (a < b ? -1 : 1)));
});

function differs(call: EventOf<'call'>, record: EventOf<'capture'>) {
  // Some records, such as the original DEPOSE's of an end, name only the tool.
  if ((record.command ?? record.path ?? record.input) === undefined) return false;
  if (!isCompared(call) && !isCompared(record)) return false;
  if (subjectOf(call) !== subjectOf(record)) return true;
  if (record.input === undefined || record.command !== undefined) return false;
  if (call.action === 'mcp') return spelt(call.input) !== spelt(record.input);
  const withoutPath = ({changes = []}: EventOf<'call' | 'capture'>) => spelt(changes.map(change => ({...change, path: ''})));
  return withoutPath(call) !== withoutPath(record);
}

/** Events from another producer's bundle or from a disclosure are a selection, whose holes mean nothing. */
const isFromStore = ({origin}: Entry) => origin?.source.format !== 'depose-events';

const affectedBy = (entries: Entry[]) =>
  [...entries.filter(({severity}) => isFlagged(severity)), ...entries.filter(({severity}) => !isFlagged(severity))]
    .slice(0, mostAffected)
    .map(({id}) => id);

class Comparison {
  readonly result: Required<CrossCheck> = {links: [], gaps: [], matches: [], attributions: []};
  /** When each call ran, by its position. The hook's times take the place of the transcript's. */
  private readonly periods = new Map<number, Period>();
  private quoted?: {position: number; words: string};

  constructor(private readonly timeline: Timeline, private readonly judge: (record: EventOf<'capture'>) => Match[]) {}

  hold(captured: CapturedCall) {
    const {first, records, after, call, subject, isStep} = captured;
    const event = call && actionAt(this.timeline, call);
    const events = records.map(record => actionAt(this.timeline, record)).filter(record => record?.kind === 'capture');
    const other = event?.kind === 'call' && !isStep ? events.find(record => differs(event, record)) : undefined;
    const ranThoughRefused = !isStep && call?.outcome === 'rejected' && after?.outcome === 'completed';
    if (call && !other && !ranThoughRefused) {
      for (const {id, phase, outcome} of events) {
        const detail =
          phase === 'before'
            ? 'The hook recorded the same call before it could run.'
            : `The hook recorded its end: ${outcome ?? 'unknown'}.`;
        this.link(call, id, subject === undefined && !isStep ? 'recorded' : 'inferred', detail);
      }

      this.notePeriod(call, captured);
      return;
    }

    // The record stands in for the call. Where a later hook changed the command, the end's record has the one that ran.
    const last = events.findLast(({phase, command}) => phase === 'after' && command !== undefined);
    const ran = last && (last.id === first.id || last.command !== events[0]!.command) ? last : undefined;
    const standIn = ran ?? first;
    if (ran) this.result.matches.push(...this.judge(ran).map(match => ({event: ran.id, match})));
    if (after) this.result.attributions.push({event: standIn.id, outcome: after.outcome});
    else if (call?.outcome === 'rejected') this.result.attributions.push({event: standIn.id, outcome: 'rejected'});
    for (const {id} of records) if (id !== standIn.id) this.link(standIn, id, 'recorded', 'The hook\'s other record of the same call.');
    if (call) {
      const detail = other ? `The hook recorded this ${call.tool} call otherwise than the transcript has it${this.quote(other)}`
        : `The transcript says that this ${call.tool} call was refused, but the hook recorded that it completed.`;
      this.gap('capture_differs', detail, [standIn, call]);
    }

    this.notePeriod(standIn, captured);
  }

  absentCalls(captured: CapturedCall[]) {
    const transcribed = new Set(this.timeline.sources.flatMap(source => (isTranscript(source) ? source.sessions : [])));
    for (const [session, absent] of groupBy(captured.filter(({call}) => !call), ({first}) => first.session ?? '')) {
      if (session !== '' && !transcribed.has(session)) {
        const detail = `The hook recorded ${counted(absent.length, 'call')} of session ${session}, `
          + 'whose transcript is not in the evidence.';
        this.gap('capture_without_transcript', detail, absent.map(({first}) => first));
        continue;
      }

      for (const {first, after} of absent.filter(each => this.isCompared(each.first))) {
        const end = after ? after.outcome ?? 'unknown' : 'no end recorded, so it may not have run';
        this.gap('capture_without_call', `The hook recorded a ${first.tool} call (${end}) that the transcript lacks${this.quote(first)}`, [
          first,
        ]);
      }
    }
  }

  /**
   * Our hook sees every tool, so once it has seen a session it should see the rest.
   * A refused or unfinished call may not have reached it.
   */
  unrecordedCalls(captured: CapturedCall[], calls: Entry[]) {
    const recorded = new Set(captured.map(({call}) => call));
    const ours = new Set(captured.filter(({first}) => first.origin?.source.format === 'capture').map(({call}) => call));
    for (const inSession of groupBy(calls, ({host, session}) => `${host} ${session}`).values()) {
      const since = inSession.findIndex(call => ours.has(call));
      const missed = inSession
        .slice(since < 0 ? Infinity : since)
        .filter(call => !recorded.has(call) && call.outcome !== 'rejected' && call.outcome !== 'unknown' && this.isCompared(call))
        // Other agents check a call's arguments first.
        .filter(call => call.outcome !== 'failed' || call.action === 'shell' || isHookedExactly(call));
      if (missed.length > 0) {
        this.gap(
          'capture_missing',
          `The hook was recording this session, but has no record of ${counted(missed.length, 'later call')}.`,
          missed,
        );
      }
    }
  }

  shimRuns(runs: ShimRun[], calls: Entry[]) {
    for (const call of calls) if (!this.periods.has(call.position)) this.notePeriod(call);
    const typed = Array.from(this.timeline.ofKind('shell'), position => this.timeline.entry(position));
    const typedPeriods = typed.flatMap(entry =>
      entry.time === undefined ? [] : {entry, start: entry.time, end: entry.time + typedToStarted},
    );
    // History often has no times, and then only the very same words tie a line to a record.
    const undated = groupBy(
      typed.filter(({time, severity}) => time === undefined && severity),
      ({position}) => this.timeline.event(position).text,
    );
    const placed = [...placeRuns(this.timeline, runs, [...this.periods.values(), ...typedPeriods])];
    const links: Link[] = [];
    // Latest first, since history reaches further back than the shims.
    for (const [{entry, words, startedBy}, during] of placed.reverse()) {
      const owner = during ?? (startedBy === 'agent' ? undefined : undated.get(words)?.pop());
      const occasion = owner?.kind === 'shell' ? 'for a typed command.' : `during a call${during && this.quote(during)}`;
      const detail = `A shim recorded "${words}" ${occasion}`;
      if (owner) links.push({type: 'witness', event: owner.id, other: entry.id, basis: 'inferred', detail});
      if (during) this.result.attributions.push({event: entry.id, session: during.session});
      if (!owner && startedBy === 'agent' && isFlagged(entry.severity)) {
        this.gap(
          'capture_shim_without_call',
          `A shim recorded a command in an agent's environment while no known call was running: ${words}`,
          [entry],
        );
      }
    }

    // What really ran says more than the hook's echo of the call, so it is listed first.
    this.result.links = [...links.reverse(), ...this.result.links];
  }

  private notePeriod(entry: Entry, {first, after}: Partial<CapturedCall> = {}) {
    const timeAt = (position: number | undefined) => (position === undefined ? undefined : this.timeline.entry(position).time);
    const start = first && first !== after ? first.time : entry.time;
    if (start === undefined || entry.outcome === 'rejected') return;
    const ending = timeAt(this.timeline.endingOf(entry.position));
    const lingers = ending !== undefined || entry.outcome === 'background' || after?.outcome === 'background';
    const end = lingers ? ending ?? start + longestInBackground : after?.time ?? timeAt(entry.partner) ?? start + longestCall;
    // A script has a record for each step.
    const earlier = this.periods.get(entry.position) ?? {start, end};
    this.periods.set(entry.position, {entry, start: Math.min(start, earlier.start), end: Math.max(end, earlier.end), lingers});
  }

  private isCompared(entry: Entry) {
    return isHookedExactly(entry) || isCompared(actionAt(this.timeline, entry)!);
  }

  private quote({position}: Entry) {
    if (this.quoted?.position !== position) {
      const {text} = this.timeline.event(position);
      this.quoted = {position, words: text.length > longestQuoted ? '.' : `: ${text}`};
    }

    return this.quoted.words;
  }

  private link({id: event}: Entry, other: string, basis: Basis, detail: string) {
    this.result.links.push({type: 'witness', event, other, basis, detail});
  }

  private gap(reason: string, detail: string, entries: Entry[]) {
    if (entries.every(entry => isFromStore(entry))) {
      this.result.gaps.push({reason, detail, affected: affectedBy(entries), session: entries[0]!.session});
    }
  }
}

/** `judge` is asked about the records of ends that have to stand in for a call, since those are not judged otherwise. */
export function crossCheckCaptures(timeline: Timeline, judge: (record: EventOf<'capture'>) => Match[]): CrossCheck {
  const {captured, add} = createGatherer();
  const runs: ShimRun[] = [];
  for (const position of timeline.ofKind('capture')) {
    const event = timeline.event(position);
    if (event.kind !== 'capture') continue;
    if (event.phase === 'exec') runs.push(runOf(event, timeline.entry(position)));
    else add(event, timeline.entry(position));
  }

  const calls = Array.from(timeline.ofKind('call'), position => timeline.entry(position));
  joinToCalls(timeline, captured, calls);
  const comparison = new Comparison(timeline, judge);
  for (const each of captured) comparison.hold(each);
  comparison.absentCalls(captured);
  comparison.unrecordedCalls(captured, calls);
  if (runs.length > 0) comparison.shimRuns(runs, calls);
  return comparison.result;
}
