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

/** Runs any program in a clean environment. Resolves to `{code, stdout, stderr, bytes, json}`. */
export function runFile(file, args, {home, env, cwd = scratch(), input} = {}) {
  const child = spawn(file, args, {cwd, env: cleanEnvironment(home, env)});
  const out = [];
  const errors = [];
  child.stdout.on('data', piece => out.push(piece));
  child.stderr.on('data', piece => errors.push(piece));
  child.stdin.end(input);
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('close', code => {
      const bytes = Buffer.concat(out);
      const stdout = bytes.toString();
      resolve({code, bytes, stdout, stderr: Buffer.concat(errors).toString(), json: () => JSON.parse(stdout)});
    });
  });
}

/** The same, for a built program. */
export const run = (args, {program = 'cli.js', ...options} = {}) => runFile(process.execPath, [projectPath('dist', program), ...args], options);

export const jsonLines = text => text.split('\n').filter(Boolean).map(line => JSON.parse(line));
