// Credentials on a command line.
import {kindOfName, notASecret, strongName} from './names.ts';
import {isCredential, isLiteral} from './plausible.ts';
import {lastGroup, type Located, matchAt} from './sighting.ts';

/** One shell word, quoted or bare, that is no option. */
const argument = String.raw`(?:"([^"\n]{1,512})"|'([^'\n]{1,512})'|([^\s"'\`\\;|<>-][^\s"'\`\\;|<>]{0,511}))`;

/** A short flag is a password only for these programs. */
const passwordFlags = ([
  [/\b(?:mysql|mariadb)[\w-]*\s/, `-p${argument}`],
  [/\bsshpass $/, `-p ?${argument}`],
  [/\b(?:(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)?)\s/, `-p ${argument}`],
  [/\b(?:sqlcmd|bcp)\s/, `-P ?${argument}`],
  [/\b(?:redis|valkey)-cli\s/, `(?:-a|--pass) ${argument}`],
  [/\bldap\w+\s/, `-w ${argument}`],
  [/\bcurl\s/, String.raw`(?:-u ?|--user[ =])["']?[^\s:"']{0,128}:([^\s"'\\]{1,512})`],
] as const).map(([program, pattern]) => ({program, pattern: new RegExp(pattern, 'dy')}));
const longName = '(?:[a-z]+-){0,3}(?:password|passphrase|token|secret|(?:api|access|secret)-key)';
const longFlag = new RegExp(`--(${longName}) ${argument}`, 'dy');

/** `index` is at the first dash. */
export function flag(text: string, index: number): Located | undefined {
  const long = matchAt(longFlag, text, index);
  if (long) {
    const name = long[1]!;
    const place = lastGroup(long);
    const setting = {strong: strongName.test(name), environment: false, quoted: true};
    const isSecret = !notASecret.test(name) && isCredential(place.value, setting);
    return isSecret ? {kind: kindOfName(name), name: `--${name}`, ...place} : undefined;
  }

  for (const {program, pattern} of passwordFlags) {
    const match = matchAt(pattern, text, index);
    if (!match) continue;
    const command = text.slice(Math.max(0, index - 400), index).split(/(?<!\\)\n|&&|[;|]/).at(-1)!;
    const place = lastGroup(match);
    // `3306:3306` maps a port.
    if (program.test(command) && isLiteral(place.value) && !/^\d+:\d+$/.test(place.value)) return {kind: 'password', ...place};
  }

  return undefined;
}
