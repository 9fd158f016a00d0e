import {Box} from 'ink';
import {useMemo} from 'react';
import {scopeWords} from '../../report/wording.ts';
import {counted, withCommas} from '../../util/text.ts';
import {notesInScope, type StoreData} from '../data.ts';
import type {Hint} from '../keys/describe.ts';
import {scroll} from '../state/list.ts';
import type {State} from '../state/state.ts';
import type {Size} from '../terminal/terminal.ts';
import {wallTime} from '../text/clock.ts';
import {joined, span} from '../text/line.ts';
import {bodyHeight, type ViewModel} from '../view-model.ts';
import {Page} from './card.tsx';
import {KeyHints, Status} from './footer.tsx';
import {Header, Tabs} from './header.tsx';
import {ListView} from './list-view.tsx';
import {PackageForm} from './package-form.tsx';
import {PromptLine} from './prompt.tsx';
import {Paragraph, Surroundings} from './text.tsx';

/** All that one frame is drawn from. */
type ScreenProps = {state: State; data: StoreData; viewModel: ViewModel; size: Size; hints: readonly Hint[]};

const smallest: Size = {columns: 40, rows: 10};

const topOfPage = ({state, viewModel}: ScreenProps) => scroll(state.pages.at(-1)?.top ?? 0, {lines: 0}, viewModel.bounds);

function Body(props: ScreenProps) {
  const {state: {form, sought}, data, viewModel: {page, bounds, ...list}, size} = props;
  if (form) {
    const {plan, objection, evidence} = data;
    const intent = {plan, objection, notes: notesInScope(data).length, scope: scopeWords(evidence!.opened.request.scope)};
    return <PackageForm form={form} intent={intent} height={bodyHeight(size)}/>;
  }

  const top = topOfPage(props);
  return (
    <Surroundings value={{width: size.columns, sought}}>
      {page ? <Page card={page.card} lines={page.lines.slice(top, top + bounds.height)}/> : <ListView {...list}/>}
    </Surroundings>
  );
}

/** The filter and the search in force, the place in the list or page, and the day and zone of its times. */
function whereabouts(props: ScreenProps) {
  const {state: {view, sought, zone, files}, data: {evidence}, viewModel: {page, place, lookup, position, bounds: {total, height}}} = props;
  const query = view === 'timeline' && !page && evidence?.selection.query;
  const time = view === 'timeline' && position !== undefined ? lookup!.opened.timeline.entry(position).time : undefined;
  const top = topOfPage(props);
  const count = page
    ? total > height && `lines ${withCommas(top + 1)}-${withCommas(top + height)} of ${withCommas(total)}`
    : total > 0 && `row ${withCommas(place.cursor + 1)} of ${withCommas(total)}`;
  return {
    left: joined([
      query && span(`&${query}: ${counted(evidence.selection.matching.length, 'event')}`, 'warning'),
      view === 'files' && files.filter && span(`only paths with ${files.filter}`, 'warning'),
      view === 'files' && files.marked.size > 0 && span(`${counted(files.marked.size, 'file')} marked`, 'accent'),
      sought && `/${sought}`,
    ]),
    right: joined([count, time !== undefined && wallTime(time, zone).slice(0, 10), evidence && (zone === 'local' ? 'local time' : zone)]),
  };
}

export function Screen(props: ScreenProps) {
  const {state, data, size: {columns, rows}, hints} = props;
  const surroundings = useMemo(() => ({width: columns}), [columns]);
  if (columns < smallest.columns || rows < smallest.rows) {
    const plea = `The window is too small: it needs ${smallest.columns} by ${smallest.rows}. Q quits.`;
    return <Box height={rows}><Paragraph text={span(plea)}/></Box>;
  }

  return (
    <Surroundings value={surroundings}>
      <Box flexDirection="column" height={rows}>
        <Header data={data}/>
        <Tabs current={state.view} evidence={data.evidence}/>
        <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden"><Body {...props}/></Box>
        <Status {...state} {...!state.form && whereabouts(props)}/>
        {state.prompt && !state.diskWarning ? <PromptLine prompt={state.prompt}/> : <KeyHints hints={hints}/>}
      </Box>
    </Surroundings>
  );
}
