import {fields, textOf} from '../../util/json-values.ts';
import type {HookReader} from '../agent.ts';
import {usualEvents, usualInput} from '../usual-hooks.ts';
import {usualCall} from '../usual-tools.ts';
import {patchInCommand} from './patch.ts';

export const hook: HookReader = {
  // It reports a command's output without its exit code.
  read: given => usualInput(given, usualEvents, ({tool_name: tool, tool_response: response}) =>
    (tool === 'apply_patch' && textOf(response).includes('Success. Updated the following files') ? {outcome: 'completed'} : {outcome: 'unknown'})),

  /** Every tool for commands is `Bash` here, also inside a script, and a patch is given as a command. */
  callOf(tool, input) {
    if (tool === 'apply_patch') return usualCall(tool, 'patch', '', input, fields(input).command ?? '');
    const call = usualCall(tool, tool === 'Bash' ? 'shell' : tool.startsWith('mcp__') ? 'mcp' : 'other', '', input);
    const changes = patchInCommand(call.command ?? '');
    return changes.length > 0 ? {...call, changes, path: changes[0]!.path} : call;
  },
};
