import {DeposeError} from '../evidence/error.ts';
import {bundlePaths} from '../format/manifest.ts';
import {verifyBundle, type VerifyOptions} from './bundle/verify-bundle.ts';
import type {RecordFiles} from './record-files.ts';
import type {Report} from './report.ts';
import type {Trust} from './trust.ts';

/** Any of these marks a bundle, so that one with files removed still fails as a bundle. */
const isBundle = ({entries}: RecordFiles) =>
  [bundlePaths.events, bundlePaths.signatures, bundlePaths.ruleset, bundlePaths.disclosure].some(path => entries.has(path));

export async function verifyRecord(files: RecordFiles, trust: Trust = {}, options: VerifyOptions = {}): Promise<Report> {
  if (isBundle(files)) return verifyBundle(files, trust, options);
  throw new DeposeError({code: 'unrecognised', message: `${files.name} is not a record.`, remedy: 'Give a bundle.'});
}
