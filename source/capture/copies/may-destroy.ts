// Whether a call is worth analysing. The hook asks before every call, and the analysis takes longer to load than Node does to start.
// So this only looks for signs, which the build derives from the rule files. A false alarm costs time, and a miss would cost a file.
import {existsSync, readFileSync, statSync} from 'node:fs';
import {resolve} from 'node:path';
import signs from '#generated/signs';
import type {Call, FileChange} from '../../model/fact.ts';
import {quietly} from '../../util/error.ts';
import {fields, string} from '../../util/json-values.ts';

const largestScript = 1_000_000;

// The shell's own syntax, and what the analysis knows by convention.
const redirection = /(?<![>=-])>(?![>=]|&[\d-]|\s*\/dev\/null)/;
const scriptAsCommand = /(?:^|[;&|({\n`]|\b(?:do|then|else)\s)\s*(?:\w+=\S*\s+)*(?:source\s|\.\s|[^\s;&|=]{0,200}\/)|(?:^|\s)\.{1,2}\/[\w/-]+(?:\.\w+)?(?:[\s;&|]|$)/;
const byConvention = /-delete\b|--(?:fix|write|in-place)\b|(?<!-)\b(?:fmt|format|pwsh|powershell)\b|\bcmd(?:\.exe)?\s/;
/** A commit's or a pull request's message, an address, and escapes that would look like the start of a command. */
const inert = /(?<=\s(?:-m|--body) "\$\(cat) <<'EOF'\n[^]*?\nEOF$|<[\w.+-]+@[\w.-]+>|\\[\n()]/gm;
const otherFolder = /(?<=\b(?:cd|pushd)\s+|\s-(?:C|-prefix|-cwd|-dir)[\s=]+)[^\s;&|)]+/g;

/** The text of a script or a manifest, as it is on the disk. */
export const scriptText = (path: string) => quietly(() => {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= largestScript ? readFileSync(path, 'utf8') : undefined;
});

/** A manifest that is not JSON has none: the package manager would refuse it too. */
function packageScripts(cwd: string) {
  const manifest = quietly((): unknown => JSON.parse(scriptText(`${cwd}/package.json`)?.trimStart() ?? '{}'));
  return Object.entries(fields(fields(manifest).scripts));
}

function hasSigns(written: string, cwd: string, followed = new Set<string>()): boolean {
  const text = written.replace(inert, '').replace(/["'\\]/g, '');
  if (redirection.test(text) || byConvention.test(text) || scriptAsCommand.test(text)) return true;
  const words = new Set(text.split(/[^\w.+:-]+/));
  const names = new Set([...words].flatMap(word => [word, word.replace(/-?[\d.:].*/, '')]));
  const lists = [...names].flatMap(name => (Object.hasOwn(signs.programs, name) ? signs.programs[name]! : []));
  if (lists.some(list => list.every(sign => new RegExp(sign, 'i').test(text)))) return true;
  if (!signs.packageRunners.some(name => names.has(name))) return false;
  const [folder = '.', ...further] = text.match(otherFolder) ?? [];
  const place = resolve(cwd, folder);
  // It may hold a space, a variable or a tilde.
  if (further.length > 0 || !existsSync(place)) return true;
  const isNamed = (each: string, name: string) => (words.has(name) || words.has(name.replace(/^(?:pre|post)/, ''))) && !followed.has(`${each}/${name}`);
  return [...new Set([cwd, place])].some(each =>
    packageScripts(each).some(([name, script]) => isNamed(each, name) && hasSigns(string(script) ?? '', each, followed.add(`${each}/${name}`))));
}

/** The file whose content a file tool's change would take away. An edit's own record holds what it replaces. */
export const replacedBy = (change: FileChange) => (change.type === 'edit' ? undefined : change.type === 'patch' ? change.movedTo : change.path);

export function mayDestroy({command, dialect = 'posix', amountsTo, changes = [], action, tool, text}: Call, cwd: string) {
  if (changes.map(change => replacedBy(change)).some(path => path !== undefined && existsSync(resolve(cwd, path)))) return true;
  if (command !== undefined) return dialect !== 'posix' || hasSigns(command, cwd);
  return action === 'mcp' ? new RegExp(signs.verbs, 'i').test(tool) || hasSigns(text.replaceAll('\\n', '\n'), cwd) : amountsTo !== undefined;
}
