// Follows a command line of cmd, or a batch file.
import {oncePerKey} from '../../util/once.ts';
import {fromWindows} from '../../util/path-systems.ts';
import {baseName, workingFolder} from '../../util/paths.ts';
import {changeFile, scriptNamed} from '../actions/file-effects.ts';
import {unparsed} from '../dialects.ts';
import {
  deeper, firstRounds, frameWith, inCommand, inPart, LimitError, limits, noOutput, spend, spendOnText, undecided, type ShellFrame,
  type Stream,
} from '../frame.ts';
import {contentOf} from '../posix/redirects.ts';
import {linesOf} from '../posix/words.ts';
import {changeDirectory, environmentValue, joinStreams, runProgram, splitCommandLine} from '../windows.ts';
import {builtins, readWords} from './builtins.ts';
import {parse, type Redirect, type Statement} from './syntax.ts';

/** `values` holds the arguments by their digits, and the variables of loops by their letters. */
type Batch = {statements: Statement[]; values: Map<string, string>; called: string[]; hasJumped?: boolean};

const unsure = (stream: Stream): Stream => (stream.text === '' ? stream : {...stream, exact: false, pieces: undefined});

/** `%~dp0`, `%~nxf` and their kin. */
function modified(path: string, modifiers = '') {
  const plain = modifiers ? path.replaceAll('"', '') : path;
  const name = baseName(fromWindows(plain));
  if (/[nx]/i.test(modifiers)) return /[dp]/i.test(modifiers) ? plain : name;
  return /p/i.test(modifiers) ? plain.slice(0, plain.length - name.length) || './' : plain;
}

/** `%a` is a loop's variable only where a loop has that letter. Otherwise it may be the start of `%a%`. */
const referenceTo = oncePerKey((letters: string) => new RegExp([
  String.raw`%%?(~[fdpnxs]*)?([${letters}])(?![\w()]*(?::[^%\s]*)?%(?![%~]?[a-z]\b))`,
  String.raw`%(~[fdpnxs]*)?(\d)`,
  String.raw`([%!])([a-z_][\w()]*)(:[^%!\n]*)?\5`,
].join('|'), 'gi'), 16);

function expand(text: string, {values}: Batch, frame: ShellFrame) {
  if (!/[%!]/.test(text)) return text;
  const reference = referenceTo([...values.keys()].join('').replace(/[^a-z\d*]/gi, ''));
  const expanded = text.replace(reference, (whole: string, ...[modifiers, letter, ofArgument, digit, mark, name, edit]: Array<string | undefined>) => {
    if (name === undefined) {
      const value = values.get((letter ?? digit)!);
      return value === undefined ? whole : modified(value, modifiers ?? ofArgument);
    }

    if (mark === '!' && !frame.shell.variables.has(name.toUpperCase())) return whole;
    if (/^cd$/i.test(name)) return workingFolder(frame.shell.directory);
    const value = edit ? `$${name}` : environmentValue(name, frame).join(' ');
    spend(frame.tracer, value.length / 100);
    return value;
  });
  if (expanded.length > limits.valueLength) throw new LimitError('a word expands too far');
  return expanded;
}

const argumentsAs = (script: string, args: string[]) =>
  new Map([...Array.from({length: 10}, (_, at) => [String(at), [script, ...args][at] ?? ''] as const), ['*', args.join(' ')]]);

function callLabel([label = '', ...args]: string[], batch: Batch, frame: ShellFrame) {
  const name = label.slice(1).toLowerCase();
  const start = batch.statements.findIndex(each => each.type === 'label' && each.name === name);
  if (start === -1 || batch.called.includes(name)) return noOutput;
  const inner = {...batch, values: argumentsAs(batch.values.get('0') ?? '', args), called: [...batch.called, name], hasJumped: false};
  return sequence(batch.statements.slice(start), inner, deeper(frame, {conditional: false}));
}

function run(text: string, batch: Batch, frame: ShellFrame): Stream {
  const line = text.replace(/^[\s@]+/, '');
  const [word = '', rest = ''] = /^([a-z]+)(?=$|[\s/\\,;=("]|[.:](?![a-z]{2,3}(?:\s|$)))(.*)$/is.exec(line)?.slice(1) ?? [];
  const name = word.toLowerCase();
  const builtin = builtins.get(name);
  if (builtin) return /^\s*\/\?/.test(rest) ? {} : builtin(readWords(rest), frame) ?? noOutput;
  if (name === 'call') return /^\s*:/.test(rest) ? callLabel(splitCommandLine(rest), batch, frame) : run(rest, batch, deeper(frame));
  // The first quoted word is the window's title.
  if (name === 'start') return run(rest.replace(/^(?:\s+\/d\s*\S+|\s+\/\w+)*(?:\s+"[^"]*")?(?:\s+\/d\s*\S+|\s+\/\w+)*/i, ''), batch, undecided(deeper(frame)));
  if (name === 'exit' || name === 'goto') {
    frame.shell.stopped = true;
    batch.hasJumped = frame.script !== undefined && !frame.conditional && !frame.tracer.sawFragments;
    return noOutput;
  }

  if (/^[a-z]:\s*$/i.test(line)) changeDirectory(line.trim(), frame);
  const [first, after = ''] = /^((?:"[^"]*"?|[^\s"])+)(.*)$/s.exec(line.replace(/^(cmd(?:\.exe)?)\//i, '$1 /'))?.slice(1) ?? [];
  if (!first || first.endsWith(':')) return noOutput;
  const program = first.replaceAll('"', '');
  // A batch file is called without its extension too.
  const isBare = !/\.\w+$/.test(program) && !frame.tracer.programs.find(program.toLowerCase());
  const script = isBare ? [`${program}.bat`, `${program}.cmd`].find(each => scriptNamed(fromWindows(each), frame)) : undefined;
  return runProgram([script ?? program, ...splitCommandLine(after)], frame, after) ?? {from: frame.part.text};
}

function redirected({text, redirects}: {text: string; redirects: Redirect[]}, batch: Batch, outer: ShellFrame, job: (frame: ShellFrame) => Stream) {
  const frame = inCommand(outer, text);
  const files = redirects.map(({operator, target}) => ({operator, path: fromWindows(expand(target, batch, frame))}));
  const input = files.findLast(({operator}) => operator.endsWith('<'));
  if (input) frame.input = contentOf(input.path, frame);
  let output = job(frame);
  for (const {operator, path} of files.filter(each => each.operator.includes('>'))) {
    const isOutput = /^1?>/.test(operator);
    if (!/^(?:nul|con):?$/i.test(path)) changeFile(operator.endsWith('>>') ? 'append' : 'write', path, frame, isOutput ? output : {});
    if (isOutput) output = noOutput;
  }

  return output;
}

function itemsOf({options, set}: Extract<Statement, {type: 'for'}>, batch: Batch, frame: ShellFrame) {
  const text = expand(set, batch, frame).trim();
  const {paths: [root = '.'], switches} = readWords(expand(options, batch, frame));
  if (switches.includes('l')) return ['$number'];
  if (switches.includes('f')) {
    const [, quote, inner = text] = /^(['`"])(.*)\1$/s.exec(text) ?? [];
    if (quote === '"' && !/usebackq/i.test(options)) return [inner];
    const output = quote && quote !== '"' ? runCmd(inner, frame) : contentOf(fromWindows(inner), frame);
    return linesOf(output) ?? [`$(${output.from ?? inner})`];
  }

  const {paths} = readWords(text);
  return switches.includes('r') ? paths.map(name => `${root.replace(/\/$/, '')}/**${name === '.' || name === '*' ? '' : `/${name}`}`) : paths;
}

/** Only a comparison of two known texts is decided. */
function truthOf(test: string) {
  const [, anyCase, not, left, right] = /^(\/i +)?(not +)?([^$%!~]*?) *== *([^$%!~]*)$/i.exec(test) ?? [];
  return left === undefined ? undefined : (anyCase ? left.toLowerCase() === right!.toLowerCase() : left === right) !== Boolean(not);
}

function walk(statement: Statement, batch: Batch, frame: ShellFrame): Stream {
  spend(frame.tracer, 0.25);
  switch (statement.type) {
    case 'label': return noOutput;
    case 'command': return redirected(statement, batch, frame, inner => run(expand(statement.line, batch, inner), batch, inner));
    case 'group': return redirected(statement, batch, frame, inner => joinStreams(statement.body.map(each => walk(each, batch, inner))));
    case 'chain': {
      const {operator, left, right, text} = statement;
      const output = walk(left, batch, frame);
      if (operator === '|') return walk(right, batch, frameWith(inPart(frame, text), {input: output}));
      const isSure = operator === '&' || (operator === '&&' && left.type === 'command' && /^(?:cd|pushd|echo|set)\b/i.test(left.text));
      return joinStreams([output, isSure ? walk(right, batch, frame) : unsure(walk(right, batch, undecided(frame)))]);
    }

    case 'if': {
      // A variable may have been set in another branch, so only a test of the arguments is trusted.
      const isOfArguments = /^[^%!]*(?:%~?\d[^%!]*)+$/.test(statement.test) && !/\bshift\b/i.test(frame.source);
      const truth = isOfArguments ? truthOf(expand(statement.test, batch, frame)) : undefined;
      const bodies = [truth === false ? undefined : statement.body, truth ? undefined : statement.otherwise];
      return unsure(joinStreams(bodies.flatMap(body => (body ? walk(body, batch, truth === undefined ? undecided(frame) : frame) : []))));
    }

    case 'for': {
      const items = itemsOf(statement, batch, frameWith(frame, {directory: frame.shell.directory}));
      return unsure(joinStreams(firstRounds(items, frame).map(item =>
        walk(statement.body, {...batch, values: new Map([...batch.values, [statement.name, item]])}, undecided(frame)))));
    }
  }
}

/** After a `goto` or an `exit`, the file goes on at the next label that any `goto` names. */
function sequence(statements: Statement[], batch: Batch, frame: ShellFrame) {
  const targets = new Set(Array.from(frame.source.matchAll(/\bgoto[ :]+([^\s&|)]+)/gi), ([, name]) => name!.toLowerCase()));
  const isComputed = [...targets].some(name => /[%!]/.test(name));
  spend(frame.tracer, frame.source.length / 1000);
  return joinStreams(statements.map(statement => {
    if (statement.type === 'label' && (isComputed || targets.has(statement.name))) batch.hasJumped = false;
    return batch.hasJumped ? noOutput : walk(statement, batch, frame);
  }));
}

export function runCmd(text: string, outer: ShellFrame, args: string[] = []): Stream {
  spendOnText(outer.tracer, text);
  const frame = deeper(outer, {source: text.replaceAll('\r\n', '\n'), words: undefined, environment: undefined});
  const {statements, hasError} = parse(frame.source);
  if (hasError) frame.tracer.problem ??= unparsed.cmd;
  const values = frame.script?.text.endsWith(text) ? argumentsAs(frame.script.path, args) : new Map([['0', '']]);
  return sequence(statements, {statements, values, called: []}, frame);
}
