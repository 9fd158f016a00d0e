// Who let a call run, or stopped it. The records' own names mislead: a rule in the user's settings is `user_permanent` or `user_reject`,
// and a call that nobody could be asked about is `user-rejected`. So the reason counts before the source.
import type {Approval, Decider, Result} from '../../model/fact.ts';
import {fields, string, type Fields} from '../../util/json-values.ts';

const byReason = new Map<unknown, Decider>([
  ['rule', 'rule'], ['mode', 'mode'], ['hook', 'hook'], ['classifier', 'reviewer'], ['permissionPromptTool', 'host'],
]);

// Older versions record refusals only, and only in words.
const byWording: Array<[RegExp, Decider]> = [
  [/^(?:Error: )?(?:The user doesn.t want to (?:proceed|take this action)|User rejected )/, 'person'],
  [/^(?:Error: )?(?:(?:Hook )?PreToolUse:|(?:\w+ operation b|B)locked by (?:\w+ )?hook)/, 'hook'],
  [/^(?:Error: )?Permission for this action was denied by the Claude Code auto mode classifier/, 'reviewer'],
  [/^(?:Error: )?Permission to use \S+ has been denied because Claude Code is running in don.t ask mode/, 'mode'],
  [/^(?:Error: )?(?:Permission to use |Claude requested permissions to|[^\n]{0,1000}(?:requires approval|was blocked\. For security))/, 'settings'],
];

function deciderOf({source, reasonType, reason_type: reason = reasonType}: Fields): Decider | undefined {
  if (source === 'hook') return 'hook';
  if (byReason.has(reason)) return byReason.get(reason);
  if (source === 'config' || reason !== undefined) return 'settings';
  return /^user_(?:temporary|permanent|reject)$/.test(string(source) ?? '') ? 'person' : undefined;
}

/** `record` is the one that holds the result. */
export function approvalOf({text, outcome}: Pick<Result, 'text' | 'outcome'>, record: Fields): Approval | undefined {
  const decided = fields(record.permissionDecision);
  const by = deciderOf(decided);
  if (decided.decision === 'accept') return by && {decision: 'approved', by};
  if (record.toolDenialByPerson === true) return {decision: 'refused', by: 'person'};
  if (outcome !== 'rejected' || record.toolDenialUnanswered || decided.source === 'user_abort') return undefined;
  const refuser = by ?? (record.toolDenialKind === 'automode-blocked' ? 'reviewer' : undefined)
    ?? (record.toolDenialFromHost === true ? 'host' : undefined)
    ?? byWording.find(([wording]) => wording.test(text))?.[1];
  return refuser && {decision: 'refused', by: refuser};
}
