import * as esbuild from 'esbuild';
import {nodeBundle} from '../node-bundle.js';

/** CommonJS, which Node starts sooner than a module. */
export default async function hook() {
  await esbuild.build({...nodeBundle, format: 'cjs', banner: {}, entryPoints: ['source/capture/hook-entry.ts'], outfile: 'dist/hook.cjs'});
}
