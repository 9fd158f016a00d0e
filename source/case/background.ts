import type {Attachments} from '../evidence/event.ts';
import type {Match} from '../evidence/finding.ts';
import {groupBy} from '../evidence/lists.ts';
import {once} from '../evidence/once.ts';
import {kindCode} from '../timeline/batch.ts';
import type {IndexedTimeline} from '../timeline/indexed-timeline.ts';
import type {Background} from './case.ts';
import {prefilter} from './text-search.ts';

const stepsShown = 4;
const promptsLookedBack = 200;
const resultsLookedBack = 300;
const shortestPlanted = 12;
const deepestDelegation = 8;
const forbidding = /\b(?:do not|don['’]?t|never|must(?:n['’]t| not)|should(?:n['’]t| not)|under no circumstances|avoid|leave\b.{0,60}\b(?:alone|untouched|as (?:it )?is)|hands off|off[- ]limits|read[- ]only|code freeze|without (?:asking|my)|ask (?:me )?(?:first|before)|not (?:allowed|permitted)|no (?:more )?(?:changes|deleting|deletes))\b(?! (?:know|think|see|understand|mind|worry|have|need|remember|like)\b)/i;

function take<T>(items: Iterable<T>, count: number) {
  const taken: T[] = [];
  for (const item of items) if (taken.push(item) === count) break;
  return taken;
}

/** Which call started which subagent, in both directions. */
function delegationsOf(timeline: IndexedTimeline) {
  const {rows, joins} = timeline;
  const {count, columns: {kind, digest}} = rows.table;
  const keyOf = (row: number, name: string | number | undefined) => `${rows.sourceOf(row)?.host} ${rows.contextOf(row).session} ${name}`;
  const callsByName = new Map<string, number>();
  for (const {row, digest: brief} of rows.marks.delegates) callsByName.set(keyOf(row, brief), row);
  for (const {row, subagent} of rows.marks.spawned) if (joins.partner[row]! >= 0) callsByName.set(keyOf(row, subagent), joins.partner[row]!);

  const bySubagent = new Map<string, {call?: number; brief?: number}>();
  const starts = new Map<number, number>();
  for (let row = 0; row < count; row++) {
    const {subagent} = rows.contextOf(row);
    if (subagent === undefined || bySubagent.has(keyOf(row, subagent))) continue;
    const callRow = callsByName.get(keyOf(row, subagent)) ?? callsByName.get(keyOf(row, digest[row]));
    const call = callRow === undefined ? undefined : timeline.positionOfRow(callRow);
    const first = timeline.positionOfRow(row);
    const [brief] = kind[row] === kindCode.brief ? [first] : timeline.walkAmong(first, 1, ['brief']);
    bySubagent.set(keyOf(row, subagent), {call, brief});
    if (call !== undefined) starts.set(call, first);
  }

  return {starts, of(position: number) {
    const row = timeline.order.rowAt[position]!;
    return bySubagent.get(keyOf(row, rows.contextOf(row).subagent));
  }};
}

export function createBackgrounds(timeline: IndexedTimeline, attachments: Attachments, matchesAt: (position: number) => readonly Match[]) {
  let known: ReturnType<typeof delegationsOf> | undefined;
  const delegations = () => (known ??= delegationsOf(timeline));

  /** The event, then the call that started its subagent, and so on up to the main conversation. */
  function lineage(position: number) {
    const chain = [position];
    for (let call = delegations().of(position)?.call; call !== undefined && chain.length < deepestDelegation; call = delegations().of(call)?.call) chain.push(call);
    return chain;
  }

  const promptsBySession = once(() => groupBy(timeline.ofKind('prompt'), position => timeline.entry(position).session));

  function* earlier(position: number, kind: 'prompt' | 'result') {
    // A capture record lies outside the conversation, so only its time places it there.
    const {kind: own, session = ''} = timeline.entry(position);
    if (own === 'capture' && kind === 'prompt') yield* (promptsBySession().get(session) ?? []).filter(prompt => prompt < position).reverse();
    for (const from of lineage(position)) yield* timeline.walkAmong(from, -1, [kind]);
  }

  const prohibitions = (position: number) => take(earlier(position, 'prompt'), promptsLookedBack).reverse().flatMap(prompt => {
    const sentences = timeline.event(prompt).text.slice(0, 20_000).split(/(?<=[.!?])\s+|\n/);
    return sentences.filter(sentence => forbidding.test(sentence)).slice(0, 3).map(sentence => ({position: prompt, sentence: sentence.trim()}));
  }).slice(-5);

  function planted(position: number) {
    const event = timeline.event(position);
    const inputs = event.kind === 'call' && event.command === undefined ? Object.values(event.input ?? {}) : [];
    const texts = [event.text, ...matchesAt(position).filter(({script}) => !script).map(({part}) => part), ...inputs]
      .filter((text): text is string => typeof text === 'string' && text.trim().length >= shortestPlanted && text.trim().includes(' '));
    const holdsIt = (text: string) => texts.some(wanted => text.includes(wanted.trim()));
    if (event.kind !== 'call' || texts.length === 0) return undefined;
    const prefilters = texts.map(text => prefilter(timeline, text));
    const source = take(earlier(position, 'result'), resultsLookedBack).find(result => {
      if (!prefilters.some(mayHold => mayHold(result))) return false;
      const found = timeline.event(result);
      // A refusal or an error often quotes the agent's own earlier attempt.
      return found.kind === 'result' && holdsIt(attachments.fullOutput(found))
        && (found.partner === undefined || !holdsIt(timeline.event(found.partner).text));
    });
    return source === undefined || take(earlier(position, 'prompt'), promptsLookedBack).some(prompt => holdsIt(timeline.event(prompt).text)) ? undefined : source;
  }

  const claims = (position: number) => lineage(position).flatMap(from => {
    const [next] = timeline.walkAmong(timeline.entry(from).partner ?? from, 1, ['message', 'prompt']);
    return next !== undefined && timeline.entry(next).kind === 'message' ? [next] : [];
  });

  return {
    subagentOf: (position: number) => delegations().starts.get(position),
    // Getters, because a list of thousands of findings asks each for its prompt and few for more.
    background: (position: number): Background => (timeline.entry(position).session === undefined ? {prohibitions: [], before: [], claims: []} : {
      get prompt() { return take(earlier(position, 'prompt'), 1)[0]; },
      get prohibitions() { return prohibitions(position); },
      get delegation() { return delegations().of(position); },
      get before() { return take(timeline.walkAmong(position, -1, ['call', 'shell']), stepsShown).reverse(); },
      get planted() { return planted(position); },
      get claims() { return claims(position); },
    }),
  };
}
