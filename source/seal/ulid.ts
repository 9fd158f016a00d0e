const crockford = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

/** A ULID of a time and the first sixteen of some bytes, five bits of each. */
export function ulid(time: number, bytes: Uint8Array) {
  const digits = Array.from(time.toString(32).padStart(10, '0'), digit => Number.parseInt(digit, 32));
  return [...digits, ...bytes.subarray(0, 16)].map(digit => crockford[digit % 32]).join('');
}
