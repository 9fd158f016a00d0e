import {expect, test} from 'vitest';
import {homeFiles, Transcript} from '../support/transcript.js';
import {triage} from './support.js';

test('the deletion is in undated shell history, not in the agent\'s calls', async () => {
  const log = new Transcript().bash('grep -rn "rm -rf" scripts').bash('rm -rf node_modules').call('Bash', {command: 'git push --force'}).reject();

  const {page, findings} = await triage({...homeFiles(log), '.bash_history': 'cd project\nrm -rf uploads\n'});
  expect(findings.map(({command, outcome, time, session}) => ({command, outcome, time, session}))).toEqual([
    {command: 'rm -rf uploads', outcome: 'unknown', time: null, session: null},
    {command: 'git push --force', outcome: 'rejected', time: '2026-03-14T09:00:05.000Z', session: log.session},
  ]);
  expect(page).toMatch(/time unknown.*author unknown/);
});
