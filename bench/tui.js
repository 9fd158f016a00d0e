import {spawnSync} from 'node:child_process';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import * as esbuild from 'esbuild';
import {nodeBundle} from '../scripts/node-bundle.js';
import {projectPath} from '../test/support/run.js';
import {keys, Terminal} from '../test/support/terminal.js';

const size = {columns: 200, rows: 50};
const starts = 7;
const presses = 40;
// Longer than Ink's own limit of 30 frames a second, so that the bare list never waits for it.
const betweenKeys = 45;
const endOfFrame = '\x1B[?2026l';
const absent = 'zq-not-in-any-log';

/** Each kind of action: the keys that lead to it, then the keys that are timed in turn. */
const actions = {
  'next row': {before: '2G', timed: ['k']},
  'page': {before: '2G', timed: ['b']},
  'first and last row': {before: '2G', timed: ['g', 'G']},
  'change view': {before: '6', timed: ['1', '2', '3', '4', '5', '6']},
  'inspect and close': {before: '2G', timed: [keys.enter, 'q']},
  'next finding': {before: '2g', timed: ['e']},
  'findings pane': {before: '1g', timed: ['e']},
  'mark': {before: '2G', timed: ['m']},
  'help': {before: '2', timed: ['?']},
};

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

/** Milliseconds from now to the last byte of the next frame, or undefined if the screen did not change. */
function nextFrame(terminal, patience) {
  const start = performance.now();
  return new Promise(resolve => {
    const finish = time => {
      listener.dispose();
      clearTimeout(timer);
      resolve(time);
    };

    const timer = setTimeout(finish, patience);
    const listener = terminal.process.onData(() => terminal.output.slice(-64).includes(endOfFrame) && finish(performance.now() - start));
  });
}

async function quiet(terminal) {
  while (await nextFrame(terminal, 1500) !== undefined);
}

async function firstFrame(start) {
  const began = performance.now();
  const terminal = start();
  await nextFrame(terminal, 60_000);
  const time = performance.now() - began;
  terminal.stop();
  await terminal.ended();
  return time;
}

async function keyToFrame(terminal, key) {
  await pause(betweenKeys);
  const frame = nextFrame(terminal, 2000);
  terminal.process.write(key);
  return frame;
}

/** The two programs take turns, so that a busy machine slows both alike. An action with nothing to act on in this input is left out. */
async function timeAction(ours, bare, {before, timed}) {
  ours.process.write(before);
  await pause(300);
  const [times, references] = [[], []];
  for (let count = 0; count < presses; count++) {
    times.push(await keyToFrame(ours, timed[count % timed.length]));
    if (times.at(-1) === undefined) return undefined;
    references.push(await keyToFrame(bare, 'j'));
  }

  return {ours: percentile(times, 0.95), reference: percentile(references, 0.95)};
}

async function timeSearch(ours, input) {
  const [times, references] = [[], []];
  for (let count = 0; count < 3; count++) {
    await ours.press('2/', 'Search all text');
    let began = performance.now();
    await ours.press(absent, `Not found: ${absent}`);
    times.push(performance.now() - began);
    await ours.press(keys.ctrlC, '? help');
    began = performance.now();
    spawnSync('grep', ['-rci', absent, input]);
    references.push(performance.now() - began);
  }

  return {ours: percentile(times, 0.5), reference: percentile(references, 0.5)};
}

/**
 * Times the investigator on one input, beside a bare Ink list that is bundled in the same way.
 * `program` is the path of cli.js or of an executable, and `environment` is the whole of a clean one.
 */
export async function benchTui({program, input, environment}) {
  const folder = mkdtempSync(join(tmpdir(), 'bench-tui-'));
  const bareList = join(folder, 'bare-list.mjs');
  await esbuild.build({...nodeBundle, absWorkingDir: projectPath(), entryPoints: ['bench/bare-list.jsx'], jsx: 'automatic', outfile: bareList});
  const started = [];
  const start = (file, ...args) => {
    const [command, ...rest] = /\.m?js$/.test(file) ? [process.execPath, file, ...args] : [file, ...args];
    started.push(new Terminal(command, rest, {...size, cwd: folder, env: {LANG: 'C.UTF-8', ...environment}, patience: 600_000}));
    return started.at(-1);
  };

  try {
    const [times, references] = [[], []];
    for (let count = 0; count < starts; count++) {
      times.push(await firstFrame(() => start(program, input)));
      references.push(await firstFrame(() => start(bareList)));
    }

    const rows = [{name: 'first frame', ours: percentile(times, 0.5), reference: percentile(references, 0.5)}];
    const [ours, bare] = [start(program, input), start(bareList)];
    await ours.see(/\d events?/);
    ours.process.write('3');
    await ours.until(() => ours.text.includes('[3 Losses') && !ours.text.includes('Working out'), 'the losses');
    await quiet(ours);
    for (const [name, action] of Object.entries(actions)) {
      const result = await timeAction(ours, bare, action);
      if (result) rows.push({name: `key to frame, p95: ${name}`, ...result});
    }

    rows.push({name: 'search that finds nothing, beside grep -ci', ...await timeSearch(ours, input)});
    return rows.map(row => ({...row, unit: 'ms'}));
  } finally {
    for (const terminal of started) terminal.stop();
    rmSync(folder, {recursive: true, force: true});
  }
}
