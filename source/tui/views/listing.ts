import type {ReactNode} from 'react';
import type {LostFile} from '../../model/loss.ts';
import {sumOf} from '../../util/lists.ts';
import type {Evidence, StoreData} from '../data.ts';
import type {State} from '../state/state.ts';
import type {Card} from '../text/card.ts';
import type {Line} from '../text/line.ts';
import type {TreeNode} from './file-tree.ts';
import type {Lookup} from './lookup.ts';

/** One row of a list. Making it is cheap: the evidence is read only when its columns or its card are asked for. */
export type Row = {
  /** `Cell`s, `Words` and one `Rest`. `isFirst` says that it is the top row on the screen. */
  columns(where: {width: number; isFirst: boolean}): ReactNode;
  card(): Card;
  /** The event that it stands for, or comes from. */
  position?: number;
  /** The file that it stands for, in the losses and in the tree. */
  lostFile?: LostFile;
  node?: TreeNode;
  /** What a search looks in, if the list `hasNames`. */
  name?: string;
  /** What Enter does, where that is not to inspect the event. */
  opens?: 'card' | 'fold' | 'folder' | {session: string | undefined};
  /** What is copied, where that is not the event's citation. */
  copy?: () => {what: string; text: string};
};

export type Rows = {length: number; at(index: number): Row};

/** `end` stands at the right edge, and is never cut. */
export type BannerLine = {text: Line; end?: Line};

export type Listing = Rows & {
  /** Shown in place of the list when it has no rows. */
  empty: Card;
  /** Lines above the list, at most `height` of them. */
  banner?(width: number, height: number, selected: Row | undefined): BannerLine[];
  /** A search tries the rows' names before it goes to the timeline. */
  hasNames?: true;
};

/** A tab of the investigator. `registered.ts` lists them, and gives each its key. */
export type View<Name extends string = string> = {
  name: Name;
  /** The rows that the keys act on. It is called for every key, so it must remember whatever is costly. */
  listing(known: {lookup: Lookup; evidence: Evidence; state: State; data: StoreData}): Listing;
  /** The most of the body that the list takes when its pane is below it. */
  listShare: number;
  /** From this many columns on its pane is always beside the list, which takes that share of them. */
  beside?: {from: number; listShare: number};
  /** The number beside its name. */
  count?(evidence: Evidence): number | undefined;
};

export const rowsOf = <T>(items: ArrayLike<T>, row: (item: T, index: number) => Row): Rows =>
  ({length: items.length, at: index => row(items[index]!, index)});

export const oneAfterAnother = (...parts: Rows[]): Rows => ({
  length: sumOf(parts, ({length}) => length),
  at(index) {
    let part = 0;
    while (index >= parts[part]!.length) index -= parts[part++]!.length;
    return parts[part]!.at(index);
  },
});
