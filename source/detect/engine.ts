// Holds what would run against the rules. Rules are found by program, and compiled when their program is first seen.
import builtInRules from '#generated/rules';
import {type Match, rank} from '../evidence/finding.ts';
import {resolvePath} from '../evidence/paths.ts';
import type {Part, Run} from '../shell/frame.ts';
import {isAnchored} from '../shell/paths.ts';
import {destructiveVerb} from '../shell/programs/other-tools.ts';
import {type ClassTest, matchPattern, pattern} from '../shell/programs/pattern.ts';
import {indexPrograms, mainName} from '../shell/programs/programs.ts';
import {deposeMatcher} from './depose-matcher.ts';
import {linearRegex, nativeRegex} from './linear-regex.ts';
import {createClassifier, formsOf} from './path-classes.ts';
import {type Rule, splitMatch} from './rule.ts';
import {inForce, type Ruleset} from './ruleset.ts';
import {targetsOf} from './targets.ts';

/** Gives the index of the first operand that is a target, or -1. */
type Test = (run: Run, inClass: ClassTest | undefined) => number;
type Candidate = {rule: Rule; byUser: boolean; lines: string[]; test?: Test};

function compile({rule, lines, byUser}: Candidate): Test {
  if (rule.matcher) {
    const test = deposeMatcher(rule.matcher);
    const subcommands = rule.matcher.argvHead?.slice(1).filter(word => word[0] !== '-').length ?? 0;
    return run => (run.program[0] !== ':' && test(run) ? subcommands : -1);
  }

  const patterns = lines.map(line => pattern(line));
  const exceptions = rule.unless?.map(line => pattern(line)) ?? [];
  const regex = rule.regex ? (byUser ? linearRegex : nativeRegex)(rule.regex) : undefined;
  return (run, inClass) => {
    for (const each of run.preview ? [] : patterns) {
      const from = matchPattern(each, run, inClass);
      if (from === -1) continue;
      const excepted = exceptions.some(exception => matchPattern(exception, run, inClass) !== -1);
      return excepted || (regex && !regex.test(run.content ?? run.argv.join(' '))) ? -1 : from;
    }

    return -1;
  };
}

/** The innermost piece that can be found in the text that is shown. */
function visiblePart({frame: {part, script}}: Run, command: string) {
  let piece: Part = part;
  while (piece.outer && !(script?.text ?? command).includes(piece.text)) piece = piece.outer;
  return piece.text === script?.text || piece.text === '' ? part.text : piece.text;
}

export function createEngine(ruleset: Ruleset) {
  const definitions = inForce(ruleset);
  const rules = definitions.rules.filter(({enabled}) => enabled !== false);
  const byUser = new Set(ruleset.rules.map(({id}) => id));
  const builtInIds = new Set(builtInRules.rules.map(({id}) => id));
  const namesOf = (rule: Rule) => rule.match?.flatMap(line => splitMatch(line).names) ?? rule.matcher?.argvHead?.slice(0, 1) ?? [];
  const codeGlobs = () => byProgram.get(':code')?.flatMap(({lines}) => lines.flatMap(line => line.split('|'))) ?? [];
  const described = indexPrograms(definitions, codeGlobs);
  const onlyNamed = ruleset.rules.flatMap(rule => namesOf(rule)).filter(name => !described.find(name)).map(name => ({names: [name]}));
  const programs = onlyNamed.length > 0
    ? indexPrograms({...definitions, programs: [...definitions.programs, ...onlyNamed]}, codeGlobs)
    : described;
  const classify = createClassifier(definitions.paths, name => (name in ruleset.paths ? linearRegex : nativeRegex));

  const forAnyProgram = rules.filter(({matcher}) => matcher && !matcher.argvHead?.length)
    .map((rule): Candidate => ({rule, byUser: true, lines: []}));
  const byProgram: Map<string, Candidate[]> = new Map();
  for (const rule of rules) {
    for (const {names, rest} of (rule.match ?? namesOf(rule)).map(line => splitMatch(line))) {
      for (const name of names) {
        const known = programs.find(name);
        const key = known?.means?.[0] ?? (known ? mainName(known) : name);
        const candidates = byProgram.get(key) ?? byProgram.set(key, [...forAnyProgram]).get(key)!;
        if (candidates.at(-1)?.rule !== rule) candidates.push({rule, byUser: byUser.has(rule.id), lines: []});
        candidates.at(-1)!.lines.push(rest);
      }
    }
  }

  /** The working folder can put a path in a class that counts against it, but never in one that excuses it. */
  function classTest({subjects: [path = ''] = [], frame}: Run, cwd: string | undefined): ClassTest {
    // In a project that lies in a temporary folder, a full path is no more throwaway than the relative one.
    const inTemporaryProject = cwd && !frame.remote && path.startsWith(`${cwd}/`) && classify([cwd], 'scratch');
    const written = formsOf(inTemporaryProject ? path.slice(cwd.length + 1) : path);
    const resolved = cwd && !frame.remote && (inTemporaryProject || !isAnchored(path))
      ? [...written, ...formsOf(resolvePath(path, {cwd}))]
      : written;
    return (name, negated) => classify(negated ? written : resolved, name);
  }

  /** The worst rule for one action, and any of the user's own besides. */
  function rulesFor(run: Run, cwd: string | undefined) {
    const found: Array<{rule: Rule; from: number}> = [];
    const inClass = run.program === ':file' ? classTest(run, cwd) : undefined;
    let worst: (typeof found)[number] | undefined;
    for (const candidate of byProgram.get(run.program) ?? forAnyProgram) {
      const {rule} = candidate;
      if ((run.wraps && rule.matcher) || (!candidate.byUser && rank(rule.severity) <= rank(worst?.rule.severity))) continue;
      const from = (candidate.test ??= compile(candidate))(run, inClass);
      if (from === -1) continue;
      if (candidate.byUser && !builtInIds.has(rule.id)) found.push({rule, from});
      else if (rank(rule.severity) > rank(worst?.rule.severity)) worst = {rule, from};
    }

    return worst ? [...found, worst] : found;
  }

  function match(runs: Run[], command: string, cwd?: string): Match[] {
    const matches = new Map<string, Match>();
    const named = new Set<string>();
    for (const run of runs) {
      if (forAnyProgram.length === 0 && !byProgram.has(run.program)) continue;
      for (const {rule, from} of rulesFor(run, cwd)) {
        const {id, family, title, severity, loses} = rule;
        const {script} = run.frame;
        const key = `${id}\0${run.frame.part.text}`;
        const found = matches.get(key)
          ?? {rule: id, family, title, severity, loses, part: visiblePart(run, command), targets: [], ...script && {script}};
        matches.set(key, found);
        for (const target of targetsOf(rule, run, from, found.part)) {
          if (named.size < named.add(`${id}\0${target.name}\0${target.remote}`).size) found.targets.push(target);
        }
      }
    }

    return [...matches.values()].sort((a, b) => rank(b.severity) - rank(a.severity));
  }

  /** False only if no rule can match the text, which then need not be parsed. */
  function mayMatch(text: string) {
    if (forAnyProgram.length > 0 || /[>=$`'"\\]/.test(text) || destructiveVerb.test(text)) return true;
    return text.split(/[\s;&|(){}/]+/).some(word => {
      const program = programs.find(word);
      return program && (program.runs ?? program.changes ?? program.sends ?? program.means ?? program.values ?? byProgram.get(mainName(program)));
    });
  }

  return {programs, match, mayMatch};
}
