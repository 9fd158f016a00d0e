import {derive, type MaskedCase} from '../case/masked-case.ts';
import type {Event, EventId} from '../model/event.ts';
import {clip, isoTime} from '../util/text.ts';

/** `host` is there only if there are several. */
type SourcePlace = {path: string | null; line: number | null; host?: string | null};

/** An event, and where a reader can find it. */
type Reference = {event: EventId; time: string | null; source: SourcePlace};
export type Quote = Reference & {text: string};

const longestQuote = 600;

/** Evidence on one line. */
const excerpt = (text: string) => clip(text.trim().slice(0, longestQuote * 8).replace(/\s+/g, ' '), longestQuote);

export function sourceAt(opened: MaskedCase, position: number): SourcePlace {
  const {origin, host = null} = opened.timeline.entry(position);
  const place = origin ? {path: origin.source.path, line: origin.line} : {path: null, line: null};
  return opened.hosts.length > 1 ? {...place, host} : place;
}

export const hostOf = ({timeline, host}: MaskedCase, id: EventId) => timeline.entry(timeline.positionOf(id)!).host ?? host ?? null;

export function referenceAt(opened: MaskedCase, position: number): Reference {
  const {id, time} = opened.timeline.entry(position);
  return {event: id, time: isoTime(time), source: sourceAt(opened, position)};
}

export const quoteAt = (opened: MaskedCase, position: number, text = opened.timeline.event(position).text): Quote =>
  ({...referenceAt(opened, position), text: excerpt(text)});

const aroundName = 70;

/** For each name, the last line that has it, cut down to its surroundings. A tool says "destroyed" after it says "destroying". */
export function linesNaming(text: string, names: readonly string[]) {
  const places = names.map(name => ({at: text.lastIndexOf(name), length: name.length})).filter(({at, length}) => at >= 0 && length > 0);
  return [...new Set(places.sort((a, b) => a.at - b.at).map(({at, length}) => {
    const before = text.slice(Math.max(0, at - aroundName), at).split('\n').at(-1)!;
    return (before + text.slice(at, at + length) + text.slice(at + length, at + length + aroundName).split('\n')[0]!).trim();
  }))];
}

/** The part of an event that has one of these names, or else its start. */
export function quoteNaming(opened: MaskedCase, position: number, names: readonly string[]) {
  const {text} = opened.timeline.event(position);
  const line = text.length > 2 * aroundName ? names.flatMap(name => linesNaming(text, [name]))[0] : undefined;
  return quoteAt(opened, position, line === undefined ? text : `… ${line} …`);
}

/** Puts the tool's name before a call's text, where that is only a path or the like. A huge command need not be masked to learn that. */
export const withTool = (event: Event, text: string) =>
  (event.kind === 'call' && derive(event, ({command}) => command === undefined) ? `${event.tool} ${text}` : text);

/** The event as a list would show it. */
export function summaryAt(opened: MaskedCase, position: number): Quote {
  return {...referenceAt(opened, position), text: withTool(opened.timeline.event(position), opened.summary(position))};
}

export function summaryOf(opened: MaskedCase, id: EventId): Quote {
  const position = opened.timeline.positionOf(id);
  return position === undefined
    ? {event: id, time: null, source: {path: null, line: null}, text: 'an event that is not in this evidence'}
    : summaryAt(opened, position);
}
