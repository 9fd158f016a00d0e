import {randomBytes} from 'node:crypto';
import {appendFileSync, existsSync, readdirSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {thisPlatform} from '../scripts/release/bun.js';
import {buildExecutables} from '../scripts/release/executables.js';
import {sharedPath} from '../test/support/run.js';
import {benchAnchor} from './anchor.js';
import {capture} from './capture.js';
import {writeDatabase} from './inputs/database.js';
import {hostSession} from './inputs/fleet.js';
import {writeHome} from './inputs/home.js';
import {secretsRecord, shapes, writeHistory, writeInvented} from './inputs/invented.js';
import {editedFileIn, logsIn} from './inputs/logs.js';
import {recorderKey, writePerathosLog} from './inputs/perathos-log.js';
import {transcriptsIn, writeRepeated} from './inputs/repeated.js';
import {copyDrills, copyStores} from './inputs/samples.js';
import {printHeading, printRow} from './measure.js';
import {benchFirstFindings, benchTui} from './tui.js';

const megabytes = 1e6;
const hasSamples = existsSync(sharedPath('samples'));
const described = hasSamples ? 'real samples' : 'invented sessions';
const remove = path => () => rmSync(path, {recursive: true, force: true});
const quick = (...argv) => ({argv, memory: false});
const sizeOf = folder => readdirSync(folder, {recursive: true}).reduce((bytes, name) => bytes + statSync(join(folder, name)).size, 0);

function transcript({folder}, bytes) {
  const path = join(folder, `transcript-${bytes}.jsonl`);
  if (existsSync(path)) return path;
  return hasSamples ? writeRepeated(path, bytes, transcriptsIn(sharedPath('samples/claude-code'))) : writeInvented(path, bytes, 'typical');
}

/** The real logs, if a folder of them was given, and how to call the input. */
function mainInput(bench) {
  if (!bench.logs) return {input: transcript(bench, 100 * megabytes), title: `100 MB of ${described}`};
  const logs = logsIn(bench.logs);
  const bytes = logs.reduce((sum, log) => sum + statSync(log).size, 0);
  return {input: bench.logs, title: `${logs.length} real logs, ${Math.round(bytes / megabytes)} MB`};
}

/** The yardstick: every line of the same files, parsed and printed. */
const jqOver = input => ['find', '-H', input, '-name', '*.jsonl', '-exec', 'jq', '-Rc', 'fromjson?', '{}', '+'];

/** Triage, sealing, verifying and looking up one file, each beside jq. Returns their times. */
function mainJobs({program, folder, time}, input, {rounds, label = '', goals = {}, memoryGoal}) {
  const bundle = join(folder, 'bundle');
  const file = editedFileIn(logsIn(input));
  const {jq, ...times} = time({
    'jq': jqOver(input),
    'triage': [program, 'triage', input],
    '--package': {argv: [program, '--package', input, '--out', bundle], before: remove(bundle)},
    'verify': [program, 'verify', bundle],
    ...file && {
      'recover --path NAME': [program, 'recover', input, '--path', file.name],
      'recover --path PATH': [program, 'recover', input, '--path', file.path],
    },
  }, rounds);
  remove(bundle)();
  for (const [job, result] of Object.entries(times)) printRow(`${label}\`${job}\``, result, 'jq', jq.seconds, {goal: goals[job], memoryGoal});
  return times;
}

const goals = {'triage': 0.35, '--package': 0.7, 'verify': 0.2, 'recover --path NAME': 0.18, 'recover --path PATH': 0.18};
const memoryGoal = 320;
const startGoals = {'--help': 2.5, 'triage --demo': 6};

function otherCommands({program, folder, time}, evidence, {rounds, beside, reference}) {
  const [bundle, zip, out] = ['sealed', 'sealed.zip', 'out'].map(name => join(folder, name));
  const job = (...args) => [program, ...args];
  const writing = (path, ...args) => ({argv: job(...args, '--out', path), before: remove(path)});
  const {other, ...times} = time({
    'other': reference,
    'triage --json': job('triage', '--json', evidence),
    'recover --json': job('recover', '--json', evidence),
    'recover --out': writing(out, 'recover', evidence),
    ...Object.fromEntries(['jsonl', 'csv', 'timesketch'].map(format => [`export --format ${format}`, job('export', '--format', format, evidence)])),
    'export --filter': job('export', '--format', 'jsonl', '--filter', 'kind:call commit', evidence),
    'report --format html': job('report', '--format', 'html', evidence),
    '--package --dry-run': job('--package', '--dry-run', evidence),
    '--package': writing(bundle, '--package', evidence),
    '--package, zip': writing(zip, '--package', evidence),
    'verify, zip': job('verify', zip),
    'triage of the bundle': job('triage', bundle),
  }, rounds);
  for (const [name, result] of Object.entries(times)) printRow(`\`${name}\``, result, beside, other.seconds);
  return bundle;
}

function executable({folder}) {
  const program = join(folder, `depose-tui-${thisPlatform}`);
  if (!existsSync(program)) buildExecutables([thisPlatform], folder);
  return program;
}

async function withBothPrograms(bench, title, job) {
  for (const [form, program] of Object.entries({package: bench.program, executable: executable(bench)})) {
    printHeading(`${title}: the ${form}`);
    await job({...bench, program});
  }
}

function besideNode({time}, jobs, rounds) {
  const {node, ...times} = time({node: quick('node', '-e', '0'), ...jobs}, rounds);
  for (const [name, result] of Object.entries(times)) printRow(`\`${name}\``, result, '`node -e 0`', node.seconds, {goal: startGoals[name]});
}

async function everyCommand(bench) {
  const {program} = bench;
  besideNode(bench, {
    '--help': quick(program, '--help'),
    'triage --demo': quick(program, 'triage', '--demo'),
    'rules check': quick(program, 'rules', 'check', 'git push --force'),
    'rules list': quick(program, 'rules', 'list'),
    'rules test': quick(program, 'rules', 'test'),
  }, 15);
  const bundle = otherCommands(bench, '--demo', {rounds: 3, beside: '`node -e 0`', reference: ['node', '-e', '0']});
  besideNode(bench, {
    'verify': [program, 'verify', bundle],
    ...Object.fromEntries(['show', 'catalog', 'rotate'].map(action => [`key ${action}`, [program, 'key', action]])),
    'key revoke': [program, 'key', 'revoke', randomBytes(32).toString('hex'), '--force'],
  }, 3);
  await benchAnchor(bench, '--demo', {rounds: 3});
}

/** Triage of each home, and the commands that write on all of them as one case. */
async function realHomes(bench, title, name, copyTo) {
  const [homes, out] = [name, 'out'].map(each => join(bench.folder, each));
  const names = copyTo(homes);
  if (names.length === 0) return console.log(`\n${title}: skipped, since ../shared is absent.`);
  return withBothPrograms(bench, title, ({program}) => besideNode(bench, {
    ...Object.fromEntries(names.map(each => [`triage --home ${each}`, [program, 'triage', '--home', join(homes, each)]])),
    'recover --out, all': {argv: [program, 'recover', homes, '--out', out], before: remove(out)},
    '--package, all': {argv: [program, '--package', homes, '--out', out], before: remove(out)},
    'verify, all': [program, 'verify', out],
  }, 3));
}

async function oneShape(bench, shape) {
  const input = writeInvented(join(bench.folder, 'shape.jsonl'), 5 * megabytes, shape);
  return withBothPrograms(bench, `5 MB of invented sessions, ${shape}`, each => mainJobs(each, input, {rounds: 3}));
}

export const parts = {
  main(bench) {
    const {input, title} = mainInput(bench);
    printHeading(`The main jobs: ${title}`);
    mainJobs(bench, input, {rounds: 3, goals, memoryGoal});
  },

  small: async bench => withBothPrograms(bench, 'Small input, the demo', everyCommand),

  drills: async bench => realHomes(bench, 'The drills', 'drills', copyDrills),

  stores: async bench => realHomes(bench, 'Each other agent\'s store', 'stores', copyStores),

  windows: async bench => oneShape(bench, 'Windows'),

  calls: async bench => oneShape(bench, 'small calls'),

  async commands(bench) {
    printHeading(`Other commands: 100 MB of ${described}`);
    const input = transcript(bench, 100 * megabytes);
    otherCommands(bench, input, {rounds: 1, beside: 'jq', reference: jqOver(input)});
    await benchAnchor(bench, input, {rounds: 1});
  },

  shapes(bench) {
    printHeading('Other shapes, 100 MB each');
    const path = join(bench.folder, 'shape.jsonl');
    for (const shape of shapes) mainJobs(bench, writeInvented(path, 100 * megabytes, shape), {rounds: 1, label: `${shape}: `});
    if (!hasSamples) return;
    const repeated = agent => writeRepeated(path, 100 * megabytes, transcriptsIn(sharedPath('samples', agent)));
    mainJobs(bench, repeated('codex'), {rounds: 1, label: 'Codex: '});
    appendFileSync(repeated('claude-code'), secretsRecord());
    mainJobs(bench, path, {rounds: 1, label: 'real samples with secrets: '});
  },

  executable(bench) {
    const {input, title} = mainInput(bench);
    printHeading(`The single executable: ${title}`);
    mainJobs({...bench, program: executable(bench)}, input, {rounds: 3, goals, memoryGoal});
  },

  home(bench) {
    printHeading('A home of 2,000 sessions, 100,000 history lines and 50 repositories');
    const {program, folder, environment} = bench;
    const home = writeHome(join(folder, 'large-home'), {sessions: 2000, bytes: 100 * megabytes, repositories: 50, environment});
    const history = writeHistory(join(home, '.zsh_history'), 100_000);
    const projects = join(home, '.claude/projects');
    const single = writeInvented(join(folder, 'shape.jsonl'), sizeOf(projects), 'typical');
    const times = bench.time({
      single: [program, 'triage', single], sessions: [program, 'triage', projects], whole: [program, 'triage', '--home', home],
      jq: ['jq', '-R', '.', history], history: [program, 'triage', history],
    }, 3);
    printRow('The sessions', times.sessions, 'one file of that size', times.single.seconds, {goal: 1.5});
    printRow('The history', times.history, '`jq -R .`', times.jq.seconds, {goal: 15});
    printRow('The whole home', times.whole, 'one file of that size', times.single.seconds);
  },

  async receipts({program, folder, time}) {
    printHeading('A Perathos log of 100,000 receipts');
    const log = join(folder, 'receipts.jsonl');
    await writePerathosLog(log, 100_000);
    const times = time({jq: ['jq', '-c', '.', log], verify: [program, 'verify-perathos', log, '--key', recorderKey]}, 3);
    printRow('`verify-perathos`', times.verify, 'jq', times.jq.seconds, {goal: 1.5});
  },

  fleet({program, folder, time}) {
    printHeading('A fleet: one zip to a host, each of about 170 events');
    const log = join(folder, 'host.jsonl');
    const bundles = Array.from({length: 200}, (_, index) => {
      const out = join(folder, `host-${index}.zip`);
      writeFileSync(log, hostSession(index));
      time({seal: quick(program, 'seal', log, '--host', `host-${index}`, '--out', out)}, 1);
      return out;
    });
    for (const command of ['triage', 'report']) {
      const {few, many} = time({few: [program, command, ...bundles.slice(0, 50)], many: [program, command, ...bundles]}, 3);
      printRow(`\`${command}\` of 200 bundles`, many, '50 bundles', few.seconds, {goal: 4});
    }
  },

  capture: async bench => withBothPrograms(bench, 'Capture', capture),

  async investigator(bench) {
    await benchTui(bench, 'the demo', '--demo');
    await benchTui(bench, `100 MB of ${described}`, transcript(bench, 100 * megabytes));
    await benchTui(bench, 'a million events', writeHistory(join(bench.folder, 'zsh_history'), 1_000_000), {sealing: false});
  },

  async opening(bench) {
    const {folder, environment, logs} = bench;
    const input = logs || writeHome(join(folder, 'opened-home'), {sessions: 1000, bytes: 1000 * megabytes, repositories: 10, environment});
    await benchFirstFindings(bench, logs ? mainInput(bench).title : 'a home of 1,000 invented sessions, 1 GB', input, jqOver(input));
  },

  database({program, folder, time}) {
    printHeading('A 2 GB database of invented sessions');
    const path = writeDatabase(join(folder, 'opencode.db'), 2000 * megabytes);
    const times = time({dump: ['sqlite3', path, 'select json(data) from part'], triage: [program, 'triage', path]}, 1);
    printRow('`triage`', times.triage, '`sqlite3`, printing every part', times.dump.seconds, {memoryGoal: 384});
    remove(path)();
  },

  async huge(bench) {
    printHeading(`Large input: ${described}`);
    const base = mainJobs(bench, transcript(bench, 100 * megabytes), {rounds: 3, label: '100 MB: ', goals, memoryGoal});
    const tenfold = mainJobs(bench, transcript(bench, 1000 * megabytes), {rounds: 1, label: '1 GB: ', goals, memoryGoal: 384});
    for (const job of Object.keys(base)) printRow(`Ten times the input: ${job}`, {seconds: tenfold[job].seconds}, '100 MB', base[job].seconds, {goal: 11});
    remove(transcript(bench, 1000 * megabytes))();
    const input = transcript(bench, 2000 * megabytes);
    mainJobs(bench, input, {rounds: 1, label: '2 GB: ', goals, memoryGoal: 512});
    otherCommands(bench, input, {rounds: 1, beside: 'jq', reference: jqOver(input)});
    await benchAnchor(bench, input, {rounds: 1});
    await benchTui(bench, '2 GB', input);
  },
};
