// One message to a line. Only a prompt has a time.
import type {Fact, Reading} from '../../model/fact.ts';
import {oddShape, unknownType} from '../../sources/json-record.ts';
import {fields, fromSeconds, nonEmpty, textOf, type Fields} from '../../util/json-values.ts';
import {notice, rewound, said, stamped, startedAfresh} from '../usual-messages.ts';
import {callOf, resultOf} from './tools.ts';

/** What a person types while the agent works is handed to it with the next results. */
function steering(text: string): Fact[] {
  const typed = text.trimStart().startsWith('[LIVE STEERING') ? text.split(/<user_message id="[^"]*">/).slice(1) : [];
  return typed.length > 0 ? typed.map(each => ({kind: 'prompt', text: each.split('</user_message>', 1)[0]!.trim()})) : [notice('injected', text)];
}

function blockFacts({kind, data}: Fields, within: unknown): Fact[] {
  switch (kind) {
    case 'text':
      if (within === 'Prompt') return [{kind: 'prompt', text: textOf(data)}];
      return within === 'ToolResults' ? steering(textOf(data)) : said('message', data);
    case 'thinking': return said('thinking', fields(data).text);
    case 'toolUse': return [callOf(fields(data))];
    case 'toolResult': return [resultOf(fields(data))];
    case 'image': return [];
    default: return [unknownType(kind)];
  }
}

export function read({kind, data}: Fields): Reading[] {
  const {message_id: id, content, meta, summary} = fields(data);
  switch (kind) {
    case 'Compaction': return [notice('compaction', textOf(summary))];
    case 'Clear': return [startedAfresh()];
    case 'ResetTo': return [rewound()];
    case 'CancelledPrompt': return [notice('interrupted', 'The prompt was cancelled.')];
    case 'Prompt': case 'AssistantMessage': case 'ToolResults': break;
    default: return [unknownType(kind)];
  }

  if (!Array.isArray(content)) return [oddShape('A message')];
  const facts = content.flatMap(block => blockFacts(fields(block), kind));
  return stamped(facts, nonEmpty(id), {time: fromSeconds(fields(meta).timestamp)});
}
