// Adds a timestamp to a bundle. Timestamps lie outside the signature, so this needs no key.
import {existsSync, realpathSync, statSync} from 'node:fs';
import {isInside} from '../../../runtime/files.ts';
import {randomAccessTo} from '../../../runtime/verify/open-file-set.ts';
import type {Work} from '../../../runtime/work.ts';
import {DeposeError, usageError} from '../../../util/error.ts';
import {counted} from '../../../util/text.ts';
import {openingOf, readJson, startsAsAge} from '../../../verify/file-set.ts';
import {fingerprintOf, keyOfPem} from '../../format/keys.ts';
import {bundlePaths, type Manifest} from '../../format/manifest.ts';
import {findKey, readKey} from '../keys/key-store.ts';
import type {TimestampOptions} from '../options.ts';
import {refuseWindows} from '../output/destination.ts';
import {openSigned, refuseDamaged} from '../sealed-input.ts';
import {attestationFiles, authoritiesOf, clockNotice, noTimestamp, timestamped} from './authority.ts';
import {asidePath, undoHalfSwap, updateFolder} from './folder-update.ts';

type AnchorResult = {
  bundleId: string;
  anchorStatus: 'anchored';
  /** Absent if it had one already, and so was not changed. */
  timestamp?: {authority: string; time: string};
  notices: string[];
};

/** The key is needed only if the bundle is dated in the future, and must be signed again. */
function signerKey({signatures, producedAt}: Manifest, keyFile: string | undefined) {
  const fingerprint = fingerprintOf(keyOfPem(signatures[0]!.publicKey)!);
  const given = keyFile === undefined ? undefined : readKey(keyFile);
  if (given && given.fingerprint !== fingerprint) {
    throw usageError(
      `${keyFile} is not the key that signed this bundle, ${fingerprint}.`,
      'Leave --key out: a timestamp can be added without it.',
    );
  }

  return () => {
    const key = signatures.length === 1 ? given ?? findKey(fingerprint) : undefined;
    if (key) return key;
    throw new DeposeError({
      code: 'dated-in-future',
      message: `The sealing machine's clock was fast: the bundle is dated ${producedAt}, `
        + 'and an earlier timestamp would make it fail. It is unchanged.',
      remedy: 'Anchor it after that time, or now with the key that signed it: --key FILE.',
    });
  };
}

/** An encrypted bundle is written anew, and does not say who its recipients are. None of them may lose it unnoticed. */
async function checkRecipients(path: string, given: readonly string[]) {
  const file = statSync(path).isFile() ? randomAccessTo(path) : undefined;
  if (!file || !startsAsAge(await openingOf(file))) {
    if (given.length > 0) throw usageError(`${path} is not encrypted, and anchoring does not encrypt it.`, 'Leave --encrypt-to out.');
    return;
  }

  const {recipients} = await (await import('../../../verify/age.ts')).headerOf(file);
  if (given.length >= recipients.length) return;
  throw usageError(
    `${path} is encrypted to ${counted(recipients.length, 'recipient')}, and anchoring must encrypt it again. It is unchanged.`,
    'Name each of them with --encrypt-to, as when it was sealed.',
  );
}

type AnchorOptions = TimestampOptions & {keyFile?: string; recipients?: readonly string[]};

export async function anchor(path: string, {recipients = [], ...options}: AnchorOptions, work: Work = {}): Promise<AnchorResult> {
  refuseWindows();
  undoHalfSwap(path);
  const {files, manifest: {bundleId, timestamps}} = await openSigned(path);
  const real = realpathSync(path);
  if (timestamps.length > 0 || files.entries.has(bundlePaths.anchor)) {
    const leftOver = `If ${asidePath(real)} was left by an interrupted anchoring, delete it: it is an older copy, with the same secrets.`;
    return {bundleId, anchorStatus: 'anchored', notices: existsSync(asidePath(real)) ? [leftOver] : []};
  }

  await checkRecipients(path, recipients);
  const authorities = authoritiesOf(options);
  if (authorities.urls.length === 0) {
    throw usageError(
      'A timestamp needs the network, and --offline or DEPOSE_OFFLINE forbids it.',
      'Anchor the bundle on a machine that may use the network.',
    );
  }

  await refuseDamaged(files, work);
  const pending = (await readJson(files, bundlePaths.manifest, Infinity)).value as Manifest;
  const key = signerKey(pending, options.keyFile);
  const {manifest, problem, clockAheadMs} = await timestamped(pending, {authorities, key, signal: work.signal});
  if (problem) throw noTimestamp(problem, 'the bundle is unchanged', 'Try again, or name another authority with --tsa URL.');

  const updates = new Map(attestationFiles(manifest));
  const notices = [
    ...clockAheadMs ? [clockNotice(clockAheadMs)] : [],
    ...isInside(process.cwd(), real) ? [`The folder was exchanged for its anchored copy, so your shell must enter it again: ${real}`] : [],
  ];
  if (statSync(real).isDirectory()) await updateFolder(real, files.entries.keys(), updates);
  else await (await import('./zip-update.ts')).updateZip(real, updates, recipients, work);

  const {tsa: authority, timestamp: time} = manifest.timestamps[0]!;
  return {bundleId, anchorStatus: 'anchored', timestamp: {authority, time}, notices};
}
