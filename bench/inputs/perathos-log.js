import {createPrivateKey, createPublicKey, hash, sign} from 'node:crypto';
import {writeFile} from 'node:fs/promises';

const checkpointEvery = 200;

// A fixed key, for the benchmark only, so that every run verifies the same bytes.
const privateKey = createPrivateKey({key: Buffer.from(`302e020100300506032b657004220420${'07'.repeat(32)}`, 'hex'), format: 'der', type: 'pkcs8'});

/** The key to pin with `--key`. */
export const recorderKey = createPublicKey(privateKey).export({format: 'der', type: 'spki'}).subarray(12).toString('hex');

const sortedJson = record => JSON.stringify(Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1))));

function callMembers(step) {
  const call = Math.floor(step / 2);
  const members = {tool: ['Bash', 'Read', 'Edit'][call % 3], tool_use_id: `toolu_${hash('sha256', `id ${call}`).slice(0, 24)}`, args_hash: hash('sha256', `args ${call}`)};
  return step % 2 === 0 ? {...members, kind: 'pre'} : {...members, kind: 'post', status: 'ok', result_hash: hash('sha256', `result ${call}`)};
}

function* blocks(receipts) {
  let previous = '0'.repeat(64);
  let block = '';
  for (let seq = 1, step = 0; seq <= receipts; seq++) {
    const seals = seq % checkpointEvery === 0 || seq === receipts;
    const receipt = {
      ...(seals ? {kind: 'checkpoint', event: 'Stop', model: null, signer: recorderKey} : callMembers(step++)),
      v: 'perathos.receipt/v1', session_id: '5b0c7f0e-3a41-4c1d-9d55-0c6a2f8e7b19', agent: 'claude-code', seq, prev_hash: previous,
      ts: new Date(Date.UTC(2026, 2, 14) + seq * 250).toISOString().replace('Z', '000Z'),
    };
    previous = hash('sha256', sortedJson(receipt));
    if (seals) receipt.signature = {algorithm: 'ed25519', signature: sign(null, Buffer.from(previous, 'hex'), privateKey).toString('hex'), verify_key: recorderKey};
    block += `${sortedJson({...receipt, receipt_hash: previous})}\n`;
    if (!seals) continue;
    yield block;
    block = '';
  }
}

/** Writes a valid log of that many receipts, with a signed checkpoint every 200 and at the end. */
export async function writePerathosLog(path, receipts) {
  await writeFile(path, blocks(receipts));
}
