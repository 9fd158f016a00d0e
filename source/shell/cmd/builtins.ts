// cmd's own commands, as the POSIX ones that do the same.
import {fromWindows} from '../../util/path-systems.ts';
import {baseName} from '../../util/paths.ts';
import {changeFile} from '../actions/file-effects.ts';
import type {ShellFrame, Stream} from '../frame.ts';
import {amountsTo, changeDirectory, inSameFolder, joinStreams, noteListing, printFile} from '../windows.ts';

/** `rest` is all that follows the command's name. */
type Builtin = (given: {rest: string; paths: string[]; switches: string[]}, frame: ShellFrame) => Stream | undefined | void;

/** To cmd a backslash escapes nothing, and a switch needs no space before it. */
export function readWords(rest: string) {
  const words = rest.match(/(?:"[^"]*"?|[^\s,;="])+/g) ?? [];
  const isSwitches = (word: string) => /^(?:\/(?:-?[a-z?]|[ao]:?[-a-z]{1,4}))+$/i.test(word);
  return {
    rest,
    // Where `\"` was meant as a quote, the backslash stands alone: the root of the current drive.
    paths: words.filter(word => !isSwitches(word)).flatMap(word => (word.startsWith('\\"') ? ['\\', word.slice(1)] : word))
      .map(word => fromWindows(word.replaceAll('"', '').replace(/^\\\\$/, '\\'))).filter(Boolean),
    switches: words.filter(word => isSwitches(word)).flatMap(word => word.toLowerCase().split('/')),
  };
}

/** With `/s`, a name is looked for in every folder below. */
const atAnyDepth = (path: string) => inSameFolder(path, `**/${baseName(path)}`);

const isEverything = (path: string) => /^\*(?:\.\*)?$/.test(baseName(path));

/** Given a folder, `del` takes every file in it, and with `/q` it does not ask first. Few files on Windows have no extension. */
const namesFolder = (path: string, isQuiet: boolean) =>
  /(?:\/|^\.\.?)$/.test(path) || (isQuiet && !/[.*?$%]|file$|^(?:nul|LICENSE|README)$/i.test(baseName(path)));

const del: Builtin = ({paths, switches}, frame) => {
  if (!switches.includes('s')) return amountsTo(['rm', '-f'], paths.map(path => (namesFolder(path, switches.includes('q')) ? `${path}/*` : path)), frame);
  const isFolder = (path: string) => isEverything(path) || !/[*?]|\.\w+$/.test(baseName(path));
  amountsTo(['rm', '-r'], paths.filter(path => isFolder(path)), frame);
  const files = paths.filter(path => !isFolder(path));
  return amountsTo(['rm', '-f'], files.map(path => (/[*?]/.test(path) || !path.includes('/') ? atAnyDepth(path) : path)), frame);
};

const copy: Builtin = ({paths}, frame) => {
  if (/^nul$/i.test(paths[0] ?? '')) changeFile('write', paths[1] ?? '', frame, {text: '', exact: true});
  else amountsTo(['cp'], paths.length === 1 ? [...paths, '.'] : paths, frame);
};

const dir: Builtin = ({paths, switches}, frame) => {
  const items = (paths.length > 0 ? paths : ['.']).map(path => {
    if (!switches.includes('s')) return /[*?]/.test(path) ? path : `${path}/*`;
    return /[*?]/.test(path) || !/[/.]/.test(path) ? atAnyDepth(path) : `${path}/**`;
  });
  noteListing(items, switches.some(each => /^a./.test(each)) || paths.some(path => /\.\w+$/.test(path)), frame);
  return {items};
};

const set: Builtin = ({rest}, {shell}) => {
  const [, isComputed, name, value] = /^\s*(\/[ap]\s*)?([^=]+)=(.*)$/is.exec(rest.replace(/^(\s*(?:\/[ap]\s*)?)"(.*)"[^"]*$/is, '$1$2')) ?? [];
  if (!name) return;
  shell.variables.set(name.toUpperCase(), [isComputed ? `$${name}` : value!.trimEnd()]);
  shell.exported.add(name.toUpperCase());
};

const goBy = (command: 'cd' | 'pushd'): Builtin => ({rest}, frame) => {
  const path = rest.replace(/^\s*\/d\b/i, '').replaceAll('"', '').trim();
  if (path) changeDirectory(path, frame, command);
};

const rd: Builtin = ({paths, switches}, frame) => amountsTo(switches.includes('s') ? ['rm', '-r'] : ['rmdir'], paths, frame);
const md: Builtin = ({paths}, frame) => amountsTo(['mkdir'], paths, frame);
const ren: Builtin = ({paths: [path, name]}, frame) => amountsTo(['mv'], path && name ? [path, inSameFolder(path, name)] : [], frame);

export const builtins = new Map(Object.entries<Builtin>({
  del, erase: del, rd, rmdir: rd, md, mkdir: md, ren, rename: ren, copy, dir, set, cd: goBy('cd'), chdir: goBy('cd'), pushd: goBy('pushd'),
  popd: (_, frame) => changeDirectory('', frame, 'popd'),
  move: ({paths}, frame) => amountsTo(['mv'], paths.length === 1 ? [...paths, '.'] : paths, frame),
  mklink: ({paths, switches}, frame) => amountsTo(['mklink', switches.includes('j') ? '/j' : '/d'], paths, frame),
  type: ({paths}, frame) => (paths.length > 1 ? {} : joinStreams(paths.filter(path => !/^nul$/i.test(path)).map(path => printFile(path, frame)))),
  echo: ({rest}) => (/^ (?:on|off)\s*$/i.test(rest) ? undefined : {text: `${rest.slice(1)}\n`, exact: !/[$~*]/.test(rest)}),
  ...Object.fromEntries(['break', 'cls', 'setlocal', 'endlocal', 'title', 'color', 'pause', 'shift'].map(name => [name, () => undefined])),
}));
