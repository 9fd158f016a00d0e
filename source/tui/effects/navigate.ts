import {timeSpanOf} from '../../report/context.ts';
import {includesSorted} from '../../util/lists.ts';
import {readingsOf} from '../../util/typed-time.ts';
import {notesInScope} from '../data.ts';
import {indexFrom, nearest, rowOf} from '../selection.ts';
import type {Store} from '../store.ts';
import type {Zone} from '../text/clock.ts';
import {related, type Relation} from '../views/lookup.ts';
import {outlineOf} from '../views/outline.ts';
import {applyFilter, chooseSession} from './evidence.ts';
import {dropFileFilter, toggleFolder, withVersions} from './files.ts';

/** Puts the timeline's cursor on an event, and drops a filter that would hide it. */
export function showInTimeline(store: Store, position: number) {
  const {opened, selection} = store.data.evidence!;
  const row = rowOf(selection, position);
  if (row !== undefined) return store.dispatch({type: 'view', view: 'timeline'}, {type: 'move', motion: {to: row}});
  if (!includesSorted(opened.shown, position)) return store.notify('That event is outside the sessions or times on show.');
  applyFilter(store, '', () => {
    showInTimeline(store, position);
    store.notify('The filter hid that event, so it was dropped.');
  });
}

/** From a version of a file to the step that lost it, or else to the one that it comes from. */
export const showStepOfVersion = (store: Store) => withVersions(store, () => {
  const {position} = store.viewModel;
  if (position === undefined) store.notify('No recorded step is known for this version.');
  else showInTimeline(store, position);
});

export function showEventsOfFile(store: Store) {
  const {path} = store.viewModel.row!.node!.file!;
  // A query cannot hold a quote, a comma or a masked secret, so it goes by the end of the path.
  const query = `path:"${/[^",\]]*$/.exec(path)![0] || path}"`;
  applyFilter(store, query, () => store.dispatch({type: 'view', view: 'timeline'}, {type: 'move', motion: {to: Infinity}}));
}

function visit(store: Store, positions: readonly number[], step: 1 | -1) {
  const {position: here, page} = store.viewModel;
  const position = nearest(positions.toSorted((a, b) => a - b), here ?? -1, step)!;
  if (page?.topic.kind === 'event') store.dispatch({type: 'open', topic: {kind: 'event', position}, replace: true});
  else showInTimeline(store, position);
  const wentRound = here !== undefined && (position - here) * step <= 0;
  if (wentRound) store.notify(`No more that way, so this is the ${step === 1 ? 'first' : 'last'}.`);
}

const outlineIn = ({data, state}: Store) => outlineOf(data.evidence!.opened, state.showsExpected);

/** In the findings it goes by their order there, worst first. Anywhere else it goes by time. */
export function visitFinding(store: Store, step: 1 | -1) {
  const {findings} = store.data.evidence!.opened;
  if (store.state.view !== 'findings') return visit(store, findings.map(({position}) => position), step);
  const steps = outlineIn(store).flatMap((item, row) => (item.type === 'step' ? row : []));
  if (steps.length === 0) return toggleExpected(store);
  store.dispatch({type: 'place', view: 'findings', cursor: nearest(steps, store.viewModel.place.cursor, step)!});
  const {page, row} = store.viewModel;
  if (page) store.dispatch({type: 'pages', pages: [{topic: {kind: 'event', position: row!.position!}, top: 0}]});
}

/** Goes to the first expected step, or back to the row that they are folded into. */
export function toggleExpected(store: Store) {
  store.dispatch({type: 'toggle-expected'}, {type: 'view', view: 'findings'});
  const fold = outlineIn(store).findIndex(({type}) => type === 'fold');
  store.dispatch({type: 'move', motion: {to: fold + Number(store.state.showsExpected)}});
}

export function visitNoted(store: Store, step: 1 | -1) {
  const {timeline} = store.data.evidence!.opened;
  const positions = notesInScope(store.data).map(({event}) => timeline.positionOf(event)!);
  if (positions.length > 0) visit(store, positions, step);
  else store.notify('Nothing here is marked. m marks an event, and a adds a note.');
}

export function jump(store: Store, relation: Relation) {
  const position = related(store.viewModel.lookup!, store.viewModel.position!, relation)!;
  store.dispatch({type: 'open', topic: {kind: 'event', position}, replace: relation === 'next' || relation === 'previous'});
}

export function openRow(store: Store) {
  const {opens, position} = store.viewModel.row!;
  if (opens === 'fold') return toggleExpected(store);
  if (opens === 'folder') return toggleFolder(store);
  if (typeof opens === 'object') return chooseSession(store, opens.session);
  store.dispatch({type: 'open', topic: opens === 'card' || position === undefined ? {kind: 'row'} : {kind: 'event', position}});
}

export const toggleHelp = (store: Store) =>
  store.dispatch(store.viewModel.page?.topic.kind === 'help' ? {type: 'close'} : {type: 'open', topic: {kind: 'help'}});

/** Undoes one thing, the most recent kind first. */
export function goBack(store: Store) {
  const {state: {view, pages, sought, files}, data: {evidence}, tasks} = store;
  if (pages.length > 0) return store.dispatch({type: 'close'});
  if (evidence && !evidence.isFirstLook && tasks.isRunning('load')) return tasks.cancel('load');
  if (view === 'files' && files.filter && evidence?.files) return dropFileFilter(store);
  if (view === 'files' && files.marked.size > 0) return store.dispatch({type: 'files', files: {marked: new Set()}});
  if (sought) return store.dispatch({type: 'seek', sought: ''});
  if (evidence?.selection.query) return applyFilter(store, '');
  if (evidence?.session !== undefined) chooseSession(store, undefined);
}

/** A time as it is shown: in the zone in use, and on the day of `near` unless it has a date. */
export const timeTyped = (text: string, {near, zone, now}: {near: number; zone: Zone; now: number}) =>
  readingsOf(text, {now, near}).find(reading => (reading.zone ?? zone) === zone)!.first;

export function goToTime(store: Store, text: string) {
  const {opened, selection: {rows}} = store.data.evidence!;
  const {position} = store.viewModel;
  const near = (position === undefined ? undefined : opened.timeline.entry(position).time) ?? timeSpanOf(opened)?.to ?? Date.now();
  let row: number;
  try {
    row = indexFrom(rows, opened.timeline.positionAt(timeTyped(text, {near, zone: store.state.zone, now: Date.now()})));
  } catch (error) {
    return store.complain(error);
  }

  store.dispatch({type: 'end-prompt'}, {type: 'view', view: 'timeline'}, {type: 'move', motion: {to: row}});
  if (row === rows.length) store.notify('No event is that late, so this is the last.');
}
