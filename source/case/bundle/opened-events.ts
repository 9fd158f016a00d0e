import {canonicalJson, isObject} from '../../format/canonical-json.ts';
import {commitmentOf, isPlaceholder, type Opening} from '../../format/commitments.ts';
import {mostLineBytes} from '../../format/chain.ts';
import {bundlePaths} from '../../format/manifest.ts';
import {parseObject} from '../../readers/json-record.ts';
import {readJsonLists} from '../../verify/json-lists.ts';
import {lineBatches, RecordFault} from '../../verify/read.ts';
import type {RecordFiles} from '../../verify/record-files.ts';

/** The value behind each commitment that commitments.json opens, as far as that file can be read. */
export async function readOpenings(files: RecordFiles) {
  const values = new Map<string, unknown>();
  try {
    await readJsonLists(files, bundlePaths.commitments, {
      openings: opening => values.set(commitmentOf(opening as Opening), opening['value']),
    });
  } catch (error) {
    if (!(error instanceof RecordFault)) throw error;
  }

  return values;
}

function opened(line: string, values: ReadonlyMap<string, unknown>) {
  const event = line.includes('"$commitment"') ? parseObject(line) : undefined;
  const payload = event?.['payload'];
  if (!isObject(payload)) return line;
  const fields = Object.entries(payload)
    .map(([name, value]) => [name, isPlaceholder(value) ? values.get(value.$commitment) ?? value : value]);
  try {
    return canonicalJson({...event, payload: Object.fromEntries(fields) as unknown});
  } catch {
    // Nested too deeply to print. The line is shown as it was sealed.
    return line;
  }
}

/** events.jsonl line for line, with each committed value in place of its commitment. */
export async function* openedEvents(files: RecordFiles, values: ReadonlyMap<string, unknown>) {
  for await (const batch of lineBatches(files.stream(bundlePaths.events), 16 * mostLineBytes)) {
    yield Buffer.from(Buffer.from(batch.buffer).toString().split('\n').map(line => opened(line, values)).join('\n'));
  }
}
