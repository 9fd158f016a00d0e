// Runs the parsers' property tests many times as long, from a new seed. Usage, after a build:
//   node scripts/fuzz.js [all|readers|shell|detect|timeline|recover|format|verify|seal] [times] [seed]
import {spawnSync} from 'node:child_process';
import {fileURLToPath} from 'node:url';

const [folder = 'all', times = '200', seed = String(Date.now() % 2 ** 31)] = process.argv.slice(2);
console.log(`${times} times the usual runs, from seed ${seed}`);
const {status} = spawnSync('npx', ['vitest', 'run', `${folder === 'all' ? '' : folder}/properties.test.js`], {
  cwd: fileURLToPath(new URL('..', import.meta.url)),
  env: {...process.env, FUZZ_TIMES: times, FUZZ_SEED: seed},
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
