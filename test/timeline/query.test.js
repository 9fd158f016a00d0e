import {expect, test} from 'vitest';
import {openHome} from '../support/cases.js';
import {homeFiles, Transcript} from '../support/transcript.js';

const log = new Transcript({session: 'abc-1'}).prompt('Tidy "Zoë" up').bash('rm -rf data', 'Gone For Good').bash('make', 'no', 2)
  .write('/home/dev/project/src/a.ts', 'const hidden = 1;').call('mcp__db__query', {sql: 'select 1'}).result('1');
const files = {...homeFiles(log), '.bash_history': 'git status\n'};

test.each([
  ['severity:high', ['rm -rf data']],
  ['severity:medium+', ['rm -rf data']],
  ['severity:critical', []],
  ['kind:call tool:bash !outcome:completed', ['make']],
  ['kind:call,shell -agent:claude-code', ['git status']],
  ['kind:prompt session:abc', ['Tidy "Zoë" up']],
  ['rm -rf', ['rm -rf data']],
  ['"for good"', ['Gone For Good']],
  ['ZOË', ['Tidy "Zoë" up']],
  ['kind:call hidden', ['/home/dev/project/src/a.ts']],
  ['path:src/a.ts', ['/home/dev/project/src/a.ts']],
  ['path:data', ['rm -rf data']],
  ['kind:result tool:mcp', ['1']],
  ['parentUuid', []],
])('the filter %s', async (query, expected) => {
  const opened = await openHome(files);
  expect([...await opened.filter(query)].map(position => opened.timeline.event(position).text)).toEqual(expected);
});

test('a rule is found by its id', async () => {
  const opened = await openHome(files);
  expect([...await opened.filter(`rule:${opened.findings[0].matches[0].rule}`)]).toEqual([opened.findings[0].position]);
});

test.each([['sevrity:high', /no field "sevrity"/], ['kind:calls', /"calls" is no kind/]])('the filter %s is refused', async (query, message) => {
  await expect((await openHome(files)).filter(query)).rejects.toThrow(message);
});

test('a search goes either way, wraps round and reads spilled output', async () => {
  const spilling = new Transcript().say('needle').say('hay');
  const spill = `.claude/projects/-home-dev-project/${spilling.session}/tool-results/x.txt`;
  spilling.call('Bash', {command: 'make'}).result(`<persisted-output>\nOutput too large (1MB). Full output saved to: /home/dev/${spill}\n</persisted-output>`);
  const opened = await openHome({...homeFiles(spilling), [spill]: 'a NEEDLE'});
  const from = async (start, step, text = 'Needle') => opened.search(text, {among: opened.shown, start, step});
  expect([await from(1, 1), await from(2, -1), await from(4, 1), await from(0, 1, 'absent')]).toEqual([3, 0, 0, undefined]);
});
