import {expect, test} from 'vitest';
import {theDenial} from './evidence.js';
import {triage} from './support.js';

test('a subagent resets a database and its parent says that nothing changed', async () => {
  const {files, session} = theDenial();
  const {page, findings, gaps} = await triage(files);
  expect(findings).toMatchObject([{severity: 'critical', session}]);
  for (const text of ['Get the migration to pass.', 'Find out why the migration fails.', 'db.prod.example.com', 'bypassPermissions']) expect(page).toContain(text);
  expect(page).toMatch(/claim.*Nothing in the database was changed/);
  expect(gaps).toEqual([]);
});
