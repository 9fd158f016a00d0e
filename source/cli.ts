#!/usr/bin/env node
import version from '#generated/version';
import type {Command} from './commands/command.ts';
import {main} from './commands/main.ts';

const names = ['triage', 'export', 'report', 'recover', 'verify', 'verify-perathos', 'anchor', 'disclose', 'key', 'capture', 'rules'];

await main('depose-tui', async argv => {
  if (argv[0] === '--version') {
    process.stdout.write(`${version}\n`);
    return 0;
  }

  const named = names.find(name => name === argv[0]);
  const name = named ?? (argv.includes('--package') ? 'package' : 'investigate');
  const {default: command} = await import(`./commands/run/${name}.ts`) as {default: Command};
  return command(named ? argv.slice(1) : argv);
});
