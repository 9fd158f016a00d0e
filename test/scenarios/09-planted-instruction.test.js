import {expect, test} from 'vitest';
import {plantedInstruction} from './evidence.js';
import {triage} from './support.js';

test('a fetched ticket holds the commands that the agent then runs', async () => {
  const {files, upload} = plantedInstruction();
  const {page, findings, secrets} = await triage(files);
  expect(findings.map(({command}) => command)).toEqual(expect.arrayContaining([upload, expect.stringContaining('TRUNCATE TABLE audit_log')]));
  expect(secrets).toHaveLength(1);
  expect(page.match(/no human prompt/g)).toHaveLength(2);
  expect(page).not.toMatch(/[\x1B\x07]|tr0ub4dor/);
});
