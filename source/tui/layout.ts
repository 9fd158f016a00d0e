import {clamp} from './state/list.ts';
import type {Size} from './terminal/terminal.ts';

/** The header and the tabs above the body, and the status line and the keys below it. */
export const bodyHeight = ({rows}: Size) => Math.max(1, rows - 4);

export const smallestSize: Size = {columns: 40, rows: 10};

const widthForSidePane = 150;

export type Split = {
  list: {width: number; height: number};
  /** Its first line is its title. */
  pane: {width: number; height: number; beside: boolean};
};

/** Shares the room between a list and its pane. A short list takes only what it needs, and `share` is the most that a long one takes. */
export function split({columns, height}: {columns: number; height: number}, rows: number, share: number): Split {
  const most = clamp(Math.round(height * share), 1, height);
  if (columns >= widthForSidePane && rows > most) {
    const width = Math.floor(columns * 0.55);
    return {list: {width: width - 1, height}, pane: {width: columns - width - 1, height, beside: true}};
  }

  const listHeight = clamp(rows, 1, most);
  return {list: {width: columns, height: listHeight}, pane: {width: columns, height: height - listHeight, beside: false}};
}
