import {createHash} from 'node:crypto';
import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';
import {overwrittenThenDeleted} from './evidence.js';

const {project, notes, earlier, goOn, files} = overwrittenThenDeleted();

test('the earlier notes come back without the rejected edit, and the table as 3 of 900 lines', async () => {
  const home = scratch(files);
  const out = join(scratch(), 'out');
  expect((await run(['recover', '--out', out], {home})).stdout).toContain('3 of 900 lines');
  expect(readdirSync(join(out, project)).sort()).toEqual(['labels.csv.partial-lines-1-3', 'notes.md']);
  expect(readFileSync(join(out, notes), 'utf8')).toBe(earlier);
  expect(readFileSync(join(out, project, 'labels.csv.partial-lines-1-3'), 'utf8')).toBe('id,label\n1,cat\n2,dog\n');
  expect(await run(['recover', '--out', out], {home})).toMatchObject({code: 2, stdout: '', stderr: expect.stringContaining('already exists')});
});

test('when only file history holds them, a bundle does too', async () => {
  const log = new Transcript().call('Write', {file_path: notes, content: '# Summary\n'});
  const name = `${createHash('sha256').update(notes).digest('hex').slice(0, 16)}@v1`;
  const backup = {backupFileName: name, version: 1, backupTime: new Date(log.time + 500).toISOString()};
  log.result('The file has been updated.', {detail: {type: 'update', filePath: notes, content: '# Summary\n', originalFile: null}});
  goOn(log).records.push({type: 'file-history-snapshot', messageId: 'm', snapshot: {trackedFileBackups: {'notes.md': backup}}});
  const home = scratch({...homeFiles(log), [`.claude/file-history/${log.session}/${name}`]: earlier});

  const [bundle, out] = ['bundle', 'out'].map(each => join(scratch(), each));
  expect(await run(['--package', '--out', bundle], {home})).toMatchObject({code: 0});
  expect((await run(['recover', bundle, '--json', '--out', out])).json().files).toMatchObject([{grade: 'partial'}, {path: notes, grade: 'whole'}]);
  expect(readFileSync(join(out, notes), 'utf8')).toBe(earlier);
});
