import {lastGroup, type Located, matchAt} from './sighting.ts';

const keyHeader = /-BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-{4,5}/y;
// Between two lines of a key: real or escaped line ends, quotes, a listing's line number, a diff's sign, or a header line.
const keyLine = /(?:[\s"',>#]|\\{1,2}[nr]|\d{1,7}(?:\t|\\t|→)|[+-](?=\s)|(?<=\n)-(?!-)|[A-Z][A-Za-z-]{2,12}: [^\n\\]{1,100}(?=[\n\\])){0,64}([A-Za-z\d+/=]{2,8192})/dy;
const mostKeyLines = 400;

/** A key's value is its lines of base64, whatever stood between them. `parts` says where each one is. */
export function privateKey(text: string, index: number): Located | undefined {
  if (!matchAt(keyHeader, text, index)) return undefined;
  const parts: Array<{start: number; value: string}> = [];
  for (let line = matchAt(keyLine, text, keyHeader.lastIndex); line && parts.length < mostKeyLines; line = matchAt(keyLine, text, keyLine.lastIndex)) {
    const isLast = /^(?:[\s"',+]|\\+[nr]|\d+(?:\t|\\t|→)|=\S{4}){0,64}-{4,6}END /.test(text.slice(keyLine.lastIndex, keyLine.lastIndex + 100));
    if (line[1]!.length < 16 && !(isLast && parts.length > 0 && !/^\d+$/.test(line[1]!))) break;
    parts.push(lastGroup(line));
  }

  return parts[0] && {kind: 'private key', value: parts.map(({value}) => value).join('\n'), start: parts[0].start, parts};
}
