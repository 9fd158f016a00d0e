// RFC 3161. This module brings in pkijs, which is large: load it with import() when there is a token to check.
import {fromBER, Integer, Null, OctetString, type AsnType} from 'asn1js';
import {AlgorithmIdentifier, ContentInfo, MessageImprint, SignedData, TimeStampReq, TimeStampResp, TSTInfo} from 'pkijs';
import {equalBytes} from './bytes.ts';
import {nameOf, pathToRoot, readCertificates, signerOf, TokenFault} from './timestamp-signer.ts';
import {builtInRootPems} from './timestamp-roots.ts';

export {readCertificates} from './timestamp-signer.ts';

type TokenExpectation = {
  /** The SHA-256 that the token must be for. */
  digest: Uint8Array;
  /** PEM texts of further roots to trust. A root that the token carries is never trusted for that. */
  roots?: readonly string[];
  /** False to trust `roots` alone. */
  builtInRoots?: boolean;
  /** The nonce of our own request. */
  nonce?: Uint8Array;
  /** Also accept the status "granted with modifications". */
  allowModifications?: boolean;
};

type TokenResult =
  /** `time` is the token's own, in milliseconds. `authority` and `root` are the names in their certificates. */
  | {ok: true; time: number; authority: string; root: string}
  | {ok: false; code: TokenFault['code']; reason: string};

/** Real tokens are under 10 kB. */
export const mostTokenBytes = 65_536;

const oids = {sha256: '2.16.840.1.101.3.4.2.1', signedData: '1.2.840.113549.1.7.2', tstInfo: '1.2.840.113549.1.9.16.1.4'};

const unsigned = (bytes: Uint8Array) => bytes.reduce((sum, byte) => sum << 8n | BigInt(byte), 0n);

/** A TimeStampReq that asks for the signer's certificate. */
export function timestampRequest(digest: Uint8Array, nonce: Uint8Array) {
  const messageImprint = new MessageImprint({
    hashAlgorithm: new AlgorithmIdentifier({algorithmId: oids.sha256, algorithmParams: new Null()}),
    hashedMessage: new OctetString({valueHex: Uint8Array.from(digest)}),
  });
  const request = new TimeStampReq({version: 1, messageImprint, nonce: Integer.fromBigInt(unsigned(nonce)), certReq: true});
  return new Uint8Array(request.toSchema().toBER());
}

function parseDer(der: Uint8Array): AsnType {
  const {offset, result} = fromBER(der, {encodingRules: 'DER'});
  if (offset !== der.length) throw new TokenFault('malformed', 'it is not well-formed DER');
  return result;
}

/** A whole TimeStampResp begins with its status, a bare token with an object identifier. */
function contentOf(der: Uint8Array, allowModifications: boolean) {
  const schema = parseDer(der);
  if (der[schema.idBlock.blockLength + schema.lenBlock.blockLength] === 0x06) return new ContentInfo({schema});
  const {status: {status}, timeStampToken} = new TimeStampResp({schema});
  const code: number = status;
  if (timeStampToken && (code === 0 || (code === 1 && allowModifications))) return timeStampToken;
  throw new TokenFault('refused', `the authority did not grant it (status ${code})`);
}

function parseToken(der: Uint8Array, allowModifications: boolean) {
  if (der.length > mostTokenBytes) throw new TokenFault('malformed', `it is larger than ${mostTokenBytes} bytes`);
  const {contentType, content} = contentOf(der, allowModifications);
  const signed = new SignedData({schema: content});
  const {eContentType, eContent} = signed.encapContentInfo;
  if (contentType !== oids.signedData || eContentType !== oids.tstInfo || !eContent) {
    throw new TokenFault('malformed', 'it is not a timestamp');
  }

  const infoBytes = new Uint8Array(eContent.getValue());
  return {signed, infoBytes, info: new TSTInfo({schema: parseDer(infoBytes)})};
}

async function check(der: Uint8Array, {digest, roots = [], builtInRoots = true, nonce, allowModifications = false}: TokenExpectation) {
  const {signed, info, infoBytes} = parseToken(der, allowModifications);
  const {hashAlgorithm, hashedMessage} = info.messageImprint;
  if (hashAlgorithm.algorithmId !== oids.sha256 || !equalBytes(hashedMessage.valueBlock.valueHexView, digest)) {
    throw new TokenFault('mismatch', 'it was issued for other data');
  }

  if (nonce && info.nonce?.toBigInt() !== unsigned(nonce)) throw new TokenFault('mismatch', 'it answers another request');
  const signer = await signerOf(signed, infoBytes);
  const trusted = [...(builtInRoots ? builtInRootPems : []), ...roots].flatMap(pem => readCertificates(pem));
  const path = await pathToRoot(signer, signed, trusted, info.genTime);
  return {time: info.genTime.getTime(), authority: nameOf(signer), root: nameOf(path.at(-1)!)};
}

/** Checks a DER TimeStampResp, or a bare token. A `reason` is a clause about "it", the token. Never throws. */
export async function verifyTimestampToken(der: Uint8Array, expectation: TokenExpectation): Promise<TokenResult> {
  try {
    return {ok: true, ...await check(der, expectation)};
  } catch (error) {
    // For a structure that is not what it expects, pkijs throws errors of many kinds.
    return error instanceof TokenFault
      ? {ok: false, code: error.code, reason: error.message}
      : {ok: false, code: 'malformed', reason: 'it does not have the structure of an RFC 3161 timestamp'};
  }
}
