import {accessSync, constants, existsSync, lstatSync, realpathSync, statSync} from 'node:fs';
import {dirname, join, relative, resolve} from 'node:path';
import {causeOf, DeposeError, usageError} from '../../evidence/error.ts';
import {isWithin} from '../../evidence/paths.ts';

export type Destination = {form: 'folder' | 'zip' | 'stream'; path: string};

const anotherPlace = 'Nothing was left there. Name another place with --out, or stream a zip to another machine with --out -.';

export const cannotWrite = (path: string, cause: unknown, remedy = anotherPlace) =>
  new DeposeError({code: 'output-unwritable', message: `Cannot write ${path}, because ${causeOf(cause)}.`, remedy, cause});

export function refuseWindows() {
  if (process.platform !== 'win32') return;
  throw usageError(
    'Bundles cannot be written on native Windows, where their owner-only permissions would not hold.',
    'Run depose-tui in WSL2.',
  );
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function refuseExisting(path: string) {
  if (lstatSync(path, {throwIfNoEntry: false})) {
    throw usageError(`${path} already exists.`, 'Nothing is ever replaced. Give --out a new name.');
  }
}

/** Links are followed, so that none leads into a bundle unnoticed. */
export function refuseInsideBundle(out: string, bundles: readonly string[]) {
  const path = resolve(out);
  const existing = nearestExisting(path);
  const real = join(realpathSync(existing), relative(existing, path));
  const inside = bundles.find(bundle => existsSync(bundle) && isWithin(real, realpathSync(bundle)));
  if (!inside) return;
  throw usageError(`${path} lies inside the bundle ${inside}, which would then fail to verify.`, 'Give --out a place outside it.');
}

/** Checks, without writing, that something new can be put at `out`. `bundles` are those among the evidence. */
export function destinationOf(out: string, bundles: readonly string[]): Destination {
  refuseWindows();
  if (out === '-') return {form: 'stream', path: out};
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
  return {form: /\.zip$/i.test(path) ? 'zip' : 'folder', path};
}

/** Whether the destination is on a disk that holds any of these places. */
export function sharesDisk({form, path}: Destination, places: Iterable<string>) {
  if (form === 'stream') return false;
  const {dev} = statSync(nearestExisting(path));
  return [...places].some(place => statSync(nearestExisting(resolve(place))).dev === dev);
}
