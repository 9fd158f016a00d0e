// This module brings in zip.js: load it with import() when there is a zip to write.
import {ReadableStream as NodeReadableStream} from 'node:stream/web';
import {ZipWriter} from '@zip.js/zip.js/lib/zip-core-custom.js';
import type {Sink} from './sink.ts';

const ownerOnlyFile = 0o100600;

/** A piece's buffer may be used again while the compressor still holds it. */
async function* copies(pieces: AsyncIterable<Uint8Array>) {
  for await (const piece of pieces) yield new Uint8Array(piece);
}

export function zipSink(write: (piece: Uint8Array) => void | Promise<void>): Sink {
  const zip = new ZipWriter(
    new WritableStream<Uint8Array>({write: async piece => write(piece)}),
    {useWebWorkers: false, unixMode: ownerOnlyFile},
  );
  return {
    async add(path, pieces) {
      await zip.add(path, NodeReadableStream.from(copies(pieces)) as ReadableStream);
    },
    async finish() {
      await zip.close();
    },
  };
}
