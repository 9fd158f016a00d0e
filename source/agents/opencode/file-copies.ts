// What the records hold of files.
import {parseHunks, sideOf} from '../../files/log/git-diffs.ts';
import type {Call, FileChange, FileCopy} from '../../model/fact.ts';
import {fields, integer, list, nonEmpty, string, type Fields} from '../../util/json-values.ts';
import {numberedLines} from '../usual-results.ts';

/** The whole old file, if a diff shows it: one hunk from the first line, with less context at its end than usual, or with all of it. */
export function wholeBefore(patch: unknown) {
  const [hunk, ...more] = parseHunks(string(patch) ?? '');
  if (!hunk?.isComplete || more.length > 0 || hunk.oldStart !== 1) return undefined;
  const context = hunk.lines.length - 1 - hunk.lines.findLastIndex(line => !line.startsWith(' '));
  return context === 3 || context === 4 ? undefined : sideOf([hunk], 'old')[0]?.text;
}

/** A binary file is recorded as empty. */
const oldText = ({before, patch, diff}: Fields) => nonEmpty(before) ?? wholeBefore(patch ?? diff);

/** Before 1.2 the empty line after the last newline is listed too. Later versions do not show whether there is one. */
function linesRead(path: string, output: string): FileCopy[] {
  const [opening = '', laterStyle] = /^<file>\n|<content>(\n)?/m.exec(output) ?? [];
  const lines = opening ? numberedLines(output.slice(output.indexOf(opening) + opening.length), /^(\d+)[:|] (.*)$/s) : undefined;
  if (!lines) return [];
  const [, total] = /\n\n\(End of file - total (\d+) lines\)\n<\/(?:content|file)>/.exec(output) ?? [];
  const hidesLastNewline = laterStyle ? true : undefined;
  return [{path, read: {content: lines.content, startLine: lines.startLine, totalLines: total ? Number(total) : undefined, hidesLastNewline}}];
}

function edited(path: string, {before, after, additions, deletions}: Fields): FileCopy {
  const [added, removed] = [integer(additions), integer(deletions)];
  return {path, before: nonEmpty(before), after: string(after), lineCounts: added === undefined || removed === undefined ? undefined : {added, removed}};
}

function patched(file: Fields, asked: readonly FileChange[]): FileCopy[] {
  const path = nonEmpty(file.filePath);
  if (!path) return [];
  if (file.type === 'add') {
    const change = asked.find(each => each.path === path || each.path === file.relativePath);
    return change?.type === 'write' ? [{path, after: change.content}] : [];
  }

  // The diff of an update has lost its indentation and its line endings.
  if (file.type !== 'delete') return [{path, before: nonEmpty(file.before), after: file.type === 'update' ? string(file.after) : undefined}];
  return [{path, before: oldText(file), applied: {path, type: 'delete'}}];
}

/** What a completed call's result shows. */
export function copiesOf({action, path, changes = []}: Call, output: string, metadata: Fields): FileCopy[] | undefined {
  if (action === 'patch') return list(metadata.files).flatMap(file => patched(fields(file), changes));
  if (path === undefined) return undefined;
  if (action === 'read') return /^<path>.*\n<type>directory</.test(output) ? undefined : linesRead(path, output);
  if (action === 'write') return [{path, before: metadata.exists === false ? null : oldText(fields(metadata.filediff))}];
  return [edited(path, fields(metadata.filediff))];
}

/** The files that a turn changed or deleted, as they were when it began. Their names count from the top of the work tree. */
export const copiesBeforeTurn = (diffs: unknown, root: string): FileCopy[] => list(diffs).map(fields)
  .filter(diff => typeof diff.file === 'string' && diff.status !== 'added' && diff.before !== '')
  .map(diff => ({path: `${root}/${String(diff.file)}`, before: oldText(diff), from: 'the agent\'s diff of the turn'}));
