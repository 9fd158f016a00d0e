// An agent's settings, of which only our own hooks are ever changed.
import {
  accessSync, chmodSync, constants, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmdirSync,
  rmSync, statSync,
} from 'node:fs';
import {dirname, resolve} from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import * as v from 'valibot';
import type {HookFile} from '../../agents/agent.ts';
import type {HookedAgent} from '../../agents/index.ts';
import {replaceFile} from '../../runtime/files.ts';
import {causeOf, DeposeError, errorCode} from '../../util/error.ts';
import type {Fields} from '../../util/json-values.ts';
import {appended, removed, withoutComments, type JsonPath} from './json-edits.ts';
import {hookMark} from './scripts.ts';

export type SettingsFile = Omit<HookFile, 'name'> & {path: string; agent: HookedAgent};

const object = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.pipe(v.unknown(), v.check(value => !Array.isArray(value)), v.looseObject(entries));
const entries = v.optional(v.array(object({hooks: v.optional(v.array(object({})))})));

/** A hook, or a group of them. */
type Entry = Fields & {hooks?: Fields[]};
type Listed = Record<string, Entry[] | undefined>;

export const refusal = (path: string, cause: string, remedy = 'Correct the file, then run this again.') =>
  new DeposeError({code: 'unusable-settings', message: `${path} was left alone, because ${cause}.`, remedy});

function textOf(path: string) {
  try {
    if (!statSync(path).isFile()) throw new Error('it is not a file');
    return new TextDecoder('utf-8', {fatal: true, ignoreBOM: true}).decode(readFileSync(path));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return '';
    throw refusal(path, causeOf(error));
  }
}

/** `listed` holds the hooks by event, and `top` is the way to it. */
function parse({path, agent, isBare, allowsComments}: SettingsFile, text: string) {
  let settings: unknown;
  try {
    settings = JSON.parse(text.trim() === '' ? '{}' : (allowsComments ? withoutComments(text) : text).replace(/^\uFEFF/, ' '));
  } catch (error) {
    // Only the place: the parser's message can quote a key.
    const position = /position (\d+)/.exec(causeOf(error))?.[1] ?? (error as {pos?: number}).pos;
    const line = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw refusal(
      path,
      `it is not valid JSON${line}`,
      `Correct it and run this again. JSON allows ${allowsComments ? '' : 'no comments and '}no comma before a closing bracket.`,
    );
  }

  const byEvent = object(Object.fromEntries(agent.hooks.events.map(event => [event, entries])));
  const top = isBare ? [] : ['hooks'];
  const [issue] = v.safeParse(top.length > 0 ? object({hooks: v.optional(byEvent)}) : byEvent, settings).issues ?? [];
  if (issue) throw refusal(path, `${v.getDotPath(issue) ?? 'its top level'} does not have the shape that ${agent.name} expects`);
  return {settings: settings as Fields, top, listed: (top.length > 0 ? (settings as Fields).hooks : settings) as Listed | undefined};
}

export const readSettings = (file: SettingsFile) => parse(file, textOf(file.path)).settings;

export const listedEvents = (file: SettingsFile) => file.agent.hooks.events.filter(event => parse(file, textOf(file.path)).listed?.[event]);

// What `install` found, where that cannot be told afterwards. It is a note in the command, so it stays with the file.
const foundNote = /# found: ([\w -]+) (?=# [^#]*$)/;

/** `entry` is the hook alone in its group, and it and `command` are without the note. */
function* ownPlaces({agent}: SettingsFile, listed: Listed | undefined) {
  for (const event of agent.hooks.events) {
    for (const [index, outer] of (listed?.[event] ?? []).entries()) {
      for (const [inner, hook] of (outer.hooks ?? [outer]).entries()) {
        const [key, written] = Object.entries(hook).find(([, value]) => typeof value === 'string' && value.includes(hookMark)) as string[] | undefined ?? [];
        if (!key || !written) continue;
        const command = written.replace(foundNote, '');
        const entry: Fields = outer.hooks ? {...outer, hooks: [{...hook, [key]: command}]} : {...hook, [key]: command};
        yield {event, index, inner, entry, command, written, found: foundNote.exec(written)?.[1]!.split(' ') ?? []};
      }
    }
  }
}

export const ownHooks = (file: SettingsFile, text = textOf(file.path)) => [...ownPlaces(file, parse(file, text).listed)];

/** A settings file as it is without our hooks. `absent` says that there was no such file, or has a word for each folder that was not there. */
type Original = {text: string; absent: string[]};

function withoutOurs(file: SettingsFile, text: string): Original {
  const places = ownHooks(file, text);
  const found = places.find(place => place.found.length > 0)?.found ?? [];
  for (const {event, index, inner} of places.toReversed()) {
    const {top, listed = {}} = parse(file, text);
    // The outermost part that holds nothing else, and was not there before.
    let part: JsonPath = [event, index, 'hooks', inner];
    if ((listed[event]![index]!.hooks?.length ?? 1) === 1) part = [event, index];
    if (part.length === 2 && listed[event]!.length === 1 && !found.includes(event)) part = [event];
    if (part.length === 1 && top.length > 0 && Object.keys(listed).length === 1 && !found.includes('hooks')) part = [];
    text = removed(text, [...top, ...part]);
  }

  // Hooks that others have added since then need the version.
  const {settings, listed = {}} = parse(file, text);
  const isVersionOurs = found.includes('no-version') && 'version' in settings && (found.includes('others') || Object.values(listed).flat().length === 0);
  if (isVersionOurs) text = removed(text, ['version']);
  const absent = found.filter(word => word === 'no-file' || word === 'no-folder');
  const isAllOurs = (absent.length > 0 || found.includes('blank')) && /^\s*\{\s*\}\s*$/.test(text);
  return isAllOurs ? {text: text.replace(/\{\s*\}\n?/, ''), absent} : {text, absent: []};
}

function withOurs(file: SettingsFile, {text, absent}: Original, command: string) {
  const {events, entry} = file.agent.hooks;
  const {settings, top, listed} = parse(file, text);
  const isBlank = text.trim() === '';
  const lacksVersion = file.needsVersion && !('version' in settings);
  const found = [
    ...absent,
    isBlank && absent.length === 0 && 'blank',
    lacksVersion && 'no-version',
    lacksVersion && Object.values(listed ?? {}).flat().length > 0 && 'others',
    top.length > 0 && listed && Object.keys(listed).length === 0 && 'hooks',
    ...events.filter(event => listed?.[event]?.length === 0),
  ].filter(Boolean);
  const at = command.lastIndexOf(hookMark);
  const ours = entry(found.length > 0 ? `${command.slice(0, at)}# found: ${found.join(' ')} ${command.slice(at)}` : command);
  if (isBlank) text += '{}\n';
  if (lacksVersion) text = appended(text, [], 1, 'version');
  if (!listed) return appended(text, [], Object.fromEntries(events.map(event => [event, [ours]])), 'hooks');
  for (const event of events) text = listed[event] ? appended(text, [...top, event], ours) : appended(text, top, [ours], event);
  return text;
}

/** The file that a path finally names, which need not exist yet. */
function target(path: string): string {
  const isLink = lstatSync(path, {throwIfNoEntry: false})?.isSymbolicLink();
  return isLink ? target(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

function write(file: string, {text, absent}: Original) {
  const existing = statSync(file, {throwIfNoEntry: false});
  if (existing) accessSync(file, constants.W_OK);
  if (absent.length > 0) {
    rmSync(file);
    let folder = dirname(file);
    for (const word of absent) {
      if (word !== 'no-folder' || readdirSync(folder).length > 0) break;
      rmdirSync(folder);
      folder = dirname(folder);
    }

    return;
  }

  mkdirSync(dirname(file), {recursive: true});
  replaceFile(file, text);
  if (existing) chmodSync(file, existing.mode);
}

const absentFolders = (path: string): string[] => (existsSync(dirname(path)) ? [] : ['no-folder', ...absentFolders(dirname(path))]);

/** Makes `command` our one hook for each event, or removes ours if there is none. Returns whether the file had to change. */
export function setHooks(settings: SettingsFile, command?: string) {
  const {path, agent: {hooks: {events, entry}}} = settings;
  const text = textOf(path);
  if (command === undefined && !text.includes(hookMark)) return false;
  const wanted = command === undefined ? [] : events.map(event => [event, entry(command)]);
  if (isDeepStrictEqual(ownHooks(settings, text).map(own => [own.event, own.entry]), wanted)) return false;

  const file = target(path);
  const folders = absentFolders(file);
  const original: Original = existsSync(file) ? withoutOurs(settings, text) : {text, absent: folders.length > 0 ? folders : ['no-file']};
  const next = command === undefined ? original : {text: withOurs(settings, original, command), absent: []};
  try {
    write(file, next);
  } catch (error) {
    throw refusal(path, causeOf(error), 'Make the file and its folder writable, then run this again.');
  }

  return true;
}
