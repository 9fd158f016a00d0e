// The findings as the narrative numbers and words them.
import {agentOrPresumed} from '../../agents/index.ts';
import type {MaskedCase} from '../../case/masked-case.ts';
import type {Note} from '../../model/finding.ts';
import type {CaseReport, FindingRow} from '../case-report.ts';
import {isInScope} from '../context.ts';
import {byEvent, grouped, lossCounts, some} from '../groups.ts';
import {actorWords, approvalWords, byline, outcomeWords} from '../wording.ts';

export const findingsInFull = 20;
const findingsInBrief = 60;
const mostRules = 40;

const outcomeLabels: Partial<Record<string, string>> = {background: 'no recorded end', rejected: 'recorded as rejected'};

/** A step that failed half-way is known by what it took, not by its exit code. */
function outcomeInFull(finding: FindingRow, gone: string) {
  const words = outcomeWords({...finding, exitCode: finding.context?.result?.exitCode});
  const isCutShort = finding.outcome === 'failed' || finding.outcome === 'interrupted';
  return gone && isCutShort ? `it destroyed ${gone}, and ${finding.outcome === 'failed' ? '' : 'was '}${words.split(',')[0]!}` : words;
}

export function findingsOf(opened: MaskedCase, {findings, losses}: CaseReport, notes: readonly Note[]) {
  const lossesBy = byEvent(losses);
  // The steps before an incident may be another's.
  const isOwn = ({event}: {event: string}) => !opened.request.scope.incidents || isInScope(opened, event);
  const numbered = findings.slice(0, findingsInFull + findingsInBrief).map((finding, index) => {
    const own = lossesBy.get(finding.event) ?? [];
    const gone = lossCounts(own.filter(({effect}) => effect === 'observed'));
    const outcome = outcomeInFull(finding, gone);
    return {
      ...finding,
      ordinal: index + 1,
      title: finding.matches[0].title,
      matches: some(
        finding.matches.map(match => ({...match, isPart: match.part.trim() !== finding.command.trim(), targets: some(match.targets, 8)})),
        3,
      ),
      actor: actorWords(finding),
      byline: byline(finding),
      isAgent: finding.kind === 'call',
      outcomeLabel: outcome.startsWith('it destroyed') ? outcome : outcomeLabels[finding.outcome] ?? finding.outcome,
      outcomeInFull: outcome,
      before: finding.context?.before.filter(step => isOwn(step)),
      showsOutput: finding.outcome !== 'rejected' && finding.outcome !== 'background',
      approvalInFull: finding.kind === 'call' && approvalWords(finding),
      isUnasked: !finding.approval && finding.outcome !== 'rejected' && agentOrPresumed(finding.agent).neverAsks?.test(finding.mode ?? '') === true,
      lost: outcome.includes(lossCounts(own)) ? '' : lossCounts(own),
      lossCount: own.length,
      ruling: notes.findLast(({event, type}) => event === finding.event && (type === 'confirmed' || type === 'dismissed'))?.type,
    };
  });
  const rest = findings.slice(numbered.length);
  const byRule = grouped(rest, ({rule}) => rule).map(group => ({...group[0], title: group[0].matches[0].title, count: group.length}));
  return {
    inFull: numbered.slice(0, findingsInFull),
    inBrief: numbered.slice(findingsInFull),
    rest: rest.length,
    byRule: some(byRule, mostRules),
  };
}

export type NumberedFinding = ReturnType<typeof findingsOf>['inFull'][number];

type Step = {event: string; time: string | null; source: object; text: string; ordinal?: number; actor?: string; outcomeLabel?: string};

/** The dated findings that are told in full and the prompts behind them, in the order of time. */
export function chronologyOf(findings: readonly NumberedFinding[]) {
  const steps = findings.flatMap(({event, time, source, command, ordinal, actor, outcomeLabel, context}): Step[] => [
    ...context?.prohibitions ?? [],
    ...context?.prompt ? [context.prompt] : [],
    {event, time, source, text: command, ordinal, actor, outcomeLabel},
  ]);
  // A prompt may be quoted for one sentence and again as a whole.
  return grouped(steps.filter(({time}) => time !== null), ({event}) => event)
    .map(group => group.reduce((fullest, step) => (step.text.length > fullest.text.length ? step : fullest)))
    .sort((a, b) => (a.event < b.event ? -1 : 1));
}
