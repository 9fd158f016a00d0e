// A bundle's sources and opinions, as a collection. Without its sources, its events stand in for them.
import {join} from 'node:path';
import type {InferredGap} from '../../model/finding.ts';
import type {Searched, SourceLabel} from '../../model/source.ts';
import {openFileSet} from '../../runtime/verify/open-file-set.ts';
import {emptyCollection, type Collection, type Found} from '../../sources/collection.ts';
import {hostDisk} from '../../sources/disk.ts';
import {DeposeError} from '../../util/error.ts';
import {absence, FileFault, type FileSet} from '../../verify/file-set.ts';
import {bundlePaths} from '../format/manifest.ts';
import {readExtension} from './extension.ts';
import {maskedValues, openedEvents, readOpenings} from './opened-events.ts';
import {blobHolders, secretsAt} from './secret-places.ts';

type Form = 'folder' | 'zip';

export async function openBundleFiles(path: string) {
  return openFileSet(path).catch((error: unknown) => {
    if (!(error instanceof FileFault)) throw error;
    throw new DeposeError({
      code: 'bundle-unreadable',
      message: `Cannot open ${path}. ${error.message}`,
      remedy: 'Ask for a fresh copy of it.',
    });
  });
}

/** `file` must be a regular file among the entries, which were listed without following any link. */
function foundIn(files: FileSet, form: Form, file: string, label: SourceLabel): Found {
  const size = files.entries.get(file)!.bytes;
  return form === 'folder'
    ? {label, size, open: () => hostDisk.open(join(files.name, file))}
    : {label, size, stream: () => files.stream(file)};
}

async function eventsOnly(files: FileSet, form: Form, host: string | undefined): Promise<Pick<Collection, 'found' | 'searched'>> {
  const label: SourceLabel = {path: join(files.name, bundlePaths.events), format: 'depose-events', host};
  const place = {what: 'sealed events', path: label.path};
  const problem = absence(files, bundlePaths.events);
  if (problem) return {found: [], searched: [{...place, status: 'unreadable', detail: problem}]};
  const found = foundIn(files, form, bundlePaths.events, label);
  const values = await readOpenings(files);
  if (values.size === 0) return {found: [found], searched: [{...place, status: 'found'}]};
  return {
    found: [{label, size: found.size, stream: () => openedEvents(files, values)}],
    searched: [
      {...place, status: 'found', detail: 'read with the values from commitments.json put in, so its hash here is not the file\'s own'},
    ],
  };
}

/** Such a copy is read like any other, so nothing else would show that it is not what the sealer analysed. */
const changeOf = ({path, changedWhileSealed}: {path: string; changedWhileSealed?: boolean}): InferredGap[] => (changedWhileSealed
  ? [{reason: 'source_changed', detail: `${path} changed while it was being sealed, so its copy may not be whole.`, affected: []}]
  : []);

export async function bundleCollection(files: FileSet, form: Form): Promise<Collection> {
  const {bundleId, record, notes = [], blobs, hostFiles, gitBundles, opinions, unread} = await readExtension(files);
  const {host, scope, sources = [], settings = [], searched = [], gaps = [], hostFacts, custody} = record ?? {};
  const isDamaged = ({file, bytes}: {file: string; bytes: number}) => absence(files, file) || files.entries.get(file)!.bytes !== bytes;
  const copies = sources.filter(source => !isDamaged(source)).map(({file, bytes: _bytes, changedWhileSealed: _changed, ...label}) =>
    ({file, found: foundIn(files, form, file, {host, ...label})}));
  const lost = sources.filter(source => isDamaged(source)).map(({path, file}): Searched =>
    ({what: 'sealed source', path, status: 'unreadable', detail: `its copy ${file} is missing or not of the sealed size`}));
  const hasSources = copies.length > 0 && lost.length === 0;
  const events = hasSources ? undefined : await eventsOnly(files, form, host);

  // Where case.json does not place every secret, the masked events still show what the sealer took for one.
  const isPlaced = hasSources && unread.searched.length === 0 && record?.placesSecrets;
  const secrets = [
    ...await secretsAt(record?.secrets ?? [], [...copies, ...blobHolders({...blobs, ...hostFiles?.contents})]),
    ...isPlaced ? [] : await maskedValues(files),
  ];
  const hosted = <T extends object>(items: T[]) => items.map(item => ({host, ...item}));
  return {
    ...emptyCollection(),
    bundles: [{
      path: files.name, bundleId, notes, scope, ...opinions, secrets, custody, gitBundles, hostFacts: {...hostFacts, blobs, files: hostFiles},
    }],
    found: events?.found ?? copies.map(({found}) => found),
    searched: hosted([...events?.searched ?? [], ...lost, ...unread.searched, ...searched]),
    settings: hosted(settings),
    // The events include the gaps that were sealed.
    gaps: hosted([...events ? [] : [...gaps, ...sources.flatMap(source => changeOf(source))], ...unread.gaps]),
  };
}
