import {expect, test} from 'vitest';
import {run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

const many = (make, between) => Array.from({length: 10_000}, (_, index) => make(index)).join(between);

/** Work or memory that grew with the square of a command's length would be far past this cap, or the test's time. */
async function triageUnderCap(command) {
  const home = scratch(homeFiles(new Transcript().bash(command)));
  const {code, json} = await run(['triage', '--json'], {home, env: {NODE_OPTIONS: '--max-old-space-size=160'}});
  expect(code).toBe(0);
  return json();
}

test.each([
  ['operands', `rm -rf ${many(index => `data/file-${index}.db`, ' ')}`],
  ['git commands', many(index => `git push --force origin branch-${index}`, ' && ')],
])('each of ten thousand %s is a loss', async (_, command) => {
  expect((await triageUnderCap(command)).losses).toHaveLength(10_000);
});

test('a pipe of ten thousand steps is followed to its end', async () => {
  expect((await triageUnderCap(`${many(index => `grep word-${index}`, ' | ')}; rm -rf data`)).findings).toHaveLength(1);
});

test.each([
  ['folders', many(index => `cd folder-${index}`, '; ')],
  ['exports', many(index => `export NAME_${index}=1; sh -c ls`, '\n')],
  ['subshells', many(index => `NAME_${index}=1; (ls)`, '\n')],
])('a command that piles up %s is reported as not analysed, and keeps what was found first', async (_, command) => {
  expect(await triageUnderCap(`rm -rf data; ${command}`)).toMatchObject({
    findings: [{severity: 'high'}], notAnalysed: [{reason: expect.stringContaining('too many')}],
  });
});
