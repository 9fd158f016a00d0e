import {usageError} from '../evidence/error.ts';
import type {Entry} from '../evidence/event.ts';
import {kinds, outcomes} from '../evidence/fact.ts';
import {rank, severities, type Severity} from '../evidence/finding.ts';

/** What a query may ask of an event. All but the entry cost a reading, so they are asked for only when needed. */
type Subject = {entry: Entry; rules(): string[]; namesPath(text: string): boolean; holds(text: string): boolean};

type Test = (subject: Subject) => boolean;
type Field = {cost: number; values?: readonly string[]; test(value: string): Test};

const equals = (found: string | undefined, value: string) => found?.toLowerCase() === value;
const startsWith = (found: string | undefined, value: string) => Boolean(found?.toLowerCase().startsWith(value));

const fields: Record<string, Field> = {
  severity: {
    cost: 0,
    values: ['none', ...severities, ...severities.map(severity => `${severity}+`)],
    test:
      value =>
      ({entry: {severity}}) =>
        value.endsWith('+') ? rank(severity) >= rank(value.slice(0, -1) as Severity) : (severity ?? 'none') === value,
  },
  kind: {cost: 0, values: kinds, test: value => ({entry}) => entry.kind === value},
  outcome: {cost: 0, values: outcomes, test: value => ({entry}) => entry.kind !== 'result' && entry.outcome === value},
  tool: {cost: 0, test: value => ({entry: {tool}}) => equals(tool, value) || startsWith(tool, `${value.replace(/_+$/, '')}__`)},
  session: {cost: 0, test: value => ({entry}) => startsWith(entry.session, value)},
  agent: {
    cost: 0,
    test:
      value =>
      ({entry: {agent, subagent}}) =>
        startsWith(agent, value) || (value === 'subagent' ? subagent !== undefined : equals(subagent, value)),
  },
  host: {cost: 0, test: value => ({entry}) => equals(entry.host, value)},
  rule: {cost: 1, test: value => subject => subject.rules().some(rule => rule.toLowerCase().includes(value))},
  path: {cost: 1, test: value => subject => subject.namesPath(value)},
};

const term = /\s*(?:(?<sign>!\s*|-(?=[a-z]+:))?(?:(?<name>[a-z]+):(?![\s/]|$))?(?:"(?<quoted>[^"]*)"?|(?<bare>\S+)))/giy;

function fieldTest(name: string, text: string) {
  const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
  if (!field) {
    throw usageError(
      `The filter has no field "${name}".`,
      `Use one of ${Object.keys(fields).join(', ')}, or put text with a colon in double quotes.`,
    );
  }

  const tests = text.split(',').filter(Boolean).map(value => {
    if (field.values?.includes(value) === false) throw usageError(`"${value}" is no ${name}.`, `Use one of ${field.values.join(', ')}.`);
    return field.test(value);
  });
  return {cost: field.cost, test: (subject: Subject) => tests.some(test => test(subject))};
}

/** Every term must hold. A term is free text or `field:a,b`; `!` before it negates it, as `-` does before a field. */
export function parseQuery(query: string): Test {
  const terms = [...query.matchAll(term)].map(match => {
    const {sign, name, quoted, bare} = match.groups!;
    const text = (quoted ?? bare!).toLowerCase();
    const {cost, test} = name ? fieldTest(name.toLowerCase(), text) : {cost: 2, test: (subject: Subject) => subject.holds(text)};
    return {cost, test, wanted: sign === undefined};
  }).sort((a, b) => a.cost - b.cost);
  return subject => terms.every(({test, wanted}) => test(subject) === wanted);
}
