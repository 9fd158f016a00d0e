// A disclosure: some events of a bundle, with proofs that they are the ones that were signed. Nothing is signed again.
import version from '#generated/version';
import type {Work} from '../../runtime/work.ts';
import {findSecrets} from '../../secrets/find.ts';
import {createMasker} from '../../secrets/mask.ts';
import {addStrings} from '../../secrets/texts.ts';
import {usageError} from '../../util/error.ts';
import {sumOf, totalBytes} from '../../util/lists.ts';
import {eachLine, lineBatches} from '../../util/streams.ts';
import {counted} from '../../util/text.ts';
import type {Bundle} from '../../verify/bundle/manifest.ts';
import {isLitter, readText} from '../../verify/file-set.ts';
import {readJsonLists} from '../../verify/json-lists.ts';
import {canonicalJson} from '../format/canonical-json.ts';
import {commitmentsHeader, mostLineBytes, type Opening, type SealedEvent} from '../format/chain.ts';
import {bundlePaths, extensionPaths, isUnlistable} from '../format/manifest.ts';
import {chainLeaf, merkleTree} from '../format/merkle.ts';
import {wantedEvents} from './disclosure/choose.ts';
import {describeEvents, type Shown} from './disclosure/describe.ts';
import type {DisclosureOptions, DisclosurePlan, Role} from './options.ts';
import {jsonLists, writeBundle} from './output/bundle-writer.ts';
import {destinationOf} from './output/destination.ts';
import {openSigned, refuseDamaged, unusableBundle} from './sealed-input.ts';

function stringsOf(value: unknown) {
  const texts = new Set<string>();
  addStrings(value, texts);
  return texts;
}

async function readEvents({files}: Bundle, wanted: ReadonlyMap<string, Role[]>, onValue: (value: unknown) => void, {signal}: Work) {
  const chainHashes: string[] = [];
  const shown: Shown[] = [];
  const decoder = new TextDecoder();
  for await (const batch of lineBatches(files.stream(bundlePaths.events), mostLineBytes)) {
    signal?.throwIfAborted();
    eachLine(batch, line => {
      const {id, chainHash, payload} = JSON.parse(decoder.decode(line)) as SealedEvent;
      if (!chainHash) {
        throw unusableBundle(
          `Event ${id} has no chain hash, so no excerpt can be proved.`,
          'Seal the bundle anew: depose-tui --package BUNDLE',
        );
      }

      if (wanted.has(id)) shown.push({index: chainHashes.length, id, line: line.slice(), payload});
      chainHashes.push(chainHash);
      onValue(payload);
    });
  }

  const present = new Set(shown.map(({id}) => id));
  const [absent] = [...wanted].find(([id, roles]) => !present.has(id) && (roles.includes('named') || shown.length === 0)) ?? [];
  if (absent === undefined) return {chainHashes, shown};
  throw usageError(
    `The bundle has no event ${absent}.`,
    'Give whole ids, as "depose-tui export BUNDLE --format jsonl" lists them, or "findings".',
  );
}

type Chosen = Awaited<ReturnType<typeof chooseEvents>>;

/** Which lines of a bundle are shown, and which of their committed fields are opened. */
async function chooseEvents(bundle: Bundle, options: DisclosureOptions, work: Work) {
  const {files, isOurs} = bundle;
  const {revealSecrets} = options;
  const wanted = await wantedEvents(bundle, options, work);
  // We commit a field only for a secret. Another producer commits whole kinds of field and masks nothing, so there we must look.
  const mustLook = !isOurs && !revealSecrets;
  const secrets = new Set<string>();
  const onValue = (value: unknown) => {
    if (!mustLook) return;
    for (const text of stringsOf(value)) for (const secret of findSecrets(text)) secrets.add(secret.value);
  };

  const {chainHashes, shown} = await readEvents(bundle, wanted, onValue, work);
  const openings: Opening[] = [];
  if (files.entries.has(bundlePaths.commitments)) {
    await readJsonLists(files, bundlePaths.commitments, {
      openings(opening) {
        onValue(opening['value']);
        if (wanted.has(String(opening['eventId']))) openings.push(opening as Opening);
      },
    });
  }

  const masker = createMasker([...secrets]);
  const holdsSecret = (value: unknown) => [...stringsOf(value)].some(text => masker.holdsSecret(text));
  const exposed = mustLook ? shown.find(({payload}) => holdsSecret(payload)) : undefined;
  if (exposed) {
    throw usageError(`Event ${exposed.id} holds a secret that its producer sealed in clear, so it cannot be shown without it.`,
      'Leave that event out with --without, or add --reveal-secrets.');
  }

  const isOpened = ({value}: Opening) => revealSecrets || (mustLook && !holdsSecret(value));
  const opened = openings.filter(opening => isOpened(opening));
  const closed = openings.filter(opening => !isOpened(opening));
  return {wanted, chainHashes, shown, opened, closed, openedTexts: opened.map(opening => canonicalJson(opening))};
}

const bytesPerHash = 67;
const bytesPerPosition = 110;

const estimatedProofBytes = (events: number) => events * (bytesPerPosition + bytesPerHash * Math.ceil(Math.log2(events)));

const fieldsOf = (openings: Opening[]) => [...new Set(openings.map(({path}) => path))].sort();

type Subject = {bundleId: string; merkleRoot: string; includedFiles: string[]};

/** disclosure.json: an audit path for every event of the bundle, shown or withheld. */
function proofs({chainHashes, shown, opened, closed}: Chosen, {bundleId, merkleRoot, includedFiles}: Subject, {onProgress}: Work) {
  const {auditPath} = merkleTree(chainHashes.map(hash => chainLeaf(hash)));
  const isShown = new Set(shown.map(({index}) => index));
  const header = {
    schemaVersion: 1,
    bundleId,
    merkleRoot,
    leafCount: chainHashes.length,
    producedAt: new Date().toISOString(),
    producer: {tool: 'depose-tui', version},
    fields: {disclosed: fieldsOf(opened), withheld: fieldsOf(closed)},
    includedFiles,
    consistency: null,
  };

  function* withheld() {
    for (const [index, chainHash] of chainHashes.entries()) {
      if (index % 1024 === 0) onProgress?.({step: 'Writing the proofs', done: index, total: chainHashes.length});
      if (!isShown.has(index)) yield JSON.stringify({index, chainHash, auditPath: auditPath(index)});
    }
  }

  const disclosed = shown.map(({index, id}) => JSON.stringify({index, eventId: id, auditPath: auditPath(index)}));
  return jsonLists(header, {disclosed, withheld: withheld()});
}

const lineFeed = Uint8Array.of(10);

const mostInstructionBytes = 1_000_000;

/** verify.txt is sealed, so it cannot be reworded. That of release 0.1.0 sends its reader to files which a disclosure lacks. */
async function hasFittingInstructions({files, isOurs}: Bundle) {
  return isOurs && !(await readText(files, bundlePaths.instructions, mostInstructionBytes)).includes(extensionPaths.narrativeHtml);
}

function noticesOf({isOurs}: Bundle, {wanted, shown}: Chosen, events: DisclosurePlan['events'], hasInstructions: boolean) {
  const lacksProvenance = events.some(({kind, roles, provenance}) => kind === 'call' && roles.includes('command') && !provenance.version && !provenance.model);
  return [
    !isOurs && 'The manifest goes along unchanged, and another producer\'s names the session and every file of the bundle.',
    wanted.size > shown.length && `${counted(wanted.size - shown.length, 'event')} of the incident cannot be shown, since the bundle has no event of that id.`,
    lacksProvenance && (isOurs && !hasInstructions
      ? 'This bundle was sealed without the agent\'s version, model and request id. Seal it again to add them: depose-tui seal BUNDLE'
      : 'For some of these calls, the bundle records neither the agent\'s version nor its model.'),
    !hasInstructions && 'It has no verify.txt. Tell the recipient to check it with depose-verify, or with the verifier\'s page.',
  ].filter(notice => typeof notice === 'string');
}

async function prepare(path: string, options: DisclosureOptions, work: Work) {
  const bundle = await openSigned(path);
  const {files, manifest: {bundleId, merkleRoot}} = bundle;
  const destination = destinationOf(options.out, [path], options.recipients);
  if (bundle.isDisclosure) throw unusableBundle(`${path} is a disclosure itself.`, 'Disclose from the whole bundle.');
  if (!merkleRoot) {
    throw unusableBundle(`${path} has no Merkle root, so no excerpt of it can be proved.`, 'Seal it anew: depose-tui --package BUNDLE');
  }

  const cautions = await refuseDamaged(files, work, options.tsaRoots);
  const chosen = await chooseEvents(bundle, options, work);
  // Not the ruleset: a user's own rules can name hosts and paths.
  const includedFiles = await hasFittingInstructions(bundle) ? [bundlePaths.instructions] : [];
  // Sorted, which puts the manifest last.
  const copied = [...includedFiles, ...[...files.entries.keys()].filter(name => isUnlistable(name) && !isLitter(name)).sort()];
  const {chainHashes, shown, openedTexts, closed} = chosen;
  const eventBytes = sumOf(shown, ({line}) => line.length) + sumOf(openedTexts, ({length}) => length);
  const events = describeEvents(shown, chosen.wanted, chosen.opened);
  const plan: DisclosurePlan = {
    path: destination.path,
    bundleId,
    disclosed: shown.length,
    withheld: chainHashes.length - shown.length,
    events,
    closedFields: closed.length,
    bytes: estimatedProofBytes(chainHashes.length) + eventBytes + totalBytes(copied.map(name => files.entries.get(name)!)),
    notices: [...cautions, ...noticesOf(bundle, chosen, events, includedFiles.length > 0)],
  };
  return {chosen, files, destination, subject: {bundleId, merkleRoot, includedFiles}, copied, plan};
}

/** What `disclose` would write. */
export const planDisclosure = async (path: string, options: DisclosureOptions, work: Work = {}) =>
  (await prepare(path, options, work)).plan;

/** `onPlan` is called before anything is written. */
type DisclosureWork = Work & {onPlan?(plan: DisclosurePlan): void};

export async function disclose(path: string, options: DisclosureOptions, work: DisclosureWork = {}): Promise<DisclosurePlan> {
  const {chosen, files, destination, subject, copied, plan} = await prepare(path, options, work);
  const {shown, openedTexts} = chosen;
  work.onPlan?.(plan);
  return writeBundle(destination, async writer => {
    await writer.add(bundlePaths.events, shown.flatMap(({line}) => [line, lineFeed]));
    if (openedTexts.length > 0) await writer.add(bundlePaths.commitments, jsonLists(commitmentsHeader, {openings: openedTexts}));
    await writer.add(bundlePaths.disclosure, proofs(chosen, subject, work));
    for (const name of copied) await writer.add(name, files.stream(name));
    return {...plan, bytes: totalBytes(writer.written.values())};
  }, {signal: work.signal, isExcerpt: true});
}
