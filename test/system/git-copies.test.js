// A repository that git 2.56 left, with four losses among its unreachable objects.
import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {blobId} from '../../source/git/blob-id.ts';
import {unpacked} from '../support/drills.js';
import {lostFiles, openLogs} from '../support/recovery.js';
import {sharedPath} from '../support/run.js';
import {Transcript} from '../support/transcript.js';

test('files come back from a cruft pack, and from blobs that a tree, a diff or likeness names', async () => {
  const cwd = unpacked(sharedPath('copies/git/repository.tar.gz'));
  const log = new Transcript({cwd, start: '2027-01-02T17:26:00Z'})
    .bash('git stash clear')
    .bash('git status --short', 'M  src/b.txt\nA  src/new.txt\nA  src/tree.txt')
    .bash('git diff --cached --binary src/new.txt | head -3', readFileSync(sharedPath('copies/git/diff-cached.txt'), 'utf8').split('\n', 3).join('\n'))
    .bash('git reset --hard', 'HEAD is now at 561b200 base');
  const recovery = await (await openLogs([log], {repos: [cwd]})).recovery();
  const found = Object.entries(lostFiles(recovery, cwd)).map(([name, [grade, text]]) => [name, `${grade} ${blobId(Buffer.from(text)).slice(0, 7)}`]);
  expect(Object.fromEntries(found)).toEqual({
    'notes.md': expect.stringMatching(/^whole /), 'src/a.txt': 'whole 7bee70d',
    'src/b.txt': 'whole cac11b4', 'src/new.txt': 'whole 31f486e', 'src/tree.txt': 'whole 05834c9',
  });
  expect(recovery.commits).toMatchObject([{id: expect.stringMatching(/^4513d34/), inObjectStore: true}]);
});
