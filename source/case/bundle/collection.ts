import {join} from 'node:path';
import * as v from 'valibot';
import {type Collection, emptyCollection, type Found, type Sealed} from '../../collect/collection.ts';
import {hostDisk} from '../../collect/disk.ts';
import {DeposeError} from '../../evidence/error.ts';
import type {InferredGap, Match} from '../../evidence/finding.ts';
import type {Searched, SourceLabel} from '../../evidence/source.ts';
import {extensionPaths} from '../../format/extension.ts';
import {bundlePaths} from '../../format/manifest.ts';
import {openRecord} from '../../platform/record-files.ts';
import {withDigests} from '../../verify/digests.ts';
import {readJsonLists} from '../../verify/json-lists.ts';
import {parseJson} from '../../verify/json-values.ts';
import {absence, RecordFault} from '../../verify/read.ts';
import type {RecordFiles} from '../../verify/record-files.ts';
import {notesSchema} from '../notes-schema.ts';
import {readText} from '../../verify/text-lines.ts';
import {openedEvents, readOpenings} from './opened-events.ts';
import {caseSchema, gitObjectsSchema, manifestSchema, matchesSchema} from './schemas.ts';
import {artifactPaths} from './sealed-case.ts';

type Form = 'folder' | 'zip';

const mostJsonBytes = 400_000_000;

export async function openBundleFiles(path: string) {
  return openRecord(path).catch((error: unknown) => {
    if (!(error instanceof RecordFault)) throw error;
    throw new DeposeError({
      code: 'bundle-unreadable',
      message: `Cannot open ${path}. ${error.message}`,
      remedy: 'Ask for a fresh copy of it.',
    });
  });
}

/** Damage is the verifier's to report. Here a file that cannot be used is simply done without. */
const unlessDamaged = async <T>(reading: Promise<T>) => reading.catch(() => undefined);

async function readShaped<Schema extends v.GenericSchema>(files: RecordFiles, path: string, schema: Schema) {
  return v.parse(schema, parseJson(await readText(files, path, mostJsonBytes)), {abortEarly: true});
}

async function readMatches(files: RecordFiles) {
  const byEvent = new Map<string, Match[]>();
  await readJsonLists(files, extensionPaths.findings, {
    matches(item) {
      const {event, matches} = v.parse(matchesSchema, item);
      byEvent.set(event, matches);
    },
  });
  return byEvent;
}

/** `file` must be a regular file among the entries, which were listed without following any link. */
function foundIn(files: RecordFiles, form: Form, file: string, label: SourceLabel): Found {
  const size = files.entries.get(file)!.bytes;
  return form === 'folder'
    ? {label, size, open: () => hostDisk.open(join(files.name, file))}
    : {label, size, stream: () => files.stream(file)};
}

async function eventsOnly(files: RecordFiles, form: Form, host: string | undefined): Promise<Pick<Collection, 'found' | 'searched'>> {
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

/** What our own bundles hold besides events. A file whose hash is not the manifest's is left unread. */
async function readExtension(files: RecordFiles, listed: Record<string, {sha256: string}>) {
  const {digestOf} = withDigests(files);
  async function ifIntact<T>(path: string, read: (path: string) => Promise<T>) {
    if (absence(files, path)) return undefined;
    return await digestOf(path) === listed[path]?.sha256 ? read(path) : undefined;
  }

  const shaped = async <Schema extends v.GenericSchema>(path: string, schema: Schema) =>
    unlessDamaged(ifIntact(path, async () => readShaped(files, path, schema)));
  return {
    record: await shaped(extensionPaths.case, caseSchema),
    notes: await shaped(extensionPaths.notes, notesSchema),
    blobs: await shaped(artifactPaths.gitObjects, gitObjectsSchema),
    matches: await unlessDamaged(ifIntact(extensionPaths.findings, async () => readMatches(files))),
  };
}

/** Such a copy is read like any other, so nothing else would show that it is not what the sealer analysed. */
const changeOf = ({path, changedWhileSealed}: {path: string; changedWhileSealed?: boolean}): InferredGap[] => (changedWhileSealed
  ? [{reason: 'source_changed', detail: `${path} changed while it was being sealed, so its copy may not be whole.`, affected: []}]
  : []);

export async function bundleCollection(files: RecordFiles, form: Form): Promise<Collection> {
  const manifest = await unlessDamaged(readShaped(files, bundlePaths.manifest, manifestSchema));
  const {record, notes = [], blobs, matches} = await readExtension(files, manifest?.deposeTui ? manifest.files : {});
  const {host, scope, settings = [], hostFacts} = record ?? {};
  const bundleId = manifest?.bundleId ?? 'unknown';
  const sealed: Sealed = {path: files.name, bundleId, host, notes, scope, matches, hostFacts: {...hostFacts, ...blobs && {blobs}}};
  const collection = {...emptyCollection(), host, settings, bundles: [sealed]};

  const damaged = record?.sources.filter(({file, bytes}) => absence(files, file) || files.entries.get(file)!.bytes !== bytes);
  if (record && damaged?.length === 0) {
    const found = record.sources.map(({file, bytes: _bytes, changedWhileSealed: _changed, ...label}) =>
      foundIn(files, form, file, {host, ...label}));
    return {...collection, found, searched: record.searched, gaps: [...record.gaps, ...record.sources.flatMap(source => changeOf(source))]};
  }

  const {found, searched} = await eventsOnly(files, form, host);
  const lost = (damaged ?? []).map(({path, file}): Searched =>
    ({what: 'sealed source', path, status: 'unreadable', detail: `its copy ${file} is missing or not of the sealed size`}));
  return {...collection, found, searched: [...searched, ...lost]};
}
