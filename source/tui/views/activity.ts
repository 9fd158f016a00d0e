import {needsLook, rank, type Finding} from '../../model/finding.ts';
import {timeSpanOf} from '../../report/context.ts';
import {indexFrom} from '../selection.ts';
import {zoneName} from '../text/clock.ts';
import {line, span, widthOf, type Line} from '../text/line.ts';
import type {Lookup} from './lookup.ts';
import {severityTones} from './words.ts';

const bars = '▁▂▃▄▅▆▇█';

/** How busy each moment was, with `!` where a step needs a look. It takes two binary searches to a column, however many events there are. */
export function activityStrip({opened, clock}: Lookup, width: number): ((selected: number | undefined) => Line) | undefined {
  const period = timeSpanOf(opened);
  if (!period) return undefined;
  // The rows below may show only the time of day, so the strip says which day it is.
  const [from, to] = [clock.full(period.from), clock.full(period.to)];
  const upTo = period.to - period.from < 600_000 ? 19 : 16;
  const start = line(span(`${from.slice(0, upTo)} `, 'faint'));
  const end = line(span(` ${to.slice(from.slice(0, 10) === to.slice(0, 10) ? 11 : 0, upTo)} ${zoneName(period.to, clock.zone)}`, 'faint'));
  const columns = Math.max(1, width - widthOf(start) - widthOf(end));
  const step = (period.to - period.from + 1) / columns;
  const columnOf = (time: number | undefined) => (time === undefined ? -1 : Math.floor((time - period.from) / step));

  const edges = Array.from({length: columns + 1}, (_, column) =>
    indexFrom(opened.shown, opened.timeline.positionAt(Math.ceil(period.from + column * step))));
  const counts = edges.slice(1).map((edge, column) => edge - edges[column]!);
  const busiest = Math.max(...counts);
  const worst = new Map<number, Finding>();
  for (const finding of opened.findings.filter(needsLook)) {
    const column = columnOf(finding.time);
    if (rank(finding.severity) > rank(worst.get(column)?.severity)) worst.set(column, finding);
  }

  return selected => {
    const here = selected === undefined ? -1 : columnOf(opened.timeline.entry(selected).time);
    return line(start, counts.map((count, column) => {
      const finding = worst.get(column);
      const sign = finding ? '!' : bars.charAt(count === 0 ? 0 : Math.ceil(count / busiest * (bars.length - 1)));
      const tone = finding ? severityTones[finding.severity] : 'faint';
      return span(sign, column === here ? 'selected' : tone);
    }), end);
  };
}
