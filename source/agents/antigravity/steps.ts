// Reads a line of the extract: one step, and for an answer the call that it belongs to.
import type {Fact} from '../../model/fact.ts';
import {unknownType} from '../../sources/json-record.ts';
import {enclosed, fields, fromIso, list, textOf, type Fields} from '../../util/json-values.ts';
import {notice, said, stamped} from '../usual-messages.ts';
import {callOf, resultOf, taskEnding} from './tools.ts';

/** A call that was malformed is answered by the system. */
export const isAnswer = ({source, type, error}: Fields) =>
  (type === 'ERROR_MESSAGE' ? textOf(error).includes('invalid tool call') : source === 'MODEL' && type !== 'PLANNER_RESPONSE');

function factsOf(step: Fields): Fact[] {
  const {type, source, content, error, answers} = step;
  const text = textOf(content ?? error);
  if (answers) return [resultOf(step, fields(answers))];
  switch (type) {
    case 'PLANNER_RESPONSE': {
      const isCut = list(step.truncated_fields).includes('tool_calls');
      const calls = list(step.tool_calls).map((call, index) => callOf(fields(call), `${textOf(step.step_index)}.${index}`, isCut));
      return [...said('thinking', step.thinking), ...said('message', content), ...calls];
    }

    case 'USER_INPUT':
      if (source !== 'USER_EXPLICIT') return [notice('injected', text)];
      return [{kind: 'prompt', text: (enclosed(text, 'USER_REQUEST') ?? text).replace(/^\n|\n$/g, '')}];
    case 'SYSTEM_MESSAGE': {
      const ending = taskEnding(text);
      return [ending ? {...notice('task notification', text), ending} : notice('injected', text)];
    }

    case 'CHECKPOINT': return [notice('compaction', text)];
    case 'ERROR_MESSAGE': return [notice('error', text)];
    case 'CONVERSATION_HISTORY': case 'EPHEMERAL_MESSAGE': case 'KNOWLEDGE_ARTIFACTS': return [];
    default:
      // The editor also logs what the person viewed, changed or ran in it.
      if (source === 'USER_EXPLICIT') return [notice('editor', text)];
      return [isAnswer(step) ? resultOf(step, {id: `unasked ${textOf(step.step_index)}`}) : unknownType(type)];
  }
}

export const readStep = (step: Fields) => stamped(factsOf(step), undefined, {time: fromIso(step.created_at)});
