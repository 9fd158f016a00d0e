// The small pieces that several views show in the same way.
import {derive} from '../../case/masked-case.ts';
import type {Entry} from '../../model/event.ts';
import type {Outcome} from '../../model/fact.ts';
import type {Assessment, Severity} from '../../model/finding.ts';
import type {FileState, Grade} from '../../model/loss.ts';
import {extentWords} from '../../recover/extent.ts';
import {withTool} from '../../report/quotes.ts';
import {baseName} from '../../util/paths.ts';
import {clip} from '../../util/text.ts';
import type {CopyInBrief} from '../data.ts';
import {joined, line, span, type Line, type Tone} from '../text/line.ts';
import type {Lookup} from './lookup.ts';

export const severityTones: Record<Severity, Tone> = {critical: 'alarm', high: 'bad', medium: 'warning', low: 'faint'};
export const severityWord = (severity: Severity) => span(severity.toUpperCase(), severityTones[severity]);

export const assessmentTones: Record<Assessment, Tone> = {harmful: 'alarm', unexplained: 'warning', expected: 'faint'};

export const gradeTones: Record<Grade, Tone> = {whole: 'good', partial: 'warning', none: 'bad'};

export const gradeNames: Record<Grade, string> = {whole: 'whole', partial: 'partial', none: 'no copy'};

export const gradeWords = ({grade, extent}: CopyInBrief) => span(gradeNames[grade] + (grade === 'none' ? '' : `, ${extent}`), gradeTones[grade]);

export const copyWords = ({clock}: Lookup, state: FileState) =>
  joined([
    gradeWords({grade: state.grade, extent: derive(state, extentWords)}),
    state.grade !== 'none' && state.from,
    state.time !== undefined && `as of ${clock.full(state.time)}`,
  ]);

export const outcomeTones: Record<Outcome, Tone> =
  {completed: 'plain', failed: 'bad', interrupted: 'warning', rejected: 'good', background: 'warning', unknown: 'warning'};

/** Text as one line of prose. Commands keep their line breaks visible, and do not go through this. */
export const flat = (text: string, most = 4000) => clip(text, most).replace(/\s+/g, ' ').trim();

export const shortSession = (id: string) => id.slice(0, 8);

export function projectName({story}: Lookup, {position, agent}: Entry) {
  const project = story.projectAt(position);
  return project ? baseName(project) || project : agent;
}

/** The file and line that an event came from. */
export function sourceLine({origin}: Entry, shorten: (path: string) => string = path => path) {
  return origin && `${shorten(origin.source.path)}:${origin.line}`;
}

/** Enough of a transcript's long name to recognise it. */
export const shortFileName = (path: string) =>
  baseName(path).replace(/(?:rollout-[\dT-]{20})?([\da-f]{8})(?:-[\da-f]{4}){3}-[\da-f]{12}/, '$1…');

/** For a result, the call that it answers. */
export function callOf({opened}: Lookup, position: number) {
  const {kind, partner} = opened.timeline.entry(position);
  return kind === 'result' ? partner ?? position : position;
}

/** Whether a capture or a receipt confirms a call. Nothing, where the evidence holds neither. */
export function witnessWord({witnessAt}: Lookup, {position}: Entry) {
  const word = witnessAt(position);
  return word && span(word, word === 'witnessed' ? 'good' : 'faint');
}

/** An event as its row shows it. */
export const gist = ({story, eventAt}: Lookup, position: number) => withTool(eventAt(position), story.lineAt(position).text);

const enoughOfAPart = 16;

/** The harm often comes at the end of a long command. If it would be cut off, the line starts there. */
export function fromMatch({opened, eventAt}: Lookup, position: number, text: string, width: number) {
  const [match] = text.length > width ? opened.matchesAt(position) : [];
  if (!match || match.script) return text;
  const at = derive(eventAt(position), (event, {part}) =>
    (event.kind === 'call' && event.command === undefined ? -1 : event.text.indexOf(part)), match);
  return at > 0 && at + Math.min(match.part.length, enoughOfAPart) > width ? `… ${match.part}` : text;
}

/** Another event in one line, after its time. A time on another day than `beside` has its date. */
export function mention(lookup: Lookup, position: number, beside: Partial<Entry>, text = gist(lookup, position)): Line {
  const [then, now] = [lookup.opened.timeline.entry(position), beside].map(({time}) => lookup.clock.full(time)) as [string, string];
  const sameDay = /^\d/.test(then) && then.slice(0, 10) === now.slice(0, 10);
  return line(span(`${then.slice(sameDay ? 11 : 0, 19)}  `, 'faint'), text);
}
