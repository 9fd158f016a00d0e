import {fstatSync} from 'node:fs';
import {createRowReader, timesketchRecord, type Row} from '../../report/export/rows.ts';
import {notesInScope} from '../../report/notes.ts';
import type {Work} from '../../runtime/work.ts';
import {sumOf} from '../../util/lists.ts';
import {counted} from '../../util/text.ts';
import {enumFlag, defineCommand} from '../command.ts';
import {caseRequest, evidenceFlags, notesFlag, notesSoFar, warnOfBundles, withCase} from '../evidence-flags.ts';
import {jsonText, print, withProgress} from '../output.ts';

function* counting(positions: Uint32Array, rowAt: (position: number) => Row, onProgress: Work['onProgress']) {
  for (const [done, position] of positions.entries()) {
    if (done % 256 === 0) onProgress?.({step: 'Writing rows', done, total: positions.length});
    yield rowAt(position);
  }
}

function* jsonLines(rows: Iterable<Row>) {
  for (const row of rows) yield `${jsonText(row)}\n`;
}

function* timesketchLines(rows: Iterable<Row>) {
  for (const row of rows) if (row.time !== null) yield `${jsonText(timesketchRecord(row, row.time))}\n`;
}

const writers = {
  jsonl: jsonLines,
  csv: async (rows: Iterable<Row>) => (await import('../../report/export/csv.ts')).csvLines(rows),
  timesketch: timesketchLines,
};

export default defineCommand({
  usage: 'depose-tui export [evidence] --format jsonl|csv|timesketch [--filter QUERY]',
  about: 'Prints the timeline, one event to a row, with secrets masked.',
  flags: {
    format: {value: 'FORMAT', help: 'jsonl (the default), csv, or timesketch (JSON lines for its importer)'},
    filter: {value: 'QUERY', help: 'Only events that fit: free text and field:value, with ! to negate'},
    ...notesFlag,
    ...evidenceFlags,
  },
  examples: [
    'depose-tui export --demo --format jsonl',
    'depose-tui export --demo --format csv --filter \'kind:call !outcome:completed\'',
    'depose-tui export --format timesketch > timeline.jsonl',
  ],
  async run(paths, flags) {
    const format = enumFlag('--format', flags.format ?? 'jsonl', ['jsonl', 'csv', 'timesketch']);
    const {filter} = flags;
    const ownNotes = await notesSoFar(flags.notes);
    await withCase(await caseRequest(paths, flags), async opened => {
      await warnOfBundles(opened);
      const positions = filter === undefined ? opened.shown : await withProgress(async onProgress => opened.filter(filter, {onProgress}));
      const undated = format === 'timesketch' ? sumOf(positions, at => Number(opened.timeline.entry(at).time === undefined)) : 0;
      const rowAt = createRowReader(opened, await notesInScope(opened, ownNotes));
      const writeRows = async (onProgress?: Work['onProgress']) => print(await writers[format](counting(positions, rowAt, onProgress)));
      // Rows that go to a terminal, or through a pager, show their own progress, and a line of ours would break into them.
      await (fstatSync(process.stdout.fd).isFile() ? withProgress(writeRows) : writeRows());
      if (undated > 0) {
        process.stderr.write(`Left out ${counted(undated, 'undated event')}: Timesketch needs a time. --format jsonl has them.\n`);
      }
    });
  },
});
