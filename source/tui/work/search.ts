import {setImmediate as yieldToEvents} from 'node:timers/promises';
import type {Desk} from '../desk.ts';
import {indexFrom, rowOf} from '../positions.ts';
import {span, textOf} from '../text/line.ts';

/** `fresh` lets the place where the user stands be the match. */
type Direction = {step: 1 | -1; fresh: boolean};

function searchPage(desk: Desk, sought: string, {step, fresh}: Direction) {
  const {lines} = desk.scene.page!;
  const {top, found = top} = desk.state.pages.at(-1)!;
  const pattern = span(sought).text.toLowerCase();
  const start = fresh ? top : found + step;
  for (let count = 0; count < lines.length; count++) {
    const index = (start + count * step + lines.length) % lines.length;
    // The text may begin on this line and end on the next, where it was wrapped.
    const [text, next] = [index, index + 1].map(each => textOf(lines[each] ?? []).toLowerCase()) as [string, string];
    const at = (text + next.trimStart()).indexOf(pattern);
    if (at >= 0 && at < text.length) return desk.dispatch({type: 'found-on-page', line: index});
  }

  desk.notify(`Not found on this page: ${sought}`, 'bad');
}

function searchTimeline(desk: Desk, sought: string, {step, fresh}: Direction) {
  const {opened, selection} = desk.material.evidence!;
  const {matching, rows, query} = selection;
  const {found, places, view} = desk.state;
  const cursor = Math.min(places.timeline.cursor, rows.length - 1);
  // A row shows a call and its result, and other events may lie between the two. So go on from the match itself.
  const here = found !== undefined && rowOf(opened.timeline, selection, found) === cursor ? found : rows[cursor] ?? 0;
  const from = fresh ? indexFrom(matching, view === 'timeline' ? rows[cursor] ?? 0 : 0) : indexFrom(matching, here) + step;
  desk.tasks.start('search', async work => {
    // Letters that arrive together each start a search, and only the last should run.
    await yieldToEvents(undefined, {signal: work.signal});
    const start = (from + matching.length) % matching.length;
    const index = matching.length === 0 ? undefined : await opened.search(sought, {among: matching, start, step}, work);
    work.signal.throwIfAborted();
    if (index === undefined) return desk.notify(`Not found${query ? ' among the events that fit the filter' : ''}: ${sought}`, 'bad');
    const position = matching[index]!;
    desk.dispatch(
      {type: 'view', view: 'timeline'},
      {type: 'move', motion: {to: rowOf(opened.timeline, selection, position)!}},
      {type: 'seek', sought, found: position},
    );
    const remark = position === here ? 'This is the only match.' : 'The search went round past the end.';
    if (!fresh && (position - here) * step <= 0) desk.notify(remark);
  });
}

/** In the losses and the sources, a row with that name comes before the timeline's text. */
function searchNames(desk: Desk, sought: string, {step, fresh}: Direction) {
  const {listing, place} = desk.scene;
  if (desk.state.view !== 'losses' && desk.state.view !== 'sources') return false;
  const start = place.cursor + (fresh ? 0 : step);
  for (let count = 0; count < listing.length; count++) {
    const index = (start + count * step + listing.length) % listing.length;
    if (listing.at(index).name?.toLowerCase().includes(sought.toLowerCase())) {
      desk.dispatch({type: 'move', motion: {to: index}});
      return true;
    }
  }

  return false;
}

function search(desk: Desk, sought: string, direction: Direction) {
  if (desk.scene.page) searchPage(desk, sought, direction);
  else if (!searchNames(desk, sought, direction)) searchTimeline(desk, sought, direction);
}

/** Called after each change to the search prompt. Every attempt starts where the prompt was opened. */
export function searchAsTyped(desk: Desk, sought: string) {
  desk.tasks.cancel('search');
  desk.dispatch({type: 'rewind'}, {type: 'seek', sought});
  if (sought) search(desk, sought, {step: 1, fresh: true});
}

export const searchAgain = (desk: Desk, step: 1 | -1) => search(desk, desk.state.sought, {step, fresh: false});
