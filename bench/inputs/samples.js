// Fresh copies of the homes that real agents left in ../shared. Each function gives their names: none, if that folder is absent.
import {execFileSync} from 'node:child_process';
import {cpSync, existsSync, mkdirSync, readdirSync, readFileSync} from 'node:fs';
import {basename, join} from 'node:path';
import {sharedPath} from '../../test/support/run.js';

const unpack = (archive, folder) => execFileSync('tar', ['-xzof', archive, '-C', folder]);

export function copyDrills(folder) {
  mkdirSync(folder);
  const archives = existsSync(sharedPath('drills')) ? readdirSync(sharedPath('drills')).filter(name => name.endsWith('.tar.gz')) : [];
  for (const name of archives) unpack(sharedPath('drills', name), folder);
  return archives.map(name => basename(name, '.tar.gz'));
}

/** The last sample of each agent. Claude Code and Codex are in the drills. */
export function copyStores(folder) {
  const index = sharedPath('agents/samples/expected.json');
  const samples = existsSync(index) ? Object.entries(JSON.parse(readFileSync(index, 'utf8')).samples) : [];
  const byAgent = new Map(samples.map(([name]) => [name.split('/')[0], name]));
  for (const [agent, name] of byAgent) {
    const home = join(folder, agent);
    cpSync(sharedPath('agents/samples', name), home, {recursive: true});
    execFileSync('chmod', ['-R', 'u+w', home]);
    if (existsSync(join(home, 'packed.tar.gz'))) unpack(join(home, 'packed.tar.gz'), home);
  }

  return [...byAgent.keys()];
}
