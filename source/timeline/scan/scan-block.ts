// The first reading: records in, index rows out. It depends on nothing but the block, so any thread gives the same answer.
import {crc32} from 'node:zlib';
import {signsInCall, signsInResult} from '../../detect/effects/signs.ts';
import {judgeOf, type Judge} from '../../detect/judge.ts';
import type {Ruleset} from '../../detect/rules/ruleset.ts';
import {isJudged, type Call, type Capture, type Context, type Fact, type Reading, type Typed} from '../../model/fact.ts';
import {isFlagged, rank} from '../../model/finding.ts';
import type {Job} from '../../runtime/job.ts';
import {loneValues} from '../../secrets/answers.ts';
import {findSecrets, secretsIn, unreadSecrets} from '../../secrets/find.ts';
import {createVersionSearch} from '../../secrets/versions.ts';
import {isForeign} from '../../shell/dialects.ts';
import type {Block, Piece} from '../../sources/bytes/blocks.ts';
import {readerOf, readingsOf} from '../../sources/formats.ts';
import {countLineBreaks, recordsOf} from '../../sources/reader.ts';
import {
  actionCode, addUse, approvalCode, kindCode, lineCode, outcomeCode, type Mark, type PathUses, type ScannedBlock, type ScannedPiece,
} from '../index/scanned-block.ts';
import {flags, hashOf, Interned, Table} from '../index/table.ts';

type Scanned = ScannedBlock & {buffer: ArrayBuffer};
type ToJudge = {row: number; fact: Call | Typed | Capture};

/** Enough of a long text to tell it from another under the same id. */
const digestOf = (text: string) =>
  (text.length > 96 ? hashOf(text.slice(0, 48)) ^ (hashOf(text.slice(-48)) + text.length) : hashOf(text)) >>> 0;
const sameContext = (a: Context, b: Context) =>
  a.session === b.session && a.cwd === b.cwd && a.subagent === b.subagent && a.mode === b.mode && a.dialect === b.dialect;

/** A line that is in no record is bookkeeping only if it holds nothing but spaces, NULs or a byte order mark. */
function markBlankLines(lines: Uint8Array, bytes: Buffer) {
  const last = lines.lastIndexOf(lineCode.unaccounted);
  for (let line = 0, start = 0; line <= last; line++) {
    const end = bytes.indexOf(10, start) + 1 || bytes.length;
    if (lines[line] === lineCode.unaccounted && !/[^\s\0\uFEFF]/.test(bytes.toString('utf8', start, end))) lines[line] = lineCode.bookkeeping;
    start = end;
  }
}

type Findings = Pick<ScannedBlock, 'columns' | 'marks' | 'effects' | 'scriptsRun'>;

/** Which files the evidence holds is not known yet, so a command that runs one is judged again later. */
export function judgeAlone(judge: Judge, row: number, fact: ToJudge['fact'], {columns, marks, effects, scriptsRun}: Findings) {
  const readFile = (path: string) => {
    addUse(scriptsRun, row, path);
    return undefined;
  };

  const {matches, notAnalysed, files} = judge.fact(fact, {cwd: fact.cwd, readFile});
  if (notAnalysed !== undefined) marks.push({type: 'not-analysed', row, reason: notAnalysed});
  for (const {path} of files) addUse(effects, row, path);
  for (const sign of signsInCall(fact, files)) marks.push({type: 'sign', row, sign});
  if (isFlagged(matches[0]?.severity)) marks.push({type: 'flagged', row, matches, cwd: fact.cwd});
  columns.severity[row] = rank(matches[0]?.severity);
  columns.flags[row]! &= ~flags.onlyPrinting;
  if (files.length > 0 && files.every(({use}) => use === 'prints')) columns.flags[row]! |= flags.onlyPrinting;
}

class BlockScan {
  private readonly tools = new Interned<string>();
  private readonly marks: Mark[] = [];
  private readonly touches: PathUses = {rows: [], paths: []};
  private readonly effects: PathUses = {rows: [], paths: []};
  private readonly scriptsRun: PathUses = {rows: [], paths: []};
  private readonly toJudge: ToJudge[] = [];
  private readonly locateSecrets = createVersionSearch();
  private lastContext?: Context;

  constructor(private readonly judge: Judge, private readonly table: Table) {
    table.count = 0;
    this.tools.numberOf('', '');
  }

  scan({buffer, pieces}: Block): Scanned {
    const scanned = pieces.map(piece => this.scanPiece(piece, Buffer.from(buffer, piece.start, piece.end - piece.start)));
    // Judging them in one go keeps that code in the processor's cache, which saves an eighth of the whole run.
    const {marks, touches, effects, scriptsRun} = this;
    const found = {columns: this.table.columns, marks, effects, scriptsRun};
    for (const {row, fact} of this.toJudge) judgeAlone(this.judge, row, fact, found);
    return {columns: this.table.copy(), tools: this.tools.values, pieces: scanned, marks, touches, effects, scriptsRun, buffer};
  }

  private scanPiece({source, format, offset, afterOversizedRecord}: Piece, bytes: Buffer) {
    const reader = readerOf(format);
    const lineBreaks = reader ? countLineBreaks(bytes) : 0;
    const endsInLineBreak = !reader || bytes.at(-1) === 10;
    const lines = new Uint8Array(lineBreaks + (endsInLineBreak ? 0 : 1));
    const piece: ScannedPiece = {
      source, afterOversizedRecord, lineBreaks, endsInLineBreak, lines, endRow: 0, contexts: [], threads: [],
      sightings: format === 'tool-output' || format === 'task-output' ? findSecrets(bytes.toString()) : [],
    };

    this.lastContext = undefined;
    for (const {start, end, line} of reader ? recordsOf(reader, bytes) : []) {
      const record = bytes.subarray(start, end);
      const firstRow = this.table.count;
      const readings = readingsOf(reader!, record);
      for (let part = 0; part < readings.length; part++) this.take(readings[part]!, part, piece);
      const code = this.table.count === firstRow ? lineCode.bookkeeping
        : this.table.columns.kind[firstRow] === kindCode.gap ? lineCode.gaps : lineCode.events;
      const lastLine = line + (reader!.framing ? countLineBreaks(record.subarray(0, -1)) : 0);
      for (let each = line; each <= lastLine; each++) lines[each] = Math.max(lines[each]!, code);
      if (this.table.count === firstRow) {
        if (piece.key === undefined && 'opensSource' in readings[0]!) piece.key = crc32(record);
        continue;
      }

      const {columns} = this.table;
      const checksum = crc32(record);
      for (let row = firstRow; row < this.table.count; row++) {
        columns.offset[row] = offset + start;
        columns.length[row] = record.length;
        columns.line[row] = line;
        columns.checksum[row] = checksum;
      }

      if (readings.some(({kind}) => kind === 'gap')) this.markUnreadSecrets(record, readings, firstRow);
      columns.flags[firstRow]! |= flags.startsRecord;
      piece.key ??= checksum;
    }

    markBlankLines(lines, bytes);
    piece.endRow = this.table.count;
    return piece;
  }

  private take(reading: Reading, part: number, piece: ScannedPiece) {
    const {time} = reading;
    if (time !== undefined) {
      piece.firstTime = Math.min(piece.firstTime ?? time, time);
      piece.lastTime = Math.max(piece.lastTime ?? time, time);
    }

    let row = this.table.count;
    if (reading.kind === 'context') {
      const {session, subagent, cwd, mode, dialect, model} = reading;
      piece.version ??= reading.version;
      piece.contexts.push({row, carries: true, session, subagent, cwd, mode, dialect, model});
      return;
    }

    if (reading.kind === 'bookkeeping') {
      row = -1;
    } else {
      this.addRow(reading, part);
      if (!this.lastContext || !sameContext(this.lastContext, reading)) {
        const {session, subagent, cwd, mode, dialect} = reading;
        piece.contexts.push({row, carries: false, session, subagent, cwd, mode, dialect});
        this.lastContext = reading;
      }
    }

    const {thread} = reading;
    if (thread) piece.threads.push({row, id: hashOf(thread.id), parent: thread.parent ? hashOf(thread.parent) : undefined});
  }

  private addRow(fact: Fact, part: number) {
    const row = this.table.add();
    const {columns} = this.table;
    const {tool, action, toolUseId, outcome, changes, command} = fact as Partial<Extract<Fact, {kind: 'call'}>>;
    const identity = fact.identity ? hashOf(fact.identity) : 0;
    columns.time[row] = Math.floor(fact.time ?? 0);
    columns.part[row] = part;
    columns.ordinal[row] = fact.ordinal ?? 0;
    columns.kind[row] = kindCode[fact.kind];
    columns.outcome[row] = outcome ? outcomeCode[outcome] : 0;
    columns.flags[row] = (fact.time === undefined ? flags.undated : 0) | (outcome ? flags.closed : 0)
      | (fact.kind === 'call' && changes?.length ? flags.changesFiles : 0) | (command === undefined ? 0 : flags.command);
    columns.approval[row] = fact.approval ? approvalCode(fact.approval) : 0;
    columns.tool[row] = tool ? this.tools.numberOf(tool, tool) : 0;
    columns.action[row] = action ? actionCode[action] : 0;
    columns.identity[row] = identity;
    // A call counts as a copy only if all of its command is the same.
    columns.digest[row] = fact.kind === 'call' ? hashOf(fact.text) : digestOf(fact.text);
    columns.call[row] = toolUseId ? (toolUseId === fact.identity ? identity : hashOf(toolUseId)) : 0;
    columns.severity[row] = 0;
    if (isJudged(fact) && (command === undefined || !isForeign(fact.dialect))) this.toJudge.push({row, fact});
    this.markLinks(fact, row);
    this.markFiles(fact, row);
    this.markSecrets(fact, row);
    for (const sign of signsInResult(fact)) this.marks.push({type: 'sign', row, sign});
  }

  private markSecrets(fact: Fact, row: number) {
    for (const sighting of secretsIn(fact, this.locateSecrets)) this.marks.push({type: 'secret', row, sighting});
    for (const value of loneValues(fact)) this.marks.push({type: 'lone-value', row, value});
  }

  /** A gap quotes nothing, but its line can be shown raw and is sealed. */
  private markUnreadSecrets(record: Buffer, readings: readonly Reading[], firstRow: number) {
    const facts = readings.filter(reading => reading.kind !== 'context' && reading.kind !== 'bookkeeping');
    const row = firstRow + facts.findIndex(({kind}) => kind === 'gap');
    for (const sighting of unreadSecrets(record.toString(), facts)) this.marks.push({type: 'secret', row, sighting});
  }

  private markLinks(fact: Fact, row: number) {
    const {marks} = this;
    if (fact.sealedId) marks.push({type: 'sealed-id', row, id: fact.sealedId});
    if (fact.agent) marks.push({type: 'agent', row, agent: fact.agent});
    if (fact.kind === 'gap') marks.push({type: 'gap', row, reason: fact.reason, detail: fact.text, affected: fact.affected});
    if (fact.kind === 'call' && fact.delegates) marks.push({type: 'delegates', row, digest: digestOf(fact.delegates)});
    if ((fact.kind === 'call' || fact.kind === 'result') && fact.task) marks.push({type: 'task', row, task: fact.task});
    if ((fact.kind === 'result' || fact.kind === 'notice') && fact.ending) marks.push({type: 'ending', row, ending: fact.ending});
    if ((fact.kind === 'call' || fact.kind === 'result') && fact.doubt) marks.push({type: 'doubt', row, doubt: fact.doubt});
    if ((fact.kind === 'result' || fact.kind === 'notice') && fact.spawned) marks.push({type: 'spawned', row, subagent: fact.spawned});
    if (fact.kind === 'result' && fact.outputFile) marks.push({type: 'output-file', row, path: fact.outputFile});
  }

  private markFiles(fact: Fact, row: number) {
    if (fact.kind === 'backup') for (const {path} of fact.backups) addUse(this.touches, row, path);
    if (fact.kind === 'call' || fact.kind === 'capture') addUse(this.touches, row, fact.path);
    for (const change of (fact.kind === 'call' && fact.changes) || []) {
      addUse(this.touches, row, change.path);
      if (change.type === 'patch') addUse(this.touches, row, change.movedTo);
    }

    const copies = fact.kind === 'result' || fact.kind === 'notice' ? fact.files : undefined;
    if (copies?.length) this.table.columns.flags[row]! |= flags.holdingCopies | (copies[0]!.before === null ? flags.ofNewFile : 0);
    for (const copy of copies ?? []) {
      addUse(this.touches, row, copy.path);
      const match = this.judge.overwrite(copy);
      if (match) this.marks.push({type: 'overwrite', row, match});
    }
  }
}

export const scanJob: Job<Ruleset, Block, Scanned> = {
  worker: 'events',
  name: 'scan',
  prepare(ruleset) {
    const judge = judgeOf(ruleset);
    const table = new Table(1024);
    return block => new BlockScan(judge, table).scan(block);
  },
  inputBuffers: ({buffer}) => [buffer],
  outputBuffers: ({buffer}) => [buffer],
};
