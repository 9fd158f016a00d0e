import picomatch from 'picomatch';
import {usageError} from '../../evidence/error.ts';
import type {LostFile} from '../../evidence/loss.ts';
import {isWithin, normalisePath} from '../../evidence/paths.ts';
import type {Case, Recovery} from '../case.ts';

// Each one multiplies the backtracking of the expression that a pattern becomes.
const mostStars = 5;

/** A pattern that does not start at the root may start in any folder. A folder's name stands for all that is in it. */
function matcher(given: string) {
  const pattern = normalisePath(given);
  if ((pattern.match(/\*+/g)?.length ?? 0) > mostStars) {
    throw usageError(`--path ${given} has more than ${mostStars} wildcards.`, 'Give a simpler pattern, or repeat --path.');
  }

  const anywhere = pattern.startsWith('/') ? [pattern] : [pattern, `/**/${pattern}`, `**/${pattern}`];
  const fits = picomatch([...anywhere, ...anywhere.map(each => `${each}/**`)], {dot: true, nonegate: true});
  return (path: string) => isWithin(path, pattern) || path.endsWith(`/${pattern}`) || fits(path);
}

/** The lost files, or with a moment or patterns, any files that the evidence holds. */
export function pickFiles({timeline}: Case, recovery: Recovery, {at, patterns}: {at?: string; patterns: readonly string[]}): LostFile[] {
  if (at === undefined && patterns.length === 0) return recovery.files;
  const position = at === undefined ? undefined : timeline.positionOf(at.trim().toUpperCase());
  if (at !== undefined && position === undefined) {
    throw usageError(
      `--at ${at} is no event of this evidence.`,
      'Give the id of an event, as `depose-tui export --format jsonl` lists them.',
    );
  }

  const matchers = patterns.map(pattern => matcher(pattern));
  const lost = new Map(recovery.files.map(file => [file.path, file]));
  const paths = [...new Set([...lost.keys(), ...timeline.paths()])].filter(
    path => matchers.length === 0 || matchers.some(fits => fits(path)),
  );
  return paths.sort().flatMap(path => {
    const file = lost.get(path);
    const lostAt = file?.event === undefined ? undefined : timeline.positionOf(file.event);
    if (file && position === undefined) return [file];
    const state = () => recovery.fileAt(path, position);
    return (position !== undefined && lostAt === position) || state().grade !== 'none' ? [{path, state}] : [];
  });
}
