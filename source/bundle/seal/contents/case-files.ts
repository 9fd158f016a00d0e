// The listed files that hold opinions and circumstances: case.json, findings.json and notes.json.
import type {Case} from '../../../case/case.ts';
import {readSources} from '../../../case/selection.ts';
import {writeGitBundles} from '../../../git/preserved-commits.ts';
import {isFlagged, type InferredGap, type Note} from '../../../model/finding.ts';
import type {Custody} from '../../../report/narrative/custody.ts';
import {isFields} from '../../../util/json-values.ts';
import {clip} from '../../../util/text.ts';
import {extensionPaths} from '../../format/manifest.ts';
import {artifactPaths, type CaseRecord, type SealedMatches, type SealedSource} from '../../open/sealed-case.ts';
import {blobHolders, placeSecrets} from '../../open/secret-places.ts';
import {jsonLists, type BundleWriter} from '../output/bundle-writer.ts';

const longestText = 200_000;

/** The gaps that no record stands for, which reading the sources again would not all bring back. */
export function inferredGaps({gaps, timeline}: Case): InferredGap[] {
  return gaps.flatMap(({position, reason, detail, affected, host}) => {
    const {origin, session} = timeline.entry(position);
    return origin ? [] : {reason, detail, affected, session, host};
  });
}

export function* sealedMatches({shown, timeline, matchesAt}: Case): Iterable<SealedMatches> {
  for (const position of shown) {
    const matches = matchesAt(position);
    if (matches.length > 0) yield {event: timeline.idAt(position), matches};
  }
}

/** Ids, hashes and our own words. A short password could turn up in one by chance, and masking it would break the file. */
const structural = new Set([
  'event', 'events', 'other', 'affected', 'firstSeen', 'usedIn', 'bundleId', 'rootHash', 'keyFingerprint', 'rulesetSha256', 'sha256',
  'wholeSha256', 'file', 'format', 'compression', 'status', 'severity', 'kind', 'type', 'outcome', 'keyOrigin', 'assessment', 'code',
]);

/** A copy of plain data with every text masked, and every name of a field that is more than a word. */
export function maskedCopy<T>(value: T, mask: (text: string) => string): T {
  if (typeof value === 'string') return clip(mask(value), longestText).toWellFormed() as T;
  if (Array.isArray(value)) return value.map(item => maskedCopy(item as unknown, mask)) as T;
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) =>
    [/^[a-z]+(?:256)?$/i.test(key) ? key : maskedCopy(key, mask), structural.has(key) ? item : maskedCopy(item, mask)])) as T;
}

function sealedFinding({event, time, session, severity, command, outcome, matches, assessment, reasons}: Case['findings'][number]) {
  const rules = matches.filter(match => isFlagged(match.severity)).map(({rule}) => rule);
  return {event, time, session, severity, command, outcome, rules, assessment, reasons};
}

export async function writeFindings(opened: Case, writer: BundleWriter) {
  const {losses, commits} = await opened.recovery();
  function* texts(items: Iterable<unknown>) {
    for (const item of items) yield JSON.stringify(maskedCopy(item, opened.mask));
  }

  await writer.add(extensionPaths.findings, jsonLists({}, {
    findings: texts(opened.findings.map(finding => sealedFinding(finding))),
    matches: texts(sealedMatches(opened)),
    links: texts(opened.links),
    losses: texts(losses),
    commits: texts(commits),
    secrets: texts((await opened.secrets()).map(({value: _, ...secret}) => secret)),
    notAnalysed: texts(opened.notAnalysed.map(({event, reason}) => ({event, reason}))),
  }));
}

type Contents = {sources: SealedSource[]; custody: Custody; notes: readonly Note[]};

export async function writeCaseFiles(opened: Case, writer: BundleWriter, {sources, custody, notes}: Contents) {
  const {blobs = {}, files, ...hostFacts} = (await opened.recovery()).hostFacts;
  const pretty = (value: unknown) => `${JSON.stringify(maskedCopy(value, opened.mask), undefined, 2)}\n`;
  if (Object.keys(blobs).length > 0) await writer.add(artifactPaths.gitObjects, JSON.stringify(blobs));
  if (files && Object.values(files).some(topic => Object.keys(topic).length > 0)) await writer.add(artifactPaths.hostFiles, JSON.stringify(files));
  const gitBundles = await writeGitBundles(await opened.gitBundles(), async (name, bytes) => {
    const file = `artifacts/${name}`;
    await writer.add(file, [bytes]);
    return file;
  });
  if (gitBundles.length > 0) await writer.add(artifactPaths.gitBundles, JSON.stringify(gitBundles, undefined, 2));
  const copies = readSources(opened).map((source, index) => ({file: sources[index]!.file, found: opened.foundOf(source)}));
  const holders = [...copies, ...blobHolders({...blobs, ...files?.contents})];
  const placed = await placeSecrets(opened.knownSecrets.filter(({inherited}) => inherited), holders);
  const record: CaseRecord = {
    host: opened.host,
    scope: opened.request.scope,
    sealedFrom: opened.bundles.map(({bundleId}) => bundleId),
    hostFacts: {...hostFacts, custody},
    sources,
    // What the scope leaves out of these sources is counted again whenever they are opened.
    searched: opened.searched.filter(({path}) => path !== ''),
    settings: [...opened.settings],
    gaps: inferredGaps(opened),
    secrets: Array.from(placed, ([{kind}, places]) => ({kind, places})),
  };
  await writer.add(extensionPaths.case, pretty(record));
  await writer.add(extensionPaths.notes, pretty(notes));
}
