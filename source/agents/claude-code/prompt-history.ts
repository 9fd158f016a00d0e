// `history.jsonl` holds what was typed, and outlives the transcripts.
import type {Reading} from '../../model/fact.ts';
import {anyRecord, jsonRecords} from '../../sources/json-record.ts';
import type {Reader} from '../../sources/reader.ts';
import {fields, fromMilliseconds, nonEmpty, string, type Fields} from '../../util/json-values.ts';
import {entered} from '../usual-messages.ts';

function claudePrompt({display, pastedContents, timestamp, project, sessionId}: Fields): Reading[] {
  if (typeof display !== 'string') return [];
  // Long pastes are kept in another file, and then only their placeholder is known.
  const text = display.replace(/\[Pasted text #(\d+)(?: \+\d+ lines)?\]/g, (placeholder, id: string) =>
    string(fields(fields(pastedContents)[id]).content) ?? placeholder);
  return entered(text, {time: fromMilliseconds(timestamp), session: nonEmpty(sessionId), cwd: nonEmpty(project)});
}

export const claudePrompts: Reader = {
  format: 'claude-prompts',
  title: 'Claude Code prompt history',
  agent: 'claude-code',
  role: 'prompts',
  recognises: anyRecord(record => typeof record.display === 'string' && typeof record.timestamp === 'number'),
  read: jsonRecords(claudePrompt),
};
