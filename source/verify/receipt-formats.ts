// What Perathos and agent-custody have in common: how their files are told apart, and how their own tools report.
import {printable} from '../util/text.ts';
import type {Checklist} from './check.ts';
import {loneRecordIn, partText, type Part} from './companions.ts';
import type {FileSet} from './file-set.ts';
import type {Report} from './report.ts';

/** A result in the common form, and as its own format's tools print it. */
export type ReceiptVerdict<Json = object> = {report: Report; text: string; json: Json};

export const packManifest = 'MANIFEST.json';

/** A pack that has lost its manifest is still one, and fails, if it has more than a log with its head and anchors. */
export const isPerathosPack = ({entries}: FileSet) => entries.has(packManifest)
  || (entries.has('session.jsonl') && [...entries.keys()].some(path => /^(?:(?:preconditions|approvals)\/|approvers\.json$|REPORT\.|VERIFY\.md$)/.test(path)));

/** Which kind of receipt record this is, if any. */
export const receiptFormatOf = async (files: FileSet) => (isPerathosPack(files) ? 'perathos-pack' : (await loneRecordIn(files))?.kind);

const mostPartsShown = 20;

/** Says first what each of several files was taken for. */
export function withParts<Json>(verdict: ReceiptVerdict<Json>, parts: readonly Part[] = []): ReceiptVerdict<Json> {
  if (parts.length === 0) return verdict;
  const lines = parts.toSorted((a, b) => Number(b.isUsed) - Number(a.isUsed)).slice(0, mostPartsShown).map(part => printable(partText(part)));
  if (parts.length > lines.length) lines.push(`There are ${parts.length - lines.length} more files.`);
  const files = parts.map(({path, kind, isUsed}) => ({path, kind, isUsed}));
  return {...verdict, text: [...lines, '', verdict.text].join('\n'), report: {...verdict.report, files}};
}

/** A check as those tools report it. */
type ReceiptCheck = {name: string; ok: boolean; detail?: string};

export type ReceiptChecks = {ok: boolean; checks: ReceiptCheck[]; warnings: string[]};

export function receiptChecks({results, warnings}: Checklist): ReceiptChecks {
  const checks = results.map(({name, status, detail}) => ({name, ok: status !== 'FAIL', ...(detail ? {detail} : {})}));
  return {ok: checks.every(({ok}) => ok), checks, warnings};
}

export const checkLines = ({checks, warnings}: ReceiptChecks) => [
  ...checks.map(({name, ok, detail}) => `${ok ? 'PASS' : 'FAIL'}  ${name}${detail ? `  (${detail})` : ''}`),
  ...warnings.map(warning => `WARN  ${warning}`),
];

type Conclusion = Pick<Report, 'format' | 'answers' | 'proves' | 'doesNotProve' | 'end'> & {passWords: string[]};

/** The same checks in the report that every format shares. */
export const receiptReport = ({ok, checks, warnings}: ReceiptChecks, {format, passWords, ...sentences}: Conclusion): Report => ({
  ok,
  warnings,
  format,
  checks: checks.map(check => ({name: check.name, status: check.ok ? 'OK' : 'FAIL', detail: check.detail ?? ''})),
  ...sentences,
  verdict: ok ? `PASS ${passWords.join(' ')}` : `FAIL ${checks.filter(check => !check.ok).map(({name}) => name).join('; ')}`,
});

/** Given all the text of a result, makes the function that hides its secrets. */
export type MaskerFor = (text: string) => Promise<(text: string) => string>;

/** A copy of plain data with its secrets hidden. An envelope's payload goes whole, since base64 would carry them past the masker. */
export async function masked<T>(data: T, maskerFor: MaskerFor | undefined) {
  if (!maskerFor) return data;
  const strings: string[] = [];
  const json = JSON.stringify(data, function (this: object, key, value: unknown) {
    if (key === 'payload' && 'payloadType' in this) return '[masked]';
    if (typeof value === 'string') strings.push(`${key}: ${value}`);
    return value;
  });
  const mask = await maskerFor(strings.join('\n'));
  return JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? mask(value) : value)) as T;
}
