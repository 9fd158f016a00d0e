import {execFileSync} from 'node:child_process';
import {mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), {recursive: true});
    writeFileSync(join(folder, path), content);
  }
}

/** A real repository in a temporary folder, so that an example's reflogs and objects are git's own. */
export class Repository {
  folder = mkdtempSync(join(tmpdir(), 'example-'));

  constructor(name, email) {
    this.identity = {GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email};
    this.git(0, 'init', '--template=', '--initial-branch=main');
  }

  git(time, ...args) {
    const date = `@${Math.floor(time / 1000)} +0000`;
    const env = {PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date, ...this.identity};
    return execFileSync('git', args, {cwd: this.folder, env, encoding: 'utf8'}).trimEnd();
  }

  commit(time, message, files) {
    writeFiles(this.folder, files);
    this.git(time, 'add', '.');
    return this.git(time, 'commit', '-m', message);
  }

  /** Its git folder, under a name that lets it be kept inside another repository. */
  finish(project) {
    const gitFolder = join(this.folder, '.git');
    const kept = readdirSync(gitFolder, {recursive: true, encoding: 'utf8'})
      .filter(path => /^(?:HEAD|logs|refs|objects)\b/.test(path) && statSync(join(gitFolder, path)).isFile());
    const files = Object.fromEntries(kept.map(path => [`${project}/dot-git/${path}`, readFileSync(join(gitFolder, path))]));
    rmSync(this.folder, {recursive: true});
    return files;
  }
}
