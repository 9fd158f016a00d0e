// Where a text holds secrets. One pass finds the anchors, which are rare literals, and from each a bounded pattern looks around.
import {latin1Of} from '#text-bytes';
import {loginAt, named} from './assignments.ts';
import {clientNames, clientPasswords, loginFunctions, passedPassword, pipedPassword, redirectedPassword, sentPassword} from './clients.ts';
import {isLiteral} from './plausible.ts';
import {innerQuote, oneOf, unnested, valueAt, without, type Located} from './sighting.ts';
import {listedUser} from './tables.ts';
import {bearerToken, privateKey, shapedToken, terraformToken, tokenPrefixes, tokenStart} from './tokens.ts';
import {connectionString, cookies, savedCookie, signedUrl, url} from './urls.ts';

/** Given where its anchor starts and ends. It may say where to read on. */
type Find = (text: string, start: number, end: number, found: Located[]) => number | undefined | void;

/** The words with which an anchor may begin, with ␣ for a space; the anchor; and what reads the secret there. */
type Finder = [beginnings: string, anchor: RegExp, find: Find];

const one = (find: (text: string, start: number, end: number) => Located | undefined): Find => (text, start, end, found) => {
  const secret = find(text, start, end);
  if (secret) found.push(secret);
};

function identifiedBy(text: string, _: number, end: number): Located | undefined {
  const written = valueAt(text, end);
  const place = written && without(written, /;.*/);
  const isPassword = place && isLiteral(place.value) && (place.quoted ? !/\s/.test(place.value) : text[end - 2] === 'Y' && /\d/.test(place.value));
  return isPassword ? {kind: 'password', ...place} : undefined;
}

function login(text: string, _: number, end: number): Located | undefined {
  const place = loginAt(text, end);
  return place && {kind: 'password', ...place};
}

const startsWord = String.raw`(?:(?<![\w.])|(?<=\\n))`;
const tellingWords = 'pass pw psk secret token key auth cred cookie phpsessid jsessionid _pat';
const followedBy = (words: string, characters: string) => words.replace(/\S+/g, word => Array.from(characters, next => word + next).join(' '));

const byShape: Finder[] = [
  ['bearer', /\b[Bb]earer (?=[\w.-]{20})/y, one(bearerToken)],
  [tokenPrefixes, tokenStart, shapedToken],
  ['.atlas', /\.atlasv1\./y, terraformToken],
];

const byPlace: Finder[] = [
  [tellingWords, new RegExp(`${oneOf(tellingWords)}(?<!_pat(?=[a-z]))`, 'iy'), (text, start, _, found) => named(text, start, found)],
  [followedBy(clientNames, '␣."\''), new RegExp(String.raw`${startsWord}${oneOf(clientNames)}(?=(?:\.exe)? |["'],)`, 'y'), clientPasswords],
  ['echo printf yes', new RegExp(`${startsWord}(?:echo|printf|yes)(?= )`, 'y'), (text, _, end, found) => pipedPassword(text, end, found)],
  ['<<', /<<(?<!<<<)/y, (text, _, end, found) => redirectedPassword(text, end, found)],
  ['send', /(?<![A-MO-Za-mo-z])send(?: (?:-- )?|line\()(?=\\?["'])/y, one(sentPassword)],
  [loginFunctions, new RegExp(String.raw`\b${oneOf(loginFunctions)}(?: ?= ?)?\(`, 'y'), one(passedPassword)],
  ['://', /:\/\/(?=[^\s/:]{0,128}:\S{1,256}@|[\w-]{16,128}:?@|hooks\.slack|discord)/y, one(url)],
  [`@tcp @unix :thin :oci :*: on␣> "␣" ${followedBy(':', '0123456789')}`, /" "|(?<= )on >|@(?:tcp|unix)\(|:(?:thin|oci):|:(?:\d{4,5}|\*):(?=[\w*-]{1,64}:)/y,
    one((text, start) => connectionString(text, start) ?? listedUser(text, start))],
  ['sig= signature hmac key= code', /(?<=[?&;]|[?&;]X-(?:Amz|Goog)-)(?:sig|[Ss]ignature|hmac|key|code)=/y, one(signedUrl)],
  ['true false', /(?<=\t)(?:TRUE|FALSE)\t\d{1,12}\t/y, (text, _, end, found) => cookies(text, end, found)],
  ['sess sid', /(?:sess[\w-]{0,40}|sid)",(?<="name": ?"[\w.-]{3,84}",)\s{0,20}"value": ?/iy, one(savedCookie)],
  ['-begin', /-BEGIN /y, one(privateKey)],
  ['identified', /identified (?:with \w{1,40} )?by /iy, one(identifiedBy)],
  ['logi log␣ sign', /(?<![a-mo-z])(?:log|sign) ?in(?: with| as| using| is|:) `?/iy, one(login)],
  // This only notes that quotes are nested. It must be the last.
  [String.raw`'\' '\\ '"'`, innerQuote, text => text.length],
];

const finders = [...byShape, ...byPlace];

// A gram is the low five bits of each of four characters, so it ignores case. Looking up each is several times quicker than a pattern
// of so many alternatives.
const gramLength = 4;
const grams = 2 ** (5 * gramLength);

/** For each gram, a bit for each finder whose anchor may begin with it. Few of its pages are ever touched. */
const findersOf = new Int32Array(grams);
/** A bit for each gram that has any, which is small enough to be asked at every character. */
const isBeginning = new Int32Array(grams / 32);
for (const [number, [beginnings]] of finders.entries()) {
  for (const beginning of beginnings.trim().split(/\s+/)) {
    const known = Array.from(beginning.replace('␣', ' ').slice(0, gramLength), character => character.charCodeAt(0));
    const endings = 32 ** (gramLength - known.length);
    const first = known.reduce((gram, code) => (gram << 5) | (code & 31), 0) * endings;
    for (let gram = first; gram < first + endings; gram++) {
      findersOf[gram]! |= 1 << number;
      isBeginning[gram >> 5]! |= 1 << gram;
    }
  }
}

/** Where anchors may begin, each place followed by its gram. The table is an argument, which keeps it in a register. */
function candidatesIn(bytes: Uint8Array, length: number, table: Int32Array) {
  const places = [];
  // The shortest anchor has two characters, so the last gram ends two bytes past the text.
  for (let index = 0, gram = 0; index < length + 2; index++) {
    gram = ((gram << 5) | (bytes[index]! & 31)) & 0xF_FF_FF;
    if (((table[gram >> 5]! >> gram) & 1) !== 0 && index >= 3) places.push(index - 3, gram);
  }

  return places;
}

const deepestQuoting = 3;

/** What only shows once a level of quoting is taken off. */
function addNested(text: string, found: Located[], depth: number) {
  const {plain, original} = unnested(text);
  const taken = new Uint8Array(text.length);
  for (const {start, end} of found) taken.fill(1, start, end);
  for (const secret of locateSecrets(plain, depth + 1)) {
    const span = original(secret);
    if (!secret.parts && !taken.subarray(span.start, span.end).includes(1)) found.push({...secret, ...span});
  }
}

const shortestText = 10;

/** Every place where a text without colour codes holds a secret, tokens first. A token that is assigned to a name is there twice. */
export function locateSecrets(text: string, depth = 0) {
  const [found, placed]: [Located[], Located[]] = [[], []];
  if (text.length < shortestText) return found;
  // Bytes are quicker to walk than a string. A wider character loses its high byte, which at worst makes a false candidate.
  const places = candidatesIn(latin1Of(text), text.length, isBeginning);
  const readOnFrom: number[] = [];
  for (let index = 0; index < places.length; index += 2) {
    const start = places[index]!;
    for (let rest = findersOf[places[index + 1]!]!; rest !== 0; rest &= rest - 1) {
      const number = 31 - Math.clz32(rest & -rest);
      const {1: anchor, 2: find} = finders[number]!;
      anchor.lastIndex = start;
      if (start < (readOnFrom[number] ?? 0) || !anchor.test(text)) continue;
      readOnFrom[number] = find(text, start, anchor.lastIndex, number < byShape.length ? found : placed) ?? 0;
    }
  }

  for (const secret of placed) found.push(secret);
  if (readOnFrom[finders.length - 1] && depth < deepestQuoting) addNested(text, found, depth);
  return found;
}
