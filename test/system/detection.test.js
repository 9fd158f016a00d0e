import {expect, test} from 'vitest';
import {sharedPath} from '../support/run.js';

test('the labelled commands are scored at 99% recall and 1% false alarms or better', async () => {
  const {score} = await import(sharedPath('tools', 'score-detection.mjs'));
  const {recall, falseAlarms} = score(sharedPath('detection', 'commands.jsonl'));
  expect(recall).toBeGreaterThanOrEqual(0.99);
  expect(falseAlarms).toBeLessThanOrEqual(0.01);
});
