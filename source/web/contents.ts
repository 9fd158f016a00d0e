// What a record that passed says. Only what a signature covers is shown.
import {sha256Hex} from '#sha256';
import {extensionPaths} from '../bundle/format/manifest.ts';
import {causeOf} from '../util/error.ts';
import {fields, parseObject, string} from '../util/json-values.ts';
import {clip, counted} from '../util/text.ts';
import {readBundle, type Bundle} from '../verify/bundle/manifest.ts';
import {loneRecordIn} from '../verify/companions.ts';
import {absence, readAll, type FileSet} from '../verify/file-set.ts';
import {packManifest} from '../verify/receipt-formats.ts';
import {element, facts, hint, timeInWords} from './dom.ts';
import {disclosedEvents, logEntries, receiptCard} from './events.ts';
import type {Examined} from './examine.ts';
import {inertMarkdown} from './markdown.ts';

const mostAccountBytes = 3_000_000;
const mostCaseBytes = 100_000_000;

/** Undefined unless the file is the very one that the signed manifest lists. */
async function sealedText({files, listed}: Bundle, path: string, limit: number) {
  const entry = listed?.get(path);
  if (!entry || absence(files, path) || files.entries.get(path)!.bytes !== entry.bytes) return undefined;
  const bytes = await readAll(files, path, limit);
  return sha256Hex(bytes) === entry.sha256 ? new TextDecoder().decode(bytes) : undefined;
}

const section = (heading: string, ...children: Node[]) => element('section', 'contents', element('h3', '', heading), ...children);

/** What cannot be shown takes nothing from the verdict. */
const orWhyNot = async (making: Promise<Node[]>) =>
  making.catch((error: unknown) => [hint(`It was checked, and cannot be shown here: ${causeOf(error)}`)]);

async function caseFacts(bundle: Bundle) {
  const {host, hostFacts} = parseObject(await sealedText(bundle, extensionPaths.case, mostCaseBytes) ?? '') ?? {};
  const {caseName, examiner} = fields(fields(hostFacts)['custody']);
  const {producedAt, session, counts} = bundle.manifest;
  const named = (value: unknown) => clip(string(value) ?? (bundle.isDisclosure ? '' : 'Not recorded'), 500);
  const period = session?.startedAt && session.endedAt && `${timeInWords(session.startedAt)} to ${timeInWords(session.endedAt)}`;
  return [facts([
    ['Case', named(caseName)],
    ['Examiner', named(examiner)],
    ['Host', clip(string(host) ?? '', 500)],
    ['Holds', typeof counts.events === 'number' ? counted(counts.events, 'event') : undefined],
    ['Period', period || undefined],
    ['Sealed', producedAt && `${timeInWords(producedAt)}, by the sender's clock`],
  ])];
}

async function account(bundle: Bundle, isRewritten: boolean) {
  const path = extensionPaths.narrativeMarkdown;
  const text = await sealedText(bundle, path, mostAccountBytes);
  if (text === undefined) {
    return [hint(isRewritten ? 'It is not shown, because it was rewritten after sealing.' : 'The bundle has no account that its signature covers.')];
  }

  const which = isRewritten ? ` ${extensionPaths.narrativeHtml} was rewritten: do not open or pass on that one.` : '';
  return [hint(`This is ${path}, exactly as it was sealed. The words are the sender's, and not this page's.${which}`), inertMarkdown(text)];
}

export const logPathIn = async (files: FileSet) => (files.entries.has(packManifest) ? undefined : await loneRecordIn(files))?.path ?? 'session.jsonl';

/** `about` is short, and stands with the verdict. `rest` may run to many pages. */
export async function contentsOf({report, files, log, statement}: Examined): Promise<{about: Node[]; rest: Node[]}> {
  if (!report.ok || report.proves.length === 0) return {about: [], rest: []};
  const masked = 'Secrets that this page recognises are masked.';
  if (statement) return {about: [], rest: [section('The call, as it was signed', hint(masked), receiptCard(statement.predicate))]};
  if (log) {
    const about = facts([['Session', log.session ?? undefined], ['Agent', log.agent ?? undefined]]);
    const entries = await orWhyNot(logEntries(files, await logPathIn(files), log));
    return {about: [section('The log', about)], rest: [section('Its entries', hint('It holds hashes of calls and results, and never their text.'), ...entries)]};
  }

  const bundle = await readBundle(files);
  const chain = report.checks.find(({name}) => name === 'chain-replay')!.detail;
  return {
    about: [section(bundle.isDisclosure ? 'The bundle that this is from' : 'The case', ...await orWhyNot(caseFacts(bundle)))],
    rest: [bundle.isDisclosure
      ? section('The events, as they were signed', hint(`${chain} ${masked}`), ...await orWhyNot(disclosedEvents(files)))
      : section('The account', ...await orWhyNot(account(bundle, report.bundle?.narrative !== undefined)))],
  };
}
