import {finished} from 'node:stream/promises';
import {constants, createGunzip, deflateRawSync, gunzipSync} from 'node:zlib';
import {createDecompressor, isZstd, readingLimit, unpacked} from '../../bundle/format/zstd.ts';
import {errorCode} from '../../util/error.ts';
import type {OpenFile} from '../collection.ts';

// A slice can expand a thousandfold, and is unpacked in one step.
const sliceBytes = 16_384;

// Real logs expand about tenfold.
const mostGzipExpansion = 200;

/** The most that an archive of this size may unpack to. */
export const archiveLimit = (storedBytes: number) => Math.max(512_000_000, mostGzipExpansion * storedBytes);

export function compressionOf(head: Buffer) {
  if (head[0] === 0x1F && head[1] === 0x8B) return 'gzip';
  return isZstd(head) ? 'zstd' : undefined;
}

function faultOf(error: unknown) {
  const code = errorCode(error);
  return code?.startsWith('Z_') ? new Error(`its compressed data is ${code === 'Z_BUF_ERROR' ? 'cut short' : 'damaged'}`) : error;
}

function* gunzippedSync(file: OpenFile) {
  let given = 0;
  for (let length = 1024; length <= 2 ** 22 && (length === 1024 || length / 8 < file.size()); length *= 8) {
    const stored = Buffer.allocUnsafe(length);
    const head = gunzipSync(stored.subarray(0, file.read(stored, 0)), {finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: 2 ** 26});
    yield head.subarray(given);
    given = head.length;
  }
}

function* decompressedSync(chunks: Iterable<Uint8Array>) {
  const decompress = createDecompressor(readingLimit(0));
  for (const chunk of chunks) yield* decompress(chunk);
}

/** For a look at the start of a compressed file, whose `chunks` are as stored. Once some of it has been given, a fault only ends it. */
export function* unpackedStart(compression: 'gzip' | 'zstd', file: OpenFile, chunks: Iterable<Uint8Array>) {
  let given = 0;
  try {
    for (const piece of compression === 'gzip' ? gunzippedSync(file) : decompressedSync(chunks)) {
      given += piece.length;
      yield piece;
    }
  } catch (error) {
    if (given === 0) throw faultOf(error);
  }
}

/**
 * Past `allowedBytes` it may expand only so far for what has been read, which stops a bomb early however long it is.
 * Whatever stops it, the bytes before that are still given, and the same ones on every reading.
 */
export async function* gunzipped(chunks: AsyncIterable<Uint8Array>, allowedBytes = 32_000_000): AsyncGenerator<Uint8Array> {
  const ready: Buffer[] = [];
  let expanded = 0;
  const gunzip = createGunzip({chunkSize: 131_072}).on('data', (piece: Buffer) => {
    expanded += piece.length;
    ready.push(piece);
  });
  let failure: unknown;
  let wake: (() => void) | undefined;
  // A write that fails never calls back.
  const ended = finished(gunzip).catch((error: unknown) => {
    failure = error;
    wake?.();
  });
  const write = async (slice: Uint8Array) => new Promise<void>(resolve => {
    wake = resolve;
    gunzip.write(slice, () => resolve());
  });

  try {
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length && !gunzip.destroyed; start += sliceBytes) {
        await write(chunk.subarray(start, start + sliceBytes));
        yield* ready.splice(0);
        if (expanded > Math.max(allowedBytes, mostGzipExpansion * gunzip.bytesWritten)) {
          throw new Error(`it expands past the limit of ${mostGzipExpansion} times its size: if you trust it, unpack it and name the result`);
        }
      }
    }

    gunzip.end();
    await ended;
    yield* ready;
    if (failure) throw faultOf(failure);
  } finally {
    gunzip.destroy();
  }
}

export const decompressed = (chunks: AsyncIterable<Uint8Array>, storedBytes: number) => unpacked(chunks, readingLimit(storedBytes));

/** For bytes that are kept in memory. They are copied, since zlib's result can be a small view of a far larger buffer. */
export const deflated = (bytes: Uint8Array) => Buffer.from(deflateRawSync(bytes, {level: 1}));
