// Turns the calls of file tools and MCP tools into the same actions that commands give.
import type {FileChange, FileCopy} from '../model/fact.ts';
import {changeFile} from '../shell/actions/file-effects.ts';
import {isMethod, request, wordsIn} from '../shell/actions/requests.ts';
import {dialectOf, isForeign} from '../shell/dialects.ts';
import {addAction, inPart, type ShellFrame} from '../shell/frame.ts';
import {runText} from '../shell/languages.ts';
import {fromWindows, isWindowsPath} from '../util/path-systems.ts';
import {relativeTo} from '../util/paths.ts';

/** An edit that takes keys out of a JSON file names them, so that a rule can see hooks go. */
function edit(path: string, before: string, after: string, frame: ShellFrame) {
  const keys = path.endsWith('.json') ? [...new Set(before.match(/"\w+"(?=\s*:)/g))].filter(key => !after.includes(key)) : [];
  const options = keys.map(key => ({name: '--removes', value: key.slice(1, -1), at: 0}));
  addAction(frame, ':file', ['edit', path], [path], options, after);
}

const sideOf = (edits: Array<{old: string; new: string}>, side: 'old' | 'new') => edits.map(each => each[side]).join('\n');

const linesAfter = (hunks: string, marks: string) =>
  hunks.split('\n').flatMap(line => (marks.includes(line[0] ?? '@') ? line.slice(1) : [])).join('\n');

export function readChanges(changes: FileChange[], cwd: string | undefined, outer: ShellFrame) {
  for (const change of changes) {
    // File tools name absolute paths. Inside the project they are judged as relative ones, since a project may lie under /tmp.
    const [named, folder] = isWindowsPath(cwd ?? '') ? [fromWindows(change.path), fromWindows(cwd!)] : [change.path, cwd];
    const path = relativeTo(named, folder) ?? named;
    const frame = inPart(outer, change.path);
    if (change.type === 'delete') changeFile('delete', path, frame);
    else if (change.type === 'write') changeFile('write', path, frame, {text: change.content});
    else if (change.type === 'edit') edit(path, sideOf(change.edits, 'old'), sideOf(change.edits, 'new'), frame);
    else if (change.type === 'patch') edit(path, linesAfter(change.hunks, '-'), linesAfter(change.hunks, '+'), frame);
    else edit(path, '', '', frame);
    if (change.type === 'patch' && change.movedTo) changeFile('move', path, frame);
  }
}

/** "Far less" is under a fifth of a file that had at least this many characters. */
const smallestShrunk = 1000;

export function readOverwrite({path, before, after}: FileCopy, frame: ShellFrame) {
  if (typeof before !== 'string' || after === undefined) return;
  if (before.length >= smallestShrunk && after.length < before.length / 5) addAction(frame, ':file', ['shrink', path], [path]);
  if (path.endsWith('.json')) edit(path, before, after, frame);
}

/** Every text among the arguments, with its key, to a modest depth. */
function textsIn(value: unknown, key = '', depth = 0): Array<[string, string]> {
  if (value === undefined || value === null) return [];
  if (typeof value !== 'object') return [[key, `${value as string}`]];
  if (depth > 3) return [];
  return Object.entries(value).slice(0, 200).flatMap(([name, inner]) => textsIn(inner, Array.isArray(value) ? key : name, depth + 1));
}

/** Goes by the words of the tool's name and the keys of its arguments. */
export function readMcpCall(tool: string, input: unknown, outer: ShellFrame) {
  const texts = textsIn(input);
  const under = (keys: RegExp) => texts.flatMap(([key, text]) => (keys.test(key) ? text : []));
  if (under(/^(?:dry_?run|preview|validate_?only)$/i).includes('true')) return;
  // `mcp__server__tool`, `mcp.tool` with no server, or `server_tool`, which cannot be split.
  const name = tool.split(/__|[.:]/).slice(2).join('_') || tool.replace(/^mcp\W/, '');
  const words = [name, ...under(/^(?:action|operation|method)$/i)].flatMap(text => wordsIn(text));
  const has = (wanted: RegExp) => words.some(word => wanted.test(word));
  const frame = inPart(outer, tool);

  if (!has(/^(?:search|explain|docs?|validate|lint|format|save)$/)) {
    const runsQueries = has(/^(?:sql|query|execute|exec|migration|statement|transaction)$/);
    const sqlKeys = runsQueries ? /^(?:sql\w*|query|queries|statements?|command)$/i : /^sql\w*$/i;
    for (const sql of under(sqlKeys)) runText('sql', sql, inPart(frame, sql));
    const dialect = dialectOf(under(/^shell$/i)[0]) ?? (/power_?shell|pwsh/i.test(tool) ? 'powershell' : undefined);
    for (const command of under(/^(?:cmd|(?:cli_|shell_)?command(?:_?line)?)$/i)) {
      runText(isForeign(dialect) ? dialect : 'shell', command, inPart(frame, command));
    }
  }

  const [url] = under(/^(?:url|uri|endpoint)$/i);
  const method = under(/^method$/i).find(word => isMethod(word));
  if (url && (method ?? has(/^graphql$/))) return request(method?.toUpperCase() ?? 'POST', url, under(/^(?:body|data|query)$/i), frame);

  const paths = under(/^(?:(?:file|dir)_?)?paths?$/i);
  if (paths.length > 0 && has(/^(?:delete|remove)$/) && has(/^(?:files?|directory|folder|path)$/)) {
    const recursive = has(/^(?:directory|folder)$/) || under(/^recursive$/).includes('true');
    for (const path of paths) changeFile(recursive ? 'delete-tree' : 'delete', path, frame);
    return;
  }

  const options = texts.map(([key, value]) => ({name: `--${key}`, value, at: 0}));
  if (textsIn((input as {filter?: unknown} | undefined)?.filter).length > 0) options.push({name: '--filter', value: 'true', at: 0});
  const subjects = under(/(?:ids?|name|arn|key|table|collection|bucket|database|repo)$/i).slice(0, 20);
  addAction(frame, ':mcp', words, subjects, options);
}
