// Claude Code's settings, of which only our own hooks are ever changed.
import {accessSync, chmodSync, constants, lstatSync, mkdirSync, readFileSync, readlinkSync, realpathSync, statSync} from 'node:fs';
import {homedir} from 'node:os';
import {dirname, join, resolve} from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import * as v from 'valibot';
import {causeOf, DeposeError, errorCode} from '../evidence/error.ts';
import {replaceFile} from '../platform/durable-file.ts';
import {hookEvents} from './hook.ts';
import {hookMark} from './scripts.ts';

const timeoutSeconds = 10;

const object = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.pipe(v.unknown(), v.check(value => !Array.isArray(value)), v.looseObject(entries));
const groups = v.optional(v.array(object({hooks: v.optional(v.array(object({})))})));
const shape = object({hooks: v.optional(object(Object.fromEntries(hookEvents.map(event => [event, groups]))))});

type Hook = {command?: unknown};
type Group = {matcher?: unknown; hooks?: Hook[]};
type Settings = {hooks?: Record<string, Group[] | undefined>; disableAllHooks?: unknown};

/** A project gets the hooks in its local file, which is not committed: they hold this machine's paths. */
export const settingsPath = (project?: string) => (project === undefined
  ? resolve(process.env['CLAUDE_CONFIG_DIR'] || join(homedir(), '.claude'), 'settings.json')
  : resolve(project, '.claude/settings.local.json'));

const refusal = (path: string, cause: string, remedy = 'Correct the file, then run this again.') =>
  new DeposeError({code: 'unusable-settings', message: `${path} was left alone, because ${cause}.`, remedy});

function textOf(path: string) {
  try {
    if (!statSync(path).isFile()) throw new Error('it is not a file');
    return new TextDecoder('utf-8', {fatal: true}).decode(readFileSync(path));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return '';
    throw refusal(path, causeOf(error));
  }
}

function parse(path: string, text: string) {
  let settings: unknown;
  try {
    settings = JSON.parse(text.trim() === '' ? '{}' : text);
  } catch (error) {
    // Only the place: the parser's message can quote a key.
    const position = /position (\d+)/.exec(causeOf(error))?.[1];
    const line = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw refusal(
      path,
      `it is not valid JSON${line}`,
      'Correct it and run this again. JSON allows no comments and no comma before a closing bracket.',
    );
  }

  const [issue] = v.safeParse(shape, settings).issues ?? [];
  if (issue) throw refusal(path, `${v.getDotPath(issue) ?? 'its top level'} does not have the shape that Claude Code expects`);
  return settings as Settings;
}

export const readSettings = (path: string) => parse(path, textOf(path));

const isOurs = ({command}: Hook) => typeof command === 'string' && command.endsWith(hookMark);

export const ownGroup = (command: string) => ({matcher: '*', hooks: [{type: 'command', command, timeout: timeoutSeconds}]});

/** Our hooks for one event, each in the group that holds it. */
export const ownHooks = ({hooks}: Settings, event: string) =>
  (hooks?.[event] ?? [])
    .flatMap(({matcher, hooks: listed = []}) => listed.filter(hook => isOurs(hook)).map(hook => ({matcher, hooks: [hook]})));

const withoutOurs = (listed: Group[]) => listed.flatMap(group => {
  if (!group.hooks?.some(hook => isOurs(hook))) return group;
  const hooks = group.hooks.filter(hook => !isOurs(hook));
  return hooks.length > 0 ? {...group, hooks} : [];
});

/** The file that a path finally names, which need not exist yet. */
function target(path: string): string {
  const isLink = lstatSync(path, {throwIfNoEntry: false})?.isSymbolicLink();
  return isLink ? target(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

function write(path: string, settings: Settings, before: string) {
  const json = `${JSON.stringify(settings, undefined, /^[ \t]+(?=")/m.exec(before)?.[0] ?? 2)}\n`;
  try {
    const file = target(path);
    const existing = statSync(file, {throwIfNoEntry: false});
    if (existing) accessSync(file, constants.W_OK);
    mkdirSync(dirname(file), {recursive: true});
    replaceFile(file, before.includes('\r\n') ? json.replaceAll('\n', '\r\n') : json);
    if (existing) chmodSync(file, existing.mode);
  } catch (error) {
    throw refusal(path, causeOf(error), 'Make the file and its folder writable, then run this again.');
  }
}

/** Makes `command` our one hook for each event, or removes ours if there is none. Returns whether the file had to change. */
export function setHooks(path: string, command?: string) {
  const text = textOf(path);
  const settings = parse(path, text);
  const wanted = command === undefined ? [] : [ownGroup(command)];
  const outdated = hookEvents.filter(event => !isDeepStrictEqual(ownHooks(settings, event), wanted));
  if (outdated.length === 0) return false;

  const hooks = settings.hooks ?? {};
  for (const event of outdated) {
    const listed = [...withoutOurs(hooks[event] ?? []), ...wanted];
    hooks[event] = listed.length > 0 ? listed : undefined;
  }

  write(path, {...settings, hooks: Object.values(hooks).some(listed => listed !== undefined) ? hooks : undefined}, text);
  return true;
}
