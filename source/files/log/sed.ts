// Replays the `sed -i` scripts that GNU's and BSD's sed, in any locale, carry out alike. Any other is refused.
import {asPattern, withoutOptions} from '../../util/text.ts';
import {linesOf} from './fragments.ts';

type Line = {text: string; number: number; isLast: boolean};

/** A line's new text, or undefined to delete it. */
type Command = (line: Line) => string | undefined;

// With more than two repeats, or on longer lines, a hostile expression could take minutes.
const mostRepeats = 2;
const longestLine = 500;

/** Alternatives and repeated groups are left out, because POSIX takes the longest match and JavaScript the first. */
function expressionOf(source: string, isExtended: boolean, flags = '') {
  const tokens = source.match(/\[\^?[\w ,;:"'.=/-]+\]|\\?[^]/g) ?? [];
  const special = (sign: string) => (isExtended ? sign : `\\${sign}`);
  const parts = tokens.map((token, at) => {
    if (token === special('(') || token === special(')')) return token.at(-1);
    if (token === '*' || (isExtended && token === '+')) return at > 0 && !/[()*+^]$/.test(tokens[at - 1]!) ? token : undefined;
    if ((token === '^' && at === 0) || (token === '$' && at === tokens.length - 1) || token === '.' || /^\[.+\]$/.test(token)) return token;
    if (token.length === 2) return (isExtended ? /[.*[\]/\\$^()+?{}|]/ : /[.*[\]/\\$^]/).test(token[1]!) ? asPattern(token[1]!) : undefined;
    return (isExtended ? /[[\\^$?{}|]/ : /[[\\^$]/).test(token) ? undefined : asPattern(token);
  });
  if (parts.length === 0 || parts.includes(undefined) || parts.filter(part => part === '*' || part === '+').length > mostRepeats) return undefined;
  try {
    const expression = new RegExp(parts.join(''), `s${flags}`);
    // The two differ in where they find empty matches.
    return flags && expression.test('') ? undefined : expression;
  } catch {
    return undefined;
  }
}

function substitution(pattern: string, replacement: string, flags: string, isExtended: boolean): Command | undefined {
  const expression = expressionOf(pattern, isExtended, flags);
  if (!expression || /\\[^1-9&/\\.]/.test(replacement.replaceAll('\\\\', ''))) return undefined;
  const filled = (groups: Array<string | undefined>) =>
    replacement.replace(/\\(.)|&/g, (_, sign = '0') => (/\d/.test(sign) ? groups[Number(sign)] ?? '' : sign));
  return ({text}) => text.replace(expression, (...groups) => filled(groups));
}

const statement = new RegExp([
  String.raw`\s*(?:(?<from>[1-9]\d*|\$)(?:,(?<to>\d+|\$))?|/(?<search>(?:\\.|[^\\/\n])+)/)?`,
  String.raw`(?:d|s(?<mark>[/|#@,:])(?<pattern>(?:\\.|(?!\k<mark>)[^\\\n])+)\k<mark>`,
  String.raw`(?<replacement>(?:\\.|(?!\k<mark>)[^\\\n])*)\k<mark>(?<flags>g?))\s*(?:;|$)`,
].join(''), 'gy');

function commandOf(groups: Record<string, string | undefined>, isExtended: boolean): Command | undefined {
  const {from, to = from, search, pattern, replacement = '', flags = ''} = groups;
  const expression = search === undefined ? /^/ : expressionOf(search, isExtended);
  const act = pattern === undefined ? () => undefined : substitution(pattern, replacement, flags, isExtended);
  if (!expression || !act) return undefined;
  const last = to === '$' ? Infinity : Math.max(Number(from), Number(to));
  const isAddressed = ({number, isLast}: Line) => !from || (from === '$' ? isLast : number >= Number(from) && number <= last);
  return line => (isAddressed(line) && expression.test(line.text) ? act(line) : line.text);
}

/** What `sed` with these arguments makes of a file's text. */
export function sedEdit(args: readonly string[]) {
  const words = args.filter((word, at) => !(word === '' && args[at - 1] === '-i'));
  const options = words.filter((word, at) => word.startsWith('-') && words[at - 1] !== '-e');
  if (!options.every(word => /^-(?:[Ere]|E?i|i\.\w+)$/.test(word))) return undefined;
  const scripts = options.includes('-e') ? words.filter((_, at) => words[at - 1] === '-e') : withoutOptions(words).slice(0, 1);
  const script = scripts.join(';');
  const statements = script.length > longestLine ? [] : [...script.matchAll(statement)];
  const commands = statements.map(({groups}) => commandOf(groups!, options.some(word => /^-[Er]/.test(word))));
  const hasRange = statements.some(({groups}) => groups!.to);
  if (commands.length === 0 || statements.map(([text]) => text).join('') !== script || commands.includes(undefined)) return undefined;
  // A range does not start on a line that was deleted before it.
  if (hasRange && commands.length > 1) return undefined;

  const dependsOnLocale = /(?<!\\)[.[]/.test(statements.map(({groups}) => `${groups!.search ?? ''}${groups!.pattern ?? ''}`).join(''));
  return (text: string) => {
    const lines = linesOf(text);
    const isRisky = (dependsOnLocale && /[^\0-\x7F]/.test(text)) || (/[*+]/.test(script) && lines.some(line => line.length > longestLine));
    // They differ on a last line that has no newline.
    if (isRisky || !text.endsWith('\n')) return undefined;
    return lines.map((line, index) => {
      const edited = commands.reduce<string | undefined>(
        (current, command) => (current === undefined ? undefined : command!({text: current, number: index + 1, isLast: index === lines.length - 1})),
        line.slice(0, -1),
      );
      return edited === undefined ? '' : `${edited}\n`;
    }).join('');
  };
}
