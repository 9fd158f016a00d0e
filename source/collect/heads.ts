// The parts of a file by which its format can be told.
import {mostRecordBytes} from './blocks.ts';
import type {OpenFile} from './collection.ts';
import {decompressedSync, isZstd} from './zstd.ts';

// A short look settles nearly every file; a long one takes in a pasted image on the first line.
const shortLook = 8192;
const longLook = 4_194_304;
const pieceBytes = 65_536;
const farthestLook = 2 * mostRecordBytes;

function* piecesOf(file: OpenFile) {
  for (let position = 0; ;) {
    const piece = Buffer.allocUnsafe(position === 0 ? shortLook : pieceBytes);
    const length = file.read(piece, position);
    if (length === 0) return;
    position += length;
    yield piece.subarray(0, length);
  }
}

/** Neither a run of NUL after a crash nor one huge line may hide what follows it. */
function* looksAt(pieces: Iterable<Uint8Array>) {
  let held: Uint8Array[] = [];
  let [size, passed, wanted] = [0, 0, shortLook];
  let isInHugeLine = false;
  for (const piece of pieces) {
    const start: number = isInHugeLine ? piece.indexOf(10) : size === 0 ? piece.findIndex(byte => byte !== 0) : 0;
    passed += piece.length;
    if (passed > farthestLook) return;
    if (start < 0) continue;
    isInHugeLine = false;
    held.push(piece.subarray(start));
    size += piece.length - start;
    if (size < wanted) continue;

    const head = Buffer.concat(held);
    yield head;
    if (wanted === shortLook && head.includes('{"')) {
      wanted = longLook;
    } else {
      // Other text that is not known by now is no log.
      if (wanted === shortLook || head.length - head.lastIndexOf(10) < longLook / 2) return;
      [held, size, wanted, isInHugeLine] = [[], 0, shortLook, true];
    }
  }

  if (size > 0) yield Buffer.concat(held);
}

/** What `recognise` first makes of any of them. Throws if the file is compressed and none of it can be unpacked. */
export function identifyFile<Format>(file: OpenFile, recognise: (head: Buffer) => Format | undefined) {
  const magic = Buffer.alloc(4);
  const compression = isZstd(magic.subarray(0, file.read(magic, 0))) ? 'zstd' as const : undefined;
  for (const head of looksAt(compression ? decompressedSync(piecesOf(file)) : piecesOf(file))) {
    const format = recognise(head);
    if (format) return {format, compression};
  }

  return undefined;
}
