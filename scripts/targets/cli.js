import {chmod, readdir} from 'node:fs/promises';
import * as esbuild from 'esbuild';
import {nodeBundle} from '../node-bundle.js';

export default async function cli() {
  const workers = await readdir('source/workers');
  await Promise.all([
    esbuild.build({...nodeBundle, entryPoints: ['source/cli.ts'], outdir: 'dist', splitting: true}),
    // One file each: a worker starts sooner with nothing to resolve.
    esbuild.build({...nodeBundle, entryPoints: workers.map(name => `source/workers/${name}`), outdir: 'dist', entryNames: 'worker-[name]'}),
  ]);
  await chmod('dist/cli.js', 0o755);
}
