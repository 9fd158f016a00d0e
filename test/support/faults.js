import {join} from 'node:path';
import {expect} from 'vitest';
import {run, scratch} from './run.js';

/** Loaded before the program. From its change to the disk number DEPOSE_TEST_STEP on, it is killed or gets that error code. */
function preload() {
  const fs = require('node:fs');
  const {DEPOSE_TEST_STEP: step, DEPOSE_TEST_FAULT: fault, DEPOSE_TEST_CALL: only} = process.env;
  let writes = 0;
  const changes = {
    openSync(_, flags) {
      if (!/[wa]/.test(flags)) return false;
      writes = 0;
      return true;
    },
    // The first writes to a file, and then ever fewer: a zip takes hundreds.
    writeSync: descriptor => descriptor > 2 && Number.isInteger(Math.log2(++writes)),
    mkdirSync: path => !fs.existsSync(path),
    renameSync: () => true,
    linkSync: () => true,
    copyFileSync: () => true,
    // A full disk still lets things be removed.
    rmSync: path => fault === 'SIGKILL' && fs.existsSync(path),
  };
  let steps = 0;
  for (const [syscall, isChange] of Object.entries(changes).filter(([name]) => name.startsWith(only))) {
    const real = fs[syscall];
    fs[syscall] = (...given) => {
      if (!isChange(...given) || ++steps < Number(step)) return real(...given);
      if (fault === 'SIGKILL') process.kill(process.pid, fault);
      throw Object.assign(new Error(fault), {code: fault, syscall});
    };
  }
}

/** The environment in which a Node program meets `fault`, `SIGKILL` or an error code, at that step, counted from 1 among the calls named. */
export const faultAt = (step, fault, call = '') => ({
  NODE_OPTIONS: `--require ${join(scratch({'fault.cjs': `(${String(preload)})()`}), 'fault.cjs')}`,
  DEPOSE_TEST_STEP: String(step),
  DEPOSE_TEST_FAULT: fault,
  DEPOSE_TEST_CALL: call,
});

/**
 * Runs the program into `fault` at each step in turn, until it gets through, and resolves to the number of steps.
 * `attempt` sets the scene, calls the `run` that it is given, and checks what is left.
 */
export async function atEachStep(fault, attempt) {
  const stopped = fault === 'SIGKILL' ? {signal: fault} : {code: 2, stderr: expect.stringMatching(/because the disk is full\.\n.+\n$/)};
  let [steps, isThrough] = [0, false];
  async function runIntoFault(args, env) {
    const result = await run(args, {env: {...env, ...faultAt(++steps, fault)}});
    isThrough = result.code === 0;
    if (!isThrough) expect(result).toMatchObject(stopped);
    return isThrough;
  }

  while (!isThrough) await attempt(runIntoFault);
  return steps - 1;
}
