// What the writers of the agents' logs share. Every id comes from a counter, so the examples are the same on every run.
import {hash} from 'node:crypto';

export const digest = text => hash('sha256', text);
let idsMade = 0;
export const hexId = length => digest(`example ${idsMade++}`).slice(0, length);
export const uuid = () => hexId(30).replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-a$4-');
export const jsonLines = records => records.map(record => `${JSON.stringify(record)}\n`).join('');

/** The time of day on the invented incidents' date. */
export const at = clock => Date.parse(`2026-03-14T${clock}Z`);

export class Log {
  records = [];

  /** Moves the clock to a time of day. */
  at(clock) {
    this.time = at(clock);
    return this;
  }

  tick(seconds) {
    this.time += Math.round(seconds * 1000) + Number.parseInt(hexId(2), 16);
    return new Date(this.time).toISOString();
  }
}
