// An agent with tool names of its own, two of which mean something else to other agents. A test copies this to source/agents/.
import type {Call, Reading} from '../model/fact.ts';
import {anyRecord, jsonRecords} from '../sources/json-record.ts';
import {integer, textOf, type Fields} from '../util/json-values.ts';
import type {Agent} from './agent.ts';
import {actionsByTool} from './usual-tools.ts';

const actionOf = actionsByTool({shell: ['exec'], write: ['Read'], read: ['peek']});

function read(record: Fields): Reading[] {
  const [tool, toolUseId, subject, text] = [textOf(record.toy), textOf(record.id), textOf(record.on), textOf(record.text)];
  const context = {time: integer(record.at), session: textOf(record.chat), cwd: textOf(record.in)};
  const call: Call = {kind: 'call', tool, action: actionOf(tool), toolUseId, input: subject, text: subject, ...context};
  if (call.action === 'shell') call.command = subject;
  else call.path = subject;
  if (call.action === 'write') call.changes = [{type: 'write', path: subject, content: text}];
  const files = call.action === 'read' ? [{path: subject, before: text}] : undefined;
  return [call, {kind: 'result', toolUseId, text: 'done', outcome: 'completed', isError: false, files, ...context}];
}

export const toy: Agent = {
  id: 'toy',
  name: 'Toy Agent',
  tried: 'Only in this test',
  readers: [{
    format: 'toy-log',
    title: 'Toy log',
    agent: 'toy',
    role: 'transcript',
    recognises: anyRecord(record => 'toy' in record),
    read: jsonRecords(read),
  }],
  actionOf,
  home: {folder: '.toy', places: [{what: 'Toy logs', path: 'chats', format: 'toy-log'}]},
  logins: [String.raw`toy-login\.jsonl`],
  purges: {policy: 'Toy Agent keeps a log for a day', formats: ['toy-log'], advice: 'Do not start Toy Agent: it purges its logs.'},
};
