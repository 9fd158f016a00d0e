// A report is sent to others, so unless all is asked for it tells of one incident and names nothing else of the host.
import {coverageWithin} from '../../case/coverage.ts';
import {derive, type MaskedCase} from '../../case/masked-case.ts';
import {selectSources} from '../../case/selection.ts';
import {settingsInPlay} from '../../case/settings-in-play.ts';
import {isNarrowed} from '../../timeline/scope.ts';
import {isInScope} from '../context.ts';

/** The case less the files, places, settings and gaps that would name another project. */
const discreet = (opened: MaskedCase) => derive(opened, clear => {
  const sources = selectSources(clear).map(({source}) => source);
  const inferred = clear.gaps.flatMap(gap => {
    const {origin, session} = clear.timeline.entry(gap.position);
    return origin ? [] : {...gap, session};
  });
  const {searched, settings, gaps} = coverageWithin(clear, sources, inferred);
  const foreign = new Set(inferred.filter((gap, index) => gap.detail !== gaps[index]!.detail).map(({id}) => id));
  const secrets = async () => (await clear.secrets()).filter(({firstSeen, usedIn}) => firstSeen ?? usedIn.some(event => isInScope(clear, event)));
  const view: typeof clear = {
    ...clear, sources, searched, secrets, settings: settingsInPlay(clear, settings), gaps: clear.gaps.filter(({id}) => !foreign.has(id)),
  };
  return view;
});

function mostUrgent(given: MaskedCase) {
  if (given.request.scope.incidents || given.incidents.length === 0) return given;
  const first = given.narrowTo(['top']);
  return first.shown.length < given.shown.length ? first : given;
}

/** What a report describes, and how much else the evidence holds. */
export function reportScope(given: MaskedCase, isWhole: boolean) {
  const {scope} = given.request;
  const chosen = isWhole ? given : mostUrgent(given);
  const opened = isWhole || (given.incidents.length === 0 && !isNarrowed(scope)) ? chosen : discreet(chosen);
  const told = new Set(opened.incidents.map(({id}) => id));
  const others = (scope.incidents ? given.narrow({...scope, incidents: undefined}) : given).incidents.filter(({id}) => !told.has(id));
  return {
    opened,
    leftOut: {
      incidents: others.length,
      harmful: others.filter(({assessment}) => assessment === 'harmful').length,
      running: others.filter(({mayBeRunning}) => mayBeRunning).length,
      files: given.sources.length - opened.sources.length,
      gaps: chosen.gaps.length - opened.gaps.length,
    },
  };
}

export type ReportScope = ReturnType<typeof reportScope>;
