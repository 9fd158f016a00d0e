import picomatch from 'picomatch';
import type {Timeline} from '../evidence/event.ts';
import {countWhile} from '../evidence/lists.ts';
import {commandAt} from './call-records.ts';

export const isGlob = (path: string) => /[*?]|\[.*\]|\{.*,.*\}/.test(path);

/** The folder above a pattern's first wildcard. */
export const globBase = (pattern: string) => pattern.slice(0, Math.max(0, pattern.lastIndexOf('/', pattern.search(/[*?[{]/))));

/** Tests whether a shell pattern names a path or a folder above it. */
export function shellGlob(pattern: string): (path: string) => boolean {
  // Each star multiplies the backtracking, and the pattern is evidence.
  if (pattern.length > 1000 || pattern.split('*').length > 8) return () => false;
  const names = picomatch(pattern.replace(/[()|]/g, '\\$&'), {noextglob: true, nonegate: true});
  return path => [path, ...foldersAbove(path)].some(each => names(each));
}

export function foldersAbove(path: string) {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return path.startsWith('/') && path !== '/' ? [...folders, '/'] : folders;
}

/** Looks up the paths that the evidence names by folder. They are sorted when first needed. */
export function knownPaths(timeline: Timeline) {
  let sorted: string[] | undefined;
  return (folder: string) => {
    sorted ??= [...timeline.paths()].sort();
    const prefix = folder.replace(/\/$/, '');
    // '0' is the character after '/'.
    const [from, to] = ['/', '0'].map(next => countWhile(sorted!, path => path < prefix + next));
    return sorted.slice(from, to).filter(path => !isGlob(path) || timeline.touching(path).some(position => !commandAt(timeline, position)));
  };
}
