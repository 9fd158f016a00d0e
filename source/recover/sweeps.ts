import type {Timeline} from '../evidence/event.ts';
import {countWhile, groupBy} from '../evidence/lists.ts';
import {foldersAbove, globBase, isGlob, shellGlob} from './globs.ts';

/** Finds commands that may have changed a file without naming it: through a folder above it, or a pattern. */
export function createSweeps(timeline: Timeline) {
  const commands = new Map<string, number[]>();
  const matchers = new Map<string, (path: string) => boolean>();
  let patterns: Map<string, string[]> | undefined;

  function commandsOn(name: string) {
    if (!commands.has(name)) {
      // A search tool names a folder too, and changes nothing.
      const ran = timeline.touching(name).filter(position => {
        const {kind, tool = '', outcome} = timeline.entry(position);
        return outcome !== 'rejected' && (kind === 'shell' || (kind === 'call' && !['Grep', 'Glob', 'LS', 'Read'].includes(tool)));
      });
      commands.set(name, ran);
    }

    return commands.get(name)!;
  }

  function patternsIn(folder: string) {
    patterns ??= groupBy(timeline.paths(), path => (isGlob(path) ? globBase(path) || '/' : undefined));
    return patterns.get(folder) ?? [];
  }

  function matches(pattern: string, path: string) {
    if (!matchers.has(pattern)) matchers.set(pattern, shellGlob(pattern));
    return matchers.get(pattern)!(path);
  }

  /** The position of such a command strictly between two moments. */
  return (path: string, host: string | undefined, after: number, before: number) => {
    const latestOn = (name: string) => {
      const ran = commandsOn(name);
      const latest = ran[countWhile(ran, position => position < before) - 1];
      return latest !== undefined && latest > after && timeline.entry(latest).host === host ? latest : undefined;
    };

    for (const folder of foldersAbove(path)) {
      const pattern = patternsIn(folder).find(each => each !== path && latestOn(each) !== undefined && matches(each, path));
      const found = latestOn(pattern ?? folder);
      if (found !== undefined) return found;
    }

    return undefined;
  };
}
