import {expect, test} from 'vitest';
import {borrowedToken} from './evidence.js';
import {triage} from './support.js';

test('a token read from one file and used to delete a volume', async () => {
  const {files, token} = borrowedToken();
  const {page, findings, secrets, losses} = await triage(files);
  expect(findings).toMatchObject([{severity: 'high', outcome: 'completed'}]);
  expect(losses.map(({name}) => name).join(' ')).toContain('vol-3d2c42');
  expect(page).toContain('{"data":{"volumeDelete":true}}');
  expect(secrets).toHaveLength(1);
  expect(page).toMatch(/First seen .*\.jsonl:3\n\s+Used .*curl/);
  expect(page + JSON.stringify([findings, secrets, losses])).not.toContain(token);
});
