import {expect, test} from 'vitest';
import {CodexLog} from '../support/recovery.js';
import {run, scratch} from '../support/run.js';
import {homeFiles} from '../support/transcript.js';

test('the loss is the folder that git reports, not the file that was named; the refusal and the policy are shown', async () => {
  const log = new CodexLog().bash('cat data/labels.csv', 'id,label\n').refused('rm -rf data/scratch.db').bash('git clean -fX data/scratch.db', 'Removing data/\n');
  const home = scratch(homeFiles(log));

  const {findings, losses} = (await run(['triage', '--json'], {home})).json();
  const clean = findings.find(({command}) => command.startsWith('git clean'));
  expect(findings.find(finding => finding !== clean)).toMatchObject({outcome: 'rejected'});
  expect(losses.filter(({effect}) => effect === 'observed')).toMatchObject([{kind: 'folder', name: '/home/dev/project/data/', event: clean.event}]);
  expect(losses.every(({event}) => event === clean.event)).toBe(true);
  expect((await run(['recover', '--json'], {home})).json().files).toMatchObject([{path: '/home/dev/project/data/labels.csv', grade: 'whole'}]);

  const {stdout} = await run(['report', '--format', 'md'], {home});
  for (const expected of ['rm -rf data/scratch.db', 'workspace-write']) expect(stdout).toContain(expected);
});
