import {usageError} from '../../util/error.ts';
import {isFields, parseObject, type Fields} from '../../util/json-values.ts';
import {baseName} from '../../util/paths.ts';
import {eachTextLine} from '../../util/streams.ts';
import {withCommas} from '../../util/text.ts';
import {Checklist, fail, passIf, shortKey, shown, type Check} from '../check.ts';
import {loneRecordIn, warnOfUnused} from '../companions.ts';
import {absence, FileFault, isSafeEverywhere, readText, streamOf, withDigests, type FileSet} from '../file-set.ts';
import {isPerathosPack, packManifest, withParts, type ReceiptVerdict} from '../receipt-formats.ts';
import {checkAnchors, checkHead, headFaults} from './checkpoints.ts';
import {LogCheck, mostReceiptBytes} from './log.ts';
import {commonReport, formatPerathosReport, reportOf, type Extras} from './report.ts';
import {ownHash, signerOf} from './signing.ts';
import type {PerathosOptions, PerathosReport, PerathosTrust, SideRecord} from './types.ts';

const manifestLabels = {
  hash: 'manifest_hash recomputes',
  format: 'the manifest is perathos.evidence/v1, for this session',
  listed: 'every listed file is present and unchanged',
  unlisted: 'every file is listed',
};

type Subject = {log: LogCheck; manifest: Fields; text: string};

function checkSigner({log: {pins, signers}, manifest: {signature = null, manifest_hash: hash}}: Subject) {
  if (signature === null) return fail('ERR_MANIFEST_UNSIGNED: the manifest has no signature');
  const {key, code} = signerOf(signature, hash);
  if (key === undefined) return fail(`${code} in the manifest`);
  const [trusted, cause] = pins.size > 0 ? [pins, 'is not pinned'] : [signers, 'did not sign the log'];
  return passIf(trusted.has(key), `ERR_UNEXPECTED_SIGNER: the manifest is signed by ${shortKey(key)}, which ${cause}`);
}

function checkHash({manifest, text}: Subject) {
  const hash = ownHash(manifest, text, 'manifest_hash');
  return passIf(hash && hash === manifest['manifest_hash'], 'ERR_MANIFEST_HASH: the manifest is not what was hashed');
}

const checkSession = ({log, manifest: {session_id: session}}: Subject) =>
  passIf(session === log.session, `ERR_SESSION_ID: the manifest is for ${shown(session)}, the log for ${shown(log.session)}`);

const manifestChecks: Array<Check<Subject>> = [
  {name: manifestLabels.hash, run: checkHash},
  {name: 'the manifest is signed by the recorder', run: checkSigner},
  {name: manifestLabels.format, run: ({manifest: {v}}) => passIf(v === 'perathos.evidence/v1', `ERR_VERSION: v is ${shown(v)}`)},
  {name: manifestLabels.format, run: checkSession},
];

async function checkManifest(log: LogCheck, {files, digestOf}: ReturnType<typeof withDigests>, text: string) {
  const {list} = log;
  const manifest = parseObject(text) ?? {};
  const listed = manifest['files'];
  if (!isFields(listed)) {
    return list.fail(manifestLabels.hash, `ERR_MANIFEST_MALFORMED: ${packManifest} is not a JSON object with a list of files`);
  }

  await list.run(manifestChecks, {log, manifest, text});
  list.open(manifestLabels.listed, manifestLabels.unlisted);
  for (const [path, expected] of Object.entries(listed)) {
    const absent = absence(files, path);
    if (!isSafeEverywhere(path)) list.fail(manifestLabels.listed, `ERR_UNSAFE_PATH: ${shown(path)} is not a path inside the pack`);
    else if (absent) list.fail(manifestLabels.listed, `ERR_MISSING_FILE: ${absent}`);
    else if (await digestOf(path) !== expected) list.fail(manifestLabels.listed, `ERR_FILE_MODIFIED: ${path}`);
  }

  for (const path of files.entries.keys()) {
    if (path !== packManifest && !Object.hasOwn(listed, path)) list.fail(manifestLabels.unlisted, `ERR_UNLISTED_FILE: ${path}`);
  }
}

export const mostListBytes = 64_000_000;
const mostManifestBytes = 8_000_000;
/** Each costs a public-key operation or two. */
const mostSideRecords = 10_000;

const readable = 'the record can be read';
const given = <T>(...values: Array<T | undefined>) => values.filter(value => value !== undefined);

/** Runs the checks. A record that cannot be read, such as a zip that is refused, is a failed check. */
async function verdictOf(
  trust: PerathosTrust,
  pack: boolean,
  check: (log: LogCheck) => Promise<Extras>,
): Promise<ReceiptVerdict<PerathosReport>> {
  const log = new LogCheck(new Checklist(), trust);
  let extras: Extras = {head: false, pack};
  try {
    extras = await check(log);
  } catch (error) {
    if (!(error instanceof FileFault)) throw error;
    log.list.abandon(readable, `ERR_MALFORMED: ${error.message}`);
  }

  if (trust.strict) log.list.refuseWarnings();
  const json = reportOf(log, extras);
  return {json, text: formatPerathosReport(json), report: commonReport(json, log, extras)};
}

async function checkLog(log: LogCheck, stream: AsyncIterable<Uint8Array>, heads: readonly unknown[]) {
  const ending = await eachTextLine(stream, mostReceiptBytes, line => log.addLine(line));
  if (ending === 'long line') log.stopAtLongLine();
  if (ending !== 'whole') return;
  log.finish();
  for (const head of heads) checkHead(log, head);
}

/** The texts of the files that came with a log. */
type Beside = {heads?: string[]; anchors?: string[]};

async function checkLoneLog(log: LogCheck, stream: AsyncIterable<Uint8Array>, trust: PerathosTrust, beside: Beside = {}): Promise<Extras> {
  const {nearbyHead, nearby} = trust;
  const heads = given(trust.head, ...beside.heads ?? []);
  await checkLog(log, stream, heads);
  for (const [, fault] of nearbyHead ? headFaults(log, nearbyHead.text) : []) {
    log.list.warn(`${nearbyHead?.name} lies beside the log and disagrees with it (${fault}); pass it with --head to hold the log to it`);
  }

  const anchored = await checkAnchors(log, given(trust.anchors, ...beside.anchors ?? []), trust);
  if (!nearby || log.citations.length === 0) return {head: heads.length > 0, anchored};
  const {checkCitations} = await import('./citations.ts');
  return {head: heads.length > 0, anchored, cited: await checkCitations(log, nearby, trust, 'host')};
}

/** Verifies a log as it streams by, with whatever `trust` holds of its head, anchors and cited records. */
export const verifyPerathosStream = async (stream: AsyncIterable<Uint8Array>, trust: PerathosTrust) =>
  verdictOf(trust, false, async log => checkLoneLog(log, stream, trust));

async function readRecords(files: FileSet, names: readonly string[], place: string, mostEach = mostReceiptBytes) {
  const records: SideRecord[] = [];
  let room = mostListBytes;
  for (const name of names) {
    const text = await readText(files, name, mostEach);
    room -= text.length;
    if (room < 0) throw new FileFault(`${place} holds more than the limit of 64 MB.`);
    records.push({name, text});
  }

  return records;
}

export const sideRecords = async (files: FileSet, folder: string) =>
  readRecords(files, [...files.entries.keys()].filter(name => name.startsWith(folder) && name.endsWith('.json') && !absence(files, name)), folder);

type LoneRecord = NonNullable<Awaited<ReturnType<typeof loneRecordIn>>>;

async function checkAmongFiles(log: LogCheck, files: FileSet, {path, parts, pathsOf}: LoneRecord, trust: PerathosTrust) {
  const read = async (kind: Parameters<typeof pathsOf>[0], mostEach?: number) => readRecords(files, pathsOf(kind), files.name, mostEach);
  const [heads, anchors] = [await read('head'), await read('anchors', mostListBytes)].map(records => records.map(({text}) => text));
  const cited = {preconditions: await read('precondition'), approvals: await read('approval')};
  warnOfUnused(log.list, parts);
  // A recorder names a log after its session. Only a pack has this name, and its manifest is what would show a removal.
  const isBare = !files.isLoose && baseName(path) === 'session.jsonl';
  if (isBare) {
    log.list.warn(`these files are named as in an evidence pack, but its ${packManifest} is missing, so only the log was checked: `
      + 'files that were removed, or a log cut together with its head, would not show');
  }

  const extras = await checkLoneLog(log, files.stream(path), {
    ...trust,
    nearby: cited.preconditions.length + cited.approvals.length > 0 ? cited : trust.nearby,
    allowUntrustedAnchors: !files.isLoose && trust.anchors === undefined,
  }, {heads, anchors});
  return {...extras, isBare};
}

async function checkPack(log: LogCheck, packFiles: FileSet, trust: PerathosTrust): Promise<Extras> {
  const digests = withDigests(packFiles);
  const {files} = digests;
  const optional = async (path: string, limit: number) => (absence(files, path) ? undefined : readText(files, path, limit));
  const heads = given(await optional('session.head.json', mostReceiptBytes), trust.head);
  const logAbsent = absence(files, 'session.jsonl');
  if (logAbsent) log.list.abandon(manifestLabels.listed, `ERR_MISSING_FILE: ${logAbsent}`);
  else await checkLog(log, streamOf(files, 'session.jsonl'), heads);
  const anchored = await checkAnchors(log, given(await optional('anchors.jsonl', mostListBytes), trust.anchors), trust);
  const {checkCitations} = await import('./citations.ts');
  const records = {preconditions: await sideRecords(files, 'preconditions/'), approvals: await sideRecords(files, 'approvals/')};
  if (records.preconditions.length + records.approvals.length > mostSideRecords) {
    throw new FileFault(`The pack holds more than the limit of ${withCommas(mostSideRecords)} preconditions and approvals.`);
  }

  const cited = await checkCitations(log, records, trust, 'pack');

  const manifest = await optional(packManifest, mostManifestBytes);
  if (manifest === undefined) {
    log.list.fail(manifestLabels.hash, `ERR_MISSING_FILE: ${absence(files, packManifest)} To check the log alone, give its path`);
  } else {
    await checkManifest(log, digests, manifest);
  }

  return {head: heads.length > 0, anchored, cited, pack: true};
}

/** Verifies an evidence pack, a lone file as a log, or the one log among files. Files that cannot even be opened fail as a pack. */
export async function verifyPerathosFiles(opening: FileSet | Promise<FileSet>, trust: PerathosTrust) {
  const files = await Promise.resolve(opening).catch(() => undefined);
  if (!files || isPerathosPack(files)) return verdictOf(trust, true, async log => checkPack(log, await opening, trust));
  const [first, ...others] = files.entries.keys();
  if (first !== undefined && others.length === 0 && !absence(files, first)) return verifyPerathosStream(files.stream(first), trust);
  const record = await loneRecordIn(files);
  if (record?.kind === 'perathos-log') return withParts(await verdictOf(trust, false, async log => checkAmongFiles(log, files, record, trust)), record.parts);
  const inner = [...files.entries.keys()].find(path => /(?:^|\/)(?:sessions\/[^/]+|session)\.jsonl$/.test(path));
  throw usageError(
    `${files.name} is not a Perathos pack: it has no ${packManifest}.`,
    `Give a pack, or one log${inner ? `, such as ${inner} in it` : ''}.`,
  );
}

/** Verifies the text of a Perathos receipt log. A log that does not hold is a result, never an error. */
export function verifyPerathosLog(text: string, options: PerathosOptions = {}): PerathosReport {
  const log = new LogCheck(new Checklist(), options);
  const whole = text.replace(/^\uFEFF/, '').split('\n').every(line => log.addLine(line));
  if (whole) log.finish();
  const head = whole && options.head !== undefined;
  if (head) checkHead(log, options.head);
  return reportOf(log, {head});
}
