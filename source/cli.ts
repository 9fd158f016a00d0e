#!/usr/bin/env node
// Starts program.ts, which is built twice: as modules, and as one script with V8's compiled code beside it.
// The script starts a third sooner, but cannot hold Ink, which awaits at the top level.
import {chooseCommand} from './commands/choose.ts';
import {hasCodeCache, runProgramScript} from './platform/code-cache.ts';

const {name = 'investigate'} = chooseCommand(process.argv.slice(2));
if (name !== 'investigate' && hasCodeCache(import.meta)) runProgramScript(import.meta);
else await import('./program.ts');
