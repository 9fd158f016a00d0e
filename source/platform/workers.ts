import {Worker} from 'node:worker_threads';
import type {Place} from './code-cache.ts';

export type WorkerData = {file: string; place: Place};

const restMilliseconds = 2000;
const resting = new Map<Worker, {file: string; timer: NodeJS.Timeout}>();

/** A thread that runs `source/workers/<file>.ts`. */
export function hire(file: string) {
  for (const [worker, rest] of resting) {
    if (rest.file !== file) continue;
    clearTimeout(rest.timer);
    resting.delete(worker);
    worker.ref();
    return worker;
  }

  const {url, compiledFor} = import.meta as Place;
  const workerData: WorkerData = {file, place: {url, compiledFor}};
  const entry = new URL(compiledFor ? 'script-worker.cjs' : `worker-${file}.js`, url);
  return new Worker(entry, {workerData, resourceLimits: {maxYoungGenerationSizeMb: 12}});
}

/** Keeps a worker for a moment: sealing follows reading, and runs far sooner on code that is already compiled. */
export function release(worker: Worker, file: string) {
  for (const event of ['message', 'messageerror', 'error', 'exit']) worker.removeAllListeners(event);
  worker.unref();
  const timer = setTimeout(() => {
    resting.delete(worker);
    void worker.terminate();
  }, restMilliseconds).unref();
  resting.set(worker, {file, timer});
}
