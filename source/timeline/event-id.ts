// A ULID whose 80 low bits are not random: 30 of the source's key, 30 of the line, and 20 that number the events of one line.

const alphabet = Buffer.from('0123456789ABCDEFGHJKMNPQRSTVWXYZ');
const id = Buffer.alloc(26);

function spell(value: number, start: number, end: number) {
  for (let at = end - 1, rest = value; at >= start; at--, rest >>>= 5) id[at] = alphabet[rest & 31]!;
}

export function eventId(time: number, key: number, line: number, serial: number) {
  spell(Math.floor(time / 2 ** 30), 0, 4);
  spell(time % 2 ** 30, 4, 10);
  spell(key, 10, 16);
  spell(line, 16, 22);
  spell(serial, 22, 26);
  return id.toString('latin1');
}

/** Each reading of a record starts a run of serials, which leaves room for the gaps that are inferred about it. */
export const serialsPerPart = 1024;
