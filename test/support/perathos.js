// Writes Perathos records with node:crypto, sharing no code with the verifier.
import {generateKeyPairSync, hash, sign} from 'node:crypto';

const sorted = (_, value) =>
  (value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value);
export const canon = value => JSON.stringify(value, sorted);
export const content = value => hash('sha256', typeof value === 'string' ? value : canon(value));

export function newSigner() {
  const {publicKey, privateKey} = generateKeyPairSync('ed25519');
  const key = publicKey.export({format: 'der', type: 'spki'}).subarray(12).toString('hex');
  return {
    key,
    block: digest => ({
      algorithm: 'ed25519', verify_key: key, signature: sign(null, Buffer.from(digest, 'hex'), privateKey).toString('hex'),
    }),
  };
}

export const recorder = newSigner();
export const gateServer = newSigner();

function signed(body, signer, hashMember, signatureMember = 'signature') {
  const digest = content(body);
  return {...body, [hashMember]: digest, [signatureMember]: signer?.block(digest)};
}

/** A log, one second to a receipt. Members that a test overrides are hashed and chained like any other. */
export class ReceiptLog {
  receipts = [];

  constructor(session = 'session-1') {
    this.session = session;
  }

  add(members, signer) {
    const seq = this.receipts.length + 1;
    this.receipts.push(signed({
      v: 'perathos.receipt/v1', session_id: this.session, agent: 'claude-code', seq,
      prev_hash: this.receipts.at(-1)?.receipt_hash ?? '0'.repeat(64),
      ts: new Date(Date.UTC(2026, 2, 14, 9, 0, seq)).toISOString().replace('Z', '000Z'), ...members,
    }, signer, 'receipt_hash'));
    return this;
  }

  pre(id, input = {command: 'ls'}, members = {}) {
    return this.add({kind: 'pre', tool: 'Bash', tool_use_id: id, args_hash: content(input), ...members});
  }

  post(id, input = {command: 'ls'}, result = 'ok', members = {}) {
    return this.add({
      kind: 'post', tool: 'Bash', tool_use_id: id, args_hash: content(input), result_hash: content(result), status: 'ok', ...members,
    });
  }

  call(id, input, result, members) {
    return this.pre(id, input, members).post(id, input, result, members);
  }

  /** With a null signer it is unsigned. */
  checkpoint(signer = recorder, members = {}) {
    return this.add({kind: 'checkpoint', event: 'Stop', model: null, signer: signer?.key, ...members}, signer);
  }

  get head() {
    const {session_id, seq, receipt_hash, ts, signature} = this.receipts.findLast(({kind}) => kind === 'checkpoint');
    return {session_id, seq, receipt_hash, ts, signature};
  }

  /** An anchors line for the last checkpoint. `authority` is from `startAuthority`. */
  anchor(authority, members = {}) {
    const {session_id, seq, receipt_hash} = this.head;
    const token = authority.stamp(hash('sha256', Buffer.from(receipt_hash, 'hex'))).toString('base64');
    const labels = {tsa: 'http://tsa.invalid', gen_time: '1999-01-01T00:00:00Z'};
    return `${JSON.stringify({v: 'perathos.anchor/v1', session_id, seq, receipt_hash, ...labels, token, ...members})}\n`;
  }

  toString() {
    return this.receipts.map(receipt => `${canon(receipt)}\n`).join('');
  }
}

export const precondition = (members = {}, signer = recorder) => signed({
  v: 'perathos.precondition/v1', id: 'p1', kind: 'safety-check', scope: '*', check: './check-backup', check_exit_code: 0,
  check_output_hash: content(''),
  manual_reason: null, created: '2026-03-14T08:50:00Z', expires: '2026-03-14T09:20:00Z', signer: signer.key, ...members,
}, signer, 'precondition_hash');

export function newPasskey(alg = -7) {
  const kinds = {'-7': ['ec', {namedCurve: 'P-256'}], '-8': ['ed25519'], '-257': ['rsa', {modulusLength: 2048}]};
  const {publicKey, privateKey} = generateKeyPairSync(...kinds[alg]);
  return {
    alg,
    key: publicKey.export({format: 'der', type: 'spki'}).toString('base64url'),
    sign: bytes => sign(alg === -8 ? null : 'sha256', bytes, privateKey),
  };
}

export const passkey = newPasskey();

export function gateReceipt({
  input = {command: 'ls'}, decision = 'approve', by = passkey, server = gateServer, client, site = 'gate.example', flags = 5, members,
} = {}) {
  const request = {v: 'perathos.gate.request/v1', id: 'apr_1', action: {tool: 'Bash', summary: 'ls', rule: 'r'}, args_hash: content(input)};
  const challenge = Buffer.from(
    content({decision, request_hash: content(request), v: 'perathos.gate.challenge/v1'}),
    'hex',
  ).toString('base64url');
  const clientData = Buffer.from(JSON.stringify({type: 'webauthn.get', challenge, origin: 'https://gate.example', ...client}));
  const authenticator = Buffer.concat([hash('sha256', site, 'buffer'), Buffer.of(flags, 0, 0, 0, 1)]);
  const signature = by.sign(Buffer.concat([authenticator, hash('sha256', clientData, 'buffer')]));
  return signed({
    v: 'perathos.gate.receipt/v1', request, request_hash: content(request), decision, decided_at: '2026-03-14T08:59:00Z',
    valid_until: '2026-03-14T09:09:00Z',
    approver: {name: 'Approver', credential_id: 'YQ', public_key: by.key, alg: by.alg},
    rp: {id: 'gate.example', origin: 'https://gate.example'},
    webauthn: {
      authenticator_data: authenticator.toString('base64url'),
      client_data_json: clientData.toString('base64url'),
      signature: signature.toString('base64url'),
    },
    ...members,
  }, server, 'receipt_hash', 'server_signature');
}

/** A pack's files, for `scratch`. Values that are not text are written as Perathos writes them on Windows. */
export function packFiles(log, others = {}, {signer = recorder, members, listed} = {}) {
  const text = value => (typeof value === 'string' ? value : JSON.stringify(value, undefined, 2).replaceAll('\n', '\r\n'));
  const files = Object.fromEntries(
    Object.entries({'session.jsonl': String(log), 'session.head.json': log.head, ...others}).map(([path, value]) => [path, text(value)]),
  );
  const hashes = Object.fromEntries(Object.entries(files).map(([path, value]) => [path, content(value)]));
  return {
    ...files,
    'MANIFEST.json': text(
      signed({v: 'perathos.evidence/v1', session_id: log.session, files: {...hashes, ...listed}, ...members}, signer, 'manifest_hash'),
    ),
  };
}

/** The codes in a report's failed checks, in order. */
export const codesOf = ({checks}) =>
  checks.filter(({ok}) => !ok).flatMap(({name, detail}) => detail.match(/(?<=^|; )ERR_[A-Z_]+/g) ?? name);
