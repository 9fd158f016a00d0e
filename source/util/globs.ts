import picomatch from 'picomatch';
import {concatMap, groupBy, partitionPoint} from './lists.ts';
import {once, oncePerKey} from './once.ts';
import {isWindowsPath} from './path-systems.ts';
import {asPath, boundsBelow, namesOf, type Path} from './paths.ts';

export const isGlob = (path: string) => /[*?]|\[[^[]*\]|\{[^{,]*,[^{]*\}/.test(path);

/** The folder above a pattern's first wildcard. */
export const globBase = (pattern: Path) =>
  asPath(pattern.slice(0, Math.max(0, pattern.lastIndexOf('/', pattern.search(/[*?[{]/)))).replace(/^[A-Z]:$/, '$&/'));

// The pattern is evidence, and each star or brace multiplies a regular expression's backtracking. So names are matched one by one.
const longestPattern = 4096;
const longestName = 255;
const mostChoices = 3;
const mostNamesKept = 1000;

const isPlainName = (glob: string) => !isGlob(glob) && !glob.includes('\\');

const compiled = oncePerKey((glob: string) =>
  picomatch(glob.replace(/[()|]/g, '\\$&').replace(/\*+/g, '*'), {noextglob: true, nonegate: true}), mostNamesKept);

function nameMatcher(glob: string): (name: string) => boolean {
  if (isPlainName(glob)) return name => name === glob;
  if (glob.length > longestName || (glob.match(/\*+(?!\**$)|\{/g)?.length ?? 0) > mostChoices) return () => false;
  const fits = once(() => compiled(glob));
  return name => name.length <= longestName && fits()(name);
}

/** Tests whether a shell pattern names a path or a folder above it. */
export function shellGlob(pattern: string): (path: string) => boolean {
  if (!isWindowsPath(pattern)) return posixGlob(pattern);
  // Windows ignores letter case, hides no name for its leading dot, and takes `*.*` for every name.
  const plain = (path: string) => path.toLowerCase().replaceAll('/.', '/\u0001.');
  const fits = posixGlob(plain(pattern.replaceAll(/(?<=\/)\*\.\*(?=\/|$)/g, '*')));
  return path => fits(plain(path));
}

function posixGlob(pattern: string): (path: string) => boolean {
  if (pattern.length > longestPattern) return () => false;
  const matchers = namesOf(pattern).map(glob => (glob === '**' ? undefined : nameMatcher(glob)));
  const ending = pattern.slice(pattern.search(/(?<![^*?\]}/\\])[^*?\]}/\\]*$/));
  const beginning = /^[^*?[{\\]*\//.exec(pattern)?.[0].slice(0, -1) ?? '';
  return path => {
    if (!path.startsWith(beginning) || !path.includes(ending)) return false;
    const names = namesOf(path);
    // How many of the names the pattern so far can have used up, in ascending order.
    let used = [0];
    for (const fits of matchers) {
      const next: number[] = [];
      for (let count of used) {
        if (fits && count < names.length && fits(names[count]!)) next.push(count + 1);
        if (fits || count <= (next.at(-1) ?? -1)) continue;
        do next.push(count); while (count < names.length && !names[count++]!.startsWith('.'));
      }

      used = next;
    }

    return used.length > 0;
  };
}

/** The results of `find` stand as a pattern with `**`, and unlike the shell's they take in hidden files. */
export function searchGlob(pattern: Path) {
  const [fits, {length}] = [shellGlob(pattern), globBase(pattern)];
  if (!pattern.includes('**')) return fits;
  return (path: Path) => fits(path) || (path.includes('/.', length) && fits(path.slice(0, length) + path.slice(length).replaceAll('/.', '/_')));
}

/** Gives those of some sorted paths that a target names: itself, and what lies below it or fits it. */
export function namedBy(target: Path) {
  const [base, fits] = isGlob(target) ? [globBase(target), searchGlob(target)] : [target];
  const [own, below, belowBase] = [[target, `${target}\0`] as const, boundsBelow(target), boundsBelow(base)];
  return (sorted: readonly Path[]) => {
    const between = ([from, to]: readonly [string, string]) =>
      sorted.slice(partitionPoint(sorted, path => path < from), partitionPoint(sorted, path => path < to));
    // A name such as `[id].tsx` is a file, not a pattern, if one has it.
    return between(own).concat(between(below), fits ? between(belowBase).filter(fits) : []);
  };
}

/** `name` is the last that every path which fits the pattern has, or `/` if there is none. */
const searchFor = oncePerKey((pattern: Path) => ({
  name: (isWindowsPath(pattern) ? undefined : namesOf(pattern).findLast(name => isPlainName(name) && !name.startsWith('_'))) ?? '/',
  test: once(() => searchGlob(pattern)),
}), mostNamesKept);

/**
 * Gives those of many patterns that a path fits as a search's result, in their order.
 * Below a folder such as `[id]` every file's path is a pattern, so only those that share a name with the path are tried.
 */
export function patternsFitting(patterns: readonly Path[]) {
  const byName = groupBy(patterns.map((pattern, index) => ({pattern, index, search: searchFor(pattern)})), ({search}) => search.name);
  return (path: Path) => concatMap(byName.size === 0 ? [] : new Set(['/', ...namesOf(path)]), name => byName.get(name) ?? [])
    .filter(({pattern, search}) => pattern !== path && search.test()(path)).sort((a, b) => a.index - b.index).map(({pattern}) => pattern);
}
