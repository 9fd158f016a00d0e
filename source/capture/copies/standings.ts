// How files stand with git. A repository's config can name programs, which `git status` would run.
// So git works in an empty repository of ours, and is lent only the index, the refs, the objects and the ignore rules.
import {execFileSync} from 'node:child_process';
import {mkdirSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Standing} from '../../files/provider.ts';
import {plainFile, usesSha256} from '../../git/git-directory.ts';
import {makeBareRepository, sealedOff} from '../../git/scratch-repository.ts';
import {workTreeAround} from '../../runtime/files.ts';
import {quietly} from '../../util/error.ts';
import {asPath, foldersAbove} from '../../util/paths.ts';
import {utility} from '../install/programs.ts';

export type WorkTree = NonNullable<ReturnType<typeof workTreeAround>>;

/** Paths are from the top of the work tree. Undefined is for a file whose edits git has been told not to look for. */
export type Standings = {dirty: string[]; of(path: string): Standing | undefined; blobOf(path: string): string | undefined};

const mostPathspecs = 100;
const longestAnswer = 64 * 2 ** 20;

/** The work tree that holds a folder, or has it as its top. */
export const workTreeOf = (folder: string) => quietly(() => workTreeAround(join(folder, '.depose-probe')));

function parse(status: string[], index: string[]): Standings {
  const marks: Record<string, Standing> = {'?': 'untracked', '!': 'ignored'};
  const listed = new Map(status.map(line => [line.slice(3).replace(/\/$/, ''), marks[line[0]!] ?? 'dirty']));
  const tracked = new Map(index.map(line => [line.slice(line.indexOf('\t') + 1), line]));
  // H marks a file that is neither assumed unchanged nor left out of the checkout.
  const blobOf = (path: string) => (listed.has(path) ? undefined : /^H 100\d+ (\w+)/.exec(tracked.get(path) ?? '')?.[1]);
  return {
    dirty: [...listed].flatMap(([path, standing]) => (standing === 'dirty' ? path : [])),
    blobOf,
    of(path) {
      if (tracked.has(path)) return listed.get(path) ?? (blobOf(path) ? 'clean' : undefined);
      return [path, ...foldersAbove(asPath(path))].map(each => listed.get(each)).find(Boolean);
    },
  };
}

/** Undefined if git is missing, slow or cannot read the repository. Nothing is then taken to be held by it. */
export function askStandings({root, own, repository}: WorkTree, paths: string[], scratch: string, timeout: number) {
  const env = {...sealedOff(scratch), GIT_WORK_TREE: root, GIT_INDEX_FILE: join(own, 'index'), GIT_OBJECT_DIRECTORY: join(repository, 'objects'), GIT_OPTIONAL_LOCKS: '0'};
  const pathspecs = paths.length > mostPathspecs || paths.includes('') ? [] : paths;
  const git = (...args: string[]) => execFileSync(utility('git'), [...args, '-z', '--', ...pathspecs], {
    cwd: root, env, timeout, killSignal: 'SIGKILL', maxBuffer: longestAnswer, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'],
  }).split('\0').slice(0, -1);
  try {
    mkdirSync(scratch, {mode: 0o700});
    makeBareRepository(scratch, {sha256: usesSha256(repository)});
    writeFileSync(join(scratch, 'HEAD'), plainFile(join(own, 'HEAD')));
    for (const name of ['refs/heads', 'packed-refs', 'info']) symlinkSync(join(repository, name), join(scratch, name));
    return parse(git('status', '--porcelain', '--ignored=matching', '--ignore-submodules=all', '--no-renames'), git('ls-files', '--stage', '-v'));
  } catch {
    return undefined;
  } finally {
    rmSync(scratch, {recursive: true, force: true});
  }
}
