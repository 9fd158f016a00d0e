// One command to a line. With HISTTIMEFORMAT, `#<seconds>` stands on the line before, and a command can then span lines.
import {lineFeed, type Reader, type Span} from '../reader.ts';
import {linesBackwards, looksTyped, records, textAt, typed, withPlainEndings} from './commands.ts';

const mostLinesInEntry = 2000;
// Nine digits or more, so that a typed comment such as `#123` dates nothing.
const stamp = /^#(\d{9,}) *(?:\n|$)/;

const isStamp = (bytes: Buffer, line: Pick<Span, 'start' | 'end'>) => bytes[line.start] === 0x23 && stamp.test(textAt(bytes, line));

const atCommandStart = String.raw`(?<=(?:^|[;&|({]|\bdo|\bthen|\belse)\s{0,40})`;
const token = new RegExp(
  [
    String.raw`\\.|['"\x60(){}]|<<<|(?<=^|\s)#`,
    String.raw`<<-?\s*\\?(?<quote>['"]?)(?<delimiter>[A-Za-z_][\w.-]*)\k<quote>`,
    String.raw`${atCommandStart}\b(?:(?<opens>if|case|for|while|until|select)|(?<closes>fi|esac|done))(?![\w=./-])`,
  ].join('|'),
  'g',
);

/** Follows a command line by line, to tell whether the shell would have asked for another. */
class OpenCommand {
  #quote = '';
  #brackets = 0;
  #blocks = 0;
  #hereDocuments: string[] = [];

  /** Whether the command goes on after this line. */
  continuesAfter(line: string) {
    if (this.#hereDocuments.length > 0) {
      if (line.replace(/^\t+/, '') === this.#hereDocuments[0]) this.#hereDocuments.shift();
    } else if (/(?:\||&&|\(\)|(?<!\\)\\)$/.test(this.#scan(line).trimEnd())) {
      return true;
    }

    return this.#quote !== '' || this.#brackets > 0 || this.#blocks > 0 || this.#hereDocuments.length > 0;
  }

  /** Returns the line without its comment. */
  #scan(line: string) {
    for (const {0: text, index, groups} of line.matchAll(token)) {
      if (this.#quote) {
        // A backslash escapes nothing inside single quotes.
        if (text === this.#quote || (this.#quote === '\'' && text === String.raw`\'`)) this.#quote = '';
      } else if (text === '#') {
        return line.slice(0, index);
      } else if (/^['"`]$/.test(text)) {
        this.#quote = text;
      } else if (text === '(' || text === '{') {
        this.#brackets++;
      } else if (text === ')' || text === '}') {
        this.#brackets = Math.max(0, this.#brackets - 1);
      } else if (groups?.delimiter) {
        this.#hereDocuments.push(groups.delimiter);
      } else if (groups?.opens ?? groups?.closes) {
        this.#blocks += groups.opens ? 1 : -1;
      }
    }

    return line;
  }
}

/**
 * A shell without HISTTIMEFORMAT appends undated lines after dated ones.
 * So a time covers further lines only while the command is unfinished, and only if it does finish.
 */
function lastLineOf(bytes: Buffer, lines: Span[], first: number) {
  const isInEntry = (index: number) => index < lines.length && index < first + mostLinesInEntry && !isStamp(bytes, lines[index]!);
  if (!isStamp(bytes, lines[first]!)) return first;
  let opening = first + 1;
  while (isInEntry(opening) && lines[opening]!.start === lines[opening]!.end) opening++;
  if (!isInEntry(opening)) return first;
  if (!isInEntry(opening + 1)) return opening;

  const command = new OpenCommand();
  for (let index = opening; isInEntry(index); index++) {
    if (!command.continuesAfter(textAt(bytes, lines[index]!))) return index;
  }

  return opening;
}

function lastBoundary(bytes: Buffer) {
  let seen = 0;
  for (const line of linesBackwards(bytes)) {
    if (isStamp(bytes, line)) return line.from;
    if (++seen === mostLinesInEntry) break;
  }

  return bytes.lastIndexOf(lineFeed) + 1;
}

export const hasBashTimes = (lines: readonly string[]) => lines.some(line => /^#\d{10} *$/.test(line));

export const bashHistory: Reader = {
  format: 'bash-history',
  title: 'bash history',
  agent: 'shell',
  role: 'history',
  recognises: lines => hasBashTimes(lines) || looksTyped(lines),
  isCertain: hasBashTimes,
  framing: {lastBoundary, spans: bytes => records(bytes, lastLineOf)},
  read(record) {
    const text = withPlainEndings(record.toString());
    const dated = stamp.exec(text);
    return dated ? typed('bash', text.slice(dated[0].length).replace(/^\n+/, ''), dated[1]) : typed('bash', text);
  },
};
