// What a key binding is, when it applies, and why it may be blocked.
import {needsLook} from '../../model/finding.ts';
import {bundleToDisclose, markedEvents} from '../effects/write.ts';
import type {Action} from '../state/reduce.ts';
import type {Store} from '../store.ts';
import {isFolded} from '../views/file-tree.ts';
import type {ViewName} from '../views/registered.ts';

/** What a binding may look at to decide whether it applies. */
export type KeyContext = Pick<Store, 'options' | 'state' | 'data' | 'viewModel'>;

export type Binding = {
  keys: readonly string[];
  /** A word or two, for the footer and the summary at the top of the help. */
  name: string;
  /** For the rest of the help. */
  label: string;
  does: Action | ((store: Store) => void);
  /** Where this is false the key is free to mean something else. */
  when?(context: KeyContext): boolean;
  /** Why it cannot be done just now. */
  blocked?(context: KeyContext): string | undefined;
  /** Whether it is in the footer. A string puts it there under another name. */
  hint?: true | ((context: KeyContext) => string | boolean | undefined);
  /** It stays in the footer when others are dropped for lack of room. */
  pinned?: true;
};

/** Who has the keyboard: the lists and pages, a prompt, the sealing form, or the question before quitting or writing. */
type Mode = 'browse' | 'prompt' | 'form' | 'question' | 'disk';

export type Group = {title: string; modes: readonly Mode[]; bindings: readonly Binding[]};

export function modeOf({askingToQuit, diskWarning, prompt, form}: KeyContext['state']): Mode {
  if (askingToQuit) return 'question';
  if (diskWarning) return 'disk';
  if (prompt) return 'prompt';
  return form ? 'form' : 'browse';
}

export const onPage = ({viewModel}: KeyContext) => viewModel.page !== undefined;
export const inList = (context: KeyContext) => !onPage(context);
export const inspecting = ({viewModel}: KeyContext) => viewModel.page?.topic.kind === 'event';
export const inView = (view: ViewName) => (context: KeyContext) => context.state.view === view && inList(context);
/** In the tree, or on the page of one of its files. */
export const inFiles = ({state, viewModel: {page}}: KeyContext) => state.view === 'files' && (!page || page.topic.kind === 'row');
export const outsideFiles = (context: KeyContext) => !inFiles(context);
export const atFile = (context: KeyContext) => inFiles(context) && context.viewModel.row?.node?.file !== undefined;
export const atSwitch = ({state}: KeyContext) => state.form?.focus === 'timestamp';
export const canScroll = ({viewModel: {page, bounds}}: KeyContext) => page !== undefined && bounds.total > bounds.height && 'scroll';
export const hasFirstAid = ({data: {evidence}}: KeyContext) =>
  Boolean(evidence?.firstAid?.running.length || evidence?.firstAid?.copyFirst.length || evidence?.firstAid?.avoid.length);

export function whatEnterDoes({viewModel: {row}, state}: KeyContext) {
  if (row?.opens === 'fold') return state.showsExpected ? 'fold' : 'unfold';
  if (row?.opens === 'folder') return isFolded(row.node!, state.files.toggled) ? 'unfold' : 'fold';
  if (typeof row?.opens === 'object') return row.opens.session === undefined ? 'all sessions' : 'only this session';
  return row?.opens ? 'open' : true;
}

export function whatEscapeDoes({viewModel, state, data: {evidence}}: KeyContext) {
  if (viewModel.page) return true;
  if (state.view === 'files' && state.files.filter) return 'all files';
  if (state.view === 'files' && state.files.marked.size > 0) return 'unmark';
  if (state.sought) return 'end search';
  if (evidence?.selection.query) return 'drop filter';
  return evidence?.session !== undefined && 'all sessions';
}

type Blocker = (context: KeyContext) => string | undefined;

const needs = (holds: (context: KeyContext) => unknown, reason: string, first?: Blocker): Blocker =>
  context => first?.(context) ?? (holds(context) ? undefined : reason);

export const needsCase = needs(({data}) => data.evidence, 'The evidence is still being read.');
export const needsWholeCase = needs(({data}) => !data.evidence!.isFirstLook, 'That waits until all the evidence is read.', needsCase);
export const needsText: Blocker = context => (onPage(context) ? undefined : needsCase(context));
export const needsRow = needs(({viewModel}) => viewModel.row, 'This list is empty.', needsCase);
export const needsEvent = needs(({viewModel}) => viewModel.position !== undefined, 'No event is selected.', needsCase);
/** Of a record that several logs hold, the copy that stays is known only once all are read. */
export const needsLastingEvent: Blocker = context => needsWholeCase(context) ?? needsEvent(context);
export const needsOpenableRow: Blocker = context => (typeof context.viewModel.row?.opens === 'object' ? needsWholeCase : needsRow)(context);
export const needsSearch = needs(({state}) => state.sought, 'Nothing has been searched for yet. / searches.', needsText);
export const needsFindings = needs(({viewModel}) => viewModel.lookup!.opened.findings.length, 'There are no findings.', needsCase);
export const needsExpected =
  needs(({data}) => data.evidence!.opened.findings.some(finding => !needsLook(finding)), 'There are no expected steps.', needsCase);
export const needsFinding =
  needs(({viewModel}) => viewModel.lookup!.findingAt(viewModel.position!), 'This event is not a finding. a adds a note to it.', needsLastingEvent);
export const needsChain =
  needs(({data}) => data.verifications.some(({links}) => links), 'There is no chain yet. p seals a bundle.', needsEvent);
export const needsLosses = needs(({data}) => data.evidence!.recovery, 'That waits until the losses are worked out.', needsWholeCase);
export const needsLostFiles = needs(({viewModel}) => viewModel.lookup!.recovery?.files.length, 'No lost file is known.', needsLosses);
export const needsNode: Blocker = context => needsLosses(context) ?? needsRow(context);
export const needsFile = needs(atFile, 'No file is selected.', needsNode);
export const needsEventAndLosses: Blocker = context => needsEvent(context) ?? needsLosses(context);
export const needsNetwork =
  needs(({options}) => !options.sealing.offline, '--offline or DEPOSE_OFFLINE forbids the network for this whole run.');
export const needsSomethingToCopy = needs(({viewModel}) => viewModel.copy ?? viewModel.position !== undefined, 'There is nothing here to copy.');

const needsBundle = needs(({data}) => bundleToDisclose(data), 'A disclosure is cut from one bundle. p seals one.', needsCase);
export const needsMarks = needs(({data}) => markedEvents(data).length, 'Mark the events to disclose first, with m.', needsBundle);
