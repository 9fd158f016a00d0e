// The versions of files that git printed. A version is taken only if it has the id that the diff gives it.
import {stripVTControlCharacters} from 'node:util';
import {blobId} from '../../git/blob-id.ts';
import {comparedBy} from '../../shell/printing/views.ts';
import type {SimpleCommand} from '../../shell/trace.ts';
import {groupBy} from '../../util/lists.ts';
import {resolvePath, type Path} from '../../util/paths.ts';
import type {CommandEvent} from './call-records.ts';
import {complete, withCrlf} from './fragments.ts';
import {applyHunks, parseGitDiffs, sideOf, type GitDiff} from './git-diffs.ts';
import type {Step} from './known.ts';
import {isExact as keepsOutput, undecodable} from './tool-steps.ts';

/** Where the newer version of a diff was. */
export type Compared = NonNullable<ReturnType<typeof comparedBy>>;

export type Version = {text: string; isExact?: boolean};

const hasId = (text: string, id: string) => [40, 64].some(digits => blobId(Buffer.from(text), digits).startsWith(id));

/** What a record may have lost of a text: its last newline or the lack of one, its CRs, or a byte-order mark. */
const possibleTexts = (text: string) => [...new Set([text, text.replace(/\r?\n$/, ''), `${text}\n`, withCrlf(text), `\uFEFF${text}`])];

/** The diff's newer version: one of these, or one of these with the diff applied, or the diff's own lines. */
export function newerVersion({oldId, newId, hunks}: GitDiff, versions: readonly Version[]): (Version & {wasHeld: boolean}) | undefined {
  for (const {text, isExact} of versions) {
    for (const spelling of possibleTexts(text)) {
      const wasHeld = hasId(spelling, newId);
      const newer = wasHeld ? spelling : hasId(spelling, oldId) && applyHunks(spelling, hunks, 'new');
      if (newer !== false && hasId(newer, newId)) return {text: newer, isExact: isExact && spelling === text, wasHeld: wasHeld && spelling === text};
    }

    // Git may store LF for a work tree that has CRLF.
    const stored = text.includes('\r\n') ? newerVersion({name: '', oldId, newId, hunks}, [{text: text.replace(/\r+\n/g, '\n')}]) : undefined;
    if (stored) return stored.wasHeld ? {text, isExact, wasHeld: true} : {text: withCrlf(stored.text), wasHeld: false};
  }

  const shown = sideOf(hunks, 'new').map(({text}) => text).join('');
  return hasId(shown, newId) ? {text: shown, wasHeld: false} : undefined;
}

/** An output does not say which of several commands printed a diff. With all unstaged edits shown too, a staged version is the work tree's. */
function comparedByAll(commands: readonly SimpleCommand[], event: CommandEvent, isCut: boolean): Compared {
  const kinds = new Set(commands.map(({program, args}) => comparedBy([program, ...args])));
  if (kinds.has('history')) return 'history';
  const showsAllEdits = !isCut && !event.command.includes('|') && commands.some(({args}) => args.at(-1) === 'diff');
  return kinds.has('index') && !showsAllEdits ? 'index' : 'work tree';
}

/** Reads a command's output once, for the steps of any file. `rootOf` gives the work tree that holds a folder. */
export function printedDiffs(
  event: CommandEvent,
  all: readonly SimpleCommand[],
  {text: output, isCut}: {text: string; isCut: boolean},
  rootOf: (folder: Path) => Path | undefined,
) {
  const commands = all.filter(({program, args}) => comparedBy([program, ...args]));
  const folders = commands.map(({directory}) => resolvePath(directory ?? '.', event));
  const [root, ...others] = new Set(folders.map(folder => rootOf(folder) ?? folder));
  const steps = new Map<Path, Step[]>();
  if (!root || others.length > 0 || commands.some(({remote}) => remote)) return steps;

  const [, revision, named] = /^git show ([^\s:|<>]*):([\w@][\w@./-]*)$/.exec(event.command.trim()) ?? [];
  if (named && !isCut && event.outcome === 'completed' && !output.startsWith('tree ')) {
    const isTrimmed = !keepsOutput(event.agent) && !output.endsWith('\n');
    const content = complete(isTrimmed ? `${output}\n` : output);
    const seen = {type: 'seen', content, from: 'committed version printed by git', doubt: undecodable(output), guessed: isTrimmed ? 'blank space' : undefined} as const;
    const ifClean = revision === 'HEAD' && output.trim() ? seen : undefined;
    return steps.set(resolvePath(named, {cwd: root, system: event.system}), [{type: 'version', text: output, ifClean}]);
  }

  const compared = comparedByAll(commands, event, isCut);
  for (const [name, diffs] of groupBy(parseGitDiffs(output.includes('mdiff --git ') ? stripVTControlCharacters(output) : output), diff => diff.name)) {
    // One that starts from another's result comes after it, and only the last is the work tree's.
    const follows = (diff: GitDiff) => Number(diffs.some(({newId}) => newId === diff.oldId));
    const ordered = compared === 'history' ? diffs.toReversed() : diffs.toSorted((a, b) => follows(a) - follows(b));
    steps.set(resolvePath(`./${name}`, {cwd: root, system: event.system}), ordered.filter(({newId}) => /[^0]/.test(newId))
      .map(diff => ({type: 'diff', diff, compared: diff === ordered.at(-1) ? compared : 'history'})));
  }

  return steps;
}
