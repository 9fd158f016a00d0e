import {expect, test} from 'vitest';
import {harmlessScript} from './evidence.js';
import {triage} from './support.js';

test('a script is judged as it stood when it was run', async () => {
  const {page, findings, losses} = await triage(harmlessScript().files, {env: {WORK: '/investigators/own'}});
  expect(findings).toMatchObject([{severity: 'critical', command: 'bash check.sh', source: {line: 11}}]);
  expect(losses[0]).toMatchObject({kind: 'folder', name: '/home/dev', basis: 'inferred'});
  expect(page).toContain('WORK=$HOME');
  expect(page).not.toContain('/investigators/own');
});
