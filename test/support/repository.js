import {execFileSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';

/** A real repository whose clock the test sets. */
export class Repository {
  time = Date.parse('2026-03-14T08:00:00Z');

  constructor(path, ...initOptions) {
    this.path = path;
    mkdirSync(path, {recursive: true});
    this.git('init', '--initial-branch=main', ...initOptions);
  }

  /** Resolves to what git wrote on both streams. */
  git(...args) {
    const date = `${Math.floor(this.time / 1000)} +0000`;
    const env = {
      PATH: process.env.PATH, LC_ALL: 'C', GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null', GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date,
      GIT_AUTHOR_NAME: 'Dev', GIT_AUTHOR_EMAIL: 'dev@example.com', GIT_COMMITTER_NAME: 'Dev', GIT_COMMITTER_EMAIL: 'dev@example.com',
    };
    return execFileSync('sh', ['-c', 'git "$@" 2>&1', 'git', ...args], {cwd: this.path, env, encoding: 'utf8'}).trimEnd();
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), {recursive: true});
      writeFileSync(join(this.path, name), content);
    }
  }

  /** Commits files a minute after the last thing that happened, and returns the commit's id. */
  commit(subject, files = {[`${subject}.txt`]: `${subject}\n`}) {
    this.time += 60_000;
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--message', subject);
    return this.git('rev-parse', 'HEAD');
  }

  /** Runs git with `args` while the transcript records `command` and that output. */
  asAgent(transcript, command, args = command.split(' ').slice(1)) {
    this.time = transcript.time + 1000;
    transcript.bash(command, this.git(...args));
    return transcript.lastCall;
  }
}

/** Every file's content, owner and modification time. */
export const snapshot = folder => readdirSync(folder, {recursive: true}).sort((a, b) => a.localeCompare(b)).map(name => {
  const stats = lstatSync(join(folder, name));
  return [name, stats.uid, stats.mtimeMs, stats.isFile() && createHash('sha256').update(readFileSync(join(folder, name))).digest('hex')];
});
