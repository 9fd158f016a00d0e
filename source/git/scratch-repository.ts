// A repository's config can name programs, and git runs them even for commands that only read.
// So git never sees a suspect repository: it works in an empty one of ours, and is lent only the objects.
import {existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {delimiter, dirname, join} from 'node:path';
import {withCleanUp} from '../runtime/clean-up.ts';
import {causeOf} from '../util/error.ts';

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
