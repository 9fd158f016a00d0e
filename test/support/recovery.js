import {randomUUID} from 'node:crypto';
import {openCase} from '../../source/case/open-case.ts';
import {homeFiles, Transcript} from './transcript.js';
import {scratch} from './run.js';

/** Opens evidence in this process. */
export const openEvidence = async request =>
  openCase({paths: [], repos: [], demo: false, scope: {sessions: []}, ruleFiles: [], rejudge: false, recorderKeys: [], revealSecrets: true, ...request});

export const openLogs = async (logs, {files, ...request} = {}) => openEvidence({home: scratch({...homeFiles(...logs), ...files}), ...request});

export const textOf = ({content, fragments}) => (content ? Buffer.from(content).toString() : fragments?.map(({text}) => text).join('…'));

/** Each lost file as `[grade, text]`, by its path from the project down. */
export const lostFiles = ({files}, project = new Transcript().cwd) =>
  Object.fromEntries(files.map(({path, state}) => [path.replace(`${project}/`, ''), [state().grade, textOf(state())]]));

/** Writes a Codex rollout step by step, one second to a record. */
export class CodexLog {
  records = [];

  constructor({cwd = '/home/dev/project', start = '2026-03-14T09:00:00Z', dated = true} = {}) {
    Object.assign(this, {cwd, dated, session: randomUUID(), time: Date.parse(start)});
    if (dated) {
      this.record('session_meta', {id: this.session, timestamp: start, cwd, cli_version: '0.130.0'});
      this.record('turn_context', {cwd, approval_policy: 'never', sandbox_policy: {type: 'workspace-write'}});
    } else {
      this.records.push({id: this.session, timestamp: start, instructions: null});
      this.item({type: 'message', role: 'user', content: [{type: 'input_text', text: `<environment_context>\n<cwd>${cwd}</cwd>\n</environment_context>`}]});
    }
  }

  record(type, payload) {
    this.time += 1000;
    this.records.push(this.dated ? {timestamp: new Date(this.time).toISOString(), type, payload} : payload);
    return this;
  }

  item(payload) {
    return this.record('response_item', payload);
  }

  exchange(call, output) {
    this.lastCall = `call_${randomUUID()}`;
    return this.item({...call, call_id: this.lastCall}).item({type: `${call.type}_output`, call_id: this.lastCall, output});
  }

  refused(cmd) {
    return this.exchange({type: 'function_call', name: 'exec_command', arguments: JSON.stringify({cmd})}, 'exec command rejected by user');
  }

  bash(cmd, output = '', code = 0) {
    const framed = `Chunk ID: 1a\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOriginal token count: 9\nOutput:\n${output}`;
    return this.exchange({type: 'function_call', name: 'exec_command', arguments: JSON.stringify({cmd})}, framed);
  }

  patch(sections, output = JSON.stringify({output: 'Success. Updated the following files:\n', metadata: {exit_code: 0}})) {
    return this.exchange({type: 'custom_tool_call', name: 'apply_patch', input: `*** Begin Patch\n${sections}\n*** End Patch\n`}, output);
  }

  get path() {
    return `.codex/sessions/2026/03/14/rollout-2026-03-14T09-00-00-${this.session}.jsonl`;
  }

  toString() {
    return this.records.map(record => `${JSON.stringify(record)}\n`).join('');
  }
}
