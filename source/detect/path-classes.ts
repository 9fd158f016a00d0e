import {isAnchored} from '../shell/paths.ts';
import type {Regex} from './linear-regex.ts';
import type {PathClasses} from './rule.ts';

const longestPath = 1000;

/** `*` stays within a name, `**` does not, and `[*]` is a star itself. */
const globSource = (glob: string) =>
  glob.replace(/\[\*\]|\*\*|[*.+?^${}()|[\]\\]/g, mark => ({'[*]': String.raw`\*`, '**': '.*', '*': '[^/]*'}[mark] ?? `\\${mark}`));

const pieceOf = (glob: string) =>
  (glob.length > 1 && glob.endsWith('/') ? `${globSource(glob.slice(0, -1))}(?:/|$)` : `${globSource(glob)}$`);

const startsAtTop = (glob: string) => isAnchored(glob) || glob.startsWith('./');

function classSource(globs: string[]) {
  const anchored = globs.filter(glob => startsAtTop(glob)).map(glob => pieceOf(glob.replace(/^\.\/(?=.)/, '')));
  const floating = globs.filter(glob => !startsAtTop(glob)).map(glob => pieceOf(glob));
  const alternatives = [];
  if (anchored.length > 0) alternatives.push(`^(?:${anchored.join('|')})`);
  if (floating.length > 0) alternatives.push(`(?:^|/)(?:${floating.join('|')})`);
  return `(?i)${alternatives.join('|')}`;
}

const host = /^[\w.@-]+:(?=\/[^/]|~)/;
const anyHome = /^(?:\/(?:home|Users)\/[^/]+|\/root|~\w+)(?=\/|$)/;
const macOsPrefix = /^\/private(?=\/(?:tmp|var|etc))/;
/** A last piece of `*`, `.*`, `*.*`, `.??*` or `.[!.]*`. */
const allInFolder = /(?:^|\/)(?:\*|\.\*|\*\.\*|\.\?\?\*|\.\[[!^]\.\]\*)$/;

/** The forms in which a path is tested: a host is left out, any home is `~`, and all that is in a folder also counts as the folder. */
export function formsOf(path: string) {
  const short = path.length > longestPath ? path.slice(0, longestPath / 2) + path.slice(-longestPath / 2) : path;
  const plain = short.replace(host, '').replace(anyHome, '~').replace(macOsPrefix, '');
  const folder = plain.replace(allInFolder, '');
  return folder === plain ? [plain] : [plain, folder || (plain.startsWith('/') ? '/' : '.')];
}

/** Each class is compiled when it is first asked for. */
export function createClassifier(classes: PathClasses, regexFor: (name: string) => (source: string) => Regex) {
  const compiled = new Map<string, Array<Regex | undefined>>();
  return (forms: string[], name: string) => {
    let tests = compiled.get(name);
    if (!tests) {
      const globs = classes[name] ?? [];
      const lists = [globs.filter(glob => !glob.startsWith('!')), globs.filter(glob => glob.startsWith('!')).map(glob => glob.slice(1))];
      tests = lists.map(list => (list.length > 0 ? regexFor(name)(classSource(list)) : undefined));
      compiled.set(name, tests);
    }

    const [included, excluded] = tests;
    return forms.some(form => included?.test(form) && !excluded?.test(form));
  };
}
