import type {Case} from '../../case/case.ts';
import {baseName} from '../../evidence/paths.ts';
import {parseTime} from '../../evidence/time.ts';
import {counted, withCommas} from '../../evidence/text.ts';
import type {ChainLink} from '../../verify/bundle/chain-view.ts';
import {formatNames, type BrokenEvent, type CheckResult, type Report, type Status} from '../../verify/report.ts';
import type {Verification} from '../material.ts';
import {cell, cutStart, joined, line, span, widthOf, wrap, type Line, type Tone} from '../text/line.ts';
import {field, firstFew, prose, textLines, type Sheet} from '../text/sheet.ts';
import {maskRecord} from './content.ts';
import {oneAfterAnother, rowsOf, type Lens, type Listing, type Row} from './listing.ts';
import {flat} from './words.ts';

const statusTones: Record<Status, Tone> = {OK: 'good', WARN: 'warning', FAIL: 'alarm', SKIPPED: 'faint'};
const statusWords: Record<Status, string> = {OK: 'passed', WARN: 'gave a warning', FAIL: 'failed', SKIPPED: 'was skipped'};
const verdictWord = (report: Report | undefined) => (report ? span(report.ok ? 'PASS' : 'FAIL', report.ok ? 'good' : 'alarm') : span('checking', 'faint'));

function verdictSheet({opened: {mask}}: Lens, {path, report}: Verification): Sheet {
  if (!report) return {title: line('Checking…'), fields: field('Record', mask(path))};
  const {format, answers, bundle, warnings, proves, doesNotProve} = report;
  return {
    title: line(verdictWord(report), ' ', span(formatNames[format], 'strong')),
    fields: [
      ...field('Intact?', mask(answers.intact)),
      ...field('Signer?', mask(answers.signer)),
      ...field('By when?', mask(answers.time)),
      ...field('Root hash', bundle?.rootHash),
      ...field('Key', bundle?.signer),
      ...field('Warnings', {each: warnings.filter(each => each !== answers.signer && each !== answers.time).map(each => mask(each))}, 'warning'),
      ...field('Proves', {each: report.ok ? proves : []}),
      ...field('Not proved', {each: doesNotProve}),
    ],
  };
}

function verdictRow(lens: Lens, verification: Verification): Row {
  const {path, report} = verification;
  const start = line(' ', cell(verdictWord(report), 9), report && span(`${formatNames[report.format]} `, 'strong'));
  return {
    opens: 'sheet',
    copy: report && (() => ({what: 'the verdict', text: report.verdict})),
    line: width => line(start, cutStart(line(lens.opened.mask(path)), width - widthOf(start))),
    sheet: () => verdictSheet(lens, verification),
  };
}

const checkRow = ({opened: {mask}}: Lens, {name, status, detail}: CheckResult): Row => ({
  opens: 'sheet',
  line: () => line('   ', cell(span(status, statusTones[status]), 8), name.padEnd(14), ' ', span(mask(detail), 'faint')),
  sheet: () => ({title: line(span(status, statusTones[status]), ` ${name}`), lead: prose(mask(detail) || `This check ${statusWords[status]}.`), fields: []}),
});

/** The pair is the payload's if that is what differs, and otherwise the link's. */
function hashFields({previous, payload, link}: ChainLink) {
  const ofLink = payload.expected === payload.found;
  const {expected, found} = ofLink ? link : payload;
  const pair = ofLink ? 'the link hash as sealed, and as worked out now' : 'the payload hash as sealed, and as the text is now';
  return [
    ...field('Previous', previous),
    ...field('Payload', payload.expected),
    ...field('Expected', expected),
    ...field('Found', found && line(span(found, found === expected ? 'good' : 'alarm'))),
    ...field('Compared', line(span(pair, 'faint'))),
  ];
}

function linkSheet({opened: {mask}}: Lens, link: ChainLink, {broken, failed}: {broken?: BrokenEvent; failed: boolean}): Sheet {
  const fault = broken?.reason ?? link.problem ?? (link.ok ? undefined : 'does not give the hash that is expected');
  return {
    title: line(span(`Link ${withCommas(link.index + 1)} `, 'strong'), fault ? span('is BROKEN', 'alarm') : 'holds'),
    lead: prose(
      fault && line(span(`This event ${mask(fault)}.`, 'bad')),
      !fault && failed && line(span('The bundle fails its checks, and anyone can compute a link that holds.', 'warning')),
    ),
    corner: line(span(`events.jsonl:${link.line}`, 'faint')),
    fields: hashFields(link),
    passages: [{lines: most => [...textLines(wordsOf(link, mask), most), ...textLines(maskRecord(link.text, mask), most, 'faint')]}],
  };
}

/** What the sealed line itself says, which in a damaged bundle may differ from the source that it came from. */
function wordsOf({text}: ChainLink, mask: (text: string) => string) {
  const [, literal] = /"(?:(?:command|text|content|output|excerpt|detail|file_path)":|argv":\["sh","-c",)("[^"\\]*(?:\\.[^"\\]*)*")/.exec(text) ?? [];
  return literal ? flat(maskRecord(literal, mask).slice(1, -1).replaceAll('\\n', ' ').replaceAll('\\"', '"'), 400) : '';
}

function linkRow(lens: Lens, {links, report}: Verification, index: number): Row {
  const link = links!.peek(index);
  if (!link) return {line: () => line(span('   …', 'faint')), sheet: () => ({title: line('Reading…'), fields: []})};
  const broken = report?.bundle?.broken?.index === index ? report.bundle.broken : undefined;
  const status = link.ok && !broken ? span('ok', 'good') : span('BROKEN', 'alarm');
  const hash = link.link.expected.slice(0, 8);
  const position = lens.opened.timeline.positionOf(link.id);
  // A sealed line may hold only the hash of its text. Where it is unchanged, the timeline has the words.
  const words = () => wordsOf(link, lens.opened.mask) || (link.ok && position !== undefined && flat(lens.opened.summary(position)));
  return {
    opens: 'sheet',
    position,
    line: () => line(
      '   ', cell(status, 7), withCommas(index + 1).padStart(withCommas(links!.length).length), ' ', cell(span(hash, 'accent'), 9),
      span(`${lens.clock.short(parseTime(link.time, {now: 0}))} `, 'faint'), cell(span(link.type, 'faint'), 17), ' ', words(),
    ),
    sheet: () => linkSheet(lens, link, {broken, failed: report?.ok === false}),
  };
}

/** The index of a record's verdict row, or of one of its links. */
export function chainRowOf(verifications: readonly Verification[], record: number, link?: number) {
  const before = verifications.slice(0, record).reduce((sum, {checks, links}) => sum + 1 + checks.length + (links?.length ?? 0), 0);
  return before + (link === undefined ? 0 : 1 + verifications[record]!.checks.length + link);
}

export const receiptVerifications = ({receiptReports}: Case) =>
  receiptReports.map(({source, report}): Verification => ({path: source.path, checks: report.checks, report}));

/** The checks of one record fill a small screen, so this says what lies below them. */
function overview({opened}: Lens, bundles: readonly Verification[], receipts: readonly Verification[]): Line[] {
  const records = [...bundles, ...receipts];
  const failed = new Set(records.flatMap(({checks}) => checks).filter(({status}) => status === 'FAIL').map(({name}) => name));
  const links = bundles.reduce((sum, each) => sum + (each.links?.length ?? 0), 0);
  return [
    failed.size > 0 && line(span('Verification failed: ', 'alarm'), joined([...failed], ', '), links > 0 && span('  (g shows the checks)', 'faint')),
    bundles.length === 0 && receipts.length > 0 && line(span('Nothing is signed yet, apart from the receipts below.', 'warning'), ' p seals a bundle.'),
    records.length > 1 && joined(records.map(({path, report}) => line(verdictWord(report), ` ${opened.mask(baseName(path))}`))),
    failed.size === 0 && links > 0 && line(span(`The checks come first. Move down past them to step along ${counted(links, 'link')}.`, 'faint')),
  ].filter(each => each !== false);
}

function nothingSigned({opened}: Lens): Sheet {
  const unchecked = opened.gaps.filter(({reason}) => reason === 'receipt_unverified');
  return {
    title: line(span('Nothing is signed yet', 'warning')),
    lead: prose(
      unchecked.length > 0
        ? 'No signature here could be checked. Whoever can write to these files can change them, and it would not show.'
        : 'These are plain log files. Whoever can write to them can change them, and it would not show.',
      '',
      'Press p to seal them into a bundle. Each event is then hashed together with the one before it, the last hash is signed, '
      + 'and this view checks the chain link by link.',
    ),
    fields: field('Receipts', {each: firstFew(unchecked, ({detail}) => opened.mask(detail))}, 'warning'),
  };
}

/** Each record's verdict, its checks and its links. The bundles come first, then any logs of receipts among the evidence. */
export function chainListing(lens: Lens, verifications: readonly Verification[]): Listing {
  const receipts = receiptVerifications(lens.opened);
  return {
    ...oneAfterAnother(...[...verifications, ...receipts].flatMap(each => [
      rowsOf([each], () => verdictRow(lens, each)),
      rowsOf(each.checks, check => checkRow(lens, check)),
      {length: each.links?.length ?? 0, at: (index: number) => linkRow(lens, each, index)},
    ])),
    banner: (width, height) => overview(lens, verifications, receipts).flatMap(each => wrap(each, width)).slice(0, height),
    empty: nothingSigned(lens),
  };
}
