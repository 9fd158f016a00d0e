// What a file is, going by its start.
import {agents} from '../../agents/index.ts';
import {agentOfText} from '../../agents/unread-agents.ts';
import type {Format} from '../../model/source.ts';
import {mostRecordBytes} from '../bytes/blocks.ts';
import {compressionOf, unpackedStart} from '../bytes/compression.ts';
import type {OpenFile} from '../collection.ts';
import type {Container} from '../containers/container.ts';
import {containersStarting} from '../containers/index.ts';
import {formatSigning, recognise, roleOf} from '../formats.ts';

/** `expected` is the format that the file's name or place gives it. */
export type Hints = {mayGuess?: boolean; expected?: Format; mustHoldText?: boolean};

/** Evidence in a form that is not read. `cause` is a clause, and `remedy` a sentence. */
export type Unread = {cause: string; remedy: string};

export type Identity =
  | {kind: 'source'; format: Format; compression?: 'zstd' | 'gzip'}
  | {kind: 'store'; candidates: Container[]}
  | {kind: 'other-agent'; agent: string}
  | {kind: 'archive'; refusal?: Unread}
  | {kind: 'unread'} & Unread;

// A short look settles nearly every file; a long one takes in a pasted image on the first line.
const shortLook = 8192;
const longLook = 4_194_304;
const pieceBytes = 65_536;
const farthestLook = 2 * mostRecordBytes;

function* piecesOf(file: OpenFile) {
  for (let position = 0; ;) {
    const piece = Buffer.allocUnsafe(position === 0 ? shortLook : pieceBytes);
    const length = file.read(piece, position);
    if (length === 0) return;
    position += length;
    yield piece.subarray(0, length);
  }
}

/** Neither a run of NUL after a crash nor one huge line may hide what follows it. */
function* looksAt(pieces: Iterable<Uint8Array>) {
  let held: Uint8Array[] = [];
  let [size, passed, wanted] = [0, 0, shortLook];
  let isInHugeLine = false;
  for (const piece of pieces) {
    const start: number = isInHugeLine ? piece.indexOf(10) : size === 0 ? piece.findIndex(byte => byte !== 0) : 0;
    passed += piece.length;
    if (passed > farthestLook) return;
    if (start < 0) continue;
    isInHugeLine = false;
    held.push(piece.subarray(start));
    size += piece.length - start;
    if (size < wanted) continue;

    const head = Buffer.concat(held);
    yield head;
    if (wanted === shortLook ? head.includes('{"') : wanted === pieceBytes) {
      wanted = wanted === shortLook ? pieceBytes : longLook;
    } else {
      // Other text that is not known by now is no log.
      if (wanted === shortLook || head.length - head.lastIndexOf(10) < longLook / 2) return;
      [held, size, wanted, isInHugeLine] = [[], 0, shortLook, true];
    }
  }

  if (size > 0) yield Buffer.concat(held);
}

const unread = (cause: string, remedy: string): Identity => ({kind: 'unread', cause, remedy});

const hasLogFields = (text: string) => agents.some(({logFields}) => logFields?.test(text));

/** Names UTF-16 and UTF-32 as iconv does. The NULs that start big-endian text were passed over. */
function wideEncodingOf(head: Buffer) {
  const [start, mark] = /^(\xFF\xFE|\xFE\xFF)|^(?:[\t-~]\0){4}|^(?:[\t-~]\0{3}){2}/.exec(head.toString('latin1', 0, 8)) ?? [];
  if (!start) return undefined;
  const unit = head.subarray(0, 4).includes('\0\0') ? 4 : 2;
  const family = `UTF-${8 * unit}`;
  return {family, name: mark ? family : `${family}${head.length % unit === 0 ? 'LE' : 'BE'}`};
}

// 7-Zip, RAR, xz, bzip2, LZ4, and gzip or zstd inside another compression; then age, OpenSSL and OpenPGP.
const otherPacking = new RegExp(String.raw`^(?:7z\xBC\xAF|Rar!|\xFD7zXZ|BZh\d1AY|\x04"M\x18|\x1F\x8B\x08|\(\xB5/\xFD`
  + String.raw`|age-encryption|Salted__|-----BEGIN (?:AGE|PGP) |[\x8C\xC3].\x04|\x85..\x03)`, 's');

const stillPacked = {
  cause: 'it is encrypted, compressed twice, or packed as neither tar, gzip nor zip',
  remedy: 'Unpack it onto a disk that lost nothing, and name the result.',
};

const startsAsTar = (head: Buffer) => head.toString('latin1', 257, 263).search(/^ustar[ \0]/) === 0;
export const startsAsZip = (head: Buffer) => /^504b(?:0304|0506)/.test(head.toString('hex', 0, 4));

/** Nothing is converted on the way in, because a seal must hold the very bytes that were found. */
function identifyHead(head: Buffer, hints: Hints): Identity | undefined {
  const {expected, mayGuess = false} = hints;
  const isEvidenceAs = (text: string) => expected !== undefined || identifyHead(Buffer.from(text), hints) !== undefined;
  if (startsAsTar(head) || startsAsZip(head)) return {kind: 'archive'};
  if (otherPacking.test(head.toString('latin1', 0, 32))) return {kind: 'archive', refusal: stillPacked};
  const wide = wideEncodingOf(head);
  if (wide) {
    return isEvidenceAs(head.toString('latin1').replace(/^[\xFE\xFF]+|\0/g, ''))
      ? unread(`it is ${wide.family} text, and only UTF-8 is read`, `Convert a copy with iconv -f ${wide.name} -t UTF-8, and name that.`)
      : undefined;
  }

  const text = new TextDecoder().decode(head.subarray(0, 2 * pieceBytes)).trimEnd();
  const isHistory = expected !== undefined && roleOf({format: expected}) === 'history';
  const compact = isHistory || !/^\s*[[{#]/.test(text) ? '' : text.slice(0, 1024).replace(/([{[:,])\s+/g, '$1');
  const candidates = containersStarting(compact);
  if (candidates.length > 0) return {kind: 'store', candidates};
  const agent = agentOfText(compact);
  if (agent) return {kind: 'other-agent', agent};
  if (!text.includes('\n') && text.trimStart().includes('\r')) {
    return isEvidenceAs(text.replaceAll('\r', '\n'))
      ? unread('its lines end in CR alone, with no line feed', String.raw`Convert a copy with tr '\r' '\n', and name that.`)
      : undefined;
  }

  if (!isHistory && /^\s*(?:\{[ \r]*\n\s*"|\[\s*\{)/.test(text) && (expected !== undefined || hasLogFields(text))) {
    const [form, filter] = /^\s*\[/.test(text) ? ['a JSON array, pretty-printed or not,', '\'.[]\''] : ['pretty-printed JSON,', '.'];
    const remedy = `Name the original, or convert a copy with jq -c ${filter} and name that.`;
    return unread(`it is ${form} and a log has one record on each line`, remedy);
  }

  const exported = isHistory ? undefined : agents.find(each => each.exported?.recognises(text))?.exported;
  if (exported) return unread(exported.cause, exported.remedy);

  const format = formatSigning(head, text) ?? expected ?? recognise(head, {mayGuess});
  return format ? {kind: 'source', format} : undefined;
}

/** Throws if the file is compressed and none of it can be unpacked. */
export function identifyFile(file: OpenFile, hints: Hints = {}): Identity | undefined {
  const magic = Buffer.alloc(4);
  file.read(magic, 0);
  const compression = compressionOf(magic);
  const pieces = compression ? unpackedStart(compression, file, piecesOf(file)) : piecesOf(file);
  let identity: Identity | undefined = hints.expected ? {kind: 'source', format: hints.expected} : undefined;
  let isBlank = file.size() <= farthestLook;
  for (const head of looksAt(pieces)) {
    isBlank = false;
    identity = identifyHead(head, hints) ?? identity;
    // A long first line may yet end in CR.
    if (identity && (identity.kind !== 'source' || head.length >= pieceBytes || head.includes(10))) break;
  }

  if (isBlank && hints.mustHoldText) {
    return unread('it is empty or holds only NUL bytes, as after a crash or a wipe', 'Look for an earlier copy in a backup.');
  }

  if (compression && identity?.kind === 'store') return unread('it is a compressed document', stillPacked.remedy);
  return identity?.kind === 'source' ? {...identity, compression} : identity;
}
