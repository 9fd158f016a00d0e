// Verifies agent-custody's receipts with the keys and the log that lie beside them.
import {dirname} from 'node:path';
import {bytesToHex} from '../bundle/format/bytes.ts';
import {fingerprintOf, keyOfPem} from '../bundle/format/keys.ts';
import type {EventOf} from '../model/event.ts';
import type {Source} from '../model/source.ts';
import {fields} from '../util/json-values.ts';
import {groupBy} from '../util/lists.ts';
import {withheldPaths} from '../verify/custody/capture.ts';
import {claimedPayload, digest, isShallow} from '../verify/custody/envelope.ts';
import {readReceipt, verifyReceipt} from '../verify/custody/receipt.ts';
import {commonReport} from '../verify/custody/report.ts';
import {ran, startsWith, type CustodyTrust, type Predicate} from '../verify/custody/statement.ts';
import {logRoots} from '../verify/custody/tree.ts';
import type {Attested, Receipted} from './compare.ts';
import {
  changedSinceRead, supportFiles, textOf, unpinnedCaveat, watched, type ReceiptInputs, type ReceiptsOf, type SourceVerdict,
} from './recorder.ts';

function attestedCall({id: event, position, toolUseId}: EventOf<'receipt'>, predicate: Predicate, unpinned: boolean): Receipted[] {
  const {receiptId, tool, request, execution} = predicate;
  const withheld = withheldPaths(predicate);
  if (toolUseId === undefined || typeof withheld === 'string') return [];
  const matcher = (part: string[], expected: unknown) =>
    (withheld.some(path => startsWith(path, part)) ? undefined : (value: unknown) => isShallow(value) && digest(value) === expected);
  const attested: Attested = {
    event, toolUseId, tool: tool.name, label: `agent-custody receipt ${receiptId}`, caveats: unpinned ? [unpinnedCaveat] : [],
    denied: execution.status === 'denied',
    hasArgs: matcher(['request', 'args'], request.argsDigest),
    ended: ran(predicate) ? {event, hasResult: matcher(['execution', 'result'], execution['resultDigest'])} : undefined,
  };
  return [{toolUseId, position, read: () => attested}];
}

async function readSource(evidence: ReceiptInputs, source: Source) {
  const {stream, changed} = watched(evidence, source);
  const bundle = await readReceipt({name: source.path, entries: new Map([['receipt', {type: 'file', bytes: source.bytes}]]), stream});
  return changed() ? undefined : bundle;
}

/** The keys and the log of one agent-custody folder. Its keys count as pinned only if the investigator named one of them. */
async function trustIn(evidence: ReceiptInputs, folder: string, receipts: readonly Source[]): Promise<CustodyTrust> {
  const support = supportFiles(evidence);
  const keys = support
    .filter(({path}) => dirname(path) === `${folder}/keys`)
    .flatMap(source => keyOfPem(textOf(evidence, source) ?? '') ?? []);
  const pinned = keys.filter(key => evidence.recorderKeys.includes(fingerprintOf(key)) || evidence.recorderKeys.includes(bytesToHex(key)));
  const trust = {
    issuerKeys: pinned.length > 0 ? pinned : keys,
    keysUnpinned: pinned.length === 0,
    logKeys: keys,
    principalKeys: keys,
    approvalKeys: keys,
  };
  const log = support.find(({path, excerpt}) => path === `${folder}/log.jsonl` && !excerpt);
  if (!log || keys.length === 0) return trust;

  // Every size is gathered first, so that the log is hashed once for all the receipts.
  const sizes = new Set<number>();
  for (const source of receipts) sizes.add(Number(claimedPayload(fields(await readSource(evidence, source))['treeHead'])?.['treeSize']));
  const rootAt = await logRoots(evidence.bytesOf(log), sizes);
  return {...trust, logRootAt: async size => rootAt(size)};
}

export async function* checkCustodyReceipts(
  evidence: ReceiptInputs,
  sources: readonly Source[],
  receiptsOf: ReceiptsOf,
): AsyncIterable<SourceVerdict> {
  for (const [folder, receipts] of groupBy(sources, ({path}) => dirname(dirname(path)))) {
    const trust = await trustIn(evidence, folder, receipts);
    const unpinned = Boolean(trust.keysUnpinned);
    for (const source of receipts) {
      const bundle = trust.issuerKeys.length > 0 ? await readSource(evidence, source) : undefined;
      if (bundle === undefined) {
        yield {source, skipped: trust.issuerKeys.length > 0 ? changedSinceRead : 'no issuer key lies in a keys folder beside it'};
        continue;
      }

      const result = await verifyReceipt(bundle, trust);
      const [receipt] = receiptsOf(source);
      const predicate = result.ok ? result.statement?.predicate : undefined;
      const attests =
        predicate && receipt?.session !== undefined
          ? {session: receipt.session, calls: attestedCall(receipt, predicate, unpinned)}
          : undefined;
      yield {source, report: commonReport(result, unpinned), attests};
    }
  }
}
