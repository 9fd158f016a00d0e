// Joins calls to their results and endings, in whatever order they were written.
import {addTo} from '../evidence/lists.ts';
import {kindCode, outcomeCode} from './batch.ts';
import {realmsOf} from './duplicates.ts';
import type {Rows} from './rows.ts';
import {hashOf, RowsByHash} from './table.ts';

export type Joins = {
  /** By row: a call's result, or a result's or a notice's call; -1 for none. */
  partner: Int32Array;
  /** The row that recorded a background call's end, by the call's row. */
  endings: Map<number, number>;
  /** The call that started a live process, by the row of a call that polls it or types into it. */
  processes: Map<number, number>;
};

/** Finds the call that a row names: in the row's own file if it is there, because ids can repeat between sessions. */
function callFinder(rows: Rows, kept: Uint32Array) {
  const {count, columns: {kind, call}} = rows.table;
  const realms = realmsOf(rows.sources);
  const sourceOf = (row: number) => rows.contextOf(row).source;
  let hash = 0;
  let source = 0;
  const inSource = (other: number) => call[other] === hash && sourceOf(other) === source;
  const onHost = (other: number) => call[other] === hash && realms[sourceOf(other)] === realms[source];

  let calls = 0;
  for (let row = 0; row < count; row++) if (kind[row] === kindCode.call) calls++;
  const bySource = new RowsByHash(calls);
  const byHost = new RowsByHash(calls);
  const note = (row: number) => {
    hash = call[row]!;
    source = sourceOf(row);
    bySource.set(hash + source, inSource, row);
    byHost.set(hash, onHost, row);
  };

  // Backwards, so that the first use of an id wins until `note` is told of a later one.
  for (let row = count - 1; row >= 0; row--) if (kind[row] === kindCode.call && call[row] !== 0) note(row);

  function find(row: number, named = call[row]!) {
    hash = named;
    source = sourceOf(row);
    const near = bySource.get(hash + source, inSource);
    const found = near >= 0 ? near : byHost.get(hash, onHost);
    return found >= 0 ? kept[found]! : -1;
  }

  return {note, find};
}

function joinResults(rows: Rows, kept: Uint32Array, finder: ReturnType<typeof callFinder>) {
  const {count, columns: {kind, call, tool, outcome}} = rows.table;
  const partner = new Int32Array(count).fill(-1);
  let waiting: number[] = [];
  for (let row = 0; row < count; row++) {
    const hasId = call[row] !== 0;
    if (waiting.length > 0 && (kind[row] === kindCode.prompt || rows.sourceOf(waiting[0]!) !== rows.sourceOf(row))) waiting = [];
    if (kind[row] === kindCode.call) {
      if (hasId) finder.note(row);
      else waiting.push(row);
    } else if (kind[row] === kindCode.notice && hasId) {
      partner[row] = finder.find(row);
    } else if (kind[row] === kindCode.result) {
      const answered = hasId ? finder.find(row) : takeWaiting(waiting, other => tool[row] === 0 || tool[other] === tool[row]);
      if (answered < 0) continue;
      partner[row] = answered;
      tool[row] = tool[answered]!;
      if (partner[answered]! >= 0) continue;
      partner[answered] = kept[row]!;
      outcome[answered] = outcome[row]!;
    }
  }

  return partner;
}

/** With no ids, a result answers the oldest waiting call of its tool. */
function takeWaiting(waiting: number[], fits: (row: number) => boolean) {
  const index = waiting.findIndex(row => fits(row));
  return index < 0 ? -1 : waiting.splice(0, index + 1).at(-1)!;
}

/** In these modes a command usually starts with no prompt, so a refusal by the user is likely to have come after its start. */
const startsUnasked = /^(?:bypassPermissions|dontAsk|auto|approval on-failure\b.*)$/;

function settleDoubts(rows: Rows, partner: Int32Array) {
  const {tool, outcome} = rows.table.columns;
  const bash = rows.tools.values.indexOf('Bash');
  for (const {row, doubt} of rows.marks.doubt) {
    const call = partner[row]!;
    if (call < 0) continue;
    if (doubt === 'may-be-refusal' && tool[row] === bash) outcome[row] = outcome[call] = outcomeCode.rejected;
    if (doubt === 'may-have-started' && startsUnasked.test(rows.contextOf(call).mode ?? '')) {
      outcome[row] = outcome[call] = outcomeCode.unknown;
    }
  }
}

/** A script's steps end one by one. That one succeeded says nothing of the rest, and that one was refused does not undo the others. */
function outcomeOfScript(steps: readonly number[], own: number) {
  if (steps.every(step => step === outcomeCode.rejected)) return outcomeCode.rejected;
  const hasFailed = own === outcomeCode.rejected || (own === outcomeCode.completed && steps.some(step => step !== outcomeCode.completed));
  return hasFailed ? outcomeCode.failed : own;
}

/** Gives each call that went on in the background the outcome that was recorded for it later. */
function joinEndings(rows: Rows, kept: Uint32Array, finder: ReturnType<typeof callFinder>, partner: Int32Array) {
  const {kind, outcome, call: idOf} = rows.table.columns;
  const endings = new Map<number, number>();
  const processes = new Map<number, number>();
  const scripts = new Map<number, number[]>();
  const end = (call: number | undefined, row: number, ended: number) => {
    if (call === undefined || endings.has(call) || ended === outcomeCode.background || ended === outcomeCode.unknown) return;
    endings.set(call, kept[row]!);
    if (outcome[call] !== outcomeCode.rejected && outcome[call] !== outcomeCode.interrupted) outcome[call] = ended;
  };

  // Task ids are short and come round again, so an ending belongs to the latest start before it.
  const taskKey = (row: number, task = '') => `${rows.sourceOf(row)!.host} ${rows.contextOf(row).session} ${task}`;
  const started = new Map<string, number>();
  const polled = new Map<number, string>();
  for (const mark of [...rows.marks.task, ...rows.marks.ending].sort((a, b) => a.row - b.row)) {
    const {row} = mark;
    if (mark.type === 'ending') {
      const {toolUseId, task = polled.get(partner[row]!), outcome: ended, exitCode} = mark.ending;
      const named = toolUseId ? finder.find(row, hashOf(toolUseId)) : -1;
      const call = named >= 0 ? named : started.get(taskKey(row, task));
      const isStepOfScript = named >= 0 && idOf[named] !== hashOf(toolUseId!);
      if (isStepOfScript) addTo(scripts, named, outcomeCode[ended]);
      // A stop that was only acknowledged shows no end: the process may have outlived it.
      else if (ended !== 'interrupted' || exitCode !== undefined) end(call, row, outcomeCode[ended]);
      else if (call !== undefined && outcome[call] === outcomeCode.background) outcome[call] = outcomeCode.unknown;
    } else if (kind[row] === kindCode.call) {
      const start = started.get(taskKey(row, mark.task));
      polled.set(kept[row]!, mark.task);
      if (start !== undefined) processes.set(kept[row]!, start);
      // Codex answers a poll with the state of the process, not of the poll.
      const tellsOfProcess = rows.sourceOf(row)!.format === 'codex' && partner[row]! >= 0 && outcome[row] !== outcomeCode.rejected;
      if (tellsOfProcess) end(start, partner[row]!, outcome[row]!);
      if (outcome[row] === outcomeCode.background) outcome[row] = outcomeCode.completed;
    } else if (partner[row]! >= 0 && polled.get(partner[row]!) !== mark.task) {
      started.set(taskKey(row, mark.task), partner[row]!);
    }
  }

  for (const [script, steps] of scripts) outcome[script] = outcomeOfScript(steps, outcome[script]!);
  return {endings, processes};
}

export function joinCalls(rows: Rows, kept: Uint32Array): Joins {
  const finder = callFinder(rows, kept);
  const partner = joinResults(rows, kept, finder);
  const joins = {partner, ...joinEndings(rows, kept, finder, partner)};
  settleDoubts(rows, partner);
  return joins;
}
