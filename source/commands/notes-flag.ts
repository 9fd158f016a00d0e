import {existsSync} from 'node:fs';
import {loadNotes} from '../case/notes-file.ts';
import {usageError} from '../evidence/error.ts';

/** The investigator makes this file when it is missing. Elsewhere that would be a typing mistake, and the notes would be left out. */
export function existingNotes(path: string | undefined) {
  if (path === undefined) return [];
  if (existsSync(path)) return loadNotes(path);
  throw usageError(`The notes file ${path} does not exist.`, 'Give the file that you gave to the investigator, or leave --notes out.');
}
