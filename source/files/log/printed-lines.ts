// The lines of files in a command's output.
import {agents} from '../../agents/index.ts';
import {printsAsWindows} from '../../shell/dialects.ts';
import {layoutOf, type FilePiece, type NamesFitting, type Piece} from '../../shell/printing/layout.ts';
import {everyLine, viewerOf} from '../../shell/printing/views.ts';
import {simpleCommands} from '../../shell/trace.ts';
import {groupBy} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import {afterCd, resolvePath, type Path} from '../../util/paths.ts';
import type {CommandEvent} from './call-records.ts';
import {lineCount, linesOf, newlines, type Fragment} from './fragments.ts';
import type {SeenStep, Step} from './known.ts';
import {numberOf, splitByMeasures, splitOutput, type Span} from './split-output.ts';
import {cutHeading} from './start-up-noise.ts';
import {isExact, undecodable, type Steps} from './tool-steps.ts';

// The last is how a disclosure marks what it withholds.
const cutMarks = [...agents.flatMap(({output}) => output?.cutMark ?? []), /^\[Output truncated/];
export const cutMark = new RegExp(cutMarks.map(({source}) => source).join('|'), 'm');
const complaint = /(?:^|\b)(?:cat|nl|head|tail|sed|awk|grep|rg|ls|wc|du|cd|rm|mv|cp|mkdir|sh|bash|zsh):.* (?:No such file|Is a directory|Not a directory|Permission denied|not found|File exists|binary file)|^binary file matches|^fatal: |^warning: in the working copy/im;

/** An error of PowerShell 5.1, of PowerShell 7 or of cmd. */
export const windowsComplaint =
  /^\s*\+ CategoryInfo +:|^(?:\S*m)?[A-Z][a-z]+-[A-Z]\w+ ?: |^ParserError: |^The system cannot find the|^Access is denied|is not recognized as /m;

export const inCodePage = (text: string) =>
  (/[^\0-\x7F]/.test(text) ? 'it went through a Windows shell, whose code page may have changed the characters that are not ASCII' : undefined);

/** A trimmed output that falls short of the lines asked for by no more than this may only have lost blank ones. */
const mostBlankLines = 3;
const mostBlankBytes = 200;

type Printed = {text: string; isCut: boolean; isTrimmed: boolean; afterCut?: string};

function readOutput(output: string, isTrimming: boolean): Printed {
  const cut = cutMark.exec(output);
  if (!cut) {
    // A last newline shows that the output was not trimmed.
    const isTrimmed = isTrimming && !output.endsWith('\n');
    return {text: isTrimmed ? `${output}\n` : output, isCut: false, isTrimmed};
  }

  const head = output.slice(0, cut.index).replace(cutHeading, '').trimEnd();
  const afterCut = output.slice(cut.index).replace(/^.*\n+.*\n/, '');
  return {text: head.slice(0, head.lastIndexOf('\n') + 1), isCut: true, isTrimmed: isTrimming, afterCut};
}

function withTrimmedEnd(pieces: readonly Piece[], {isCut}: Printed) {
  const last = pieces.at(-1);
  return last?.type === 'text' && !isCut ? pieces.with(-1, {...last, text: `${last.text.trimEnd()}\n`}) : pieces;
}

/** The pieces as they look once blank space is gone from both ends of the output. */
function trimmed(all: readonly Piece[], printed: Printed) {
  const isBlank = (piece: Piece) => piece.type === 'text' && piece.text.trim() === '';
  const pieces = all.slice(all.findIndex(piece => !isBlank(piece)), all.findLastIndex(piece => !isBlank(piece)) + 1);
  const [first] = pieces;
  if (first?.type === 'text' && !printed.text.startsWith(first.text)) pieces[0] = {...first, text: first.text.trimStart()};
  return withTrimmedEnd(pieces, printed);
}

/** `Get-Content -Raw` prints a line break after the file's own. */
function withLastBreak(pieces: Piece[], {text}: Printed): Piece[] {
  const last = pieces.at(-1);
  if (last?.type !== 'text' || !last.isOptional) return pieces;
  return text.endsWith('\n\n') ? pieces.with(-1, {type: 'text', text: last.text}) : pieces.slice(0, -1);
}

function namesBetween(output: string, before: string, after: string, isWholeLine = false) {
  const names = output.split('\n').flatMap(line => {
    // A file with no last newline runs into the next header.
    const start = line.endsWith(after) ? line.lastIndexOf(before, line.length - after.length - before.length - 1) : -1;
    return start === -1 ? [] : isWholeLine && start > 0 ? '' : line.slice(start + before.length, line.length - after.length);
  });
  const form = isWholeLine ? /^[\w@][\w.@-]*$/ : /^[\w.@~/-]*[./][\w.@/-]+$/;
  return names.every(name => form.test(name)) && new Set(names).size === names.length ? names : [];
}

function withoutNumbers(text: string, separator: string): Fragment | undefined {
  const lines = linesOf(text).map(line => numberOf(line, separator));
  const startLine = lines[0]?.number;
  const isRun = startLine !== undefined && lines.every((line, index) => line?.number === startLine + index);
  return isRun ? {startLine, text: lines.map(line => line!.text).join('')} : undefined;
}

/** What one piece shows of its file, and whether blank space may be missing from that. */
function fragmentOf(piece: FilePiece, span: Span, printed: Printed): (Fragment & {isTrimmed?: boolean}) | undefined {
  const isAtEnd = printed.text.slice(span.end).trim() === '';
  const held = printed.text.slice(span.start, span.end);
  const isStopped = piece.mostBytes !== undefined && Buffer.byteLength(held) + (printed.isTrimmed ? mostBlankBytes : 0) >= piece.mostBytes;
  const isClosed = span.isClosed && !(printed.isCut && isAtEnd) && !isStopped;
  const shown = isClosed ? held : held.slice(0, held.lastIndexOf('\n') + 1);
  const missing = (piece.tail ?? piece.to - piece.from + 1) - lineCount(shown);
  const last = isClosed && (missing > 0 || piece.tail !== undefined || !shown.endsWith('\n'));
  const isEndTrimmed = printed.isTrimmed && isAtEnd && !printed.isCut;
  if (shown.trim() === '') return undefined;

  if (piece.separator) {
    const fragment = withoutNumbers(shown, piece.separator);
    return fragment && {...fragment, last, isTrimmed: isEndTrimmed};
  }

  const isStartTrimmed = printed.isTrimmed && printed.text.slice(0, span.start).trim() === '' && missing > 0;
  const isTrimmed = isStartTrimmed || isEndTrimmed;
  const isShort = missing > (isTrimmed ? mostBlankLines : 0);
  if (piece.tail) return isClosed && isShort ? {startLine: 1, text: shown, last, isTrimmed} : {text: shown, last: last && !isTrimmed, isTrimmed};
  if (isStartTrimmed && (piece.from > 1 || (isClosed && !isShort))) return {text: shown, isTrimmed};
  return {startLine: piece.from, text: shown, last: last && (isShort || !isTrimmed), isTrimmed};
}

/** A lone search that prints every line of several files, as if each name stood once above its lines. */
function withoutPrefixes({command, dialect}: CommandEvent, printed: Printed) {
  const [only, ...others] = /^(?:cd \S+ && )?(?:grep|rg) [^|;<>&]+$/.test(command) ? simpleCommands(command, dialect).reverse() : [];
  if (!only || others.length > 1 || printed.isCut || !viewerOf([only.program, ...only.args])?.hasPrefixes) return undefined;
  const files = [...groupBy(linesOf(printed.text), line => /^([^:]+):\d+:/.exec(line)?.[1])];
  if (files.some(([name]) => /^\d+$/.test(name))) return undefined;
  const text = files.map(([name, lines]) => `:${name}\n${lines.map(line => line.slice(name.length + 1)).join('')}`).join('');
  const layout = files.flatMap(([name]): Piece[] => [
    {type: 'text', text: `:${name}\n`},
    {...everyLine, type: 'file', path: afterCd(name, only.directory), separator: ':', addsNewline: true, isLate: false},
  ]);
  return {printed: {...printed, text}, layout};
}

/** Reads a command's output once, for the steps of any file. */
export function printedLines(event: CommandEvent, whole: string, namesFitting?: NamesFitting) {
  // In `rg … || grep …` the shell first says that it has no `rg`.
  const output = event.command.includes('||') ? whole.replace(/^\S*sh:.* (?:rg: (?:command )?not found|command not found: rg)\n/, '') : whole;
  // PowerShell ends each line in its own way, whatever the file has.
  const isRetyped = printsAsWindows(event.command, event.dialect);
  const asRead = readOutput(isRetyped ? output.replaceAll('\r\n', '\n') : output, !isExact(event.agent));
  const {printed, layout} = withoutPrefixes(event, asRead)
    ?? {printed: asRead, layout: layoutOf(event.command, (...marks) => namesBetween(asRead.text, ...marks), event.dialect, namesFitting)};
  const pieces = printed.isTrimmed ? trimmed(layout, printed) : isRetyped ? withLastBreak(layout, printed) : layout;
  const paths = pieces.map(piece => (piece.type === 'file' ? resolvePath(piece.path, event) : undefined));
  const spans = once(() => ((isRetyped ? windowsComplaint : complaint).test(output) ? undefined : splitOutput(printed.text, pieces, printed.isCut)));
  const isTerminal = event.kind === 'call' && (event.input as {tty?: boolean} | undefined)?.tty === true;

  function seen(piece: FilePiece, found: ReturnType<typeof fragmentOf>): SeenStep[] {
    if (!found || (piece.unless && output.includes(piece.unless.trim()))) return [];
    const {isTrimmed, ...fragment} = found;
    const doubt = undecodable(fragment.text) ?? (isRetyped ? inCodePage(fragment.text) : undefined)
      ?? (isTerminal ? 'it was printed to a terminal, which changes line endings' : undefined);
    const guessed = isTrimmed ? 'blank space' : piece.addsNewline ? 'last newline' : undefined;
    const endings = isExact(event.agent) && !isRetyped ? 'kept' : 'dropped';
    return [{type: 'seen', content: {fragments: [fragment]}, from: 'lines printed by a command', endings, doubt, guessed}];
  }

  /** Files that were printed with nothing between them are told apart by their sizes, or by the text of the others. */
  const besideOthers = (index: number): Step => ({
    type: 'beside',
    paths: paths.filter(path => path !== undefined).filter(path => path !== paths[index]),
    steps(textOf, measuresOf) {
      const measured = splitByMeasures(printed, pieces, at => measuresOf(paths[at]!))[index];
      if (measured?.isClosed) return stepsOf(index, measured);
      const filled = pieces.map((piece, at): Piece => {
        const isPlain = piece.type === 'file' && paths[at] !== paths[index] && !piece.separator && !piece.tail && !piece.mostBytes && !piece.isLate;
        const text = isPlain ? textOf(paths[at]!) : undefined;
        return isPlain && text ? {type: 'text', text: linesOf(text).slice(piece.from - 1, piece.to).join('')} : piece;
      });
      const span = splitOutput(printed.text, printed.isTrimmed ? withTrimmedEnd(filled, printed) : filled, printed.isCut)[index];
      return stepsOf(index, span?.isClosed ? span : measured ?? span ?? spans()![index]);
    },
  });

  /** A count of the file's lines says where its last ones stand. */
  const placedByCount = (index: number, span: Span): Step => ({
    type: 'beside',
    paths: [],
    steps(_, measuresOf) {
      const piece = pieces[index] as FilePiece;
      const found = fragmentOf(piece, span, printed);
      const startLine = found?.last && !found.startLine && !piece.addsNewline ? (measuresOf(paths[index]!).lines ?? 0) - newlines(found.text) + 1 : 0;
      return seen(piece, found && startLine > 1 ? {...found, startLine} : found);
    },
  });

  function stepsOf(index: number, span: Span | undefined) {
    const piece = pieces[index] as FilePiece;
    const end = pieces.length === 1 && piece.separator && printed.afterCut ? withoutNumbers(printed.afterCut, piece.separator) : undefined;
    // The last line may be trimmed or cut, and whether the file ends there is not certain.
    const rest = end && {...end, text: end.text.slice(0, end.text.lastIndexOf('\n') + 1)};
    return [...seen(piece, span && fragmentOf(piece, span, printed)), ...seen(piece, rest)];
  }

  return {
    paths: paths.filter(path => path !== undefined),
    stepsOf(path: Path): Steps {
      const steps: Steps = {before: [], after: []};
      for (const [index, piece] of pieces.entries()) {
        if (piece.type !== 'file' || paths[index] !== path || !spans()) continue;
        const span = spans()![index];
        const hasOthers = paths.some(other => other !== undefined && other !== path);
        if (span?.isClosed && piece.tail && !piece.separator && !piece.isLate && lineCount(printed.text.slice(span.start, span.end)) === piece.tail) {
          steps.before.push(placedByCount(index, span));
        } else {
          steps[piece.isLate ? 'after' : 'before'].push(...!span?.isClosed && hasOthers ? [besideOthers(index)] : stepsOf(index, span));
        }
      }

      return steps;
    },
  };
}
