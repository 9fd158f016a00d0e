// Git's own files are read as plain files here. Git itself never opens the suspect repository.
import {basename, dirname, join, relative} from 'node:path';
import {asRecorded, locate, type Confinement} from '../sources/confinement.ts';
import type {Search} from '../sources/discovery/search.ts';
import {headOf, openBytes} from '../sources/disk.ts';
import {causeOf} from '../util/error.ts';
import {asPath, isAbsolutePath, type Path} from '../util/paths.ts';
import {ReftableLogs} from './reftable.ts';

const what = 'Git reflogs';
const largestTable = 256 * 2 ** 20;

/** The `copy` of a repository that was found in this confinement. */
export const copyRoots = ({boundary, recordedAs}: Confinement) =>
  (boundary === undefined ? undefined : {root: boundary, recordedRoot: recordedAs ?? boundary});

const isFull = (written: string) => isAbsolutePath(asPath(written));

/** The folder that a pointer file such as `.git` or `commondir` names. */
function pointedAt(search: Search, file: string) {
  const target = search.text(what, file)?.trim().replace(/^gitdir: */, '');
  if (!target) return undefined;
  const path = isFull(target) ? locate(search.confinement, target) : join(dirname(file), target);
  if (path === undefined) search.note(what, file, 'skipped', `it points out of the evidence, to ${target}`);
  return path === undefined ? undefined : search.reach(what, path)?.path;
}

/** Adds the logs of a `reftable` folder, each as the text of an ordinary reflog. A damaged table costs only its own entries. */
export function addReftable(search: Search, folder: string, repository?: Path) {
  if (!search.isFirst(`reftable ${folder}`)) return;
  const logs = new ReftableLogs();
  const lose = (path: string, cause: string) => {
    search.collection.gaps.push({reason: 'reftable_unreadable', detail: `${path} could not be read, because ${cause}.`, affected: []});
    search.note(what, path, 'skipped', cause);
  };

  const names = search.text(what, join(folder, 'tables.list'));
  if (names === undefined) lose(folder, 'its list of tables is missing');
  for (const name of new Set(names?.match(/\S+/g))) {
    const path = join(folder, basename(name));
    try {
      if (search.confinement.disk.inspect(path)?.type !== 'file') throw new Error('it is missing or is no plain file');
      logs.add(headOf(() => search.confinement.disk.open(path), largestTable));
    } catch (error) {
      lose(path, causeOf(error));
    }
  }

  search.report(what, folder, () => {
    for (const [ref, text] of logs.texts()) {
      const bytes = Buffer.from(text);
      const label = {...search.owner, path: `${folder}/${ref}`, format: 'reflog', repository, ref} as const;
      search.collection.found.push({label, size: bytes.length, open: () => openBytes(bytes)});
    }
  }, {quietIfAbsent: true});
}

function addLogs(search: Search, gitDirectory: string, repository: Path) {
  const tables = search.reach(what, join(gitDirectory, 'reftable'));
  if (tables) return addReftable(search, tables.path, repository);
  const logs = join(gitDirectory, 'logs');
  search.report(what, logs, () => search.walk(what, logs, (file, viaLink) => {
    const label = {repository, ref: relative(logs, file.path)};
    if (viaLink || label.ref.startsWith('..')) search.addByContent(what, file, label);
    else search.add(file, {...label, format: 'reflog'});
  }));
}

function submodules(search: Search, folder: string, depth = 0): string[] {
  // A submodule's name may hold slashes, so its git directory can lie several folders down.
  return depth > 8 ? [] : search.list(what, folder).flatMap(name => {
    const path = join(folder, name);
    return search.reach(what, join(path, 'HEAD'))?.type === 'file' ? [path] : submodules(search, path, depth + 1);
  });
}

function addGitDirectory(search: Search, gitDirectory: string, repository: string) {
  if (!search.isFirst(`repository ${gitDirectory}`)) return;
  search.addRepository({name: asPath(repository), gitDirectory, copy: copyRoots(search.confinement)});
  addLogs(search, gitDirectory, asPath(repository));

  for (const name of search.list(what, join(gitDirectory, 'worktrees'))) {
    const own = join(gitDirectory, 'worktrees', name);
    const dotGit = search.text(what, join(own, 'gitdir'))?.trim() ?? '.git';
    const tree = asPath(dirname(isFull(dotGit) ? dotGit : asRecorded(search.confinement, join(own, dotGit))));
    search.addRepository({name: tree, gitDirectory, ownFolder: join('worktrees', name), copy: copyRoots(search.confinement)});
    addLogs(search, own, tree);
    addSubmodules(search, own, tree);
  }

  addSubmodules(search, gitDirectory, repository);
}

function addSubmodules(search: Search, gitDirectory: string, repository: string) {
  const modules = join(gitDirectory, 'modules');
  for (const path of submodules(search, modules)) {
    // A submodule's name is only by default the place of its work tree.
    const place = /^\s*worktree *= *"?(\.\.\/.+?)"?\s*$/m.exec(search.text(what, join(path, 'config')) ?? '')?.[1];
    addGitDirectory(search, path, place ? asRecorded(search.confinement, join(path, place)) : join(repository, relative(modules, path)));
  }
}

/** Adds the reflogs of the repository that a folder lies in. Returns its work tree, or undefined if there is none. */
export function addRepositoryAround(search: Search, start: string) {
  for (let folder = start; ; folder = dirname(folder)) {
    const dotGit = search.reach(what, join(folder, '.git'));
    const isBare = !dotGit && folder === start && ['HEAD', 'objects'].every(name => search.reach(what, join(folder, name)));
    const own = dotGit?.type === 'file' ? pointedAt(search, dotGit.path) : search.reach(what, isBare ? folder : join(folder, '.git'))?.path;
    if (own !== undefined) {
      const common = pointedAt(search, join(own, 'commondir')) ?? own;
      const tree = common.endsWith('/.git') ? dirname(common) : folder;
      addGitDirectory(search, common, asRecorded(search.confinement, tree));
      return folder;
    }

    if (folder === search.confinement.boundary || folder === dirname(folder)) return undefined;
  }
}
