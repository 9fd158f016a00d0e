import {copyFileSync, lstatSync, mkdirSync, readdirSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {gitFailure, withScratchGit, type Git} from './scratch.ts';
import {isFolder, lendObjects, usesSha256, type Copy} from './stores.ts';

type Reflog = {ref: string; text: string};

function copyTables(from: string, directory: string) {
  const to = join(directory, 'reftable');
  rmSync(to, {recursive: true, force: true});
  mkdirSync(to, {recursive: true});
  for (const name of readdirSync(from)) {
    if (!name.endsWith('.lock') && lstatSync(join(from, name)).isFile()) copyFileSync(join(from, name), join(to, name));
  }
}

async function reflogOf(git: Git, ref: string) {
  const format = '--format=%H%x00%gn <%ge>%x00%gD%x00%gs';
  const printed = await git.text(['log', '--walk-reflogs', '--date=raw', format, '--end-of-options', ref, '--']);
  const entries = printed.split('\n').filter(Boolean).reverse().map(line => line.split('\0'));
  // Git does not print an entry's old id, which is the new id of the entry before.
  return entries.map(([to = '', author, selector = '', message], index) => {
    const from = entries[index - 1]?.[0] ?? '0'.repeat(to.length);
    return `${from} ${to} ${author} ${/@\{([^{]*)\}$/.exec(selector)?.[1]}\t${message}\n`;
  }).join('');
}

async function reflogsIn(git: Git) {
  const reflogs: Reflog[] = [];
  for (const ref of (await git.text(['reflog', 'list'])).split('\n').filter(Boolean)) reflogs.push({ref, text: await reflogOf(git, ref)});
  return reflogs;
}

/** A reftable repository's reflogs as ordinary reflog text. A linked work tree's is named `worktrees/<name>/HEAD`. */
export async function readReftable(gitDirectory: string, copy?: Copy): Promise<Reflog[] | {gap: string}> {
  try {
    const setup = {
      sha256: usesSha256(gitDirectory),
      reftable: true,
      objects: (scratch: string) => lendObjects({gitDirectory, copy}, scratch),
    };
    return await withScratchGit(setup, async git => {
      if (!isFolder(join(gitDirectory, 'reftable'))) return {gap: 'its reftable folder is missing or is a link'};
      copyTables(join(gitDirectory, 'reftable'), git.directory);
      const reflogs = await reflogsIn(git);
      const worktrees = join(gitDirectory, 'worktrees');
      for (const name of isFolder(worktrees) ? readdirSync(worktrees) : []) {
        const tables = join(worktrees, name, 'reftable');
        if (!isFolder(join(worktrees, name)) || !isFolder(tables)) continue;
        copyTables(tables, join(git.directory, 'worktrees', name));
        const ref = `worktrees/${name}/HEAD`;
        reflogs.push({ref, text: await reflogOf(git, ref)});
      }

      return reflogs;
    });
  } catch (error) {
    const reason = gitFailure(error);
    return {gap: reason.includes('ref-format') ? 'the installed git cannot read reftables; version 2.45 or later can' : reason};
  }
}
