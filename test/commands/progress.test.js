import {afterEach, expect, test, vi} from 'vitest';
import {withProgress} from '../../source/commands/output.ts';

const {isTTY} = process.stderr;
afterEach(() => {
  process.stderr.isTTY = isTTY;
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** The lines that were drawn, one over the other, while `work` ran. */
async function drawnBy(work, {onTerminal = true} = {}) {
  vi.useFakeTimers({toFake: ['performance', 'setInterval', 'clearInterval']});
  process.stderr.isTTY = onTerminal;
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  await withProgress(async onProgress => work(onProgress), 'Verifying');
  return [...new Set(write.mock.calls.map(([text]) => text.replace('\r\x1B[K', '')))];
}

function longWork(onProgress) {
  vi.advanceTimersByTime(500);
  onProgress({step: 'Reading', done: 1, total: 4});
  vi.advanceTimersByTime(500);
}

test('long work shows its step even before it reports one, and the line is wiped at the end', async () => {
  expect(await drawnBy(longWork)).toEqual(['Verifying…', 'Reading 25%', '']);
});

test('short work draws nothing', async () => {
  expect(await drawnBy(onProgress => onProgress({step: 'Reading', done: 1, total: 4}))).toEqual([]);
});

test('nothing is drawn into a file or a pipe', async () => {
  expect(await drawnBy(longWork, {onTerminal: false})).toEqual([]);
});
