import {sha256Hex} from '#sha256';
import type {Attachments, Timeline} from '../../model/event.ts';
import type {Source} from '../../model/source.ts';
import {addTo} from '../../util/lists.ts';
import {spellingsOf} from '../../util/path-systems.ts';
import {asPath, baseName, foldersAbove, inFolder, resolvePath, type Path, type PathBase} from '../../util/paths.ts';
import type {Step} from './known.ts';

/** A copy that an agent made of a file, and the event that names it. */
export type Backup = {source: Source; position: number; time?: number};

const nameOf = (source: Source) => baseName(source.path);
const hashOf = (path: string) => sha256Hex(path).slice(0, 16);

/** The hash is of the path as the agent wrote it, which may not be the one spelling that it has here. */
const hashesOf = (path: string) => spellingsOf(path).map(each => hashOf(each));
/** Such a backup may stand for several files, and for one file in several turns. */
const isNamedByContent = (name = '') => /^[\da-f]{64}$/.test(name);
const versionOf = (source: Source) => Number(/@v(\d+)$/.exec(source.path)?.[1] ?? 0);

/** A relative path starts from where the session began, which the shell may since have left. The backup's name settles it. */
function pathOf(source: Source, path: string, base: PathBase) {
  const candidates = [base.cwd, ...foldersAbove(asPath(base.cwd ?? ''))].map(folder => resolvePath(path, inFolder(folder, base)));
  return candidates.find(each => hashesOf(each).includes(nameOf(source).slice(0, 16))) ?? candidates[0]!;
}

/** A snapshot names no folder, so it has that of the nearest record that does. */
function baseAt(timeline: Timeline, position: number): PathBase {
  for (const step of [1, -1] as const) {
    for (const other of timeline.walk(position, step)) if (timeline.outline(other).cwd) return timeline.entry(other);
  }

  return {};
}

const longestOutput = 4_000_000;

/** Whatever looks like a full path in the output of background tasks. A backup's name tells which of them are right. */
function pathsInTaskOutput(attachments: Attachments) {
  return attachments.sources.filter(({format, bytes}) => format === 'task-output' && bytes < longestOutput)
    .flatMap(source => new TextDecoder().decode(attachments.read(source)).match(/(?<=['"‘])\/[^\n'"’]+|\/[^\s'"’]+/g) ?? []);
}

export function indexBackups(timeline: Timeline, attachments: Attachments) {
  const stored = attachments.sources.filter(({format}) => format === 'file-backup');
  const byName = new Map(stored.map(source => [`${source.session}/${nameOf(source)}`, source]));
  const unnamed = new Map(byName);
  const mentioned = new Set<string>();
  const named = new Map<Path, Backup[]>();
  const originals = new Map<number, Path>();
  for (const position of stored.length > 0 ? timeline.ofKind('backup') : []) {
    const event = timeline.event(position);
    // Every snapshot repeats the earlier backups, so each is taken at its first mention.
    for (const {path, name, time} of event.kind === 'backup' ? event.backups : []) {
      const key = `${event.session ?? event.origin?.source.sessions[0]}/${name}`;
      const source = byName.get(key);
      const mention = isNamedByContent(name) ? `${key} ${time} ${path}` : key;
      if (!source || mentioned.has(mention)) continue;
      mentioned.add(mention);
      unnamed.delete(key);
      const resolved = pathOf(source, path, baseAt(timeline, position));
      addTo(named, resolved, {source, position, time});
      originals.set(source.index, resolved);
    }
  }

  const byHash = new Map<string, Source>();
  for (const source of [...unnamed.values()].sort((a, b) => versionOf(a) - versionOf(b))) byHash.set(nameOf(source).slice(0, 16), source);
  /** The backups of sessions in scope that have no transcript or no list of them left, with their paths where another record names them. */
  function orphans(shown: Uint32Array) {
    if (byHash.size === 0) return [];
    const sessionsOf = (positions: Uint32Array) => new Set(Array.from(positions, position => timeline.outline(position).session));
    const transcribed = sessionsOf(timeline.ofKind('call', 'message'));
    const inScope = shown.length === timeline.length ? undefined : sessionsOf(shown);
    const left = [...byHash].filter(([, source]) =>
      (!transcribed.has(source.session) || isNamedByContent(nameOf(source))) && (inScope?.has(source.session) ?? true));
    const paths = new Map(
      (left.length > 0 ? [...timeline.paths(), ...pathsInTaskOutput(attachments)] : []).flatMap(path => hashesOf(path).map(hash => [hash, path] as const)),
    );
    return left.map(([hash, source]) => ({source, path: asPath(paths.get(hash) ?? `file-history/${source.session}/${nameOf(source)}`)}));
  }

  return {
    orphans,
    originalOf: ({index}: Source) => originals.get(index),
    of: (path: Path): readonly Backup[] => named.get(path) ?? [],
    /** The newest backup of a path that no surviving record mentions. Its name is the start of the path's hash. */
    stray: (path: Path) => (byHash.size > 0 ? hashesOf(path).map(hash => byHash.get(hash)).find(Boolean) : undefined),
  };
}

export function copyOf(bytes: Uint8Array, from: string): Extract<Step, {type: 'copy'}> {
  const text = new TextDecoder('utf-8', {ignoreBOM: true}).decode(bytes);
  return {type: 'copy', text, from, endings: 'kept', bytes: text.includes('\uFFFD') ? bytes : undefined};
}

export function backupStep(source: Source, attachments: Attachments): Step[] {
  const bytes = attachments.read(source);
  return bytes ? [copyOf(bytes, `file-history backup ${nameOf(source).slice(0, 24)}`)] : [];
}
