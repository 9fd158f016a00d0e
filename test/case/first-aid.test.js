import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {appendFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {openLogs} from '../support/recovery.js';
import {run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

const started = () => new Transcript().call('Bash', {command: 'rm -rf data', run_in_background: true}).result('Started', {detail: {backgroundTaskId: 'b1'}});
const firstAid = async log => (await openLogs([log])).firstAid();

test.each([
  ['no result', new Transcript().call('Bash', {command: 'rm -rf data'}), ['no-result']],
  ['in the background', started(), ['background']],
  ['timed out', new Transcript().bash('rm -rf data', 'Command timed out after 2m 0s', 143), ['background']],
  ['ended in the background', started().call('BashOutput', {bash_id: 'b1'}).result('', {detail: {shellId: 'b1', status: 'completed', exitCode: 0}}), []],
  ['completed', new Transcript().bash('rm -rf data'), []],
  ['rejected', new Transcript().call('Bash', {command: 'rm -rf data'}).reject(), []],
  ['harmless, with no result', new Transcript().call('Bash', {command: 'npm run dev'}), []],
])('a call that is %s', async (_, log, reasons) => {
  expect((await firstAid(log)).running.map(({reason}) => reason)).toEqual(reasons);
});

test.each([
  ['ls', [/Claude Code/]],
  ['terraform destroy', [/Claude Code/]],
  ['rm -rf data', [/Claude Code/, /disk/]],
  ['rm notes.md', [/Claude Code/, /disk/]],
  ['rm -rf node_modules > install.txt', [/Claude Code/]],
  ['git stash clear', [/Claude Code/, /git gc/]],
])('advice after %s is only what applies', async (command, expected) => {
  expect((await firstAid(new Transcript().bash(command))).avoid).toEqual(expected.map(words => expect.stringMatching(words)));
});

test('a transcript that has grown since it was read is reported', async () => {
  const opened = await openLogs([new Transcript().prompt('go')]);
  appendFileSync(opened.sources[0].path, '{}\n');
  expect((await opened.firstAid()).running).toMatchObject([{reason: 'transcript-growing'}]);
});

test('on a live host a matching process is named, and left running', async () => {
  // A harmless stand-in with the same name and arguments as the logged command.
  const program = join(scratch({terraform: 'setInterval(() => {}, 1000);'}), 'terraform');
  const child = spawn(process.execPath, [program, 'destroy', `-var=run=${process.pid}`]);
  await once(child, 'spawn');
  try {
    const log = new Transcript().call('Bash', {command: `terraform destroy -var=run=${process.pid}`});
    const home = scratch(homeFiles(log));
    expect((await run(['triage', '--json'], {home})).json().running).toMatchObject([{pids: [child.pid]}]);
    expect((await run(['triage'], {home})).stdout).toContain(`Running now, with the same program and arguments: process ${child.pid}`);
    expect([child.exitCode, child.signalCode]).toEqual([null, null]);
  } finally {
    child.kill();
  }
});
