import {Decompress} from 'fzstd';

// Four bytes can stand for 128 KiB, so input goes in by small slices to keep each step's output small.
const sliceBytes = 2048;
const mostDecompressedBytes = 8 * 2 ** 30;

export const isZstd = (head: Buffer) => head.length >= 4 && head.readUInt32LE(0) === 0xFD_2F_B5_28;

function createDecompressor() {
  const ready: Uint8Array[] = [];
  const decompressor = new Decompress(piece => ready.push(piece));
  return function* (chunk: Uint8Array, last = false) {
    for (let start = 0; start < chunk.length || (last && start === 0); start += sliceBytes) {
      decompressor.push(chunk.subarray(start, start + sliceBytes), last);
      yield* ready.splice(0);
    }
  };
}

/** The first block of a compressed file, or nothing if `head` holds no whole one. */
export function decompressedHead(head: Buffer) {
  for (const piece of createDecompressor()(head)) if (piece.length > 0) return Buffer.from(piece);
  return Buffer.alloc(0);
}

export async function* decompressed(chunks: AsyncIterable<Uint8Array>) {
  const decompress = createDecompressor();
  let total = 0;
  for await (const chunk of chunks) {
    for (const piece of decompress(chunk)) {
      total += piece.length;
      if (total > mostDecompressedBytes) throw new Error('it expands past the limit of 8 GiB');
      yield piece;
    }
  }

  yield* decompress(new Uint8Array(), true);
}
