// The targets of a makefile and the scripts of a package.json, where the evidence holds their text.
import {fields, parseObject} from '../../util/json-values.ts';
import {oncePerKey} from '../../util/once.ts';
import {baseName} from '../../util/paths.ts';
import {shellWord} from '../../util/text.ts';
import {inScript, scriptNamed} from '../actions/file-effects.ts';
import {inPart, limits, type Run, type ShellFrame} from '../frame.ts';
import {runText} from '../languages.ts';
import {nameAndValue} from './arguments.ts';

type MakeTarget = {needs: string[]; recipe: string[]};

/** A task that comes round to itself would show nothing new. */
function runOnce(text: string, frame: ShellFrame) {
  const {runningTasks} = frame.tracer;
  const task = `${frame.script?.path}\0${text}`;
  if (runningTasks.has(task)) return;
  runningTasks.add(task);
  runText('shell', text, frame);
  runningTasks.delete(task);
}

function readMakefile(text: string) {
  const variables = new Map([['MAKE', 'make'], ['RM', 'rm -f'], ['CURDIR', '.']]);
  const targets = new Map<string, MakeTarget>();
  let current: MakeTarget[] = [];
  for (const line of text.split(/(?<!\\\r?)\r?\n/)) {
    if (line.startsWith('\t')) {
      for (const {recipe} of current) recipe.push(line);
      continue;
    }

    // `NAME := value`, or `targets: needs ; recipe`.
    const [, variable, operator, value = ''] = /^(?:export )?(\w+)[ \t]*([:?+]{0,2}=)([^#]*)/.exec(line) ?? [];
    const [, names, needs = '', inline] = /^([^\s#:=][^#:=]*)::?([^#;]*)(?:;(.*))?/.exec(line) ?? [];
    if (variable) {
      variables.set(variable, `${operator === '+=' ? variables.get(variable) ?? '' : ''}${value.replaceAll('\\\n', ' ')}`.trim());
    } else if (names) {
      current = [];
      for (const name of names.trim().split(/\s+/)) {
        const target = targets.get(name) ?? {needs: [], recipe: []};
        targets.set(name, target);
        current.push(target);
        target.needs.push(needs);
        if (inline) target.recipe.push(inline);
      }
    }
  }

  return {variables, targets};
}

export function runMake(operands: string[], named: string[], frame: ShellFrame) {
  let script;
  for (const name of named.length > 0 ? named : ['Makefile', 'makefile', 'GNUmakefile']) {
    script ??= scriptNamed(name, frame);
  }

  if (!script) return;
  const inner = inScript(frame, script);
  const {variables, targets} = readMakefile(script.text);
  for (const [name, value] of operands.map(word => nameAndValue(word))) if (value !== undefined) variables.set(name, value);

  let substitutions = 0;
  // `$$`, `$@`, `$(NAME)` and `$(shell …)` become what the shell would see.
  const expand = (text: string, target: string): string => text.replace(/\$(?:\$|@|[({](\w+)[)}]|\(shell )/g, (mark, name?: string) => {
    if (!name) return {'$$': '$', '$@': target}[mark] ?? '$(';
    return variables.has(name) && substitutions++ < limits.values * 16 ? expand(variables.get(name)!, target) : `\${${name}}`;
  });

  const made = new Set<string>();
  const make = (name: string) => {
    const target = targets.get(name);
    if (!target || made.has(name)) return;
    made.add(name);
    for (const need of expand(target.needs.join(' '), name).split(/\s+/)) make(need);
    for (const line of target.recipe) {
      const written = line.replace(/^[\s@+-]+/, '');
      runOnce(expand(written, name), inPart(inner, written));
    }
  };

  const goals = operands.filter(word => !word.includes('='));
  for (const goal of goals.length > 0 ? goals : [...targets.keys()].filter(name => !name.startsWith('.')).slice(0, 1)) make(goal);
}

/** Every `npm test` of a project asks for the same text. */
const scriptsOf = oncePerKey((text: string) => fields(parseObject(text.replace(/^\uFEFF/, ''))?.['scripts']), 8);

/** Unlike npm, pnpm and yarn, bun keeps these names for itself. */
const isBuiltIn = ({argv: [program = ''], operands}: Run) => baseName(program) === 'bun' && /^(?:test|build)$/.test(operands[0]?.text ?? '');

export function runPackageScript([name, ...args]: string[], frame: ShellFrame, own: Run) {
  if (isBuiltIn(own)) return undefined;
  const manifest = name === undefined ? undefined : scriptNamed('package.json', frame);
  const scripts = manifest ? scriptsOf(manifest.text) : {};
  if (!manifest || typeof scripts[name!] !== 'string') return undefined;
  return {
    own,
    run() {
      for (const step of [`pre${name}`, name!, `post${name}`]) {
        const text = scripts[step];
        const words = step === name ? args.map(word => shellWord(word)) : [];
        if (typeof text === 'string') runOnce([text, ...words].join(' '), inScript(frame, manifest));
      }

      return undefined;
    },
  };
}
