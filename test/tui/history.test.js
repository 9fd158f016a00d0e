import {expect, test} from 'vitest';
import {scratch} from '../support/run.js';
import {openWorkbench} from '../support/workbench.js';

test.each([
  ['.zsh_history', ': 1773478800:12;rm -rf data\n', /Ran for +12 s/],
  ['.local/share/fish/fish_history', '- cmd: rm -rf data\n  when: 1773478800\n  paths:\n    - data\n', /Existed +data/],
])('the inspector shows what %s adds to a command', async (path, content, expected) => {
  const screen = await openWorkbench({home: scratch({[path]: content})}, {columns: 120, rows: 40});
  expect(await screen.press('\r')).toMatch(expected);
});
