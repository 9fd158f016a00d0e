import {join} from 'node:path';
import {sha256Hex} from '#sha256';
import {spellingsOf} from '../../util/path-systems.ts';
import type {Checkpoint, LoggedSession} from '../agent.ts';

// The new id, the seconds, and the message, which may have the milliseconds.
const entry = /^\w+ (\w+) .*> (\d+) \S+\tcommit.*?(?:Time: (\d+))?$/gm;

/**
 * The repository's own reflog is read, because the task's log leaves out the first commit, which is the only one before a task's first command.
 * Each task has a repository. Some older versions had one for the project.
 */
export function checkpoints({folder, cwd, text}: LoggedSession): Checkpoint[] {
  const ofProject = spellingsOf(cwd).map(path => join(folder, '../../checkpoints', sha256Hex(path).slice(0, 8), '.git'));
  const stores = [join(folder, 'checkpoints/.git'), ...ofProject];
  return stores.flatMap(store => [...(text(join(store, 'logs/HEAD')) ?? '').matchAll(entry)].reverse().map(([, id, seconds, exact]) =>
    ({id: id!, time: Number(exact ?? Number(seconds) * 1000), stores: [store], workTree: cwd, precedesWrite: true})));
}
