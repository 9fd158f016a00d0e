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

/** Resolves to `{code, signal, bytes, stdout, stderr, json}`. */
export function execute(program, args, {input, ...options}) {
  const child = spawn(program, args, options);
  const [out, errors] = [[], []];
  child.stdout.on('data', piece => out.push(piece));
  child.stderr.on('data', piece => errors.push(piece));
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code, signal) => {
      const bytes = Buffer.concat(out);
      const stdout = bytes.toString();
      resolve({code, signal, bytes, stdout, stderr: Buffer.concat(errors).toString(), json: () => JSON.parse(stdout)});
    });
  });
}

/** Runs any program in a clean environment. */
export const runFile = (file, args, {home, env, cwd = scratch(), input} = {}) => execute(file, args, {cwd, input, env: cleanEnvironment(home, env)});

/** The same, for a built program. */
export const run = (args, {program = 'cli.js', ...options} = {}) => runFile(process.execPath, [projectPath('dist', program), ...args], options);

export const jsonLines = text => text.split('\n').filter(Boolean).map(line => JSON.parse(line));
