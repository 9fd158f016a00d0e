import {closeSync, mkdirSync, openSync, writeSync} from 'node:fs';
import {dirname} from 'node:path';

/** Writes `next(0)`, `next(1)` and so on until the file has at least `bytes`. */
export function writeUntil(path, bytes, next) {
  mkdirSync(dirname(path), {recursive: true});
  const file = openSync(path, 'w');
  let pending = '';
  for (let written = 0, round = 0; written < bytes; round++) {
    const text = next(round);
    written += Buffer.byteLength(text);
    pending += text;
    if (pending.length < 1e6 && written < bytes) continue;
    writeSync(file, pending);
    pending = '';
  }

  closeSync(file);
  return path;
}

/** The same numbers in [0, 1) on every run. */
export function seeded(seed) {
  return () => {
    seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
    return seed / 2 ** 32;
  };
}
