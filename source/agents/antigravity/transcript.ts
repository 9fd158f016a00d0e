// One step to a line, but not always in order, and a call has no id: so the file is read whole.
import type {Conversation, Documents, Item} from '../../sources/containers/container.ts';
import {parseLine, parseValue} from '../../sources/json-record.ts';
import {fields, fromIso, integer, list, string, textOf, type Fields} from '../../util/json-values.ts';
import {counted} from '../../util/text.ts';
import {isAnswer} from './steps.ts';

const [full, short] = ['transcript_full.jsonl', 'transcript.jsonl'];

const linesOf = (store: Documents, name: string) => store.lines(name).filter(line => line.trim() !== '');

/** The full file does not cut long texts short, so it is the one that is read, unless it has fewer steps. */
export const hasFullerCopy = (store: Documents) => store.has(full) && store.has(short)
  && store.name === (linesOf(store, full).length >= linesOf(store, short).length ? short : full);

/** The shorter file encodes every argument as JSON once more. One that was cut short has lost its closing quote. */
function decoded(call: unknown) {
  const decode = (text = '') => parseValue(text) ?? (/^["[{]/.test(text) ? parseValue(`${text}"`) ?? text : undefined);
  const args = Object.entries(fields(fields(call).args)).map(([key, value]) => ({key, value, inner: decode(string(value))}));
  const isEncoded = args.filter(({inner}) => inner !== undefined).length > args.length / 2;
  return isEncoded ? {...fields(call), args: Object.fromEntries(args.map(({key, value, inner}) => [key, inner ?? value]))} : call;
}

/** Going back to an earlier prompt uses the same numbers again, so time comes first. A step that is written twice counts as last written. */
function inOrder(steps: Fields[]) {
  const last = new Map(steps.map(step => [`${textOf(step.step_index)} ${textOf(step.created_at)} ${textOf(step.type)}`, step]));
  return Array.from(last.values(), step => ({step, time: Number(fromIso(step.created_at))}))
    .sort((a, b) => a.time - b.time || Number(a.step.step_index) - Number(b.step.step_index))
    .map(({step}) => step);
}

/** The calls of one step are answered by the steps with the next numbers. */
function answersOf(steps: Fields[]) {
  const asked = new Map<number, {id: string; tool: unknown}>();
  const answers = new Map<Fields, {id: string; tool: unknown}>();
  for (const step of steps) {
    const number = Number(step.step_index);
    const call = isAnswer(step) ? asked.get(number) : undefined;
    const isOfAnyTool = step.type === 'GENERIC' || step.type === 'ERROR_MESSAGE';
    if (call && (isOfAnyTool || (step.type === 'RUN_COMMAND') === (call.tool === 'run_command'))) answers.set(step, call);
    for (const [index, each] of list(step.tool_calls).entries()) asked.set(number + 1 + index, {id: `${number}.${index}`, tool: fields(each).name});
  }

  return answers;
}

export function conversationsOfTranscript(store: Documents): Conversation[] {
  const [first] = linesOf(store, store.name);
  if (first === undefined || hasFullerCopy(store)) return [];
  const session = /\/brain\/([^/]+)\//.exec(store.path)?.[1] ?? `started ${textOf(parseLine(first)?.created_at)}`;

  function* items(): Iterable<Item> {
    const lines = linesOf(store, store.name).map(line => parseLine(line));
    const whole = lines.filter(line => line !== undefined);
    const steps = inOrder(whole);
    const answers = answersOf(steps);
    for (const step of steps) {
      const calls = list(step.tool_calls).map(call => (store.name === full ? call : decoded(call)));
      yield {id: integer(step.step_index), session, record: {...step, tool_calls: calls, answers: answers.get(step)}};
    }

    const unread = lines.length - whole.length;
    if (unread > 0) yield {session, gap: `${store.name} has ${counted(unread, 'line')} that could not be read as JSON.`};
  }

  return [{id: session, documents: [store.name], items}];
}
