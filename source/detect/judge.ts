// What the rules make of one call, typed command or capture.
import type {Call, Capture, FileCopy, Typed} from '../model/fact.ts';
import type {Match, Verdict} from '../model/finding.ts';
import {isForeign, needsPowerShell} from '../shell/dialects.ts';
import type {ShellFrame, ReadFile} from '../shell/frame.ts';
import {sharedResults} from '../shell/shared-results.ts';
import {traceAfresh, traceWith} from '../shell/trace.ts';
import {sumOf} from '../util/lists.ts';
import {createEngine} from './engine.ts';
import type {Ruleset} from './rules/ruleset.ts';
import {readChanges, readMcpCall, readOverwrite} from './tool-calls.ts';

export type JudgeContext = {
  /** It can make a finding worse, and never excuses one. */
  cwd?: string;
  /** A file's text at that moment. The path is as written, with any `cd` of the same text applied. */
  readFile?: ReadFile;
};

export type Judge = {
  /** Callers share a verdict, and must not change it. */
  fact(fact: Call | Typed | Capture, context?: JudgeContext): Verdict;
  /** For a file that a result shows before and after. */
  overwrite(copy: FileCopy): Match | undefined;
};

const mostBytesKept = 16_000_000;
const bytesPerItem = 300;

/** A verdict is far smaller than its trace, so that of a long script is still there when a later stage asks. */
const bytesOf = ({matches, files, notAnalysed}: Verdict) => (notAnalysed === needsPowerShell ? undefined
  : bytesPerItem * (2 + files.length + sumOf(matches, ({targets}) => 1 + targets.length)));

export function createJudge(ruleset: Ruleset): Judge {
  const {programs, match, mayMatch} = createEngine(ruleset);
  const shared = sharedResults(mostBytesKept, bytesOf);

  function traceOf(fact: Call | Typed | Capture, readFile: ReadFile | undefined) {
    const traced = (start: (frame: ShellFrame) => void) => traceWith(fact.text, programs, readFile, start);
    const {command, dialect} = fact;
    if (command !== undefined && isForeign(dialect)) return traceAfresh(command, programs, readFile, dialect);
    if (fact.kind === 'shell') return mayMatch(fact.command) ? traceAfresh(fact.command, programs, readFile) : undefined;
    if (fact.kind === 'capture' && fact.argv?.length) return traced(frame => frame.tracer.command(fact.argv!, frame));
    if (command !== undefined) return traceAfresh(command, programs, readFile);
    if (fact.amountsTo) return traced(frame => frame.tracer.command(fact.amountsTo!, frame));
    return fact.action === 'mcp' ? {...traced(frame => readMcpCall(fact.tool, fact.input, frame)), files: []} : undefined;
  }

  function verdictOf(fact: Call | Typed | Capture, cwd: string | undefined, readFile: ReadFile | undefined): Verdict {
    const {changes, notAnalysed} = fact as Pick<Call, 'changes' | 'notAnalysed'>;
    const found = traceOf(fact, readFile);
    const edits = changes ? traceWith(fact.text, programs, undefined, frame => readChanges(changes, cwd, frame)).runs : [];
    const runs = found ? [...found.runs, ...edits] : edits;
    const verdict: Verdict = {matches: runs.length > 0 ? match(runs, fact.command ?? fact.text, cwd) : [], files: found?.files ?? []};
    const reason = found?.problem === needsPowerShell ? needsPowerShell : notAnalysed ?? found?.problem;
    return reason ? {...verdict, notAnalysed: reason} : verdict;
  }

  return {
    fact(fact, {cwd = fact.cwd, readFile} = {}) {
      const isOnlyCommand = fact.kind === 'call' && fact.command !== undefined && !fact.changes;
      return isOnlyCommand
        ? shared(fact.command!, [cwd, fact.dialect, fact.notAnalysed], readFile, read => verdictOf(fact, cwd, read))
        : verdictOf(fact, cwd, readFile);
    },
    overwrite(copy) {
      if (typeof copy.before !== 'string') return undefined;
      const {runs} = traceWith(copy.path, programs, undefined, frame => readOverwrite(copy, frame));
      // Whatever else the edit matches was found at its call.
      return match(runs.filter(({argv, options}) => argv[1] === 'shrink' || options.length > 0), copy.path)[0];
    },
  };
}

const judges = new WeakMap<Ruleset, Judge>();

/** One judge to a ruleset on each thread, so that its rules are indexed and compiled once. */
export function judgeOf(ruleset: Ruleset) {
  if (!judges.has(ruleset)) judges.set(ruleset, createJudge(ruleset));
  return judges.get(ruleset)!;
}
