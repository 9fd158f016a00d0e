import {renameSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {collectBundle, verifySealed} from '../../source/case/open-bundle.ts';
import {disclose} from '../../source/seal/disclosure/disclose.ts';
import {eventsOf, open, openHome} from '../support/cases.js';
import {scratch} from '../support/run.js';
import {eventsIn, incident, jsonIn, sealed, textIn} from '../support/sealing.js';
import {homeFiles, Transcript} from '../support/transcript.js';

const outline = opened => eventsOf(opened).map(({id, kind, text}) => ({id, kind, text}));
const outside = () => join(scratch({'outside.jsonl': String(new Transcript().prompt('outside the bundle'))}), 'outside.jsonl');

test('what is no bundle is left to the other readers', async () => {
  const folder = scratch({'manifest.json': '{}', 'log.jsonl': '{}\n'});
  for (const path of [folder, join(folder, 'log.jsonl'), join(folder, 'absent')]) expect(await collectBundle(path)).toBeUndefined();
});

test.each([
  ['a source removed', path => rmSync(join(path, 'raw/0001.jsonl'))],
  ['a source replaced', path => renameSync(outside(), join(path, 'raw/0001.jsonl'))],
  ['a source that is a link', path => {
    rmSync(join(path, 'raw/0001.jsonl'));
    symlinkSync(outside(), join(path, 'raw/0001.jsonl'));
  }],
  ['a source that climbs out', path => {
    const record = jsonIn(path, 'case.json');
    record.sources[0].file = `../../../../../..${outside()}`;
    writeFileSync(join(path, 'case.json'), JSON.stringify(record));
  }],
  ['its findings removed', path => writeFileSync(join(path, 'findings.json'), '{"findings":[],"matches":[]}')],
  ['no manifest', path => rmSync(join(path, 'manifest.json'))],
  ['a torn manifest', path => writeFileSync(join(path, 'manifest.json'), '{"bund')],
  ['no events', path => rmSync(join(path, 'events.jsonl'))],
  ['an edited event', path => writeFileSync(join(path, 'events.jsonl'), textIn(path, 'events.jsonl').replace('uploads', 'scratch'))],
])('a bundle with %s still shows what was sealed, fails verification, and is not sealed again', async (_, damage) => {
  const original = await openHome(homeFiles(incident()));
  const {path} = await sealed(original);
  damage(path);
  const opened = await open({paths: [path]});
  expect(outline(opened)).toEqual(outline(original));
  expect(opened.findings.map(({event}) => event)).toEqual([original.findings[0].event]);
  expect((await verifySealed(opened.bundles[0])).ok).toBe(false);
  await expect(sealed(opened)).rejects.toThrow('does not verify');
});

test('an excerpt in an event is never restored as a whole file', async () => {
  const content = 'a line of the file\n'.repeat(500);
  const transcript = new Transcript().write('/srv/data/a.txt', content).bash('cat /srv/data/b.txt', content).bash('rm -rf /srv/data');
  const {path} = await sealed(await openHome(homeFiles(transcript)));
  const excerpt = await disclose(path, {events: eventsIn(path).map(({id}) => id), out: join(scratch(), 'all'), revealSecrets: false});
  const {fileAt} = await (await open({paths: [excerpt.path]})).recovery();
  for (const name of ['a', 'b']) expect(fileAt(`/srv/data/${name}.txt`, 4).grade).not.toBe('whole');
});

test('a zip that is cut short is refused with the cause', async () => {
  await expect(collectBundle(join(scratch({'b.zip': 'PK\x03\x04 and no more'}), 'b.zip'))).rejects.toThrow('damaged');
});
