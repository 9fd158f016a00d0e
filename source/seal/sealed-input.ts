// A bundle that is to be anchored, disclosed or sealed again.
import {openBundleFiles} from '../case/bundle/collection.ts';
import type {Work} from '../case/case.ts';
import type {Sealed} from '../collect/collection.ts';
import {DeposeError} from '../evidence/error.ts';
import {onAllCores} from '../platform/verify-job.ts';
import {readBundle} from '../verify/bundle/manifest.ts';
import {verifyBundle} from '../verify/bundle/verify-bundle.ts';
import {RecordFault} from '../verify/read.ts';
import type {RecordFiles} from '../verify/record-files.ts';

export const unusableBundle = (message: string, remedy: string) => new DeposeError({code: 'bundle-unusable', message, remedy});

export async function openSigned(path: string) {
  const bundle = await readBundle(await openBundleFiles(path)).catch((error: unknown) => {
    if (!(error instanceof RecordFault)) throw error;
    throw unusableBundle(
      `${path} is not a bundle that can be read: ${error.message}`,
      'Give the folder or zip that holds manifest.json and events.jsonl.',
    );
  });
  if (bundle.manifest.signatures.length === 0) throw unusableBundle(`${path} is not signed.`, 'Seal it first: depose-tui --package BUNDLE');
  return bundle;
}

/** Whether an authority is trusted is the recipient's to decide, so the timestamp is not held against the bundle here. */
export async function refuseDamaged(files: RecordFiles, work: Work) {
  const {checks} = await verifyBundle(files, {allowUnsigned: true}, {...work, runBatches: onAllCores});
  const failed = checks.find(({name, status}) => status === 'FAIL' && name !== 'timestamp');
  if (!failed) return;
  throw unusableBundle(
    `${files.name} does not verify, so nothing was written. ${failed.detail}`,
    'Use an intact copy. "depose-tui verify" says more.',
  );
}

/** A new signature must not vouch for evidence that was altered under the old one. */
export async function refuseDamagedAmong(bundles: readonly Sealed[], work: Work) {
  for (const {path} of bundles) await refuseDamaged(await openBundleFiles(path), work);
}
