// The rules in force, by the program that they name. A rule is compiled when its program is first seen.
import builtInRules from '#generated/rules';
import type {Run} from '../shell/frame.ts';
import {matchPattern, narrowedBy, pattern, type ClassTest} from '../shell/programs/pattern.ts';
import {indexPrograms, mainName} from '../shell/programs/programs.ts';
import type {Program} from '../shell/programs/schema.ts';
import {knownPrograms} from '../shell/trace.ts';
import {baseName} from '../util/paths.ts';
import {linearRegex, nativeRegex, splitMatch, type Definitions, type Rule} from './rules/rule.ts';
import type {Ruleset} from './rules/ruleset.ts';

/** The matcher of the original DEPOSE ruleset, with its own meaning: all criteria hold for the words of one command. */
function deposeMatcher({argvHead = [], argvContainsAny = [], anyArgvRegex, stdinRegex}: NonNullable<Rule['matcher']>): Test {
  const head = argvHead.map(word => word.toLowerCase());
  const [anyWord, wholeLine] = [anyArgvRegex, stdinRegex].map(source => (source ? linearRegex(source) : undefined));
  const subcommands = head.slice(1).filter(word => !word.startsWith('-')).length;
  const startsWithHead = (words: string[]) =>
    head.every((word, at) => word === (at === 0 ? baseName(words[0]!) : words[at])?.toLowerCase());
  return ({program, argv, operands, wraps}: Run) => {
    // With no head, a wrapper would match for the same words as the command that it runs.
    if (program.startsWith(':') || (wraps && head.length === 0)) return -1;
    // The subcommand is one of the first operands, since the options before it may have values.
    const starts = operands.slice(0, operands.findIndex(({loose}) => !loose) + 1 || operands.length).slice(0, 8);
    const holds = (startsWithHead(argv) || starts.some(({at}) => startsWithHead([argv[0]!, ...argv.slice(at + 1)])))
      && (argvContainsAny.length === 0 || argv.some(word => argvContainsAny.some(piece => word.includes(piece))))
      && (!anyWord || argv.some(word => anyWord.test(word)))
      && (!wholeLine || wholeLine.test(argv.join(' ')));
    return holds ? subcommands : -1;
  };
}

/** Gives the index of the first operand that is a target, or -1. */
type Test = (run: Run, inClass: ClassTest | undefined) => number;

/** A pattern for the arguments. With `only`, the entry's other names do not count. */
type Line = {rest: string; only?: string};

export type Candidate = {rule: Rule; origin: 'built-in' | 'changed' | 'added'; lines: Line[]; test?: Test};

/** As it is, or with a version: `python3.12`, `prisma@5`. */
function isCalled({argv}: Run, name: string) {
  const called = baseName(argv[0]!);
  return called.startsWith(name) && /^(?:$|-?\d|[.@:])/.test(called.slice(name.length));
}

function compile({rule, lines, origin}: Candidate): Test {
  if (rule.matcher) return deposeMatcher(rule.matcher);
  const patterns = lines.map(({rest, only}) => ({wanted: pattern(rest), only}));
  const exceptions = rule.unless?.map(line => pattern(line)) ?? [];
  const regexOf = origin === 'built-in' ? nativeRegex : linearRegex;
  const regex = rule.regex ? regexOf(rule.regex) : undefined;
  return (run, inClass) => {
    if (run.preview) return -1;
    for (const {wanted, only} of patterns) {
      const from = only && !isCalled(run, only) ? -1 : matchPattern(wanted, run, inClass);
      if (from === -1) continue;
      const excepted = exceptions.some(exception => matchPattern(exception, run, inClass) !== -1);
      return excepted || (regex && !regex.test(run.content ?? run.argv.join(' '))) ? -1 : from;
    }

    return -1;
  };
}

export function testCandidate(candidate: Candidate, run: Run, inClass: ClassTest | undefined) {
  candidate.test ??= compile(candidate);
  return candidate.test(run, inClass);
}

const linesOf = ({match, matcher}: Rule) => (match ?? matcher?.argvHead?.slice(0, 1) ?? []).map(line => splitMatch(line));

/** The described programs, and a bare entry for each that only a user's rule names, so that wrappers know it for a command. */
function programsOf(definitions: Definitions, ruleset: Ruleset, codeGlobs: () => string[]) {
  const described = indexPrograms(definitions, codeGlobs);
  const onlyNamed = ruleset.rules.flatMap(rule => linesOf(rule)).flatMap(({names}) => names)
    .filter(name => !described.find(name)).map((name): Program => ({names: [name], onlyNamed: true}));
  return onlyNamed.length > 0 ? indexPrograms({...definitions, programs: [...definitions.programs, ...onlyNamed]}, codeGlobs) : described;
}

const narrowed = narrowedBy<Candidate>(({rule, lines}) => (rule.matcher ? [''] : lines.map(({rest}) => rest)));

export function indexRules(definitions: Definitions, ruleset: Ruleset) {
  const rules = definitions.rules.filter(({enabled}) => enabled !== false);
  const builtInIds = new Set(builtInRules.rules.map(({id}) => id));
  const origins = new Map(ruleset.rules.map(({id}) => [id, builtInIds.has(id) ? 'changed' : 'added'] as const));
  const candidateOf = (rule: Rule): Candidate => ({rule, origin: origins.get(rule.id) ?? 'built-in', lines: []});

  const byProgram = new Map<string, Candidate[]>();
  const forAnyProgram = rules.filter(({matcher}) => matcher && !matcher.argvHead?.length).map(rule => candidateOf(rule));
  const codeGlobs = () => byProgram.get(':code')?.flatMap(({lines}) => lines.flatMap(({rest}) => rest.split('|'))) ?? [];
  const programs = programsOf(definitions, ruleset, codeGlobs);

  function add(rule: Rule, name: string, rest: string) {
    const known = programs.find(name);
    const key = known ? mainName(known) : name;
    const candidates = byProgram.get(key) ?? [...forAnyProgram];
    byProgram.set(key, candidates);
    if (candidates.at(-1)?.rule !== rule) candidates.push(candidateOf(rule));
    // A built-in entry may group programs that only read their options alike, as `jq` and `pytest` do. A user means just the one.
    const only = origins.get(rule.id) === 'added' && knownPrograms().find(name) ? name : undefined;
    candidates.at(-1)!.lines.push({rest, only});
  }

  for (const rule of rules) {
    for (const {names, rest} of linesOf(rule)) for (const name of names) add(rule, name, rest);
  }

  function candidatesFor(run: Run) {
    const candidates = byProgram.get(run.program);
    return candidates ? narrowed(candidates, run) : forAnyProgram;
  }

  return {programs, byProgram, forAnyProgram, candidatesFor};
}
