import {lineBatches, readAll} from './read.ts';
import type {RecordFiles} from './record-files.ts';

export const readText = async (files: RecordFiles, path: string, limit: number) =>
  new TextDecoder().decode(await readAll(files, path, limit));

/** Calls `visit` with every line, blank ones too. The reading ends early if it returns false, or at a line over the limit. */
export async function eachTextLine(stream: AsyncIterable<Uint8Array>, limit: number, visit: (line: string) => boolean) {
  for await (const batch of lineBatches(stream, limit)) {
    if (batch.length - batch.lastIndexOf(10) - 1 > limit) return 'long line';
    const lines = new TextDecoder().decode(batch).split('\n');
    if (lines.at(-1) === '') lines.pop();
    if (!lines.every(line => visit(line))) return 'stopped';
  }

  return 'whole';
}
