import {availableParallelism} from 'node:os';
import {setImmediate as yieldToEvents} from 'node:timers/promises';
import type {Worker} from 'node:worker_threads';
import {sumOf} from '../evidence/lists.ts';
import {begin, type Job, type Order} from './job.ts';
import {keepHeapSmall, optimiseLightlyAtFirst} from './v8-tuning.ts';
import {hire, release} from './workers.ts';

type Slot<Output> = {bytes: number; finishes: boolean; result?: {output: Output}};
type Lane<Output> = {worker: Worker; ready: boolean; slots: Array<Slot<Output>>};

type Options<Setup> = {
  setup: Setup;
  /** The size of all the inputs, which decides how many workers pay. */
  bytes: number;
  signal?: AbortSignal;
  /** This thread answers keys, so it leaves long work to the others. */
  interactive?: boolean;
};

// Below this a worker takes longer to start than it saves.
const bytesPerWorker = 4_000_000;
const bytesPerInteractiveWorker = 1_000_000;
const longRunBytes = 400_000_000;
const mostWorkers = 3;
const queuedBytes = 3_000_000;
const mostOutstandingBytes = 10_000_000;
/** When so many inputs in a row have gone to the others, this thread has all that it can do. */
const busyAfter = 32;

function workerCount(bytes: number, interactive: boolean) {
  const asked = Number.parseInt(process.env['DEPOSE_WORKERS'] ?? '', 10);
  if (asked >= 0) return asked;
  return interactive
    ? Math.min(availableParallelism(), mostWorkers, Math.floor(bytes / bytesPerInteractiveWorker))
    : Math.min(availableParallelism() - 1, mostWorkers, Math.floor(bytes / bytesPerWorker));
}

function tuneFor(bytes: number) {
  keepHeapSmall();
  if (bytes < longRunBytes) optimiseLightlyAtFirst();
}

const bytesIn = (slots: ReadonlyArray<{bytes: number}>) => sumOf(slots, ({bytes}) => bytes);

/** Runs a job on every input and yields the outputs in the same order. This thread works too, whenever the others are busy. */
export async function* runInOrder<Setup, Input, Output>(
  job: Job<Setup, Input, Output>,
  inputs: Iterable<Input> | AsyncIterable<Input>,
  {setup, bytes, signal, interactive = false}: Options<Setup>,
): AsyncIterable<Output> {
  let failure: {error: unknown} | undefined;
  let wake: (() => void) | undefined;
  const fail = (error: unknown) => {
    failure ??= {error};
    wake?.();
  };

  const stop = () => fail(signal!.reason);
  const lanes = Array.from({length: workerCount(bytes, interactive)}, () => {
    const worker = hire(job.worker);
    worker.postMessage({name: job.name, setup});
    const lane: Lane<Output> = {worker, ready: false, slots: []};
    worker.on('message', (output: Output) => {
      if (lane.ready) lane.slots.shift()!.result = {output};
      else if (lanes.every(other => other === lane || other.ready)) tuneFor(bytes);
      lane.ready = true;
      wake?.();
    });
    worker.on('error', fail).on('messageerror', fail).on('exit', () => fail(new Error('a worker thread ended early')));
    return lane;
  });
  if (lanes.length === 0 && bytes > bytesPerWorker) tuneFor(bytes);

  async function nextAnswer() {
    if (failure) throw failure.error;
    await new Promise<void>(resolve => { wake = resolve; });
  }

  const outstanding: Array<Slot<Output>> = [];
  async function* drain(leavingBytes: number) {
    while (outstanding[0]?.result || (outstanding.length > 0 && bytesIn(outstanding.slice(1)) >= leavingBytes)) {
      while (!outstanding[0]!.result) await nextAnswer();
      const {result, finishes} = outstanding.shift()!;
      if (!finishes) job.finish?.(result!.output, setup);
      yield result!.output;
    }
  }

  const freeLane = () => lanes.filter(({ready, slots}) => ready && bytesIn(slots) < Math.min(queuedBytes, 1 + bytes / 8))
    .sort((a, b) => a.slots.length - b.slots.length)[0];
  const delegatesAll = interactive && lanes.length > 0;
  signal?.addEventListener('abort', stop);
  try {
    const run = begin(job, setup);
    let delegatedInRow = 0;
    for await (const input of inputs) {
      // The others are fed first: whatever else this thread has to do would leave them idle.
      if (!freeLane()) await yieldToEvents();
      signal?.throwIfAborted();
      let lane = freeLane();
      for (; delegatesAll && !lane; lane = freeLane()) await nextAnswer();
      delegatedInRow = lane ? delegatedInRow + 1 : 0;
      const buffers = job.inputBuffers(input);
      const order: Order<Input> = {input, finishes: !lane || delegatesAll || delegatedInRow > busyAfter};
      const slot: Slot<Output> = {bytes: sumOf(buffers, ({byteLength}) => byteLength), finishes: order.finishes};
      outstanding.push(slot);
      lane?.slots.push(slot);
      if (lane) lane.worker.postMessage(order, buffers);
      else slot.result = {output: run(order)};
      yield* drain(mostOutstandingBytes);
    }

    yield* drain(0);
  } finally {
    signal?.removeEventListener('abort', stop);
    for (const {worker, ready, slots} of lanes) {
      if (ready && slots.length === 0 && !failure) release(worker, job.worker);
      else void worker.terminate();
    }
  }
}
