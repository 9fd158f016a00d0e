// The members of a tar or a zip, in the order that they are stored.
import {text} from 'node:stream/consumers';
import {crc32, inflateRawSync} from 'node:zlib';
import type {FileEntry} from '@zip.js/zip.js/lib/zip-core-custom.js';
import {createSha256} from '#sha256';
import {causeOf, DeposeError, isSystemError} from '../../util/error.ts';
import {byteSize} from '../../util/text.ts';
import {archiveLimit, compressionOf, decompressed, gunzipped} from '../bytes/compression.ts';
import {hashing, storedBytes} from '../bytes/source-bytes.ts';
import {startsAsZip} from '../discovery/heads.ts';
import {headOf, hostDisk} from '../disk.ts';

export type Member = {
  name: string;
  type: 'file' | 'folder' | 'symlink' | 'hard-link' | 'special';
  size: number;
  modified?: number;
  target?: string;
  /** Good only until the next member is asked for. */
  body(): AsyncIterable<Uint8Array>;
};

const mostListBytes = 256_000_000;
const longestLink = 4096;
const smallFileBytes = 4_000_000;

/** `cause` is a clause. */
export const refused = (cause: string, remedy = 'If you trust it, unpack it onto a disk that lost nothing, and name the folder.') =>
  new DeposeError({code: 'unusable-archive', message: cause, remedy});

const tarTypes: Record<string, Member['type']> = {file: 'file', directory: 'folder', symlink: 'symlink', link: 'hard-link'};

async function* tarMembers(bytes: AsyncIterator<Uint8Array>): AsyncGenerator<Member> {
  const {createTarDecoder} = await import('modern-tar');
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await bytes.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    async cancel() {
      await bytes.return?.();
    },
  });
  for await (const {header, body} of stream.pipeThrough(createTarDecoder({strict: true}))) {
    const {name, size, type = 'file', mtime, linkname} = header;
    const chunks = body.values();
    const rest = {[Symbol.asyncIterator]: () => ({next: async () => chunks.next()})};
    yield {name, size, type: tarTypes[type] ?? 'special', modified: mtime?.getTime(), target: linkname, body: () => rest};
    // Read to its end: the decoder can stall when a body is cancelled halfway.
    while (!(await chunks.next()).done);
  }
}

async function* zipMembers(path: string): AsyncGenerator<Member> {
  const {Reader, ZipReader} = await import('@zip.js/zip.js/lib/zip-core-custom.js');
  const file = hostDisk.open(path);
  class FileReader extends Reader<string> {
    override size = file.size();

    override async readUint8Array(offset: number, length: number) {
      const present = Math.max(0, Math.min(length, this.size - offset));
      if (present > mostListBytes) throw refused(`its list of files is past the limit of ${byteSize(mostListBytes)}`);
      const bytes = new Uint8Array(present);
      return bytes.subarray(0, file.read(bytes, offset));
    }
  }

  // Through streams, a small file takes many times as long as its unpacking does.
  function atOnce({offset, compressedSize, uncompressedSize, compressionMethod, signature}: FileEntry) {
    const [header, packed] = [Buffer.alloc(30), Buffer.alloc(compressedSize)];
    file.read(header, offset);
    file.read(packed, offset + header.length + header.readUInt16LE(26) + header.readUInt16LE(28));
    const bytes = compressionMethod === 0 ? packed : inflateRawSync(packed, {maxOutputLength: uncompressedSize + 1});
    if (crc32(bytes) !== signature) throw new Error('a file does not have its checksum');
    return bytes;
  }

  async function* bodyOf(entry: FileEntry): AsyncGenerator<Uint8Array> {
    const isSmall = Math.max(entry.compressedSize, entry.uncompressedSize) < smallFileBytes;
    if (isSmall && [0, 8].includes(entry.compressionMethod)) return yield atOnce(entry);
    let fail: (error: unknown) => void;
    const {readable, writable} = new TransformStream<Uint8Array, Uint8Array>({
      start(controller) {
        fail = error => controller.error(error);
      },
    });
    const writing = entry.getData(writable, {checkSignature: true});
    writing.catch((error: unknown) => fail(error));
    yield* readable;
    await writing;
  }

  try {
    const zip = new ZipReader(new FileReader(path), {useWebWorkers: false});
    for await (const entry of zip.getEntriesGenerator({filenameValidation: 'tolerant'})) {
      const {filename: name, uncompressedSize: size} = entry;
      if (entry.encrypted) throw refused('it is encrypted', 'Unpack it with its password onto a disk that lost nothing, and name the folder.');
      const body = () => bodyOf(entry as FileEntry);
      const type = entry.directory || name.endsWith('\\') ? 'folder' : entry.symlink && size <= longestLink ? 'symlink' : 'file';
      yield {name, size, type, target: type === 'symlink' ? await text(body()) : undefined, modified: entry.lastModDate.getTime(), body};
    }
  } finally {
    file.close();
  }
}

/** Hands each member to `take`. Resolves to the archive's own SHA-256. */
export async function readMembers(path: string, take: (member: Member) => Promise<void>) {
  const open = () => hostDisk.open(path);
  const {size} = hostDisk.inspect(path)!;
  const head = headOf(open, 4);
  const compression = compressionOf(head);
  const hasher = createSha256();
  const stored = () => hashing(storedBytes({open}), hasher);
  const isZip = startsAsZip(head) || (/\.zip$/i.test(path) && compression !== 'gzip');
  const limit = archiveLimit(size);
  const tooLarge = refused(`it expands past the limit of ${byteSize(limit)} for its size`);
  const tar = () => (compression === 'gzip' ? gunzipped(stored(), limit) : compression ? decompressed(stored(), size) : stored());
  try {
    let declared = 0;
    for await (const member of isZip ? zipMembers(path) : tarMembers(tar())) {
      declared += member.size;
      if (declared > limit) throw tooLarge;
      await take(member);
    }

    if (isZip) for await (const chunk of storedBytes({open})) hasher.update(chunk);
  } catch (error) {
    if (error instanceof DeposeError || isSystemError(error)) throw error;
    const cause = causeOf(error).replace(/\.$/, '');
    if (cause.includes('past the limit')) throw tooLarge;
    throw refused(
      `it is cut short, damaged or encrypted (${cause})`,
      'Ask for a fresh copy. Meanwhile, unpack what you can onto a disk that lost nothing, and name the folder.',
    );
  }

  return Buffer.from(hasher.digest()).toString('hex');
}
