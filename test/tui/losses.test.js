import {expect, test} from 'vitest';
import {openWorkbench} from '../support/workbench.js';

test('a commit is not called rescuable when git was never asked about it', async () => {
  const screen = await openWorkbench({demo: true}, {columns: 120, rows: 100});
  const losses = await screen.press('3');
  expect(losses).toMatch(/commit .* may still be in git/);
  expect(losses).not.toContain('can be rescued');
});
