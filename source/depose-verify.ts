#!/usr/bin/env node
// The recipient's program: one file, with nothing of the investigator in it.
import version from '#generated/version';
import {main} from './commands/main.ts';
import {verifyCommand} from './commands/verifying/verify-command.ts';

await main('depose-verify', async argv => {
  if (argv.length === 1 && ['--version', 'version'].includes(argv[0]!)) {
    process.stdout.write(`${version}\n`);
    return 0;
  }

  return verifyCommand('depose-verify')(argv[0] === 'verify' ? argv.slice(1) : argv);
});
