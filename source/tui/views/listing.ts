import type {Background, Case, Recovery} from '../../case/case.ts';
import type {EventId} from '../../evidence/event.ts';
import type {Finding, Note, Secret} from '../../evidence/finding.ts';
import type {Loss} from '../../evidence/loss.ts';
import type {Clock} from '../text/clock.ts';
import type {Line} from '../text/line.ts';
import type {Sheet} from '../text/sheet.ts';

/** One row of a list. Making it is cheap: the evidence is read only when its line or its sheet is asked for. */
export type Row = {
  line(width: number): Line;
  sheet(): Sheet;
  /** The event that it stands for, or comes from. */
  position?: number;
  /** What a search of this list looks in. Without it, the search goes to the timeline. */
  name?: string;
  /** What Enter does, where that is not to inspect the event. */
  opens?: 'sheet' | {session: string | undefined};
  /** What is copied, where that is not the event's citation. */
  copy?: () => {what: string; text: string};
};

export type Rows = {length: number; at(index: number): Row};

export type Listing = Rows & {
  /** Shown in place of the list when it has no rows. */
  empty: Sheet;
  /** Lines above the list, at most `height` of them. */
  banner?(width: number, height: number, selected: Row | undefined): Line[];
};

export const rowsOf = <T>(items: ArrayLike<T>, row: (item: T, index: number) => Row): Rows =>
  ({length: items.length, at: index => row(items[index]!, index)});

export const oneAfterAnother = (...parts: Rows[]): Rows => ({
  length: parts.reduce((sum, {length}) => sum + length, 0),
  at(index) {
    let part = 0;
    while (index >= parts[part]!.length) index -= parts[part++]!.length;
    return parts[part]!.at(index);
  },
});

/** A case with the look-ups that describing one of its events needs. */
export type Lens = {
  opened: Case;
  clock: Clock;
  /** The width of the host column, which is 0 unless there are several hosts. */
  hostWidth: number;
  /** Absent while it is still being worked out. */
  recovery?: Recovery;
  backgroundAt(position: number): Background;
  findingAt(position: number): Finding | undefined;
  lossesOf(event: EventId): readonly Loss[];
  secretsUsedIn(event: EventId): readonly Secret[];
  witnessAt(position: number): 'witnessed' | 'transcript only' | undefined;
  notesOn(event: EventId): readonly Note[];
};
