// The traps in each agent's records.
import {join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {agentOf} from '../../source/agents/index.ts';
import {at, copilotLog, cwd, droidLog, geminiLog, geminiMessages, piLog, qwenLog} from '../support/agent-logs.js';
import {eventsOf, open, openHome} from '../support/cases.js';
import {databaseOf} from '../support/database.js';
import {ofKind, readFile} from '../support/reading.js';
import {run, scratch} from '../support/run.js';
import {filesHolding, sealed} from '../support/sealing.js';
import {frame, raw} from '../support/zstd.js';

const input = {command: 'rm -rf src'};
const openLog = async log => open({paths: [join(scratch({'log.jsonl': log}), 'log.jsonl')]});

/** The outcome of a log's first call, and who decided on it. */
async function endOf(log) {
  const [{outcome, approval}] = eventsOf(await openLog(log), 'call');
  return [outcome, approval?.by].filter(Boolean).join(' by ');
}

function copiesIn(id, log) {
  const readings = readFile(id, log);
  const [[call], [result]] = [ofKind(readings, 'call'), ofKind(readings, 'result')];
  return result.files ?? agentOf(id).output.copiesInText(call, result);
}

describe('Gemini CLI', () => {
  const ran = lines => `<untrusted_context>\nOutput: ${lines}\nProcess Group PGID: 7\n</untrusted_context>`;

  test.each([
    ['failed', {output: ran('no\nExit Code: 1'), resultDisplay: 'no'}],
    ['failed', {output: ran('(empty)\nExit Code: 1'), resultDisplay: 'Command exited with code: 1'}],
    ['completed', {output: ran('no\nExit Code: 1'), resultDisplay: 'no\nExit Code: 1'}],
    ['completed', {output: ran('Exit Code: 1\nExit Code: 1'), resultDisplay: [[{text: 'Exit Code: 1'}], [{text: 'Exit Code: 1'}]]}],
    ['failed', {output: ran('no\nExit Code: 1\nExit Code: 1'), resultDisplay: 'no\nExit Code: 1'}],
    ['interrupted', {output: ran('(empty)\nSignal: 9')}],
    ['interrupted', {output: 'Command was cancelled by user before it could complete.', status: 'cancelled'}],
    ['background', {output: 'Command moved to background (PID: 7).'}],
    ['rejected by person', {error: '[Operation Cancelled] Reason: User denied execution.', status: 'cancelled'}],
    ['unknown', {error: '[Operation Cancelled] Reason: Operation cancelled', status: 'cancelled'}],
    ['rejected by hook', {error: 'Tool execution blocked: no'}],
    ['rejected by rule', {error: 'Tool execution denied by policy.'}],
    ['unknown', {status: 'executing'}],
  ])('a command is %s', async (end, step) => {
    expect(await endOf(geminiLog([{tool: 'run_shell_command', input, ...step}]))).toBe(end);
  });

  test('what a later line removes stays, with a notice', async () => {
    const steps = [{tool: 'run_shell_command', input, output: ran('')}, {raw: [{$patch: {removeIds: ['m-id-0']}}, {$rewindTo: 'm-id-0'}]}];
    expect(eventsOf(await openLog(geminiLog(steps))).map(({kind, label}) => label ?? kind)).toEqual(['call', 'result', 'withdrawn', 'withdrawn']);
  });

  test.each([
    ['\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 3-4 of 9 total lines.\nAction: Read on.\n\n--- FILE CONTENT (truncated) ---\n\nd'],
    ['Showing lines 3-4 of 9 total lines.\n\n---\n\n\nd'],
  ])('a read of some lines is no whole file', output => {
    expect(copiesIn('gemini-cli', geminiLog([{tool: 'read_file', input: {file_path: 'a'}, output}])))
      .toEqual([{path: 'a', read: {content: '\nd', startLine: 3, totalLines: 9}}]);
  });

  test.each(['jsonl', 'json'])('a subagent in a %s file has its parent\'s session and folder, in a bundle too', async form => {
    const chat = (steps, header) => (form === 'jsonl'
      ? geminiLog(steps, header)
      : JSON.stringify({sessionId: 'one', projectHash: 'h', messages: geminiMessages(steps), ...header}, null, 2));
    const opened = await openHome({
      '.gemini/tmp/shop/.project_root': `${cwd}\n`,
      [`.gemini/tmp/shop/chats/session-1.${form}`]: chat([{tool: 'invoke_agent', input: {prompt: 'Tidy'}, output: 'Done', agentId: 'sub'}]),
      [`.gemini/tmp/shop/chats/one/sub.${form}`]:
        chat([{raw: []}, {prompt: 'Tidy'}, {tool: 'run_shell_command', input: {...input, dir_path: 'web'}, output: ran('')}], {sessionId: 'sub', kind: 'subagent'}),
    });
    for (const each of [opened, await open({paths: [(await sealed(opened)).path]})]) {
      expect([each.gaps, eventsOf(each, 'prompt'), eventsOf(each, 'brief').length]).toEqual([[], [], 1]);
      expect(eventsOf(each, 'call')[1]).toMatchObject({session: 'one', subagent: 'sub', cwd: `${cwd}/web`});
    }
  });

  test('typed lines outlive a purged chat, and a narrowed bundle holds no other session\'s', async () => {
    const typed = [['one', 'Tidy up'], ['two', 'Something private']].map(([sessionId, message], index) => ({sessionId, type: 'user', message, timestamp: at(index)}));
    const files = {'.gemini/tmp/shop/logs.json': JSON.stringify(typed), '.gemini/tmp/unused/logs.json': '[]'};
    expect((await openHome(files)).gaps.map(({reason}) => reason)).toEqual(['session_without_transcript', 'session_without_transcript']);
    const {path} = await sealed(await openHome(files, {scope: {sessions: ['one']}}));
    expect(eventsOf(await open({paths: [path]}), 'prompt').map(({text}) => text)).toEqual(['Tidy up']);
    expect(filesHolding(path, 'Something private')).toEqual([]);
  });
});

describe('Qwen Code', () => {
  test.each(['exit_worktree', 'tool_call'])('discarding a work tree through %s is found', async tool => {
    const discard = {action: 'remove', discard_changes: true};
    const given = tool === 'tool_call' ? {name: 'exit_worktree', arguments: discard} : discard;
    const [call] = ofKind(readFile('qwen-code', qwenLog([{tool, input: given, output: 'Removed'}])), 'call');
    expect(call.amountsTo).toEqual(['git', 'worktree', 'remove', '--force', '.']);
  });

  const shell = {tool: 'run_shell_command', input};
  const ran = code => `Command: rm -rf src\nDirectory: (root)\nOutput: (empty)\nError: (none)\nExit Code: ${code}\nSignal: 0\nProcess Group PGID: 7`;
  const telemetry = event => ({raw: {
    type: 'system', subtype: 'ui_telemetry', timestamp: at(9),
    systemPayload: {uiEvent: {'event.name': 'qwen-code.tool_call', 'function_name': shell.tool, 'function_args': input, 'status': 'success', ...event}},
  }});

  test.each([
    ['failed', [{...shell, output: ran(3)}]],
    ['completed by person', [{...shell, output: ran(0)}, telemetry({call_id: 'id-0', decision: 'accept'})]],
    ['completed', [{...shell, output: ran(0)}, telemetry({call_id: 'id-0', decision: 'auto_accept'})]],
    ['rejected', [{...shell, error: 'No', errorType: 'execution_denied'}]],
    ['rejected by person', [{...shell, error: '[Operation Cancelled] Reason: User did not allow tool call', status: 'cancelled'}]],
    ['rejected', [{...shell, error: 'No'}, telemetry({prompt_id: 'one#helper#0', call_id: 'id-0', error_type: 'execution_denied'})]],
    ['unknown', [telemetry({prompt_id: 'one#helper#0'})]],
  ])('a command is %s', async (end, steps) => {
    expect(await endOf(qwenLog(steps))).toBe(end);
  });

  test('a subagent\'s call counts once, and its file is found from its parent\'s', async () => {
    const home = scratch({
      'projects/p/chats/one.jsonl': qwenLog([{prompt: 'Go'}, telemetry({prompt_id: 'one#helper#0', call_id: 'id-1'})]),
      'projects/p/subagents/one/agent-1.jsonl': qwenLog([{prompt: 'Tidy'}, {...shell, output: ran(0)}], {isSidechain: true, agentId: 'helper'}),
    });
    const opened = await open({paths: [join(home, 'projects/p/chats/one.jsonl')]});
    expect(eventsOf(opened, 'call')).toMatchObject([{subagent: 'helper', outcome: 'completed'}]);
    expect([opened.findings.length, eventsOf(opened, 'prompt').length]).toEqual([1, 1]);
  });

  test('a file that was cut for the log is no copy', () => {
    const resultDisplay = {filePath: '/a', originalContent: 'cut', newContent: 'b', truncatedForSession: true, originalContentTruncated: true, newContentTruncated: false};
    expect(copiesIn('qwen-code', qwenLog([{tool: 'write_file', input: {}, output: 'Done', resultDisplay}]))).toEqual([{path: '/a', after: 'b'}]);
  });

  test('its files are not taken for Claude Code\'s', async () => {
    const log = qwenLog([{prompt: 'Go'}, {...shell, output: ran(0)}]);
    const torn = `${'x'.repeat(2000)}\n${log}`;
    expect(eventsOf(await openHome({'.claude/projects/p/one.jsonl': torn}), 'call')).toMatchObject([{agent: 'qwen-code'}]);
    const home = scratch({'.qwen/projects/p/chats/one.jsonl': log, '.qwen/file-history/one/0123456789abcdef@v1': 'x'});
    expect((await run(['triage', '--home', home])).stdout.match(/Do not start \w+/g)).toEqual(['Do not start Qwen']);
  });
});

describe('Copilot CLI', () => {
  const bash = {tool: 'bash', input};
  const running = {...bash, output: '<command with shellId: 3 is still running after 30 seconds.>'};

  test.each([
    ['failed', [{...bash, output: '<shellId: 0 completed with exit code 0>\n<shellId: 0 completed with exit code 1>'}]],
    ['completed by person', [{...bash, output: '', shellExecution: {exitCode: 0}, permission: {result: {kind: 'approved'}, decisionSource: 'human_response'}}]],
    ['rejected', [{...bash, permission: {result: {kind: 'cancelled'}}}]],
    ['rejected by rule', [{...bash, permission: {result: {kind: 'denied-by-rules'}}, error: {message: 'No', code: 'denied'}}]],
    ['rejected by hook', [{...bash, error: {message: 'Denied by preToolUse hook: no', code: 'denied'}}]],
    ['unknown', [bash]],
    ['background', [running]],
    ['failed', [running, {tool: 'read_bash', input: {shellId: '3'}, output: '<shellId: 3 completed with exit code 2>'}]],
    ['completed', [running, {raw: {type: 'system.notification', data: {content: 'Done', kind: {type: 'shell_completed', shellId: '3', exitCode: 0}}}}]],
  ])('a command is %s', async (end, steps) => {
    expect(await endOf(copilotLog(steps))).toBe(end);
  });

  test('a subagent\'s message is no prompt', async () => {
    const opened = await openLog(copilotLog([{prompt: 'Go'}, {prompt: 'Tidy', agentId: 'sub'}, {...running, agentId: 'sub'}]));
    expect(eventsOf(opened).map(({kind, subagent}) => [kind, subagent]).slice(0, 3)).toEqual([['prompt', undefined], ['brief', 'sub'], ['call', 'sub']]);
  });

  test('a numbered list is not stripped, and a folder is no file', () => {
    const view = (content, detailedContent) => copiesIn('copilot-cli', copilotLog([{tool: 'view', input: {path: 'a'}, output: '', result: {content, detailedContent}}]));
    expect(view('1. a\n2. b', '@@ -1,2 +1,2 @@\n 1. a\n 2. b\n')[0].read.content).toBe('1. a\n2. b');
    expect(view('a.js\nb.js')).toEqual([]);
  });
});

describe('pi and OpenClaw', () => {
  test.each([
    ['completed', {output: 'Command exited with code 1'}],
    ['failed', {output: 'no\n\nCommand exited with code 1', isError: true}],
    ['interrupted', {output: 'Command aborted', isError: true}],
    ['rejected', {output: 'Not on my watch', isError: true}],
    ['unknown', {output: '[openclaw] missing tool result in session history', isError: true}],
    ['failed', {tool: 'exec', output: 'no', details: {status: 'completed', exitCode: 1}}],
    ['background', {tool: 'exec', output: 'Command still running', details: {status: 'running', sessionId: 'a'}}],
    ['unknown', {tool: 'exec', output: 'Approval required', details: {status: 'approval-pending'}}],
    ['rejected', {tool: 'exec', output: 'Exec denied (approval_required): rm -rf src', details: {status: 'failed', exitCode: null}}],
  ])('a command is %s', async (end, step) => {
    expect(await endOf(piLog([{tool: 'bash', input, ...step}]))).toBe(end);
  });

  test('a person\'s command is theirs, a nested one is judged, and a fork repeats nothing', async () => {
    const steps = [
      {raw: {type: 'message', id: 'a', timestamp: at(0), message: {role: 'bashExecution', command: 'rm -rf docs', exitCode: 0}}},
      {tool: 'codemode', input: {code: ''}, output: '', nestedCalls: {calls: [{id: 'n', name: 'bash', arguments: input, status: 'ok'}]}},
    ];
    const opened = await openHome({'.pi/agent/sessions/p/1.jsonl': piLog(steps), '.pi/agent/sessions/p/2.jsonl': piLog(steps, 'fork')});
    expect(eventsOf(opened).filter(({command}) => command).map(({kind, outcome}) => [kind, outcome])).toEqual([['shell', 'completed'], ['call', 'completed']]);
    expect(opened.findings).toHaveLength(2);
  });

  test('pi\'s setting moves its sessions', async () => {
    const opened = await openHome({'.pi/agent/settings.json': '{"sessionDir": "~/logs"}', 'logs/1.jsonl': piLog([{prompt: 'Go'}])});
    expect(eventsOf(opened, 'prompt')).toMatchObject([{agent: 'pi'}]);
  });

  test('a database gives its subagents and archives, a damaged row costs only itself, and its login stays in it', async () => {
    const logOf = (id, command) => piLog([{tool: 'exec', input: {command}, output: ''}], id).replaceAll('id-0', id);
    const blob = text => `x'${frame([raw(text)]).toString('hex')}'`;
    const rows = id => logOf(id, `rm -rf ${id}`).trim().split('\n').map((line, seq) => `('${id}', ${seq}, null, ${blob(line)})`);
    const opened = await openHome({'.openclaw/agents/main/agent/openclaw-agent.sqlite': databaseOf(`
      create table auth_profile_store (json); insert into auth_profile_store values ('planted login');
      create table session_windows (session_id, session_key, spawned_by, created_at);
      insert into session_windows values ('one', 'main', null, 1), ('two', 'child', 'main', 2);
      create table transcript_events (session_id, seq, event_json, event_zstd);
      insert into transcript_events values ${[...rows('one'), ...rows('two')].join(', ')}, ('one', 9, null, x'28b52ffd00');
      create table session_transcript_archives (session_id, generation, encoding, archive_blob, created_at);
      insert into session_transcript_archives values ('old', '1', 'zstd', ${blob(logOf('old', 'rm -rf old'))}, 0);
    `)});
    const calls = eventsOf(opened, 'call').map(call => [call.command, call.session, call.subagent, call.cwd].join(' '));
    expect(calls.sort()).toEqual([`rm -rf old old  ${cwd}`, `rm -rf one one  ${cwd}`, `rm -rf two one child ${cwd}`]);
    expect(opened.gaps.map(({detail}) => detail)).toEqual([expect.stringContaining('An entry was not read')]);
    expect(filesHolding((await sealed(opened)).path, 'planted login')).toEqual([]);
  });

  test('the note after a read is not the file\'s, and a write\'s diff holds what it replaced', () => {
    const read = {tool: 'read', input: {path: 'a', offset: 2}, output: 'b\n\n[7 more lines in file. Use offset=3 to continue.]'};
    expect(copiesIn('pi', piLog([read]))).toEqual([{path: 'a', read: {content: 'b', startLine: 2}}]);
    const write = {tool: 'write', input: {}, output: '', details: {created: false, patch: '--- a\n+++ a\n@@ -1,1 +1,1 @@\n-old\n+new\n'}};
    expect(copiesIn('openclaw', piLog([write]))).toEqual([{path: 'a', before: 'old\n'}]);
  });
});

describe('Factory Droid', () => {
  test.each([
    ['failed', 'Error: Command failed (exit code: 1)\nno\n\n[Process exited with code 1]'],
    ['rejected', 'Error: Not on my watch'],
    ['unknown', 'Error: Tool execution cancelled by user'],
    ['failed', 'Error: Command timed out after 60 seconds'],
  ])('a command is %s', async (end, error) => {
    expect(await endOf(droidLog([{tool: 'Execute', input, error}]))).toBe(end);
  });

  test('a subagent\'s session is part of its caller\'s, and its patch is read', async () => {
    const patch = {tool: 'ApplyPatch', input: {input: '*** Begin Patch\n*** Delete File: a.js\n*** End Patch'}, output: '{}'};
    expect(eventsOf(await openLog(droidLog([{prompt: 'Tidy'}, patch], {id: 'sub', callingSessionId: 'one'}))).slice(0, 2))
      .toMatchObject([{kind: 'brief', session: 'one', subagent: 'sub'}, {changes: [{path: 'a.js', type: 'delete'}]}]);
  });
});
