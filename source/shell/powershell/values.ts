// What is known of PowerShell's values and variables, from the text alone.
import {fromWindows} from '../../util/path-systems.ts';
import {afterCd, isAnchored, workingFolder} from '../../util/paths.ts';
import {LimitError, limits, spend, type ShellFrame, type Stream, type Truth} from '../frame.ts';
import {throughView, type View} from '../printing/views.ts';
import {environmentValue, joinStreams} from '../windows.ts';
import type {Node} from './syntax.ts';

/** One object. In its text, what only the real shell could know stays as written, and the results of a search are a glob. */
export type Item = {
  text: string;
  /** It is a stand-in, or one of several that it may be. */
  isGuess?: boolean;
  /** An `entry` is a file or a folder. What goes to the `host` is shown, and reaches no pipe or variable. */
  kind?: 'file' | 'folder' | 'entry' | 'boolean' | 'host';
  block?: Node;
  /** What its Base64 decodes to. */
  bytes?: Buffer;
  table?: Map<string, Value>;
  /** It stands for all of this output. */
  stream?: Stream;
};

export type Value = Item[];

/** `-Name`, `-Name:value` or a value. */
export type Argument = {text: string; parameter?: string; value?: Value};

/** A script, a function or a block that is running. */
export type Scope = {
  variables: Map<string, Value>;
  functions: Map<string, Node>;
  parent?: Scope;
  /** It has surely returned. */
  isOver: boolean;
  walker: Walker;
};

/** Statements, expressions and commands hold one another. This keeps their imports one-way. */
type Walker = {
  walk(node: Node, frame: Frame): Value;
  loop(name: string, items: Value, body: Node, frame: Frame): Value;
  runBody(body: Node, args: Argument[], input: Value | undefined, frame: Frame, isDotted?: boolean): Value;
};

export type Frame = ShellFrame & {scope: Scope};

export const newScope = (walker: Walker, parent?: Scope): Scope =>
  ({variables: new Map(), functions: new Map(parent?.functions), parent, isOver: false, walker});

export const innerScope = ({scope}: Frame) => newScope(scope.walker, scope);

export const literal = (text: string): Value => [{text}];
export const guess = (text: string): Value => [{text, isGuess: true}];
export const boolean = (truth: Truth): Value => (truth === undefined ? guess('$?') : [{text: truth ? 'True' : 'False', kind: 'boolean'}]);
export const guessed = (value: Value): Value => value.map(item => ({...item, isGuess: true}));
export const captured = (value: Value) => value.filter(({kind}) => kind !== 'host');
export const textsOf = (value: Value = []) => value.map(({text}) => text);

/** The value of an expression that is not followed. */
export const standIn = (text: string) => guess(/^\$[\w.:]+$/.test(text) ? text : `$(${text.slice(0, 200).replace(/^\$?\((.*)\)$/s, '$1')})`);

export const exactText = (value: Value = []) => (value.length === 1 && !value[0]!.isGuess ? value[0]!.text : undefined);

export const truthOf = (value: Value) => (value[0]?.kind === 'boolean' && exactText(value) !== undefined ? value[0].text === 'True' : undefined);

/** As a switch or a method takes it: whatever is given and is not plainly false. */
export const isTrue = (value: Value = []) => !/^(?:false|0)$/i.test(value[0]?.text ?? '0');

export const isEntry = ({kind}: Item) => kind === 'file' || kind === 'folder' || kind === 'entry';

export const pathsOf = (value: Value = []) => value.flatMap(({text}) =>
  (text === '' ? [] : fromWindows(text.replace(/^(?:Microsoft\.PowerShell\.Core\\)?FileSystem::/i, '').replace(/^Temp:(?=[\\/])/i, '$$TEMP'))));

export const entries = (paths: string[], kind: Item['kind'], {directory}: Frame): Value =>
  paths.map(path => ({text: directory && isAnchored(directory) ? afterCd(path, directory) : path, kind, isGuess: true}));

export function bounded(value: Value, {tracer}: Frame) {
  spend(tracer, value.length / 20);
  if (value.length > limits.values * 16 || value.some(({text}) => text.length > limits.valueLength)) throw new LimitError('a word expands too far');
  return value;
}

/** Every pairing of two values. */
export function combine(left: Value, right: Value, frame: Frame, join = (a: string, b: string) => a + b) {
  const [all, others] = [left, right].map(value => (value.length === 0 ? literal('') : value)) as [Value, Value];
  const areSeveral = all.length * others.length > 1;
  spend(frame.tracer, all.length * others.length * (1 + (all[0]!.text.length + others[0]!.text.length) / 1000) / 20);
  return bounded(all.flatMap(a => others.map(b => ({text: join(a.text, b.text), isGuess: areSeveral || a.isGuess === true || b.isGuess}))), frame);
}

export const joinedPaths = ([first = [], ...rest]: Value[], frame: Frame) =>
  rest.reduce((all, next) => combine(all, next, frame, (a, b) => (a === '' ? b : `${a.replace(/[\\/]$/, '')}/${b.replace(/^[\\/]/, '')}`)), first);

export const parentOf = (item: Item): Item => ({text: afterCd(`${fromWindows(item.text)}/..`, undefined), kind: item.kind && 'folder', isGuess: true});

export function fromStream(stream: Stream): Value {
  if (stream.items) return stream.items.map(text => ({text, isGuess: true}));
  if (stream.text === '') return [];
  return [{text: stream.text?.replace(/\r?\n$/, '') ?? `$(${stream.from})`, isGuess: !stream.exact, stream}];
}

export const toStream = (value: Value): Stream => joinStreams(value.map((item): Stream => {
  const {text, isGuess, table, stream} = item;
  if (stream) return stream;
  if (isEntry(item)) return {items: [text]};
  return table ? {} : {text: `${text}\n`, exact: !isGuess};
}));

/** The name in `$name`, `${name}`, `@name` or `$script:name`. */
export const variableName = (text: string) => text.replace(/^[$@]\{?(?:(?:global|script|local|private|using|variable):)?|\}$/gi, '').toLowerCase();

/** An assignment to one of these fails, and the script goes on with the value that it had. */
const readOnly = /^(?:home|pshome|pid|host|true|false|null|error|executioncontext|shellid|psculture|psversiontable)$/;

/** A path of the text's own folder, as it is reached after any `cd`. */
const fromHere = (path: string, {shell: {directory}}: Frame) =>
  (directory === undefined || isAnchored(directory) || isAnchored(path) ? path : `${directory.replace(/[^/]+/g, '..')}/${path}`);

function automatic(name: string, frame: Frame): Value | undefined {
  const script = frame.script && guess(fromHere(frame.script.path, frame));
  switch (name) {
    case 'true': case 'false': return boolean(name === 'true');
    case 'null': return [];
    case 'home': return guess('~');
    case 'pwd': return entries([workingFolder(frame.shell.directory)], 'folder', frame);
    case 'profile': return guess('~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1');
    case 'pscommandpath': case 'myinvocation': return script;
    case 'psscriptroot': return script?.map(item => parentOf(item));
    default: return undefined;
  }
}

export function lookUp(name: string, {scope}: Frame) {
  for (let each: Scope | undefined = scope; each; each = each.parent) if (each.variables.has(name)) return each.variables.get(name);
  return undefined;
}

export function variable(text: string, frame: Frame): Value {
  const name = variableName(text);
  if (name.startsWith('env:')) return environmentValue(name.slice(4), frame).map(each => ({text: each, isGuess: true}));
  return lookUp(name === 'psitem' ? '_' : name, frame) ?? automatic(name, frame) ?? guess(text.replace(/^[$@]\{?(?:\w+:)?|\}$/g, '').replace(/^/, '$$'));
}

export function setVariable(text: string, value: Value, frame: Frame) {
  const name = variableName(text);
  if (readOnly.test(name)) return;
  if (name.startsWith('env:')) {
    frame.shell.variables.set(name.slice(4).toUpperCase(), textsOf(value));
    frame.shell.exported.add(name.slice(4).toUpperCase());
    return;
  }

  let {scope} = frame;
  const isOuter = /^\$\{?(?:global|script):/i.test(text);
  while (isOuter && scope.parent) scope = scope.parent;
  scope.variables.set(name, scope !== frame.scope && !frame.certain ? guessed([...scope.variables.get(name) ?? [], ...value]) : value);
}

export const evaluate = (node: Node | undefined, frame: Frame): Value => (node ? captured(frame.scope.walker.walk(node, frame)) : []);

export const runBlock: Walker['runBody'] = (body, args, input, frame, isDotted) => frame.scope.walker.runBody(body, args, input, frame, isDotted);

/** Runs a block for each item, which is its `$_`. */
export const runForEach = (items: Value, block: Node, frame: Frame) => frame.scope.walker.loop('$_', items, block, frame);

export const edited = (value: Value): Value => value.map(({text, stream}) => ({text, isGuess: true, stream: stream && {from: stream.from}}));

export const isPreviewing = (frame: Frame) =>
  [lookUp('whatifpreference', frame), lookUp('psdefaultparametervalues', frame)?.[0]?.table?.get('*:whatif')].some(value => truthOf(value ?? []));

/** Some of the lines, where the value is a file's. */
export const viewed = (value: Value, view: View): Value => value.map(item => {
  const [piece, ...more] = item.stream?.pieces ?? [];
  const isPlain = value.length === 1 && piece?.type === 'file' && more.length === 0 && !Number.isNaN(view.from + view.to + (view.tail ?? 0));
  const narrowed = isPlain ? throughView(piece, view) : undefined;
  return {...item, isGuess: true, stream: item.stream && {from: item.stream.from, pieces: isPlain && narrowed ? [{...piece, ...narrowed}] : undefined}};
});
