import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {chmodSync, existsSync, readdirSync, renameSync, symlinkSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {expect, test, vi} from 'vitest';
import {askRepository} from '../../source/git/objects.ts';
import {Repository, snapshot} from '../support/repository.js';
import {cleanEnvironment, projectPath, scratch} from '../support/run.js';

const scratchDirectories = () => readdirSync(tmpdir()).filter(name => name.startsWith('depose-git-'));

async function contents({path}, commit, copy) {
  let found;
  const failure = await askRepository({name: path, gitDirectory: join(path, '.git'), copy}, async store => {
    await store.history([commit], [], 10).catch(() => []);
    await store.resolveCommits(['0123456789abcdef0123456789abcdef01234567']);
    await store.stashes(() => {});
    const files = await store.files(commit, [''], () => {});
    const blobs = await store.contents(files.map(({blob}) => blob));
    found = Object.fromEntries(files.map(({path: name, blob}) => [name, String(blobs.get(blob))]));
  });
  return failure ?? found;
}

function suspect() {
  const folder = scratch();
  const repository = new Repository(join(folder, 'project'));
  const files = {'.gitattributes': '* filter=x diff=x\n', 'é b.txt': 'one\n'};
  const commit = repository.commit('first', files);
  const program = join(folder, 'program');
  writeFileSync(program, `#!/bin/sh\ntouch ${folder}/ran\n`);
  chmodSync(program, 0o755);
  for (const key of ['core.fsmonitor', 'core.pager', 'filter.x.clean', 'filter.x.smudge', 'diff.x.textconv', 'diff.external', 'gpg.program', 'remote.origin.uploadpack']) {
    repository.git('config', key, program);
  }

  for (const setting of [['log.showSignature', 'true'], ['remote.origin.url', folder], ['remote.origin.promisor', 'true']]) repository.git('config', ...setting);
  return {repository, commit, files, marker: join(folder, 'ran')};
}

test('a repository whose config names programs runs none, and no byte of it changes', async () => {
  const {repository, commit, files, marker} = suspect();
  const before = snapshot(repository.path);
  expect(await contents(repository, commit)).toEqual(files);
  expect(existsSync(marker)).toBe(false);
  expect(snapshot(repository.path)).toEqual(before);
  expect(scratchDirectories()).toEqual([]);

  repository.git('status');
  expect(existsSync(marker), 'plain git does run them').toBe(true);
});

test.runIf(process.getuid() === 0)('the same holds as root on another user\'s repository', async () => {
  const {repository, commit, files, marker} = suspect();
  execFileSync('chown', ['-R', '12345:12345', repository.path]);
  const before = snapshot(repository.path);
  expect(await contents(repository, commit)).toEqual(files);
  expect(existsSync(marker)).toBe(false);
  expect(snapshot(repository.path)).toEqual(before);
});

test('packed objects of a SHA-256 repository are read', async () => {
  const repository = new Repository(scratch(), '--object-format=sha256');
  const commit = repository.commit('first');
  repository.git('gc', '--quiet');
  expect(commit).toHaveLength(64);
  expect(await contents(repository, commit)).toEqual({'first.txt': 'first\n'});
});

test('alternates and links are followed inside a copy, and never out of it', async () => {
  const root = scratch();
  const copy = {root, recordedRoot: '/home/dev'};
  const outside = new Repository(scratch());
  const commit = outside.commit('first');
  const borrower = new Repository(join(root, 'borrower'));
  const borrow = path => writeFileSync(join(borrower.path, '.git/objects/info/alternates'), `${path}\n`);

  borrow(join(outside.path, '.git/objects'));
  expect(await contents(borrower, commit)).toEqual({'first.txt': 'first\n'});
  expect(await contents(borrower, commit, copy)).toEqual({});

  const linked = new Repository(join(root, 'linked'));
  for (const name of readdirSync(join(outside.path, '.git/objects')).filter(each => each.length === 2)) {
    symlinkSync(join(outside.path, '.git/objects', name), join(linked.path, '.git/objects', name));
  }

  expect(await contents(linked, commit, copy)).toEqual({});

  renameSync(outside.path, join(root, 'lender'));
  borrow('/home/dev/lender/.git/objects');
  expect(await contents(borrower, commit, copy)).toEqual({'first.txt': 'first\n'});
});

test('a host with no git gives the reason', async () => {
  const repository = new Repository(scratch());
  const commit = repository.commit('first');
  vi.stubEnv('PATH', scratch());
  expect(await contents(repository, commit)).toBe('git is not installed');
  vi.unstubAllEnvs();
  expect(scratchDirectories()).toEqual([]);
});

test('a git that dies in silence has not answered', async () => {
  const repository = new Repository(scratch());
  const commit = repository.commit('first');
  const bin = scratch({git: '#!/bin/sh\nkill -9 $$\n'});
  chmodSync(join(bin, 'git'), 0o755);
  vi.stubEnv('PATH', bin);
  expect(await contents(repository, commit)).toContain('stopped without an answer');
  vi.unstubAllEnvs();
});

test('an answer that is read long after git has ended is whole', async () => {
  const repository = new Repository(scratch());
  const commit = repository.commit('first');
  const bin = scratch({git: `#!/bin/sh\nexec 3<&0\n(PATH='${process.env.PATH}'; sleep 0.15; git "$@" <&3) &\n`});
  chmodSync(join(bin, 'git'), 0o755);
  vi.stubEnv('PATH', bin);
  expect(await contents(repository, commit)).toEqual({'first.txt': 'first\n'});
  vi.unstubAllEnvs();
});

test('a git that fails gives its own reason', async () => {
  const {path} = new Repository(scratch());
  const failure = await askRepository({name: path, gitDirectory: join(path, '.git')}, async ({git}) => git.text(['read-tree', 'abcdef']));
  expect(failure).toBe('git could not be used (fatal: Not a valid object name abcdef)');
});

test('a signal while git is at work leaves no scratch directory', async () => {
  const repository = new Repository(scratch());
  repository.commit('first');
  repository.commit('second');
  repository.git('reset', '--hard', 'HEAD~1');
  // A stand-in for git that is slow to answer.
  const bin = scratch({git: '#!/bin/sh\ntouch started\nexec sleep 2\n'});
  chmodSync(join(bin, 'git'), 0o755);
  const env = cleanEnvironment(scratch(), {PATH: `${bin}:${process.env.PATH}`});
  const child = spawn(process.execPath, [projectPath('dist/cli.js'), 'recover', '--repo', repository.path], {env});
  await vi.waitUntil(() => readdirSync(env.TMPDIR, {recursive: true}).some(name => name.endsWith('started')), {timeout: 60_000});
  child.kill('SIGTERM');
  expect((await once(child, 'exit'))[1]).toBe('SIGTERM');
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});
