// Writes agent-custody receipts with node:crypto, sharing no code with the verifier.
import {generateKeyPairSync, hash, sign} from 'node:crypto';
import {canon} from './perathos.js';

export const digest = value => hash('sha256', canon(value));

export function newKey() {
  const {publicKey, privateKey} = generateKeyPairSync('ed25519');
  const der = publicKey.export({format: 'der', type: 'spki'});
  return {raw: der.subarray(12), keyid: hash('sha256', der), pem: publicKey.export({format: 'pem', type: 'spki'}), privateKey};
}

export const issuer = newKey();

export function envelope(type, value, ...keys) {
  const payloadType = type === 'statement' ? 'application/vnd.in-toto+json' : `application/vnd.agent-custody.${type}+json`;
  const payload = Buffer.from(canon(value));
  const message = Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} `), payload]);
  return {
    payloadType,
    payload: payload.toString('base64'),
    signatures: keys.map(({keyid, privateKey}) => ({keyid, sig: sign(null, message, privateKey).toString('base64')})),
  };
}

export const leafOf = signedEnvelope => hash('sha256', Buffer.concat([Buffer.of(0), Buffer.from(canon(signedEnvelope))]));

/** The bundle of a log's first leaf, or of its second when the hash of the first is given as `after`. */
export function logged(signedEnvelope, {after, logKey = issuer, head} = {}) {
  const leaf = leafOf(signedEnvelope);
  const [treeSize, rootHash] = after ? [2, hash('sha256', Buffer.from(`01${after}${leaf}`, 'hex'))] : [1, leaf];
  return {
    envelope: signedEnvelope,
    treeHead: envelope('treehead', {treeSize, rootHash, timestamp: '2026-03-14T09:00:06Z', ...head}, logKey),
    inclusion: {leafIndex: treeSize - 1, treeSize, hashes: after ? [after] : []},
  };
}

export const claimed = members => ({...members, provenance: 'claimed'});

export const predicateOf = ({args = {command: 'ls'}, result = 'ok', ...members} = {}) => ({
  receiptId: 'r1', timestamp: '2026-03-14T09:00:05.000Z', issuer: {kind: 'sdk', keyid: issuer.keyid, version: '1'},
  principal: claimed({id: 'dev'}), agent: claimed({id: 'agent'}), model: claimed({id: null}),
  session: claimed({id: 'session-1', toolUseId: 't1'}),
  tool: claimed({name: 'Bash'}), request: claimed({args, argsDigest: digest(args)}), facts: {}, policy: null,
  execution: claimed({status: 'executed', result, resultDigest: digest(result)}), ...members,
});

export const statementOf = (predicate, members) => ({
  _type: 'https://in-toto.io/Statement/v1', predicateType: 'https://agent-custody.dev/receipt/v0.2', predicate,
  subject: [{name: 'tool-call', digest: {sha256: predicate.request?.argsDigest ?? ''}}], ...members,
});

export const receipt = (members, log) => logged(envelope('statement', statementOf(predicateOf(members)), issuer), log);
