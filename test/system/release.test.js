import {hash} from 'node:crypto';
import {readdirSync, readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {projectPath} from '../support/run.js';

const released = name => readFileSync(projectPath('release', name));
const {devDependencies} = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
const componentsOf = program => new Map(JSON.parse(released(`${program}.cdx.json`)).components.map(each => [each.name, each]));

test('SHA256SUMS lists every file with its hash', () => {
  const names = readdirSync(projectPath('release')).filter(name => name !== 'SHA256SUMS').sort();
  expect(names).toEqual(expect.arrayContaining(['depose-verify.html', 'LICENSES.txt']));
  expect(released('SHA256SUMS').toString()).toBe(names.map(name => `${hash('sha256', released(name))}  ${name}\n`).join(''));
});

test.each([
  ['depose-tui', ['ink', 'react', 'unbash', 'pkijs', '@noble/ed25519'], ['vitest', 'esbuild', 'typescript']],
  ['depose-verify', ['pkijs', '@noble/ed25519', '@zip.js/zip.js'], ['ink', 'react', 'unbash', 'undici', 'simple-git']],
])('the SBOM of %s lists what it holds, and no more', (program, held, absent) => {
  const components = componentsOf(program);
  for (const name of held) {
    expect(components.get(name)).toMatchObject({version: devDependencies[name], licenses: [{expression: expect.any(String)}]});
  }

  expect(absent.filter(name => components.has(name))).toEqual([]);
  expect(components.get('bun')).toMatchObject({type: 'platform'});
});
