const {LC_ALL, LC_CTYPE, LANG} = process.env;

/** The first of these variables that is set decides, as it does for every POSIX program. */
export const hasUnicode = /utf-?8/i.test(LC_ALL || LC_CTYPE || LANG || '');

const standIns: Record<string, string> = {
  '…': '...', '·': '-', '─': '-', '▶': '>', '›': '>', '→': '->', '←': '<-', '“': '"', '”': '"', '‘': '\'', '’': '\'', '–': '-', '—': '--',
  '▁': '_', '▂': '.', '▃': ':', '▄': '-', '▅': '=', '▆': '+', '▇': '*', '█': '#', '░': '.',
};

/** Text in the terminal's alphabet. Without UTF-8 a letter is spelt out, so that two different names never look the same. */
export const spelt = (text: string) => (hasUnicode
  ? text
  : text.replace(/[^ -~]/gu, character => standIns[character] ?? `\\u{${character.codePointAt(0)!.toString(16)}}`));
