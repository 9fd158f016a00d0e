import {stringify} from 'csv-stringify/sync';
import {clip, printableLines} from '../../util/text.ts';
import {noteWords} from '../notes.ts';
import {approvalOf, type Row} from './rows.ts';

const columns: Record<string, (row: Row) => string | number | null | undefined> = {
  id: row => row.id,
  time: row => row.time,
  host: row => row.host,
  session: row => row.session,
  agent: row => row.agent,
  subagent: row => row.subagent,
  kind: row => row.kind,
  tool: row => row.tool,
  toolUseId: row => row.toolUseId,
  outcome: row => row.outcome,
  exitCode: row => row.exitCode,
  witness: row => row.witness,
  severity: row => row.findings[0]?.severity,
  rules: row => row.findings.map(({rule}) => rule).join(' '),
  command: row => row.command,
  path: row => row.path,
  cwd: row => row.cwd,
  mode: row => row.mode,
  text: row => row.text,
  sourcePath: row => row.source.path,
  sourceLine: row => row.source.line,
  notes: row => row.notes?.map(note => noteWords(note)).join('\n'),
  approval: approvalOf,
  dialect: row => row.dialect,
};

// A spreadsheet's cell holds 32,767 characters, and a longer one spills into the rows below.
const longestCell = 32_000;

/** Evidence as a cell that a spreadsheet shows and does not compute, even if it trims spaces on import. */
function cellText(text: string) {
  const cut = clip(text, longestCell);
  const shown = /[^\n -~]/.test(cut) ? clip(printableLines(cut).join('\n'), longestCell) : cut;
  return /^\s+[=+@\uFF1D\uFF0B\uFF20\uFF0D-]/.test(shown) ? `'${shown}` : shown;
}

const options = {escape_formulas: true, record_delimiter: '\r\n', quoted_match: /[\n;]/, cast: {string: cellText}};

export function* csvLines(rows: Iterable<Row>) {
  const cells = Object.values(columns);
  yield stringify([Object.keys(columns)], options);
  for (const row of rows) yield stringify([cells.map(cell => cell(row))], options);
}
