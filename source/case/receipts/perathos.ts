import {basename, dirname} from 'node:path';
import type {EventOf} from '../../evidence/event.ts';
import type {Source} from '../../evidence/source.ts';
import type {Attested, Receipted} from '../../timeline/receipts/compare-call.ts';
import {membersOf, parseObject} from '../../verify/json-values.ts';
import {contentHash} from '../../verify/perathos/canonical.ts';
import {verifyPerathosStream} from '../../verify/perathos/files.ts';
import {scopeCovers} from '../../verify/perathos/precondition.ts';
import type {PerathosReport, PerathosTrust} from '../../verify/perathos/types.ts';
import {
  changedSinceRead,
  supportFiles,
  textOf,
  unpinnedCaveat,
  watched,
  type Checked,
  type ReceiptEvidence,
  type ReceiptsOf,
} from './checked.ts';

const hashesTo = (hash: unknown) => (value: unknown) => hash !== undefined && contentHash(value) === hash;

type Receipt = EventOf<'receipt'>;

/** `first` is a call's earliest receipt. It is also its `last` if only the end was recorded. */
function attestedCall(first: Receipt, last: Receipt | undefined, {sealedThrough, preconditions = []}: PerathosReport, pinned: boolean): Attested {
  const isUnsealed = ({detail}: Receipt) => Number(membersOf(detail)['seq']) > sealedThrough;
  const matcher = ({detail}: Receipt, member: string) => hashesTo(membersOf(detail)[member]);
  const {seq, guard} = membersOf(first.detail);
  const scope = first.decision === 'allow' ? preconditions.find(({hash}) => hash === membersOf(guard)['precondition'])?.scope : undefined;
  return {
    event: first.id,
    label: `Perathos seq ${Number(seq)}`,
    tool: first.tool,
    toolUseId: first.toolUseId!,
    caveats: [...pinned ? [] : [unpinnedCaveat], ...isUnsealed(first) ? ['it is in the unsealed tail, which no signature covers'] : []],
    unsealed: isUnsealed(first),
    denied: first.decision === 'deny',
    hasArgs: matcher(first, 'args_hash'),
    precondition: scope === undefined ? undefined : {scope, covers: command => scopeCovers(scope, command)},
    ended: last && {event: last.id, hasArgs: matcher(last, 'args_hash'), hasResult: matcher(last, 'result_hash'), unsealed: isUnsealed(last)},
  };
}

function receiptedCalls({timeline}: ReceiptEvidence, receipts: Iterable<Receipt>, report: PerathosReport, pinned: boolean) {
  const receiptAt = (position: number | undefined) => {
    const event = position === undefined ? undefined : timeline.event(position);
    return event?.kind === 'receipt' ? event : undefined;
  };

  function read({position, end}: Receipted) {
    const first = receiptAt(position);
    return first && attestedCall(first, receiptAt(end), report, pinned);
  }

  const calls: Receipted[] = [];
  const open = new Map<string, Receipted>();
  for (const {position, phase, toolUseId} of receipts) {
    if (toolUseId === undefined) continue;
    let call = phase === 'after' ? open.get(toolUseId) : undefined;
    if (!call) {
      call = {toolUseId, position, end: undefined, read};
      calls.push(call);
      open.set(toolUseId, call);
    }

    if (phase !== 'after') continue;
    call.end = position;
    open.delete(toolUseId);
  }

  return calls;
}

/** A session that changed folder has several logs and one anchors file, so the other logs' anchors are left out. */
function ownAnchors(text: string, log: Source, logs: readonly Source[], receiptsOf: ReceiptsOf) {
  const checkpointsOf = (source: Source) =>
    Array.from(receiptsOf(source), ({phase, detail}) => (phase === 'checkpoint' ? [membersOf(detail)['receipt_hash']] : [])).flat();
  const foreign = new Set(logs.filter(other => other !== log && basename(other.path) === basename(log.path)).flatMap(checkpointsOf));
  return text.split('\n').map(line => (foreign.has(parseObject(line)?.['receipt_hash']) ? '' : line)).join('\n');
}

/** What lies where Perathos would have put it for this log. No key is taken from the host: only the investigator pins one. */
function trustFor(evidence: ReceiptEvidence, log: Source, logs: readonly Source[], receiptsOf: ReceiptsOf): PerathosTrust {
  const support = supportFiles(evidence).filter(({host}) => host === log.host);
  const beside = (name: string) => support.find(({path}) => path === `${dirname(log.path)}/${name}`);
  const isInPack = beside('MANIFEST.json') !== undefined;
  const top = isInPack ? dirname(log.path) : dirname(dirname(log.path));
  const recordsIn = (folder: string) => support.filter(({path}) => dirname(path) === `${top}/${folder}`)
    .map(source => ({name: basename(source.path), text: textOf(evidence, source) ?? ''}));
  const shared = isInPack ? undefined : textOf(evidence, support.find(({path}) => path.endsWith(`/.perathos/anchors/${basename(log.path)}`)));
  return {
    trustedKeys: evidence.recorderKeys,
    head: textOf(evidence, support.find(({path}) => path === log.path.replace(/\.jsonl$/, '.head.json'))),
    anchors: isInPack ? textOf(evidence, beside('anchors.jsonl')) : shared && ownAnchors(shared, log, logs, receiptsOf),
    allowUntrustedAnchors: true,
    nearby: {preconditions: recordsIn('preconditions'), approvals: recordsIn('approvals')},
  };
}

export async function* checkPerathosLogs(
  evidence: ReceiptEvidence,
  logs: readonly Source[],
  receiptsOf: ReceiptsOf,
): AsyncIterable<Checked> {
  const isPinned = evidence.recorderKeys.length > 0;
  for (const source of logs) {
    const {stream, changed} = watched(evidence, source);
    const {report, json} = await verifyPerathosStream(stream(), trustFor(evidence, source, logs, receiptsOf));
    if (changed()) yield {source, skipped: changedSinceRead};
    // Cursor and the MCP proxy make up their own call ids, which match no transcript.
    else if (!json.ok || json.agent !== 'claude-code' || json.session === null) yield {source, report};
    else yield {source, report, attests: {session: json.session, calls: receiptedCalls(evidence, receiptsOf(source), json, isPinned)}};
  }
}

/** Head witnesses with no log beside them, and anchors with no log anywhere, each with the session that it names. */
export function orphans(evidence: ReceiptEvidence) {
  const logs = evidence.sources.filter(({format}) => format === 'perathos');
  const [paths, names] = [new Set(logs.map(({path}) => path)), new Set(logs.map(({path}) => basename(path)))];
  return supportFiles(evidence).flatMap(({path}) => {
    const [, stem] = /^(.*)\.head\.json$/.exec(path) ?? [];
    const isOrphan = stem === undefined ? path.includes('/.perathos/anchors/') && !names.has(basename(path)) : !paths.has(`${stem}.jsonl`);
    return isOrphan ? [{path, session: basename(stem ?? path, '.jsonl')}] : [];
  });
}
