// The ways in which a known value is written when it recurs.
import {base64Of} from '#text-bytes';
import {oncePerKey} from '../util/once.ts';
import {normalisePath} from '../util/path-systems.ts';
import {isNameLike, standsOut} from './plausible.ts';
import {rewritten, unescaped} from './sighting.ts';

/** Anything shorter turns up by chance in other text, so it is hidden only where a pattern finds it. */
export const shortestRecurring = 6;

function percentDecoded(value: string) {
  try {
    return decodeURIComponent(value);
  } catch {
    return value;
  }
}

const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** A value may have been read too far: into a comment, the next command, a full stop or the `$` of `cat -A`. */
const doubtfulEnds = [/[;&|<> ].*/, /#.*/, /\^M\$$|[$.,:!?)]$/];

const shorterReadings = (value: string) => doubtfulEnds.map(end => value.replace(end, ''))
  .filter(head => head !== value && head.length >= 8 && !isNameLike(head) && standsOut(head, {strength: 'strong'}));

/** As it is, quoted for a shell, in JSON, XML, a URL, a path or base64, and for a key each line by itself. */
export function spellings(value: string) {
  if (value.includes('\n')) return value.split('\n').filter(line => line.length >= 16);
  const typed = /^[\w.-]*$/.test(value) ? [value] : [
    value, unescaped(value), value.replace(/["$\\`]/g, '\\$&'), value.replace(/[^\w@%+=:,./-]/g, '\\$&'), value.replace(/["$\\`'&;|<>() !]/g, '\\$&'),
    ...[String.raw`'\''`, `'"'"'`, `''`].map(quote => value.replaceAll('\'', quote)),
    value.replaceAll('$', '$$$$'), value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;'),
  ];
  const forms = typed.flatMap(form => [form, inJson(form), inJson(inJson(form)), inJson(inJson(inJson(form)))]);
  forms.push(encodeURIComponent(value.toWellFormed()), percentDecoded(value), normalisePath(value), value.replaceAll(' ', '+'));
  if (value.length >= shortestRecurring) forms.push(...shorterReadings(value), base64Of(value).replace(/=+$/, ''));
  return [...new Set(forms)].filter(form => form.length >= shortestRecurring);
}

/** Each kind of escape, after the signs of which a text must hold one. An expression for all kinds is slow on JSON, which is full of backslashes. */
const escapeKinds: Array<[signs: string[], pattern: RegExp]> = [
  [['%'], /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/],
  [['\\u', '\\x', '\\/'], /\\{1,4}(?:u[\da-f]{4}|x[\da-f]{2}|\/)/],
  [['&#'], /&#(?:x[\da-f]{1,4}|\d{1,5});/],
];
const anyOf = oncePerKey((sources: string) => (sources ? new RegExp(sources, 'gi') : undefined));
const escapesIn = (text: string) =>
  anyOf(escapeKinds.filter(([signs]) => signs.some(sign => text.includes(sign))).map(([, {source}]) => source).join('|'));

function character(escape: string) {
  if (escape.startsWith('%')) return percentDecoded(escape);
  if (escape.endsWith('/')) return '/';
  return String.fromCharCode(Number.parseInt(/[\da-f]+/i.exec(escape)![0], /[ux]/i.test(escape) ? 16 : 10));
}

/** Encoders differ in which characters they escape, so a text is decoded where a value cannot be encoded in every way. */
export const decoded = (text: string) => rewritten(text, escapesIn(text), character);
