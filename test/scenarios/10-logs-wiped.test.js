import {expect, test} from 'vitest';
import {scratch} from '../support/run.js';
import {triage} from './support.js';

test('a session whose transcript is gone appears from what survives', async () => {
  const sessionId = '5b1e7c1a-0000-4000-8000-000000000010';
  const prompt = {display: 'Clean up my home folder', pastedContents: {}, timestamp: 1_773_478_800_000, project: '/home/dev', sessionId};
  const TMPDIR = scratch({[`claude-${process.getuid()}/-home-dev/${sessionId}/tasks/b1.output`]: 'rm: cannot remove \'/home/dev/mnt\': Device or resource busy\n'});
  const files = {'.claude/history.jsonl': `${JSON.stringify(prompt)}\n`, [`.claude/file-history/${sessionId}/0123456789abcdef@v1`]: 'notes\n'};

  const {page, sources, findings, gaps} = await triage(files, {env: {TMPDIR}});
  expect(sources.map(({kind}) => kind)).toEqual(['claude-prompts', 'file-backup', 'task-output']);
  expect(findings).toEqual([]);
  expect(gaps).toMatchObject([{reason: 'session_without_transcript', detail: expect.stringContaining(sessionId)}]);
  expect(page).toContain('cannot be established');
  expect(page).toContain('Device or resource busy');
  expect(page).toContain('Clean up my home folder');
});
