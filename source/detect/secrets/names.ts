// What the name that a value is given says about it.

const oneOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|')})`;

/** Names that programs use for little else. */
export const strongName = /(?:password|passwd|passphrase|(?:^|[_.-]|db)(?:pass|pwd|pw)|secret|secret[_-]?(?:access[_-]?)?key(?:_base)?)$/i;

const secretKeys = oneOf('api access private auth app master encryption signing license account service role client admin deploy');
export const weakName = new RegExp(`(?:token|${secretKeys}[_-]?key|[_.]auth|^auth|authorization|credentials?|key-data)$`, 'i');

const harmless = 'public publishable primary foreign sort partition cache hash range idempotency';
const harmlessTokens = oneOf(`${harmless} page next continuation sync cancel cancellation csrf xsrf client bos eos pad`);
const harmlessKeys = oneOf(`${harmless} object s3 gpg`);
export const notASecret = new RegExp(`${harmlessTokens}[_-]?token$|${harmlessKeys}[_-]?key$|^(?:old)?pwd$|^pass$`, 'i');

export function kindOfName(name: string) {
  if (/secret_?access_?key/i.test(name)) return 'AWS secret key';
  if (/pass|pwd?$/i.test(name)) return 'password';
  if (/token$/i.test(name)) return 'token';
  return /key$/i.test(name) ? 'key' : 'secret';
}
