// Preconditions and Gate receipts, and the guarded calls that cite them by hash.
import {fromBER, Integer, Sequence} from 'asn1js';
import * as v from 'valibot';
import {sha256} from '#sha256';
import {concatBytes, equalBytes, fromBase64, hexToBytes, toBase64} from '../../bundle/format/bytes.ts';
import {keyOfSpki, verifyEd25519} from '../../bundle/format/keys.ts';
import {fields, parseObject, string} from '../../util/json-values.ts';
import {asPattern} from '../../util/text.ts';
import {instantOf} from '../../util/time.ts';
import {shortKey, shown} from '../check.ts';
import {masked} from '../receipt-formats.ts';
import type {Citation, LogCheck} from './log.ts';
import {contentHash, contentHashOfJson, ownHash, signerOf} from './signing.ts';
import type {Approval, PerathosTrust, Precondition, SideRecord} from './types.ts';

/** WebAuthn writes an ECDSA signature in DER, and Web Crypto takes its two numbers side by side. */
function ecdsaPair(der: Uint8Array) {
  const {offset, result} = fromBER(der, {encodingRules: 'DER'});
  const numbers = offset === der.length && result instanceof Sequence ? result.valueBlock.value : [];
  return concatBytes(...numbers.map(number => hexToBytes((number as Integer).toBigInt().toString(16).padStart(64, '0'))));
}

async function verifyWith(
  algorithm: EcKeyImportParams | RsaHashedImportParams,
  spki: Uint8Array,
  signature: Uint8Array,
  message: Uint8Array,
) {
  const key = await crypto.subtle.importKey('spki', Uint8Array.from(spki), algorithm, false, ['verify']);
  return crypto.subtle.verify({name: algorithm.name, hash: 'SHA-256'}, key, Uint8Array.from(signature), Uint8Array.from(message));
}

/** `algorithm` is a COSE number: ES256, EdDSA or RS256. A key of another kind, or a garbled signature, does not verify. */
async function passkeySigned(algorithm: number, spki: Uint8Array, signature: Uint8Array, message: Uint8Array) {
  try {
    if (algorithm === -7) return await verifyWith({name: 'ECDSA', namedCurve: 'P-256'}, spki, ecdsaPair(signature), message);
    if (algorithm === -257) return await verifyWith({name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256'}, spki, signature, message);
    const key = keyOfSpki(spki);
    return algorithm === -8 && key !== undefined && verifyEd25519(signature, message, key);
  } catch {
    return false;
  }
}

/** A person's signed note that a safety check passed, or why it does not hold. Its `check` is text, and is never run. */
function readPrecondition(text: string, pins: readonly string[]): Precondition | string {
  const record = parseObject(text);
  if (!record) return 'ERR_PRECONDITION_MALFORMED: not a JSON object';
  const {v, kind, scope, check = null, check_exit_code: exitCode, manual_reason: manualReason = null, created, expires} = record;
  const hash = ownHash(record, text, 'precondition_hash');
  if (!hash || hash !== record['precondition_hash']) return 'ERR_PRECONDITION_MODIFIED: it is not what was hashed';
  const {key: signer, code} = signerOf(record['signature'], hash);
  if (!signer || signer !== record['signer']) return `ERR_PRECONDITION_SIGNATURE: ${code ?? 'signer is not the key that signed'}`;
  if (v !== 'perathos.precondition/v1' || kind !== 'safety-check' || typeof scope !== 'string') {
    return 'ERR_PRECONDITION_MALFORMED: not a perathos.precondition/v1 safety-check with a scope';
  }

  const checked = typeof check === 'string' && exitCode === 0 && manualReason === null;
  const manual = typeof manualReason === 'string' && check === null;
  if (!checked && !manual) return 'ERR_PRECONDITION_MALFORMED: it needs either a check that exited with 0 or a manual reason';
  if (!(instantOf(created) < instantOf(expires))) return 'ERR_PRECONDITION_MALFORMED: created is not a time before expires';
  if (pins.length > 0 && !pins.includes(signer)) {
    return `ERR_PRECONDITION_UNTRUSTED: signed by ${shortKey(signer)}, which is not a pinned approver`;
  }

  return {hash, scope, check, manualReason, expires: expires as string, signer};
}

const nameCharacter = String.raw`[\p{L}\p{N}_.-]`;

/** Whether a precondition's scope is everything, or stands in the command as a whole name. */
export function scopeCovers(scope: string, command: string) {
  return scope === '*' || (scope !== '' && new RegExp(`(?<!${nameCharacter})${asPattern(scope)}(?!${nameCharacter})`, 'iu').test(command));
}

const toBase64Url = (bytes: Uint8Array) => toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
const fromBase64Url = (text: string) =>
  fromBase64(text.replaceAll('-', '+').replaceAll('_', '/').padEnd(Math.ceil(text.length / 4) * 4, '='));

const bytes = v.pipe(v.string(), v.transform(fromBase64Url), v.instance(Uint8Array));

const assertionShape = v.object({
  request: v.object({args_hash: v.string(), action: v.optional(v.unknown())}),
  valid_until: v.nullish(v.string()),
  approver: v.object({name: v.string(), public_key: bytes, alg: v.number()}),
  rp: v.object({id: v.string(), origin: v.string()}),
  webauthn: v.object({authenticator_data: bytes, client_data_json: bytes, signature: bytes}),
});

const flags = {offset: 32, present: 0x01, verified: 0x04};

/** WebAuthn §7.2: why the passkey's answer is not one to this challenge, from this site, by a verified person. */
async function assertionFault({approver, rp, webauthn}: v.InferOutput<typeof assertionShape>, challenge: string) {
  const {authenticator_data: authenticator, client_data_json: clientBytes, signature} = webauthn;
  const client = parseObject(new TextDecoder().decode(clientBytes));
  if (!client) return 'MALFORMED: the client data is not a JSON object';
  if (client['type'] !== 'webauthn.get') return `WEBAUTHN_TYPE: the client data's type is ${shown(client['type'])}`;
  if (client['challenge'] !== challenge) return 'CHALLENGE: the passkey answered another request, or gave another decision';
  if (client['origin'] !== rp.origin) return `ORIGIN: the passkey answered ${shown(client['origin'])}`;
  if (authenticator.length < 37 || !equalBytes(authenticator.subarray(0, 32), sha256(rp.id))) {
    return 'RP_ID: the passkey answered another site';
  }

  if (!(authenticator[flags.offset]! & flags.present)) return 'USER_PRESENCE: nobody was present';
  if (!(authenticator[flags.offset]! & flags.verified)) return 'USER_VERIFICATION: the person was not verified';
  const signed = await passkeySigned(approver.alg, approver.public_key, signature, concatBytes(authenticator, sha256(clientBytes)));
  return signed ? undefined : 'APPROVER_SIGNATURE: the passkey\'s signature does not verify';
}

const isPinFault = (fault: string) => /^ERR_GATE_(?:UNEXPECTED_SERVER|UNTRUSTED_APPROVER)/.test(fault);

/** A passkey decision that a Gate server countersigned, or the first reason why it does not hold. */
async function readGateReceipt(text: string, {gateKeys = [], approverKeys = []}: PerathosTrust): Promise<Approval | string> {
  const record = parseObject(text);
  if (!record) return 'ERR_APPROVAL_MALFORMED: not a JSON object';
  const {request_hash: requestHash, decision} = record;
  if (record['v'] !== 'perathos.gate.receipt/v1') return `ERR_GATE_VERSION: v is ${shown(record['v'])}`;
  const hash = ownHash(record, text, 'receipt_hash', 'server_signature');
  if (!hash || hash !== record['receipt_hash']) return 'ERR_GATE_RECEIPT_HASH: it is not what was hashed';
  const {key, code} = signerOf(record['server_signature'], hash);
  if (!key) return `ERR_GATE_SERVER_SIGNATURE: ${code}`;
  if (gateKeys.length > 0 && !gateKeys.includes(key)) return `ERR_GATE_UNEXPECTED_SERVER: signed by ${shortKey(key)}`;

  const {success, output, issues} = v.safeParse(assertionShape, record);
  if (!success) return `ERR_GATE_MALFORMED: ${v.getDotPath(issues[0])} is missing or unreadable`;
  if (requestHash !== contentHashOfJson(text, whole => fields(whole)['request'])) {
    return 'ERR_GATE_REQUEST_HASH: the request is not what was hashed';
  }

  if (decision !== 'approve' && decision !== 'deny') return `ERR_GATE_DECISION: the decision is ${shown(decision)}`;
  const challenge = contentHash({decision, request_hash: requestHash, v: 'perathos.gate.challenge/v1'})!;
  const fault = await assertionFault(output, toBase64Url(hexToBytes(challenge)));
  if (fault) return `ERR_GATE_${fault}`;

  const {approver, request, valid_until: validUntil} = output;
  if (approverKeys.length > 0 && !approverKeys.includes(toBase64Url(approver.public_key))) {
    return `ERR_GATE_UNTRUSTED_APPROVER: the passkey named ${shown(approver.name)} is not pinned`;
  }

  const summary = string(fields(request.action)['summary']) ?? '';
  return {hash, decision, approver: approver.name, summary, argsHash: request.args_hash, validUntil: validUntil ?? ''};
}

const labels = {
  preconditions: 'every precondition is signed and well formed',
  approvals: 'every Gate receipt is signed by its server and its approver',
  cited: 'every guarded call matches the record that it cites',
};

type SideRecords = NonNullable<PerathosTrust['nearby']>;

const claimedHash = ({text}: SideRecord, member: string) => parseObject(text)?.[member];

function checkPreconditions({list, pins}: LogCheck, records: readonly SideRecord[], {preconditionKeys = []}: PerathosTrust) {
  const held = new Map<unknown, Precondition>();
  for (const {name, text} of records) {
    list.open(labels.preconditions);
    const read = readPrecondition(text, preconditionKeys);
    if (typeof read === 'string') {
      list.fail(labels.preconditions, `${read} (${name})`);
      continue;
    }

    held.set(read.hash, read);
    if (preconditionKeys.length === 0 && !pins.has(read.signer)) {
      list.warn(
        `the precondition signer ${shortKey(read.signer)} is unconfirmed: pin it with --precondition-key`,
        'an unconfirmed precondition signer',
      );
    }
  }

  return held;
}

async function checkApprovals({list, citations}: LogCheck, records: readonly SideRecord[], trust: PerathosTrust) {
  const refusals = new Set(citations.map(({gateReceipt}) => gateReceipt));
  for (const {approval} of citations) refusals.delete(approval);
  refusals.delete(undefined);
  const held = new Map<unknown, Approval>();
  for (const record of records) {
    list.open(labels.approvals);
    let read = await readGateReceipt(record.text, trust);
    // The recorder keeps an answer from an untrusted key as the reason why it refused a call.
    if (typeof read === 'string' && isPinFault(read) && refusals.has(claimedHash(record, 'receipt_hash'))) {
      list.warn(`${read} (${record.name}); only a refused call cites it`, 'a refusal by an unpinned key');
      read = await readGateReceipt(record.text, {});
    }

    if (typeof read === 'string') list.fail(labels.approvals, `${read} (${record.name})`);
    else held.set(read.hash, read);
  }

  if (held.size > 0 && !trust.gateKeys?.length) list.warn('the Gate key is unconfirmed: pin it with --gate-key');
  if (held.size > 0 && !trust.approverKeys?.length) list.warn('the approver is unconfirmed: pin their passkey with --approver-key');
  return held;
}

type Held = {preconditions: ReadonlyMap<unknown, Precondition>; approvals: ReadonlyMap<unknown, Approval>};

type Fault = [code: string, cause: string];

function preconditionFault(precondition: Precondition | undefined, {ts}: Citation): Fault | undefined {
  if (!precondition) return ['ERR_PRECONDITION_MISSING', 'no valid precondition has the hash that it cites'];
  if (instantOf(ts) < instantOf(precondition.expires)) return undefined;
  return ['ERR_PRECONDITION_EXPIRED', `its precondition expired at ${precondition.expires}`];
}

function approvalFault(approval: Approval | undefined, {ts, argsHash}: Citation): Fault | undefined {
  if (!approval) return ['ERR_APPROVAL_MISSING', 'no valid Gate receipt has the hash that it cites'];
  if (approval.decision !== 'approve') return ['ERR_APPROVAL_NOT_APPROVED', 'the approver denied it'];
  if (approval.argsHash !== argsHash) {
    return ['ERR_APPROVAL_ARGS_MISMATCH', 'other arguments were approved (Cursor shell approvals up to Perathos 1.4.1 always differ)'];
  }

  if (instantOf(ts) < instantOf(approval.validUntil)) return undefined;
  return ['ERR_APPROVAL_EXPIRED', `its approval was valid until ${shown(approval.validUntil)}`];
}

function refusalFault(refusal: Approval | undefined, citation: Citation): Fault | undefined {
  if (!refusal) return ['ERR_GATE_RECEIPT_MISSING', 'no valid Gate receipt has the hash that it cites'];
  if (refusal.argsHash !== citation.argsHash) return ['ERR_GATE_RECEIPT_ARGS_MISMATCH', 'the Gate receipt is for other arguments'];
  const isContradicted = citation.outcome === 'denied' && refusal.decision !== 'deny';
  return isContradicted ? ['ERR_GATE_RECEIPT_NOT_DENIED', 'the approver approved it'] : undefined;
}

function citationFaults(citation: Citation, {preconditions, approvals}: Held) {
  const {precondition, approval, decision, gateReceipt} = citation;
  return [
    precondition && decision === 'allow' ? preconditionFault(preconditions.get(precondition), citation) : undefined,
    approval ? approvalFault(approvals.get(approval), citation) : undefined,
    gateReceipt ? refusalFault(approvals.get(gateReceipt), citation) : undefined,
  ].filter(fault => fault !== undefined);
}

/** A host's folder serves every session, so only what this log cites is its concern. */
function citedBy({citations}: LogCheck, {preconditions, approvals}: SideRecords): SideRecords {
  const cited = new Set(citations.flatMap(({precondition, approval, gateReceipt}) => [precondition, approval, gateReceipt]).filter(Boolean));
  return {
    preconditions: preconditions.filter(record => cited.has(claimedHash(record, 'precondition_hash'))),
    approvals: approvals.filter(record => cited.has(claimedHash(record, 'receipt_hash'))),
  };
}

/** A pack must hold all that its log cites. On a host, a record that has been tidied away is only a warning. */
export async function checkCitations(log: LogCheck, found: SideRecords, trust: PerathosTrust, where: 'pack' | 'host') {
  const {list} = log;
  const records = where === 'pack' ? found : citedBy(log, found);
  const held = {
    preconditions: checkPreconditions(log, records.preconditions, trust),
    approvals: await checkApprovals(log, records.approvals, trust),
  };
  const firstUse = new Map<unknown, number>();
  list.open(labels.cited);
  for (const citation of log.citations) {
    const {seq, approval, outcome, gateReceipt} = citation;
    for (const [code, cause] of citationFaults(citation, held)) {
      const fault = `${code} at seq ${seq}: ${cause}`;
      if (where === 'host' && code.endsWith('_MISSING')) list.warn(fault, 'a cited record that was not found');
      else list.fail(labels.cited, fault);
    }

    const first = firstUse.get(approval);
    if (first !== undefined) {
      list.warn(`seq ${seq} cites the same approval as seq ${first}: an approval is for one use`, 'an approval cited twice');
    } else if (approval) {
      firstUse.set(approval, seq);
    }

    if (outcome === 'denied' && !gateReceipt) {
      list.warn(`seq ${seq} says that an approver denied it, and cites no Gate receipt`, 'a denial with no receipt');
    }
  }

  return masked({preconditions: [...held.preconditions.values()], approvals: [...held.approvals.values()]}, trust.maskerFor);
}
