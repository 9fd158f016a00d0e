import type {Recovery} from '../../case/case.ts';
import {derive, type MaskedCase} from '../../case/masked-case.ts';
import type {EventId} from '../../model/event.ts';
import {isPathKind} from '../../model/finding.ts';
import {withOtherVersions, type Loss, type LostCommit, type LostFile} from '../../model/loss.ts';
import {isHosted, nextPlaces} from '../../recover/next-places.ts';
import {byEvent, lossCounts, ticketLines} from '../../report/groups.ts';
import {effectWords, period} from '../../report/wording.ts';
import {groupBy} from '../../util/lists.ts';
import {baseName, relativeTo} from '../../util/paths.ts';
import {Cell, Rest, Words} from '../components/text.tsx';
import {keyOfLoss} from '../data.ts';
import {memoiseLast} from '../memoise.ts';
import {caution, field, prose, type Card} from '../text/card.ts';
import {joined, line, span, type Line, type Span} from '../text/line.ts';
import {causeFields, rescueField, resultField} from './cause-and-effect.ts';
import {When} from './columns.tsx';
import {contentPassages} from './content.ts';
import {cornerOf} from './inspector.ts';
import {rowsOf, type Listing, type Row, type View} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {copyWords, gist, gradeWords, mention} from './words.ts';

/** One row: a heading for the command `event`, or a thing that it destroyed, with whatever can bring that back. */
type Item = {event?: EventId; loss?: Loss; file?: LostFile; commit?: LostCommit};

/** Each loss once, joined with its copy or its rescue, under the command that caused it. The worst command comes first. */
function itemsOf({losses, files, commits}: Recovery, order: readonly EventId[]): Item[] {
  const unlisted = new Map(withOtherVersions(files).map(file => [keyOfLoss(file.event, file.path), file]));
  const unrescued = byEvent(commits);
  const items: Item[] = losses.map(loss => {
    const file = unlisted.get(keyOfLoss(loss.event, loss.name));
    unlisted.delete(keyOfLoss(loss.event, loss.name));
    const candidates = unrescued.get(loss.event) ?? [];
    const isInGit = loss.kind === 'commit' || loss.kind === 'stash';
    const index = candidates.findIndex(({id}) => isInGit && id.startsWith(loss.resourceId ?? loss.name));
    return {event: loss.event, loss, file, commit: index < 0 ? undefined : candidates.splice(index, 1)[0]};
  });
  const groups = groupBy([
    ...items,
    ...[...unlisted.values()].map(file => ({event: file.event, file})),
    ...[...unrescued.values()].flat().map(commit => ({event: commit.event, commit})),
  ], ({event}) => event ?? '');
  return [...new Set([...order, ...groups.keys()])]
    .flatMap(event => (groups.has(event) ? [{event: event || undefined}, ...groups.get(event)!] : []));
}

const lossWords = (loss: Loss) =>
  joined([effectWords(loss), loss.within && `it was in ${loss.within}`, loss.detail]);

const ticketOf = ({lossesOf}: Lookup, event: EventId | undefined) => ticketLines(event ? lossesOf(event) : []);

function itemRow(lookup: Lookup, {event, loss, file, commit}: Item): Row {
  const {timeline} = lookup.opened;
  const position = event === undefined ? undefined : timeline.positionOf(event);
  const entry = position === undefined ? undefined : timeline.entry(position);
  const kind = loss?.kind ?? (file ? 'file' : 'commit');
  const name = loss?.name ?? file?.path ?? commit?.id ?? '';
  const isPath = isPathKind(kind);
  const state = memoiseLast(() => file?.state());
  const hosted = loss !== undefined && isHosted(loss);
  const ticket = hosted ? ticketCopy(lookup, event) : undefined;

  function prospect(): Span | false {
    const copy = file && lookup.copyOf(file);
    if (file) return copy ? gradeWords(copy) : span('looking for a copy…', 'faint');
    if (commit && commit.inObjectStore === undefined) return span('may still be in git', 'warning');
    if (commit) return commit.inObjectStore ? span('can be rescued', 'good') : span('not in git now', 'bad');
    return loss !== undefined && span(effectWords(loss), 'faint');
  }

  const card = (): Card => ({
    title: line(span(`${kind} ${isPath ? baseName(name.replace(/\/$/, '')) : name}`, 'strong')),
    corner: entry && cornerOf(entry),
    fields: [
      ...field('Copy', file && copyWords(lookup, state()!)),
      ...caution(state()?.caveat),
      ...field('Rescue', commit?.rescue, 'good'),
      ...field('Subject', commit?.subject),
      ...field('Id', loss?.resourceId),
      ...field('Cause', entry && mention(lookup, entry.position, entry)),
      ...field('Path', isPath && name),
      ...field('The loss', loss && lossWords(loss)),
      ...field('When', hosted && period(loss.window?.from, loss.window?.to)),
      ...field('Recover', hosted && 'Not from this host. c copies the ids and times for the provider\'s support desk.'),
      ...nextPlaces(loss && state()?.grade !== 'whole' ? [loss] : []).flatMap((place, index) => field(index === 0 ? 'Look next' : '', place)),
    ],
    passages: file ? contentPassages(state()!, 'Preview') : [],
  });
  return {
    position,
    name,
    lostFile: file,
    card,
    opens: 'card',
    copy: commit ? () => ({what: 'the rescue command', text: commit.rescue}) : ticket,
    columns() {
      // A whole id would leave no room for the subject, which is what tells commits apart. The pane has it.
      const shortName = commit
        ? name.replace(/^([\da-f]{12})[\da-f]{28,}$/, '$1')
        : (isPath && position !== undefined && relativeTo(name, lookup.story.projectAt(position))) || name;
      const text = line(shortName, commit?.subject && span(` ${commit.subject}`, 'faint'));
      return <><Cell width={11} text={span(`   ${kind}`, 'faint')}/><Rest text={text} keep={isPath ? 'end' : 'start'}/><Words text={prospect()}/></>;
    },
  };
}

const ticketCopy = (lookup: Lookup, event: EventId | undefined) =>
  () => ({what: 'the text for a support ticket', text: ticketOf(lookup, event).join('\n')});

function headingRow(lookup: Lookup, event: EventId | undefined): Row {
  const {opened} = lookup;
  const position = event === undefined ? undefined : opened.timeline.positionOf(event);
  if (event === undefined || position === undefined) {
    const title = line(span('With no recorded command behind them', 'strong'));
    return {columns: () => <Rest text={line(' ', title)}/>, card: () => ({title})};
  }

  const entry = opened.timeline.entry(position);
  const losses = lookup.lossesOf(event);
  const hosted = losses.some(each => isHosted(each));
  const command = (): Line => line(span(gist(lookup, position), 'strong'));
  const account = () =>
    [...resultField(lookup, entry, {withOutput: true}), ...rescueField(lookup, event), ...causeFields(lookup, entry, {brief: true})];
  return {
    position,
    copy: hosted ? ticketCopy(lookup, event) : undefined,
    columns: () => <><When lookup={lookup} entry={entry}/><Rest text={command()}/></>,
    card: () => ({
      title: line(span(lossCounts(losses) || 'Overwritten', 'strong')),
      corner: cornerOf(entry),
      fields: [
        ...field('Cause', command()),
        ...(hosted ? [] : account()),
      ],
      passages: hosted ? [{heading: 'For a support ticket (c copies it)', ...prose(...ticketOf(lookup, event))}] : [],
    }),
  };
}

const itemsIn = memoiseLast((recovery: Recovery, {findings}: MaskedCase) => derive(recovery, itemsOf, findings.map(({event}) => event)));

const listingOf = memoiseLast((lookup: Lookup): Listing => {
  const {recovery, opened} = lookup;
  const items = recovery ? itemsIn(recovery, opened) : [];
  const lead = prose('No flagged command that ran names anything as gone. Something may still have been lost unrecorded.');
  return {
    ...rowsOf(items, item => ((item.loss ?? item.file ?? item.commit) ? itemRow(lookup, item) : headingRow(lookup, item.event))),
    empty: recovery
      ? {title: line('No losses are recorded'), lead}
      : {title: line('Working out what was lost…')},
    hasNames: true,
  };
});

/** A file that two steps damaged has two rows, and is one loss. */
const countOnce = memoiseLast(({timeline}: MaskedCase, losses: readonly Loss[]) =>
  new Set(losses.map(({event, kind, name}) => `${timeline.hostAt(timeline.positionOf(event)!)} ${kind} ${name}`)).size);

export const lossesView: View<'losses'> =
  {name: 'losses', listShare: 0.55, count: ({opened, recovery}) => recovery && countOnce(opened, recovery.losses), listing: ({lookup}) => listingOf(lookup)};
