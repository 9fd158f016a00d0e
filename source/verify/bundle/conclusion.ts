// From the checks to what a reader needs: three answers, their limits, and the verdict.
import {isoTime} from '../../util/text.ts';
import {failuresOf, quoted, type CheckResult} from '../check.ts';
import type {BundleFacts, Report} from '../report.ts';
import type {Trust} from '../trust.ts';
import type {Bundle} from './manifest.ts';
import type {Stamp} from './timestamps.ts';

export type Established = {bundle?: Bundle; signers?: string[]; stamp?: Stamp} & Pick<BundleFacts, 'broken' | 'narrative' | 'authority' | 'unsealed'>;

/** These two answer other questions than "is it intact?". */
const aboutTrust = new Set(['signer', 'timestamp']);

/** A bundle's own text as one word, so that it cannot pose as more of the verdict. */
const word = (text: string) => quoted(text).toWellFormed().replace(/[^\w.:@+-]/gu, character => encodeURIComponent(character));

function intactAnswer(checks: readonly CheckResult[], {bundle, signers}: Established) {
  const failed = checks.find(({name, status}) => status === 'FAIL' && !aboutTrust.has(name));
  if (signers?.length === 0 && (!failed || failed.name === 'signature')) {
    return 'Unknown. It is not signed, so a change would leave no trace.';
  }

  if (failed) return `No. ${failed.detail}`;
  const caveats = checks.filter(({name, status}) => status === 'WARN' && !aboutTrust.has(name)).map(({detail}) => detail);
  if (caveats.length > 0) return `The events are, but take note. ${caveats.join(' ')}`;
  if (bundle?.isDisclosure) return 'Yes. The events shown are exactly as they were signed. It is only an excerpt.';
  return 'Yes. The evidence is exactly as it was signed.';
}

function limits({bundle, signers = [], stamp}: Established, isPinned: boolean) {
  const signer = isPinned ? 'the holder of the key that you expected' : 'the holder of the key named above';
  return {
    proves: signers.length === 0 ? [] : [
      bundle?.isDisclosure
        ? `Each event shown is part of a bundle that ${signer} signed, unchanged and in its original order.`
        : `No event was changed, added, removed or reordered since ${signer} signed the bundle.`,
      ...(bundle?.isOurs && !bundle.isDisclosure ? ['The sealed source files hold the record that each event cites.'] : []),
      ...(stamp ? [`This content existed by ${isoTime(stamp.time)}.${stamp.leeway}`] : []),
    ],
    doesNotProve: [
      'That the logs were true or complete when they were sealed. Whoever controlled the machine could have edited them before.',
      'That the findings and the narrative are right. They are opinions about the events.',
      ...(bundle?.isDisclosure ? ['What the withheld events say. They may change the picture.'] : []),
      ...(isPinned ? [] : ['Who made it, until the key is compared with a fingerprint from the sender.']),
      stamp ? 'When the events happened, or when the key was used. The timestamp dates the content alone.' : 'When it was made.',
    ],
  };
}

export function conclude(format: Report['format'], checks: CheckResult[], established: Established, {expectedFingerprint}: Trust): Report {
  const {bundle, signers = [], stamp, broken, narrative, authority, unsealed} = established;
  const failed = failuresOf(checks).map(({name}) => name);
  const ok = failed.length === 0;
  const isPinned = expectedFingerprint !== undefined && signers.includes(expectedFingerprint);
  const answerOf = (name: string) =>
    checks.find(check => check.name === name && check.status !== 'SKIPPED')?.detail ?? 'Unknown. The checks stopped before this one.';
  const {bundleId = '', rootHash = ''} = bundle?.manifest ?? {};
  const signer = isPinned ? expectedFingerprint : signers[0];
  const passed = [
    `PASS bundleId=${word(bundleId)} rootHash=${word(rootHash)}`,
    ...(isPinned ? [] : ['signer=unpinned']),
    ...(stamp ? [] : ['time=unproven']),
    ...(signers.length > 0 ? [] : ['signature=none']),
    ...(authority ? [`authority=${authority}`] : []),
    ...(unsealed ? [`unsealed-files=${unsealed.length}`] : []),
    ...(narrative ? [`narrative=${narrative}`] : []),
  ];
  return {
    ok,
    format,
    checks,
    warnings: checks.filter(({status}) => status === 'WARN').map(({detail}) => detail),
    answers: {intact: intactAnswer(checks, established), signer: answerOf('signer'), time: answerOf('timestamp')},
    ...(ok ? limits(established, isPinned) : {proves: [], doesNotProve: []}),
    verdict: ok ? passed.join(' ') : `FAIL ${failed.join(', ')}`,
    bundle: bundle && {bundleId, rootHash, signer, time: isoTime(stamp?.time) ?? undefined, narrative, authority, unsealed, broken},
  };
}
