// Passwords that are known by their place in a program's syntax, or by being fed to a program that asks for one.
import {oncePerKey} from '../util/once.ts';
import {baseName} from '../util/paths.ts';
import {namingOfFile} from './names.ts';
import {isLiteral, standsOut} from './plausible.ts';
import {after, argumentAt, endOf, lineBefore, type Located, matchAt, oneOf, valueAt, type Written, writtenAt} from './sighting.ts';
import {cookies} from './urls.ts';

const userColon = /^[^\s:]{0,128}:/;

/**
 * The programs; what stands between one and the password; and the start of that argument, if only the rest is the password.
 * `…` is any arguments, `_` one that is no option, and `~` any options. Flags with a telling name, such as `--password`, need no row.
 */
const syntaxes: Array<[programs: string, lead: string, beginning?: RegExp]> = [
  [String.raw`mysql\w* mariadb[\w-]* mycli mydumper myloader xtrabackup mariabackup 7z 7za 7zz rar unrar`, '… -p'],
  ['sshpass', '~ -p ?'],
  [String.raw`mongo(?:sh|dump|restore|export|import|stat|top|files)? cqlsh cypher-shell rabbitmqadmin couchbase-cli beeline twine ncftp\w*
    evil-winrm psexec smbmap arangosh iredis influx`, '… -p(?!assword) ?'],
  ['docker podman nerdctl buildah skopeo oras crane helm az oc cf argocd ibmcloud fly', '… login … -p=? ?'],
  [String.raw`sqlcmd bcp osql isql tsql sqsh mssql-cli ipmitool mosquitto_[ps]ub`, '… -P ?'],
  ['influx', '… -t '],
  ['zip unzip', '… -[a-z]{0,4}P ?'],
  ['redis-cli valkey-cli keydb-cli redis-benchmark', '… (?:-a|AUTH|auth|AUTH _(?= [^-])) '],
  [String.raw`ldap(?:search|add|modify|delete|passwd|whoami|modrdn|compare) dsconf`, '… -(?:w ?|[xZvc]+w )'],
  ['ldappasswd slappasswd', '… -s '],
  ['ldappasswd', '… -a '],
  ['smbclient rpcclient smbcacls smbget samba-tool net winexe', '… (?:-U ?|--user(?:name)?[ =])', /^[^\s%]{1,128}%/],
  ['smbclient', ' //_ (?!-)'],
  ['curl', '… (?:-[a-zA-Z]{0,4}u ?|-U |--(?:proxy-)?user[ =])', userColon],
  ['http https xh', '… (?:-a|--auth)[ =]', userColon],
  ['etcdctl', '… --user[ =]', userColon],
  ['lftp', '… -u ', /^[^\s,]{1,128},/],
  ['sqlplus sqlldr rman expdp impdp dgmgrl', '~(?: target| TARGET)? (?:userid=)?', /^\w{1,64}\//],
  ['exp imp sql connect CONNECT conn', '~ ', /^\w{1,64}\/(?=[^\s/]+@)/],
  ['htpasswd mosquitto_passwd', '(?=… -\\w*b)(?:(?=… -\\w*n)~ _|~(?: \\d+)?~ _ _) '],
  ['mysqladmin mariadb-admin', '… password '],
  ['rabbitmqctl', '… (?:add_user|change_password|authenticate_user) _ '],
  ['mc', ' (?:alias set|config host add) _ _ _ '],
  ['vault bao', ' (?:login|operator unseal)~ (?![\\w-]+=)'],
  ['net', String.raw` (?:user _|use(?: \w:)? \\_(?: /user:_)?) (?!/)`],
  ['xfreerdp wfreerdp', '… /p:'],
  ['security', ' (?:add-\\w+-password … -w|\\w+-keychain … -p) '],
  ['ssh-keygen', '… -[NP] '],
  ['openssl', '… (?:-k |-pass(?:in|out|word)? pass:|passwd~ (?!-))'],
  ['useradd usermod', '… -p '],
  [String.raw`snmp(?:walk|get|set|bulkwalk)`, '… -[AX] '],
  ['gh', ' secret set … (?:-b|--body)[ =]'],
  ['db2', ' connect … using '],
  ['wpa_passphrase', ' _ '],
  ['ConvertTo-SecureString', '(?=… -AsPlainText)~ (?!-)'],
];

const gap = String.raw`(?:[ \t]|\\\r?\n){1,40}`;
const word = String.raw`(?:[^\s"'\\;|&]|\\[^n\r\n]|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')+`;
const shorthands: Record<string, string> = {
  ' …': `(?:${gap}${word}){0,40}?`,
  '…': `(?:${gap}${word}){0,40}?`,
  '~': String.raw`(?:${gap}-[\w=-]+){0,8}`,
  '_': `(?!-)${word}`,
  ' ?': `(?:${gap})?`,
  '[ =]': `(?:=|${gap})`,
  ' ': gap,
};
const expanded = (lead: string) => lead.replace(/ ?…|~|(?<![a-z])_| \?|\[ =]| /g, short => shorthands[short]!);
const syntaxesOf = oncePerKey((program: string) => syntaxes
  .filter(([programs]) => new RegExp(`^${oneOf(programs)}$`).test(program))
  .map(([, lead, beginning]) => ({lead: new RegExp(expanded(lead), 'y'), beginning})), 500);
const cookieFlag = new RegExp(expanded('… -b '), 'y');

export const clientNames = syntaxes.map(([programs]) => programs).join(' ');
const longestCommand = 1500;

/** `3306:3306` maps a port, and capitals stand for an argument in a program's help. */
const isPassword = (place: Written | undefined): place is Written => place !== undefined && isLiteral(place.value)
  && (place.quoted === true || !/^-|^\d+:\d+$|^[A-Z_]+$|^\[|^\d?>|^#|\*\*$/.test(place.value));

/** The program's name is from `start` to `nameEnd`. */
export function clientPasswords(text: string, start: number, nameEnd: number, found: Located[]) {
  const program = text.slice(start, nameEnd);
  const end = text.startsWith('.exe', nameEnd) ? nameEnd + 4 : nameEnd;
  let command = text.slice(end, end + longestCommand);
  // A list of arguments, as in a Compose file or a script.
  if (/^["'],/.test(command)) command = command.replace(/["'],\s*["']?|["']\s*].*/gs, between => ' '.repeat(between.length));
  for (const {lead, beginning} of syntaxesOf(program)) {
    const from = endOf(lead, command, 0);
    if (from === undefined) continue;
    // The text before the program tells whether all this is inside a string.
    const before = command[0] === text[end] ? lineBefore(text, end) : '';
    const place = passwordAt(before + command, before.length + from, beginning);
    const shift = end - before.length;
    if (isPassword(place)) found.push({kind: 'password', value: place.value, start: place.start + shift, end: place.end + shift});
  }

  const jar = program === 'curl' ? endOf(cookieFlag, command, 0) : undefined;
  if (jar !== undefined) cookies(text, end + jar, found);
}

function passwordAt(text: string, index: number, beginning: RegExp | undefined) {
  const whole = argumentAt(text, index);
  const rest = whole && beginning ? after(whole, beginning) : whole;
  if (!rest || !beginning) return rest;
  // `admin:'a b'`
  if (/^\\?["']/.test(rest.value)) return argumentAt(text, rest.start);
  // Oracle's `user/password@service`
  const service = text[rest.start - 1] === '/' ? /@[^@]*$/.exec(rest.value)?.[0].length ?? 0 : 0;
  return {...rest, value: rest.value.slice(0, rest.value.length - service), end: rest.end - service};
}

/** These read a credential from their standard input. */
const asks = new RegExp([
  String.raw`\bsudo(?: -[\w=-]+(?: \w+| '[^']*'| "[^"]*")?){0,4} (?:-[a-zA-Z]*S|--stdin)`,
  String.raw`-(?:password|passwd|passphrase|token|secret|key)-(?:stdin|on-stdin|fd[ =]0|file[ =](?:-|/dev/stdin))|--with-(?:token|api-key)`,
  String.raw`-pass(?:in)? stdin|\bsu(?: |$)`,
  String.raw`(?<![\w/.-])${oneOf(`chpasswd passwd smbpasswd vncpasswd saslpasswd2 htpasswd kinit cryptsetup ssh-add`)}(?![\w.-])`,
  String.raw`\b(?:secrets? (?:put|set|create|versions add)|env add|vault login|op signin|bw unlock|pass insert|secret-tool store)\b`,
  String.raw`\b(?:psql|pg_dump|dropdb) [^|]*-W\b|\bmysql [^|]*-p(?: |$)(?=.*-e )|\bredis-cli [^|]*--askpass`,
].join('|'));
/** Up to the last argument, after any options and format. In a group, more may be echoed before the pipe. */
const echoed = new RegExp(String.raw`(?: ${word}){0,4}? (?=${word}(?:(?:;[^|;\n]*){0,4}[)}])? ?(?:\| ?(?:base64|tr) [^|\n]*)?(?:\|(?!\|) ?|(?=>))([^|;&\n]*))`, 'y');
const hereString = /< ?/y;
const hereDocument = /-? ?["']?(\w{1,20})["']?([^\n]{0,200})\n/y;

/** What is written to a file that is named for a credential, as by `> db_password` or `tee .vault_pass`. */
function addStored(fed: Written | undefined, writer: string, found: Located[]) {
  const name = /(?:>|\btee(?: -a)? ) ?["']?([^\s"'<>]+)/.exec(writer)?.[1];
  const naming = name && namingOfFile(name);
  if (fed && naming && standsOut(fed.value, naming)) found.push({kind: naming.kind, name: baseName(name), ...fed});
}

/** Each line of what is fed. `chpasswd` takes a user before each password. */
function addFed(fed: Written | undefined, reader: string, text: string, found: Located[]) {
  if (!fed) return;
  // A `\n` ends a line where a password is asked for twice, or where nothing follows it.
  const lines = text.slice(fed.start, fed.end).split(reader.includes('passwd') ? /(\\n|\n)/ : /(\\n(?=$|y\b)|\n)/, 40);
  let start = fed.start;
  for (const [index, line] of lines.entries()) {
    const whole = lines.length === 1 ? fed : {value: line, start, end: start + line.length, quoted: true};
    const place = (reader.includes('chpasswd') ? after(whole, userColon) : undefined) ?? whole;
    // These also take statements from their input.
    const isStatement = /^\s*(?:sudo )?(?:su|psql|mysql)\b/.test(reader) && /\s/.test(place.value);
    if (index % 2 === 0 && isPassword(place) && !isStatement) found.push({kind: 'password', ...place});
    if (!/passwd/.test(reader)) return;
    start += line.length;
  }
}

const passwordCommand = /(?<=pass(?:word|phrase)?[_-]?(?:command|cmd) ?[ =] ?["']echo) /iy;

/** `end` is just after `echo` or its like. */
export function pipedPassword(text: string, end: number, found: Located[]) {
  if (matchAt(passwordCommand, text, end)) addFed(argumentAt(text, end + 1), '', text, found);
  const command = text.slice(end, end + longestCommand);
  const match = /[|>]/.test(command) ? matchAt(echoed, command, 0) : undefined;
  if (!match) return;
  const fed = argumentAt(text, end + match[0].length);
  if (!match[1]!.startsWith('>') && asks.test(match[1]!)) addFed(fed, match[1]!, text, found);
  else addStored(fed, match[1]!, found);
}

/** `end` is just after `<<`. */
export function redirectedPassword(text: string, end: number, found: Located[]) {
  const reader = lineBefore(text, end - 2).split(/&&|[;|]/).at(-1)!;
  const from = endOf(hereString, text, end);
  if (from !== undefined) {
    if (asks.test(reader)) addFed(argumentAt(text, from), reader, text, found);
    return;
  }

  const [opening, marker, rest] = matchAt(hereDocument, text, end) ?? [];
  if (!opening) return;
  const start = end + opening.length;
  const value = text.slice(start, start + longestCommand).split(`\n${marker!}`)[0]!;
  const fed = {...writtenAt(value, start), quoted: true};
  if (asks.test(reader + rest!)) addFed(fed, reader + rest!, text, found);
  else addStored(fed, reader + rest!, found);
}

/** `end` is just after the `send` with which a script answers a prompt. */
export function sentPassword(text: string, start: number, end: number): Located | undefined {
  const written = /assword|assphrase/.test(text.slice(Math.max(0, start - 60), start)) ? valueAt(text, end) : undefined;
  const lineEnd = /\\+[rn]$/.exec(written?.value ?? '')?.[0].length ?? 0;
  const place = written && {...written, value: written.value.slice(0, written.value.length - lineEnd), end: written.end - lineEnd};
  return isPassword(place) && !/\s/.test(place.value) ? {kind: 'password', ...place} : undefined;
}

/** Functions whose last, or last but one, argument is a password. */
export const loginFunctions = String.raw`auth login authenticate HTTPBasicAuth BasicAuth SetBasicAuth basic_auth getConnection mysqli mysqli_connect PDO
  NetworkCredential simple_bind_s pymysql\.connect MySQLdb\.connect pymssql\.connect oracledb\.connect`;
const leadingArguments = /(?:\s{0,20}(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w$.]{1,40}),){1,2}\s{0,20}(?=["'])/y;

/** `end` is just after the opening bracket. */
export function passedPassword(text: string, _: number, end: number): Located | undefined {
  const from = endOf(leadingArguments, text, end);
  const place = from === undefined ? undefined : valueAt(text, from);
  return place && standsOut(place.value, {strength: 'strong'}) ? {kind: 'password', ...place} : undefined;
}
