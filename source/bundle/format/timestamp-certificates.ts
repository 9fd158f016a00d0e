// Who signed a timestamp token, and whether they may. pkijs checks neither the usage nor the ESS binding by itself.
import {BitString, fromBER, Integer, Null, ObjectIdentifier, OctetString, Sequence} from 'asn1js';
import {
  BasicConstraints, Certificate, CertificateChainValidationEngine, CryptoEngine, ExtKeyUsage, IssuerAndSerialNumber, type SignedData,
  type SignerInfo,
} from 'pkijs';
import {equalBytes, pemBlocks} from './bytes.ts';
import {verifyEd25519} from './keys.ts';

const ed25519 = '1.3.101.112';

/** pkijs knows RSA and ECDSA. This adds Ed25519, for tokens (RFC 8419) and for the certificates above them (RFC 8410). */
class SignatureEngine extends CryptoEngine {
  override async verifyWithPublicKey(...given: Parameters<CryptoEngine['verifyWithPublicKey']>) {
    const [data, signature, {algorithm, subjectPublicKey}, {algorithmId}] = given;
    if (algorithmId !== ed25519) return super.verifyWithPublicKey(...given);
    const message = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
    return algorithm.algorithmId === ed25519
      && verifyEd25519(signature.valueBlock.valueHexView, message, subjectPublicKey.valueBlock.valueHexView);
  }
}

const signatureEngine = () => new SignatureEngine({crypto});

export class TokenFault extends Error {
  /** `untrusted`: sound, but under no root that the caller trusts. */
  constructor(readonly code: 'malformed' | 'refused' | 'mismatch' | 'signature' | 'untrusted', reason: string) {
    super(reason);
  }
}

const oids = {
  commonName: '2.5.4.3',
  organisation: '2.5.4.10',
  keyUsage: '2.5.29.15',
  basicConstraints: '2.5.29.19',
  extendedKeyUsage: '2.5.29.37',
  anyUsage: '2.5.29.37.0',
  timeStamping: '1.3.6.1.5.5.7.3.8',
  rsa: '1.2.840.113549.1.1.1',
  ellipticCurves: '1.2.840.10045.',
  rsaPss: '1.2.840.113549.1.1.10',
  contentType: '1.2.840.113549.1.9.3',
  messageDigest: '1.2.840.113549.1.9.4',
  signingCertificate: '1.2.840.113549.1.9.16.2.12',
  signingCertificateV2: '1.2.840.113549.1.9.16.2.47',
};
const digestNames: Record<string, string> = {
  '2.16.840.1.101.3.4.2.1': 'SHA-256',
  '2.16.840.1.101.3.4.2.2': 'SHA-384',
  '2.16.840.1.101.3.4.2.3': 'SHA-512',
};

const digestOf = async (name: string, data: Uint8Array | ArrayBuffer) =>
  new Uint8Array(await crypto.subtle.digest(name, new Uint8Array(data)));

/** The certificates of a PEM text that can be read. */
export const readCertificates = (pem: string) => pemBlocks(pem, 'CERTIFICATE').flatMap(der => {
  try {
    return Certificate.fromBER(der);
  } catch {
    return [];
  }
});

export function nameOf({subject}: Certificate) {
  const part = (oid: string) => subject.typesAndValues.find(({type}) => type === oid)?.value.valueBlock.value;
  return part(oids.commonName) ?? part(oids.organisation) ?? 'unnamed authority';
}

const certificatesOf = ({certificates = []}: SignedData) => certificates.filter(certificate => certificate instanceof Certificate);

const extensionsOf = ({extensions = []}: Certificate, oid: string) => extensions.filter(({extnID}) => extnID === oid);

const attribute = ({signedAttrs}: SignerInfo, oid: string): unknown => signedAttrs?.attributes.find(({type}) => type === oid)?.values[0];

const firstOf = (value: unknown) => (value instanceof Sequence ? value.valueBlock.value[0] : undefined);

const holds = (value: unknown, bytes: Uint8Array) => value instanceof OctetString && equalBytes(value.valueBlock.valueHexView, bytes);

/** RFC 5035: the signed attributes name the signer's certificate by its hash, so that no other can be put in its place. */
async function isBound(info: SignerInfo, signer: Certificate) {
  const version2 = attribute(info, oids.signingCertificateV2);
  const id = firstOf(firstOf(version2 ?? attribute(info, oids.signingCertificate)));
  if (!(id instanceof Sequence)) return false;
  const [first, second] = id.valueBlock.value;
  const algorithm = firstOf(first);
  const named = algorithm instanceof ObjectIdentifier;
  const name = named ? digestNames[algorithm.getValue()] : (version2 ? 'SHA-256' : 'SHA-1');
  return name !== undefined && holds(named ? second : first, await digestOf(name, signer.toSchema().toBER()));
}

/** RFC 3161 §2.3: timestamping must be the certificate's one, critical, extended usage. */
function isForTimestamping(signer: Certificate) {
  const [usage, ...others] = extensionsOf(signer, oids.extendedKeyUsage);
  const parsed: unknown = usage?.parsedValue;
  return usage?.critical === true && others.length === 0
    && parsed instanceof ExtKeyUsage && parsed.keyPurposes.join() === oids.timeStamping;
}

/** RFC 5280 §4.2.1.3: a key usage, if there is one, must allow digitalSignature or nonRepudiation, its first two bits. */
const maySign = (signer: Certificate) => extensionsOf(signer, oids.keyUsage)
  .every(({parsedValue}) => parsedValue instanceof BitString && (parsedValue.valueBlock.valueHexView[0] ?? 0) >= 0x40);

/** RFC 5652 §5.1 and §5.3. The authority's signature covers none of these, so only their one right value protects them. */
function isFramedRightly({version, digestAlgorithms}: SignedData, info: SignerInfo) {
  const takesNoParameters = [...digestAlgorithms, info.digestAlgorithm, info.signatureAlgorithm]
    .every(({algorithmParams}) => algorithmParams === undefined || algorithmParams instanceof Null);
  const listsItsDigest = digestAlgorithms.some(({algorithmId}) => algorithmId === info.digestAlgorithm.algorithmId);
  return [3, 4, 5].includes(version) && info.version === 1 && takesNoParameters && listsItsDigest;
}

/** pkijs takes the two numbers of an ECDSA signature out of any container, and drops what is too long for the curve. */
function isWellFormed({signatureAlgorithm, signature}: SignerInfo, {subjectPublicKeyInfo: {subjectPublicKey}}: Certificate) {
  if (!signatureAlgorithm.algorithmId.startsWith(oids.ellipticCurves)) return true;
  const der = signature.valueBlock.valueHexView;
  const {offset, result} = fromBER(der, {encodingRules: 'DER'});
  // The key is one byte and then two coordinates.
  const bound = 1n << BigInt(4 * (subjectPublicKey.valueBlock.valueHexView.length - 1));
  return offset === der.length && result instanceof Sequence
    && result.valueBlock.value.every(part => part instanceof Integer && part.toBigInt() < bound);
}

/** RFC 5652 §5.6. Returns the certificate whose key signed `content`. */
export async function signerOf(signed: SignedData, content: Uint8Array) {
  const [info, ...others] = signed.signerInfos;
  const id: unknown = info?.sid;
  if (!info?.signedAttrs || others.length > 0 || !(id instanceof IssuerAndSerialNumber)) {
    throw new TokenFault('malformed', 'it does not have one signer, named by issuer and serial number');
  }

  const signer = certificatesOf(signed)
    .find(({issuer, serialNumber}) => issuer.isEqual(id.issuer) && serialNumber.isEqual(id.serialNumber));
  if (!signer) throw new TokenFault('signature', 'it does not carry its signer\'s certificate');
  const digestName = digestNames[info.digestAlgorithm.algorithmId];
  const {algorithmId} = info.signatureAlgorithm;
  if (!digestName || algorithmId === oids.rsaPss) {
    throw new TokenFault('signature', 'it is not signed with SHA-2 and RSA PKCS#1, ECDSA or Ed25519');
  }

  if (!isFramedRightly(signed, info)) throw new TokenFault('malformed', 'its versions or algorithms contradict each other');

  const contentType = attribute(info, oids.contentType);
  const sound = contentType instanceof ObjectIdentifier && contentType.getValue() === signed.encapContentInfo.eContentType
    && holds(attribute(info, oids.messageDigest), await digestOf(digestName, content))
    && isWellFormed(info, signer)
    && await signatureEngine().verifyWithPublicKey(
      info.signedAttrs.encodedValue, info.signature, signer.subjectPublicKeyInfo, info.signatureAlgorithm,
      algorithmId === oids.rsa ? digestName : undefined,
    ).catch(() => false);
  if (!sound) throw new TokenFault('signature', 'the authority\'s signature on it does not hold');
  if (!await isBound(info, signer)) throw new TokenFault('signature', 'it is not bound to the certificate that it carries');
  if (!isForTimestamping(signer) || !maySign(signer)) {
    throw new TokenFault('signature', `its signer, ${nameOf(signer)}, is not certified for timestamping`);
  }

  return signer;
}

// From a token's signer to a trusted root.

const mostIssuerLookups = 16;
const standardExtensions = '2.5.29.';

const keyOf = ({subjectPublicKeyInfo}: Certificate) => subjectPublicKeyInfo.subjectPublicKey.valueBlock.valueHexView;
const sameKey = (a: Certificate, b: Certificate) => equalBytes(keyOf(a), keyOf(b));

/** RFC 5280 §4.2.1.9. `below` are the certificates between this one and the signer. */
function allowsDepth(issuer: Certificate, below: readonly Certificate[]) {
  const depth = below.filter(each => !each.subject.isEqual(each.issuer)).length;
  return extensionsOf(issuer, oids.basicConstraints).every(({parsedValue}) =>
    !(parsedValue instanceof BasicConstraints && typeof parsedValue.pathLenConstraint === 'number' && parsedValue.pathLenConstraint < depth));
}

/** A public root also stands above issuers for web servers and code, whose extended usage confines them to that. */
const allowsTimestamping = (issuer: Certificate) => extensionsOf(issuer, oids.extendedKeyUsage).every(({parsedValue}) =>
  parsedValue instanceof ExtKeyUsage && parsedValue.keyPurposes.some(purpose => [oids.timeStamping, oids.anyUsage].includes(purpose)));

/** The limits in certificates that pkijs reads and does not enforce. */
function refuseOverreach(path: readonly Certificate[]) {
  for (const [index, certificate] of path.entries()) {
    const fault = (what: string) => new TokenFault('signature', `the certificate of ${nameOf(certificate)} ${what}`);
    const unknown = certificate.extensions?.find(({critical, extnID}) => critical && !extnID.startsWith(standardExtensions));
    if (unknown) throw fault(`has a critical extension that is not understood, ${unknown.extnID}`);
    if (index > 0 && !(allowsTimestamping(certificate) && allowsDepth(certificate, path.slice(1, index)))) {
      throw fault('does not allow it to stand above this timestamp authority');
    }
  }
}

/** The signer, its issuers and a trusted root, all valid at `time`. */
export async function pathToRoot(signer: Certificate, signed: SignedData, trusted: Certificate[], time: Date) {
  // An authority may pin its own self-signed certificate, which is too short a path for pkijs.
  const isPinned = trusted.some(root => equalBytes(root.tbsView, signer.tbsView));
  if (isPinned && signer.notBefore.value <= time && time <= signer.notAfter.value) return [signer];

  // DigiCert sends its root cross-signed by an older one, and pkijs gives up on any branch that ends at an unknown issuer.
  const issuers = certificatesOf(signed).filter(certificate => ![signer, ...trusted].some(known => sameKey(known, certificate)));
  let lookups = 0;
  const engine: CertificateChainValidationEngine = new CertificateChainValidationEngine({
    trustedCerts: trusted,
    certs: [...issuers, signer],
    checkDate: time,
    // Two certificates that issue each other would be followed for ever.
    findIssuer: async (certificate, _, provider) =>
      (++lookups > mostIssuerLookups ? [] : engine['defaultFindIssuer'](certificate, engine, provider)),
  });
  const {result, certificatePath} = await engine.verify({}, signatureEngine());
  if (!result || certificatePath?.[0] !== signer) {
    throw new TokenFault('untrusted', `its signer, ${nameOf(signer)}, has no chain to a trusted root that was valid at the time`);
  }

  refuseOverreach(certificatePath);
  return certificatePath;
}
