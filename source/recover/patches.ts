import {applyEdits} from './edits.ts';
import {complete, completeText, type Content} from './fragments.ts';
import {limits, PastLimit} from './limits.ts';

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

// Codex looks for an exact match first, and then forgives more and more white space.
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

function locate(seek: ReturnType<typeof createSeeker>, end: number, hunk: Hunk, after: number) {
  if (hunk.start !== undefined) return seek(hunk.old, hunk.start, hunk.start);
  let from = after;
  for (const anchor of hunk.anchors) from = (seek([anchor], from) ?? Infinity) + 1;
  if (from === Infinity) return undefined;
  return hunk.old.length === 0 ? end : seek(hunk.old, hunk.atEnd ? end - hunk.old.length : from);
}

function patchText(text: string, hunks: readonly Hunk[]) {
  const before = text.split('\n');
  if (before.at(-1) === '') before.pop();
  const seek = createSeeker(before);
  const placed: Array<Hunk & {at: number}> = [];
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
