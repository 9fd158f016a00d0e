// Holds what would run against the rules.
import {rank, type Match, type Target} from '../model/finding.ts';
import type {Part, Run} from '../shell/frame.ts';
import {operandsFrom} from '../shell/programs/arguments.ts';
import {destructiveVerb} from '../shell/programs/other-tools.ts';
import {mainName} from '../shell/programs/programs.ts';
import {oncePerKey} from '../util/once.ts';
import {afterCd, isOnHost} from '../util/paths.ts';
import {classifierFor, classTest} from './path-classes.ts';
import {indexRules, testCandidate, type Candidate} from './rule-index.ts';
import type {Rule} from './rules/rule.ts';
import {inForce, type Ruleset} from './rules/ruleset.ts';

const namingOption =
  /^--(?:.*-)?(?:name|ids?|identifier|arn|topic|bucket|cluster|service|stack|volume|database|dbname|target|filename|key|url)$/;

/** Operands after the subcommand, or the values of options such as `--bucket`. */
function namesIn({operands, options, argv}: Run, from: number) {
  const rest = operandsFrom({operands, options}, from);
  // The word that matched may itself be the name: `:old`, `+main`, `ns/live`.
  const last = operands[from - 1]?.text ?? '';
  if (rest.length === 0 && /^[:+]|\//.test(last)) return [last.replace(/^[:+]/, '')];
  const sure = rest.filter(({loose, at}) => !loose || !argv[at]!.startsWith('--'));
  if (sure.length > 0 && sure[0] === rest[0]) return sure.map(({text}) => text);
  const named = options.flatMap(({name, value}) => (value !== undefined && namingOption.test(name) ? value : []));
  if (named.length + rest.length > 0) return [...named, ...(named.length > 0 ? sure : rest).map(({text}) => text)];
  return options.flatMap(({name, value}) => (value !== undefined && /^-(?:[afs]|-app|-project)$/.test(name) ? value : []));
}

/** It has an extension, and not one that folders carry too, as in `conf.d`, `example.com` or `next.js`. */
const looksLikeFile = (name: string) => /[^/.]\.[a-z]{1,5}$/.test(name) && !/\.(?:d|git|app|bak|old|io|com|org|net|js)$/.test(name);

function usualTarget({program, argv}: Run) {
  if (program !== ':file' || argv[1] === 'upload') return 'resource';
  return argv[1]!.endsWith('-tree') ? 'folder' : 'file';
}

/** Whether a command spells a word out. One command can have thousands of targets, so its words are listed once. */
const isWrittenIn = oncePerKey((part: string) => {
  const unquoted = part.replaceAll(/["'\\]/g, '');
  const words = new Set(unquoted.split(/\s+/));
  return (word: string) => words.has(word) || unquoted.includes(word);
}, 1);

function targetsOf(rule: Rule, run: Run, from: number, part: string): Target[] {
  const {target = usualTarget(run), targetIs, targetDefault} = rule;
  if (target === 'none') return [];
  const {directory, remote} = run.frame;
  const isPath = target === 'file' || target === 'folder';
  const describe = (name: string, inferred: boolean): Target => {
    // A recursive delete may well be aimed at one file.
    const kind = target === 'folder' && looksLikeFile(name) ? 'file' : target;
    return {kind, name, ...inferred && {inferred}, ...(remote || (isPath && isOnHost(name))) && {remote: true}};
  };

  const isWorkedOut = (word: string) => !isWrittenIn(part)(word);
  if (run.program === ':file') return [describe(run.subjects!.at(-1)!, isWorkedOut(run.argv[2]!))];
  const given = targetIs ? [] : run.subjects ?? namesIn(run, from);
  const fallback = targetIs ?? targetDefault;
  const names = given.length === 0 && fallback ? [fallback] : given;
  return names.map(name => describe(isPath ? afterCd(name, directory) : name, names === given && isWorkedOut(name)));
}

/** The innermost piece that can be found in the text that is shown. */
function visiblePart({frame: {part, script}}: Run, command: string) {
  let piece: Part = part;
  while (piece.outer && !(script?.text ?? command).includes(piece.text)) piece = piece.outer;
  return piece.text === script?.text || piece.text === '' ? part.text : piece.text;
}

/** `from` is the first operand that is a target. */
type Hit = {rule: Rule; run: Run; from: number};

/** One match for each rule and piece of text, the worst first. A rule names each target once. */
function matchesOf(hits: Hit[], command: string) {
  const matches = new Map<string, Match>();
  const named = new Set<string>();
  // In a key, a long text would be copied for each of its thousands of targets.
  const partNumbers = new Map<string, number>();
  for (const {rule, run, from} of hits) {
    const {id, family, title, severity, loses} = rule;
    const {script, part: {text}} = run.frame;
    if (!partNumbers.has(text)) partNumbers.set(text, partNumbers.size);
    const key = `${id}\0${partNumbers.get(text)}`;
    const found = matches.get(key)
      ?? {rule: id, family, title, severity, loses, part: visiblePart(run, command), targets: [], ...script && {script}};
    matches.set(key, found);
    for (const target of targetsOf(rule, run, from, found.part)) {
      const targetKey = `${id}\0${target.name}\0${target.remote}`;
      if (!named.has(targetKey)) found.targets.push(target);
      named.add(targetKey);
    }
  }

  return [...matches.values()].sort((a, b) => rank(b.severity) - rank(a.severity));
}

export function createEngine(ruleset: Ruleset) {
  const definitions = inForce(ruleset);
  const {programs, byProgram, forAnyProgram, candidatesFor} = indexRules(definitions, ruleset);
  const classify = classifierFor(definitions.paths, ruleset.paths);

  /** Adds the worst rule for one action, and any of the user's own besides. */
  function addHits(hits: Hit[], run: Run, candidates: Candidate[], cwd: string | undefined) {
    const inClass = run.program === ':file' ? classTest(classify, run, cwd) : undefined;
    let worst: Hit | undefined;
    for (const candidate of candidates) {
      const {rule, origin} = candidate;
      if (worst && origin !== 'added' && rank(rule.severity) <= rank(worst.rule.severity)) continue;
      const from = testCandidate(candidate, run, inClass);
      if (from === -1) continue;
      if (origin === 'added') hits.push({rule, run, from});
      else worst = {rule, run, from};
    }

    if (worst) hits.push(worst);
  }

  function match(runs: Run[], command: string, cwd?: string): Match[] {
    const hits: Hit[] = [];
    for (const run of runs) {
      const candidates = candidatesFor(run);
      if (candidates.length > 0) addHits(hits, run, candidates, cwd);
    }

    return hits.length > 0 ? matchesOf(hits, command) : [];
  }

  /** False only if no rule can match the text, which then need not be parsed. */
  function mayMatch(text: string) {
    // Redirections, assignments, expansions, quotes and the shells of Windows can hide a program's name, or act without one.
    if (forAnyProgram.length > 0 || /[>=$`'"\\]|pwsh|powershell|cmd/i.test(text) || destructiveVerb.test(text)) return true;
    return text.split(/[\s;&|(){}/]+/).some(word => {
      const program = programs.find(word);
      if (!program) return false;
      return program.runs ?? program.changes ?? program.sends ?? program.means ?? program.values ?? byProgram.get(mainName(program));
    });
  }

  return {programs, match, mayMatch};
}
