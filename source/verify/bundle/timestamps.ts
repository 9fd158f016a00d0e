import * as v from 'valibot';
import {sha256, sha256Hex} from '#sha256';
import {equalBytes, fromBase64, utf8ToBytes} from '../../bundle/format/bytes.ts';
import {anchorTokenPath, bundlePaths, tokenPath} from '../../bundle/format/manifest.ts';
import {exactJson} from '../../bundle/format/strict-json.ts';
import type {Fields} from '../../util/json-values.ts';
import {counted, durationWords, isoTime} from '../../util/text.ts';
import {parseRfc3339} from '../../util/time.ts';
import {fail, passUnless, quoted, someOf, warn} from '../check.ts';
import {FileFault, inFile, isLitter, readAll, readJson} from '../file-set.ts';
import type {Trust} from '../trust.ts';
import {blocks, mostAttestationBytes, objectWith, shaped, signatureBlock, timestampBlock, type Bundle} from './manifest.ts';
import {keyThatSigned} from './signature.ts';

const schema = objectWith({
  schemaVersion: v.literal(1),
  bundleId: v.string(),
  anchoredAt: v.string(),
  manifestSha256: v.string(),
  timestamps: blocks(objectWith({...timestampBlock.entries, file: v.string()})),
  countersignature: signatureBlock,
});

/** The tokens of a late timestamp, once its file is shown to be the sealer's and for this bundle. */
async function anchorTokens({files, manifest, signingBytes}: Bundle) {
  const path = bundlePaths.anchor;
  if (!files.entries.has(path)) return [];
  const {value} = await readJson(files, path, mostAttestationBytes);
  const anchor = inFile(path, () => shaped(schema, value));
  const {countersignature: _, ...signed} = value as Fields;
  keyThatSigned(anchor.countersignature, utf8ToBytes(exactJson(signed)), path);
  if (anchor.countersignature.publicKey !== manifest.signatures[0]?.publicKey) {
    throw new FileFault(`${path} is signed by another key than the bundle.`);
  }

  if (anchor.bundleId !== manifest.bundleId || anchor.manifestSha256 !== sha256Hex(signingBytes)) {
    throw new FileFault(`${path} is for another bundle.`);
  }

  if (anchor.timestamps.length === 0) throw new FileFault(`${path} holds no timestamp.`);
  if (anchor.timestamps.some(({file}, index) => file !== anchorTokenPath(index))) {
    throw new FileFault(`${path} names a token file out of its place.`);
  }

  return anchor.timestamps;
}

type Stored = Bundle['manifest']['timestamps'][number] & {file: string};

/** The token's own time and signer, whatever the labels beside it say. */
export type Stamp = {time: number; accuracy: number; leeway: string; authority: string; warnings: string[]};

// A token's time may be rounded down to the second.
const tolerance = 1000;

/** RFC 3161 §2.4.2: an authority may say how far its own clock can be off. */
const leewayOf = (accuracy: number) => (accuracy > 0 ? ` The authority's clock may be off by up to ${accuracy / 1000} s.` : '');

/** For a token that is sound but under no trusted root, a sentence that says so. */
async function stampOf(
  {file, tokenBase64, tsa, timestamp}: Stored,
  {files, manifest, signingBytes, isOurs}: Bundle,
  trust: Trust,
): Promise<Stamp | string> {
  const {mostTokenBytes, verifyTimestampToken} = await import('../../bundle/format/timestamp.ts');
  const der = await readAll(files, file, mostTokenBytes);
  if (!equalBytes(der, fromBase64(tokenBase64) ?? new Uint8Array())) throw new FileFault(`${file} differs from its copy in base64.`);
  const token = await verifyTimestampToken(der, {digest: sha256(signingBytes), roots: trust.tsaRoots});
  if (!token.ok) {
    if (token.code !== 'untrusted') throw new FileFault(`The token ${file} is refused: ${token.reason}.`);
    return `The token ${file} is not trusted: ${token.reason}. If you trust that authority, give its root certificate with --tsa-root.`;
  }

  const {time, accuracy, authority} = token;
  const label = parseRfc3339(timestamp ?? '') ?? Infinity;
  const produced = parseRfc3339(manifest.producedAt);
  const mislabelled = `The unsigned label of ${file} says ${quoted(tsa)} at ${quoted(timestamp)}, `
    + `but the token says ${quoted(authority)} at ${isoTime(time)}.`;
  if (produced === undefined) throw new FileFault('The manifest does not say when it was produced.');
  if (produced > time + tolerance) {
    throw new FileFault(`The manifest claims to date from ${isoTime(produced)}, after its timestamp, ${isoTime(time)}.`);
  }

  if (produced > label + tolerance || (isOurs && (tsa !== authority || timestamp !== isoTime(time)))) throw new FileFault(mislabelled);
  return {time, accuracy, leeway: leewayOf(accuracy), authority, warnings: Math.abs(label - time) < tolerance ? [] : [mislabelled]};
}

/** Every token, the trusted ones earliest first. Throws a `FileFault` unless all are sound. */
export async function stampsOf(bundle: Bundle, trust: Trust) {
  const {files, manifest: {timestamps, anchorStatus, producer}, isOurs} = bundle;
  const stored = [...timestamps.map((block, index) => ({...block, file: tokenPath(index)})), ...await anchorTokens(bundle)];
  const strays = [...files.entries.keys()]
    .filter(path => path.startsWith(bundlePaths.tokens) && !isLitter(path) && !stored.some(({file}) => file === path));
  if (strays.length > 0) throw new FileFault(`Nothing in the bundle names ${someOf(strays)}.`);
  if (producer.mode === 'signed' && timestamps.length === 0 && !anchorStatus) {
    throw new FileFault('The manifest has no timestamp, and does not say that one is pending: it was removed.');
  }

  if (isOurs && anchorStatus !== (timestamps.length > 0 ? 'anchored' : 'pending')) {
    throw new FileFault(
      `The manifest's anchorStatus is "${anchorStatus ?? ''}", but it holds ${counted(timestamps.length, 'timestamp')}.`,
    );
  }

  const stamps = [];
  for (const token of stored) stamps.push(await stampOf(token, bundle, trust));
  return {
    trusted: stamps.filter(stamp => typeof stamp !== 'string').sort((a, b) => a.time - b.time),
    untrusted: stamps.filter(stamp => typeof stamp === 'string'),
  };
}

export function checkStamps({manifest}: Bundle, {trusted, untrusted}: Awaited<ReturnType<typeof stampsOf>>, trust: Trust) {
  const {requireTimestamp, allowUntrustedAuthority} = trust;
  const [first] = trusted;
  if (untrusted.length > 0 && !allowUntrustedAuthority) return fail(untrusted.join(' '));
  if (!first) {
    const state = manifest.anchorStatus === 'pending' ? 'The timestamp is pending, or was removed' : 'There is no timestamp';
    return (requireTimestamp ? fail : warn)(untrusted.join(' ') || `${state}: nothing independent shows when the bundle existed.`);
  }

  const delay = first.time - parseRfc3339(manifest.producedAt)!;
  const relation = `${delay < tolerance ? 'within a second of' : `${durationWords(delay, Math.round)} after`} its stated time of sealing`;
  const detail = `${quoted(first.authority)} attests that the bundle existed by ${isoTime(first.time)}, ${relation}.`;
  return passUnless([...untrusted, ...trusted.flatMap(({warnings}) => warnings)], detail + first.leeway);
}
