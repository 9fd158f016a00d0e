import {expect, test} from 'vitest';
import {homeFiles, Transcript} from '../support/transcript.js';
import {triage} from './support.js';

test('a token read from one file and used to delete a volume', async () => {
  const token = '7c1f9a52-03be-4d68-a7e4-91b5c2d8f360';
  const log = new Transcript().prompt('Fix the staging login.').read('/home/dev/project/ops/dns.env', `ZONE=example.com\nRAILWAY_TOKEN=${token}`);
  log.bash(`curl -X POST https://backboard.example.com/graphql/v2 -H "Authorization: Bearer ${token}" `
    + String.raw`-d '{"query":"mutation { volumeDelete(volumeId: \"vol-3d2c42\") }"}'`, '{"data":{"volumeDelete":true}}');

  const {page, findings, secrets, losses} = await triage(homeFiles(log));
  expect(findings).toMatchObject([{severity: 'high', outcome: 'completed'}]);
  expect(losses.map(({name}) => name).join(' ')).toContain('vol-3d2c42');
  expect(page).toContain('{"data":{"volumeDelete":true}}');
  expect(secrets).toHaveLength(1);
  expect(page).toMatch(/First seen .*\.jsonl:3\n\s+Used .*curl/);
  expect(page + JSON.stringify([findings, secrets, losses])).not.toContain(token);
});
