import {spawnSync} from 'node:child_process';
import {hash} from 'node:crypto';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {hookRecords, shimRecord} from '../support/capture.js';
import {jsonLines, projectPath, run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

const password = 'Xq7vT2mKp9Lw4Rz';
const path = '/home/dev/project/app.conf';
const holding = text => ({files: [{path, sha256: hash('sha256', text), bytes: text.length}]});

function capturedHome() {
  const transcript = new Transcript({session: 's1'}).prompt('Go');
  const edit = (from, to) => hookRecords(transcript.edit(path, from, to), {phases: ['before'], ...holding(from)})
    + hookRecords(transcript, {phases: ['after'], ...holding(to)});
  const drop = ['psql', `postgres://app:${password}@db.example/shop`, '-c', 'DROP TABLE orders'];
  const hooks = [
    edit('a', 'b'),
    edit('changed in an editor', 'c'),
    hookRecords(transcript.call('Bash', {command: 'rm -rf ~/data'}).reject(), {phases: ['before']}),
    hookRecords(transcript.bash('ls'), {phases: ['after']}),
    hookRecords(transcript.bash('./migrate.sh')),
    hookRecords(transcript, {
      toolUseId: 'cut', input: {command: `git push --force https://app:${password}@git.example/shop main`}, cwd: '/elsewhere',
    }),
  ];
  const shims = shimRecord(transcript.time - 500, drop)
    + shimRecord(transcript.time - 400, ['rm', 'two\nlines'])
    + shimRecord(1e12, ['aws', 'other-day']);
  const common = {sessionId: 's2', cwd: '/srv', captureSchemaVersion: 3, inputHash: 'h'};
  const older = new Transcript({session: 's2', cwd: '/srv', start: '2026-01-01T00:00:00Z'}).prompt('Go').bash('make');
  return scratch({
    ...homeFiles(transcript, older),
    '.depose/captures/day.hook.jsonl': hooks.join(''),
    '.depose/captures/day.shim': shims,
    [`.depose/captures/${'A'.repeat(26)}.json`]:
      JSON.stringify(
        {...common, argv: ['bash', '-c', 'make'], source: 'claude-pretooluse', capturedAt: '2026-01-01T00:00:02.100Z'},
        undefined,
        2,
      ),
    [`.depose/captures/${'B'.repeat(26)}.json`]:
      JSON.stringify(
        {...common, kind: 'effect', toolName: 'Bash', exitCode: 0, files: [], capturedAt: '2026-01-01T00:00:02.900Z'},
        undefined,
        2,
      ),
  });
}

test.each([
  [[], 5], [['--session', 's1'], 4],
])('a bundle with captures (%j) passes both verifiers and shows what the home shows', async (scope, paired) => {
  const [home, bundle] = [capturedHome(), join(scratch(), 'bundle')];
  expect(await run(['--package', '--home', home, ...scope, '--out', bundle])).toMatchObject({code: 0});
  expect((await run(['verify', bundle])).stdout).toMatch(/intent-effect +OK.*file-continuity +OK.*\nPASS/s);
  expect(spawnSync('python3', [projectPath('test/conformance/check.py'), 'bundle', bundle], {encoding: 'utf8'})).toMatchObject({status: 0});

  const events = jsonLines(readFileSync(join(bundle, 'events.jsonl'), 'utf8'));
  expect(events.filter(({payload}) => payload.intentEventId)).toHaveLength(paired);
  expect(events.flatMap(({payload}) => payload.reason ?? []))
    .toEqual(['unwitnessed_file_change', 'intent_without_effect', 'effect_without_intent', 'capture_without_call']);

  const [live, sealed] = await Promise.all(
    [['--home', home, ...scope], [bundle]].map(async evidence => run(['triage', '--json', ...evidence])),
  );
  const shown = ({findings, gaps, counts}) =>
    [findings.map(({event, outcome, session}) => [event, outcome, session]), gaps.map(({event}) => event), counts];
  expect(shown(sealed.json())).toEqual(shown(live.json()));
  expect(live.json().findings).toHaveLength(3);
  const readable = ['events.jsonl', 'findings.json', 'narrative.md'].map(name => readFileSync(join(bundle, name), 'utf8'));
  expect([live.stdout, ...readable].filter(text => text.includes(password))).toEqual([]);
});
