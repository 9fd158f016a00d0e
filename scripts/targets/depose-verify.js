import {chmod} from 'node:fs/promises';
import * as esbuild from 'esbuild';
import {nodeBundle} from '../node-bundle.js';

export default async function deposeVerify() {
  await esbuild.build({...nodeBundle, entryPoints: ['source/depose-verify.ts'], outdir: 'dist'});
  await chmod('dist/depose-verify.js', 0o755);
}
