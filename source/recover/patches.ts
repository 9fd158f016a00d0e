import {applyEdits} from './edits.ts';
import {complete, completeText, type Content} from './fragments.ts';

type Hunk = {
  /** Lines that come before it, from `@@ text`. */
  anchors: string[];
  /** In a unified diff, the index of its first line. */
  start?: number;
  old: string[];
  new: string[];
  atEnd?: boolean;
  noLastNewline?: boolean;
};

function parseHunks(text: string) {
  const hunks: Hunk[] = [];
  let previous = '';
  for (const line of text.replace(/\n+$/, '').split('\n')) {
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

// Codex looks for an exact match first, and then forgives more and more white space.
const tolerances = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

function seek(lines: readonly string[], wanted: readonly string[], from: number) {
  for (const loosen of tolerances) {
    for (let at = Math.max(0, from); at + wanted.length <= lines.length; at++) {
      if (wanted.every((line, index) => loosen(lines[at + index]!) === loosen(line))) return at;
    }
  }

  return undefined;
}

function locate(lines: readonly string[], hunk: Hunk, after: number) {
  if (hunk.start !== undefined) return seek(lines, hunk.old, hunk.start) === hunk.start ? hunk.start : undefined;
  let from = after;
  for (const anchor of hunk.anchors) from = (seek(lines, [anchor], from) ?? Infinity) + 1;
  if (from === Infinity) return undefined;
  return hunk.old.length === 0 ? lines.length : seek(lines, hunk.old, hunk.atEnd ? lines.length - hunk.old.length : from);
}

function patchText(text: string, hunks: readonly Hunk[]) {
  let lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  const placed: Array<Hunk & {at: number}> = [];
  let cursor = 0;
  for (const hunk of hunks) {
    const at = locate(lines, hunk, cursor);
    if (at === undefined) return undefined;
    if (hunk.old.length > 0) cursor = at + hunk.old.length;
    placed.push({...hunk, at});
  }

  const reachesEnd = placed.some(({at, old}) => at + old.length === lines.length);
  for (const {at, old, new: added} of placed.sort((a, b) => a.at - b.at).reverse()) {
    lines = [...lines.slice(0, at), ...added, ...lines.slice(at + old.length)];
  }

  // Codex ends the file with a newline unless its last line is empty; a unified diff that reaches the end says how it ends.
  const diffKeepsNewline = reachesEnd ? !hunks.some(hunk => hunk.noLastNewline) : text.endsWith('\n');
  const endsWithNewline = hunks[0]?.start === undefined ? lines.at(-1) !== '' : diffKeepsNewline;
  return lines.join('\n') + (endsWithNewline && lines.length > 0 ? '\n' : '');
}

const block = (lines: readonly string[]) => lines.map(line => `${line}\n`).join('');

/** Applies a Codex patch's section or a unified diff. Undefined if it does not fit a text that was thought to be complete. */
export function applyPatch(content: Content, patch: string): Content | undefined {
  const hunks = parseHunks(patch);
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
