import {claudeCode} from './claude/transcript.ts';
import type {Reader} from './reader.ts';

/** In the order to try `recognises`: formats with a signature first. */
export const agentAndShellReaders: Reader[] = [claudeCode];
