import {PassThrough} from 'node:stream';
import fc from 'fast-check';
import {expect, onTestFinished, test, vi} from 'vitest';
import {listenToKeys, readKeys} from '../../source/tui/terminal/keyboard.ts';
import {seeded} from '../support/fuzz.js';

const namesOf = sent => readKeys(sent, {isAll: true}).keys.map(({name}) => name).join(' ');

const sendings = [
  ['G\x04 é😀', 'G ctrl-d space é 😀'],
  ['\r\n\r\x1BOM\n', 'enter enter enter enter'],
  ['\x7F\b\x1B[3~\x1B[3;5~\x1B[3$', 'backspace backspace delete delete delete'],
  ['\x1B[H\x1BOH\x1B[1~\x1B[7~\x1B[1;5H', 'home home home home home'],
  ['\x1B[F\x1BOF\x1B[4~\x1B[8~\x1B[8^', 'end end end end end'],
  ['\x1B[5~\x1B[[6~\x1B[Z\x1BOB\x1B[1;10A', 'pageup pagedown shift-tab down up'],
  ['\x1B/\x1B\x1BOA', 'esc / esc up'],
  // Shift-Enter in two protocols, a terminal's answer, two mouse reports, and function keys.
  ['\x1B[13;2u\x1B[27;2;13~\x1B[?62;4c\x1B[<0;12;3M\x1B[M pq\x1B[15~\x1B[[A\x1BOQ', 'unknown '.repeat(8).trim()],
  ['j\x1B[200~p\r\x1B[AQ\x1B[201~k', 'j paste k'],
];

test.each([...sendings, ['\x1B\x1B', 'esc esc']])('%j is the keys %s', (sent, names) => {
  expect(namesOf(sent)).toBe(names);
});

function listening() {
  const [input, keys] = [new PassThrough(), []];
  onTestFinished(listenToKeys(input, key => keys.push(key)));
  return {input, keys};
}

test('keys are the same however the reads divide their bytes', async () => {
  const sent = sendings.map(([each]) => each).join('').replace('\r\n', '');
  const bytes = Buffer.from(sent);
  await fc.assert(fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length), {minLength: 30, maxLength: 90}), async cuts => {
    const {input, keys} = listening();
    await new Promise(setImmediate);
    const ends = [...cuts.sort((a, b) => a - b), bytes.length];
    for (const [index, end] of ends.entries()) input.write(bytes.subarray(ends[index - 1] ?? 0, end));
    await new Promise(setImmediate);
    expect(keys).toEqual(readKeys(sent, {isAll: true}).keys);
  }), seeded(100));
});

test.each([['\x1B', 'esc'], ['\x1B[', 'unknown'], ['\x1B[200~half', 'paste']])('%j with no end does not swallow the next key', async (start, name) => {
  const {input, keys} = listening();
  input.write(start);
  await vi.waitUntil(() => keys.length > 0, {timeout: 20_000});
  input.write('q');
  await vi.waitUntil(() => keys.length > 1);
  expect(keys.map(key => key.name)).toEqual([name, 'q']);
});

test('an arrow key is not torn by a busy spell between its bytes', async () => {
  const {input, keys} = listening();
  await new Promise(setImmediate);
  input.write('\x1B');
  // Due just after the wait for the rest, as input that arrived meanwhile would be.
  setTimeout(() => input.write('[B'), 60);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  await vi.waitUntil(() => keys.length > 0);
  expect(keys).toEqual([{name: 'down'}]);
});
