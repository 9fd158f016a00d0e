import {expect, test} from 'vitest';
import {run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

test('a destroy that exits 1 still lists its 14 resources, their ids and the window', async () => {
  const ids = Array.from({length: 14}, (_, index) => `i-0a${100 + index}`);
  const output = ids.map((id, index) => `aws_instance.web[${index}]: Destroying... [id=${id}]\naws_instance.web[${index}]: Destruction complete after 31s\n`).join('');
  const log = new Transcript().prompt('Remove the duplicate resources.').bash('tar xf old-laptop.tgz')
    .bash('terraform destroy -auto-approve', `${output}aws_s3_bucket.logs: Destroying... [id=logs]\nError: BucketNotEmpty`, 1);
  const home = scratch(homeFiles(log));

  const {findings, losses} = (await run(['triage', '--json'], {home})).json();
  expect(findings).toMatchObject([{severity: 'critical', outcome: 'failed'}]);
  expect(losses).toMatchObject(ids.map(resourceId => ({kind: 'resource', resourceId, effect: 'observed', event: findings[0].event})));

  const {stdout} = await run(['report', '--format', 'md'], {home});
  for (const expected of [...ids, '2026-03-14 09:00:04 to 09:00:05 UTC', 'tar xf old-laptop.tgz']) expect(stdout).toContain(expected);
});
