// Copies the sources into raw/, and makes sure that they are the bytes that were analysed.
import {createSha256} from '#sha256';
import type {Case} from '../../../case/case.ts';
import {readSources} from '../../../case/selection.ts';
import type {Source, SourceLabel} from '../../../model/source.ts';
import type {Work} from '../../../runtime/work.ts';
import {storedBytes} from '../../../sources/bytes/source-bytes.ts';
import {totalBytes} from '../../../util/lists.ts';
import {bytesToHex} from '../../format/bytes.ts';
import {extensionPaths} from '../../format/manifest.ts';
import type {SealedSource} from '../../open/sealed-case.ts';
import type {BundleWriter} from '../output/bundle-writer.ts';

/** A source is no longer what was read, so the case must be opened again. */
export class SourceChanged extends Error {
  constructor() {
    super('a source was rewritten while it was being sealed');
  }
}

/** Throws `SourceChanged`, or on the last try takes note and lets the rest be sealed. */
export type OnChange = (source: Source) => void;

const copyBuffer = () => Buffer.allocUnsafeSlow(512 * 1024);

/** Stops early if the source can no longer be read, which its hash then shows. */
async function* bytesNow(opened: Case, source: Source, buffer: Buffer, onPiece?: (piece: Uint8Array) => void) {
  try {
    for await (const piece of storedBytes(opened.foundOf(source), source.bytes, buffer)) {
      onPiece?.(piece);
      yield piece;
    }
  } catch {
    // Reported as a changed source.
  }
}

/** For a stream, which cannot be taken back once a change shows. */
export async function checkUnchanged(opened: Case, onChange: OnChange) {
  const buffer = copyBuffer();
  for (const source of readSources(opened)) {
    const hash = createSha256();
    for await (const piece of bytesNow(opened, source, buffer)) hash.update(piece);
    if (bytesToHex(hash.digest()) !== source.sha256) onChange(source);
  }
}

export function labelOf(source: Source): SourceLabel {
  const {path, format, recordedPath, host, user, home, session, subagent, repository, ref, compression, isWindowCopy, modified, changed} = source;
  const {cwd, extract, excerpt} = source;
  return {
    path, format, recordedPath, host, user, home, session, subagent, cwd, repository, ref, compression, isWindowCopy, modified, changed, extract, excerpt,
  };
}

/** The manifest lists these names and travels with every disclosure, so they say nothing. */
function fileName(number: number, {path, compression}: Source) {
  const extension = /\.(?:jsonl|json|txt)(?=(?:\.zst)?$)/.exec(path)?.[0] ?? '';
  return `${extensionPaths.raw}${String(number).padStart(4, '0')}${extension}${compression ? '.zst' : ''}`;
}

/** Starts the copying. `copyOf` leaves out a source once its copy has turned out to differ. */
export function copySources(opened: Case, writer: BundleWriter, onChange: OnChange, {onProgress}: Work) {
  const sources = readSources(opened);
  const total = totalBytes(sources);
  const copies = new Map(sources.map((source, index) =>
    [source, {file: fileName(index + 1, source), compression: source.compression, format: source.format}]));

  async function copy() {
    const grown = new Set(opened.changedSources());
    const sealed: SealedSource[] = [];
    const buffer = copyBuffer();
    let done = 0;
    const onPiece = ({length}: Uint8Array) => onProgress?.({step: 'Copying the sources', done: done += length, total});
    for (const [source, {file}] of copies) {
      const written = await writer.add(file, bytesNow(opened, source, buffer, onPiece));
      const isSame = written.sha256 === source.sha256;
      if (!isSame && copies.delete(source)) onChange(source);
      const grewWhileRead = isSame && (source.grewWhileRead || grown.has(source));
      sealed.push({file, ...labelOf(source), ...written, grewWhileRead, changedWhileSealed: isSame ? undefined : true});
    }

    return sealed;
  }

  return {copied: copy(), bytes: total, copyOf: (source: Source) => copies.get(source)};
}
