// What git makes of a committed file on its way to the work tree. Settings are only read: no filter that they name is run.
import {homedir} from 'node:os';
import {dirname, join} from 'node:path';
import type {Repository} from '../sources/collection.ts';
import {locate, reach} from '../sources/confinement.ts';
import {hostDisk} from '../sources/disk.ts';
import {quietly} from '../util/error.ts';
import {isWindowsPath} from '../util/path-systems.ts';
import {homeOf, resolvePath} from '../util/paths.ts';
import {plainFile} from './git-directory.ts';
import type {Git} from './scratch-repository.ts';

/** The line endings of a checkout, and with `auto-` only for what looks like text; or the attribute that changes more than those. */
export type Conversion = (typeof conversions)[number];
export const conversions = ['none', 'lf', 'crlf', 'auto-lf', 'auto-crlf', 'ident', 'working-tree-encoding', 'filter', 'link'] as const;

const mostConfigFiles = 32;
const changingContent = ['filter', 'working-tree-encoding', 'ident'] as const;
const bearingOnCheckout = [...changingContent, 'text', 'crlf', 'eol'];

/** Reads a small file of the repository's host, by its path there. One that leads out of the evidence is empty. */
const readerOf = ({copy, drivesAt}: Repository) => (recorded: string) => {
  const confinement = {disk: hostDisk, boundary: copy?.root, recordedAs: copy?.recordedRoot, drivesAt};
  const file = quietly(() => {
    const path = locate(confinement, recorded);
    return path && reach(confinement, path)?.path;
  });
  return file ? plainFile(file) : '';
};

/** The settings that bear on a checkout, from the system's, the user's and the repository's config, and their attribute files. */
async function settingsOf(git: Git, repository: Repository) {
  const {name, gitDirectory, copy} = repository;
  const read = repository.readText ?? readerOf(repository);
  const isOnWindows = isWindowsPath(name);
  const home = homeOf({cwd: name, home: isOnWindows ? undefined : copy?.recordedRoot ?? homedir()}) ?? '~';
  const place = (path: string, folder: string) => resolvePath(path.replace(/^~(?=\/)/, () => home), {cwd: folder});
  // Git for Windows is installed with CRLF checkouts unless told otherwise, in a file that a copied profile does not have.
  const settings = new Map<string, string>(isOnWindows ? [['core.autocrlf', 'input']] : []);
  let files = 0;

  async function take(path: string, isConditional: boolean) {
    const text = read(path);
    if (++files > mostConfigFiles || !/autocrlf|eol|attributesfile|include/i.test(text)) return;
    const entries = await git.text(['config', '--file', git.put('other-config', text), '--no-includes', '--list', '-z']);
    for (const entry of entries.split('\0')) {
      const [key = '', value = 'true'] = entry.split(/\n(.*)/s);
      if (/^include(?:if\..*)?\.path$/s.test(key)) await take(place(value, dirname(path)), isConditional || key !== 'include.path');
      // Whether a condition held is not known, so it can put a file's line endings in doubt and never settle them.
      else if (!isConditional || key !== 'core.autocrlf') settings.set(key, value);
      else if (!settings.has(key) || isOff(value) !== isOff(settings.get(key))) settings.set(key, 'input');
    }
  }

  const ofSystem = isOnWindows ? 'C:/Program Files/Git/etc/gitconfig' : '/etc/gitconfig';
  for (const path of [ofSystem, join(home, '.config/git/config'), join(home, '.gitconfig'), join(gitDirectory, 'config')]) {
    await take(path, false);
  }

  return {
    autocrlf: settings.get('core.autocrlf')?.toLowerCase(),
    eol: settings.get('core.eol')?.toLowerCase(),
    userAttributes: read(place(settings.get('core.attributesfile') ?? '~/.config/git/attributes', name)),
    ownAttributes: read(join(gitDirectory, 'info/attributes')),
  };
}

const isOff = (value = 'false') => /^(?:false|no|off|0|)$/i.test(value);

/** As gitattributes(5) has it under "Checking-out and checking-in". */
function conversionOf(attributes: Record<string, string>, {autocrlf, eol}: {autocrlf?: string; eol?: string}): Conversion {
  const other = changingContent.find(name => (attributes[name] ?? 'unset') !== 'unset');
  if (other) return other;
  const text = attributes['text'] ?? attributes['crlf'];
  const stated = ['lf', 'crlf'].find(each => each === attributes['eol']);
  if (text === 'unset' || (text === undefined && !stated && isOff(autocrlf))) return 'none';
  const isCrlf = stated ? stated === 'crlf' : text !== 'input' && (isOff(autocrlf) ? eol === 'crlf' : autocrlf !== 'input');
  const endings = isCrlf ? 'crlf' : 'lf';
  return text === 'auto' || (text === undefined && !stated) ? `auto-${endings}` : endings;
}

/** By path. Git itself matches the attribute files of the commit, through an index in the scratch directory. */
export async function conversionsOf(git: Git, repository: Repository, commit: string | undefined, paths: readonly string[]) {
  const settings = await settingsOf(git, repository);
  git.put('info/attributes', settings.ownAttributes);
  git.put('git/attributes', settings.userAttributes);
  git.remove('index');
  if (commit) await git.text(['read-tree', commit]);
  const words = (await git.text(['check-attr', '--cached', '-z', '--stdin', ...bearingOnCheckout], paths, '\0')).split('\0');
  const attributes = new Map(paths.map(path => [path, {} as Record<string, string>]));
  for (let at = 0; at + 2 < words.length; at += 3) {
    if (words[at + 2] !== 'unspecified') Object.assign(attributes.get(words[at]!) ?? {}, {[words[at + 1]!]: words[at + 2]});
  }

  return new Map([...attributes].map(([path, own]) => [path, conversionOf(own, settings)]));
}
