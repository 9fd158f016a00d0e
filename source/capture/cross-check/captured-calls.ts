// Gathers a hook's records into calls, and finds each in the transcripts.
import {agentOf} from '../../agents/index.ts';
import type {Entry, EventOf, Timeline} from '../../model/event.ts';
import {partitionPoint, groupBy} from '../../util/lists.ts';
import {resolvePath} from '../../util/paths.ts';

/** One call as the hook saw it. It has more than two records where the hook is installed twice. */
export type CapturedCall = {
  first: Entry;
  records: Entry[];
  after?: Entry;
  /** What it acts on, by `subjectOf`. Kept only where there is no id to go by. */
  subject?: string;
  call?: Entry;
  /** It is one step of `call`, which is a script. */
  isStep?: boolean;
};

type CallOrCapture = EventOf<'call' | 'capture'>;

// The nearest are paired first, so that a repeated command which was cut once is missed at the right place.
const reaches = [5000, 600_000, Infinity];

const comparesOf = ({agent}: Pick<Entry, 'agent'>) => agentOf(agent)?.hooks?.compares ?? 'calls';

export const isHookedExactly = (entry: Entry) => comparesOf(entry) === 'calls';

/** Whether its agent is known to give a hook such a call just as it logs it. */
export function isCompared(event: CallOrCapture) {
  const compares = comparesOf(event);
  if (compares === 'calls') return true;
  return event.action !== 'poll' && (event.command !== undefined || (compares === 'changes' && (event.changes ?? []).length > 0));
}

export function subjectOf(event: CallOrCapture) {
  if (event.command !== undefined) return `$ ${event.command.trim()}`;
  const tool = event.tool.toLowerCase();
  if (event.path === undefined) return tool;
  const isRenamed = comparesOf(event) === 'commands' && event.action !== 'read';
  return `${isRenamed ? 'change' : tool.replace(/^multi/, '')} ${resolvePath(event.path, event)}`;
}

export function actionAt(timeline: Timeline, {position}: Entry) {
  const event = timeline.event(position);
  return event.kind === 'call' || event.kind === 'capture' ? event : undefined;
}

export function createGatherer() {
  const captured: CapturedCall[] = [];
  const latest = new Map<string, CapturedCall>();
  function add(event: EventOf<'capture'>, entry: Entry) {
    const {host, session, toolUseId, inputHash, phase} = event;
    const subject = toolUseId ? undefined : subjectOf(event);
    const key = `${host} ${session} ${toolUseId ?? inputHash ?? subject}`;
    let call = latest.get(key);
    // With no id, an end belongs to the latest start: an earlier attempt that was refused has none.
    if (!call || (!toolUseId && (phase === 'before' || call.after))) {
      call = {first: entry, records: [], subject};
      latest.set(key, call);
      captured.push(call);
    }

    call.records.push(entry);
    if (phase === 'after') call.after = entry;
    else if (call.first === call.after) call.first = entry;
  }

  return {captured, add};
}

function joinByContent(timeline: Timeline, captured: CapturedCall[], calls: Entry[]) {
  const sessions = new Set(captured.map(({first}) => first.session));
  const candidates = calls.filter(({session}) => sessions.has(session) || sessions.has(undefined));
  const bySubject = groupBy(candidates, call => {
    const event = actionAt(timeline, call);
    return event && `${call.host} ${subjectOf(event)}`;
  });

  for (const reach of reaches) {
    for (const each of captured) {
      const {host, session, time = 0} = each.first;
      const alike = bySubject.get(`${host} ${each.subject}`);
      if (!alike || each.call || (session === undefined && reach === Infinity)) continue;
      const distance = (call: Entry) => Math.abs((call.time ?? 0) - time);
      const middle = partitionPoint(alike, call => (call.time ?? 0) < time);
      [each.call] = alike.slice(Math.max(0, middle - 50), middle + 50)
        .filter(call => (session ?? call.session) === call.session && distance(call) <= reach)
        .sort((a, b) => distance(a) - distance(b));
      if (each.call) alike.splice(alike.indexOf(each.call), 1);
    }
  }
}

/** Whole lines, each with line breaks of its own. A script's step may stand in brackets. */
const asLines = (command: string) => command.trim().split('\n').map(line => line.trim().replace(/^[( ]+/, '')).join('\n\n');

/** How many times a script spells out what a record did. One that computes its steps may do anything that it names. */
function timesIn(script: EventOf<'call'>, record: CallOrCapture) {
  const {command, changes = [], notAnalysed} = script;
  if (record.command === undefined && record.path === undefined) return String(script.input).includes(record.tool) ? Infinity : 0;
  const count = record.command === undefined
    ? changes.filter(({path}) => resolvePath(path, script) === resolvePath(record.path!, record)).length
    : `\n${asLines(command ?? '')}\n`.split(`\n${asLines(record.command)}\n`).length - 1;
  return notAnalysed && count > 0 ? Infinity : count;
}

/** A hook is told of each step of a script, under an id that the script does not have. */
function joinToScripts(timeline: Timeline, captured: CapturedCall[], calls: Entry[]) {
  const threadOf = ({host, session, subagent}: Entry) => `${host} ${subagent ?? session}`;
  const scripts = groupBy(calls.filter(({action}) => action === 'script'), threadOf);
  const taken = new Map<string, number>();
  for (const each of captured) {
    const near = scripts.get(threadOf(each.first));
    const record = near && actionAt(timeline, each.first);
    if (!record) continue;
    // A script can go on while later ones run, and can be logged once it has ended.
    const next = partitionPoint(near, ({time = 0}) => time <= (each.first.time ?? 0));
    for (const call of [...near.slice(Math.max(0, next - 5), next).reverse(), ...near.slice(next, next + 1)]) {
      const [script, key] = [actionAt(timeline, call), `${call.position} ${subjectOf(record)}`];
      const count = taken.get(key) ?? 0;
      if (script?.kind !== 'call' || count >= timesIn(script, record)) continue;
      taken.set(key, count + 1);
      Object.assign(each, {call, isStep: true});
      break;
    }
  }
}

/** Sets each one's `call`: by id, else by content and time. */
export function joinToCalls(timeline: Timeline, captured: CapturedCall[], calls: Entry[]) {
  const idOf = ({position}: Entry) => timeline.callKeyOf(position);
  const byId = groupBy(calls, idOf);
  for (const each of captured) {
    const {first} = each;
    const named = (byId.get(idOf(first) ?? 0) ?? []).filter(({host}) => host === first.host);
    // A resumed session repeats its parent's calls, of which one copy is kept.
    each.call = named.find(({session}) => session === first.session) ?? named.find(call => {
      const [theirs, ours] = [actionAt(timeline, call), actionAt(timeline, first)];
      return theirs && ours && subjectOf(theirs) === subjectOf(ours);
    });
  }

  const taken = new Set(captured.map(({call}) => call));
  // A call with an id of its own that no hook record names is another call, however alike.
  const withoutId = captured.filter(({subject}) => subject !== undefined);
  if (withoutId.length > 0) joinByContent(timeline, withoutId, calls.filter(call => !taken.has(call)));
  joinToScripts(timeline, captured.filter(({call}) => !call), calls);
}
