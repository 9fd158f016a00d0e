import type {Ruleset} from '../../detect/rules/ruleset.ts';
import {rank} from '../../model/finding.ts';
import type {Work} from '../../runtime/work.ts';
import {runInOrder} from '../../runtime/worker-pool.ts';
import {BlockReader, type ReadOutcome} from '../../sources/bytes/blocks.ts';
import {RecordStore} from '../../sources/bytes/record-store.ts';
import {emptyCollection, joinCollections, type Collection, type Found, type Leads} from '../../sources/collection.ts';
import {isTranscript, readerOf, readingsOf} from '../../sources/formats.ts';
import {lastBoundary} from '../../sources/reader.ts';
import {globBase, isGlob} from '../../util/globs.ts';
import {sumOf} from '../../util/lists.ts';
import {asPath, isAbsolutePath, type Spell} from '../../util/paths.ts';
import {Rows} from '../index/rows.ts';
import {settleSpellings} from '../index/spellings.ts';
import type {RecordAccess} from '../indexed-timeline.ts';
import {sessionsBySource, settleHookedSubagents} from '../sessions.ts';
import {scanJob} from './scan-block.ts';

const usualExpansion = 5;

export function leadsOf({rows}: Scan): Leads {
  const leads: Leads = new Map();
  function leadOf(path: string) {
    if (!leads.has(path)) leads.set(path, {folders: new Set(), reached: new Set(), sessions: new Set(), subagents: new Set(), outputFiles: new Set()});
    return leads.get(path)!;
  }

  for (const {source: index, session, cwd} of rows.contexts.values) {
    const source = rows.sources[index]!;
    if (cwd !== undefined) leadOf(source.path).folders.add(cwd);
    if (session !== undefined && isTranscript(source)) leadOf(source.path).sessions.add(session);
  }

  // A diff or a destructive command can reach into a repository that no session stood in.
  const {severity} = rows.table.columns;
  for (const [path, naming] of rows.touches) {
    const row = path.endsWith('/**') ? naming[0] : naming.find(each => severity[each]! > rank('low'));
    const source = row === undefined || path.includes('$') ? undefined : rows.sourceOf(row);
    if (source && isTranscript(source) && isAbsolutePath(path)) leadOf(source.path).reached.add(isGlob(path) ? globBase(path) : path);
  }

  for (const {row, subagent} of rows.marks.spawned) leadOf(rows.sourceOf(row)!.path).subagents.add(subagent);
  for (const {row, path} of rows.marks['output-file']) leadOf(rows.sourceOf(row)!.path).outputFiles.add(path);
  return leads;
}

/** Every path that the records name, and the folders in which they were made. */
export const placesNamedIn = ({rows}: Scan) =>
  ({paths: [...rows.touches.keys()], folders: new Set<string>(rows.contexts.values.flatMap(({cwd}) => cwd ?? []))});

export const spellOf = ({rows: {systems}}: Scan): Spell => found => asPath(systems.spell(found));

/** Every source, read and hashed. `collection` now also says which of them could not be read. */
export type Scan = {collection: Collection; rows: Rows; access: RecordAccess; store: RecordStore};

/** Reads sources into one index, in rounds: what the first sources lead to is known only when they have been read. */
export class Scanner {
  private readonly found: Found[] = [];
  private readonly rows = new Rows([]);
  private readonly store = new RecordStore(this.found);
  private done = 0;
  private total = 0;

  constructor(private readonly ruleset: Ruleset, private readonly work: Work) {}

  /** Reads the sources that are new in a collection. Those of earlier rounds come first, and may have learnt their home since. */
  async scan(given: Collection): Promise<Scan> {
    const {rows, store} = this;
    const collection = joinCollections(given, await this.read(this.enlist(given.found), given));
    settleSpellings(rows);
    settleHookedSubagents(rows);
    const sessions = sessionsBySource(rows);
    for (const source of rows.sources) source.sessions = sessions[source.index]!;
    return {collection, rows, store, access: {
      bytes: (source, offset, length) => store.read(source, offset, length),
      readings: ({format}, record) => readingsOf(readerOf(format)!, record),
      agentOf: ({format}) => readerOf(format)?.agent ?? 'unknown',
    }};
  }

  /** Returns the new ones, each with its index. */
  private enlist(all: readonly Found[]) {
    const {rows, found} = this;
    for (const source of rows.sources) source.home = all[source.index]!.label.home;
    rows.resolveHomes();
    return all.slice(found.length).map((each): [number, Found] => {
      const index = found.push(each) - 1;
      const tally = {lines: 0, events: 0, duplicates: 0, bookkeeping: 0, gaps: 0};
      rows.sources.push({...each.label, index, key: 0, bytes: 0, sha256: '', grewWhileRead: false, tally, sessions: []});
      return [index, each];
    });
  }

  /** Returns what could not be read. */
  private async read(numbered: Array<[number, Found]>, {gaps: known}: Collection) {
    const {signal, onProgress, interactive} = this.work;
    const failures = emptyCollection();
    if (numbered.length === 0) return failures;
    const blocks = new BlockReader({
      lastBoundary: (format, bytes) => lastBoundary(readerOf(format), bytes),
      onPiece: ({source, offset}, bytes) => {
        this.store.offer(source, offset, bytes);
        this.done += bytes.length;
        onProgress?.({step: 'Reading the evidence', done: this.done, total: this.total});
      },
      onEnd: (index, outcome) => this.finishSource(index, outcome, known, failures),
    });

    const bytes = sumOf(numbered, ([, {size, label}]) => (label.compression ? usualExpansion * size : size));
    this.total += bytes;
    for await (const batch of runInOrder(scanJob, blocks.read(numbered), {setup: this.ruleset, bytes, signal, interactive})) {
      this.rows.append(batch);
      blocks.recycle(batch.buffer);
    }

    return failures;
  }

  private finishSource(index: number, outcome: ReadOutcome, known: Collection['gaps'], failures: Collection) {
    const {bytes = 0, sha256 = '', grew = false, failure} = outcome;
    const {path, format, host} = Object.assign(this.rows.sources[index]!, {bytes, sha256, grewWhileRead: grew});
    if (failure === undefined) return;
    const detail = `${path} could not be read${bytes > 0 ? ' to its end' : ''}, because ${failure}.`;
    // A bundle brings the gap of a source that was already damaged when it was sealed.
    if (this.found[index]!.bundle && [...known, ...failures.gaps].some(gap => gap.detail === detail)) return;
    failures.searched.push({what: readerOf(format)?.title ?? 'Side file', path, status: 'unreadable', detail: failure});
    failures.gaps.push({reason: 'source_unreadable', detail, affected: [], host});
  }
}
