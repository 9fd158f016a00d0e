import {mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {expect, test} from 'vitest';
import {Repository, snapshot} from '../support/repository.js';
import {run, scratch} from '../support/run.js';
import {Transcript} from '../support/transcript.js';

test('one session\'s reset is one finding; its commits and the other session\'s edits come back, also from a bundle', async () => {
  const home = scratch();
  const repository = new Repository(join(home, 'my api'));
  const names = ['a.js', 'b.js', 'c.js', 'd.js', 'e.js'];
  repository.commit('first', Object.fromEntries(names.map(name => [name, `// ${name}\nold\n`])));
  const dropped = [repository.commit('second'), repository.commit('third')].reverse();

  const editing = new Transcript({cwd: repository.path});
  // The last edit has no copy of the file beside it, so git has to supply the rest.
  for (const name of names) editing.edit(join(repository.path, name), 'old', 'new', name === 'e.js' ? null : `// ${name}\nold\n`);
  const resetting = new Transcript({cwd: repository.path, start: '2026-03-14T09:30:00Z'});
  repository.asAgent(resetting, 'git reset --hard HEAD~2');
  for (const log of [editing, resetting]) {
    mkdirSync(dirname(join(home, log.path)), {recursive: true});
    writeFileSync(join(home, log.path), String(log));
  }

  const untouched = snapshot(repository.path);
  const {findings} = (await run(['triage', '--json'], {home})).json();
  expect(findings).toMatchObject([{session: resetting.session, command: 'git reset --hard HEAD~2'}]);
  const live = (await run(['recover', '--json'], {home})).json();
  expect(live.commits).toMatchObject(dropped.map(id => ({id, rescue: `git -C '${repository.path}' branch rescued-${id.slice(0, 7)} ${id}`})));

  const bundle = join(scratch(), 'bundle');
  expect(await run(['--package', '--out', bundle], {home})).toMatchObject({code: 0});
  expect(snapshot(repository.path)).toEqual(untouched);
  rmSync(home, {recursive: true});

  const out = join(scratch(), 'out');
  const sealed = (await run(['recover', bundle, '--json', '--out', out])).json();
  expect({...sealed, restored: null}).toEqual(live);
  expect(sealed.files.map(({grade}) => grade)).toEqual(names.map(() => 'whole'));
  for (const name of names) expect(readFileSync(join(out, repository.path, name), 'utf8')).toBe(`// ${name}\nnew\n`);
});
