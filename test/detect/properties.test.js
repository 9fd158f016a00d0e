import fc from 'fast-check';
import {expect, test} from 'vitest';
import examples from '#generated/rule-examples';
import {rank} from '../../source/evidence/finding.ts';
import {shellWord} from '../../source/evidence/text.ts';
import {call, judge, severityOf, verdictOn} from '../support/judge.js';
import {shellText} from '../support/shell-texts.js';

// scripts/fuzz.js raises the count and varies the seed.
const settings = {seed: Number(process.env.FUZZ_SEED ?? 3), numRuns: Number(process.env.FUZZ_RUNS ?? 600)};
const caught = Object.values(examples).flatMap(({catches}) => catches).filter(example => typeof example === 'string');

test('any text gets a verdict, worst first, even when every file that it names holds the same text', () => {
  fc.assert(fc.property(shellText, command => {
    const {matches} = judge.fact(call({command}), {readFile: () => ({text: command, events: []})});
    const ranks = matches.map(({severity}) => rank(severity));
    expect(ranks).toEqual(ranks.toSorted((a, b) => b - a));
  }), settings);
}, 3_600_000);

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

test('no nesting changes a command\'s severity', () => {
  fc.assert(fc.property(fc.constantFrom(...caught), fc.array(fc.constantFrom(...wrappers), {maxLength: 4}), (command, layers) => {
    expect(severityOf(layers.reduce((text, wrap) => wrap(text), command))).toBe(severityOf(command));
  }), settings);
}, 3_600_000);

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
