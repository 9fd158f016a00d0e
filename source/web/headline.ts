// The verdict in one plain line. The gravest thing that is so gives it.
import {failuresOf} from '../verify/check.ts';
import type {Report} from '../verify/report.ts';

export type Tone = 'good' | 'caution' | 'bad' | 'neutral';
type Headline = {tone: Tone; heading: string; advice: string};

const tellSender = 'Keep this copy as it is, and tell the sender.';
const bad = (heading: string, advice: string): Headline => ({tone: 'bad', heading, advice});
const caution = (heading: string, advice: string): Headline => ({tone: 'caution', heading, advice});

const headlines = {
  unreadable: bad('Damaged: it cannot be opened', 'Ask the sender for a fresh copy.'),
  tampered: bad('Tampered with or damaged: do not rely on it', tellSender),
  cut: bad('Cut short: the end of the log is missing', `Its head file shows that the log was longer. ${tellSender}`),
  wrongSigner: bad('Wrong signer: do not rely on it', 'It was not signed with the key that you gave. It may be a forgery, or you may have the wrong key. '
    + 'Ask the sender, by another route than the evidence came.'),
  revoked: bad('Signed with a revoked key: do not rely on it', 'Someone else may have had that key. Ask the sender to seal it again.'),
  unsigned: bad('Not signed: this is not evidence', 'Anyone could have written or changed it.'),
  keyMissing: bad('A key is missing, so it cannot be checked in full', 'Ask the issuer for the public key that is named below, and drop it here.'),
  authority: bad('Intact, but its timestamp authority is not trusted', 'This page does not know the authority, so the time is not proved. '
    + 'If you trust it, drop its root certificate here.'),
  noTimestamp: bad('Intact, but it lacks the timestamp that you require', 'Ask the sender to have it timestamped.'),
  rewritten: caution('The events are intact, but the narrative was rewritten', 'Do not rely on the narrative file that you were sent.'),
  unknownSigner: caution('Intact, but the signer is unknown', 'Anyone can sign a forgery with a key of their own. '
    + 'Get the sender\'s fingerprint or key by another route, such as a phone call, and give it above.'),
  openEnded: caution('Intact as far as it goes, but a cut would not show', 'Ask for the log\'s head file, whose name ends in .head.json, and drop it here.'),
  intact: {tone: 'good', heading: 'Intact, and signed with the expected key', advice: ''},
} satisfies Record<string, Headline>;

export const isUnpinned = ({verdict}: Report) => verdict.includes(' signer=unpinned');

function ofFailedBundle({checks, bundle, answers}: Report) {
  const failed = failuresOf(checks);
  const detailOf = (wanted: string) => failed.find(({name}) => name === wanted)?.detail ?? '';
  if (answers.intact.startsWith('Unknown')) return headlines.unsigned;
  const isUntrusted = bundle?.authority !== undefined;
  const isAbsent = /^(?:The timestamp is pending|There is no timestamp)/.test(detailOf('timestamp'));
  if (failed.some(({name}) => name !== 'signer' && !(name === 'timestamp' && (isUntrusted || isAbsent)))) return headlines.tampered;
  if (detailOf('signer')) return detailOf('signer').startsWith('Expected') ? headlines.wrongSigner : headlines.revoked;
  return isUntrusted ? headlines.authority : headlines.noTimestamp;
}

/** A receipt's faults, by how each begins. Any other is tampering. */
const receiptFaults: ReadonlyArray<[RegExp, Headline]> = [
  [/^ERR_TRUNCATED/, headlines.cut],
  [/^ERR_UNEXPECTED_SIGNER|^receipt signature .*not among the keys given$/, headlines.wrongSigner],
  [/^ERR_(?:MANIFEST_)?UNSIGNED/, headlines.unsigned],
  [/^(?:delegation|tree head|upstream|approval) .*(?:not among the keys given|with a key given)/, headlines.keyMissing],
  [/^ERR_ANCHOR_UNTRUSTED/, headlines.authority],
  [/^ERR_NOT_ANCHORED/, headlines.noTimestamp],
];

function ofFailedReceipts({checks, format}: Report) {
  const faults = failuresOf(checks)
    .flatMap(({name, detail}) => (format === 'agent-custody-receipt' ? `${name} ${detail}` : detail.split(/; (?=ERR_)/)));
  const ranks = faults.map(fault => receiptFaults.findIndex(([sign]) => sign.test(fault)));
  return receiptFaults[Math.min(...ranks)]?.[1] ?? headlines.tampered;
}

export function headlineOf(report: Report, hasCautions: boolean): Headline {
  const {ok, format, bundle, end, proves} = report;
  if (format === 'unreadable') return headlines.unreadable;
  if (!ok) return format.startsWith('depose') ? ofFailedBundle(report) : ofFailedReceipts(report);
  if (proves.length === 0) return headlines.unsigned;
  if (bundle?.narrative) return headlines.rewritten;
  if (isUnpinned(report)) return headlines.unknownSigner;
  if (end) return headlines.openEnded;
  return hasCautions ? caution(headlines.intact.heading, 'Read the points marked "!" before you rely on it.') : headlines.intact;
}
