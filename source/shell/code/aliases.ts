// The other names that inline code gives to modules and functions, each with the dotted name that it stands for.

// `from shutil import rmtree as clear`
const pythonImport = /\b(?:from ([\w.]{1,80}) )?import \(?([\w., ]{1,400})/g;
// `import {rm as clear} from 'fs'` and `const {rm: clear} = require('fs')`
const scriptImport = /\{([\w\s,:]{1,400})\}\s?(?:from|=\s?(?:await )?(?:require|import)\()\s?['"](?:node:)?(\w+)/g;
// `clear = shutil.rmtree` and `clear = require('fs').rmSync`
const assignment = /\b(\w{1,40}) ?= ?(?:require\(['"](?:node:)?(\w+)[\w/-]{0,40}['"]\)|(\w{1,40}))\.(\w{1,40}) ?(?:[;\n]|$)/g;

const entriesOf = (list: string) => list.split(',').map(entry => entry.trim().split(/ as |\s?:\s?/) as [name: string, alias?: string]);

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
