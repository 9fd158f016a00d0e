const day = 86_400_000;
const units: Record<string, number> = {s: 1000, m: 60_000, h: 3_600_000, d: day, w: 7 * day};
const iso = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** A time as a user types it: ISO 8601, a date, or an age. With no offset it is UTC, as every time that we show is. */
export function parseTime(text: string, {now, endOfDay = false}: {now: number; endOfDay?: boolean}) {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(text.trim()) ?? [];
  if (amount && unit) return Math.max(0, now - Number(amount) * units[unit]!);

  const [, date, clock, zone = 'Z'] = iso.exec(text.trim()) ?? [];
  // Date.parse rolls 31 February over into March.
  if (!date || new Date(date).toJSON()?.slice(0, 10) !== date) return undefined;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  const time = Date.parse(`${date}T${clock ?? '00:00'}${offset}`);
  return Number.isNaN(time) ? undefined : time + (endOfDay && !clock ? day - 1 : 0);
}
