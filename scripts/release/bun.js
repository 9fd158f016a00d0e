// Bun is no devDependency: its runtimes are large, and only a release needs them.
import {execFileSync} from 'node:child_process';
import {hash} from 'node:crypto';
import {mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

export const bunVersion = '1.5.0';

/** By our name for a platform: Bun's name for it, and the `dist.integrity` of the npm package `@oven/bun-<that name>`. */
export const platforms = {
  'linux-x64': ['linux-x64', 'sha512-D42dKQKqEJGGJ7ECSHkF8BV2M/nTP6ZJPr1p1ph3LHo79R4WPicLRDewd9O7yLRnExExNmr033YebWE8INHAPg=='],
  'linux-arm64': ['linux-aarch64', 'sha512-2wuCl4uzDRyEcce91YcO/znzgCJPHNQ4tWp8tA24hreFW0jVlOwochNZ4ikPQ7rLFuh13ZpnWj766m3JcrVYhQ=='],
  'linux-x64-musl': ['linux-x64-musl', 'sha512-GMoAjsyAqgmE/8oOvyzs836TnfCbdzm3lH1ydY8W3SfttCw8WyfgrN/NSGep9umWH9wNYsjxHNv/IBXpDgTarA=='],
  'linux-arm64-musl': ['linux-aarch64-musl', 'sha512-uHMFw7IYa4SdOzGx2VOspHzhfnokhjDzijTBIXmLDLMlhruztINa8fPrglLXcO+NW72EczF1u/Uh6mFKs+tizQ=='],
  'darwin-x64': ['darwin-x64', 'sha512-89GflEv5byPV6J6z+Zxu0l6HOxoNp69bY1gDezNp9Cxjb1Oy+ZHf8+9XrOfEdPxgAItKGsQBzaJTGtHdFYEJRg=='],
  'darwin-arm64': ['darwin-aarch64', 'sha512-4TxAYZCfVYcbjWLSCJQHnSHy6MO+XcVeyntguKYiUZfuYsQAVb3M0urLb4e6GkUosL6r3hfbZUwvjKTiG3uNNQ=='],
};

const isMusl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;
export const thisPlatform = `${process.platform}-${process.arch}${isMusl ? '-musl' : ''}`;

/** Calls `job` with the path of a platform's runtime, which is removed afterwards. npm's cache keeps the download. */
export function withRuntime(platform, job) {
  if (!platforms[platform]) throw new Error(`Executables cannot be built on ${platform}. Use one of ${Object.keys(platforms).join(', ')}.`);
  const [name, integrity] = platforms[platform];
  const spec = `@oven/bun-${name}@${bunVersion}`;
  const folder = mkdtempSync(join(tmpdir(), 'depose-bun-'));
  try {
    const tarball = execFileSync('npm', ['pack', spec, '--prefer-offline', '--loglevel=error'], {cwd: folder, encoding: 'utf8'}).trim();
    const found = `sha512-${hash('sha512', readFileSync(join(folder, tarball)), 'base64')}`;
    if (found !== integrity) throw new Error(`${spec} is not the pinned file: expected ${integrity}, found ${found}.`);
    execFileSync('tar', ['-xzf', tarball], {cwd: folder});
    job(join(folder, 'package/bin/bun'));
  } finally {
    rmSync(folder, {recursive: true, force: true});
  }
}
