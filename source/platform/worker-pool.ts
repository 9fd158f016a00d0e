import {availableParallelism} from 'node:os';
import {setImmediate as yieldToEvents} from 'node:timers/promises';
import {parentPort, type Worker} from 'node:worker_threads';
import {optimiseLightly} from './v8-tuning.ts';
import {hire, release} from './workers.ts';

/** One function that runs the same on this thread and, from `source/workers/<worker>.ts`, on others. */
export type Job<Setup, Input, Output> = {
  worker: string;
  name: string;
  prepare(setup: Setup): (input: Input) => Output;
  /** Buffers to move between threads, in place of copying them. */
  inputBuffers?(input: Input): ArrayBuffer[];
  outputBuffers?(output: Output): ArrayBuffer[];
};

type Slot<Output> = {result?: {output: Output}};
type Lane<Output> = {worker: Worker; ready: boolean; slots: Array<Slot<Output>>};

// Below this a worker takes longer to start than it saves.
const bytesPerWorker = 6_000_000;
const longRunBytes = 400_000_000;
const mostWorkers = 3;
const queuedPerWorker = 3;
const mostOutstanding = 12;

function workerCount(bytes: number) {
  const asked = Number.parseInt(process.env['DEPOSE_WORKERS'] ?? '', 10);
  return asked >= 0 ? asked : Math.min(availableParallelism() - 1, mostWorkers, Math.floor(bytes / bytesPerWorker));
}

/** The whole of a file in `source/workers/`: its jobs by name, each loaded when it is first asked for. */
export function serve(jobs: Record<string, () => Promise<Job<never, never, unknown>>>) {
  let answer: (input: never) => void;
  async function begin(name: string, setup: never) {
    const job = await jobs[name]!();
    const run = job.prepare(setup);
    answer = input => {
      const output = run(input);
      parentPort!.postMessage(output, job.outputBuffers?.(output));
    };

    parentPort!.postMessage('ready');
  }

  parentPort!.on('message', (message: {input: never} | {name: string; setup: never}) =>
    ('input' in message ? answer(message.input) : void begin(message.name, message.setup)));
}

/**
 * Runs a job on every input and yields the outputs in the same order. This thread works too, whenever the others are busy.
 * `bytes` is the size of all the inputs, which decides how many workers pay.
 */
export async function* runInOrder<Setup, Input, Output>(
  job: Job<Setup, Input, Output>,
  inputs: Iterable<Input> | AsyncIterable<Input>,
  {setup, bytes, signal}: {setup: Setup; bytes: number; signal?: AbortSignal},
): AsyncIterable<Output> {
  let failure: {error: unknown} | undefined;
  let wake: (() => void) | undefined;
  const isShortRun = bytes > bytesPerWorker && bytes < longRunBytes;
  const lanes = Array.from({length: workerCount(bytes)}, () => {
    const worker = hire(job.worker);
    worker.postMessage({name: job.name, setup});
    const lane: Lane<Output> = {worker, ready: false, slots: []};
    worker.on('message', (output: Output) => {
      if (lane.ready) lane.slots.shift()!.result = {output};
      else if (isShortRun) optimiseLightly();
      lane.ready = true;
      wake?.();
    });
    worker.on('error', error => {
      failure = {error};
      wake?.();
    });
    return lane;
  });

  if (lanes.length === 0 && isShortRun) optimiseLightly();
  const outstanding: Array<Slot<Output>> = [];
  async function* drain(leaving: number) {
    while (outstanding.length > leaving || outstanding[0]?.result) {
      if (failure) throw failure.error;
      if (outstanding[0]!.result) yield outstanding.shift()!.result!.output;
      else await new Promise<void>(resolve => { wake = resolve; });
    }
  }

  try {
    const run = job.prepare(setup);
    for await (const input of inputs) {
      await yieldToEvents();
      signal?.throwIfAborted();
      const slot: Slot<Output> = {};
      outstanding.push(slot);
      const lane = lanes.find(({ready, slots}) => ready && slots.length < queuedPerWorker);
      if (lane) {
        lane.slots.push(slot);
        lane.worker.postMessage({input}, job.inputBuffers?.(input));
      } else {
        slot.result = {output: run(input)};
      }

      yield* drain(mostOutstanding);
    }

    yield* drain(0);
  } finally {
    for (const {worker, ready, slots} of lanes) {
      if (ready && slots.length === 0 && !failure) release(worker.removeAllListeners('message').removeAllListeners('error'), job.worker);
      else void worker.terminate();
    }
  }
}
