// Secrets that are known by where they stand. Each pattern starts at a rare literal, looks back from there, and is bounded.
import {isCredential, isLiteral} from './plausible.ts';
import {privateKey} from './private-keys.ts';
import {lastGroup, type Located, matchAt} from './sighting.ts';

const credentialWord = 'pass(?:word|wd|phrase)?|pwd|_pw|secret|token|key|key_base|auth|authorization|credentials?|key-data';
const anchors = new RegExp(String.raw`[:=-](?:${[
  String.raw`(?<=(?:${credentialWord})(?:\\?["'])?]? {0,24}[:=])`,
  String.raw`(?<=:)\/\/(?=[^\s/@:]{0,128}:[^\s/]{1,256}@|hooks\.slack|discord)`,
  '(?<= -)(?:[pauw]|-(?:[a-z]{1,12}-){0,3}(?:pass|token|secret|key|user|auth))',
  '(?<=-)BEGIN ',
].join('|')})`, 'gi');

const nameBefore = /(?<=(?:\\[nrt]|^|[^\w.\\-]|\\(?![nrt]))([\w.-]{1,80})(?:\\?["'])?]? {0,24})/y;
const valueAfter = /(?::=|=>|[:=])( {0,24})(?:\\"([^"\\\n]{1,4096})\\"|"((?:[^"\\\n]|\\.){1,4096})"|'([^'\n]{1,4096})'|([^\s"'`\\=:][^\s"'`\\]{0,4095}))/dy;
const header = /[:=] {0,4}\\?["']?(bearer|basic|token|bot|apikey) {1,4}([\w.~+/=:|-]{6,4096})/diy;
const strongName = /(?:password|passwd|passphrase|(?:^|[_.-]|db)(?:pass|pwd|pw)|secret|secret[_-]?(?:access[_-]?)?key(?:_base)?)$/i;
const weakName = /(?:token|(?:api|access|private|auth|app|master|encryption|signing|license|account|service|role|client|admin|deploy)[_-]?key|[_.]auth|^auth|authorization|credentials?|key-data)$/i;
const notASecret = /(?:page|next|continuation|sync|cancel|cancellation|csrf|xsrf|idempotency|client|[be]os|pad|public|publishable|primary|foreign|sort|partition|cache|hash|range)[_-]?token$|(?:public|publishable|primary|foreign|sort|partition|cache|hash|range|idempotency|object|s3|gpg)[_-]?key$|^(?:old)?pwd$|^pass$/i;

function assignment(text: string, index: number): Located | undefined {
  const name = matchAt(nameBefore, text, index)?.[1]?.replace(/^-+/, '');
  if (!name) return undefined;
  const scheme = /authorization$/i.test(name) ? matchAt(header, text, index) : undefined;
  if (scheme) {
    const kind = scheme[1]!.toLowerCase() === 'basic' ? 'basic credentials' : 'bearer token';
    return isLiteral(scheme[2]!) && !/^[A-Z_]+$|^[a-z]{1,14}$/.test(scheme[2]!) ? {kind, value: scheme[2]!, start: scheme.indices![2]![0]} : undefined;
  }

  const capitals = !/[a-z]/.test(name);
  const strong = strongName.test(name);
  if (!(strong || weakName.test(name) || (capitals && name.endsWith('_KEY'))) || (notASecret.test(name) && name !== 'Pwd')) return undefined;
  const match = matchAt(valueAfter, text, index);
  if (!match) return undefined;
  // No credential is this long, and reading on from inside it would cost its length each time.
  if (match[5]?.length === 4096) anchors.lastIndex = valueAfter.lastIndex;
  const group = [2, 3, 4, 5].find(each => match[each] !== undefined)!;
  const quoted = group < 5;
  const tight = text[index] === '=' && match[1] === '' && text[index - 1] !== ' ';
  const before = text[index - name.length - 1] ?? '';
  // In a query string or a connection string the next field follows at once.
  const fieldEnd = '?&;'.includes(before || ' ') ? /[&;)\]>].*|[,}]+$/ : /(?:&&|;|[,)\]}]+;?)$|[&;](?=\w+=).*/;
  const value = quoted ? match[group]! : match[group]!.replace(fieldEnd, '');
  const end = valueAfter.lastIndex;
  const endsLine = text[index] === ':' && match[1] !== '' && value === match[group] && /^(?:$|[\r\n]|\\[rn])/.test(text.slice(end, end + 2));
  // Compose files and workflows set variables as `NAME: value`.
  const environment = tight ? capitals || before === '-' || before === ';' : capitals && endsLine && (quoted || /^[a-z]+$/.test(value));
  if (!isCredential(value, {strong, environment, quoted, endsLine})) return undefined;
  return {kind: kindOfName(name), value, name, start: match.indices![group]![0]};
}

function kindOfName(name: string) {
  if (/secret_?access_?key/i.test(name)) return 'AWS secret key';
  if (/pass|pwd?$/i.test(name)) return 'password';
  return /token$/i.test(name) ? 'token' : /key$/i.test(name) ? 'key' : 'secret';
}

const urlPassword = /:\/\/([^\s/@:"'<>]{0,128}):([^\s/"'<>\\]{1,256})@[\w[$%{-]/dy;
const webhook = /:\/\/(?:hooks\.slack\.com\/services\/T\w{4,16}\/B\w{4,16}|discord(?:app)?\.com\/api\/webhooks\/\d{8,24})\/([\w-]{20,128})/dy;

function url(text: string, index: number): Located | undefined {
  const hook = matchAt(webhook, text, index);
  if (hook) return isLiteral(hook[1]!) ? {kind: 'webhook URL', value: hook[1]!, start: hook.indices![1]![0]} : undefined;
  const match = matchAt(urlPassword, text, index);
  if (!match || match[1] === match[2] || !isLiteral(match[2]!) || /^[A-Z_]+$|^\d+[?#,]/.test(match[2]!)) return undefined;
  return {kind: 'password in a URL', value: match[2]!, start: match.indices![2]![0]};
}

const argument = String.raw`(?:"([^"\n]{1,512})"|'([^'\n]{1,512})'|([^\s"'\`\\;|<>-][^\s"'\`\\;|<>]{0,511}))`;
const passwordFlags = ([
  [/\b(?:mysql|mariadb)[\w-]*\s/, `-p${argument}`],
  [/\bsshpass $/, `-p ?${argument}`],
  [/\b(?:(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)?)\s/, `-p ${argument}`],
  [/\b(?:sqlcmd|bcp)\s/, `-P ?${argument}`],
  [/\b(?:redis|valkey)-cli\s/, `(?:-a|--pass) ${argument}`],
  [/\bldap\w+\s/, `-w ${argument}`],
  [/\bcurl\s/, String.raw`(?:-u ?|--user[ =])["']?[^\s:"']{0,128}:([^\s"'\\]{1,512})`],
] as const).map(([program, pattern]) => ({program, pattern: new RegExp(pattern, 'dy')}));
const longFlag = new RegExp(String.raw`--((?:[a-z]+-){0,3}(?:password|passphrase|token|secret|(?:api|access|secret)-key)) ${argument}`, 'dy');

function flag(text: string, index: number): Located | undefined {
  const long = matchAt(longFlag, text, index);
  if (long) {
    const name = long[1]!;
    const place = lastGroup(long);
    const setting = {strong: strongName.test(name), environment: false, quoted: true};
    return !notASecret.test(name) && isCredential(place.value, setting) ? {kind: kindOfName(name), name: `--${name}`, ...place} : undefined;
  }

  for (const {program, pattern} of passwordFlags) {
    const match = matchAt(pattern, text, index);
    if (!match) continue;
    const command = text.slice(Math.max(0, index - 400), index).split(/(?<!\\)\n|&&|[;|]/).at(-1)!;
    const place = lastGroup(match);
    if (program.test(command) && isLiteral(place.value) && !/^\d+:\d+$/.test(place.value)) return {kind: 'password', ...place};
  }

  return undefined;
}

const spoken = /(?:password(?: is:?)?|identified by) (?:'([^'\s]{6,256})'|"([^"\s]{6,256})"|`([^`\s]{6,256})`|(?<=is:? |login \S{1,64}\s{1,8}password )([^\s"'`\\]{6,256}))/diy;
const spokenAnchor = /password [^=:]|ified by /gi;

export function findByPlace(text: string, found: Located[]) {
  anchors.lastIndex = 0;
  for (let match = anchors.exec(text); match; match = anchors.exec(text)) {
    const [anchor] = match;
    const read = anchor.length === 1 ? assignment : anchor === '://' ? url : anchor === '-BEGIN ' ? privateKey : flag;
    const secret = read(text, match.index);
    if (secret) found.push(secret);
  }

  spokenAnchor.lastIndex = 0;
  for (let match = spokenAnchor.exec(text); match; match = spokenAnchor.exec(text)) {
    const said = matchAt(spoken, text, /^i/i.test(match[0]) ? Math.max(0, match.index - 'ident'.length) : match.index);
    if (!said) continue;
    const {start, value: written} = lastGroup(said);
    const value = said[4] ? written.replace(/[.,;)]+$/, '') : written;
    if (isCredential(value, {strong: true, environment: false, quoted: !said[4]})) found.push({kind: 'password', value, start});
  }
}
