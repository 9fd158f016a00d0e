#!/usr/bin/env node
// Starts program.ts, which is built twice: as modules, and as one script with V8's compiled code beside it.
// The script starts a third sooner, but cannot hold Ink, which awaits at the top level.
import {chooseCommand} from './commands/choose.ts';
import {runProgramScript, withCodeCache} from './platform/code-cache.ts';

const {name = 'investigate'} = chooseCommand(process.argv.slice(2));
const place = name === 'investigate' ? undefined : withCodeCache(import.meta, name);
if (place) runProgramScript(place);
else await import('./program.ts');
