// The model's side of a task: each call with its result. Calls are blocks, or XML in the text of a reply, and those have no ids.
import {fields, fromMilliseconds, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {blocksOf} from '../usual-messages.ts';
import {toolsByAction} from './tools.ts';

export type Exchange = {
  id: string;
  name: string;
  input: unknown;
  /** The times of the request that it answers, and of its own message. */
  since?: number;
  time?: number;
  result?: {text: string; isError: boolean; time?: number};
};

export type Speech = {speech: 'prompt' | 'message' | 'thinking'; text: string; time?: number};

const xmlTools = [
  ...Object.values(toolsByAction).flat().filter(name => name.includes('_')),
  'access_mcp_resource', 'ask_followup_question', 'attempt_completion', 'browser_action', 'fetch_instructions', 'load_mcp_documentation',
  'plan_mode_respond', 'act_mode_respond', 'run_slash_command', 'summarize_task', 'switch_mode', 'update_todo_list', 'use_skill',
  'web_fetch', 'web_search',
];
const toolOpening = new RegExp(`<(${xmlTools.join('|')})>`, 'g');

/** A file's text may itself hold the tag that closes it. */
const holdsFiles = new Set(['content', 'diff', 'args']);

function parametersIn(body: string) {
  const parameters: Array<[string, string]> = [];
  const opening = /<(\w+)>/g;
  for (let match = opening.exec(body); match; match = opening.exec(body)) {
    const [name, start] = [match[1]!, opening.lastIndex];
    const end = holdsFiles.has(name) ? body.lastIndexOf(`</${name}>`) : body.indexOf(`</${name}>`, start);
    if (end < start) break;
    parameters.push([name, name === 'content' ? body.slice(start, end).replace(/^\r?\n/, '') : body.slice(start, end).trim()]);
    opening.lastIndex = end;
  }

  return Object.fromEntries(parameters);
}

/** Prose and calls by turns. A call that is never closed was cut off as it streamed, and did not run. */
function* partsOf(text: string): Iterable<string | Pick<Exchange, 'name' | 'input'>> {
  const unclosed = new Set<string>();
  let done = 0;
  for (const {0: opening, 1: name = '', index} of text.matchAll(toolOpening)) {
    if (index < done || unclosed.has(name)) continue;
    const end = text.indexOf(`</${name}>`, index);
    if (end < 0) {
      unclosed.add(name);
      continue;
    }

    yield text.slice(done, index);
    yield {name, input: parametersIn(text.slice(index + opening.length, end))};
    done = end + opening.length + 1;
  }

  yield text.slice(done);
}

export const blocksIn = ({content}: Fields) => blocksOf(content) ?? [];

const resultHeader = /^\[(\w+)(?:\]| [^]*?\]) Result:\n?/;
const notRun = /^(?:Skipping tool|Tool) \[(\w+)/;
const addedText = /^\s*(?:<environment_details>|# (?:task_progress|TODO LIST)|\[TASK RESUMPTION\])/;
const approvedWithFeedback = /^(?:The user (?:approved this operation and )?provided|\{"status":"approved")[^]*?(?:<\/feedback>|"\})\s*/;
const typedText = /^(?:[^<\n]*\n){0,12}?<(task|user_message|feedback|answer)>\n([^]*)\n<\/\1>/;

export function exchangesIn(messages: readonly unknown[]) {
  const steps: Array<Exchange | Speech> = [];
  let open: Exchange[] = [];
  let since: number | undefined;

  function reply(blocks: Fields[], time: number | undefined, at: number) {
    const isNative = blocks.some(({type}) => type === 'tool_use');
    const parts = blocks.flatMap(({type, text, thinking, id, name, input}): Array<Speech | Pick<Exchange, 'name' | 'input'> & {id?: string}> => {
      if (type === 'tool_use') return [{id: nonEmpty(id), name: textOf(name), input}];
      if (type !== 'text') return [{speech: 'thinking', text: string(thinking ?? text) ?? ''}];
      const pieces = isNative ? [textOf(text)] : [...partsOf(textOf(text))];
      return pieces.map(piece => (typeof piece === 'string' ? {speech: 'message', text: piece.trim()} : piece));
    });
    const added = parts.map((part, index) => ('speech' in part ? {...part, time} : {...part, id: part.id ?? `${time ?? at}.${index}`, since, time}));
    open = added.flatMap(step => ('speech' in step ? [] : step));
    for (const step of added) if (!('speech' in step) || step.text !== '') steps.push(step);
  }

  function request(blocks: Fields[], time: number | undefined) {
    // Older versions put the header in a block of its own, and a person's remark on approving between that and the result.
    let unfinished: Exchange | undefined;
    for (const block of blocks.filter(({type}) => type === 'text' || type === 'tool_result')) {
      const whole = textOf(block.text ?? block.content);
      const [header = '', named = notRun.exec(whole)?.[1]] = resultHeader.exec(whole) ?? [];
      const call = open.find(({id, name, result}) => !result && (block.type === 'tool_result' ? id === block.tool_use_id : name === named));
      const body = whole.slice(header.length);
      const text = body.replace(approvedWithFeedback, '');
      const answered = call ?? (header || addedText.test(whole) ? undefined : unfinished);
      if (answered) answered.result = {text, isError: block.is_error === true, time};
      unfinished = block.type === 'text' && text === '' ? answered : undefined;
      const typed = answered?.name.startsWith('read_') ? undefined : typedText.exec(body)?.[2];
      if (typed) steps.push({speech: 'prompt', text: typed, time});
    }

    since = time;
  }

  for (const [at, message] of messages.map(fields).entries()) {
    const time = fromMilliseconds(message.ts);
    if (message.role === 'assistant') reply(blocksIn(message), time, at);
    else if (message.role === 'user') request(blocksIn(message), time);
  }

  // Only a person's reply answers the tool that ends a task. Without one, it is the agent's last words and no call that has gone missing.
  const isLastWords = (step: Exchange | Speech): step is Exchange => 'name' in step && step.name === 'attempt_completion' && !step.result;
  return steps.map((step): Exchange | Speech =>
    (isLastWords(step) ? {speech: 'message', text: textOf(fields(step.input).result), time: step.time} : step));
}
