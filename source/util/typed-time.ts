// A time as a person types it: an age, or a day and a time of day in either order, with or without a zone.
import {usageError} from './error.ts';
import {isoTime} from './text.ts';
import {day, hour, minute, parseTime} from './time.ts';

export type Zone = 'UTC' | 'local';

/** One meaning of a time. A day, or a time in the hour that the clocks repeat, has a `last` that is later than its `first`. */
export type Interpretation = {zone?: Zone; first: number; last: number};

/** `near` gives the day of a bare time of day. Without it, that is today. */
type Setting = {now: number; near?: number};

// A month and a year are at their longest, which keeps more.
const units: Array<[RegExp, number]> = [
  [/^s(?:ec(?:ond)?s?)?$/, 1000], [/^m(?:in(?:ute)?s?)?$/, minute], [/^h(?:(?:ou)?rs?)?$/, hour], [/^d(?:ays?)?$/, day],
  [/^w(?:(?:ee)?ks?)?$/, 7 * day], [/^mo(?:nth)?s?$/, 31 * day], [/^y(?:(?:ea)?rs?)?$/, 366 * day],
];
const months = 'january february march april may june july august september october november december'.split(' ');
const weekdays = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const indexIn = (names: string[], word = '') => (word.length < 3 ? -1 : names.findIndex(name => name.startsWith(word)));

const agePart = /(\d+(?:\.\d+)?) ?([a-z]+) ?(?:and )?/g;
const clockPart = /(?<=^| |\dt)(?:at )?(\d\d?)(?=:\d\d| ?[ap]m)(?::(\d\d)(:\d\d(?:\.\d+)?)?)? ?([ap]m)?(?: ?([+-]\d\d(?::?\d\d)?))?/;
const zonePart = /(?<![a-z])(z|utc|gmt|local)(?![a-z])(?:([+-])(\d\d?)(?::?(\d\d))?)?/;

const forms = 'Give an age (90m, 2 hours ago), a time (9:00, yesterday 2pm), a date (2026-03-14) or ISO 8601 (2026-03-14T09:30Z).';
const refusal = (text: string, cause = 'is not a time', remedy = forms) => usageError(`${text} ${cause}.`, remedy);
const tidied = (text: string) => text.toLowerCase().replace(/([ap])\.m\.?/, '$1m').replace(/(?:\s|,(?!\d))+/g, ' ').trim();
const padded = (number: string | number, length = 2) => String(number).padStart(length, '0');

/** What a clock in the zone shows at a time, as if that were UTC. */
const wall = (time: number, zone: Zone) => (zone === 'UTC' ? time : time - new Date(time).getTimezoneOffset() * minute);
const midnight = (time: number) => Math.floor(time / day) * day;

/** The times at which the zone's clock shows this. Where the clocks change there are two. */
function instants(shown: number, zone: Zone) {
  const either = [shown - day, shown + day].map(nearby => shown - (wall(nearby, zone) - nearby));
  const exact = either.filter(time => wall(time, zone) === shown);
  return exact.length > 0 ? exact : either;
}

/** In milliseconds. Undefined if the text is no age. */
export function ageOf(text: string) {
  const words = tidied(text).replace(/^(?:last |past |-)| ago$/g, '').replace(/^(?:an? |(?=[a-z]{3}))/, '1 ');
  if (words === '' || words.replace(agePart, '') !== '') return undefined;
  const parts = [...words.matchAll(agePart)].map(([, amount, unit]) => Number(amount) * (units.find(([name]) => name.test(unit!))?.[1] ?? Number.NaN));
  const age = parts.reduce((sum, part) => sum + part);
  if (Number.isNaN(age)) return undefined;
  if (/^\s*[\d.]+ ?M\b/.test(text)) throw refusal(text, 'could mean minutes or months', 'Write min or mo, as in 6min or 6mo.');
  return age;
}

/** The midnight of a day, on the wall clock. A date with no year is the latest such, or in the year of `near`. */
function dayOf(words: string, today: number, text: string, near?: number) {
  if (words === 'today' || words === 'yesterday') return words === 'today' ? today : today - day;
  const weekday = indexIn(weekdays, words.replace(/^last /, ''));
  if (weekday >= 0) return today - ((new Date(today).getUTCDay() - weekday + 7) % 7 || (words.startsWith('last') ? 7 : 0)) * day;

  const parts = words.replace(/(?<=\d)(?:st|nd|rd|th)\b/, '').split(/[ ,./-]+/).filter(part => indexIn(weekdays, part) < 0);
  const year = parts.find(part => /^\d{4}$/.test(part));
  const named = parts.find(part => indexIn(months, part) >= 0);
  const numbers = parts.filter(part => /^\d\d?$/.test(part)).map(Number);
  const [one = 0, other = 0] = named ? [indexIn(months, named) + 1, ...numbers] : numbers;
  if (!named && !year && numbers.length === 3) throw refusal(text, 'does not show which number is the year', 'Write it as 2026-03-14.');
  if (parts.length !== (year ? 3 : 2) || numbers.length !== (named ? 1 : 2)) return undefined;

  // 03-14 is how the investigator shows a day.
  const isMonthFirst = named !== undefined || parts[0] === year || /^\d\d-\d\d$/.test(words);
  const dated = (inYear: string | number, month: number, date: number) => `${inYear}-${padded(month)}-${padded(date)}`;
  const thisYear = new Date(near ?? today).getUTCFullYear();
  if (!isMonthFirst && one !== other && [one, other].every(number => number >= 1 && number <= 12)) {
    const remedy = `Write ${dated(year ?? thisYear, other, one)} or ${dated(year ?? thisYear, one, other)}: the year, the month, then the day.`;
    throw refusal(text, 'could have the day or the month first', remedy);
  }

  const [month, date] = isMonthFirst || one <= 12 ? [one, other] : [other, one];
  const found = (year ? [year] : [thisYear, thisYear - 1]).map(each => parseTime(dated(each, month, date)))
    .find(time => time !== undefined && (year !== undefined || near !== undefined || time <= today + day));
  if (found === undefined) throw refusal(text, 'names a day that the calendar lacks', 'Write the year, the month, then the day, as in 2026-03-14.');
  return found;
}

/** Takes a text apart: the time since midnight, the zone or its offset, and the words that are left for the day. */
function partsOf(text: string) {
  const words = tidied(text).replace(/\bnoon\b/, '12:00').replace(/\bmidnight\b/, '0:00').replace(/(?<=:\d\d),(?=\d)/, '.');
  const [clock = '', hours, minutes = '00', seconds = '', half, attached] = clockPart.exec(words) ?? [];
  const rest = words.replace(clock, ' ').replace(/(?<=\d)t /, ' ');
  const [zoneText = '', name, sign, zoneHours = '', zoneMinutes = '00'] = zonePart.exec(rest) ?? [];
  const offset = attached ?? (sign ? `${sign}${padded(zoneHours)}:${zoneMinutes}` : name && name !== 'local' ? 'Z' : undefined);
  const ofDay = half ? Number(hours) % 12 + (half === 'pm' ? 12 : 0) : hours;
  const sinceMidnight = ofDay === undefined ? undefined : parseTime(`1970-01-01T${padded(ofDay)}:${minutes}${seconds}`);
  const shift = offset === undefined ? undefined : parseTime(`1970-01-01T00:00${offset}`);
  if ((clock && sinceMidnight === undefined) || (half && Number(hours) > 12) || (offset && shift === undefined)) throw refusal(text);
  return {sinceMidnight, shift, isLocal: name === 'local', dayWords: tidied(rest.replace(zoneText, ' '))};
}

/** What a text can mean: one reading if it is an age or has a zone, and otherwise one for each zone. It throws if it is no time. */
export function readingsOf(text: string, {now, near}: Setting): Interpretation[] {
  if (text.length > 100) throw refusal(`${text.slice(0, 100)}…`);
  const age = tidied(text) === 'now' ? 0 : ageOf(text);
  if (age !== undefined) return [{first: Math.max(0, Math.round(now - age)), last: Math.max(0, Math.round(now - age))}];

  const {sinceMidnight, shift, isLocal, dayWords} = partsOf(text);
  const zones: Zone[] = shift === undefined ? (isLocal ? ['local'] : ['UTC', 'local']) : ['UTC'];
  return zones.map(zone => {
    const dayAt = (time: number) => midnight(wall(time, zone) - (shift ?? 0));
    const isBareClock = dayWords === '' && sinceMidnight !== undefined;
    const start = isBareClock ? dayAt(near ?? now) : dayOf(dayWords, dayAt(now), text, near === undefined ? undefined : dayAt(near));
    if (start === undefined) {
      const abbreviation = /\b[a-z]{1,3}[sd]?t$/.exec(dayWords)?.[0];
      throw abbreviation && sinceMidnight !== undefined
        ? refusal(text, `has the zone ${abbreviation.toUpperCase()}, and such names differ from country to country`, 'Give an offset, as in 09:30+01:00.')
        : refusal(text);
    }

    const [from, to] = sinceMidnight === undefined ? [0, day - 1] : [sinceMidnight, sinceMidnight];
    const at = (time: number) => instants(start + time + (shift ?? 0), zone);
    return {zone: zones.length > 1 ? zone : undefined, first: Math.min(...at(from)), last: Math.max(...at(to))};
  });
}

/** A bare time of day that starts a period is on the day when this host's clock last showed it. */
function startReadings(text: string, now: number) {
  const readings = readingsOf(text, {now});
  if (ageOf(text) !== undefined || partsOf(text).dayWords !== '') return readings;
  const isAhead = readings.at(-1)!.first > now;
  return readings.length === 1
    ? readingsOf(`${isAhead ? 'yesterday' : 'today'} ${text}`, {now})
    : readingsOf(`${isoTime(wall(now, 'local') - (isAhead ? day : 0))!.slice(0, 10)} ${text}`, {now});
}

/** One end of a period, by the reading that makes the period longer. `notice` says so, if there was a choice. */
export function boundOf(text: string, end: 'first' | 'last', now: number) {
  const readings = end === 'first' ? startReadings(text, now) : readingsOf(text, {now});
  const [kept, other = kept] = readings.toSorted((a, b) => (end === 'first' ? a.first - b.first : b.last - a.last));
  const time = kept![end];
  if (time === other![end]) return {time};
  const local = `local time (${new Intl.DateTimeFormat().resolvedOptions().timeZone})`;
  const [taken, instead] = kept!.zone === 'UTC' ? ['UTC', 'local'] : [local, 'UTC'];
  const notice = `"${text}" has no zone, so it was read as ${taken}, which keeps more: ${end === 'first' ? 'from' : 'up to'} `
    + `${isoTime(time)!.slice(0, 19).replace('T', ' ')} UTC. For the other reading, write "${text} ${instead}".`;
  return {time, notice};
}
