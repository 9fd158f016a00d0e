import {execFileSync} from 'node:child_process';
import {chmod, mkdtemp, readdir, rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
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

/** Runs the main commands on the demo, each of which keeps the code that V8 compiled for it. */
async function compileCommands() {
  const url = JSON.stringify(pathToFileURL('dist/cli.js').href);
  const contents = `import {runProgramScript} from './platform/code-cache.ts';
    process.on('exit', runProgramScript({url: ${url}, compiledFor: process.argv[2].replace('--', '')}));`;
  await esbuild.build({bundle: true, platform: 'node', format: 'esm', stdin: {contents, resolveDir: 'source'}, outfile: '.generated/warm-up.js'});

  // The demo reads nothing of this machine. The key and the bundle go to a home that is thrown away.
  const home = await mkdtemp(join(tmpdir(), 'depose-build-'));
  const bundle = join(home, 'bundle');
  const sealing = process.platform === 'win32' ? [] : [['--package', '--demo', '--offline', '--out', bundle], ['verify', bundle]];
  try {
    for (const argv of [['triage', '--demo'], ...sealing]) {
      execFileSync(process.execPath, ['.generated/warm-up.js', ...argv], {env: {HOME: home}, stdio: ['ignore', 'ignore', 2]});
    }
  } finally {
    await rm(home, {recursive: true});
  }
}

/** The program as one function. See source/platform/code-cache.ts. */
async function programScript() {
  await esbuild.build({
    ...commonJs,
    entryPoints: ['source/script.ts'],
    outfile: 'dist/program-script.js',
    supported: {'dynamic-import': false},
    define: {...nodeBundle.define, 'import.meta': 'importMeta'},
    banner: {js: '(function (require, importMeta) {"use strict";'},
    footer: {js: '})'},
    plugins: [...commonJs.plugins, withoutInvestigator],
  });

  await compileCommands();
}

const programApart = {
  name: 'program-apart',
  setup: build => build.onResolve({filter: /^\.\/program\.ts$/}, () => ({path: './program.js', external: true})),
};

const launcher = async () =>
  esbuild.build({...nodeBundle, entryPoints: ['source/cli.ts'], outdir: 'dist', banner: {}, plugins: [...nodeBundle.plugins, programApart]});

/** CommonJS, because a thread takes half as long again to start if it must first set up the loader of modules. */
const scriptWorker = async () => esbuild.build({
  ...commonJs,
  entryPoints: ['source/script-worker.ts'],
  outfile: 'dist/script-worker.cjs',
  define: {'import.meta.url': '__filename'},
});

export default async function cli() {
  const workers = (await readdir('source/workers')).map(name => `source/workers/${name}`);
  await Promise.all([
    launcher(),
    scriptWorker(),
    esbuild.build({...nodeBundle, entryPoints: ['source/program.ts'], outdir: 'dist', splitting: true}),
    // One file each: a worker starts sooner with nothing to resolve.
    esbuild.build({...nodeBundle, entryPoints: workers, outdir: 'dist', entryNames: 'worker-[name]'}),
    programScript(),
    libraries(),
  ]);
  await chmod('dist/cli.js', 0o755);
}
