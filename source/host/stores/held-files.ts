// Deleted files that a process still has open. Linux shows them in /proc until the last holder closes them.
import {readdirSync, readFileSync, readlinkSync, statSync} from 'node:fs';
import {quietly} from '../../util/error.ts';
import {asPath, type Path} from '../../util/paths.ts';
import type {Remnant} from './store.ts';

export type HeldFile = Remnant & {pid: number; place: string};

const deletedMark = ' (deleted)';
const mostDescriptors = 200_000;

function heldAt(place: string, path: Path, pid: number): HeldFile | undefined {
  const stats = statSync(place);
  if (!stats.isFile() || stats.nlink > 0) return undefined;
  // Deleting a file changes it without modifying it.
  const state = stats.mtimeMs < stats.ctimeMs ? 'removed' : 'in-use';
  const read = () => ({bytes: readFileSync(place), isExact: true});
  const from = `the deleted file that process ${pid} holds open`;
  return {path, pid, place, from, size: stats.size, state, time: Math.floor(stats.ctimeMs), born: stats.birthtimeMs, read};
}

/** Another user's processes are seen only by root. Elsewhere than on Linux there are none. */
export function heldFiles(): HeldFile[] {
  const held: HeldFile[] = [];
  let descriptors = 0;
  for (const pid of (quietly(() => readdirSync('/proc')) ?? []).filter(name => /^\d+$/.test(name))) {
    for (const descriptor of quietly(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      if (++descriptors > mostDescriptors) return held;
      const place = `/proc/${pid}/fd/${descriptor}`;
      const target = quietly(() => readlinkSync(place));
      const file = target?.endsWith(deletedMark) && quietly(() => heldAt(place, asPath(target.slice(0, -deletedMark.length)), Number(pid)));
      if (file) held.push(file);
    }
  }

  return held;
}
