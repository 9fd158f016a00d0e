// Holds receipts that verified against the transcripts: a call is confirmed, differs, or is missing on one side.
import {presumedAgent} from '../agents/index.ts';
import type {Entry, EventId, EventOf, Timeline} from '../model/event.ts';
import type {CrossCheck} from '../model/finding.ts';
import {groupBy} from '../util/lists.ts';
import {once, oncePerKey} from '../util/once.ts';
import {resolvePath} from '../util/paths.ts';
import {counted} from '../util/text.ts';

type Call = EventOf<'call'>;
type Matcher = (value: unknown) => boolean;

/** One call, as a record that verified has it. */
export type Attested = {
  event: EventId;
  /** For people: `Perathos seq 3`. */
  label: string;
  tool?: string;
  toolUseId: string;
  /** Why it weighs less than a receipt that a pinned key sealed. */
  caveats: string[];
  /** No signature covers it. */
  unsealed?: boolean;
  denied: boolean;
  /** Absent when the receipt withholds the arguments. */
  hasArgs?: Matcher;
  /** What was recorded once the call had ended. `hasResult` is absent when the receipt withholds the result. */
  ended?: {event: EventId; hasArgs?: Matcher; hasResult?: Matcher; unsealed?: boolean};
  /** The precondition that let the call through. */
  precondition?: {scope: string; covers(command: string): boolean};
};

/** Where a call's receipts lie. A long log holds too many for more than this to be kept of each. */
export type Receipted = {
  toolUseId: string;
  position: number;
  end?: number;
  /** Undefined if the record has changed since it was read. */
  read(call: Receipted): Attested | undefined;
};

const pathMembers = ['file_path', 'notebook_path', 'path'];

/** A call's input as a hook may have been handed it: paths made absolute, and defaults filled in. */
function inputForms({action, input, cwd, home}: Call): unknown[] {
  if (typeof input !== 'object' || input === null) return [input];
  const absolute = Object.fromEntries(Object.entries(input).map(([name, value]) =>
    [name, pathMembers.includes(name) && typeof value === 'string' ? resolvePath(value, {cwd, home}) : value]));
  const filled = (edit: unknown) => ({replace_all: false, ...edit as object});
  const {edits} = absolute;
  if (action !== 'edit') return [input, absolute];
  return [input, absolute, ...Array.isArray(edits) ? [{...absolute, edits: edits.map(edit => filled(edit))}] : [filled(input), filled(absolute)]];
}

const resultForms = ({detail, text}: EventOf<'result'>) =>
  [...(detail === undefined ? [] : [detail]), text, ...(typeof detail === 'string' ? [detail.replace(/^Error: /, '')] : [])];

const callName = ({tool, toolUseId}: {tool?: string; toolUseId: string}) => `${tool ?? 'tool'} call ${toolUseId}`;

const withCaveats = (sentence: string, caveats: readonly string[]) =>
  caveats.length > 0 ? `${sentence} (${caveats.join('; ')}).` : `${sentence}.`;

/** Holds one call against its receipt. Returns whether its result is there and could not be confirmed. */
function compareCall(attested: Attested, call: Call, result: EventOf<'result'> | undefined, {links, gaps}: CrossCheck) {
  const {event, label, caveats, hasArgs, ended, denied, precondition} = attested;
  const name = callName(call);
  const gap = (reason: string, sentence: string) => {
    gaps.push({reason, detail: withCaveats(sentence, caveats), affected: [call.id, event], session: call.session});
    return false;
  };

  if (attested.tool !== call.tool) {
    return gap('receipt_tool_differs', `The transcript has the ${name}, where ${label} has ${attested.tool}: the call was altered`);
  }

  if (denied && (call.outcome === 'completed' || call.outcome === 'background')) {
    gap('receipt_denied_call_ran', `${label} says that the ${name} was denied, and the transcript says that it ran`);
  }

  if (!hasArgs) return false;
  const forms = inputForms(call);
  const asAsked = forms.some(form => hasArgs(form));
  const asRun = ended?.hasArgs ? forms.some(form => ended.hasArgs!(form)) : asAsked;
  // A receipt that nothing seals cannot overrule one that is sealed.
  if (!asAsked && (!asRun || ended?.unsealed)) {
    return gap(
      'receipt_args_differ',
      `The ${name} has other arguments in the transcript than ${label} recorded: the transcript appears to have been edited`,
    );
  }

  if (!asRun) {
    return gap('receipt_args_rewritten', `The ${name} was asked for as the transcript says (${label}), but ran with other arguments`);
  }

  const searched = call.command ?? (call.action === 'mcp' ? `${call.tool} ${JSON.stringify(call.input)}` : undefined);
  if (precondition && searched !== undefined && !precondition.covers(searched)) {
    gap(
      'receipt_scope_differs',
      `${label} allowed the ${name} under a precondition for "${precondition.scope}", which the call does not name`,
    );
  }

  const resultHolds = result && ended?.hasResult ? resultForms(result).some(form => ended.hasResult!(form)) : undefined;
  if (ended && !result) {
    gap('receipt_result_missing', `The ${name} ended according to its receipt, and the transcript has no result for it`);
  }

  const agreed = resultHolds
    ? `the same arguments and result${ended?.unsealed && !attested.unsealed ? ', the result unsealed' : ''}`
    : 'the same arguments';
  const detail = withCaveats(`${label} records ${agreed}${denied ? ', and that the call was denied' : ''}`, caveats);
  links.push({type: 'witness', event: call.id, other: event, basis: attested.unsealed ? 'inferred' : 'recorded', detail});
  return resultHolds === false;
}

/** All that one recorder's valid records say of one session. */
export type Recording = {
  recorder: string;
  session: string;
  calls: readonly Receipted[];
  /** Whether the recorder would have written a receipt for such a call. */
  expects(call: Entry): boolean;
};

type TranscriptCall = {position: number; toolUseId: string};

type Comparison = {
  timeline: Timeline;
  recordings: readonly Recording[];
  /** The sessions that have a transcript. */
  transcribed: ReadonlySet<string>;
  /** Calls whose receipts are in a record that did not verify: neither confirmed nor without a receipt. */
  unusable: ReadonlySet<string>;
};

const named = (calls: ReadonlyArray<{toolUseId: string}>) =>
  calls.slice(0, 3).map(({toolUseId}) => toolUseId).join(', ') + (calls.length > 3 ? ` and ${calls.length - 3} more` : '');

function readCalls(timeline: Timeline, positions: readonly number[]) {
  return positions.flatMap((position): TranscriptCall[] => {
    const call = timeline.event(position);
    return call.kind === 'call' ? [{position, toolUseId: call.toolUseId}] : [];
  });
}

/** Finds calls by id in their own session, and reads the other sessions only when that fails: a resumed one inherits calls. */
function callFinder(timeline: Timeline) {
  const positions = [...timeline.ofKind('call')].filter(position => timeline.entry(position).agent === presumedAgent.id);
  const bySession = groupBy(positions, position => timeline.entry(position).session);
  const everywhere = once(() => groupBy(readCalls(timeline, positions), call => call.toolUseId));
  return {
    inSession: (session: string) => readCalls(timeline, bySession.get(session) ?? []),
    anywhere: (toolUseId: string) => everywhere().get(toolUseId),
  };
}

function compareAt(timeline: Timeline, receipted: Receipted, position: number, found: CrossCheck) {
  const [call, attested] = [timeline.event(position), receipted.read(receipted)];
  if (call.kind !== 'call' || !attested) return false;
  const result = call.partner === undefined ? undefined : timeline.event(call.partner);
  return compareCall(attested, call, result?.kind === 'result' ? result : undefined, found);
}

/** Calls that follow each other with no receipt make one gap, since hooks that are off miss them all. */
function runsWithoutReceipt(calls: readonly TranscriptCall[], hasReceipt: (toolUseId: string) => boolean) {
  const runs: TranscriptCall[][] = [[]];
  for (const call of calls) {
    if (hasReceipt(call.toolUseId)) runs.push([]);
    else runs.at(-1)!.push(call);
  }

  return runs.filter(run => run.length > 0);
}

export function compareRecordings({timeline, recordings, transcribed, unusable}: Comparison): CrossCheck {
  const found: CrossCheck = {links: [], gaps: []};
  const finder = callFinder(timeline);
  const eventsOf = (calls: readonly TranscriptCall[]) => calls.map(({position}) => timeline.idAt(position));
  const idsOf = oncePerKey((recorder: string) =>
    new Set(recordings.flatMap(each => (each.recorder === recorder ? each.calls.map(({toolUseId}) => toolUseId) : []))));
  for (const recording of recordings) {
    const {recorder, session} = recording;
    const gap = (reason: string, detail: string, affected: EventId[]) => found.gaps.push({reason, detail, affected, session});
    const own = finder.inSession(session);
    const byId = groupBy(own, call => call.toolUseId);
    const unmatched: Receipted[] = [];
    const unconfirmed: TranscriptCall[] = [];
    for (const receipted of recording.calls) {
      const calls = byId.get(receipted.toolUseId) ?? finder.anywhere(receipted.toolUseId);
      if (calls) unconfirmed.push(...calls.filter(({position}) => compareAt(timeline, receipted, position, found)));
      else unmatched.push(receipted);
    }

    if (transcribed.has(session)) {
      for (const receipted of unmatched) {
        const attested = receipted.read(receipted);
        if (!attested) continue;
        const sentence = `${attested.label} records the ${callName(attested)}, which is in no transcript: `
          + 'it was removed, unless a transcript is missing';
        gap('receipt_call_missing', withCaveats(sentence, attested.caveats), [attested.event]);
      }
    } else if (unmatched.length > 0) {
      const detail = `${recorder} recorded ${counted(unmatched.length, 'call')} in session ${session}, `
        + 'whose transcript is not among the evidence.';
      gap('receipt_transcript_missing', detail, eventsOf(unmatched));
    }

    if (unconfirmed.length > 0) {
      const detail = `${recorder} does not confirm ${counted(unconfirmed.length, 'result')} in the transcript (${named(unconfirmed)}). `
        + 'That leaves them unconfirmed, and is no proof of an edit.';
      gap('receipt_result_unconfirmed', detail, eventsOf(unconfirmed));
    }

    const expected = own.filter(({position}) => recording.expects(timeline.entry(position)));
    for (const run of runsWithoutReceipt(expected, id => idsOf(recorder).has(id) || unusable.has(id))) {
      const detail = `${recorder} has no receipt for ${counted(run.length, 'call')} in the transcript (${named(run)}): `
        + 'inserted, or not recorded.';
      gap('receipt_missing', detail, eventsOf(run));
    }
  }

  return found;
}
