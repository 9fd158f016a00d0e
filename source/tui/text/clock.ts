import {isoTime} from '../../util/text.ts';
import {minute} from '../../util/time.ts';

export type Zone = 'UTC' | 'local';

const offsetAt = (time: number, zone: Zone) => (zone === 'UTC' ? 0 : -new Date(time).getTimezoneOffset());

/** As `2026-03-14 09:30:00`. */
export const wallTime = (time: number, zone: Zone) =>
  isoTime(time + offsetAt(time, zone) * minute)!.slice(0, 19).replace('T', ' ');

/** `UTC`, or the offset from it that held at that time. */
export function zoneName(time: number, zone: Zone) {
  const offset = offsetAt(time, zone);
  return zone === 'UTC' ? zone : `${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset) * minute).toISOString().slice(11, 16)}`;
}

/** "Today 11:31", or else the date. */
export function dayOf(time: number | undefined, zone: Zone, now: number) {
  if (time === undefined) return 'undated';
  const [date, timeOfDay] = wallTime(time, zone).split(' ') as [string, string];
  return wallTime(now, zone).startsWith(date) ? `Today ${timeOfDay.slice(0, 5)}` : date;
}

export type Clock = {
  zone: Zone;
  /** For a column: always `width` cells, with as much of the date as differs within the evidence. */
  short(time: number | undefined): string;
  width: number;
  full(time: number | undefined): string;
  period(from: number | undefined, to: number | undefined): string;
};

export function createClock(zone: Zone, period: {from: number; to: number} | undefined): Clock {
  const [from, to] = [period?.from, period?.to].map(time => wallTime(time ?? 0, zone)) as [string, string];
  const skipped = [11, 5].find(length => from.slice(0, length) === to.slice(0, length)) ?? 0;
  const width = 19 - skipped;
  const full: Clock['full'] = time => (time === undefined ? 'time unknown' : `${wallTime(time, zone)} ${zoneName(time, zone)}`);
  return {
    zone,
    width,
    short: time => (time === undefined ? 'undated'.padEnd(width) : wallTime(time, zone).slice(skipped)),
    full,
    period: (start, end) => [...new Set([full(start), full(end)])].join(' to '),
  };
}
