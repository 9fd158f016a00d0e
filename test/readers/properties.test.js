import fc from 'fast-check';
import {expect, test} from 'vitest';
import {agentAndShellReaders} from '../../source/readers/logs.ts';
import {readFile} from './reading.js';

const settings = {seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200)};
const timeout = 60_000 + settings.numRuns * 20;

const patch = '*** Begin Patch\n*** Add File: a\n+b\n*** End Patch';
const script = 'const a = `x ${b}`; for (const c of ["d e"]) await tools.exec_command({cmd: a + c, workdir: "/w"})';
const item = payload => ({timestamp: '2026-03-14T09:00:00.000Z', type: 'response_item', payload});
const seeds = [
  {type: 'assistant', uuid: 'u', message: {content: [{type: 'tool_use', id: 't', name: 'Edit', input: {file_path: 'a', old_string: 'b', new_string: 'c'}}]}},
  {type: 'assistant', content: 'a', tool_calls: [{tool_name: 'Bash', input: {command: 'ls'}}]},
  {type: 'user', message: {content: [{type: 'tool_result', tool_use_id: 't', content: 'a'}]}, toolUseResult: {filePath: 'a', edits: [{}], structuredPatch: [{lines: ['+']}]}},
  {type: 'attachment', attachment: {type: 'queued_command', prompt: '<task-notification><status>failed</status></task-notification>'}},
  {type: 'file-history-snapshot', snapshot: {trackedFileBackups: {a: {backupFileName: 'b'}}}},
  {type: 'result', subtype: 'success', permission_denials: [{tool_use_id: 't'}]},
  {type: 'item.completed', item: {id: 'i', type: 'file_change', changes: [{path: 'a'}]}},
  {display: '[Pasted text #1]', pastedContents: {1: {content: 'a'}}, timestamp: 1, text: 'a', ts: 1},
  item({type: 'custom_tool_call', name: 'exec', call_id: 'c', input: script}),
  item({type: 'function_call', name: 'shell', call_id: 'c', arguments: JSON.stringify({command: ['apply_patch', patch]})}),
  item({type: 'function_call_output', call_id: 'c', output: [{text: 'Exit code: 1\nOutput:\n'}]}),
  {type: 'event_msg', payload: {type: 'item_completed', item: {type: 'FileChange', changes: {a: {type: 'update', unified_diff: '@@'}}}}},
];

/** A real-looking record with one value, at any depth, replaced. */
const altered = fc.tuple(fc.constantFrom(...seeds), fc.nat(16), fc.jsonValue({maxDepth: 2})).map(([seed, position, value]) => {
  let seen = 0;
  return JSON.stringify(seed, (_, original) => (seen++ === position ? value : original));
});
const spliced = fc.tuple(altered, fc.nat(200), fc.string(), altered).map(([first, length, junk, second]) => first.slice(0, length) + junk + second);
const historyText = fc.array(fc.constantFrom(
  '\n', '\n', '\r\n', '\\', '\0', ' ', '"', '\'', 'ls', 'if', 'fi', '<<E', 'E', '(', '#1700000000\n', ': 1700000000:0;', '- cmd: ', '  when: 17', 'é',
), {maxLength: 40, size: 'max'}).map(parts => parts.join(''));

test('any record gives at least one well-formed reading, from every reader', () => {
  fc.assert(fc.property(fc.oneof(altered, altered, spliced, historyText, fc.uint8Array()), content => {
    const bytes = Buffer.from(content);
    for (const reader of agentAndShellReaders) {
      reader.recognises(bytes.toString().split('\n'));
      const readings = reader.read(bytes);
      expect(readings).not.toHaveLength(0);
      for (const {kind, text, time = 0} of readings) {
        expect(kind === 'context' || kind === 'bookkeeping' || typeof text === 'string').toBe(true);
        expect(new Date(time).toISOString()).toMatch(/^\d{4}-/);
      }
    }
  }), settings);
}, timeout);

test.each(agentAndShellReaders.filter(({framing}) => framing))('$format covers every line, wherever its blocks end', ({format, framing}) => {
  fc.assert(fc.property(historyText, fc.integer({min: 1, max: 30}), (text, step) => {
    expect(readFile(format, text, step)).toEqual(readFile(format, text));
    const uncovered = Buffer.from(text);
    for (const {start, end} of framing.spans(Buffer.from(text))) uncovered.fill(0, start, end);
    expect(uncovered.toString()).toMatch(/^[\0\s]*$/);
  }), settings);
}, timeout);
