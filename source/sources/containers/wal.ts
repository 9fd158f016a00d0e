// SQLite's write-ahead log, by section 4 of https://sqlite.org/fileformat2.html. After a kill, every row may be only there.
import type {OpenFile} from '../collection.ts';

export const walHeaderBytes = 32;
const frameHeaderBytes = 24;
const magic = 0x37_7F_06_82;

/** Where the latest committed copy of each page lies in the log, and how many pages the database then had. */
type WalIndex = {pageBytes: number; pages: number; offsets: Map<number, number>};

/** Whether a later frame than this one ends a transaction. A crash tears only the last frame, and what is rolled back never ends one. */
function hasCommitAfter(file: OpenFile, header: Buffer, offset: number, end: number) {
  const frameBytes = frameHeaderBytes + header.readUInt32BE(8);
  const start = Buffer.alloc(frameHeaderBytes);
  for (let at = offset + frameBytes; at + frameBytes <= end; at += frameBytes) {
    file.read(start, at);
    if (start.compare(header, 16, 24, 8, 16) === 0 && start.readUInt32BE(4) !== 0) return true;
  }

  return false;
}

/** There is no index if the log holds no commit. `isDamaged` says that it holds more than can be trusted, which SQLite would drop unsaid. */
export function indexWal(file: OpenFile): {index?: WalIndex; isDamaged: boolean} {
  const size = file.size();
  const unread = {isDamaged: size > walHeaderBytes};
  const header = Buffer.alloc(walHeaderBytes);
  file.read(header, 0);
  const pageBytes = header.readUInt32BE(8);
  if ((header.readUInt32BE(0) & ~1) !== magic || !Number.isInteger(Math.log2(pageBytes)) || pageBytes < 512 || pageBytes > 65_536) return unread;

  const isLittleEndian = (header[3]! & 1) === 0;
  let [first, second] = [0, 0];
  function addToSum(bytes: Buffer, start: number, end: number) {
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    for (let at = start; at < end; at += 8) {
      first = (first + view.getUint32(at, isLittleEndian) + second) | 0;
      second = (second + view.getUint32(at + 4, isLittleEndian) + first) | 0;
    }
  }

  const isSumAt = (bytes: Buffer, at: number) => bytes.readInt32BE(at) === first && bytes.readInt32BE(at + 4) === second;
  addToSum(header, 0, 24);
  if (!isSumAt(header, 24)) return unread;

  const index: WalIndex = {pageBytes, pages: 0, offsets: new Map()};
  const uncommitted = new Map<number, number>();
  const frame = Buffer.alloc(frameHeaderBytes + pageBytes);
  let offset = walHeaderBytes;
  for (; file.read(frame, offset) === frame.length; offset += frame.length) {
    addToSum(frame, 0, 8);
    addToSum(frame, frameHeaderBytes, frame.length);
    // Other salts mark what is left of the log's earlier use.
    if (frame.compare(header, 16, 24, 8, 16) !== 0 || !isSumAt(frame, 16)) break;
    uncommitted.set(frame.readUInt32BE(0), offset + frameHeaderBytes);
    if (frame.readUInt32BE(4) === 0) continue;
    index.pages = frame.readUInt32BE(4);
    for (const [page, at] of uncommitted) index.offsets.set(page, at);
    uncommitted.clear();
  }

  return {index: index.pages > 0 ? index : undefined, isDamaged: hasCommitAfter(file, header, offset, size)};
}
