import {join} from 'node:path';
import {presumedAgent, type HookedAgent} from '../../agents/index.ts';
import {DeposeError} from '../../util/error.ts';
import {shellWord} from '../../util/text.ts';
import {createCopyStore} from '../copies/content.ts';
import {copiesName} from '../store-layout.ts';
import {createStore, storeFolder} from '../store.ts';
import {agentsFor, commandFor, fileOf, filesOf, hookProgram, whyIdle, type Setup} from './agents.ts';
import {readSettings, setHooks} from './settings.ts';
import {checkShimNames, installShims, removeShims, shimFolder, wantedShims} from './shims.ts';

export const pathLine = (home: string) => (process.env['SHELL']?.endsWith('/fish')
  ? `fish_add_path --path --move ${shellWord(shimFolder(home))}`
  : `export PATH=${shellWord(shimFolder(home))}:"$PATH"`);

export type Hooked = {agent: string; name: string; settings: string; changed: boolean; notice?: string; error?: string};

/** One agent's unusable settings do not cost the others their hooks. */
function hook(agent: HookedAgent, {project}: Setup, command?: string): Hooked {
  const files = filesOf(agent, project);
  const about = {agent: agent.id, name: agent.name, settings: files.at(-1)!.path};
  try {
    const file = command === undefined ? undefined : fileOf(agent, project);
    const changed = files.filter(each => setHooks(each, each.path === file?.path ? command : undefined));
    return {...about, settings: (file ?? changed[0])?.path ?? about.settings, changed: changed.length > 0, notice: file && whyIdle(file)};
  } catch (error) {
    if (!(error instanceof DeposeError)) throw error;
    return {...about, changed: false, error: `${error.message} ${error.remedy}`};
  }
}

/** The presumed agent's part also stands at the top of the result. */
function withPresumed(agents: Hooked[]) {
  const {settings, changed = false} = agents.find(({agent}) => agent === presumedAgent.id) ?? {};
  return {settings, changed, agents};
}

/** Shims belong to the user, so a project gets only those that are named. */
export function install(setup: Setup, keepsCopies: boolean) {
  const {home, project, shims} = setup;
  const agents = agentsFor(setup);
  checkShimNames(shims);
  // First, so that nothing is made if this file cannot be parsed.
  const hooksDisabled = agents.includes(presumedAgent) && readSettings(fileOf(presumedAgent, project)).disableAllHooks === true;
  createStore(home);
  if (keepsCopies) createCopyStore(join(home, copiesName));
  const names = project === undefined ? wantedShims(home, shims) : shims;
  return {
    ...withPresumed(agents.map(agent => hook(agent, setup, commandFor(agent, home, keepsCopies)))),
    hooksDisabled,
    store: storeFolder(home),
    copies: keepsCopies ? join(home, copiesName) : null,
    shims: names.length > 0 ? installShims(home, names, keepsCopies ? hookProgram() : undefined) : undefined,
    pathLine: pathLine(home),
  };
}

/** With agents or shims named, only those go. */
export function uninstall(setup: Setup) {
  const {home, project, agents, shims} = setup;
  const isSome = agents.length + shims.length > 0;
  const hooked = (isSome ? agents : agentsFor(setup)).map(agent => hook(agent, setup));
  const removed = removeShims(home, isSome || project !== undefined ? shims : undefined);
  return {...withPresumed(hooked), store: storeFolder(home), shims: removed, shimFolder: shimFolder(home)};
}
