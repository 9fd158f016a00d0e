import type {Format} from '../../model/source.ts';
import {causeOf} from '../../util/error.ts';
import {sumOf} from '../../util/lists.ts';
import type {Found} from '../collection.ts';
import {openSource, type SourceReader} from './source-bytes.ts';

export const mostRecordBytes = 128 * 2 ** 20;
const blockBytes = 524_288;
const mostSpareBytes = 24_000_000;

/** Whole records of one source. `offset` is where they start in it. */
export type Piece = {source: number; format: Format; start: number; end: number; offset: number; afterOversizedRecord: boolean};

/** One thread's portion: a slice of a large file, or many small ones. */
export type Block = {buffer: ArrayBuffer; pieces: Piece[]};

export type ReadOutcome = Partial<Awaited<ReturnType<SourceReader['finish']>>> & {failure?: string};

type BlockHandlers = {
  /** The offset just after the last whole record of these bytes, or 0. */
  lastBoundary(format: Format, bytes: Buffer): number;
  onPiece(piece: Piece, bytes: Buffer): void;
  onEnd(source: number, outcome: ReadOutcome): void;
};

/** Packs sources into blocks that end between records. Blocks come back through `recycle`, so memory stays level. */
export class BlockReader {
  private readonly spare: ArrayBuffer[] = [];
  private bytes = this.allocate(0);
  private used = 0;
  private pieces: Piece[] = [];

  constructor(private readonly handlers: BlockHandlers) {}

  recycle(buffer: ArrayBuffer) {
    if (sumOf(this.spare, ({byteLength}) => byteLength) + buffer.byteLength <= mostSpareBytes) this.spare.push(buffer);
  }

  async* read(sources: Iterable<[number, Found]>): AsyncIterable<Block> {
    for (const [index, found] of sources) {
      const outcome: ReadOutcome = {};
      try {
        const reader = openSource(found);
        outcome.failure = yield* this.readSource(index, found.label.format, reader);
        Object.assign(outcome, await reader.finish());
      } catch (error) {
        outcome.failure = causeOf(error);
      }

      this.handlers.onEnd(index, outcome);
    }

    if (this.pieces.length > 0) yield this.startBlock(this.used);
  }

  /** Returns why reading stopped early, if it did. */
  private async* readSource(source: number, format: Format, reader: SourceReader) {
    let start = this.used;
    let offset = 0;
    let skipping = false;
    let afterOversizedRecord = false;
    let failure: string | undefined;
    const passOver = (length: number) => {
      start += length;
      offset += length;
    };

    const take = (length: number) => {
      const piece = {source, format, start, end: start + length, offset, afterOversizedRecord};
      this.pieces.push(piece);
      this.handlers.onPiece(piece, this.bytes.subarray(piece.start, piece.end));
      afterOversizedRecord = false;
      passOver(length);
    };

    for (;;) {
      if (this.used === this.bytes.length) {
        const whole = this.handlers.lastBoundary(format, this.bytes.subarray(start));
        if (whole > 0) take(whole);
        if (this.used - start >= mostRecordBytes) {
          skipping = afterOversizedRecord = true;
          passOver(this.used - start);
        }

        const block = this.startBlock(start);
        start = 0;
        if (block.pieces.length > 0) yield block;
        else this.recycle(block.buffer);
      }

      let length = 0;
      try {
        length = await reader.read(this.bytes.subarray(this.used));
      } catch (error) {
        failure = causeOf(error);
      }

      if (length === 0) break;
      this.used += length;
      if (skipping) {
        const lineEnd = this.bytes.subarray(start, this.used).indexOf(10);
        skipping = lineEnd < 0;
        passOver(skipping ? this.used - start : lineEnd);
      }
    }

    if (this.used > start || afterOversizedRecord) take(this.used - start);
    return failure;
  }

  /** Hands the full block over, and starts the next with the bytes from `start` on. */
  private startBlock(start: number): Block {
    const {bytes, pieces} = this;
    this.bytes = this.allocate(this.used - start);
    this.used = bytes.copy(this.bytes, 0, start, this.used);
    this.pieces = [];
    return {buffer: bytes.buffer, pieces};
  }

  private allocate(carried: number) {
    // Powers of two, so that one long record's buffer fits the next.
    const size = carried > blockBytes * 0.9 ? Math.min(2 ** Math.ceil(Math.log2(carried * 1.1)), mostRecordBytes) : blockBytes;
    const index = this.spare.findLastIndex(({byteLength}) => byteLength === size);
    return Buffer.from(index < 0 ? new ArrayBuffer(size) : this.spare.splice(index, 1)[0]!);
  }
}
