// When a key applies, and why it may be blocked.
import type {ViewName} from '../state/state.ts';
import {bundleToDisclose, markedEvents} from '../work/write.ts';
import type {Situation} from './binding.ts';

export const onPage = ({scene}: Situation) => scene.page !== undefined;
export const inList = (situation: Situation) => !onPage(situation);
export const inspecting = ({scene}: Situation) => scene.page?.topic.kind === 'event';
export const inView = (view: ViewName) => (situation: Situation) => situation.state.view === view && inList(situation);
export const atSwitch = ({state}: Situation) => state.form?.focus === 'timestamp';
export const canScroll = ({scene: {page, bounds}}: Situation) => page !== undefined && bounds.total > bounds.height && 'scroll';
export const hasFirstAid = ({material: {evidence}}: Situation) =>
  Boolean(evidence?.firstAid?.running.length || evidence?.firstAid?.avoid.length);

export function whatEnterDoes({scene: {row}}: Situation) {
  if (typeof row?.opens === 'object') return row.opens.session === undefined ? 'all sessions' : 'only this session';
  return row?.opens ? 'open' : true;
}

export function whatEscapeDoes({scene, state, material: {evidence}}: Situation) {
  if (scene.page) return true;
  if (state.sought) return 'end search';
  if (evidence?.selection.query) return 'drop filter';
  return evidence?.session !== undefined && 'all sessions';
}

type Blocker = (situation: Situation) => string | undefined;

const needs = (holds: (situation: Situation) => unknown, reason: string, first?: Blocker): Blocker =>
  situation => first?.(situation) ?? (holds(situation) ? undefined : reason);

export const needsCase = needs(({material}) => material.evidence, 'The evidence is still being read.');
export const needsText: Blocker = situation => (onPage(situation) ? undefined : needsCase(situation));
export const needsRow = needs(({scene}) => scene.row, 'This list is empty.', needsCase);
export const needsEvent = needs(({scene}) => scene.position !== undefined, 'No event is selected.', needsCase);
export const needsSearch = needs(({state}) => state.sought, 'Nothing has been searched for yet. / searches.', needsText);
export const needsFindings = needs(({scene}) => scene.lens!.opened.findings.length, 'There are no findings.', needsCase);
export const needsFinding =
  needs(({scene}) => scene.lens!.findingAt(scene.position!), 'This event is not a finding. a adds a note to it.', needsEvent);
export const needsChain =
  needs(({material}) => material.verifications.some(({links}) => links), 'There is no chain yet. p seals a bundle.', needsEvent);
export const needsLostFiles = needs(({scene}) => scene.lens!.recovery?.files.length, 'No lost file is known.', needsCase);
export const needsNetwork =
  needs(({options}) => !options.sealing.offline, '--offline or DEPOSE_OFFLINE forbids the network for this whole run.');
export const needsSomethingToCopy = needs(({scene}) => scene.copy ?? scene.position !== undefined, 'There is nothing here to copy.');

const needsBundle = needs(({material}) => bundleToDisclose(material), 'A disclosure is cut from one bundle. p seals one.', needsCase);
export const needsMarks = needs(({material}) => markedEvents(material).length, 'Mark the events to disclose first, with m.', needsBundle);
