// A conversation's extract as a source. It is made while it is scanned, and kept only as far as memory allows: the rest is made again.
import {inflateRawSync} from 'node:zlib';
import {causeOf} from '../../util/error.ts';
import {lastUsed, type LastUsed} from '../../util/last-used.ts';
import {partitionPoint, sumOf} from '../../util/lists.ts';
import {deflated} from '../bytes/compression.ts';
import type {Found} from '../collection.ts';
import type {Conversation, OpenStore} from './container.ts';
import {headerLine, itemLine} from './extract-format.ts';

/** Whole sections. Their keys are one JSON text, which takes a third of the memory of a list. */
type Window = {offset: number; length: number; sections: string; plain?: Buffer; deflated?: Buffer[]};

const windowLength = 65_536;
/** A section can be a whole document, so a window is held, and read again, in pieces of this length. */
const pieceLength = 2 ** 18;
const largeLength = 2 ** 20;
const mostLargeBytes = 64 * 2 ** 20;
/** Up to here nothing is deflated: to inflate a window for each record that is read again takes longer than to parse that. */
const mostPlainBytes = 32 * 2 ** 20;
const mostHeldBytes = mostPlainBytes + (8 * 2 ** 20);
const mostRecentBytes = 8 * 2 ** 20;

const unsteady = 'The agent kept writing while this part was read, so it may be wrong or incomplete. Stop the agent, and run this again.';

const deflatedPieces = (bytes: Buffer) =>
  Array.from({length: Math.ceil(bytes.length / pieceLength)}, (_, index) => deflated(bytes.subarray(index * pieceLength, (index + 1) * pieceLength)));

const lengthOf = (pieces: Buffer[]) => sumOf(pieces, ({length}) => length);

const asOne = (pieces: Buffer[]) => (pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces));

function keptOrMade<Key>(kept: LastUsed<Key, Buffer[]>, key: Key, make: () => Buffer[]) {
  let pieces = kept.get(key);
  if (!pieces) kept.set(key, pieces = make(), lengthOf(pieces));
  return pieces;
}

/** The memory that all the extracts of a case share. */
export class ExtractMemory {
  private heldBytes = 0;
  /** Deflated windows that would be slow to make again. */
  private readonly large = lastUsed<Window, Buffer[]>(mostLargeBytes);
  /** By the window, or by the deflated piece. */
  private readonly recent = lastUsed<Window | Buffer, Buffer[]>(mostRecentBytes);

  hold(window: Window, bytes: Buffer, {always = false} = {}) {
    if (this.heldBytes + bytes.length <= mostPlainBytes) {
      window.plain = bytes;
      this.heldBytes += bytes.length;
    } else if (this.heldBytes <= mostHeldBytes || always) {
      window.deflated = deflatedPieces(bytes);
      this.heldBytes += lengthOf(window.deflated);
    } else if (window.length > largeLength) {
      keptOrMade(this.large, window, () => deflatedPieces(bytes));
    }
  }

  /** `start` and `end` count from the start of the window. */
  bytesOf(window: Window, makeAgain: () => Buffer, start = 0, end = window.length) {
    if (window.plain) return window.plain.subarray(start, end);
    if (!window.deflated && window.length <= largeLength) return keptOrMade(this.recent, window, () => [makeAgain()])[0]!.subarray(start, end);
    const held = window.deflated ?? keptOrMade(this.large, window, () => deflatedPieces(makeAgain()));
    const first = Math.floor(start / pieceLength);
    const pieces = held.slice(first, Math.ceil(end / pieceLength)).flatMap(piece => keptOrMade(this.recent, piece, () => [inflateRawSync(piece)]));
    return asOne(pieces).subarray(start - first * pieceLength, end - first * pieceLength);
  }
}

/** Adds what `items` gives to `lines`, and then a gap if it failed. */
function addLines<T>(lines: string[], items: () => Iterable<T>, lineOf: (item: T) => string) {
  try {
    for (const item of items()) lines.push(lineOf(item));
    return undefined;
  } catch (error) {
    return itemLine({gap: `A part of this conversation could not be read, because ${causeOf(error)}.`});
  }
}

/** `size` is a guess, until the extract has been read once. */
export function extractOf(store: OpenStore, conversation: Conversation, memory: ExtractMemory, {label, size}: Pick<Found, 'label' | 'size'>) {
  const windows: Window[] = [];
  let opening = headerLine(store.container.format, conversation.id);
  let made = 0;
  /** The sections that are in no window yet, the next one last. */
  let waiting: string[] | undefined;

  function listSections() {
    const {value: {keys, failure = ''}, isSteady} = store.steadily(() => {
      const listed: string[] = [];
      return {keys: listed, failure: addLines(listed, () => conversation.sections?.() ?? [''], key => key)};
    });
    opening += failure + (isSteady ? '' : itemLine({gap: unsteady}));
    return keys.reverse();
  }

  /** Takes sections from the end of the list, until the text is as long as `enough`. */
  function make(offset: number, sections: readonly string[], enough: number) {
    const {value, isSteady} = store.steadily(() => {
      let [text, left] = [offset === 0 ? opening : '', sections.length];
      while (left > 0 && text.length < enough) {
        const [section, lines] = [sections[--left]!, [] as string[]];
        const failure = addLines(lines, () => conversation.items(section), itemLine);
        text += lines.join('') + (failure ?? '');
      }

      return {text, left};
    });
    return {bytes: Buffer.from(isSteady ? value.text : value.text + itemLine({gap: unsteady})), left: value.left, isSteady};
  }

  const bytesOf = (window: Window, start?: number, end?: number) =>
    memory.bytesOf(window, () => make(window.offset, JSON.parse(window.sections) as string[], Infinity).bytes, start, end);

  const found = {
    label,
    size,
    async* stream() {
      waiting ??= listSections();
      for (let index = 0; index === 0 || index < windows.length || waiting.length > 0; index++) {
        if (index < windows.length) {
          yield bytesOf(windows[index]!);
          continue;
        }

        const {bytes, left, isSteady} = make(made, waiting, windowLength);
        windows.push({offset: made, length: bytes.length, sections: JSON.stringify(waiting.splice(left))});
        memory.hold(windows.at(-1)!, bytes, {always: !isSteady});
        made += bytes.length;
        yield bytes;
      }

      found.size = made;
    },
    range(offset: number, length: number) {
      const first = partitionPoint(windows, window => window.offset <= offset) - 1;
      const wanted = windows.slice(first, partitionPoint(windows, window => window.offset < offset + length));
      return asOne(wanted.map(window => bytesOf(window, Math.max(0, offset - window.offset), Math.min(window.length, offset + length - window.offset))));
    },
  };
  return found satisfies Found;
}
