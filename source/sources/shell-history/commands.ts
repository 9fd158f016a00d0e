// What the readers of shell history share: telling commands from other text, and grouping lines into records.
import type {Reading, Typed} from '../../model/fact.ts';
import {fromSeconds} from '../../util/json-values.ts';
import {lineFeed, startsWithByteOrderMark, type Reader, type Span} from '../reader.ts';

/** A history that went through a web page, a mail or a coloured terminal has no-break spaces and colour codes that nobody typed. */
function asTyped(text: string) {
  const plain = text.replace(/\u001B\[[\d;]*[mK]/g, '');
  // Elsewhere, one may be part of a file's name.
  return /^\s*[\w./-]+\u00A0|\u00A0-/.test(plain) ? plain.replaceAll('\u00A0', ' ') : plain;
}

export function typed(tool: string, command: string, start?: string, more?: Pick<Typed, 'seconds' | 'existingPaths' | 'dialect'>): Reading[] {
  const time = start === undefined ? undefined : fromSeconds(Number(start));
  if (command.trim() === '') return [{kind: 'bookkeeping', time}];
  const fact: Typed = {kind: 'shell', tool, command: asTyped(command), text: command, time};
  return [more ? Object.assign(fact, more) : fact];
}

const everydayPrograms = new Set(`
  alias ansible ansible-playbook apt apt-get awk aws az bash brew bun bundle cargo cat cd chmod chown claude clear code codex conda cp
  crontab curl dd df diff dig dnf docker docker-compose du echo emacs env exit find gcc gcloud gh git go grep gzip head helm history htop
  java journalctl jq kill kubectl l la less ll ln ls lsof make man mkdir mkfs more mount mv mysql nano node npm npx nvim nvm open pacman
  ping pip pip3 pkill pnpm podman printf ps psql pwd pytest python python3 redis-cli rg rm rmdir rsync ruby scp screen sed sh shred sort
  source sqlite3 ssh su sudo systemctl tail tar terraform tmux tofu top touch tree true uname unzip uv vi vim wc wget which whoami yarn
  yum zip zsh
`.trim().split(/\s+/));

const notHistory = /^\s*(?:#!|```)|[\0-\x08]/;
const pathOrAssignment = /^(?:\.{1,2}\/|~\/|\/(?:usr|bin|opt)\/)[\w./-]+(?: |$)|^(?:export )?[A-Z_]+=\S* [a-z.]|^export [A-Z_]+=/;
const sentenceOrCode = /[a-z]{2}[.?!:]$|[{,]$|^\S+ (?:[-+:]?=|the|an?|is|are|of|to|sure|me|it) /;

const startsAsCommand = (line: string) => everydayPrograms.has(line.split(' ', 1)[0]!) || pathOrAssignment.test(line);

/** Plain history has no signature: it is text in which at least half the lines start as commands do. */
export function looksTyped(lines: readonly string[]) {
  if (lines.some(line => notHistory.test(line))) return false;
  const starts = lines.filter((_, index) => !lines[index - 1]?.endsWith('\\')).map(line => line.trim()).filter(line => /^[^#]/.test(line));
  const commands = starts.filter(line => startsAsCommand(line) && !sentenceOrCode.test(line));
  return commands.length > 0 && commands.length * 2 >= starts.length;
}

const carriageReturn = 0x0D;

/**
 * The line that starts at `from`, without a byte-order mark, its ending, or the NUL that a crash leaves.
 * `next` starts the following one.
 */
function lineAt(bytes: Buffer, from: number, line: number) {
  const found = bytes.indexOf(lineFeed, from);
  let end = found < 0 ? bytes.length : found;
  const next = end + 1;
  let start = startsWithByteOrderMark(bytes, from) ? from + 3 : from;
  while (start < end && bytes[start] === 0) start++;
  while (end > start && (bytes[end - 1] === 0 || bytes[end - 1] === carriageReturn)) end--;
  return {start, end, line, next};
}

/** Every line of a block, blank ones too. */
function linesOf(bytes: Buffer) {
  const lines: Span[] = [];
  for (let from = 0; from < bytes.length;) {
    const line = lineAt(bytes, from, lines.length);
    lines.push(line);
    from = line.next;
  }

  return lines;
}

/** The lines that have their ending, last first, each with the offset `from` at which it starts. */
export function* linesBackwards(bytes: Buffer) {
  for (let next = bytes.lastIndexOf(lineFeed) + 1; next > 0;) {
    const from = next < 2 ? 0 : bytes.lastIndexOf(lineFeed, next - 2) + 1;
    const {start, end} = lineAt(bytes, from, 0);
    yield {from, start, end, next};
    next = from;
  }
}

function isBlank(bytes: Buffer, {start, end}: Span) {
  while (start < end && (bytes[start] === 0x20 || bytes[start] === 0x09)) start++;
  return start === end;
}

/** Groups lines into records. `lastLineOf` says on which line the record that starts on `first` ends. */
export function* records(bytes: Buffer, lastLineOf: (bytes: Buffer, lines: Span[], first: number) => number): Iterable<Span> {
  const lines = linesOf(bytes);
  for (let first = 0; first < lines.length; first++) {
    if (isBlank(bytes, lines[first]!)) continue;
    const last = lastLineOf(bytes, lines, first);
    yield {start: lines[first]!.start, end: lines[last]!.end, line: first};
    first = last;
  }
}

/** For a shell that ends every line but an entry's last with one character. */
export function continuedBy(character: string): Reader['framing'] {
  const code = character.codePointAt(0);
  const continues = (bytes: Buffer, {start, end}: Pick<Span, 'start' | 'end'>) => end > start && bytes[end - 1] === code;
  function lastLineOf(bytes: Buffer, lines: Span[], first: number) {
    let last = first;
    while (last + 1 < lines.length && continues(bytes, lines[last]!)) last++;
    return last;
  }

  function lastBoundary(bytes: Buffer) {
    for (const line of linesBackwards(bytes)) if (!continues(bytes, line)) return line.next;
    return 0;
  }

  return {lastBoundary, spans: bytes => records(bytes, lastLineOf)};
}

export const textAt = (bytes: Buffer, {start, end}: Pick<Span, 'start' | 'end'>) => bytes.toString('utf8', start, end);

/** A record of several lines, as it would read without carriage returns, or NUL at the start of a line. */
export const withPlainEndings = (text: string) => (/[\r\0]/.test(text) ? text.replace(/\r?\n\0*/g, '\n') : text);
