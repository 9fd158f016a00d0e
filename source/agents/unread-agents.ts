// Agents whose logs cannot be read yet. They are known only so that each can be named as a gap.
import {isAbsolute} from 'node:path';
import picomatch from 'picomatch';
import type {Search} from '../sources/discovery/search.ts';
import {once} from '../util/once.ts';
import {baseName} from '../util/paths.ts';
import type {KnownAgent} from './agent.ts';
import {applicationData} from './usual-places.ts';

type UnreadAgent = KnownAgent & {
  /** Where its logs lie in a home. */
  places: string[];
  /** Logs that can be told by their name, wherever they were copied to. */
  names?: string[];
  /** How a log starts, without the spaces of pretty-printing. */
  start?: RegExp;
};

const aiderLog = '.aider.chat.history.md';

export const unreadAgents: UnreadAgent[] = [
  {
    name: 'Aider',
    places: [aiderLog],
    start: /^\s*# aider chat started at /,
    keyedSettings: [String.raw`\.aider\.conf\.yml`],
    protects: {'agent-record': [aiderLog]},
  },
  {
    name: 'Amp',
    places: ['.local/share/amp/{threads,history.jsonl}', '.cache/amp/logs/threads'],
    start: /^\{"v":\d+,"id":"T-/,
    logins: [String.raw`\.?amp/(?:accounts|ide|oauth)(?:/[^/]*)?`],
  },
  {name: 'Antigravity in its binary form', places: ['.gemini/antigravity*/conversations']},
  {name: 'Continue', places: [], protects: {'agent-record': ['.continue/sessions/']}},
  {name: 'GitHub Copilot CLI in its first form', places: ['.copilot/history-session-state']},
  {name: 'Cursor as plain text', places: ['.cursor/projects/*/agent-transcripts/*.txt']},
  {
    name: 'Goose',
    places: ['.local/share/goose/sessions', 'Library/Application Support/Block/goose/sessions', 'AppData/Roaming/Block/goose/data/sessions'],
    names: ['sessions/sessions.db'],
    start: /^\{"working_dir":/,
    logins: [String.raw`\.config/goose(?:/[^/]*)?`],
  },
  {
    name: 'Kiro in its editor or its database',
    places: [
      '.kiro/sessions/{[^c.],c[^l]}*',
      ...['.local/share', 'Library/Application Support', 'AppData/Local'].map(folder => `${folder}/kiro-cli/data.sqlite3`),
      ...applicationData.map(folder => `${folder}/Kiro/User/globalStorage/kiro.kiroagent`),
    ],
  },
  {
    name: 'Windsurf',
    places: ['.codeium/windsurf*/cascade', '.windsurf/transcripts'],
    start: /^\{[^\n]*"(?:user_input":\{"user_response|planner_response":\{"response)":/,
  },
];

/** Variables that move a place, with the start of it that they stand for. */
const movedBy = {
  XDG_DATA_HOME: '.local/share/', XDG_CONFIG_HOME: '.config/', COPILOT_HOME: '.copilot/',
  CURSOR_DATA_DIR: '.cursor/', GEMINI_CLI_HOME: '',
};

/** The logs that are written into each project. */
export const projectLogs = [aiderLog];

/** What follows the folder in which an agent keeps logs for every project that was ever opened. */
export const perProject = /(?<=\/(?:\.kiro\/sessions|\.cursor\/projects))\/.*/;

/** The places of each agent that exist in a home. */
export function* unreadLogsIn(search: Search, home: string, variables: Record<string, string | undefined>) {
  // On macOS a look into the user's own folders asks for consent, so that takes a sign of Aider.
  const isLive = search.confinement.boundary === undefined;
  const depth = search.matching(home, '.aider').length > 0 ? 3 : isLive ? Number(process.platform !== 'darwin') : 2;
  const projects = Array.from({length: depth}, (_, index) => `${'[^.]*/'.repeat(index + 1)}${aiderLog}`);
  const moves = Object.entries(movedBy).filter(([variable]) => isAbsolute(variables[variable] ?? ''));
  for (const {name, places} of unreadAgents) {
    const moved = moves.flatMap(([variable, start]) =>
      places.filter(place => place.startsWith(start)).flatMap(place => search.matching(variables[variable]!, place.slice(start.length))));
    const paths = [...places, ...places.includes(aiderLog) ? projects : []].flatMap(place => search.matching(home, place));
    yield {name, paths: [...paths, ...moved]};
  }
}

// Every path of a named folder is tried, so most are ruled out by their last part alone.
const globs = once(() => {
  const each = unreadAgents.map(({name, places, names = []}) => ({name, patterns: [...places, ...names]}));
  const matcher = (patterns: string[]) => picomatch(patterns, {dot: true});
  return {
    mayEnd: matcher([...new Set(each.flatMap(({patterns}) => patterns.map(pattern => pattern.replace(/.*\//, ''))))]),
    agents: each.map(({name, patterns}) => ({name, fits: once(() => matcher(patterns.map(pattern => `**/${pattern}`)))})),
  };
});

/** The agent that keeps its logs at exactly this path. */
export const agentAt = (path: string) =>
  (globs().mayEnd(baseName(path)) ? globs().agents.find(({fits}) => fits()(path))?.name : undefined);

/** The agent whose log starts with this text, which has no spaces of pretty-printing. */
export const agentOfText = (compact: string) => unreadAgents.find(({start}) => start?.test(compact))?.name;
