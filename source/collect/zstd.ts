import {createDecompressor, unpacked} from '../format/zstd.ts';

// Real logs expand about tenfold.
const mostExpansion = 1000;
const alwaysAllowedBytes = 256_000_000;
const mostExpandedBytes = 8 * 2 ** 30;
const headBytes = 128 * 2 ** 10;

/** A frame of data, or one of the frames to be skipped that pzstd starts with (RFC 8878, section 3.1). */
export const isZstd = (head: Buffer) =>
  head.length >= 4 && (head.readUInt32LE(0) === 0xFD_2F_B5_28 || head.readUInt32LE(0) >>> 4 === 0x1_84_D2_A5);

/** The start of a compressed file, as far as `head` holds it in whole blocks. */
export function decompressedHead(head: Buffer) {
  const blocks: Uint8Array[] = [];
  let held = 0;
  try {
    for (const block of createDecompressor(alwaysAllowedBytes)(head)) {
      blocks.push(block);
      held += block.length;
      if (held >= headBytes) break;
    }
  } catch (error) {
    if (held === 0) throw error;
  }

  return Buffer.concat(blocks);
}

export const decompressed = (chunks: AsyncIterable<Uint8Array>, storedBytes: number) =>
  unpacked(chunks, Math.min(mostExpandedBytes, Math.max(alwaysAllowedBytes, mostExpansion * storedBytes)));
