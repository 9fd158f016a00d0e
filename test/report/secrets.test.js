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
