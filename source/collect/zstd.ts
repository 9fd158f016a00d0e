import {Decompress, ZstdErrorCode} from 'fzstd';
import {byteSize} from '../evidence/text.ts';

// Four bytes can stand for 128 KiB, so input goes in by small slices to keep each step's output small.
const sliceBytes = 512;
const largestBlock = 128 * 2 ** 10;
// What the zstd program itself unpacks unless it is told to use more memory.
const largestWindow = 128 * 2 ** 20;
// Real logs expand about tenfold.
const mostExpansion = 1000;
const alwaysAllowedBytes = 256_000_000;
const mostExpandedBytes = 8 * 2 ** 30;
// fzstd moves its whole window along after every block, however small the block is.
const mostMovedForEachByte = 100;

const unpackFirst = 'unpack it with zstd -d and name the result';

/** fzstd's state of the frame that it is in, which it does not export: the window's size and the dictionary's id. */
type Frame = {e: number; d: number};

class Refusal extends Error {}

/** A frame of data, or one of the frames to be skipped that pzstd starts with (RFC 8878, section 3.1). */
export const isZstd = (head: Buffer) =>
  head.length >= 4 && (head.readUInt32LE(0) === 0xFD_2F_B5_28 || head.readUInt32LE(0) >>> 4 === 0x1_84_D2_A5);

function faultOf(error: unknown) {
  if (error instanceof Refusal) return error;
  const {code} = error as {code?: unknown};
  return new Error(`its compressed data is ${code === ZstdErrorCode.UnexpectedEOF ? 'cut short' : 'damaged'}`, {cause: error});
}

/** Whatever stops it, the blocks before that are still given. */
function createDecompressor(storedBytes: number) {
  const limit = Math.min(mostExpandedBytes, Math.max(alwaysAllowedBytes, mostExpansion * storedBytes));
  const ready: Uint8Array[] = [];
  let [expanded, moved] = [0, 0];
  const decompressor = new Decompress((block, isLast) => {
    if (isLast) return;
    // The window takes up no memory until the first block has been handed over.
    const {e: window, d: dictionary} = (decompressor as unknown as {s: Frame}).s;
    expanded += block.length;
    moved += window;
    if (block.length > largestBlock) throw new RangeError('a block is larger than the format allows');
    if (dictionary !== 0) throw new Refusal(`it was compressed with a dictionary: ${unpackFirst}`);
    if (window > largestWindow) throw new Refusal(`its compression window is past the limit of 128 MiB: unpack it with zstd -d --long=31`);
    if (expanded > limit) throw new Refusal(`it expands past the limit of ${byteSize(limit)} for its size: if you trust it, ${unpackFirst}`);
    if (moved > limit * mostMovedForEachByte) throw new Refusal(`it has too many blocks for its size and window: ${unpackFirst}`);
    ready.push(block);
  });

  return function* (chunk: Uint8Array, last = false) {
    for (let start = 0; start < chunk.length || (last && start === 0); start += sliceBytes) {
      try {
        decompressor.push(chunk.subarray(start, start + sliceBytes), last);
      } catch (error) {
        throw faultOf(error);
      } finally {
        yield* ready.splice(0);
      }
    }
  };
}

/** The first 128 KiB of a compressed file, or as much as `head` holds in whole blocks. */
export function decompressedHead(head: Buffer) {
  const blocks: Uint8Array[] = [];
  let held = 0;
  try {
    for (const block of createDecompressor(0)(head)) {
      blocks.push(block);
      held += block.length;
      if (held >= largestBlock) break;
    }
  } catch (error) {
    if (held === 0) throw error;
  }

  return Buffer.concat(blocks);
}

export async function* decompressed(chunks: AsyncIterable<Uint8Array>, storedBytes: number) {
  const decompress = createDecompressor(storedBytes);
  for await (const chunk of chunks) yield* decompress(chunk);
  yield* decompress(new Uint8Array(), true);
}
