import fc from 'fast-check';
import examples from '#generated/rule-examples';

const commands = Object.values(examples).flatMap(({catches, ignores}) => [...catches, ...ignores]).filter(example => typeof example === 'string');
const marks = [
  ' ', '\n', ';', '&&', '|', '&', '(', ')', '{ ', ' }', '"', '\'', '`', '\\', '$(', '${', '$((', '<(', '<<E\n', '\nE\n', '<<<', '>', '>>', '#', '=', '*', '$@',
  'if ', 'then ', 'fi', 'for x in ', 'while ', 'do ', 'done', 'case x in ', 'esac', 'f() ', 'f', '$x', 'x=', '--', '-', '[[ ', '\0', '\r', '\uD800',
  'sh -c ', 'eval ', 'sudo ', 'xargs ', 'find ', '-exec ', 'psql -c ', 'python -c ', 'node -e ', 'curl ', 'ssh h ', 'make ', 'npm run ', 'trap ', 'printf ',
];

/** The rules' own examples, cut up and mixed with the shell's punctuation. */
export const shellText = fc.array(fc.oneof(
  fc.constantFrom(...marks),
  fc.constantFrom(...commands),
  fc.tuple(fc.constantFrom(...commands), fc.nat(60), fc.nat(60)).map(([command, from, length]) => command.slice(from, from + length)),
  fc.string({unit: 'binary', maxLength: 4}),
), {maxLength: 14}).map(pieces => pieces.join(''));
