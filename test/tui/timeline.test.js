// The timeline reads as a story.
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {hookRecords} from '../support/capture.js';
import {openInvestigator} from '../support/investigator.js';
import {scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';
import {token} from './incident.js';

const rowsOf = screen => screen.text().split('\n─')[0].split('\n').slice(2).map(row => row.slice(2).trimEnd());

async function timelineOf(request, options) {
  const screen = await openInvestigator(request, options);
  await screen.press('2');
  return screen;
}

async function codex(...calls) {
  const records = [['session_meta', {id: 's', cwd: '/work/shop'}], ...calls.flatMap((call, index) => [
    ['response_item', {...call, call_id: `c${index}`}],
    ['response_item', {type: `${call.type}_output`, call_id: `c${index}`, output: 'Done.'}],
  ])];
  const log = records.map(([type, payload]) => `${JSON.stringify({timestamp: '2026-03-14T09:00:00Z', type, payload})}\n`).join('');
  return timelineOf({paths: [join(scratch({'log.jsonl': log}), 'log.jsonl')]}, {columns: 95});
}

function captured(changed) {
  const log = new Transcript().prompt('Tidy up.').bash('rm -rf data', 'gone');
  const captures = hookRecords(log, changed);
  log.record('system', undefined, {subtype: 'informational', content: 'A hook wrote audit-17', toolUseID: log.lastCall});
  log.records.unshift({type: 'queue-operation', operation: 'enqueue', timestamp: '2026-03-14T09:00:00Z', sessionId: log.session, content: 'Tidy up.'});
  return {home: scratch({...homeFiles(log), '.depose/captures/day.hook.jsonl': captures})};
}

test('one action is one row, and its other records can still be read, found and listed', async () => {
  const screen = await timelineOf(captured());
  expect(rowsOf(screen)).toEqual(['09:00:01 prompt  Tidy up.', expect.stringMatching(/Bash +rm -rf data +\w+ witnessed$/)]);
  expect(await screen.press('j')).toMatch(/Also .*capture: .*\n.*capture: .*\n.*informational: A hook wrote.*Output.*gone/s);
  expect(await screen.press('g/audit-17\r')).toMatch(/▶.*rm -rf data.*Found +A hook wrote audit-17/s);
  await screen.press('&kind:capture,notice\r');
  expect(rowsOf(screen)).toHaveLength(4);
});

test('a note of backups belongs to the edit or prompt beside it', async () => {
  const log = new Transcript();
  const backUp = () => log.records.push({type: 'file-history-snapshot', snapshot: {trackedFileBackups: {'a.js': {backupFileName: `a@v${log.records.length}`}}}});
  log.say('Hello.').edit('/home/dev/project/a.js', '1', '2');
  backUp();
  log.say('Done.');
  backUp();
  const screen = await timelineOf({home: scratch(homeFiles(log.prompt('Again.')))});
  expect(rowsOf(screen).map(row => row.slice(9, 16).trim())).toEqual(['says', 'Edit', 'says', 'prompt']);
  expect(await screen.press('j')).toMatch(/Also .*backup: kept a copy of a.js$/m);
});

test('a backup goes by the file that it is a copy of, in the timeline and among the sources', async () => {
  const log = new Transcript().prompt('Go on.');
  const name = '0123456789abcdef@v1';
  const trackedFileBackups = {'new.js': {backupFileName: null}, 'src/a.js': {backupFileName: name}};
  log.records.push({type: 'file-history-snapshot', snapshot: {trackedFileBackups}});
  const screen = await timelineOf({home: scratch({...homeFiles(log.say('Done.')), [`.claude/file-history/${log.session}/${name}`]: 'old\n'})});
  expect(await screen.press('&kind:backup\r')).toContain(`src/a.js: the agent kept a copy, named ${name}`);
  expect(screen.selected()).toMatch(/backup +kept a copy of src\/a.js; no copy of new.js/);
  await screen.press('5');
  expect(await screen.select(/backup +\/home\/dev\/project\/src\/a.js/)).toMatch(/Copy of +\/home\/dev\/project\/src\/a.js/);
});

test('a capture that disagrees with the transcript keeps a row of its own', async () => {
  const rows = rowsOf(await timelineOf(captured({input: {command: 'rm -rf /srv/other'}})));
  expect(rows.filter(row => /Bash +rm -rf data|capture +rm -rf \/srv\/other/.test(row))).toHaveLength(2);
});

test('paths are relative to the project, and a command is left as it was run', async () => {
  const log = new Transcript().read('/home/dev/project/src/a.js', 'a').read('/home/dev/project-two/b.js', 'b').bash('cat /home/dev/project/c.js');
  expect(rowsOf(await timelineOf({home: scratch(homeFiles(log))})).map(row => row.slice(17)))
    .toEqual(['src/a.js', '/home/dev/project-two/b.js', 'cat /home/dev/project/c.js']);
});

test('a long project folder is cut from a command\'s row, and whole in its pane', async () => {
  const cwd = '/Users/dev/conductor/workspaces/shop/houston';
  const screen = await timelineOf({home: scratch(homeFiles(new Transcript({cwd}).bash(`ls ${cwd}/src ${cwd}/ /mnt${cwd}/a`)))}, {columns: 200});
  expect(screen.selected()).toContain(`ls …/src ${cwd}/ /mnt${cwd}/a`);
  expect(screen.text()).toContain(`\nls ${cwd}/src`);
});

test('the date shows on the top row and where the day changes, in the zone on show', async () => {
  process.env.TZ = 'Asia/Tokyo';
  const log = new Transcript({start: '2026-03-14T23:59:57Z'}).say('one').say('two').say('three').say('four');
  log.time += 86_400_000;
  const screen = await timelineOf({home: scratch(homeFiles(log.say('five')))});
  const dates = () => rowsOf(screen).map(row => row.slice(0, 5).trim());
  expect(dates()).toEqual(['03-14', '', '03-15', '', '03-16']);
  expect(screen.lines().at(-2)).toContain('2026-03-14 · UTC');
  await screen.press('z');
  expect(dates()).toEqual(['03-15', '', '', '', '03-16']);
});

test('a patch says what it does to each file, deletions first, and a brief is text with its secrets masked', async () => {
  const input = [
    '*** Begin Patch', '*** Update File: /work/shop/src/a.js', '@@', '-1', '+2', '*** Add File: new.js', '+1', '*** Delete File: old.js',
    '*** Update File: b.js', '*** Move to: c.js', '@@', '-1', '+2', '*** End Patch',
  ].join('\n');
  const screen = await codex(
    {type: 'custom_tool_call', name: 'apply_patch', input},
    {type: 'function_call', name: 'spawn_agent', arguments: JSON.stringify({message: `Tidy the "docs".\nUse ${token}`})},
  );
  expect(rowsOf(screen)[0]).toContain('deletes old.js; moves b.js to c.js; writes new.js; changes src/a.js');
  expect(rowsOf(screen)[1]).toMatch(/spawn_agent Tidy the "docs". Use ghp_\[masked\]$/);
  expect(await screen.press('j')).toMatch(/^Tidy the "docs".\nUse ghp_\[masked\]$/m);
});

test('search reaches the text that a write replaced, which only its diff shows', async () => {
  const log = new Transcript().prompt('Go.').write('/home/dev/project/diary.md', 'new\n', 'the lost entry\n');
  const screen = await openInvestigator({home: scratch(homeFiles(log))});
  expect(await screen.press('/lost entry\r')).toMatch(/▶.*Write +diary.md.*Found +the lost entry.*^-the lost entry/ms);
});
