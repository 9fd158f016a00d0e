// Git's own files are read as plain files here. Git itself never opens the suspect repository.
import {dirname, isAbsolute, join, relative} from 'node:path';
import {hostDisk, openBytes} from '../disk.ts';
import type {Search} from '../search.ts';
import {asRecorded, locate} from '../territory.ts';

const what = 'Git reflogs';

const copyOf = ({territory: {boundary, recordedAs}}: Search) =>
  (boundary === undefined ? undefined : {root: boundary, recordedRoot: recordedAs ?? boundary});

/** The folder that a pointer file such as `.git` or `commondir` names. */
function pointedAt(search: Search, file: string) {
  const target = search.text(what, file)?.trim().replace(/^gitdir: */, '');
  if (!target) return undefined;
  const path = isAbsolute(target) ? locate(search.territory, target) : join(dirname(file), target);
  if (path === undefined) search.note(what, file, 'skipped', `it points out of the evidence, to ${target}`);
  return path === undefined ? undefined : search.reach(what, path)?.path;
}

async function addReftable(search: Search, gitDirectory: string, repository: string) {
  const {readReftable} = await import('./reftable.ts');
  const logs = await readReftable(gitDirectory, copyOf(search));
  if ('gap' in logs) {
    search.collection.gaps.push({reason: 'reftable_unreadable', detail: `${repository}: ${logs.gap}`, affected: []});
    return search.note(what, join(gitDirectory, 'reftable'), 'skipped', logs.gap);
  }

  for (const {ref, text} of logs) {
    const bytes = Buffer.from(text);
    const label = {...search.owner, path: join(gitDirectory, 'reftable', ref), format: 'reflog', repository, ref} as const;
    search.collection.found.push({label, size: bytes.length, open: () => openBytes(bytes)});
  }

  search.note(what, join(gitDirectory, 'reftable'), 'found', 'as printed by git');
}

function addLogs(search: Search, gitDirectory: string, repository: string) {
  const logs = join(gitDirectory, 'logs');
  search.walk(what, logs, (file, viaLink) => {
    const label = {repository, ref: relative(logs, file.path)};
    if (viaLink || label.ref.startsWith('..')) search.addByContent(what, file, label);
    else search.add(file, {...label, format: 'reflog'});
  });
}

function submodules(search: Search, folder: string, depth = 0): string[] {
  // A submodule's name may hold slashes, so its git directory can lie several folders down.
  return depth > 8 ? [] : search.list(what, folder).flatMap(name => {
    const path = join(folder, name);
    return search.reach(what, join(path, 'HEAD'))?.type === 'file' ? [path] : submodules(search, path, depth + 1);
  });
}

async function addGitDirectory(search: Search, gitDirectory: string, repository: string) {
  if (!search.isFirst(`repository ${gitDirectory}`)) return;
  // The demo's repositories are not on disk, where git could be asked about them.
  const repositories = search.territory.disk === hostDisk ? search.collection.repositories : [];
  repositories.push({name: repository, gitDirectory, copy: copyOf(search)});
  if (search.reach(what, join(gitDirectory, 'reftable'))) {
    await addReftable(search, gitDirectory, repository);
  } else {
    search.report(what, join(gitDirectory, 'logs'), () => addLogs(search, gitDirectory, repository));
  }

  for (const name of search.list(what, join(gitDirectory, 'worktrees'))) {
    const own = join(gitDirectory, 'worktrees', name);
    const dotGit = search.text(what, join(own, 'gitdir'))?.trim() ?? '.git';
    const tree = dirname(isAbsolute(dotGit) ? dotGit : asRecorded(search.territory, join(own, dotGit)));
    repositories.push({name: tree, gitDirectory, copy: copyOf(search)});
    addLogs(search, own, tree);
  }

  const modules = join(gitDirectory, 'modules');
  for (const path of submodules(search, modules)) await addGitDirectory(search, path, join(repository, relative(modules, path)));
}

/** Adds the reflogs of the repository that a folder lies in. Resolves to its work tree, or to undefined if there is none. */
export async function addRepositoryAround(search: Search, start: string) {
  for (let folder = start; ; folder = dirname(folder)) {
    const dotGit = search.reach(what, join(folder, '.git'));
    const isBare = !dotGit && folder === start && ['HEAD', 'objects'].every(name => search.reach(what, join(folder, name)));
    const own = dotGit?.type === 'file' ? pointedAt(search, dotGit.path) : search.reach(what, isBare ? folder : join(folder, '.git'))?.path;
    if (own !== undefined) {
      const common = pointedAt(search, join(own, 'commondir')) ?? own;
      const tree = common.endsWith('/.git') ? dirname(common) : folder;
      await addGitDirectory(search, common, asRecorded(search.territory, tree));
      return folder;
    }

    if (folder === search.territory.boundary || folder === dirname(folder)) return undefined;
  }
}
