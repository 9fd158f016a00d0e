import {readdirSync, readFileSync} from 'node:fs';
import {join, relative} from 'node:path';
import {expect} from 'vitest';
import {projectPath, run, scratch} from './run.js';

export const examples = ['training-data', 'terraform-production'];

/** Seals one of the example homes with the built program, and resolves to the bundle's folder. */
export async function sealExample(name, {flags = [], env} = {}) {
  const out = join(scratch(), 'bundle');
  expect(await run(['--package', '--home', projectPath('fixtures', name), '--out', out, ...flags], {env})).toMatchObject({code: 0});
  return out;
}

/** A folder as a map of path to bytes. */
export const filesOf = folder => Object.fromEntries(readdirSync(folder, {recursive: true, withFileTypes: true})
  .filter(entry => entry.isFile())
  .map(({parentPath, name}) => [relative(folder, join(parentPath, name)), readFileSync(join(parentPath, name))]));
