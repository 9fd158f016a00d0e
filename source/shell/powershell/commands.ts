// One PowerShell command: what its name stands for, and how its arguments are bound.
import {oncePerKey} from '../../util/once.ts';
import {fromWindows} from '../../util/path-systems.ts';
import {inScript, scriptNamed} from '../actions/file-effects.ts';
import {addRun, frameWith, noteUnknownProgram, spend} from '../frame.ts';
import {changeDirectory, runProgram, splitCommandLine} from '../windows.ts';
import {aliases, cmdlets, isSet, runOther} from './cmdlets.ts';
import {parseScript, wordsOf, type Node} from './syntax.ts';
import {
  boolean, evaluate, fromStream, guess, guessed, isPreviewing, literal, lookUp, runBlock, setVariable, standIn, textsOf, toStream,
  variableName, type Argument, type Frame, type Value,
} from './values.ts';

const common = 'whatif? wi=whatif confirm? cf=confirm verbose? vb=verbose debug? force? passthru? asjob? erroraction ea=erroraction '
  + 'errorvariable ev=errorvariable warningaction wa=warningaction informationaction outvariable ov=outvariable encoding credential';

type Parameter = {name: string; mark: string; aliasOf: string};

/** Reads a list of parameters as `Cmdlet` describes it. Any start of a name will do to find one. */
const parametersIn = oncePerKey((list: string) => {
  const known = `${list} ${common}`.trim().split(' ').map((each): Parameter => {
    const [, name = '', mark = '', aliasOf = ''] = /^([^?*=]*)([?*]?)=?(.*)$/.exec(each)!;
    return {name, mark, aliasOf};
  });
  function find(given: string): Parameter | undefined {
    const found = known.find(({name}) => name === given) ?? known.find(({name}) => name.startsWith(given));
    return found?.aliasOf ? find(found.aliasOf) : found;
  }

  return {find, positional: known.filter(({mark}) => mark === '*')};
}, 256);

/** With `isOpen` there may be other parameters, which take a value if one follows. */
function bind(args: Argument[], parameters: string, isOpen = false) {
  const {find, positional} = parametersIn(parameters);
  const named = new Map<string, Value>();
  const rest: Value[] = [];
  for (let at = 0; at < args.length; at++) {
    const {parameter, value, text} = args[at]!;
    if (parameter === undefined) {
      if (text !== '--') rest.push(value!);
      continue;
    }

    const {name = parameter.toLowerCase(), mark = isOpen ? '' : '?'} = find(parameter.toLowerCase()) ?? {};
    const takesNext = !value && mark !== '?' && args[at + 1]?.value && args[at + 1]!.parameter === undefined;
    named.set(name, value ?? (takesNext ? args[++at]!.value! : boolean(true)));
  }

  for (const {name} of positional) if (!named.has(name) && rest.length > 0) named.set(name, rest.shift()!);
  return {named, rest};
}

function declaredIn({children}: Node) {
  return children.filter(({type}) => type === 'script_parameter').flatMap(({text, children: parts}) => {
    const given = parts.find(({type}) => type === 'script_parameter_default')?.children[0];
    // The grammar reads the parameters after a default as more of that default.
    const [fallback, ...more] = given?.type === 'array_literal_expression' ? given.children : [given];
    return [{text: text.slice(0, text.length - (given?.text.length ?? 0)), fallback}, ...more.map(each => ({text: each!.text, fallback: undefined}))];
  }).map(({text, fallback}) => ({
    name: /\$[^\s$=]+(?=[\s=]*$)/.exec(text.slice(-200))?.[0] ?? '$null',
    fallback,
    isSwitch: /\[switch\]/i.test(text),
    isPiped: /ValueFromPipeline/i.test(text),
  }));
}

/** Sets the variables of a function's or a script's parameters. */
export function bindParameters(declaration: Node | undefined, args: Argument[], input: Value | undefined, frame: Frame) {
  const declared = declaration ? declaredIn(declaration) : [];
  const {named, rest} = bind(args, declared.map(({name, isSwitch}) => variableName(name) + (isSwitch ? '?' : '*')).join(' '));
  if (declaration ?? args.length > 0) setVariable('$args', declaration ? rest.flat() : args.flatMap(({text, value}) => value ?? literal(text)), frame);
  if (named.has('whatif') && /SupportsShouldProcess/i.test(declaration?.text ?? '')) setVariable('$WhatIfPreference', named.get('whatif')!, frame);
  for (const {name, fallback, isSwitch, isPiped} of declared) {
    const given = named.get(variableName(name)) ?? (isPiped ? input : undefined);
    setVariable(name, given ?? (fallback ? evaluate(fallback, frame) : isSwitch ? boolean(false) : guess(name)), frame);
  }
}

/** Words that another program gave to a script. */
export const argumentsIn = (words: string[]) => words.map((text): Argument => {
  const [, parameter, value] = /^-([a-z]\w*)(?::(.*))?$/is.exec(text) ?? [];
  if (!parameter) return {text, value: literal(text)};
  return {text, parameter, value: value === undefined ? undefined : /^\$?(?:true|false)$/i.test(value) ? boolean(/true/i.test(value)) : literal(value)};
});

function argumentsOf(words: ReturnType<typeof wordsOf>, frame: Frame) {
  return words.flatMap(({text, parameter, elements}, at): Argument[] => {
    if (text === '--%') return [];
    if (words[at - 1]?.text === '--%') return splitCommandLine(text).map(word => ({text: word, value: literal(word)}));
    const value = elements.length > 0 ? elements.flatMap(element => evaluate(element, frame)) : undefined;
    if (!/^@\w+$/.test(text)) return [{text, parameter, value}];
    const table = value![0]?.table;
    if (table) return Array.from(table, ([key, each]) => ({text: `-${key}`, parameter: key, value: each}));
    return /^@args$/i.test(text) ? argumentsIn(textsOf(value)) : value!.map(item => ({text, value: [item]}));
  });
}

const onlyLooks = /^(?:get|foreach|where|select|sort|join|split|resolve|test|write|invoke|push|pop|convert\w*)-|^(?:set-location|new-object)$/;

function runCmdlet(name: string, args: Argument[], input: Value | undefined, frame: Frame, text: string): Value {
  const cmdlet = cmdlets.get(name);
  const {named, rest} = bind(args, cmdlet?.parameters ?? 'name recurse? removedata?', !cmdlet);
  const call = {named, rest, input, frame};
  const run = addRun(frame, name, [name, ...args.map(each => each.text)]);
  run.preview = args.some(each => each.text === '-?') || (!onlyLooks.test(name) && (named.has('whatif') ? isSet(call, 'whatif') : isPreviewing(frame)));
  if (run.preview) return [];
  const output = cmdlet?.run(call);
  // One that amounts to `rm`, `cp` or the like is listed as that.
  run.wraps = frame.tracer.runs.at(-1) !== run;
  return output ?? (cmdlet && !name.startsWith('get-') ? [] : runOther(name, call, text));
}

function runNative(name: string, args: Argument[], input: Value | undefined, frame: Frame) {
  const words = args.flatMap(({text, parameter, value}) => {
    if (parameter !== undefined) return `-${parameter}${value ? `:${textsOf(value).join(',')}` : ''}`;
    return /^[\w./-]+(?:,[\w./-]+)+$/.test(text) ? text : textsOf(value);
  });
  const output = runProgram([name, ...words], frameWith(frame, {input: input && toStream(input)}));
  const value = fromStream(output ?? {from: frame.part.text});
  return args.some(each => each.value?.some(({isGuess}) => isGuess)) ? guessed(value) : value;
}

/** Started from PowerShell, these take a cmdlet or a block as well as a program. */
function runElevated(args: Argument[], input: Value | undefined, frame: Frame, node: Node) {
  const start = args.findIndex(({text}) => !text.startsWith('-'));
  const [first] = args[start]?.value ?? [];
  if (first?.block) return runBlock(first.block, [], input, frame);
  const name = first?.text.toLowerCase() ?? '';
  const isOwn = /^[A-Z][a-z]+-[A-Z]/.test(first?.text ?? '') || cmdlets.has(name) || /^(?:del|rd|ri|erase)$/.test(name);
  return isOwn ? runNamed(first!.text, args.slice(start + 1), input, frame, node) : undefined;
}

const cmdletVerb = /^(?:get|set|remove|clear|stop|disable|format|uninstall|unregister|restart|drop|update|restore)-/;

function runNamed(given: string, args: Argument[], input: Value | undefined, frame: Frame, node: Node): Value {
  const {text, children} = node;
  const written = lookUp(`alias:${given.toLowerCase()}`, frame)?.[0]?.text ?? given;
  const elevated = /^g?sudo(?:\.exe)?$/i.test(written) && runElevated(args, input, frame, node);
  if (elevated) return elevated;
  const lowerCase = written.toLowerCase().replace(/^[a-z][\w.]+\\(?=[a-z]+-\w+$)/, '');
  const isDotted = children[0]!.text === '.';
  const own = frame.scope.functions.get(lowerCase);
  if (own) return runBlock(own, args, input, frame, isDotted);
  // At the top of a script, the grammar takes a named block for a command.
  if (/^(?:begin|process|end)$/.test(lowerCase)) {
    return args.flatMap(({value}) => (value?.[0]?.block ? runBlock(value[0].block, [], input, frame, true) : []));
  }

  const folder = /^(?:cd(\.\.|\\)|([a-z]:))$/.exec(lowerCase);
  if (folder) {
    changeDirectory(folder[1] ?? folder[2]!, frame);
    return [];
  }

  // In PowerShell 7 these are the programs, and their own options show which is meant.
  const isProgram = (/^(?:curl|wget)$/.test(lowerCase) && !args.some(({parameter = ''}) => /^(?:uri|method)$/i.test(parameter)))
    || (lowerCase === 'sc' && /^(?:query\w*|stop|start|delete|config|create|qc|\\\\.*)$/i.test(args[0]?.text ?? ''));
  const name = isProgram ? lowerCase : aliases.get(lowerCase) ?? lowerCase;
  // `docker-compose` and `ssh-keygen` look like cmdlets too.
  const isCmdlet = cmdlets.has(name) || (/^[a-z]+-[a-z\d]+$/.test(name) && !frame.tracer.programs.find(name)
    && (/[A-Z]/.test(written) || name !== lowerCase || cmdletVerb.test(name)));
  if (isCmdlet) return runCmdlet(name, args, input, frame, text);
  const script = name.endsWith('.ps1') ? scriptNamed(fromWindows(written), frame) : undefined;
  if (!script || script.path === frame.script?.path) return runNative(written, args, input, frame);
  return runBlock(parseScript(script.text.replace(/^\uFEFF/, ''), frame), args, input, inScript(frame, script), isDotted);
}

export function runCommand(node: Node, input: Value | undefined, frame: Frame): Value {
  spend(frame.tracer, 1);
  const [first, ...words] = wordsOf(node);
  const names = first?.elements.flatMap(element => evaluate(element, frame)) ?? [];
  const args = argumentsOf(words, frame);
  return names.flatMap(({text, block}) => {
    if (block) return runBlock(block, args, input, frame, node.children[0]!.text === '.');
    if (!/^\$(?:[\w.:]+|\(.*\))$/s.test(text)) return runNamed(text, args, input, frame, node);
    noteUnknownProgram(text, frame);
    return standIn(node.text);
  });
}
