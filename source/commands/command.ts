import meow from 'meow';
import {usageError} from '../evidence/error.ts';

/** `value` names what the flag takes, as in `--out DIR`. A flag without one is a switch. */
type Flag = {help: string; value?: string; repeatable?: true};

export type FlagValues<Flags extends Record<string, Flag>> = {
  [Name in keyof Flags]: Flags[Name] extends {repeatable: true} ? string[]
    : Flags[Name] extends {value: string} ? string | undefined : boolean;
};

type Definition<Flags extends Record<string, Flag>> = {
  usage: string;
  about: string;
  flags: Flags;
  examples: string[];
  /** Resolves to the exit code, or to nothing for 0. */
  run(operands: string[], flags: FlagValues<Flags>): Promise<number | void>;
};

export type Command = (argv: string[]) => Promise<number>;

export const spelling = (name: string) => `--${name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`)}`;

/** The names of the flags that were given. */
export const givenNames = (values: object) =>
  Object.entries(values).filter(([, value]) => [value].flat().some(Boolean)).map(([name]) => name);

function helpText({usage, about, flags, examples}: Omit<Definition<Record<string, Flag>>, 'run'>) {
  const rows = Object.entries(flags).map(([name, {value, help}]) => [`${spelling(name)} ${value ?? ''}`, help] as const);
  const width = Math.max(...rows.map(([left]) => left.length));
  const options = rows.map(([left, help]) => `  ${left.padEnd(width)}  ${help}\n`).join('');
  return `Usage: ${usage}\n\n${about}\n${options && `\nOptions:\n${options}`}\nExamples:\n${examples.map(line => `  ${line}\n`).join('')}`;
}

/** Checks the options, and spells each so that the parser keeps its value as typed. */
function checkedWords(words: string[], flags: Record<string, Flag>, remedy: string) {
  const bySpelling = new Map(Object.entries(flags).map(([name, flag]) => [spelling(name), flag]));
  const argv: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    if (word === '--') return [...argv, ...words.slice(index)];
    const [name = '', attached] = word.split(/=(.*)/s);
    if (/^-\S/.test(word) && !bySpelling.has(name)) throw usageError(`Unknown option ${name}.`, remedy);
    const takes = bySpelling.get(name)?.value;
    if (takes === undefined) {
      // The parser would read any other value as false, and so turn --dry-run=yes into a real run.
      const isUnclear = bySpelling.has(name) && ![undefined, 'true', 'false'].includes(attached);
      if (isUnclear) throw usageError(`${name} takes no value.`, `Give ${name} by itself, or leave it out.`);
      argv.push(word);
      continue;
    }

    const value = attached ?? (words[index + 1]?.startsWith('--') ? undefined : words[++index]);
    if (!value) throw usageError(`${name} needs a value: ${name} ${takes}.`, remedy);
    // Apart, a value that starts with a dash is dropped, as in `--out -`; joined, one in quotes loses them.
    argv.push(...value.startsWith('-') ? [`${name}=${value}`] : [name, value]);
  }

  return argv;
}

function parse(words: string[], flags: Record<string, Flag>, usage: string) {
  const remedy = `Usage: ${usage}\nAdd --help to list the options.`;
  const {input, flags: given} = meow({
    importMeta: import.meta,
    argv: checkedWords(words, flags, remedy),
    pkg: {name: 'depose-tui'},
    autoHelp: false,
    autoVersion: false,
    flags: Object.fromEntries(Object.entries(flags).map(([name, {value}]) =>
      [name, value ? {type: 'string', isMultiple: true} as const : {type: 'boolean'} as const])),
  });

  const values = Object.entries(flags).map(([name, {value, repeatable}]) => {
    if (!value) return [name, Boolean(given[name])];
    const list = (given[name] ?? []) as unknown as string[];
    if (list.length > 1 && !repeatable) throw usageError(`${spelling(name)} can be given only once.`, remedy);
    return [name, repeatable ? list : list[0]];
  });
  return {operands: input, values: Object.fromEntries(values) as unknown};
}

function asksForHelp(argv: string[]) {
  const options = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  return options.includes('--help') || options.includes('-h');
}

/** One table of flags feeds both the parser and `--help`. */
export function defineCommand<const Flags extends Record<string, Flag>>(definition: Definition<Flags>): Command {
  return async argv => {
    if (asksForHelp(argv)) {
      process.stdout.write(helpText(definition));
      return 0;
    }

    const {operands, values} = parse(argv, definition.flags, definition.usage);
    return await definition.run(operands, values as FlagValues<Flags>) ?? 0;
  };
}
