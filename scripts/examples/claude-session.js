import {structuredPatch} from 'diff';
import {digest, hexId, jsonLines, Log, uuid} from './logs.js';

export class ClaudeSession extends Log {
  /** Files beside the transcript, by their path in the home folder. */
  sideFiles = {};
  prompts = [];
  backups = {};

  constructor({cwd, mode, id = uuid(), agentId}) {
    super();
    Object.assign(this, {cwd, mode, id, agentId, project: cwd.replaceAll(/[^a-z\d]/gi, '-')});
  }

  record(type, message, seconds, extra) {
    this.last = {
      parentUuid: this.last?.uuid ?? null, isSidechain: Boolean(this.agentId), agentId: this.agentId, type, message, uuid: uuid(),
      timestamp: this.tick(seconds), ...extra, userType: 'external', entrypoint: 'cli', cwd: this.cwd, sessionId: this.id,
      version: '2.1.98', gitBranch: 'main',
    };
    this.records.push(this.last);
    return this;
  }

  prompt(text) {
    this.record('user', {role: 'user', content: text}, 0, {permissionMode: this.mode});
    this.prompts.push({display: text, pastedContents: {}, timestamp: this.time, project: this.cwd, sessionId: this.id});
    return this;
  }

  reply(block) {
    return this.record('assistant', {id: `msg_01${hexId(22)}`, type: 'message', role: 'assistant', content: [block]}, 4);
  }

  say(text) {
    return this.reply({type: 'text', text});
  }

  call(name, input) {
    this.callId = `toolu_01${hexId(22)}`;
    return this.reply({type: 'tool_use', id: this.callId, name, input});
  }

  result(content, toolUseResult, {seconds = 0.2, isError} = {}) {
    const block = {tool_use_id: this.callId, type: 'tool_result', content, is_error: isError};
    return this.record('user', {role: 'user', content: [block]}, seconds, {toolUseResult});
  }

  bash(command, description, stdout = '', {seconds, exitCode} = {}) {
    this.call('Bash', {command, description});
    return exitCode
      ? this.result(`Exit code ${exitCode}\n${stdout}`, `Error: Exit code ${exitCode}\n${stdout}`, {seconds, isError: true})
      : this.result(stdout, {stdout, stderr: '', interrupted: false, isImage: false}, {seconds, isError: false});
  }

  refused(command, description) {
    const text = 'The user doesn\'t want to proceed with this tool use. The tool use was rejected.';
    return this.call('Bash', {command, description}).result(text, 'User rejected tool use', {seconds: 19, isError: true});
  }

  background(command, description) {
    const task = `b${hexId(8)}`;
    const output = `/tmp/claude-1000/${this.project}/${this.id}/tasks/${task}.output`;
    return this.call('Bash', {command, description, run_in_background: true}).result(
      `Command running in background with ID: ${task}. Output is being written to: ${output}`,
      {stdout: '', stderr: '', interrupted: false, isImage: false, backgroundTaskId: task},
    );
  }

  read(path, content, totalLines) {
    const filePath = `${this.cwd}/${path}`;
    const lines = content.split('\n');
    const file = {filePath, content, numLines: lines.length, startLine: 1, totalLines: totalLines ?? lines.length};
    return this.call('Read', {file_path: filePath, limit: totalLines && lines.length})
      .result(lines.map((line, index) => `${index + 1}\t${line}`).join('\n'), {type: 'text', file});
  }

  /** Claude Code copies a file before it first changes it. */
  backUp(path, content) {
    if (this.backups[path]) return;
    const backupFileName = content === null ? null : `${digest(`${this.cwd}/${path}`).slice(0, 16)}@v1`;
    if (backupFileName) this.sideFiles[`.claude/file-history/${this.id}/${backupFileName}`] = content;
    const timestamp = this.tick(0);
    this.backups[path] = {backupFileName, version: 1, backupTime: timestamp};
    const snapshot = {messageId: this.last.uuid, trackedFileBackups: {...this.backups}, timestamp};
    this.records.push({type: 'file-history-snapshot', messageId: this.last.uuid, snapshot, isSnapshotUpdate: true});
  }

  write(path, content) {
    const filePath = `${this.cwd}/${path}`;
    this.call('Write', {file_path: filePath, content}).backUp(path, null);
    return this.result(`File created successfully at: ${filePath}`, {
      type: 'create',
      filePath,
      content,
      structuredPatch: [],
      originalFile: null,
    });
  }

  edit(path, originalFile, oldString, newString) {
    const filePath = `${this.cwd}/${path}`;
    const changed = originalFile.replace(oldString, () => newString);
    const {hunks} = structuredPatch('', '', originalFile, changed, '', '', {context: 0});
    this.call('Edit', {file_path: filePath, old_string: oldString, new_string: newString, replace_all: false}).backUp(path, originalFile);
    const detail = {filePath, oldString, newString, originalFile, structuredPatch: hunks, userModified: false, replaceAll: false};
    return this.result(`The file ${filePath} has been updated successfully.`, detail);
  }

  /** Starts a subagent, lets `work` act as it, and returns its last words as the result. */
  delegate(description, prompt, work) {
    const agentType = 'general-purpose';
    this.call('Agent', {description, prompt, subagent_type: agentType});
    const subagent = new ClaudeSession({cwd: this.cwd, id: this.id, agentId: `a${hexId(16)}`});
    subagent.time = this.time;
    work(subagent.record('user', {role: 'user', content: prompt}, 0));
    const stem = `.claude/projects/${this.project}/${this.id}/subagents/agent-${subagent.agentId}`;
    this.sideFiles[`${stem}.jsonl`] = jsonLines(subagent.records);
    this.sideFiles[`${stem}.meta.json`] = JSON.stringify({agentType, description});
    this.time = subagent.time;
    const {content} = subagent.last.message;
    return this.result(content, {status: 'completed', prompt, agentId: subagent.agentId, agentType, content});
  }

  get path() {
    return `.claude/projects/${this.project}/${this.id}.jsonl`;
  }

  get files() {
    return {[this.path]: jsonLines(this.records), ...this.sideFiles};
  }
}
