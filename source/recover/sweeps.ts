import type {Entry, Timeline} from '../evidence/event.ts';
import {countWhile, groupBy} from '../evidence/lists.ts';
import {once, oncePerKey} from '../evidence/once.ts';
import {foldersAbove, globBase, isGlob, shellGlob} from './globs.ts';

// These name a folder too, and change nothing.
const searchTools = new Set(['Grep', 'Glob', 'LS', 'Read']);

const mayChangeFiles = ({kind, tool = '', outcome}: Entry) =>
  outcome !== 'rejected' && (kind === 'shell' || (kind === 'call' && !searchTools.has(tool)));

/** Finds commands that may have changed a file without naming it: through a folder above it, or a pattern. */
export function createSweeps(timeline: Timeline) {
  const commandsOn = oncePerKey((name: string) => timeline.touching(name).filter(position => mayChangeFiles(timeline.entry(position))));
  const patternsByFolder = once(() => groupBy(
    [...timeline.paths()].filter(path => isGlob(path)).map(glob => ({glob, fits: shellGlob(glob)})),
    ({glob}) => globBase(glob) || '/',
  ));

  /** The position of such a command strictly between two moments. */
  return (path: string, host: string | undefined, after: number, before: number) => {
    const latestOn = (name: string) => {
      const ran = commandsOn(name);
      const latest = ran[countWhile(ran, position => position < before) - 1];
      return latest !== undefined && latest > after && timeline.entry(latest).host === host ? latest : undefined;
    };

    for (const folder of foldersAbove(path)) {
      const pattern = patternsByFolder().get(folder)?.find(({glob, fits}) => glob !== path && fits(path) && latestOn(glob) !== undefined);
      const found = latestOn(pattern?.glob ?? folder);
      if (found !== undefined) return found;
    }

    return undefined;
  };
}
