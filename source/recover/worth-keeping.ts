// Which paths someone would miss, as against build output and scratch files.
import {isRoutine} from '../detect/path-classes.ts';
import type {Outline, Timeline} from '../model/event.ts';
import {inSlices} from '../runtime/work.ts';
import {genericPath, isSharedFolder, isWithin, relativeTo, type Path} from '../util/paths.ts';

/** A project may lie in a temporary folder, so it is always worth keeping, and a path inside it is judged from the project down. */
export function isWorthKeeping(path: Path, cwd: Path | undefined) {
  if (!cwd || isSharedFolder(cwd)) return !isRoutine(path);
  // Someone who works in their home still has its caches and its temporary folder.
  return isWithin(cwd, path) || !(isRoutine(relativeTo(path, cwd) ?? path) || (genericPath(cwd) === '~' && isRoutine(path)));
}

/** Visits each such path that an agent's log knows, with the events that name it, until `visit` returns true. Says whether it did. */
export async function somePathWorthKeeping(timeline: Timeline, visit: (path: Path, events: Outline[]) => unknown) {
  const paths = [...timeline.paths()];
  const stoppedAt = await inSlices(paths.length, 'Going through the paths', {}, index => {
    const path = paths[index]!;
    const events = timeline.touching(path).map(position => timeline.outline(position));
    // People remove files all day, so their history counts only where an agent's log knows the file.
    const isOnlyTyped = events.every(({position, session}) => {
      const {agent} = timeline.entry(position);
      return agent === 'shell' || (agent === 'shim' && session === undefined);
    });
    return !isOnlyTyped && isWorthKeeping(path, events.at(-1)!.cwd) && visit(path, events);
  });
  return stoppedAt !== undefined;
}
