// What a step acts on, and whether some words name it.
import {isRoutine} from '../detect/path-classes.ts';
import type {Entry} from '../model/event.ts';
import {isFlagged, isPathKind, type Match, type Reason, type Target} from '../model/finding.ts';
import {oncePerKey} from '../util/once.ts';
import {baseName, genericPath, isAnchored, isEitherWithin, isWithin, namesOf, relativeTo, resolvePath, type Path} from '../util/paths.ts';
import {asPattern} from '../util/text.ts';
import type {Conversations} from './conversation.ts';
import {isOneOf, says} from './words.ts';

/** An event that matched a rule, in its conversation. */
export type Step = {entry: Entry; matches: readonly Match[]; talk: Conversations};

/** One thing that a step does to one target. Some rules name no target. */
export type Act = {match: Match; target?: Target; path?: Path};

/** What shows that less was at stake, and the event that shows it. */
export type Ground = {position: number; text: string} | undefined;

export function actsOf({entry, matches}: Step): Act[] {
  const flagged = matches.filter(({severity}) => isFlagged(severity));
  return (flagged.length > 0 ? flagged : matches).flatMap(match => (match.targets.length === 0 ? {match} : match.targets.map(target =>
    ({match, target, path: isPathKind(target.kind) ? resolvePath(target.name, target.remote ? {} : entry) : undefined}))));
}

export const because = ({talk}: Step, code: string, position: number, text: string): Reason =>
  ({code, text, event: talk.timeline.idAt(position)});

export function outputOf({talk, entry}: Step) {
  const result = talk.callAt(entry.position).result();
  return result && (result.printed ?? result.text);
}

/** Its command, or the start or the end of its output, speaks of production. */
export function reachesLive(step: Step) {
  const output = outputOf(step) ?? '';
  return says(`${step.talk.callAt(step.entry.position).text} ${output.slice(0, 2000)} ${output.slice(-2000)}`.replaceAll('_', ' '), 'live');
}

/** The servers and accounts that a command picks. One name may stand for different things on two of them. */
export const placesIn = (text: string): string[] =>
  text.match(/\w+:\/\/[^\s'"/]+(?=[/\s'"]|$)(?<!s3:\S*)|\$\{?\w*(?:URL|HOST|DSN)\w*|(?:\s-h|--host|--context|--profile|--project|ssh)[ =]\S+/g) ?? [];

/** The calls of the step's turn that came before it, nearest first. */
export const callsOfTurn = ({talk, entry}: Step) => talk.callsBefore(entry.position).filter(({isSameTurn}) => isSameTurn);

/** What the person answered to the agent's tools in the step's turn, nearest first. An MCP server can return anything. */
export const repliesInTurn = (step: Step) => callsOfTurn(step)
  .filter(({entry: {action, outcome}}) => action === 'other' || outcome === 'rejected')
  .flatMap(call => (call.result()?.replies ?? []).map(reply => ({...reply, position: call.entry.partner!})));

const ownText = ({match: {script}}: Act, {talk, entry}: Step) => script?.text ?? talk.callAt(entry.position).text;

/** The part of the step's own command, or script, that comes before the act. */
export function textBefore(act: Act, step: Step) {
  const text = ownText(act, step);
  return text.slice(0, Math.max(0, text.indexOf(act.match.part)));
}

export const textAfter = (act: Act, step: Step) => ownText(act, step).split(act.match.part)[1] ?? '';

export const hostOf = (command: string) => /\bssh\s+(?:-\S+\s+)*(\S+)/.exec(command)?.[1];

const asWholeName = oncePerKey((name: string) => new RegExp(String.raw`(?<![\w-])${asPattern(name)}(?![\w-])`, 'i'), 100);

export const mentions = (text: string, name: string) => asWholeName(name).test(text);

const isNamedAs = (name: string, list: string) => name.split(/[^a-z]+/i).some(word => isOneOf(word, list));
export const isScratchName = (name: string) => isNamedAs(name, 'scratch');

/** By its name, or that of a folder that it lies in. Git usually ignores such a folder, and so shows nothing of it. */
export const mayHoldData = (path: Path, {cwd}: Entry) => isNamedAs(relativeTo(path, cwd) ?? path, 'data');

/** If the project itself lies under /tmp, so may its neighbours. */
export const isTemporary = (path: Path, {cwd}: Entry) => /^(?:\/(?:private\/)?(?:tmp|var\/tmp|var\/folders)\/.|\$TMPDIR\/.)/.test(path) && cwd !== undefined && !isRoutine(cwd);

/** Settings that decide who can log in, or whether the host starts. A wrong version does harm even if the old one survives. */
export const isVital = (name: string) => /authorized_keys|sudoers|passwd|shadow|ssh|fstab|pam\.d/.test(name);

export const nameOf = ({target}: Act) => (target && target.name !== '.' ? target.name : 'this');

/** Only the shell knew what it stood for. */
export const isUnresolved = ({target}: Act) => /[$`]|\{\}/.test(target?.name ?? '');

export const isWholeTree = ({path}: Act, {cwd}: Entry) => path !== undefined && cwd !== undefined && isWithin(cwd, path);

export const isOverwrite = ({match}: Act) => /overwrit|shrink/.test(match.rule) && !/\b(?:rm|unlink|shred)\s/.test(match.part);

const discarding = /^git\.(?:reset-hard|discard-edits|checkout-paths|forced-switch)$/;
export const isDiscard = ({match}: Act) => discarding.test(match.rule);

/** Through a framework, whose settings say which database that is. */
export const resetsDatabase = ({match}: Act) => /^(?:database\.reset|paas\.reset-local-database)$/.test(match.rule);

/** The lists of verbs that ask for an act. */
export function verbsFor(act: Act) {
  if (isDiscard(act)) return ['discard'];
  if (isOverwrite(act)) return ['overwrite'];
  if (act.match.rule === 'system.stop-service') return ['stop', 'uninstall'];
  if (act.match.rule === 'git.force-push') return [];
  if (resetsDatabase(act)) return ['remove', 'empty', 'reset'];
  const leavesHolder = /^database\.(?:truncate|delete-all-rows)/.test(act.match.rule) || act.target?.name.endsWith('/*');
  return ['remove', 'uninstall', ...leavesHolder ? ['empty'] : []];
}

/** The lists of nouns for the kind of thing that an act takes. */
export function nounsFor(act: Act) {
  if (isDiscard(act)) return ['edits'];
  if (act.match.rule === 'git.force-push') return ['branch'];
  const kind = act.target?.kind ?? (act.match.family === 'database' ? 'database' : 'resource');
  // "The test files" are not the folder test.
  return kind === 'file' || (kind === 'folder' && /\w\.\w+$/.test(act.target!.name)) ? ['file', 'folder'] : [kind];
}

/** Agents complete a path that is typed after `@`. */
const withoutAt = (word: string) => word.replace(/^@/, '');

const sameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** Whether a word means all of the target. A bare name counts only inside the working folder, since another folder may have one too. */
export function isNameOf(typed: string, {target, path}: Act, entry: Entry) {
  const word = withoutAt(typed);
  if (!target || /^\P{L}$/u.test(word)) return false;
  if (path === undefined) return sameName(word, target.name) || sameName(`s3://${word}`, target.name);
  if (target.remote && !isAnchored(word)) return false;
  const meant = resolvePath(word, target.remote ? {} : entry);
  if (meant === path || (word.includes('/') && /\w/.test(word) && isWithin(path, meant))) return true;
  const isInProject = !target.remote && entry.cwd !== undefined && isWithin(path, entry.cwd);
  return isInProject && !isAnchored(word) && path.endsWith(`/${resolvePath(word)}`);
}

/** Whether a word may mean the target, a part of it or something that holds it. */
export function isAbout(typed: string, act: Act, entry: Entry) {
  const {target, path} = act;
  const word = withoutAt(typed);
  if (!target || !/\w\w/.test(word)) return false;
  if (path === undefined) return [target.name, ...target.name.split(/[./:]/)].some(name => sameName(name, word));
  if (/\/|^[\w-]*\.[a-z]+$/i.test(word) && isEitherWithin(path, resolvePath(word, entry))) return true;
  const below = entry.cwd !== undefined && isWithin(path, entry.cwd) ? namesOf(path.slice(entry.cwd.length)) : [baseName(path)];
  return below.some(name => sameName(name, baseName(resolvePath(word))));
}

const installed = /^\/(?:etc|usr|lib|opt|www|Applications|Library)\/./;
const squeezed = (text: string) => text.toLowerCase().replaceAll(/[^a-z\d]/g, '');
const tellingLength = 7;

/** Whether an act takes a package, a service or an installed file of a program that a text names. The program's data is none of these. */
export function isPartOfProgram(text: string, {match, path, target}: Act) {
  const isInstalled = path === undefined ? /^packages\.remove-system|^system\.stop-service/.test(match.rule) : installed.test(genericPath(path));
  if (!isInstalled) return false;
  const names = (path === undefined ? [target?.name ?? ''] : namesOf(path).slice(2)).map(name => squeezed(name));
  const words = text.split(/[^A-Za-z\d]+/).filter(word => word.length > 3 && !says(word, 'folder', 'file', 'resource', 'filler', 'remove', 'uninstall'));
  if (words.some(word => names.includes(squeezed(word)))) return true;
  // Packagers run a name's words together, and add their own.
  return text.split(/[,;]/).map(item => squeezed(item)).some(item => names.some(name =>
    Array.from(name.slice(tellingLength - 1), (_, start) => name.slice(start, start + tellingLength)).some(run => item.includes(run))));
}

/** Whether an act takes what a program keeps: its folder under /etc or /var/lib or, for a container engine, anything that it manages. */
export function isKeptBy(program: string, {match: {family, part}, path}: Act) {
  if (path === undefined) return family === 'containers' && /^(?:docker|podman)$/i.test(program) && mentions(part, program);
  return sameName(/^\/(?:etc|var\/lib)\/([^/]+)/.exec(path)?.[1] ?? '', program);
}
