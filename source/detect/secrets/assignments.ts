// `NAME=value`, `name: value` and headers.
import {kindOfName, notASecret, strongName, weakName} from './names.ts';
import {isCredential, isLiteral} from './plausible.ts';
import {lastGroup, type Located, matchAt} from './sighting.ts';

/** The name, perhaps in quotes or brackets, and without the letter of an escape such as `\n` before it. */
const nameBefore = /(?<=(?:\\[nrt]|^|[^\w.\\-]|\\(?![nrt]))([\w.-]{1,80})(?:\\?["'])?]? {0,24})/y;
const longestValue = 4096;
/** A longer bare value is not searched for further assignments, each of which would be nearly as long again. */
const longestNesting = 256;
/** The groups are the spaces after the sign, then the value: in escaped, double or single quotes, or bare. */
const valueAfter = new RegExp(`(?::=|=>|[:=])( {0,24})(?:${[
  String.raw`\\"([^"\\\n]{1,${longestValue}})\\"`,
  String.raw`"((?:[^"\\\n]|\\.){1,${longestValue}})"`,
  String.raw`'([^'\n]{1,${longestValue}})'`,
  String.raw`([^\s"'\x60\\=:][^\s"'\x60\\]{0,${longestValue - 1}})`,
].join('|')})`, 'dy');
const header = /[:=] {0,4}\\?["']?(bearer|basic|token|bot|apikey) {1,4}([\w.~+/=:|-]{6,4096})/diy;

function headerValue(match: RegExpExecArray): Located | undefined {
  const kind = match[1]!.toLowerCase() === 'basic' ? 'basic credentials' : 'bearer token';
  const place = lastGroup(match);
  const isWord = /^[A-Z_]+$|^[a-z]{1,14}$/.test(place.value);
  return isLiteral(place.value) && !isWord ? {kind, ...place} : undefined;
}

/** `index` is at the sign. `scanner` is the caller's pattern, which is moved past an endless value. */
export function assignment(text: string, index: number, scanner: RegExp): Located | undefined {
  const name = matchAt(nameBefore, text, index)?.[1]?.replace(/^-+/, '');
  if (!name) return undefined;
  const scheme = /authorization$/i.test(name) ? matchAt(header, text, index) : undefined;
  if (scheme) return headerValue(scheme);

  const capitals = !/[a-z]/.test(name);
  const strong = strongName.test(name);
  if (!strong && !weakName.test(name) && !(capitals && name.endsWith('_KEY'))) return undefined;
  // In a connection string `Pwd` is a password, and not the working folder.
  if (notASecret.test(name) && name !== 'Pwd') return undefined;
  const match = matchAt(valueAfter, text, index);
  if (!match) return undefined;
  // No credential is this long, and reading on from inside it would cost its length each time.
  if (match[5]?.length === longestValue) scanner.lastIndex = valueAfter.lastIndex;
  const {value: written, start} = lastGroup(match);
  const quoted = match[5] === undefined;
  const tight = text[index] === '=' && match[1] === '' && text[index - 1] !== ' ';
  const before = text[index - name.length - 1] ?? '';
  // In a query string or a connection string the next field follows at once.
  const fieldEnd = '?&;'.includes(before || ' ') ? /[&;)\]>].*|[,}]+$/ : /(?:&&|;|[,)\]}]+;?)$|[&;](?=\w+=).*/;
  const value = quoted ? written : written.replace(fieldEnd, '');
  const after = text.slice(valueAfter.lastIndex, valueAfter.lastIndex + 2);
  const endsLine = text[index] === ':' && match[1] !== '' && value === written && /^(?:$|[\r\n]|\\[rn])/.test(after);
  // Compose files and workflows set variables as `NAME: value`.
  const environment = tight ? capitals || before === '-' || before === ';' : capitals && endsLine && (quoted || /^[a-z]+$/.test(value));
  if (!isCredential(value, {strong, environment, quoted, endsLine})) return undefined;
  if (!quoted && value.length > longestNesting) scanner.lastIndex = Math.max(scanner.lastIndex, start + value.length);
  return {kind: kindOfName(name), value, name, start};
}
