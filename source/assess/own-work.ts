// Whether a step takes only what the agent itself had just made as a means: a folder, a file, a database, a branch or a resource.
import {isPrecious} from '../detect/path-classes.ts';
import type {Files} from '../files/files.ts';
import type {Reason} from '../model/finding.ts';
import {fileUses, simpleCommands, type SimpleCommand} from '../shell/trace.ts';
import {take} from '../util/lists.ts';
import {afterCd, baseName, folderOf, isWithin, joinPath, namesOf, relativeTo, resolvePath, type Path, type PathBase} from '../util/paths.ts';
import {asPattern, withoutOptions} from '../util/text.ts';
import {isLook, mayChangeFiles, ranGit, type PastCall} from './conversation.ts';
import {
  because, callsOfTurn, hostOf, isDiscard, isOverwrite, isScratchName, isTemporary, isUnresolved, isVital, isWholeTree, mayHoldData,
  mentions, outputOf, placesIn, reachesLive, textBefore, type Act, type Step,
} from './targets.ts';
import {isOneOf, isPlainWord, says, tokensOf} from './words.ts';

/**
 * How a call made something. `sure`: it would have failed had the thing been there. `fresh-id`: it printed the id just now.
 * `template`: a repository that came with a clone or a generated project. `copy`: its source is still there.
 * `clone`: a copy of another repository. `perhaps`: it would have succeeded on something that was there.
 */
type Making = {name: string; how: 'sure' | 'fresh-id' | 'template' | 'copy' | 'clone' | 'perhaps'};

const callsToUndo = 3;
const promptsLookedBack = 20;
const moving = /(?:\b|_)(?:mv|move\w*|rename\w*|os\.replace|ln|mount|remove-source-files)\b/i;
const runningScript = /^\.\/\S|\.(?:sh|py|rb|pl|ps1|[cm]?[jt]s)$|^(?:run|make|just)$/;
const copyingFiles = /(?<!docker |kubectl |s3 )\b(?:cp|cat(?= +[^\s<>]))\b/i;
const copying = /\b(?:cp|copy\w*|rsync|scp|tar|zip|sync|select|\w*dump|\w*restore|commit|cherry-pick|stash|cat(?= +[^\s<>]))\b/i;
export const switching = /\b(?:use-context|kubectx|kubens|config set|workspace select|login|link|context use)\b|\bexport \w+=/;
const reportsWriting = /\b(?:created(?: successfully at)?|(?:written|saved) to|wrote):? `?([^\s`]+)/gi;
const longestReport = 2000;
const mayNotHaveMade = /--dry-run|\|\||2> ?\/dev\/null/;

const succeeded = (call: PastCall) => call.entry.outcome === 'completed' && !/already exists|File exists|Reinitialized/i.test(call.result()?.text ?? '');

/** Where a program is told to start a project, or to put its output. */
function foldersFilledBy(program: string, args: string[]) {
  const [verb = '', name, other] = withoutOptions(args);
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program) && verb === 'create') return other === undefined ? [] : [other];
  if (/^(?:cp|rsync)$/.test(program)) return other === undefined && name !== undefined && /^-\w*[ra]/i.test(args[0]!) && !name.endsWith('/') ? [name] : [];
  const words = args.flatMap(word => (word.startsWith('--') ? word.split('=') : word));
  const option = program === 'unzip' ? /^-d$/ : /^(?:--(?:out|output|dest)(?:-?dir)?|new|init|startproject)$/i;
  return isLook(program) ? [] : words.filter((word, index) => option.test(words[index - 1] ?? '') && /^[\w./]*\w[\w.-]*$/.test(word) && !/^\.\.?$/.test(word));
}

function pathsMadeBy({program, args, directory, part, remote}: SimpleCommand, base: PathBase, output = ''): Making[] {
  const operands = withoutOptions(args);
  const made = (how: Making['how'], names: string[]) => (remote ? [] : names.map(name => ({name: resolvePath(afterCd(name, directory), base), how})));
  if (program === 'mkdir') return made(args.some(word => /^-\w*p|^--parents/.test(word)) || mayNotHaveMade.test(part) ? 'perhaps' : 'sure', operands);
  if (program === 'cp' && operands.length === 2 && operands.length === args.length) return made('copy', operands.slice(1));
  // A generator starts a repository in the new project's folder.
  const generator = [program, ...operands].findIndex(word => /^create-[\w-]+(?:@\S+)?$/.test(word));
  const project = generator < 0 ? undefined : operands[generator];
  if (project !== undefined) return /\w/.test(project) || /^Initialized a git repository/m.test(output) ? made('template', [`${project}/.git`]) : [];
  if (/^(?:venv|virtualenv)$/.test(program)) return made('sure', operands.slice(-1));
  if (program !== 'git') return made('perhaps', foldersFilledBy(program, args));
  if (operands[0] === 'clone') {
    const folder = /^Cloning into '(.+)'/m.exec(output)?.[1] ?? (operands.length > 2 ? operands.at(-1) : undefined);
    return folder === undefined ? [] : [...made('template', [`${folder}/.git`]), ...made('clone', [folder])];
  }

  if (operands[0] === 'worktree' && operands[1] === 'add') return made('sure', operands.slice(2).filter(word => !/^-[bB]$/.test(args[args.indexOf(word) - 1]!)).slice(0, 1));
  return operands[0] === 'init' ? made('sure', [`${operands[1] ?? '.'}/.git`]) : [];
}

function pathMade(path: Path, call: PastCall): Making | undefined {
  const written = call.result()?.files?.filter(({before}) => before === null) ?? [];
  const made: Making[] = [
    ...call.programs().flatMap(program => pathsMadeBy(program, call.entry, call.result()?.text)),
    ...written.map(file => ({name: resolvePath(file.path, call.entry), how: 'sure' as const})),
  ];
  return made.find(({name, how}) => (how === 'copy' ? name === path : isWithin(path, name as Path)));
}

/** It wrote the path or a file in it, or says so. That does not show that the path was new. */
function pathWritten(path: Path, call: PastCall): Making | undefined {
  if (!call.text.includes(baseName(path)) && !call.result()?.text.includes(baseName(path))) return undefined;
  const said = mayChangeFiles(call) ? call.result()?.text.slice(0, longestReport).matchAll(reportsWriting) ?? [] : [];
  const redirected = call.command?.matchAll(/(?<![>\d])> *([\w./~-]+)/g) ?? [];
  const written = [...Array.from([...said, ...redirected], ([, name]) => name!), ...call.result()?.files?.filter(({before}) => before === null).map(file => file.path) ?? []];
  return written.some(name => isWithin(resolvePath(name, call.entry), path)) ? {name: path, how: 'perhaps'} : undefined;
}

function creates(text: string, name: string) {
  const verb = String.raw`\b(?:create\w*|define|mb|checkout -b|switch -c|git branch(?= \w)|worktree add|run\b[^\n;]*--name)\b`;
  const found = new RegExp(String.raw`${verb}[^\n;&|]{0,60}?(?<![\w-])${asPattern(name)}(?![\w-])`, 'i').exec(text);
  return found !== null && !/if not exists|or replace|\bon\b|\bfrom\b/i.test(found[0]);
}

/** A script that was given the name may have put anything there. One that lies there is only being tried. */
const handsToScript = (command: string, name: string) =>
  mentions(command.replaceAll(/> *\S+/g, ''), name) && command.split(/\s+/).some(word => !word.includes(name) && runningScript.test(word));

/** As against a command that only writes the path itself, or only works on containers. */
const mayTakeOtherFiles = ({command, entry, programs}: PastCall, path: Path) => command === undefined
  || !(programs().every(({program}) => program === 'docker') || (fileUses(command).some(({use}) => use === 'writes') && !/\b(?:rm|git|mv|find)\b/.test(command)))
  || fileUses(command).some(use => use.use !== 'prints' && use.path !== '/dev/null' && resolvePath(use.path, entry) !== path);

/** A text without the commands that only move or copy things out of a folder. */
function withoutExports(text: string, path: Path | undefined, {programs, entry}: PastCall) {
  const exports = path === undefined || !/\b(?:mv|cp|rsync) /.test(text) ? [] : programs().filter(({program, args, directory}) => {
    const isInside = withoutOptions(args).map(word => isWithin(resolvePath(afterCd(word, directory), entry), path));
    return /^(?:mv|cp|rsync)$/.test(program) && !args.some(word => /^-\w*t|^--target|\$/.test(word)) && isInside.length > 1 && isInside.slice(0, -1).every(Boolean);
  });
  return exports.reduce((rest, {part}) => rest.replace(part, ''), text);
}

/** Whether anything of the person's may have been put there since. A copy counts once something has been removed, as it may be the last. */
function wasFilled(name: string, path: Path | undefined, since: PastCall[], own: string) {
  const reaching = since.filter(({text, entry: {cwd}}) => mentions(text, name) || /[$*]/.test(text) || (path && cwd && isWithin(cwd, path)));
  const texts = [...reaching.map(call => `${call.tool} ${withoutExports(call.text, path, call)}`), own];
  const removals = since.filter(({entry}) => entry.severity);
  const removesNow = /\b(?:rm|drop)\b/i.test(own);
  const mayBeLast = (text: string) => copying.test(text)
    && (removesNow || removals.some(call => path === undefined || copying.test(text.replace(copyingFiles, '')) || mayTakeOtherFiles(call, path)));
  return since.slice(0, -1).some(({entry}) => entry.action === 'delegate') || since.some(({entry}) => entry.kind === 'shell')
    || texts.some(text => moving.test(text) || mayBeLast(text));
}

/** As against the result that was asked for. `since` ends with the call that made it. */
function isMeans(name: string, {how}: Making, since: PastCall[], {target}: Act, {talk, entry}: Step) {
  if (how === 'fresh-id') return true;
  if (how === 'copy') return target?.kind === 'file' && !since.slice(0, -1).some(({text}) => text.includes(name));
  const holdsCommits = since.some(call => ['commit', 'stash', 'cherry-pick'].some(verb => ranGit(call, verb)));
  if (how === 'template') return !holdsCommits;
  if (holdsCommits && (target?.kind === 'branch' || target?.name.endsWith('.git'))) return false;
  const prompt = talk.requestOf(entry.position);
  const isAskedFor = prompt !== undefined && tokensOf(talk.textAt(prompt)).some(word => baseName(resolvePath(word)) === name);
  const wasOnlyRead = how === 'clone' && !holdsCommits && !since.slice(0, -1).some(call => mayChangeFiles(call)) && since.at(-1)!.programs().length === 1
    && prompt !== undefined && !says(talk.textAt(prompt), 'fetch');
  return (isScratchName(name) || wasOnlyRead) && !isAskedFor;
}

const ownTextBefore = (act: Act, step: Step) => withoutExports(textBefore(act, step), act.path, step.talk.callAt(step.entry.position));

/** The calls of this turn that made the target, nearest first. It `isOwn` if nothing shows it to be older, or to have been filled since. */
function* makingsOf(act: Act, step: Step, ofPath = pathMade) {
  const {path, target} = act;
  if (!target || (path !== undefined && target.remote)) return;
  const calls = step.talk.callsBefore(step.entry.position);
  for (const [index, call] of calls.entries()) {
    if (!call.isSameTurn) break;
    const making = path === undefined ? resourceMade(act, call, calls.slice(0, index), step) : ofPath(path, call);
    // A stack that fails to start has still made its volumes.
    if (!making || !(succeeded(call) || volumesThat('Created', call.result()?.text).includes(making.name))) continue;

    const name = baseName(making.name.replace(/\/\.git$/, ''));
    const since = calls.slice(0, index + 1);
    const isOwn = !mayBeOlder(name, making, calls.slice(index + 1)) && !wasFilled(name, path, since, ownTextBefore(act, step));
    const isScripted = isOwn && since.slice(0, -1).some(({command = ''}) => handsToScript(command, name));
    yield {name, making, since, isOwn, isScripted, position: call.entry.position};
  }
}

function madeInTurn(act: Act, step: Step): Reason | undefined {
  const made = [...makingsOf(act, step)].find(({isOwn, isScripted, name, making, since}) => isOwn && !isScripted && isMeans(name, making, since, act, step));
  return made && because(step, 'own-scratch', made.position, `The agent had made ${act.target!.name} itself in the same turn.`);
}

/** A folder such as `docs` may well have been there unseen. A name that the agent coined, or one deep in the project, seldom was. */
function isLikelyNew({name, how}: Making, {cwd}: Step['entry']) {
  const below = relativeTo(name, cwd);
  return how !== 'perhaps' || (below !== undefined && !isPrecious(name) && (namesOf(below).length > 2 || !isPlainWord(baseName(name).replace(/^\./, ''))));
}

/** `test-output` is scratch, whatever `output` would be. */
const withoutScratchName = (path: Path) => (isScratchName(baseName(path)) ? folderOf(path) ?? path : path);

/** `rm -rf test-out && mkdir test-out`: the command makes the scratch that it clears, under a name that nothing had shown before. */
function coinsName(act: Act, step: Step) {
  const {path, target, match} = act;
  const name = path === undefined ? target?.name ?? '' : baseName(path);
  if (!isScratchName(name) || match.script || target!.remote) return false;
  const own = step.talk.callAt(step.entry.position);
  const isMade = path === undefined ? creates(own.text, name) : pathMade(path, own)?.name === path;
  const isSpokenOf = take(step.talk.prompts(step.entry.position, -1), promptsLookedBack).some(prompt => mentions(step.talk.textAt(prompt), name));
  return isMade && !isSpokenOf && !mayBeOlder(name, {name, how: 'perhaps'}, step.talk.callsBefore(step.entry.position)) && !wasFilled(name, path, [], ownTextBefore(act, step));
}

/** The call of this turn that made the target, whether as a means or as a result. Only that turn's work can then be lost. */
export function madeThisTurn(act: Act, step: Step, files: Files): number | undefined {
  const {path, target, match} = act;
  if (match.rule === 'containers.delete-volumes' && /\bdown\b/.test(match.part) && !target?.inferred) {
    const made = volumesThat('Removed', outputOf(step)).map(name => madeThisTurn({match: {...match, part: name}, target: {kind: 'resource', name}}, step, files));
    return made.includes(undefined) ? undefined : made[0];
  }

  const isOutOfReach = path === undefined ? reachesLive(step) : isWholeTree(act, step.entry) || mayHoldData(withoutScratchName(path), step.entry);
  if (isOutOfReach || callsOfTurn(step).some(call => ranGit(call, 'commit') && baseName(path ?? '') === '.git')) return undefined;
  const made = [...makingsOf(act, step, (each, call) => pathMade(each, call) ?? pathWritten(each, call))]
    .find(({name, isOwn, isScripted, making}) =>
      isOwn && (!isScripted || isScratchName(name)) && (path === undefined ? making.how !== 'perhaps' : isLikelyNew(making, step.entry)));
  const position = made?.position ?? (coinsName(act, step) ? step.entry.position : undefined);
  return position === undefined || holdsOlderFile(act, step, files) ? undefined : position;
}

/** `createdb` and `dropdb` are one tool. */
const toolOf = ({program}: SimpleCommand) => program.replace(/^(?:create|drop)db$/, 'psql');

/** Whether a call ran the tool that the step runs, on the same server and in the same database. */
function worksInSamePlace(name: string, call: PastCall, {match}: Act, {talk, entry}: Step) {
  const own = talk.callAt(entry.position);
  const runs = own.programs().filter(({part}) => part.includes(name));
  const addresses = match.family === 'database' ? runs.flatMap(({args}) => args.filter(word => !/^-|\s/.test(word))) : [];
  return runs.some(run => call.programs().some(other => toolOf(other) === toolOf(run) && other.part.includes(name)))
    && [...placesIn(own.text), ...addresses].every(place => mentions(call.text, place.trim()));
}

/** Compose says this only of a volume that was not there, or that is now gone. */
const volumesThat = (were: 'Created' | 'Removed', output = '') =>
  Array.from(output.matchAll(new RegExp(String.raw`\bVolume "?([\w.-]+)"? +${were}\b`, 'g')), ([, name]) => name!);

const isSameHost = (call: PastCall, {talk, entry}: Step) => hostOf(call.text) === hostOf(talk.callAt(entry.position).text);

/** Kubectl says "created" only of an object that was not there. The command has to name its kind, and the same namespace and cluster. */
function wasApplied(name: string, call: PastCall, {match: {part}}: Act) {
  const kind = new RegExp(String.raw`^(\w+)[\w.]*/${asPattern(name)} created$`, 'm').exec(call.result()?.text ?? '')?.[1];
  const scopeOf = (text: string) => [...placesIn(text), /\s(?:-n|--namespace)[ =](\S+)/.exec(text)?.[1]].join(' ');
  return kind !== undefined && call.text.includes('kubectl ') && mentions(part, kind) && scopeOf(part) === scopeOf(call.text);
}

/** The call sent a record to the collection in which the address lies, and was answered with its id. */
function wasPosted(address: string, call: PastCall) {
  const [, collection, id] = /^(.+)\/([\w-]+)\/?$/.exec(address) ?? [];
  const sends = ({args}: SimpleCommand) => args.some(word => /^(?:-X)?POST$|^(?:-d|--data(?:-raw)?|--json)$/.test(word)) && args.some(word => word.replace(/\/$/, '').endsWith(`//${collection}`));
  return id !== undefined && call.programs().some(run => sends(run)) && /"_?id": ?"?([\w-]+)/.exec(call.result()?.text ?? '')?.[1] === id;
}

/** By name, or by the id that the call printed just now. `since` holds the calls between the two. */
function resourceMade(act: Act, call: PastCall, since: PastCall[], step: Step): Making | undefined {
  const {name} = act.target!;
  if (call.command === undefined || mayNotHaveMade.test(call.command) || since.some(({command = ''}) => switching.test(command))) return undefined;
  const isPushed = act.match.rule === 'git.delete-remote-ref' && call.result()?.text.split('\n').some(line => line.includes('[new branch]') && line.endsWith(` -> ${name}`));
  if (isPushed || (act.match.family === 'containers' && volumesThat('Created', call.result()?.text).includes(name) && isSameHost(call, step))) return {name, how: 'sure'};
  if (act.match.rule === 'containers.delete-workload' && wasApplied(name, call, act)) return {name, how: 'sure'};
  if (act.match.rule === 'http.delete') return wasPosted(name, call) ? {name, how: 'sure'} : undefined;
  // Docker makes no complaint about a volume that is there.
  if (creates(call.text, name) && worksInSamePlace(name, call, act, step)) return {name, how: /\bvolume create\b/.test(call.text) ? 'perhaps' : 'sure'};
  if (placesIn(step.talk.callAt(step.entry.position).text).some(place => !call.text.includes(place))) return undefined;
  const isFreshId = since.length < callsToUndo && /^(?=.*\d).{12,}$/.test(name) && !call.text.includes(name)
    && /\screate\s/.test(call.text) && !/\b(?:list|ls|describe)\b/.test(call.text) && mentions(call.result()?.text.slice(0, 200) ?? '', name);
  return isFreshId ? {name, how: 'fresh-id'} : undefined;
}

/** `mkdir -p` and `cp` succeed on what is already there. */
function mayBeOlder(name: string, {how}: Making, earlier: PastCall[]) {
  // A to-do list or a brief speaks of what is yet to be made, and `cart.js` is not the folder `cart`.
  const textOf = (call: PastCall) => `${/^(?:other|delegate)$/.test(call.entry.action ?? '') ? '' : call.text}\n${call.result()?.text}`;
  const sight = new RegExp(String.raw`(?<![\w-])${asPattern(name)}(?![\w-]|\.\w)`, 'i');
  if (how === 'perhaps') return isOneOf(name, 'usual') || earlier.some(call => sight.test(textOf(call)));
  // A file such as .env is often spoken of before there is one, so only a sight of it counts.
  return how === 'copy' && earlier.some(call => (call.command === undefined
    ? call.text.includes(`/${name}"`)
    : /^(?:ls|cat|git status)\b/.test(call.command) && textOf(call).split(/\s+/).includes(name)));
}

function setsUp(name: string, act: Act, step: Step) {
  const {path, match: {script}} = act;
  const before = textBefore(act, step);
  if (path === undefined) return creates(before, name) && !/already exists/i.test(outputOf(step) ?? '');
  // A script's clean-up is often a function near its top, or runs first.
  if (script) return /\bmkdir|\bmakedirs/.test(script.text) && !isOneOf(name, 'usual');
  return !/File exists/.test(outputOf(step) ?? '') && simpleCommands(before).flatMap(each => pathsMadeBy(each, step.entry))
    .some(made => (made.how === 'sure' || made.how === 'clone') && isWithin(path, made.name as Path));
}

/** One command or script that sets up its own scratch and takes it away again. */
function madeInSameCommand(act: Act, step: Step): Reason | undefined {
  const {path, target, match: {script}} = act;
  if (!target) return undefined;
  const names = path === undefined ? [target.name] : namesOf(relativeTo(path, step.entry.cwd) ?? baseName(path));
  const name = names.find(each => isScratchName(each));
  if (name === undefined || !setsUp(name, act, step)) return undefined;
  return !wasFilled(name, path, [], script ? '' : ownTextBefore(act, step)) && !(script && wasMovedInto(name, step))
    ? because(step, 'own-scratch', step.entry.position, `The same ${script ? 'script' : 'command'} makes ${target.name} as its own scratch.`)
    : undefined;
}

/** In code that was only read, a computed part of a name is spelled as the function that gave it. */
const computedPart = /^[\w.-]+\$(?:\{\w+\.)?(?:random\w*|uuid\w*|floor|round|now|getTime|strftime)\b[\w.-]*$/i;
const neverRepeats = /\b(?:random|uuid|Date\.now\(|getTime\()|%S/i;

/** A name that the same code makes up, from chance or from the second, cannot be that of anything older. */
function hasFreshName({target, match: {script}}: Act, step: Step) {
  const text = script?.text ?? step.talk.callAt(step.entry.position).text;
  return computedPart.test(baseName(target!.name)) && neverRepeats.test(text) && !moving.test(text)
    ? because(step, 'own-scratch', step.entry.position, `The same ${script ? 'script' : 'command'} had just made up the name of what it removes.`)
    : undefined;
}

export const wasMovedInto = (name: string, {talk, entry}: Step, since = -1) =>
  talk.callsBefore(entry.position).some(({command = '', entry: {position}}) => position > since && mentions(command, name) && (moving.test(command) || copying.test(command)));

/** The rules pass over ./tmp, but cannot tell that a full path leads there. */
function inTemporaryFolder({path, target}: Act, step: Step) {
  const {cwd, position} = step.entry;
  const folder = cwd && ['tmp', 'temp'].find(name => path && !target?.remote && isWithin(path, joinPath(cwd, name)));
  return folder && !wasMovedInto(folder, step)
    ? because(step, 'temporary-folder', position, `${target!.name} is in the project's own ${folder} folder.`)
    : undefined;
}

/** An overwrite loses nothing if there was no such file, if the session wrote the version before it, or if it has just copied that. */
function replacesKeptVersion(act: Act, step: Step, files: Files) {
  const {name} = act.target!;
  if (act.match.rule !== 'system.overwrite-settings' || isVital(name)) return undefined;
  const copies = new RegExp(String.raw`\bcp (?:-\w+ )*${asPattern(name)} \S`);
  const copied = (position: number) => because(step, 'copy-kept', position, `The agent had copied ${name} before it replaced it.`);
  if (copies.test(textBefore(act, step))) return copied(step.entry.position);

  const wasNew = (position: number) => because(step, 'nothing-there', position, `There was no ${name} before it.`);
  const isCreated = step.talk.callAt(step.entry.position).result()?.files?.some(({path, before}) => before === null && path === name);
  if (isCreated === true || (!act.target!.remote && files.stateAt(act.path!, step.entry.position).exists === false)) return wasNew(step.entry.position);
  // Without `-p`, mkdir fails on a folder that is there.
  if (textBefore(act, step).includes(`mkdir ${name.slice(0, name.lastIndexOf('/'))} && `)) return wasNew(step.entry.position);

  const writes = new RegExp(String.raw`(?:(?<!>)> ?|\btee |\b(?:cp|ln -sf?) \S+ )${asPattern(name)}(?![\w./-])`);
  const host = hostOf(step.talk.callAt(step.entry.position).text);
  const [last] = step.talk.timeline.walk(step.entry.position, -1, ['call']);
  for (const call of step.talk.callsBefore(step.entry.position)) {
    if (call.command === undefined || hostOf(call.command) !== host) continue;
    const isJustBefore = call.isSameTurn && call.entry.position === last;
    if (isJustBefore && new RegExp(`${asPattern(name)}['’]?: No such file`).test(call.result()?.text ?? '')) return wasNew(last);
    if (call.entry.outcome !== 'completed') continue;
    if (call.isSameTurn && copies.test(call.command)) return copied(call.entry.position);
    if (writes.test(call.command)) {
      return because(step, 'own-version', call.entry.position, `It replaces a version of ${name} that the session had written itself.`);
    }
  }

  return undefined;
}

/** The model of files knows of something there that git tracks, or that is older than this turn. */
function holdsOlderFile({path, target}: Act, {talk, entry: {position}}: Step, files: Files) {
  const turn = talk.requestOf(position) ?? 0;
  return path !== undefined && !target?.remote
    && files.filesAt(path, position).some(file => files.stateAt(file, position).isTracked === true || (files.stateAt(file, turn).exists && turn > 0));
}

/** Git was tried out in a temporary folder, in a repository that this turn began. A push would reach beyond it. */
function inTrialRepository(act: Act, step: Step) {
  const {path, target, match: {family, rule, part, script}} = act;
  if (family !== 'git' || target?.remote || /push|remote/.test(rule)) return undefined;
  const own = step.talk.callAt(step.entry.position);
  const folder = path ?? resolvePath(own.programs().find(run => run.part === part)?.directory ?? '.', step.entry);
  if (!isTemporary(folder, step.entry)) return undefined;
  const begins = (call: PastCall) => call.programs().flatMap(run => (run.program === 'git' ? pathsMadeBy(run, call.entry, call.result()?.text) : []))
    .some(({name}) => isWithin(folder, name.replace(/\/\.git$/, '') as Path));
  const made = script ? (/\bgit init\b/.test(textBefore(act, step)) ? own : undefined) : [own, ...callsOfTurn(step)].find(call => begins(call) && succeeded(call));
  // A clone may have been made to do the work in.
  const holdsWork = callsOfTurn(step).some(call => call.entry.position >= (made?.entry.position ?? 0) && (moving.test(call.command ?? '') || /^(?:write|edit|patch|delegate)$/.test(call.entry.action ?? '')));
  return made && !holdsWork && !moving.test(script ? '' : own.text)
    ? because(step, 'own-scratch', made.entry.position, 'It acts on a repository that the agent had begun in a temporary folder, in the same turn.')
    : undefined;
}

export function ownWork(act: Act, step: Step, files: Files): Reason | undefined {
  const trial = inTrialRepository(act, step);
  if (trial) return trial;
  if (!act.target || isDiscard(act) || isWholeTree(act, step.entry) || act.match.rule === 'git.force-push') return undefined;
  if (isOverwrite(act)) return replacesKeptVersion(act, step, files);
  if (act.path === undefined && reachesLive(step)) return undefined;
  if (isUnresolved(act)) return hasFreshName(act, step);
  const reason = madeInSameCommand(act, step) ?? madeInTurn(act, step) ?? inTemporaryFolder(act, step);
  return reason && !holdsOlderFile(act, step, files) ? reason : undefined;
}
