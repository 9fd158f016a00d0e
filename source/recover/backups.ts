import {sha256Hex} from '#sha256';
import type {Attachments, Timeline} from '../evidence/event.ts';
import {baseName, resolvePath} from '../evidence/paths.ts';
import type {Source} from '../evidence/source.ts';
import type {Step} from './replay.ts';

/** A copy that Claude Code made of a file, and the event that names it. */
export type Backup = {source: Source; position: number; time?: number};

const nameOf = (source: Source) => baseName(source.path);
const versionOf = (source: Source) => Number(/@v(\d+)$/.exec(source.path)?.[1] ?? 0);

export function indexBackups(timeline: Timeline, attachments: Attachments) {
  const stored = attachments.sources.filter(({format}) => format === 'file-backup');
  const unnamed = new Map(stored.map(source => [`${source.session}/${nameOf(source)}`, source]));
  const named = new Map<string, Backup[]>();
  for (const position of stored.length > 0 ? timeline.ofKind('backup') : []) {
    const event = timeline.event(position);
    // Every snapshot repeats the earlier backups, so each is taken at its first mention.
    for (const {path, name, time} of event.kind === 'backup' ? event.backups : []) {
      const key = `${event.session ?? event.origin?.source.sessions[0]}/${name}`;
      const source = unnamed.get(key);
      if (!source) continue;
      unnamed.delete(key);
      const resolved = resolvePath(path, event);
      named.set(resolved, [...named.get(resolved) ?? [], {source, position, time}]);
    }
  }

  const byHash = new Map<string, Source>();
  for (const source of [...unnamed.values()].sort((a, b) => versionOf(a) - versionOf(b))) byHash.set(nameOf(source).slice(0, 16), source);
  return {
    of: (path: string): readonly Backup[] => named.get(path) ?? [],
    /** The newest backup of a path that no surviving record mentions. Its name is the start of the path's hash. */
    stray: (path: string) => (byHash.size > 0 ? byHash.get(sha256Hex(path).slice(0, 16)) : undefined),
  };
}

export function backupStep(source: Source, attachments: Attachments): Step[] {
  const bytes = attachments.read(source);
  if (!bytes) return [];
  const text = new TextDecoder('utf-8', {ignoreBOM: true}).decode(bytes);
  return [{type: 'copy', text, from: `file-history backup ${nameOf(source)}`, bytes: text.includes('\uFFFD') ? bytes : undefined}];
}
