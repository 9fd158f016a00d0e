// Zstandard frames by hand (RFC 8878, section 3.1), of the two kinds of block that need no compressor.
const block = (type, size, content) => Buffer.concat([Buffer.from(Uint32Array.of(size << 3 | type << 1).buffer, 0, 3), content]);

export const raw = content => block(0, Buffer.byteLength(content), Buffer.from(content));

export const repeated = (byte, count) => block(1, count, Buffer.of(byte));

export function frame(blocks, {windowLog = 17, dictionary} = {}) {
  const last = Buffer.from(blocks.at(-1));
  last[0] |= 1;
  const header = [0x28, 0xB5, 0x2F, 0xFD, dictionary ? 1 : 0, (windowLog - 10) << 3, ...dictionary ? [dictionary] : []];
  return Buffer.concat([Buffer.from(header), ...blocks.slice(0, -1), last]);
}

export const skippable = text => Buffer.concat([Buffer.from(Uint32Array.of(0x18_4D_2A_50, text.length).buffer), Buffer.from(text)]);
