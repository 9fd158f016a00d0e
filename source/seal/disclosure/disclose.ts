// A disclosure: some events of a bundle, with proofs that they are the ones that were signed. Nothing is signed again.
import version from '#generated/version';
import type {Work} from '../../case/case.ts';
import {commitmentsHeader, type Opening} from '../../format/commitments.ts';
import {bundlePaths, type Disclosure, isUnlistable} from '../../format/manifest.ts';
import {chainLeaf, merkleTree} from '../../format/merkle.ts';
import {isLitter} from '../../verify/record-files.ts';
import {writeBundle} from '../output/bundle-writer.ts';
import {destinationOf} from '../output/destination.ts';
import {chooseEvents} from './disclosed-events.ts';
import {jsonLists} from '../output/json-lists.ts';
import type {DisclosureOptions, DisclosurePlan} from '../options.ts';
import {openSigned, refuseDamaged, unusableBundle} from '../sealed-input.ts';

const bytesPerHash = 67;
const bytesPerPosition = 110;
const lineFeed = Uint8Array.of(10);

const total = (sizes: number[]) => sizes.reduce((sum, size) => sum + size, 0);

async function prepare(path: string, options: DisclosureOptions, work: Work) {
  const bundle = await openSigned(path);
  const {files, manifest: {bundleId, merkleRoot}, isOurs} = bundle;
  const destination = destinationOf(options.out, [path]);
  if (bundle.isDisclosure) throw unusableBundle(`${path} is a disclosure itself.`, 'Disclose from the whole bundle.');
  if (!merkleRoot) throw unusableBundle(`${path} has no Merkle root, so no excerpt of it can be proved.`, 'Seal it anew: depose-tui --package BUNDLE');
  await refuseDamaged(files, work);

  const chosen = await chooseEvents(bundle, options, work);
  // Not the ruleset: a user's own rules can name hosts and paths.
  const included = isOurs ? [bundlePaths.instructions] : [];
  // Sorted, which puts the manifest last.
  const copied = [...included, ...[...files.entries.keys()].filter(name => isUnlistable(name) && !isLitter(name)).sort()];
  const size = chosen.chainHashes.length;
  const bytes = size * (bytesPerPosition + bytesPerHash * Math.ceil(Math.log2(size)))
    + total([...chosen.shown.map(({line}) => line), ...chosen.openedTexts].map(({length}) => length))
    + total(copied.map(name => files.entries.get(name)!.bytes));
  const notices = isOurs ? [] : ['The manifest goes along unchanged, and another producer\'s names the session and every file of the bundle.'];
  const plan: DisclosurePlan = {
    path: destination.path, bundleId, disclosed: chosen.shown.length, withheld: size - chosen.shown.length, closedFields: chosen.closed.length, bytes, notices,
  };
  return {...chosen, files, destination, merkleRoot, included, copied, plan};
}

function proofs({chainHashes, shown, opened, closed, merkleRoot, included, plan}: Awaited<ReturnType<typeof prepare>>, {onProgress}: Work) {
  const {auditPath} = merkleTree(chainHashes.map(hash => chainLeaf(hash)));
  const isShown = new Set(shown.map(({index}) => index));
  const pathsOf = (openings: Opening[]) => [...new Set(openings.map(({path}) => path))].sort();
  const header: Omit<Disclosure, 'disclosed' | 'withheld'> = {
    schemaVersion: 1,
    bundleId: plan.bundleId,
    merkleRoot,
    leafCount: chainHashes.length,
    producedAt: new Date().toISOString(),
    producer: {tool: 'depose-tui', version},
    fields: {disclosed: pathsOf(opened), withheld: pathsOf(closed)},
    includedFiles: included,
    consistency: null,
  };

  function* withheld() {
    for (const [index, chainHash] of chainHashes.entries()) {
      if (index % 1024 === 0) onProgress?.({step: 'Writing the proofs', done: index, total: chainHashes.length});
      if (!isShown.has(index)) yield JSON.stringify({index, chainHash, auditPath: auditPath(index)});
    }
  }

  return jsonLists(header, {disclosed: shown.map(({index, id}) => JSON.stringify({index, eventId: id, auditPath: auditPath(index)})), withheld: withheld()});
}

/** What `disclose` would write. */
export const planDisclosure = async (path: string, options: DisclosureOptions, work: Work = {}) => (await prepare(path, options, work)).plan;

/** `onPlan` is called before anything is written. */
export async function disclose(path: string, options: DisclosureOptions, work: Work & {onPlan?(plan: DisclosurePlan): void} = {}): Promise<DisclosurePlan> {
  const prepared = await prepare(path, options, work);
  const {files, destination, shown, openedTexts, copied, plan} = prepared;
  work.onPlan?.(plan);
  return writeBundle(destination, async writer => {
    await writer.add(bundlePaths.events, shown.flatMap(({line}) => [line, lineFeed]));
    if (openedTexts.length > 0) await writer.add(bundlePaths.commitments, jsonLists(commitmentsHeader, {openings: openedTexts}));
    await writer.add(bundlePaths.disclosure, proofs(prepared, work));
    for (const name of copied) await writer.add(name, files.stream(name));
    return {...plan, bytes: total([...writer.written.values()].map(({bytes}) => bytes))};
  }, work);
}
