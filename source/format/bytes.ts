export {bytesToHex, concatBytes, hexToBytes, utf8ToBytes} from '@noble/hashes/utils.js';

export const isHash = (value: unknown): value is string => typeof value === 'string' && value.length === 64 && /^[\da-f]*$/.test(value);

export const equalBytes = (a: Uint8Array, b: Uint8Array) => a.length === b.length && a.every((byte, index) => byte === b[index]);

const nibble = (code: number) => (code & 15) + (code >> 6) * 9;

/** Decodes a hash in place. A new array for each would cost more than the hashing that follows. */
export function writeHash(target: Uint8Array, offset: number, hash: string) {
  for (let index = 0; index < 32; index++) {
    target[offset + index] = nibble(hash.charCodeAt(2 * index)) << 4 | nibble(hash.charCodeAt(2 * index + 1));
  }
}

export const toBase64 = (bytes: Uint8Array) => btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''));

/** Undefined unless the text is the one spelling of its bytes: `atob` alone ignores spaces, padding and spare bits. */
export function fromBase64(text: string) {
  try {
    const binary = atob(text);
    // Not `Uint8Array.from`, which first makes a list of eight times the size.
    return btoa(binary) === text ? new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index)) : undefined;
  } catch {
    return undefined;
  }
}

/** The content of each PEM block with this label. */
export const pemBlocks = (text: string, label: string) =>
  [...text.matchAll(new RegExp(String.raw`-----BEGIN ${label}-----([\w+/=\s]*)-----END ${label}-----`, 'g'))]
    .flatMap(([, body]) => fromBase64(body!.replace(/\s/g, '')) ?? []);
