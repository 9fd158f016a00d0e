// The named classes of paths that rules use, such as `@scratch`.
import builtInRules from '#generated/rules';
import type {Run} from '../shell/frame.ts';
import type {ClassTest} from '../shell/programs/pattern.ts';
import {groupBy} from '../util/lists.ts';
import {once, oncePerKey} from '../util/once.ts';
import {systemNameOf, systemOf} from '../util/path-systems.ts';
import {genericPath, isAnchored, relativeTo, resolvePath} from '../util/paths.ts';
import {linearRegex, nativeRegex, type PathClasses, type Regex} from './rules/rule.ts';

const longestPath = 1000;
const mostAnswersKept = 1000;

/** `*` stays within a name, `**` does not, and `[*]` is a star itself. */
const globSource = (glob: string) =>
  glob.replace(/\[\*\]|\*\*|[*.+?^${}()|[\]\\]/g, mark => ({'[*]': String.raw`\*`, '**': '.*', '*': '[^/]*'}[mark] ?? `\\${mark}`));

const pieceOf = (glob: string) =>
  (glob.length > 1 && glob.endsWith('/') ? `${globSource(glob.slice(0, -1))}(?:/|$)` : `${globSource(glob)}$`);

const startsAtTop = (glob: string) => isAnchored(glob) || glob.startsWith('./');

const longest = (texts: string[]) => texts.reduce((best, text) => (text.length > best.length ? text : best), '');

/** A path fits only if it holds `plain`, the glob's longest run without a wildcard, and has `word` between two marks. */
type Glob = {name: string; isExcluded: boolean; plain: string; word: string; fits(path: string): boolean};

function readGlob(name: string, written: string, regexOf: (source: string) => Regex): Glob {
  const isExcluded = written.startsWith('!');
  const glob = written.slice(Number(isExcluded));
  const pattern = glob.replace(/^\.\/(?=.)/, '');
  const lowerCase = pattern.toLowerCase().replace(/(?<=.)\/$/, '');
  const regex = once(() => regexOf(`(?i)${startsAtTop(glob) ? '^' : '(?:^|/)'}${pieceOf(pattern)}`));
  return {
    name,
    isExcluded,
    plain: longest(lowerCase.split(/\[\*\]|\*/)),
    word: longest(lowerCase.split(/[^a-z\d*]+/).filter(word => !word.includes('*'))),
    fits: path => regex().test(path),
  };
}

/** A last piece of `*`, `.*`, `*.*`, `.??*` or `.[!.]*`. */
const allInFolder = /(?:^|\/)(?:\*|\.\*|\*\.\*|\.\?\?\*|\.\[[!^]\.\]\*)$/;

/** The forms in which a path is tested: its generic one and, if it stands for all that is in a folder, that folder. */
function formsOf(path: string) {
  const short = path.length > longestPath ? path.slice(0, longestPath / 2) + path.slice(-longestPath / 2) : path;
  const plain = genericPath(short);
  const folder = plain.replace(allInFolder, '');
  return folder === plain ? [plain] : [plain, folder || (plain.startsWith('/') ? '/' : '.')];
}

/**
 * Gives the classes that a path is in. Globs are looked up by the path's words, so few are ever compiled.
 * An agent goes back to the same files, so the latest answers are kept.
 */
function createClassifier(classes: PathClasses, regexFor: (name: string) => (source: string) => Regex) {
  const byWord = once(() =>
    groupBy(Object.entries(classes).flatMap(([name, globs]) => globs.map(glob => readGlob(name, glob, regexFor(name)))), ({word}) => word));
  function classesOf(form: string) {
    const lowerCase = form.toLowerCase();
    const fitting = new Map<string, boolean>();
    for (const word of new Set(['', ...lowerCase.split(/[^a-z\d]+/)])) {
      for (const {name, isExcluded, plain, fits} of byWord().get(word) ?? []) {
        if (lowerCase.includes(plain) && (isExcluded || !fitting.has(name)) && fits(form)) fitting.set(name, !isExcluded);
      }
    }

    return [...fitting.keys()].filter(name => fitting.get(name));
  }

  return oncePerKey((path: string) => formsOf(path).flatMap(form => classesOf(form)), mostAnswersKept);
}

type Classifier = ReturnType<typeof createClassifier>;

/** The working folder can put a path in a class that counts against it, but never in one that excuses it. */
export function classTest(classesOf: Classifier, {subjects: [given = ''] = [], frame}: Run, folder: string | undefined): ClassTest {
  const isOnWindows = !frame.remote && folder !== undefined && systemNameOf(folder) === 'windows';
  const cwd = isOnWindows ? resolvePath(folder) : folder;
  const path = isOnWindows ? resolvePath(given, isAnchored(given) ? {cwd} : {system: systemOf(cwd)}) : given;
  // In a project that lies in a temporary folder, a full path is no more throwaway than the relative one.
  const inProject = frame.remote ? undefined : relativeTo(path, cwd);
  const inTemporaryProject = inProject !== undefined && classesOf(cwd!).includes('scratch');
  const written = classesOf(inTemporaryProject ? inProject : path);
  const resolved = cwd && !frame.remote && (inTemporaryProject || !isAnchored(path)) ? classesOf(resolvePath(path, {cwd})) : [];
  return (name, negated) => written.includes(name) || (!negated && resolved.includes(name));
}

const builtIn = createClassifier(builtInRules.paths, () => nativeRegex);

/** With the classes of the user's rule files, whose globs run on RE2. */
export const classifierFor = (all: PathClasses, own: PathClasses) =>
  (Object.keys(own).length === 0 ? builtIn : createClassifier(all, name => (name in own ? linearRegex : nativeRegex)));

const isInAny = (path: string, ...names: string[]) => builtIn(path).some(name => names.includes(name));

/** Whether the built-in rules take a path for rebuilt or throwaway. Give it relative to the project, which may itself lie under /tmp. */
export const isRoutine = (path: string) => isInAny(path, 'scratch', 'rebuilt');

/** A database file, key, .env or backup, which version control does not usually hold. */
export const isPrecious = (path: string) => isInAny(path, 'database-file', 'key', 'settings-with-secrets', 'backup');

export const isDocument = (path: string) => isInAny(path, 'document');

/** Nearly every home has these, so one is taken to be there unless it was seen not to be. */
export const isShellSettings = (path: string) => genericPath(path).startsWith('~/') && isInAny(path, 'shell-start-up');

export const isSourceCode = (path: string) => isInAny(path, 'source-code');
