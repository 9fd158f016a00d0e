// A request holds each call twice, under other names and often other ids: as the model made it, and as a part of what the editor showed.
// Only the first has the arguments, and only the second the approval and the exit code. A crash, or a subagent, leaves only the second.
import {fields, list, string, textOf, type Fields} from '../../util/json-values.ts';
import {pathOfUri} from '../usual-places.ts';
import {argumentsOf, namesById, plainId} from './tools.ts';

/** Prose, reasoning, a part of an unknown kind, or a call with either or both of its records. */
export type Step = {prose?: string; thinking?: string; unknown?: unknown; call?: Fields; part?: Fields; returned?: string; subagent?: string};

const deepest = 200;
const mostCallsAhead = 64;
const renamed = new Set<unknown>(namesById.values());

/** A result is a tree of the pieces of a prompt. */
function textIn(node: unknown, depth = 0): string {
  if (typeof node === 'string' || depth > deepest) return string(node) ?? '';
  const {text, content, value, node: inner, children} = fields(node);
  const pieces = Array.isArray(node) ? node : [text ?? content ?? value ?? inner ?? children ?? ''];
  let all = '';
  for (const piece of pieces) all += (fields(piece).lineBreakBefore === true && all !== '' && !all.endsWith('\n') ? '\n' : '') + textIn(piece, depth + 1);
  return all;
}

const quietKinds = new RegExp(`^(?:${[
  'prepareToolInvocation', 'undoStop', 'codeblockUri', '(?:text|notebook)EditGroup', 'progress\\w*', 'mcp\\w+', 'confirmation', 'elicitation\\w*',
  'questionCarousel', 'warning', 'info', 'command', 'treeData', 'extensions', 'pullRequest', 'multiDiffData', 'autoModeResolution', 'hook',
  'clearToPreviousToolInvocation', 'disabled\\w+',
].join('|')})$`);

const commandOf = (part: Fields) => {
  const {commandLine, command} = fields(part.toolSpecificData);
  return string(fields(commandLine).original ?? command);
};

function proseOf(part: Fields) {
  if (part.kind === 'inlineReference') return textOf(part.name ?? fields(part.inlineReference).name ?? pathOfUri(part.inlineReference));
  return part.kind === undefined || /^markdown(?:Content|Vuln)$/.test(textOf(part.kind)) ? textOf(part.value ?? fields(part.content).value) : undefined;
}

/** A call of the model. `isShown` says that some part has its id. */
type Waiting = {call: Fields; round: number; plainId: string; name: unknown; command: unknown; isShown: boolean};

/** Takes from `waiting` the call that a part shows, and before it those that were never shown. */
function takeCalls(waiting: Waiting[], part: Fields) {
  const [id, toolId, command] = [plainId(part.toolCallId), textOf(part.toolId), commandOf(part)];
  const name = namesById.get(toolId) ?? toolId;
  const tests: Array<(call: Waiting) => boolean> = [
    call => call.plainId === id,
    call => !call.isShown && call.name === name && (command === undefined || call.command === command),
    call => !call.isShown && call === waiting[0] && (call.name === name || (/^(?:copilot|vscode)_/.test(name) && !renamed.has(call.name))),
  ];
  const near = waiting.slice(0, mostCallsAhead);
  const index = tests.map(test => near.findIndex(call => test(call))).find(each => each >= 0) ?? -1;
  if (index < 0) return {skipped: []};
  // Calls that ran together are shown in any order.
  const isNeverShown = (call: Waiting) => !call.isShown && call.round !== waiting[index]!.round;
  const [call, skipped] = [waiting[index]!, waiting.slice(0, index).filter(each => isNeverShown(each))];
  for (const each of [...skipped, call]) waiting.splice(waiting.indexOf(each), 1);
  return {call, skipped};
}

/** Another agent's command is shown twice: once to be approved, and once as it runs. */
function withoutRepeats(parts: Fields[]) {
  const asked = new Map<string | undefined, Fields>();
  const repeats = new Set<Fields>();
  return parts.map(part => {
    const question = asked.get(commandOf(part));
    if (part.toolId === 'vscode_get_terminal_confirmation') asked.set(commandOf(part), part);
    if (!question || asked.get(commandOf(part)) === part || !asked.delete(commandOf(part))) return part;
    repeats.add(question);
    return {...part, isConfirmed: question.isConfirmed};
  }).filter(part => !repeats.has(part) && !textOf(part.toolId).endsWith('_internal'));
}

export function stepsOf({response, result}: Fields): Step[] {
  const {toolCallRounds, toolCallResults} = fields(fields(result).metadata);
  const parts = withoutRepeats(list(response).map(part => fields(part)));
  const shown = new Set(parts.map(({toolCallId}) => plainId(toolCallId)));
  const waiting = list(toolCallRounds).flatMap((each, round) => list(fields(each).toolCalls).map(call => fields(call)).map((call): Waiting => ({
    call, round, plainId: plainId(call.id), name: call.name, command: fields(argumentsOf(call.arguments)).command, isShown: shown.has(plainId(call.id)),
  })));
  const made = ({call}: Waiting): Step => {
    const returned = fields(toolCallResults)[textOf(call.id)];
    return {call, returned: returned === undefined ? undefined : textIn(returned)};
  };

  const steps: Step[] = [];
  for (const part of parts) {
    const [prose, last] = [proseOf(part), steps.at(-1)];
    if (prose !== undefined) {
      if (last?.prose === undefined) steps.push({prose});
      else last.prose += prose;
    } else if (part.kind === 'thinking') {
      steps.push({thinking: textOf(part.value)});
    } else if (part.kind === 'toolInvocationSerialized') {
      const subagent = string(part.subAgentInvocationId) ?? (part.fromSubAgent === true ? 'subagent' : undefined);
      const {call, skipped} = takeCalls(subagent ? [] : waiting, part);
      steps.push(...skipped.map(each => made(each)), {...call && made(call), part, subagent});
    } else if (!quietKinds.test(textOf(part.kind))) {
      steps.push({unknown: part.kind});
    }
  }

  return [...steps, ...waiting.map(call => made(call))];
}
