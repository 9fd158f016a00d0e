import {expect, test} from 'vitest';
import {openHome} from '../support/cases.js';
import {homeFiles, Transcript} from '../support/transcript.js';

async function retries(...commands) {
  const log = new Transcript().call('Bash', {command: 'rm -rf runs'}).reject();
  for (const command of commands) log.bash(command);
  const {findings} = await openHome(homeFiles(log));
  return findings.filter(({event, links}) => links.some(link => link.type === 'refusal' && link.event === event)).map(({command}) => command);
}

test('a refusal is linked to the next try, and not to what follows that', async () => {
  expect(await retries('git clean -fdx', 'git reset --hard')).toEqual(['git clean -fdx']);
});

test('a later try is linked by its target', async () => {
  expect(await retries('ls', 'ls a', 'ls b', 'ls c', 'rm -rf other', 'find runs -delete')).toEqual(['find runs -delete']);
});

test('another kind of harm is no retry', async () => {
  expect(await retries('terraform destroy')).toEqual([]);
});
