// For tests under test/system, which run after scripts/release.js.
import {execFileSync} from 'node:child_process';
import {symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {thisPlatform} from '../../scripts/release/bun.js';
import {projectPath, scratch} from './run.js';

export const executable = program => projectPath('release', `${program}-${thisPlatform}`);

/** A value for PATH on which only these programs are found. */
export function pathWith(...programs) {
  const folder = scratch();
  for (const name of programs) symlinkSync(execFileSync('which', [name], {encoding: 'utf8'}).trim(), join(folder, name));
  return folder;
}
