import {expect, test} from 'vitest';
import {scratch} from '../support/run.js';
import {logsWiped} from './evidence.js';
import {triage} from './support.js';

test('a session whose transcript is gone appears from what survives', async () => {
  const {files, temporaryFiles, sessionId} = logsWiped();
  const {page, sources, findings, gaps} = await triage(files, {env: {TMPDIR: scratch(temporaryFiles)}});
  expect(sources.map(({kind}) => kind)).toEqual(['claude-prompts', 'file-backup', 'task-output']);
  expect(findings).toEqual([]);
  expect(gaps).toMatchObject([{reason: 'session_without_transcript', detail: expect.stringContaining(sessionId)}]);
  expect(page).toContain('cannot be established');
  expect(page).toContain('Device or resource busy');
  expect(page).toContain('Clean up my home folder');
});
