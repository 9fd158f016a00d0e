// Installs what is missing, then builds. It may import only Node's own modules until the install is done.
import {execFileSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {fileURLToPath} from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

if (!existsSync('node_modules/esbuild')) {
  // Under `npm install -g git+…` npm's settings say "global" and "omit dev", so both are undone here.
  const flags = ['--global=false', '--prefix', '.', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['ci', ...flags], {stdio: ['ignore', 2, 2]});
}

const {build} = await import('./build.js');
await build();
