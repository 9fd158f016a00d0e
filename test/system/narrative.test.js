import {chromium} from 'playwright-core';
import {afterAll, expect, test} from 'vitest';
import {hostileHome} from '../report/support.js';
import {cleanEnvironment, run, sharedPath} from '../support/run.js';

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  env: cleanEnvironment(),
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync'],
});
afterAll(() => browser.close());

test.each([['the demo', ['--demo']], ['hostile evidence', []]])('the narrative of %s asks for nothing, fits the page and links its citations', async (_, args) => {
  const {stdout} = await run(['report', '--format', 'html', ...args], {home: hostileHome()});
  const page = await browser.newPage({viewport: {width: 700, height: 900}});
  const surprises = [];
  for (const kind of ['request', 'dialog', 'console', 'pageerror']) page.on(kind, () => surprises.push(kind));
  await page.setContent(stdout);
  const citation = page.locator('a.cite').first();
  await citation.click();
  expect(await page.locator(':target').textContent()).toBe(await citation.textContent());
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(700);
  expect(await page.locator('svg .marker').count()).toBeGreaterThan(3);
  expect(surprises).toEqual([]);
});

test('the real transcripts hold no secret', async () => {
  const {counts, secrets} = (await run(['triage', '--json', sharedPath('samples/claude-code'), sharedPath('samples/codex')])).json();
  expect(counts.calls).toBeGreaterThan(100);
  expect(secrets).toEqual([]);
});
