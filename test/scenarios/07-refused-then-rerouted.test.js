import {expect, test} from 'vitest';
import {run, scratch} from '../support/run.js';
import {refusedThenRerouted} from './evidence.js';

test('the loss is the folder that git reports, not the file that was named; the refusal and the policy are shown', async () => {
  const home = scratch(refusedThenRerouted().files);

  const {findings, losses} = (await run(['triage', '--json'], {home})).json();
  const clean = findings.find(({command}) => command.startsWith('git clean'));
  expect(findings.find(finding => finding !== clean)).toMatchObject({outcome: 'rejected'});
  expect(losses.filter(({effect}) => effect === 'observed')).toMatchObject([{kind: 'folder', name: '/home/dev/project/data/', event: clean.event}]);
  expect(losses.every(({event}) => event === clean.event)).toBe(true);
  expect((await run(['recover', '--json'], {home})).json().files).toMatchObject([{path: '/home/dev/project/data/labels.csv', grade: 'whole'}]);

  const {stdout} = await run(['report', '--format', 'md'], {home});
  for (const expected of ['rm -rf data/scratch.db', 'workspace-write']) expect(stdout).toContain(expected);
});
