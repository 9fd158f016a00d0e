import canonicalize from 'canonicalize';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {canonicalJson, storable} from '../../source/format/canonical-json.ts';
import {displayFingerprint, parseFingerprint} from '../../source/format/keys.ts';
import {chainLeaf, MerkleRoot, merkleTree, rootOfAuditPath} from '../../source/format/merkle.ts';
import {exactJson, parseStrict} from '../../source/format/strict-json.ts';
import {readJsonLists} from '../../source/verify/json-lists.ts';
import {RecordFault} from '../../source/verify/read.ts';
import {inMemory, naivePath, naiveRoot, sha256} from '../support/forge.js';

const seeded = {seed: 7, numRuns: 300};
const anyJson = fc.jsonValue({stringUnit: 'grapheme', maxDepth: 4});

test('the fast way to canonical JSON gives what the library gives, and survives writing and reading', () => {
  fc.assert(fc.property(anyJson, value => {
    expect(canonicalJson(value)).toBe(canonicalize(value));
    expect(exactJson(parseStrict(JSON.stringify(value, undefined, 1)).value)).toBe(canonicalize(value));
    expect(canonicalJson(storable(value))).toBe(canonicalize(storable(value)));
  }), seeded);
});

test.each([
  ['{"b":"\\ud83d","__proto__":1e999}', '{"__proto__":"Infinity","b":"\uFFFD"}'],
  ['{"a":{"😀":1,"🚀":{"😀":1,"🚀":2}}}', '{"a":"{\\"😀\\":1,\\"🚀\\":{\\"😀\\":1,\\"🚀\\":2}}"}'],
  ['{"\\ud800":1,"\\ud801":2}', '"{\\"\\\\ud800\\":1,\\"\\\\ud801\\":2}"'],
  ['{"😀a":1,"😀b":2}', '{"😀a":1,"😀b":2}'],
])('%s is stored as %s', (json, stored) => {
  expect(canonicalJson(storable(JSON.parse(json)))).toBe(stored);
});

test('nesting of any depth can be stored and read back', () => {
  const text = canonicalJson(storable(JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`)));
  expect(parseStrict(text).canonical).toBe(true);
  expect(text).toMatch(/nested too deeply/);
});

test('trees of every small size agree with the definition, and a path fits only its own position', () => {
  const hashes = [];
  const growing = new MerkleRoot();
  for (let size = 1; size <= 33; size++) {
    hashes.push(sha256(String(size)));
    growing.add(chainLeaf(hashes.at(-1)));
    const root = naiveRoot(hashes);
    const tree = merkleTree(hashes.map(hash => chainLeaf(hash)));
    expect([growing.root(), tree.root]).toEqual([root, root]);
    for (const [index, hash] of hashes.entries()) {
      const proof = {leaf: chainLeaf(hash), index, size, path: naivePath(index, hashes)};
      expect([tree.auditPath(index), rootOfAuditPath(proof)]).toEqual([proof.path, root]);
      expect(rootOfAuditPath({...proof, index: index + 1})).not.toBe(root);
    }
  }
});

test('a fingerprint is read as people paste it', () => {
  const hex = sha256('key');
  const forms = [
    ` ${hex.toUpperCase()}\r\n`, hex.match(/../g).join(':'), hex.match(/..../g).join(' '), `sha256:${hex}`, displayFingerprint(hex),
  ];
  expect(forms.map(form => parseFingerprint(form))).toEqual(forms.map(() => hex));
  expect([hex.slice(1), `${hex}0`, '', 'key.pub'].map(form => parseFingerprint(form))).toEqual([
    undefined, undefined, undefined, undefined,
  ]);
});

async function listed(text, piece) {
  const items = [];
  const rest = await readJsonLists(inMemory({file: text}, piece), 'file', {list: item => items.push(item)});
  return {...rest, list: items};
}

test('a list is streamed as it would be parsed, wherever the pieces end', async () => {
  const items = fc.array(
    fc.record({text: fc.string({unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', 'é', ',')}), value: anyJson}),
    {maxLength: 4},
  );
  await fc.assert(fc.asyncProperty(anyJson, items, fc.integer({min: 1, max: 40}), fc.nat(2), async (other, list, piece, indent) => {
    const text = JSON.stringify({a: {list: [{other}]}, list, 'z"': [1, 'list']}, undefined, indent);
    expect(canonicalJson(await listed(text, piece))).toBe(canonicalJson(JSON.parse(text)));
  }), seeded);
});

test.each([
  '{"list":[{}],"list":[{}]}', '{"list":[{}{}]}', '{"list":[{},]}', '{"list":[{]]}', '{"list":[1{}]}', '{"list":[{}.5]}', '{"list":[-{}]}',
  '{"list":[{}', '{"list":{}}',
  '{"list":[[]]}', '[{}]', '', '{"x\\"list":[{}],"list":[0]}', '{"list":[{}]} x',
])('the list in %s is refused', async text => {
  await expect(listed(text, 2)).rejects.toThrow(RecordFault);
});
