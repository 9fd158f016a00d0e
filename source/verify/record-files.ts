/** A folder, a zip or a single file, as the checks see it. Paths are relative and use `/`. */
export type RecordFiles = {
  /** What the user called it. */
  name: string;
  /** Everything but folders. Anything that is not a regular file is listed as such and never opened. */
  entries: ReadonlyMap<string, {type: 'file' | 'symlink' | 'special'; bytes: number}>;
  /** `from` is a byte offset. */
  stream(path: string, from?: number): AsyncIterable<Uint8Array>;
};

/** The most files in one record. */
export const mostEntries = 500_000;

/** Relative, with `/` between names, and with no way out of its folder. */
export const isSafePath = (path: string) => !/[\\\0]/.test(path) && path.split('/').every(name => !['', '.', '..'].includes(name));

/** The same, and with no drive letter, by which Windows would leave the folder. */
export const isSafeEverywhere = (path: string) => isSafePath(path) && !/^[a-z]:/i.test(path);

/** What a file manager leaves in a folder that someone only looked at. */
export const isLitter = (path: string) => /(?:^|\/)(?:\.DS_Store|Thumbs\.db|\._[^/]*)$/.test(path);

/** Removes the one folder that all the paths lie in, if there is one. Litter beside that folder keeps its path. */
export function withoutTopFolder<T>(entries: ReadonlyMap<string, T>) {
  const paths = [...entries.keys()].filter(path => !isLitter(path));
  const top = paths[0]?.slice(0, paths[0].indexOf('/') + 1) ?? '';
  if (!paths.every(path => path.startsWith(top))) return entries;
  return new Map([...entries].map(([path, entry]) => [path.startsWith(top) ? path.slice(top.length) : path, entry]));
}
