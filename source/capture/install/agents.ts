// Which agents are here, and which of its files each reads hooks from.
import {existsSync, readFileSync} from 'node:fs';
import {homedir} from 'node:os';
import {join, resolve} from 'node:path';
import {fileURLToPath} from 'node:url';
import {hookedAgents, presumedAgent, type HookedAgent} from '../../agents/index.ts';
import {quietly} from '../../util/error.ts';
import {fields} from '../../util/json-values.ts';
import {parseToml} from '../../util/toml.ts';
import {findProgram} from './programs.ts';
import {hookCommand} from './scripts.ts';
import {listedEvents, ownHooks, readSettings, refusal, type SettingsFile} from './settings.ts';

/** `home` is DEPOSE_HOME. `agents` and `shims` are those that the user named. */
export type Setup = {home: string; project?: string; agents: HookedAgent[]; shims: string[]};

function folderOf({home: {folder, variable, movedBy = {}}, hooks}: HookedAgent) {
  if (hooks.staysInHome) return join(homedir(), folder);
  const otherHome = Object.keys(movedBy).map(name => movedBy[name] === '' && process.env[name]).find(Boolean);
  return resolve((variable && process.env[variable]) || join(otherHome || homedir(), folder));
}

/** Every file that may hold our hooks. A project gets them in its local file, which is not committed: they hold this machine's paths. */
export function filesOf(agent: HookedAgent, project?: string): SettingsFile[] {
  const {userFiles, projectFile} = agent.hooks;
  if (project !== undefined) return projectFile ? [{agent, path: resolve(project, projectFile)}] : [];
  return userFiles.map(file => ({...file, agent, path: join(folderOf(agent), file.name)}));
}

/** The one in which the agent would run our hooks, and where they hide none of its user's. */
export function fileOf(agent: HookedAgent, project?: string) {
  const files = filesOf(agent, project);
  const [first, last] = [files.find(({path}) => existsSync(path)), files.at(-1)!];
  const events = first && first !== last ? listedEvents(first) : [];
  if (!first || events.length === 0) return last;
  const hidden = listedEvents(last).find(event => !events.includes(event) && !ownHooks(last).some(own => own.event === event && own.index === 0));
  if (hidden) throw refusal(first.path, `hooks there would hide those for ${hidden} in ${last.path}`, 'Move those to it, then run this again.');
  return first;
}

/** The presumed agent always counts, so that an image can be prepared before that is installed. */
const isHere = (agent: HookedAgent) => agent === presumedAgent || existsSync(folderOf(agent)) || findProgram(agent.hooks.program) !== undefined;

export const agentsFor = ({agents, project}: Setup) =>
  (agents.length > 0 ? agents : hookedAgents.filter(agent => filesOf(agent, project).length > 0 && isHere(agent)));

/** The single executable is its own hook. Under Node each agent's hook is a small file of its own, which starts sooner. */
export function hookProgram({id}: HookedAgent = presumedAgent) {
  const own = id === presumedAgent.id ? [] : [id];
  return process.versions['bun']
    ? [process.execPath, 'capture', 'hook', ...own]
    : [process.execPath, fileURLToPath(new URL(`${['hook', ...own].join('-')}.cjs`, import.meta.url))];
}

/** Why the agent would not run the hook that `file` has, with the remedy. */
export function whyIdle(file: SettingsFile) {
  const {agent} = file;
  function beside(name: string) {
    const path = join(folderOf(agent), name);
    return name.endsWith('.toml') ? parseToml(readFileSync(path, 'utf8')) : readSettings({agent, path, allowsComments: true});
  }

  const entry = agent.hooks.entry(ownHooks(file)[0]!.written);
  return agent.hooks.whyIdle?.({settings: readSettings(file), entry, beside: name => fields(quietly(() => beside(name)))});
}

export const commandFor = (agent: HookedAgent, home: string, keepsCopies: boolean) =>
  hookCommand(hookProgram(agent), home, keepsCopies, agent.hooks);
