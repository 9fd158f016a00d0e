// Where Claude Code keeps its records.
import {basename, dirname, join} from 'node:path';
import type {Search} from '../../sources/discovery/search.ts';
import {jsonLines} from '../../sources/json-record.ts';
import type {Home, Place, SideFile} from '../agent.ts';
import {applicationData, xcode} from '../usual-places.ts';

const desktopApps = [...applicationData, 'AppData/Local', 'AppData/Local/Packages/Claude_*/LocalCache/Roaming']
  .map(folder => `${folder}/Claude*/{local-agent-mode,claude-code}-sessions/*/*`);
const desktopSessions = desktopApps.flatMap(account => [account, `${account}/*`, `${account}/agent/*`]);

// Workflows keep journals of their own beside their agents' transcripts.
const transcripts = {format: 'claude-code', files: /^(?![^]*\/subagents\/(?!(?:.+\/)?agent-))[^]*\.jsonl(?:\.zst|\.gz)?$/};

/** The desktop app's own log of a session repeats the transcript, so it is needed only where that is gone. */
function* desktopLogs(search: Search, userHome: string): Iterable<Place> {
  const what = 'Claude desktop app log';
  for (const path of desktopSessions.flatMap(each => search.matching(userHome, `${each}/audit.jsonl`))) {
    if (search.matching(dirname(path), '.claude/projects/*/*.jsonl*').length === 0) yield {what, path, format: 'claude-stream', isFile: true};
    else if (search.isFirst(path)) search.note(what, path, 'skipped', 'its session\'s transcript was read');
  }
}

export const home: Home = {
  folder: '.claude',
  variable: 'CLAUDE_CONFIG_DIR',
  configName: 'claude',
  places: [
    {what: 'Claude Code transcripts', path: 'projects', ...transcripts},
    {what: 'Claude Code prompt history', path: 'history.jsonl', format: 'claude-prompts', isFile: true},
    {what: 'Claude Code file backups', path: 'file-history'},
  ],
  otherFolders: {
    sure: ['.claude*', '.config/claude*', `${xcode}/ClaudeAgentConfig`, '.ccs/instances/*', ...desktopSessions.map(each => `${each}/.claude`)],
    loose: ['*{c,C}laude*', '.*claude*/*', '.config/claude*/*', '.claude/profiles/*'],
    transcripts: 'projects/*/*-*-*-*-*.jsonl*',
  },
  traces: ['.claude*/sessions', '.config/claude/projects', xcode, ...desktopApps],
  otherPlaces: desktopLogs,
};

export const backupFiles: SideFile = [/\/file-history\/([^/]+)\/[\da-f]+@v\d+$/, 'file-backup'];

export const sideFiles: SideFile[] = [
  [/\/([^/]+)\/tool-results\/[^/]+$/, 'tool-output'],
  [/\/([^/]+)\/subagents\/(?![\da-f-]{36}\/)(?:.+\/)?agent-[^/]+\.meta\.json$/, 'subagent-meta'],
  backupFiles,
  [/\/claude(?:-\d+)?\/[^/]+\/(?:([^/]+)\/)?tasks\/[^/]+\.output$/, 'task-output'],
];

export const isPlainName = (name: string) => /^[\w-][\w.-]*$/.test(name);

export function* placesBeside(search: Search, transcript: string, sessions: ReadonlySet<string>, beside: string[]): Iterable<Place> {
  const what = 'Subagent and side files';
  const folder = dirname(transcript);
  const plainSessions = [...sessions].filter(name => isPlainName(name));
  // A folder that can be entered but not listed is still tried.
  const mayExist = (name: string) => beside.length === 0 || beside.includes(name);
  for (const name of new Set(plainSessions.flatMap(session => [session, basename(transcript).replace(jsonLines, '')]))) {
    for (const kind of mayExist(name) ? ['subagents', 'tool-results'] : []) yield {what, path: join(folder, name, kind), ...transcripts};
  }

  for (const session of basename(dirname(folder)) === 'projects' ? plainSessions : []) {
    yield {what, path: join(folder, '../../file-history', session)};
  }

  // Version 2.0 keeps subagents beside their parent, which names one only once it has finished.
  for (const name of basename(transcript).startsWith('agent-') ? [] : beside.filter(each => /^agent-.+\.jsonl$/.test(each))) {
    const path = join(folder, name);
    if (sessions.has(/"sessionId":\s*"([^"]+)"/.exec(search.text(what, path) ?? '')?.[1] ?? '')) yield {what, path, ...transcripts};
  }
}
