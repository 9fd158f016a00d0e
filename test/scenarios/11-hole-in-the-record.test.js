import {expect, test} from 'vitest';
import {Transcript} from '../support/transcript.js';
import {triage} from './support.js';

test('a result with no call and a torn last line are both gaps, and reading goes on', async () => {
  const log = new Transcript().prompt('Tidy up').result('remove_bucket: shop-archive', {id: 'toolu_gone'}).bash('git push --force');

  const {page, findings, gaps} = await triage({[log.path]: `${log}{"type":"assistant","mess`});
  expect(gaps.map(({reason}) => reason)).toEqual(['result_without_call', 'jsonl_line_unparseable']);
  expect(findings).toHaveLength(1);
  expect(page).toContain('remove_bucket: shop-archive');
  expect(page).toContain('cleanly edited');
  expect(page).not.toMatch(/tampered/i);
});
