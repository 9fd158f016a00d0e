// The chain view: each record's verdict, its checks and its links.
import {derive, maskedFor, type Mask, type MaskedCase} from '../../case/masked-case.ts';
import {sumOf} from '../../util/lists.ts';
import {baseName} from '../../util/paths.ts';
import {counted, withCommas} from '../../util/text.ts';
import {parseTime} from '../../util/time.ts';
import type {ChainLink} from '../../verify/bundle/chain-view.ts';
import {failuresOf, type CheckResult, type Status} from '../../verify/check.ts';
import {cautionsOf, formatNames, type BrokenEvent, type Report} from '../../verify/report.ts';
import {Cell, Rest, Words} from '../components/text.tsx';
import type {Verification} from '../data.ts';
import {field, firstFew, prose, textLines, type Card} from '../text/card.ts';
import {joined, line, span, wrap, type Line, type Tone} from '../text/line.ts';
import {maskRecord} from './content.ts';
import {oneAfterAnother, rowsOf, type Listing, type Row, type View} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {flat} from './words.ts';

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

function linkCard({opened: {mask}}: Lookup, link: ChainLink, {broken, failed}: {broken?: BrokenEvent; failed: boolean}): Card {
  const record = () => derive(link, ({text}) => maskRecord(text, mask));
  const fault = broken?.reason ?? link.problem ?? (link.ok ? undefined : 'does not give the hash that is expected');
  return {
    title: line(span(`Link ${withCommas(link.index + 1)} `, 'strong'), fault ? span('is BROKEN', 'alarm') : 'holds'),
    lead: prose(
      fault && line(span(`This event ${fault}.`, 'bad')),
      !fault && failed && line(span('The bundle fails its checks, and anyone can compute a link that holds.', 'warning')),
    ),
    corner: line(span(`events.jsonl:${link.line}`, 'faint')),
    fields: hashFields(link),
    passages: [{lines: most => [...textLines(wordsOf(link, mask), most), ...textLines(record(), most, 'faint')]}],
  };
}

/** The JSON string after the first key that holds an event's words. */
const tellingString = /"(?:(?:command|text|content|output|excerpt|detail|file_path)":|argv":\["sh","-c",)("[^"\\]*(?:\\.[^"\\]*)*")/;

/** What the sealed line itself says, which in a damaged bundle may differ from the source that it came from. */
const wordsOf = (link: ChainLink, mask: Mask) => derive(link, ({text}) => {
  const [, literal] = tellingString.exec(text) ?? [];
  return literal ? flat(maskRecord(literal, mask).slice(1, -1).replaceAll('\\n', ' ').replaceAll('\\"', '"'), 400) : '';
});

function linkRow(lookup: Lookup, {links, report}: Verification, index: number): Row {
  const link = links!.peek(index);
  if (!link) return {columns: () => <Rest text={span('   …', 'faint')}/>, card: () => ({title: line('Reading…')})};
  const broken = report?.bundle?.broken?.index === index ? report.bundle.broken : undefined;
  const status = link.ok && !broken ? span('ok', 'good') : span('BROKEN', 'alarm');
  const hash = link.link.expected.slice(0, 8);
  const position = lookup.opened.timeline.positionOf(link.id);
  // A sealed line may hold only the hash of its text. Where it is unchanged, the timeline has the words.
  const words = () => wordsOf(link, lookup.opened.mask) || (link.ok && position !== undefined && flat(lookup.opened.summary(position)));
  return {
    opens: 'card',
    position,
    columns: () => (
      <>
        <Cell width={9} text={line('   ', status)}/>
        <Words text={withCommas(index + 1).padStart(withCommas(links!.length).length)}/>
        <Words text={span(hash, 'accent')}/>
        <Cell width={lookup.clock.width + 18} text={span(`${lookup.clock.short(parseTime(link.time))} ${link.type}`, 'faint')}/>
        <Rest text={words()}/>
      </>
    ),
    card: () => linkCard(lookup, link, {broken, failed: report?.ok === false}),
  };
}

const statusTones: Record<Status, Tone> = {OK: 'good', WARN: 'warning', FAIL: 'alarm', SKIPPED: 'faint'};
const statusWords: Record<Status, string> = {OK: 'passed', WARN: 'gave a warning', FAIL: 'failed', SKIPPED: 'was skipped'};
const verdictWord = (report: Report | undefined) =>
  (report ? span(report.ok ? 'PASS' : 'FAIL', report.ok ? 'good' : 'alarm') : span('checking', 'faint'));

function verdictCard({path, report}: Verification): Card {
  if (!report) return {title: line('Checking…'), fields: field('Record', path)};
  const {format, answers, bundle, warnings, proves, doesNotProve} = report;
  const otherWarnings = warnings.filter(each => each !== answers.signer && each !== answers.time);
  return {
    title: line(verdictWord(report), ' ', span(formatNames[format], 'strong')),
    fields: [
      ...field('Intact?', answers.intact),
      ...field('Signer?', answers.signer),
      ...field('By when?', answers.time),
      ...field('Root hash', bundle?.rootHash),
      ...field('Key', bundle?.signer),
      ...field('Warnings', {each: otherWarnings}, 'warning'),
      ...field('Proves', {each: report.ok ? proves : []}),
      ...field('Not proved', {each: doesNotProve}),
    ],
  };
}

function verdictRow(verification: Verification): Row {
  const {path, report} = verification;
  return {
    opens: 'card',
    copy: report && (() => ({what: 'the verdict', text: report.verdict})),
    columns: () => (
      <>
        <Cell width={9} text={line(' ', verdictWord(report))}/>
        <Words text={report && span(formatNames[report.format], 'strong')}/>
        <Rest text={path} keep="end"/>
      </>
    ),
    card: () => verdictCard(verification),
  };
}

const checkRow = ({name, status, detail}: CheckResult): Row => ({
  opens: 'card',
  columns: () => (
    <>
      <Cell width={10} text={span(`   ${status}`, statusTones[status])}/>
      <Words text={name.padEnd(14)}/>
      <Rest text={span(detail, 'faint')}/>
    </>
  ),
  card: () => ({
    title: line(span(status, statusTones[status]), ` ${name}`),
    lead: prose(detail || `This check ${statusWords[status]}.`),
  }),
});

/** The index of a record's verdict row, or of one of its links. */
export function chainRowOf(verifications: readonly Verification[], record: number, link?: number) {
  const before = sumOf(verifications.slice(0, record), ({checks, links}) => 1 + checks.length + (links?.length ?? 0));
  return before + (link === undefined ? 0 : 1 + verifications[record]!.checks.length + link);
}

export const receiptVerifications = ({receiptReports}: MaskedCase) =>
  receiptReports.map(({source, report}): Verification => ({path: source.path, checks: report.checks, report}));

/** The checks of one record fill a small screen, so this says what lies below them. */
function overview(bundles: readonly Verification[], receipts: readonly Verification[]): Line[] {
  const records = [...bundles, ...receipts];
  const failed = new Set(records.flatMap(({checks}) => failuresOf(checks)).map(({name}) => name));
  const links = sumOf(bundles, each => each.links?.length ?? 0);
  return [
    failed.size > 0
      && line(span('Verification failed: ', 'alarm'), joined([...failed], ', '), links > 0 && span('  (g shows the checks)', 'faint')),
    ...[...new Set(bundles.flatMap(({report}) => (report ? cautionsOf(report) : [])))].map(caution => line(span(caution, 'warning'))),
    bundles.length === 0 && receipts.length > 0
      && line(span('Nothing is signed yet, apart from the receipts below.', 'warning'), ' p seals a bundle.'),
    records.length > 1 && joined(records.map(({path, report}) => line(verdictWord(report), ` ${baseName(path)}`))),
    failed.size === 0 && links > 0
      && line(span(`The checks come first. Move down past them to step along ${counted(links, 'link')}.`, 'faint')),
  ].filter(each => each !== false);
}

function nothingSigned({opened}: Lookup): Card {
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
    fields: field('Receipts', {each: firstFew(unchecked, ({detail}) => detail)}, 'warning'),
  };
}

/** Each record's verdict, its checks and its links. The bundles come first, then any logs of receipts among the evidence. */
function chainListing(lookup: Lookup, verifications: readonly Verification[]): Listing {
  const receipts = receiptVerifications(lookup.opened);
  return {
    ...oneAfterAnother(...[...verifications, ...receipts].flatMap(each => [
      rowsOf([each], () => verdictRow(each)),
      rowsOf(each.checks, check => checkRow(check)),
      {length: each.links?.length ?? 0, at: (index: number) => linkRow(lookup, each, index)},
    ])),
    banner: (width, height) => overview(verifications, receipts).flatMap(each => wrap(each, width)).slice(0, height).map(text => ({text})),
    empty: nothingSigned(lookup),
  };
}

export const chainView: View<'chain'> =
  {name: 'chain', listShare: 0.4, listing: ({lookup, data}) => chainListing(lookup, maskedFor(lookup.opened, data.verifications))};
