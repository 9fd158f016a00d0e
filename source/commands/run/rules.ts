import type {Ruleset} from '../../detect/rules/ruleset.ts';
import {isFlagged, type Match, type Target} from '../../model/finding.ts';
import {withPowerShell} from '../../shell/dialects.ts';
import {usageError} from '../../util/error.ts';
import {counted} from '../../util/text.ts';
import {defineCommand} from '../command.ts';
import {evidenceFlags} from '../evidence-flags.ts';
import {printJson, printLines, printVerdict} from '../output.ts';

const usage = 'depose-tui rules list|test|check COMMAND [--rules FILE] [--json]';

async function list(ruleset: Ruleset, json: boolean) {
  const {inForce} = await import('../../detect/rules/ruleset.ts');
  const rules = inForce(ruleset).rules.filter(({enabled}) => enabled !== false)
    .sort((a, b) => (a.family < b.family ? -1 : Number(a.family > b.family)));
  if (json) return printJson(rules.map(({catches: _catches, ignores: _ignores, ...rule}) => rule));
  const width = Math.max(0, ...rules.map(({id}) => id.length));
  const total = `${counted(rules.length, 'rule')} in ${counted(new Set(rules.map(({family}) => family)).size, 'family', 'families')}`;
  return printLines([...rules.map(({id, severity, title}) => `${id.padEnd(width)}  ${severity.padEnd(8)}  ${title}`), '', total]);
}

async function test(ruleset: Ruleset, json: boolean) {
  const {runExamples} = await import('../../detect/rules/examples.ts');
  const results = await runExamples(ruleset);
  const failures = results.filter(({passed}) => !passed);
  const ok = failures.length === 0;
  return printVerdict(ok ? 0 : 1, async () => (json ? printJson({ok, examples: results.length, failures}) : printLines([
    ...failures.map(({rule, expected, example}) => `FAIL ${rule} ${expected ? 'must catch' : 'must ignore'}: ${example}`),
    `${results.length - failures.length} of ${counted(results.length, 'example')} passed`,
  ])));
}

const targetWords = ({kind, name, inferred, remote}: Target) =>
  `${name} (${[kind, inferred && 'inferred', remote && 'remote'].filter(Boolean).join(', ')})`;

const explain = ({severity, rule, title, part, targets, loses, script}: Match) => [
  `${severity.toUpperCase()}  ${title} [${rule}]`,
  `  Matched  ${part}${script ? ` (in ${script.path})` : ''}`,
  ...targets.length > 0 ? [`  Targets  ${targets.map(target => targetWords(target)).join(', ')}`] : [],
  `  Loses    ${loses}`,
];

async function check(ruleset: Ruleset, json: boolean, command: string, reveal: boolean) {
  const [{createJudge}, {judgeCommand}] = await Promise.all([import('../../detect/judge.ts'), import('../../detect/rules/examples.ts')]);
  const [{maskerOf}, {masked}] = await Promise.all([import('../../secrets/mask.ts'), import('../../verify/receipt-formats.ts')]);
  const judged = await withPowerShell(() => judgeCommand(createJudge(ruleset), command));
  const verdict = {command, matches: judged.matches, notAnalysed: judged.notAnalysed};
  const {command: shown, matches, notAnalysed} = await masked(verdict, reveal ? undefined : async () => maskerOf(command));
  const severity = matches[0]?.severity;
  if (json) {
    return printJson({command: shown, flagged: isFlagged(severity), severity: severity ?? null, notAnalysed: notAnalysed ?? null, matches});
  }

  const lines = matches.flatMap(match => explain(match));
  if (notAnalysed) lines.push(`NOT ANALYSED in full, because ${notAnalysed}.`);
  else if (!severity) lines.push('No rule matches. That is no proof that the command is harmless.');
  else if (!isFlagged(severity)) lines.push('Not a finding: only medium and above are flagged.');
  return printLines(lines);
}

export default defineCommand({
  usage,
  about: 'Shows the ruleset, runs its examples, or explains one command\'s verdict. The command is only read, never run.',
  flags: {rules: evidenceFlags.rules, revealSecrets: evidenceFlags.revealSecrets, json: {help: 'Print JSON'}},
  examples: ['depose-tui rules list', 'depose-tui rules test --rules team.yaml', 'depose-tui rules check \'git push --force origin main\''],
  async run([action, ...words], flags) {
    if (action === 'check' && words.length === 0) throw usageError('rules check needs a command, in quotes.', `Usage: ${usage}`);
    const isKnown = action === 'check' || ((action === 'list' || action === 'test') && words.length === 0);
    if (!isKnown) throw usageError('Say one of list, test or check.', `Usage: ${usage}`);
    const {readRules} = await import('../../detect/rules/ruleset.ts');
    const ruleset = await readRules(flags.rules);
    if (action === 'check') return check(ruleset, flags.json, words.join(' '), flags.revealSecrets);
    return action === 'list' ? list(ruleset, flags.json) : test(ruleset, flags.json);
  },
});
