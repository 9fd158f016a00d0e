import {basename, isAbsolute, join, resolve} from 'node:path';
import {failuresName, storedFormatOf, storeName} from '../evidence/capture-store.ts';
import type {Format} from '../evidence/source.ts';
import {addAgentFiles, historyFormatOf} from './agent-files.ts';
import type {Search} from './search.ts';
import {readClaudeSettings, readCodexSettings} from './settings.ts';

export type Variables = Record<string, string | undefined>;

const distinct = (paths: Array<string | undefined>) => [...new Set(paths)].filter((path): path is string => isAbsolute(path ?? ''));
const xdgFolders = ['.local/state', '.local/share', '.cache'];
const absolute = (path: string | undefined) => path && resolve(path);
const below = (folder: string | undefined, name: string) => folder && join(folder, name);

function addFile(search: Search, what: string, path: string, format: Format, quietIfAbsent: boolean) {
  search.report(what, path, () => {
    const file = search.reach(what, path);
    if (file?.type === 'file') search.add(file, {format});
  }, {quietIfAbsent});
}

function searchAgents(search: Search, home: string, variables: Variables) {
  const folder = (what: string, path: string, quietIfAbsent: boolean, format?: 'claude-code' | 'codex') =>
    search.report(what, path, () => addAgentFiles(search, what, path, format), {quietIfAbsent});

  const secondary = distinct([below(variables['XDG_CONFIG_HOME'], 'claude'), join(home, '.config/claude')]);
  for (const root of distinct([absolute(variables['CLAUDE_CONFIG_DIR']), join(home, '.claude'), ...secondary])) {
    folder('Claude Code transcripts', join(root, 'projects'), secondary.includes(root), 'claude-code');
    addFile(search, 'Claude Code prompt history', join(root, 'history.jsonl'), 'claude-prompts', secondary.includes(root));
    folder('Claude Code file backups', join(root, 'file-history'), secondary.includes(root));
    readClaudeSettings(search, root);
  }

  for (const root of distinct([absolute(variables['CODEX_HOME']), join(home, '.codex')])) {
    folder('Codex rollouts', join(root, 'sessions'), false, 'codex');
    folder('Codex archived rollouts', join(root, 'archived_sessions'), true, 'codex');
    addFile(search, 'Codex prompt history', join(root, 'history.jsonl'), 'codex-prompts', true);
    readCodexSettings(search, root);
  }
}

function searchHistories(search: Search, home: string, variables: Variables) {
  const what = 'Shell history';
  const inFolder = (folder: string) => search.list(what, folder).map(name => join(folder, name)).filter(path => historyFormatOf(path));
  const usual = ['.bash_history', '.zsh_history', '.local/share/fish/fish_history'].map(name => join(home, name));
  const others = [
    ...distinct([variables['ZDOTDIR'], home, join(home, '.config/zsh')]).flatMap(folder => inFolder(folder)),
    ...distinct([below(variables['XDG_DATA_HOME'], 'fish'), join(home, '.local/share/fish')]).flatMap(folder => inFolder(folder)),
    // HISTFILE is rarely exported, so the places that people move it to are tried too.
    ...distinct([variables['XDG_STATE_HOME'], variables['XDG_DATA_HOME'], ...xdgFolders.map(name => join(home, name))])
      .flatMap(folder => ['bash', 'zsh'].flatMap(shell => inFolder(join(folder, shell)))),
    ...['.bash_sessions', '.zsh_sessions'].flatMap(name => inFolder(join(home, name))),
    variables['HISTFILE'],
  ];

  for (const path of distinct([...usual, ...others])) {
    search.report(what, path, () => {
      const file = search.reach(what, path);
      const format = historyFormatOf(path);
      if (file?.type !== 'file' || (!format && search.addByContent(what, file))) return;
      search.add(file, {format: format ?? 'bash-history'});
    }, {quietIfAbsent: !usual.includes(path)});
  }
}

/** Adds every record at or below a path, by content, with the side files that vouch for them. */
export function searchRecords(search: Search, what: string, path: string) {
  search.report(what, path, () => {
    addAgentFiles(search, what, path);
    search.walk(what, path, file => search.addByContent(what, file), folder => !/\/(?:keys|pending)$/.test(folder.path));
  }, {quietIfAbsent: true});
}

/** A store holds many small files, so their names spare a look at each. Whatever is not a record is a gap. */
function searchCaptures(search: Search, store: string, quietIfAbsent: boolean) {
  const what = 'Capture records';
  search.report(what, store, () => search.walk(what, store, (file, viaLink) => {
    const format = viaLink || file.size === 0 ? undefined : storedFormatOf(file.path);
    if (format) return search.add(file, {format});
    if (basename(file.path).startsWith('.') || search.addByContent(what, file) || !search.isFirst(file.path)) return;
    const cause = file.size === 0 ? 'it is empty' : 'it is of no known format';
    search.note(what, file.path, 'skipped', cause);
    search.collection.gaps.push({
      reason: 'capture_unreadable',
      detail: `${file.path} lies among the capture records, but ${cause}.`,
      affected: [],
    });
  }, folder => basename(folder.path) !== 'pending'), {quietIfAbsent});
}

/** Everything that a home folder can hold. `variables` are the user's own, and are empty for anyone else's home. */
export function searchHome(search: Search, home: string, variables: Variables) {
  searchAgents(search, home, variables);
  searchHistories(search, home, variables);
  for (const [index, root] of distinct([absolute(variables['DEPOSE_HOME']), join(home, '.depose')]).entries()) {
    searchCaptures(search, join(root, storeName), index > 0);
    addFile(search, 'Capture failures', join(root, failuresName), 'capture', true);
  }

  for (const store of distinct([variables['DEPOSE_CAPTURE_DIR']])) searchCaptures(search, store, true);
  searchRecords(search, 'Perathos records', join(home, '.perathos'));
  searchRecords(search, 'agent-custody receipts', join(home, '.config/agent-custody'));
}
