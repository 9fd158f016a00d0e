import type {Call, FileCopy, Result} from '../../model/fact.ts';
import {type Fields, fields, integer, list, nonEmpty, string} from '../../util/json-values.ts';
import {numberedLines} from '../usual-results.ts';
import {editChange} from '../usual-tools.ts';

/** What a structured result says about files: the content from Read or a tool that edits, or the changes seen during Bash. */
export function fileCopies(detail: Fields): FileCopy[] | undefined {
  if (detail.bashEditDiff) return changedDuringCommand(fields(detail.bashEditDiff));
  const copy = fileCopy(detail);
  return copy && [copy];
}

function hunkText({oldStart, oldLines, newStart, newLines, lines}: Fields) {
  const [oldRange, newRange] = [[oldStart, oldLines], [newStart, newLines]].map(range => range.map(each => integer(each)).join(','));
  return [`@@ -${oldRange} +${newRange} @@`, ...list(lines).map(line => string(line)), ''].join('\n');
}

/** Only the first few files have a diff. The lists name them all. */
function changedDuringCommand({files, changedFiles, deletedFiles, createdFiles}: Fields): FileCopy[] {
  const diffs = new Map(list(files).map(fields).map(file => [file.filePath, file]));
  const [deleted, created] = [new Set(list(deletedFiles)), new Set(list(createdFiles))];
  return [...new Set([...diffs.keys(), ...list(changedFiles)])].filter(path => typeof path === 'string').map(path => {
    const file = diffs.get(path) ?? {};
    return {
      path,
      applied: {path, type: file.deleted === true || deleted.has(path) ? 'delete' : 'other'},
      before: file.created === true || created.has(path) ? null : undefined,
      diff: list(file.hunks).map(hunk => hunkText(fields(hunk))).join('') || undefined,
    };
  });
}

function fileCopy(detail: Fields): FileCopy | undefined {
  if (detail.file !== undefined && (detail.type ?? 'text') === 'text') return linesRead(fields(detail.file));
  const path = nonEmpty(detail.filePath);
  if (!path) return notebookCopy(detail);

  const before = string(detail.originalFile ?? detail.originalFileContents);
  const userModified = detail.userModified === true;
  const lineCounts = countLines(list(detail.structuredPatch));
  if (detail.type === 'create' || detail.type === 'update') {
    // Elsewhere a null `originalFile` means only that the file was too long to keep.
    return {path, before: before ?? (detail.type === 'create' ? null : undefined), after: string(detail.content), userModified, lineCounts};
  }

  if (detail.oldString === undefined && detail.edits === undefined) return undefined;
  return {path, before, applied: editChange(path, detail.edits === undefined ? [detail] : list(detail.edits)), userModified, lineCounts};
}

const notebookCopy = ({notebook_path: path, original_file: before, updated_file: after}: Fields): FileCopy | undefined =>
  (typeof path === 'string' && nonEmpty(after) ? {path, before: nonEmpty(before), after: nonEmpty(after)} : undefined);

function linesRead({filePath, content, startLine, totalLines}: Fields): FileCopy | undefined {
  if (typeof filePath !== 'string' || typeof content !== 'string') return undefined;
  // An offset of 0 reads from the first line, and is recorded as given.
  return {path: filePath, read: {content, startLine: Math.max(1, integer(startLine) ?? 1), totalLines: integer(totalLines)}};
}

function countLines(hunks: unknown[]) {
  if (hunks.length === 0) return undefined;
  const counts = {removed: 0, added: 0};
  for (const hunk of hunks) {
    for (const line of list(fields(hunk).lines)) {
      const sign = string(line)?.[0];
      if (sign === '-') counts.removed++;
      else if (sign === '+') counts.added++;
    }
  }

  return counts;
}

const linesInOneRead = 2000;

/** A subagent's Read often has no structured result, only the numbered lines that the model saw. */
export function copiesInText({action, path, input}: Call, {text, detail}: Result): FileCopy[] {
  const lines = action === 'read' && detail === undefined ? numberedLines(text, /^ *(\d+)[→\t](.*)$/s) : undefined;
  if (!lines || !path) return [];
  const {content, startLine, last} = lines;
  // The empty line after the last newline is the only sign that the end was reached.
  const reachesEnd = (content === '' || content.endsWith('\n')) && last - startLine + 1 < Number(fields(input).limit ?? linesInOneRead);
  return [{path, read: {content, startLine: Math.max(1, startLine), totalLines: reachesEnd ? last : undefined}}];
}
