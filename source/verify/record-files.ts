/** A folder, a zip or a single file, as the checks see it. Paths are relative and use `/`. */
export type RecordFiles = {
  /** What the user called it. */
  name: string;
  /** Everything but folders. Anything that is not a regular file is listed as such and never opened. */
  entries: ReadonlyMap<string, {type: 'file' | 'symlink' | 'special'; bytes: number}>;
  stream(path: string): AsyncIterable<Uint8Array>;
};
