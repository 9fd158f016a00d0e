// Measured on V8 11, which is Node 20. Later versions name these settings differently, and have a cheaper compiler of their own.
import {setFlagsFromString} from 'node:v8';

function tune(flags: string) {
  if (process.versions.v8.startsWith('11.') && !process.versions['bun']) setFlagsFromString(flags);
}

/** A run of a second or two is over before deep optimising pays, and on two cores the compiler's thread takes the worker's core. */
export const optimiseLightly = () => tune('--no-turbo-inlining --interrupt-budget=400000 --no-parallel-scavenge');

export const beforeWorkerStarts = () => tune('--min-semi-space-size=4');

/** Nearly all that a job allocates dies at once, so a larger young heap only adds to the peak. Each new worker undoes this. */
export const afterWorkerStarts = () => tune('--semi-space-growth-factor=1');
