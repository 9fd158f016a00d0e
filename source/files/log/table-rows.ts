// Earlier output that holds rows of a table which was then dropped or emptied.
import type {Attachments, Entry, Timeline} from '../../model/event.ts';
import {counted} from '../../util/text.ts';
import {commandAt, commandOutput, nameOfEvent} from './call-records.ts';
import {lineCount} from './fragments.ts';

const mostEventsSearched = 5000;
const mostCommandsRead = 300;

const query = /\bselect\s+(?!count\b|sum\b|m(?:in|ax)\b|avg\b|exists\b)[^;]{1,500}?\sfrom\s+([\w."`]+)/gi;
const dumps = /\.dump\b|\b(?:pg_dump|mysqldump|mariadb-dump)\b/;
const failure = /^(?:\w+: )?(?:parse )?error\b|^\(0 rows\)|^Empty set/im;

const bare = (name: string) => name.replace(/["`]|^.*\./g, '').toLowerCase();

function holdsRows(command: string, output: () => string, table: string) {
  if ([...command.matchAll(query)].some(([, name]) => bare(name!) === table)) return output().trim() !== '' && !failure.test(output());
  return dumps.test(command) && [...output().matchAll(/^(?:INSERT INTO|COPY) ([\w."`]+)/gm)].some(([, name]) => bare(name!) === table);
}

/** A note on the longest such output of the same session. The log does not show that it was the same database, or all the rows. */
export function rowsPrintedBefore(timeline: Timeline, attachments: Attachments, {position: loss, session}: Entry, table: string) {
  let best: {lines: number; position: number} | undefined;
  let commandsRead = 0;
  for (let position = loss; position >= Math.max(0, loss - mostEventsSearched) && commandsRead < mostCommandsRead; position--) {
    const entry = timeline.is(position, 'command') ? timeline.entry(position) : undefined;
    const event = entry?.kind === 'call' && entry.session === session && entry.outcome === 'completed' ? commandAt(timeline, position) : undefined;
    if (!event) continue;
    commandsRead++;
    const output = () => commandOutput(timeline, attachments, event)?.text ?? '';
    const lines = holdsRows(event.command, output, bare(table)) ? lineCount(output()) : 0;
    if (lines > (best?.lines ?? 0)) best = {lines, position};
  }

  if (!best) return undefined;
  const event = timeline.event(best.position);
  const place = event.origin ? ` (${event.origin.source.path}:${event.origin.line})` : '';
  return `some of its rows may be in the ${counted(best.lines, 'line')} that ${nameOfEvent(event)} printed earlier${place}`;
}
