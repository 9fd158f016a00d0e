import {realpathSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {reach} from '../../source/sources/confinement.ts';
import {hostDisk} from '../../source/sources/disk.ts';
import {scratch} from '../support/run.js';

test('a path leads to the same place, or is refused, whichever path was reached before it', () => {
  const top = realpathSync(scratch({'home/a/b/file': 'x', 'home/a/bb/file': 'y', 'home2/file': 'z'}));
  const confinement = {disk: hostDisk, boundary: join(top, 'home')};
  symlinkSync('../bb', join(top, 'home/a/b/inward'));
  symlinkSync('../../../home2', join(top, 'home/a/b/outward'));
  for (const known of ['home', 'home/a', 'home/a/b', 'home/a/b/file', 'home/a/bb', 'home2', 'home2/file', '']) {
    const from = name => reach(confinement, join(top, name), join(top, known))?.path.slice(top.length);
    expect(['home', 'home/a/b/file', 'home/a/b/inward/file', 'home/a/b/file/none'].map(name => from(name)))
      .toEqual(['/home', '/home/a/b/file', '/home/a/bb/file', undefined]);
    for (const name of ['home/a/b/outward/file', 'home2/file', '']) expect(() => from(name)).toThrow('leads out of the evidence');
  }
});
