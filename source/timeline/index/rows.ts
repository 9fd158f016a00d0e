import type {Context} from '../../model/fact.ts';
import type {Source} from '../../model/source.ts';
import type {Sighting} from '../../secrets/sighting.ts';
import {isForeign} from '../../shell/dialects.ts';
import {addTo} from '../../util/lists.ts';
import {plainSystems, systemNameOf, type PathSystem} from '../../util/path-systems.ts';
import {homeOf, resolvePath, type Path} from '../../util/paths.ts';
import type {ScannedBlock, Mark} from './scanned-block.ts';
import {SourceCursor} from './source-cursor.ts';
import {flags, Interned, Table, type Columns} from './table.ts';

/** `source` is -1 for an inferred gap that belongs to none. */
export type RowContext = Context & {source: number; cwd?: Path; system?: PathSystem['name']};

type Marks = {[Type in Mark['type']]: Array<Extract<Mark, {type: Type}>>};

/** Past this many in one source, damaged lines are counted and not listed: a file of junk must not bury the other gaps. */
export const mostListedDamage = 1000;

/** Every event of every source in the order read, with what each record left to its neighbours filled in. */
export class Rows {
  readonly table = new Table(4096);
  readonly tools = new Interned<string>();
  readonly contexts = new Interned<RowContext>();
  /** Rows by the path that they name, and by the script that they run. */
  readonly touches = new Map<Path, number[]>();
  readonly scriptsRun = new Map<Path, number[]>();
  readonly marks: Marks = {
    'gap': [], 'ending': [], 'task': [], 'doubt': [], 'spawned': [], 'delegates': [], 'output-file': [],
    'not-analysed': [], 'flagged': [], 'overwrite': [], 'sign': [], 'secret': [], 'lone-value': [], 'sealed-id': [], 'agent': [],
  };

  readonly attachedSightings: Array<{source: number; sighting: Sighting}> = [];
  readonly oversized: Array<{source: number; line: number}> = [];
  /** By source, the conversations that its headers name: its own, then any that it copied. */
  readonly headers = new Map<number, string[]>();
  /** By source, the folder in which its session began, for a format that `keepsFirstFolder`. */
  readonly firstFolders = new Map<number, string>();
  /** By source, the rows of its damaged lines. */
  readonly damaged = new Map<number, number[]>();
  /** By source, the Windows profile that its paths show. */
  readonly profiles = new Map<number, string>();
  systems = plainSystems;
  private cursor?: SourceCursor;

  constructor(readonly sources: Source[]) {
    this.tools.numberOf('', '');
  }

  /** The same rows for a later stage to revise. */
  fork(revised: ReadonlyArray<keyof Columns>, sources = this.sources): Rows {
    return Object.assign(Object.create(Rows.prototype) as Rows, this, {sources, table: this.table.fork(revised)});
  }

  contextOf(row: number) {
    return this.contexts.values[this.table.columns.context[row]!]!;
  }

  sourceOf(row: number) {
    return this.sources[this.contextOf(row).source];
  }

  /** With no folder, as in shell history, the home tells the system, or else the shell does. */
  systemOf({source, system, dialect}: RowContext) {
    const home = this.sources[source]?.home;
    return this.systems[system ?? (home === undefined && isForeign(dialect) ? 'windows' : systemNameOf(home ?? ''))];
  }

  baseOf(context: RowContext) {
    const {source, cwd = this.firstFolders.get(source)} = context;
    const system = this.systemOf(context);
    const home = this.sources[source]?.home;
    return {cwd, system, home: system.name === 'windows' ? homeOf({cwd, home, system}) ?? this.profiles.get(source) : home};
  }

  resolve(row: number, path: string) {
    return resolvePath(path, this.baseOf(this.contextOf(row)));
  }

  /** Resolves `~` again, for sources whose home was learnt after they were read. */
  resolveHomes() {
    for (const byPath of [this.touches, this.scriptsRun]) {
      for (const [path, rows] of [...byPath].filter(([each]) => each.startsWith('~'))) {
        byPath.delete(path);
        for (const row of rows) this.listUnder(byPath, row, path);
      }
    }
  }

  contextNumber(context: RowContext) {
    const {source, session = '', subagent = '', cwd = '', mode = '', dialect = '', model = ''} = context;
    return this.contexts.numberOf(`${source}\0${session}\0${subagent}\0${cwd}\0${mode}\0${dialect}\0${model}`, context);
  }

  /** Batches must come in the order that their blocks were read. */
  append(batch: ScannedBlock) {
    const base = this.table.append(batch.columns);
    const {tool} = this.table.columns;
    const tools = batch.tools.map(name => this.tools.numberOf(name, name));
    for (let row = base; row < this.table.count; row++) tool[row] = tools[tool[row]!]!;

    let start = 0;
    for (const piece of batch.pieces) {
      if (this.cursor?.source.index !== piece.source) this.cursor = new SourceCursor(this, this.sources[piece.source]!);
      this.cursor.take(piece, base, start);
      start = piece.endRow;
    }

    for (const mark of batch.marks) {
      mark.row += base;
      if (mark.type === 'gap' && mark.reason.endsWith('_unparseable') && !this.listsDamage(mark.row)) continue;
      (this.marks[mark.type] as Mark[]).push(mark);
    }

    for (const uses of ['touches', 'effects', 'scriptsRun'] as const) {
      for (const [index, path] of batch[uses].paths.entries()) {
        const row = base + batch[uses].rows[index]!;
        if (uses === 'touches' || !this.isForeignCommand(row)) this.listUnder(uses === 'scriptsRun' ? this.scriptsRun : this.touches, row, path);
      }
    }
  }

  /** The same rows, for a later stage to `add` what it makes of some commands in place of what the scan did. */
  without(commands: ReadonlySet<number>): Rows {
    const others = <T extends Mark>(marks: T[]) => marks.filter(({row}) => !commands.has(row));
    const copied = (byPath: Map<Path, number[]>) => new Map(Array.from(byPath, ([path, rows]) => [path, [...rows]]));
    const {flagged, sign, 'not-analysed': notAnalysed} = this.marks;
    const marks = {...this.marks, 'flagged': others(flagged), 'sign': others(sign), 'not-analysed': others(notAnalysed)};
    return Object.assign(this.fork(['severity', 'flags']), {marks, touches: copied(this.touches), scriptsRun: copied(this.scriptsRun)});
  }

  add({marks, effects, scriptsRun}: Pick<ScannedBlock, 'marks' | 'effects' | 'scriptsRun'>) {
    for (const mark of marks) (this.marks[mark.type] as Mark[]).push(mark);
    for (const [at, path] of effects.paths.entries()) this.listUnder(this.touches, effects.rows[at]!, path);
    for (const [at, path] of scriptsRun.paths.entries()) this.listUnder(this.scriptsRun, scriptsRun.rows[at]!, path);
  }

  /** Where only an earlier record names the shell, the first reading took the command for POSIX, and what it found does not hold. */
  isForeignCommand(row: number) {
    return (this.table.columns.flags[row]! & flags.command) !== 0 && isForeign(this.contextOf(row).dialect);
  }

  private listsDamage(row: number) {
    const {source} = this.contextOf(row);
    addTo(this.damaged, source, row);
    return this.damaged.get(source)!.length <= mostListedDamage;
  }

  private listUnder(byPath: Map<Path, number[]>, row: number, path: string) {
    addTo(byPath, this.resolve(row, path), row);
  }
}
