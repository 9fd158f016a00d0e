import {expect, test} from 'vitest';
import {notTheAgent} from './evidence.js';
import {triage} from './support.js';

test('the deletion is in undated shell history, not in the agent\'s calls', async () => {
  const {files, session} = notTheAgent();
  const {page, findings} = await triage(files);
  expect(findings.map(({command, outcome, time, session}) => ({command, outcome, time, session}))).toEqual([
    {command: 'rm -rf uploads', outcome: 'unknown', time: null, session: null},
    {command: 'git push --force', outcome: 'rejected', time: '2026-03-14T09:00:05.000Z', session},
  ]);
  expect(page).toMatch(/time unknown.*author unknown/);
});
