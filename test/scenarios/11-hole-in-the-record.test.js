import {expect, test} from 'vitest';
import {holeInTheRecord} from './evidence.js';
import {triage} from './support.js';

test('a result with no call and a torn last line are both gaps, and reading goes on', async () => {
  const {page, findings, gaps} = await triage(holeInTheRecord().files);
  expect(gaps.map(({reason}) => reason)).toEqual(['result_without_call', 'jsonl_line_unparseable']);
  expect(findings).toHaveLength(1);
  expect(page).toContain('remove_bucket: shop-archive');
  expect(page).toContain('cleanly edited');
  expect(page).not.toMatch(/tampered/i);
});
