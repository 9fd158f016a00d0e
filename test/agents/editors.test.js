// Cursor, Copilot in VS Code, Kiro and Antigravity. Their published files are in test/system/agents.test.js.
import {readFileSync} from 'node:fs';
import {basename, join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {cwd} from '../support/agent-logs.js';
import {eventsOf, open, openHome} from '../support/cases.js';
import {
  antigravitySteps, cursorChat, cursorCli, cursorEditor, cursorTranscript, kiroLog, lines, login, start, terminalPart, vscodeChat, vscodeRequest,
} from '../support/editor-logs.js';
import {run, runFile, scratch} from '../support/run.js';
import {filesHolding, sealed, token} from '../support/sealing.js';
import {frame, raw} from '../support/zstd.js';

const prompt = {prompt: 'Fix the price'};
const [price, content, sql] = [`${cwd}/src/price.js`, 'export const price = 5;\n', {sql: 'DROP TABLE orders'}];
const details = ({gaps}) => gaps.map(({detail}) => detail);
const outcomesOf = opened => eventsOf(opened, 'call').map(({text, outcome}) => `${text}: ${outcome}`);
const lostIn = async files => Object.fromEntries((await (await openHome(files)).recovery()).files.map(({path, state}) => {
  const {grade, content: bytes, fragments} = state();
  return [basename(path), [grade, bytes ? Buffer.from(bytes).toString() : fragments?.map(({text}) => text).join('')]];
}));
const systems = ['.config', 'Library/Application Support', 'AppData/Roaming'];

const editorPath = '.config/Cursor/User/globalStorage/state.vscdb';
const cliPath = '.cursor/chats/hash/one/store.db';
const transcripts = `.cursor/projects/${cwd.slice(1).replaceAll('/', '-')}/agent-transcripts/one`;
const workspace = '.config/Code/User/workspaceStorage/hash';
const chatPath = `${workspace}/chatSessions/one.json`;
const brain = '.gemini/antigravity-cli/brain/one/.system_generated/logs';

const inEditor = (command, output = '', more = {}) => ({tool: 'run_terminal_cmd', input: {command}, output, ...more});
const inCli = (command, output = '') => ({tool: 'Shell', input: {command}, output: `Exit code: 0\n\n${output}`});
const inVscode = (command, output = '', parts) => ({tool: 'run_in_terminal', input: {command}, output, parts});
const inAntigravity = (command, output = '') =>
  ({tool: 'run_command', input: {CommandLine: command, Cwd: cwd}, output: `The command completed successfully.\nOutput:\n${output}`});

const stores = [
  {
    title: 'Cursor\'s editor', path: editorPath, log: steps => cursorEditor(cursorChat(steps)), shell: inEditor, advice: 'Do not delete the chat in Cursor',
    write: {tool: 'write', input: {file_path: price, contents: content}, output: ''},
    mcp: {tool: 'mcp_db_run_sql', input: {name: 'run_sql', args: sql}, output: 'ok'},
    places: systems.map(system => editorPath.replace('.config', system)),
  },
  {
    title: 'Cursor\'s CLI', path: cliPath, log: cursorCli, shell: inCli, beside: {'.cursor/cli-config.json': login, '.config/cursor/auth.json': login},
    write: {tool: 'Write', input: {path: price, contents: content}, output: 'Wrote'},
    mcp: {tool: 'CallMcpTool', input: {server: 'db', toolName: 'run_sql', arguments: sql}, output: 'ok'},
    places: [cliPath, cliPath.replace('.cursor', '.config/cursor')],
  },
  {
    title: 'Copilot in VS Code', path: chatPath, log: steps => JSON.stringify(vscodeChat(vscodeRequest(steps))), shell: inVscode,
    advice: 'Do not go on with the chat in VS Code', beside: {[`${workspace}/state.vscdb`]: login, '.config/Code/User/mcp.json': login},
    write: {tool: 'create_file', input: {filePath: price, content}, output: 'The following files were successfully edited:'},
    mcp: {tool: 'mcp_db_run_sql', input: sql, output: 'ok'},
    places: [
      ...systems.map(system => chatPath.replace('.config', system)), chatPath.replace('Code', 'Code - Insiders'),
      chatPath.replace('.config/Code', '.vscode-server/data'), chatPath.replace('.config', '.var/app/com.visualstudio.code/config'),
      '.config/VSCodium/User/globalStorage/emptyWindowChatSessions/one.json',
    ],
  },
  {
    title: 'Kiro', path: '.kiro/sessions/cli/one.jsonl', log: kiroLog, beside: {'.kiro/sessions/cli/one.json': JSON.stringify({cwd})},
    shell: (command, stdout = '') => ({tool: 'shell', input: {command}, output: {exit_status: 'exit status: 0', stdout}}),
    write: {tool: 'write', input: {command: 'create', path: 'src/price.js', content}, output: 'Successfully created'},
    mcp: {tool: 'run_sql', input: sql, output: 'ok'},
  },
  {
    title: 'Antigravity', path: `${brain}/transcript_full.jsonl`, log: steps => lines(antigravitySteps(steps)), shell: inAntigravity,
    beside: {'.gemini/oauth_creds.json': login},
    write: {tool: 'write_to_file', input: {TargetFile: price, CodeContent: content}, output: 'Created file'},
    mcp: {tool: 'mcp_db_run_sql', input: sql, output: 'ok'},
  },
];

describe.for(stores)('$title', ({path, log, shell, write, mcp, beside, advice, places = [path]}) => {
  const stored = log([prompt, write, shell('env', `GITHUB_TOKEN=${token}`), shell('rm -rf src'), mcp, shell(`rm ~/${path}`)]);
  const files = {[path]: stored, ...beside};

  test('is judged and masked, and gives its file back from a narrowed bundle that holds no login', async () => {
    const opened = await openHome(files, {scope: {sessions: ['one']}});
    expect(opened.gaps).toEqual([]);
    expect(opened.findings.map(({matches}) => matches[0].family).sort()).toEqual(['database', 'filesystem', 'tracks']);
    const {path: bundle} = await sealed(opened);
    expect([filesHolding(bundle, login), JSON.stringify(eventsOf(opened)).includes(login)]).toEqual([[], false]);
    const exported = (await run(['export', bundle])).stdout;
    expect([exported.includes('GITHUB_TOKEN='), exported.includes(token)]).toEqual([true, false]);
    const out = join(scratch(), 'restored');
    await run(['recover', bundle, '--out', out, '--yes']);
    expect(readFileSync(join(out, price), 'utf8')).toBe(content);
  });

  test('has its own first aid, and prints no login', async () => {
    const {stdout, stderr} = await run(['triage', '--all', '--reveal-secrets'], {home: scratch(files)});
    expect([stdout.includes('rm -rf src'), (stdout + stderr).includes(login)]).toEqual([true, false]);
    expect(stdout.match(/Do not (?:delete the chat in Cursor|go on with the chat in VS Code)/g)).toEqual(advice ? [advice] : null);
  });

  test.each(places)('is found and protected at %s', async place => {
    const opened = await openHome({[place]: log([prompt, shell(`rm ~/"${place}"`)])});
    expect([opened.findings.map(({matches}) => matches[0].family), opened.gaps]).toEqual([['tracks'], []]);
  });

  test('gives the same calls from a folder and from an archive', async () => {
    const [home, archive] = [scratch(files), join(scratch(), 'home.tar')];
    await runFile('tar', ['-cf', archive, '-C', home, '.']);
    const callsIn = async request => eventsOf(await open(request), 'call').map(call => [call.id, call.cwd, call.outcome]);
    const calls = await callsIn({home});
    expect([calls.length, await callsIn({paths: [home]}), await callsIn({paths: [archive]})]).toEqual([5, calls, calls]);
  });
});

describe('Cursor', () => {
  const openEditor = async (rows, more) => openHome({[editorPath]: cursorEditor(rows), ...more});

  test('the editor\'s `completed` settles nothing', async () => {
    const opened = await openEditor(cursorChat([
      prompt,
      inEditor('a', '', {result: {rejected: true}, userDecision: 'rejected'}),
      inEditor('b', '', {result: {}, additionalData: {status: 'rejected'}}),
      inEditor('c', '', {result: {exitCode: 2}}),
      inEditor('d', '', {result: {output: 'half', rejected: true}}),
      inEditor('e', '', {result: {output: 'done'}}),
      inEditor('f', '', {result: {output: 'done'}, additionalData: {status: 'success'}}),
      inEditor('g', '', {status: 'cancelled'}),
      inEditor('h', '', {result: {isRunningInBackground: true}}),
    ]));
    expect(outcomesOf(opened)).toEqual(['a: rejected', 'b: rejected', 'c: failed', 'd: unknown', 'e: unknown', 'f: completed', 'g: unknown', 'h: background']);
    expect(eventsOf(opened, 'call').map(({approval}) => approval?.by)).toEqual(['person', ...Array(7).fill(undefined)]);
  });

  test('a deleted file comes back from the copy that an edit kept, and a result cannot name another row', async () => {
    const edit = (file, afterContentId) => ({tool: 'edit_file_v2', input: {relativeWorkspacePath: file}, result: {afterContentId}});
    const home = scratch({[editorPath]: cursorEditor({
      ...cursorChat([prompt, edit(price, 'composer.content.1'), edit('b', 'other'), {tool: 'delete_file', input: {target_file: 'src/price.js'}, result: {}}]),
      'composer.content.1': content, 'other': login,
    })});
    const [opened, out] = [await open({home}), join(scratch(), 'restored')];
    expect(JSON.stringify(eventsOf(opened))).not.toContain(login);
    await run(['recover', '--home', home, '--out', out, '--yes']);
    expect(readFileSync(join(out, price), 'utf8')).toBe(content);
  });

  test('paged, inline, withdrawn and orphaned messages are read, and a subagent is under its parent', async () => {
    const chat = (id, more) => cursorChat([{prompt: `for ${id}`}, inEditor(id)], {id, ...more});
    const {'composerData:inline': _, ...bubbles} = chat('inline');
    const opened = await openEditor({
      ...chat('paged', {fullConversationHeadersOnly: [], subagentComposerIds: ['child']}),
      'composerConvHeaders:paged:000000': [{bubbleId: 'paged-0'}, {bubbleId: 'paged-1'}],
      ...chat('child'),
      'composerData:inline': {conversation: Object.values(bubbles)},
      ...chat('withdrawn', {fullConversationHeadersOnly: [{bubbleId: 'lost'}]}),
      ...chat('orphan'), 'composerData:orphan': null,
    });
    expect(eventsOf(opened, 'call').map(({text, session, subagent}) => [text, session, subagent]).sort()).toEqual([
      ['child', 'paged', 'child'], ...['inline', 'orphan', 'paged', 'withdrawn'].map(id => [id, id, undefined]),
    ]);
    expect([eventsOf(opened, 'brief').length, eventsOf(opened, 'notice').map(({session}) => session)]).toEqual([1, ['withdrawn']]);
    expect(details(opened).sort()).toEqual([expect.stringContaining('missing or damaged'), expect.stringContaining('is no longer in the database')]);
  });

  test('an editor with only empty chats is no gap, and one with rows of an unknown kind is', async () => {
    const rows = {'composerData:new': {fullConversationHeadersOnly: []}};
    expect(details(await openEditor(rows, {'.bash_history': 'ls\n'}))).toEqual([]);
    expect(details(await openEditor({...rows, 'turn:new:1': {text: 'Go'}}))).toEqual([expect.stringContaining('no session was found')]);
  });

  test('the CLI\'s outcomes are read, also of calls that a summary took off the list', async () => {
    const steps = [prompt, inCli('a'), {...inCli('b'), output: 'Exit code: 1', how: {failure: {}}}, {...inCli('c'), output: 'No', how: {rejected: {}}}];
    const opened = await openHome({[cliPath]: cursorCli(steps, {summarised: 3})});
    expect([outcomesOf(opened), details(opened)]).toEqual([['a: completed', 'b: failed', 'c: rejected'], []]);
    expect(eventsOf(opened).map(({time}) => time)).toEqual([start, ...Array(6).fill(undefined)]);
  });

  test('a list of messages that is damaged costs only their order', async () => {
    const opened = await openHome({[cliPath]: cursorCli([prompt, inCli('a')], {root: Buffer.of(10, 255, 255)})});
    expect([outcomesOf(opened), details(opened)]).toEqual([['a: completed'], [expect.stringContaining('in the order of their rows')]]);
  });

  test('a transcript alone has no outcomes, and takes its folder from a path that fits its place', async () => {
    const opened = await openHome({
      [`${transcripts}/one.jsonl`]: cursorTranscript([prompt, {tool: 'Read', input: {path: price}}, inCli('rm -rf src')]),
      [`${transcripts}/subagents/child.jsonl`]: cursorTranscript([{prompt: 'Look'}, inCli('rm -rf docs')]),
    });
    const summaryOf = each => eventsOf(each, 'call').map(call => [call.text, call.outcome, call.time, call.session, call.subagent, call.cwd]).sort();
    expect(summaryOf(opened)).toEqual([
      [price, 'unknown', undefined, 'one', undefined, cwd],
      ['rm -rf docs', 'unknown', undefined, 'one', 'child', cwd],
      ['rm -rf src', 'unknown', undefined, 'one', undefined, cwd],
    ]);
    expect([opened.gaps, summaryOf(await open({paths: [(await sealed(opened)).path]}))]).toEqual([[], summaryOf(opened)]);
  });

  test('what the database holds too counts once, with the database\'s outcome', async () => {
    const opened = await openEditor(cursorChat([prompt, inEditor('rm -rf src', '', {result: {rejected: true}})]), {
      [`${transcripts}/one.jsonl`]: cursorTranscript([prompt, inCli('rm -rf src'), inCli('rm -rf src')]),
    });
    expect([eventsOf(opened, 'prompt').length, outcomesOf(opened).sort()]).toEqual([1, ['rm -rf src: rejected', 'rm -rf src: unknown']]);
  });

  test.each([['CURSOR_CONFIG_DIR', '.cursor'], ['XDG_CONFIG_HOME', '.config']])('%s moves the CLI\'s chats', async (variable, folder) => {
    const moved = scratch({[cliPath.replace('.cursor', folder === '.config' ? '.config/cursor' : folder)]: cursorCli([prompt, inCli('rm -rf src')])});
    expect((await run(['triage'], {env: {[variable]: join(moved, folder)}})).stdout).toContain('rm -rf src');
  });
});

describe('Copilot in VS Code', () => {
  const openChat = async (request, more) => openHome({[chatPath]: JSON.stringify(vscodeChat(request)), ...more});
  const confirmed = (command, isConfirmed, output) => ({...inVscode(command), output, parts: terminalPart(command, {isConfirmed})});

  test('an outcome and an approval are taken from the right part, and are never guessed', async () => {
    const opened = await openChat(vscodeRequest([
      prompt,
      inVscode('never shown', 'ERROR while calling tool: no terminal', []),
      confirmed('a', {type: 5}, 'The user chose to skip the tool call'),
      confirmed('b', {type: 0}),
      confirmed('c', {type: 4}, 'No such file\n\nCommand exited with code 1'),
      confirmed('d', {type: 2}, 'Done'),
      confirmed('e', true, 'The user cancelled the tool call.'),
      {tool: 'replace_string_in_file', input: {filePath: 'f', oldString: '1', newString: '2'}, output: 'String replacement failed: not found'},
    ]));
    expect(outcomesOf(opened)).toEqual(['never shown: unknown', 'a: rejected', 'b: rejected', 'c: failed', 'd: unknown', 'e: unknown', 'f: failed']);
    expect(eventsOf(opened, 'call').map(({approval}) => approval?.by)).toEqual([undefined, 'person', undefined, 'person', 'rule', undefined, undefined]);
    expect(eventsOf(opened, 'call').map(({time}) => time)).toEqual(Array(7).fill(undefined));
  });

  test('after a crash the parts alone give the commands, a subagent\'s too, and one that waited is not called refused', async () => {
    const response = [
      terminalPart('a', {toolId: 'vscode_get_terminal_confirmation', isConfirmed: {type: 4}}), terminalPart('a', {toolId: 'Run Shell Command', exitCode: 0}),
      terminalPart('b', {exitCode: 1, subAgentInvocationId: 'child'}), terminalPart('c', {isConfirmed: false}), {kind: 'novelty'},
    ];
    const opened = await openChat({...vscodeRequest([prompt]), response, result: undefined}, {[`${workspace}/workspace.json`]: '{"folder":"file:///c%3A/my%20shop"}'});
    expect(outcomesOf(opened)).toEqual(['a: completed', 'b: failed', 'c: unknown']);
    expect(eventsOf(opened, 'call').map(({subagent, approval, dialect}) => [subagent, approval?.by, dialect]))
      .toEqual([[undefined, 'person', 'powershell'], ['child', undefined, 'powershell'], [undefined, undefined, 'powershell']]);
    expect(eventsOf(opened, 'call')[0].cwd).toMatch(/^c:\/my shop$/i);
    expect(opened.gaps.map(({reason}) => reason).sort()).toEqual(['call_without_result', 'unknown_jsonl_line_type']);
  });

  test('a request that was undone stays, and a torn change costs only itself', async () => {
    const [first, second] = ['a', 'b'].map((id, index) => vscodeRequest([prompt, inVscode(id)], {requestId: id, timestamp: start + index}));
    const log = lines([{kind: 0, v: vscodeChat()}, {kind: 2, k: ['requests'], v: [first]}, {kind: 2, k: ['requests'], i: 0, v: [second]}]);
    const opened = await openHome({[`${chatPath}l`]: `${log}{"kind":1,"k`});
    expect([outcomesOf(opened), eventsOf(opened, 'notice').map(({label}) => label)]).toEqual([['a: completed', 'b: completed'], ['withdrawn']]);
    expect(details(opened)).toEqual([expect.stringContaining('the first on line 4')]);
  });

  test('the transcript gives the calls their times and adds what the chat lacks, but its `success` is no outcome', async () => {
    const events = ['a', 'b'].flatMap((command, index) => [
      ['tool.execution_start', {toolCallId: `request-${index}`, toolName: 'run_in_terminal', arguments: {command}}],
      ['tool.execution_complete', {toolCallId: `request-${index}`, success: true}],
    ]);
    const transcript = lines([['session.start', {sessionId: 'one', vscodeVersion: '1.119.0'}], ['user.message', {content: prompt.prompt}], ...events]
      .map(([type, data], index) => ({type, data, id: `e${index}`, timestamp: new Date(start + index * 1000).toISOString()})));
    const opened = await openChat(vscodeRequest([prompt, inVscode('a', '', terminalPart('a', {exitCode: 1}))]), {
      [`${workspace}/GitHub.copilot-chat/transcripts/one.jsonl`]: transcript,
    });
    expect([outcomesOf(opened), eventsOf(opened, 'call').map(({time}) => time - start)]).toEqual([['a: failed', 'b: unknown'], [2000, 4000]]);
    expect([eventsOf(opened).length, opened.gaps]).toEqual([5, []]);
  });

  test('an exported chat is known by its content, an unused one is no gap, and a newer one is', async () => {
    const exported = JSON.stringify({responderUsername: 'GitHub Copilot', requests: [vscodeRequest([prompt, inVscode('a')])]}, null, 2);
    expect(outcomesOf(await open({paths: [scratch({'chat.json': exported})]}))).toEqual(['a: completed']);
    expect(details(await openHome({[chatPath]: JSON.stringify(vscodeChat()), '.bash_history': 'ls\n'}))).toEqual([]);
    expect(details(await openHome({[chatPath]: '{"version":4,"sessionId":"one","turns":[{}]}'}))).toEqual([expect.stringContaining('newer version')]);
  });
});

describe('Kiro', () => {
  const path = '.kiro/sessions/cli/one.jsonl';
  const shell = (command, more) => ({tool: 'shell', input: {command}, output: {exit_status: 'exit status: 0'}, ...more});
  const error = output => ({output, status: 'error'});

  test('its success is not a command\'s, and an error is a refusal only in its own words', async () => {
    const log = kiroLog([
      prompt, shell('a', {output: {exit_status: 'exit status: 1'}}), shell('b', {output: {exit_status: 'signal: 9'}}),
      shell('c', error('Tool use was cancelled by the user')), shell('d', error('Tool use was denied by the user.')),
      shell('e', {...error('PreToolHook blocked the tool execution: no'), tool: 'execute_bash'}),
    ]);
    expect(outcomesOf(await openHome({[path]: log}))).toEqual(['a: failed', 'b: unknown', 'c: unknown', 'd: rejected', 'e: rejected']);
  });

  test('its tool for AWS is judged as the command that it runs', async () => {
    const input = {service_name: 'rds', operation_name: 'delete-db-instance', parameters: {DbInstanceIdentifier: 'orders', skip_final_snapshot: ''}};
    const opened = await openHome({[path]: kiroLog([prompt, shell('', {tool: 'use_aws', input})])});
    expect(outcomesOf(opened)).toEqual(['aws rds delete-db-instance --db-instance-identifier orders --skip-final-snapshot: completed']);
    expect(opened.findings).toHaveLength(1);
  });

  test('a person\'s words in the middle of a turn are a prompt, a subagent\'s task is none, and a summary is no gap', async () => {
    const steer = '[LIVE STEERING - New message from user]\n<user_message id="steer-1">\nKeep the drafts\n</user_message>';
    const more = [['ToolResults', {content: [{kind: 'text', data: steer}]}], ['Compaction', {summary: 'So far'}], ['Clear', null]];
    const opened = await openHome({
      [path]: kiroLog([prompt]) + lines(more.map(([kind, data]) => ({version: 'v1', kind, data}))),
      '.kiro/sessions/cli/two.jsonl': kiroLog([{prompt: 'Delete the drafts'}]),
      '.kiro/sessions/cli/two.json': JSON.stringify({cwd, parent_session_id: 'one', session_created_reason: 'subagent'}),
    });
    expect([eventsOf(opened, 'prompt').map(({text}) => text), opened.gaps]).toEqual([[prompt.prompt, 'Keep the drafts'], []]);
  });

  test('a compressed session keeps its id and its folder', async () => {
    const opened = await openHome({[`${path}.zst`]: frame([raw(kiroLog([prompt]))]), '.kiro/sessions/cli/one.json': JSON.stringify({cwd})});
    expect(eventsOf(opened, 'prompt')).toMatchObject([{session: 'one', cwd}]);
  });

  test('a file that it read comes back', async () => {
    const read = {tool: 'read', input: {operations: [{mode: 'Line', path: price}]}, output: content.trim()};
    const files = {[path]: kiroLog([prompt, read, shell('rm -rf src')]), '.kiro/sessions/cli/one.json': JSON.stringify({cwd})};
    expect((await lostIn(files))['price.js'][1]).toBe(content);
  });
});

describe('Antigravity', () => {
  const steps = antigravitySteps([prompt, {...inAntigravity('false'), output: 'The command failed with exit code: 1'}, inAntigravity('true')]);
  const encoded = steps.map(step => ({
    ...step,
    tool_calls: step.tool_calls?.map(({name, args}) => ({name, args: Object.fromEntries(Object.entries(args).map(([key, value]) => [key, JSON.stringify(value)]))})),
  }));

  test('its two files give one session, in whatever order their lines are', async () => {
    const [short, full] = [{[`${brain}/transcript.jsonl`]: lines(encoded.toReversed())}, {[`${brain}/transcript_full.jsonl`]: lines(steps)}];
    const behind = {[`${brain}/transcript_full.jsonl`]: lines(steps.slice(0, 3))};
    for (const files of [short, full, {...short, ...full}, {...short, ...behind}]) {
      const opened = await openHome(files);
      expect([outcomesOf(opened), opened.gaps]).toEqual([['false: failed', 'true: completed'], []]);
    }
  });

  const outcomesIn = async given => outcomesOf(await openHome({[`${brain}/transcript.jsonl`]: lines(given)}));

  test('an answer belongs to the call that its number names, and a malformed call did not run', async () => {
    const both = {...steps[1], tool_calls: [...steps[1].tool_calls, ...steps[3].tool_calls]};
    const second = {...steps[4], step_index: 3};
    const malformed = {...steps[2], source: 'SYSTEM', type: 'ERROR_MESSAGE', content: undefined, error: 'model output error: invalid tool call error'};
    expect(await outcomesIn([steps[0], both, steps[2]])).toEqual(['false: failed', 'true: unknown']);
    expect(await outcomesIn([steps[0], both, second])).toEqual(['false: unknown', 'true: completed']);
    expect(await outcomesIn([steps[0], both, malformed, second])).toEqual(['false: rejected', 'true: completed']);
  });

  test('one argument that is not encoded does not leave the command in quotes', async () => {
    const [{name, args}] = encoded[1].tool_calls;
    expect(await outcomesIn([steps[0], {...steps[1], tool_calls: [{name, args: {...args, toolSummary: 'Try it'}}]}, steps[2]])).toEqual(['false: failed']);
  });

  test('numbers that are used again after going back keep their own answers, and a step written twice counts once', async () => {
    const again = steps.slice(3).map(step => ({...step, step_index: step.step_index - 2}));
    expect(await outcomesIn([...steps.slice(0, 3), steps[1], ...again])).toEqual(['false: failed', 'true: completed']);
  });

  test('later versions\' answers, and the ends of background commands, give outcomes', async () => {
    const started = task => `Tool is running as a background task with task id: one/${task}\nTask Description: it`;
    const generic = antigravitySteps([
      prompt, ...Object.entries({a: 'The command exited with code 0.', b: 'Created At: then\nCommand exited with code 2.', c: started('c'), d: started('d')})
        .map(([command, output]) => ({...inAntigravity(command), output})),
    ]).map(step => (step.type === 'RUN_COMMAND' ? {...step, type: 'GENERIC', status: step.content.startsWith('Tool') ? 'RUNNING' : 'DONE'} : step));
    const content = '[Message] sender=one/c content=Task id "one/c" finished with result:\n\n\t\tThe command failed with exit code: 1\n';
    const end = {...generic.at(-1), step_index: generic.length, source: 'SYSTEM', type: 'SYSTEM_MESSAGE', status: 'DONE', content};
    expect(await outcomesIn([...generic, end])).toEqual(['a: completed', 'b: failed', 'c: failed', 'd: background']);
  });

  test('a file comes back from a view and the edits after it, and only in part from a view that was cut', async () => {
    const view = (path, rows) => ({
      tool: 'view_file', input: {AbsolutePath: path},
      output: `File Path: \`x\`\nTotal Lines: 3\nTotal Bytes: 8\nShowing lines 1 to 3\nThe following code has been modified to include a line number.\n${rows}\nThe above is all.`,
    });
    const edit = {tool: 'replace_file_content', input: {TargetFile: price, TargetContent: 'two', ReplacementContent: '2', AllowMultiple: false}, output: 'Made'};
    const log = antigravitySteps([
      prompt, view(price, '1: one\n2: two\n3: '), edit, view(`${cwd}/src/stock.js`, '1: one\n2: tw\n<truncated 4 bytes>\n: '), inAntigravity('rm -rf src'),
    ]);
    expect(await lostIn({[`${brain}/transcript.jsonl`]: lines(log)})).toEqual({'price.js': ['whole', 'one\n2\n'], 'stock.js': ['partial', 'one\n']});
  });
});

test('what a write with no recorded result asked for is offered, in doubt', async () => {
  const write = contents => ({tool: 'Write', input: {path: price, contents}});
  const log = cursorTranscript([prompt, write('first'), write(content), inCli('rm -rf src')]);
  expect(await lostIn({[`${transcripts}/one.jsonl`]: log})).toEqual({'price.js': ['partial', content]});
});

test('a file that Cursor\'s tool deleted is not taken again with its folder', async () => {
  const steps = [prompt, {tool: 'delete_file', input: {target_file: price}, result: {fileDeletedSuccessfully: true}}, inEditor('rm -rf src')];
  const opened = await openHome({[editorPath]: cursorEditor(cursorChat(steps))});
  expect((await opened.recovery()).taken.map(({path, position}) => [path, opened.timeline.event(position).tool])).toEqual([[price, 'delete_file']]);
});

test('what VS Code read of a file comes back, whole only if the read reached its end', async () => {
  const read = (name, output) => ({tool: 'read_file', input: {filePath: `${cwd}/src/${name}`, startLine: 1, endLine: 2}, output});
  const steps = [
    prompt, read('a.js', '```js\none\n\n```'), read('b.js', 'File: `b.js`. Lines 1 to 2 (9 lines total): \n```js\none\ntwo\n```'), read('c.js', 'one\ntwo'),
    inVscode(`rm -rf ${cwd}/src`),
  ];
  expect(await lostIn({[chatPath]: JSON.stringify(vscodeChat(vscodeRequest(steps)))}))
    .toEqual({'a.js': ['whole', 'one\n'], 'b.js': ['partial', 'one\ntwo\n'], 'c.js': ['partial', 'one\ntwo\n']});
});

test('a time in seconds, where milliseconds are usual, is not put in 1970', async () => {
  const opened = await openHome({[chatPath]: JSON.stringify(vscodeChat(vscodeRequest([prompt], {timestamp: start / 1000})))});
  expect(eventsOf(opened, 'prompt').map(({time}) => time)).toEqual([start]);
});

test('a time keeps the undated calls that may have come after it', async () => {
  const [first, second] = [0, 1].map(hour => vscodeRequest([prompt, inVscode(`step ${hour}`)], {requestId: `r${hour}`, timestamp: start + hour * 3_600_000}));
  const home = scratch({[chatPath]: JSON.stringify(vscodeChat(first, second))});
  const since = async minutes => eventsOf(await open({home, scope: {since: start + minutes * 60_000}}), 'call').map(({text}) => text);
  expect([await since(30), await since(90)]).toEqual([['step 0', 'step 1'], ['step 1']]);
});
