// Finds the library calls that matter in inline code, so that the rest of it need not be read.

type Call = {names: string[]; with?: string};

const compact = (code: string) => code.replace(/\s/g, '').replaceAll('"', '\'');
const lastName = (name: string) => name.slice(name.lastIndexOf('.') + 1);
const hasArgument = (call: Call, code: string) => call.with === undefined || call.with.split('|').some(text => code.includes(text));

/** `codeGlobs` are the `:code` patterns of the rules. A chain can match one only if it holds the glob's last name. */
export function indexLibrary<Entry extends Call>(calls: Entry[], codeGlobs: string[]) {
  const byName = new Map<string, Entry[]>();
  for (const call of calls) {
    for (const name of new Set(call.names.map(full => lastName(full)))) byName.set(name, [...byName.get(name) ?? [], call]);
  }

  // `*.deleteMany()` gives `[.:>]deleteMany`, which also fits `::` and `->`.
  const stems = new Set(codeGlobs.map(glob => glob.replace(/\([^)]*\)?/g, '').match(/\.?\w+/g)?.at(-1)?.replace('.', '[.:>]') ?? ''));
  const watched = new RegExp([...stems].join('|') || '(?!)', 'i');
  const names = [...byName.keys()].map(name => name.replace(/\W/g, String.raw`\$&`));
  // A name before a bracket, a template, or a bare argument as Ruby has it.
  const called = new RegExp(`(?<![\\w$])(?:${names.join('|')})(?=[(\`]| [('"\\w$])`, 'g');

  return {
    watches: (chain: string) => watched.test(chain),
    mayMatter(code: string) {
      const entries = [...new Set(code.match(called))].flatMap(name => byName.get(name) ?? []);
      const compacted = entries.length > 0 ? compact(code) : '';
      return entries.some(call => hasArgument(call, compacted)) || /`|[%q]x[({]/.test(code) || watched.test(code);
    },
    /** `dotted` is the chain's names so far, each after a dot. */
    find: (dotted: string, argumentText: () => string) => byName.get(lastName(dotted))
      ?.find(call => call.names.some(name => dotted === name || dotted.endsWith(`.${name}`))
        && hasArgument(call, call.with ? compact(argumentText()) : '')),
  };
}
