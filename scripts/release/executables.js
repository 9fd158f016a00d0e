import {execFileSync} from 'node:child_process';
import {join, resolve} from 'node:path';
import {thisPlatform, withRuntime} from './bun.js';
import {programs} from './programs.js';

// By default an executable obeys such files in the current folder, which may be evidence, or a bundle from a stranger.
const noAutoloading = ['dotenv', 'bunfig', 'tsconfig', 'package-json'].map(kind => `--no-compile-autoload-${kind}`);

/** Compiles from dist/, so that the executables hold the same code as the npm package. */
export function buildExecutables(platforms, folder) {
  withRuntime(thisPlatform, bun => {
    const compile = (platform, runtime) => {
      for (const {name, entries} of programs()) {
        const target = [
          `--target=bun-${platform}`,
          `--compile-executable-path=${runtime}`,
          '--outfile',
          resolve(join(folder, `${name}-${platform}`)),
        ];
        const flags = ['--compile', '--bytecode', '--format=esm', '--splitting', ...noAutoloading, ...target];
        execFileSync(bun, ['build', ...flags, ...entries], {cwd: 'dist', stdio: ['ignore', 'ignore', 'inherit']});
      }
    };

    for (const platform of platforms) {
      if (platform === thisPlatform) compile(platform, bun);
      else withRuntime(platform, runtime => compile(platform, runtime));
    }
  });
}
