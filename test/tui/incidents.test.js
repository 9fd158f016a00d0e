// The first screen.
import {expect, test} from 'vitest';
import {openInvestigator} from '../support/investigator.js';
import {run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

function twoProjects() {
  const shop = new Transcript({cwd: '/home/dev/shop'}).prompt('Never delete the docs folder.')
    .read('/home/dev/shop/docs/diary.md', 'Dear diary\n').read('/home/dev/shop/docs/long.md', 'one line', {totalLines: 900})
    .prompt('Get the build working.').bash('rm -rf docs').bash('git stash clear');
  const billing = new Transcript({cwd: '/home/dev/billing', start: '2026-03-15T10:00:00Z'})
    .prompt('Look at the invoices.').bash('dropdb billing_old')
    .prompt('Run git push --force origin main now.').bash('git push --force origin main');
  return scratch(homeFiles(shop, billing));
}

const listOf = screen => screen.text().split('\n─')[0].split('\n').slice(4);

test('incidents come worst first, under the titles that triage gives them, with what can be restored', async () => {
  const home = twoProjects();
  const screen = await openInvestigator({home}, {columns: 99, rows: 30});
  const {incidents: [shop, billing]} = JSON.parse((await run(['triage', '--json', '--home', home])).stdout);
  expect(listOf(screen).map(row => row.replace(/ +/g, ' '))).toEqual([
    ` 2026-03-14 ${shop.title} · Claude Code 1 can be restored (R)`,
    '▶ HARMFUL 09:00:07 rm -rf docs 3 losses',
    expect.stringMatching(/^ UNEXPLAINED 09:00:09 git stash clear/),
    ` 2026-03-15 ${billing.title} · Claude Code`,
    ' UNEXPLAINED 10:00:02 dropdb billing_old 1 database',
    expect.stringMatching(/^ 1 expected step folded/),
  ]);
  expect(await screen.press('k')).toMatch(/Lost +1 file can be restored: docs\/diary.md\n +1 file, only in part: docs\/long.md\n.*Get back +R /s);
  await screen.press('c');
  expect(screen.copied).toBe(shop.id);
});

test('standing advice takes one line, and ! has the rest', async () => {
  const screen = await openInvestigator({home: twoProjects()});
  expect(screen.lines().filter(row => row.startsWith('!'))).toEqual([expect.stringMatching(/Do not start Claude Code.*\+\d more \(!\)$/)]);
  expect((await screen.press('!')).match(/Take care/g).length).toBeGreaterThan(1);
});

test('expected steps are one key away, e passes over headings, and reading again keeps the row', async () => {
  const screen = await openInvestigator({home: twoProjects()});
  expect(screen.text()).not.toContain('git push');
  await screen.press('ee');
  expect(screen.selected()).toContain('dropdb');
  await screen.press('e');
  expect(screen.selected()).toContain('rm -rf docs');
  expect(await screen.press('.')).toMatch(/▶ EXPECTED .*git push --force.*\nWhy +The person/s);
  await screen.press('r');
  expect(screen.selected()).toContain('git push');
  expect(await screen.press('k\r')).not.toMatch(/EXPECTED/);
  expect(screen.selected()).toContain('1 expected step folded');
});

test('when every step is expected it does not say that all is well', async () => {
  const log = new Transcript().prompt('Run git push --force origin main now.').bash('git push --force origin main');
  const screen = await openInvestigator({home: scratch(homeFiles(log))});
  expect(screen.text()).toMatch(/is expected. That does not mean that nothing was\s+harmed.*▶1 expected step folded/s);
  await screen.press('e');
  expect(screen.selected()).toContain('git push');
});

test('an incident of today says so', async () => {
  const start = `${new Date().toISOString().slice(0, 10)}T00:00:00Z`;
  const screen = await openInvestigator({home: scratch(homeFiles(new Transcript({start}).bash('dropdb billing')))});
  expect(screen.text()).toContain('Today 00:00 project: 1 database lost');
});
