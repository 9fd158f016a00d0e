import {defineConfig} from 'vitest/config';

const shared = {testTimeout: 120_000, hookTimeout: 120_000, setupFiles: ['test/support/isolate.js']};

export default defineConfig({
  test: {
    projects: [
      {test: {...shared, name: 'core', include: ['test/**/*.test.{js,jsx}'], exclude: ['test/system/**']}},
      // These need ../shared, a browser or other Debian packages.
      {test: {...shared, name: 'system', include: ['test/system/**/*.test.{js,jsx}']}},
    ],
  },
});
