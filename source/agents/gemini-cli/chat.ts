// A chat is a header and its messages. A message is written again whole as it grows, so each fact has an identity.
import type {Fact, Reading} from '../../model/fact.ts';
import {unknownType} from '../../sources/json-record.ts';
import {fillIn} from '../../sources/reader.ts';
import {fields, fromIso, isFields, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {notice, said, typedCommand} from '../usual-messages.ts';
import {callOf, resultOf} from './tools.ts';

const textsIn = (content: unknown) => [content].flat().flatMap(part => (fields(part).thought ? [] : string(part) ?? string(fields(part).text) ?? []));

const injected = new RegExp(String.raw`^\s*(?:${[
  '<(?:hook_context|state_snapshot|loaded_context|system-reminder)>',
  'System: (?:Please continue|Potential loop)',
  'Here is (?:the|a summary of changes in the) user.s editor context',
].join('|')})`);
const ranCommand = /^I ran the following shell command:\n```sh\n([^]*?)\n```\n\nThis produced the following result:\n([^]*)/;
const referenced = /\s*--- Content from referenced files ---/;

/** What a person typed, apart from what the agent added to it. */
export function typedFacts(texts: string[]): Fact[] {
  const whole = texts.filter(text => !injected.test(text)).join('\n');
  const added = texts.filter(text => injected.test(text)).map(text => notice('injected', text));
  const [, command, printed] = ranCommand.exec(whole) ?? [];
  if (command) return [typedCommand(command), notice('shell output', printed!)];
  const at = whole.search(referenced);
  const text = at < 0 ? whole : whole.slice(0, at);
  const prompt: Fact[] = text.trim() ? [{kind: 'prompt', text}] : [];
  const attached = at < 0 ? [] : [notice('attached file', whole.slice(at).trim())];
  return [...prompt, ...attached, ...added];
}

const finished = new Set<unknown>(['success', 'error', 'cancelled']);

function callFacts(entry: Fields, message: string): Fact[] {
  const call = callOf(entry.name, entry.id, entry.args);
  const identity = `${message} ${call.toolUseId}`;
  call.identity = identity;
  if (!finished.has(entry.status)) return [call];
  // The call's own time is rewritten when it ends.
  const ended = {identity, time: fromIso(entry.timestamp), spawned: nonEmpty(entry.agentId)};
  return [call, Object.assign(resultOf(call.toolUseId, entry.result, entry), ended)];
}

const thoughtOf = ({subject, description}: Fields) => `${textOf(subject)}\n${textOf(description)}`.trim();

function factsOf({id, type, content, thoughts, toolCalls}: Fields): Fact[] {
  const texts = textsIn(content);
  switch (type) {
    // Results are repeated here, as the model was given them.
    case 'user': return list(content).some(part => fields(part).functionResponse) ? [] : typedFacts(texts);
    case 'gemini':
    case 'qwen': return [
      ...said('thinking', list(thoughts).map(each => thoughtOf(fields(each))).join('\n\n')),
      ...said('message', texts.join('')),
      ...list(toolCalls).flatMap(entry => callFacts(fields(entry), textOf(id))),
    ];
    case 'info':
    case 'warning':
    case 'error': return texts.join('') ? [notice(type, texts.join(''))] : [];
    default: return [unknownType(type)];
  }
}

/** The folder that the agent told the model it was working in. */
function openingOf({content, timestamp}: Fields): Reading | undefined {
  const [text] = textsIn(content);
  if (!text?.startsWith('<session_context>')) return undefined;
  const [, cwd] = /(?:Workspace Directories:\*\*\n +- |currently working in the directory: )(.+)/.exec(text) ?? [];
  return {kind: 'context', time: fromIso(timestamp), cwd};
}

export function readMessage(message: Fields): Reading[] {
  const opening = openingOf(message);
  if (opening) return [opening];
  const [time, id] = [fromIso(message.timestamp), nonEmpty(message.id)];
  const facts = factsOf(message).map(fact => fillIn(fact, {time, identity: id}));
  return facts.length > 0 ? facts : [{kind: 'bookkeeping', time}];
}

const withdrawn = (what: string): Reading[] =>
  [notice('withdrawn', `${what} taken out of the conversation here. Whatever ran stays in this timeline.`)];

/** Removals are noted and never obeyed: a refused command is removed, and so is one that ran before a rewind. */
export function readLine(line: Fields): Reading[] {
  if ('id' in line) return readMessage(line);
  if ('projectHash' in line) {
    const id = nonEmpty(line.sessionId);
    const own = line.kind === 'subagent' ? {subagent: id, cwd: nonEmpty(list(line.directories)[0])} : {session: id};
    return [{kind: 'context', time: fromIso(line.startTime), ...own}];
  }

  if ('$rewindTo' in line) return withdrawn(`The message ${textOf(line.$rewindTo)} and all after it were`);
  const removed = list(fields(line.$patch).removeIds);
  if (removed.length > 0) return withdrawn(`The messages ${removed.map(id => textOf(id)).join(', ')} were`);
  if (!isFields(line.$set ?? line.$patch)) return [unknownType(Object.keys(line)[0]?.replace('$', ''))];
  // A list of messages repeats earlier lines, but for its opening.
  const {messages, lastUpdated} = fields(line.$set);
  return [openingOf(fields(list(messages)[0])) ?? {kind: 'bookkeeping', time: fromIso(lastUpdated)}];
}
