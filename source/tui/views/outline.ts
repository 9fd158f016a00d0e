// The order of the first screen: each incident with the steps that need a look, and then the expected steps, folded.
import type {MaskedCase} from '../../case/masked-case.ts';
import {needsLook} from '../../model/finding.ts';
import type {GroupedFinding, Incident} from '../../model/incident.ts';
import {memoiseLast} from '../memoise.ts';

/** `id` finds the row again after the evidence has been read again or narrowed. */
export type Item = {id: string} & (
  | {type: 'incident'; incident: Incident}
  | {type: 'step'; finding: GroupedFinding; incident?: Incident}
  | {type: 'fold'; expected: readonly GroupedFinding[]}
);

export const outlineOf = memoiseLast(({incidents, findings}: MaskedCase, showsExpected: boolean): Item[] => {
  const step = (finding: GroupedFinding, incident?: Incident): Item => ({type: 'step', id: finding.event, finding, incident});
  const expected = findings.filter(finding => !needsLook(finding));
  return [
    ...incidents.filter(needsLook).flatMap((incident): Item[] => [
      {type: 'incident', id: incident.id, incident},
      ...incident.findings.filter(needsLook).map(finding => step(finding, incident)),
    ]),
    ...(expected.length > 0 ? [{type: 'fold', id: 'fold', expected} as const] : []),
    ...(showsExpected ? expected.map(finding => step(finding)) : []),
  ];
});

/** Where the cursor starts: on the most urgent step. */
export const firstStep = (outline: readonly Item[]) => Number(outline[0]?.type === 'incident');
