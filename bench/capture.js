import {execFileSync} from 'node:child_process';
import {mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {printRow} from './measure.js';

export function capture({program, folder: around, time}) {
  const folder = mkdtempSync(join(around, 'capture-'));
  const [home, programs, file] = ['capture-home', 'capture-programs', 'edited.txt'].map(name => join(folder, name));
  mkdirSync(programs);
  symlinkSync('/usr/bin/true', join(programs, 'terraform'));
  writeFileSync(file, 'A line of a source file.\n'.repeat(800));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({scripts: {test: 'vitest run', clean: 'rm -r notes'}}));
  const env = {HOME: home, PATH: `${home}/.depose/bin:${programs}:${process.env.PATH}`};
  const job = (...args) => ['env', ...Object.entries(env).map(pair => pair.join('=')), program, 'capture', ...args];
  const {node, ...commands} = time({
    node: [process.execPath, '-e', '0'],
    uninstall: job('uninstall'), install: job('install'), status: job('status'), prune: job('prune', '--older-than', '30d'),
  }, 5);
  for (const [name, result] of Object.entries(commands)) printRow(`\`capture ${name}\``, result, '`node -e 0`', node.seconds);

  const {command} = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8')).hooks.PreToolUse[0].hooks[0];
  const hook = (tool, input) => ({
    argv: ['/bin/sh', '-c', command],
    memory: false,
    input: JSON.stringify({hook_event_name: 'PreToolUse', session_id: 's', cwd: folder, tool_name: tool, tool_use_id: 't', tool_input: input}),
  });
  const hooks = time({
    node: {argv: [process.execPath, '-e', '0'], memory: false},
    bash: hook('Bash', {command: 'npm test'}),
    edit: hook('Edit', {file_path: file, old_string: 'a', new_string: 'b'}),
    look: hook('Bash', {command: 'git status --short && ls -la src | head'}),
  }, 60);
  printRow('Hook, a command', hooks.bash, '`node -e 0`', hooks.node.seconds, {goal: 1.3});
  printRow('Hook, `git status` and `ls`', hooks.look, '`node -e 0`', hooks.node.seconds, {goal: 1.3});
  printRow('Hook, an edit of a 20 kB file', hooks.edit, '`node -e 0`', hooks.node.seconds, {goal: 1.3});

  // Each round has new content, so that nothing is already in the store.
  let round = 0;
  const fill = count => () => {
    round++;
    for (let index = 0; index < count; index++) writeFileSync(join(folder, `work/notes/${index}.md`), `Note ${index} of round ${round}.\n`.repeat(40));
  };

  mkdirSync(join(folder, 'work/notes'), {recursive: true});
  execFileSync('git', ['init', '--quiet', 'work'], {cwd: folder, env: {PATH: process.env.PATH, HOME: home}});
  const copying = time({
    node: {argv: [process.execPath, '-e', '0'], memory: false},
    thousand: {...hook('Bash', {command: 'rm -rf work/notes'}), before: fill(1000)},
    write: {...hook('Write', {file_path: join(folder, 'work/notes/0.md'), content: ''}), before: fill(1)},
    rm: {argv: [join(home, '.depose/bin/rm'), join(folder, 'work/notes/0.md')], memory: false, before: fill(1)},
  }, 15);
  const kept = readdirSync(join(home, '.depose/copies/content')).length;
  if (kept !== round / 3 * 1002) throw new Error(`${kept} copies were kept in ${round / 3} rounds.`);
  printRow('Hook, keeping 1,000 small files', copying.thousand, '`node -e 0`', copying.node.seconds, {goal: 8});
  printRow('Hook, keeping one file', copying.write, '`node -e 0`', copying.node.seconds);
  printRow('`rm` of one file, keeping it', copying.rm, '`node -e 0`', copying.node.seconds);

  // In a loop, since starting one process from Node takes longer than what is measured.
  const calls = 100;
  const loop = (...argv) => ({
    argv: ['/bin/sh', '-c', `PATH=$0; i=0; while [ $((i += 1)) -le ${calls} ]; do "$@" || exit; done`, env.PATH, ...argv],
    memory: false,
  });
  const shims = time({sh: loop('/bin/sh', '-c', ':'), real: loop(join(programs, 'terraform'), 'plan'), shim: loop('terraform', 'plan')}, 9);
  printRow('What a shim adds', {seconds: (shims.shim.seconds - shims.real.seconds) / calls}, '`sh -c :`', shims.sh.seconds / calls, {goal: 3});
}
