// Which sources belong to a scope, and how much of each goes into a bundle.
import type {Case} from './case.ts';
import type {Source} from '../model/source.ts';
import {isTranscript} from '../sources/formats.ts';
import {isNarrowed} from '../timeline/scope.ts';
import {sumOf} from '../util/lists.ts';
import {once} from '../util/once.ts';
import {baseName} from '../util/paths.ts';

export type Selected = {
  source: Source;
  /** For an excerpt: the position of one event of each record that is kept, in the order of the file. */
  records?: number[];
  /** For an excerpt, an estimate. */
  bytes: number;
};

/** The records in scope of each source, by offset, and the sessions that they are from. */
function survey({timeline, shown}: Case) {
  const kept = new Map<Source, Map<number, {position: number; length: number}>>();
  const sessions = new Set<string | undefined>();
  for (const position of shown) {
    const {origin, session} = timeline.entry(position);
    if (!origin) continue;
    sessions.add(session);
    if (!kept.has(origin.source)) kept.set(origin.source, new Map());
    kept.get(origin.source)!.set(origin.offset, {position, length: origin.length});
  }

  return {kept, sessions};
}

/** The names of the files that hold the whole output of a result in scope. */
const outputFilesOf = ({timeline, shown}: Case) => new Set(Array.from(shown).flatMap(position => {
  const event = timeline.outline(position).kind === 'result' ? timeline.event(position) : undefined;
  return event?.kind === 'result' && event.outputFile ? baseName(event.outputFile) : [];
}));

function narrowed(opened: Case, sources: readonly Source[]): Selected[] {
  const {kept, sessions} = survey(opened);
  // A session that was asked for by name may survive only in side files, which have no events.
  if (opened.request.scope.sessions.length > 0) for (const {id} of opened.sessions) sessions.add(id);

  const outputFiles = once(() => outputFilesOf(opened));
  function isOwn(source: Source) {
    // A resumed transcript repeats its parent's records, so its place on disk says better than its content whose it is.
    if (source.session !== undefined) return sessions.has(source.session);
    if (source.format === 'tool-output') return outputFiles().has(baseName(source.path));
    return isTranscript(source) && (source.sessions.length > 0 ? source.sessions.every(id => sessions.has(id)) : kept.has(source));
  }

  const own = new Set(sources.filter(source => isOwn(source)));
  const documents = new Set([...own].flatMap(({extract}) => extract?.documents ?? []));
  // A document that also holds a session outside the scope stays out.
  for (const source of sources) if (!own.has(source)) for (const path of source.extract?.documents ?? []) documents.delete(path);
  return sources.flatMap(source => {
    if (own.has(source) || documents.has(source.path)) return {source, bytes: source.bytes};
    const records = [...kept.get(source) ?? []].sort(([a], [b]) => a - b).map(([, record]) => record);
    const bytes = sumOf(records, ({length}) => length) + source.tally.lines;
    return records.length > 0 ? {source, bytes, records: records.map(({position}) => position)} : [];
  });
}

/** A source that could not be opened has no hash, and is a gap already. */
export const readSources = (opened: Case) => opened.sources.filter(({sha256}) => sha256 !== '');

/** Everything; or for a narrowed case, the chosen sessions' own files and excerpts of the files that they share with others. */
export const selectSources = (opened: Case): Selected[] => (isNarrowed(opened.request.scope)
  ? narrowed(opened, readSources(opened))
  : readSources(opened).map(source => ({source, bytes: source.bytes})));
