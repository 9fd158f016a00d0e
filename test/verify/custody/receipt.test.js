import {createCipheriv, createHmac, hash, randomBytes} from 'node:crypto';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {canonical} from '../../../source/verify/custody/envelope.ts';
import {verifyReceipt} from '../../../source/verify/custody/receipt.ts';
import {formatCustodyReport} from '../../../source/verify/custody/report.ts';
import {logRoots} from '../../../source/verify/custody/tree.ts';
import {claimed, digest, envelope, issuer, leafOf, logged, newKey, predicateOf, receipt, statementOf} from '../../support/custody.js';
import {seeded} from '../../support/fuzz.js';
import {canon} from '../../support/perathos.js';

const [principal, agent, tool, approver, second, stranger] = Array.from({length: 6}, newKey);
const keys = {issuerKeys: [issuer.raw], principalKeys: [principal.raw], upstreamKeys: [tool.raw], approvalKeys: [approver.raw, second.raw]};
const verify = async (bundle, trust) => verifyReceipt(bundle, {...keys, providerSecrets: {stripe: 's', github: 'g'}, ...trust});
const failing = async (bundle, trust) => (await verify(bundle, trust)).checks.filter(({ok}) => !ok).map(({name}) => name);

const policy = members => claimed({decision: 'allow', reasons: [], errors: [], policyDigest: 'p', ...members});
const grant = (members, key = principal) => envelope('delegation', {
  version: '0.1', principal: 'dev', agent: 'agent', scopes: ['Bash'], issuedAt: '2026-03-14T08:00:00Z', expiresAt: '2026-03-14T10:00:00Z',
  ...members,
}, key);
const gateway = (signedGrant = grant(), members = {}) => ({
  issuer: {kind: 'gateway', keyid: issuer.keyid, version: '1', strict: true}, policy: policy(), delegation: {envelope: signedGrant},
  principal: {id: 'dev', keyid: principal.keyid, provenance: 'attested'}, ...members,
});
const chain = (length, members) =>
  (length === 1 ? grant({agentKey: agent.pem}) : grant({agentKey: agent.pem, parent: chain(length - 1), ...members}, agent));
const brokenChain = ['delegation signature (principal key)', 'delegation chain to the principal'];

const result = {content: [{text: 'refund re_1'}]};
const upstream = evidence => receipt({execution: {...predicateOf({result}).execution, upstream: evidence}});
const signedResult = (members, key = tool) =>
  upstream({
    envelope: envelope('upstream', {receiptId: 'r1', tool: 'Bash', contentDigest: digest({...result, isError: false}), ...members}, key),
  });
const mac = (secret, text) => createHmac('sha256', secret).update(text).digest('hex');
const stripe = ({t = Date.UTC(2026, 2, 14, 9) / 1000, secret = 's', rawBody = '{"data":{"id":"re_1"}}'} = {}) =>
  upstream({provider: 'stripe-webhook', rawBody, bind: 'data.id', signature: `t=${t},v1=${mac(secret, `${t}.${rawBody}`)}`});
const github = secret =>
  upstream({provider: 'github-delivery', rawBody: '{"id":"re_1"}', bind: 'id', signature: `sha256=${mac(secret, '{"id":"re_1"}')}`});

function authorized({members, key = issuer, log, first = true} = {}) {
  const statement = statementOf(predicateOf({policy: policy(), ...members}), {
    predicateType: 'https://agent-custody.dev/authorization/v0.1',
  });
  const authorization = logged(envelope('statement', statement, key), log);
  return receipt(gateway(grant(), {authorization}), {after: first ? leafOf(authorization.envelope) : undefined});
}

const refused = {members: {policy: policy({decision: 'deny'}), execution: {status: 'denied'}}, note: {consumedAt: undefined}};

function approved({note, payload, members, signers = [approver, second]} = {}) {
  const args = {total: 5};
  const consent = {
    principal: 'dev',
    agent: 'agent',
    tool: 'Bash',
    argsDigest: digest(args),
    amount: 5,
    issuedAt: '2026-03-14T09:00:00Z',
    expiresAt: '2026-03-14T09:05:00Z',
  };
  return receipt({args, ...members, approval: {
    status: 'approved', requiredApprovers: 2, checkedAt: '2026-03-14T09:00:06Z', consumedAt: '2026-03-14T09:00:07Z',
    fields: {amount: 'total'},
    approverKeyids: [approver.keyid, second.keyid], envelope: envelope('approval', {...consent, ...payload}, ...signers), ...note,
  }});
}

const logFile = text => ({logRootAt: async size => (await logRoots([Buffer.from(text)], new Set([size])))(size)});
const plain = receipt();

test.each([
  ['a plain receipt', plain],
  ['a gateway\'s', receipt(gateway())],
  ['four chained grants', receipt(gateway(chain(4)))],
  [
    'a refused call outside its grant',
    receipt(gateway(grant({scopes: []}), {policy: policy({decision: 'deny'}), execution: {status: 'denied'}})),
  ],
  ['a deny that is not enforced', receipt({policy: policy({decision: 'deny', enforced: false})})],
  ['a signed result', signedResult()], ['a Stripe delivery', stripe()], ['a GitHub delivery', github('g')],
  ['an authorization, in strict mode', authorized(), {requireStrict: true}],
  ['two approvers', approved()],
  ['an approval that was never used', approved(refused)],
  ['a log key and id', receipt({}, {logKey: stranger, head: {log: 'main'}}), {logKeys: [stranger.raw], logId: 'main'}],
  [
    'a log file with a pruned leaf',
    receipt({}, {after: 'ab'.repeat(32)}),
    logFile(`{"pruned":"${'ab'.repeat(32)}"}\r\n\n${JSON.stringify(canon(plain.envelope))}\ntorn`),
  ],
])('%s verifies', async (_, bundle, trust) => {
  expect(await failing(bundle, trust)).toEqual([]);
  expect(formatCustodyReport(await verify(bundle, trust))).toMatch(/^RESULT: VERIFIED\nISSUER: /m);
});

test.each([
  ['receipt signature (issuer key)', {}],
  ['receipt signature (issuer key)', plain, {issuerKeys: [stranger.raw]}],
  ['receipt signature (issuer key)', {...plain, envelope: {...plain.envelope, payload: receipt({receiptId: 'r2'}).envelope.payload}}],
  ['receipt payload type', logged(envelope('statement', statementOf(predicateOf(), {predicateType: 'x'}), issuer))],
  ['receipt signature (issuer key)', plain, {issuerKeys: []}],
  ['receipt signature (issuer key)', {...plain, envelope: {...plain.envelope, signatures: []}}],
  ['receipt signature (issuer key)', logged(envelope('statement', [], issuer))],
  ['receipt payload type', logged(envelope('treehead', statementOf(predicateOf()), issuer))],
  ['structural parts in clear', receipt({tool: 'Bash'})],
  ['issuer kind is known', receipt({issuer: {kind: 'oracle', keyid: issuer.keyid}})],
  ['issuer keyid matches signer', receipt({issuer: {kind: 'sdk', keyid: stranger.keyid}})],
  [['strict mode in force', 'strict: call precommitted before forwarding'], plain, {requireStrict: true}],
  [['gateway receipt carries a delegation', 'gateway receipt carries a policy decision'], receipt({issuer: gateway().issuer})],
  ['delegation signature (principal key)', receipt(gateway(grant({}, stranger)))],
  ['delegation signature (principal key)', receipt(gateway(grant({expiresAt: 'never'})))],
  ...[chain(5), chain(2, {scopes: ['Bash', 'Write']}), chain(2, {principal: 'x'}), chain(2, {expiresAt: '2027-01-01T00:00:00Z'}),
    grant({parent: chain(1)}, stranger), grant({parent: grant()})].map(each => [brokenChain, receipt(gateway(each))]),
  ['delegation binds principal and agent', receipt(gateway(grant({agent: 'other'})))],
  ['delegation valid at receipt time', receipt(gateway(grant({expiresAt: '2026-03-14T09:00:00Z'})))],
  ['executed tool within delegated scope', receipt(gateway(grant({scopes: ['*']})))],
  ['principal is claimed, not attested', receipt({principal: gateway().principal})],
  ['request args digest', receipt({request: {args: 1, argsDigest: digest(2)}})],
  ['request args digest', logged(envelope('statement', statementOf(predicateOf(), {subject: [{digest: {sha256: 'x'}}]}), issuer))],
  ['execution result digest', receipt({execution: {status: 'failed', result: 1, resultDigest: digest(2)}})],
  ...[signedResult({}, stranger), signedResult({receiptId: 'r2'}), signedResult({contentDigest: 'x'})]
    .map(each => ['upstream signature (upstream key)', each]),
  ...[stripe({secret: 'x'}), stripe({t: 5}), stripe({rawBody: '{"data":{"id":""}}'}), github('x'),
    upstream({provider: 'github-delivery'})]
    .map(each => ['upstream signature (provider secret)', each]),
  ['policy decision consistent with execution', receipt({policy: policy({decision: 'deny'})})],
  ['no policy errors on an allow', receipt({policy: policy({errors: ['e']})})],
  ['authorization signature (issuer key)', authorized({key: stranger}), {issuerKeys: [issuer.raw, stranger.raw]}],
  ['authorization names this call', authorized({members: {args: 'other'}})],
  ['authorization names this call', authorized({members: {policy: policy({decision: 'deny'})}})],
  ['authorization tree head signature', authorized({log: {logKey: stranger}})],
  ['authorization log inclusion proof', authorized({log: {head: {rootHash: 'ab'.repeat(32)}}})],
  ['authorization logged before execution', authorized({first: false})],
  ['approval consistent with execution', approved({note: {status: 'pending'}})],
  ['approval consistent with execution', approved({note: {checkedAt: '2026-03-14T09:00:01Z'}})],
  ['approval signatures (approval keys)', approved({signers: [approver, approver]})],
  ['approval signatures (approval keys)', approved({note: {requiredApprovers: 1}, signers: [approver]})],
  ['approval signatures (approval keys)', approved({note: {requiredApprovers: 0}})],
  ['approval names this call', approved({...refused, payload: {tool: 'Write'}})],
  ['approval names this call', approved({payload: {amount: 6}})],
  ['approval valid when used', approved({payload: {expiresAt: '2026-03-14T09:00:07Z'}})],
  ['tree head signature', receipt({}, {logKey: stranger})],
  ['tree head signature', {...plain, treeHead: plain.envelope}],
  ['log inclusion proof', {...plain, inclusion: {...plain.inclusion, hashes: ['x']}}],
  ['no warnings (--strict)', plain, {strict: true}],
  ['tree head names the expected log', plain, {logId: 'main'}],
  ['tree head matches inclusion proof size', receipt({}, {head: {treeSize: 2}})],
  ['log inclusion proof', {...plain, inclusion: {...plain.inclusion, hashes: ['ab'.repeat(32)]}}],
  ...['', '"other"\n', '3\n'].map(text => ['log file root matches tree head', plain, logFile(text)]),
])('%s fails (%#)', async (names, bundle, trust) => {
  expect(await failing(bundle, trust)).toEqual([names].flat());
});

test('a part that is not checked is named in the verdict', async () => {
  const printed = formatCustodyReport(await verify(receipt({operation: {id: 1}, reconciliation: {}, novelty: true})));
  expect(printed).toMatch(/^RESULT: VERIFIED in part; not checked: novelty, operation, reconciliation$/m);
  expect((await verify(approved({...refused, note: {status: 'pending'}}))).unchecked).toEqual([expect.stringContaining('did not accept')]);
  expect((await verify(signedResult(), {upstreamKeys: []})).warnings).toEqual([expect.stringContaining('--upstream-key')]);
});

const salt = randomBytes(16);
const commit = (prefix, value) => hash('sha256', Buffer.concat([prefix, Buffer.from(canon(value))]));
const hidden = (key, value, marker, whole = {a: 1, card: '4242'}) => receipt({
  request: claimed({
    args: {a: 1, [key]: {$custody: 'withheld', sha256: commit(salt, value), ...marker}},
    argsDigest: commit(hash('sha256', salt, 'buffer'), whole),
  }),
  capture: {mode: 'digest', withheld: [['request', 'args', key]]},
});
const disclose = (key, value) => ({disclosure: {request: {args: {[key]: {$custody: 'disclosed', salt: salt.toString('hex'), value}}}}});
const mismatch = ['disclosed values match their commitments'];

test('a withheld value is named as unchecked until it is disclosed', async () => {
  const closed = await verify(hidden('card', '4242'));
  expect(closed).toMatchObject({ok: true, unchecked: [expect.stringContaining('1 withheld')]});
  expect(closed.checks).toContainEqual({name: 'request args digest', ok: true, detail: 'committed, not recomputed'});
  for (const [key, value] of [['card', '4242'], ['$rest', {card: '4242'}]]) {
    const opened = await verify(hidden(key, value), disclose(key, value));
    expect(opened).toMatchObject({ok: true, unchecked: []});
    expect(opened.statement.predicate.request.args).toEqual({a: 1, card: '4242'});
  }

  expect(await failing(hidden('card', '4242'), disclose('card', '0000'))).toEqual(mismatch);
  expect(await failing(hidden('$rest', {a: 2}), disclose('$rest', {a: 2}))).toEqual(mismatch);
  expect(await failing(hidden('card', '4242', {}, {a: 2}), disclose('card', '4242'))).toEqual(['request args digest']);
});

test('an encrypted value opens with its key, and only in its own receipt', async () => {
  const captureKey = randomBytes(32);
  const encrypted = receiptId => {
    const iv = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', captureKey, iv).setAAD(Buffer.from(canon({path: ['request', 'args', 'card'], receiptId})));
    const ciphertext = Buffer.concat([
      cipher.update(canon({salt: salt.toString('hex'), value: '4242'})), cipher.final(),
    ]).toString('base64');
    const marker = {
      $custody: 'encrypted',
      keyid: hash('sha256', captureKey),
      iv: iv.toString('base64'),
      ciphertext,
      tag: cipher.getAuthTag().toString('base64'),
    };
    return hidden('card', '4242', marker);
  };

  expect(await verify(encrypted('r1'), {captureKey})).toMatchObject({ok: true, unchecked: []});
  expect(await failing(encrypted('r2'), {captureKey})).toEqual(mismatch);
});

test('what must be in clear cannot be withheld', async () => {
  const marker = {$custody: 'withheld', sha256: 'x'};
  const withholding = async (members, ...withheld) => failing(receipt({...members, capture: {mode: 'digest', withheld}}));
  expect(await withholding({model: claimed({id: marker})}, ['model', 'id'])).toEqual([]);
  for (const [members, ...paths] of [
    [{tool: {name: marker}}, ['tool', 'name']], [{execution: marker}, ['execution']],
    [{execution: {status: marker}}, ['execution', 'status']],
    [{policy: policy({decision: marker})}, ['policy', 'decision']], [{}, ['request', 'args']], [{model: {id: marker}}],
    [{model: {id: marker}}, ['model', 'id'], ['model', 'id']],
  ]) expect(await withholding(members, ...paths)).toEqual(['structural parts in clear']);
});

test('the canonical form puts integer keys first and keeps __proto__', () => {
  expect(canonical(JSON.parse('{"b":{"__proto__":1},"10":2,"9":3}'))).toBe('{"9":3,"10":2,"b":{"__proto__":1}}');
});

test('any value in any part of a signed receipt gives a report', async () => {
  const parts = [...Object.keys(gateway()), 'facts', 'request', 'execution', 'authorization', 'approval', 'capture', 'session'];
  await fc.assert(fc.asyncProperty(fc.constantFrom(...parts), fc.jsonValue({maxDepth: 2}), async (part, value) => {
    expect(formatCustodyReport(await verify(receipt(gateway(grant(), {[part]: value}))))).toContain('RESULT: ');
  }), seeded(120));
});
