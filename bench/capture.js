import {mkdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {printHeading, printRow} from './measure.js';

export function capture({program, folder, time}) {
  printHeading('Capture');
  const [home, programs, file] = ['capture-home', 'capture-programs', 'edited.txt'].map(name => join(folder, name));
  mkdirSync(programs);
  symlinkSync('/usr/bin/true', join(programs, 'terraform'));
  writeFileSync(file, 'A line of a source file.\n'.repeat(800));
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
  }, 60);
  printRow('Hook, a command', hooks.bash, '`node -e 0`', hooks.node.seconds, {goal: 1.3});
  printRow('Hook, an edit of a 20 kB file', hooks.edit, '`node -e 0`', hooks.node.seconds, {goal: 1.3});

  // In a loop, since starting one process from Node takes longer than what is measured.
  const calls = 100;
  const loop = (...argv) => ({
    argv: ['/bin/sh', '-c', `PATH=$0; i=0; while [ $((i += 1)) -le ${calls} ]; do "$@" || exit; done`, env.PATH, ...argv],
    memory: false,
  });
  const shims = time({sh: loop('/bin/sh', '-c', ':'), real: loop(join(programs, 'terraform'), 'plan'), shim: loop('terraform', 'plan')}, 9);
  printRow('What a shim adds', {seconds: (shims.shim.seconds - shims.real.seconds) / calls}, '`sh -c :`', shims.sh.seconds / calls, {goal: 3});
}
