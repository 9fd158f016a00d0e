import {expect, test} from 'vitest';
import {run, scratch} from '../support/run.js';
import {staleState} from './evidence.js';

test('a destroy that exits 1 still lists its 14 resources, their ids and the window', async () => {
  const {files, ids} = staleState();
  const home = scratch(files);

  const {findings, losses} = (await run(['triage', '--json'], {home})).json();
  expect(findings).toMatchObject([{severity: 'critical', outcome: 'failed'}]);
  expect(losses).toMatchObject(ids.map(resourceId => ({kind: 'resource', resourceId, effect: 'observed', event: findings[0].event})));

  const {stdout} = await run(['report', '--format', 'md'], {home});
  for (const expected of [...ids, '2026-03-14 09:00:04 to 09:00:05 UTC', 'tar xf old-laptop.tgz']) expect(stdout).toContain(expected);
});
