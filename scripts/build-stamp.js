// Tells whether a build would change anything. It compares content, since file times survive copying and checkouts badly.
import {createHash} from 'node:crypto';
import {existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';

const inputs = ['source', 'scripts', 'rules', 'templates', 'fixtures', 'package.json', 'tsconfig.json', 'node_modules/.package-lock.json'];
const stampPath = '.generated/stamp';

function filesAt(path) {
  const stats = statSync(path, {throwIfNoEntry: false});
  if (!stats) return [];
  return stats.isDirectory() ? readdirSync(path).sort().flatMap(name => filesAt(join(path, name))) : [path];
}

function digest(paths) {
  const hash = createHash('sha256');
  for (const path of paths.flatMap(each => filesAt(each))) hash.update(`\0${path}\0`).update(readFileSync(path));
  return hash.digest('hex');
}

/** Runs `build` unless its inputs and its output are both as the last build left them. */
export async function unlessCurrent(build) {
  const before = digest(inputs);
  const stamp = () => `${before} ${digest(['dist'])}`;
  if (existsSync(stampPath) && readFileSync(stampPath, 'utf8') === stamp()) return;
  rmSync(stampPath, {force: true});
  await build();
  writeFileSync(stampPath, stamp());
}
