import type {Agent} from '../agent.ts';
import {usualEntry, usualTrial} from '../usual-hooks.ts';
import {xcode} from '../usual-places.ts';
import {actionOf} from './calls.ts';
import {whyIdle} from './hook-trust.ts';
import {hook} from './hook.ts';
import {links} from './links.ts';
import {codexPrompts, codexRollout} from './rollout.ts';
import {settings} from './settings.ts';
import {codexStream} from './stream.ts';

const rollouts = {format: 'codex', files: /(?:\.jsonl(?:\.zst|\.gz)?|\/rollout-[^/]+\.json)$/};

export const codex: Agent = {
  id: 'codex',
  name: 'Codex',
  tried: 'Many published sessions, and drills',
  bypassModes: /\bapproval never\b|\bdanger-full-access\b/,
  readers: [codexRollout, codexStream, codexPrompts],
  actionOf,
  home: {
    folder: '.codex',
    variable: 'CODEX_HOME',
    places: [
      {what: 'Codex rollouts', path: 'sessions', ...rollouts},
      {what: 'Codex archived rollouts', path: 'archived_sessions', ...rollouts, isOptional: true},
      {what: 'Codex prompt history', path: 'history.jsonl', format: 'codex-prompts', isFile: true, isOptional: true},
    ],
    otherFolders: {
      sure: ['.codex*', '.config/codex*', `${xcode}/codex`],
      loose: ['*{c,C}odex*', '.*codex*/*', '.config/codex*/*', '.codex/profiles/*', 'snap/codex/*'],
      transcripts: 'sessions/20*/*/*/rollout-*',
    },
    traces: [xcode],
  },
  logins: [String.raw`auth\.json[^/]*`],
  protects: {
    'agent-record': ['.codex/log/', '.codex/[*][*]/*.jsonl', '.codex/state*.sqlite', 'rollout-*.jsonl'],
    'agent-settings': ['.codex/config.toml', '.codex/hooks.json'],
    'agent-hook': ['.codex/hooks/'],
  },
  logFields: /"type":\s*"(?:session_meta|response_item|event_msg|thread\.started)"/,
  settings,
  output: {
    isExact: true,
    cutMark: /…\d+ (?:tokens|chars|bytes) truncated…|^\[\.\.\. omitted \d+ of \d+ lines/m,
    repeatsCalls: true,
  },
  hooks: {
    ...hook,
    program: 'codex',
    events: ['PreToolUse', 'PostToolUse'],
    userFiles: [{name: 'hooks.json'}],
    entry: usualEntry({timeout: 10}),
    mayUseAnyShell: true,
    whyIdle,
    compares: 'changes',
    ends: 'without its outcome',
    tried: '0.177.4',
    trialInput: usualTrial('PreToolUse', 'Bash'),
  },
  links,
  // A "ghost commit", made at the start of a turn. It has the untracked files too, but no ignored or very large ones.
  snapshotIn: ({label, identity}) => (label === 'snapshot' ? identity : undefined),
  commandVariables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX'],
  neverAsks: /\bnever\b/,
  startsUnasked: /^approval (?:on-failure|granular)\b/,
  mayStampLate: true,
};
