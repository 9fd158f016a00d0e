// Zstandard within bounds, for the reader and the verifier alike.
import {Decompress, ZstdErrorCode} from 'fzstd';
import {byteSize} from '../evidence/text.ts';

// Four bytes can stand for 128 KiB, so input goes in by small slices to keep each step's output small.
const sliceBytes = 512;
const largestBlock = 128 * 2 ** 10;
// What the zstd program itself unpacks unless it is told to use more memory.
const largestWindow = 128 * 2 ** 20;
// fzstd moves its whole window along after every block, however small the block is.
const mostMovedForEachByte = 100;

const unpackFirst = 'unpack it with zstd -d and name the result';

/** fzstd's state of the frame that it is in, which it does not export: the window's size and the dictionary's id. */
type Frame = {e: number; d: number};

/** Why the rest of a file is not unpacked, as a clause. Damage has a `cause`; a limit has none. */
export class ZstdFault extends Error {}

function faultOf(error: unknown) {
  if (error instanceof ZstdFault) return error;
  const {code} = error as {code?: unknown};
  return new ZstdFault(`its compressed data is ${code === ZstdErrorCode.UnexpectedEOF ? 'cut short' : 'damaged'}`, {cause: error});
}

/** Gives at most `limit` bytes. Whatever stops it, the blocks before that are still given. */
export function createDecompressor(limit: number) {
  const ready: Uint8Array[] = [];
  let [expanded, moved] = [0, 0];
  const decompressor = new Decompress((block, isLast) => {
    if (isLast) return;
    // The window takes up no memory until the first block has been handed over.
    const {e: window, d: dictionary} = (decompressor as unknown as {s: Frame}).s;
    expanded += block.length;
    moved += window;
    if (block.length > largestBlock) throw new RangeError('a block is larger than the format allows');
    if (dictionary !== 0) throw new ZstdFault(`it was compressed with a dictionary: ${unpackFirst}`);
    if (window > largestWindow) throw new ZstdFault(`its compression window is past the limit of 128 MiB: unpack it with zstd -d --long=31`);
    if (expanded > limit) throw new ZstdFault(`it expands past the limit of ${byteSize(limit)} for its size: ${unpackFirst}`);
    if (moved > limit * mostMovedForEachByte) throw new ZstdFault(`it has too many blocks for its size and window: ${unpackFirst}`);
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

export async function* unpacked(chunks: AsyncIterable<Uint8Array>, limit: number) {
  const decompress = createDecompressor(limit);
  for await (const chunk of chunks) yield* decompress(chunk);
  yield* decompress(new Uint8Array(), true);
}
