// Credentials in addresses and requests: URLs, connection strings, signatures and cookies.
import {isLiteral, standsOut} from './plausible.ts';
import {lastGroup, lineBefore, type Located, matchAt, valueAt, without, writtenAt} from './sighting.ts';

/** Passwords are often left unescaped, so anything goes but the end of a string or the start of a query. */
const inPassword = String.raw`(?:(?![?&]\w+=|:\/\/|["'][,:;)\]}]|\\n[A-Z_]+=)(?:[^\s<>]|(?<=\w)[<>]))`;
const plainHost = String.raw`(?:[\w-]+(?:\.[\w-]+)+|[\w-]+:\d+|localhost)(?![\w.@#$-])`;
const urlPassword = new RegExp(
  String.raw`:\/\/([^\s/:"'<>]{0,128}):(?:(${inPassword}{1,256}?)@(?=${plainHost})|(${inPassword}{1,256})@(?=[\w[$%{/-]))`, 'dy');
/** Sentry's stands in every web page. */
const tokenAsUser = /:\/\/([\w-]{16,128})(?::x-oauth-basic|:)?@(?![\w.]{0,80}sentry)/dy;
const webhook =
  /:\/\/(?:hooks\.slack\.com\/services\/T\w{4,16}\/B\w{4,16}|discord(?:app)?\.com\/api\/webhooks\/\d{8,24})\/([\w-]{20,128})/dy;

/** Capitals are a placeholder. */
const isPassword = (value: string, user?: string) => value !== user && isLiteral(value) && !/^[A-Z_]+$/.test(value);

/** `index` is at the `://`. */
export function url(text: string, index: number): Located | undefined {
  const hook = matchAt(webhook, text, index);
  if (hook) return isLiteral(hook[1]!) ? {kind: 'webhook URL', ...lastGroup(hook)} : undefined;
  const alone = matchAt(tokenAsUser, text, index);
  if (alone) return standsOut(alone[1]!, {strength: 'weak'}) ? {kind: 'token', ...lastGroup(alone)} : undefined;
  const match = matchAt(urlPassword, text, index);
  if (!match || /[[$]\{?$|^\[|\$\{\w+$/.test(match[1]!)) return undefined;
  const place = lastGroup(match);
  const before = lineBefore(text, index);
  // A port, with an `@` somewhere in the path.
  const isPort = /^\d+[?,;]|^\d+\/(?:.*\/)?$/.test(place.value) || (/^\d+[/#]/.test(place.value) && /(?:http|ws)s?$/.test(before));
  if (isPort || !isPassword(place.value, match[1])) return undefined;
  return {kind: 'password in a URL', ...place, name: /([A-Za-z_][\w.]*)["']? ?[:=] ?["']?[\w+:]+$/.exec(before.slice(-100))?.[1]};
}

/** Each is found at its anchor, which is rare, and reads both ways from there. */
const connectionStrings = [
  // Go's `user:password@tcp(host)`
  /(?<=(?:^|[\s"'`=])[\w.-]{1,64}:(?<password>\S{1,256}?))@(?:tcp|unix)\((?<host>[\w.-]*)/dy,
  // `jdbc:oracle:thin:user/password@host`
  /:(?:thin|oci):\w{1,64}\/(?<password>\S{1,256})@\/{0,2}(?<host>[\w.-]*)/dy,
  // Redis's `user app on >password`
  /(?<=\b(?:user|SETUSER|setuser) [\w.-]{1,64} )on >(?<password>[^\s"']{1,256})/dy,
  // A line of `.pgpass`, perhaps behind a line number or in a command that writes it.
  /(?<=(?:^|[\s"'→]|\\n|pgpass:)(?<host>[A-Za-z*][\w.-]{0,100}|\d+(?:\.\d+){3})):(?:\d{4,5}|\*):[A-Za-z_*][\w-]{0,63}:[A-Za-z_*][\w.@-]{0,63}:(?<password>(?:[^\s:\\]|\\[^n]){1,256}?)(?=["']?(?:\s|$|\\n))/dy,
];

export function connectionString(text: string, index: number): Located | undefined {
  for (const pattern of connectionStrings) {
    const match = matchAt(pattern, text, index);
    const {password, host} = match?.groups ?? {};
    if (!password || !isPassword(password)) continue;
    const place = writtenAt(password, match!.indices!.groups!['password']![0]);
    return {kind: 'password', ...place, value: password.replace(/\\([:\\])/g, '$1'), service: host === '*' ? undefined : host};
  }

  return undefined;
}

/** `end` is just after the name of a query's field that grants access. */
export function signedUrl(text: string, _: number, end: number): Located | undefined {
  const written = valueAt(text, end);
  const place = written && without(written, /(?:[&<>)\]]|\\u0026|[.,]$).*/);
  return place && standsOut(place.value, {strength: 'weak'}) ? {kind: 'signed URL', ...place} : undefined;
}

/** `end` is at the value of a cookie that a browser has saved as a name and a value. */
export function savedCookie(text: string, _: number, end: number): Located | undefined {
  const place = valueAt(text, end);
  return place && standsOut(place.value, {strength: 'weak'}) ? {kind: 'cookie', ...place} : undefined;
}

const cookie = /\\?["']?([\w.-]{1,80})[=\t](?:\\?")?((?:[^\s;"'\\]|\\[^nrt"']|["'](?=\w)){1,4096})(?:\\?"(?=;))?(?:; ?)?/dy;
const sessionCookie = /sess|sid|auth|token|jwt|remember|login|identity|secret/i;
const harmlessCookie = /^(?:_g[aci]|_fb|_hj|__utm|ajs_|__cf|AWSALB)|csrf|xsrf|^(?:path|domain|expires)$/i;

/** The cookies that would let someone in, from a list that starts at `index`. Returns where it ends. */
export function cookies(text: string, index: number | undefined, found: Located[]) {
  let end;
  for (let match = index === undefined ? undefined : matchAt(cookie, text, index); match; match = matchAt(cookie, text, end)) {
    end = cookie.lastIndex;
    const [name, place] = [match[1]!, lastGroup(match)];
    const isSecret = !harmlessCookie.test(name) && standsOut(place.value, {strength: sessionCookie.test(name) ? 'strong' : 'weak'});
    if (isSecret) found.push({kind: 'cookie', name, ...place});
    if (!/; ?$/.test(match[0])) break;
  }

  return end;
}
