import type {StoreData} from './data.ts';
import {memoiseLast} from './memoise.ts';
import {clamp, settle, type Bounds, type Place} from './state/list.ts';
import type {State, Topic} from './state/state.ts';
import type {Size} from './terminal/terminal.ts';
import {prose, wholeCard, type Card, type CardLine} from './text/card.ts';
import {line, span} from './text/line.ts';
import {firstAidCard} from './views/first-aid.ts';
import {inspectorCard, rawCard} from './views/inspector.ts';
import {oneAfterAnother, type BannerLine, type Listing, type Row, type View} from './views/listing.ts';
import {createLookup, type Lookup} from './views/lookup.ts';
import {views} from './views/registered.ts';

/** The header and the tabs above the body, and the status line and the keys below it. */
export const bodyHeight = ({rows}: Size) => Math.max(1, rows - 4);

const widthForSidePane = 150;

type Split = {
  list: {width: number; height: number};
  /** Its first line is its title. */
  pane: {width: number; height: number; beside: boolean};
};

/**
 * How many rows a list and its pane get, which the keys must know before anything is drawn.
 * A short list takes only what it needs, and `listShare` is the most that a long one takes.
 */
function split({columns, height}: {columns: number; height: number}, rows: number, {listShare, beside}: View): Split {
  const most = clamp(Math.round(height * listShare), 1, height);
  if (beside ? columns >= beside.from : columns >= widthForSidePane && rows > most) {
    const width = Math.floor(columns * (beside?.listShare ?? 0.55));
    return {list: {width: width - 1, height}, pane: {width: columns - width - 2, height, beside: true}};
  }

  const listHeight = clamp(rows, 1, most);
  return {list: {width: columns, height: listHeight}, pane: {width: columns, height: height - listHeight, beside: false}};
}

/** What is in front of the user. Keys are judged against it, and frames are drawn from it. */
export type ViewModel = {
  lookup?: Lookup;
  listing: Listing;
  banner: BannerLine[];
  layout: Split;
  place: Place;
  row?: Row;
  page?: {topic: Topic; card: Card; lines: CardLine[]};
  /** The event that is being inspected, or that the selected row stands for. */
  position?: number;
  copy?: Row['copy'];
  bounds: Bounds;
};

const loading: Listing = {
  ...oneAfterAnother(),
  empty: {
    title: line(span('Reading the evidence', 'strong')),
    lead: prose('Nothing is written, run or sent while it is read. Meanwhile, ? lists the keys.'),
  },
};

/** Returns the function that works the view model out. It remembers whatever takes time in proportion to the size of the case. */
export function createViewModels(help: Card) {
  const lookupOf = memoiseLast(createLookup);

  function cardOf(topic: Topic, {written, evidence}: StoreData, lookup: Lookup | undefined, row: Row | undefined) {
    if (topic.kind === 'help' || !lookup) return help;
    if (topic.kind === 'event') return (topic.raw ? rawCard : inspectorCard)(lookup, topic.position);
    if (topic.kind === 'first-aid') return firstAidCard(lookup, evidence?.firstAid);
    return (topic.kind === 'row' ? row?.card() : written?.card) ?? help;
  }

  let selected: Row | undefined;
  // A file's page also changes with the version that is chosen.
  const pageOf = memoiseLast((...[topic, data, lookup, width]: [Topic, StoreData, Lookup | undefined, number, State['files']]) => {
    const card = cardOf(topic, data, lookup, selected);
    return {topic, card, lines: wholeCard(card, width)};
  });

  return (state: State, data: StoreData, size: Size): ViewModel => {
    const {evidence, notes} = data;
    const lookup = evidence && lookupOf(evidence, notes, state.zone);
    const view: View = views.find(({name}) => name === state.view)!;
    const listing = lookup ? view.listing({lookup, evidence, state, data}) : loading;
    const {cursor} = settle(state.places[state.view], {total: listing.length, height: 1});
    const row = listing.length > 0 ? listing.at(cursor) : undefined;
    selected = row;

    const height = bodyHeight(size);
    const banner = listing.banner?.(size.columns, Math.floor(height / 5), row) ?? [];
    const layout = split({columns: size.columns, height: Math.max(1, height - banner.length)}, listing.length, view);
    const listBounds = {total: listing.length, height: layout.list.height};
    const topic = state.pages.at(-1)?.topic;
    const page = topic && pageOf(topic, data, lookup, size.columns, state.files);
    const subject = !topic || topic.kind === 'row' ? row : undefined;
    return {
      lookup, listing, banner, layout, row, page,
      place: settle(state.places[state.view], listBounds),
      position: topic?.kind === 'event' ? topic.position : subject?.position,
      copy: topic?.kind === 'written' ? data.written?.copy : subject?.copy,
      bounds: page ? {total: page.lines.length, height: height - 1} : listBounds,
    };
  };
}
