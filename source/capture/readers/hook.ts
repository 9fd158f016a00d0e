import {agentOf, presumedAgent} from '../../agents/index.ts';
import {outcomes, type FileHash, type GapFact, type Reading} from '../../model/fact.ts';
import {anyRecord, jsonRecords, oddShape, unknownType} from '../../sources/json-record.ts';
import type {Reader} from '../../sources/reader.ts';
import {fields, fromIso, integer, list, nonEmpty, string, type Fields} from '../../util/json-values.ts';
import {hour} from '../../util/time.ts';
import {hookVersion} from '../store-layout.ts';

/** A broken recorder fails at every call, so the same failure counts once in each hour. */
export const failure = (text: string, time: number | undefined, session: string | undefined): GapFact =>
  ({kind: 'gap', reason: 'capture_failed', text, time, session, identity: `capture_failed ${session} ${Math.floor((time ?? 0) / hour)}`});

export const fileHashes = (files: unknown, hashName: string, sizeName: string) => list(files).map(fields).flatMap((file): FileHash[] => {
  const path = nonEmpty(file.path);
  return path ? [{path, sha256: file[hashName] === null ? null : string(file[hashName]), bytes: integer(file[sizeName])}] : [];
});

function read(record: Fields): Reading[] {
  const {phase} = record;
  const [time, session, tool] = [fromIso(record.time), nonEmpty(record.session), nonEmpty(record.tool)];
  if (record.v !== hookVersion) return [unknownType(record.v, time)];
  // Records of 0.1.0 name no agent.
  const agent = nonEmpty(record.agent);
  const {hooks} = agentOf(agent ?? presumedAgent.id) ?? {};
  if (!hooks) return [unknownType(`${hookVersion} of ${agent}`, time)];
  if (phase === 'failed') {
    const cause = string(record.cause) ?? 'of an unknown fault';
    const what = record.by === 'copies' ? 'Capture could not keep copies for' : `The ${string(record.by) ?? 'hook'} could not record`;
    return [{...failure(`${what} a call, because ${cause}.`, time, session), agent}];
  }

  if (!tool || (phase !== 'before' && phase !== 'after')) return [oddShape('A capture record', time)];
  const {action, amountsTo, command, dialect, path = nonEmpty(fields(record.subject).file_path), changes, text} = hooks.callOf(tool, record.input ?? record.subject);
  return [{
    kind: 'capture', phase, time, agent, session, tool, action, amountsTo, command, dialect, path,
    text: command ?? path ?? (record.input === undefined ? tool : text),
    subagent: nonEmpty(record.subagent),
    cwd: nonEmpty(record.cwd),
    mode: nonEmpty(record.mode),
    toolUseId: nonEmpty(record.toolUseId),
    input: record.input,
    changes,
    outcome: outcomes.find(each => each === record.outcome),
    exitCode: integer(record.exitCode),
    files: fileHashes(record.files, 'sha256', 'bytes'),
    detail: record,
  }];
}

export const hookRecords: Reader = {
  format: 'capture',
  title: 'Hook capture records',
  agent: presumedAgent.id,
  role: 'capture',
  recognises: anyRecord(({v}) => string(v)?.startsWith('depose-hook/') ?? false, /^\{"v":"depose-hook\//),
  read: jsonRecords(read),
};
