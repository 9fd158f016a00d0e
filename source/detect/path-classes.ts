import type {Regex} from './linear-regex.ts';
import type {PathClasses} from './rule.ts';

const longestPath = 1000;

/** `*` stays within a name, `**` does not, and `[*]` is a star itself. */
const globSource = (glob: string) =>
  glob.replace(/\[\*\]|\*\*|[*.+?^${}()|[\]\\]/g, mark => ({'[*]': String.raw`\*`, '**': '.*', '*': '[^/]*'}[mark] ?? `\\${mark}`));

function classSource(globs: string[]) {
  const piece = (glob: string) => (glob.length > 1 && glob.endsWith('/') ? `${globSource(glob.slice(0, -1))}(?:/|$)` : `${globSource(glob)}$`);
  const isAnchored = (glob: string) => /^(?:[/~$]|\.\/)/.test(glob);
  const anchored = globs.filter(glob => isAnchored(glob)).map(glob => piece(glob.replace(/^\.\/(?=.)/, '')));
  const floating = globs.filter(glob => !isAnchored(glob)).map(glob => piece(glob));
  return `(?i)${[['^', anchored] as const, ['(?:^|/)', floating] as const]
    .flatMap(([start, pieces]) => (pieces.length > 0 ? `${start}(?:${pieces.join('|')})` : [])).join('|')}`;
}

/** The forms in which a path is tested: a host is left out, any home is `~`, and all that is in a folder also counts as the folder. */
export function formsOf(path: string) {
  const short = path.length > longestPath ? path.slice(0, longestPath / 2) + path.slice(-longestPath / 2) : path;
  const plain = short.replace(/^[\w.@-]+:(?=\/[^/]|~)/, '')
    .replace(/^(?:\/(?:home|Users)\/[^/]+|\/root|~\w+)(?=\/|$)/, '~').replace(/^\/private(?=\/(?:tmp|var|etc))/, '');
  const folder = plain.replace(/(?:^|\/)(?:\*|\.\*|\*\.\*|\.\?\?\*|\.\[[!^]\.\]\*)$/, '');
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
      compiled.set(name, tests = lists.map(list => (list.length > 0 ? regexFor(name)(classSource(list)) : undefined)));
    }

    const [included, excluded] = tests;
    return forms.some(form => included?.test(form) && !excluded?.test(form));
  };
}
