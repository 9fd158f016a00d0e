// What a command does to files: each change becomes a `:file` action for the rules, and a use for recovery.
import {afterCd, baseName, isOnHost} from '../../util/paths.ts';
import {addAction, frameWith, type Run, type Script, type ShellFrame, type Stream} from '../frame.ts';
import {operandsFrom, valuesOf} from '../programs/arguments.ts';
import {matches, matchPattern, mayApply, pattern} from '../programs/pattern.ts';
import type {Changes, FileEffect, Program} from '../programs/schema.ts';

/** Devices, descriptors, sockets and `-`. */
const noFile = /^\/dev\/(?:null|std(?:out|err)|tty|fd\/|zero|tcp\/|udp\/)|^-?$|^NUL$/;

function remember(effect: FileEffect, path: string, frame: ShellFrame, content: Stream | undefined, by?: string[]) {
  const {tracer, certain, script, part} = frame;
  const earlier = tracer.written.get(path);
  const text = content?.text;
  if (effect !== 'append') tracer.written.set(path, content ?? {from: part.text});
  else if (text !== undefined) tracer.written.set(path, {text: (earlier?.text ?? '') + text, exact: earlier?.exact && content?.exact});
  else if (earlier) tracer.written.set(path, {...earlier, exact: false});

  const isPlainWrite = (effect === 'write' || effect === 'append') && !/[$*]/.test(path);
  const replayable = isPlainWrite && text !== undefined && content?.exact && !script;
  const use = effect === 'write' ? 'writes' : 'appends';
  tracer.files.push(replayable ? {path, use, content: text, certain} : {path, use: 'changes', effect, by});
}

/** Where a path of another host or a container lies on this one. An image's own folder is not known, so it may be any mount. */
const throughMounts = (path: string, {mounts = []}: ShellFrame) => mounts.flatMap(({host, inside}) => {
  if (!path.startsWith('/')) return `${host}/${path}`;
  return `${path}/`.startsWith(`${inside}/`) ? host + path.slice(inside.length) : [];
});

/** Tells recovery alone that a file may have new content. */
function doubt(path: string, frame: ShellFrame, by?: string[]) {
  for (const each of frame.remote ? throughMounts(path, frame) : [path]) frame.tracer.files.push({path: each, use: 'changes', effect: 'touch', by});
}

const namesFiles = /^[^\s$:=-][^\s$:=]*(?:\.[a-z]\w*|\/\*|file)$/i;

/** A program of which nothing is known may rewrite any file that it is given. */
export function doubtFilesIn(words: readonly string[], frame: ShellFrame, by: string[]) {
  for (const word of words) if (namesFiles.test(word)) doubt(afterCd(word, frame.directory), frame, by);
}

export function changeFile(effect: FileEffect, written: string, frame: ShellFrame, content?: Stream, by?: string[]) {
  if (noFile.test(written)) return;
  const path = afterCd(written, frame.directory);
  if (!frame.remote && effect !== 'permit-tree' && !isOnHost(path)) remember(effect, path, frame, content, by);
  if (frame.remote && /^(?:touch|edit|write|append|replace|empty)$/.test(effect)) doubt(path, frame, by);
  if (effect === 'touch') return;
  const blank = content?.text !== undefined && content.text.length < 3 && content.text.trim() === '';
  const empties = blank && (effect === 'write' || effect === 'replace');
  const explanation = content?.text ?? content?.from ?? frame.part.text;
  // Among the system's settings, the rules tell a new file from one that the evidence has shown.
  const exists = path.startsWith('/etc/') && !frame.remote && frame.tracer.readFile?.(path) !== undefined;
  const options = exists ? [{name: '--existing', at: -1}] : [];
  addAction(frame, ':file', [empties ? 'empty' : effect, written], [path], options, explanation);
}

/** Where `cp` and `mv` put things. A lone destination may be a file or a folder, and is taken for a file. */
function destinations(operands: string[], folder: string | undefined) {
  const last = operands.at(-1);
  if (last === undefined || (folder === undefined && operands.length < 2)) return [];
  // In `mv "$f" "${f%.txt}.md"` the new name is as relative as the old.
  const isRenaming = /^\$\{\w+[%/,^]/.test(last) && /^[^$/~]/.test(operands[0]!);
  if (folder === undefined && operands.length === 2 && !/(?:\/|^\.\.?|^~)$/.test(last)) return [isRenaming ? `./${last}` : last];
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  return sources.map(source => `${folder ?? last}/${baseName(source.replace(/\/$/, ''))}`);
}

function pathsOf({operands: which, options, otherwise}: Changes, run: Run, from: number) {
  const operands = operandsFrom(run, from).map(({text}) => text);
  // An option without a dash is an operand such as dd's `of=`.
  const named = options?.flatMap(name => (name.startsWith('-')
    ? valuesOf(run, [name])
    : operands.flatMap(operand => (operand.startsWith(name) ? operand.slice(name.length) : [])))) ?? [];
  if (which === 'destination') return destinations(operands, named[0]);
  if (which === 'unpacked') return operands.flatMap(name => /^(.+)\.(?:gz|bz2|xz|zst)$/.exec(name)?.[1] ?? []);
  const ranges = {'all': [0], 'first': [0, 1], 'last': [-1], 'all-but-first': [1], 'all-but-last': [0, -1]};
  const paths = which ? [...named, ...operands.slice(...ranges[which])] : named;
  return paths.length === 0 && otherwise ? [otherwise] : paths;
}

/** Of the entries that name the same operands, only the first that applies counts. */
export function changeFiles(run: Run, {changes = []}: Program, contentOf: (path: string) => Stream) {
  const taken: Array<string | undefined> = [];
  const planned = mayApply(changes, run).flatMap(entry => {
    const from = taken.includes(entry.operands) ? -1 : matchPattern(pattern(entry.when), run);
    if (from === -1 || (entry.unless && matches(entry.unless, run))) return [];
    taken.push(entry.operands);
    const {effect} = entry;
    const paths = pathsOf(entry, run, from);
    const copied = effect === 'replace' && paths.length === 1 && run.operands[0] ? contentOf(run.operands[0].text) : undefined;
    const piped = (effect === 'write' || effect === 'append') && entry.operands === 'all' ? run.frame.input : undefined;
    return paths.map(path => ({effect, path, content: copied ?? piped}));
  });
  for (const {effect, path, content} of planned) changeFile(effect, path, run.frame, content, run.argv);
}

// What is remembered of the writes gives the text of a script that the same command goes on to run.

/** A file's text: as written earlier in the same command, or as the evidence holds it. */
export function readScript(path: string, {tracer}: ShellFrame): Script | undefined {
  const written = tracer.written.get(path);
  if (written?.text !== undefined) tracer.sawFragments ||= !written.exact;
  if (written?.text !== undefined) return {path, text: written.text, events: []};
  const held = written && written.file === undefined ? undefined : tracer.readFile?.(written?.file ?? path);
  tracer.sawFragments ||= held?.isPartial;
  return held && {path, text: held.text, events: held.events};
}

/** A file that a command names. The evidence holds no file of another host. */
export const scriptNamed = (name: string, frame: ShellFrame) =>
  (frame.remote ? undefined : readScript(afterCd(name, frame.directory), frame));

export const inScript = <Frame extends ShellFrame>(frame: Frame, script: Script) => frameWith(frame, {script, part: {text: script.text}});
