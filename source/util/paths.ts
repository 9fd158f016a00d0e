// The paths that the evidence records. Nothing here looks at this machine, whose own paths are node:path's.
import {fromGitBash, fromWindows, isWindowsPath, normalisePath, systemOf, unmounted, type PathSystem} from './path-systems.ts';

declare const resolved: unique symbol;

/**
 * A recorded path, resolved as far as the evidence allows. It may be relative, or hold a wildcard or a variable.
 * A system gives each file one spelling, so a path is compared with `===`, is its own key, and is shown as it is.
 * On Windows that is `C:/Users/x` or `//server/share/x`.
 */
export type Path = string & {readonly [resolved]: true};

/** Gives a path that was found on a disk the spelling that the logs use. */
export type Spell = (found: string) => Path;

/** What a written path is relative to. An event is one. Without a `system`, the folder tells it, and letter case is left as it is. */
export type PathBase = {cwd?: string; home?: string; system?: PathSystem};

const usualHome = /^(?:\/(?:home|Users)\/[^/]+|\/root)(?=\/|$)/;
const profile = /^[A-Z]:\/Users\/[^/*]+(?=\/|$)/i;

/** The Windows profile that a path lies in, however it is spelled. */
export const profileOf = (path = '') => profile.exec(systemOf('C:').canonical(path))?.[0];

/** Logs in a folder that is no usual home were often copied there, so the folder worked in then says more. */
export function homeOf({cwd = '', home, system = systemOf(cwd)}: PathBase) {
  if (system.name === 'windows') return home !== undefined && isWindowsPath(home) ? fromWindows(home) : profileOf(cwd) ?? profileOf(home);
  return usualHome.test(home ?? '') ? home : usualHome.exec(cwd)?.[0] ?? home;
}

const windowsFolders = new Map(Object.entries({
  'home': '~', 'userprofile': '~', 'homepath': '~', 'onedrive': '~/OneDrive', 'appdata': '~/AppData/Roaming', 'localappdata': '~/AppData/Local',
  'temp': '~/AppData/Local/Temp', 'tmp': '~/AppData/Local/Temp', 'systemdrive': 'C:', 'homedrive': 'C:', 'systemroot': 'C:/Windows',
  'windir': 'C:/Windows', 'programdata': 'C:/ProgramData', 'programfiles': 'C:/Program Files', 'public': 'C:/Users/Public',
}));

/** A leading `$NAME`, `%NAME%` or `$env:NAME` that Windows sets, as the folder that it usually is. */
export const withWindowsFolder = (path: string) => path.replace(/^(?:\$\{?(?:env:)?(\w+)\}?|%(\w+)%)(?=\/|$)/i,
  (whole, name?: string, other?: string) => windowsFolders.get((name ?? other)!.toLowerCase()) ?? whole);

/** On Windows these are WSL's folders or Git Bash's, and any other path from `/` is on the current drive. */
const posixFolder = /^\/(?:tmp|dev|proc|sys|boot|etc|usr|var|opt|srv|bin|home|root|mnt|cygdrive|[a-zA-Z])(?:\/|$)|^\/\//;

function onWindows(written: string, cwd = '') {
  const path = withWindowsFolder(fromWindows(written));
  return path.startsWith('/') && !posixFolder.test(path) && /^[a-z]:/i.test(cwd) ? cwd.slice(0, 2) + path : path;
}

/** With no known folder, a relative path stays relative. */
export function resolvePath(written: string, base: PathBase = {}) {
  const {cwd, system = systemOf(cwd ?? written)} = base;
  const path = system.name === 'windows' ? onWindows(written, cwd) : written;
  if (/^~(?:\/|$)/.test(path)) return system.canonical((homeOf(base) ?? '~') + path.slice(1)) as Path;
  return system.canonical(!cwd || isAnchored(path) ? path : `${cwd}/${path}`) as Path;
}

/** Takes a path that needs no resolving, such as one that a bundle stored or that was found on a disk. */
export const asPath = (text: string) => text as Path;

export const inFolder = (cwd: string | undefined, {home, system}: PathBase): PathBase => ({cwd, home, system});

/** The base of a program's paths, which a `cd` of the same text, or an option, may have put in a `directory`. */
export const inDirectory = (directory: string | undefined, base: PathBase) => inFolder(resolvePath(directory ?? '.', base), base);

/** `below` is taken as it is: a `~` or a `$` at its start is part of a name. */
export const joinPath = (folder: Path, below: string) => (folder.endsWith('/') ? folder + below : `${folder}/${below}`) as Path;

export const isAbsolutePath = (path: Path) => path.startsWith('/') || path.startsWith(':/', 1);

export const isWithin = (path: Path, folder: Path) => path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

export const isEitherWithin = (a: Path, b: Path) => isWithin(a, b) || isWithin(b, a);

/** The root or the temporary folder, which are nobody's project. */
export const isSharedFolder = (folder: Path) => /^(?:\/private|\/var)?\/(?:tmp)?$|^[A-Z]:\/(?:te?mp|Users\/[^/]+\/AppData\/Local\/Temp)?$/i.test(unmounted(folder));

/** Nearest first. */
export function foldersAbove(path: Path) {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  if (path.startsWith(':/', 1)) return (path.length > 3 ? folders.with(-1, path.slice(0, 3)) : []) as Path[];
  return (isAbsolutePath(path) && path !== '/' ? [...folders, '/'] : folders) as Path[];
}

/** The folder that a path lies in. */
export function folderOf(path: Path) {
  const end = path.lastIndexOf('/');
  return end > 2 ? asPath(path.slice(0, end)) : foldersAbove(path)[0];
}

/** Among sorted paths, those below a folder lie from the first of these texts to just before the second. `0` comes after `/`. */
export function boundsBelow(folder: Path) {
  const prefix = folder.replace(/\/$/, '');
  return [`${prefix}/`, `${prefix}0`] as const;
}

// The rest also serves for paths as a command or a tool wrote them.

export const baseName = (path: string) => path.slice(Math.max(path.lastIndexOf('/'), isWindowsPath(path) ? path.lastIndexOf('\\') : -1) + 1);

export const namesOf = (path: string) => path.split('/');

/** The rest of a path that starts with a folder. The root is never taken off. */
export function relativeTo(path: string, folder = '') {
  const prefix = folder.endsWith('/') ? folder : `${folder}/`;
  return prefix !== '/' && path.length > prefix.length && path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** Where a variable or a substitution starts, whose value only the shell knew. */
export const variableStart = /\$[\w({@*]/;

export const hasVariable = (path: string) => variableStart.test(path);

/** It starts at a root, a drive, a home or a variable, so no `cd` moves it. */
export const isAnchored = (path: string) => /^(?:[/~$]|%\w+%)/.test(path) || isWindowsPath(path);

/** `host:path` or `user@host:path`, as scp and rsync write it. */
export const isOnHost = (path: string) => /^(?:[\w.@-]|\$\w|\$\{\w+\})+:/.test(path) && !isWindowsPath(path) && !/^\$env:/i.test(path);

/** A path with any `cd` of the same text applied. */
export function afterCd(path: string, directory: string | undefined) {
  if (isWindowsPath(path)) return fromWindows(path);
  if (path.includes('://')) return path;
  if (directory === undefined || isOnHost(path)) return normalisePath(path);
  if (!isWindowsPath(directory)) return normalisePath(isAnchored(path) ? path : `${directory}/${path}`);
  if (!isAnchored(path)) return fromWindows(`${directory}/${path}`);
  return path.startsWith('/') && !posixFolder.test(path) && directory[1] === ':' ? fromWindows(directory.slice(0, 2) + path) : normalisePath(path);
}

/** What `pwd` would print. A relative folder is where the relative paths already are, so it stands as `.`. */
export const workingFolder = (directory: string | undefined) => (directory !== undefined && isAnchored(directory) ? directory : '.');

/** What only Windows has, so it tells the system by itself. */
const windowsOnly = /^\/[a-z]\/(?:Users|Windows|Program(?: Files|Data))|^(?:%|\$\{?(?:env:|USERPROFILE|(?:LOCAL)?APPDATA|SYSTEM(?:ROOT|DRIVE)|WINDIR))/i;

/** The form that rules are written for: with no host, any home as `~`, any drive as `C:`, and without macOS's `/private`. */
export function genericPath(written: string) {
  const path = windowsOnly.test(written) ? fromGitBash(withWindowsFolder(fromWindows(written))) : unmounted(written);
  if (isWindowsPath(path)) return fromWindows(path).replace(profile, '~').replace(/^[A-Z]:(?:\/$)?/, 'C:');
  return path
    .replace(/^[\w.@-]+:(?=\/[^/]|~)/, '')
    .replace(usualHome, '~')
    .replace(/^~\w+(?=\/|$)/, '~')
    .replace(/^\/private(?=\/(?:tmp|var|etc))/, '');
}
