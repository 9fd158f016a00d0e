import {readFile} from 'node:fs/promises';
import {listed} from './bundled-packages.js';

/** On loading, meow sorts a table of licences to tidy a package.json that we never ask it about. This puts that off until it is asked. */
const lazyMeow = {
  name: 'lazy-meow',
  setup: build => build.onLoad({filter: /meow[\\/]build[\\/]dependencies\.js$/}, async ({path}) => ({
    contents: (await readFile(path, 'utf8')).replace('= requireNormalize();', '= (...given) => requireNormalize()(...given);'),
  })),
};

/** The esbuild options of everything that runs under Node. */
export const nodeBundle = {
  ...listed,
  plugins: [...listed.plugins, lazyMeow],
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  minify: true,
  logLevel: 'warning',
  define: {'process.env.NODE_ENV': '"production"'},
  // Ink imports this optional package, and marking it external crashes at start.
  alias: {'react-devtools-core': './scripts/empty-module.js'},
  banner: {js: "import {createRequire as __createRequire} from 'node:module';const require = __createRequire(import.meta.url);"},
};
