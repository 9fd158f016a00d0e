import {availableParallelism} from 'node:os';
import {setImmediate as yieldToEvents} from 'node:timers/promises';
import {Worker} from 'node:worker_threads';
import {sumOf, totalBytes} from '../util/lists.ts';
import type {Job} from './job.ts';
import {keepHeapSmall, optimiseLightlyAtFirst} from './v8-tuning.ts';

type Slot<Output> = {bytes: number; result?: {output: Output}};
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
const idleMilliseconds = 2000;

const idle = new Map<Worker, {file: string; timer: NodeJS.Timeout}>();

/** A thread that runs `source/workers/<file>.ts`. */
function acquire(file: string) {
  for (const [worker, {file: running, timer}] of idle) {
    if (running !== file) continue;
    clearTimeout(timer);
    idle.delete(worker);
    worker.ref();
    return worker;
  }

  return new Worker(new URL(`worker-${file}.js`, import.meta.url), {resourceLimits: {maxYoungGenerationSizeMb: 12}});
}

/** Keeps a worker for a moment: sealing follows reading, and runs far sooner on code that is already compiled. */
function release(worker: Worker, file: string) {
  for (const event of ['message', 'messageerror', 'error', 'exit']) worker.removeAllListeners(event);
  worker.unref();
  const timer = setTimeout(() => {
    idle.delete(worker);
    void worker.terminate();
  }, idleMilliseconds).unref();
  idle.set(worker, {file, timer});
}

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

/** The workers of one run. */
class Pool<Output> {
  readonly lanes: Array<Lane<Output>> = [];
  #failure: {error: unknown} | undefined;
  #wake: (() => void) | undefined;

  constructor(private readonly file: string, private readonly bytes: number) {}

  readonly fail = (error: unknown) => {
    this.#failure ??= {error};
    this.#wake?.();
  };

  addWorker(name: string, setup: unknown) {
    const worker = acquire(this.file);
    const lane: Lane<Output> = {worker, ready: false, slots: []};
    this.lanes.push(lane);
    worker.postMessage({name, setup});
    worker.on('message', (output: Output) => {
      if (lane.ready) lane.slots.shift()!.result = {output};
      else if (this.lanes.every(other => other === lane || other.ready)) tuneFor(this.bytes);
      lane.ready = true;
      this.#wake?.();
    });
    worker.on('error', this.fail).on('messageerror', this.fail).on('exit', () => this.fail(new Error('a worker thread ended early')));
  }

  async nextAnswer() {
    if (this.#failure) throw this.#failure.error;
    await new Promise<void>(resolve => { this.#wake = resolve; });
  }

  freeLane() {
    return this.lanes.filter(({ready, slots}) => ready && totalBytes(slots) < Math.min(queuedBytes, 1 + this.bytes / 8))
      .sort((a, b) => a.slots.length - b.slots.length)[0];
  }

  close() {
    for (const {worker, ready, slots} of this.lanes) {
      if (ready && slots.length === 0 && !this.#failure) release(worker, this.file);
      else void worker.terminate();
    }
  }
}

/** Yields the outputs that are next in order, and waits for more until less than `leavingBytes` is outstanding behind the first. */
async function* drain<Output>(pool: Pool<Output>, outstanding: Array<Slot<Output>>, leavingBytes: number) {
  while (outstanding[0]?.result || (outstanding.length > 0 && totalBytes(outstanding.slice(1)) >= leavingBytes)) {
    while (!outstanding[0]!.result) await pool.nextAnswer();
    yield outstanding.shift()!.result!.output;
  }
}

/** Runs a job on every input and yields the outputs in the same order. This thread works too, whenever the others are busy. */
export async function* runInOrder<Setup, Input, Output>(
  job: Job<Setup, Input, Output>,
  inputs: Iterable<Input> | AsyncIterable<Input>,
  {setup, bytes, signal, interactive = false}: Options<Setup>,
): AsyncIterable<Output> {
  const pool = new Pool<Output>(job.worker, bytes);
  const workers = workerCount(bytes, interactive);
  while (pool.lanes.length < workers) pool.addWorker(job.name, setup);
  if (workers === 0 && bytes > bytesPerWorker) tuneFor(bytes);

  const outstanding: Array<Slot<Output>> = [];
  const stop = () => pool.fail(signal!.reason);
  signal?.addEventListener('abort', stop);
  try {
    // The young heap never shrinks, and would reach its limit before the tuning.
    if (bytes >= longRunBytes) while (pool.lanes.some(({ready}) => !ready)) await pool.nextAnswer();
    const run = job.prepare(setup);
    for await (const input of inputs) {
      // The others are fed first: whatever else this thread has to do would leave them idle.
      if (!pool.freeLane()) await yieldToEvents();
      signal?.throwIfAborted();
      if (interactive && workers > 0) while (!pool.freeLane()) await pool.nextAnswer();
      const lane = pool.freeLane();
      const buffers = job.inputBuffers(input);
      const slot: Slot<Output> = {bytes: sumOf(buffers, ({byteLength}) => byteLength)};
      outstanding.push(slot);
      lane?.slots.push(slot);
      if (lane) lane.worker.postMessage({input}, buffers);
      else slot.result = {output: run(input)};
      yield* drain(pool, outstanding, mostOutstandingBytes);
    }

    yield* drain(pool, outstanding, 0);
  } finally {
    signal?.removeEventListener('abort', stop);
    pool.close();
  }
}
