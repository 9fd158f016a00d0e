import {eventId, serialsPerPart} from './event-id.ts';
import type {Rows} from './rows.ts';

/** The rows that are events, in the order of their ids. */
export class Order {
  /** By position. */
  rowAt = new Uint32Array();
  /** By row; a duplicate has the position of the row that stands for it. */
  positionOfRow = new Uint32Array();
  private serials = new Uint32Array();
  private readonly keyOfContext: number[] = [];

  constructor(private readonly rows: Rows, private readonly kept: Uint32Array) {
    this.update();
  }

  /** Takes in the rows that were added since last time. No earlier row's id changes. */
  update() {
    const {rows, kept, keyOfContext} = this;
    const {count, columns: {time, line, part, context}} = rows.table;
    for (const {source} of rows.contexts.values.slice(keyOfContext.length)) keyOfContext.push(rows.sources[source]?.key ?? 0);
    const compareRecords = (a: number, b: number) =>
      time[a]! - time[b]! || keyOfContext[context[a]!]! - keyOfContext[context[b]!]! || line[a]! - line[b]!;

    const all = new Uint32Array(count);
    all.set(this.rowAt);
    let length = this.rowAt.length;
    for (let row = this.positionOfRow.length; row < count; row++) if ((kept[row] ?? row) === row) all[length++] = row;
    const rowAt = this.rowAt = sortRuns(all.subarray(0, length), (a, b) => compareRecords(a, b) || part[a]! - part[b]! || a - b);

    const serials = this.serials = new Uint32Array(length);
    const positionOfRow = this.positionOfRow = new Uint32Array(count);
    for (let position = 0; position < length; position++) {
      const row = rowAt[position]!;
      const follows = position > 0 && compareRecords(rowAt[position - 1]!, row) === 0;
      serials[position] = Math.max(part[row]! * serialsPerPart, follows ? serials[position - 1]! + 1 : 0);
      positionOfRow[row] = position;
    }

    for (let row = 0; row < kept.length; row++) positionOfRow[row] = positionOfRow[kept[row]!]!;
  }

  idAt(position: number) {
    const {time, line, context} = this.rows.table.columns;
    const row = this.rowAt[position]!;
    return eventId(time[row]!, this.keyOfContext[context[row]!]!, line[row]!, this.serials[position]!);
  }
}

/** Logs are nearly in order already, which an array's own sort makes use of and a typed array's does not. */
const sortRuns = (rows: Uint32Array, compare: (a: number, b: number) => number) => Uint32Array.from([...rows].sort(compare));
