import type {MaskedCase} from '../../case/masked-case.ts';
import type {Kind} from '../../model/fact.ts';
import {isFlagged, type Note} from '../../model/finding.ts';
import {clip, isoTime} from '../../util/text.ts';
import {createWitnessCheck} from '../context.ts';
import {byEvent} from '../groups.ts';
import {noteWords} from '../notes.ts';
import {sourceAt} from '../quotes.ts';

/** Makes the row of the event at a position. */
export function createRowReader(opened: MaskedCase, notes: readonly Note[] = []) {
  const notesOn = byEvent(notes);
  const witnessOf = createWitnessCheck(opened);

  return (position: number) => {
    const event = opened.timeline.event(position);
    const {origin, text} = event;
    const command = 'command' in event ? event.command : undefined;
    const affected = event.kind === 'gap' && event.affected?.[0] ? opened.timeline.positionOf(event.affected[0]) : undefined;
    return {
      id: event.id,
      time: isoTime(event.time),
      session: event.session ?? null,
      agent: event.agent,
      host: event.host ?? opened.host ?? null,
      kind: event.kind,
      subagent: event.subagent,
      tool: event.tool,
      toolUseId: 'toolUseId' in event ? event.toolUseId : undefined,
      command,
      dialect: command === undefined ? undefined : event.dialect ?? 'posix',
      path: 'path' in event ? event.path : undefined,
      outcome: event.outcome ?? (event.kind === 'call' ? 'unknown' : undefined),
      approval: event.approval,
      exitCode: 'exitCode' in event ? event.exitCode : undefined,
      seconds: event.kind === 'shell' ? event.seconds : undefined,
      existingPaths: event.kind === 'shell' ? event.existingPaths : undefined,
      witness: witnessOf(position),
      reason: event.kind === 'gap' ? event.reason : undefined,
      from: event.kind === 'ref' ? event.from : undefined,
      to: event.kind === 'ref' ? event.to : undefined,
      cwd: event.cwd,
      mode: event.mode,
      findings: opened.matchesAt(position).map(({rule, severity}) => ({rule, severity})),
      source: origin ? {path: origin.source.path, line: origin.line} : sourceAt(opened, affected ?? position),
      text,
      input: event.kind === 'call' ? event.input : undefined,
      notes: notesOn.get(event.id),
    };
  };
}

export type Row = ReturnType<ReturnType<typeof createRowReader>>;

export const approvalOf = ({approval}: Row) => approval && `${approval.decision} by ${approval.by}`;

const timeMeanings: Record<Kind, string> = {
  prompt: 'Prompt typed',
  brief: 'Subagent briefed',
  message: 'Agent message written',
  thinking: 'Agent reasoning written',
  call: 'Tool call issued',
  result: 'Tool result recorded',
  notice: 'Notice recorded',
  shell: 'Shell command entered',
  ref: 'Git ref moved',
  backup: 'File backup noted',
  capture: 'Execution captured',
  receipt: 'Receipt issued',
  gap: 'Gap in the record',
};

const longestMessage = 4000;

/** Timesketch refuses a record with no time, so the row must have one. */
export function timesketchRecord(row: Row, time: string) {
  const [worst] = row.findings;
  return {
    message: clip(`${row.tool ?? row.kind}: ${row.text}`, longestMessage),
    datetime: time.replace(/Z$/, '+00:00'),
    timestamp: Date.parse(time) * 1000,
    timestamp_desc: timeMeanings[row.kind],
    tag: isFlagged(worst?.severity) ? ['finding', worst!.severity] : [],
    data_type: `depose:${row.kind}`,
    event_id: row.id,
    // Timesketch's sessionizer keeps an object under `session_id`, and fails on a string there.
    agent_session_id: row.session ?? undefined,
    host: row.host ?? undefined,
    actor: row.agent,
    subagent: row.subagent,
    kind: row.kind,
    tool: row.tool,
    command: row.command && clip(row.command, longestMessage),
    path: row.path,
    outcome: row.outcome,
    approval: approvalOf(row),
    witness: row.witness,
    severity: worst?.severity,
    rule_id: worst?.rule,
    source_file: row.source.path ?? undefined,
    source_line: row.source.line ?? undefined,
    examiner_notes: row.notes?.map(note => noteWords(note)),
  };
}
