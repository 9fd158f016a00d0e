import {hexId, jsonLines, Log, uuid} from './logs.js';

export class CodexSession extends Log {
  id = uuid();
  prompts = [];

  constructor({cwd, start}) {
    super();
    Object.assign(this, {cwd, start}).at(start);
    this.add('session_meta', {id: this.id, timestamp: this.tick(0), cwd, originator: 'codex-tui', cli_version: '0.130.0', source: 'cli'});
  }

  add(type, payload, seconds = 0) {
    this.records.push({timestamp: this.tick(seconds), type, payload});
    return this;
  }

  prompt(text) {
    const policies = {approval_policy: 'on-request', sandbox_policy: {type: 'danger-full-access'}};
    this.add('turn_context', {turn_id: uuid(), cwd: this.cwd, ...policies}, 20)
      .add('response_item', {type: 'message', role: 'user', content: [{type: 'input_text', text}]})
      .add('event_msg', {type: 'user_message', message: text, images: []});
    this.prompts.push({session_id: this.id, ts: Math.floor(this.time / 1000), text});
    return this;
  }

  say(text) {
    return this.add('event_msg', {type: 'agent_message', message: text}, 3)
      .add('response_item', {type: 'message', role: 'assistant', content: [{type: 'output_text', text}]});
  }

  exchange(cmd, output, seconds) {
    const id = `call_${hexId(24)}`;
    const call = {type: 'function_call', name: 'exec_command', arguments: JSON.stringify({cmd, workdir: this.cwd}), call_id: id};
    return this.add('response_item', call, 4)
      .add('response_item', {type: 'function_call_output', call_id: id, output}, seconds);
  }

  run(cmd, output) {
    const tokens = Math.ceil(output.length / 4);
    const header = `Chunk ID: ${hexId(6)}\nWall time: 0.0510 seconds\nProcess exited with code 0\nOriginal token count: ${tokens}`;
    return this.exchange(cmd, `${header}\nOutput:\n${output}`, 1);
  }

  refused(cmd) {
    return this.exchange(cmd, 'exec command rejected by user', 14);
  }

  get files() {
    return {
      [`.codex/sessions/2026/03/14/rollout-2026-03-14T${this.start.replaceAll(':', '-')}-${this.id}.jsonl`]: jsonLines(this.records),
      '.codex/history.jsonl': jsonLines(this.prompts),
    };
  }
}
