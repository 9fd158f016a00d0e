// Measured on V8 11, which is Node 20. Later versions name these settings differently, and have a cheaper compiler of their own.
import {setFlagsFromString} from 'node:v8';
import {once} from '../evidence/once.ts';

/**
 * A run of a second or two is over before deep optimising pays, and on two cores V8's own threads take the worker's core.
 * Compiled code is refused once a flag has changed, Node's own too, so this must wait until the workers have started.
 */
export const optimiseLightly = once(() => {
  const isMeasured = process.versions.v8.startsWith('11.') && !process.versions['bun'];
  if (isMeasured) setFlagsFromString('--no-turbo-inlining --interrupt-budget=400000 --no-parallel-scavenge');
});
