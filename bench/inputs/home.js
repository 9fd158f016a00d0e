import {execFileSync} from 'node:child_process';
import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {writeInvented} from './invented.js';

/** A home of many sessions, spread over real repositories that each have a reset in their reflog. */
export function writeHome(home, {sessions, bytes, repositories, environment}) {
  const folders = Array.from({length: repositories}, (_, index) => join(home, 'code', `project-${index}`));
  for (const cwd of folders) {
    mkdirSync(cwd, {recursive: true});
    const git = (...args) => execFileSync('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], {cwd, env: environment, stdio: 'ignore'});
    git('init');
    for (const subject of ['First', 'Second', 'Third']) git('commit', '--allow-empty', '-m', `${subject} in ${cwd}`);
    git('reset', '--hard', 'HEAD~1');
  }

  for (let seed = 0; seed < sessions; seed++) {
    const path = join(home, '.claude/projects', `project-${seed % repositories}`, `session-${seed}.jsonl`);
    writeInvented(path, bytes / sessions, 'typical', {seed, cwd: folders[seed % repositories]});
  }

  return home;
}
