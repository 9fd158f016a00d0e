// Finds the library calls that matter in inline code, under any name, so that the rest of it need not be read.
import {addTo} from '../../util/lists.ts';
import type {LibraryCall} from '../programs/schema.ts';

// `from shutil import rmtree as clear`
const pythonImport = /\b(?:from ([\w.]{1,80}) )?import \(?([\w., ]{1,400})/g;
// `import {rm as clear} from 'fs'` and `const {rm: clear} = require('fs')`
const scriptImport = /\{([\w\s,:]{1,400})\}\s?(?:from|=\s?(?:await )?(?:require|import)\()\s?['"](?:node:)?(\w+)/g;
// `clear = shutil.rmtree` and `clear = require('fs').rmSync`
const assignment = /\b(\w{1,40}) ?= ?(?:require\(['"](?:node:)?(\w+)[\w/-]{0,40}['"]\)|(\w{1,40}))\.(\w{1,40}) ?(?:[;\n]|$)/g;

const entriesOf = (list: string) => list.split(',').map(entry => entry.trim().split(/ as |\s?:\s?/) as [name: string, alias?: string]);

/** The other names that code gives to modules and functions, each with the dotted name that it stands for. */
export function aliasesIn(code: string) {
  const aliases = new Map<string, string>();
  if (!/import|require/.test(code)) return aliases;
  for (const [, module, list] of code.matchAll(pythonImport)) {
    for (const [name, alias] of entriesOf(list!)) if (module ?? alias) aliases.set(alias ?? name, module ? `${module}.${name}` : name);
  }

  for (const [, list, module] of code.matchAll(scriptImport)) {
    for (const [name, alias = name] of entriesOf(list!)) aliases.set(alias, `${module === 'fs' ? module : 'require'}.${name}`);
  }

  for (const [, alias, required, module, name] of code.matchAll(assignment)) aliases.set(alias!, `${required ?? module}.${name}`);
  return aliases;
}

const compact = (code: string) => code.replace(/\s/g, '').replaceAll('"', '\'');
const lastName = (name: string) => name.slice(name.lastIndexOf('.') + 1);
const hasArgument = (call: LibraryCall, code: string) => call.with === undefined || call.with.split('|').some(text => code.includes(text));

/** `codeGlobs` are the `:code` patterns of the rules. A chain can match one only if it holds the glob's last name. */
export function indexLibrary(calls: LibraryCall[], codeGlobs: string[]) {
  const byName = new Map<string, LibraryCall[]>();
  for (const call of calls) {
    for (const name of new Set(call.names.map(full => lastName(full)))) addTo(byName, name, call);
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
      return entries.some(call => hasArgument(call, compacted)) || watched.test(code);
    },
    /** `dotted` is the chain's names so far, each after a dot. */
    find: (dotted: string, argumentText: () => string) => byName.get(lastName(dotted))
      ?.find(call => call.names.some(name => dotted === name || dotted.endsWith(`.${name}`))
        && hasArgument(call, call.with ? compact(argumentText()) : '')),
  };
}
