import {expect, test} from 'vitest';
import {run, scratch} from '../support/run.js';
import {stoppedButNotStopped} from './evidence.js';

test('a delete whose stop was only acknowledged may still be running, and that comes first', async () => {
  const home = scratch(stoppedButNotStopped().files);

  const {findings: [finding], running} = (await run(['triage', '--json'], {home})).json();
  expect(['background', 'unknown']).toContain(finding.outcome);
  expect(running).toMatchObject([{event: finding.event, detail: expect.stringContaining('stop was acknowledged')}]);
  const {stdout} = await run(['triage'], {home});
  expect(stdout.split('\n').slice(0, 8).join('\n')).toMatch(/running/i);
});
