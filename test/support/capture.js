import {chmodSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {cleanEnvironment, execute, run, scratch} from './run.js';

/** A throwaway machine: a home with an awkward name, and a PATH of stand-in programs with the real rm after them. */
export function machine(standIns = {terraform: 'printf "%s\\0" "$@"'}) {
  const home = join(scratch(), 'zoë\'s $home');
  const programs = scratch();
  const project = join(home, 'project');
  mkdirSync(project, {recursive: true});
  const standIn = (name, body) => {
    writeFileSync(join(programs, name), `#!/bin/sh\n${body}\n`);
    chmodSync(join(programs, name), 0o755);
  };

  for (const [name, body] of Object.entries(standIns)) standIn(name, body);
  const [shims, store, settings] = ['.depose/bin', '.depose/captures', '.claude/settings.json'].map(path => join(home, path));
  const env = cleanEnvironment(home, {PATH: `${shims}:${programs}:/usr/bin:/bin`});
  const shell = async (script, {args = [], extra, ...options} = {}) =>
    execute('/bin/sh', ['-c', script, 'sh', ...args], {cwd: project, env: {...env, ...extra}, ...options});
  return {
    home, project, programs, shims, store, settings, env, standIn, shell,
    cli: async (args, extra) => run(args, {home, cwd: project, env: {PATH: env.PATH, ...extra}}),
    /** Runs the installed hook as Claude Code does. */
    async hook(event, given, options) {
      const {command} = JSON.parse(readFileSync(settings, 'utf8')).hooks[event].at(-1).hooks[0];
      const input = typeof given === 'string'
        ? given
        : JSON.stringify({hook_event_name: event, cwd: project, permission_mode: 'default', ...given});
      return shell(command, {input, ...options});
    },
  };
}

/** A hook's records of a transcript's last call, as the store holds them, with any fields changed. */
export function hookRecords(transcript, {phases = ['before', 'after'], ...changed} = {}) {
  const record = transcript.records.findLast(({message}) => message.content[0].type === 'tool_use');
  const {id, name, input} = record.message.content[0];
  return phases.map(phase => `${JSON.stringify({
    v: 'depose-hook/1', time: new Date(Date.parse(record.timestamp) + (phase === 'before' ? 100 : 900)).toISOString(), phase,
    session: transcript.session, cwd: transcript.cwd, tool: name, toolUseId: id, input,
    outcome: phase === 'after' ? 'completed' : undefined, ...changed,
  })}\n`).join('');
}

export const shimRecord = (time, argv, {origin = 'agent', cwd = '/home/dev/project'} = {}) =>
  ['', 'depose-shim/1', time / 1000, 20, 10, 'bash', origin, cwd, `/usr/bin/${argv[0]}`, argv.length, ...argv, '\n'].join('\0');
