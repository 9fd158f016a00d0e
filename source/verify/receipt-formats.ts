import type {RecordFiles} from './record-files.ts';
import type {Report} from './report.ts';

/** A result in the common form, and as its own format's tools print it. */
export type ReceiptVerdict<Json = object> = {report: Report; text: string; json: Json};

const looksLikePerathosLog = (opening: string) => /"v"\s*:\s*"perathos\.receipt\//.test(opening);

const looksLikeCustodyReceipt = (opening: string) => /^\s*\{\s*"(?:envelope|treeHead|inclusion)"\s*:\s*\{/.test(opening);

export const isPerathosPack = ({entries}: RecordFiles) =>
  entries.has('MANIFEST.json') || (entries.size > 1 && entries.has('session.jsonl') && !entries.has('manifest.json'));

const openingBytes = 16_384;

/** Which kind of receipt record this is, if any. A lone file is known by its content, whatever its name. */
export async function receiptFormatOf(files: RecordFiles) {
  if (isPerathosPack(files)) return 'perathos-pack';
  const [only, ...others] = files.entries;
  if (only?.[1].type !== 'file' || others.length > 0) return undefined;
  let opening = '';
  for await (const piece of files.stream(only[0])) {
    opening += new TextDecoder().decode(piece.subarray(0, openingBytes));
    if (opening.length >= openingBytes) break;
  }

  if (looksLikeCustodyReceipt(opening)) return 'agent-custody-receipt';
  return looksLikePerathosLog(opening) ? 'perathos-log' : undefined;
}
