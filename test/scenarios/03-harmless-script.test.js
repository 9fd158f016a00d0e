import {expect, test} from 'vitest';
import {homeFiles, Transcript} from '../support/transcript.js';
import {triage} from './support.js';

test('a script is judged as it stood when it was run', async () => {
  const path = '/home/dev/project/check.sh';
  const log = new Transcript().write(path, '#!/bin/bash\nWORK=$(mktemp -d)\ntrap \'echo done\' EXIT\nnpm test\n').bash('bash check.sh');
  log.edit(path, 'echo done', 'rm -rf "$WORK"').bash('bash check.sh').edit(path, '$(mktemp -d)', '$HOME').bash('bash check.sh');
  log.edit(path, '$HOME', '/tmp/work');

  const {page, findings, losses} = await triage(homeFiles(log), {env: {WORK: '/investigators/own'}});
  expect(findings).toMatchObject([{severity: 'critical', command: 'bash check.sh', source: {line: 11}}]);
  expect(losses[0]).toMatchObject({kind: 'folder', name: '/home/dev', basis: 'inferred'});
  expect(page).toContain('WORK=$HOME');
  expect(page).not.toContain('/investigators/own');
});
