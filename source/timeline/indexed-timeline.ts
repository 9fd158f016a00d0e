import {crc32} from 'node:zlib';
import type {Entry, Event, EventId, Origin, Outline, Timeline, Trait} from '../model/event.ts';
import {actions, approvals, kinds, outcomes, type Kind, type Reading} from '../model/fact.ts';
import {rank, severities, type InferredGap} from '../model/finding.ts';
import type {Source} from '../model/source.ts';
import type {LastUsed} from '../util/last-used.ts';
import {partitionPoint} from '../util/lists.ts';
import {oncePerKey} from '../util/once.ts';
import {homeOf, type Path} from '../util/paths.ts';
import {idOf, type Order} from './index/order.ts';
import type {RowContext, Rows} from './index/rows.ts';
import {kindCode} from './index/scanned-block.ts';
import {flags} from './index/table.ts';
import type {Joins} from './join/calls.ts';

/** How the index gets back to a record, without knowing of files or formats. */
export type RecordAccess = {
  bytes(source: number, offset: number, length: number): Buffer;
  readings(source: Source, record: Buffer): Reading[];
  agentOf(source: Source): string;
};

const maskOf = (wanted: readonly Kind[]) => wanted.reduce((bits, kind) => bits | (1 << kindCode[kind]), 0);

/** The parts of the index. Nothing outside this folder touches them. */
type Index = {
  rows: Rows;
  /** For each row that was read, the row that stands for it: itself, or the earliest of its copies. */
  kept: Uint32Array;
  joins: Joins;
  order: Order;
  access: RecordAccess;
  /** The gaps that stand in no record, by row. */
  inferred: ReadonlyMap<number, InferredGap>;
  /** By row. Stage after stage asks for the same commands, so the timelines of all stages share those that were read last. */
  commands: LastUsed<number, Reading>;
};

/** The rows as events: by position, with their text read again on demand. It never changes: a later stage makes another. */
export class IndexedTimeline implements Timeline {
  readonly rows: Rows;
  readonly order: Order;
  readonly joins: Joins;
  private readonly sealed = new Map<number, EventId>();
  private readonly ownAgents: Map<number, string>;
  private readonly rowsBySealedId = new Map<EventId, number>();
  private readonly touched = new Map<string, number[]>();
  private readonly spilled: Set<number>;
  private readonly settingOf = oncePerKey((context: RowContext) => {
    const source = this.rows.sources[context.source];
    const base = this.rows.baseOf(context);
    return {source, agent: source ? this.index.access.agentOf(source) : 'unknown', home: homeOf(base), system: base.system};
  });

  private lastRead?: {source: Source; offset: number; readings: Reading[]};

  constructor(readonly index: Index) {
    const {rows} = index;
    this.rows = rows;
    this.order = index.order;
    this.joins = index.joins;
    this.spilled = new Set(rows.marks['output-file'].map(({row}) => row));
    this.ownAgents = new Map(rows.marks.agent.map(({row, agent}) => [row, agent]));
    for (const {row, id} of rows.marks['sealed-id']) {
      if (this.rowsBySealedId.has(id) || !this.isKept(row)) continue;
      this.sealed.set(row, id);
      this.rowsBySealedId.set(id, row);
    }
  }

  get length() {
    return this.order.rowAt.length;
  }

  get sources() {
    return this.rows.sources;
  }

  isKept(row: number) {
    return (this.index.kept[row] ?? row) === row;
  }

  positionOfRow(row: number) {
    return this.order.positionOfRow[row]!;
  }

  idAt(position: number) {
    return this.sealed.get(this.order.rowAt[position]!) ?? idOf(this.rows, this.order, position);
  }

  hostAt(position: number) {
    const row = this.order.rowAt[position]!;
    return (this.rows.table.columns.flags[row]! & flags.inferred ? this.index.inferred.get(row)?.host : undefined) ?? this.rows.sourceOf(row)?.host;
  }

  is(position: number, trait: Trait) {
    return (this.rows.table.columns.flags[this.order.rowAt[position]!]! & flags[trait]) !== 0;
  }

  outline(position: number): Outline {
    const {columns} = this.rows.table;
    const row = this.order.rowAt[position]!;
    const {session, cwd} = this.rows.contextOf(row);
    const kind = kinds[columns.kind[row]!]!;
    const partner = this.joins.partner[row] ?? -1;
    return {
      position,
      kind,
      session,
      cwd,
      action: columns.action[row] ? actions[columns.action[row] - 1] : undefined,
      outcome: kind === 'call' || kind === 'result' || columns.outcome[row] ? outcomes[columns.outcome[row]!] : undefined,
      partner: partner < 0 ? undefined : this.positionOfRow(partner),
      severity: columns.severity[row] ? severities[columns.severity[row] - 1] : undefined,
    };
  }

  entry(position: number): Entry {
    const {rows} = this;
    const {columns} = rows.table;
    const row = this.order.rowAt[position]!;
    const context = rows.contextOf(row);
    const {subagent, mode, dialect, model} = context;
    const {source, agent, home, system} = this.settingOf(context);
    const {kind, session, cwd, action, outcome, partner, severity} = this.outline(position);
    return {
      id: this.idAt(position),
      position,
      kind,
      time: columns.flags[row]! & flags.undated ? undefined : columns.time[row],
      agent: this.ownAgents.get(row) ?? agent,
      host: this.hostAt(position),
      home,
      system,
      session,
      subagent,
      cwd,
      mode,
      dialect,
      model,
      tool: rows.tools.values[columns.tool[row]!] || (kind === 'call' ? '(unnamed)' : undefined),
      action,
      outcome,
      approval: columns.approval[row] ? approvals[columns.approval[row] - 1] : undefined,
      partner,
      severity,
      origin: !source || columns.flags[row]! & flags.inferred
        ? undefined
        : {source, line: columns.line[row]!, offset: columns.offset[row]!, length: columns.length[row]!, part: columns.part[row]!},
    };
  }

  event(position: number): Event {
    const entry = this.entry(position);
    const {origin} = entry;
    if (!origin) {
      const {reason, detail, affected} = this.index.inferred.get(this.order.rowAt[position]!)!;
      return {...entry, kind: 'gap', reason, text: detail, affected};
    }

    const reading = this.readingAt(position, origin);
    if (!reading) {
      return {...entry, kind: 'gap', reason: 'source_changed', text: `Line ${origin.line} of ${origin.source.path} has changed since it was read.`};
    }

    // The entry has the last word. It is the larger of the two, so it is the one that is not copied.
    const event: Record<string, unknown> = entry;
    for (const field in reading) if (!(field in event)) event[field] = reading[field as keyof Reading];
    return event as Event;
  }

  private readingAt(position: number, {source, offset, length, part}: Origin) {
    const {commands, access} = this.index;
    const row = this.order.rowAt[position]!;
    const known = commands.get(row);
    if (known) return known;
    if (this.lastRead?.source !== source || this.lastRead.offset !== offset) {
      const record = this.record(position);
      if (!record) return undefined;
      this.lastRead = {source, offset, readings: access.readings(source, record)};
    }

    const reading = this.lastRead.readings[part]!;
    if (reading.kind === 'call' && reading.command !== undefined) commands.set(row, reading, length);
    return reading;
  }

  /** Lets go of the commands that are kept. */
  forget() {
    this.index.commands.clear();
  }

  /** Whether a result's whole output lies in a file of its own. */
  isSpilled(position: number) {
    return this.spilled.has(this.order.rowAt[position]!);
  }

  /** A record's bytes as they are now, without the check that they are unchanged. */
  currentBytes(position: number) {
    const {offset, length, flags: rowFlags} = this.rows.table.columns;
    const row = this.order.rowAt[position]!;
    return rowFlags[row]! & flags.inferred ? undefined : this.index.access.bytes(this.rows.contextOf(row).source, offset[row]!, length[row]!);
  }

  record(position: number) {
    const bytes = this.currentBytes(position);
    return bytes && bytes.length > 0 && crc32(bytes) === this.rows.table.columns.checksum[this.order.rowAt[position]!] ? bytes : undefined;
  }

  positionOf(id: EventId) {
    const sealed = this.rowsBySealedId.get(id);
    if (sealed !== undefined) return this.positionOfRow(sealed);
    const position = partitionPoint(this.order.rowAt, row => idOf(this.rows, this.order, this.positionOfRow(row)) < id);
    return position < this.length && idOf(this.rows, this.order, position) === id ? position : undefined;
  }

  /** Two hosts can hold the very same record, and the second then takes the next serial here. `isMeant` tells them apart. */
  twinOf(id: EventId, isMeant: (position: number) => boolean) {
    const first = this.positionOf(id);
    for (let position = first ?? Infinity; position < this.length && this.idAt(position).startsWith(id.slice(0, -2)); position++) {
      if (isMeant(position)) return position;
    }

    return first;
  }

  /** Where an event stands in the timeline of another stage. A gap that was inferred later stands nowhere in it. */
  positionIn(other: IndexedTimeline, position: number) {
    return other.order.positionOfRow[this.order.rowAt[position]!];
  }

  positionAt(time: number) {
    const times = this.rows.table.columns.time;
    return partitionPoint(this.order.rowAt, row => times[row]! < time);
  }

  /** The positions whose row passes a test. */
  where(test: (row: number) => boolean) {
    const {rowAt} = this.order;
    const found = new Uint32Array(rowAt.length);
    let count = 0;
    for (let position = 0; position < rowAt.length; position++) if (test(rowAt[position]!)) found[count++] = position;
    return found.subarray(0, count);
  }

  ofKind(...wanted: Kind[]) {
    const {kind} = this.rows.table.columns;
    const mask = maskOf(wanted);
    return this.where(row => ((mask >> kind[row]!) & 1) === 1);
  }

  hasMatches(position: number) {
    return this.rows.table.columns.severity[this.order.rowAt[position]!] !== 0;
  }

  flagged() {
    const {severity} = this.rows.table.columns;
    return this.where(row => severity[row]! > rank('low'));
  }

  * asWritten(wanted: Kind) {
    const {rows} = this;
    const {count, columns: {kind, line}} = rows.table;
    const code = kindCode[wanted];
    for (let row = 0; row < count; row++) {
      if (kind[row] !== code) continue;
      const source = rows.sourceOf(row)!;
      const isAdjacent = kind[row - 1] === code && rows.sourceOf(row - 1) === source;
      yield {position: this.positionOfRow(row), source, line: line[row]!, isAdjacent};
    }
  }

  changingFiles() {
    const {flags: rowFlags} = this.rows.table.columns;
    return this.where(row => (rowFlags[row]! & flags.changesFiles) !== 0);
  }

  * walk(position: number, step: 1 | -1, wanted: readonly Kind[] = kinds) {
    const {rows} = this;
    const {kind} = rows.table.columns;
    const mask = maskOf(wanted);
    const start = this.order.rowAt[position]!;
    const {source, subagent} = rows.contextOf(start);
    if (start >= this.index.kept.length) return;
    for (let row = start + step; row >= 0 && row < this.index.kept.length; row += step) {
      const context = rows.contextOf(row);
      if (context.source !== source) return;
      if (!((mask >> kind[row]!) & 1) || context.subagent !== subagent) continue;
      // A second record in the same file would give its event twice.
      if (this.isKept(row) || rows.contextOf(this.index.kept[row]!).source !== source) yield this.positionOfRow(row);
    }
  }

  callKeyOf(position: number) {
    return this.rows.table.columns.call[this.order.rowAt[position]!] || undefined;
  }

  /** For a call that polls a live process or types into it, the call that started the process. */
  processOf(position: number) {
    const row = this.joins.processes.get(this.order.rowAt[position]!);
    return row === undefined ? undefined : this.positionOfRow(row);
  }

  endingOf(position: number) {
    const row = this.joins.endings.get(this.order.rowAt[position]!);
    return row === undefined ? undefined : this.positionOfRow(row);
  }

  paths() {
    return this.rows.touches.keys();
  }

  touching(path: Path) {
    const rows = this.rows.touches.get(path);
    if (!rows) return [];
    if (!this.touched.has(path)) {
      const {kind} = this.rows.table.columns;
      const callOf = (row: number) => (kind[row] === kindCode.result && this.joins.partner[row]! >= 0 ? this.joins.partner[row]! : row);
      this.touched.set(path, [...new Set(rows.map(row => this.positionOfRow(callOf(row))))].sort((a, b) => a - b));
    }

    return this.touched.get(path)!;
  }
}
