import type {FileCopy, TextEdit} from '../../model/fact.ts';
import {complete, completeText, hasOnlyCrlf, lineCount, newlines, withCrlf, type Content, type Fragment} from './fragments.ts';
import {checkReplacing, limits, occurrences, PastLimit} from './limits.ts';

/** The edit as an agent carries it out on this text. */
function asApplied(text: string, edit: TextEdit, takesNewline: boolean): TextEdit {
  const isCrlf = hasOnlyCrlf(text);
  const fitted = isCrlf ? {...edit, old: withCrlf(edit.old), new: withCrlf(edit.new)} : edit;
  const wholeLine = fitted.old + (isCrlf ? '\r\n' : '\n');
  return takesNewline && edit.new === '' && !edit.old.endsWith('\n') && text.includes(wholeLine) ? {...fitted, old: wholeLine} : fitted;
}

function editText(original: string, edits: readonly TextEdit[], takesNewline: boolean) {
  let text = original;
  for (const asked of edits) {
    const edit = asApplied(text, asked, takesNewline);
    const matches = edit.old === '' ? 1 : occurrences(text, edit.old);
    // The tool refuses a missing or ambiguous match, so the real file was not this text.
    if (matches === 0 || (matches > 1 && !edit.all)) return undefined;
    if (matches > 1) checkReplacing([text], edit.old, edit.new);
    text = edit.old === '' ? edit.new : text.split(edit.old).join(edit.new);
  }

  return text;
}

/** Each length, longest first, by which the end of one text is the start of another. By Knuth, Morris and Pratt, in linear time. */
function overlaps(left: string, right: string) {
  const most = Math.min(left.length, right.length);
  const joined = right.slice(0, most) + left.slice(left.length - most);
  const border = new Uint32Array(joined.length + 1);
  for (let at = 1, length = 0; at < joined.length; at++) {
    while (length > 0 && joined[at] !== joined[length]) length = border[length]!;
    if (joined[at] === joined[length]) length++;
    border[at + 1] = length;
  }

  const lengths: number[] = [];
  for (let length = border.at(-1)!; length > 0; length = border[length]!) if (length <= most) lengths.push(length);
  return lengths;
}

/** Drops whatever at a fragment's edges an edit may have begun or ended in. */
function withoutOverlap(fragment: Fragment, olds: readonly string[]): Fragment {
  const {startLine, text, last} = fragment;
  let [head, tail] = [0, 0];
  for (const old of olds) {
    // A numbered fragment starts where a line does, and stays so.
    const isCut = (length: number) => startLine === undefined || old.at(-length - 1) === '\n';
    const [rest, start] = [old.slice(1), old.slice(0, -1)];
    if (startLine !== 1 && rest.includes(text[0]!)) head = Math.max(head, overlaps(rest, text).find(length => isCut(length)) ?? 0);
    if (!last && start.includes(text.at(-1)!)) tail = Math.max(tail, overlaps(text, start)[0] ?? 0);
  }

  if (head > 0 && startLine !== undefined) head = text.indexOf('\n', head - 1) + 1 || text.length;
  const kept = olds.some(old => old.includes(text)) ? '' : text.slice(head, Math.max(head, text.length - tail));
  const whole = tail > 0 && startLine !== undefined ? kept.slice(0, kept.lastIndexOf('\n') + 1) : kept;
  return {startLine: startLine && startLine + newlines(text.slice(0, head)), text: whole, last};
}

/** A text such as two blank lines can overlap itself, so its real match may have begun just before the fragment. */
function mayMatchEarlier({startLine, text}: Fragment, old: string) {
  const at = startLine === 1 ? -1 : text.indexOf(old);
  const startsOutside = (length: number) => length > at && (startLine === undefined || old.at(-length - 1) === '\n');
  return at !== -1 && at < old.length && overlaps(old.slice(1), text).some(length => startsOutside(length));
}

function editFragments({fragments: all, totalLines}: Content, asked: TextEdit): Content {
  const fragments = all.filter(fragment => !mayMatchEarlier(fragment, asked.old));
  const hit = fragments.find(({text}) => text.includes(asked.old));
  const edit = asApplied(hit?.text ?? '', asked, true);
  if (hit) checkReplacing(fragments.map(({text}) => text), edit.old, edit.new);
  const growth = newlines(edit.new) - newlines(edit.old);
  const placed = hit !== undefined && !edit.all;
  // Out of sight, a deletion may or may not have taken a newline with it.
  const isGrowthKnown = placed || (edit.new !== '' && (!edit.all || growth === 0));
  const mayTakeNewline = edit.new === '' && !edit.old.endsWith('\n');
  const olds = mayTakeNewline ? [edit.old, `${edit.old}\n`] : [edit.old];
  // What began a line may then stand in the middle of one.
  const joinsLines = (mayTakeNewline || edit.old.endsWith('\n')) && !edit.new.endsWith('\n');
  const keepsLines = isGrowthKnown && growth === 0 && !joinsLines;

  function newStart(startLine: number | undefined) {
    if (startLine === undefined || startLine === 1 || keepsLines) return startLine;
    if (!placed || hit.startLine === undefined) return undefined;
    return startLine > hit.startLine ? startLine + growth : startLine;
  }

  const edited = fragments.map(fragment => {
    const isApart = placed && hit.startLine !== undefined && fragment.startLine !== undefined;
    const {startLine, text, last} = isApart || (placed && fragment.text.includes(edit.old)) ? fragment : withoutOverlap(fragment, olds);
    return {startLine: newStart(startLine), text: hit ? text.split(edit.old).join(edit.new) : text, last};
  });
  return {
    fragments: [...edited, ...(hit ? [] : [{text: edit.new}])].filter(({text}) => text !== '').slice(0, limits.fragments),
    totalLines: totalLines !== undefined && isGrowthKnown ? totalLines + growth : undefined,
  };
}

/** Undefined if the edits do not fit a text that was thought to be complete. */
export function applyEdits(content: Content, edits: readonly TextEdit[], counts?: FileCopy['lineCounts']): Content | undefined {
  // An edit of nothing is how the tool creates a file.
  const before = edits[0]?.old === '' ? '' : completeText(content);
  if (before === undefined) return edits.filter(({old}) => old !== '').reduce(editFragments, content);

  const growth = counts && counts.added + counts.removed > 0 ? counts.added - counts.removed : undefined;
  for (const takesNewline of [true, false]) {
    const after = editText(before, edits, takesNewline);
    if (after !== undefined && (growth === undefined || lineCount(after) - lineCount(before) === growth)) return complete(after);
  }

  return undefined;
}

type PatchHunk = {
  /** Lines that come before it, from `@@ text`. */
  anchors: string[];
  /** In a unified diff, the index of its first line. */
  start?: number;
  old: string[];
  new: string[];
  atEnd?: boolean;
  noLastNewline?: boolean;
};

function parsePatch(text: string) {
  const hunks: PatchHunk[] = [];
  let previous = '';
  for (const line of text.replace(/(?<!\n)\n+$/, '').split('\n')) {
    const isHeader = line.startsWith('@@');
    if (hunks.length === 0 && /^(?:---|\+\+\+) /.test(line)) continue;
    if (hunks.length === 0 || (isHeader && !previous.startsWith('@@'))) hunks.push({anchors: [], old: [], new: []});
    const hunk = hunks.at(-1)!;
    const [, start, length] = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@/.exec(line) ?? [];
    if (start) hunk.start = Number(start) - (length === '0' ? 0 : 1);
    else if (isHeader) hunk.anchors.push(...line.length > 3 ? [line.slice(3)] : []);
    else if (line.startsWith('***')) hunk.atEnd ||= line.startsWith('*** End of File');
    else if (line.startsWith('\\')) hunk.noLastNewline ||= !previous.startsWith('-');
    else {
      if (!line.startsWith('+')) hunk.old.push(line.slice(1));
      if (!line.startsWith('-')) hunk.new.push(line.slice(1));
    }

    previous = line;
  }

  return hunks.filter(hunk => hunk.old.length + hunk.new.length > 0);
}

// `apply_patch` looks for an exact match first, and then forgives more and more white space.
const tolerances = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

/** Finds lines in a file, from the first to the last place given. */
function createSeeker(lines: readonly string[]) {
  let comparisons = 0;
  return (wanted: readonly string[], first: number, last = Infinity) => {
    for (const loosen of tolerances) {
      for (let at = Math.max(0, first); at <= last && at + wanted.length <= lines.length; at++) {
        let same = 0;
        while (same < wanted.length && loosen(lines[at + same]!) === loosen(wanted[same]!)) same++;
        if (same === wanted.length) return at;
        comparisons += same + 1;
        if (comparisons > limits.lineComparisonsInOnePatch) throw new PastLimit('takes too much searching to place');
      }
    }

    return undefined;
  };
}

function locate(seek: ReturnType<typeof createSeeker>, end: number, hunk: PatchHunk, after: number) {
  if (hunk.start !== undefined) return seek(hunk.old, hunk.start, hunk.start);
  let from = after;
  for (const anchor of hunk.anchors) from = (seek([anchor], from) ?? Infinity) + 1;
  if (from === Infinity) return undefined;
  return hunk.old.length === 0 ? end : seek(hunk.old, hunk.atEnd ? end - hunk.old.length : from);
}

function patchText(text: string, hunks: readonly PatchHunk[]) {
  const before = text.split('\n');
  if (before.at(-1) === '') before.pop();
  const seek = createSeeker(before);
  const placed: Array<PatchHunk & {at: number}> = [];
  let cursor = 0;
  for (const hunk of hunks) {
    const at = locate(seek, before.length, hunk, cursor);
    if (at === undefined) return undefined;
    if (hunk.old.length > 0) cursor = at + hunk.old.length;
    placed.push({...hunk, at});
  }

  const runs: string[][] = [];
  let copied = 0;
  for (const {at, old, new: added} of placed.sort((a, b) => a.at - b.at)) {
    if (at < copied) return undefined;
    runs.push(before.slice(copied, at), added);
    copied = at + old.length;
  }

  const reachesEnd = copied === before.length && placed.length > 0;
  const lines = [...runs, before.slice(copied)].flat();
  // `apply_patch` ends the file with a newline unless its last line is empty; a unified diff that reaches the end says how it ends.
  const diffKeepsNewline = reachesEnd ? !hunks.some(hunk => hunk.noLastNewline) : text.endsWith('\n');
  const endsWithNewline = hunks[0]?.start === undefined ? lines.at(-1) !== '' : diffKeepsNewline;
  return lines.join('\n') + (endsWithNewline && lines.length > 0 ? '\n' : '');
}

const block = (lines: readonly string[]) => lines.map(line => `${line}\n`).join('');

/** Applies an `apply_patch` section or a unified diff. Undefined if it does not fit a text that was thought to be complete. */
export function applyPatch(content: Content, patch: string): Content | undefined {
  const hunks = parsePatch(patch);
  const before = completeText(content);
  if (before === undefined) {
    const edits = hunks.filter(hunk => hunk.old.length > 0).map(hunk => ({old: block(hunk.old), new: block(hunk.new)}));
    const appended = hunks.filter(hunk => hunk.old.length === 0).map(hunk => block(hunk.new)).join('');
    const edited = applyEdits(content, edits);
    return edited && appended ? append(edited, appended) : edited;
  }

  const after = patchText(before, hunks);
  return after === undefined ? undefined : complete(after);
}

export function append({fragments}: Content, text: string): Content {
  if (!fragments.some(({last}) => last)) return {fragments: [...fragments, {text, last: true}]};
  return {fragments: fragments.map(fragment => (fragment.last ? {...fragment, text: fragment.text + text} : fragment))};
}
