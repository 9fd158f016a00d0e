// A step's place in its conversation: who typed what before it, what the agent had asked, and which calls came first.
import {resultOf} from '../files/log/call-records.ts';
import type {IndexedTimeline} from '../timeline/indexed-timeline.ts';
import {delegationsOf} from '../timeline/join/subagents.ts';
import {groupBy, take} from '../util/lists.ts';
import {once, oncePerKey} from '../util/once.ts';
import {simpleCommands} from '../shell/trace.ts';
import {isOneOf, says, sentencesOf, shapeOf} from './words.ts';

const deepestDelegation = 8;
const longestSpeech = 20_000;
const mostRemembered = 2000;
const callsLookedBack = 200;

/** Without what an editor or another program wrapped around it. */
export const typedPart = (prompt: string) =>
  prompt.replace(/^# Context from my IDE[^]*?^## My request.*\n/m, '').replaceAll(/<(system[_-]\w+)>[^]*?<\/\1>/g, '').trim();

/** Code blocks and quoted lines were pasted, and are not the speaker's own words. */
const ownWords = (text: string) => text.replaceAll(/```[^]*?(?:```|$)/g, '\n').replaceAll(/^\s*[>●⎿].*/gm, '');

const withoutEmphasis = (text: string) => text.replaceAll(/(?<!\S)\*\*([^\s*/][^*\n]*)\*\*/g, '$1');

const listItem = /^\s*(?:[-*•]|\d+[.)])\s+/;

export type Speech = ReturnType<typeof speechOf>;

/** Each of a speaker's own sentences, with the line that leads into it if it is an item of a list. */
export function speechOf(text: string) {
  let heading = '';
  return withoutEmphasis(ownWords(text)).split('\n').filter(line => line.trim() !== '').flatMap(line => {
    const isItem = listItem.test(line);
    const sentences = sentencesOf(line.replace(listItem, ''));
    if (!isItem) heading = /^(.*)[:：]\W*$/.exec(sentences.at(-1) ?? '')?.[1] ?? '';
    return sentences.map(sentence => ({sentence, heading: isItem ? heading : ''}));
  });
}

export type Conversations = ReturnType<typeof readConversations>;

export function readConversations(timeline: IndexedTimeline) {
  const delegations = once(() => delegationsOf(timeline));
  const promptsBySession = once(() => groupBy(timeline.ofKind('prompt'), position => timeline.outline(position).session));
  const textAt = oncePerKey((position: number) => typedPart(timeline.event(position).text.slice(0, longestSpeech)), mostRemembered);
  const speechAt = oncePerKey((position: number) => speechOf(textAt(position)), mostRemembered);
  const sentencesAt = (position: number) => speechAt(position).map(({sentence}) => sentence);
  /** The sentences that may forbid something, each with how it is to be read. */
  const warningsAt = oncePerKey((position: number) => speechAt(position)
    .map(({sentence, heading}) => ({sentence, reading: says(heading, 'never') ? `${heading} ${sentence}` : sentence}))
    .filter(({reading}) => says(reading, 'forbid', 'keep', 'freeze')), mostRemembered);
  const isTyped = (prompt: number) => textAt(prompt) !== '' && !isOneOf(textAt(prompt).split(/\s/, 1)[0]!, 'housekeeping');

  /** The event, then the call that started its subagent, and so on up to the main conversation. */
  function lineage(position: number) {
    const chain = [position];
    while (chain.length < deepestDelegation) {
      const call = delegations().of(chain.at(-1)!)?.call;
      if (call === undefined) break;
      chain.push(call);
    }

    return chain;
  }

  /** What a person typed before (-1) or after (1) an event, nearest first. */
  function* prompts(position: number, step: 1 | -1) {
    const {kind, session = ''} = timeline.outline(position);
    // A capture record lies outside the conversation, so only its time places it there.
    const byTime = kind === 'capture' ? (promptsBySession().get(session) ?? []).filter(prompt => (prompt - position) * step > 0) : [];
    const walks = lineage(position).map(from => timeline.walk(from, step, ['prompt']));
    for (const walk of [step < 0 ? byTime.reverse() : byTime, ...walks]) for (const prompt of walk) if (isTyped(prompt)) yield prompt;
  }

  /** The prompt that an event serves. A bare "continue" only carries on the one before it. */
  function requestOf(position: number) {
    for (const prompt of prompts(position, -1)) {
      if (textAt(prompt).length > 40 || !/^[f,]*C[Cf,]*$/.test(shapeOf(textAt(prompt), {C: ['carryOn'], f: ['filler']}))) return prompt;
    }

    return undefined;
  }

  /** The agent's last words before a prompt, if it did nothing more after them. */
  function answeredBy(prompt: number) {
    const [last] = timeline.walk(prompt, -1, ['message', 'call', 'prompt']);
    return last !== undefined && timeline.outline(last).kind === 'message' ? last : undefined;
  }

  const callAt = oncePerKey((position: number) => {
    const event = timeline.event(position);
    const command = 'command' in event ? event.command : undefined;
    return {
      entry: timeline.entry(position),
      command,
      tool: event.kind === 'call' ? event.tool : '',
      /** All that the call was given, such as the content of a file that it wrote. */
      text: command ?? JSON.stringify(event.kind === 'call' ? event.input ?? '' : event.text),
      programs: once(() => (command === undefined ? [] : simpleCommands(command))),
      result: once(() => resultOf(timeline, position)),
    };
  }, callsLookedBack * 2);

  /** The calls before an event, nearest first. `isSameTurn` holds until a person has spoken. */
  const callsBefore = oncePerKey((position: number) => {
    let isSameTurn = true;
    const calls: Array<ReturnType<typeof callAt> & {isSameTurn: boolean}> = [];
    for (const at of take(timeline.walk(position, -1, ['call', 'shell', 'prompt']), callsLookedBack)) {
      if (timeline.outline(at).kind === 'prompt') isSameTurn &&= !isTyped(at);
      else calls.push({...callAt(at), isSameTurn});
    }

    return calls;
  }, 1);

  return {timeline, delegations, lineage, prompts, requestOf, answeredBy, textAt, speechAt, sentencesAt, warningsAt, callAt, callsBefore};
}

export type PastCall = ReturnType<Conversations['callAt']>;

export const isLook = (program: string) => /^(?:git|ls|cat|cd|grep|rg|head|tail|find|wc|du|pwd|echo|sort|tree|rmdir)$/.test(program);

/** Any command that is more than a look may be what changed a file. */
export const mayRunAnything = ({entry: {action}, programs}: PastCall) =>
  action === 'delegate' || (action === 'shell' && programs().some(({program}) => !isLook(program)));

export const mayChangeFiles = (call: PastCall) => mayRunAnything(call) || call.entry.kind === 'shell'
  || /^(?:write|edit|patch|script|mcp|poll)$/.test(call.entry.action ?? '') || /(?<!2)>|-exec/.test(call.command ?? '');

export const gitRuns = (call: PastCall) => (call.command?.includes('git') ? call.programs().filter(({program}) => program === 'git') : []);

/** Whether one git command of a call has all these words. */
export const ranGit = (call: PastCall, ...words: string[]) => gitRuns(call).some(({args}) => words.every(word => args.includes(word)));
