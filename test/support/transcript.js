import {randomUUID} from 'node:crypto';

/** Writes a Claude Code transcript step by step, one second to a record. */
export class Transcript {
  records = [];

  constructor({session = randomUUID(), cwd = '/home/dev/project', start = '2026-03-14T09:00:00Z', agentId, mode} = {}) {
    Object.assign(this, {session, cwd, agentId, mode, time: Date.parse(start)});
  }

  record(type, content, extra = {}) {
    this.time += 1000;
    this.records.push({
      parentUuid: this.records.at(-1)?.uuid ?? null, isSidechain: Boolean(this.agentId), agentId: this.agentId, cwd: this.cwd,
      sessionId: this.session, version: '2.1.150', type, message: {role: type, content}, uuid: randomUUID(),
      timestamp: new Date(this.time).toISOString(), ...extra,
    });
    return this;
  }

  prompt(text) {
    return this.record('user', text, {permissionMode: this.mode});
  }

  say(text) {
    return this.record('assistant', [{type: 'text', text}]);
  }

  /** A call with no result yet. */
  call(name, input, id = `toolu_${randomUUID()}`) {
    this.lastCall = id;
    return this.record('assistant', [{type: 'tool_use', id, name, input}]);
  }

  result(content, {isError, detail, id = this.lastCall} = {}) {
    return this.record('user', [{type: 'tool_result', tool_use_id: id, content, is_error: isError}], {toolUseResult: detail});
  }

  reject() {
    return this.result('The user doesn\'t want to proceed with this tool use. The tool use was rejected.', {isError: true});
  }

  bash(command, stdout = '', exitCode = 0) {
    this.call('Bash', {command});
    return exitCode === 0
      ? this.result(stdout, {detail: {stdout, stderr: '', interrupted: false}})
      : this.result(`Exit code ${exitCode}\n${stdout}`, {isError: true, detail: `Error: Exit code ${exitCode}\n${stdout}`});
  }

  write(filePath, content, originalFile = null) {
    const detail = {type: originalFile === null ? 'create' : 'update', filePath, content, originalFile, structuredPatch: []};
    return this.call('Write', {file_path: filePath, content}).result(`File written: ${filePath}`, {detail});
  }

  edit(filePath, oldString, newString, originalFile = null) {
    const detail = {filePath, oldString, newString, originalFile, replaceAll: false, userModified: false};
    return this.call('Edit', {file_path: filePath, old_string: oldString, new_string: newString})
      .result(`The file ${filePath} has been updated.`, {detail});
  }

  read(filePath, content, {startLine = 1, totalLines} = {}) {
    const lines = content.split('\n');
    const file = {filePath, content, startLine, numLines: lines.length, totalLines: totalLines ?? lines.length};
    return this.call('Read', {file_path: filePath})
      .result(lines.map((line, index) => `${startLine + index}\t${line}`).join('\n'), {detail: {type: 'text', file}});
  }

  /** Where Claude Code would keep it, relative to the home folder. */
  get path() {
    const project = `.claude/projects/${this.cwd.replace(/[^a-z\d]/gi, '-')}`;
    return this.agentId ? `${project}/${this.session}/subagents/agent-${this.agentId}.jsonl` : `${project}/${this.session}.jsonl`;
  }

  toString() {
    return this.records.map(record => `${JSON.stringify(record)}\n`).join('');
  }
}

/** The files of a home that holds these transcripts, for `scratch`. */
export const homeFiles = (...transcripts) => Object.fromEntries(transcripts.map(each => [each.path, String(each)]));
