// What a file's place in an agent's folders says about it.
import type {Place, SideFile} from '../../agents/agent.ts';
import {agents} from '../../agents/index.ts';
import {projectLogs} from '../../agents/unread-agents.ts';
import type {Format, SourceLabel} from '../../model/source.ts';
import type {ResolvedEntry} from '../confinement.ts';
import {jsonLines} from '../json-record.ts';
import {otherAgentLogs, type Search} from './search.ts';

const sideFiles: SideFile[] = [
  ...agents.flatMap(agent => agent.sideFiles ?? []),
  [/\/([^/]+)\.head\.json$/, 'receipt-support'],
  [/\/\.perathos\/(?:(?:preconditions|approvals)\/[^/]+\.json|anchors\/[^/]+\.jsonl)$/, 'receipt-support'],
  [/\/agent-custody\/(?:log\.jsonl|keys\/[^/]+\.pub)$/, 'receipt-support'],
];

const historyNames: Array<[RegExp, Format]> = [
  [/(?:\/PSReadLine\/[^/]+|Host)_history\.txt$/i, 'powershell-history'],
  [/fish[^/]*[._-]history$|\/fish\/[^/]+_history$/, 'fish-history'],
  [/(?:zsh[^/]*[._-]history(?:-[^/]*)?|\/zsh\/history|\.zhistory|\.histfile|\.zsh_sessions\/[^/]+\.history(?:new)?)$/, 'zsh-history'],
  [/(?:bash[^/]*[._-]history|\/\.(?:a?sh_)?history|shell-history\.txt|\.bash_sessions\/[^/]+\.history(?:new)?)$/, 'bash-history'],
  [/\/bash\/history$/, 'bash-history'],
];

export const historyFormatOf = (path: string) => historyNames.find(([name]) => name.test(path.replace(/(?:[.-]\d+)?\.gz$/, '')))?.[1];

export function sideFileLabel(path: string): Pick<SourceLabel, 'format' | 'session'> | undefined {
  for (const [place, format] of sideFiles) {
    const match = place.exec(path);
    if (match) return {format, session: match[1]};
  }

  return undefined;
}

/** Adds a side file. Any bytes pass as one, so a link could smuggle any file into a bundle: links are not followed. */
export function addSideFile(search: Search, file: ResolvedEntry, viaLink: boolean) {
  const label = viaLink ? undefined : sideFileLabel(file.path);
  if (label) search.add(file, label);
  return label !== undefined;
}

const keptInCloud = {cause: 'it only stands in for a file that iCloud holds', remedy: 'Download that file in Finder, and run this again.'};

/** Adds the logs and side files at or below a place. A repository of checkpoints is read only once a file is known to be lost. */
export function addAgentFiles(search: Search, {what, path, format, files = jsonLines}: Place) {
  search.walk(what, path, (file, viaLink) => {
    if (search.addStore(what, file) || addSideFile(search, file, viaLink)) return;
    if (viaLink) {
      if (!search.addByContent(what, file)) search.note(what, file.path, 'skipped', 'a link leads to it, and it is of no known format');
    } else if (format && files.test(file.path)) {
      search.add(file, {format, compression: file.path.endsWith('.zst') ? 'zstd' : undefined});
    } else if (format && file.path.endsWith('.jsonl.icloud')) {
      if (search.isFirst(file.path)) search.noteUnread(what, file.path, keptInCloud);
    } else if (format && !file.path.endsWith('.md')) {
      search.addByContent(what, file, {}, {mayGuess: false});
    }
  }, folder => !folder.path.endsWith('/checkpoints/.git'));
}

export const holdsAnything = (search: Search, path: string) =>
  search.list(otherAgentLogs, path).length > 0 || search.reach(otherAgentLogs, path)?.type === 'file';

const leftInProjects = [...projectLogs, ...agents.flatMap(({exported}) => exported?.names ?? [])];

/** Names what is written into the folder that an agent was started in. */
export function noteLogsLeftIn(search: Search, folder: string) {
  const what = 'Exported conversation';
  for (const path of search.matching(folder, `{${leftInProjects.join(',')}}`)) {
    const file = search.reach(what, path);
    const identity = file?.type === 'file' ? search.identify(what, file) : undefined;
    if (identity?.kind === 'unread' || identity?.kind === 'other-agent') search.addAs(what, file!, identity);
  }
}
