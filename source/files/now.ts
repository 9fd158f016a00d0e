// What the disk holds now, against what was lost.
import {sha256Hex} from '#sha256';
import type {DiskNow} from '../host/disk-now.ts';
import type {FileState, StateNow} from '../model/loss.ts';
import type {Path} from '../util/paths.ts';
import {possibleBytes} from './versions.ts';

export const digestNow = (disk: DiskNow, path: Path) => (disk.at(path)?.type === 'file' ? disk.digest(path) : undefined);

/** Whether it is missing, was rewritten, or is already back. */
export function stateNow(disk: DiskNow, state: FileState): StateNow {
  if (disk.at(state.path)?.type === 'absent') return 'missing';
  const digest = state.content && digestNow(disk, state.path);
  if (!digest) return 'unknown';
  const found = possibleBytes(state).findIndex(bytes => sha256Hex(bytes) === digest.sha256);
  if (found === -1) return 'changed';
  return found === 0 ? 'same' : 'unknown';
}

/** It is there, and nothing has written to it since before a time. An archive keeps whole seconds. */
export function isUntouchedSince(disk: DiskNow, path: Path, time: number | undefined) {
  const entry = disk.at(path);
  if (entry?.type !== 'file' || entry.modified === undefined || time === undefined) return false;
  return entry.modified + (entry.modified % 1000 === 0 ? 1000 : 0) <= time;
}
