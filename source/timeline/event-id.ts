// A ULID whose 80 low bits are not random: 30 of the source's key, 30 of the line, and 20 that number the events of one line.

const alphabet = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
const pairs = Array.from({length: 1024}, (_, value) => alphabet[value >> 5]! + alphabet[value & 31]!);

const twenty = (value: number) => pairs[(value >>> 10) & 1023]! + pairs[value & 1023]!;
const thirty = (value: number) => pairs[(value >>> 20) & 1023]! + twenty(value);

export const eventId = (time: number, key: number, line: number, serial: number) =>
  twenty(Math.floor(time / 2 ** 30)) + thirty(time % 2 ** 30) + thirty(key) + thirty(line) + twenty(serial);

/** Each reading of a record starts a run of serials, which leaves room for the gaps that are inferred about it. */
export const serialsPerPart = 1024;
