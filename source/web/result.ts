// The report for someone who is no programmer.
import {sha256Hex} from '#sha256';
import {nameOf, readCertificates} from '../bundle/format/timestamp-certificates.ts';
import {capitalised, clip, counted, printable} from '../util/text.ts';
import {failuresOf, someOf, type Status} from '../verify/check.ts';
import {partText} from '../verify/companions.ts';
import {formatNames, type Report} from '../verify/report.ts';
import {caveatOf} from './chosen-files.ts';
import {contentsOf, logPathIn} from './contents.ts';
import {element, facts, sentence, timeInWords} from './dom.ts';
import {brokenEntryInWords, brokenInWords} from './events.ts';
import type {Examined, Typed, Uses} from './examine.ts';
import type {Given, Item} from './given.ts';
import {headlineOf, isUnpinned, type Tone} from './headline.ts';
import {inPageWords} from './wording.ts';

const tones: Record<Status, Tone> = {OK: 'good', WARN: 'caution', FAIL: 'bad', SKIPPED: 'neutral'};
const marks: Record<Tone, string> = {good: '✓', caution: '!', bad: '✗', neutral: '–'};

const plain = (text: string) => sentence(inPageWords(text));

export const banner = (tone: Tone, heading: string, ...sentences: string[]) => Object.assign(
  element('div', `verdict ${tone}`, element('h2', '', heading), ...sentences.filter(Boolean).map(text => element('p', '', ...plain(text)))),
  {role: 'alert'},
);

type Row = readonly [tone: Tone, label: string, text: string];

const rowOf = ([tone, label, text]: Row) =>
  element('div', `answer ${tone}`, element('span', 'mark', marks[tone]), element('b', '', label), element('span', '', ...plain(text)));

/** Only a bundle's checks map onto the three questions one by one. */
function answerTones(report: Report): Tone[] {
  const {ok, bundle, checks, end, verdict} = report;
  if (!bundle && !ok) return ['bad', 'neutral', 'neutral'];
  if (!bundle) return [end ? 'caution' : 'good', isUnpinned(report) ? 'caution' : 'good', verdict.includes(' time=unproven') ? 'caution' : 'good'];
  function worst(wanted: (name: string) => boolean) {
    const statuses = checks.filter(({name}) => wanted(name)).map(({status}) => status);
    return tones[(['FAIL', 'SKIPPED', 'WARN'] as const).find(status => statuses.includes(status)) ?? 'OK'];
  }

  return [worst(name => name !== 'signer' && name !== 'timestamp'), worst(name => name === 'signer'), worst(name => name === 'timestamp')];
}

async function changeInWords({report, files, log}: Partial<Examined> & {report: Report}) {
  if (!files || report.ok) return undefined;
  if (log) return brokenEntryInWords(files, await logPathIn(files), failuresOf(report.checks).map(({detail}) => detail));
  return report.bundle?.broken && brokenInWords(files, report.bundle.broken);
}

function answerRows(report: Report, change: string | undefined): Row[] {
  const {answers: {intact, signer, time}, bundle, checks, warnings, format} = report;
  if (format === 'unreadable') return [['bad', 'What is wrong', checks[0]!.detail]];
  const questions = [['Is it intact?', intact], ['Who signed it?', signer], ['By when did it exist?', time]] as const;
  const shades = answerTones(report);
  const untold = (text: string) => !questions.some(([, answer]) => answer.includes(text));
  // A receipt's detail is a fragment, or empty, and means little without the name of its check.
  const faults = failuresOf(checks).map(({name, detail}) => (bundle ? detail : `The check "${name}" failed${detail && `: ${detail}`}.`));
  const cautions = warnings.filter(text => untold(text) && !text.startsWith('no key is pinned'));
  return [
    ...questions.map(([question, answer], index): Row => [shades[index]!, question, index === 0 && change ? `No. ${change}` : answer]),
    ...faults.filter(text => untold(text)).map((text): Row => ['bad', bundle ? 'Also wrong' : 'What is wrong', text]),
    ...cautions.map((text): Row => ['caution', 'Caution', capitalised(text)]),
  ];
}

/** What the reader gave, and what the check made of it. */
type Circumstances = {given: Given; record: Item; typed: Typed; uses: Uses};

const rootsUsed = ({given, uses}: Circumstances) => given.items.filter(item => item.kind === 'root' && uses.has(item));

/** What the report cannot know. */
function ownRows({log}: Partial<Examined>, circumstances: Circumstances): Row[] {
  const {given, record, typed, uses} = circumstances;
  const others = given.records.filter(item => item !== record).map(({path}) => path);
  const sentRoots = rootsUsed(circumstances).filter(({cameAlong}) => cameAlong).map(({path}) => path);
  const rows: ReadonlyArray<[holds: unknown, ...Row]> = [
    [log?.ok && log.unsealedTail, 'caution', 'Caution', `No signature covers the last ${counted(log?.unsealedTail ?? 0, 'entry', 'entries')} of the log.`],
    [others.length, 'caution', 'Not checked', `This verdict is for ${record.path} alone, and not for ${someOf(others)}. Each has a button above.`],
    [sentRoots.length, 'caution', 'Caution', `${someOf(sentRoots)} came with the evidence. Whoever holds a root's key can attest any time.`],
    [typed.text && !uses.has(typed), 'neutral', 'Not used', 'The fingerprint that is typed above is for another kind of record, and was not held against this one.'],
    [caveatOf(record.chosen), 'neutral', 'Not seen', caveatOf(record.chosen)],
  ];
  return rows.filter(([holds]) => holds).map(([, ...row]) => row);
}

const lines = (texts: readonly string[]) => (texts.length > 0 ? texts.map(text => element('div', '', ...sentence(text))) : undefined);

/** Enough for someone else to repeat the check, and to tell that it was of the same thing. */
function recordOfCheck({bundle, files = [], verdict}: Report, circumstances: Circumstances) {
  const {given, record, typed, uses} = circumstances;
  const roots = rootsUsed(circumstances).flatMap(({path, text}) => readCertificates(text!)
    .map(root => `${clip(nameOf(root), 100)}, from ${path}, with the SHA-256 fingerprint ${sha256Hex(new Uint8Array(root.toSchema().toBER()))}`));
  const others = given.items.filter(item => item !== record && item.kind !== 'root' && uses.has(item)).map(item => `${item.path}. ${uses.get(item)}`);
  const inside = record.kind === 'zip' ? files.filter(({isUsed}) => isUsed).slice(0, 20).map(part => partText(part)) : [];
  return [element('h3', '', 'Record of this check'), facts([
    ['Checked on', timeInWords(new Date().toISOString())],
    ['File', lines([record.path, ...inside])],
    ['Bundle id', bundle && element('code', '', printable(clip(bundle.bundleId, 200)))],
    ['Root hash', bundle?.rootHash && element('code', 'hash', printable(clip(bundle.rootHash, 200)))],
    ['Given by hand', lines([...uses.has(typed) ? [uses.get(typed)!] : [], ...others])],
    ['Roots given by hand', lines(roots) ?? 'None'],
    ['Verdict', element('code', '', printable(verdict))],
  ])];
}

const list = (heading: string, items: readonly string[]) =>
  (items.length > 0 ? [element('h3', '', heading), element('ul', '', ...items.map(item => element('li', '', ...plain(item))))] : []);

function details({checks}: Report) {
  const rows = checks.map(({name, status, detail}) =>
    element('tr', tones[status], element('td', '', ...plain(name)), element('td', 'status', status), element('td', '', ...plain(detail))));
  return element('details', '', element('summary', '', 'Every check, in detail'), element('table', 'checks', ...rows));
}

/** A record that could not be opened has only a report. */
export async function resultOf(examined: Examined | {report: Report}, circumstances: Circumstances) {
  const {report} = examined;
  const rows = [...answerRows(report, await changeInWords(examined)), ...ownRows(examined, circumstances)];
  const {tone, heading, advice} = headlineOf(report, rows.some(([shade]) => shade === 'caution'));
  const {about = [], rest = []} = 'files' in examined ? await contentsOf(examined) : {};
  return [
    banner(tone, heading, `${formatNames[report.format]}: ${circumstances.record.path}`, advice),
    ...rows.map(row => rowOf(row)),
    ...about,
    ...recordOfCheck(report, circumstances),
    ...list('What this proves', report.ok ? report.proves : []),
    ...list('What it does not prove', report.ok ? report.doesNotProve : []),
    details(report),
    ...rest,
  ];
}
