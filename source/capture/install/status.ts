// Each recorder is tried for real, with a scratch store, so that the evidence gets no record of the trial.
import {spawnSync} from 'node:child_process';
import {existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import {sha256Hex} from '#sha256';
import {presumedAgent, type HookedAgent} from '../../agents/index.ts';
import {causeOf, DeposeError, quietly} from '../../util/error.ts';
import {totalBytes} from '../../util/lists.ts';
import {byteSize, counted, isoTime, withCommas} from '../../util/text.ts';
import {budgets} from '../copies/content.ts';
import {omissions} from '../copies/list.ts';
import {contentPath, copiesName, failuresName} from '../store-layout.ts';
import {storedFiles, storeFolder, surveyCopies} from '../store.ts';
import {agentsFor, commandFor, fileOf, hookProgram, whyIdle, type Setup} from './agents.ts';
import {pathLine} from './install.ts';
import {isExecutable, pathFolders} from './programs.ts';
import {shimScript} from './scripts.ts';
import {ownHooks, readSettings} from './settings.ts';
import {installedShims, isCurrent, realProgram, shimFolder, wantedShims} from './shims.ts';

type Check = {name: string; status: 'ok' | 'warn' | 'fail'; detail: string};
type Verdict = [Check['status'], string];

const token = 'depose-trial';
const timeout = 10_000;

/** Tries something in a scratch home. That lies in the real one, since /tmp may forbid running programs. */
function trial(home: string, attempt: (scratch: string) => boolean) {
  const scratch = mkdtempSync(join(home, '.trial-'));
  try {
    return attempt(scratch);
  } finally {
    rmSync(scratch, {recursive: true, force: true});
  }
}

const isRecorded = (scratch: string) => storedFiles(scratch).some(({path}) => readFileSync(path, 'utf8').includes(token));

const hookWorks = (agent: HookedAgent, home: string) => trial(home, scratch => {
  const input = JSON.stringify(agent.hooks.trialInput(token, 'true', scratch));
  const {status} = spawnSync('/bin/sh', ['-c', commandFor(agent, scratch, false)], {input, timeout});
  return status === (agent.hooks.noOpinionCode ?? 0) && isRecorded(scratch) && !existsSync(join(scratch, failuresName));
});

const shimWorks = (home: string) => trial(home, scratch => {
  mkdirSync(join(scratch, 'real'));
  writeFileSync(join(scratch, 'real/trial'), '#!/bin/sh\necho "$1"\n', {mode: 0o700});
  writeFileSync(join(scratch, 'trial'), shimScript('trial', scratch), {mode: 0o700});
  const {stdout} = spawnSync(join(scratch, 'trial'), [token], {env: {PATH: join(scratch, 'real')}, timeout, encoding: 'utf8'});
  return stdout === `${token}\n` && isRecorded(scratch);
});

const isOpenToOthers = (folder: string) => existsSync(folder) && (statSync(folder).mode & 0o077) !== 0;
const notPrivate = (folder: string): Verdict => ['fail', `Other users have access to ${folder}. Run: depose-tui capture install`];

const unquoted = (word: string) => word.replace(/'([^']*)'|\\(')/g, '$1$2');

/** A command that is not the one we would write is never run: a project's settings can come from anyone. */
function whyDifferent(command: string) {
  const script = command.startsWith('/bin/sh -c ') ? unquoted(command) : command;
  const words = /NODE_EXTRA_CA_CERTS; (.*?) \|\| /s.exec(script)?.[1]?.match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? [];
  const paths = words.filter(word => word !== '--copies').slice(0, -1).map(word => unquoted(word)).filter(word => word.startsWith('/'));
  const missing = paths.find(path => !existsSync(path));
  return missing ? `The hook's program has moved: ${missing} is missing, so nothing is recorded.`
    : 'The hooks were edited, or installed by another version or copy of depose-tui or Node, or for another DEPOSE_HOME, so they were not tried.';
}

const keepsCopies = (agent: HookedAgent, project: string | undefined) =>
  quietly(() => ownHooks(fileOf(agent, project)).some(({command}) => command.includes(' --copies ||'))) ?? false;

/** From the most particular file to the most general: the first that speaks decides. */
function disabledFor(project = '.') {
  const local = fileOf(presumedAgent, project);
  const files = [local, {...local, path: join(dirname(local.path), 'settings.json')}, fileOf(presumedAgent)];
  const deciding = files.find(each => readSettings(each).disableAllHooks !== undefined);
  return deciding && readSettings(deciding).disableAllHooks === true ? `disableAllHooks in ${deciding.path} turns the hooks off. Remove it.` : undefined;
}

function hooks(agent: HookedAgent, setup: Setup): Verdict {
  const {home, project, agents} = setup;
  const {events, entry} = agent.hooks;
  const file = fileOf(agent, project);
  const remedy = `Run: depose-tui capture install${project === undefined ? '' : ' --project DIR'}`;
  const installed = ownHooks(file);
  if (installed.length === 0) {
    // An agent may have been left out on purpose, but something must be recorded.
    const isLeftOut = agents.length === 0 && agentsFor(setup).some(other => quietly(() => ownHooks(fileOf(other, project)).length));
    return [isLeftOut ? 'warn' : 'fail', `Not installed in ${file.path}. ${remedy}`];
  }

  const lacking = events.filter(event => !installed.some(own => own.event === event));
  if (lacking.length > 0) return ['fail', `Not installed in ${file.path} for ${lacking.join(', ')}. ${remedy}`];
  const wanted = commandFor(agent, home, keepsCopies(agent, project));
  const different = installed.find(own => !isDeepStrictEqual(own.entry, entry(wanted)));
  const gone = hookProgram(agent).some(word => word.startsWith('/') && !existsSync(word));
  if (different ?? gone) return ['fail', `${whyDifferent(different?.command ?? wanted)} ${remedy}`];
  const idle = agent === presumedAgent ? disabledFor(project) : whyIdle(file);
  if (idle) return ['fail', `Installed in ${file.path}, but not run. ${idle}`];
  return hookWorks(agent, home)
    ? ['ok', `Installed in ${file.path}. A trial call was recorded.`]
    : ['fail', `A trial call was not recorded. ${remedy}`];
}

function shims({home, project}: Setup): Verdict {
  const installed = installedShims(home);
  const remedy = 'Run: depose-tui capture install';
  if (installed.length === 0) return [project === undefined ? 'fail' : 'warn', `Not installed. ${remedy}`];
  const stale = installed.filter(name => !(isCurrent(home, name) || isCurrent(home, name, hookProgram())) || !realProgram(home, name));
  if (stale.length > 0) return ['fail', `Edited or out of date, or the real program is gone: ${stale.join(', ')}. ${remedy}`];
  if (!shimWorks(home)) return ['fail', `A trial shim did not run or did not record. Check that programs may be run from ${home}.`];
  const uncovered = wantedShims(home).filter(name => !installed.includes(name) && realProgram(home, name));
  if (uncovered.length > 0) return ['warn', `On PATH, with no shim: ${uncovered.join(', ')}. ${remedy}`];
  return ['ok', `${installed.join(', ')}. A trial call was recorded and passed on.`];
}

function order({home}: Setup): Verdict | undefined {
  const installed = installedShims(home);
  if (installed.length === 0) return undefined;
  const passedBy = installed.filter(name => {
    const first = pathFolders().map(folder => join(folder, name)).find(path => isExecutable(path));
    return !first || realpathSync(first) !== realpathSync(join(shimFolder(home), name));
  });
  if (passedBy.length === 0) return ['ok', 'The shims come first on PATH.'];
  const remedy = `End your shell's start-up file with: ${pathLine(home)}`;
  return ['fail', `The shims are not first on PATH, so nothing records ${passedBy.join(', ')}. ${remedy}`];
}

function store({home}: Setup): Verdict {
  const folder = storeFolder(home);
  if (!existsSync(folder)) return ['warn', `${folder} does not exist yet.`];
  if (isOpenToOthers(folder)) return notPrivate(folder);
  const probe = join(folder, `.trial-${process.pid}`);
  try {
    writeFileSync(probe, token, {mode: 0o600});
  } catch (error) {
    return ['fail', `${folder} cannot be written, because ${causeOf(error)}.`];
  }

  rmSync(probe);
  const files = storedFiles(home);
  const failures = files.find(({path}) => path.endsWith(failuresName));
  const held = `${folder} is writable and private, and holds ${counted(files.length, 'file')} (${byteSize(totalBytes(files))}).`;
  return failures ? ['warn', `${held} Recording last failed at ${isoTime(failures.modified)}: see ${failures.path}`] : ['ok', held];
}

/** It goes through the whole way, from the hook's input to a copy, since the part that copies is a file of its own. */
const copyingWorks = (home: string) => trial(home, scratch => {
  writeFileSync(join(scratch, 'notes.md'), token);
  const input = JSON.stringify(presumedAgent.hooks.trialInput(token, 'rm notes.md', scratch));
  spawnSync('/bin/sh', ['-c', commandFor(presumedAgent, join(scratch, 'home'), true)], {input, timeout});
  return existsSync(join(scratch, 'home', copiesName, contentPath({sha256: sha256Hex(Buffer.from(token))})));
});

function copies(setup: Setup): Verdict {
  const {home, project} = setup;
  const {store: folder, bytes, lastDay: {kept, inGit, missed}} = surveyCopies(home);
  const held = `${folder} holds ${byteSize(bytes)} of at most ${byteSize(budgets.storeBytes)}.`;
  if (!agentsFor(setup).some(agent => keepsCopies(agent, project)) && !isCurrent(home, 'rm', hookProgram())) {
    return ['ok', `None are being kept. To keep what a call would destroy, run: depose-tui capture install${bytes > 0 ? `. ${held}` : ''}`];
  }

  if (isOpenToOthers(folder)) return notPrivate(folder);
  if (!copyingWorks(home)) return ['fail', 'A trial file was not copied. Check that the disk has room, and run: depose-tui capture install'];
  const covered = `In the last day, ${counted(kept, 'file')} kept${inGit > 0 ? `, and ${withCommas(inGit)} left to git` : ''}.`;
  const lacking = missed.map(({why, count, example}) => ` Not kept, because ${omissions[why]}: ${example}${count > 1 ? ` and ${withCommas(count - 1)} more` : ''}.`);
  return [missed.length > 0 ? 'warn' : 'ok', `${held} ${covered}${lacking.join('')}`];
}

/** The presumed agent's check is `hooks`, and each other's has its id. */
const checksFor = (setup: Setup): Array<[string, (setup: Setup) => Verdict | undefined]> => [
  ...agentsFor(setup).map((agent): [string, () => Verdict] => [agent === presumedAgent ? 'hooks' : agent.id, () => hooks(agent, setup)]),
  ...Object.entries({shims, path: order, store, copies}),
];

export const captureStatus = (setup: Setup) => checksFor(setup).flatMap(([name, check]): Check[] => {
  try {
    const verdict = check(setup);
    return verdict ? [{name, status: verdict[0], detail: verdict[1]}] : [];
  } catch (error) {
    const detail = error instanceof DeposeError ? error.message : `It could not be checked, because ${causeOf(error)}.`;
    return [{name, status: 'fail', detail}];
  }
});
