// A check of any format, and the list in which its outcome is recorded.
import {clip, withCommas} from '../util/text.ts';
import {FileFault} from './file-set.ts';

export type Status = 'OK' | 'WARN' | 'FAIL' | 'SKIPPED';
export type CheckResult = {name: string; status: Status; detail: string};
type Outcome = Omit<CheckResult, 'name'>;

export type Check<Subject> = {
  name: string;
  /** It is left out unless this earlier check was made, and did not fail. */
  needs?: string;
  /** It is left out if there is nothing for it to check. */
  applies?(subject: Subject): unknown;
  run(subject: Subject): Outcome | Promise<Outcome>;
};

export const pass = (detail = ''): Outcome => ({status: 'OK', detail});
export const warn = (detail: string): Outcome => ({status: 'WARN', detail});
export const fail = (detail: string): Outcome => ({status: 'FAIL', detail});
export const skip = (detail: string): Outcome => ({status: 'SKIPPED', detail});

export const failuresOf = (checks: readonly CheckResult[]) => checks.filter(({status}) => status === 'FAIL');

export const passIf = (holds: unknown, fault: string, detail?: string) => (holds ? pass(detail) : fail(fault));

export const failOn = (fault: string | undefined) => (fault === undefined ? pass() : fail(fault));

export const passUnless = (warnings: readonly string[], detail: string) =>
  (warnings.length > 0 ? warn([detail, ...warnings].join(' ')) : pass(detail));

/** A check that meets a `FileFault` has failed for that reason. */
export async function attempt(check: () => Outcome | Promise<Outcome>) {
  try {
    return await check();
  } catch (error) {
    if (error instanceof FileFault) return fail(error.message);
    throw error;
  }
}

const mostFaults = 3;
const mostWarningsOfAKind = 10;

type Row = {outcome: Outcome; faults: string[]; failures: number};

function resultOf(name: string, {outcome: {status, detail}, faults, failures}: Row): CheckResult {
  if (failures === 0) return {name, status, detail};
  const more = failures > faults.length ? `; and ${withCommas(failures - faults.length)} more` : '';
  return {name, status: 'FAIL', detail: faults.join('; ') + more};
}

/** A check may be recorded many times, and fails if it ever does. Past a few faults it only counts, so they cost no memory. */
export class Checklist {
  readonly #rows = new Map<string, Row>();
  readonly #warnings = new Map<string, {texts: string[]; count: number}>();

  constructor(private readonly onRecord?: (result: CheckResult) => void) {}

  #row(name: string) {
    const row = this.#rows.get(name) ?? {outcome: pass(), faults: [], failures: 0};
    this.#rows.set(name, row);
    return row;
  }

  /** Begins checks that are made piece by piece, and pass unless a piece fails. */
  open(...names: string[]) {
    for (const name of names) this.#row(name);
  }

  record(name: string, outcome: Outcome) {
    const row = this.#row(name);
    if (outcome.status !== 'FAIL') row.outcome = outcome;
    else if (row.failures++ < mostFaults) row.faults.push(outcome.detail);
    this.onRecord?.(resultOf(name, row));
  }

  fail(name: string, fault: string) {
    this.record(name, fail(fault));
  }

  async run<Subject>(checks: ReadonlyArray<Check<Subject>>, subject: Subject) {
    for (const {name, needs, applies, run} of checks) {
      if ((needs && !this.holds(needs)) || (applies && !applies(subject))) continue;
      this.record(name, await attempt(async () => run(subject)));
    }
  }

  /** Whether the check was made, and did not fail. */
  holds(name: string) {
    return this.#rows.get(name)?.failures === 0;
  }

  /** Fails a check, and withdraws those that have found nothing so far: they never saw everything, so they did not pass. */
  abandon(name: string, fault: string) {
    for (const other of this.#rows.keys()) if (this.holds(other)) this.#rows.delete(other);
    this.fail(name, fault);
  }

  /** A warning that belongs to no check. */
  warn(text: string, kind = text) {
    const group = this.#warnings.get(kind) ?? {texts: [], count: 0};
    this.#warnings.set(kind, group);
    if (!group.texts.includes(text) && group.count++ < mostWarningsOfAKind) group.texts.push(text);
  }

  /** Under `--strict`, a warning is a failure. */
  refuseWarnings() {
    const name = 'no warnings (--strict)';
    this.open(name);
    for (const warning of this.warnings) this.fail(name, warning);
  }

  /** In the order in which they were first named. */
  get results() {
    return Array.from(this.#rows, ([name, row]) => resultOf(name, row));
  }

  get warnings() {
    return [...this.#warnings].flatMap(([kind, {texts, count}]) =>
      (count > texts.length ? [...texts, `and ${withCommas(count - texts.length)} more: ${kind}`] : texts));
  }
}

// What a check repeats of its subject is cut to fit a sentence.

/** A JSON value of any shape. */
export function shown(value: unknown) {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  return value === undefined ? 'nothing' : clip(JSON.stringify(value), 140);
}

export const shortKey = (hex: string) => hex.slice(0, 12);

export const quoted = (value: unknown) => clip(String(value), 100);

export const someOf = (items: readonly string[], shown = 5) =>
  items.slice(0, shown).map(item => quoted(item)).join(', ') + (items.length > shown ? ` and ${items.length - shown} more` : '');
