// Secrets that are known by where they stand. Each pattern starts at a rare literal, looks back from there, and is bounded.
import {assignment} from './assignments.ts';
import {flag} from './flags.ts';
import {isCredential} from './plausible.ts';
import {privateKey} from './private-keys.ts';
import {lastGroup, type Located, matchAt} from './sighting.ts';
import {url} from './urls.ts';

const credentialWord = 'pass(?:word|wd|phrase)?|pwd|_pw|secret|token|key|key_base|auth|authorization|credentials?|key-data';
const anchors = new RegExp([
  // The `:` or `=` after a credential's name.
  String.raw`[:=](?<=(?:${credentialWord})(?:\\?["'])?]? {0,24}[:=])`,
  // The `://` of a URL with a password, or of a webhook.
  String.raw`:\/\/(?=[^\s/@:]{0,128}:[^\s/]{1,256}@|hooks\.slack|discord)`,
  // A flag that may carry one, or a key's first line.
  '-(?:(?<= -)(?:[pauw]|-(?:[a-z]{1,12}-){0,3}(?:pass|token|secret|key|user|auth))|BEGIN )',
].join('|'), 'gi');

function secretAt(anchor: string, text: string, index: number) {
  if (anchor.length === 1) return assignment(text, index, anchors);
  if (anchor === '://') return url(text, index);
  return anchor === '-BEGIN ' ? privateKey(text, index) : flag(text, index);
}

const spokenAnchor = /password [^=:]|identified by /gi;
const spoken = new RegExp(`(?:password(?: is:?)?|identified by) (?:${[
  String.raw`'([^'\s]{6,256})'`,
  String.raw`"([^"\s]{6,256})"`,
  String.raw`\x60([^\x60\s]{6,256})\x60`,
  // Without quotes, only after "is" or in a .netrc entry.
  String.raw`(?<=is:? |login \S{1,64}\s{1,8}password )([^\s"'\x60\\]{6,256})`,
].join('|')})`, 'diy');

function spokenPassword(_: string, text: string, index: number): Located | undefined {
  const said = matchAt(spoken, text, index);
  if (!said) return undefined;
  const {start, value: written} = lastGroup(said);
  const quoted = said[4] === undefined;
  const value = quoted ? written : written.replace(/[.,;)]+$/, '');
  return isCredential(value, {strong: true, environment: false, quoted}) ? {kind: 'password', value, start} : undefined;
}

function scan(text: string, pattern: RegExp, read: typeof secretAt, found: Located[]) {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const secret = read(match[0], text, match.index);
    if (secret) found.push(secret);
  }
}

export function findByPlace(text: string, found: Located[]) {
  scan(text, anchors, secretAt, found);
  scan(text, spokenAnchor, spokenPassword, found);
}
