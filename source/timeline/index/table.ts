// The index is columns of numbers, a row to an event, in the order read. An object to an event would cost ten times the memory.
import type {Trait} from '../../model/event.ts';

const columnTypes = {
  /** The time that orders the row; see `flags.undated`. */
  time: Float64Array,
  offset: Float64Array,
  length: Uint32Array,
  line: Uint32Array,
  /** What an event id has in place of the line; 0 for the line itself. */
  ordinal: Uint32Array,
  /** CRC-32 of the record, to notice a source that changes after it was read. */
  checksum: Uint32Array,
  part: Uint16Array,
  kind: Uint8Array,
  outcome: Uint8Array,
  /** One more than its place in `approvals`; 0 for none. */
  approval: Uint8Array,
  severity: Uint8Array,
  flags: Uint16Array,
  tool: Uint32Array,
  /** One more than its place in `actions`; 0 for none. */
  action: Uint8Array,
  context: Uint32Array,
  /** Hashes of the fact's identity, its text and its call id; 0 for none. */
  identity: Float64Array,
  digest: Uint32Array,
  call: Float64Array,
};

const traitFlags = {command: 32, onlyPrinting: 64, holdingCopies: 128, ofNewFile: 256} satisfies Record<Trait, number>;

export const flags = {undated: 1, inferred: 2, startsRecord: 4, closed: 8, changesFiles: 16, ...traitFlags};

export type Columns = {[Name in keyof typeof columnTypes]: InstanceType<(typeof columnTypes)[Name]>};

const names = Object.keys(columnTypes) as Array<keyof Columns>;

export class Table {
  count = 0;
  columns: Columns;

  constructor(capacity: number) {
    this.columns = Object.fromEntries(names.map(name => [name, new columnTypes[name](capacity)])) as Columns;
  }

  /** Adds empty rows and returns the first. Pages that are never written cost nothing, so it grows in large steps. */
  add(rows = 1) {
    if (this.count + rows > this.columns.time.length) this.columns = this.copy((this.count + rows) * 8);
    this.count += rows;
    return this.count - rows;
  }

  append(columns: Columns) {
    const first = this.add(columns.time.length);
    for (const name of names) this.columns[name].set(columns[name], first);
    return first;
  }

  /** A table in which these columns can be revised, leaving this one as it is. It takes over the room for more rows. */
  fork(revised: ReadonlyArray<keyof Columns>) {
    const fork = new Table(0);
    const {columns, count} = this;
    const capacity = columns.time.length;
    fork.count = count;
    fork.columns = {...columns, ...Object.fromEntries(revised.map(name => [name, new columnTypes[name](capacity)]))};
    for (const name of revised) fork.columns[name].set(columns[name].subarray(0, count));
    return fork;
  }

  copy(capacity = this.count) {
    const {columns} = new Table(capacity);
    for (const name of names) columns[name].set(this.columns[name].subarray(0, this.count));
    return columns;
  }
}

/** Numbers each distinct key once. */
export class Interned<Value> {
  readonly values: Value[] = [];
  private readonly numbers = new Map<string, number>();

  numberOf(key: string, value: Value) {
    const known = this.numbers.get(key);
    if (known !== undefined) return known;
    this.numbers.set(key, this.values.length);
    return this.values.push(value) - 1;
  }
}

/** A 53-bit hash that is never 0. It finds candidates for a match; it is no defence against a forger. */
export function hashOf(text: string) {
  let low = 0x81_1C_9D_C5;
  let high = 0x2F_6B_3A_91;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x9E_37_79_B1);
    low ^= low >>> 15;
    high = Math.imul(high + code, 0x85_EB_CA_6B);
    high ^= high >>> 13;
  }

  return (high >>> 12) * 2 ** 32 + (low >>> 0) + 1;
}

/** Finds rows by a hash. A Map of millions of such keys would outweigh the whole index. */
export class RowsByHash {
  private readonly slots: Uint32Array;

  constructor(capacity: number) {
    this.slots = new Uint32Array(2 ** Math.ceil(Math.log2(capacity * 1.5 + 2)));
  }

  /** The row stored under a hash that `isSame` accepts, or -1. */
  get(hash: number, isSame: (row: number) => boolean) {
    return this.slots[this.slotOf(hash, isSame)]! - 1;
  }

  set(hash: number, isSame: (row: number) => boolean, row: number) {
    this.slots[this.slotOf(hash, isSame)] = row + 1;
  }

  private slotOf(hash: number, isSame: (row: number) => boolean) {
    const last = this.slots.length - 1;
    let slot = hash & last;
    while (this.slots[slot] !== 0 && !isSame(this.slots[slot]! - 1)) slot = (slot + 1) & last;
    return slot;
  }
}
