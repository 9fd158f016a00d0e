import {createHash} from 'node:crypto';
import {utimesSync} from 'node:fs';
import {join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {hookRecords, shimRecord} from '../support/capture.js';
import {CodexLog, lostFiles, openEvidence, openLogs} from '../support/recovery.js';
import {scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

const project = '/home/dev/project';

const recoveryOf = async log => (await openLogs([log])).recovery();
const lostBy = async log => Object.keys(lostFiles(await recoveryOf(log)));
const edited = name => new Transcript().edit(`${project}/${name}`, 'a', 'b', 'a\n');
const long = (type, size, name) => `${type}rw-r--r--@ 1 dev  staff  ${size} Mar 14 08:00 ${name}`;

describe('a deleted folder holds what a listing showed', () => {
  test.each([
    ['ls notes', 'a.md\nb c.md'],
    ['cd notes && ls -1F', 'a.md\nb c.md*\nempty/'],
    ['ls -la notes/', ['total 8', long('d', 64, '.'), long('-', 3, 'a.md'), long('-', 5, 'b c.md'), long('d', 64, 'v1.0')].join('\n')],
    ['ls -l src; ls -l notes', ['total 8', long('-', 3, 'x.js'), 'total 8', long('-', 3, 'a.md'), long('-', 5, 'b c.md')].join('\n')],
    ['ls -R | head -50', '.:\nnotes\nsrc\n\n./notes:\na.md\nb c.md\n\n./src:\nx.js'],
    ['ls notes/*.md', 'notes/a.md\nnotes/b c.md'],
    ['ls src && echo "--- notes" && ls notes', 'x.js\n--- notes\na.md\nb c.md'],
    ['pwd && git status --short && ls notes', `${project}\n M x.js\na.md\nb c.md`],
    ['find . -type f | sort', './notes/a.md\n./notes/b c.md\n./x.js'],
    ['tree', '.\n├── notes\n│   ├── a.md\n│   └── b c.md\n└── x.js\n\n1 directory, 3 files'],
    ['rg --files', 'notes/a.md\nnotes/b c.md\nx.js'],
    ['rg -n TODO', 'notes/a.md:1:TODO one\nnotes/b c.md:4:TODO two'],
    ['rg -n TODO notes | head -20', 'notes/a.md:1:TODO one\nnotes/b c.md:4:TODO two'],
    ['grep -rl TODO notes', 'notes/a.md\nnotes/b c.md'],
    ['wc -l notes/*', '  3 notes/a.md\n  4 notes/b c.md\n  7 total'],
    ['git status --porcelain -uall', '?? notes/a.md\n?? "notes/b c.md"'],
    ['git ls-files', 'notes/a.md\nnotes/b c.md'],
  ])('%s', async (command, output) => {
    expect(await lostBy(new Transcript().bash(command, output).bash('rm -rf notes'))).toEqual(['notes/a.md', 'notes/b c.md']);
  });

  test('a search tool\'s result', async () => {
    const log = new Transcript().call('Glob', {pattern: '**/*.md'}).result(`${project}/notes/a.md\n${project}/README.md`).bash('rm -rf notes');
    expect(await lostBy(log)).toEqual(['notes/a.md']);
  });

  test('a listing in the same command', async () => {
    expect(await lostBy(new Transcript().bash('ls notes && rm -rf notes', 'a.md'))).toEqual(['notes/a.md']);
  });

  test.each([
    ['ls notes | wc -l', '2.0'],
    ['ls notes; cat list.txt', 'a.md\nb.md'],
    ['ssh web ls notes', 'a.md'],
    ['ls notes', 'node_modules'],
  ])('but not output that may be something else: %s', async (command, output) => {
    expect(await lostBy(new Transcript().bash(command, output).bash('rm -rf notes'))).toEqual([]);
  });

  test('nor what a later listing left out, or what can be built again', async () => {
    const log = new Transcript().bash('find notes -type f', 'notes/a.md\nnotes/b.md\nnotes/node_modules/x/index.js')
      .bash('ls notes', 'b.md\nnode_modules').bash('rm -rf notes');
    expect(await lostBy(log)).toEqual(['notes/b.md']);
  });
});

describe('a discard takes what was uncommitted', () => {
  const longStatus = 'On branch main\nChanges to be committed:\n\tnew file:   new.js\n\nChanges not staged for commit:\n  (use "git add")\n'
    + '\tmodified:   a.js\n\tdeleted:    gone.js\n\nUntracked files:\n\tloose.js\n';

  test.each([
    ['git status', longStatus],
    ['git status -sb', '## main\n M a.js\n D gone.js\nA  new.js\n?? loose.js'],
    ['git status --short', 'M a.js\nA  new.js\n?? loose.js'],
    ['git status --porcelain=v2', '1 .M N... 100644 100644 100644 aa bb a.js\n1 A. N... 000000 100644 100644 00 bb new.js\n? loose.js'],
    ['git diff --stat; echo --; git diff --cached --name-only', ' a.js | 2 +-\n 1 file changed\n--\nnew.js'],
  ])('%s', async (command, output) => {
    expect(await lostBy(new Transcript().bash(command, output).bash('git reset --hard'))).toEqual(['a.js', 'new.js']);
    expect(await lostBy(new Transcript().bash(command, output).bash('git restore .'))).toEqual(['a.js']);
  });

  test.each([
    ['git add -A && git commit -m "Round prices"', ''],
    ['git commit -am wip && git push', '[main 3f2a9c1] wip'],
    ['git status', 'On branch main\nnothing to commit, working tree clean'],
    ['git status --short', ''],
    ['git stash', 'Saved working directory'],
  ])('%s makes a file safe', async (command, output) => {
    expect(await lostBy(edited('a.js').bash(command, output).bash('git reset --hard'))).toEqual([]);
  });

  test.each([
    ['git add b.js && git commit -m other', ''],
    ['git status --short | head -1', ' M b.txt'],
    ['git status --short src', ''],
    ['git stash && npm test && git stash pop', ''],
  ])('%s does not', async (command, output) => {
    expect(await lostBy(edited('a.js').bash(command, output).bash('git reset --hard'))).toContain('a.js');
  });

  test('a quiet clean takes untracked files, and a reset does not', async () => {
    const log = () => edited('a.js').bash('git status -s', ' M a.js\n?? notes/').bash('ls notes', 'n.md');
    expect(await lostBy(log().bash('git clean -fdq'))).toEqual(['notes/n.md']);
    expect(await lostBy(log().bash('git reset --hard'))).toEqual(['a.js']);
  });

  test('a dropped stash takes the edits that went into it', async () => {
    expect(lostFiles(await recoveryOf(edited('a.js').bash('git stash').bash('git stash drop')))).toEqual({'a.js': ['whole', 'b\n']});
  });
});

describe('moved and intact files', () => {
  test.each([['mv notes/a.md . && rm -rf notes', ['notes/b.md']], ['mv notes old && rm -rf notes', []]])('%s', async (command, lost) => {
    expect(await lostBy(new Transcript().bash('ls notes', 'a.md\nb.md').bash(command))).toEqual(lost);
  });

  test('a moved folder loses its files in their new place, with their content', async () => {
    const log = new Transcript().write(`${project}/notes/a.md`, 'a\n').bash('mv notes old').bash('rm -rf old');
    expect(lostFiles(await recoveryOf(log))).toEqual({'old/a.md': ['whole', 'a\n']});
  });

  test('a file that a failed command left in place', async () => {
    const log = new Transcript().bash('ls notes', 'a.md\nb.md').bash('rm -r notes', 'stopped', 1).bash('ls notes', 'b.md');
    expect(await lostBy(log)).toEqual(['notes/a.md']);
  });

  test('the disk shows what is untouched, missing, rewritten or back', async () => {
    const log = new Transcript();
    for (const name of ['back', 'missing', 'rewritten', 'untouched']) log.write(`${project}/notes/${name}.md`, 'a\n');
    const onDisk = {'project/notes/back.md': 'a\n', 'project/notes/rewritten.md': 'b\n', 'project/notes/untouched.md': 'a\n'};
    const home = scratch({...homeFiles(log.bash('find notes -mtime +1 -delete')), ...onDisk});
    utimesSync(join(home, 'project/notes/untouched.md'), new Date(log.time - 60_000), new Date(log.time - 60_000));
    const {files} = await (await openEvidence({home})).recovery();
    expect(files.map(({state}) => state().now)).toEqual(['same', 'missing', 'changed']);
  });
});

describe('a copy is held against what was seen later', () => {
  const read = () => new Transcript().write(`${project}/a.md`, 'one\ntwo\n');

  test.each([
    ['wc -l a.md', '2 a.md', '3 a.md'],
    ['ls -l a.md', long('-', 8, 'a.md'), long('-', 9, 'a.md')],
  ])('%s', async (command, same, other) => {
    expect(lostFiles(await recoveryOf(read().bash(command, same).bash('rm a.md')))['a.md'][0]).toBe('whole');
    expect(lostFiles(await recoveryOf(read().bash(command, other).bash('rm a.md')))['a.md'][0]).toBe('partial');
  });

  test('a size settles line endings that were not recorded', async () => {
    const log = new Transcript().read(`${project}/a.md`, 'one\ntwo\n').bash('wc -c a.md', '10 a.md').bash('rm a.md');
    expect(lostFiles(await recoveryOf(log))).toEqual({'a.md': ['whole', 'one\r\ntwo\r\n']});
  });

  test('a size from before the last change says nothing', async () => {
    const log = new Transcript().bash('wc -l a.md', '9 a.md').write(`${project}/a.md`, 'one\n').bash('rm a.md');
    expect(lostFiles(await recoveryOf(log))['a.md']).toEqual(['whole', 'one\n']);
  });
});

test.each([
  [[], 'rm -rf notes', 1],
  [['ls notes | head -1', 'a.md'], 'rm -rf notes', 1],
  [['ls notes', 'a.md\ndrafts'], 'rm -rf notes', 1],
  [['ls notes', 'a.md'], 'rm -rf notes', 0],
  [[], 'rm notes/a.md', 0],
  [[], 'git reset --hard', 1],
  [['git status -s', ' M a.js'], 'git reset --hard', 0],
])('after %j, %s has %i reasons why the list may be incomplete', async (first, command, count) => {
  const log = first.length > 0 ? new Transcript().bash(...first) : new Transcript();
  expect((await recoveryOf(log.bash(command))).incomplete).toHaveLength(count);
});

test('what an agent wrote into a build folder is offered, and scratch files elsewhere are not', async () => {
  const log = new Transcript().write(`${project}/build/deploy.sh`, 'go\n').write('/tmp/try/a.js', 'a\n').bash('rm -rf build /tmp/try');
  expect(lostFiles(await recoveryOf(log))).toEqual({'build/deploy.sh': ['whole', 'go\n']});
});

test('the model says who made a path, and whether it has another copy', async () => {
  const log = new Transcript().bash('ls old', 'a.md').bash('mkdir -p old new').bash('cp old/a.md keep.md').bash('rm -rf old new');
  const opened = await openLogs([log]);
  const {model} = await opened.recovery();
  const [, made, , removal] = opened.timeline.ofKind('call');
  expect(['old', 'new'].map(name => model.madeBy(`${project}/${name}`, removal))).toEqual([undefined, made]);
  expect(model.otherCopy(`${project}/old/a.md`, removal)).toBe(`${project}/keep.md`);
});

test('a file that a Codex patch adds is not overwritten, and one that it deletes is lost once', async () => {
  const recorded = (log, changes) => log.record('event_msg', {type: 'patch_apply_end', call_id: log.lastCall, success: true, changes});
  const log = new CodexLog();
  recorded(log.patch('*** Add File: docs/new.md\n+a'), {[`${project}/docs/new.md`]: {type: 'add', content: 'a\n'}});
  recorded(log.patch('*** Delete File: docs/old.md'), {[`${project}/docs/old.md`]: {type: 'delete', content: 'b\n'}});
  const recovery = await recoveryOf(log.bash('rm -r docs'));
  expect(recovery.taken.map(({path, how}) => [path, how])).toEqual([[`${project}/docs/old.md`, 'deleted'], [`${project}/docs/new.md`, 'deleted']]);
  expect(lostFiles(recovery)).toEqual({'docs/new.md': ['whole', 'a\n'], 'docs/old.md': ['whole', 'b\n']});
});

test('the agent\'s list of changed files names what has no diff', async () => {
  const paths = ['notes/a.md', 'notes/b.png'].map(name => `${project}/${name}`);
  const detail = {stdout: '', bashEditDiff: {files: [], changedFiles: paths, deletedFiles: paths}};
  expect(await lostBy(new Transcript().call('Bash', {command: 'rm -r notes'}).result('', {detail}))).toEqual(['notes/a.md', 'notes/b.png']);
});

describe('with capture installed', () => {
  const lostWith = async (log, files) => lostFiles(await (await openLogs([log], {files})).recovery());

  test.each([['one\n', 'whole'], ['two\n', 'partial']])('a hook\'s hash of %j makes the logged copy %s', async (text, grade) => {
    const log = new Transcript().write(`${project}/a.md`, 'one\n').bash('rm a.md');
    const files = [{path: `${project}/a.md`, sha256: createHash('sha256').update(text).digest('hex'), bytes: 4}];
    expect(await lostWith(log, {'.depose/captures/a.hook.jsonl': hookRecords(log, {phases: ['before'], files})})).toEqual({'a.md': [grade, 'one\n']});
  });

  test.each([
    ['rm -rf ./docs/$OUT/*', ['docs/a.md', 'docs/old'], false],
    ['rm -rf ./docs/$OUT/*; /bin/rm -rf $OTHER', ['docs/$OUT/*', '$OTHER'], true],
  ])('what a shim shows of the variables in %s', async (command, names, isUnknown) => {
    const log = new Transcript().bash(command);
    const files = {'.depose/captures/a.shim': shimRecord(log.time - 500, ['rm', '-rf', './docs//a.md', './docs//old'])};
    const {losses, incomplete} = await (await openLogs([log], {files})).recovery();
    expect(losses.map(({name}) => name.replace(`${project}/`, ''))).toEqual(expect.arrayContaining(names));
    expect([losses.some(({name}) => name.includes('$')), incomplete.some(({reason}) => reason.includes('is not recorded'))]).toEqual([isUnknown, isUnknown]);
  });

  test.each(['-f', '-rf'])('a shim shows what a pattern stood for in rm %s', async option => {
    const log = new Transcript().bash(`rm ${option} notes/*.md`);
    const lost = await lostWith(log, {'.depose/captures/a.shim': shimRecord(log.time - 500, ['rm', option, 'notes/a.md', 'notes/b c.md'])});
    expect(Object.keys(lost)).toEqual(['notes/a.md', 'notes/b c.md']);
  });
});
