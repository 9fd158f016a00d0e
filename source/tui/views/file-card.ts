// One version of a file: where it comes from, and its text or how that differs from another.
import {derive, longText} from '../../case/masked-case.ts';
import type {FileState, StateNow} from '../../model/loss.ts';
import type {KnownFile} from '../../recover/known-files.ts';
import {nextPlaces} from '../../recover/next-places.ts';
import type {FileVersion} from '../../recover/versions-in-time.ts';
import {baseName} from '../../util/paths.ts';
import {clip, withCommas} from '../../util/text.ts';
import type {Comparison} from '../state/files.ts';
import {caution, field, prose, type Card, type Passage} from '../text/card.ts';
import {joined, line, span, type Span} from '../text/line.ts';
import {contentPassages, diffLines, difference, passagesOf} from './content.ts';
import type {Lookup} from './lookup.ts';
import {copyWords, gist, mention} from './words.ts';

/** The version on show. `all` and `index` are absent until the file's history has been gone through. */
export type Shown = {file: KnownFile; version: FileVersion; all?: readonly FileVersion[]; index?: number};

export const nowWords: Record<StateNow, Span | undefined> = {
  missing: span('missing', 'bad'), changed: span('disk differs', 'warning'), same: span('back on disk', 'good'), unknown: undefined,
};

const originLabels = {made: 'Made by', after: 'After', seen: 'Seen in'};

export const lossPosition = ({opened}: Lookup, {loss}: FileVersion) => opened.timeline.positionOf(loss?.event ?? '');

const longestStep = 140;
const largestCompared = 1_000_000;

/** Masked, and with one kind of line ending, which logs often do not keep. Undefined unless it is a text that starts at the first line. */
function comparable(source: Pick<FileState, 'content' | 'fragments'>) {
  const isText = derive(source, ({content, fragments = []}) =>
    (content ? !content.includes(0) && content.length <= largestCompared : fragments.length === 1 && fragments[0]!.startLine === 1));
  if (!isText) return undefined;
  const text = longText(source, ({content, fragments}) => (content ? new TextDecoder().decode(content) : fragments![0]!.text));
  return text.part(0, text.length).replaceAll('\r\n', '\n').replace(/(?<=[^\n])$/, '\n');
}

function diffPassage(heading: string, before: string, after: string): Passage {
  const text = difference(before, after, {numbered: true});
  return {heading, ...text ? {lines: most => diffLines(text, most)} : prose('No line differs, unless in its ending or inside a masked secret.')};
}

const inPart = (...states: FileState[]) => (states.some(({grade}) => grade !== 'whole') ? ', as far as known' : '');

function againstPrevious(lookup: Lookup, {all, index}: Shown, state: FileState): Passage[] {
  const heading = 'Changes from the version before';
  if (!all || index === undefined) return [{heading, ...prose('Going through its versions…')}];
  if (index === 0) return contentPassages(state, 'No earlier version is known, so this is its content');
  const previous = all[index - 1]!.state();
  const [before, after] = [comparable(previous), comparable(state)];
  if (before !== undefined && after !== undefined) return [diffPassage(`Changes from version ${index}${inPart(previous, state)}`, before, after)];
  const {origin} = all[index]!;
  return [
    {heading, ...prose('One of the two is known only in parts, is not text, or is over 1 MB.')},
    ...origin?.how === 'made' ? passagesOf(lookup, lookup.eventAt(origin.position)) : [],
  ];
}

function againstDisk({file}: Shown, state: FileState): Passage[] {
  const heading = 'Changes from this version to the disk';
  const isOnDisk = file.isOnDisk();
  if (!isOnDisk) return contentPassages(state, `${isOnDisk === false ? 'It is not on the disk now' : 'The disk is not among the evidence'}, so this is its content`);
  const now = derive(file, clear => ({content: clear.contentOnDisk()}));
  const [before, after] = [comparable(state), comparable(now)];
  if (before !== undefined && after !== undefined) return [diffPassage(heading + inPart(state), before, after)];
  return [{heading, ...prose(before === undefined
    ? 'This version is known only in parts, is not text, or is over 1 MB.'
    : 'The file on the disk is not shown: it may hold a login, is not text, or is over 1 MB.')}];
}

function versionWords({all = [], index}: Shown) {
  if (index === undefined || all.length < 2) return false;
  return line(span(index > 0 ? '← ' : '', 'accent'), `version ${withCommas(index + 1)} of ${withCommas(all.length)}`, span(index < all.length - 1 ? ' →' : '', 'accent'));
}

export function fileCard(lookup: Lookup, shown: Shown, comparison: Comparison): Card {
  const {file, version, all, index} = shown;
  const state = version.state();
  const {origin} = all?.[index ?? -1] ?? version;
  const lostAt = lossPosition(lookup, version);
  const step = (position: number) => mention(lookup, position, {time: state.time}, clip(gist(lookup, position), longestStep));
  const now = state.now ?? file.compareWithDisk(state);
  const passages = {
    none: () => contentPassages(state, 'Content'),
    previous: () => againstPrevious(lookup, shown, state),
    disk: () => againstDisk(shown, state),
  }[comparison]();
  return {
    title: joined([span(baseName(file.path), 'strong'), versionWords(shown)]),
    corner: line(now === 'same' ? span('the same on disk', 'good') : nowWords[now]),
    isMostlyPassages: passages.length > 0,
    fields: [
      ...field('Lost in', lostAt !== undefined && step(lostAt), 'bad'),
      ...field('Copy', copyWords(lookup, state)),
      ...caution(state.caveat),
      ...origin && origin.position !== lostAt ? field(originLabels[origin.how], step(origin.position)) : [],
      ...field('Look next', {each: version.loss && state.grade === 'none' ? nextPlaces([{kind: 'file', name: file.path}]) : []}),
    ],
    passages,
    closing: field('Path', file.host ? `${file.host}:${file.path}` : file.path),
  };
}
