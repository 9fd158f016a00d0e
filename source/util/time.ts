// Times in files. For a time that a person types, see typed-time.ts.

export const minute = 60_000;
export const hour = 3_600_000;
export const day = 86_400_000;

/** Date.parse rolls 31 February over into March. */
function isRealDay(date: string) {
  const day = Number(date.slice(-2));
  return day > 0 && (day <= 28 || new Date(`${date}T00:00Z`).getUTCDate() === day);
}

function millisecondsOf(date: string | undefined, text: string) {
  const time = date && isRealDay(date) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}

const iso = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** A time in a log: ISO 8601, in UTC if it has no offset. */
export function parseTime(text: string) {
  const [, date, clock = '00:00', zone = 'Z'] = iso.exec(text.trim()) ?? [];
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  return millisecondsOf(date, `${date}T${clock}${offset}`);
}

const rfc3339 = /^((?:\d{4}|[+-]\d{6})-\d\d-\d\d)T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

/** A time in a bundle, which allows RFC 3339 alone. */
export const parseRfc3339 = (text: string) => millisecondsOf(rfc3339.exec(text)?.[1], text);

const timeWithZone = /^\d{4}-\d\d-\d\dT.+(?:Z|[+-]\d\d:\d\d)$/;

/** A time in a receipt. NaN for what is not one, so that every comparison with it fails. */
export const instantOf = (value: unknown) => (typeof value === 'string' && timeWithZone.test(value) ? Date.parse(value) : Number.NaN);
