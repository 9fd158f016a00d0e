import {basename, dirname, isAbsolute, join, parse, relative, sep} from 'node:path';
import {isInside} from '../runtime/files.ts';
import {errorCode} from '../util/error.ts';
import {folded, foldFor, fromWindows, ignoresCase, systemOf} from '../util/path-systems.ts';
import {hostDisk, type Disk, type DiskEntry} from './disk.ts';

/** Where a search may go, and how the evidence's own spelling of a path leads there. */
export type Confinement = {
  disk: Disk;
  /** No path or link leads out of this folder. Absent on a live host. */
  boundary?: string;
  /** What the evidence calls the boundary: `/` or `C:/` for an image, the original home for a copy of one. */
  recordedAs?: string;
  /** On a live host, another user's link may lead only to that user's own files. */
  owner?: number;
  /** Under WSL, the folder in which Windows' drives are mounted. */
  drivesAt?: string;
};

export type ResolvedEntry = DiskEntry & {path: string};

export const liveHost: Confinement = {disk: hostDisk};

const mostLinks = 40;

/** The names below a folder of the evidence, by that folder's own system. */
function namesBelow(folder: string, recorded: string) {
  const [top, names] = [folder, systemOf(folder).canonical(recorded)].map(path => path.replace(/\/$/, '').split('/')) as [string[], string[]];
  const fold = foldFor(folder);
  return top.every((name, index) => index < names.length && fold(name) === fold(names[index]!)) ? names.slice(top.length).join('/') : undefined;
}

/** Where a path that the evidence names can be read, if that is inside the boundary. No server is ever asked. */
export function locate({boundary, recordedAs, drivesAt}: Confinement, recorded: string) {
  if (boundary === undefined) {
    const [, drive, below] = (drivesAt !== undefined && /^([A-Z]):(.*)/s.exec(fromWindows(recorded))) || [];
    if (drive) return join(drivesAt!, drive.toLowerCase(), join('/', below!));
    return isAbsolute(recorded) && !/^[\\/]{2}/.test(recorded) ? join(recorded) : undefined;
  }

  if (isAbsolute(recorded) && isInside(join(recorded), boundary)) return join(recorded);
  const below = recordedAs === undefined || !/^(?:[\\/]|[a-z]:)/i.test(recorded) ? undefined : namesBelow(recordedAs, recorded);
  const path = below === undefined ? undefined : join(boundary, below);
  return path !== undefined && isInside(path, boundary) ? path : undefined;
}

/** The reverse of `locate`. */
export function asRecorded({boundary, recordedAs, drivesAt}: Confinement, path: string) {
  if (boundary !== undefined) return recordedAs !== undefined && isInside(path, boundary) ? join(recordedAs, relative(boundary, path)) : path;
  const [, drive, below = ''] = (drivesAt !== undefined && /^([a-z])(?:\/(.*))?$/s.exec(relative(drivesAt, path))) || [];
  return drive ? `${drive.toUpperCase()}:/${below}` : path;
}

const longestName = 255;

function inspect(disk: Disk, path: string) {
  try {
    return disk.inspect(path);
  } catch (error) {
    // A name that no disk could hold is absent, while a path that is only too deep may be there.
    if (errorCode(error) === 'ENOTDIR' || Buffer.byteLength(basename(path)) > longestName && errorCode(error) === 'ENAMETOOLONG') return undefined;
    throw error;
  }
}

/** What a folder holds under a name. A copy from Windows or macOS may lie on a disk that minds letter case, though its own did not. */
export function entryIn({disk, recordedAs}: Confinement, folder: string, name: string): ResolvedEntry | undefined {
  const at = (path: string) => {
    const entry = inspect(disk, path);
    return entry && {...entry, path};
  };

  const exact = at(join(folder, name));
  if (exact !== undefined || recordedAs === undefined || !ignoresCase(recordedAs) || inspect(disk, folder)?.type !== 'folder') return exact;
  const other = disk.list(folder).find(each => folded(each) === folded(name));
  return other === undefined ? undefined : at(join(folder, other));
}

/** The deepest that holds both paths, and at least `top`. */
function sharedFolder(path: string, other: string, top: string): string {
  if (other === top || !isInside(other, top)) return top;
  return isInside(path, other) ? other : sharedFolder(path, dirname(other), top);
}

/**
 * Follows a path's links one by one, as the recorded host would have. Undefined if nothing is there; throws if it may not be followed.
 * `known` is a path that this gave before, so that the folders which the two share hold no link, and are not looked at again.
 */
export function reach(confinement: Confinement, path: string, known?: string): ResolvedEntry | undefined {
  const {disk, boundary, owner} = confinement;
  const top = boundary ?? parse(path).root;
  let current = sharedFolder(path, known ?? top, top);
  let pending = relative(current, path).split(sep);
  let links = 0;
  let entry = inspect(disk, current);
  while (entry && pending.length > 0) {
    const name = pending.shift()!;
    if (name === '..' && current === boundary) throw new Error('it leads out of the evidence');
    const next = entryIn(confinement, current, name);
    [entry, current] = [next, next?.path ?? current];
    if (entry?.type !== 'symlink') continue;
    if (++links > mostLinks) throw new Error('it is a loop of symbolic links');
    const target = disk.linkTarget(current);
    const inside = isAbsolute(target) ? locate(confinement, target) : target;
    if (inside === undefined) throw new Error(`it is a link that leads out of the evidence, to ${target}`);
    pending = [...(isAbsolute(target) ? relative(top, inside) : inside).split(sep), ...pending];
    current = isAbsolute(target) ? top : dirname(current);
    entry = inspect(disk, current);
  }

  if (entry?.type === 'file' && links > 0 && owner !== undefined && entry.owner !== owner) {
    throw new Error('it is a link to another user\'s file');
  }

  return entry && {...entry, path: current};
}
