// Verifies Perathos logs with the heads and anchors that lie beside them.
import {basename, dirname} from 'node:path';
import {presumedAgent} from '../agents/index.ts';
import type {EventOf} from '../model/event.ts';
import type {Source} from '../model/source.ts';
import {fields, parseObject} from '../util/json-values.ts';
import {groupBy} from '../util/lists.ts';
import {oncePerKey} from '../util/once.ts';
import {scopeCovers} from '../verify/perathos/citations.ts';
import {verifyPerathosStream} from '../verify/perathos/files.ts';
import {contentHash} from '../verify/perathos/signing.ts';
import type {PerathosReport, PerathosTrust} from '../verify/perathos/types.ts';
import type {Attested, Receipted} from './compare.ts';
import {
  changedSinceRead, supportFiles, textOf, unpinnedCaveat, watched, type ReceiptInputs, type ReceiptsOf, type SourceVerdict,
} from './recorder.ts';

const hashesTo = (hash: unknown) => (value: unknown) => hash !== undefined && contentHash(value) === hash;

type Receipt = EventOf<'receipt'>;

/** `first` is a call's earliest receipt. It is also its `last` if only the end was recorded. */
function attestedCall(first: Receipt, last: Receipt | undefined, report: PerathosReport, pinned: boolean): Attested {
  const {sealedThrough, preconditions = []} = report;
  const isUnsealed = ({detail}: Receipt) => Number(fields(detail)['seq']) > sealedThrough;
  const matcher = ({detail}: Receipt, member: string) => hashesTo(fields(detail)[member]);
  const {seq, guard} = fields(first.detail);
  const scope = first.decision === 'allow' ? preconditions.find(({hash}) => hash === fields(guard)['precondition'])?.scope : undefined;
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

function receiptedCalls({timeline}: ReceiptInputs, receipts: Iterable<Receipt>, report: PerathosReport, pinned: boolean) {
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
function ownAnchors(text: string, others: readonly Source[], receiptsOf: ReceiptsOf) {
  const foreign = new Set<unknown>();
  for (const other of others) {
    for (const {phase, detail} of receiptsOf(other)) if (phase === 'checkpoint') foreign.add(fields(detail)['receipt_hash']);
  }

  return text.split('\n').map(line => (foreign.has(parseObject(line)?.['receipt_hash']) ? '' : line)).join('\n');
}

/** Finds what lies where Perathos would have put it for a log. No key is taken from the host: only the investigator pins one. */
function trustFinder(evidence: ReceiptInputs, logs: readonly Source[], receiptsOf: ReceiptsOf) {
  const support = supportFiles(evidence);
  const byPath = groupBy(support, ({host, path}) => `${host} ${path}`);
  const byFolder = groupBy(support, ({host, path}) => `${host} ${dirname(path)}`);
  const anchorsByName = groupBy(support, ({host, path}) =>
    (dirname(path).endsWith('/.perathos/anchors') ? `${host} ${basename(path)}` : undefined));
  const logsByName = groupBy(logs, ({path}) => basename(path));
  const recordsIn = oncePerKey((place: string) =>
    (byFolder.get(place) ?? []).map(source => ({name: basename(source.path), text: textOf(evidence, source) ?? ''})));

  function sharedAnchors(log: Source) {
    const text = textOf(evidence, anchorsByName.get(`${log.host} ${basename(log.path)}`)?.[0]);
    return text && ownAnchors(text, logsByName.get(basename(log.path))!.filter(other => other !== log), receiptsOf);
  }

  return (log: Source): PerathosTrust => {
    const folder = `${log.host} ${dirname(log.path)}`;
    const beside = (name: string) => byPath.get(`${folder}/${name}`)?.[0];
    const isInPack = beside('MANIFEST.json') !== undefined;
    const top = isInPack ? folder : dirname(folder);
    return {
      trustedKeys: evidence.recorderKeys,
      head: textOf(evidence, beside(basename(log.path).replace(/\.jsonl$/, '.head.json'))),
      anchors: isInPack ? textOf(evidence, beside('anchors.jsonl')) : sharedAnchors(log),
      allowUntrustedAnchors: true,
      nearby: {preconditions: recordsIn(`${top}/preconditions`), approvals: recordsIn(`${top}/approvals`)},
    };
  };
}

export async function* checkPerathosLogs(
  evidence: ReceiptInputs,
  logs: readonly Source[],
  receiptsOf: ReceiptsOf,
): AsyncIterable<SourceVerdict> {
  const isPinned = evidence.recorderKeys.length > 0;
  const trustFor = trustFinder(evidence, logs, receiptsOf);
  for (const source of logs) {
    const {stream, changed} = watched(evidence, source);
    const {report, json} = await verifyPerathosStream(stream(), trustFor(source));
    if (changed()) yield {source, skipped: changedSinceRead};
    // Cursor and the MCP proxy make up their own call ids, which match no transcript.
    else if (!json.ok || json.agent !== presumedAgent.id || json.session === null) yield {source, report};
    else yield {source, report, attests: {session: json.session, calls: receiptedCalls(evidence, receiptsOf(source), json, isPinned)}};
  }
}

/** Head witnesses with no log beside them, and anchors with no log anywhere, each with the session that it names. */
export function orphans(evidence: ReceiptInputs) {
  const logs = evidence.sources.filter(({format}) => format === 'perathos');
  const [paths, names] = [new Set(logs.map(({path}) => path)), new Set(logs.map(({path}) => basename(path)))];
  return supportFiles(evidence).flatMap(({path}) => {
    const [, stem] = /^(.*)\.head\.json$/.exec(path) ?? [];
    const isOrphan = stem === undefined ? path.includes('/.perathos/anchors/') && !names.has(basename(path)) : !paths.has(`${stem}.jsonl`);
    return isOrphan ? [{path, session: basename(stem ?? path, '.jsonl')}] : [];
  });
}
