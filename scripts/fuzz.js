// Runs one folder's property tests for longer, from a new seed. Usage, after a build: node scripts/fuzz.js readers|detect [runs] [seed]
import {spawnSync} from 'node:child_process';
import {fileURLToPath} from 'node:url';

const [folder = 'readers', runs = '100000', seed = String(Date.now() % 2 ** 31)] = process.argv.slice(2);
console.log(`${runs} runs from seed ${seed}`);
const {status} = spawnSync('npx', ['vitest', 'run', `test/${folder}/properties.test.js`], {
  cwd: fileURLToPath(new URL('..', import.meta.url)),
  env: {...process.env, FUZZ_RUNS: runs, FUZZ_SEED: seed},
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
