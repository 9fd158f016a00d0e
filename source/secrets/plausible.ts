// Most of what stands where a secret would is a placeholder, a reference or source code.
import type {Naming} from './names.ts';

const anyOf = (patterns: RegExp[], flags = '') => new RegExp(patterns.map(({source}) => source).join('|'), flags);

const filler = anyOf([
  /^(?:[a-z\d]{1,10}[_-]){0,3}(?:x{3,}[x_-]*|0+)$|x{8}|(?:[_-]|token|key)here$|^[a-z]{2,6}_(?:[a-z]+_)?$/,
  /^(?:__|@)[a-z_]+(?:__|@)$|^not[_-]?set$|^generated?[_-][a-z\d_-]+$|^\([a-z]+$/,
  /^(?:[a-z]{2,6}[_-]){0,2}(?:your|insert|enter|replace)[_-][a-z\d_-]+$/,
  /^(?:your|the|my(?=[_-])|some)[_-]?(?:[a-z]+[_-]){0,6}(?:api)?(?:key|token|secret|password|pass|me)(?:[_-][a-z]+){0,6}$/,
], 'i');

/** Written to show where a token goes. */
export const isFiller = (value: string) => filler.test(value);

const reference = anyOf([
  // A shell's variables, and those of cmd and of format strings.
  /^\$[{(]|\$\{\w+(?:[}:.[]|$)|\$\([a-z]+(?:[ )]|$)|^%(?:[\w(]\w*[%)]|[sv](?:$|\\n))/,
  /^\$(?:\d|[A-Z_][A-Z\d_]*|[a-z_]+\d?|[A-Za-z][a-z]+(?:_?[A-Z][a-z]+)+\d?)(?:$|[^\w$#!])/,
  // Templates, and anything wholly in brackets.
  /^(?:\{\{|#\{|<[%<A-Za-z]|[[{(`][^]*[\]})`]$)/,
  /^(?:arn:|op:\/\/|vault:|ENC\[|env:|file:|env\()/,
]);
/** Already blanked out, or plainly an example. */
const hidden = anyOf([
  /^[\W_]*$|\*{3}|\.{3}|…|•|\[masked|redacted|placeholder|change[_-]?(?:me|this|in[_-]prod)/,
  /^change[_-]?it|^(?:dummy|example|sample|fake|test|mock)[a-z_-]*$/,
], 'i');
const stockWords = new Set(`password passwd pass pwd secret token key apikey api_key api-key access_token
  root admin user postgres mysql redis guest true false null none nil undefined yes no on off
  string str text required optional empty unset default value todo tbd foo bar baz basic bearer
  number boolean bool int integer bytes any unknown object stdin`.split(/\s+/));

/** Whether a value in a place that is only ever a credential's, such as a URL's password, is a real one. */
export const isLiteral = (value: string) =>
  value.length >= 3 && !stockWords.has(value.toLowerCase()) && (!reference.test(value) || isGenerated(value)) && !hidden.test(value) && !isFiller(value);

const somethingElse = anyOf([
  // A path or an address.
  /^(?:~|\.{1,2})\/|^\/(?:[a-z.][\w.-]*|Users|Library|Volumes)\/|^[a-z]+:\/\/|^[\w./@-]+\.(?:pem|key|jsonl?|ya?ml|toml|txt|env|p12|crt|pub|md|log|[cm]?[jt]sx?|py|go|sh|sql)(?::\d+)*:?$/,
  // `DB_PASSWORD`, `md5{0}`, `1.2.3`, a date
  /^[A-Z]+\d?(?:_[A-Z]+\d?)+(?:\$\d)?$|\{(?:\d*|[A-Za-z][a-z]*(?:_?[A-Z]?[a-z]{2,})?(?:_\w+|I[dD])?\d?|[A-Z_]+)}|^v?\d+(?:\.\d+){2,}$|^\d{4}-\d\d-\d\d(?:$|[T ])/,
  // A path for jq.
  /^\.[A-Za-z_]+(?:$|[.[|,}])/,
  // A fingerprint, a public key or a password's hash.
  /^(?:SHA\d+|MD5|sha\d+)[:-]|^(?:[\dA-Fa-f]{2}:){15}|^ssh-(?:rsa|ed25519)|^pk_(?:live|test)_|^\\*\$(?:2[aby]|argon2\w+|[156y]|apr1)\\*\$/,
]);
const sourceCode = anyOf([
  /^[([{<]|^![a-z]+\b|^&'|=>|,\w+[:=.(]|[)}]\.|\)[,{;:]|^[a-z]+[)|]/,
  // `getToken(user)`, `tokens[0]`, `Option<String>`, `config.token`, `tokenOfUser2`
  /^[&*@]?[A-Za-z_]+\d{0,3}[A-Za-z_]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[([<]/,
  /^[&*]?[A-Za-z_][\w$]{0,15}(?:(?:[?!]?\.|::|->)[A-Za-z_]{1,40}\d{0,3})+[!?]?$/,
  /^[a-z]+(?:[A-Z][a-z]+){2,}\d$|^Uint8Array/,
]);
const isCode = (value: string) => sourceCode.test(value) && !isGenerated(value);
/** `os.environ[`, `getenv(`, `settings.SECRET` */
const lookUp = /^[A-Za-z_][\w.]*[([](?:$|["')\]])|^(?:os|process|self|config|settings)\./;
const identifier = /^[a-z]+(?:[_.][a-z]|[A-Z])/;
/** Words in any of the cases that names are written in, such as `access_token`, `OctetString` or `sha256`. */
const wordsOnly = /^[_$]*(?:[A-Z]{0,5}[a-z]{2,}|[A-Z]+)(?:(?:[_.:/ -]+[A-Za-z]|[A-Z])[a-z]*(?![a-z]))*(?:8|16|32|64|256)?[.:?!]?$/;

const count = (pattern: RegExp, value: string) => value.match(pattern)?.length ?? 0;

const spokenPart = /[A-Z][a-z]{2,}|^[a-z]{3,}/g;
const abbreviation = /^(?:is|on|to)|I[dfns]|To|By|O[fnr]|A[st]|Up|Db|No|API|URL|JSON|JWT|HTT?M?[LP]S?|DOM|CSS|SVG|SQL|U?U?ID|RSA|KEY|\d+$/g;

/** Letters and digits that change too often to be a name, or that nobody could say. */
function looksRandom(value: string) {
  if (value.length < 10) return false;
  const changesOften = (count(/[a-z][A-Z]|\d[A-Za-z]/g, value) + 0.5) * 6 > value.length
    && count(/(?:^|[A-Z_-])(?=[a-z]{0,2}[aeiou])[a-z]{3}/g, value) * 9 < value.length;
  if (!/^(?=.*[a-z])(?=.+[A-Z\d])[A-Za-z\d]{12,}$/.test(value)) return changesOften;
  const rest = value.replace(spokenPart, part => (/[aeiouy]/i.test(part) && !/[^aeiouy]{5}|q(?!u)|[jvz][^aeiouy]{2}/i.test(part) ? '' : part));
  return rest.replace(abbreviation, '').length > (changesOften ? 1 : value.length / 4);
}

export const isMixed = (value: string) => /[a-z]/.test(value) && /[A-Z]/.test(value) && /\d/.test(value);

/** A password generator's brackets and signs can make its work look like a call or a variable. Its letters give it away. */
function isGenerated(value: string) {
  if (value.length > 64 || !isMixed(value) || /\$[{(]|\{\{|=>|\.\w+[(.]|,\w+[:=]|["'`\s]|^\w+:|^ENC\[|^\$\w+$/.test(value)) return false;
  return looksRandom(value.replace(/[^A-Za-z\d]/g, '')) && !/[a-z]{7}/.test(value);
}

const isWords = (value: string) => value.length <= 200 && wordsOnly.test(value) && !looksRandom(value);

/** Could as well be the name of a database, a volume or a folder. */
export const isNameLike = (value: string) => !looksRandom(value)
  && /^(?:[A-Za-z][a-z]+|[A-Za-z][a-z]{2,}(?:[A-Z][a-z]+|DB)|[A-Z]{3,}|[a-z]\d[a-z]*)\d{0,4}(?:[_.-](?:[A-Z]?[a-z]*|[A-Z]+)\d{0,4}){0,4}$/.test(value);

const testWord = /(?:^|[^a-z])(?:test(?:ing)?|dummy|example|sample|fake|mock|demo|fixture|invalid|wrong)(?:pass|secret|key|token|[^a-z]|$)/;
const publicName = /public|publishable|anon|site_?key|^(?:vite|react_app)_/;
const privateName = /secret|private|service|admin|pass/;

const inSnakeCase = (text: string) => text.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();

/** False for a value that was made up for a test, and for a key that is meant to be published. */
export function looksLive({value, name = ''}: {value: string; name?: string}) {
  const label = inSnakeCase(name);
  if (publicName.test(label) && !privateName.test(label)) return false;
  // A long random value can spell a word by chance, so only its beginning counts.
  const start = inSnakeCase(value.slice(0, 40));
  return !testWord.test(label) && !testWord.test(start) && !/^(?:pk_|phc_|sb_publishable_)|^(?:password|secret)\d*!?$|EXAMPLE(?:KEY)?$/i.test(value);
}

/** Words with a digit among them, such as `oauth2-proxy`, `SHA-256` or `base64-encoded`. */
const term = /^(?:[A-Za-z]+\d{0,3}|\d{1,4}[a-z]{0,4})(?:[_./+-](?:[A-Za-z]+\d{0,3}|\d{1,4}[a-z]{0,4}))+$|^(?:argon2|pbkdf2|base\d|sha\d|utf|oauth)/i;

/** A type, or the name of a scheme or a product. */
const isTechnical = (value: string) =>
  (/^(?:[A-Z][a-z]{2,}){2,}\d$/.test(value) || (term.test(value) && !/\d{3}/.test(value))) && !looksRandom(value);

/** A link, a redirection, a folder, or a name such as `1Password`. */
const markup = /]\(|:\\?\/\\?\/|^\d?>|\\\{|^(?:[\w.@-]*[a-z]{3}\/){2}|^\d[A-Z][a-z]+$/;

/** Whether a value is so unlike a word that it is a credential even in a sentence or a table. */
export function standsOut(value: string, {strength}: Pick<Naming, 'strength'>) {
  if (value.length < (strength === 'strong' ? 6 : 12)) return false;
  // Every way to pass needs one of these, and most candidates are plain words.
  if (!/[\d!#$%^&@*]|.[A-Z]/.test(value)) return false;
  // A flag, a quantity, an assignment or an email address.
  if (/[^!-~]|^-|^[\d\W]+[a-z]{0,3}$|^\w+=[^=]|^[\w.+-]+@[\w-]+\.[a-z.]+$/.test(value)) return false;
  if (!isLiteral(value) || somethingElse.test(value) || isCode(value) || markup.test(value) || isWords(value)) return false;
  if (strength === 'faint') return /^(?=.*[A-Z])(?=.*[a-z])[\w+/=-]{20,100}$/.test(value) && looksRandom(value);
  if (looksRandom(value)) return true;
  if (strength === 'weak') return /\d\D+\d/.test(value) && (/[A-Za-z\d]{12}/.test(value) || count(/[A-Za-z]\d+[A-Za-z]/g, value) > 1);
  return (/\d|\w[!#$%^&@*]+\w/.test(value) && !term.test(value)) || /^(?:[A-Za-z]{3,}[-_]){2,}\d+$|^[A-Z][a-z]+-[A-Za-z]+-\d/.test(value);
}

type Setting = {
  /** `NAME=value`, where even a plain word is a value and no identifier. */
  environment: boolean;
  quoted?: boolean;
  /** `name: value` with nothing after it on the line, as in YAML. */
  endsLine?: boolean;
};

/** Whether the value assigned to a name that sounds like a credential's is one. */
export function isCredential(value: string, naming: Naming, {environment, quoted = false, endsLine}: Setting) {
  if (/^[\s,)]|^\+\s|^&\w+=|^\{\w+$|^\(['"]/.test(value)) return false;
  if (naming.strength === 'faint' || (naming.doubtful && !environment)) return standsOut(value, naming);
  if (!isLiteral(value) || somethingElse.test(value)) return false;
  const strong = naming.strength === 'strong';
  if (naming.doubtful && (isWords(value) || /^[\d\W]+[a-z]{0,3}$|\s/.test(value))) return false;
  if (naming.doubtful && !strong && /^[a-z]+\d*(?:[_:/-][a-z]*\d*){1,20}$/.test(value)) return false;
  if (environment && strong) return value.length >= 4 && !lookUp.test(value);
  if (!quoted && (isCode(value) || (!strong && !environment && isTechnical(value)))) return false;
  // A message about passwords is made of words.
  if (/\s/.test(value)) return strong && value.length <= 64 && value.split(' ').some(word => isMixed(word) && standsOut(word, naming));
  const shortestWeak = environment ? 8 : 12;
  if (value.length < (strong ? 6 : shortestWeak)) return false;
  if (/^\d+$/.test(value)) return strong && quoted;
  if (!isWords(value)) return /\d/.test(value) || looksRandom(value) || (strong && /^[!-~]+$/.test(value));
  if (environment) return value.length >= 16;
  return strong && value.length >= 12 && !identifier.test(value) && (quoted || (endsLine === true && /^[a-z-]+$/.test(value)));
}
