import {execFileSync} from 'node:child_process';
import {chmod, readdir} from 'node:fs/promises';
import {resolve} from 'node:path';
import {pathToFileURL} from 'node:url';
import * as esbuild from 'esbuild';
import {nodeBundle} from '../node-bundle.js';

const withoutInvestigator = {
  name: 'without-investigator',
  setup: build => build.onLoad({filter: /commands[\\/]run[\\/]investigate\.ts$/}, () => ({contents: ''})),
};

// Large and seldom needed. As files of their own, they are not read at every start.
const apart = ['undici', 'pkijs', 'asn1js', 'yaml', 're2js', 'simple-git', '@zip.js/zip.js/lib/zip-core-custom.js'];
const libraryName = name => `library-${/\w[\w-]*/.exec(name)[0]}`;

const librariesApart = {
  name: 'libraries-apart',
  setup: build => build.onResolve({filter: /^[@\w]/}, ({path, kind}) =>
    (kind !== 'entry-point' && apart.includes(path) ? {path: `./${libraryName(path)}.cjs`, external: true} : undefined)),
};

const commonJs = {...nodeBundle, format: 'cjs', banner: {}, plugins: [...nodeBundle.plugins, librariesApart]};

const libraries = async () => esbuild.build({
  ...commonJs,
  entryPoints: Object.fromEntries(apart.map(name => [libraryName(name), name])),
  outdir: 'dist',
  outExtension: {'.js': '.cjs'},
  logOverride: {'empty-import-meta': 'silent'},
});

/** The program as one function, and the code that V8 compiles while it triages the demo. See source/platform/code-cache.ts. */
async function programScript() {
  await esbuild.build({
    ...commonJs,
    entryPoints: ['source/program.ts'],
    outfile: 'dist/program-script.js',
    supported: {'dynamic-import': false},
    define: {...nodeBundle.define, 'import.meta': 'importMeta'},
    banner: {js: '(function (require, importMeta) {"use strict";'},
    footer: {js: '})'},
    plugins: [...commonJs.plugins, withoutInvestigator],
  });

  const place = JSON.stringify({url: pathToFileURL('dist/cli.js').href});
  const contents = `import {runProgramScript} from './platform/code-cache.ts'; process.on('exit', runProgramScript(${place}));`;
  await esbuild.build({bundle: true, platform: 'node', format: 'esm', stdin: {contents, resolveDir: 'source'}, outfile: '.generated/warm-up.js'});
  // The demo reads nothing of this machine, and gets no home in any case.
  execFileSync(process.execPath, ['.generated/warm-up.js', 'triage', '--demo'], {env: {HOME: resolve('.generated')}, stdio: ['ignore', 'ignore', 2]});
}

export default async function cli() {
  const workers = (await readdir('source/workers')).map(name => `source/workers/${name}`);
  await Promise.all([
    esbuild.build({...nodeBundle, entryPoints: ['source/cli.ts', 'source/program.ts'], outdir: 'dist', splitting: true}),
    // One file each: a worker starts sooner with nothing to resolve.
    esbuild.build({...nodeBundle, entryPoints: workers, outdir: 'dist', entryNames: 'worker-[name]'}),
    programScript(),
    libraries(),
  ]);
  await chmod('dist/cli.js', 0o755);
}
