import {inflateRawSync} from 'node:zlib';
import {addTo, partitionPoint} from '../../util/lists.ts';
import type {Found, OpenFile} from '../collection.ts';
import {deflated} from './compression.ts';
import {isSeekable} from './source-bytes.ts';

type Window = {offset: number; bytes: Buffer};
type Cursor = Window & {file?: OpenFile};

const mostOpenFiles = 64;
const readAheadBytes = 16_384;
const nothing = Buffer.alloc(0);

/** Reads any range of any source again. */
export class RecordStore {
  private readonly cursors = new Map<number, Cursor>();
  /** Sources that cannot be read from the middle are held deflated, piece by piece. */
  private readonly held = new Map<number, Window[]>();

  constructor(private readonly found: readonly Found[]) {}

  /** Called with every piece on the first reading. */
  offer(source: number, offset: number, bytes: Buffer) {
    const found = this.found[source]!;
    if (isSeekable(found) || 'range' in found) return;
    addTo(this.held, source, {offset, bytes: deflated(bytes)});
  }

  /** Shorter than asked, or empty, if the source has shrunk or gone. */
  read(source: number, offset: number, length: number): Buffer {
    try {
      const found = this.found[source]!;
      if ('range' in found) return found.range!(offset, length);
      const cursor = this.cursorOf(source);
      if (offset < cursor.offset || offset + length > cursor.offset + cursor.bytes.length) {
        Object.assign(cursor, cursor.file ? this.fromFile(cursor, cursor.file, offset, length) : this.fromMemory(source, offset, length));
      }

      return cursor.bytes.subarray(offset - cursor.offset, offset - cursor.offset + length);
    } catch {
      return nothing;
    }
  }

  close() {
    for (const {file} of this.cursors.values()) file?.close();
    this.cursors.clear();
  }

  private fromFile(last: Window, file: OpenFile, offset: number, length: number): Window {
    const ahead = offset - last.offset - last.bytes.length;
    const isSequential = last.bytes.length > 0 && ahead > -readAheadBytes && ahead < 4096 && offset >= last.offset;
    const bytes = Buffer.allocUnsafe(isSequential ? Math.max(length, Math.min(last.bytes.length * 2, readAheadBytes)) : length);
    return {offset, bytes: bytes.subarray(0, file.read(bytes, offset))};
  }

  private fromMemory(source: number, offset: number, length: number): Window {
    const pieces = this.held.get(source) ?? [];
    const first = Math.max(0, partitionPoint(pieces, piece => piece.offset <= offset) - 1);
    const wanted = pieces.slice(first, partitionPoint(pieces, piece => piece.offset < offset + length));
    return {offset: wanted[0]?.offset ?? 0, bytes: Buffer.concat(wanted.map(({bytes}) => inflateRawSync(bytes)))};
  }

  private cursorOf(source: number) {
    let cursor = this.cursors.get(source);
    if (cursor) return cursor;
    for (const [oldest, {file}] of this.cursors) {
      if (this.cursors.size < mostOpenFiles) break;
      file?.close();
      this.cursors.delete(oldest);
    }

    const found = this.found[source]!;
    cursor = {offset: 0, bytes: nothing, file: 'open' in found && isSeekable(found) ? found.open() : undefined};
    this.cursors.set(source, cursor);
    return cursor;
  }
}
