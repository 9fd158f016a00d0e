// Hands text to the reader of its language.
import {doubtFilesIn, inScript, readScript, scriptNamed} from './actions/file-effects.ts';
import {runSql} from './actions/sql.ts';
import {stringsIn, tokenise} from './code/expressions.ts';
import {readCode} from './code/read-code.ts';
import {readPowerShell} from './dialects.ts';
import {frameWith, inPart, limits, newShell, noteUnknownScript, spend, withoutInput, type Script, type ShellFrame, type Stream} from './frame.ts';
import {prove, provedArguments} from './posix/conditions.ts';
import {runTraps} from './posix/walk.ts';
import {nameAndValue} from './programs/arguments.ts';
import type {Language} from './programs/schema.ts';

const isShell = (language: Language) => language === 'shell' || language === 'powershell' || language === 'cmd';

/** A new shell sees only what was exported to it. */
function runShell(text: string, outer: ShellFrame, args: string[] | undefined, language: Language = 'shell') {
  const {exported, functions} = outer.shell;
  const shell = newShell(outer.directory);
  spend(outer.tracer, (exported.size + functions.size) / 16);
  for (const [name, body] of functions) shell.functions.set(name, body);
  for (const name of exported) {
    shell.exported.add(name);
    const values = outer.shell.variables.get(name);
    if (values) shell.variables.set(name, values);
  }

  for (const word of outer.environment ?? []) {
    const [name, value = ''] = nameAndValue(word);
    shell.variables.set(name, [value]);
  }

  if (args?.length) shell.variables.set('@', args);
  const frame = frameWith(outer, {shell, conditional: false});
  if (language === 'powershell') return readPowerShell(text, frame, args);
  if (language === 'cmd') return frame.tracer.cmd(text, frame, args);
  prove('@', provedArguments(args, outer), frame);
  const output = frame.tracer.text(text, frame);
  runTraps(frame);
  return output;
}

/** From `commands=["a", "b"]`, its JSON form, or `commands=a`. */
function listedCommands(text: string) {
  const list = text.replace(/^.*?commands"?\s?[=:]\s?/s, '');
  return /^\[?\s?["']/.test(list) ? stringsIn(tokenise(list, 'javascript').slice(0, 1)) : [list.replace(/^\[|\]$/g, '')];
}

/** A package's script, a call of `os.system` or a line for ssh goes to whichever shell the host has. Some can only be meant for Windows. */
function shellMeant(text: string): Language {
  if (/^\s*(?:if exist \S+ \(?)?(?:rd|rmdir|del|erase) (?:\S+ ){0,3}\/[sqf](?:[ /]|$)/i.test(text)) return 'cmd';
  return /^\s*(?:Remove-Item|Get-ChildItem) /.test(text) ? 'powershell' : 'shell';
}

export function runText(language: Language, text: string, frame: ShellFrame, args?: string[]): Stream | undefined {
  if (text.length > limits.characters) frame.tracer.problem ??= 'it runs a text of more than a million characters';
  else if (isShell(language)) return runShell(text, frame, args, language === 'shell' ? shellMeant(text) : language);
  else if (language === 'command-list') return runShell(listedCommands(text).join('\n'), frame, args);
  else if (language === 'sql') return runSql(text, frame);
  else readCode(text, language, frame, runText, provedArguments(args, frame));
  return undefined;
}

const byExtension: Record<string, Language> = {
  py: 'python', js: 'javascript', mjs: 'javascript', ts: 'javascript', rb: 'ruby', sh: 'shell', ps1: 'powershell', bat: 'cmd', cmd: 'cmd',
};

export const isScriptName = (word: string) => /\.(?:py|m?js|ts|rb|sh|ps1|bat|cmd)$/.test(word);

function languageOf({path, text}: Script, {tracer}: ShellFrame) {
  // `#!/bin/bash`, `#!/usr/bin/env python3` or `#!/usr/bin/env -S node`.
  const [, interpreter] = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?|\S*\/)([\w.]+)/.exec(text.slice(0, 200)) ?? [];
  const entry = interpreter ? tracer.programs.find(interpreter)?.runs?.find(({script}) => script !== undefined) : undefined;
  if (entry) return entry.language ?? 'shell';
  if (isScriptName(path)) return byExtension[path.slice(path.lastIndexOf('.') + 1)];
  return interpreter ? undefined : 'shell';
}

/** Follows a file, if its text is known. Without a language, its first line decides. */
export function runScriptFile(path: string, args: string[], language: Language | undefined, frame: ShellFrame) {
  const script = scriptNamed(path, frame);
  if (!script) doubtFilesIn(args, frame, [path, ...args]);
  if (!script || script.path === frame.script?.path) return false;
  const chosen = language ?? languageOf(script, frame);
  if (chosen) runText(chosen, script.text.replace(/^\uFEFF/, ''), inScript(frame, script), args);
  return true;
}

/** Follows what is piped or redirected into an interpreter or a client. */
export function runInput(language: Language, program: string, outer: ShellFrame, args: string[]) {
  const {text, file, from} = outer.input!;
  const script = text === undefined && file !== undefined ? readScript(file, outer) : undefined;
  const frame = withoutInput(script ? inScript(outer, script) : outer);
  const source = text ?? script?.text;
  if (source === undefined) {
    if (isShell(language) && file === undefined) noteUnknownScript(from ?? 'another command', frame);
  } else if (language === 'arguments') {
    for (const line of source.split('\n').filter(Boolean)) {
      frame.tracer.command([program, ...line.trim().split(/\s+/)], inPart(frame, line));
    }
  } else {
    runText(language, source, frame, args);
  }
}
