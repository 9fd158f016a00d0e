// The index: what was staged, and when each file was last seen to hold it. Git reads a copy, in the scratch directory.
import {existsSync, readdirSync} from 'node:fs';
import {join} from 'node:path';
import {isFolder, plainBytes} from './git-directory.ts';
import type {ObjectStore, OnIncomplete} from './objects.ts';

export type IndexEntry = {
  path: string;
  /** Absent after `git add --intent-to-add`, which stores no content. */
  blob?: string;
  isLink: boolean;
  /** The file's own time and size when it held that content. Absent if the content was staged from elsewhere, as by `git add -p`. */
  onDisk?: {modified: number; size: number};
};

// Mode, id, stage and path, then what `--debug` adds. Submodules and the sides of a conflict do not fit.
const entryText = /(100|120)\d+ ([\da-f]+) 0\t([^\0]*)\0.*\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+)\tflags: ([\da-f]+)\n/g;
const intentToAdd = 1 << 29;
const skipWorkTree = 1 << 30;
const mostSharedIndexes = 8;

function parseEntries(printed: string) {
  return [...printed.matchAll(entryText)].flatMap(([, kind, blob, path = '', seconds, nanoseconds, size, hex = '']): IndexEntry[] => {
    const flags = Number.parseInt(hex, 16);
    if (flags & skipWorkTree || path === '') return [];
    const isLink = kind === '120';
    if (flags & intentToAdd) return [{path, isLink}];
    const modified = Number(seconds) * 1000 + Math.floor(Number(nanoseconds) / 1e6);
    return [{path, blob, isLink, onDisk: modified > 0 ? {modified, size: Number(size)} : undefined}];
  });
}

/** The entries of the work tree's index as it is now. */
export async function readIndex({git, repository}: ObjectStore, report: OnIncomplete) {
  const folder = join(repository.gitDirectory, repository.ownFolder ?? '');
  const index = isFolder(folder) ? plainBytes(join(folder, 'index')) : undefined;
  if (!index) {
    if (existsSync(join(folder, 'index'))) report('it is no plain file, or is past the limit of 32 MB');
    return [];
  }

  git.put('index', index);
  // A split index names its other half by that file's hash.
  const halves = readdirSync(folder).filter(name => /^sharedindex\.[\da-f]+$/.test(name) && index.includes(name.split('.')[1]!, 0, 'hex'));
  for (const name of halves.slice(0, mostSharedIndexes)) git.put(name, plainBytes(join(folder, name)) ?? '');
  return parseEntries(await git.text(['ls-files', '--stage', '--debug', '--sparse', '-z']));
}
