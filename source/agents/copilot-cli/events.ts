// One event to a line, subagents' among them. A call is written when it is asked for, and again before it is approved.
import type {Approval, Call, Decider, Fact, Reading, Result} from '../../model/fact.ts';
import {unknownType} from '../../sources/json-record.ts';
import {fields, fromIso, idOf, integer, list, nonEmpty, textOf, type Fields} from '../../util/json-values.ts';
import {notice, said, stamped, typedCommand} from '../usual-messages.ts';
import {outcomeOfCode} from '../usual-results.ts';

// It has well over a hundred types. These families say nothing of what ran, but for the types that are read below.
const quietTypes = new RegExp(`^(?:${[
  'session\\w*', 'assistant', 'hook', 'model', 'mcp', 'ide', 'ui', 'commands?', 'capabilities', 'auto_mode\\w+', 'elicitation', 'exit_plan_mode',
  'external_tool', 'human_response', 'instruction', 'pending_messages', 'permission', 'sampling', 'skill', 'subagent', 'system', 'tool_search',
  'user_input', 'workflow',
].join('|')})\\.|^tool\\.(?:execution_(?:partial_result|progress)|shell_output)$`);

const bySource = new Map<unknown, Decider>([['human_response', 'person'], ['assisted_approval', 'reviewer'], ['host_policy', 'host']]);
const byKind = new Map<unknown, Decider>([
  ['denied-interactively-by-user', 'person'], ['denied-by-rules', 'rule'], ['denied-by-content-exclusion-policy', 'rule'],
  ['denied-by-permission-request-hook', 'hook'], ['denied-no-approval-rule-and-could-not-request-from-user', 'settings'],
]);

/** A call whose prompt was cancelled never starts, and gets no result. */
function decision({toolCallId, result, decisionSource}: Fields): Fact {
  const [toolUseId, kind] = [nonEmpty(toolCallId), textOf(fields(result).kind)];
  const by = bySource.get(decisionSource) ?? byKind.get(kind);
  const isRefused = /^(?:denied|cancelled)/.test(kind);
  const isDecided = isRefused || kind.startsWith('approved');
  const approval: Approval | undefined = by && isDecided ? {decision: isRefused ? 'refused' : 'approved', by} : undefined;
  return {...notice('approval', kind), toolUseId, approval, ending: isRefused && toolUseId ? {toolUseId, outcome: 'rejected'} : undefined};
}

function notification({content, kind}: Fields): Fact {
  const [task, exitCode] = [idOf(fields(kind).shellId), integer(fields(kind).exitCode)];
  const ending = task && exitCode !== undefined ? {task, outcome: outcomeOfCode(exitCode), exitCode} : undefined;
  return {...notice('task notification', textOf(content)), ending};
}

type Tools = {callOf: (tool: unknown, data: Fields) => Call; resultOf: (data: Fields) => Result};

function factsOf(type: string, data: Fields, subagent: string | undefined, {callOf, resultOf}: Tools): Fact[] {
  switch (type) {
    case 'user.message': {
      const isTyped = subagent !== undefined || ((data.source ?? 'user') === 'user' && data.isAutopilotContinuation !== true);
      return [isTyped ? {kind: 'prompt', text: textOf(data.content)} : notice('injected', textOf(data.content))];
    }

    case 'assistant.message': return [
      ...said('thinking', data.reasoningText),
      ...said('message', data.content),
      ...list(data.toolRequests).map(fields).map(each => callOf(each.name, each)),
    ];
    case 'tool.execution_start': return [callOf(data.toolName, data)];
    case 'tool.execution_complete': return [data.isUserRequested === true ? notice('shell output', resultOf(data).text) : resultOf(data)];
    case 'tool.user_requested': {
      const call = callOf(data.toolName, data);
      return [call.command ? typedCommand(call.command) : notice('local command', call.text)];
    }

    case 'permission.completed': return [decision(data)];
    case 'subagent.started':
      return [{...notice('subagent', textOf(data.agentName)), subagent: undefined, toolUseId: nonEmpty(data.toolCallId), spawned: subagent}];
    case 'subagent.failed': return [notice('subagent', textOf(data.error))];
    case 'system.notification': return [notification(data)];
    case 'abort': return [notice('interrupted', textOf(data.reason))];
    case 'session.error': return [notice('API error', textOf(data.message))];
    case 'session.compaction_complete': return [notice('compaction', textOf(data.summaryContent))];
    case 'session.snapshot_rewind':
      return [notice('withdrawn', `The conversation was rewound, and ${integer(data.eventsRemoved) ?? 'some'} events were removed from it.`)];
    default: return quietTypes.test(type) ? [] : [unknownType(type)];
  }
}

function contextOf(type: string, data: Fields) {
  switch (type) {
    case 'session.start': return {session: nonEmpty(data.sessionId), version: nonEmpty(data.copilotVersion), cwd: nonEmpty(fields(data.context).cwd)};
    case 'session.resume': return {cwd: nonEmpty(fields(data.context).cwd)};
    case 'session.context_changed': return {cwd: nonEmpty(data.cwd)};
    case 'session.permissions_changed': return {mode: nonEmpty(data.mode) ?? (data.allowAllPermissions === true ? 'allow-all' : 'manual')};
    default: return undefined;
  }
}

/** Copilot in VS Code writes the same events about other tools. */
export const eventReader = (tools: Tools) => (event: Fields): Reading[] => {
  const [type, data, time] = [textOf(event.type), fields(event.data), fromIso(event.timestamp)];
  const subagent = nonEmpty(event.agentId) ?? nonEmpty(data.parentToolCallId);
  const context = subagent ? undefined : contextOf(type, data);
  if (context) return [{kind: 'context', time, ...context}];
  return stamped(factsOf(type, data, subagent, tools), nonEmpty(event.id), {time, subagent});
};
