// Measured on V8 11, which is Node 20. Later versions name these settings differently, and have a cheaper compiler of their own.
// Compiled code is refused once a flag has changed, Node's own too, so none may change until the workers have started.
import {setFlagsFromString} from 'node:v8';
import {once} from '../evidence/once.ts';

const shortRunMilliseconds = 1500;

function tune(flags: string) {
  if (process.versions.v8.startsWith('11.') && !process.versions['bun']) setFlagsFromString(flags);
}

/** Nearly all that a job allocates dies at once, so a larger young heap only adds to the peak. Each new worker undoes this. */
export const keepYoungHeapSmall = () => tune('--semi-space-growth-factor=1 --no-parallel-scavenge');

/** A short run is over before deep optimising pays, and on two cores the compiler's thread takes the worker's core. */
export const optimiseLightlyAtFirst = once(() => {
  tune('--no-turbo-inlining --interrupt-budget=400000');
  setTimeout(() => tune('--turbo-inlining'), shortRunMilliseconds).unref();
});
