// V8 flags that save time and memory, and change no result. DEPOSE_V8_TUNING=0 leaves them alone.
// Node's own compiled code is refused once a flag has changed, so none may change until the workers have started.
import {setFlagsFromString} from 'node:v8';
import {once} from '../util/once.ts';

const shortRunMilliseconds = 1500;

/** By V8's version, for Node 20, 22 and 24. Flags come and go, so a version that was not measured is left alone. */
const optimising: Record<string, {lightly: string; fully: string} | undefined> = {
  '11.3': {lightly: '--no-turbo-inlining --interrupt-budget=400000', fully: '--turbo-inlining'},
  '12.4': {lightly: '--no-turbo-inlining', fully: '--turbo-inlining'},
  '13.6': {lightly: '--no-turbofan', fully: '--turbofan'},
};
const isOff = process.env['DEPOSE_V8_TUNING'] === '0' || 'bun' in process.versions;
const flags = isOff ? undefined : optimising[process.versions.v8.split('.', 2).join('.')];

/** Nearly all that a job allocates dies at once, so a heap that grows freely only adds to the peak. Each new worker undoes this. */
export function keepHeapSmall() {
  if (flags) setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=35 --no-parallel-scavenge');
}

/** Ink makes objects for every cell of a frame. In a young heap that is smaller than they are, each is copied before it dies. */
export function makeRoomForFrames() {
  if (flags) setFlagsFromString('--semi-space-growth-factor=2 --parallel-scavenge');
}

/** A short run is over before deep optimising pays, and on two cores the compiler's thread takes the worker's core. */
export const optimiseLightlyAtFirst = once(() => {
  if (!flags) return;
  setFlagsFromString(flags.lightly);
  setTimeout(() => setFlagsFromString(flags.fully), shortRunMilliseconds).unref();
});
