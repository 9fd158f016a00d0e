const names = [
  'investigate', 'triage', 'export', 'report', 'recover', 'verify', 'verify-perathos', 'anchor', 'disclose', 'key', 'capture', 'rules',
];
const switches = new Set(['--demo', '--json', '--offline', '--reveal-secrets', '--help', '-h']);

/** Where the command's name stands: at the first word that is neither an option nor an option's value. */
const firstOperand = (argv: string[]) => argv.findIndex((word, index) => {
  const before = argv[index - 1] ?? '';
  return !word.startsWith('-') && (!before.startsWith('-') || before.includes('=') || switches.has(before));
});

/** The command that a command line names, if any, and the words that are left for it. */
export function chooseCommand(words: string[]) {
  const argv = words[0] === 'help' ? [...words.slice(1), '--help'] : words;
  const at = firstOperand(argv);
  const name = names.find(each => each === argv[at]);
  if (name) return {name, argv: argv.toSpliced(at, 1)};
  return {name: argv.includes('--package') ? 'package' : undefined, argv};
}
