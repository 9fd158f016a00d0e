import {Checklist} from '../checklist.ts';
import {checkHead} from './head.ts';
import {LogCheck} from './log.ts';
import {reportOf} from './report.ts';
import type {PerathosOptions, PerathosReport} from './types.ts';

export {formatPerathosReport} from './report.ts';

/** Verifies the text of a Perathos receipt log. A log that does not hold is a result, never an error. */
export function verifyPerathosLog(text: string, options: PerathosOptions = {}): PerathosReport {
  const log = new LogCheck(new Checklist(), options);
  const whole = text.replace(/^\uFEFF/, '').split('\n').every(line => log.addLine(line));
  if (whole) log.finish();
  const head = whole && options.head !== undefined;
  if (head) checkHead(log, options.head);
  return reportOf(log, {head});
}
