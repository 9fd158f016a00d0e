// Writes every listed file of a bundle, and gives the manifest that lists them.
import {hostname, userInfo} from 'node:os';
import version from '#generated/version';
import type {Case, CaseRequest} from '../../../case/case.ts';
import {maskCase} from '../../../case/masked-case.ts';
import type {Custody} from '../../../report/narrative/custody.ts';
import {narrate} from '../../../report/narrative/narrate.ts';
import type {Work} from '../../../runtime/work.ts';
import {isNarrowed} from '../../../timeline/scope.ts';
import {quietly} from '../../../util/error.ts';
import {isoTime} from '../../../util/text.ts';
import {bundlePaths, extensionMarker, extensionPaths, type Manifest} from '../../format/manifest.ts';
import {writeEventLog, type EventLog} from '../events/event-log.ts';
import {pendingEvents} from '../events/pending-events.ts';
import type {Signer} from '../keys/signer.ts';
import type {SealOptions} from '../options.ts';
import type {BundleWriter} from '../output/bundle-writer.ts';
import {addressOf} from '../timestamp/authority.ts';
import {maskedCopy, writeCaseFiles, writeFindings} from './case-files.ts';
import {writeDiffs} from './diffs.ts';
import {contentsList, instructions} from './instructions.ts';
import {copySources, type OnChange} from './raw-copy.ts';

/** One act of sealing. */
type Sealing = {bundleId: string; sealedAt: string; signer: Signer; options: SealOptions};

type Hashes = Pick<Custody, 'events' | 'rootHash' | 'rulesetSha256'>;

// A container can run as a number that has no name.
const accountName = () => quietly(() => userInfo().username);

/** Less an authority's login and query, and in a narrowed bundle less the evidence paths, which can name other projects. */
function recordedArguments({scope, paths, repos}: CaseRequest, {authorities}: SealOptions) {
  const unnamed = new Set(isNarrowed(scope) ? [...paths, ...repos] : []);
  return process.argv.slice(2).map(word => {
    if (unnamed.has(word.replace(/^--repo=/, ''))) return '(evidence)';
    const authority = authorities.find(url => word === url || word === `--tsa=${url}`);
    return authority ? word.slice(0, -authority.length) + addressOf(new URL(authority)) : word;
  });
}

function custodyRecord(request: CaseRequest, {bundleId, sealedAt, signer, options}: Sealing, hashes: Hashes): Custody {
  const {timeZone} = new Intl.DateTimeFormat().resolvedOptions();
  return {
    bundleId,
    sealedAt,
    examiner: options.examiner,
    caseName: options.caseName,
    sealedOn: {host: hostname(), user: accountName(), platform: `${process.platform} ${process.arch}`, timeZone: timeZone ?? 'UTC'},
    toolVersion: version,
    options: recordedArguments(request, options),
    ...hashes,
    keyFingerprint: signer.key.fingerprint,
    keyOrigin: signer.origin,
  };
}

export type SealSetup = Sealing & {
  onChange: OnChange;
  /** Files can be written side by side, and a changed source ends this try, so the events need not wait for the copies. */
  overlaps: boolean;
};

/** It travels with every disclosure, so it names no session, host, person or path. */
function manifestOf(opened: Case, {bundleId, sealedAt, signer}: SealSetup, log: EventLog, written: BundleWriter['written']): Manifest {
  const agentId = log.agents.size === 1 ? [...log.agents][0]! : 'unknown';
  const bound = (time: number) => (Number.isFinite(time) ? isoTime(time)! : sealedAt);
  const host = {os: process.platform, arch: process.arch, nodeVersion: process.version, kernel: ''};
  return {
    schemaVersion: 3,
    bundleId,
    producedAt: sealedAt,
    producer: {tool: 'depose-tui', version, mode: 'signed', keyFingerprint: signer.key.fingerprint, host},
    session: {agentId, sessionId: bundleId, startedAt: bound(log.firstTime), endedAt: bound(log.lastTime), host: null},
    rootHash: log.rootHash,
    merkleRoot: log.merkleRoot,
    eventsJsonlSha256: written.get(bundlePaths.events)!.sha256,
    rulesetHash: written.get(bundlePaths.ruleset)!.sha256,
    files: Object.fromEntries([...written].sort(([a], [b]) => (a < b ? -1 : 1))),
    counts: {
      events: log.events, destructiveOperations: opened.findings.length, gaps: log.gaps,
      artifactsPre: 0, artifactsPost: 0, capturesAttributed: log.captures, capturesExcluded: 0,
    },
    signatures: [],
    timestamps: [],
    anchorStatus: 'pending',
    deposeTui: extensionMarker,
  };
}

export async function writeContents(opened: Case, writer: BundleWriter, setup: SealSetup, work: Work) {
  const {onChange, options, overlaps} = setup;
  const {copied, bytes, copyOf} = copySources(opened, writer, onChange, overlaps ? {} : work);
  if (!overlaps) await copied;
  const logged = (async () => {
    const items = pendingEvents(opened, {copyOf, onChange});
    return {items, log: await writeEventLog(opened, writer, {...work, items, bytes})};
  })();
  // These do not depend on the chain, and are better done while both cores are at work than after.
  const beside = (overlaps ? Promise.resolve() : logged).then(async () => {
    await writeDiffs(opened, writer);
    await writeFindings(opened, writer);
  });
  // Nothing may still be writing when a failure has the folder removed.
  await Promise.allSettled([copied, logged, beside, opened.recovery()]);
  const [sources, {items, log}] = await Promise.all([copied, logged, beside]);

  work.onProgress?.({step: 'Writing the narrative', done: 0, total: 0});
  const ruleset = await writer.add(bundlePaths.ruleset, await opened.ruleset());
  const hashes = {events: log.events, rootHash: log.rootHash, rulesetSha256: ruleset.sha256};
  const custody = maskedCopy(custodyRecord(opened.request, setup, hashes), opened.mask);
  const notes = options.notes.filter(({event}) => items.isSealed(event));
  const {markdown, html} = await narrate(maskCase(opened), {notes, custody});
  await writer.add(extensionPaths.narrativeMarkdown, markdown);
  await writer.add(extensionPaths.narrativeHtml, html);
  await writeCaseFiles(opened, writer, {sources, custody, notes});
  await writer.add(bundlePaths.instructions, instructions);
  await writer.add(extensionPaths.contents, contentsList);
  return {manifest: manifestOf(opened, setup, log, writer.written), notesLeftOut: options.notes.length - notes.length};
}
