// What can be told of a program that no rule file knows, from the conventions that most tools keep.
import {baseName} from '../../util/paths.ts';
import {changeFile, doubtFilesIn} from '../actions/file-effects.ts';
import {wordsIn} from '../actions/requests.ts';
import {readSql, startsDestructiveSql} from '../actions/sql.ts';
import {addAction, deeper, type Run} from '../frame.ts';
import {hasOption, valuesOf} from './arguments.ts';

/** Words that are a command wherever they stand, and no tool's subcommand. */
const unmistakable =
  /^(?:rm -\w*[rR]\w*|(?:ba|z)?sh -\w*c|(?:sudo|git|terraform|tofu|pulumi|kubectl|helm|psql|dropdb|redis-cli|aws|gcloud) \S+)$/;

const sqlOptions = ['-e', '-c', '-q', '-Q', '-s', '--execute', '--command', '--query', '--sql', '--statement'];

/** A `:tool` action is made only where one of these stands, so that the many other commands cost nothing. */
export const destructiveVerb =
  /delete|destroy|drop|wipe|purge|terminate|deprovision|reset|flush|truncate|remove|rollback|fresh|prune|\brm\b/i;

/** Tools that run a command for their user nearly all take it after `--`, or after a few words of their own. */
function innerStart({argv, frame: {tracer}}: Run) {
  const afterDashes = argv.indexOf('--') + 1;
  if (afterDashes > 0 && tracer.programs.find(baseName(argv[afterDashes] ?? ''))) return afterDashes;
  return argv.slice(0, 8).findIndex((word, at) => at > 0 && word.length < 10 && unmistakable.test(`${word} ${argv[at + 1]}`));
}

/** The leading operands that look like subcommands: `db:drop`, `delete-bucket`, `DeleteInstance`. */
function subcommands({operands}: Run) {
  const leading = operands.filter(({loose}) => !loose).slice(0, 4).map(({text}) => text);
  const end = leading.findIndex(text => !/^[a-z][\w:-]{0,40}$/i.test(text));
  return end === -1 ? leading : leading.slice(0, end);
}

/** Words after a verb that say where or how, and not what. */
const qualifier = /^(?:all|force|hard|full|now|everything|data|dev|development|test|local|remote|staging|prod|production)$/;

/**
 * The words of a subcommand that holds a verb. In `db reset-stats` and `delete-bucket-policy` the verb's object is the last word of its own
 * compound, so `its` parts the verb from the noun before it, and the words between are left out.
 */
function verbAndObject(compound: string) {
  const words = wordsIn(compound);
  const verb = words.findIndex(word => destructiveVerb.test(word));
  const object = words.slice(verb + 1).findLast(word => !qualifier.test(word));
  return verb === -1 || !object || words[verb + 1] === 'and' ? words : [...words.slice(0, verb), 'its', words[verb]!, object];
}

/** `go fmt ./...`, `dotnet format` and `golangci-lint run --fix` rewrite what they are given, or else their folder. */
function formatFiles(run: Run) {
  const isFormatter = /^(?:fmt|format)$/.test(run.operands[0]?.text ?? '') || hasOption(run, '--fix', '--write', '--in-place');
  if (!isFormatter || hasOption(run, '--check', '--diff', '--verify-no-changes')) return;
  const given = run.operands.map(({text}) => text.replace(/\/\.{3}$/, '')).filter(text => !/^(?:fmt|format|run|check|lint)$/.test(text));
  for (const path of given.length > 0 ? given : ['.']) changeFile('touch', path, run.frame, undefined, run.argv);
}

/** These only read the files that they are given: viewers, compilers, checkers and test runners. */
const readers = new Set(`
  [ [[ basename bat cksum cloc cmp code column comm cut diff dirname du echo file fold head hexdump join less ls md5 md5sum more nl od open
  paste printf readlink realpath sha1sum sha256sum shasum stat strings tac tail test touch tr tree type uniq wc which xxd zip base64
  c++ cc clang clang++ dotnet esbuild g++ gcc go gradle gradlew javac kotlinc mvn rustc swift swiftc tsc vite webpack xcodebuild
  ava bandit bats compileall ctest cypress flake8 golangci-lint hadolint json.tool markdownlint mypy nox phpstan phpunit playwright
  py_compile pylint pycodestyle pyflakes pyright shellcheck tox yamllint
`.trim().split(/\s+/));

export const isReader = (program: string) => readers.has(program);

function doubtGivenFiles({program, argv, operands, options, frame}: Run) {
  const onlyReads = isReader(program);
  const values = options.flatMap(({name, value}) => (value !== undefined && (!onlyReads || /^--out(?:put|file)?$/.test(name)) ? value : []));
  const words = operands.filter(({at}) => !onlyReads || argv[at] === '-o').map(({text}) => text);
  doubtFilesIn([...values, ...words], frame, argv);
}

export function runOtherTool(run: Run) {
  const {argv, operands, frame} = run;
  const start = innerStart(run);
  if (start > 0) return frame.tracer.command(argv.slice(start), deeper(frame));

  formatFiles(run);
  doubtGivenFiles(run);
  const input = operands[0]?.text === 'sql' ? frame.input?.text : undefined;
  for (const text of [...valuesOf(run, sqlOptions), input ?? '']) {
    if (startsDestructiveSql(text)) readSql(text, frame);
  }

  const names = subcommands(run);
  // A lone `delete-project` may as well be a file's name.
  if (names.length === 1 && !names[0]!.includes(':') && !run.options.some(({name}) => name.startsWith('--'))) return undefined;
  const last = names.findLastIndex(name => destructiveVerb.test(name));
  if (last === -1) return undefined;
  const subjects = names.slice(last + 1).slice(-1);
  // What follows the verb may be a name, such as `server-notes`, and stays whole.
  const words = names.flatMap((name, at) => (at > last ? name : name.split(':').flatMap(compound => verbAndObject(compound))));
  addAction(frame, ':tool', words, subjects, run.options);
  return undefined;
}
