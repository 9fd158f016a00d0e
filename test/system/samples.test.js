import {execFileSync} from 'node:child_process';
import {copyFileSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {buffer} from 'node:stream/consumers';
import {describe, expect, test} from 'vitest';
import {eventsOf, open} from '../support/cases.js';
import {jsonLines, run, scratch, sharedPath} from '../support/run.js';

const expected = JSON.parse(readFileSync(sharedPath('samples/expected.json'), 'utf8'));

/** Each file is counted alone, away from its subagents. */
function alone(name) {
  const path = join(scratch(), 'evidence');
  copyFileSync(sharedPath('samples', name), path);
  return path;
}

describe.each(Object.entries(expected.transcripts))('%s', (name, values) => {
  test('gives the expected counts', async () => {
    const opened = await open({paths: [alone(name)]});
    const [source] = opened.sources;
    const [calls, results] = [eventsOf(opened, 'call'), eventsOf(opened, 'result')];
    expect({
      agent: source.format, bytes: source.bytes, sha256: source.sha256, lines: source.tally.lines, unparseable_lines: source.tally.gaps,
      tool_calls: calls.length,
      tool_results: results.length,
      shell_commands: calls.filter(({command}) => command !== undefined).length,
      file_edit_calls: calls.filter(({changes}) => changes).length,
      calls_without_result: calls.filter(({partner}) => partner === undefined).length,
      errored_results: results.filter(({isError}) => isError).length,
      first_time: new Date(source.firstTime).toISOString(),
      last_time: new Date(source.lastTime).toISOString(),
    }).toEqual(values);
  });

  test('has no gap but its unanswered calls, and seals and verifies', async () => {
    const out = join(scratch(), 'bundle');
    const sealed = await run(['--package', sharedPath('samples', name), '--out', out, '--json']);
    expect(sealed.json().counts.gaps).toBe(values.calls_without_result);
    expect((await run(['verify', out])).code).toBe(0);
  });
});

test.each(Object.entries(expected.histories))('%s is recognised by content and gives its entries', async (name, {entries}) => {
  const rows = jsonLines((await run(['export', '--format', 'jsonl', alone(name)])).stdout);
  expect(rows.map(({command, time, seconds = 0, existingPaths = []}) => [command, time && Date.parse(time) / 1000, seconds, existingPaths]))
    .toEqual(entries.map(({command, time, seconds = 0, paths = []}) => [command, time, seconds, paths]));
});

test.each(Object.entries(expected.reftable))('%s gives what git prints, with no objects and whatever git is installed', async (name, {ref, entries}) => {
  const opened = await open({paths: [sharedPath('samples', name)]});
  const bytes = await buffer(opened.bytesOf(opened.sources.find(source => source.ref === ref)));
  expect(String(bytes).trimEnd().split('\n').map(line => line.slice(41)))
    .toEqual(entries.map(entry => `${entry.new} ${entry.name} <${entry.email}> ${entry.time} ${entry.offset}\t${entry.message}`));
  expect(opened.gaps).toEqual([]);
});

test('a compressed rollout gives the same events as the plain one, and a cut one is a gap', async () => {
  const plain = alone('codex/bare-shell-and-patch.jsonl');
  const compressed = execFileSync('zstd', ['-c', plain]);
  const folder = scratch({'whole.jsonl.zst': compressed, 'cut.jsonl.zst': compressed.subarray(0, -200)});
  const story = async path => eventsOf(await open({paths: [path]})).map(({id, text}) => [id, text]);
  expect(await story(join(folder, 'whole.jsonl.zst'))).toEqual(await story(plain));
  expect((await open({paths: [join(folder, 'cut.jsonl.zst')]})).gaps.map(({reason}) => reason)).toContain('source_unreadable');
});
