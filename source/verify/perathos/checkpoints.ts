import {sha256} from '#sha256';
import {fromBase64, hexToBytes, isHash} from '../../bundle/format/bytes.ts';
import {fields, parseJson, parseObject, string} from '../../util/json-values.ts';
import {counted, withCommas} from '../../util/text.ts';
import {instantOf, minute} from '../../util/time.ts';
import {pass, passIf, shortKey, shown} from '../check.ts';
import {mostReceiptBytes, type LogCheck} from './log.ts';
import {signerOf} from './signing.ts';
import type {PerathosTrust} from './types.ts';

const label = 'the head witness\'s checkpoint is in the log';

/** What is wrong with a head witness, under the check that each fault belongs to. */
export function* headFaults(log: LogCheck, head: unknown): Iterable<[label: string, fault: string]> {
  const parsed = typeof head === 'string' ? parseJson(head.trim()) : head;
  const {session_id: session, seq, receipt_hash: hash, signature = null} = fields(parsed);
  if (typeof seq !== 'number' || !Number.isSafeInteger(seq) || seq < 1 || !isHash(hash)) {
    yield [
      label,
      'ERR_HEAD_MALFORMED: the head witness is not a JSON object with a seq of 1 or more and a receipt_hash of 64 lowercase hex digits',
    ];
    return;
  }

  if (log.checkpoints.get(seq)?.hash !== hash) {
    const last = log.lastCheckpoint > 0 ? `seq ${log.lastCheckpoint}` : 'gone';
    yield [label, seq > log.lastCheckpoint
      ? `ERR_TRUNCATED: the head witness names seq ${seq}, but the log's last checkpoint is ${last}`
      : `ERR_HEAD_MISMATCH at seq ${seq}: the log has no checkpoint there with the head witness's hash`];
  } else if (session !== undefined && session !== log.session) {
    yield [label, `ERR_HEAD_MISMATCH: the head witness is of session ${shown(session)}`];
  }

  if (signature === null) return;
  const {key, code} = signerOf(signature, hash);
  if (key === undefined) yield [label, `${code} in the head witness`];
  else if (log.pins.size > 0 ? !log.pins.has(key) : log.signers.size > 0 && !log.signers.has(key)) {
    yield [log.signerLabel, `ERR_UNEXPECTED_SIGNER in the head witness: signed by ${shortKey(key)}`];
  }
}

export function checkHead(log: LogCheck, head: unknown) {
  log.list.open(label);
  for (const [name, fault] of headFaults(log, head)) log.list.fail(name, fault);
}

const labels = {
  hold: 'every anchor is a trusted timestamp of a checkpoint in the log',
  required: 'the last checkpoint is anchored',
};
const mostLines = 100_000;
/** A token takes milliseconds to check, so a file may have only so many lines beyond a few for each checkpoint. */
const mostTokensEach = 4;
const mostSpareLines = 1000;
const clockTolerance = 5 * minute;
const codes: Record<string, string> = {malformed: 'ERR_ANCHOR_MALFORMED', refused: 'ERR_ANCHOR_MISMATCH', mismatch: 'ERR_ANCHOR_MISMATCH'};

export type Anchored = {seq: number; time?: number};

function readAnchor(line: string) {
  const {v, seq, receipt_hash: hash, token} = (line.length > mostReceiptBytes ? undefined : parseObject(line)) ?? {};
  const der = fromBase64(string(token) ?? '');
  return v === 'perathos.anchor/v1' && Number.isSafeInteger(seq) && isHash(hash) && der?.length
    ? {seq: seq as number, hash, der}
    : undefined;
}

/** The anchored checkpoint, if the line holds. Only the token is signed, so the line's `tsa` and `gen_time` are never used. */
async function checkAnchor(log: LogCheck, line: string, number: number, trust: PerathosTrust): Promise<Anchored | void> {
  const {list} = log;
  const anchor = readAnchor(line);
  if (!anchor) {
    return list.fail(labels.hold, `ERR_ANCHOR_MALFORMED at anchor line ${number}: not a perathos.anchor/v1 record with a token in base64`);
  }

  const {seq, hash, der} = anchor;
  const at = `at seq ${seq} (anchor line ${number})`;
  const {verifyTimestampToken} = await import('../../bundle/format/timestamp.ts');
  const token = await verifyTimestampToken(der, {digest: sha256(hexToBytes(hash)), roots: trust.tsaRoots, allowModifications: true});
  const checkpoint = log.checkpoints.get(seq);
  if (checkpoint?.hash !== hash) {
    const unproven = token.ok ? '' : `; not proven, because the token does not verify: ${token.reason}`;
    return list.fail(labels.hold, seq > log.lastCheckpoint
      ? `ERR_TRUNCATED ${at}: this checkpoint is past the log's last${unproven}`
      : `ERR_ANCHOR_MISMATCH ${at}: the log has no checkpoint there with this hash${unproven}`);
  }

  if (!token.ok) {
    const fault = `${codes[token.code] ?? 'ERR_ANCHOR_UNTRUSTED'} ${at}: the token does not verify: ${token.reason}`;
    if (!trust.allowUntrustedAnchors || codes[token.code]) return list.fail(labels.hold, fault);
    list.record(labels.hold, pass('apart from those of an untrusted authority, which prove nothing'));
    return list.warn(fault, 'an untrusted anchor');
  }

  if (token.time < instantOf(checkpoint.ts) - clockTolerance) {
    const stamped = new Date(token.time).toISOString();
    list.warn(
      `seq ${seq} was timestamped at ${stamped}, over 5 minutes before its own ts: the host's clock was ahead`,
      'an early timestamp',
    );
  }

  return {seq, time: token.time};
}

function excessOf(lines: readonly string[], {checkpoints}: LogCheck) {
  if (lines.length > mostLines) return `more than ${withCommas(mostLines)} lines`;
  const count = lines.filter(line => line.trim() !== '').length;
  return count > mostTokensEach * checkpoints.size + mostSpareLines
    ? `${withCommas(count)} lines for the log's ${counted(checkpoints.size, 'checkpoint')}: it is another log's, or the log was cut`
    : undefined;
}

/** The last checkpoint with a trusted timestamp, or undefined when there were no anchors to check. */
export async function checkAnchors(log: LogCheck, files: readonly string[], trust: PerathosTrust) {
  let anchored: Anchored = {seq: 0};
  for (const text of files) {
    log.list.open(labels.hold);
    const lines = text.split('\n', mostLines + 1);
    const excess = excessOf(lines, log);
    if (excess) log.list.fail(labels.hold, `ERR_ANCHOR_MALFORMED: the anchors file has ${excess}`);
    for (const [index, line] of excess ? [] : lines.entries()) {
      const found = line.trim() === '' ? undefined : await checkAnchor(log, line, index + 1, trust);
      if (found && found.seq > anchored.seq) anchored = found;
    }
  }

  if (trust.requireAnchor) {
    const cause = files.length > 0 ? `no trusted timestamp covers seq ${log.lastCheckpoint}` : 'no anchors were given (--anchors)';
    log.list.record(labels.required, passIf(anchored.seq > 0 && anchored.seq === log.lastCheckpoint, `ERR_NOT_ANCHORED: ${cause}`));
  }

  return files.length > 0 ? anchored : undefined;
}
