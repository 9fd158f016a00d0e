// Which files an event took, from the paths that the evidence knows.
import type {Attachments, Timeline} from '../evidence/event.ts';
import {countWhile} from '../evidence/lists.ts';
import type {FileHistory} from './file-history.ts';
import {stepsAt} from './file-records.ts';
import {globBase, isGlob, knownPaths, shellGlob} from './known-paths.ts';
import {wasGone} from './replay.ts';

/** A position, or undefined for the end of the evidence. */
type Moment = number | undefined;

const fileTools = new Set(['Read', 'Write', 'Edit', 'MultiEdit', 'NotebookEdit']);

/** Ask in the order of events: a file that was lost is not lost again until the evidence shows it again. */
export function createFileFinder({timeline, attachments, history}: {timeline: Timeline; attachments: Attachments; history: FileHistory}) {
  const below = knownPaths(timeline);
  const lastLost = new Map<string, number>();

  function named(target: string) {
    if (!isGlob(target) || below(target).length > 0) return [target, ...below(target)];
    const fits = shellGlob(target);
    return [target, ...below(globBase(target)).filter(path => fits(path))];
  }

  /** The records of a path since it was last lost, newest first. */
  function * recordsOf(path: string, position: Moment) {
    const touching = timeline.touching(path);
    const since = lastLost.get(path) ?? -1;
    const end = countWhile(touching, each => each < (position ?? Infinity));
    if (end === 0 || touching[end - 1]! <= since) return;
    const {host} = timeline.entry(position ?? touching.at(-1)!);
    for (let index = end - 1; index >= 0 && touching[index]! > since; index--) {
      const entry = timeline.entry(touching[index]!);
      if (entry.host === host && entry.outcome !== 'rejected') yield entry;
    }
  }

  function existed(path: string, position: Moment) {
    for (const {tool = '', outcome} of recordsOf(path, position)) {
      if (fileTools.has(tool) && outcome === 'completed') return true;
      if (fileTools.has(tool)) continue;
      const state = history.at(path, position);
      return state.grade !== 'none' && !wasGone(state);
    }

    return false;
  }

  function wasEdited(path: string, position: Moment) {
    for (const entry of recordsOf(path, position)) {
      if (entry.kind !== 'call' || entry.tool === 'Read') continue;
      if (fileTools.has(entry.tool ?? '') ? entry.outcome === 'completed'
        : stepsAt(timeline, attachments, entry.position, path).after.some(({type}) => ['copy', 'patch', 'append'].includes(type))) return true;
    }

    return false;
  }

  return {
    /** The files known to have been at or below a path or pattern. */
    at: (target: string, position: Moment) => named(target).filter(path => existed(path, position)),
    /** Those of them that an agent had changed. */
    editedAt: (target: string, position: Moment) => named(target).filter(path => wasEdited(path, position)),
    markLost(path: string, position: number) {
      lastLost.set(path, position);
    },
  };
}
