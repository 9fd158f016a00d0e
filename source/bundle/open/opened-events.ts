// The events of a bundle with their commitments opened, and the secrets that those show.
import {maskedForm, maskMark} from '../../secrets/mask.ts';
import type {KnownSecret} from '../../sources/collection.ts';
import {parseLine} from '../../sources/json-record.ts';
import {fields, isFields} from '../../util/json-values.ts';
import {lineBatches} from '../../util/streams.ts';
import {absence, FileFault, type FileSet} from '../../verify/file-set.ts';
import {readJsonLists} from '../../verify/json-lists.ts';
import {isHash} from '../format/bytes.ts';
import {canonicalJson} from '../format/canonical-json.ts';
import {commitmentOf, isPlaceholder, mostLineBytes, type Opening} from '../format/chain.ts';
import {bundlePaths, maskedName} from '../format/manifest.ts';

/** That a file is damaged is the verifier's to report. */
function passOverFault(error: unknown) {
  if (!(error instanceof FileFault)) throw error;
}

async function* eventLines(files: FileSet) {
  for await (const batch of lineBatches(files.stream(bundlePaths.events), 16 * mostLineBytes)) yield Buffer.from(batch.buffer).toString().split('\n');
}

/** The value behind each commitment that commitments.json opens, as far as that file can be read. */
export async function readOpenings(files: FileSet) {
  const values = new Map<string, unknown>();
  await readJsonLists(files, bundlePaths.commitments, {
    openings: opening => values.set(commitmentOf(opening as Opening), opening['value']),
  }).catch(passOverFault);
  return values;
}

/** One line of events.jsonl, with each of these values in place of its commitment. */
export function openedLine(line: string, values: ReadonlyMap<string, unknown>) {
  const event = line.includes('"$commitment"') ? parseLine(line) : undefined;
  const payload = event?.['payload'];
  if (!isFields(payload)) return line;
  const members = Object.entries(payload)
    .map(([name, value]) => [name, isPlaceholder(value) ? values.get(value.$commitment) ?? value : value]);
  try {
    return canonicalJson({...event, payload: Object.fromEntries(members) as unknown});
  } catch {
    // Nested too deeply to print. The line is shown as it was sealed.
    return line;
  }
}

const anchorLength = 24;
const deepest = 100;

/** Lays a masked value over the one in clear, as far as they run alike, and gives what stands under each mask. */
function* underMasks(masked: unknown, clear: unknown, depth = 0): Iterable<string> {
  if (typeof masked === 'string' && (typeof clear === 'string' || typeof clear === 'number')) {
    const [first = '', ...others] = masked.split(maskMark);
    const text = String(clear);
    let [before, at] = [first, 0];
    for (const [index, after] of others.entries()) {
      if (!text.startsWith(before, at)) return;
      const start = at + before.length;
      const isEnd = index === others.length - 1 && text.endsWith(after);
      at = isEnd ? text.length - after.length : text.indexOf(after.slice(0, anchorLength), start + 1);
      if (at <= start) return;
      // A token's prefix is left readable, and is part of it.
      let kept = Math.min(before.length, anchorLength);
      while (kept > 0 && maskedForm(text.slice(start - kept, at)) !== before.slice(-kept) + maskMark) kept--;
      yield text.slice(start - kept, at);
      before = after;
    }
  } else if (typeof masked === 'object' && masked && typeof clear === 'object' && clear && depth < deepest) {
    for (const [key, value] of Object.entries(masked)) yield* underMasks(value, (clear as Record<string, unknown>)[key], depth + 1);
  }
}

/** The values that the sealer masked in the events, as far as commitments.json opens them. */
export async function maskedValues(files: FileSet): Promise<KnownSecret[]> {
  const values = await readOpenings(files);
  const found = new Set<string>();
  const readable = values.size > 0 && !absence(files, bundlePaths.events);
  try {
    for await (const lines of readable ? eventLines(files) : []) {
      for (const line of lines.filter(each => each.includes(maskMark))) {
        const payload = fields(parseLine(line)?.['payload']);
        for (const [name, value] of Object.entries(payload)) {
          const clear = isPlaceholder(value) ? values.get(value.$commitment) : undefined;
          for (const each of underMasks(payload[maskedName(name)], clear)) found.add(each);
        }
      }
    }
  } catch (error) {
    passOverFault(error);
  }

  // The hash of a file that holds a secret is masked too, and is none itself.
  return [...found].filter(value => !value.includes(maskMark) && !isHash(value)).map(value => ({kind: 'secret', forms: [value]}));
}

/** events.jsonl line for line, with each committed value in place of its commitment. */
export async function* openedEvents(files: FileSet, values: ReadonlyMap<string, unknown>) {
  for await (const lines of eventLines(files)) yield Buffer.from(lines.map(line => openedLine(line, values)).join('\n'));
}
