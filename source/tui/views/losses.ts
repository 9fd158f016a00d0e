import type {Recovery} from '../../case/case.ts';
import type {EventId} from '../../evidence/event.ts';
import {groupBy} from '../../evidence/lists.ts';
import type {FileState, Grade, Loss, LostCommit, LostFile} from '../../evidence/loss.ts';
import {baseName} from '../../evidence/paths.ts';
import {byteSize, withCommas} from '../../evidence/text.ts';
import {extentWords} from '../../recover/extent.ts';
import {isHosted, ticketLines} from '../../report/ticket.ts';
import {effectWords, period} from '../../report/wording.ts';
import {rememberLast} from '../remember.ts';
import {cell, cut, cutStart, joined, line, span, spread, type Line, type Span, type Tone} from '../text/line.ts';
import {field, prose, textLines, type Passage, type Sheet} from '../text/sheet.ts';
import {causeFields} from './cause.ts';
import {lossCounts, rescueField, resultField} from './effect.ts';
import {cornerOf} from './inspector.ts';
import {rowsOf, type Lens, type Listing, type Row} from './listing.ts';
import {gist, hostCell, mention} from './words.ts';

/** One row: a heading for the command `event`, or a thing that it destroyed, with whatever can bring that back. */
type Item = {event?: EventId; loss?: Loss; file?: LostFile; commit?: LostCommit};

export const gradeTones: Record<Grade, Tone> = {whole: 'good', partial: 'warning', none: 'bad'};

const gradeWords = (state: FileState) =>
  span(state.grade === 'none' ? 'no copy' : `${state.grade}, ${extentWords(state)}`, gradeTones[state.grade]);

function previewOf({opened: {mask}}: Lens, {content, fragments = []}: FileState): Passage[] {
  if (content?.includes(0)) return [{heading: 'Preview', ...prose(`${byteSize(content.length)} that are not text.`)}];
  if (content) return [{heading: 'Preview', lines: most => textLines(mask(new TextDecoder().decode(content)), most)}];
  return fragments.map(({startLine, text}) => ({
    heading: startLine === undefined ? 'Fragment, place unknown' : `Fragment from line ${withCommas(startLine)}`,
    lines: most => textLines(mask(text), most),
  }));
}

const ticketOf = ({lossesOf, opened}: Lens, event: EventId | undefined) => ticketLines(event ? lossesOf(event) : []).map(each => opened.mask(each));

function itemRow(lens: Lens, {event, loss, file, commit}: Item): Row {
  const {timeline, mask} = lens.opened;
  const position = event === undefined ? undefined : timeline.positionOf(event);
  const entry = position === undefined ? undefined : timeline.entry(position);
  const kind = loss?.kind ?? (file ? 'file' : 'commit');
  const name = mask(loss?.name ?? file?.path ?? commit?.id ?? '');
  const isPath = kind === 'file' || kind === 'folder';
  const state = rememberLast(() => file?.state());
  const hosted = loss !== undefined && isHosted(loss);

  function prospect(): Span | false {
    if (file) return gradeWords(state()!);
    if (commit) return commit.inObjectStore === false ? span('not in git now', 'bad') : span('can be rescued', 'good');
    return loss !== undefined && span(effectWords(loss), 'faint');
  }

  const sheet = (): Sheet => ({
    title: line(span(`${kind} ${isPath ? baseName(name.replace(/\/$/, '')) : name}`, 'strong')),
    corner: entry && cornerOf(lens, entry),
    fields: [
      ...field('Copy', file && joined([prospect(), mask(state()!.from), state()!.time !== undefined && `as of ${lens.clock.full(state()!.time)}`])),
      ...field('Caution', mask(state()?.caveat ?? ''), 'warning'),
      ...field('Rescue', commit && mask(commit.rescue), 'good'),
      ...field('Subject', commit?.subject && mask(commit.subject)),
      ...field('Id', loss?.resourceId && mask(loss.resourceId)),
      ...field('Cause', entry && mention(lens, entry.position, entry)),
      ...field('Path', isPath && name),
      ...field('The loss', loss && joined([effectWords(loss), loss.within && `it was in ${mask(loss.within)}`, loss.detail && mask(loss.detail)])),
      ...field('When', hosted && period(loss.window?.from, loss.window?.to)),
      ...field('Recover', hosted && 'Not from this host. c copies the ids and times for the provider\'s support desk.'),
    ],
    passages: file ? previewOf(lens, state()!) : [],
  });
  return {
    position,
    name,
    sheet,
    opens: 'sheet',
    copy: commit ? () => ({what: 'the rescue command', text: mask(commit.rescue)}) : hosted ? ticketCopy(lens, event) : undefined,
    line(width) {
      const end = line(prospect());
      const text = line(name, commit?.subject && span(` ${mask(commit.subject)}`, 'faint'));
      return spread(line('   ', cell(span(kind, 'faint'), 9), (isPath ? cutStart : cut)(text, width - 13 - (end[0]?.text.length ?? 0))), end, width);
    },
  };
}

const ticketCopy = (lens: Lens, event: EventId | undefined) => () => ({what: 'the text for a support ticket', text: ticketOf(lens, event).join('\n')});

function headingRow(lens: Lens, event: EventId | undefined): Row {
  const {opened, clock} = lens;
  const position = event === undefined ? undefined : opened.timeline.positionOf(event);
  if (event === undefined || position === undefined) {
    const title = line(span('With no recorded command behind them', 'strong'));
    return {line: () => line(' ', title), sheet: () => ({title, fields: []})};
  }

  const entry = opened.timeline.entry(position);
  const losses = lens.lossesOf(event);
  const hosted = losses.some(each => isHosted(each));
  const command = (): Line => line(span(gist(lens, position), 'strong'));
  return {
    position,
    copy: hosted ? ticketCopy(lens, event) : undefined,
    line: width => cut(line(' ', span(`${clock.short(entry.time)} `, 'faint'), hostCell(lens, entry.host), command()), width),
    sheet: () => ({
      title: line(span(lossCounts(losses) || 'Overwritten', 'strong')),
      corner: cornerOf(lens, entry),
      fields: [
        ...field('Cause', command()),
        ...(hosted ? [] : [...resultField(lens, entry, {withOutput: true}), ...rescueField(lens, entry), ...causeFields(lens, entry, {brief: true})]),
      ],
      passages: hosted ? [{heading: 'For a support ticket (c copies it)', ...prose(...ticketOf(lens, event))}] : [],
    }),
  };
}

/** Each loss once, joined with its copy or its rescue, under the command that caused it. The worst command comes first. */
function itemsOf({losses, files, commits}: Recovery, order: readonly EventId[]): Item[] {
  const key = (event: EventId | undefined, name: string) => `${event} ${name}`;
  const unlisted = new Map(files.flatMap(file => [file, ...(file.others ?? [])]).map(file => [key(file.event, file.path), file]));
  const unrescued = groupBy(commits, ({event}) => event);
  const items: Item[] = losses.map(loss => {
    const file = unlisted.get(key(loss.event, loss.name));
    unlisted.delete(key(loss.event, loss.name));
    const candidates = unrescued.get(loss.event) ?? [];
    const index = candidates.findIndex(({id}) => (loss.kind === 'commit' || loss.kind === 'stash') && id.startsWith(loss.resourceId ?? loss.name));
    return {event: loss.event, loss, file, commit: index < 0 ? undefined : candidates.splice(index, 1)[0]};
  });
  const groups = groupBy([
    ...items,
    ...[...unlisted.values()].map(file => ({event: file.event, file})),
    ...[...unrescued.values()].flat().map(commit => ({event: commit.event, commit})),
  ], ({event}) => event ?? '');
  return [...new Set([...order, ...groups.keys()])].flatMap(event => (groups.has(event) ? [{event: event || undefined}, ...groups.get(event)!] : []));
}

export function lossesListing(lens: Lens): Listing {
  const {recovery, opened} = lens;
  const items = recovery ? itemsOf(recovery, opened.findings.map(({event}) => event)) : [];
  return {
    ...rowsOf(items, item => ((item.loss ?? item.file ?? item.commit) ? itemRow(lens, item) : headingRow(lens, item.event))),
    empty: recovery
      ? {title: line('No losses are recorded'), lead: prose('No flagged command that ran names anything as gone. Something may still have been lost unrecorded.'), fields: []}
      : {title: line('Working out what was lost…'), fields: []},
  };
}
