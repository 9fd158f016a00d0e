export type Mask = (text: string) => string;

// Far longer than a secret, or than one line of a key.
const margin = 16_000;

/** About this part of a text, masked without reading all of it. A cut may halve a secret, so the cut is made farther out and dropped. */
export function maskedPart(text: string, from: number, to: number, mask: Mask) {
  const [isCutBefore, isCutAfter] = [from > margin, to + margin < text.length];
  const masked = mask(text.slice(isCutBefore ? from - margin : 0, isCutAfter ? to + margin : undefined));
  return masked.slice(isCutBefore ? margin : 0, isCutAfter ? -margin : undefined);
}
