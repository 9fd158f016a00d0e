// Reads what our own bundles hold besides events and sources. Whatever cannot be used is done without, and is named.
import {join} from 'node:path';
import * as v from 'valibot';
import {notesSchema} from '../../case/notes-schema.ts';
import type {Assessed, InferredGap, Match} from '../../model/finding.ts';
import type {GitBundle} from '../../model/loss.ts';
import type {Searched} from '../../model/source.ts';
import type {HostFacts} from '../../sources/host-facts.ts';
import {isNarrowed} from '../../timeline/scope.ts';
import {fields, parseJson, string} from '../../util/json-values.ts';
import {sumOf} from '../../util/lists.ts';
import {clip} from '../../util/text.ts';
import {absence, readAll, readText, withDigests, type FileSet} from '../../verify/file-set.ts';
import {readJsonLists} from '../../verify/json-lists.ts';
import {bundlePaths, extensionPaths} from '../format/manifest.ts';
import {artifactPaths} from './sealed-case.ts';
import {
  assessedSchema, caseParts, gitBundlesSchema, gitObjectsSchema, hostFilesSchema, hostTopics, manifestSchema, matchesSchema,
} from './shapes.ts';

const mostJsonBytes = 400_000_000;
const mostNamed = 1000;
const otherCaseParts = ['sealedFrom'];

const readJson = async (files: FileSet, path: string) => parseJson(await readText(files, path, mostJsonBytes));

/** Holds the parts of a bundle's files to their shapes, and keeps the list of those that were passed over. */
class Unread {
  readonly gaps: InferredGap[] = [];
  readonly searched: Searched[] = [];

  constructor(private readonly bundle: string) {}

  /** A part that is as it was sealed, so no failed check will speak of it. `item` may have a path and a host of its own. */
  add(file: string, part: string, why: string, item?: unknown) {
    if (this.gaps.length > mostNamed) return;
    const [path, host] = [string(fields(item)['path']), string(fields(item)['host'])];
    const name = this.gaps.length === mostNamed ? 'More than is listed here' : [part, path].filter(Boolean).join(' ');
    const detail = `${name}, in ${join(this.bundle, file)}, was not read, because ${why}.`;
    this.gaps.push({reason: 'bundle_part_unread', detail, affected: [], ...host && {host}});
    this.searched.push({what: part, path: path ?? join(this.bundle, file), status: 'unreadable', detail: why, ...host && {host}});
  }

  shaped<Schema extends v.GenericSchema>(file: string, part: string, schema: Schema, item: unknown) {
    const {success, output, issues} = v.safeParse(schema, item, {abortEarly: true});
    if (success) return output;
    const [{type, received}] = issues;
    const field = v.getDotPath(issues[0]);
    const isNewWord = field && (type === 'picklist' || type === 'literal');
    this.add(file, part, `this version does not know its ${isNewWord ? `${field}, ${clip(received, 60)}` : 'form'}`, item);
    return undefined;
  }

  list<Schema extends v.GenericSchema>(file: string, part: string, schema: Schema, items: unknown) {
    return (this.shaped(file, `${part} list`, v.array(v.unknown()), items) ?? [])
      .flatMap(item => this.shaped(file, part, schema, item) ?? []) as Array<v.InferOutput<Schema>>;
  }
}

function hostFactsOf(topics: Record<string, unknown>, unread: Unread): HostFacts {
  return Object.fromEntries(Object.entries(topics).flatMap(([name, facts]) => {
    const schema = Object.hasOwn(hostTopics, name) ? hostTopics[name as keyof typeof hostTopics] : v.never();
    const shaped = unread.shaped(extensionPaths.case, `What was learnt from the host under "${clip(name, 60)}"`, schema, facts);
    return shaped ? [[name, shaped]] : [];
  }));
}

function caseRecord(json: unknown, unread: Unread) {
  const file = extensionPaths.case;
  const record = v.parse(v.record(v.string(), v.unknown()), json);
  for (const name of Object.keys(record).filter(each => !Object.hasOwn(caseParts, each) && !otherCaseParts.includes(each))) {
    unread.add(file, `The part "${clip(name, 60)}"`, 'this version does not know it');
  }

  const {custody, ...topics} = unread.shaped(file, 'What git said, and the custody record', caseParts.hostFacts, record['hostFacts']) ?? {};
  return {
    host: unread.shaped(file, 'The host', caseParts.host, record['host']),
    scope: unread.shaped(file, 'The scope', caseParts.scope, record['scope']),
    hostFacts: hostFactsOf(topics, unread),
    custody,
    sources: unread.list(file, 'Sealed source', caseParts.sources, record['sources']),
    searched: unread.list(file, 'Searched place', caseParts.searched, record['searched']),
    settings: unread.list(file, 'Agent settings', caseParts.settings, record['settings']),
    gaps: unread.list(file, 'Sealed gap', caseParts.gaps, record['gaps']),
    secrets: unread.list(file, 'Place of a secret', caseParts.secrets, record['secrets'] ?? []),
  };
}

async function readOpinions(files: FileSet) {
  const opinions = {matches: new Map<string, Match[]>(), assessments: new Map<string, Assessed>()};
  await readJsonLists(files, extensionPaths.findings, {
    matches(item) {
      const {event, matches} = v.parse(matchesSchema, item);
      opinions.matches.set(event, matches);
    },
    findings(item) {
      const {event, assessment, reasons} = v.parse(assessedSchema, item);
      if (assessment) opinions.assessments.set(event, {assessment, reasons});
    },
  });
  return opinions;
}

export async function readExtension(files: FileSet) {
  const manifest = await readJson(files, bundlePaths.manifest).then(json => v.parse(manifestSchema, json)).catch(() => undefined);
  const {digestOf} = withDigests(files);
  const unread = new Unread(files.name);
  const isOurs = manifest ? Boolean(manifest.deposeTui) : files.entries.has(extensionPaths.case);

  /** A file whose hash is not the manifest's is left unread. That it is damaged is the verifier's to report. */
  async function read<T>(path: string, take: () => Promise<T>) {
    const listed = manifest?.files[path]?.sha256;
    const isAbsent = absence(files, path) !== undefined;
    if (!isOurs || (isAbsent && (!listed || files.entries.has(bundlePaths.disclosure)))) return undefined;
    if (isAbsent || !listed || await digestOf(path).catch(() => undefined) !== listed) {
      const detail = isAbsent ? 'it is missing' : 'the manifest does not vouch for it';
      unread.searched.push({what: 'Sealed file', path: join(files.name, path), status: 'unreadable', detail});
      return undefined;
    }

    return take().catch(() => {
      unread.add(path, 'The whole file', 'this version does not know its form');
      return undefined;
    });
  }

  async function readGitBundles() {
    const listed = v.parse(gitBundlesSchema, await readJson(files, artifactPaths.gitBundles));
    const bundles: GitBundle[] = [];
    for (const {file, failure, ...about} of listed) {
      const room = mostJsonBytes - sumOf(bundles, ({bytes}) => bytes?.length ?? 0);
      const bytes = file === undefined ? undefined : await read(file, async () => readAll(files, file, room));
      bundles.push(bytes ? {...about, bytes} : {...about, failure: failure ?? 'their sealed copy is damaged'});
    }

    return bundles;
  }

  const {case: casePath, notes, findings} = extensionPaths;
  return {
    bundleId: manifest?.bundleId ?? 'unknown',
    record: await read(casePath, async () => {
      const json = await readJson(files, casePath);
      const record = caseRecord(json, unread);
      // Only a narrowed case can have inherited any, and release 0.1.0 did not say where.
      return {...record, placesSecrets: 'secrets' in fields(json) || (record.scope && !isNarrowed(record.scope))};
    }),
    notes: await read(notes, async () => unread.list(notes, 'Examiner\'s note', notesSchema.item, await readJson(files, notes))),
    blobs: await read(artifactPaths.gitObjects, async () => v.parse(gitObjectsSchema, await readJson(files, artifactPaths.gitObjects))),
    hostFiles: await read(artifactPaths.hostFiles, async () => v.parse(hostFilesSchema, await readJson(files, artifactPaths.hostFiles))),
    gitBundles: await read(artifactPaths.gitBundles, readGitBundles),
    opinions: await read(findings, async () => readOpinions(files)),
    unread,
  };
}
