// A narrowed bundle can hold a value without the record that showed it to be a secret. So case.json says where each such value
// stands in the bundle's own files, which tells nothing of a secret that they do not hold.
import {createFinder, recordText, type RecordSpan} from '../../secrets/held.ts';
import {uncoloured} from '../../secrets/sighting.ts';
import {BlockReader} from '../../sources/bytes/blocks.ts';
import type {Found, KnownSecret} from '../../sources/collection.ts';
import {lastBoundary} from '../../sources/reader.ts';
import {addTo, groupBy} from '../../util/lists.ts';

/** `offset` and `length` are those of a line, in the decompressed bytes. */
type SecretPlace = RecordSpan & {file: string; offset: number; length: number};

export type PlacedSecret = {kind: string; places: SecretPlace[]};

/** A source under its name in the bundle, or a git object under its id. */
type Holder = {file: string; found: Found};

export const blobHolders = (blobs: Record<string, string> = {}) => Object.entries(blobs).map(([file, base64]): Holder => ({
  file,
  found: {label: {path: file, format: 'file-backup'}, size: base64.length, async* stream() {
    yield Buffer.from(base64, 'base64');
  }},
}));

/** Runs of whole lines. Each lasts only until the next is asked for. */
async function* piecesOf(found: Found) {
  const blocks = new BlockReader({lastBoundary: (_, bytes) => lastBoundary(undefined, bytes), onPiece() {}, onEnd() {}});
  for await (const {buffer, pieces} of blocks.read([[0, found]])) {
    for (const {start, end, offset} of pieces) yield {offset, bytes: Buffer.from(buffer, start, end - start)};
    blocks.recycle(buffer);
  }
}

/** The secrets that the files hold, each with the first place in each file of each form that it takes. */
export async function placeSecrets(secrets: readonly KnownSecret[], holders: readonly Holder[]) {
  const find = createFinder(secrets);
  const placed = new Map<KnownSecret, SecretPlace[]>();
  for (const {file, found} of secrets.length > 0 ? holders : []) {
    const seen = new Set<string>();
    for await (const {offset, bytes} of piecesOf(found)) {
      for (let from = 0, to = 0; from < bytes.length; from = to + 1) {
        to = (bytes.indexOf(10, from) + 1 || bytes.length + 1) - 1;
        for (const {secret, form, ...span} of find(recordText(bytes.subarray(from, to), found.label.format))) {
          if (seen.has(form)) continue;
          seen.add(form);
          addTo(placed, secret, {file, offset: offset + from, length: to - from, ...span});
          // The first form is the one that is listed, so that should be the value itself.
          if (form === secret.forms[0]) placed.get(secret)!.unshift(placed.get(secret)!.pop()!);
        }
      }
    }
  }

  return placed;
}

export async function secretsAt(placed: readonly PlacedSecret[], holders: readonly Holder[]): Promise<KnownSecret[]> {
  const byFile = groupBy(placed.flatMap(({places}) => places), ({file}) => file);
  const forms = new Map<SecretPlace, string>();
  for (const {file, found} of holders.filter(each => byFile.has(each.file))) {
    for await (const {offset, bytes} of piecesOf(found)) {
      for (const place of byFile.get(file)!.filter(each => each.offset >= offset && each.offset < offset + bytes.length)) {
        const line = bytes.subarray(place.offset - offset).subarray(0, place.length);
        const form = recordText(line, found.label.format, place.unescaped).slice(place.start, place.end);
        forms.set(place, structuredClone(uncoloured(form).plain));
      }
    }
  }

  return placed.map(({kind, places}) => ({kind, forms: [...new Set(places.flatMap(place => forms.get(place) || []))]}));
}
