// What a shell's start-up files print before every command. It is in the output, and belongs to no file.
import type {Timeline} from '../../model/event.ts';
import {groupBy} from '../../util/lists.ts';
import {once, oncePerKey} from '../../util/once.ts';

export type Sample = {command: string; output: () => string | undefined};

const mostCalls = 40;
const mostPrograms = 6;
const leastPrograms = 3;
const mostLines = 20;

const startUpFile = /\/(?:\.(?:bashrc|bash_profile|profile|zshrc|zshenv|zprofile|zlogin)|shellenv\.sh|etc\/profile(?:\.d\/[\w.-]+)?)/;
const complaints = new RegExp(String.raw`^(?:(?:/[^\s:]*)?${startUpFile.source}:(?: line |(?:[\w.]+:)?)\d+: .*\n|\S*sh: warning: setlocale: .*\n)+`);
/** An agent puts this above an output that it cut. */
export const cutHeading = /^(?:Warning: truncated output.*\n)?Total output lines: \d+\n\n?/;
/** Files can all begin alike, as with a licence, so one of the programs must be of those that print no file. */
const printsNoFile = /^(?:ls|pwd|find|wc|mkdir|which|git (?:status|log|branch)|rg --files)\b/;
/** Listings can begin alike too. */
const looksLikeName = /^\S+$/;

const programOf = (command: string) => printsNoFile.exec(command)?.[0] ?? /^\S*/.exec(command)![0];
const firstLines = (output: string) => output.split('\n', mostLines + 1).slice(0, -1);

/** The lines with which the outputs of unlike programs all begin. */
function sharedStart(samples: Iterable<Sample>) {
  const byProgram = new Map<string, string[]>();
  for (const {command, output} of samples) {
    const program = programOf(command.replace(/^cd \S+ && /, ''));
    const text = byProgram.has(program) ? undefined : output();
    if (text === undefined) continue;
    byProgram.set(program, firstLines(text));
    // With so many different beginnings, none can become that of most programs.
    if (new Set(Array.from(byProgram.values(), ([line]) => line)).size > mostPrograms / 2) return '';
    if (byProgram.size === mostPrograms) break;
  }

  const alike = [...groupBy([...byProgram], ([, lines]) => lines[0]).values()]
    .find(group => group.length >= leastPrograms && group.length * 2 > byProgram.size && group.some(([program]) => printsNoFile.test(program)));
  const [first = [], ...others] = alike?.map(([, lines]) => lines) ?? [];
  const end = first.findIndex((line, index) => others.some(lines => lines[index] !== line));
  const shared = first.slice(0, end === -1 ? undefined : end).map(line => `${line}\n`).join('');
  return shared.trim() && !looksLikeName.test(first[0]!) ? shared : '';
}

/** Gives the function that takes the noise off the output of the call at a position. */
export function noiseRemover(timeline: Timeline, sampleAt: (position: number) => Sample | undefined) {
  const bySession = once(() => groupBy(timeline.ofKind('call'), position => (timeline.is(position, 'command') ? timeline.outline(position).session : undefined)));
  function* samplesOf(positions: readonly number[]) {
    for (const position of positions.slice(0, mostCalls)) {
      const sample = sampleAt(position);
      if (sample) yield sample;
    }
  }

  const noiseOf = oncePerKey((session: string | undefined) => (session === undefined ? '' : sharedStart(samplesOf(bySession().get(session) ?? []))));
  return (position: number, output: string) => {
    const heading = cutHeading.exec(output)?.[0] ?? '';
    const noise = noiseOf(timeline.outline(position).session);
    const rest = output.slice(heading.length);
    return heading + (rest.startsWith(noise) ? rest.slice(noise.length) : rest).replace(complaints, '');
  };
}
