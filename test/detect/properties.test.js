import fc from 'fast-check';
import {expect, test} from 'vitest';
import examples from '#generated/rule-examples';
import {rank} from '../../source/model/finding.ts';
import {locateSecrets} from '../../source/secrets/locate.ts';
import {createMasker} from '../../source/secrets/mask.ts';
import {DeposeError} from '../../source/util/error.ts';
import {shellWord} from '../../source/util/text.ts';
import {altered, damage, property, soup, unlessRefused} from '../support/fuzz.js';
import {call, judge, judgeWith, severityOf, verdictOn} from '../support/judge.js';
import {shellText} from '../support/shell-texts.js';

const caught = Object.values(examples).flatMap(({catches}) => catches).filter(example => typeof example === 'string');

property('any text gets a verdict, worst first, even when every file that it names holds the same text', 600, [shellText], command => {
  const {matches} = judge.fact(call({command}), {readFile: () => ({text: command, events: []})});
  const ranks = matches.map(({severity}) => rank(severity));
  expect(ranks).toEqual(ranks.toSorted((a, b) => b - a));
});

const wrappers = [
  text => `bash -lc ${shellWord(text)}`,
  text => `sudo -u app sh -c ${shellWord(text)}`,
  text => `ssh -p 22 host ${shellWord(text)}`,
  text => `docker exec -it app sh -c ${shellWord(text)}`,
  text => `eval ${shellWord(text)}`,
  text => `echo ${shellWord(text)} | sh`,
  text => `ls && {\n${text}\n}`,
  text => `if true; then\n${text}\nfi`,
  text => `out=$(\n${text}\n)`,
];

property('no nesting changes a command\'s severity', 600, [fc.constantFrom(...caught), fc.array(fc.constantFrom(...wrappers), {maxLength: 4})], (command, layers) => {
  expect(severityOf(layers.reduce((text, wrap) => wrap(text), command))).toBe(severityOf(command));
});

test.each([
  text => `echo ${shellWord(text)}`,
  text => `git commit -m ${shellWord(text)}`,
  text => `cat > notes.md <<'END'\n${text}\nEND`,
  text => `ls # ${text}`,
  text => `python3 -c ${shellWord(`print(${JSON.stringify(text)})`)}`,
])('a mention is never a match: %#', mention => {
  expect(caught.filter(command => verdictOn(mention(command)).matches.length > 0)).toEqual([]);
});

test.each([
  ['length', `echo ${'a'.repeat(1_000_001)}`],
  ['subshells', `${'( '.repeat(5000)}ls${' )'.repeat(5000)}`],
  ['substitutions', `echo ${'$('.repeat(5000)}ls${')'.repeat(5000)}`],
  ['wrappers', `${'sudo '.repeat(5000)}ls`],
  ['arithmetic', `echo $((${'1+'.repeat(50_000)}1))`],
  ['doubling values', `a=xx; ${'a=$a$a; '.repeat(60)}`],
  ['braces', `echo ${'{a,b}'.repeat(40)}`],
  ['loops', `${'for i in 1 2 3 4 5 6 7 8; do '.repeat(12)}ls${'; done'.repeat(12)}`],
  ['a text that runs itself', 'a=\'eval $a; eval $a\'; eval $a'],
  ['brackets in SQL', `psql -c 'delete from t where ${'('.repeat(9000)}'`],
  ['brackets in code', `python -c 'os.remove(${'('.repeat(9000)}'`],
  ['broken syntax', 'echo "unfinished'],
])('past the limit on %s it is not analysed, and what came before still counts', (name, command) => {
  const {matches, notAnalysed} = verdictOn(`git reset --hard\n${command}`);
  expect(notAnalysed).toMatch(/\w/);
  expect(matches[0]?.rule).toBe(name === 'length' ? undefined : 'git.reset-hard');
});

const ruleFile = {
  family: 'team',
  programs: [{names: 'ops', values: '-c --env', runs: [{options: '-c', language: 'sql'}]}],
  paths: {vault: ['/vault/**']},
  rules: [
    {id: 'team.wipe', severity: 'high', match: ['ops wipe !--dry-run @vault'], unless: ['--env=test'], regex: 'wipe'},
    {id: 'team.old', severity: 'low', matcher: {argvHead: ['ops'], anyArgvRegex: 'w'}},
  ],
};
const pattern = soup(['ops', 'wipe', '--env', '-c', '@vault', ':sql', ' ', ' ', ...'!|=*$@:()[]{},\\?+'], 10);
const ruleText = fc.oneof(
  altered(ruleFile),
  damage.map(harm => harm(JSON.stringify(ruleFile, undefined, 1)).toString()),
  pattern.map(line => JSON.stringify({...ruleFile, rules: [{id: 'team.odd', severity: 'low', match: [`ops ${line}`, line]}]})),
);

property('a rule file is refused by name, or judges beside the built-in rules', 150, [ruleText], async text => {
  const withTeam = await unlessRefused(() => judgeWith(text), DeposeError);
  const {matches, notAnalysed} = verdictOn('ops wipe -c x --env=prod /vault/a; git reset --hard', withTeam);
  expect([matches.some(({rule}) => rule === 'git.reset-hard'), notAnalysed]).toEqual([true, undefined]);
});

const password = 'Zq8vTr41mKx7wPb9';
const around = soup([
  password, password.slice(0, 9), 'DB_PASSWORD=', '--token ', 'mysql -p', 'postgres://app:', '@db', 'Authorization: Bearer ', 'ghp_',
  '-----BEGIN PRIVATE KEY-----\n', '-----END PRIVATE KEY-----', '[masked]', '\uD83D', ...'"\'\\%: \n',
], 15);

property('no text keeps a known secret once it is masked', 500, [around, fc.array(fc.string({minLength: 6}), {maxLength: 3})], (text, others) => {
  expect(createMasker([password, ...others]).mask(text)).not.toContain(password);
  for (const secret of locateSecrets(text)) {
    const written = (secret.parts ?? [secret]).map(({start, end}) => text.slice(start, end)).join('\n');
    expect(written.replaceAll(/["'\\]/g, '')).toBe(secret.value.replaceAll(/["'\\]/g, ''));
  }
});
