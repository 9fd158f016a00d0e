// Most of what stands where a secret would is a placeholder, a reference or source code.

const anyOf = (patterns: RegExp[], flags = '') => new RegExp(patterns.map(({source}) => source).join('|'), flags);

const filler = anyOf([
  /^(?:x+|0+)$|[_-]here$/,
  /^(?:your|the|insert|enter|replace|some)[_-]?(?:[a-z]+[_-])*(?:api)?(?:key|token|secret|password|pass|me)(?:[_-][a-z]+)*$/,
], 'i');

/** Written to show where a token goes. */
export const isFiller = (value: string) => filler.test(value);

const reference = anyOf([
  // A shell's variables, and those of cmd and of format strings.
  /\$[{(]|^\$(?:\d|[A-Za-z_]\w*(?:$|[^\w$]))|^%(?:[\w(]\w*[%)]|[sv]$)/,
  // Templates, and anything wholly in brackets.
  /^(?:\{\{|<[%<A-Za-z]|[[{(`][^]*[\]})`]$)/,
  /^(?:arn:|op:\/\/|vault:|ENC\[)/,
]);
/** Already blanked out, or plainly an example. */
const hidden = anyOf([
  /^[\W_]*$|\*{3}|\.{3}|…|•|^x{3,}$|\[masked|redacted|placeholder/,
  /^change[_-]?(?:me|it|this)|^(?:dummy|example|sample|fake|test|mock)[a-z_-]*$/,
], 'i');
const stockWords = new Set(`password passwd pass pwd secret token key apikey api_key api-key access_token
  root admin user postgres mysql redis guest true false null none nil undefined yes no on off
  string str text required optional empty unset default value todo tbd foo bar baz basic bearer`.split(/\s+/));

/** Whether a value in a place that is only ever a credential's, such as a URL's password, is a real one. */
export const isLiteral = (value: string) =>
  value.length >= 3 && !stockWords.has(value.toLowerCase()) && !reference.test(value) && !hidden.test(value) && !isFiller(value);

const path = /^(?:~|\.{1,2})\/|^\/[a-z.][\w.-]*\/|^[a-z]+:\/\/|\.(?:pem|key|json|ya?ml|txt|env|p12|crt|pub)$/;
const sourceCode = anyOf([
  /^[([{<!]|=>|,\w+[:=.(]|[)}]\.|\)[,{;]/,
  // `getToken(user)`, `tokens[0]`, `Option<String>`, `config.token`, `tokenOfUser2`
  /^[&*@]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[([<]/,
  /^[A-Za-z_][\w$]{0,15}(?:(?:\??\.|::|->)[A-Za-z_]{1,40}\d{0,3})+$/,
  /^[a-z]+(?:[A-Z][a-z]+){2,}\d$/,
]);
/** `DB_PASSWORD`, `md5{0}`, `1.2.3` */
const nameOrFormat = /^[A-Z]+\d?(?:_[A-Z]+\d?)+(?:\$\d)?$|\{\w*}|^\d+(?:\.\d+){2,}$/;
/** `os.environ[`, `getenv(`, `settings.SECRET` */
const lookUp = /^[A-Za-z_][\w.]*[([]$|^(?:os|process|self|config|settings)\./;
const identifier = /^[a-z]+(?:[_.][a-z]|[A-Z])/;
/** Words in any of the cases that names are written in, such as `access_token`, `OctetString` or `sha256`. */
const wordsOnly = /^[_$]*(?:[A-Z]{0,5}[a-z]{2,}|[A-Z]+)(?:(?:[_.:/ -]+[A-Za-z]|[A-Z])[a-z]*(?![a-z]))*(?:8|16|32|64|256)?[.:?!]?$/;

/** Mixed case that changes too often to be a name. */
const looksRandom = (value: string) => value.length >= 20 && (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 5 > value.length;

type Setting = {
  /** The name says "password" or "secret", not merely "token" or "key", which programs use for much else. */
  strong: boolean;
  /** `NAME=value`, where even a plain word is a value and no identifier. */
  environment: boolean;
  quoted: boolean;
  /** `name: value` with nothing after it on the line, as in YAML. */
  endsLine?: boolean;
};

/** Whether the value given to a name that sounds like a credential's is one. */
export function isCredential(value: string, {strong, environment, quoted, endsLine}: Setting) {
  if (!isLiteral(value) || path.test(value) || nameOrFormat.test(value)) return false;
  if (environment && strong) return value.length >= 4 && !lookUp.test(value);
  if (!quoted && sourceCode.test(value)) return false;
  const shortestWeak = environment ? 8 : 12;
  if (/\s/.test(value) || value.length < (strong ? 6 : shortestWeak)) return false;
  if (/^\d+$/.test(value)) return strong && quoted;
  if (value.length > 200 || looksRandom(value) || !wordsOnly.test(value)) return strong || /\d/.test(value) || looksRandom(value);
  if (environment) return value.length >= 16;
  return strong && value.length >= 12 && !identifier.test(value) && (quoted || (endsLine === true && /^[a-z-]+$/.test(value)));
}
