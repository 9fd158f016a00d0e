// What `#text-bytes` means under Node. In Latin-1 a wider character loses its high byte.
const usualRoom = Buffer.allocUnsafeSlow(1 << 18);
const usualView = new DataView(usualRoom.buffer);

/** Good until the next call, and at least two bytes longer than the text. */
export function latin1Of(text: string): Uint8Array {
  const room = text.length + 2 <= usualRoom.length ? usualRoom : Buffer.allocUnsafeSlow(text.length + 2);
  room.write(text, 'latin1');
  return room;
}

/** The same bytes, to be read several at a time. */
export function latin1View(text: string) {
  const room = latin1Of(text);
  return room === usualRoom ? usualView : new DataView(room.buffer);
}

export const base64Of = (text: string) => Buffer.from(text).toString('base64');
