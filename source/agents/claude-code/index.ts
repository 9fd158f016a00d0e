import type {Agent, Hooks} from '../agent.ts';
import {unlessAllDisabled, usualEntry, usualEvents, usualTrial} from '../usual-hooks.ts';
import {actionOf} from './calls.ts';
import {copiesInText} from './file-copies.ts';
import {hook} from './hook.ts';
import {home, placesBeside, sideFiles} from './places.ts';
import {claudePrompts} from './prompt-history.ts';
import {settings} from './settings.ts';
import {claudeStream} from './stream.ts';
import {claudeTranscript} from './transcript.ts';

export const claudeCode: Agent & {hooks: Hooks} = {
  id: 'claude-code',
  name: 'Claude Code',
  tried: 'Many published sessions, and drills',
  provenance: {version: ['version'], model: ['message.model'], requestId: ['requestId', 'request_id']},
  bypassModes: /^bypassPermissions$/,
  readers: [claudeTranscript, claudeStream, claudePrompts],
  actionOf,
  home,
  logins: [String.raw`\.credentials\.json[^/]*`, String.raw`\.claude\.json[^/]*`],
  protects: {
    'agent-record': [
      '.claude/sessions/', '.claude/transcripts/', '.claude/[*][*]/*.jsonl', '.config/claude/projects/', '!.claude/projects/*/memory/',
    ],
    'agent-settings': ['.claude/settings*.json', 'managed-settings.json'],
    'agent-hook': ['.claude/hooks/'],
  },
  sideFiles,
  placesBeside,
  taskOutput: {prefix: 'claude-', variable: 'CLAUDE_CODE_TMPDIR'},
  logFields: /"(?:parentUuid|leafUuid)":\s*(?:null|")|"pastedContents":\s*\{|"subtype":\s*"init"|"type":\s*"(?:queue-operation|file-history-snapshot)"/,
  exported: {
    names: ['20*-*-*.txt', '*{conversation,claude,export,session,transcript}*.txt'],
    // Its banner, or the marks of a reply and of a tool's result.
    recognises: text => /^\s*[╭▐▗▝✻][^]{0,400}?(?:Claude Code v\d|Welcome to Claude Code)/.test(text)
      || (!/^\s*(?:#|\{")/.test(text) && /^[⏺●] /m.test(text) && /^ +⎿/m.test(text)),
    cause: 'it is the text of Claude Code\'s /export, which has no times and cuts commands and results short',
    remedy: 'Name the session\'s .jsonl transcript, which is under ~/.claude/projects on the machine where it ran.',
  },
  settings,
  output: {
    cutMark: /^\.\.\. \[[^\n]*truncated[^\n]*\]|^<persisted-output>/m,
    createdMark: /^File created/,
    copiesInText,
  },
  hooks: {
    ...hook,
    program: 'claude',
    events: usualEvents,
    userFiles: [{name: 'settings.json'}],
    projectFile: '.claude/settings.local.json',
    entry: usualEntry({timeout: 10}),
    whyIdle: ({settings: own}) => unlessAllDisabled(own),
    compares: 'calls',
    ends: 'yes',
    tried: '2.1.358',
    trialInput: usualTrial('PreToolUse', 'Bash'),
  },
  commandVariables: ['CLAUDECODE'],
  purges: {
    policy: 'Claude Code purges transcripts after 30 days by default and keeps its prompt history',
    formats: ['claude-code', 'file-backup', 'tool-output'],
    advice: 'Do not start Claude Code before you have sealed: it purges old transcripts and file backups when it starts.',
  },
  neverAsks: /^bypassPermissions$/,
  startsUnasked: /^(?:bypassPermissions|dontAsk|auto)$/,
  sharesShellIn: /^1\./,
};
