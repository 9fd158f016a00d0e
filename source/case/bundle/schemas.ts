// A bundle is hostile, so what is taken from its files is held to a shape first.
import * as v from 'valibot';
import {lossKinds, severities} from '../../evidence/finding.ts';
import {formats} from '../../evidence/source.ts';

const text = v.string();
const someText = v.optional(text);
const texts = v.array(text);
const someNumber = v.optional(v.pipe(v.number(), v.finite()));
const flag = v.optional(v.boolean());

const source = v.object({
  file: text,
  bytes: v.number(),
  changedWhileSealed: flag,
  path: text,
  format: v.picklist(formats),
  recordedPath: someText,
  host: someText,
  user: someText,
  home: someText,
  session: someText,
  repository: someText,
  ref: someText,
  compression: v.optional(v.literal('zstd')),
  modified: someNumber,
  changed: someNumber,
  excerpt: v.optional(v.object({key: v.number(), wholeSha256: text, wholeBytes: v.number()})),
});

export const caseSchema = v.object({
  host: someText,
  scope: v.object({sessions: texts, since: someNumber, until: someNumber}),
  sources: v.array(source),
  searched: v.array(v.object({what: text, path: text, status: v.picklist(['found', 'absent', 'unreadable', 'skipped']), detail: someText})),
  settings: v.array(v.object({agent: text, path: text, entries: v.array(v.object({name: text, value: text}))})),
  gaps: v.array(v.object({reason: text, detail: text, affected: texts, session: someText})),
  hostFacts: v.record(text, v.unknown()),
});

const lossKind = v.picklist(lossKinds);

export const matchesSchema = v.object({
  event: text,
  matches: v.array(v.looseObject({
    rule: text,
    family: text,
    title: text,
    severity: v.picklist(severities),
    loses: text,
    part: text,
    targets: v.array(v.looseObject({kind: lossKind, name: text, inferred: flag, remote: flag})),
    script: v.optional(v.object({path: text, text, events: texts})),
  })),
});

export const gitObjectsSchema = v.record(text, text);

export const manifestSchema = v.object({
  bundleId: v.fallback(text, 'unknown'),
  deposeTui: v.optional(v.unknown()),
  files: v.fallback(v.record(text, v.object({sha256: text})), {}),
});
