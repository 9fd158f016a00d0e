import {lineBatches, readAll} from './read.ts';
import type {RecordFiles} from './record-files.ts';

export const readText = async (files: RecordFiles, path: string, limit: number) => new TextDecoder().decode(await readAll(files, path, limit));

/** Calls `visit` with every line, blank ones too. Resolves to false if a line over the limit ended the reading. */
export async function eachTextLine(stream: AsyncIterable<Uint8Array>, limit: number, visit: (line: string) => void) {
  for await (const batch of lineBatches(stream, limit)) {
    if (batch.length - batch.lastIndexOf(10) - 1 > limit) return false;
    const lines = new TextDecoder().decode(batch).split('\n');
    if (lines.at(-1) === '') lines.pop();
    for (const line of lines) visit(line);
  }

  return true;
}
