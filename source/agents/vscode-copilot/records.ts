// Reads a line of a chat's extract: a prompt, or one step of the answer.
import type {Approval, Call, Decider, Fact, Result} from '../../model/fact.ts';
import {oddShape, unknownType} from '../../sources/json-record.ts';
import {fields, fromMilliseconds, integer, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {notice, said, stamped} from '../usual-messages.ts';
import {pathOfUri} from '../usual-places.ts';
import {exited} from '../usual-results.ts';
import {actionOf, argumentsOf, callOf, namesById} from './tools.ts';

const [denied, bySetting, byStandingChoice, byUser, skipped] = [0, 2, 3, 4, 5];
const approvers = new Map<unknown, Decider>([[bySetting, 'rule'], [byStandingChoice, 'rule'], [byUser, 'person']]);

/** What the editor showed of a call's arguments. */
function shownArguments({toolSpecificData, resultDetails, invocationMessage, pastTenseMessage}: Fields) {
  const {rawInput, input, prompt} = fields(toolSpecificData);
  const [uri] = Object.values({...fields(fields(invocationMessage).uris), ...fields(fields(pastTenseMessage).uris)});
  return argumentsOf(rawInput ?? fields(resultDetails).input ?? input)
    ?? {filePath: pathOfUri(uri), prompt, description: fields(invocationMessage).value ?? invocationMessage};
}

function callIn(record: Fields): Call {
  const [made, part, started] = [fields(record.call), fields(record.part), fields(record.started)];
  const {commandLine, command: oldCommand, cwd, language, terminalCommandState} = fields(part.toolSpecificData);
  const tool = textOf(made.name ?? started.toolName ?? namesById.get(textOf(part.toolId)) ?? part.toolId);
  const input = argumentsOf(made.arguments ?? started.arguments) ?? shownArguments(part);
  const command = string(fields(commandLine).userEdited ?? fields(commandLine).original ?? oldCommand);
  const action = command === undefined ? fields(part.source).type === 'mcp' ? 'mcp' : actionOf(tool) : 'shell';
  const call = callOf(tool, made.id ?? part.toolCallId, command === undefined ? input : {...fields(input), command}, action);
  const dialect = /^(?:pwsh|powershell)$/.test(textOf(language)) ? 'powershell' : /^(?:ba|z)?sh$/.test(textOf(language)) ? 'posix' : call.dialect;
  const time = fromMilliseconds(started.time ?? part.startedAt ?? fields(terminalCommandState).timestamp);
  // A patch that is known only as it was shown names its file, and no more.
  const path = action === 'patch' && !call.path ? nonEmpty(fields(input).filePath) : undefined;
  const folder = pathOfUri(cwd);
  return {...call, ...folder && {cwd: folder}, dialect, time, ...path && {path, text: path, changes: [{path, type: 'other'}]}};
}

function endOf({action}: Call, {returned, isOver}: Fields, part: Fields): Partial<Result> | undefined {
  const {terminalCommandState, isBackground} = fields(part.toolSpecificData);
  const [text, confirmed] = [string(returned), fields(part.isConfirmed).type ?? part.isConfirmed];
  const stated = action === 'shell' ? /(?:^|\n)Command exited with code (-?\d{1,10})\s*$/.exec(text?.slice(-80) ?? '')?.[1] : undefined;
  const exitCode = integer(fields(terminalCommandState).exitCode) ?? integer(Number(stated));
  if (exitCode !== undefined) return exited(exitCode);
  const isSkipped = confirmed === skipped || text?.startsWith('The user chose to skip the tool call');
  if (isSkipped) return {outcome: 'rejected', approval: {decision: 'refused', by: 'person'}};
  // A call that still waits for approval is saved as denied.
  if (confirmed === denied || confirmed === false) return isOver === true ? {outcome: 'rejected'} : undefined;
  if (text?.startsWith('The user cancelled the tool call')) return {};
  const {isError} = fields(part.resultDetails);
  if (isError === true || /^(?:ERROR while calling tool|ERROR: |Applying patch failed|String replacement failed)/.test(text ?? '')) {
    return action === 'shell' ? {isError: true} : {outcome: 'failed', isError: true};
  }

  if (action === 'shell') return isBackground === true || text?.startsWith('Command is running in terminal with ID') ? {outcome: 'background'} : {};
  // `isComplete` is true of every part that is saved, so it says nothing. An edit says so when it worked.
  const hasWorked = ['write', 'edit', 'patch'].includes(action) && text !== undefined
    ? /successfully edited|^<some_of_the_cells_after_edit/.test(text) && !/\bfailed\b/.test(text.slice(0, 200))
    : text !== undefined || isError === false;
  return hasWorked ? {outcome: 'completed'} : {};
}

function callFacts(record: Fields): Fact[] {
  const [call, part] = [callIn(record), fields(record.part)];
  const {terminalCommandOutput, terminalCommandState, output, result} = fields(part.toolSpecificData);
  const by = approvers.get(fields(part.isConfirmed).type);
  const approval: Approval | undefined = by && {decision: 'approved', by};
  const shown = fields(terminalCommandOutput).text ?? output ?? result ?? list(fields(part.resultDetails).output).map(each => fields(each).value ?? '');
  const {timestamp, duration} = fields(terminalCommandState);
  const time = fromMilliseconds(part.completedAt ?? Number(timestamp) + Number(duration));
  const [end, identity] = [endOf(call, record, part), nonEmpty(fields(record.call).id ?? part.toolCallId)];
  const text = textOf(record.returned ?? shown);
  const answer: Fact[] = end ? [{kind: 'result', toolUseId: call.toolUseId, text, time, isError: false, outcome: 'unknown', identity, ...end}] : [];
  return [{...call, approval, identity}, ...answer];
}

function promptFacts({text, timestamp, confirmation, isSystemInitiated, isWithdrawn}: Fields): Fact[] {
  const time = fromMilliseconds(timestamp);
  if (typeof text !== 'string') return [oddShape('A request', time)];
  const label = confirmation ? 'button' : isSystemInitiated === true ? 'injected' : undefined;
  const withdrawal = isWithdrawn ? [notice('withdrawn', 'This request and its answer were later taken out of the chat.')] : [];
  return [{...label ? notice(label, text) : {kind: 'prompt', text}, time}, ...withdrawal];
}

function factsOf(record: Fields): Fact[] {
  if (record.prompt) return promptFacts(fields(record.prompt));
  if (record.call ?? record.part) return callFacts(record);
  if (record.error) return [notice('error', textOf(record.error))];
  if ('unknown' in record) return [unknownType(record.unknown)];
  // An edit is shown between two fences.
  return [...said('thinking', record.thinking), ...said('message', string(record.prose)?.replaceAll(/\n`{3,}\n(?:\n`{3,}\n)/g, ''))];
}

export const readRecord = (record: Fields) =>
  stamped(factsOf(record), nonEmpty(record.requestId) && `${textOf(record.requestId)} ${textOf(record.index)}`, {});
