// Values that are known by the name beside them: after a sign, or as the next word, field, tag or cell, or later in a sentence.
import {type Naming, namingOf} from './names.ts';
import {isCredential, isLiteral, isMixed, standsOut} from './plausible.ts';
import {
  argumentAt, behind, endOf, fitsAt, lastGroup, lineBefore, type Located, matchAt, oneOf, valueAt, without, type Written, writtenAt,
} from './sighting.ts';
import {column, insertedColumn, secretData} from './tables.ts';
import {cookies} from './urls.ts';

/** A name in a text. `end` is where what joins it to its value begins. */
export type Named = {text: string; name: string; naming: Naming; start: number; end: number};

const quote = String.raw`(?:\\?["'\x60])`;
const space = String.raw`(?:\s|\\[nrt])`;
const sticky = (source: string, flags = '') => new RegExp(source, `y${flags}`);

/** A longer bare value is not searched for further assignments, each of which would be nearly as long again. */
const longestNesting = 256;
const sign = sticky(String.raw`${quote}?]?\*{0,2}(?:: ?&?(?:str|[Ss]tring)(?= ?=))?[ \t]{0,40}(:=|=>|\?=|[:=](?![:=]))(?:\*\*(?= ))?([ \t]{0,40})`);
const blockScalar = /[|>][+-]?\r?\n[ \t]{1,40}/y;
const scheme = sticky(String.raw`${quote}?(bearer|basic|token|bot|api-?key|key|splunk|ssws) {1,4}([\w.~+/=:|-]{6,4096})`, 'di');
const fingerprint = /^(?:0x)?(?:[\dA-F]{8}|[\dA-F]{16}|[\dA-F]{40})!?$/;

const declares = behind(/\b(?:export|env|local|readonly|sudo|(?:declare|typeset)(?: -\w+)?) +|(?:&&|\|\||\$\() ?|; /);
const connectionField = behind(/\b(?:host|user|username|dbname)=[\w.-]+[ ,&]/);
/** An operator of the shell and then a program, a file or a variable; or the end of a permission rule. */
const nextCommand = /(?:[;|&<>]{1,2}(?:[a-z./~][a-z\d_./-]*(?:$|[;|&)])|[A-Z_]+=)|:\*\)).*/;
const moreWords = /(?: [^\s=:]{4,40}){1,3}(?=\r?\n|$)/y;

/** A bare value with the rest of its line, if that is as little like words. */
function withSpaces(text: string, place: Written) {
  const rest = place.quoted ? undefined : matchAt(moreWords, text, place.end)?.[0];
  const belongs = rest?.trim().split(' ').every(word => isMixed(word) && standsOut(word, {strength: 'strong'}));
  return belongs ? writtenAt(place.value + rest!, place.start) : place;
}

function afterSign({text, name, naming, start, end}: Named): Written | undefined {
  const [joint, operator, spaces] = matchAt(sign, text, end) ?? [];
  if (!joint) return undefined;
  const from = end + joint.length;
  if (text[start - 1] === '{' && text[start - 2] === '$') {
    // A shell's default is mostly a stock word, but can be the real thing.
    const fallback = /^:?[-=]([^\s}]{1,256})}/.exec(text.slice(end, end + 260))?.[1];
    return fallback && standsOut(fallback, {strength: 'weak'}) ? writtenAt(fallback, text.indexOf(fallback, end)) : undefined;
  }

  const tight = operator === '=' && joint.length === 1;
  const isDeclared = tight && fitsAt(declares, text, start);
  const written = isDeclared ? argumentAt(text, from) : valueAt(text, endOf(blockScalar, text, from) ?? from);
  if (!written) return undefined;
  const before = text[start - 1] ?? '\n';
  const isLast = /^(?:$|[\r\n]|\\[rn])/.test(text.slice(written.end + (written.quoted ? 1 : 0), written.end + 3));
  const capitals = !/[a-z]/.test(name);
  // In a query string or a connection string the next field follows at once. In a file of variables nothing does.
  const fieldEnd = '?&;'.includes(before) ? /[&;)\]>].*|[,}]+$/ : /(?:&&|;|[,)\]}]+;?)$|[&;,](?=[A-Za-z][\w .]*=).*|(?:<\/|\*\*$).*/;
  const word = tight && (!isLast || name.startsWith('-')) ? without(written, nextCommand) : written;
  const isWholeLine = tight && capitals && before === '\n' && isLast;
  const place = isDeclared && text.slice(written.start, written.end) !== written.value ? written
    : without(word, isWholeLine ? /(?:;|<\/\w+>)$/ : fieldEnd);
  const endsLine = operator === ':' && spaces !== '' && isLast && place.end === written.end;
  const isOption = name.startsWith('-') || before === ';' || fitsAt(connectionField, text, start);
  // Compose files and workflows set variables as `NAME: value`.
  const environment = tight ? capitals || isOption : capitals && endsLine && (place.quoted ?? /^[a-z]+$/.test(place.value));
  return isCredential(place.value, naming, {environment, quoted: place.quoted, endsLine}) ? withSpaces(text, place) : undefined;
}

const valueField = oneOf('value Value VALUE val default defaultValue SecretString ParameterValue stringValue');
const otherField = String.raw`${quote}?\w{1,20}${quote}? ?[:=] ?${quote}?[\w-]{1,20}${quote}?(?:,${space}{0,40}|${space}{1,40})`;
const valueFlag = oneOf('--value --body -b --secret-string --string-value --data --text -v');

/** What may stand between a name and a value that is surely its own, what must precede the name, and where a bare value ends. */
const joints = ([
  // `<password>`, `<entry key="password">`, `<key>password</key><string>`
  [String.raw`(?:<\/\w{1,20}|"?(?: [\w:]{1,20}="[^"\n]{0,40}"){0,3})>${space}{0,40}(?:<(?:string|td|dd|[\w-]{0,12}[Vv]alue)>)?(?:<!\[CDATA\[)?`,
    /<(?:\w+:)?|<[\w-]+>|<\w+ (?:name|key|id)="/i, /(?:<\/|]]>).*/],
  // `name: DB_PASSWORD`, and then `value:`
  [String.raw`${quote}?,?${space}{0,40}(?:${otherField}){0,2}${quote}?${valueField}${quote}? {0,8}[:=] {0,8}`,
    /(?:name|key|id)\\?["']? *[:=] *\\?["']?[\w/.-]{0,100}/i, /[,}]+$/],
  [String.raw`" ?\{${space}{1,40}(?:${otherField}){0,2}default {1,20}= `, /variable "/],
  // `gh secret set DB_PASSWORD --body`
  [String.raw`${quote}?(?: --[\w-]{1,20}(?: [^\s-]\S{0,80})?){0,4}? ${valueFlag}[ =]`, /(?: -[\w-]+[ =]|(?:set|create|add) )["']?[\w/.-]{0,100}/],
  [' <<< ?', /\bread(?: -\w+){0,16} /],
  // A router's `enable secret 0`
  [' [07] ', /\b(?:enable|username \S+) /],
  // `ENV DB_PASSWORD`, `config set requirepass`, a `.netrc` entry
  [String.raw`${quote}?[ \t]{1,40}(?![-=])`,
    /(?:\b(?:ENV|ARG|[Ss]et[Ee]nv|setx|fastcgi_param|#define)|(?:config|configure|CONFIG|secrets?|env) (?:set|SET)|\bset -[A-Za-z]+|\blogin \S+)\s+["']?/],
] satisfies Array<[string, RegExp, RegExp?]>).map(([joint, before, ending]) => ({joint: sticky(joint), before: behind(before), ending}));
const anyJoint = sticky(joints.map(({before}) => before.source).join('|'), 'i');
const setting = /^(?:requirepass|masterauth|rootpw|bindpw)$/;
const blanks = /[ \t]{1,40}(?![-=])/y;

function afterJoint({text, name, naming, start, end}: Named): Written | undefined {
  const isFlag = /^--?[a-z]/.test(name) && /\s/.test(text[start - 1] ?? ' ');
  const from = isFlag || setting.test(name) ? endOf(blanks, text, end) : undefined;
  if (from !== undefined) {
    const place = argumentAt(text, from);
    // Help text explains a flag after several spaces, and prose with a short word.
    const environment = naming.strength === 'strong' && name !== '--secret' && from === end + 1
      && !/^(?:[A-Z_]+|[a-z]{1,5}|flag|option|argument)\W?$/.test(place?.value ?? '');
    return place && isCredential(place.value, naming, {environment, quoted: place.quoted}) ? place : undefined;
  }

  for (const {joint, before, ending} of fitsAt(anyJoint, text, start) ? joints : []) {
    const next = endOf(joint, text, end);
    if (next === undefined || !fitsAt(before, text, start)) continue;
    const written = ending ? valueAt(text, next) : argumentAt(text, next);
    const place = written && ending ? without(written, ending) : written;
    // `post<Secret>(…)` and `<your-token>` are no tags.
    if (text.slice(end, next).includes('>') && !/^\s{0,40}(?:<\\?\/|]]>)/.test(text.slice(place?.end, (place?.end ?? 0) + 50))) continue;
    if (place && !place.value.startsWith('<') && isCredential(place.value, naming, {environment: true, quoted: true})) return place;
  }

  return undefined;
}

const valueFirst = new RegExp(String.raw`(?:- |\{\s{0,40})${quote}?${valueField}${quote}?: ?(?=\S+,?\s{1,40}${quote}?(?:name|key)${quote}?: ?${quote}?$)`, 'i');
const afterColon = behind(/: ?["']?/);

/** `value:`, and then `name: DB_PASSWORD`. */
function beforeName({text, naming, start}: Named): Written | undefined {
  const from = Math.max(0, start - 300);
  const opening = fitsAt(afterColon, text, start) ? valueFirst.exec(text.slice(from, start)) : undefined;
  const place = opening ? valueAt(text, from + opening.index + opening[0].length) : undefined;
  return place && isCredential(place.value, naming, {environment: true, quoted: true}) ? place : undefined;
}

/** The next argument, cell or word. */
const nextCell = sticky(String.raw`${quote}?\*{0,2}(?:[ \t]{0,80}(?:[,|│┃║→]|->|[-–—] |\.{3,80})[ \t]{0,80}|[ \t]{1,80}|\\t)\*{0,2}`);
const laterCell = /[^|│┃║\n]{1,80}[|│┃║] {0,80}/y;
const nextLine = /\r?\n {0,8}(?=\S+(?:\r?\n|$))/y;
const saidWord = String.raw`[\w'@.,()/\x60-]{1,40}`;
/** "for the prod database is", "was changed to" */
const clause = sticky(
  String.raw`${quote}?(?: ?(?:${saidWord} ){0,10}?${saidWord})??(?:(?: (?:is|was|to|be|as|now|still|it's|[–—→=-]>?)|'s){1,3}:?|:)`
  + String.raw`(?:${space}{1,8}|\s{1,8}\x60{3}\n)(?!\x60{3})\*{0,2}`);
const managesSecret = behind(/(?:get|delete|describe|create|edit|patch|label|annotate|rm|remove) /);
const takesNames = /(?:^|[;&|(] ?|sudo )(?:git (?!config)[a-z-]+|rm|rmdir|mv|cp|mkdir|touch|ls|dropdb|(?:docker|kubectl) (?:\w+ )?(?:rm|delete))(?: [\w./-]+)* $/;
/** `process.env.PASSWORD || "…"`, `SET PASSWORD FOR app = '…'` */
const laterString = sticky(String.raw`(?:${quote}?[\])]? (?:\|\||\?\?|\?:|or) | (?:FOR|for) \S{1,100} ?= ?)(?=${quote})`);
const setter = /(?:(?:^|\.)(?:set|with|Set|With)\w+|\.password)$/;
const mostClauses = 3;
const sentenceEnd = /(?:[.,;:)?|]|\*\*)+$/;
const saidBefore = behind(/(?:^|\s)["'`]?([^\s"'`]{6,256})["'`]? (?:as|is|for) (?:the|my|our|its|your|a) (?:[\w-]{1,20} ){0,3}/d);

/** Where a value may start after a name in a table or a sentence. */
function* placesAfter({text, name, end}: Named) {
  const isVariable = /^[A-Z\d]+_[A-Z\d_]+$/.test(name);
  const string = text[end] === '(' && /["']/.test(text[end + 1] ?? '') && setter.test(name) ? end + 1 : endOf(laterString, text, end);
  if (string !== undefined) yield string;
  const isLabel = isVariable || (/^password$/i.test(name) && /^\r?\n\S*(?:\d[A-Za-z]|[a-z][A-Z])/.test(text.slice(end, end + 80)));
  const cell = endOf(nextCell, text, end) ?? (isLabel ? endOf(nextLine, text, end) : undefined);
  if (cell !== undefined) yield cell;
  const later = isVariable && cell !== undefined && /[|│┃║]/.test(text.slice(end, cell)) ? endOf(laterCell, text, cell) : undefined;
  if (later !== undefined) yield later;
  for (let count = 0, from = endOf(clause, text, end); from !== undefined && count < mostClauses; count++, from = endOf(clause, text, from - 1)) {
    // A new sentence, or "the token's id is", speaks of something else.
    if (/\w\. |(?:\bid|_id|ID|commit|hash|fingerprint)(?: is|:) $/.test(text.slice(end, from)) || /\n[^]*\w/.test(text.slice(end, from))) return;
    yield from;
  }
}

/** These joints join much else, so the value must be unlike a word. */
function nearby(subject: Named): Written | undefined {
  const {text, name, naming, start, end} = subject;
  // `kubectl delete secret` is followed by a name, and that is evidence.
  if (name === 'secret' && fitsAt(managesSecret, text, start)) return undefined;
  if (naming.doubtful && /[a-z][A-Z]/.test(name)) return undefined;
  const strength = naming.doubtful && naming.strength === 'strong' && /[a-z]/.test(name) ? 'weak' : naming.strength;
  for (const from of placesAfter(subject)) {
    const written = valueAt(text, from);
    if (!written) continue;
    const place = without(written, sentenceEnd);
    // One more identifier in a list or a declaration.
    const isCode = !place.quoted && /^[A-Za-z]+$/.test(place.value) && /^[,:] /.test(text.slice(end, from));
    if (!isCode && standsOut(place.value, {strength})) return takesNames.test(lineBefore(text, start)) ? undefined : withSpaces(text, place);
    // "the password is 'plumtree'", and SQL's `PASSWORD 'plumtree'`
    const isQuoted = place.quoted && text[place.start - 1] !== '`' && /^password(?: | .*\bis:? )$/i.test(text.slice(start, from));
    if (isQuoted && /^[a-z][a-z-]{5,}$/.test(place.value) && isLiteral(place.value)) return place;
  }

  const said = /^[a-z]+$/.test(name) ? matchAt(saidBefore, text, start) : undefined;
  return said && standsOut(said[1]!, naming) ? lastGroup(said) : undefined;
}

/** Found at the telling word: the rest of its name, without the letter of an escape such as `\n` before it. */
const nameAround = /(?<=(?:\\[nrt]|^|[^\w.\\-]|\\(?![nrt]))([\w.-]{0,80}?))((?:[\w-]|\.(?=\w)){1,80})/y;
/** "API key", "access token" */
const spacedName = behind(/((?:API|[Aa]pi|[Aa]ccess|[Ss]ecret|[Pp]rivate|[Mm]aster|[Ll]icen[sc]e|[Aa]ccount|[Ss]igning|[Ee]ncryption|[Uu]nseal|[Aa]dmin) )/);
/** A plan's `password = "old" -> "new"` */
const changedTo = / {1,40}= "[^"\n]{0,200}" -> /y;
const pairAfter = / ?(?:are|is|:|=)? ?(?:with |as |using )?[`"']?/y;

/** `index` is at a telling word. Returns where to read on. */
export function named(text: string, index: number, found: Located[]) {
  const [, head = '', rest] = matchAt(nameAround, text, index) ?? [];
  if (!rest) return index + 1;
  const [start, end] = [index - head.length, index + rest.length];
  if (/cookie$/i.test(rest)) return cookies(text, endOf(sign, text, end) ?? endOf(blanks, text, end), found) ?? end;
  const name = head + rest;
  const adjective = /^key$/i.test(name) ? matchAt(spacedName, text, start)?.[1] ?? '' : '';
  const naming = namingOf(adjective + name);
  if (!naming) return end;

  const header = /authorization$/i.test(name) ? matchAt(scheme, text, endOf(sign, text, end) ?? endOf(nextCell, text, end) ?? end) : undefined;
  if (header) {
    const place = lastGroup(header);
    const kind = header[1]!.toLowerCase() === 'basic' ? 'basic credentials' : 'bearer token';
    if (isLiteral(place.value) && !/^[A-Z_]+$|^[a-z]{1,14}$/.test(place.value)) found.push({kind, ...place});
    return end;
  }

  const subject = {text, name, naming, start, end};
  if (name === 'Secret') secretData(text, start, found);
  const next = endOf(changedTo, text, end);
  const changed = next === undefined ? undefined : valueAt(text, next);
  if (changed && standsOut(changed.value, naming)) found.push({kind: naming.kind, name, ...changed});

  const login = /^cred(?:ential)?s$/i.test(name) ? loginAt(text, endOf(pairAfter, text, end)!) : undefined;
  const needsSign = (naming.strength === 'faint' && name[0] !== '-') || /^(?:[Aa]uth|pwd)$/.test(name);
  const place = login ?? afterSign(subject) ?? (needsSign ? undefined : afterJoint(subject) ?? beforeName(subject) ?? nearby(subject));
  // GnuPG names a key by its fingerprint, in capitals, which git does not insist on.
  const asFingerprint = name.startsWith('user.') ? place?.value.toUpperCase() : place?.value;
  if (asFingerprint && naming.kind === 'key' && /sign|gpg|pgp/i.test(name) && fingerprint.test(asFingerprint)) return end;
  if (name === 'pwd' && /^(?:\/|\w:)/.test(place?.value ?? '')) return end;
  if (!place) {
    if (naming.strength !== 'faint' && !naming.doubtful) found.push(...column(subject), ...insertedColumn(subject));
    return end;
  }

  found.push({kind: login ? 'password' : naming.kind, name: adjective + name.replace(/^-D(?=[a-z])|^-(?=[A-Z\d_]+$)|^\.+/, ''), ...place});
  // Reading on from inside a long value would cost its length each time.
  return !place.quoted && place.end - place.start > longestNesting ? place.end : end;
}

const userAndPassword = /^[\w.@-]{1,40}(?: ?\/ ?|:)(?=\S)/;

/** "admin / secret" or "admin:secret", as a person writes a login. */
export function loginAt(text: string, index: number): Written | undefined {
  const user = userAndPassword.exec(text.slice(index, index + 50))?.[0];
  const written = user === undefined ? undefined : valueAt(text, index + user.length);
  const place = written && without(written, sentenceEnd);
  return place && !place.value.includes('/') && standsOut(place.value, {strength: 'strong'}) ? place : undefined;
}
