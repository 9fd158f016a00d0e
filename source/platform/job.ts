import {parentPort} from 'node:worker_threads';

/** One function that runs the same on this thread and, from `source/workers/<worker>.ts`, on others. */
export type Job<Setup, Input, Output> = {
  worker: string;
  name: string;
  prepare(setup: Setup): (input: Input) => Output;
  /** A last step whose code is slow to warm up. The main thread takes it on for the others while it can, so that only one pays for that. */
  finish?(output: Output, setup: Setup): void;
  /** Buffers to move between threads, in place of copying them. */
  inputBuffers(input: Input): ArrayBuffer[];
  outputBuffers?(output: Output): ArrayBuffer[];
};

export type Order<Input> = {input: Input; finishes: boolean};

export function begin<Setup, Input, Output>(job: Job<Setup, Input, Output>, setup: Setup) {
  const run = job.prepare(setup);
  return ({input, finishes}: Order<Input>) => {
    const output = run(input);
    if (finishes) job.finish?.(output, setup);
    return output;
  };
}

/** The whole of a file in `source/workers/`: its jobs by name, each loaded when it is first asked for. */
export function serve(jobs: Record<string, () => Promise<Job<never, never, unknown>>>) {
  let answer: (order: Order<never>) => void;
  async function take(name: string, setup: never) {
    const job = await jobs[name]!();
    const run = begin(job, setup);
    answer = order => {
      const output = run(order);
      parentPort!.postMessage(output, job.outputBuffers?.(output));
    };

    parentPort!.postMessage('ready');
  }

  parentPort!.on('message', (message: Order<never> | {name: string; setup: never}) =>
    ('input' in message ? answer(message) : void take(message.name, message.setup)));
}
