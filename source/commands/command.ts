import {usageError} from '../util/error.ts';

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

export const usageRemedy = (usage: string) => `Usage: ${usage}\nAdd --help to list the options.`;

/** The names of the flags that were given. */
export const givenNames = (values: object) =>
  Object.entries(values).filter(([, value]) => [value].flat().some(Boolean)).map(([name]) => name);

function helpText({usage, about, flags, examples}: Omit<Definition<Record<string, Flag>>, 'run'>) {
  const rows = Object.entries(flags).map(([name, {value, help}]) => [`${spelling(name)} ${value ?? ''}`, help] as const);
  const width = Math.max(...rows.map(([left]) => left.length));
  const options = rows.map(([left, help]) => `  ${left.padEnd(width)}  ${help}\n`).join('');
  return `Usage: ${usage}\n\n${about}\n${options && `\nOptions:\n${options}`}\nExamples:\n${examples.map(line => `  ${line}\n`).join('')}`;
}

/** meow's own check ends the process without a remedy, and it would take --dry-run=yes for a real run. */
function checkOptions(options: string[], flags: Map<string, Flag>, remedy: string) {
  for (const [name = '', attached] of options.filter(word => /^-\S/.test(word)).map(word => word.split(/=(.*)/s))) {
    if (!flags.has(name)) throw usageError(`Unknown option ${name}.`, remedy);
    if (!flags.get(name)!.value && ![undefined, 'true', 'false'].includes(attached)) {
      throw usageError(`${name} takes no value.`, `Give ${name} by itself, or leave it out.`);
    }
  }
}

/** meow drops a value that starts with a dash, as in `--out -`, and strips the quotes of `--filter="a b"`. A NUL, which no argument can hold, shields both. */
const shielded = (words: string[], flags: Map<string, Flag>) => words.map((word, index) =>
  (flags.get(words[index - 1] ?? '')?.value && /^-(?!-|h$)/.test(word) ? `\0${word}` : word.replace(/^--[\w-]+=(?=["'])/, '$&\0')));
const unshielded = (word: string) => word.replace('\0', '');

/** Undefined if help is asked for. */
async function parse(words: string[], flags: Record<string, Flag>, usage: string) {
  const remedy = usageRemedy(usage);
  const bySpelling = new Map(Object.entries(flags).map(([name, flag]) => [spelling(name), flag]));
  const argv = shielded(words, bySpelling);
  const options = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  if (options.includes('--help') || options.includes('-h')) return undefined;
  checkOptions(options, bySpelling, remedy);

  // Loaded only now: it takes as long as Node does to start, and help and the executable's hook have no use for it.
  const {default: meow} = await import('meow');
  const {input, flags: given} = meow({
    importMeta: import.meta,
    argv,
    pkg: {name: 'depose-tui'},
    autoHelp: false,
    autoVersion: false,
    flags: Object.fromEntries(Object.entries(flags).map(([name, {value}]) =>
      [name, value ? {type: 'string', isMultiple: true} as const : {type: 'boolean'} as const])),
  });

  const values = Object.entries(flags).map(([name, {value, repeatable}]) => {
    // meow takes --no-x for x turned off.
    if (!value) return [name, Boolean(given[name]) || (name.startsWith('no') && options.includes(spelling(name)))];
    const list = ((given[name] ?? []) as unknown as string[]).map(word => unshielded(word));
    const times = options.filter(word => word.split('=')[0] === spelling(name)).length;
    if (list.filter(Boolean).length < times) throw usageError(`${spelling(name)} needs a value: ${spelling(name)} ${value}.`, remedy);
    if (list.length > 1 && !repeatable) throw usageError(`${spelling(name)} can be given only once.`, remedy);
    return [name, repeatable ? list : list[0]];
  });
  return {operands: input.map(word => unshielded(word)), values: Object.fromEntries(values) as unknown};
}

/** One table of flags feeds both the parser and `--help`. */
export function defineCommand<const Flags extends Record<string, Flag>>(definition: Definition<Flags>): Command {
  return async argv => {
    const parsed = await parse(argv, definition.flags, definition.usage);
    if (parsed) return await definition.run(parsed.operands, parsed.values as FlagValues<Flags>) ?? 0;
    process.stdout.write(helpText(definition));
    return 0;
  };
}

/** The value of a flag that takes one of a few words. */
export function enumFlag<const Word extends string>(flag: string, given: string, words: readonly Word[]) {
  const word = words.find(each => each === given.toLowerCase());
  if (word) return word;
  throw usageError(`${flag} cannot be ${given}.`, `Give one of: ${words.join(', ')}.`);
}
