import {accessSync, constants, existsSync, fstatSync, lstatSync, readlinkSync, realpathSync, statSync} from 'node:fs';
import {dirname, resolve} from 'node:path';
import type {Case} from '../../../case/case.ts';
import {isPathKind} from '../../../model/finding.ts';
import type {Loss} from '../../../model/loss.ts';
import {diskOf, isInside, nearestExisting, realPlace} from '../../../runtime/files.ts';
import {refuseOnWindows} from '../../../runtime/windows.ts';
import {locate} from '../../../sources/confinement.ts';
import {thisHost} from '../../../sources/discovery/hosts.ts';
import {causeOf, DeposeError, usageError} from '../../../util/error.ts';
import {isWindowsPath} from '../../../util/path-systems.ts';
import {asPath, isAbsolutePath} from '../../../util/paths.ts';

/** With `recipients`, the zip or the stream is encrypted to them. */
export type Destination = {form: 'folder' | 'zip' | 'stream'; path: string; recipients: readonly string[]};

const anotherPlace = 'Nothing was left there. Name another place with --out, or stream a zip to another machine with --out -.';

export const cannotWrite = (path: string, cause: unknown, remedy = anotherPlace) =>
  new DeposeError({code: 'output-unwritable', message: `Cannot write ${path}, because ${causeOf(cause)}.`, remedy, cause});

export const refuseWindows = () => refuseOnWindows('Bundles cannot be written on native Windows, where their owner-only permissions would not hold.');

export function refuseExisting(path: string) {
  if (lstatSync(path, {throwIfNoEntry: false})) {
    throw usageError(`${path} already exists.`, 'Nothing is ever replaced. Give --out a new name.');
  }
}

/** Links are followed, so that none leads into a bundle unnoticed. */
export function refuseInsideBundle(out: string, bundles: readonly string[]) {
  const path = resolve(out);
  const real = realPlace(path);
  const inside = bundles.find(bundle => existsSync(bundle) && isInside(real, realpathSync(bundle)));
  if (!inside) return;
  throw usageError(`${path} lies inside the bundle ${inside}, which would then fail to verify.`, 'Give --out a place outside it.');
}

/** Nobody must take a clear bundle for an encrypted one, or the reverse. */
function refuseMisnamed(out: string, isEncrypted: boolean) {
  if (/\.age$/i.test(out) === isEncrypted) return;
  throw isEncrypted
    ? usageError(`${out} cannot be encrypted: an encrypted bundle is one file, named FILE.zip.age.`, `Name it ${out.replace(/(?:\.zip|\/+)?$/i, '.zip.age')}.`)
    : usageError(`${out} is the name of an encrypted file, and no recipient was given.`, 'Add --encrypt-to RECIPIENT, or name a folder or a .zip.');
}

/** Checks, without writing, that something new can be put at `out`. `bundles` are those among the evidence. */
export function destinationOf(out: string, bundles: readonly string[], recipients: readonly string[] = []): Destination {
  refuseWindows();
  if (out === '-') return {form: 'stream', path: out, recipients};
  refuseMisnamed(out, recipients.length > 0);
  const path = resolve(out);
  const folder = nearestExisting(dirname(path));
  try {
    if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder`);
    accessSync(folder, constants.W_OK | constants.X_OK);
  } catch (error) {
    throw cannotWrite(path, error);
  }

  refuseExisting(path);
  refuseInsideBundle(path, bundles);
  return {form: /\.(?:zip|age)$/i.test(path) ? 'zip' : 'folder', path, recipients};
}

export type Place = Pick<Destination, 'form' | 'path'>;

/** For a stream, the file that the shell sends it to, if there is one and the system says which. */
export function fileOf({form, path}: Place) {
  if (form !== 'stream') return path;
  return fstatSync(1).isFile() && existsSync('/proc/self/fd/1') ? readlinkSync('/proc/self/fd/1') : undefined;
}

const onThisHost = (path: string) => (isWindowsPath(path) ? locate(thisHost(), path) : path);

/** Whether the destination is on a disk that holds any of these places. */
export function sharesDisk(destination: Place, places: Iterable<string>) {
  const file = fileOf(destination);
  const disk = file && diskOf(file);
  return disk !== undefined && [...places].flatMap(place => onThisHost(place) ?? []).some(place => diskOf(place) === disk);
}

/**
 * Says so if writing there can overwrite something of which the evidence holds no whole copy.
 * A lost folder always counts, since no log shows that it held nothing more than is known.
 */
export async function diskWarning(opened: Case, destination: Place) {
  const {request, bundles, live, timeline, mask} = opened;
  if (request.demo || bundles.length > 0 || !fileOf(destination)) return undefined;
  const {losses, files} = await opened.recovery();
  const byPath = new Map(files.map(file => [file.path, file]));
  // A log that was named or copied is taken to be this host's if the folder that it worked in is here.
  const wasHere = ({event}: Loss) => live || existsSync(onThisHost(timeline.event(timeline.positionOf(event)!).cwd ?? '') ?? '');
  const lost = losses.find(loss => isPathKind(loss.kind) && isAbsolutePath(asPath(loss.name)) && !loss.detail?.includes('another host')
    && sharesDisk(destination, [loss.name]) && wasHere(loss) && byPath.get(asPath(loss.name))?.state().grade !== 'whole');
  const lack = lost?.kind === 'folder' ? 'may have held files of which the evidence has no copy' : 'has no whole copy in the evidence';
  return lost && mask(`That place is on the same disk as ${lost.name}, which was lost and ${lack}. Any write to that disk can overwrite deleted files.`);
}
