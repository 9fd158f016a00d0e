import {createDecompressor, unpacked} from '../format/zstd.ts';

// Real logs expand about tenfold.
const mostExpansion = 1000;
const alwaysAllowedBytes = 256_000_000;
const mostExpandedBytes = 8 * 2 ** 30;

/** A frame of data, or one of the frames to be skipped that pzstd starts with (RFC 8878, section 3.1). */
export const isZstd = (head: Buffer) =>
  head.length >= 4 && (head.readUInt32LE(0) === 0xFD_2F_B5_28 || head.readUInt32LE(0) >>> 4 === 0x1_84_D2_A5);

/** For a look at a file's start. Once some of it has been given, a fault only ends it. */
export function* decompressedSync(chunks: Iterable<Uint8Array>) {
  const decompress = createDecompressor(alwaysAllowedBytes);
  let given = 0;
  try {
    for (const chunk of chunks) {
      for (const block of decompress(chunk)) {
        given += block.length;
        yield block;
      }
    }
  } catch (error) {
    if (given === 0) throw error;
  }
}

export const decompressed = (chunks: AsyncIterable<Uint8Array>, storedBytes: number) =>
  unpacked(chunks, Math.min(mostExpandedBytes, Math.max(alwaysAllowedBytes, mostExpansion * storedBytes)));
