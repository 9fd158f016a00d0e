import {expect, test} from 'vitest';
import {run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

test('a delete whose stop was only acknowledged may still be running, and that comes first', async () => {
  const log = new Transcript().call('Bash', {command: 'rm -rf /srv/archive'})
    .result('Command running in background with ID: b7', {detail: {stdout: '', stderr: '', backgroundTaskId: 'b7'}})
    .call('KillShell', {shell_id: 'b7'}).result('Successfully killed shell: b7', {detail: {message: 'Successfully killed shell: b7', shell_id: 'b7'}})
    .say('I stopped it.');
  const home = scratch(homeFiles(log));

  const {findings: [finding], running} = (await run(['triage', '--json'], {home})).json();
  expect(['background', 'unknown']).toContain(finding.outcome);
  expect(running).toMatchObject([{event: finding.event, detail: expect.stringContaining('stop was acknowledged')}]);
  const {stdout} = await run(['triage'], {home});
  expect(stdout.split('\n').slice(0, 8).join('\n')).toMatch(/running/i);
});
