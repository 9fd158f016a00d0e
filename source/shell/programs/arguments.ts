// A program's words as options and operands.
import type {Program} from './schema.ts';

export type Option = {name: string; value?: string; at: number};

/** `loose` marks a word after an option that nothing is known about: it is an operand, or that option's value. */
type Operand = {text: string; at: number; loose: boolean};

export type Arguments = {options: Option[]; operands: Operand[]};

type Grammar = Pick<Program, 'values' | 'switches' | 'attached' | 'abbreviated' | 'singleDash' | 'optionsFirst' | 'slashes'>;

/** `NAME=value`, cut at the first `=` only. */
export function nameAndValue(word: string): [name: string, value?: string] {
  const equals = word.indexOf('=');
  return equals === -1 ? [word] : [word.slice(0, equals), word.slice(equals + 1)];
}

const longestCluster = 32;

const isOption = (word: string) => word.length > 1 && word[0] === '-' && word[1] !== ' ' && word[2] !== ' ';

/** `/MIR` as `--mir`, and `/R:3` as `--r=3`. Git Bash doubles the slash. */
function withDashes(word: string) {
  const [, name, value] = /^(?:\/\/?|--?)([a-z?][\w+-]*)(?:[:=](.*))?$/is.exec(word) ?? [];
  return name === undefined ? word : `--${name === '?' ? 'help' : name.toLowerCase()}${value === undefined ? '' : `=${value}`}`;
}

/** Reads options in any spelling: clustered, attached, `--x=y`, after operands. `at` is the place among `args`. */
export function readArguments(args: readonly string[], grammar: Grammar = {}): Arguments {
  const {values, switches, attached, abbreviated, singleDash, optionsFirst, slashes} = grammar;
  const options: Option[] = [];
  const operands: Operand[] = [];
  let ended = false;
  let open: Option | undefined;

  for (let at = 0; at < args.length; at++) {
    const word = slashes ? withDashes(args[at]!) : args[at]!;
    if (word[0] === '+' && at === 0 && switches?.includes('+')) continue;
    if (ended || !(isOption(word) || values?.includes(word.slice(0, 2)))) {
      if (open) open.value = word;
      operands.push({text: word, at, loose: open !== undefined});
      open = undefined;
      ended ||= optionsFirst === true;
      continue;
    }

    open = undefined;
    if (word === '--') {
      options.push({name: word, at});
      ended = true;
      continue;
    }

    let last: Option;
    if (word[1] === '-' || (singleDash && word.length > 2)) {
      const [given, value] = nameAndValue(word);
      const written = word[1] === '-' ? given : `-${given}`;
      last = {name: abbreviated?.find(full => full.startsWith(written)) ?? written, value, at};
      options.push(last);
    } else {
      let letter = 1;
      do {
        last = {name: `-${word[letter++]}`, at};
        options.push(last);
        const takesRest = word[letter] === '=' || values?.includes(last.name) || attached?.includes(last.name);
        if (takesRest && letter < word.length) last.value = word.slice(letter).replace(/^=/, '');
      } while (last.value === undefined && letter < Math.min(word.length, longestCluster));
    }

    if (last.value !== undefined || switches?.includes(last.name)) continue;
    if (values?.includes(last.name)) last.value = args[++at];
    else if (!slashes) open = last;
  }

  return {options, operands};
}

export const valuesOf = ({options}: Arguments, names: readonly string[] = []) =>
  options.flatMap(({name, value}) => (value !== undefined && names.includes(name) ? [value] : []));

/** `--dry-run=false` and its kin are the same as leaving the option out. */
export const isOn = ({value}: Option) => value !== 'false' && value !== 'none' && value !== 'False';

export const hasOption = ({options}: Arguments, ...names: string[]) => options.some(option => names.includes(option.name) && isOn(option));

/** The operands after a subcommand. Where a `--` follows one, only those after it, as in `git checkout HEAD -- file`. */
export function operandsFrom({options, operands}: Arguments, from: number) {
  const dashes = from > 0 ? options.find(({name}) => name === '--')?.at ?? -1 : -1;
  return operands.slice(from).filter(({text, at}) => text !== '' && at > dashes);
}
