// The original DEPOSE's store: one JSON object to a file, often indented, and a log of failures with one to a line.
import {failure, fileHashes} from '../../capture/readers/hook.ts';
import type {Capture, Reading} from '../../model/fact.ts';
import {jsonRecords, oddShape, unknownType} from '../../sources/json-record.ts';
import {countLineBreaks, startsWithByteOrderMark, type Reader, type Span} from '../../sources/reader.ts';
import {fields, fromIso, integer, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {actionOf} from '../claude-code/calls.ts';
import {commandLine} from './events.ts';

const toolNames = new Map([['bash', 'Bash'], ['edit', 'Edit'], ['write', 'Write']]);

type Particulars = Pick<Capture, 'phase' | 'tool' | 'text'> & Partial<Capture>;

function effect(record: Fields): Particulars {
  const tool = nonEmpty(record.toolName) ?? 'unknown';
  const exitCode = integer(record.exitCode);
  // Its hook runs after a success only, and often has no exit code to give.
  return {
    phase: 'after',
    tool,
    action: actionOf(tool),
    text: tool,
    exitCode,
    outcome: exitCode ? 'failed' : 'completed',
    files: fileHashes(record.files, 'postSha256', 'sizeBytes'),
  };
}

function start(record: Fields, argv: string[]): Particulars {
  const [program = '', operand] = argv;
  const files = fileHashes(record.fileArgs, 'preSha256', 'sizeBytes');
  const command = commandLine(argv);
  if (record.source !== 'claude-pretooluse') return {phase: 'exec', tool: program, argv, command, text: command, files};
  const tool = toolNames.get(program) ?? program;
  return tool === 'Bash'
    ? {phase: 'before', tool, action: 'shell', command, text: command, files}
    : {phase: 'before', tool, action: actionOf(tool), path: operand, text: operand ?? tool, files};
}

function read(line: Fields): Reading[] {
  const record = 'ulid' in line && 'payload' in line ? fields(line.payload) : line;
  const [time, session] = [fromIso(record.capturedAt), nonEmpty(record.sessionId)];
  const {kind} = record;
  if (kind === 'capture_failed') {
    return [failure(`DEPOSE could not record a call: ${textOf(record.message ?? record.errorClass)}`, time, session)];
  }

  if (kind !== undefined && kind !== 'effect' && kind !== 'execve') return [unknownType(kind, time)];
  const argv = list(record.argv).map(word => textOf(word));
  if (kind !== 'effect' && argv.length === 0) return [oddShape('A capture record', time)];
  const particulars = kind === 'effect' ? effect(record) : start(record, argv);
  return [{kind: 'capture', time, session, cwd: nonEmpty(record.cwd), inputHash: string(record.inputHash), detail: record, ...particulars}];
}

/** Only a record's own opening brace stands at the start of a line. */
function* spans(bytes: Buffer): Iterable<Span> {
  for (let from = startsWithByteOrderMark(bytes, 0) ? 3 : 0, line = 0; from < bytes.length;) {
    const next = bytes.indexOf('\n{', from) + 1 || bytes.length;
    let [begin, end] = [from, next];
    while (begin < end && bytes[begin]! <= 32) begin++;
    while (end > begin && bytes[end - 1]! <= 32) end--;
    if (end > begin) yield {start: begin, end, line: line + countLineBreaks(bytes.subarray(from, begin))};
    line += countLineBreaks(bytes.subarray(from, next));
    from = next;
  }
}

export const originalRecords: Reader = {
  format: 'depose-capture',
  title: 'DEPOSE capture records',
  agent: 'capture',
  role: 'capture',
  // Its first version gave a record no time.
  isDatedByFile: true,
  recognises: lines => /^\s*\{/.test(lines[0] ?? '') && lines.some(line => /(?<!\\)"captureSchemaVersion"\s*:/.test(line)),
  framing: {lastBoundary: bytes => bytes.lastIndexOf('\n{') + 1, spans},
  read: jsonRecords(read),
};
