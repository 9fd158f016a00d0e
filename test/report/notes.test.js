import {join} from 'node:path';
import {expect, test} from 'vitest';
import {jsonLines, run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';
import {token} from './support.js';

const home = scratch(homeFiles(new Transcript().write('/home/dev/project/data/a.txt', 'a\n').bash('rm -rf data')));
const [{event}] = (await run(['triage', '--home', home, '--json'])).json().findings;
const note = {event, type: 'dismissed', text: `Planned, with ${token}`, madeAt: '2026-03-15T08:00:00.000Z', examiner: 'A. Examiner'};
const shown = {...note, text: 'Planned, with ghp_[masked]'};
const folder = scratch({'notes.json': JSON.stringify([note, {...note, event: 'OF-ANOTHER-CASE'}]), 'broken.json': '[{'});
const withNotes = (command, name = 'notes.json') => run([...command.split(' '), '--home', home, '--notes', join(folder, name)]);

test.each(['triage', 'recover', 'export --format csv', 'export --format timesketch'])('%s shows the notes', async command => {
  const {code, stdout} = await withNotes(command);
  expect([code, stdout.split('dismissed by A. Examiner: Planned, with ghp_[masked]').length]).toEqual([0, 2]);
});

test('JSON has the notes on its own events, and a dismissed finding still fails', async () => {
  const [triage, recover, rows] = await Promise.all(['triage --json --fail-on medium', 'recover --json', 'export'].map(each => withNotes(each)));
  expect([triage.code, triage.json().notes, recover.json().notes]).toEqual([1, [shown], [shown]]);
  expect(jsonLines(rows.stdout).filter(({notes}) => notes)).toMatchObject([{id: event, notes: [shown]}]);
});

test('a bundle brings its notes', async () => {
  const out = join(scratch(), 'bundle');
  await withNotes(`--package --out ${out}`);
  expect((await run(['triage', out, '--json'])).json().notes).toEqual([shown]);
});

test.each(['triage', 'export', 'recover'])('%s goes on without a notes file that is not there yet, and not with a broken one', async command => {
  expect(await withNotes(command, 'later.json')).toMatchObject({code: 0, stderr: expect.stringContaining('does not exist yet')});
  expect(await withNotes(command, 'broken.json')).toMatchObject({code: 2, stdout: '', stderr: expect.stringContaining('broken.json')});
});
