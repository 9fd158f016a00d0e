import {basename} from 'node:path';
import {anyRecord, jsonLines, jsonRecords} from '../../sources/json-record.ts';
import {nonEmpty, parseObject} from '../../util/json-values.ts';
import type {Agent} from '../agent.ts';
import {read} from './session.ts';
import {actionOf, copiesInText} from './tools.ts';

const [id, name] = ['kiro', 'Kiro CLI'];

export const kiro: Agent = {
  id,
  name,
  tried: '29 published sessions',
  readers: [{
    format: id,
    title: `${name} session`,
    agent: id,
    role: 'transcript',
    recognises: anyRecord(({version, kind}) => version === 'v1' && (kind === 'Prompt' || kind === 'AssistantMessage')),
    signature: /^\{"version":"v1","kind":"Prompt"/,
    read: jsonRecords(read),
  }],
  actionOf,
  home: {folder: '.kiro', places: [{what: `${name} sessions`, path: 'sessions/cli', format: id, isOptional: true}]},
  contextOfLog(search, path) {
    const stem = path.replace(jsonLines, '');
    const {cwd, parent_session_id: caller, session_created_reason: reason} = parseObject(search.text(`${name} session`, `${stem}.json`) ?? '') ?? {};
    // The reason is `subagent` for ordinary sessions too, and a rewind makes a session with a parent.
    const parent = reason === 'subagent' ? nonEmpty(caller) : undefined;
    return {session: parent ?? basename(stem), subagent: parent && basename(stem), cwd: nonEmpty(cwd)};
  },
  output: {copiesInText},
  protects: {'agent-settings': ['.kiro/agents/', '.kiro/settings/']},
};
