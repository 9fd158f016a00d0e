// A bundle is hostile, so what is taken from its files is held to a shape first.
import * as v from 'valibot';
import {fate, listedFile} from '../../capture/copies/parse-list.ts';
import {conversions} from '../../git/conversions.ts';
import {origins, sayings} from '../../git/versions.ts';
import type {HostFileFacts} from '../../host/facts.ts';
import {assessments, lossKinds, severities} from '../../model/finding.ts';
import type {SourceLabel} from '../../model/source.ts';
import {mostUnescaped} from '../../secrets/held.ts';
import {formats} from '../../sources/formats.ts';
import type {HostFacts} from '../../sources/host-facts.ts';
import {asPath} from '../../util/paths.ts';

/** A schema for every field, so that one which is added to the type cannot be forgotten here. */
type Shapes<Type> = {[Name in keyof Required<Type>]: v.GenericSchema<unknown, Type[Name]>};

const text = v.string();
const someText = v.optional(text);
const texts = v.array(text);
const path = v.pipe(text, v.transform(asPath));
const number = v.pipe(v.number(), v.finite());
const someNumber = v.optional(number);
const flag = v.optional(v.boolean());
const byKey = <Schema extends v.GenericSchema>(schema: Schema) => v.optional(v.record(text, schema), {});

const sourceLabel = {
  path: text,
  format: v.picklist(formats),
  recordedPath: someText,
  host: someText,
  user: someText,
  home: someText,
  session: someText,
  cwd: someText,
  repository: v.optional(path),
  ref: someText,
  compression: v.optional(v.literal('zstd')),
  subagent: someText,
  isWindowCopy: flag,
  modified: someNumber,
  changed: someNumber,
  extract: v.optional(v.object({
    version: v.number(), storeBytes: v.number(), storeModified: someNumber, walBytes: someNumber, walModified: someNumber, documents: texts,
  })),
  excerpt: v.optional(v.object({key: v.number(), wholeSha256: text, wholeBytes: v.number()})),
} satisfies Shapes<SourceLabel>;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const place = v.object({
  file: text, offset: count, length: count, unescaped: v.pipe(count, v.maxValue(mostUnescaped)), start: count, end: count,
});

const stored = {blob: text, size: someNumber, conversion: v.optional(v.picklist(conversions))};
const committedFile = v.object({...stored, changedIn: someText, changedAt: someNumber});
const version = v.object({
  ...stored, origin: v.picklist(origins), repository: text, holder: someText, time: someNumber, takenBy: someText, only: someText, doubt: someText,
  isAside: flag,
});
const seen = v.object({says: v.picklist(sayings), time: someNumber, blob: someText});

export const hostTopics = {
  git: v.optional(v.object({
    drops: byKey(v.nullable(texts)),
    doubts: byKey(v.object({cause: text, ids: v.optional(texts)})),
    commits: byKey(v.nullable(v.object({id: text, subject: text}))),
    trees: byKey(v.record(text, committedFile)),
    treesOf: byKey(texts),
    stashes: byKey(texts),
    droppedTips: byKey(v.array(v.object({id: text, repository: text, how: v.picklist(['stash', 'reset', 'branch'])}))),
    seen: byKey(v.record(text, seen)),
    versions: byKey(v.record(text, version)),
    unanswered: byKey(texts),
    failures: byKey(text),
    isGitMissing: v.optional(v.literal(true)),
  })),
} satisfies Shapes<Omit<HostFacts, 'blobs' | 'files'>>;

const stretch = v.object({session: text, host: someText, from: someText, before: someText});
const incidentScope = v.object({id: text, stretches: v.array(stretch), events: texts});

/** The parts of case.json. Each is read by itself, and each entry of a list too, so one that does not fit costs no other. */
export const caseParts = {
  host: someText,
  scope: v.object({sessions: texts, since: someNumber, until: someNumber, incidents: v.optional(v.array(incidentScope))}),
  hostFacts: v.record(text, v.unknown()),
  sources: v.object({file: text, bytes: v.number(), changedWhileSealed: flag, ...sourceLabel}),
  searched: v.object({
    what: text, path: text, status: v.picklist(['found', 'absent', 'unreadable', 'skipped']), detail: someText, host: someText,
  }),
  settings: v.object({agent: text, path: text, host: someText, entries: v.array(v.object({name: text, value: text}))}),
  gaps: v.object({reason: text, detail: text, affected: texts, session: someText, host: someText}),
  secrets: v.object({kind: text, places: v.array(place)}),
};

export const matchesSchema = v.object({
  event: text,
  matches: v.array(v.looseObject({
    rule: text,
    family: text,
    title: text,
    severity: v.picklist(severities),
    loses: text,
    part: text,
    targets: v.array(v.looseObject({kind: v.picklist(lossKinds), name: text, inferred: flag, remote: flag})),
    script: v.optional(v.object({path: text, text, events: texts})),
  })),
});

export const assessedSchema = v.object({
  event: text,
  assessment: v.optional(v.picklist(assessments)),
  reasons: v.optional(v.array(v.object({code: text, text, event: text})), []),
});

export const gitObjectsSchema = v.record(text, text);
export const gitBundlesSchema = v.array(v.object({repository: text, commits: texts, file: someText, failure: someText}));

export const manifestSchema = v.object({
  bundleId: v.fallback(text, 'unknown'),
  deposeTui: v.optional(v.unknown()),
  files: v.fallback(v.record(text, v.object({sha256: text})), {}),
});

const sha256 = v.pipe(text, v.regex(/^[\da-f]{64}$/));
const name = v.pipe(text, v.regex(/^(?!\.\.?$)[^/]+$/));

export const hostFilesSchema: v.GenericSchema<unknown, HostFileFacts> = v.object({
  entries: byKey(v.union([
    v.object({type: v.literal('absent'), nearest: path}),
    v.object({type: v.picklist(['file', 'folder', 'symlink', 'special']), size: number, modified: someNumber, changed: someNumber}),
  ])),
  names: byKey(v.array(name)),
  digests: byKey(v.object({sha256, blob: text, lines: someNumber})),
  reads: byKey(sha256),
  stored: byKey(v.array(v.object({path, says: v.picklist(['exists', 'absent', 'changed']), time: someNumber}))),
  copies: byKey(v.object({
    from: text,
    time: number,
    isTaken: flag,
    isExact: v.boolean(),
    doubt: someText,
    note: someText,
    sha256: v.optional(sha256),
  })),
  kept: byKey(v.object({files: v.array(v.object({...listedFile.entries, fate: v.optional(fate)})), isWhole: v.boolean()})),
  faults: byKey(texts),
  contents: byKey(text),
});
