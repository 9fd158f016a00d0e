import picomatch from 'picomatch';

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
