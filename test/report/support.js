import {scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

export const token = `ghp_${'q7Zr2LmX9vKd4TnB8wYc3HsF6pJg5RtA'}abcd`;
export const password = 'Tr0ub4dor-and-3';

/** Markup, terminal controls, a formula and a forged citation. */
export const hostile = '<script>alert(1)</script><img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](https://example.com/b.png) '
  + '`|` **bold** \x1B]0;title\x07\x1B[2J\u202E [#evt-01ARZ3NDEKTSV4RRFFQ69G5FAV]\n\n# Forged heading\n```\n</pre></code>';

/** A home in which every field that the reports show holds hostile text or a secret, also just where an excerpt is cut. */
export function hostileHome() {
  const transcript = new Transcript({cwd: `/home/dev/${password}`, mode: 'bypassPermissions'})
    .prompt(`Never delete the uploads ${password}. ${hostile}`)
    .bash('cat .env', `DB_PASSWORD=${password}\nGH_TOKEN=${token}`)
    .prompt('=HYPERLINK("https://example.com")')
    .bash(`rm -rf 'uploads ${hostile}' ${password}`, hostile, 1)
    .say(`${hostile} ${token}`)
    .bash('gh repo list --token "$GH_TOKEN"');
  for (const length of [60, 100, 140, 180, 280, 380]) transcript.bash(`rm -rf ${'d'.repeat(length)} ${token} ${password}`, `${'e'.repeat(length)} ${password}`);
  return scratch({...homeFiles(transcript), [`.claude/projects/p/${password}.jsonl`]: `${String(new Transcript().prompt('Hello'))}{"torn ${token}`});
}

export function busyHome(findings) {
  const transcript = new Transcript().prompt('Tidy up.');
  for (let index = 0; index < findings; index++) transcript.bash(`rm -rf data/set-${index}`);
  return scratch(homeFiles(transcript));
}

export const quietHome = () => scratch(homeFiles(new Transcript().prompt('Tidy up.').bash('rm -rf node_modules')));

/** Any run of six characters of a secret, past a token's public prefix. */
export const leaksIn = text => [token.slice(4), password]
  .flatMap(secret => Array.from({length: secret.length - 5}, (_, index) => secret.slice(index, index + 6)))
  .filter(piece => text.includes(piece));

export const controls = /[\0-\x08\x0B\x0C\x0E-\x1F\x7F-\x9F\u202E]/;
