import {spawn} from 'node:child_process';
import {mkdirSync, mkdtempSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {fileURLToPath} from 'node:url';

export const projectPath = (...parts) => join(fileURLToPath(new URL('../..', import.meta.url)), ...parts);

/** Only for tests under test/system. */
export const sharedPath = (...parts) => projectPath('..', 'shared', ...parts);

/** A new folder that is removed with the test file's sandbox, holding `files` (path to content). */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'scratch-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), {recursive: true});
    writeFileSync(join(folder, path), content);
  }

  return folder;
}

export const cleanEnvironment = (home = scratch(), extra = {}) =>
  ({PATH: process.env.PATH, HOME: home, TMPDIR: scratch(), LANG: 'C.UTF-8', DEPOSE_OFFLINE: '1', ...extra});

/** Runs a built program in a clean environment. Resolves to `{code, stdout, stderr, bytes, json}`. */
export function run(args, {home, env, cwd = scratch(), input, program = 'cli.js'} = {}) {
  const child = spawn(process.execPath, [projectPath('dist', program), ...args], {cwd, env: cleanEnvironment(home, env)});
  const out = [];
  const errors = [];
  child.stdout.on('data', piece => out.push(piece));
  child.stderr.on('data', piece => errors.push(piece));
  child.stdin.end(input);
  return new Promise(resolve => {
    child.on('close', code => {
      const bytes = Buffer.concat(out);
      const stdout = bytes.toString();
      resolve({code, bytes, stdout, stderr: Buffer.concat(errors).toString(), json: () => JSON.parse(stdout)});
    });
  });
}

export const jsonLines = text => text.split('\n').filter(Boolean).map(line => JSON.parse(line));
