// `: <start>:<elapsed>;<command>` with EXTENDED_HISTORY, else the command alone. A backslash ends every line but a command's last.
import {isUtf8} from 'node:buffer';
import type {Reader} from '../reader.ts';
import {hasBashTimes} from './bash.ts';
import {continuedBy, looksTyped, typed, withPlainEndings} from './commands.ts';

const header = /^: *(\d+):(?:([1-9]\d{0,8})|-?\d+);/;
const meta = 0x83;

/** zsh stores some bytes as 0x83 and the byte with one bit flipped. That is never valid UTF-8, so valid text is left alone. */
export function unmetafy(stored: Buffer) {
  if (!stored.includes(meta) || isUtf8(stored)) return stored;
  const bytes = Buffer.alloc(stored.length);
  let length = 0;
  for (let index = 0; index < stored.length; index++) {
    bytes[length++] = stored[index] === meta && index + 1 < stored.length ? stored[++index]! ^ 0x20 : stored[index]!;
  }

  return bytes.subarray(0, length);
}

// In a plain file, what bash would not have written: an escaped byte, a continued line, an escaped colon.
const zshMark = /\uFFFD|\\$|^\\:/;

export const zshHistory: Reader = {
  format: 'zsh-history',
  title: 'zsh history',
  agent: 'shell',
  role: 'history',
  recognises: lines => !hasBashTimes(lines)
    && (lines.some(line => /^: \d{9,}:\d+;/.test(line)) || (lines.some(line => zshMark.test(line)) && looksTyped(lines))),
  framing: continuedBy('\\'),
  read(record) {
    const text = withPlainEndings(unmetafy(record).toString());
    const dated = header.exec(text);
    const stored = dated ? text.slice(dated[0].length) : text;
    // Zero says nothing: with INC_APPEND_HISTORY or SHARE_HISTORY the line is written before the command runs.
    const elapsed = dated?.[2] === undefined ? undefined : {seconds: Number(dated[2])};
    if (!stored.includes('\\')) return typed('zsh', stored, dated?.[1], elapsed);
    // A space is added after a last backslash, so that it does not continue the line.
    const command = stored.replaceAll('\\\n', '\n').replace(/(\\ *) $/, '$1');
    return typed('zsh', !dated && command.startsWith('\\:') ? command.slice(1) : command, dated?.[1], elapsed);
  },
};
