// Finds what each shim record was a part of. A shim knows no session, so this is always an inference.
import type {Entry, EventOf, Timeline} from '../../model/event.ts';
import type {Capture} from '../../model/fact.ts';
import {baseName, isWithin} from '../../util/paths.ts';

/** The time in which a call, or a typed command, could start programs. `lingers` if it went on in the background. */
export type Period = {entry: Entry; start: number; end: number; lingers?: boolean};

export type ShimRun = {entry: Entry; program: string; startedBy: Capture['startedBy']; words: string};

export const longestQuoted = 500;

export function runOf({tool, text, startedBy, argv = []}: EventOf<'capture'>, entry: Entry): ShimRun {
  // Never clipped: half a secret could not be masked.
  return {
    entry,
    program: baseName(tool),
    startedBy,
    words: text.length > longestQuoted ? `${tool}, with ${argv.length - 1} arguments` : text,
  };
}

const wordsIn = (command: string) => command.split(/[^\w.+-]+/).filter(Boolean);

/** How well a period accounts for a run, or 0 if it does not. */
function fit({entry, lingers}: Period, words: Set<string>, run: ShimRun) {
  if (entry.host !== run.entry.host || (run.entry.session ?? entry.session) !== entry.session) return 0;
  const isNamed = words.has(run.program);
  if (entry.kind === 'shell') return isNamed && (run.startedBy !== 'agent' || entry.session !== undefined) ? 1 : 0;
  const isInFolder = entry.cwd !== undefined && run.entry.cwd !== undefined && isWithin(run.entry.cwd, entry.cwd);
  const isAgents = run.startedBy === 'agent' || run.entry.session !== undefined;
  const isPlausible = lingers ? isAgents && (isNamed || isInFolder) : isAgents || isNamed || isInFolder;
  // A call in the foreground is the likelier, unless only one in the background has every word of the run.
  const isSpeltOut = isNamed && wordsIn(run.words).every(word => words.has(word));
  return run.startedBy !== 'terminal' && isPlausible ? 2 + Number(isInFolder) + 2 * Number(isNamed) + 4 * Number(!lingers) + 8 * Number(isSpeltOut) : 0;
}

/** Each run, in order of time, with the call or typed command that best accounts for it. */
export function* placeRuns(timeline: Timeline, runs: ShimRun[], periods: Period[]): Iterable<[ShimRun, Entry | undefined]> {
  const waiting = periods.toSorted((a, b) => b.start - a.start);
  let open: Array<{period: Period; words: Set<string>}> = [];
  for (const run of runs) {
    const {time = 0} = run.entry;
    // A whole second is all that some systems' `date` gives.
    const latest = time % 1000 === 0 ? time + 999 : time;
    while (waiting.length > 0 && waiting.at(-1)!.start <= latest) {
      const period = waiting.pop()!;
      const event = period.end >= time ? timeline.event(period.entry.position) : undefined;
      if (event && 'command' in event && event.command) open.push({period, words: new Set(wordsIn(event.command))});
    }

    open = open.filter(({period}) => period.end >= time);
    const fits = open.map(({period, words}) => fit(period, words, run));
    const best = Math.max(0, ...fits);
    yield [run, best > 0 ? open[fits.lastIndexOf(best)]!.period.entry : undefined];
  }
}
