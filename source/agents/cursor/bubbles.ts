// Reads a message of the editor, which it calls a bubble. One bubble holds a call and its result.
import type {Call, Fact, FileCopy, Reading, Result} from '../../model/fact.ts';
import {unknownType} from '../../sources/json-record.ts';
import {fields, fromIso, fromMilliseconds, integer, isFields, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {notice, said, stamped} from '../usual-messages.ts';
import {exited} from '../usual-results.ts';
import {callOf} from './tools.ts';

const [fromUser, fromAgent] = [1, 2];

function copiesOf({action, path, input}: Call, {before, after, result}: Fields): FileCopy[] | undefined {
  if (!path) return undefined;
  if (action !== 'read') return (before ?? after) === undefined ? undefined : [{path, before: nonEmpty(before), after: string(after)}];
  const {contents, totalLinesInFile} = fields(result);
  const [content, totalLines, startLine] = [string(contents), integer(totalLinesInFile), integer(fields(input).offset) ?? 1];
  const isPlaced = fields(input).offset === undefined ? content?.split('\n').length === totalLines : startLine > 0;
  return content !== undefined && isPlaced ? [{path, read: {content, startLine, totalLines}}] : undefined;
}

/** `status` is `completed` for a refused command too, and for one that failed. */
function resultOf(call: Call, tool: Fields): Result | undefined {
  const {status, ending, userDecision, error} = tool;
  const {output, contents, resultForModel, rejected, isRunningInBackground, fileNonExistent, isApplied} = fields(tool.result);
  const text = textOf(output ?? contents ?? resultForModel ?? tool.result ?? fields(error).modelVisibleErrorMessage ?? error);
  const isError = status === 'error' || ending === 'error' || fileNonExistent === true || isApplied === false;
  const result: Result = {kind: 'result', toolUseId: call.toolUseId, text, isError, outcome: 'unknown'};
  if (rejected === true || ending === 'rejected' || userDecision === 'rejected') {
    // An edit is made before it is reviewed, and a command can be skipped while it runs.
    const mayHaveRun = call.changes?.some(({type}) => type !== 'delete') === true || (call.action === 'shell' && Boolean(output));
    return mayHaveRun ? result : {...result, outcome: 'rejected', approval: userDecision === 'rejected' ? {decision: 'refused', by: 'person'} : undefined};
  }

  if (status === 'cancelled' || ending === 'cancelled') return result;
  if (status !== 'completed' && !isError) return undefined;
  if (call.action !== 'shell') return isError ? {...result, outcome: 'failed'} : {...result, outcome: 'completed', files: copiesOf(call, tool)};
  if (isRunningInBackground === true) return {...result, outcome: 'background'};
  const {exitCode, exitCodeV2 = exitCode} = fields(tool.result);
  const code = integer(exitCodeV2);
  return code === undefined ? {...result, outcome: isError ? 'failed' : ending === 'success' ? 'completed' : 'unknown'} : {...result, ...exited(code)};
}

function toolFacts(tool: Fields, bubbleId: string): Fact[] {
  const {name, toolCallId, params, rawArgs} = tool;
  const id = nonEmpty(toolCallId) ?? bubbleId;
  // `params` are what the editor went by, after any change by the user.
  const input = isFields(rawArgs) || !rawArgs ? {...fields(rawArgs), ...fields(params)} : {...fields(params), patch: rawArgs};
  const call = callOf(textOf(name), id, input);
  return [call, resultOf(call, tool) ?? []].flat().map(fact => Object.assign(fact, {identity: id || undefined}));
}

export function readBubble({bubbleId, type, text, createdAt, thinking, isSimulatedMsg, tool, isWithdrawn}: Fields): Reading[] {
  const time = fromIso(createdAt) ?? fromMilliseconds(createdAt);
  if (type !== fromUser && type !== fromAgent) return [unknownType(`bubble/${textOf(type)}`, time)];
  const facts: Fact[] = type === fromUser
    ? [isSimulatedMsg === true ? notice('injected', textOf(text)) : {kind: 'prompt', text: textOf(text)}]
    : [...said('thinking', thinking), ...said('message', text), ...tool ? toolFacts(fields(tool), textOf(bubbleId)) : []];
  if (isWithdrawn && type === fromUser) facts.push(notice('withdrawn', 'This prompt and its answer were later taken out of the chat.'));
  return stamped(facts, nonEmpty(bubbleId), {time});
}
