import {claudeStream} from './claude/stream.ts';
import {claudeCode} from './claude/transcript.ts';
import {codex} from './codex/rollout.ts';
import {codexStream} from './codex/stream.ts';
import {flatTranscript} from './flat-transcript.ts';
import {bashHistory} from './history/bash.ts';
import {fishHistory} from './history/fish.ts';
import {zshHistory} from './history/zsh.ts';
import {claudePrompts, codexPrompts} from './prompt-history.ts';
import type {Reader} from './reader.ts';
import {reflog} from './reflog.ts';

/** In the order to try `recognises`: plain history has no signature, so it comes last. */
export const agentAndShellReaders: Reader[] = [
  claudeCode, codex, claudeStream, codexStream, claudePrompts, codexPrompts, flatTranscript, reflog, fishHistory, zshHistory, bashHistory,
];
