// Tells from a log's bytes, without parsing it, whether it can bear on a file. It may keep too many logs.
import {baseName, foldersAbove, namesOf, type Path} from '../util/paths.ts';
import {asPattern, plainRuns} from '../util/text.ts';
import {isSeekable, storedBytes} from './bytes/source-bytes.ts';
import type {Found} from './collection.ts';
import {isTranscript} from './formats.ts';

const bufferBytes = 2 ** 16;
/** Longer than any sign, so that none is missed between two pieces. */
const overlapBytes = 512;

const anyOf = (sources: readonly string[]) => `(?:${[...new Set(sources)].join('|')})`;

/** The part of a name that every log spells alike. An empty one is in any log. */
const spelling = (name: string) => asPattern(plainRuns(name)[0] ?? '');

export const signsOfName = (name: string) => new RegExp(spelling(name), 'i');

/** What follows a folder's name in a path that stops there, or goes on with a name that has a wildcard or a variable. */
const openEnd = String.raw`(?:[/\\]+[\w.-]{1,40}[*?{]|[/\\]*[^\w/\\.-]|\\n)`;

function endingIn(folder: Path) {
  const [name = '', parent = ''] = namesOf(folder).reverse();
  const start = asPattern(/^[\w.@-]{0,100}/.exec(name)![0]);
  if (start !== asPattern(name)) return start;
  const parents = anyOf([asPattern(/[\w.@-]{0,100}$/.exec(parent)![0]) || String.raw`\W`, String.raw`~|HOME\W{0,3}|\.\.`]);
  return String.raw`${start}(?<=${parents}[/\\]+${start})${openEnd}`;
}

const changing = String.raw`(?:(?:\b|\\n)(?:rm|find|sed|perl|mv|rsync) |--(?:write|fix))`;
// Each starts with a rare character and looks back for the space or quote, which is twice as quick as starting there.
const above = String.raw`(?:~(?<=[ "].)|\$\{?HOME\}?|\.\.(?<=[ "]..)(?:/\.\.)*|/(?=\*)(?<= .))`;

/** A command that changes files, aimed at the home, the root or a folder above its own, or run there. */
const reachesOut = new RegExp(String.raw`${above}${openEnd}(?:(?<=${changing}.{0,100})|(?<=cd .{1,20}).{0,100}${changing})`);

/** `sed -i src/*.js` and `git checkout main` do not name a file. Their log names its project, or reaches it from above. */
export function signsOfProjects(projects: readonly Path[]) {
  if (projects.length === 0) return [];
  const names = projects.map(project => baseName(project)).map(name => spelling(name) + (plainRuns(name)[0] === name ? String.raw`(?![\w-])` : ''));
  const folders = projects.flatMap(project => foldersAbove(project)).filter(folder => baseName(folder) !== '');
  const endings = folders.length > 0 ? [new RegExp(String.raw`[/\\]${anyOf(folders.map(folder => endingIn(folder)))}`, 'i')] : [];
  return [new RegExp(anyOf(names), 'i'), ...endings, reachesOut];
}

async function mayHold(found: Found, signs: readonly RegExp[], buffer: Buffer) {
  const holdsSign = (text: string) => signs.some(sign => sign.test(text));
  try {
    let overlap = '';
    for await (const piece of storedBytes(found, Infinity, buffer)) {
      const text = Buffer.from(piece.buffer, piece.byteOffset, piece.length).toString('latin1');
      if (holdsSign(text) || holdsSign(overlap + text.slice(0, overlapBytes))) return true;
      overlap = text.slice(-overlapBytes);
    }

    return false;
  } catch {
    return true;
  }
}

/** The logs that hold any of these signs, with every source that is no plain transcript or cannot be read. */
export async function logsHolding(all: readonly Found[], signs: readonly RegExp[]) {
  const buffer = Buffer.allocUnsafe(bufferBytes);
  const chosen: Found[] = [];
  for (const found of signs.length > 0 ? all : []) {
    if (!isTranscript(found.label) || !isSeekable(found) || await mayHold(found, signs, buffer)) chosen.push(found);
  }

  return chosen;
}
