// What the results of most agents' tools have in common: how a call ended, and what a read shows of its file.
import type {Decider, FileCopy, Outcome, Result} from '../model/fact.ts';

export const outcomeOfCode = (exitCode: number): Outcome => (exitCode === 0 ? 'completed' : 'failed');

/** How a command with this exit code ended. */
export const exited = (exitCode: number): Pick<Result, 'outcome' | 'exitCode' | 'isError'> =>
  ({outcome: outcomeOfCode(exitCode), exitCode, isError: exitCode !== 0});

/** An agent's own words for how a call ended, and who refused it if they say. */
export type Wordings = Array<[wording: RegExp, outcome: Outcome, refusedBy?: Decider]>;

/** By the first wording that fits. */
export function endingByWording(wordings: Wordings, text: string): Pick<Result, 'outcome' | 'approval'> | undefined {
  const [, outcome, by] = wordings.find(([wording]) => wording.test(text)) ?? [];
  return outcome && {outcome, approval: by && {decision: 'refused', by}};
}

/** Words in an error by which a command may have started. */
export const mayHaveRun = new RegExp([
  'timed out|aborted|interrupted|killed|terminated|signal|exit(?:ed with)? code',
  'output (?:was|file|exceed)|sandbox.violation|operation not permitted|permission denied|connection refused',
  'access (?:to the path .{1,300} )?is denied|cannot remove item',
  String.raw`\bE(?:ACCES|PERM|NOENT|NOSPC|ROFS|CONN\w+)\b`,
].join('|'), 'i');

/** A read that returns a file's text as it is. It shows the end only if it gave fewer lines than it might have. */
export function plainRead(path: string, content: string, {startLine = 1, mostLines = Infinity}): FileCopy[] {
  const lines = content.split('\n').length;
  return [{path, read: {content, startLine, totalLines: lines < mostLines ? startLine + lines - 1 : undefined}}];
}

/** The lines at the start of a text that are numbered in turn, and what follows them. `form` gives a line's number and text. */
export function numberedLines(text: string, form = /^ *(\d+) \|(?: (.*))?$/s) {
  const lines = text.split('\n');
  const rows: string[] = [];
  let startLine = 0;
  for (const line of lines) {
    const [, number, row = ''] = form.exec(line) ?? [];
    if (rows.length === 0) startLine = Number(number);
    if (Number(number) !== startLine + rows.length) break;
    rows.push(row);
  }

  if (rows.length === 0) return undefined;
  return {content: rows.join('\n'), startLine, last: startLine + rows.length - 1, rest: lines.slice(rows.length).join('\n')};
}
