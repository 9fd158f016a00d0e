// What the checks of the two recorders are given, and what they give back.
import {createSha256} from '#sha256';
import {bytesToHex} from '../bundle/format/bytes.ts';
import type {Attachments, EventOf, Timeline} from '../model/event.ts';
import type {Source} from '../model/source.ts';
import type {Report} from '../verify/report.ts';
import type {Receipted} from './compare.ts';

export type ReceiptInputs = {
  timeline: Timeline;
  sources: readonly Source[];
  attachments: Attachments;
  bytesOf: (source: Source) => AsyncIterable<Uint8Array>;
  recorderKeys: readonly string[];
};

/** A source's receipts in the timeline, read one at a time: a long log's would not fit in memory. */
export type ReceiptsOf = (source: Source) => Iterable<EventOf<'receipt'>>;

/** What came of verifying one source. */
export type SourceVerdict = {source: Source} & (
  /** Why it could not be verified at all, as a clause. */
  | {skipped: string; report?: undefined}
  /** `attests` is present when it is valid and can be held against a transcript. */
  | {report: Report; attests?: {session: string; calls: Receipted[]}}
);

export const changedSinceRead = 'it changed while it was being examined';

/** A source's bytes, and afterwards whether they were the ones that the timeline was made from. */
export function watched({bytesOf}: ReceiptInputs, source: Source) {
  let changed = false;
  async function* stream() {
    const hash = createSha256();
    for await (const piece of bytesOf(source)) {
      hash.update(piece);
      yield piece;
    }

    changed = bytesToHex(hash.digest()) !== source.sha256;
  }

  return {stream, changed: () => changed};
}

/** The heads, anchors, keys and other files that lie beside the records. */
export const supportFiles = ({sources}: ReceiptInputs) => sources.filter(({format}) => format === 'receipt-support');

export function textOf({attachments}: ReceiptInputs, source: Source | undefined) {
  const bytes = source && attachments.read(source);
  return bytes && new TextDecoder().decode(bytes);
}

export const unpinnedCaveat = 'its signer is not pinned';
