import {execFileSync} from 'node:child_process';
import {readFileSync, statSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test, vi} from 'vitest';
import {extractOf, ExtractMemory} from '../../source/sources/containers/extract.ts';
import {replayPatchLog} from '../../source/sources/containers/patch-log.ts';
import {eventsOf, open, openHome} from '../support/cases.js';
import {databaseOf} from '../support/database.js';
import {login, schema, Session, sqlOf} from '../support/opencode.js';
import {run, scratch} from '../support/run.js';
import {filesHolding, filesOf, jsonIn, sealed} from '../support/sealing.js';

const folder = '.local/share/opencode';
const path = `${folder}/opencode.db`;
const first = () => new Session().prompt('Tidy up').bash('rm -rf drafts');
const second = () => new Session({id: 'ses_second', time: Date.UTC(2026, 2, 15)}).prompt('A private matter').bash('rm -rf diary');
const both = databaseOf(sqlOf(first(), second()));
const idsOf = opened => eventsOf(opened).map(({id}) => id);
const commandsOf = opened => eventsOf(opened, 'call').map(({command}) => command);
const details = ({gaps}) => gaps.map(({detail}) => detail);

test('a database is not sealed, changed or asked for logins, and its bundle opens with the same ids', async () => {
  const home = scratch({[path]: both, [`${folder}/auth.json`]: login});
  const opened = await open({home});
  const {path: bundle} = await sealed(opened);
  expect([filesHolding(bundle, login), filesHolding(bundle, 'SQLite format')]).toEqual([[], []]);
  const extract = {version: 2, storeBytes: both.length, storeModified: Math.floor(statSync(join(home, path)).mtimeMs), documents: []};
  expect(jsonIn(bundle, 'case.json').sources.map(source => source.extract)).toEqual([extract, extract]);
  expect(idsOf(await open({paths: [bundle]}))).toEqual(idsOf(opened));
  expect([filesOf(home), readFileSync(join(home, path)).equals(both)]).toEqual([[`${folder}/auth.json`, path], true]);
  for (const command of [['triage', '--all', '--reveal-secrets'], ['export', '--reveal-secrets']]) {
    const {stdout} = await run([...command, '--home', home]);
    expect([stdout.includes('rm -rf diary'), stdout.includes(login)]).toEqual([true, false]);
  }
});

test('a view cannot lead a query into a table of logins', async () => {
  const view = `drop table session_message; drop table part; create view part as select id, ? as message_id, data from credential;`;
  const opened = await openHome({[path]: databaseOf(sqlOf(first()) + view.replace('?', `'${first().messages[0].info.id}'`))});
  expect([opened.sources, details(opened)]).toEqual([[], [expect.stringContaining('not laid out as this version expects')]]);
});

test('SQLite refuses a table that the container does not list', async () => {
  const {loadSqlite} = await import('../../source/sources/containers/sqlite.ts');
  const {openBytes} = await import('../../source/sources/disk.ts');
  const [query, pages] = [await loadSqlite(), openBytes(both)];
  const rows = sql => [...query(pages, table => table === 'session', sql, [])];
  expect(rows('select id from session order by id')).toEqual([{id: 'ses_first'}, {id: 'ses_second'}]);
  for (const sql of ['select data from credential', 'delete from session', 'attach \'other\' as other']) expect(() => rows(sql)).toThrow();
});

test('a narrowed bundle holds only its own session, and a document is sealed beside its extract', async () => {
  const saved = scratch({'first.json': first().exported, 'second.json': second().exported});
  for (const [request, formats] of [[{home: scratch({[path]: both})}, ['opencode-extract']], [{paths: [saved]}, ['document', 'opencode-extract']]]) {
    const opened = await open({...request, scope: {sessions: ['ses_first']}});
    const {path: bundle} = await sealed(opened);
    expect(jsonIn(bundle, 'case.json').sources.map(({format}) => format)).toEqual(formats);
    expect([filesHolding(bundle, 'private matter'), filesHolding(bundle, 'ses_second')]).toEqual([[], []]);
    expect(filesHolding(bundle, first().exported)).toHaveLength(formats.length - 1);
    expect(idsOf(await open({paths: [bundle]}))).toEqual(idsOf(opened));
  }
});

test('ids stay as the store grows, and when earlier items are removed', async () => {
  const before = idsOf(await openHome({[path]: databaseOf(sqlOf(first()))}));
  const changed = first().bash('ls');
  changed.messages.shift();
  expect(idsOf(await openHome({[path]: databaseOf(sqlOf(second(), changed))})).slice(0, 2)).toEqual(before.slice(1));
});

test('an open case still shows and seals what it read when the agent goes on', async () => {
  const home = scratch({[path]: both});
  const opened = await open({home});
  writeFileSync(join(home, path), databaseOf(sqlOf(first().bash('ls'))));
  expect(commandsOf(await open({paths: [(await sealed(opened)).path]}))).toEqual(['rm -rf drafts', 'rm -rf diary']);
});

test('stores are read from a folder, an image and an archive', async () => {
  const root = scratch({'etc/passwd': 'bot:x:900:900::/var/lib/bot:/bin/sh\n', [`var/lib/bot/${path}`]: databaseOf(sqlOf(first())), ...second().files(`home/dev/${folder}`)});
  const archive = join(scratch(), 'root.tar.gz');
  execFileSync('tar', ['-czf', archive, '-C', root, '.']);
  for (const request of [{root}, {root: archive}, {paths: [root]}, {paths: [archive]}, {paths: [join(root, 'var/lib/bot', folder), join(root, 'home/dev', folder)]}]) {
    const opened = await open(request);
    expect([commandsOf(opened), details(opened)]).toEqual([['rm -rf drafts', 'rm -rf diary'], []]);
  }
});

test.each([
  ['no SQLite database', 'Not a database, and long enough to have a header. '.repeat(20)],
  ['damaged or cut short', both.subarray(0, 5000)],
  ['without the -wal', databaseOf('pragma user_version = 1')],
  ['may be from a newer agent', databaseOf('create table thread (id)')],
  ['no such column', databaseOf(`${sqlOf(first())} alter table session drop column directory`)],
  ['no session was found', databaseOf(`${sqlOf(first())} delete from session`)],
])('a database is a gap that says "%s", and costs nothing else', async (cause, content) => {
  const opened = await openHome({[path]: content, ...second().files(folder)});
  expect([commandsOf(opened), details(opened)]).toEqual([['rm -rf diary'], [expect.stringContaining(cause)]]);
});

test('a database that was never used is no gap', async () => {
  expect(details(await openHome({[path]: databaseOf(schema), '.bash_history': 'ls\n'}))).toEqual([]);
});

test('a damaged page costs only the message that it held', async () => {
  const bytes = databaseOf(sqlOf(new Session().bash('rm -rf a').bash('cat big', 'filler '.repeat(9000)).bash('rm -rf b')));
  const page = Math.floor(bytes.indexOf('filler '.repeat(1000), bytes.length / 2) / 8192) * 8192;
  const opened = await openHome({[path]: bytes.fill(255, page, page + 8192)});
  expect([commandsOf(opened), details(opened)]).toEqual([['rm -rf a', 'rm -rf b'], [expect.stringContaining('the database is damaged')]]);
});

test('a torn file costs only its record, and a torn document is still sealed', async () => {
  const files = first().bash('rm -rf more').files(folder);
  const torn = Object.keys(files).find(name => files[name].includes('rm -rf drafts'));
  const opened = await openHome({...files, [torn]: files[torn].slice(0, 50)});
  expect([commandsOf(opened), details(opened)]).toEqual([['rm -rf more'], [expect.stringContaining('is cut short')]]);

  const cut = await open({paths: [scratch({'saved.json': first().exported.slice(0, 300)})]});
  expect([cut.sources.map(({format}) => format), details(cut)]).toEqual([['document'], [expect.stringContaining('saved.json is cut short')]]);
});

test('a link among a store\'s files is not followed', async () => {
  const session = first();
  const home = scratch({...session.files(folder), 'private.json': JSON.stringify({type: 'text', text: login})});
  symlinkSync(join(home, 'private.json'), join(home, folder, 'storage/part', session.messages[0].info.id, 'prt_link.json'));
  expect(JSON.stringify(eventsOf(await open({home})))).not.toContain(login);
});

test('an extract that memory does not hold is made again, piece by piece', async () => {
  const asked = [];
  function items(section) {
    asked.push(section);
    return [{record: {section, text: 'x'.repeat(40_000)}}];
  }

  const store = {container: {format: 'test'}, steadily: read => ({value: read(), isSteady: true})};
  const full = Object.assign(new ExtractMemory(), {hold() {}});
  const extract = extractOf(store, {id: 'one', sections: () => [...'abcdef'], items}, full, {label: {}, size: 0});
  const pieces = [];
  for await (const piece of extract.stream()) pieces.push(piece);
  const whole = Buffer.concat(pieces);
  asked.length = 0;
  expect([extract.range(100_000, 500).equals(whole.subarray(100_000, 100_500)), asked]).toEqual([true, ['c', 'd']]);
  expect([extract.size, extract.range(0, whole.length).equals(whole)]).toEqual([whole.length, true]);
});

test.each([['as it is', 0], ['deflated', 32 * 2 ** 20]])('an extract that is held %s is not made again', async (_, heldBytes) => {
  const items = vi.fn(() => Array.from({length: 1000}, (_item, index) => ({record: {index, text: 'x'.repeat(600)}})));
  const store = {container: {format: 'test'}, steadily: read => ({value: read(), isSteady: true})};
  const extract = extractOf(store, {id: 'one', items}, Object.assign(new ExtractMemory(), {heldBytes}), {label: {}, size: 0});
  const {value: whole} = await extract.stream().next();
  for (const offset of [500_000, 2 ** 18 - 10, 0]) expect(extract.range(offset, 5000).toString()).toBe(whole.toString('utf8', offset, offset + 5000));
  expect(items).toHaveBeenCalledTimes(1);
});

test('a patch log is replayed, and tells what it removed and what made no sense', () => {
  const log = [
    {kind: 0, v: {requests: [{text: 'a'}], title: 'x'}}, {kind: 2, k: ['requests'], v: [{text: 'b'}]}, {kind: 1, k: ['requests', 0, 'text'], v: 'A'},
    {kind: 2, k: ['requests'], i: 1, v: [{text: 'c'}]}, {kind: 3, k: ['title']},
    {kind: 1, k: ['__proto__', 'polluted'], v: 1}, {kind: 1, k: ['constructor', 'polluted'], v: 1}, {kind: 1, k: ['requests', 4e9], v: 1}, {kind: 9, k: ['title']},
  ].map(line => JSON.stringify(line));
  expect(replayPatchLog([...log, '{"kind":1,'])).toEqual({
    document: {requests: [{text: 'A'}, {text: 'c'}]}, removed: [{path: ['requests'], value: {text: 'b'}}], unread: [6, 7, 8, 9, 10],
  });
});
