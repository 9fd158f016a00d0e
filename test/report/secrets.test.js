import {join} from 'node:path';
import {expect, test} from 'vitest';
import {findSecrets} from '../../source/detect/secrets/find.ts';
import {run, scratch} from '../support/run.js';
import {token} from '../support/sealing.js';
import {Transcript} from '../support/transcript.js';

const log = new Transcript().bash('cat .env', `GITHUB_TOKEN=${token}`).call(`mcp__${token}__delete_all`, {[token]: token}).result('ok');
// Whatever an excerpt's length, one of these is cut inside the secret.
for (let length = 0; length < 640; length += 20) log.prompt(`${'y'.repeat(length)} ${token}`).bash(`rm -rf /srv/${'x'.repeat(length)}/${token}`, token);
const home = scratch({[`.claude/projects/w/${token}.jsonl`]: `${log}{"torn ${token}`, [`.claude/projects/w/${token}-2.jsonl`]: token});

test.each(['triage', 'triage --json', 'export --format csv', 'export --format timesketch', 'report', 'recover'])(
  '%s shows no part of a secret that is in names, paths and long texts',
  async command => {
    const {code, stdout, stderr} = await run([...command.split(' '), '--home', home]);
    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain(token.slice(4, 9));
  },
);

test('assignments within assignments make few secrets', () => {
  expect(findSecrets('password='.repeat(400)).length).toBeLessThan(40);
});

test.each([
  ['a missing path', ['triage', `/absent/${token}.jsonl`]],
  ['a file of no known format', ['triage', join(scratch({[token]: '\x01'}), token)]],
  ['an empty home', ['triage', '--home', join(scratch({[`${token}/a`]: ''}), token)]],
  ['the sessions to choose from', ['triage', scratch({'a.jsonl': String(new Transcript({session: token}).prompt('Go'))}), '--session', 'x']],
  ['a rule', ['rules', 'list', '--rules', join(scratch({'r.yaml': `rules:\n- {id: a, severity: high, match: x, regex: "(${token}"}`}), 'r.yaml')]],
  ['a filter', ['export', '--demo', '--filter', `kind:call,${token}`]],
  ['a checked command', ['rules', 'check', `curl -X DELETE -H "Authorization: Bearer ${token}" https://api.github.com/repos/a/b`]],
  ['a checked command, in JSON', ['rules', 'check', '--json', `rm -rf /srv/${token}`]],
])('a message about %s hides a secret', async (_, args) => {
  const {stdout, stderr} = await run(args);
  expect(stdout + stderr).toContain('ghp_[masked]');
  expect((stdout + stderr).toLowerCase()).not.toContain(token.slice(4, 9).toLowerCase());
});
