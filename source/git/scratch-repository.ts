// A repository's config can name programs, and git runs them even for commands that only read.
// So git never sees a suspect repository: it works in an empty one of ours, and is lent only the objects.
import {
  existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync,
} from 'node:fs';
import {tmpdir} from 'node:os';
import {delimiter, dirname, join, resolve} from 'node:path';
import {withCleanUp} from '../runtime/clean-up.ts';
import {isInside, realPlace} from '../runtime/files.ts';
import type {Repository} from '../sources/collection.ts';
import {causeOf} from '../util/error.ts';
import {sumOf} from '../util/lists.ts';

export type Git = {
  /** Runs a command that changes no object, with `lines` as its input. */
  text(args: string[], lines?: readonly string[], lineEnd?: string): Promise<string>;
  catFile(args: string[], lines: readonly string[]): Promise<Buffer>;
  /** Writes a file of the scratch directory, and gives its path. */
  put(name: string, content: string | Uint8Array): string;
  remove(name: string): void;
};

export type Setup = {
  sha256: boolean;
  /** Kept from one sitting to the next: a git that hung on these objects is not waited for again. */
  health: {hung?: Error};
  /** Gives the object folder to lend, and may build it inside the scratch directory. */
  objects(scratch: string): string;
};

const silenceLimit = 20_000;

const isTimeout = (error: unknown) => causeOf(error).includes('block timeout reached');

/** simple-git sleeps for 50 ms after a git that printed nothing. With these, each prints a few `setup:` lines to standard error. */
const neverSilent = {GIT_TRACE_SETUP: '1', GIT_TRACE_BARE: '1'};

/** By itself simple-git takes a git that died in silence, as when memory ran out, to have answered. */
function failureOf(error: Buffer | Error | undefined, exitCode: number) {
  if (!error && exitCode === 0) return undefined;
  return Buffer.from(causeOf(error ?? '').replaceAll(/setup: .*\n/g, '') || 'it stopped without an answer');
}

/** The least that git takes for a repository. `git init` would be one more process for each question. */
export function makeBareRepository(directory: string, {sha256}: Pick<Setup, 'sha256'>) {
  mkdirSync(join(directory, 'refs'));
  writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/main\n');
  const format = sha256 ? 'repositoryformatversion = 1\n[extensions]\nobjectformat = sha256' : 'repositoryformatversion = 0';
  writeFileSync(join(directory, 'config'), `[core]\nbare = true\ncommitGraph = false\nmultiPackIndex = false\n${format}\n`);
}

/** The environment of a git that reads no config but that of the scratch directory. */
export const sealedOff = (directory: string) => ({
  PATH: process.env['PATH'], LC_ALL: 'C', GIT_DIR: directory, XDG_CONFIG_HOME: directory, GIT_LITERAL_PATHSPECS: '1',
  GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null',
});

export async function withScratchGit<T>(setup: Setup, job: (git: Git) => Promise<T>) {
  const {simpleGit} = await import('simple-git');
  const directory = mkdtempSync(join(tmpdir(), 'depose-git-'));
  const git = (environment: Record<string, string | undefined>, lines?: readonly string[], lineEnd = '\n') => simpleGit({
    baseDir: directory,
    allowEnvironment: Object.keys(environment),
    timeout: {block: silenceLimit},
    // By itself simple-git stops reading 50 ms after git has ended, which cuts an answer short if this thread is busy.
    completion: {onExit: false},
    errors: (error, {exitCode}) => failureOf(error, exitCode),
    input: () => lines && lines.join(lineEnd) + lineEnd,
  }).env(environment);

  async function unlessHung<Answer>(ask: () => Promise<Answer>) {
    if (setup.health.hung) throw setup.health.hung;
    return ask().catch((error: Error) => {
      if (isTimeout(error)) setup.health.hung = error;
      throw error;
    });
  }

  return withCleanUp(() => rmSync(directory, {recursive: true, force: true}), async () => {
    makeBareRepository(directory, setup);
    const lent = {...sealedOff(directory), ...neverSilent, GIT_OBJECT_DIRECTORY: setup.objects(directory)};
    return job({
      text: async (args, lines, lineEnd) => unlessHung(async () => git(lent, lines, lineEnd).raw(args)),
      catFile: async (args, lines) => unlessHung(async () => await git(lent, lines).binaryCatFile(args) as Buffer),
      put(name, content) {
        const path = join(directory, name);
        mkdirSync(dirname(path), {recursive: true});
        writeFileSync(path, content);
        return path;
      },
      remove: name => rmSync(join(directory, name), {force: true}),
    });
  });
}

export const isGitInstalled = () => (process.env['PATH'] ?? '').split(delimiter).some(folder => ['git', 'git.exe'].some(name => existsSync(join(folder, name))));

/** Why git gave no answer, as a clause. */
export function gitFailure(error: unknown) {
  const cause = causeOf(error);
  if (isTimeout(error)) return `git gave no answer for ${silenceLimit / 1000} seconds`;
  return cause.includes('spawn git ENOENT') ? 'git is not installed' : `git could not be used (${cause.trim().split('\n')[0]})`;
}

type Copy = NonNullable<Repository['copy']>;

const mostStores = 16;
const largestFile = 32_000_000;

/** A small file of a git directory, or nothing if it is unreadable, a link or special. */
export function plainBytes(path: string) {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= largestFile ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

export const plainFile = (path: string) => plainBytes(path)?.toString() ?? '';

export const isFolder = (path: string) => lstatSync(path, {throwIfNoEntry: false})?.isDirectory() ?? false;

export const usesSha256 = (gitDirectory: string) => /^\s*objectformat\s*=\s*"?sha256/im.test(plainFile(join(gitDirectory, 'config')));

function inside(path: string, {root}: Copy) {
  try {
    const real = realPlace(path);
    return isInside(real, realPlace(root)) && isFolder(real) ? [real] : [];
  } catch {
    // A store that was not copied holds nothing.
    return [];
  }
}

/** A repository's object folder and its alternates, as far as they lie in the copy. */
function storesIn(gitDirectory: string, copy: Copy) {
  const stores = new Set(inside(join(gitDirectory, 'objects'), copy));
  for (const store of stores) {
    const lines = isFolder(join(store, 'info')) ? plainFile(join(store, 'info/alternates')).split('\n') : [];
    for (const line of lines.filter(each => each !== '' && !each.startsWith('#'))) {
      const local =
        line.startsWith('/') && isInside(line, copy.recordedRoot)
          ? join(copy.root, line.slice(copy.recordedRoot.length))
          : resolve(store, line);
      if (stores.size < mostStores) for (const found of inside(local, copy)) stores.add(found);
    }
  }

  return [...stores];
}

const objectFolders = (store: string) => readdirSync(store, {withFileTypes: true}).filter(({name}) => /^(?:[\da-f]{2}|pack)$/.test(name));

const isSelfContained = (store: string) =>
  !lstatSync(join(store, 'info/alternates'), {throwIfNoEntry: false})
  && objectFolders(store).every(
    folder => folder.isDirectory() && readdirSync(join(store, folder.name), {withFileTypes: true}).every(file => file.isFile()),
  );

/** The object folder to lend to git. In a copy, git must follow no link and no alternate out of it, so it gets links to the plain files. */
export function lendObjects({gitDirectory, copy}: Pick<Repository, 'gitDirectory' | 'copy'>, scratch: string) {
  const own = resolve(gitDirectory, 'objects');
  const view = join(scratch, 'objects');
  if (!copy) return lstatSync(own, {throwIfNoEntry: false}) ? own : view;
  const stores = storesIn(gitDirectory, copy);
  if (stores.length === 1 && isSelfContained(stores[0]!)) return stores[0]!;

  const files = new Map<string, string>();
  for (const store of stores) {
    for (const {name} of objectFolders(store).filter(folder => folder.isDirectory())) {
      mkdirSync(join(view, name), {recursive: true});
      for (const file of readdirSync(join(store, name), {withFileTypes: true})) {
        if (file.isFile()) files.set(join(view, name, file.name), join(store, name, file.name));
      }
    }
  }

  for (const [link, target] of files) symlinkSync(target, link);
  return view;
}

/** The ids of the objects that are not packed. */
export const looseObjects = (store: string) => objectFolders(store)
  .filter(folder => folder.isDirectory() && folder.name !== 'pack')
  .flatMap(({name}) => readdirSync(join(store, name)).map(rest => name + rest));

const bytesPerIndexEntry = 28;

/** About how many objects are packed. */
export function packedCount(store: string) {
  const folder = join(store, 'pack');
  const indexes = isFolder(folder) ? readdirSync(folder).filter(name => name.endsWith('.idx')) : [];
  return sumOf(indexes, name => statSync(join(folder, name)).size) / bytesPerIndexEntry;
}
