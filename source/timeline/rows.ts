import type {Context} from '../evidence/fact.ts';
import {resolvePath} from '../evidence/paths.ts';
import type {Source} from '../evidence/source.ts';
import {kindCode, type Batch, type ContextMark, type Mark, type ScannedPiece, type Sighting} from './batch.ts';
import {flags, Interned, Table} from './table.ts';

/** `source` is -1 for an inferred gap that belongs to none. */
export type RowContext = Context & {source: number};

type Marks = {[Type in Mark['type']]: Array<Extract<Mark, {type: Type}>>};

/** How far the reading of one source has come. */
type Progress = {lineBreaks: number; carried: Context; own: Context; lastSession?: string; lastTime: number; chains: Map<number, string>};

const keyRange = 2 ** 30;

/** Every event of every source in the order read, with what each record left to its neighbours filled in. */
export class Rows {
  readonly table = new Table(4096);
  readonly tools = new Interned<string>();
  readonly contexts = new Interned<RowContext>();
  /** Rows by the path that they name, and by the script that they run. */
  readonly touches = new Map<string, number[]>();
  readonly wants = new Map<string, number[]>();
  readonly marks: Marks = {
    'gap': [], 'ending': [], 'task': [], 'doubt': [], 'spawned': [], 'delegates': [], 'output-file': [],
    'not-analysed': [], 'overwrite': [], 'secret': [], 'sealed-id': [],
  };

  readonly attachedSightings: Array<{source: number; sighting: Sighting}> = [];
  readonly oversized: Array<{source: number; line: number}> = [];
  /** By source, the threads that a Codex rollout's headers name: its own, then those that it copied. */
  readonly headers = new Map<number, string[]>();
  private readonly firstFolders = new Map<number, string>();
  private current = -1;
  private progress!: Progress;

  constructor(readonly sources: Source[]) {
    this.tools.numberOf('', '');
  }

  contextOf(row: number) {
    return this.contexts.values[this.table.columns.context[row]!]!;
  }

  sourceOf(row: number) {
    return this.sources[this.contextOf(row).source];
  }

  /** A note of backups names no folder: its paths start from where the session began. */
  resolve(row: number, path: string) {
    const {source, cwd = this.firstFolders.get(source)} = this.contextOf(row);
    return resolvePath(path, {cwd, home: this.sources[source]?.home});
  }

  /** Resolves `~` again, for sources whose home was learnt after they were read. */
  resolveHomes() {
    for (const byPath of [this.touches, this.wants]) {
      for (const [path, rows] of [...byPath].filter(([each]) => each.startsWith('~'))) {
        byPath.delete(path);
        for (const row of rows) this.listUnder(byPath, row, path);
      }
    }
  }

  contextNumber(context: RowContext) {
    const {source, session = '', subagent = '', cwd = '', mode = ''} = context;
    return this.contexts.numberOf(`${source}\0${session}\0${subagent}\0${cwd}\0${mode}`, context);
  }

  /** Batches must come in the order that their blocks were read. */
  append(batch: Batch) {
    const base = this.table.append(batch.columns);
    const {tool} = this.table.columns;
    const tools = batch.tools.map(name => this.tools.numberOf(name, name));
    for (let row = base; row < this.table.count; row++) tool[row] = tools[tool[row]!]!;

    let start = 0;
    for (const piece of batch.pieces) {
      this.tally(piece);
      this.place(piece, base, start);
      this.followChains(piece, base);
      this.progress.lineBreaks += piece.lineBreaks;
      start = piece.endRow;
    }

    for (const mark of batch.marks) {
      mark.row += base;
      (this.marks[mark.type] as Mark[]).push(mark);
    }

    for (const uses of ['touches', 'wants'] as const) {
      for (const [index, path] of batch[uses].paths.entries()) this.listUnder(this[uses], base + batch[uses].rows[index]!, path);
    }
  }

  private listUnder(byPath: Map<string, number[]>, row: number, path: string) {
    const resolved = this.resolve(row, path);
    if (!byPath.get(resolved)?.push(row)) byPath.set(resolved, [row]);
  }

  private tally(piece: ScannedPiece) {
    const source = this.sources[piece.source]!;
    if (piece.source !== this.current) {
      this.current = piece.source;
      this.progress = {lineBreaks: 0, carried: {}, own: {}, lastSession: source.session, lastTime: 0, chains: new Map()};
    }

    const {tally} = source;
    if (piece.key !== undefined && tally.events + tally.gaps === 0) source.key = source.excerpt?.key ?? piece.key % keyRange;
    tally.lines = this.progress.lineBreaks + piece.lineBreaks + (piece.endsInLineBreak ? 0 : 1);
    tally.events += piece.eventLines;
    tally.gaps += piece.gapLines;
    source.agentVersion ??= piece.version;
    if (piece.firstTime !== undefined) source.firstTime = Math.min(source.firstTime ?? Infinity, piece.firstTime);
    if (piece.lastTime !== undefined) source.lastTime = Math.max(source.lastTime ?? 0, piece.lastTime);
    for (const sighting of piece.sightings) this.attachedSightings.push({source: piece.source, sighting});
    if (piece.afterOversizedRecord) {
      tally.gaps++;
      this.oversized.push({source: piece.source, line: this.progress.lineBreaks + 1});
    }
  }

  private apply({carries, session, subagent, cwd, mode}: ContextMark) {
    const {progress} = this;
    const {carried} = progress;
    if (!carries) {
      progress.own = {session, subagent, cwd, mode};
      progress.lastSession = session ?? progress.lastSession;
      return;
    }

    if (session !== undefined && this.sources[this.current]!.format === 'codex') {
      this.headers.set(this.current, [...this.headers.get(this.current) ?? [], subagent ?? session]);
    }

    // A fork copies its parent's header, so only the first one says whose file this is.
    const isFirstHeader = carried.session === undefined;
    progress.carried = {
      session: carried.session ?? session,
      subagent: isFirstHeader ? subagent ?? carried.subagent : carried.subagent,
      cwd: cwd ?? carried.cwd,
      mode: mode ?? carried.mode,
    };
  }

  private contextNow() {
    const {own, carried, lastSession} = this.progress;
    const source = this.sources[this.current]!;
    const subagent = own.subagent ?? carried.subagent;
    if (own.cwd && source.format === 'claude-code' && !this.firstFolders.has(this.current)) this.firstFolders.set(this.current, own.cwd);
    return this.contextNumber({
      source: this.current,
      session: own.session ?? carried.session ?? (isOneConversation(source) ? lastSession : undefined),
      subagent,
      cwd: own.cwd === undefined ? carried.cwd ?? source.repository : resolvePath(own.cwd, carried),
      mode: own.mode ?? carried.mode,
    });
  }

  private place({contexts, endRow}: ScannedPiece, base: number, start: number) {
    const {time, line, kind, context, flags: rowFlags} = this.table.columns;
    const {progress} = this;
    const {format, modified} = this.sources[this.current]!;
    const staysInPlace = isOneConversation({format});
    let next = 0;
    let number = -1;
    for (let row = base + start; row < base + endRow; row++) {
      for (; next < contexts.length && base + contexts[next]!.row <= row; next++, number = -1) this.apply(contexts[next]!);
      if (number < 0) number = this.contextNow();
      context[row] = number;
      if (kind[row] === kindCode.prompt && this.contexts.values[number]!.subagent !== undefined) kind[row] = kindCode.brief;
      line[row] = line[row]! + progress.lineBreaks + 1;
      // The original DEPOSE's first version dated a record by its file alone.
      if (format === 'depose-capture' && modified !== undefined && kind[row] === kindCode.capture && rowFlags[row]! & flags.undated) {
        time[row] = Math.floor(modified);
        rowFlags[row]! &= ~flags.undated;
      }

      // A torn line or a note of backups has no time and is given none, but it is listed where it was found.
      if ((kind[row] === kindCode.gap || staysInPlace) && rowFlags[row]! & flags.undated) time[row] = progress.lastTime;
      progress.lastTime = time[row]!;
    }

    for (const mark of contexts.slice(next)) this.apply(mark);
  }

  /** Inline subagents have no ids, so each chain of records is named after its first. */
  private followChains({threads}: ScannedPiece, base: number) {
    const {chains} = this.progress;
    for (const {row, id, parent} of threads) {
      const subagent = chains.get(id) ?? chains.get(parent ?? 0) ?? `inline-${id.toString(36).slice(-6)}`;
      chains.set(id, subagent);
      if (row >= 0) this.table.columns.context[base + row] = this.contextNumber({...this.contextOf(base + row), subagent});
    }
  }
}

const transcriptFormats = new Set(['claude-code', 'claude-stream', 'codex', 'codex-stream', 'flat-transcript', 'depose-events']);

/** Whether a source is an agent's own account of a session, as against a file that many sessions share. */
export const isOneConversation = ({format}: Pick<Source, 'format'>) => transcriptFormats.has(format);
