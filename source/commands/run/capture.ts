import {statSync} from 'node:fs';
import {hookedAgents, presumedAgent} from '../../agents/index.ts';
import type {Setup} from '../../capture/install/agents.ts';
import type {Hooked} from '../../capture/install/install.ts';
import {deposeHome} from '../../runtime/files.ts';
import {refuseOnWindows} from '../../runtime/windows.ts';
import {usageError} from '../../util/error.ts';
import {byteSize, counted} from '../../util/text.ts';
import {day} from '../../util/time.ts';
import {ageOf, boundOf} from '../../util/typed-time.ts';
import {defineCommand, givenNames, spelling, usageRemedy, type Command, type FlagValues} from '../command.ts';
import {printResult, printVerdict, type Lines} from '../output.ts';

const usage = 'depose-tui capture install|uninstall|status|prune';

const flags = {
  agent: {value: 'ID', repeatable: true, help: `Only this agent's hooks, whether or not it is found: ${hookedAgents.map(({id}) => id).join(', ')}`},
  project: {value: 'DIR', help: `${presumedAgent.name}'s hooks for this project only, in its ${presumedAgent.hooks.projectFile}`},
  shim: {value: 'PROGRAM', repeatable: true, help: 'With install: shim this program too. With uninstall: remove only this shim'},
  noCopies: {help: 'With install: only record, and keep no copy of what a call would destroy'},
  olderThan: {value: 'TIME', help: 'With prune: delete records and copies from before this date, or of this age (a day or more), such as 90d'},
  dryRun: {help: 'With prune: say what would be deleted'},
  json: {help: 'Print JSON'},
} as const;

type Given = FlagValues<typeof flags>;
type Action = {takes: string[]; run(setup: Setup, given: Given): Promise<{json: unknown; lines: Lines; code?: number}>};

const listed = (label: string, names: string[] = []) => names.length > 0 && `${label}${names.join(', ')}`;

const hookLines = (agents: Hooked[], ifChanged: string, otherwise: string) => agents
  .flatMap(({name, settings, changed, notice, error}) =>
    [error ? `not changed for ${name}: ${error}` : `${changed ? ifChanged : otherwise} ${settings}, for ${name}`, ...notice ? [`  ${notice}`] : []])
  .map((line, index) => (index === 0 ? 'Hooks' : '').padEnd(9) + line);

const codeOf = (agents: Hooked[]) => (agents.some(({error}) => error) ? 2 : 0);

const install: Action = {
  takes: ['agent', 'project', 'shim', 'noCopies'],
  async run(setup, {noCopies}) {
    const json = (await import('../../capture/install/install.ts')).install(setup, !noCopies);
    const {agents, shims, store, copies, pathLine} = json;
    const advice = 'To use the shims, end your shell\'s start-up file with this line, and start the agent from a new shell:';
    const lines = [
      ...hookLines(agents, 'installed in', 'already installed in'),
      shims ? `Shims    ${shims.shimmed.join(', ') || 'none'}` : 'Shims    unchanged: they are installed for the user, without --project',
      listed('         Not on PATH, so not shimmed: ', shims?.absent),
      listed('         Left alone, since another file has the name: ', shims?.taken),
      `Records  ${store}`,
      copies ? `Copies   ${copies}, of files that a call is about to destroy. --no-copies turns this off` : 'Copies   none are kept',
      ...shims?.shimmed.length ? ['', advice, `  ${pathLine}`] : [],
      '',
      'The records lie on this host, within the agent\'s reach. To check the setup: depose-tui capture status',
    ];
    return {json, lines, code: codeOf(agents)};
  },
};

const uninstall: Action = {
  takes: ['agent', 'project', 'shim'],
  async run(setup) {
    const json = (await import('../../capture/install/install.ts')).uninstall(setup);
    const {agents, shims, shimFolder, store} = json;
    const advice = shims.length === 0 ? [] : [
      '', 'Open shells remember where a shim was, so a script that only passes the call on stays in its place.',
      setup.shims.length > 0 ? `Once those shells are closed, you can delete it from ${shimFolder}.`
        : `Take the PATH line out of your shell's start-up file. Once those shells are closed, you can delete the scripts in ${shimFolder}.`,
    ];
    const rest = [listed('Shims    removed: ', shims) || 'Shims    none removed', `Records  kept in ${store}`, ...advice];
    return {json, lines: [...hookLines(agents, 'removed from', 'none in'), ...rest], code: codeOf(agents)};
  },
};

const status: Action = {
  takes: ['agent', 'project'],
  async run(setup) {
    const checks = (await import('../../capture/install/status.ts')).captureStatus(setup);
    const ok = checks.every(check => check.status !== 'fail');
    const width = Math.max(...checks.map(({name}) => name.length));
    const lines = checks.map(check => `${check.status.toUpperCase().padEnd(4)}  ${check.name.padEnd(width)}  ${check.detail}`);
    return {json: {ok, checks: checks.map(check => ({...check, ok: check.status !== 'fail'}))}, lines, code: ok ? 0 : 1};
  },
};

function cutOff(olderThan: string | undefined) {
  if (olderThan === undefined) {
    throw usageError('Say which records to delete.', 'Give an age or a date, as in --older-than 90d or --older-than 2026-03-01.');
  }

  const now = Date.now();
  const {time, notice} = boundOf(olderThan, 'first', now);
  if (time > now) throw usageError(`--older-than ${olderThan} is in the future, so every record would go. Nothing was deleted.`, 'Check the year.');
  const isDated = ageOf(olderThan) === undefined && /\b\d{4}\b/.test(olderThan);
  if (now - time < day && !isDated) {
    throw usageError(
      `--older-than ${olderThan} is less than a day ago, so nearly every record would go. Nothing was deleted.`,
      'Give at least 1d. An m means minutes: six months is 6mo or 180d. To delete newer records too, give a full date and time.',
    );
  }

  return {time, notice};
}

const prune: Action = {
  takes: ['olderThan', 'dryRun'],
  async run({home}, {olderThan, dryRun}) {
    const {time: before, notice} = cutOff(olderThan);
    const json = (await import('../../capture/store.ts')).prune(home, before, {dryRun});
    const deleted = `${counted(json.removed.length, 'file')} (${byteSize(json.bytes)})`;
    return {json, lines: [notice, `${dryRun ? 'Would delete' : 'Deleted'} ${deleted}, keeping ${json.kept}.`]};
  },
};

function actionFor([verb = '', ...operands]: string[], given: Given) {
  const action = new Map(Object.entries({install, uninstall, status, prune})).get(verb);
  const remedy = usageRemedy(usage);
  if (!action) throw usageError(verb ? `There is no command "capture ${verb}".` : 'Say what to do about capture.', remedy);
  if (operands.length > 0) throw usageError(`"capture ${verb}" takes no argument.`, remedy);
  const stray = givenNames(given).find(name => name !== 'json' && !action.takes.includes(name));
  if (stray) throw usageError(`"capture ${verb}" does not take ${spelling(stray)}.`, remedy);
  return action;
}

function agentNamed(id: string, project: string | undefined) {
  const agent = hookedAgents.find(each => each.id === id);
  if (!agent) throw usageError(`Capture has no hooks for "${id}".`, `Give --agent one of: ${hookedAgents.map(each => each.id).join(', ')}.`);
  if (project !== undefined && !agent.hooks.projectFile) {
    throw usageError(`A project's hooks for ${agent.name} would be committed, with this machine's paths.`, 'Leave out --project.');
  }

  return agent;
}

const manage = defineCommand({
  usage,
  about: 'Installs hooks in the agents that it finds, and shell shims. They record each action as it runs, so that a transcript can be checked\n'
    + 'against a second record. They first keep a copy of each file that a call would destroy, for "recover".\n'
    + '"status" tries each part, and exits with 1 if one fails. "uninstall" keeps the records and the copies.',
  flags,
  examples: [
    'depose-tui capture install', 'depose-tui capture install --shim docker --shim git', 'depose-tui capture install --project .',
    'depose-tui capture status', 'depose-tui capture prune --older-than 90d',
  ],
  async run(operands, given) {
    refuseOnWindows('Capture needs a POSIX shell, so it records only an agent that runs in WSL2.');
    const action = actionFor(operands, given);
    const {project, shim} = given;
    if (project !== undefined && !statSync(project, {throwIfNoEntry: false})?.isDirectory()) {
      throw usageError(`${project} is not a folder.`, `Give --project the folder in which ${presumedAgent.name} is started.`);
    }

    const agents = [...new Set(given.agent.flatMap(ids => ids.split(',')))].map(id => agentNamed(id, project));
    const {json, lines, code} = await action.run({home: deposeHome(), project, agents, shims: shim.flatMap(names => names.split(','))}, given);
    return printVerdict(code ?? 0, async () => printResult(json, lines, given));
  },
});

/** The hook bypasses the parser, whose exit code for a usage error would block the agent's call. */
const capture: Command = async argv => {
  if (argv[0] !== 'hook') return manage(argv);
  const {runHook} = await import('../../capture/hook.ts');
  const named = hookedAgents.find(({id}) => id === argv[1]);
  const [{id, hooks}, rest] = [named ?? presumedAgent, argv.slice(named ? 2 : 1)];
  await runHook(rest[0]?.startsWith('/') ? rest : [deposeHome()], id, hooks);
  return 0;
};

export default capture;
