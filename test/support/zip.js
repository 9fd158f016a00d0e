import {crc32, deflateRawSync} from 'node:zlib';

const numbers = (size, ...values) => Buffer.concat(values.map(value => Buffer.from(new Uint32Array([value]).buffer, 0, size)));

/** A zip of `[name, content, {mode, size, flags, method}]` entries, with none of the checks that keep a real writer from making a bad one. */
export function zipOf(entries) {
  const [bodies, listing] = [[], []];
  let offset = 0;
  for (const [path, content, {mode = 0o100_644, size = Buffer.byteLength(content), flags = 0x800, method = 8} = {}] of entries) {
    const [name, packed] = [Buffer.from(path), deflateRawSync(content)];
    const common = Buffer.concat([
      numbers(2, 20, flags, method, 0, 33), numbers(4, crc32(content), packed.length, size), numbers(2, name.length, 0),
    ]);
    bodies.push(Buffer.concat([numbers(4, 0x04_03_4B_50), common, name, packed]));
    listing.push(
      Buffer.concat([numbers(4, 0x02_01_4B_50), numbers(2, 0x3_14), common, numbers(2, 0, 0, 0, 0, mode), numbers(4, offset), name]),
    );
    offset += bodies.at(-1).length;
  }

  const directory = Buffer.concat(listing);
  const end = [
    numbers(4, 0x06_05_4B_50), numbers(2, 0, 0, entries.length, entries.length), numbers(4, directory.length, offset), numbers(2, 0),
  ];
  return Buffer.concat([...bodies, directory, ...end]);
}

export const under = (folder, files) => Object.entries(files).map(([path, content]) => [folder + path, content]);
