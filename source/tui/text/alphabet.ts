const {LC_ALL, LC_CTYPE, LANG} = process.env;

/** The first of these variables that is set decides, as it does for every POSIX program. */
const hasUnicode = /utf-?8/i.test(LC_ALL || LC_CTYPE || LANG || '');

const standIns: Record<string, string> = {
  '…': '...', '·': '-', '─': '-', '│': '|', '▶': '>', '›': '>', '→': '->', '←': '<-', '“': '"', '”': '"', '‘': '\'', '’': '\'',
  '–': '-', '—': '--', '▁': '_', '▂': '.', '▃': ':', '▄': '-', '▅': '=', '▆': '+', '▇': '*', '█': '#', '░': '.',
};

const codeOf = (character: string) => `\\u{${character.codePointAt(0)!.toString(16)}}`;

// A terminal gives these no cell, so they would hide, and Ink drops them or the letter beside them:
// marks with no letter or piled high on one, joiners with nothing to join, and whatever else is invisible.
const unseen = new RegExp([
  String.raw`^[\p{Mark}\p{Format}\p{Emoji_Modifier}\u0E33\u0EB3\uFF9E\uFF9F]+`,
  String.raw`(?<=\p{Mark}{4})\p{Mark}+`,
  String.raw`(?<=[ -~])[\u200C\u200D][\p{Mark}\u200C\u200D]*`,
  String.raw`(?![\u200C\u200D\uFE0E\uFE0F])[\p{Default_Ignorable_Code_Point}\p{Format}]`,
].join('|'), 'gu');

/** Text in the terminal's alphabet. Without UTF-8 a letter is spelt out, so that two different names never look the same. */
export function spelt(text: string) {
  if (/^[ -~]*$/.test(text)) return text;
  return hasUnicode
    ? text.replace(unseen, found => Array.from(found, codeOf).join(''))
    : text.replace(/[^ -~]/gu, character => standIns[character] ?? codeOf(character));
}
