// Runs the detection properties for longer, with a new seed. Usage, after a build: node scripts/fuzz/shell.js [runs] [seed]
import {spawnSync} from 'node:child_process';

const [runs = '200000', seed = String(Date.now() % 2 ** 31)] = process.argv.slice(2);
console.log(`${runs} runs, seed ${seed}`);
const env = {...process.env, FUZZ_RUNS: runs, FUZZ_SEED: seed};
process.exitCode = spawnSync('npx', ['vitest', 'run', 'test/detect/properties.test.js'], {env, stdio: 'inherit'}).status ?? 1;
