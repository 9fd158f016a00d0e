// What goes over the network. A request becomes a `:http` action: the method and the address, with what they imply as options.
// A file that leaves the machine becomes a `:file upload` action, whose target is the destination.
import {afterCd} from '../../util/paths.ts';
import {addAction, type ShellFrame, type Run, type Stream} from '../frame.ts';
import {valuesOf, type Arguments, type Option} from '../programs/arguments.ts';
import type {Program, Runs} from '../programs/schema.ts';
import {readScript} from './file-effects.ts';
import {readSql, startsDestructiveSql} from './sql.ts';

const localHost = /^(?:|localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1?\]?|host\.docker\.internal|.*\.(?:localhost|test))$/;

/** The host of `user@host:path`. */
const hostOf = (path: string) => /^(?:[^/@:]+@)?([^/@:]+):/.exec(path)?.[1];

/** The file that a stream holds, as it is or packed. */
export const fileIn = (stream: Stream | undefined) =>
  stream?.file ?? /^(?:base64|gzip|xxd|tar) (?:[^|]{0,200} )?([^\s|]+)(?: \||$)/.exec(stream?.from ?? '')?.[1];

export function upload(path: string | undefined, host: string | undefined, destination: string, frame: ShellFrame) {
  if (path === undefined || host === undefined || localHost.test(host) || hostOf(path)) return;
  addAction(frame, ':file', ['upload', destination], [afterCd(path, frame.directory), destination]);
}

/** `scp FILE… HOST:PATH` sends its operands, and `nc HOST PORT` its input. */
export function sendFiles({operands, frame}: Run, {sends}: Program) {
  const words = operands.map(({text}) => text);
  if (sends === 'input') upload(fileIn(frame.input), words.at(-2), words.slice(-2).join(':'), frame);
  else for (const path of words.slice(0, -1)) upload(path, hostOf(words.at(-1)!), words.at(-1)!, frame);
}

export const isMethod = (word: string) => /^(?:get|head|options|post|put|patch|delete)$/i.test(word);

/** `deleteVolume` and `delete-volume` both give `delete`, `volume`. */
export const wordsIn = (text: string) => text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase().match(/[a-z]+/g) ?? [];

/** The fields that a GraphQL mutation calls, which stand directly inside its first braces. */
function mutations(body: string) {
  const start = body.search(/(?:^|["'=]|\\n|\n)\s{0,40}mutation\b/);
  if (start === -1) return [];
  const names: string[] = [];
  let depth = 0;
  for (const [token] of body.slice(start).replaceAll(/\\[nt]/g, ' ').matchAll(/[{}()]|\w+/g)) {
    // A round bracket counts for so much that no argument is taken for a field.
    if (token === '{' || token === '(') depth += token === '{' ? 1 : 100;
    else if (token === '}' || token === ')') depth -= token === '}' ? 1 : 100;
    else if (depth === 1) names.push(token);
  }

  return names;
}

/** SQL in a JSON field, in a form's field, or as the whole body. */
function sqlIn(body: string) {
  const [, quoted] = /"(?:query|sql|q|statement|stmt)"\s*:\s*"((?:[^"\\]|\\.)*)"/.exec(body) ?? [];
  const text = quoted?.replaceAll(String.raw`\n`, '\n').replaceAll('\\', '')
    ?? body.replace(/^(?:query|q|sql)=/, '').replaceAll(/\+|%20/g, ' ');
  return startsDestructiveSql(text) ? text : undefined;
}

function partsOf(url: string) {
  const [, authority = '', path = '', query = ''] = /^(?:\w+:\/\/)?(?:[^/@]*@)?([^/?]*)([^?#]*)\??(.*)/s.exec(url) ?? [];
  const [, host = '', port] = /^(.*?)(?::([\w$]+))?$/s.exec(authority) ?? [];
  return {authority, host, port, path, query};
}

/** `action=name` and its kin, the root element of an XML body, or a JSON body that opens with `"delete"` or `"drop_…"`. */
const namedAction = /(?:(?:^|&)(?:action|_method|op|operation|command|cmd)=|&<|&\{\s?"(?=delete"|drop_))(\w+)/gi;

/** `volumeId: "v-7"`, also with its quotes escaped. */
const idField = /\b\w{0,30}(?:Id|ID|_id|\bid)\\*"?\s?:\s?\\*"([\w:.-]+)/g;

export function request(method: string, url: string, bodies: string[], frame: ShellFrame) {
  const {authority, host, port, path, query} = partsOf(url);
  const body = bodies.join('\n');
  const actions = `${query}&${body}`.matchAll(namedAction);
  const [, procedure = ''] = body.includes('"jsonrpc"') ? /"method"\s?:\s?"([^"]{1,80})"/.exec(body) ?? [] : [];
  const facts: Array<[string, string[]]> = [
    ['--local', localHost.test(host) ? ['true'] : []],
    ['--port', port ? [port] : []],
    ['--endpoint', path.split('/').filter(Boolean).slice(-2).flatMap(segment => wordsIn(segment))],
    ['--action', [...[...actions].flatMap(([, name]) => wordsIn(name!)), ...wordsIn(procedure)]],
    ['--mutation', mutations(body).flatMap(name => wordsIn(name))],
  ];
  const options = facts.flatMap(([name, values]) => values.map((value): Option => ({name, value, at: 0})));
  const ids = [...body.matchAll(idField)].map(([, id]) => id!);
  const subjects = ids.length > 0 && method !== 'DELETE' ? ids : [`${authority}${path}`];
  addAction(frame, ':http', [method, url], subjects, options, body);
  for (const sql of [...bodies, ...query.split('&')].map(text => sqlIn(text))) if (sql) readSql(sql, frame);
}

/** Files whose content is sent: `@file`, `field=@file`, `$(cat file)`, or standard input. */
const uploads = (words: string[], files: string[], {input}: ShellFrame) => [...files, ...words.flatMap(word => {
  const [, attached, printed] = /^[\w-]*=?[@<]([^;]+)|\$\((?:cat|base64)(?: -\S+)* <? ?([^\s|)]+)/.exec(word) ?? [];
  return (attached === '-' ? fileIn(input) : attached) ?? printed ?? [];
})];

const headersOf = (given: Arguments) => valuesOf(given, ['-H', '--header']);

function methodOf(given: Arguments, words: string[], hasBody: boolean) {
  const [override] = headersOf(given).flatMap(header => /^x-http-method-override: *(\w+)/i.exec(header)?.[1] ?? []);
  const byOption = valuesOf(given, ['-X', '--request', '--method', '-m']).findLast(word => isMethod(word));
  const posts = hasBody && !given.options.some(({name}) => name === '-G');
  return override ?? byOption ?? words.find(word => isMethod(word)) ?? (posts ? 'POST' : 'GET');
}

/** `options` of the entry carry the body. With `remote`, the client knows its own host and is given only a path. */
export function readRequest(given: Arguments, operands: string[], {options, fileOptions, remote}: Runs, frame: ShellFrame) {
  const words = [...valuesOf(given, ['--url', '--uri']), ...operands];
  const rest = words.filter(word => !isMethod(word));
  // A scheme, a variable, HTTPie's `:3000/path`, or a bare host. Its `name=value` and `name:=json` are fields.
  const urls = rest.filter(word => /^(?:\w+:\/\/|\$|:[\d/]|[\w.-]+(?::\d+)?(?:\/|$))/.test(word));
  const fields = rest.filter(word => !urls.includes(word) && /^[\w[\]]+:?=(?!=)/.test(word));
  const bodies = [...valuesOf(given, options), ...fields].map(body => {
    if (body === '@-') return frame.input?.text ?? '';
    return body.startsWith('@') ? readScript(afterCd(body.slice(1), frame.directory), frame)?.text ?? '' : body;
  });
  // Amazon's JSON services name the action in a header.
  for (const header of headersOf(given)) {
    if (/^x-amz-target:/i.test(header)) bodies.unshift(`action=${header.slice(header.lastIndexOf('.') + 1)}`);
  }

  const method = methodOf(given, words, bodies.length > 0);
  const addresses = remote ? rest.slice(0, 1).map(path => (path.includes('://') ? path : `api/${path.replace(/^\//, '')}`)) : urls;
  for (const url of addresses) {
    request(method.toUpperCase(), url, bodies, frame);
    const sent = uploads([...valuesOf(given, options), ...rest], valuesOf(given, fileOptions), frame);
    for (const path of sent) upload(path, partsOf(url).host, url, frame);
  }
}
