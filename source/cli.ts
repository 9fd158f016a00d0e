#!/usr/bin/env node
import version from '#generated/version';
import type {Command} from './commands/command.ts';
import {main} from './commands/main.ts';
import {overview} from './commands/overview.ts';

const names = ['investigate', 'triage', 'export', 'report', 'recover', 'verify', 'verify-perathos', 'anchor', 'disclose', 'key', 'capture', 'rules'];
const switches = new Set(['--demo', '--json', '--offline', '--reveal-secrets', '--help', '-h']);

/** Where the command's name stands: at the first word that is neither an option nor an option's value. */
const firstOperand = (argv: string[]) => argv.findIndex((word, index) => {
  const before = argv[index - 1] ?? '';
  return !word.startsWith('-') && (!before.startsWith('-') || before.includes('=') || switches.has(before));
});

await main('depose-tui', async words => {
  const argv = words[0] === 'help' ? [...words.slice(1), '--help'] : words;
  const at = firstOperand(argv);
  const named = names.find(name => name === argv[at]);
  const name = named ?? (argv.includes('--package') ? 'package' : undefined);
  if (!name && argv.some(word => ['--version', '--help', '-h'].includes(word))) {
    process.stdout.write(argv.includes('--version') ? `${version}\n` : overview);
    return 0;
  }

  // The bundler makes a chunk of each file in the folder, so a command loads only its own code.
  const {default: command} = await import(`./commands/run/${name ?? 'investigate'}.ts`) as {default: Command};
  return command(named ? argv.toSpliced(at, 1) : argv);
});
