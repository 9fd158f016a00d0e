import {agentOf, agentOrPresumed} from '../../agents/index.ts';
import type {Attachments, Event, EventOf, Timeline} from '../../model/event.ts';
import type {FileCopy} from '../../model/fact.ts';
import {take} from '../../util/lists.ts';
import {noiseRemover} from './start-up-noise.ts';

export type CommandEvent = EventOf<'call' | 'shell'> & {command: string};

/** The event, if it is a command. */
export function commandAt(timeline: Timeline, position: number) {
  if (!timeline.is(position, 'command')) return undefined;
  const event = timeline.event(position);
  const isCommand = (event.kind === 'call' || event.kind === 'shell') && event.command;
  return isCommand ? event as CommandEvent : undefined;
}

const longestName = 60;

/** How a note speaks of an event. A command is cut between words, so that a secret in it stays whole and is masked. */
export function nameOfEvent(event: Event) {
  const command = event.kind === 'call' || event.kind === 'shell' ? event.command?.trim() : undefined;
  if (!command) return event.kind === 'call' ? `a call of ${event.tool}` : 'another record';
  const start = /^[^\n'"=]*/.exec(command)![0];
  const isAll = start === command && command.length <= longestName;
  return `\`${isAll ? command : `${start.slice(0, longestName).replace(/\s+\S*$|(?<=^\S{20})\S+$/, '')} …`}\``;
}

export function resultOf(timeline: Timeline, position: number) {
  const {partner} = timeline.outline(position);
  const event = partner === undefined ? undefined : timeline.event(partner);
  return event?.kind === 'result' ? event : undefined;
}

/** What a command wrote, without what the agent's program added for the model. */
export const printedBy = (result: EventOf<'result'>, attachments: Attachments) =>
  result.printed ?? (result.outputFile ? undefined : result.stdout) ?? attachments.fullOutput(result);

/** A script or a live process passes on only what it chooses to show. */
function recordedOutput(timeline: Timeline, attachments: Attachments, {position, action}: CommandEvent) {
  // The end of a script's one command may be recorded by itself.
  const end = action === 'script' ? timeline.endingOf(position) : undefined;
  const ending = end === undefined ? undefined : timeline.event(end);
  if (ending?.kind === 'notice' && ending.isOutput) {
    return {text: ending.text, exitCode: ending.ending?.exitCode, isRelayed: false};
  }

  const result = resultOf(timeline, position);
  const isRelayed = action === 'script' || action === 'poll';
  return result && {text: printedBy(result, attachments), exitCode: result.exitCode, isRelayed};
}

const noiseRemovers = new WeakMap<Timeline, ReturnType<typeof noiseRemover>>();

/** What a call's command printed, without what its shell printed first. */
export function commandOutput(timeline: Timeline, attachments: Attachments, event: CommandEvent) {
  const recorded = recordedOutput(timeline, attachments, event);
  if (!recorded?.text) return recorded;
  if (!noiseRemovers.has(timeline)) {
    noiseRemovers.set(timeline, noiseRemover(timeline, position => {
      const call = commandAt(timeline, position);
      return call && {command: call.command, output: () => recordedOutput(timeline, attachments, call)?.text};
    }));
  }

  return {...recorded, text: noiseRemovers.get(timeline)!(event.position, recorded.text)};
}

/** Whether the index alone shows that an event changed no file. */
export function onlyLooks(timeline: Timeline, position: number) {
  const {kind, action, partner} = timeline.outline(position);
  if (kind === 'call' && (action === 'read' || action === 'search')) return true;
  return timeline.is(position, 'onlyPrinting') && action !== 'script' && !(partner !== undefined && timeline.is(partner, 'holdingCopies'));
}

const noticeReach = 16;

function noticesOf(timeline: Timeline, call: EventOf<'call'>) {
  const end = timeline.endingOf(call.position);
  const positions = new Set(end === undefined ? [] : [end]);
  for (const position of agentOf(call.agent)?.output?.repeatsCalls ? take(timeline.walk(call.position, 1), noticeReach) : []) {
    const {kind, partner} = timeline.outline(position);
    if (kind === 'notice' && partner === call.position) positions.add(position);
  }

  return [...positions].map(position => timeline.event(position)).filter(event => event.kind === 'notice');
}

/** The file contents that a call's result and notices recorded. */
export function copiesOf(timeline: Timeline, call: EventOf<'call'>): FileCopy[] {
  const {partner, command} = call;
  const result = partner !== undefined && (command === undefined || timeline.is(partner, 'holdingCopies')) ? resultOf(timeline, call.position) : undefined;
  const noticed = call.changes ? noticesOf(timeline, call).flatMap(({files = []}) => files) : [];
  const returned = result && (result.files ?? agentOrPresumed(call.agent).output?.copiesInText?.(call, result));
  return [...returned ?? [], ...noticed];
}

const pollReach = 2000;

/** All that a call printed: its result, what later polls collected, and the record of its end. */
export function outputOf(timeline: Timeline, attachments: Attachments, call: EventOf<'call'>) {
  const result = resultOf(timeline, call.position);
  const pieces = result ? [attachments.fullOutput(result)] : [];
  const end = timeline.endingOf(call.position);
  let reach = result?.task === undefined ? 0 : pollReach;
  for (const position of reach > 0 ? timeline.walk(call.position, 1) : []) {
    const {kind, action} = timeline.outline(position);
    const poll = kind === 'call' && action === 'poll' ? timeline.event(position) : undefined;
    const answer = poll?.kind === 'call' && poll.task === result?.task ? resultOf(timeline, position) : undefined;
    if (answer) pieces.push(printedBy(answer, attachments));
    if (position === end || --reach === 0) break;
  }

  if (end !== undefined && timeline.outline(end).kind === 'result') pieces.push(timeline.event(end).text);
  return [...pieces, ...noticesOf(timeline, call).map(({text}) => text)].join('\n');
}
