// Adds a timestamp to a bundle. Timestamps lie outside the signature, so this needs no key.
import {mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import type {Work} from '../case/case.ts';
import {DeposeError, usageError} from '../evidence/error.ts';
import {utf8ToBytes} from '../format/bytes.ts';
import {fingerprintOf, keyOfPem} from '../format/keys.ts';
import {bundlePaths, type Manifest, signaturesText, tokenPath} from '../format/manifest.ts';
import type {Bundle} from '../verify/bundle/manifest.ts';
import {readJson} from '../verify/read.ts';
import {isLitter, type RecordFiles} from '../verify/record-files.ts';
import {attestationFiles, clockNotice, timestamped} from './attest.ts';
import {authoritiesOf} from './authority.ts';
import {writeBundle} from './bundle-writer.ts';
import {withCleanUp} from './clean-up.ts';
import {cannotWrite, refuseWindows} from './destination.ts';
import {partialPath, syncFolder} from '../platform/durable-file.ts';
import {findKey} from './key-store.ts';
import type {TimestampOptions} from './options.ts';
import {openSigned, refuseDamaged} from './sealed-input.ts';
import {readKey} from './signing-key.ts';

export type AnchorResult = {
  bundleId: string;
  anchorStatus: 'anchored';
  /** Absent if it had one already, and so was not changed. */
  timestamp?: {authority: string; time: string};
  notices: string[];
};

/** The bundle as it was before an earlier anchoring that was killed after placing its token and before placing the manifest. */
function beforeInterruption({files, manifest}: Bundle): RecordFiles {
  if (!files.entries.has(tokenPath(0))) return files;
  const signatures = utf8ToBytes(signaturesText(manifest.signatures));
  const entries = new Map(files.entries).set(bundlePaths.signatures, {type: 'file', bytes: signatures.length});
  entries.delete(tokenPath(0));
  return {
    name: files.name,
    entries,
    async* stream(path) {
      yield* path === bundlePaths.signatures ? [signatures] : files.stream(path);
    },
  };
}

/** Everything is written beside the bundle first. The renames that follow have no pause between them in which a signal could act. */
async function updateFolder(root: string, manifest: Manifest) {
  const partial = partialPath(dirname(root));
  const {mode} = statSync(join(root, bundlePaths.manifest));
  const updates = attestationFiles(manifest).map(([path, content], index) => ({content, from: join(partial, String(index)), to: join(root, path)}));
  await withCleanUp(() => rmSync(partial, {recursive: true, force: true}), async () => {
    try {
      mkdirSync(partial, {mode: 0o700});
      for (const {from, content} of updates) writeFileSync(from, content, {mode, flush: true});
      mkdirSync(join(root, bundlePaths.tokens), {recursive: true, mode: statSync(root).mode});
      for (const {from, to} of updates) renameSync(from, to);
      for (const {to} of updates) syncFolder(dirname(to));
    } catch (error) {
      throw cannotWrite(root, error, 'Copy the bundle into a folder that you can write to, and anchor the copy.');
    }
  });
}

async function rewriteZip(path: string, files: RecordFiles, manifest: Manifest, {signal}: Work) {
  const updates = new Map(attestationFiles(manifest));
  await writeBundle({form: 'zip', path}, async writer => {
    for (const name of files.entries.keys()) if (!updates.has(name) && !isLitter(name)) await writer.add(name, files.stream(name));
    for (const [name, content] of updates) await writer.add(name, content);
  }, {signal, replace: true});
}

/** The key is needed only if the bundle is dated in the future, and must be signed again. */
function signerKey({signatures, producedAt}: Manifest, keyFile: string | undefined) {
  const fingerprint = fingerprintOf(keyOfPem(signatures[0]!.publicKey)!);
  const given = keyFile === undefined ? undefined : readKey(keyFile);
  if (given && given.fingerprint !== fingerprint) {
    throw usageError(`${keyFile} is not the key that signed this bundle, ${fingerprint}.`, 'Leave --key out: a timestamp can be added without it.');
  }

  return () => {
    const key = signatures.length === 1 ? given ?? findKey(fingerprint) : undefined;
    if (key) return key;
    throw new DeposeError({
      code: 'dated-in-future',
      message: `The sealing machine's clock was fast: the bundle is dated ${producedAt}, and an earlier timestamp would make it fail. It is unchanged.`,
      remedy: 'Anchor it after that time, or now with the key that signed it: --key FILE.',
    });
  };
}

export async function anchor(path: string, options: TimestampOptions & {keyFile?: string}, work: Work = {}): Promise<AnchorResult> {
  refuseWindows();
  const bundle = await openSigned(path);
  const {bundleId, timestamps} = bundle.manifest;
  if (timestamps.length > 0 || bundle.files.entries.has(bundlePaths.anchor)) return {bundleId, anchorStatus: 'anchored', notices: []};
  const authorities = authoritiesOf(options);
  if (authorities.urls.length === 0) {
    throw usageError('A timestamp needs the network, and --offline or DEPOSE_OFFLINE forbids it.', 'Anchor the bundle on a machine that may use the network.');
  }

  const files = beforeInterruption(bundle);
  await refuseDamaged(files, work);
  const pending = (await readJson(files, bundlePaths.manifest, Infinity)).value as Manifest;
  const {manifest, problem, clockAheadMs} = await timestamped(pending, {authorities, key: signerKey(pending, options.keyFile), signal: work.signal});
  if (problem) {
    throw new DeposeError({
      code: 'timestamp-unavailable',
      message: `No trusted timestamp could be had (${problem}), so the bundle is unchanged.`,
      remedy: 'Try again, or name another authority with --tsa URL.',
    });
  }

  const real = realpathSync(path);
  await (statSync(real).isDirectory() ? updateFolder(real, manifest) : rewriteZip(real, files, manifest, work));
  const {tsa: authority, timestamp: time} = manifest.timestamps[0]!;
  return {bundleId, anchorStatus: 'anchored', timestamp: {authority, time}, notices: clockAheadMs ? [clockNotice(clockAheadMs)] : []};
}
