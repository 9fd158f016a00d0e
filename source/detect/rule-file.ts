// Reads one rule file. Whatever is wrong with it is reported with its line.
import * as v from 'valibot';
import {isMap, isNode, isScalar, LineCounter, parseDocument} from 'yaml';
import {causeOf, DeposeError} from '../evidence/error.ts';
import {linearRegex} from './linear-regex.ts';
import {type Definitions, type Rule, splitMatch} from './rule.ts';
import {type RuleEntry, ruleFile} from './schema.ts';

type Place = Array<string | number>;
type Refuse = (place: Place, cause: string) => never;

const largestFile = 1_000_000;
const actions = [':file', ':sql', ':http', ':code', ':set', ':tool', ':mcp'];

const refusal = (where: string, cause: string) => new DeposeError({
  code: 'bad-rules',
  message: `Cannot use the rules in ${where}: ${cause}.`,
  remedy: 'Correct the file, or run without --rules. docs/rules.md describes the format.',
});

function parse(path: string, text: string) {
  if (text.length > largestFile) throw refusal(path, 'the file is larger than 1 MB');
  if (text.includes('\0')) throw refusal(`${path}, line 1`, 'it is not UTF-8 text; if it is UTF-16, save it again as UTF-8');
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/^\uFEFF/, ''), {lineCounter, prettyErrors: false, merge: true});
  const at = (offset: number) => `${path}, line ${lineCounter.linePos(offset).line}`;
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw refusal(at(error.pos[0]), `it is not valid YAML (${error.message})`);

  const offsetOf = (place: Place): number => {
    const parent = document.getIn(place.slice(0, -1), true);
    const node = isMap(parent) ? parent.items.find(({key}) => isScalar(key) && key.value === place.at(-1))?.key : document.getIn(place, true);
    return (isNode(node) ? node.range?.[0] : undefined) ?? (place.length > 0 ? offsetOf(place.slice(0, -1)) : 0);
  };

  const refuse: Refuse = (place, cause) => {
    throw refusal(at(offsetOf(place)), cause);
  };

  try {
    return {value: document.toJS() as unknown, refuse};
  } catch (failure) {
    return refuse([], `it is not valid YAML (${causeOf(failure)})`);
  }
}

function checkRule({id, match = [], unless = [], regex, matcher}: RuleEntry, classes: string[], refuse: Refuse) {
  const {anyArgvRegex, stdinRegex} = matcher ?? {};
  const expressions = [[['regex'], regex], [['matcher', 'anyArgvRegex'], anyArgvRegex], [['matcher', 'stdinRegex'], stdinRegex]] as const;
  for (const [place, source] of expressions) {
    try {
      if (source) linearRegex(source);
    } catch (error) {
      refuse([...place], `${place.at(-1)} of ${id} is not RE2 syntax, which has no look-around or back-references (${causeOf(error)})`);
    }
  }

  if (matcher && !Object.values(matcher).some(criterion => criterion?.length)) refuse(['matcher'], `the matcher of ${id} has no criterion`);
  const badProgram = match.flatMap(line => splitMatch(line).names)
    .find(name => /^[-!@]|\*/.test(name) || (name[0] === ':' && !actions.includes(name)));
  if (badProgram) refuse(['match'], `a pattern of ${id} starts with ${badProgram}, which is neither a program nor one of ${actions.join(' ')}`);
  const named = [...match, ...unless].flatMap(line => line.split(/\s+/)).filter(token => /^!?@/.test(token))
    .flatMap(token => token.match(/[\w-]+/g) ?? []);
  const unknown = named.find(name => !classes.includes(name));
  if (unknown) refuse(['match'], `${id} names the class of paths @${unknown}, which no rule file defines`);
}

function completeRule(entry: RuleEntry, earlier: Rule | undefined, family: string, refuse: Refuse): Rule {
  // A new way to match replaces the old one whole.
  const inherited = entry.match || entry.matcher ? {...earlier, match: undefined, unless: undefined, regex: undefined, matcher: undefined} : earlier;
  const {id, severity, match, matcher, title, description, loses} = {...inherited, ...entry};
  if (!match && !matcher) refuse([], `${id} is not an existing rule (see \`depose-tui rules list\`), and as a new one it needs \`match\``);
  if (!severity) refuse([], `${id} needs a severity`);
  return {family, ...inherited, ...entry, severity, title: title ?? description ?? id, loses: loses ?? 'The rule does not say what is lost.'};
}

/** What the file adds to `base`, or changes in it. */
export function readRuleFile(path: string, text: string, base: Pick<Definitions, 'rules' | 'paths'>): Definitions {
  const {value, refuse} = parse(path, text);
  if (value === null) refuse([], 'the file is empty');
  if (Array.isArray(value)) refuse([], 'it is a bare list, which belongs under a `rules:` key');
  const result = v.safeParse(ruleFile, value, {abortEarly: true});
  if (!result.success) {
    const [{path: steps = [], message}] = result.issues;
    const place = steps.map(({key}) => key as string | number);
    return refuse(place, `${place.findLast(key => typeof key === 'string') ?? 'the file'} ${message}`);
  }

  const {family = 'custom', programs = [], calls = [], paths = {}, rules: entries, disable = []} = result.output;
  const rules = new Map<string, Rule>();
  for (const [index, entry] of (entries ?? []).entries()) {
    const refuseRule: Refuse = (place, cause) => refuse(['rules', index, ...place], cause);
    if (rules.has(entry.id)) refuseRule(['id'], `the id ${entry.id} is used twice`);
    checkRule(entry, [...Object.keys(base.paths), ...Object.keys(paths)], refuseRule);
    rules.set(entry.id, completeRule(entry, base.rules.find(({id}) => id === entry.id), family, refuseRule));
  }

  for (const name of disable) {
    const named = base.rules.filter(rule => rule.id === name || rule.family === name);
    if (named.length === 0) refuse(['disable'], `${name} is neither a rule nor a family`);
    for (const rule of named) if (!rules.has(rule.id)) rules.set(rule.id, {...rule, enabled: false});
  }

  return {programs, calls, paths, rules: [...rules.values()]};
}
