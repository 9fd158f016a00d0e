import {fields, integer, list, nonEmpty, parseObject, string, type Fields} from '../../util/json-values.ts';
import type {HookedCall, HookReader} from '../agent.ts';
import {durationOf, usualInput} from '../usual-hooks.ts';
import {outcomeOfCode} from '../usual-results.ts';
import {callOf} from './tools.ts';

export const hookEvents = ['preToolUse', 'postToolUse', 'postToolUseFailure'];

function endOf(given: Fields): HookedCall['end'] {
  const [failure, durationMs] = [given['failure_type'], durationOf(given['duration'])];
  if (given['is_interrupt'] === true || failure === 'timeout') return {outcome: 'interrupted', durationMs};
  if (given['hook_event_name'] === 'postToolUseFailure') return {outcome: failure === 'permission_denied' ? 'rejected' : 'failed', durationMs};
  const exitCode = integer(fields(parseObject(string(given['tool_output']) ?? '')).exitCode);
  return {outcome: outcomeOfCode(exitCode ?? 0), exitCode, durationMs};
}

export const hook: HookReader = {
  read(given) {
    const call = usualInput(given, hookEvents, endOf);
    const cwd = call.cwd ?? nonEmpty(list(given['workspace_roots'])[0]);
    // Its transcripts have no ids.
    return {...call, session: nonEmpty(given['conversation_id']) ?? call.session, cwd, toolUseId: undefined};
  },
  callOf: (tool, input) => callOf(tool, '', input),
};
